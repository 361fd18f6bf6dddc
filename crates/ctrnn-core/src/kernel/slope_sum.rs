//! Weighted sums of slopes, for error estimates, dense output and compensated summation.

use super::{Placement, Wide};
use crate::runge_kutta::compensate_sum;
use crate::{Real, Scalar};

/// The step times a weighted sum of slopes.
#[derive(Clone, Copy)]
pub struct SlopeSum<'a, T> {
    /// One after another, each as long as the state.
    pub(crate) slopes: &'a [T],
    pub(crate) weights: &'a [T],
    pub(crate) step: T,
    /// A step for each element of the state, in place of `step`.
    pub(crate) steps: Option<&'a [T]>,
}

/// Asks for the sizes of a sum and of a second one, as shares of the error allowed.
pub struct Measure<'a, T> {
    pub(crate) second_weights: &'a [T],
    /// Each element may err by (1 + |start|) / `strictness`, and by no more than `caps` allow.
    pub(crate) start: &'a [T],
    pub(crate) strictness: T,
    pub(crate) caps: Option<ErrorCaps<'a, T>>,
    pub(crate) placement: &'a Placement,
    /// Gets the fourth powers of each member's two sizes.
    pub(crate) errors: &'a mut [[f64; 2]],
}

/// Limits each element's error to its floor plus `fraction` of its distance from its centre.
#[derive(Clone, Copy)]
pub struct ErrorCaps<'a, T> {
    pub(crate) centres: &'a [T],
    pub(crate) floors: &'a [T],
    pub(crate) fraction: T,
}

/// The arguments of compensated summation, each laid out like the state.
pub struct Carry<'a, T> {
    pub(crate) start: &'a [T],
    /// `start` plus the increment, rounded.
    pub(crate) state: &'a mut [T],
    pub(crate) residuals: &'a mut [T],
    /// Only the elements where this is positive change.
    pub(crate) mask: &'a [T],
}

impl<T: Scalar> SlopeSum<'_, T> {
    /// Vector `index` of the sum, for a state of `vector_count` vectors.
    #[inline(always)]
    pub(super) fn evaluate<V: Real<Scalar = T>>(
        &self,
        any: V,
        index: usize,
        vector_count: usize,
    ) -> V {
        self.sum_slopes(any, index, vector_count) * self.step_at(any, index)
    }

    #[inline(always)]
    fn sum_slopes<V: Real<Scalar = T>>(&self, any: V, index: usize, vector_count: usize) -> V {
        let mut sum = any.constant(0.0);
        for (stage, &weight) in self.weights.iter().enumerate() {
            sum = any
                .load(&V::chunks(self.slopes)[stage * vector_count + index])
                .multiply_add(any.splat(weight), sum);
        }
        sum
    }

    #[inline(always)]
    pub(super) fn compensate<V: Real<Scalar = T>>(&self, any: V, carry: &mut Carry<'_, T>) {
        let (state, residuals) = (V::chunks_mut(carry.state), V::chunks_mut(carry.residuals));
        let (start, mask) = (V::chunks(carry.start), V::chunks(carry.mask));
        for index in 0..state.len() {
            let (rounded, residual) = (any.load(&state[index]), any.load(&residuals[index]));
            let increment = self.evaluate(any, index, state.len());
            let (corrected, remainder) =
                compensate_sum(any.load(&start[index]), increment, rounded, residual);
            let is_selected = any.constant(0.0).below(any.load(&mask[index]));
            state[index] = V::select(is_selected, corrected, rounded).lanes();
            residuals[index] = V::select(is_selected, remainder, residual).lanes();
        }
    }

    #[inline(always)]
    pub(super) fn add_to<V: Real<Scalar = T>>(&self, any: V, numbers: &mut [T]) {
        let numbers = V::chunks_mut(numbers);
        for index in 0..numbers.len() {
            let sum = self.sum_slopes(any, index, numbers.len());
            numbers[index] =
                sum.multiply_add(self.step_at(any, index), any.load(&numbers[index])).lanes();
        }
    }

    /// A size is the fourth root of the shares' summed fourth powers. That is nearly the largest
    /// share, and unlike a maximum it keeps NaN.
    #[inline(always)]
    pub(super) fn measure<V: Wide<Scalar = T>>(&self, any: V, measure: &mut Measure<'_, T>) {
        let (start, slopes, zero) =
            (V::chunks(measure.start), V::chunks(self.slopes), any.constant(0.0));
        let Placement { vectors, is_across, .. } = *measure.placement;
        for (block, errors) in measure.errors.chunks_mut(measure.placement.width()).enumerate() {
            let mut totals = [zero; 2];
            for index in block * vectors..(block + 1) * vectors {
                let (mut sums, mut at) = ([zero; 2], index);
                for (&first, &second) in self.weights.iter().zip(measure.second_weights) {
                    let slope = any.load(&slopes[at]);
                    sums = [
                        slope.multiply_add(any.splat(first), sums[0]),
                        slope.multiply_add(any.splat(second), sums[1]),
                    ];
                    at += start.len();
                }
                let origin = any.load(&start[index]);
                let mut allowed = any.constant(1.0) + origin.magnitude();
                if let Some(ErrorCaps { centres, floors, fraction }) = measure.caps {
                    let distance = (origin - any.load(&V::chunks(centres)[index])).magnitude();
                    let floor = any.load(&V::chunks(floors)[index]);
                    let cap = distance.multiply_add(any.splat(fraction), floor)
                        * any.splat(measure.strictness);
                    allowed = V::select(cap.below(allowed), cap, allowed);
                }
                let scale = self.step_at(any, index) * any.splat(measure.strictness) / allowed;
                for which in 0..2 {
                    let square = (sums[which] * scale) * (sums[which] * scale);
                    totals[which] = square.multiply_add(square, totals[which]);
                }
            }
            if is_across {
                let [first, second] = [totals[0].lanes(), totals[1].lanes()];
                for (place, (first, second)) in
                    errors.iter_mut().zip(first.as_ref().iter().zip(second.as_ref()))
                {
                    *place = [first.as_f64(), second.as_f64()];
                }
            } else {
                errors[0] = [totals[0].total().as_f64(), totals[1].total().as_f64()];
            }
        }
    }

    #[inline(always)]
    fn step_at<V: Real<Scalar = T>>(&self, any: V, index: usize) -> V {
        match self.steps {
            Some(steps) => any.load(&V::chunks(steps)[index]),
            None => any.splat(self.step),
        }
    }
}
