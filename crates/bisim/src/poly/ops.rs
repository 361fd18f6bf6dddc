//! The arithmetic operators, between polynomials, references to them, and numbers.

use std::collections::HashMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::{Coefficient, Monomial, Plus, Polynomial, Times};

/// With so few terms in a factor, too few products are alike for a hash table to pay.
const FEW_TERMS: usize = 8;

fn add<C, D>(p: Polynomial<C>, q: &Polynomial<D>) -> Polynomial<C::Sum>
where
    C: Coefficient + Plus<D>,
    D: Coefficient,
{
    let mut sum = C::widened(p);
    sum.extend(q.terms().map(|(m, d)| (m.clone(), d.clone().into())));
    sum
}

fn sub<C, D>(p: Polynomial<C>, q: &Polynomial<D>) -> Polynomial<C::Sum>
where
    C: Coefficient + Plus<D>,
    D: Coefficient,
{
    add(p, &-q)
}

fn mul<C, D>(p: &Polynomial<C>, q: &Polynomial<D>) -> Polynomial<C::Product>
where
    C: Coefficient + Times<D>,
    D: Coefficient,
{
    let pairs = p.terms().flat_map(|(m, c)| q.terms().map(move |(n, d)| (m, n, c.times(d))));
    if p.terms.len().min(q.terms.len()) <= FEW_TERMS {
        return pairs.map(|(m, n, coefficient)| (m.times(n), coefficient)).collect();
    }
    // In the order of their first products, the terms are long runs that are quick to sort.
    let mut terms: Vec<(Monomial, C::Product)> = Vec::new();
    let mut places = HashMap::<_, usize>::with_capacity(4 * (p.terms.len() + q.terms.len()));
    let mut product = Monomial::ONE;
    pairs.for_each(|(m, n, coefficient)| {
        m.times_into(n, &mut product);
        if let Some(&place) = places.get(&product) {
            terms[place].1 += coefficient;
        } else {
            places.insert(product.clone(), terms.len());
            terms.push((Monomial::ONE, coefficient));
        }
    });
    places.into_iter().for_each(|(monomial, place)| terms[place].0 = monomial);
    Polynomial::of_distinct(terms)
}

/// A sum grows out of its left operand, so that `sum = sum + term` does not copy it.
macro_rules! between_polynomials {
    ($operator:ident, $method:ident, $bound:ident::$result:ident, |$p:ident| $owned:expr, $borrowed:expr) => {
        between_polynomials!($operator, $method, $bound::$result, Polynomial<C>, Polynomial<D>, $p => $owned);
        between_polynomials!($operator, $method, $bound::$result, Polynomial<C>, &Polynomial<D>, $p => $owned);
        between_polynomials!($operator, $method, $bound::$result, &Polynomial<C>, Polynomial<D>, $p => $borrowed);
        between_polynomials!($operator, $method, $bound::$result, &Polynomial<C>, &Polynomial<D>, $p => $borrowed);
    };
    ($operator:ident, $method:ident, $bound:ident::$result:ident, $left:ty, $right:ty, $p:ident => $operand:expr) => {
        impl<C: Coefficient + $bound<D>, D: Coefficient> $operator<$right> for $left {
            type Output = Polynomial<C::$result>;
            fn $method(self, other: $right) -> Self::Output {
                let $p = self;
                $method::<C, D>($operand, &other)
            }
        }
    };
}

between_polynomials!(Add, add, Plus::Sum, |p| p, p.clone());
between_polynomials!(Sub, sub, Plus::Sum, |p| p, p.clone());
between_polynomials!(Mul, mul, Times::Product, |p| &p, p);

macro_rules! with_number {
    ($operator:ident, $method:ident, |$p:ident, $x:ident| $result:expr) => {
        with_number!($operator, $method, Polynomial<C>, f64, |$p, $x| $result);
        with_number!($operator, $method, &Polynomial<C>, f64, |$p, $x| $result);
    };
    ($operator:ident, $method:ident, number first, |$x:ident, $p:ident| $result:expr) => {
        with_number!($operator, $method, f64, Polynomial<C>, |$x, $p| $result);
        with_number!($operator, $method, f64, &Polynomial<C>, |$x, $p| $result);
    };
    ($operator:ident, $method:ident, $left:ty, $right:ty, |$a:ident, $b:ident| $result:expr) => {
        impl<C: Coefficient> $operator<$right> for $left {
            type Output = Polynomial<C>;
            fn $method(self, $b: $right) -> Polynomial<C> {
                let $a = self;
                $result
            }
        }
    };
}

with_number!(Add, add, |p, x| p.add(Polynomial::constant(C::from(x))));
with_number!(Sub, sub, |p, x| p.add(-x));
with_number!(Mul, mul, |p, x| p.map(|c| c.scaled(x)));
with_number!(Div, div, |p, x| p.map(|c| c.divided(x)));
with_number!(Add, add, number first, |x, p| p.add(x));
with_number!(Sub, sub, number first, |x, p| p.neg().add(x));
with_number!(Mul, mul, number first, |x, p| p.mul(x));

impl<C: Coefficient> Neg for &Polynomial<C> {
    type Output = Polynomial<C>;
    fn neg(self) -> Polynomial<C> {
        self.map(|c| -c.clone())
    }
}

impl<C: Coefficient> Neg for Polynomial<C> {
    type Output = Self;
    fn neg(self) -> Self {
        -&self
    }
}

impl<C: Coefficient> Sum for Polynomial<C> {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.flat_map(|p| p.terms).collect()
    }
}

impl<C: Coefficient, T: Into<Polynomial<C>>> AddAssign<T> for Polynomial<C> {
    fn add_assign(&mut self, other: T) {
        self.extend(other.into().terms);
    }
}

impl<C: Coefficient, T: Into<Polynomial<C>>> SubAssign<T> for Polynomial<C> {
    fn sub_assign(&mut self, other: T) {
        *self += -other.into();
    }
}
