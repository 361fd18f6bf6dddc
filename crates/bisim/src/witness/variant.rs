//! One of the networks that a question allows in B's place, and how it is stepped.

use ctrnn_core::interval::Interval;
use ctrnn_core::{Deadline, DynamicController, Error, Method, Network, Scalar, Stepper, Weights};

use super::Signal;
use crate::Observable;
use crate::model::{Deviation, Pair};

/// Up to this many weights, each has a choice of its own.
const FEW_WEIGHTS: usize = 30;
/// Beyond this many, only the connections that are there are changed.
const MANY_WEIGHTS: usize = 1 << 20;

const EITHER_WAY: Interval = Interval { lo: -1.0, hi: 1.0 };

/// The choices that pick the weights: the shares of ε that are added to them. In a large network
/// a share is a row's choice times a column's, and a source of one sign leaves no choice.
pub(super) fn weight_choices(pair: &Pair, deviation: &Deviation) -> Vec<Interval> {
    let (rows, inputs) = (pair.b.len(), deviation.nominal.inputs());
    if deviation.mismatch.weights == 0.0 {
        return Vec::new();
    }
    if rows.saturating_mul(rows + inputs) <= FEW_WEIGHTS {
        return vec![EITHER_WAY; rows * (rows + inputs)];
    }
    let sign = |source: Interval| match source {
        _ if source.lo >= 0.0 => Interval::ONE,
        _ if source.hi <= 0.0 => -Interval::ONE,
        _ => EITHER_WAY,
    };
    let outputs = pair.b.iter().map(|neuron| neuron.unit.output(Interval::ENTIRE));
    let sources = outputs.chain(deviation.mismatch.received(&pair.inputs));
    std::iter::repeat_n(EITHER_WAY, rows).chain(sources.map(sign)).collect()
}

/// B with the weights that these choices pick, if there are any.
pub(super) fn network(deviation: &Deviation, choices: &[f64]) -> Option<Network> {
    let (nominal, error) = (&deviation.nominal, deviation.mismatch.weights);
    let (rows, columns) = (nominal.neurons(), nominal.neurons() + nominal.inputs());
    let count = rows.saturating_mul(columns);
    let share = |i: usize, j: usize| match count {
        ..=FEW_WEIGHTS => choices[i * columns + j],
        _ => choices[i] * choices[rows + j],
    };
    let moved = |weights: &Weights, first: usize| {
        let entry = |i, j, weight| nudged(weight, share(i, first + j), error);
        if count > MANY_WEIGHTS {
            let entries = weights.entries().map(|(i, j, weight)| (i, j, entry(i, j, weight)));
            return Weights::sparse(rows, weights.columns(), entries).ok();
        }
        let mut dense = weights.to_dense();
        dense.indexed_iter_mut().for_each(|((i, j), weight)| *weight = entry(i, j, *weight));
        Some(dense.into())
    };
    let builder = (!choices.is_empty()).then(|| nominal.to_builder())?;
    let builder = builder.weights(moved(nominal.weights(), 0)?);
    builder.input_weights(moved(nominal.input_weights(), rows)?).build().ok()
}

/// value + share·error, rounded so that it is still within `error` of `value`.
pub(super) fn nudged(value: f64, share: f64, error: f64) -> f64 {
    let exact = Interval::point(value) + share * error;
    if share > 0.0 { exact.lo } else { exact.hi }
}

/// The code that runs a deployed B.
enum Integrator<T: Scalar> {
    /// Euler steps, as `simulate` takes them.
    Euler(Box<Stepper<T>>),
    /// Calls of the default controller, with their dt.
    Rk4(Box<DynamicController<T>>, T),
}

impl<T: Scalar> Integrator<T> {
    fn set_inputs(&mut self, inputs: &[T]) -> Result<(), Error> {
        match self {
            Self::Euler(stepper) => stepper.set_inputs(inputs),
            Self::Rk4(controller, _) => controller.set_inputs(inputs),
        }
    }

    fn advance(&mut self, step_count: u64) -> Result<(), Error> {
        match self {
            Self::Euler(stepper) => stepper.advance(step_count),
            Self::Rk4(controller, dt) => (0..step_count)
                .try_for_each(|_| controller.step(*dt))
                .map_err(|_| Error::Setting("the controller overruns at this step")),
        }
    }

    fn get_observed(&mut self, on: Observable) -> &[T] {
        match (self, on) {
            (Self::Euler(stepper), Observable::States) => stepper.state(),
            (Self::Euler(stepper), Observable::Outputs) => stepper.output(),
            (Self::Rk4(controller, _), Observable::States) => controller.state(),
            (Self::Rk4(controller, _), Observable::Outputs) => controller.outputs(),
        }
    }
}

/// A run of a deployed B: by plain Euler if the question covers it, since that deviates more, and
/// otherwise by the default controller.
pub(super) struct Stepping<'a> {
    pub pair: &'a Pair,
    pub network: &'a Network,
    pub step: f64,
    pub start: &'a [f64],
    pub signal: Option<&'a Signal>,
    pub deadline: Deadline,
}

impl Stepping<'_> {
    /// Appends what is observed at each of these times. They, and the signal's, are whole steps.
    pub fn observe<T: Scalar>(&self, times: &[f64], observed: &mut Vec<f64>) -> Result<(), Error> {
        let rounded = |values: &[f64]| values.iter().map(|&x| T::from_f64(x)).collect::<Vec<_>>();
        let index = |time: f64| (time / self.step).round() as u64;
        let (network, start) = (self.network.cast::<T>()?, rounded(self.start));
        let covers_euler = self.pair.deviation.as_ref().is_some_and(|b| b.euler.is_some());
        // With the approximate number of weights that are evaluated in a millisecond.
        let (mut stepper, weight_budget) = if covers_euler {
            let mut stepper = Stepper::new(&network, Method::Euler, self.step)?;
            stepper.set_state(&start)?;
            (Integrator::Euler(stepper.into()), 1_000_000)
        } else {
            let controller = DynamicController::new(network, &start)?;
            (Integrator::Rk4(controller.into(), T::from_f64(self.step)), 10_000)
        };
        let rows = self.signal.iter().flat_map(|s| s.times.iter().zip(s.values.rows()));
        let mut changes = rows.map(|(&time, row)| (index(time), row.to_vec())).peekable();
        // The deadline is looked at after about a millisecond's work.
        let stride = (weight_budget / self.pair.size() as u64).clamp(1, 50_000);
        let mut taken = 0;
        for target in times.iter().map(|&time| index(time)) {
            while taken < target {
                if self.deadline.has_passed() {
                    return Ok(());
                }
                while let Some((_, row)) = changes.next_if(|change| change.0 <= taken) {
                    stepper.set_inputs(&rounded(&row[..self.network.inputs()]))?;
                }
                let next = changes.peek().map_or(target, |change| change.0.min(target));
                let count = (next - taken).min(stride);
                stepper.advance(count)?;
                taken += count;
            }
            let values = stepper.get_observed(self.pair.on);
            observed.extend(self.pair.observed.iter().map(|&i| values[i].as_f64()));
        }
        Ok(())
    }
}
