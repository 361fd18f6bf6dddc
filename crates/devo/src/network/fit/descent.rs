//! Levenberg–Marquardt steps. The differences for a Jacobian make one batch, and so do the
//! dampings that are tried with it.
//!
//! The valleys of a fit are long and curved, and a straight step soon climbs their side. So each
//! step is followed by a second with the same Jacobian, which comes back down.

use ndarray::{Array1, Array2, ArrayViewMut1, aview1};

use super::abort::Abort;
use super::linear::{Cholesky, Jacobian};
use super::replay::Replay;
use crate::StopCondition;

/// Each is this many times the one before.
pub(super) const DAMPINGS: usize = 8;
const DAMPING_RATIO: f64 = 4.0;
/// It ends when this many steps in a row have gained less than this share of the error.
const PATIENCE: usize = 3;
const LEAST_GAIN: f64 = 1e-3;

/// A candidate and its error, which is infinite until it has been computed.
pub(super) struct Iterate {
    pub genes: Vec<f64>,
    pub error: f64,
}

impl Iterate {
    pub fn new(genes: Vec<f64>) -> Self {
        Self { genes, error: f64::INFINITY }
    }
}

/// Lowers the error of `iterate` within `bounds`, and returns the number of steps taken. After an
/// abort, `iterate` holds the best candidate so far.
pub(super) fn descend(
    replay: &mut Replay<'_>,
    bounds: &[(f64, f64)],
    iterate: &mut Iterate,
    max_steps: usize,
    stop_condition: &StopCondition,
) -> Result<usize, Abort> {
    let Iterate { genes, error } = iterate;
    let row = aview1(genes).insert_axis(ndarray::Axis(0));
    replay.compute_errors(row, std::slice::from_mut(error), stop_condition)?;
    let mut jacobian = Jacobian::default();
    let (mut damping, mut idle, mut steps) = (1e-3, 0, 0);
    while steps < max_steps && idle < PATIENCE && error.is_normal() && !genes.is_empty() {
        steps += 1;
        let Some(gradient) = jacobian.take(replay, bounds, genes, stop_condition)? else { break };
        let tried = |trial: usize| damping * DAMPING_RATIO.powi(trial as i32 - DAMPINGS as i32 / 2);
        let dampings = std::array::from_fn(tried);
        let (candidates, errors) =
            step(replay, bounds, genes, &jacobian, &gradient, dampings, stop_condition)?;
        let better = (0..errors.len()).filter(|&row| errors[row] < *error);
        let best = better.min_by(|&a, &b| errors[a].total_cmp(&errors[b]));
        let has_gained = best.is_some_and(|best| errors[best] < *error * (1.0 - LEAST_GAIN));
        idle = if has_gained { 0 } else { idle + 1 };
        damping = tried(best.map_or(DAMPINGS + DAMPINGS / 2, |best| best % DAMPINGS)).max(1e-16);
        if let Some(best) = best {
            *error = errors[best];
            ArrayViewMut1::from(&mut genes[..]).assign(&candidates.row(best));
        }
    }
    Ok(steps)
}

/// Where each damping leads in one step, then where each does in two, and the errors there.
fn step(
    replay: &mut Replay<'_>,
    bounds: &[(f64, f64)],
    genes: &[f64],
    jacobian: &Jacobian,
    gradient: &Array1<f64>,
    dampings: [f64; DAMPINGS],
    stop_condition: &StopCondition,
) -> Result<(Array2<f64>, Vec<f64>), Abort> {
    let (normal, genes) = (jacobian.normal(stop_condition)?, aview1(genes));
    let shifts = dampings.map(|damping| damping * normal.diag().mean().unwrap_or(0.0));
    let factors = shifts.iter().map(|&shift| Cholesky::new(&normal, shift, stop_condition));
    let factors = factors.collect::<Result<Vec<_>, _>>()?;
    let widths: Array1<f64> = bounds.iter().map(|(low, high)| high - low).collect();
    let go_down = |mut candidate: ArrayViewMut1<'_, f64>, change: Vec<f64>| {
        for ((gene, change), &(low, high)) in candidate.iter_mut().zip(change).zip(bounds) {
            *gene = (*gene - change * (high - low)).clamp(low, high);
        }
    };

    let mut first = Array2::from_shape_fn((DAMPINGS, genes.len()), |(_, gene)| genes[gene]);
    for (candidate, factor) in first.outer_iter_mut().zip(&factors) {
        go_down(candidate, factor.solve(gradient));
    }
    let mut residuals = vec![Vec::new(); DAMPINGS];
    replay.run(first.view(), &mut residuals, Vec::push, stop_condition)?;
    let root = |own: &Vec<f64>| (own.iter().map(|r| r * r).sum::<f64>() / own.len() as f64).sqrt();
    let mut errors: Vec<_> = residuals.iter().map(root).collect();

    let mut second = first.clone();
    for (trial, candidate) in second.outer_iter_mut().enumerate() {
        if errors[trial].is_finite() {
            // The damping still holds on to where the first step began.
            let leash = (&candidate - &genes) / &widths * shifts[trial];
            go_down(
                candidate,
                factors[trial].solve(&(jacobian.gradient(&residuals[trial]) + leash)),
            );
        }
    }
    errors.resize(2 * DAMPINGS, 0.0);
    replay.compute_errors(second.view(), &mut errors[DAMPINGS..], stop_condition)?;
    Ok((ndarray::concatenate![ndarray::Axis(0), first, second], errors))
}
