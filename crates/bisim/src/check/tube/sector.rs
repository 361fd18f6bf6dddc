//! A sharper bound on the errors of the gaps, from the differences' not all being extreme at once.

use ctrnn_core::interval::Interval;

use super::exponential::Exponential;
use super::flow::{Flow, Linear};
use super::slice::Slice;
use super::spread::definite;
use super::step::Noise;
use crate::check::matrix::{Matrix, TINY, norm_up, up};

/// Noise that also covers a step between these slices, if it is smaller than the step's own.
///
/// During the step the differences are a mix of the slices' spreads, δ, plus a known range. So gap
/// j's error is a small part plus at most xⱼ·|δⱼ|. For any positive t, if ‖(xⱼ·δⱼ/tⱼ)ⱼ‖ ≤ μ on both
/// spreads, those second parts lie in the ellipsoid with the half-axes μ·tⱼ.
pub(super) fn sharpen(
    flow: &Flow,
    linear: &Linear,
    solved: &Exponential,
    [first, last]: [&Slice; 2],
) -> Option<Noise> {
    let (n, shared) = (flow.dimension(), flow.pair.shared());
    let (fuzz, radii) =
        ([first.fuzz(flow), last.fuzz(flow)], [first, last].map(|s| s.spread.radii()));
    let mut sizes = linear.noise.clone();
    let (mut view, mut axes) = (Matrix::zeros(n, shared), vec![0.0; shared]);
    let mut saved = 0.0;
    for (j, outputs) in linear.outputs.iter().enumerate() {
        let Some(sector) = &outputs.sector else { continue };
        let (k, direction) = (flow.states() + j, flow.gap_direction(j));
        let radius = radii[0][k].max(radii[1][k]);
        // The last term covers the rounding of the spreads' images below.
        let blur = Interval::point(solved.bend[k]) + fuzz[0][k].max(fuzz[1][k]) + 1e-10 * radius;
        let path = (Interval::point(last.centre[k]) - first.centre[k]).hull(Interval::ZERO);
        let known = sector.shift.at(linear.offsets[j], path + Interval::symmetric(blur.hi));
        let slope = Interval::point(sector.slope) * linear.duration;
        let small = slope * known.magnitude() + Interval::point(sector.rest) * linear.duration;
        if small.hi < sizes[direction] {
            let length = norm_up(&flow.directions[direction]);
            let factor = (slope * sector.shift.by_difference).magnitude();
            saved += (sizes[direction] - small.hi) * length;
            sizes[direction] = small.hi;
            axes[j] = (factor * radius / length).sqrt().min(1e20) + TINY;
            view[k][j] = up(factor / axes[j], 0);
        }
    }
    let most = first.spread.mapped(&view).size().max(last.spread.mapped(&view).size());
    let half_axis = |j: usize| up(0.5 * most * axes[j], 0);
    let rows =
        Matrix::from_fn(shared, n, |j, i| half_axis(j) * flow.directions[flow.gap_direction(j)][i]);
    let ellipsoid = definite(rows.transpose_times(&rows), shared);
    let pays = 2.0 * ellipsoid.diagonal().sum::<f64>().sqrt() < 0.95 * saved;
    pays.then_some(Noise { sizes, ellipsoid: Some(ellipsoid) })
}
