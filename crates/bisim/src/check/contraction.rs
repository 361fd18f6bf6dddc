//! A ball around the differences, for networks that contract in the Euclidean norm.
//!
//! A box ignores the signs of the weights, so it fails on large networks long before they stop
//! contracting. Write τ·ė = −e + W·D·e + r, with B's weights W and chord slopes D, and r what
//! would drive e if the two networks were in the same state. If ‖W·D‖ ≤ μ < 1, then Σ τ·e² falls
//! wherever ‖e‖ > ‖r‖/(1 − μ).

use ctrnn_core::interval::Interval;

use super::boxes::Region;
use super::field::{Differences, Field};
use super::matrix::Matrix;
use crate::model::Pair;
use crate::{Flaw, Observable};

/// The cost is cubic in the number of shared neurons.
pub(crate) const MAX_NEURONS: usize = 2000;

/// At least the distance between the observed neurons, while the states stay in the region.
pub(crate) fn distance(pair: &Pair, region: &Region, cells: usize) -> Result<f64, Flaw> {
    let shared = pair.shared();
    if shared > MAX_NEURONS {
        return Err(Flaw::TooMuchWork("a contraction of so many neurons"));
    }
    let steepest = |j: usize| pair.b[j].unit.slope(region.a[j].hull(region.b[j])).magnitude();
    let slopes: Vec<_> = (0..shared).map(steepest).collect();
    let gain = scaled_norm(pair.b.iter().map(|neuron| &neuron.weights[..]), &slopes);
    if gain >= 1.0 {
        return Err(Flaw::NotContracting(gain));
    }

    let b_at_a = [&region.a[..shared], &region.b[shared..]].concat();
    let coincident = Differences::new(pair, &region.a, &b_at_a, cells);
    let inflow = coincident.inflow(&vec![Interval::ZERO; shared]);
    let push = |i| coincident.own(i, Interval::ZERO).unwrap_or(Interval::ENTIRE) + inflow[i];
    let settled = Interval::ONE * Interval::norm_up((0..shared).map(push)) / (Interval::ONE - gain);
    let at_start = Interval::norm_up(coincident.start());
    let taus = (0..shared).map(|i| Interval::point(pair.b[i].tau)).reduce(Interval::hull);
    let spread = taus.map_or(1.0, |taus| (taus / taus.lo).sqrt_up());
    let radius = Interval::ONE * settled.hi.max(at_start) * spread;

    Ok(match pair.on {
        Observable::States => radius.hi,
        Observable::Outputs => {
            let gaps = pair.observed.iter().map(|&i| coincident.output_gap(i, Interval::ZERO));
            let slope = pair.observed.iter().map(|&i| slopes[i]).fold(0.0, f64::max);
            (radius * slope + Interval::norm_up(gaps)).hi
        }
    })
}

/// At least ‖W·D‖ for every diagonal D within ±`slopes`, where W is the leading square of `rows`.
pub(crate) fn scaled_norm<'a>(
    rows: impl Iterator<Item = &'a [(usize, f64)]>,
    slopes: &[f64],
) -> f64 {
    let mut matrix = Matrix::zeros(slopes.len(), slopes.len());
    let mut roundings = Vec::new();
    for (i, row) in rows.enumerate().take(slopes.len()) {
        for &(j, weight) in row.iter().filter(|&&(j, _)| j < slopes.len()) {
            let entry = Interval::point(weight) * slopes[j];
            matrix[i][j] = entry.centre();
            roundings.push(entry - entry.centre());
        }
    }
    (Interval::point(matrix.spectral_norm()) + Interval::norm_up(roundings)).hi
}
