//! The solution of linear equations over one step, with bounds on all that it leaves out.

use super::flow::Linear;
use crate::check::matrix::{Matrix, rounding, up};

/// The largest norm of a step's matrix A. The bounds are poor long before.
pub(crate) const MAX_NORM: f64 = 4.0;
/// By then a series' terms are below 1e-23 of the first.
const MAX_TERMS: usize = 40;

/// For ẋ = x·A + f + w(s): x(1) = (x(0) + w₀)·`map` + `travel` + w₁ ± `error`, where w₀ and w₁ lie in
/// half the set of the noise. In between, x(s) = (1 − s)·x(0) + s·(such a point) ± `bend`.
pub(crate) struct Exponential {
    pub map: Matrix,
    pub travel: Vec<f64>,
    pub error: Vec<f64>,
    pub bend: Vec<f64>,
    pub norm: f64,
}

impl Exponential {
    /// `radii` bound x(0), and `pushes` bound w. Nothing if the step is too long.
    pub fn new(
        Linear { matrix, drift, .. }: &Linear,
        radii: &[f64],
        pushes: &[f64],
    ) -> Option<Self> {
        let n = radii.len();
        let sizes = matrix.abs();
        let column_sums = sizes.combine_up(&vec![1.0; n]);
        if !column_sums.iter().all(|&sum| sum <= MAX_NORM) {
            return None;
        }
        let norm = column_sums.into_iter().fold(0.0, f64::max);
        let series = Series { sizes, norm };

        // The terms left out are to be of the third order in the norm, as the other errors are.
        let (mut degree, mut left_out) = (3, norm / 24.0);
        while left_out > 1e-4 {
            degree += 1;
            left_out *= norm / (degree + 1) as f64;
        }
        let plus_one = |matrix: Matrix| matrix.plus_diagonal(std::iter::repeat(1.0));
        let mut integral = plus_one(matrix.clone().scaled((degree as f64).recip()));
        for k in (2..degree).rev() {
            integral = plus_one(matrix.times(&integral).scaled((k as f64).recip()));
        }

        let sum = |of: &dyn Fn(usize) -> f64| (0..n).map(|i| up(of(i), 4)).collect::<Vec<_>>();
        let start = sum(&|i| radii[i] + pushes[i]);
        let moved = series.next(&start, 1);
        let speed = sum(&|i| moved[i] + drift[i].abs());
        let acceleration = series.next(&speed, 1);
        let truncation = (2..=degree + 1).fold(speed, |term, k| series.next(&term, k));
        let turning = series.next(pushes, 1);
        let trapezium = series.next(&turning, 12);
        let roundings = rounding(n) * (degree + 2) as f64;
        let error = series.grown(sum(&|i| {
            truncation[i] + trapezium[i] + roundings * (start[i] + drift[i].abs())
        }));
        let bend = series.grown(sum(&|i| (acceleration[i] + turning[i]) / 8.0));
        let (map, travel) = (plus_one(matrix.times(&integral)), integral.combine(drift));
        Some(Self { map, travel, error, bend, norm })
    }
}

/// Bounds on v·|A|ᵏ/k!, coordinate by coordinate: one norm would swamp the small differences.
struct Series {
    sizes: Matrix,
    norm: f64,
}

impl Series {
    fn next(&self, term: &[f64], divisor: usize) -> Vec<f64> {
        let mut next = self.sizes.combine(term);
        next.iter_mut().for_each(|sum| *sum = up(*sum / divisor as f64, term.len()));
        next
    }

    /// At least v·exp|A|. Once each term is under half the last, the rest add up to less than it.
    fn grown(&self, mut sum: Vec<f64>) -> Vec<f64> {
        let least = sum.iter().copied().fold(f64::INFINITY, f64::min);
        let (mut term, mut largest) = (sum.clone(), f64::INFINITY);
        for k in 1..=MAX_TERMS {
            term = self.next(&term, k);
            sum.iter_mut().zip(&term).for_each(|(sum, term)| *sum += term);
            largest = term.iter().copied().fold(0.0, f64::max);
            if (k + 1) as f64 >= 2.0 * self.norm && largest < 0.05 * least {
                break;
            }
        }
        sum.into_iter().map(|sum| up(sum + largest, MAX_TERMS)).collect()
    }
}
