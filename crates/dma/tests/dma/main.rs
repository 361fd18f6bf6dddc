//! Interpreters, circuits and stack machines against what they stand in for.

mod accuracy;
mod circuits;
mod composition;
mod controllers;
mod input_limits;
mod interpreters;
mod multipliers;
mod programs;
mod reduced;
mod size_limits;
mod stack;

use ctrnn_core::{Network, RandomNetworks, Scalar, Simulation, Trajectory};
use dma::Compiler;
use ndarray::s;

/// The largest Euclidean distance over time, on the target's neurons.
fn largest_distance<T: Scalar>(interpreted: &Trajectory<T>, target: &Trajectory) -> f64 {
    let shown = interpreted.states.slice(s![.., ..target.states.ncols()]);
    let difference = shown.mapv(T::as_f64) - &target.states;
    difference.rows().into_iter().map(|row| row.dot(&row).sqrt()).max_by(f64::total_cmp).unwrap()
}

fn error(compiler: Compiler, target: &Network, run: &Simulation) -> f64 {
    let interpreter = compiler.compile(target).unwrap();
    let programmed = interpreter.programmed(&interpreter.encode(target).unwrap()).unwrap();
    largest_distance(&run.trajectory(&programmed).unwrap(), &run.trajectory(target).unwrap())
}

/// Weights in [0, 10], no biases, and time constants of 1.
fn thesis_networks(neurons: usize) -> RandomNetworks {
    RandomNetworks::new(neurons).weights(0.0..=10.0).bias(0.0..=0.0).tau(1.0..=1.0)
}

/// Every part differs from its default. There are two inputs, and all weights are within ±3.
fn varied_network(neurons: usize, activation: ctrnn_core::Activation, seed: u64) -> Network {
    let family = RandomNetworks::new(neurons).weights(-2.0..=3.0).bias(-1.0..=1.0);
    let network =
        family.gain(0.5..=2.0).tau(0.5..=2.0).activation(activation).network(seed).unwrap();
    let inputs = ndarray::Array2::from_shape_fn((neurons, 2), |(i, l)| ((2 * i + l) as f64).cos());
    let drive = (0..neurons).map(|i| (i as f64 + 1.0).sin());
    network.to_builder().input_weights(inputs).drive(drive).build().unwrap()
}

const ACTIVATIONS: [ctrnn_core::Activation; 3] = {
    use ctrnn_core::Activation::{Logistic, Sigmoid, Tanh};
    [Logistic, Tanh, Sigmoid { a: -1.5, b: 0.3, c: -0.7 }]
};

#[track_caller]
fn assert_refused<T>(result: Result<T, dma::Error>, expected: &str) {
    let message = result.err().expect(expected).to_string();
    assert!(message.contains(expected), "{message}");
}
