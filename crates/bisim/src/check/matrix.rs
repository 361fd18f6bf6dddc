//! Dense matrices whose products come out the same on every processor.
//!
//! Each sum is taken in order and nothing is fused, which no linear algebra library promises. A
//! proof that passes by a hair on one machine then passes on all.

use std::ops::{Index, IndexMut};

use ctrnn_core::interval::Interval;
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

/// Rows are padded with zeros to a multiple of this.
const LANES: usize = 8;
/// Enough to bring the bound on an eigenvalue within n^(1/32) of the truth, and usually far closer.
const SQUARINGS: u32 = 4;

/// Added to every bound. It is far above all that underflow can lose, even when squared.
pub(crate) const TINY: f64 = 1e-100;

/// Over twice the relative error of a sum of so many products, taken in any order.
pub(crate) fn rounding(terms: usize) -> f64 {
    (terms + 8) as f64 * f64::EPSILON
}

/// At least the exact value of a sum of so many products, none negative, that was computed as `sum`.
pub(crate) fn up(sum: f64, terms: usize) -> f64 {
    sum * (1.0 + rounding(terms)) + TINY
}

#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    columns: usize,
    stride: usize,
    entries: Vec<f64>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let stride = columns.max(1).next_multiple_of(LANES);
        Self { columns, stride, entries: vec![0.0; rows * stride] }
    }

    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let mut matrix = Self::zeros(0, columns);
        matrix.entries.reserve(rows * matrix.stride);
        (0..rows).for_each(|i| matrix.push((0..columns).map(|j| entry(i, j))));
        matrix
    }

    pub fn height(&self) -> usize {
        self.entries.len() / self.stride
    }

    pub fn width(&self) -> usize {
        self.columns
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.entries.chunks_exact(self.stride).map(|row| &row[..self.columns])
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = f64>) {
        let end = self.entries.len() + self.stride;
        self.entries.extend(row);
        self.entries.resize(end, 0.0);
    }

    pub fn diagonal(&self) -> impl Iterator<Item = f64> {
        (0..self.columns).map(|i| self[i][i])
    }

    pub fn abs(&self) -> Self {
        Self { entries: self.entries.iter().map(|x| x.abs()).collect(), ..*self }
    }

    pub fn scaled(mut self, factor: f64) -> Self {
        self.entries.iter_mut().for_each(|x| *x *= factor);
        self
    }

    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        self.entries.iter_mut().zip(&other.entries).for_each(|(x, y)| *x += factor * y);
    }

    pub fn plus_diagonal(mut self, diagonal: impl IntoIterator<Item = f64>) -> Self {
        (0..self.columns).zip(diagonal).for_each(|(i, x)| self[i][i] += x);
        self
    }

    /// Copies the lower triangle into the upper.
    pub fn symmetrised(mut self) -> Self {
        for i in 0..self.columns {
            (0..i).for_each(|j| self[j][i] = self[i][j]);
        }
        self
    }

    pub fn times(&self, right: &Self) -> Self {
        right.multiplied(Left { entries: &self.entries, steps: [self.stride, 1] }, self.height())
    }

    pub fn transpose_times(&self, right: &Self) -> Self {
        right.multiplied(Left { entries: &self.entries, steps: [1, self.stride] }, self.columns)
    }

    /// The sum of the rows, with these weights.
    pub fn combine(&self, weights: &[f64]) -> Vec<f64> {
        let mut row = self.multiplied(Left { entries: weights, steps: [0, 1] }, 1).entries;
        row.truncate(self.columns);
        row
    }

    /// At least the exact [`combine`](Self::combine), where no entry or weight is negative.
    pub fn combine_up(&self, weights: &[f64]) -> Vec<f64> {
        self.combine(weights).into_iter().map(|sum| up(sum, weights.len())).collect()
    }

    /// At least the largest eigenvalue's size, of a symmetric matrix.
    pub fn spectral_radius(&self) -> f64 {
        self.radius_after(SQUARINGS)
    }

    /// At least ‖M‖ = √‖MᵀM‖. The computed product is off by under `rounding(n)`·F² in norm.
    pub fn spectral_norm(&self) -> f64 {
        let frobenius = norm_up(&self.entries);
        let square = self.transpose_times(self).radius_after(SQUARINGS + 1);
        up((square + rounding(self.height()) * frobenius * frobenius).sqrt(), 0).min(frobenius)
    }

    /// ‖Q‖ = √‖Q²‖, and at last the Frobenius norm F ≥ ‖Q‖. With Q scaled to F ≤ 1, the rounding of
    /// its entries and of their products changes ‖Q²‖ by less than `rounding(n)`.
    fn radius_after(&self, squarings: u32) -> f64 {
        let frobenius = norm_up(&self.entries);
        if squarings == 0 || !frobenius.is_finite() {
            return frobenius;
        }
        let unit = self.clone().scaled(frobenius.recip());
        let square = unit.times(&unit).radius_after(squarings - 1) + rounding(self.columns);
        up(frobenius * square.sqrt(), 2).min(frobenius)
    }

    fn multiplied(&self, left: Left, rows: usize) -> Self {
        let mut product = Self::zeros(rows, self.columns);
        dispatch!(Level::new(), simd => {
            let whole = rows - rows % 4;
            for first in (0..whole).step_by(4) {
                multiply::<_, 4>(simd, left, first, self, &mut product);
            }
            for first in whole..rows {
                multiply::<_, 1>(simd, left, first, self, &mut product);
            }
        });
        product
    }
}

