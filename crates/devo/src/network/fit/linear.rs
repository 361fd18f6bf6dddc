//! The linear algebra of a descent, with each gene in units of its range.

use ndarray::{Array1, Array2, aview1};

use super::abort::{Abort, poll_stop};
use super::replay::Replay;
use crate::StopCondition;

/// The difference in a gene, as a share of its range.
const DIFFERENCE: f64 = 1e-8;
/// This many errors' slopes stay in the cache while they are multiplied.
const BLOCK: usize = 256;

/// J: for each gene, the slope of each error. It keeps its memory from step to step.
#[derive(Default)]
pub(super) struct Jacobian(Vec<Vec<f64>>);

impl Jacobian {
    /// Takes differences at `genes`, and returns the gradient there unless a run fails. A gene that
    /// is pressed against a bound gets no slopes, so that it stays.
    pub fn take(
        &mut self,
        replay: &mut Replay<'_>,
        bounds: &[(f64, f64)],
        genes: &[f64],
        stop_condition: &StopCondition,
    ) -> Result<Option<Array1<f64>>, Abort> {
        let (rows, size) = (&mut self.0, genes.len());
        let moved = |(row, gene): (usize, usize)| {
            let (low, high) = bounds[gene];
            genes[gene] + if row == gene { DIFFERENCE * (high - low) } else { 0.0 }
        };
        rows.resize(size + 1, Vec::new());
        rows.iter_mut().for_each(Vec::clear);
        let candidates = Array2::from_shape_fn((size + 1, size), moved);
        replay.run(candidates.view(), rows, Vec::push, stop_condition)?;
        if rows.iter().any(|errors| aview1(errors).sum().is_nan()) {
            return Ok(None);
        }
        let base = rows.pop().unwrap_or_default();
        for row in rows {
            row.iter_mut()
                .zip(&base)
                .for_each(|(own, base)| *own = (*own - base) * DIFFERENCE.recip());
        }
        let mut gradient = self.gradient(&base);
        for (gene, &(low, high)) in bounds.iter().enumerate() {
            if (genes[gene] <= low && gradient[gene] > 0.0)
                || (genes[gene] >= high && gradient[gene] < 0.0)
            {
                gradient[gene] = 0.0;
                self.0[gene].fill(0.0);
            }
        }
        Ok(Some(gradient))
    }

    /// Jᵀ·`errors`.
    pub fn gradient(&self, errors: &[f64]) -> Array1<f64> {
        self.0.iter().map(|slopes| dot(slopes, errors)).collect()
    }

    /// JᵀJ.
    pub fn normal(&self, stop_condition: &StopCondition) -> Result<Array2<f64>, Abort> {
        let (size, count) = (self.0.len(), self.0[0].len());
        let mut normal = Array2::zeros((size, size));
        for start in (0..count).step_by(BLOCK) {
            poll_stop(stop_condition)?;
            let mut block = Array2::zeros((size, BLOCK.min(count - start)));
            for (mut row, slopes) in block.outer_iter_mut().zip(&self.0) {
                row.assign(&aview1(&slopes[start..count.min(start + BLOCK)]));
            }
            ndarray::linalg::general_mat_mul(1.0, &block, &block.t(), 1.0, &mut normal);
        }
        Ok(normal)
    }
}

/// The rows of L, where LLᵀ = A + shift·I. They hold NaN if rounding leaves that matrix indefinite.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    pub fn new(
        matrix: &Array2<f64>,
        shift: f64,
        stop_condition: &StopCondition,
    ) -> Result<Self, Abort> {
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(matrix.nrows());
        for i in 0..matrix.nrows() {
            poll_stop(stop_condition)?;
            let mut row = Vec::with_capacity(i + 1);
            for (j, earlier) in rows.iter().enumerate() {
                row.push((matrix[[i, j]] - dot(&row, &earlier[..j])) / earlier[j]);
            }
            row.push((matrix[[i, i]] + shift - dot(&row, &row)).sqrt());
            rows.push(row);
        }
        Ok(Self(rows))
    }

    /// (LLᵀ)⁻¹·`right`.
    pub fn solve(&self, right: &Array1<f64>) -> Vec<f64> {
        let mut solution = right.to_vec();
        for (i, row) in self.0.iter().enumerate() {
            solution[i] = (solution[i] - dot(&row[..i], &solution[..i])) / row[i];
        }
        for (i, row) in self.0.iter().enumerate().rev() {
            solution[i] /= row[i];
            (0..i).for_each(|j| solution[j] -= row[j] * solution[i]);
        }
        solution
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    aview1(a).dot(&aview1(b))
}
