//! An interpreter as its target, plus a lag, plus a bounded error.

use std::collections::BTreeMap;

use ctrnn_core::interval::Interval;

use crate::model::{Neuron, Pair};

/// The weights into one neuron, by source: the target's outputs, then its inputs.
pub(crate) type Row = Vec<(usize, f64)>;

/// With s the sources and ζ the same as the multipliers hold them, the interpreter's neurons obey
///
/// ```text
/// τ·ẋ = −x + drive + direct·s + lagged·ζ       + error + transient
///     = −x + drive + whole·s  + lagged·(ζ − s) + error + transient
/// ```
///
/// each for some signal within `error`. With θ·ż = s − z and θ·ṗ = s − z − p, from z = s and p = 0,
/// ζ is z + p if there are relays, and z if not.
pub(crate) struct Reduced {
    /// The target against itself: its neurons, and the question.
    pub pair: Pair,
    /// θ.
    pub hidden_tau: f64,
    pub has_relays: bool,
    pub rows: Vec<Inflow>,
    /// Where the sum of each neuron's first-order multipliers starts, unless they start steady.
    /// The transient is that sum's excess over `lagged`·z at time 0, times e^(−t/θ).
    pub multiplier_starts: Option<Vec<Interval>>,
}

/// What one neuron of the interpreter receives.
pub(crate) struct Inflow {
    /// The target's weights.
    pub whole: Row,
    pub direct: Row,
    pub lagged: Row,
    pub error: Interval,
}

impl Inflow {
    /// `error` is that of the first form. It grows by what `direct` and `lagged` miss of `whole`.
    pub fn new(whole: Row, direct: Row, lagged: Row, error: Interval, ranges: &[Interval]) -> Self {
        let mut excess = BTreeMap::new();
        for (row, sign) in [(&direct, 1.0), (&whole, -1.0), (&lagged, 1.0)] {
            for &(source, weight) in row {
                *excess.entry(source).or_insert(Interval::ZERO) += Interval::point(sign * weight);
            }
        }
        let missed: Interval = excess.into_iter().map(|(source, by)| ranges[source] * by).sum();
        Self { whole, direct, lagged, error: error + missed.hull(Interval::ZERO) }
    }
}

impl Reduced {
    /// What the question leaves open at time 0: A's states, B's if they are independent, and the
    /// multipliers' sums unless they start steady.
    pub fn starts(&self) -> Vec<Interval> {
        let of_b = if self.pair.independent { &self.pair.b[..] } else { &[] };
        let states = self.pair.a.iter().chain(of_b).map(|neuron| neuron.start);
        states.chain(self.multiplier_starts.iter().flatten().copied()).collect()
    }

    /// About the multiplications in one pass over the equations.
    pub fn size(&self) -> usize {
        let size = |row: &Inflow| 50 + row.whole.len() + row.direct.len() + row.lagged.len();
        self.rows.iter().map(size).sum::<usize>() + self.pair.inputs.len()
    }
}

/// The range of each source, whatever the states are.
pub(crate) fn source_ranges(pair: &Pair) -> Vec<Interval> {
    let outputs = pair.a.iter().map(|neuron| neuron.unit.output(Interval::ENTIRE));
    outputs.chain(pair.inputs.iter().copied()).collect()
}

/// A neuron's weights from the first `shown` neurons and from the inputs, in the sources' order.
pub(crate) fn by_source(neuron: &Neuron, shown: usize) -> Row {
    let heard = neuron.weights.iter().copied().filter(|&(j, _)| j < shown);
    let given = neuron.input_weights.iter().map(|&(l, weight)| (shown + l, weight));
    let mut row: Row = heard.chain(given).collect();
    row.sort_by_key(|&(source, _)| source);
    row
}

/// Contains Σ weight·value. The rounding is bounded once, as in [`Interval::dot`].
pub(crate) fn weigh(row: &Row, values: &[Interval]) -> Interval {
    let (mut lo, mut hi, mut size) = (0.0, 0.0, 0.0);
    for &(source, weight) in row {
        let (one, other) = (weight * values[source].lo, weight * values[source].hi);
        lo += if one < other { one } else { other };
        hi += if one < other { other } else { one };
        size += one.abs() + other.abs();
    }
    let error = (row.len() + 2) as f64 * f64::EPSILON * size + 1e-290;
    if row.is_empty() { Interval::ZERO } else { Interval::new(lo - error, hi + error) }
}

/// Contains the difference of any two members.
pub(crate) fn differences(range: Interval) -> Interval {
    Interval::symmetric((Interval::point(range.hi) - range.lo).hi)
}
