//! Analysis, against closed forms, known answers and independent searches.

mod continuation;
mod degenerate;
mod equilibria;
mod orbits;
mod surgery;

use std::time::Duration;

use ctrnn_core::analysis::{Analysis, Equilibria};
use ctrnn_core::{Activation, Network};

const ACTIVATIONS: [Activation; 4] = [
    Activation::Logistic,
    Activation::Tanh,
    Activation::SaturatedLinear,
    Activation::Sigmoid { a: -1.5, b: 0.4, c: 0.7 },
];

fn oscillator() -> Network {
    Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build().unwrap()
}

fn one_neuron(weight: f64, drive: f64) -> Network {
    Network::builder([[weight]]).drive([drive]).build().unwrap()
}

/// With time to spare on a busy machine.
fn analysis(network: &Network) -> Analysis<'_> {
    Analysis::new(network).budget(Duration::from_secs(120))
}

fn equilibria_of(network: &Network) -> Equilibria {
    analysis(network).equilibria().unwrap()
}

fn distance<'a>(a: impl IntoIterator<Item = &'a f64>, b: impl IntoIterator<Item = &'a f64>) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| (a - b).abs()).sum()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}
