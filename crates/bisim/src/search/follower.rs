//! What the splitting of the starts needs from each kind of tube.

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;

use super::Gap;
use crate::witness::Lead;

/// A way to bound the distance from a box of starts.
pub(crate) trait Follower: Sync {
    /// What the checker needs to do the same.
    type Leg: Send + Sync;

    fn starts(&self) -> Vec<Interval>;

    /// Half the pace takes about twice the steps; the first is 1. A bound of `gap.delta` is of no use.
    fn follow(
        &self,
        starts: &[Interval],
        pace: f64,
        gap: Gap,
        deadline: Deadline,
    ) -> Attempt<Self::Leg>;

    /// Keeps what later attempts can share.
    fn learn(&mut self, _leg: &Self::Leg) {}
}

pub(crate) struct Attempt<Leg> {
    /// The bound and its evidence, unless the attempt failed.
    pub found: Option<(f64, Leg)>,
    /// Whether the tube was lost on its way, so that any bound is only that of a box around it.
    pub was_lost: bool,
    /// The start whose halving would help most. Nothing if half the pace would help more.
    pub widest: Option<usize>,
    pub lead: Option<Lead>,
    /// What checking it will cost, and what it has cost, as shares of the checker's limit.
    pub work: f64,
    pub spent: f64,
}

impl<Leg> Attempt<Leg> {
    pub const NONE: Self =
        Self { found: None, was_lost: false, widest: None, lead: None, work: 0.0, spent: 0.0 };
}
