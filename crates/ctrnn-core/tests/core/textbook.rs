//! The model and two methods written the slow, plain way, sharing no code with the library.

use ctrnn_core::{Activation, Method, Network, Scalar};
use twofloat::TwoFloat;

pub const ACTIVATIONS: [Activation; 4] = [
    Activation::Logistic,
    Activation::Tanh,
    Activation::SaturatedLinear,
    Activation::Sigmoid { a: 1.5, b: -0.25, c: -0.7 },
];

pub fn phi(activation: Activation, x: f64) -> f64 {
    match activation {
        Activation::Logistic => 1.0 / (1.0 + (-x).exp()),
        Activation::Tanh => x.tanh(),
        Activation::SaturatedLinear => x.clamp(0.0, 1.0),
        Activation::Sigmoid { a, b, c } => a / (1.0 + (-c * x).exp()) + b,
    }
}

pub fn output(network: &Network, state: &[f64]) -> Vec<f64> {
    (0..state.len())
        .map(|i| phi(network.activation(), network.gain()[i] * (state[i] + network.bias()[i])))
        .collect()
}

pub fn slope(network: &Network, state: &[f64], inputs: &[f64]) -> Vec<f64> {
    let output = output(network, state);
    let neuron = |i: usize| {
        let recurrent: f64 =
            (0..state.len()).map(|j| network.weights().get(i, j) * output[j]).sum();
        let external: f64 =
            (0..inputs.len()).map(|l| network.input_weights().get(i, l) * inputs[l]).sum();
        (-state[i] + recurrent + external + network.drive()[i]) / network.tau()[i]
    };
    (0..state.len()).map(neuron).collect()
}

pub fn steps(
    network: &Network,
    method: &Method,
    start: &[f64],
    inputs: &[f64],
    step: f64,
    count: usize,
) -> Vec<f64> {
    let along = |from: &[f64], slope: &[f64], time: f64| {
        from.iter().zip(slope).map(|(y, k)| y + time * k).collect::<Vec<_>>()
    };
    (0..count).fold(start.to_vec(), |y, _| {
        let k1 = slope(network, &y, inputs);
        if *method == Method::Euler {
            return along(&y, &k1, step);
        }
        let k2 = slope(network, &along(&y, &k1, step / 2.0), inputs);
        let k3 = slope(network, &along(&y, &k2, step / 2.0), inputs);
        let k4 = slope(network, &along(&y, &k3, step), inputs);
        (0..y.len())
            .map(|i| y[i] + step * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]) / 6.0)
            .collect()
    })
}

/// The largest difference, or NaN.
pub fn distance<'a, T: Copy + Into<f64> + 'a>(
    ours: impl IntoIterator<Item = &'a T>,
    truth: &[f64],
) -> f64 {
    let ours: Vec<f64> = ours.into_iter().map(|&value| value.into()).collect();
    assert_eq!(ours.len(), truth.len());
    ours.iter().zip(truth).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

pub fn oscillator() -> Network {
    Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build().unwrap()
}

/// How far `ours` is from σ(x), by double-double arithmetic.
pub fn ulp_from_logistic<T: Scalar>(ours: T, x: TwoFloat) -> f64 {
    // Powers of two come out first, so that the low halves never underflow.
    let halvings = (-x.hi() / std::f64::consts::LN_2).round();
    let rest = -x - twofloat::consts::LN_2 * halvings;
    let series =
        (1..25).rev().fold(TwoFloat::from(1.0), |sum, term| sum * rest / f64::from(term) + 1.0);
    let scale = 2f64.powi(halvings.max(0.0) as i32);
    let inverse = series * 2f64.powi(halvings.min(0.0) as i32) + scale.recip();
    let error = (inverse * (ours.as_f64() * scale) - 1.0).hi() / inverse.hi();
    error.abs() / (inverse.hi().recip().log2().floor().exp2() * T::epsilon().as_f64())
}
