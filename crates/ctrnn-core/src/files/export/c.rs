//! A network and its controller as one C99 file.

use super::{ControllerSpec, comment, list};
use crate::controller::{CARRY_RATIO, DEFAULT_SUBSTEPS};
use crate::files::FileError;
use crate::files::error::quoted;
use crate::sigmoid::NEGLIGIBLE;
use crate::{Activation, ControllerMethod, Network, Scalar, Weights};

const SIGMOID: &str = include_str!("sigmoid.c.in");

pub(super) fn file<T: Scalar>(
    network: &Network<T>,
    spec: &ControllerSpec<'_, T>,
    name: &str,
) -> Result<String, FileError> {
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
    {
        return Err(FileError::syntax(format!(
            "{} cannot start a C name: use a letter, then letters, digits and _",
            quoted(name)
        )));
    }
    let (real, f, digits_macro, bits, digits) = match size_of::<T>() {
        4 => ("float", "f", "FLT_MANT_DIG", "uint32_t", f32::MANTISSA_DIGITS),
        _ => ("double", "", "DBL_MANT_DIG", "uint64_t", f64::MANTISSA_DIGITS),
    };
    let number = |value: T| format!("{value:?}{f}");
    let constant = |value: f64| number(T::from_f64(value));
    let vector = |values: &[T]| list(values.iter().copied(), ["{", f, "}"]);
    let matrix = |weights: &Weights<T>| {
        // C has no empty arrays.
        let row = |row: ndarray::ArrayView1<'_, T>| {
            format!(
                "    {},\n",
                if row.is_empty() { "{0}".to_owned() } else { vector(&row.to_vec()) }
            )
        };
        format!("{{\n{}}}", weights.to_dense().rows().into_iter().map(row).collect::<String>())
    };
    let polynomial = |coefficients: &[T]| {
        let terms = coefficients.iter().copied().map(number);
        terms.reduce(|sum, term| format!("({sum} * square + {term})")).unwrap_or_default()
    };

    let scale = number(network.activation.argument_scale());
    let argument = "@name_gain[i] * (state[i] + @name_bias[i])";
    let (max_exponent, quotient) = match network.activation {
        Activation::Tanh => (
            -NEGLIGIBLE,
            "(even * (1 - scale) - odd * (1 + scale)) / (even * (1 + scale) - odd * (1 - scale))",
        ),
        _ => (T::EXP.overflow, "(even - odd) / (scale * (even + odd) + (even - odd))"),
    };
    let (function, output) = match network.activation {
        Activation::Logistic => {
            let gain = format!("(@name_gain[i] * {scale})");
            (SIGMOID, format!("@name_sigmoid(state[i] * {gain} + {gain} * @name_bias[i])"))
        }
        Activation::Tanh => (SIGMOID, format!("@name_sigmoid({argument} * {scale})")),
        Activation::Sigmoid { a, b, .. } => {
            let [a, b] = [a, b].map(number);
            (SIGMOID, format!("@name_sigmoid({argument} * {scale}) * {a} + {b}"))
        }
        Activation::SaturatedLinear => ("", format!("@name_clamp({argument}, 0, 1)")),
    };

    let max_input = spec.limits.max_input;
    let get_input_bounds = |side: usize| {
        let get_bound = |input: usize| match spec.input_ranges.get(input) {
            Some(range) => range[side].within(-max_input, max_input),
            None => [-max_input, max_input][side],
        };
        vector(&(0..network.inputs().max(1)).map(get_bound).collect::<Vec<_>>())
    };
    // Twice the largest state that inputs within `max_input` can produce.
    let max_gain = network.gain.iter().fold(T::one(), |max, gain| max.max(gain.abs()));
    let min_tau = network.tau.iter().fold(T::one(), |min, &tau| min.min(tau));
    let max_state = T::max_value() / T::from_f64(2.0) / max_gain * min_tau;

    let fields = [
        (
            "@layout",
            spec.interpreter.map_or_else(String::new, |layout| {
                format!("\n * An interpreter: {}", comment(layout))
            }),
        ),
        ("@real", real.to_owned()),
        ("@bits", bits.to_owned()),
        ("@MANT_DIG", digits_macro.to_owned()),
        ("@digits", digits.to_string()),
        ("@neurons", network.neurons().to_string()),
        ("@inputs", network.inputs().to_string()),
        ("@columns", network.inputs().max(1).to_string()),
        ("@is_euler", u8::from(spec.method == ControllerMethod::Euler).to_string()),
        ("@euler_substep", number(spec.limits.euler_substep)),
        ("@rk4_substep", number(spec.rk4_substep)),
        ("@unstable_substep", number(spec.limits.unstable_substep.min(T::max_value()))),
        ("@max_substep_count", DEFAULT_SUBSTEPS.to_string()),
        ("@rk4_weights", vector(T::TABLEAUS.rk4.row(3))),
        ("@carry_ratio", constant(CARRY_RATIO)),
        ("@max_relative_carry", number(T::epsilon() + T::epsilon())),
        ("@min_input", get_input_bounds(0)),
        ("@max_input", get_input_bounds(1)),
        ("@max_state", number(max_state)),
        ("@min_exponent", constant(NEGLIGIBLE)),
        ("@max_exponent", constant(max_exponent)),
        ("@rounder", number(T::EXP.rounder)),
        ("@even", polynomial(T::EXP.even)),
        ("@odd", polynomial(T::EXP.odd)),
        ("@quotient", quotient.to_owned()),
        ("@name", name.to_owned()),
        ("@NAME", name.to_uppercase()),
        ("@weights", matrix(&network.weights)),
        ("@input_weights", matrix(&network.input_weights)),
        ("@tau", vector(&network.tau)),
        ("@bias", vector(&network.bias)),
        ("@gain", vector(&network.gain)),
        ("@drive", vector(&network.drive)),
        ("@output", output),
        ("@function", function.to_owned()),
    ];
    // Fields are substituted from the last to the first, and each may contain those above it. The
    // layout is a user's text, in which nothing must expand.
    Ok(fields
        .iter()
        .rev()
        .fold(include_str!("controller.c.in").to_owned(), |text, (field, value)| {
            text.replace(field, value)
        }))
}
