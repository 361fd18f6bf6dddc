//! The lower bound that a certificate supports, for any polynomial on any set.

use std::collections::BTreeMap;

use super::barrier::residual;
use super::chart::{Enclosed, enclose};
use super::extent::{extent, range_on_box};
use crate::Flaw;
use crate::poly::{Coefficient, Monomial, Polynomial, Times};
use crate::sos::{Axis, Certificate};
use ctrnn_core::interval::Interval;

/// At most the least eigenvalue, on the set, of a matrix's symmetric part; it may be −∞.
///
/// `fill` encloses a coefficient. It comes after the change of variables, where large terms cancel.
pub(crate) fn least<C: Coefficient + Times<Interval, Product = C>>(
    matrix: &[Vec<Polynomial<C>>],
    fill: impl Fn(&C) -> Interval,
    set: &[Enclosed],
    Certificate { axes, multipliers }: &Certificate,
) -> Result<f64, Flaw> {
    if matrix.iter().any(|row| row.len() != matrix.len()) {
        return Err(Flaw::Malformed("the matrix"));
    }
    let last = matrix
        .iter()
        .flatten()
        .flat_map(Polynomial::support)
        .chain(set.iter().flat_map(Enclosed::support))
        .max();
    if last.is_some_and(|last| last >= axes.len()) || !axes.iter().all(is_invertible) {
        return Err(Flaw::Malformed("the list of axes"));
    }
    // An exponent that overflows is cut short, which would make a product wrong.
    if set.iter().any(|g| g.degree() > u32::MAX / 2) {
        return Err(Flaw::Malformed("the degree of the set"));
    }
    let values: Vec<_> = axes.iter().enumerate().map(|(k, axis)| enclose(&axis.value(k))).collect();
    let form = quadratic_form(matrix, axes.len()).substitute(&values).map(fill);
    let scaled: Vec<_> = set.iter().map(|g| g.substitute(&values)).collect();
    let residual = residual(form, &scaled, multipliers, axes.len() + matrix.len())?;

    let ranges = extent(set, axes.len()).into_iter().zip(axes);
    let mut ranges: Vec<_> = ranges.map(|(x, axis)| (x - axis.centre) / axis.radius).collect();
    // An eigenvalue is yᵀ·M·y for a unit vector y, which lies in the cube.
    ranges.extend(matrix.iter().map(|_| Interval::symmetric(1.0)));
    Ok(range_on_box(&residual, &ranges).lo.max(dominated(&residual, &multipliers.alone.basis)))
}

pub(crate) fn is_invertible(axis: &Axis) -> bool {
    axis.centre.is_finite() && axis.radius.is_normal()
}

/// yᵀ·M·y with y the variables from `first` on; but a single entry as it is.
pub(crate) fn quadratic_form<C: Coefficient>(
    matrix: &[Vec<Polynomial<C>>],
    first: usize,
) -> Polynomial<C> {
    let y = |i| if matrix.len() == 1 { Monomial::ONE } else { Monomial::variable(first + i) };
    let mut terms = Vec::new();
    for (i, row) in matrix.iter().enumerate() {
        for (j, entry) in row.iter().enumerate() {
            let factor = y(i).times(&y(j));
            terms.extend(entry.terms().map(|(m, c)| (m.times(&factor), c.clone())));
        }
    }
    terms.into_iter().collect()
}

/// A lower bound that holds everywhere, or −∞. Since |c·m·n| ≤ |c|·(m² + n²)/2, each term is paid
/// for by two squares of the basis. If no square is overdrawn, the constant's balance is a bound.
fn dominated(residual: &Enclosed, basis: &[Monomial]) -> f64 {
    let mut balances = BTreeMap::from([(Monomial::ONE, Interval::ZERO)]);
    balances.extend(basis.iter().map(|m| (m.times(m), Interval::ZERO)));
    let pairs = basis.iter().enumerate().flat_map(|(i, m)| basis[..i].iter().map(move |n| (m, n)));
    let factors: BTreeMap<_, _> = pairs.map(|(m, n)| (m.times(n), [m, n])).collect();
    for (monomial, &coefficient) in residual.terms() {
        if let Some(balance) = balances.get_mut(monomial) {
            *balance += coefficient;
        } else if let Some(pair) = factors.get(monomial) {
            let cost = Interval::symmetric(coefficient.magnitude()) * 0.5;
            for m in pair {
                *balances.entry(m.times(m)).or_insert(Interval::ZERO) += cost;
            }
        } else {
            return f64::NEG_INFINITY;
        }
    }
    let constant = balances.remove(&Monomial::ONE).unwrap_or(Interval::ZERO);
    if balances.values().all(|balance| balance.lo >= 0.0) { constant.lo } else { f64::NEG_INFINITY }
}
