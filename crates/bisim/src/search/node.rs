//! One box of starts in the search, and the best that is known of it.

use ctrnn_core::interval::Interval;

use super::{Attempt, Gap};
use crate::check::parts::halves;

/// Below this, shorter steps gain nothing.
const LEAST_PACE: f64 = 1e-3;
/// By then a cut is lost in rounding.
const MAX_DEPTH: i32 = 50;
/// Each halving of the pace doubles the cost. So a part is given up after so many in a row that
/// close less than this share of its gap to the witness.
const MAX_IDLE: u32 = 2;
const LEAST_GAIN: f64 = 0.005;

pub(super) struct Node<Leg> {
    pub starts: Vec<Interval>,
    pub depth: i32,
    pub pace: f64,
    /// The least bound on this box or one that holds it.
    pub inherited: f64,
    /// How often the pace was halved since an attempt on this box, or one that holds it, gained.
    idle: u32,
    /// The last attempt, with the best `found` of all.
    pub attempt: Attempt<Leg>,
    /// The start that is halved, and the first of the halves' nodes.
    pub halves: Option<(usize, usize)>,
}

impl<Leg> Node<Leg> {
    /// The first job halves the pace, as any other does.
    pub fn root(starts: Vec<Interval>) -> Self {
        let attempt = Attempt::NONE;
        Self {
            starts,
            depth: 0,
            pace: 2.0,
            inherited: f64::INFINITY,
            idle: 0,
            attempt,
            halves: None,
        }
    }

    /// Whether what the last attempt asks for can no longer help.
    pub fn is_exhausted(&self) -> bool {
        match self.attempt.widest {
            Some(_) => self.depth >= MAX_DEPTH,
            None => self.pace <= LEAST_PACE || self.idle >= MAX_IDLE,
        }
    }

    /// Its halves, which are to be numbered from `first`.
    pub fn halve(&mut self, along: usize, first: usize) -> [Self; 2] {
        self.halves = Some((along, first));
        let depth = self.depth + 1;
        let half = |starts| Self { starts, depth, attempt: Attempt::NONE, halves: None, ..*self };
        halves(&self.starts, along).map(half)
    }

    pub fn slow_down(&mut self) {
        (self.pace, self.idle) = (self.pace / 2.0, self.idle + 1);
    }

    /// Keeps the better of its bounds.
    pub fn record(&mut self, mut attempt: Attempt<Leg>, gap: Gap) {
        let before = if self.attempt.found.is_some() { self.bound() } else { self.inherited };
        if attempt.found.as_ref().is_none_or(|found| found.0 >= self.bound()) {
            attempt.found = self.attempt.found.take();
            attempt.work = attempt.work.max(self.attempt.work);
        }
        self.attempt = attempt;
        // A tube that is lost, or of no use yet, may come right all at once.
        let is_lost =
            self.inherited >= gap.delta || self.attempt.found.is_none() || self.attempt.was_lost;
        self.inherited = self.inherited.min(self.bound());
        if is_lost || before - self.bound() > LEAST_GAIN * (before - gap.witnessed) {
            self.idle = 0;
        }
    }

    pub fn bound(&self) -> f64 {
        self.attempt.found.as_ref().map_or(f64::INFINITY, |found| found.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many paces are tried, if the bound depends on the pace like this.
    fn attempts(bound: fn(f64) -> Option<f64>) -> usize {
        let gap = Gap { witnessed: 1.0, goal: 1.01, delta: 100.0 };
        let mut node = Node::root(Vec::new());
        let attempt = || {
            (!node.is_exhausted()).then(|| {
                node.slow_down();
                let found = bound(node.pace).map(|bound| (bound, ()));
                node.record(Attempt { found, ..Attempt::NONE }, gap);
            })
        };
        std::iter::from_fn(attempt).count()
    }

    #[test]
    fn shorter_steps_are_tried_for_as_long_as_they_may_gain() {
        assert_eq!(attempts(|_| Some(2.0)), 1 + MAX_IDLE as usize);
        assert_eq!(attempts(|pace| Some(1.0 + pace)), 11);
        assert_eq!(attempts(|pace| (pace < 0.01).then_some(1.0 + pace)), 11);
    }
}
