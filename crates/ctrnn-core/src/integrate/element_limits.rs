//! What error control demands of each element of the state, beyond the tolerance.
//!
//! - A step must not skip the element's steep region, where its error estimate would see nothing.
//! - The error must be small beside the element's distance from the region's centre, or beside its
//!   width. Otherwise the activation has no correct digit, and a state held there chatters.
//! - An element of a system with no such region has its centre at 0. Otherwise a value below the
//!   tolerance can take the wrong sign, which makes chemical kinetics diverge.

use super::Dynamics;
use crate::Scalar;
use crate::kernel::{Aligned, ErrorCaps, Job, Placement, SteepCheck};
use crate::method::StepRecord;

/// The largest error, as a fraction of the distance from the centre plus the width.
const MAX_ERROR_FRACTION: f64 = 1e-2;
/// The error that is always allowed for an element with no steep region: the default tolerance.
const SYSTEM_ERROR_FLOOR: f64 = 1e-8;
/// No region is narrower, and no error is required to be smaller, than this many epsilons.
const MIN_EPSILONS: f64 = 128.0;

/// Each vector is laid out like the state of all members.
pub(super) struct ElementLimits<T> {
    centres: Aligned<T>,
    widths: Aligned<T>,
    error_floors: Aligned<T>,
    /// The least ratio of an error floor to 1 + |centre|. A smaller tolerance implies the caps.
    min_relative_floor: f64,
}

impl<T: Scalar> ElementLimits<T> {
    pub fn new(dynamics: &dyn Dynamics<T>) -> Self {
        let (placement, rounding) = (dynamics.placement(), MIN_EPSILONS * T::epsilon().as_f64());
        let [mut centres, mut widths, mut error_floors] =
            [(); 3].map(|()| Aligned::zeros(placement.length()));
        widths.fill(T::infinity());
        error_floors.fill(T::infinity());
        let mut min_relative_floor = MAX_ERROR_FRACTION;
        for member in 0..placement.members {
            for (index, position) in placement.positions(member).enumerate() {
                let (centre, width, floor) = match dynamics.steep_region(member, index) {
                    Some(region) => {
                        let resolution = rounding * region.centre.abs().max(rounding);
                        let floor = (MAX_ERROR_FRACTION * region.width).max(resolution);
                        (region.centre, region.width.max(resolution), floor)
                    }
                    None => (0.0, f64::INFINITY, SYSTEM_ERROR_FLOOR.max(rounding)),
                };
                centres[position] = T::from_f64(centre);
                widths[position] = T::from_f64(width);
                error_floors[position] = T::from_f64(floor);
                min_relative_floor = min_relative_floor.min(floor / (1.0 + centre.abs()));
            }
        }
        Self { centres, widths, error_floors, min_relative_floor }
    }

    /// `None` if every error within `tolerance` is within the caps.
    #[inline]
    pub fn error_caps(&self, tolerance: f64) -> Option<ErrorCaps<'_, T>> {
        (tolerance > self.min_relative_floor).then(|| ErrorCaps {
            centres: &self.centres,
            floors: &self.error_floors,
            fraction: T::from_f64(MAX_ERROR_FRACTION),
        })
    }

    /// For each member whose step to `end` was too long for a steep region, raises its element of
    /// `overshoots` to the factor by which it was.
    #[inline]
    pub fn find_overshoots(
        &self,
        placement: &Placement,
        step: &StepRecord<'_, T>,
        end: &[T],
        overshoots: &mut [f64],
    ) {
        let (start, centres, widths) = (step.start, &*self.centres, &*self.widths);
        let mut check = SteepCheck { start, end, centres, widths, placement, overshoots };
        T::run_kernel(placement.instruction_set, Job::CheckSteep(&step.control_offset, &mut check));
    }
}
