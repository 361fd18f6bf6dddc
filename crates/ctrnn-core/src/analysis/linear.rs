//! The dense linear algebra that the analyses share.

use faer::Mat;
use faer::linalg::solvers::{DenseSolveCore, Solve};
use ndarray::{Array1, Array2, ArrayView1};

use super::Eigenvalue;

pub(super) fn to_faer(matrix: &Array2<f64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[[i, j]])
}

fn from_faer(matrix: &Mat<f64>) -> Option<Array2<f64>> {
    let matrix = Array2::from_shape_fn(matrix.shape(), |(i, j)| matrix[(i, j)]);
    is_finite(&matrix).then_some(matrix)
}

pub(super) fn is_finite<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| value.is_finite())
}

/// The largest absolute value.
pub(super) fn largest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |most, value| value.abs().max(most))
}

pub(super) fn norm(vector: &Array1<f64>) -> f64 {
    vector.dot(vector).sqrt()
}

pub(super) fn inverse(matrix: &Array2<f64>) -> Option<Array2<f64>> {
    from_faer(&to_faer(matrix).partial_piv_lu().inverse())
}

pub(super) fn solve(matrix: &Array2<f64>, right: ArrayView1<'_, f64>) -> Option<Array1<f64>> {
    let right = Mat::from_fn(right.len(), 1, |i, _| right[i]);
    Some(from_faer(&to_faer(matrix).partial_piv_lu().solve(&right))?.column(0).to_owned())
}

/// The shortest vector that best solves the equations, which may be singular or nearly so.
pub(super) fn least_squares(matrix: &Array2<f64>, right: &Array1<f64>) -> Option<Array1<f64>> {
    let svd = is_finite(matrix).then(|| to_faer(matrix).thin_svd().ok())??;
    let values = svd.S().column_vector();
    let mut solution = Array1::zeros(matrix.ncols());
    for k in (0..values.nrows()).filter(|&k| values[k] > 1e-12 * values[0]) {
        let along: f64 = svd.U().col(k).iter().zip(right).map(|(u, right)| u * right).sum();
        solution
            .iter_mut()
            .zip(svd.V().col(k).iter())
            .for_each(|(x, v)| *x += v * along / values[k]);
    }
    Some(solution)
}

/// Makes the rows orthonormal, in order, and returns the length that each had left.
pub(super) fn orthonormalise(rows: &mut Array2<f64>) -> Option<Array1<f64>> {
    let qr = Mat::from_fn(rows.ncols(), rows.nrows(), |i, j| rows[[j, i]]).qr();
    rows.assign(&from_faer(&qr.compute_thin_Q())?.t());
    Some(Array1::from_shape_fn(rows.nrows(), |i| qr.thin_R()[(i, i)].abs()))
}

/// The eigenvalues, by falling real part, and the size below which one is lost in rounding.
pub(super) fn eigenvalues(mut matrix: Array2<f64>) -> Option<(Vec<Eigenvalue>, f64)> {
    is_finite(&matrix).then_some(())?;
    balance(&mut matrix);
    let size = largest(&matrix);
    // A power of two, so that scaling costs no digits.
    let unit = if size > 0.0 { size.log2().floor().exp2() } else { 1.0 };
    let found = to_faer(&(matrix / unit)).eigenvalues().ok()?;
    let mut values: Vec<_> = found
        .iter()
        .map(|value| Eigenvalue { re: value.re * unit + 0.0, im: value.im * unit + 0.0 })
        .collect();
    values.sort_by(|a, b| b.re.total_cmp(&a.re).then(b.im.total_cmp(&a.im)));
    let noise = 8.0 * f64::EPSILON * size * values.len() as f64;
    values.iter().all(|value| value.modulus().is_finite()).then_some((values, noise))
}

/// Evens out rows against columns without moving the eigenvalues: huge weights would swamp them.
fn balance(matrix: &mut Array2<f64>) {
    for _ in 0..20 {
        let mut has_changed = false;
        for i in 0..matrix.nrows() {
            let diagonal = std::mem::take(&mut matrix[[i, i]]);
            let (row, column) = (largest(matrix.row(i)), largest(matrix.column(i)));
            if (row == 0.0) != (column == 0.0) {
                // The neuron is in no loop, so its connections bear on no eigenvalue.
                matrix.row_mut(i).fill(0.0);
                matrix.column_mut(i).fill(0.0);
                has_changed = true;
            } else if row.max(column) > 4.0 * row.min(column) {
                let factor =
                    (0.5 * (row.log2() - column.log2())).round().clamp(-500.0, 500.0).exp2();
                matrix.row_mut(i).mapv_inplace(|entry| entry / factor);
                matrix.column_mut(i).mapv_inplace(|entry| entry * factor);
                has_changed = true;
            }
            matrix[[i, i]] = diagonal;
        }
        if !has_changed {
            break;
        }
    }
}
