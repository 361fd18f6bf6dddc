//! The Schur complement, shifted until it has a factor.

use crate::sdp::layout::Entry;
use crate::sdp::model::Model;
use crate::sdp::schur::{Factor, Remedy};

const LEAST_SHIFT: f64 = 2.0 * f64::EPSILON;
const MOST_SHIFT: f64 = 1e-4;

/// Near a degenerate optimum, rounding swamps the small eigenvalues of the Schur complement. Each
/// diagonal entry is raised by about its own rounding error, and the factor is a preconditioner.
pub(super) struct NormalEquations<'a> {
    model: &'a Model,
    entries: Vec<Vec<Entry>>,
    factor: Factor,
    shift: f64,
}

impl<'a> NormalEquations<'a> {
    pub fn new(model: &'a Model, factor: Factor) -> Self {
        let entries = model.rows.iter().map(|row| model.layout.entries(row).collect()).collect();
        Self { model, entries, factor, shift: LEAST_SHIFT }
    }

    /// Says whether some shift made the matrix positive definite.
    pub fn factorise(&mut self, x: &[f64], z_inverse: &[f64]) -> bool {
        let sizes = self.sizes_of_terms(x, z_inverse);
        self.shift = LEAST_SHIFT.max(self.shift / 2.0);
        while self.shift <= MOST_SHIFT {
            // Failure is rare, so assembling again is better than keeping a second copy.
            if self.factor.factorise(
                x,
                z_inverse,
                Remedy::Shift { share: self.shift, sizes: &sizes },
            ) {
                return true;
            }
            self.shift *= 8.0;
        }
        false
    }

    /// For each diagonal entry tr(A·X·A·Z⁻¹), the sum of its terms that are sure to be positive.
    /// The entry may be far smaller, but its rounding error is in proportion to this.
    fn sizes_of_terms(&self, x: &[f64], z_inverse: &[f64]) -> Vec<f64> {
        let (x, w) = (self.model.layout.diagonal(x), self.model.layout.diagonal(z_inverse));
        let term = |&(p, q, value): &Entry| {
            value * value * if p == q { x[p] * w[p] } else { x[p] * w[q] + x[q] * w[p] }
        };
        self.entries.iter().map(|row| row.iter().map(term).sum()).collect()
    }

    pub fn solve(&self, right_side: &[f64]) -> Vec<f64> {
        self.factor.solve(right_side)
    }
}
