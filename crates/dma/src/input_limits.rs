//! The input values for which an interpreter, or a composition that contains one, is accurate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::anatomy::Anatomy;
use crate::layout::Span;
use crate::wiring::{Affine, Source};
use crate::{Error, Port};

/// A value may leave its range by this fraction of the range's magnitude, which covers rounding.
const RELATIVE_TOLERANCE: f64 = 1e-12;

/// A weighted sum of inputs that must stay within a range. Several inputs share one limit where a
/// composition adds them up into one port.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct InputLimit {
    /// `(input, weight)`; never empty.
    pub terms: Vec<(usize, f64)>,
    pub range: Span,
}

impl InputLimit {
    fn of_input(input: usize, range: Span) -> Self {
        Self { terms: vec![(input, 1.0)], range }
    }

    /// `range`, widened by the tolerance.
    fn tolerated_range(&self) -> Span {
        let Span(low, high) = self.range;
        let tolerance = RELATIVE_TOLERANCE * low.abs().max(high.abs());
        Span(low - tolerance, high + tolerance)
    }

    /// This limit of a part, as one on the inputs of its composition; `None` if it involves none.
    /// `get_feed` gives the signals and the constant that reach an input of the part. A neuron's
    /// output may be anywhere between `output_ends`, and an error names `port` if that can exceed
    /// the limit.
    pub fn substitute<'a>(
        &self,
        get_feed: impl Fn(usize) -> (&'a [Affine], f64),
        output_ends: [f64; 2],
        port: Port,
    ) -> Result<Option<Self>, Error> {
        let (mut weights, mut constant) = (BTreeMap::new(), 0.0);
        for &(input, weight) in &self.terms {
            let (signals, offset) = get_feed(input);
            constant += weight * offset;
            for signal in signals {
                *weights.entry(signal.source).or_insert(0.0) += weight * signal.gain;
                constant += weight * signal.offset;
            }
        }
        let (mut terms, mut carried) = (Vec::new(), [constant; 2]);
        for (source, weight) in weights.into_iter().filter(|&(_, weight)| weight != 0.0) {
            match source {
                Source::Input(input) => terms.push((input, weight)),
                Source::Neuron(_) => {
                    let [first, second] = output_ends.map(|end| weight * end);
                    carried = [carried[0] + first.min(second), carried[1] + first.max(second)];
                }
            }
        }
        // What remains of the range for the weighted sum of inputs, which is 0 if there are none.
        let Span(low, high) = self.tolerated_range();
        let (low, high) = (low - carried[0], high - carried[1]);
        let is_feasible = if terms.is_empty() { low <= 0.0 && 0.0 <= high } else { low <= high };
        if !is_feasible {
            let allowed = [self.range.0, self.range.1];
            return Err(Error::WireOutOfRange { port, carried, allowed });
        }
        let range = Span(self.range.0 - carried[0], self.range.1 - carried[1]);
        Ok((!terms.is_empty()).then_some(Self { terms, range }))
    }

    fn check(&self, time: f64, inputs: &[f64]) -> Result<(), ctrnn_core::Error> {
        let term = |&(input, weight): &(usize, f64)| weight * inputs[input];
        let (index, weight) = self.terms[0];
        let others: f64 = self.terms[1..].iter().map(term).sum();
        let Span(low, high) = self.tolerated_range();
        if (low..=high).contains(&(weight * inputs[index] + others)) {
            return Ok(());
        }
        // The error gives the range of the first input, with the others as they are.
        let ends = [self.range.0, self.range.1].map(|end| (end - others) / weight + 0.0);
        let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        Err(ctrnn_core::Error::InputOutOfRange { index, value: inputs[index], time, low, high })
    }
}

/// Checks the inputs that a run has at `time`.
pub(crate) fn check_input_limits(
    limits: &[InputLimit],
    time: f64,
    inputs: &[f64],
) -> Result<(), ctrnn_core::Error> {
    limits.iter().try_for_each(|limit| limit.check(time, inputs))
}

impl Anatomy {
    /// The limits of the first `input_count` inputs: the data inputs that feed a multiplier, and
    /// the program after them. An input whose weights are all fixed is exact at any value.
    pub fn input_limits(&self, input_count: usize) -> Vec<InputLimit> {
        let data = self.columns.iter().filter_map(|column| match column.source {
            Source::Input(input) => {
                Some(InputLimit::of_input(input, self.settings.range_of_input(input)?))
            }
            Source::Neuron(_) => None,
        });
        let program = self.target().inputs()..input_count;
        data.chain(program.map(|input| InputLimit::of_input(input, Span(0.0, 1.0)))).collect()
    }
}
