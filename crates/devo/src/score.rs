//! The one order in which candidates rank.

use serde::{Deserialize, Serialize};

/// Less is better: first by violation, then by cost, with NaN last of all.
///
/// The fields are floats recoded as integers of the same order, so that comparing does not branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Score {
    violation: u64,
    cost: u64,
}

const SIGN: u64 = 1 << 63;

impl Score {
    /// The score of a NaN.
    pub const WORST: Self = Self { violation: f64::INFINITY.to_bits(), cost: u64::MAX };

    #[inline]
    pub fn new(cost: f64, violation: f64) -> Self {
        if cost.is_nan() || violation.is_nan() {
            return Self::WORST;
        }
        // Adding zero makes −0 equal to 0.
        let bits = (cost + 0.0).to_bits();
        let cost = if bits & SIGN == 0 { bits | SIGN } else { !bits };
        Self { violation: if violation > 0.0 { violation.to_bits() } else { 0 }, cost }
    }

    #[inline]
    pub fn cost(self) -> f64 {
        f64::from_bits(if self.cost & SIGN == 0 { !self.cost } else { self.cost ^ SIGN })
    }

    #[inline]
    pub fn violation(self) -> f64 {
        f64::from_bits(self.violation)
    }

    /// How far this is below `worse`, in whichever quantity decides between them. It may be NaN or ∞.
    #[inline]
    pub fn lead_over(self, worse: Self) -> f64 {
        if self.violation == worse.violation {
            worse.cost() - self.cost()
        } else {
            worse.violation() - self.violation()
        }
    }

    #[inline]
    fn key(self) -> u128 {
        u128::from(self.violation) << 64 | u128::from(self.cost)
    }
}

impl Ord for Score {
    #[inline]
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Score {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// The index of the first best score.
#[inline]
pub(crate) fn best_of(scores: &[Score]) -> usize {
    let mut best = (0, u128::MAX);
    for (index, score) in scores.iter().enumerate() {
        best = std::hint::select_unpredictable(score.key() < best.1, (index, score.key()), best);
    }
    best.0
}

/// Fills `order` with the indices of the `count` best scores, best first. Ties keep their order.
pub(crate) fn rank(scores: &[Score], count: usize, order: &mut Vec<usize>) {
    let key = |&index: &usize| (scores[index], index);
    order.clear();
    order.extend(0..scores.len());
    if count < scores.len() {
        order.select_nth_unstable_by_key(count, key);
        order.truncate(count);
    }
    order.sort_unstable_by_key(key);
}
