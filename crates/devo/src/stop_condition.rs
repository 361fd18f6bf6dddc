//! Stop flags and time limits, which long computations poll.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Stop;

/// A time limit and any number of stop flags. The default has neither, and is never met.
///
/// ```
/// use devo::{Stop, StopCondition};
///
/// let condition = StopCondition::default().time_limit(std::time::Duration::ZERO);
/// assert_eq!(condition.check(), Some(Stop::TimeLimit));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct StopCondition {
    flags: Vec<Arc<AtomicBool>>,
    /// A start and a duration, since adding `Duration::MAX` to an `Instant` overflows.
    time_limit: Option<(Instant, Duration)>,
}

impl StopCondition {
    /// Also stops once `flag` is set.
    pub fn stop_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.flags.push(flag);
        self
    }

    /// Also stops once `limit` has elapsed since this call.
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some((Instant::now(), limit)), ..self }
    }

    /// Returns the reason to stop, if the condition is met.
    #[inline]
    pub fn check(&self) -> Option<Stop> {
        if self.flags.iter().any(|flag| flag.load(Ordering::Relaxed)) {
            return Some(Stop::Interrupted);
        }
        let has_expired = self.time_limit.is_some_and(|(start, limit)| start.elapsed() >= limit);
        has_expired.then_some(Stop::TimeLimit)
    }
}
