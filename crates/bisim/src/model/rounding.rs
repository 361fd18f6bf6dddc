//! The rounding errors of one step, in any order of summation, with or without FMA.

use ctrnn_core::interval::Interval;

use super::mismatch::Mismatch;
use super::{Neuron, Unit};
use crate::{Error, Precision};

/// The roundings that the activation's argument can meet.
const ARGUMENT_ROUNDINGS: usize = 10;
/// The activation's own error, in unit roundoffs of its height and its offset. It is proved in
/// `docs/deviations.md`.
const ACTIVATION_ROUNDINGS: usize = 16;

/// A floating-point format.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arithmetic {
    precision: Precision,
    /// The largest relative error of one rounding.
    pub roundoff: f64,
    /// No number may exceed this. A product of four such is still finite.
    largest: f64,
    /// The least normal number times `largest`²: what one underflow can grow to.
    pub underflow: f64,
}

/// Bounds that hold while B's states are in some box.
pub(super) struct Roundings {
    /// How far each computed output is from the true output at the same state.
    pub outputs: Vec<f64>,
    /// What is added to each τ·ẏ, apart from the rounding of the new state.
    pub slopes: Vec<Interval>,
}

impl Arithmetic {
    pub fn new(precision: Precision) -> Self {
        let (roundoff, largest, least) = match precision {
            Precision::F32 => (f64::from(f32::EPSILON) / 2.0, 1e9, f32::MIN_POSITIVE.into()),
            Precision::F64 => (f64::EPSILON / 2.0, 1e75, f64::MIN_POSITIVE),
        };
        let underflow = (Interval::point(least) * largest * largest).hi;
        Self { precision, roundoff, largest, underflow }
    }

    /// Refuses a quantity that could make a step overflow.
    pub fn admit(self, what: &'static str, neuron: usize, value: Interval) -> Result<(), Error> {
        let (size, Self { precision, largest, .. }) = (value.magnitude(), self);
        if size <= largest {
            Ok(())
        } else {
            Err(Error::StepOverflow { what, neuron, size, largest, precision })
        }
    }

    /// The error of `count` roundings in a row on a quantity of this size, underflow included.
    fn error(self, count: usize, size: Interval) -> Interval {
        let share = Interval::point(self.roundoff) * count as f64;
        let growth =
            if share.hi < 1.0 { share / (Interval::ONE - share) } else { Interval::ENTIRE };
        let underflows = Interval::point(self.underflow) * (8 * count) as f64;
        Interval::symmetric((growth * size + underflows).magnitude())
    }

    fn output_error(self, neuron: usize, unit: &Unit, state: Interval) -> Result<f64, Error> {
        let (shifted, span) =
            (size(state) + unit.bias.abs(), size(unit.height) + unit.offset.abs());
        self.admit("state with its bias", neuron, shifted)?;
        self.admit("gain", neuron, unit.gain.into())?;
        self.admit("activation", neuron, span.hull(unit.steepness.into()))?;
        let off = self.error(ARGUMENT_ROUNDINGS, shifted * unit.gain * unit.steepness);
        let moved = unit.shape.slope(unit.argument(state) + off) * off * unit.height;
        Ok((moved + self.error(ACTIVATION_ROUNDINGS, span)).magnitude())
    }

    /// How far rounding moves a state that starts in `start`.
    pub fn bound_start_error(self, start: Interval) -> f64 {
        ((start * self.roundoff).magnitude() + self.underflow).next_up()
    }

    /// A term of a slope meets `term_roundings` roundings beside those of the sum.
    pub fn roundings(
        self,
        mismatch: &Mismatch,
        b: &[Neuron],
        states: &[Interval],
        inputs: &[Interval],
        term_roundings: usize,
    ) -> Result<Roundings, Error> {
        let of_output = |j: usize| self.output_error(j, &b[j].unit, states[j]);
        let outputs = (0..b.len()).map(of_output).collect::<Result<Vec<_>, _>>()?;
        let errors: Vec<_> = outputs.iter().map(|&error| Interval::point(error)).collect();
        let computed: Vec<_> = Neuron::outputs(b, states)
            .into_iter()
            .zip(&errors)
            .map(|(x, &e)| size(x) + e)
            .collect();
        let received: Vec<_> = mismatch.received(inputs).map(size).collect();
        let ones = vec![Interval::ONE; b.len().max(received.len())];

        // Σ (|weight| + ε)·source over the whole row, its zeros included.
        let weigh =
            |sources: &'_ [Interval], of: fn(&Neuron) -> &[(usize, f64)]| -> Vec<Interval> {
                let common = sources.iter().copied().sum::<Interval>() * mismatch.weights;
                let add = |sum, &(j, weight): &(usize, f64)| sum + sources[j] * weight.abs();
                b.iter().map(|neuron| of(neuron).iter().fold(common, add)).collect()
            };
        let [internal, passed_on, weights] =
            [&computed, &errors, &ones].map(|sources| weigh(sources, |n| &n.weights));
        let [external, input_weights] =
            [&received, &ones].map(|sources| weigh(sources, |n| &n.input_weights));
        let strongest = received.iter().copied().fold(Interval::ZERO, Interval::hull);

        let of_slope = |i: usize| {
            let sum = size(states[i]) + mismatch.drives[i].abs() + internal[i] + external[i];
            self.admit("inputs", i, strongest)?;
            self.admit("weights", i, weights[i] + input_weights[i])?;
            self.admit("total input", i, sum)?;
            let terms = if mismatch.weights > 0.0 {
                b.len() + received.len()
            } else {
                b[i].weights.len() + b[i].input_weights.len()
            };
            Ok(self.error(terms + term_roundings, sum) + Interval::symmetric(passed_on[i].hi))
        };
        let slopes = (0..b.len()).map(of_slope).collect::<Result<_, Error>>()?;
        Ok(Roundings { outputs, slopes })
    }
}

fn size(x: impl Into<Interval>) -> Interval {
    Interval::new(0.0, x.into().magnitude())
}
