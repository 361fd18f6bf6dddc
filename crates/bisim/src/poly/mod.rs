//! Polynomials in several variables, with arithmetic that reads like the mathematics.
//!
//! ```
//! use bisim::poly::Polynomial;
//!
//! let [x, y] = &Polynomial::variables();
//! let p = (x + y).pow(2) - 2.0 * x * y + 1.0;
//! assert_eq!(p.to_string(), "1 + x0^2 + x1^2");
//! assert_eq!(p.derivative(0), 2.0 * x);
//! assert_eq!(p.evaluate(&[1.0, 2.0]), 6.0);
//! ```

mod coefficient;
mod monomial;
mod ops;
mod text;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use ctrnn_core::interval::Interval;

pub use coefficient::{Coefficient, Plus, Times};
pub use monomial::Monomial;

/// A sum of monomials with coefficients, which are numbers unless stated otherwise.
///
/// `+`, `-` and `*` work between polynomials, references to them, and numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial<C = f64> {
    terms: BTreeMap<Monomial, C>,
}

impl Polynomial {
    /// The variable with this index.
    pub fn variable(index: usize) -> Self {
        Self::from_iter([(Monomial::variable(index), 1.0)])
    }

    /// The first `N` variables: `let [x, y] = &Polynomial::variables();`.
    pub fn variables<const N: usize>() -> [Self; N] {
        std::array::from_fn(Self::variable)
    }

    /// A polynomial that is not negative where this one lies in a range: a part of a set. For a
    /// variable, rounding can only widen the range. For anything else it can move the ends either way.
    ///
    /// ```
    /// let x = &bisim::poly::Polynomial::variable(0);
    /// assert_eq!(x.within(-2.0..=2.0), 4.0 - x * x);
    /// ```
    pub fn within(&self, range: RangeInclusive<f64>) -> Self {
        let (above, below) = (self - *range.start(), *range.end() - self);
        match (*range.start(), *range.end()) {
            (f64::NEG_INFINITY, f64::INFINITY) => Self::constant(1.0),
            (f64::NEG_INFINITY, _) => below,
            (_, f64::INFINITY) => above,
            (lo, hi) if lo > hi => Self::constant(-1.0),
            (lo, hi) if self.support().first().is_some_and(|&k| *self == Self::variable(k)) => {
                // A parabola that is not negative at either end is not negative between them.
                let sum = lo + hi;
                let needed = |end: f64| (Interval::point(end) - sum).times(&end.into()).hi;
                sum * self - self * self + needed(lo).max(needed(hi))
            }
            _ => above * below,
        }
    }
}

impl<C: Coefficient> Polynomial<C> {
    /// A polynomial of degree 0.
    pub fn constant(value: C) -> Self {
        Self::from_iter([(Monomial::ONE, value)])
    }

    /// The terms that are not zero, lowest degree first.
    pub fn terms(&self) -> impl Iterator<Item = (&Monomial, &C)> {
        self.terms.iter()
    }

    /// The coefficient of one monomial.
    pub fn coefficient(&self, monomial: &Monomial) -> C {
        self.terms.get(monomial).cloned().unwrap_or_else(|| 0.0.into())
    }

    /// The total degree; 0 for the zero polynomial.
    pub fn degree(&self) -> u32 {
        self.terms.keys().next_back().map_or(0, Monomial::degree)
    }

    /// The indices of the variables that occur.
    pub fn support(&self) -> BTreeSet<usize> {
        self.terms.keys().flat_map(Monomial::variables).collect()
    }

    /// The same terms with other coefficients.
    pub fn map<D: Coefficient>(&self, change: impl Fn(&C) -> D) -> Polynomial<D> {
        Polynomial::of_distinct(self.terms().map(|(m, c)| (m.clone(), change(c))))
    }

    /// From terms with no monomial twice, which need not be looked up one by one.
    fn of_distinct(terms: impl IntoIterator<Item = (Monomial, C)>) -> Self {
        Self { terms: terms.into_iter().filter(|term| !term.1.is_zero()).collect() }
    }

    /// The value at a point. Variables beyond the point's length are 0.
    pub fn evaluate(&self, point: &[f64]) -> C {
        let mut value = C::from(0.0);
        self.terms().for_each(|(m, c)| value += c.scaled(m.evaluate(point)));
        value
    }

    /// The partial derivative by one variable.
    pub fn derivative(&self, variable: usize) -> Self {
        let differentiate = |(m, c): (&Monomial, &C)| {
            Some((m.lowered(variable)?, c.scaled(m.exponent(variable).into())))
        };
        self.terms().filter_map(differentiate).collect()
    }

    /// ∇p·f: how fast this polynomial changes along the solutions of ẋ = f(x).
    pub fn derivative_along<D: Coefficient>(&self, f: &[Polynomial<D>]) -> Self
    where
        C: Times<D, Product = C>,
    {
        f.iter().enumerate().map(|(k, component)| self.derivative(k) * component).sum()
    }

    /// This polynomial with `values[k]` in place of variable k. Further variables stay.
    ///
    /// ```
    /// # use bisim::poly::Polynomial;
    /// let [x, y] = &Polynomial::variables();
    /// assert_eq!((x * y).substitute(&[y + 1.0]), y * y + y);
    /// ```
    pub fn substitute<D>(&self, values: &[Polynomial<D>]) -> Self
    where
        C: Times<D, Product = C>,
        D: Coefficient + Times<D, Product = D>,
    {
        let replace = |(m, c): (&Monomial, &C)| {
            let kept = Polynomial::from_iter([(m.without_first(values.len()), D::from(1.0))]);
            let powers = m.variables().filter_map(|k| Some(values.get(k)?.pow(m.exponent(k))));
            Self::constant(c.clone()) * powers.fold(kept, |product, power| product * power)
        };
        self.terms().map(replace).sum()
    }

    /// This polynomial times itself, `exponent` times.
    pub fn pow(&self, exponent: u32) -> Self
    where
        C: Times<C, Product = C>,
    {
        match exponent {
            0 => Self::constant(1.0.into()),
            1 => self.clone(),
            _ => {
                let root = self.pow(exponent / 2);
                if exponent.is_multiple_of(2) { &root * &root } else { &root * &root * self }
            }
        }
    }
}

impl<C: Coefficient> From<f64> for Polynomial<C> {
    fn from(value: f64) -> Self {
        Self::constant(value.into())
    }
}

impl From<&Polynomial> for Polynomial {
    fn from(polynomial: &Polynomial) -> Self {
        polynomial.clone()
    }
}

impl<C> Default for Polynomial<C> {
    fn default() -> Self {
        Self { terms: BTreeMap::new() }
    }
}

impl<C: Coefficient> Extend<(Monomial, C)> for Polynomial<C> {
    fn extend<I: IntoIterator<Item = (Monomial, C)>>(&mut self, terms: I) {
        for (monomial, coefficient) in terms {
            match self.terms.entry(monomial) {
                Entry::Occupied(mut term) => {
                    *term.get_mut() += coefficient;
                    if term.get().is_zero() {
                        term.remove();
                    }
                }
                Entry::Vacant(_) if coefficient.is_zero() => {}
                Entry::Vacant(place) => drop(place.insert(coefficient)),
            }
        }
    }
}

impl<C: Coefficient> FromIterator<(Monomial, C)> for Polynomial<C> {
    fn from_iter<I: IntoIterator<Item = (Monomial, C)>>(terms: I) -> Self {
        let mut sum = Self::default();
        sum.extend(terms);
        sum
    }
}
