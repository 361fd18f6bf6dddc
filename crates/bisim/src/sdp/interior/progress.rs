//! How near an iterate is to an answer, and whether the iterates are still getting nearer.

use super::newton::Newton;
use crate::sdp::model::Point;
use crate::sdp::presolve::Presolved;
use crate::sdp::vector::{dot, max_abs, norm, sparse_dot};

/// A measure counts as progress when it falls below this share of its record.
const PROGRESS: f64 = 0.8;
/// Below this error, a few idle iterations show that rounding has taken over.
const END_GAME: f64 = 1e-5;
const IDLE_IN_END_GAME: usize = 4;
/// Before that, the error may rest for long while the iterates grow to the size of the solution.
const IDLE_EARLIER: usize = 15;
/// Infeasibility below this is no longer what holds the iteration back.
const FEASIBLE: f64 = 1e-9;

/// Relative measures in the presolved model, where the rows, b and c have unit norm.
pub(super) struct Measures {
    /// The distance from an optimum.
    pub error: f64,
    /// The distance from a certificate of primal infeasibility.
    pub dual_ray: f64,
    /// The distance from a certificate of dual infeasibility.
    pub primal_ray: f64,
    /// The most that `error` grows for each unit of error in A·x = b.
    pub sensitivity: f64,
    infeasibility: f64,
}

impl Measures {
    pub fn of(newton: &Newton<'_>, presolved: &Presolved) -> Self {
        let (model, Point { x, y, z }) = (&presolved.model, &newton.point);
        let (cost, bound) = (sparse_dot(&model.cost, x), dot(&model.right_sides, y));
        let (primal, dual) = (norm(&newton.primal_residual), norm(&newton.dual_residual));
        // An objective near zero is measured against the user's unit or the data's, the smaller.
        let size = presolved.objective_unit.recip().min(1.0)
            + (cost + presolved.objective_offset).abs()
            + (bound + presolved.objective_offset).abs();
        // 1 + residual bounds ‖A·x‖ or ‖Aᵀy + z‖.
        let per_gain = |residual: f64, gain: f64| {
            if gain > 0.0 { (1.0 + residual) / gain } else { f64::INFINITY }
        };
        Self {
            // Infeasibility can cancel complementarity in the gap, so each must be small.
            error: max_abs(&[primal, dual, (cost - bound) / size, dot(x, z) / size]),
            dual_ray: per_gain(dual, bound),
            primal_ray: per_gain(primal, -cost),
            sensitivity: norm(y).max(1.0) / size.min(1.0),
            infeasibility: primal.max(dual).max(FEASIBLE),
        }
    }
}

/// Notices when the iterates approach neither an optimum nor a certificate.
#[derive(Default)]
pub(super) struct StallWatch {
    records: Option<[f64; 4]>,
    idle_iterations: usize,
}

impl StallWatch {
    pub fn has_stalled(&mut self, measures: &Measures) -> bool {
        let now = [measures.error, measures.infeasibility, measures.primal_ray, measures.dual_ray];
        let records = self.records.get_or_insert(now);
        self.idle_iterations += 1;
        for (record, now) in records.iter_mut().zip(now) {
            if now < PROGRESS * *record {
                *record = now;
                self.idle_iterations = 0;
            }
        }
        self.idle_iterations >= if records[0] < END_GAME { IDLE_IN_END_GAME } else { IDLE_EARLIER }
    }
}
