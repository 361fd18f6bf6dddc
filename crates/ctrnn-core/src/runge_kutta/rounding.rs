//! Compensated summation of a state's increments.
//!
//! An increment below half an ulp of the state is lost in the addition, so under steps of h a
//! variable with time constant τ stalls about τ/h epsilons from its equilibrium. The remedy is to
//! carry each addition's rounding error into the next. In `f64` the stall is negligible.

use crate::{Real, Scalar};

/// Steps are compensated above this τ/h. Up to it, the relative stall is at most 2⁻¹⁴.
const MAX_PLAIN_RATIO: f64 = 1024.0;

/// Whether steps of `step` need compensation. With no `time_constants`, those in `f32` always do.
#[inline]
pub(crate) fn needs_compensation<T: Scalar>(time_constants: &[T], step: T) -> bool {
    let max_tau = step * T::from_f64(MAX_PLAIN_RATIO);
    size_of::<T>() == size_of::<f32>()
        && (time_constants.is_empty() || time_constants.iter().any(|&tau| tau > max_tau))
}

/// Given that `rounded` is `start` + `increment` after rounding, adds that rounding error to
/// `residual`. Returns `rounded` plus as much of the total as it can represent, and the remainder.
#[inline(always)]
pub(crate) fn compensate_sum<V: Real>(start: V, increment: V, rounded: V, residual: V) -> (V, V) {
    let total = residual + (increment - (rounded - start));
    let corrected = rounded + total;
    (corrected, total - (corrected - rounded))
}
