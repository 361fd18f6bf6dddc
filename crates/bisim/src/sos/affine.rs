//! Coefficients that depend on a programme's unknowns.

use std::ops::{AddAssign, Neg};

use ctrnn_core::interval::Interval;

use super::Expression;
use crate::poly::{Coefficient, Plus, Polynomial, Times};

/// Fewer terms than this are not worth merging.
const FEW_TERMS: usize = 32;

/// A number plus multiples of a programme's unknowns: the coefficient of an
/// [`Expression`]. It keeps track of its own roundings, for proofs.
#[derive(Clone, Debug, PartialEq)]
pub struct Affine {
    pub(crate) constant: Interval,
    /// An unknown may occur more than once.
    pub(crate) terms: Vec<(usize, Interval)>,
}

impl Affine {
    pub(super) fn unknown(index: usize) -> Self {
        Self { constant: Interval::ZERO, terms: vec![(index, Interval::ONE)] }
    }

    /// With each unknown at most once, in order.
    pub(crate) fn merged(&self) -> Self {
        let mut terms = self.terms.clone();
        terms.sort_by_key(|term| term.0);
        let sum = |like: &[(usize, Interval)]| (like[0].0, like.iter().map(|term| term.1).sum());
        let terms = terms.chunk_by(|a, b| a.0 == b.0).map(sum);
        Self { constant: self.constant, terms: terms.filter(|t| t.1 != Interval::ZERO).collect() }
    }

    pub(crate) fn over(&self, by: Interval) -> Self {
        let terms = self.terms.iter().map(|&(unknown, factor)| (unknown, quotient(factor, by)));
        Self { constant: quotient(self.constant, by), terms: terms.collect() }
    }

    /// Contains the value, for any values of the unknowns within these intervals.
    pub(crate) fn enclosure(&self, values: &[Interval]) -> Interval {
        let term = |&(unknown, factor): &(usize, Interval)| {
            factor.times(values.get(unknown).unwrap_or(&Interval::ENTIRE))
        };
        self.constant + self.merged().terms.iter().map(term).sum::<Interval>()
    }

    pub(super) fn is_finite(&self) -> bool {
        self.constant.is_finite() && self.terms.iter().all(|term| term.1.is_finite())
    }
}

/// Exact quotients stay exact, so that a repeated equation cancels.
fn quotient(a: Interval, b: Interval) -> Interval {
    let rounded = Interval::point(a.lo / b.lo);
    if a.lo == a.hi && rounded.times(&b) == a { rounded } else { a / b }
}

/// The number that the solver is given: 0 for what may be nothing but rounding.
pub(crate) fn nominal(enclosure: Interval) -> f64 {
    let is_noise = enclosure.is_finite() && enclosure.contains(Interval::ZERO);
    if is_noise { 0.0 } else { enclosure.centre() }
}

impl From<f64> for Affine {
    fn from(constant: f64) -> Self {
        Self { constant: constant.into(), terms: Vec::new() }
    }
}

impl AddAssign for Affine {
    fn add_assign(&mut self, other: Self) {
        self.constant += other.constant;
        let length = self.terms.len() + other.terms.len();
        let is_full = length > self.terms.capacity().max(FEW_TERMS);
        self.terms.extend(other.terms);
        // Merging keeps a recurrence from doubling the terms, and room for as many again keeps it rare.
        if is_full {
            *self = self.merged();
            self.terms.reserve(self.terms.len());
        }
    }
}

impl Neg for Affine {
    type Output = Self;
    fn neg(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = -term.1);
        Self { constant: -self.constant, ..self }
    }
}

impl Coefficient for Affine {
    fn is_zero(&self) -> bool {
        self.constant.is_zero() && self.terms.iter().all(|term| term.1.is_zero())
    }

    fn scaled(&self, by: f64) -> Self {
        self.times(&Interval::point(by))
    }

    fn divided(&self, by: f64) -> Self {
        self.over(by.into())
    }
}

impl Plus<f64> for Affine {
    type Sum = Self;
    fn widened(expression: Expression) -> Expression {
        expression
    }
}

impl Plus<Affine> for f64 {
    type Sum = Affine;
    fn widened(known: Polynomial) -> Expression {
        known.into()
    }
}

impl Times<f64> for Affine {
    type Product = Self;
    fn times(&self, factor: &f64) -> Self {
        self.scaled(*factor)
    }
}

impl Times<Affine> for f64 {
    type Product = Affine;
    fn times(&self, affine: &Affine) -> Affine {
        affine.scaled(*self)
    }
}

impl Times<Interval> for Affine {
    type Product = Self;
    fn times(&self, by: &Interval) -> Self {
        let terms = self.terms.iter().map(|&(unknown, factor)| (unknown, factor.times(by)));
        Self { constant: self.constant.times(by), terms: terms.collect() }
    }
}
