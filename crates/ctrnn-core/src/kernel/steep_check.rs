//! Detecting steps that move a state variable across its steep region.

use super::{Placement, SlopeSum, Wide};
use crate::Scalar;

/// The arguments of the check. The slices of `T` are laid out like the state.
pub struct SteepCheck<'a, T> {
    pub(crate) start: &'a [T],
    pub(crate) end: &'a [T],
    pub(crate) centres: &'a [T],
    /// Infinite for an element without a steep region.
    pub(crate) widths: &'a [T],
    pub(crate) placement: &'a Placement,
    /// For each member, is raised to the largest ratio of an element's displacement to the
    /// displacement allowed, where that ratio exceeds 1.
    pub(crate) overshoots: &'a mut [f64],
}

impl<T: Scalar> SteepCheck<'_, T> {
    /// An element may move towards its centre by the larger of its distance and its width. The
    /// displacement is that of the step's end or of its control point, so that an excursion which
    /// returns within the step counts too.
    #[inline(always)]
    pub(super) fn find_overshoots<V: Wide<Scalar = T>>(
        &mut self,
        any: V,
        control_offset: &SlopeSum<'_, T>,
    ) {
        let start = V::chunks(self.start);
        let [end, centres, widths] =
            [self.end, self.centres, self.widths].map(|values| &V::chunks(values)[..start.len()]);
        for index in 0..start.len() {
            let origin = any.load(&start[index]);
            let distance = any.load(&centres[index]) - origin;
            let is_above = distance.below(any.constant(0.0));
            let to_end = any.load(&end[index]) - origin;
            let to_control = control_offset.evaluate(any, index, start.len());
            let displacement = maximum(
                V::select(is_above, -to_end, to_end),
                V::select(is_above, -to_control, to_control),
            );
            let allowed = maximum(distance.magnitude(), any.load(&widths[index]));
            if V::any(allowed.below(displacement)) {
                self.record_overshoots(index, (displacement / allowed).lanes().as_ref());
            }
        }
    }

    #[cold]
    fn record_overshoots(&mut self, vector_index: usize, ratios: &[T]) {
        let Placement { vectors, lanes, is_across, .. } = *self.placement;
        let block = vector_index / vectors;
        for (lane, ratio) in ratios.iter().enumerate().filter(|(_, ratio)| **ratio > T::one()) {
            let member = if is_across { block * lanes + lane } else { block };
            self.overshoots[member] = self.overshoots[member].max(ratio.as_f64());
        }
    }
}

#[inline(always)]
fn maximum<V: Wide>(first: V, second: V) -> V {
    V::select(first.below(second), second, first)
}
