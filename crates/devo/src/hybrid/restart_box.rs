//! Where a new run starts when the bounds are far wider than the solution, as ±1e20 usually is.

use crate::random::Random;
use crate::space::Space;

/// A range is oversized if it is this many times as wide as max(|x|, 1) at the centre.
const MIN_OVERSIZE_RATIO: f64 = 1e6;
/// The half-width of a narrowed range, in units of the coordinate's estimated scale.
const RADIUS_PER_SCALE: f64 = 4.0;

/// The coordinates whose ranges are oversized around `centre`, which may be empty.
pub(super) fn find_oversized_ranges(space: &Space, centre: &[f64]) -> Vec<usize> {
    let is_oversized = |&j: &usize| space.widths[j] > MIN_OVERSIZE_RATIO * centre[j].abs().max(1.0);
    (0..centre.len()).filter(is_oversized).collect()
}

/// Returns `space` with each oversized range narrowed around `centre`, or `None` if it has none.
pub(super) fn narrow_ranges(space: &Space, centre: &[f64], random: &mut Random) -> Option<Space> {
    let oversized = find_oversized_ranges(space, centre);
    if oversized.is_empty() {
        return None;
    }
    // The cost's own scale is unknown, so it is drawn log-uniformly from 1 to the magnitude.
    let (mut ranges, exponent) = (space.ranges.clone(), random.uniform());
    let limits: Vec<_> = space.low.row(0).iter().copied().zip(space.high.row(0).to_vec()).collect();
    for j in oversized {
        let magnitude = centre[j].abs().max(1.0);
        // The lower limit on the scale keeps the range's ends distinct after rounding.
        let scale = libm::pow(magnitude, exponent).max(1e-12 * magnitude);
        let (radius, (low, high)) = (RADIUS_PER_SCALE * scale, limits[j]);
        ranges[j] = ((centre[j] - radius).max(low), (centre[j] + radius).min(high));
    }
    Some(Space::new(&ranges, &limits))
}
