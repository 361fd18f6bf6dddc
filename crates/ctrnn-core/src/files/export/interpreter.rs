//! What the `interpreter` field of a file, which the `dma` crate writes, implies for a controller.

use serde::Deserialize;
use serde_json::Value;

use crate::controller::Limits;
use crate::files::{Cause, FileError};
use crate::{Error, Network, Scalar};

/// The multipliers whose hidden states are affine functions of two filtered copies of a signal.
const CLOSED_FORMS: [&str; 3] = ["q4", "q2", "q1"];
const FORMAT: &str = "dma/1";
const COMPOSITION_FORMAT: &str = "dma-composition/1";
const UNBOUNDED: [f64; 2] = [f64::MIN, f64::MAX];

#[derive(Deserialize)]
struct Field {
    settings: Settings,
    target: Network,
}

#[derive(Deserialize)]
struct Settings {
    range: [f64; 2],
    input_ranges: Vec<[f64; 2]>,
    /// The programmable parameters, unless all are.
    only: Option<Vec<String>>,
    precision: String,
    multiplier: Value,
}

#[derive(Deserialize)]
struct CompositionField {
    input_limits: Vec<InputLimit>,
    #[serde(default)]
    needs_f64: bool,
}

/// The sum over `terms` of weight·input must be within `range`.
#[derive(Deserialize)]
struct InputLimit {
    terms: Vec<(usize, f64)>,
    range: [f64; 2],
}

/// The settings of a controller that runs an interpreter, or a composition of them, in `T`.
#[derive(Clone, Debug)]
pub struct InterpreterLimits<T> {
    /// `[low, high]` for each input.
    pub input_ranges: Vec<[T; 2]>,
    /// An RK4 substep that resolves the interpreter with any program, or 0 if none is known. The
    /// network's own default applies where that is longer.
    pub rk4_substep: T,
}

impl<T: Scalar> InterpreterLimits<T> {
    /// `field` is the `interpreter` field of the file that holds `network`.
    pub fn new(field: &Value, network: &Network) -> Result<Self, FileError> {
        let parse_error = |error| FileError::syntax(format!("interpreter: {error}"));
        match field["format"].as_str() {
            Some(FORMAT) => {
                Self::from_interpreter(Field::deserialize(field).map_err(parse_error)?, network)
            }
            Some(COMPOSITION_FORMAT) => {
                let field = CompositionField::deserialize(field).map_err(parse_error)?;
                Self::check_precision(field.needs_f64)?;
                Self::from_composition(&field.input_limits, network)
            }
            Some(found) => Err(Cause::Format { found: found.to_owned(), known: FORMAT }.into()),
            // Another program's field sets no limits.
            None => Self::from_composition(&[], network),
        }
    }

    fn check_precision(needs_f64: bool) -> Result<(), FileError> {
        if T::NAME == "f32" && needs_f64 {
            Err(Error::Setting(
                "an interpreter compiled for f64 cannot be rounded to f32, because its read-out \
                 weights amplify the rounding: compile it with precision f32, or export it with \
                 precision f64",
            ))?;
        }
        Ok(())
    }

    fn from_composition(limits: &[InputLimit], network: &Network) -> Result<Self, FileError> {
        let mut ranges = vec![UNBOUNDED; network.inputs()];
        for (index, InputLimit { terms, range }) in limits.iter().enumerate() {
            let (input, weight) = match terms[..] {
                [(input, weight)] if input < ranges.len() && weight != 0.0 => (input, weight),
                _ => Err(FileError::syntax(format!(
                    "interpreter: input_limits[{index}] does not bound exactly one input, so a \
                     controller cannot check it: feed each port of an interpreter from one input"
                )))?,
            };
            let ([low, high], [first, second]) = (ranges[input], range.map(|end| end / weight));
            ranges[input] = [low.max(first.min(second)), high.min(first.max(second))];
        }
        let input_ranges = ranges.into_iter().map(round_range).collect();
        Ok(Self { input_ranges, rk4_substep: T::zero() })
    }

    fn from_interpreter(field: Field, network: &Network) -> Result<Self, FileError> {
        let Field { settings, target } = field;
        Self::check_precision(settings.precision != "f32")?;

        // An input whose weights are all fixed is exact at any value.
        let is_multiplied = |input: usize| {
            let column = format!("][{input}]");
            let is_its_weight =
                |slot: &String| slot.starts_with("input_weights") && slot.ends_with(&column);
            settings.only.as_ref().is_none_or(|slots| slots.iter().any(is_its_weight))
        };
        let get_range = |input: usize| {
            if input >= target.inputs() {
                return [0.0, 1.0];
            }
            let stated = settings.input_ranges.get(input).or(settings.input_ranges.first());
            stated.copied().filter(|_| is_multiplied(input)).unwrap_or(UNBOUNDED)
        };
        let is_closed_form = CLOSED_FORMS.iter().any(|&kind| settings.multiplier["kind"] == kind);
        let half_width = (settings.range[1] - settings.range[0]).abs() / 2.0;
        let substep = compute_reduced_substep(network, target.neurons(), half_width);
        Ok(Self {
            input_ranges: (0..network.inputs()).map(get_range).map(round_range).collect(),
            rk4_substep: T::from_f64(substep.filter(|_| is_closed_form).unwrap_or(0.0)),
        })
    }
}

/// Rounding is monotonic, so an input within `range` is still within it once both are rounded.
fn round_range<T: Scalar>(range: [f64; 2]) -> [T; 2] {
    range.map(|bound| T::from_f64(bound).within(T::min_value(), T::max_value()))
}

/// The large read-out weights of a closed-form multiplier cancel, which a bound on the absolute
/// Jacobian cannot see. Its hidden states converge at the rate 1/τ* to affine functions of a
/// filtered signal z, and its output then has a slope in z of about `half_width` at most. So the
/// substep follows from a comparison matrix for the target's neurons, the signals z and the relays.
fn compute_reduced_substep(network: &Network, target_count: usize, half_width: f64) -> Option<f64> {
    let [height, _, steepness] = network.activation.as_sigmoid()?;
    let (target_tau, hidden_tau) = network.tau.split_at_checked(target_count)?;
    let [target_tau, hidden_tau] =
        [target_tau, hidden_tau].map(|tau| tau.iter().copied().reduce(f64::min));
    let tau = [target_tau?, hidden_tau?, hidden_tau?];

    let get_slope = |j: usize| (height * steepness * network.gain[j]).abs() / 4.0;
    let sum_direct_gains = |i: usize| {
        let direct = network.weights.row(i).filter(|&(j, _)| j < target_count);
        direct.map(|(j, weight)| weight.abs() * get_slope(j)).sum::<f64>()
    };
    let direct_gain = (0..target_count).map(sum_direct_gains).fold(0.0, f64::max);
    let program_gain = half_width * (0..target_count).map(get_slope).sum::<f64>();
    // A multiplier receives twice the signal, less the relay's copy of it.
    let weights = [[direct_gain, program_gain, 0.0], [2.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
    let spectral_radius = Limits::<f64>::bound_spectral_radius(
        weights.as_flattened(),
        &tau,
        &[1.0; 3],
        1.0,
        &mut [0.0; 6],
    );
    let substep = (tau[0].min(tau[1]) / 2.0).min(1.0 / spectral_radius);
    (direct_gain + program_gain).is_finite().then_some(substep)
}
