//! Showing that a quadratic form is never negative.

use ctrnn_core::interval::Interval;

use super::matrix::{Matrix, norm_up, rounding};

/// Σ coefficient·qᵢ·qⱼ, as `(i, j, coefficient)`.
pub(crate) type Form = Vec<(usize, usize, Interval)>;

/// Whether the form, in so many variables, is not negative for any choice of its coefficients.
///
/// Its matrix M is L·Lᵀ plus a rest, for a factor L of a slightly smaller matrix. It is enough that
/// the rest's diagonal outweighs its rows, so the factoring itself need not be right.
pub(crate) fn is_nonnegative(form: &Form, size: usize) -> bool {
    let mut exact = vec![vec![Interval::ZERO; size]; size];
    for &(i, j, coefficient) in form {
        exact[i][j] += coefficient * 0.5;
        exact[j][i] += coefficient * 0.5;
    }
    let largest = (0..size).map(|i| exact[i][i].hi).fold(0.0, f64::max);
    let mut lower = Matrix::zeros(size, size);
    for (i, row) in exact.iter().enumerate() {
        let doubt: f64 = row.iter().map(|entry| entry.radius()).sum();
        let shift = 2.0 * doubt + 4.0 * size as f64 * rounding(size) * largest;
        for j in 0..=i {
            let known: f64 = lower[i][..j].iter().zip(&lower[j][..j]).map(|(a, b)| a * b).sum();
            let left = row[j].centre() - known;
            lower[i][j] = if i == j { (left - shift).sqrt() } else { left / lower[j][j] };
        }
    }
    let product = lower.times(&Matrix::from_fn(size, size, |i, j| lower[j][i]));
    let lengths: Vec<_> = lower.rows().map(norm_up).collect();
    (0..size).all(|i| {
        let error = |j: usize| Interval::symmetric(lengths[i]) * lengths[j] * rounding(size);
        let rest = |j: usize| exact[i][j] - product[i][j] + error(j);
        let others = (0..size).filter(|&j| j != i).map(|j| Interval::point(rest(j).magnitude()));
        rest(i).lo >= others.sum::<Interval>().hi
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_of_a_cross_term_is_found_from_both_sides() {
        let form = |cross| vec![(0, 0, 1.0.into()), (1, 1, 4.0.into()), (0, 1, cross)];
        assert!(is_nonnegative(&form(Interval::point(-3.999_999)), 2));
        assert!(!is_nonnegative(&form(Interval::point(-4.000_000_000_001)), 2));
        assert!(!is_nonnegative(&form(Interval::new(3.9, 4.01)), 2));
        assert!(!is_nonnegative(&form(Interval::ENTIRE), 2));
    }
}