/// At least the Euclidean norm; infinite if there is a NaN.
pub(crate) fn norm_up(vector: &[f64]) -> f64 {
    let squares: f64 = vector.iter().map(|x| x * x).sum();
    Interval::point(up(squares.sqrt(), vector.len())).hi
}

/// The left factor of a product, whose entry (i, k) is at i·steps[0] + k·steps[1].
#[derive(Clone, Copy)]
struct Left<'a> {
    entries: &'a [f64],
    steps: [usize; 2],
}

#[inline(always)]
fn multiply<S: Simd, const ROWS: usize>(
    simd: S,
    Left { entries, steps }: Left,
    first: usize,
    right: &Matrix,
    product: &mut Matrix,
) {
    for column in (0..right.stride).step_by(LANES) {
        let mut sums = [f64x8::splat(simd, 0.0); ROWS];
        for (k, row) in right.entries.chunks_exact(right.stride).enumerate() {
            let block = f64x8::from_slice(simd, &row[column..][..LANES]);
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum += block * entries[(first + i) * steps[0] + k * steps[1]];
            }
        }
        for (i, sum) in sums.iter().enumerate() {
            sum.store_slice(&mut product.entries[(first + i) * right.stride + column..][..LANES]);
        }
    }
}

impl Index<usize> for Matrix {
    type Output = [f64];

    fn index(&self, row: usize) -> &[f64] {
        &self.entries[row * self.stride..][..self.columns]
    }
}

impl IndexMut<usize> for Matrix {
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[row * self.stride..][..self.columns]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_the_plain_sums_in_order() {
        let entry = |i: usize, j: usize| ((7 * i + 3 * j) as f64).sin();
        let (left, right) = (Matrix::from_fn(7, 13, entry), Matrix::from_fn(13, 11, entry));
        let transposed = Matrix::from_fn(13, 7, |k, i| entry(i, k));
        for product in [left.times(&right), transposed.transpose_times(&right)] {
            for (i, j) in (0..7).flat_map(|i| (0..11).map(move |j| (i, j))) {
                assert_eq!(product[i][j], (0..13).map(|k| left[i][k] * right[k][j]).sum::<f64>());
            }
        }
    }

    #[test]
    fn the_norm_of_a_shear_is_just_above_the_golden_ratio() {
        let shear = Matrix::from_fn(2, 2, |i, j| f64::from(i <= j));
        let excess = shear.spectral_norm() - 1.618033988749895;
        assert!((0.0..1e-12).contains(&excess), "{excess}");
    }

    #[test]
    fn the_fibonacci_matrix_has_a_radius_just_above_the_golden_ratio() {
        let matrix = Matrix::from_fn(2, 2, |i, j| f64::from(i + j < 2));
        let excess = matrix.spectral_radius() - 1.618033988749895;
        assert!((0.0..1e-12).contains(&excess), "{excess}");
    }
}
