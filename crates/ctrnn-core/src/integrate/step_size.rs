//! Choosing one member's steps from its error estimates.

use super::Effort;

/// At equal error this costs least: a larger factor has one step in seven rejected.
const SAFETY: f64 = 0.8;
/// The mean step is compared with [`StepBounds::min_mean`] over windows of this many steps.
const STALL_WINDOW: u64 = 1 << 19;
/// A step of at most this many epsilons of the time is not shortened for a steep region.
const MIN_STEEP_STEP_EPSILONS: f64 = 64.0;

#[derive(Clone, Copy)]
pub(crate) struct StepBounds {
    pub first: f64,
    pub max: f64,
    /// A run whose mean step falls below this has stalled.
    pub min_mean: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Failure {
    Underflow,
    Stall { mean_step: f64 },
}

/// Times are measured from the start of the current input segment.
#[derive(Clone, Copy)]
pub(super) struct StepSizeController {
    /// The last accepted step ran from `previous` to `time`.
    pub previous: f64,
    pub time: f64,
    pub next_step: f64,
    pub bounds: StepBounds,
    /// log₂ of the last accepted error.
    last_error: f64,
    was_rejected: bool,
    /// The sum of the accepted steps in the current stall window.
    window_duration: f64,
    pub failure: Option<Failure>,
    pub effort: Effort,
}

impl StepSizeController {
    pub fn new(bounds: StepBounds) -> Self {
        Self {
            previous: 0.0,
            time: 0.0,
            next_step: bounds.first.min(bounds.max),
            bounds,
            last_error: 0.0,
            was_rejected: false,
            window_duration: 0.0,
            failure: None,
            effort: Effort::default(),
        }
    }

    /// The step to try; 0 once this member is at `end` or has failed.
    #[inline]
    pub fn propose_step(&mut self, end: f64) -> f64 {
        let step = self.compute_step_end(end) - self.time;
        if step == 0.0 && self.time < end {
            self.failure.get_or_insert(Failure::Underflow);
        }
        if self.failure.is_some() { 0.0 } else { step }
    }

    /// A step is extended by up to 1% to reach `end`, but beyond the maximum only by rounding.
    #[inline]
    fn compute_step_end(&self, end: f64) -> f64 {
        let is_last = self.time + 1.01 * self.next_step >= end
            && end - self.time <= (1.0 + 1e-9) * self.bounds.max;
        if is_last { end } else { self.time + self.next_step }
    }

    /// Returns whether the proposed step is accepted, given the fourth powers of its error estimates
    /// and 1 over their order. An `overshoot` above 1 is the factor by which the step is too long
    /// for a steep region.
    #[inline]
    pub fn accept_or_reject_step(
        &mut self,
        end: f64,
        estimates: [f64; 2],
        exponent: f64,
        overshoot: f64,
    ) -> bool {
        let step_end = self.compute_step_end(end);
        let step = step_end - self.time;
        let error = combine_error_estimates(estimates);
        if error > 0.0 {
            self.reject_step(step, (SAFETY * rough_exp2(-exponent * error)).max(0.2));
        } else if overshoot > 1.0 && step > MIN_STEEP_STEP_EPSILONS * f64::EPSILON * step_end {
            // The displacement is proportional to the step, unless a fast variable has settled.
            let safety = if self.was_rejected { 0.5 } else { 0.9 };
            self.reject_step(step, (safety / overshoot).max(1e-3));
        } else {
            // The term in the last error damps oscillations of the step at the stability boundary.
            let growth = SAFETY * rough_exp2(exponent * (0.2 * self.last_error - 0.85 * error));
            let grown = step * growth.clamp(0.2, if self.was_rejected { 1.0 } else { 8.0 });
            // A step that was shortened to reach `end` does not predict the next.
            let next_step = if step_end == end { self.next_step.max(grown) } else { grown };
            self.next_step = if next_step < self.bounds.max { next_step } else { self.bounds.max };
            (self.previous, self.time, self.last_error) = (self.time, step_end, error.max(-13.0));
            self.was_rejected = false;
            self.count_accepted_step(step);
        }
        !self.was_rejected
    }

    fn reject_step(&mut self, step: f64, factor: f64) {
        self.next_step = step.min(self.next_step) * factor;
        self.was_rejected = true;
        self.effort.rejected += 1;
    }

    #[inline]
    fn count_accepted_step(&mut self, step: f64) {
        self.effort.steps += 1;
        self.window_duration += step;
        if self.effort.steps.is_multiple_of(STALL_WINDOW) {
            let mean_step = std::mem::take(&mut self.window_duration) / STALL_WINDOW as f64;
            if mean_step < self.bounds.min_mean {
                self.failure = Some(Failure::Stall { mean_step });
            }
        }
    }
}

/// log₂ of a step's error in tolerances, given the fourth powers of its two estimates.
#[inline]
pub(crate) fn combine_error_estimates([first, second]: [f64; 2]) -> f64 {
    // NaN counts as the largest error.
    let log = |power: f64| 0.25 * rough_log2(if power < 1e120 { power } else { 1e120 });
    // DOP853's rule: a second estimate over ten times the first shows that the first is too high.
    let (first, second) = (log(first), log(second));
    let excess = second - first - std::f64::consts::LOG2_10;
    let error = if excess > 0.0 && second < 99.0 { first - excess } else { first };
    error.max(-100.0)
}

const MANTISSA: f64 = (1u64 << 52) as f64;
const ONE: i64 = 1f64.to_bits() as i64;

/// Within 0.09. Unlike the standard library's, it is cheap and the same on every system.
#[inline]
fn rough_log2(x: f64) -> f64 {
    (x.to_bits() as i64 - ONE) as f64 / MANTISSA
}

/// Within 0.3%.
#[inline]
fn rough_exp2(x: f64) -> f64 {
    let bits = (x * MANTISSA) as i64;
    let fraction = (bits & ((1 << 52) - 1)) as f64 / MANTISSA;
    f64::from_bits((bits + ONE - (0.34 * MANTISSA * fraction * (1.0 - fraction)) as i64) as u64)
}
