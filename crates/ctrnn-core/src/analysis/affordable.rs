//! Which work fits the time that is left.

use crate::Deadline;

/// A cautious speed for dense linear algebra, which cannot be interrupted once it has begun.
const OPERATIONS_PER_SECOND: f64 = 3e9;
/// Dense matrices with more rows than this are never built, whatever the budget.
pub(super) const MAX_DENSE: usize = 4000;
/// Work on one equilibrium of this many neurons always fits, so that what was found in time is
/// described in full.
pub(super) const TINY: usize = 32;

impl Deadline {
    /// Whether work on `size` neurons may go on.
    pub(super) fn allows(self, size: usize) -> bool {
        size <= TINY || !self.has_passed()
    }

    /// Whether there is time for `factor`·`size`³ operations on dense matrices.
    pub(super) fn affords(self, factor: f64, size: usize) -> bool {
        let seconds = || factor * (size as f64).powi(3) / OPERATIONS_PER_SECOND;
        size <= TINY || size <= MAX_DENSE && self.has_seconds(seconds())
    }
}
