//! What a polynomial's coefficients can be.

use std::ops::{AddAssign, Div, Neg};

use ctrnn_core::interval::Interval;

use super::Polynomial;

/// A polynomial's coefficient: a number, or something that adds and scales like one.
pub trait Coefficient: Clone + From<f64> + AddAssign + Neg<Output = Self> {
    /// Whether a term with this coefficient can be left out.
    fn is_zero(&self) -> bool;

    /// This coefficient times a number.
    fn scaled(&self, factor: f64) -> Self;

    /// This coefficient over a number.
    fn divided(&self, divisor: f64) -> Self {
        self.scaled(divisor.recip())
    }
}

/// Coefficients that can be added to those of type `Other`.
pub trait Plus<Other>: Sized {
    /// The type of the sum.
    type Sum: Coefficient + From<Other>;

    /// A polynomial with its coefficients in that type.
    fn widened(polynomial: Polynomial<Self>) -> Polynomial<Self::Sum>;
}

/// Coefficients that can be multiplied by those of type `Other`. Two unknowns cannot, so a
/// programme that is not convex does not compile.
pub trait Times<Other> {
    /// The type of the product.
    type Product: Coefficient;

    /// The product.
    fn times(&self, other: &Other) -> Self::Product;
}

impl<C: Coefficient> Plus<C> for C {
    type Sum = C;
    fn widened(polynomial: Polynomial<C>) -> Polynomial<C> {
        polynomial
    }
}

impl<C> Coefficient for C
where
    C: Copy + PartialEq + From<f64> + AddAssign + Neg<Output = C>,
    C: Times<C, Product = C> + Div<f64, Output = C>,
{
    fn is_zero(&self) -> bool {
        *self == Self::from(0.0)
    }

    fn scaled(&self, factor: f64) -> Self {
        self.times(&factor.into())
    }

    fn divided(&self, divisor: f64) -> Self {
        *self / divisor
    }
}

impl Times<f64> for f64 {
    type Product = Self;
    fn times(&self, other: &Self) -> Self {
        self * other
    }
}

/// Exact products stay exact, so that terms which must cancel are seen to.
impl Times<Interval> for Interval {
    type Product = Self;
    fn times(&self, other: &Self) -> Self {
        let rounded = self.lo * other.lo;
        // Far from underflow, the error of a product is itself a float.
        let is_exact = self.lo == self.hi
            && other.lo == other.hi
            && rounded.abs() > 1e-250
            && self.lo.mul_add(other.lo, -rounded) == 0.0;
        if is_exact { rounded.into() } else { *self * *other }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::poly::Monomial;

    #[test]
    fn a_quotient_does_not_rest_on_a_rounded_reciprocal() {
        let quotient = Polynomial::constant(Interval::point(1e-310)) / 1e-310;
        assert!(quotient.coefficient(&Monomial::ONE).contains(Interval::ONE));
    }
}
