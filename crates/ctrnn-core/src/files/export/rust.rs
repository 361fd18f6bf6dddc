//! A network as a Rust module.

use super::{ControllerSpec, comment, list};
use crate::{Activation, ControllerMethod, DEFAULT_SUBSTEPS, Network, Scalar, Weights};

pub(super) fn module<T: Scalar>(network: &Network<T>, spec: &ControllerSpec<'_, T>) -> String {
    let (float, neurons, inputs) = (T::NAME, network.neurons(), network.inputs());
    let vector = |values: &[T]| list(values.iter().copied(), ["[", "", "]"]);
    let matrix = |weights: &Weights<T>| {
        let rows: String = weights
            .to_dense()
            .rows()
            .into_iter()
            .map(|row| format!("        {},\n", vector(&row.to_vec())))
            .collect();
        format!("[\n{rows}    ]")
    };
    let activation = match network.activation {
        Activation::Sigmoid { a, b, c } => format!("Sigmoid {{ a: {a:?}, b: {b:?}, c: {c:?} }}"),
        named => format!("{named:?}"),
    };
    let layout = spec
        .interpreter
        .map_or_else(String::new, |layout| format!("// An interpreter: {}\n", comment(layout)));
    let mut settings = match spec.method {
        ControllerMethod::Euler => ".euler()".to_owned(),
        ControllerMethod::Rk4 if spec.rk4_substep == spec.limits.rk4_substep => String::new(),
        ControllerMethod::Rk4 => {
            format!("\n    .rk4_substeps({:?}, {DEFAULT_SUBSTEPS})", spec.rk4_substep)
        }
    };
    if !spec.input_ranges.is_empty() {
        settings += &format!("\n    .input_ranges({:?})", spec.input_ranges);
    }
    format!(
        "\
// A network exported by ctrnn. It needs only ctrnn-core, with its default features off.
{layout}
use ctrnn_core::{{Activation, Controller, FixedNetwork}};

/// The number of neurons.
pub const NEURONS: usize = {neurons};
/// The number of inputs.
pub const INPUTS: usize = {inputs};

/// The parameters, which stay in flash. Row i holds the weights into neuron i.
#[rustfmt::skip]
#[allow(clippy::approx_constant, clippy::excessive_precision, clippy::unreadable_literal)]
pub static NETWORK: FixedNetwork<{float}, NEURONS, INPUTS> = FixedNetwork {{
    weights: {},
    input_weights: {},
    tau: {},
    bias: {},
    gain: {},
    drive: {},
    activation: Activation::{activation},
}};

/// A controller at a state of 0: `let mut controller = CONTROLLER;`
#[allow(long_running_const_eval)]
pub const CONTROLLER: Controller<{float}, NEURONS, INPUTS> = NETWORK.controller(){settings};
",
        matrix(&network.weights),
        matrix(&network.input_weights),
        vector(&network.tau),
        vector(&network.bias),
        vector(&network.gain),
        vector(&network.drive),
    )
}
