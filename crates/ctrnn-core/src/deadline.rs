//! The clock that every search watches, here and in `bisim`.

use std::time::{Duration, Instant};

/// A limit on wall time that can be shared out. It is kept as a start and a length, since adding a
/// huge budget to an `Instant` would overflow.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    begun: Instant,
    seconds: f64,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { begun: Instant::now(), seconds: allowed.as_secs_f64() }
    }

    fn seconds_left(self) -> f64 {
        (self.seconds - self.begun.elapsed().as_secs_f64()).max(0.0)
    }

    pub fn left(self) -> Duration {
        Duration::try_from_secs_f64(self.seconds_left()).unwrap_or(Duration::MAX)
    }

    pub fn has_passed(self) -> bool {
        !self.has_seconds(0.0)
    }

    pub fn has_seconds(self, seconds: f64) -> bool {
        seconds < self.seconds_left()
    }

    /// So many seconds earlier.
    pub fn minus(self, seconds: f64) -> Self {
        Self { seconds: self.seconds - seconds, ..self }
    }

    /// An earlier deadline, after this fraction of the time that is left.
    pub fn share(self, fraction: f64) -> Self {
        Self { begun: Instant::now(), seconds: self.seconds_left() * fraction }
    }
}
