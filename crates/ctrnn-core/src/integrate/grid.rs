//! Evenly spaced times.

/// Times a fixed interval apart, from `start` to exactly `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    start: f64,
    pub end: f64,
    pub interval: f64,
    /// The number of intervals; the last may be short.
    pub count: u64,
}

impl Grid {
    pub fn new(start: f64, end: f64, interval: f64) -> Self {
        let count = (end - start) / interval;
        // An interval that was rounded, perhaps to f32, must not leave a sliver at the end.
        let sliver = (count * 1e-7).min(1e-3);
        Self {
            start,
            end,
            interval,
            count: ((count - sliver).ceil() as u64).max(u64::from(end > start)),
        }
    }

    pub fn time(&self, index: u64) -> f64 {
        let per_unit = self.interval.recip();
        if index >= self.count {
            self.end
        } else if per_unit.is_normal() && per_unit == per_unit.round() {
            // 3/10 is the 0.3 that people expect, and 3 × 0.1 is not.
            self.start + index as f64 / per_unit
        } else {
            self.start + index as f64 * self.interval
        }
    }

    /// The length of the interval that starts at this index.
    pub fn step_from(&self, index: u64) -> f64 {
        if index + 1 < self.count {
            return self.interval;
        }
        let left = self.end - self.time(index);
        if (left - self.interval).abs() > self.rounding() { left } else { self.interval }
    }

    /// How far apart two times can be through rounding alone.
    pub fn rounding(&self) -> f64 {
        8.0 * f64::EPSILON * self.end.abs()
    }

    /// The index of the first time that is not before `time`.
    pub fn index_reaching(&self, time: f64) -> u64 {
        if time >= self.end {
            return self.count;
        }
        (((time - self.rounding() - self.start) / self.interval).ceil() as u64).min(self.count)
    }
}
