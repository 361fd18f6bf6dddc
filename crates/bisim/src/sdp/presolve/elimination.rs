//! Removes free variables by sparse Gaussian elimination.
//!
//! Each one takes a row with it. The Schur complement shrinks and stays positive definite, where
//! keeping them would make it a saddle-point system and splitting them would destroy the interior.

use super::gauss::{self, Pivot, unless_noise};
use super::row::Row;
use crate::sdp::Error;
use crate::sdp::budget::Budget;
use crate::sdp::model::{Model, Point};
use crate::sdp::vector::{sparse_dot, sparse_max_abs};

/// A pivot may be this much smaller than the best on offer, if its row is sparser.
const PIVOT_THRESHOLD: f64 = 0.1;

pub(super) struct Elimination {
    /// Each with the multiple of its row that was subtracted from the cost.
    pivots: Vec<(Pivot, f64)>,
}

impl Elimination {
    /// Leaves the free variables in no row, and the pivot rows empty. If time runs out first, the
    /// rest stay in their rows; no iteration follows, so nothing is claimed of that model.
    pub fn run(model: &mut Model, budget: &Budget) -> Result<Self, Error> {
        let Model { is_free, rows, right_sides, cost, .. } = model;
        let free: Vec<usize> = (0..is_free.len()).filter(|&scalar| is_free[scalar]).collect();
        let pivots = gauss::eliminate(rows, right_sides, &free, PIVOT_THRESHOLD, budget)?;

        let (size, mut reduced) = (sparse_max_abs(cost), Row::List(std::mem::take(cost)));
        let substitute = |pivot: Pivot| {
            let multiple = reduced.get(pivot.unknown).unwrap_or(0.0) / pivot.coefficient;
            reduced.subtract(multiple, &pivot.entries, drop);
            (pivot, multiple)
        };
        let pivots = pivots.into_iter().map(substitute).collect();
        *cost = unless_noise(reduced, size);
        Ok(Self { pivots })
    }

    /// The constant that the substitutions added to the objective.
    pub fn objective_offset(&self) -> f64 {
        self.pivots.iter().map(|(pivot, in_cost)| in_cost * pivot.right_side).sum()
    }

    pub fn restore(&self, weight_of_constants: f64, point: &mut Point) {
        for (pivot, in_cost) in self.pivots.iter().rev() {
            let rest = sparse_dot(&pivot.entries, &point.x);
            point.x[pivot.unknown] =
                (weight_of_constants * pivot.right_side - rest) / pivot.coefficient;
            point.y[pivot.row] =
                weight_of_constants * in_cost - sparse_dot(&pivot.multiples, &point.y);
        }
    }
}
