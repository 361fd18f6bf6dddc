//! The covariance of CMA-ES. It is factored by Cholesky, which costs a small part of an
//! eigendecomposition and adapts as well (Krause, Arbonès and Igel, 2016).

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::lanes::{LANES, Rows, load, weighted_sums};

/// Above this many coordinates only variances are learned: a full matrix would cost more than most
/// cost functions do, and take millions of evaluations to learn.
pub(super) const MOST_CORRELATED: usize = 256;

/// Rows are handled this many at a time.
pub(super) const GROUP: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Shape {
    /// The upper triangles of C and of U, where C = UᵀU.
    Full {
        covariance: Rows,
        factor: Rows,
    },
    Diagonal {
        variances: Vec<f64>,
    },
}

impl Shape {
    /// Uncorrelated coordinates with these standard deviations.
    pub fn from_deviations(deviations: &[f64]) -> Self {
        let size = deviations.len();
        if size > MOST_CORRELATED {
            return Self::Diagonal { variances: deviations.iter().map(|d| d * d).collect() };
        }
        let mut covariance = Rows::zeros(size.next_multiple_of(GROUP), size);
        let mut factor = covariance.clone();
        for (j, &deviation) in deviations.iter().enumerate() {
            (covariance.row_mut(j)[j], factor.row_mut(j)[j]) = (deviation * deviation, deviation);
        }
        Self::Full { covariance, factor }
    }

    pub fn fits(&self, size: usize) -> bool {
        match self {
            Self::Full { covariance, factor } => [covariance, factor]
                .iter()
                .all(|rows| rows.checked_len(size) == Some(size.next_multiple_of(GROUP))),
            Self::Diagonal { variances } => variances.len() == size,
        }
    }

    #[inline(always)]
    pub fn variance(&self, j: usize) -> f64 {
        match self {
            Self::Full { covariance, .. } => covariance.row(j)[j],
            Self::Diagonal { variances } => variances[j],
        }
    }

    /// Turns standard normal rows, a multiple of `GROUP`, into rows of this covariance.
    #[inline(always)]
    pub fn colour<S: Simd>(&self, simd: S, normals: &Rows, steps: &mut Rows) {
        match self {
            Self::Full { factor, .. } => {
                for first in (0..normals.len()).step_by(GROUP) {
                    let z: [_; GROUP] = std::array::from_fn(|k| normals.row(first + k));
                    for block in 0..factor.blocks(0).len() {
                        let depth = z[0].len().min((block + 1) * LANES);
                        let weights = (0..depth).map(|j| [z[0][j], z[1][j], z[2][j], z[3][j]]);
                        let sums = weighted_sums(simd, weights, factor.column(block));
                        for (k, sum) in sums.into_iter().enumerate() {
                            sum.store_array(&mut steps.blocks_mut(first + k)[block]);
                        }
                    }
                }
            }
            Self::Diagonal { variances } => {
                for k in 0..normals.len() {
                    for ((y, z), v) in
                        steps.row_mut(k).iter_mut().zip(normals.row(k)).zip(variances)
                    {
                        *y = z * v.sqrt();
                    }
                }
            }
        }
    }

    /// C ← `kept`·C + Σ weight·step·stepᵀ.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, kept: f64, weights: &[f64], steps: &Rows) {
        match self {
            Self::Full { covariance, .. } => {
                let mut scaled = vec![[0.0; GROUP]; weights.len()];
                for first in (0..covariance.len()).step_by(GROUP) {
                    let column = weights.iter().zip(steps.column(first / LANES));
                    for (scaled, (weight, block)) in scaled.iter_mut().zip(column) {
                        *scaled = std::array::from_fn(|k| weight * block[first % LANES + k]);
                    }
                    for block in first / LANES..steps.blocks(0).len() {
                        let sums = weighted_sums(simd, scaled.iter().copied(), steps.column(block));
                        for (k, sum) in sums.into_iter().enumerate() {
                            let entries = &mut covariance.blocks_mut(first + k)[block];
                            (load(simd, entries) * kept + sum).store_array(entries);
                        }
                    }
                }
            }
            Self::Diagonal { variances } => {
                variances.iter_mut().for_each(|variance| *variance *= kept);
                for (k, weight) in weights.iter().enumerate() {
                    for (variance, y) in variances.iter_mut().zip(steps.row(k)) {
                        *variance += weight * y * y;
                    }
                }
            }
        }
    }

    /// Brings the factor up to date. Returns false if C is too near to singular to go on.
    #[inline(always)]
    pub fn refactor<S: Simd>(&mut self, simd: S) -> bool {
        let (covariance, factor) = match self {
            Self::Full { covariance, factor } => (covariance, factor),
            Self::Diagonal { variances } => return variances.iter().all(|&v| v > 0.0),
        };
        let mut above = Vec::with_capacity(covariance.len());
        for j in 0..covariance.row(0).len() {
            above.clear();
            above.extend(factor.column(j / LANES).take(j).map(|block| [block[j % LANES]]));
            for (block, entries) in covariance.blocks(j).iter().enumerate().skip(j / LANES) {
                let [sum] = weighted_sums(simd, above.iter().copied(), factor.column(block));
                (load(simd, entries) - sum).store_array(&mut factor.blocks_mut(j)[block]);
            }
            let row = factor.row_mut(j);
            if row[j].is_nan() || row[j] <= 1e-15 * covariance.row(j)[j] {
                return false;
            }
            let scale = 1.0 / row[j].sqrt();
            row[j / LANES * LANES..j].fill(0.0);
            row[j..].iter_mut().for_each(|entry| *entry *= scale);
        }
        true
    }
}
