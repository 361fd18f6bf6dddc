//! Closing an orbit that nearly returns, by Newton's method on its start and its period.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use super::{Cycle, Flow};
use crate::analysis::linear::{self, norm};
use crate::analysis::stability::Spectrum;

const TOLERANCE: f64 = 1e-12;
const PERTURBATION_TOLERANCE: f64 = 1e-9;
/// Every number up to 10 divides this, so an orbit that goes round several times shows it.
const SAMPLES: usize = 2520;

/// The stable cycle near `state`, if there is one of about this period and size.
pub(super) fn close(flow: &Flow<'_>, state: &[f64], mut period: f64, size: f64) -> Option<Cycle> {
    let (neurons, mut start) = (state.len(), Array1::from(state.to_vec()));
    let mut previous = f64::INFINITY;
    for _ in 0..20 {
        let state = start.to_vec();
        let end = flow.advance(&state, period, TOLERANCE).ok()?;
        let gap = &start - &ArrayView1::from(&end);
        let (miss, scale) = (norm(&gap), size + 1e-2 * norm(&start));
        let has_stalled = miss > 0.7 * previous;
        (!has_stalled || miss < 1e-7 * scale).then_some(())?;
        let mut carried = Array2::eye(neurons);
        flow.carry(&state, &mut carried, period, PERTURBATION_TOLERANCE).ok()?;
        flow.deadline.affords(Spectrum::COST, neurons).then_some(())?;
        if has_stalled || miss < 1e-11 * scale {
            return describe(flow, &state, period, carried, size);
        }
        previous = miss;

        // The start may move only across the orbit, which fixes the phase.
        let mut matrix = Array2::zeros((neurons + 1, neurons + 1));
        matrix
            .slice_mut(s![..neurons, ..neurons])
            .assign(&(carried - Array2::<f64>::eye(neurons)).t());
        matrix.slice_mut(s![..neurons, neurons]).assign(&(flow.velocity(&end)? * period));
        matrix.slice_mut(s![neurons, ..neurons]).assign(&(flow.velocity(&state)? * period));
        let right: Array1<_> = gap.into_iter().chain([0.0]).collect();
        let change = linear::solve(&matrix, right.view())?;
        let shift = change.slice(s![..neurons]).to_owned();
        (change[neurons].abs() < 0.3 && norm(&shift) < 0.3 * size).then_some(())?;
        start += &shift;
        period *= 1.0 + change[neurons];
    }
    None
}

fn describe(
    flow: &Flow<'_>,
    state: &[f64],
    period: f64,
    carried: Array2<f64>,
    size: f64,
) -> Option<Cycle> {
    let (mut multipliers, _) = linear::eigenvalues(carried)?;
    multipliers.sort_by(|a, b| b.modulus().total_cmp(&a.modulus()));
    // Without a multiplier of 1 it is an equilibrium; with two, one of a family of closed orbits.
    let error = (multipliers[0].re - 1.0).hypot(multipliers[0].im);
    (error < 1e-3 && multipliers.get(1)?.modulus() < 1.0 - 1e-6 - 10.0 * error).then_some(())?;

    let states = flow.sample(state, period, SAMPLES, TOLERANCE).ok()?;
    let [lowest, highest] = ranges(states.view());
    (norm(&(highest - lowest)) > 1e-3 * size).then_some(())?;
    let closes_early =
        |laps: &usize| norm(&(&states.row(SAMPLES / laps) - &states.row(0))) < 1e-6 * size;
    if let Some(laps) = (2..=10).rev().find(closes_early) {
        return close(flow, state, period / laps as f64, size);
    }
    let [lowest, highest] =
        [-1.0, 1.0].map(|sign| states.map_axis(Axis(0), |values| peak(values, sign)));
    Some(Cycle { period, states, lowest, highest, multipliers })
}

/// The least and the greatest of each column.
pub(super) fn ranges(states: ArrayView2<'_, f64>) -> [Array1<f64>; 2] {
    [
        states.fold_axis(Axis(0), f64::INFINITY, |least, value| least.min(*value)),
        states.fold_axis(Axis(0), f64::NEG_INFINITY, |most, value| most.max(*value)),
    ]
}

/// The extreme of periodic samples in the direction of `sign`, by a parabola through three.
fn peak(values: ArrayView1<'_, f64>, sign: f64) -> f64 {
    let at = |index: usize| sign * values[index % SAMPLES];
    let top = (0..SAMPLES).max_by(|&a, &b| at(a).total_cmp(&at(b))).unwrap_or(0);
    let (before, here, after) = (at(top + SAMPLES - 1), at(top), at(top + 1));
    let bend = 2.0 * here - before - after;
    sign * if bend > 0.0 { here + (after - before).powi(2) / (8.0 * bend) } else { here }
}
