//! A bound that changes with time.

use ctrnn_core::interval::Interval;

/// `(time, bound)` in the order of time. Each bound holds until the next, and the last for ever.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline(pub Vec<(f64, f64)>);

impl Timeline {
    pub fn constant(bound: f64) -> Self {
        Self(vec![(0.0, bound)])
    }

    /// A new bound from some moment within `time`: a rise counts from the earliest, a fall from the latest.
    pub fn change(&mut self, time: Interval, bound: f64) {
        while let Some(&(from, before)) = self.0.last() {
            if before >= bound {
                return self.push(time.hi.max(from), bound);
            } else if from < time.lo {
                break;
            }
            self.0.pop();
        }
        self.push(time.lo, bound);
    }

    fn push(&mut self, time: f64, bound: f64) {
        if self.0.last().is_none_or(|last| last.1 != bound) {
            self.0.push((time, bound));
        }
    }

    pub fn most(&self) -> f64 {
        self.0.iter().map(|&(_, bound)| bound).fold(0.0, f64::max)
    }

    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        let mut changed = Self::default();
        self.0.into_iter().for_each(|(time, bound)| changed.push(time, change(bound)));
        changed
    }

    /// The larger of two bounds, at each time.
    pub fn max(&self, other: &Self) -> Self {
        let changes = self.0.iter().map(|&c| (c, 0)).chain(other.0.iter().map(|&c| (c, 1)));
        let mut changes: Vec<_> = changes.collect();
        changes.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let (mut larger, mut bounds) = (Self::default(), [0.0_f64; 2]);
        for moment in changes.chunk_by(|a, b| a.0.0 == b.0.0) {
            let mut most = 0.0_f64;
            for &((_, bound), side) in moment {
                (bounds[side], most) = (bound, most.max(bound));
            }
            larger.push(moment[0].0.0, most.max(bounds[0]).max(bounds[1]));
        }
        larger
    }
}
