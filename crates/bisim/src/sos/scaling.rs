//! Coordinates in which each inequality's variables are near 1 in size.

use std::collections::{BTreeMap, BTreeSet};

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};

use super::affine::nominal;
use super::program::Inequality;
use super::{Axis, Expression};
use crate::check::chart::enclose;
use crate::check::extent::extent;
use crate::poly::Monomial;
use ctrnn_core::interval::Interval;

/// Units are fitted for at most this many variables, since that takes a dense factorisation.
const MAX_FITTED: usize = 1000;

/// For each inequality, an axis for each variable up to its last: from the set if that bounds the
/// variable, and otherwise from the sizes of the coefficients in the whole programme.
pub(super) fn axes(inequalities: &[Inequality]) -> Vec<Vec<Axis>> {
    let mut fitted = None;
    let of_inequality = |inequality: &Inequality| {
        let variables = inequality.variables();
        let count = variables.last().map_or(0, |last| last + 1);
        let set: Vec<_> = inequality.set.iter().map(enclose).collect();
        let axis = |(variable, range): (usize, Interval)| {
            if range.is_finite() && range.lo < range.hi {
                return covering(range);
            }
            if !variables.contains(&variable) {
                return Axis::IDENTITY;
            }
            let exponent = fitted.get_or_insert_with(|| fit(inequalities)).get(&variable).copied();
            Axis { centre: 0.0, radius: power_of_two(exponent.unwrap_or(0.0), 1.0) }
        };
        extent(&set, count).into_iter().enumerate().map(axis).collect()
    };
    inequalities.iter().map(of_inequality).collect()
}

/// 2 to the nearest whole power, or 1 if that power is harmless.
pub(super) fn power_of_two(exponent: f64, harmless: f64) -> f64 {
    let exponent = exponent.round().clamp(-500.0, 500.0);
    if exponent.abs() > harmless { exponent.exp2() } else { 1.0 }
}

/// The origin stays where it is unless the range is far from it, since a shift costs sparsity.
fn covering(range: Interval) -> Axis {
    if range.centre().abs() <= 2.0 * range.radius() {
        return Axis { centre: 0.0, radius: power_of_two(range.magnitude().log2(), 1.0) };
    }
    let radius = power_of_two(range.radius().log2(), 0.0);
    Axis { centre: (8.0 * range.centre() / radius).round() * radius / 8.0, radius }
}

/// The binary exponents of the units that make each known polynomial's coefficients most alike, in
/// the least squares of their logarithms.
fn fit(inequalities: &[Inequality]) -> BTreeMap<usize, f64> {
    let variables: BTreeSet<_> = inequalities.iter().flat_map(Inequality::variables).collect();
    let (variables, mut groups) = (Vec::from_iter(variables), Vec::new());
    let n = variables.len();
    if n > MAX_FITTED {
        return BTreeMap::new();
    }
    for inequality in inequalities {
        groups.extend(inequality.set.iter().map(|g| g.terms().map(|(m, &c)| (m, c)).collect()));
        groups.extend(inequality.entries().flat_map(known_parts));
    }
    // The ridge leaves alone what the coefficients do not decide.
    let mut normal = Mat::from_fn(n, n, |i, j| if i == j { 1e-3 } else { 0.0 });
    let mut right = Mat::<f64>::zeros(n, 1);
    for group in groups.iter().filter(|group| group.len() > 1) {
        // The covariances within the group, as sums of products less the products of the sums.
        let (mut totals, mut total_log) = (BTreeMap::new(), 0.0);
        let mut accumulate = |powers: &[(usize, f64)], log: f64, weight: f64| {
            for &(i, power) in powers {
                right[(i, 0)] -= weight * power * log;
                powers.iter().for_each(|&(j, other)| normal[(i, j)] += weight * power * other);
            }
        };
        for (monomial, coefficient) in group {
            let power = |k| (variables.partition_point(|&v| v < k), monomial.exponent(k).into());
            let powers: Vec<(usize, f64)> = monomial.variables().map(power).collect();
            accumulate(&powers, coefficient.abs().log2(), 1.0);
            powers.iter().for_each(|&(i, power)| *totals.entry(i).or_insert(0.0) += power);
            total_log += coefficient.abs().log2();
        }
        accumulate(&Vec::from_iter(totals), total_log, -1.0 / group.len() as f64);
    }
    let Ok(factor) = normal.llt(Side::Lower) else { return BTreeMap::new() };
    variables.into_iter().zip(factor.solve(&right).col(0).iter().copied()).collect()
}

/// The polynomial that each unknown multiplies, and the one that stands alone.
fn known_parts(expression: &Expression) -> impl Iterator<Item = Vec<(&Monomial, f64)>> {
    let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (monomial, coefficient) in expression.terms() {
        let terms = coefficient.merged().terms.into_iter().map(|(k, factor)| (Some(k), factor));
        for (unknown, factor) in terms.chain([(None, coefficient.constant)]) {
            if nominal(factor) != 0.0 {
                parts.entry(unknown).or_default().push((monomial, nominal(factor)));
            }
        }
    }
    parts.into_values()
}
