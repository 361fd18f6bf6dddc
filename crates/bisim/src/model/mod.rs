//! Two networks and a question, validated and in the form that every method works on.

mod deviation;
mod equations;
mod euler;
mod mismatch;
mod rk4;
mod rounding;
mod stepping;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use ctrnn_core::Network;
use ctrnn_core::interval::Interval;

pub(crate) use ctrnn_core::interval::{Shape, Unit};
pub(crate) use deviation::{Deviation, input_errors};
pub(crate) use equations::{Difference, Neuron};
pub(crate) use euler::reach as euler_reach;

use crate::{Error, Observable, Question};

pub(crate) struct Pair {
    pub a: Vec<Neuron>,
    /// Their drives are widened by the deviation's bound for all time.
    pub b: Vec<Neuron>,
    /// One for each neuron that both networks have.
    pub differences: Vec<Difference>,
    pub inputs: Vec<Interval>,
    pub independent: bool,
    pub observed: Vec<usize>,
    pub on: Observable,
    /// Infinite for all time.
    pub horizon: f64,
    /// How the B that runs departs from its equations, if it does.
    pub deviation: Option<Deviation>,
    /// Added to every distance, where B only stands in for an interpreter.
    pub margin: f64,
}

impl Pair {
    pub fn new(a: &Network, b: &Network, question: &Question) -> Result<Self, Error> {
        let start = ranges("start", &question.start, a.neurons().max(b.neurons()))?;
        let neurons = |network| Neuron::all(network, |i| start[i]);
        let mut pair = Self::exact(neurons(a), neurons(b), a.inputs().max(b.inputs()), question)?;
        pair.deviation = Deviation::new(b, &pair.b, &pair.inputs, question)?;
        if let Some(deviation) = &pair.deviation {
            let added = deviation.within(&pair.b, &deviation.states, &pair.inputs);
            pair.b.iter_mut().zip(added).for_each(|(neuron, added)| neuron.drive += added);
            for ((difference, a), b) in pair.differences.iter_mut().zip(&pair.a).zip(&pair.b) {
                *difference = Difference::new(a, b);
            }
        }
        Ok(pair)
    }

    pub fn from_neurons(
        a: Vec<Neuron>,
        b: Vec<Neuron>,
        inputs: usize,
        question: &Question,
    ) -> Result<Self, Error> {
        if question.deviates() {
            return Err(Error::DeviatingInterpreter);
        }
        Self::exact(a, b, inputs, question)
    }

    fn exact(
        a: Vec<Neuron>,
        b: Vec<Neuron>,
        inputs: usize,
        question: &Question,
    ) -> Result<Self, Error> {
        not_negative("tolerance", question.tolerance)?;
        let horizon = question.horizon.map(|time| not_negative("horizon", time)).transpose()?;
        Ok(Self {
            inputs: input_ranges(&question.inputs, inputs)?,
            independent: question.independent,
            observed: observed(question.observe.as_deref(), a.len().min(b.len()))?,
            on: question.on,
            margin: 0.0,
            horizon: horizon.unwrap_or(f64::INFINITY),
            differences: a.iter().zip(&b).map(|(a, b)| Difference::new(a, b)).collect(),
            deviation: None,
            a,
            b,
        })
    }

    /// A bound on the distance, from one on that between the solutions of the pair's equations.
    /// A stepped B is observed with rounding errors, which those equations do not show.
    pub fn as_observed(&self, distance: f64) -> f64 {
        let distance = (Interval::point(distance) + self.margin).hi;
        let Some(deviation) = &self.deviation else { return distance };
        let errors = deviation.observed_errors(self.on);
        let error = Interval::norm_up(self.observed.iter().map(|&i| errors[i].into()));
        (Interval::point(distance) + error).hi
    }

    /// How many neurons both networks have.
    pub fn shared(&self) -> usize {
        self.differences.len()
    }

    /// Whether B's neuron `i` starts exactly where A's does.
    pub fn starts_equal(&self, i: usize) -> bool {
        !self.independent && i < self.shared()
    }

    /// The starts that are chosen freely: A's, then those of B's that need not equal A's.
    pub fn free_starts(&self) -> Vec<Interval> {
        let free_b = (0..self.b.len()).filter(|&i| !self.starts_equal(i)).map(|i| &self.b[i]);
        self.a.iter().chain(free_b).map(|neuron| neuron.start).collect()
    }

    /// Where the difference of a shared neuron starts.
    pub fn start_difference(&self, i: usize) -> Interval {
        if self.starts_equal(i) { Interval::ZERO } else { self.a[i].start - self.b[i].start }
    }

    pub fn slowest_tau(&self) -> f64 {
        self.a.iter().chain(&self.b).map(|neuron| neuron.tau).fold(0.0, f64::max)
    }

    /// The neurons and weights of both networks: what one pass over them costs.
    pub fn size(&self) -> usize {
        let size = |neuron: &Neuron| 1 + neuron.weights.len() + neuron.input_weights.len();
        self.a.iter().chain(&self.b).map(size).sum()
    }
}

/// `count` intervals, from one range for all or one for each.
pub(crate) fn ranges(
    what: &'static str,
    given: &[RangeInclusive<f64>],
    count: usize,
) -> Result<Vec<Interval>, Error> {
    if given.len() != 1 && given.len() != count {
        return Err(Error::RangeCount { what, expected: count, found: given.len() });
    }
    let interval =
        |(index, range): (usize, &RangeInclusive<f64>)| {
            let (lo, hi) = range.clone().into_inner();
            Some(Interval::new(lo, hi))
                .filter(|interval| interval.is_finite())
                .ok_or(Error::Range { what, index, lo, hi })
        };
    given.iter().enumerate().cycle().take(count).map(interval).collect()
}

pub(crate) fn input_ranges(
    given: &[RangeInclusive<f64>],
    count: usize,
) -> Result<Vec<Interval>, Error> {
    match (given.len(), count) {
        (0, 0) => Ok(Vec::new()),
        (0, input_count) => Err(Error::MissingInputRange { input_count }),
        (_, 0) => Err(Error::NoInputs),
        _ => ranges("input", given, count),
    }
}

fn observed(given: Option<&[usize]>, shared: usize) -> Result<Vec<usize>, Error> {
    let Some(given) = given else { return Ok((0..shared).collect()) };
    let mut seen = vec![false; shared];
    for &neuron in given {
        let seen = seen.get_mut(neuron).ok_or(Error::NoSuchNeuron { neuron, shared })?;
        if std::mem::replace(seen, true) {
            return Err(Error::ObservedTwice(neuron));
        }
    }
    if given.is_empty() { Err(Error::NothingObserved) } else { Ok(given.to_vec()) }
}

fn not_negative(what: &'static str, value: f64) -> Result<f64, Error> {
    if value.is_finite() && value >= 0.0 { Ok(value) } else { Err(Error::Setting { what, value }) }
}
