//! The least eigenvalue of R·D·Rᵀ, to the few digits that a step length needs.

use faer::linalg::matmul::matmul;
use faer::{Accum, ColMut, ColRef, MatRef, Par};

use crate::sdp::vector::{norm, scale};

const MOST_STEPS: usize = 40;
/// The estimate is accepted once two more steps change it by less than this share.
const ACCURACY: f64 = 1e-3;

pub(super) struct Lanczos {
    /// A fixed start with no symmetry that a problem could share.
    start: Vec<f64>,
    basis: Vec<f64>,
    images: [Vec<f64>; 2],
}

impl Lanczos {
    pub fn new(largest: usize) -> Self {
        Self {
            start: (1..=largest)
                .map(|i| ((i as f64).powi(2) * std::f64::consts::SQRT_2).fract() - 0.45)
                .collect(),
            basis: vec![0.0; largest * (MOST_STEPS + 1)],
            images: [vec![0.0; largest], vec![0.0; largest]],
        }
    }

    /// An estimate from above. Eigenvalues above `threshold`, which is negative, are of no interest.
    pub fn least_eigenvalue(
        &mut self,
        root: MatRef<'_, f64>,
        direction: MatRef<'_, f64>,
        threshold: f64,
    ) -> f64 {
        let n = root.nrows();
        let steps = n.min(MOST_STEPS);
        let (mut diagonal, mut couplings) = ([0.0; MOST_STEPS], [0.0; MOST_STEPS + 1]);
        let [first, second] = &mut self.images;
        let (first, second) = (&mut first[..n], &mut second[..n]);
        self.basis[..n].copy_from_slice(&self.start[..n]);
        scale(&mut self.basis[..n], norm(&self.start[..n]).recip());

        let mut estimate = f64::INFINITY;
        for k in 1..=steps {
            let (basis, next) = self.basis[..(k + 1) * n].split_at_mut(k * n);
            multiply(first, Accum::Replace, root.transpose(), &basis[(k - 1) * n..], 1.0);
            multiply(second, Accum::Replace, direction, first, 1.0);
            multiply(next, Accum::Replace, root, second, 1.0);
            let basis = MatRef::from_column_major_slice(basis, n, k);
            // One pass loses orthogonality when the matrix is near a multiple of the identity.
            for _ in 0..2 {
                multiply(&mut first[..k], Accum::Replace, basis.transpose(), next, 1.0);
                multiply(next, Accum::Add, basis, &first[..k], -1.0);
                diagonal[k - 1] += first[k - 1];
            }
            couplings[k] = norm(next);

            let is_exhausted =
                k == steps || couplings[k] <= 1e-8 * (diagonal[k - 1].abs() - threshold);
            if is_exhausted || (k >= 4 && k % 2 == 0) {
                let before = estimate;
                estimate = least_of_tridiagonal(&diagonal[..k], &couplings[..k]);
                let slack = (estimate - threshold).max(0.0);
                if is_exhausted || before - estimate <= ACCURACY * estimate.abs() + 0.05 * slack {
                    break;
                }
            }
            scale(next, couplings[k].recip());
        }
        estimate
    }
}

fn multiply(result: &mut [f64], mode: Accum, matrix: MatRef<'_, f64>, vector: &[f64], factor: f64) {
    matmul(
        ColMut::from_slice_mut(result),
        mode,
        matrix,
        ColRef::from_slice(vector),
        factor,
        Par::Seq,
    );
}

/// Laguerre's iteration on the characteristic polynomial, which climbs to the least root from
/// below. `couplings[i]` joins entries i − 1 and i, and the first is zero.
fn least_of_tridiagonal(diagonal: &[f64], couplings: &[f64]) -> f64 {
    let n = diagonal.len() as f64;
    let radius = 2.0 * couplings.iter().copied().fold(0.0, f64::max);
    let mut shift = diagonal.iter().copied().fold(f64::INFINITY, f64::min) - radius;
    for _ in 0..30 {
        // The pivots of T − shift, and their first two derivatives divided by them.
        let (mut inverse, mut slope, mut curvature) = (0.0, 0.0, 0.0);
        let (mut sum, mut sum_of_squares) = (0.0, 0.0);
        for (entry, coupling) in diagonal.iter().zip(couplings) {
            let carried = coupling * coupling * inverse;
            let pivot = entry - shift - carried;
            if pivot <= 0.0 {
                return shift;
            }
            inverse = pivot.recip();
            curvature = carried * (curvature - 2.0 * slope * slope) * inverse;
            slope = (carried * slope - 1.0) * inverse;
            sum -= slope;
            sum_of_squares += slope * slope - curvature;
        }
        let step = n / (sum + ((n - 1.0) * (n * sum_of_squares - sum * sum)).max(0.0).sqrt());
        shift += step;
        if step <= 1e-5 * shift.abs() {
            break;
        }
    }
    shift
}
