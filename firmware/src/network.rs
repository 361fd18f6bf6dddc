// A network exported by ctrnn. It needs only ctrnn-core, with its default features off.

use ctrnn_core::{Activation, Controller, FixedNetwork};

/// The number of neurons.
pub const NEURONS: usize = 3;
/// The number of inputs.
pub const INPUTS: usize = 2;

/// The parameters, which stay in flash. Row i holds the weights into neuron i.
#[rustfmt::skip]
#[allow(clippy::approx_constant, clippy::excessive_precision, clippy::unreadable_literal)]
pub static NETWORK: FixedNetwork<f32, NEURONS, INPUTS> = FixedNetwork {
    weights: [
        [1.0, -1.0, 2.0],
        [-1.0, 1.0, -2.0],
        [0.5, -0.5, 1.5],
    ],
    input_weights: [
        [1.5, 1.2],
        [-1.5, -1.2],
        [1.0, 0.0],
    ],
    tau: [0.2, 0.2, 1.0],
    bias: [-1.0, 1.0, -0.75],
    gain: [1.0, 1.0, 1.0],
    drive: [0.0, 0.0, 0.0],
    activation: Activation::Logistic,
};

/// A controller at a state of 0: `let mut controller = CONTROLLER;`
#[allow(long_running_const_eval)]
pub const CONTROLLER: Controller<f32, NEURONS, INPUTS> = NETWORK.controller();
