//! Interval arithmetic with outward rounding: every result contains the exact one.
//!
//! ```
//! use ctrnn_core::interval::Interval;
//!
//! let one = Interval::ONE / 3.0 * 3.0;
//! assert!(one.contains(Interval::ONE) && one.width() < 1e-14);
//! ```

mod unit;

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

pub use unit::{Shape, Unit};

/// The real numbers from `lo` to `hi`. An end may be infinite, outwards only, and is never NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub lo: f64,
    /// The upper end.
    pub hi: f64,
}

impl Interval {
    /// Exactly 0.
    pub const ZERO: Self = Self { lo: 0.0, hi: 0.0 };
    /// Exactly 1.
    pub const ONE: Self = Self { lo: 1.0, hi: 1.0 };
    /// Every real number.
    pub const ENTIRE: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY };

    /// Ends that make no interval give the whole line, which is never wrong as an enclosure.
    #[inline]
    pub fn new(lo: f64, hi: f64) -> Self {
        let valid = lo <= hi && lo < f64::INFINITY && hi > f64::NEG_INFINITY;
        if valid { Self { lo, hi } } else { Self::ENTIRE }
    }

    /// Exactly `x`.
    #[inline]
    pub fn point(x: f64) -> Self {
        Self::new(x, x)
    }

    /// From `−radius` to `radius`.
    #[inline]
    pub fn symmetric(radius: f64) -> Self {
        Self::new(-radius, radius)
    }

    /// Whether both ends are finite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.lo.is_finite() && self.hi.is_finite()
    }

    /// A number near the middle.
    #[inline]
    pub fn centre(self) -> f64 {
        0.5 * self.lo + 0.5 * self.hi
    }

    /// At least the distance from [`centre`](Self::centre) to either end.
    pub fn radius(self) -> f64 {
        (self - Self::point(self.centre())).magnitude()
    }

    /// About the distance between the ends: a guide for a search, not a bound.
    #[inline]
    pub fn width(self) -> f64 {
        self.hi - self.lo
    }

    /// Contains the exact sum of the products. It is much quicker than adding intervals.
    pub fn dot(left: &[f64], right: &[f64]) -> Self {
        let products = left.iter().zip(right).map(|(a, b)| a * b);
        let (sum, size) = products.fold((0.0, 0.0), |(sum, size), x| (sum + x, size + x.abs()));
        // Twice the classical bound, which also covers this line's own rounding, and underflow.
        let error = (left.len() + 2) as f64 * f64::EPSILON * size + 1e-290;
        Self::point(sum) + Self::symmetric(error)
    }

    /// The largest absolute value.
    #[inline]
    pub fn magnitude(self) -> f64 {
        self.lo.abs().max(self.hi.abs())
    }

    /// Whether all of `other` lies in this one.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    /// The least interval that contains both.
    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    /// The common part, if there is one.
    #[inline]
    pub fn intersect(self, other: Self) -> Option<Self> {
        let (lo, hi) = (self.lo.max(other.lo), self.hi.min(other.hi));
        (lo <= hi).then_some(Self { lo, hi })
    }

    /// The common part of two enclosures of one quantity.
    pub fn refine(self, other: Self) -> Self {
        self.intersect(other).unwrap_or(self)
    }

    /// `count` intervals that cover this one, which must be finite. There is always one.
    pub fn split(self, count: usize) -> impl Iterator<Item = Self> {
        let count = count.max(1);
        let width = self.hi / count as f64 - self.lo / count as f64;
        // The ends are taken as they are: the width can overflow, and ∞·0 is NaN.
        let cut = move |k: usize| match k {
            0 => self.lo,
            _ if k == count => self.hi,
            _ => (self.lo + width * k as f64).min(self.hi),
        };
        (0..count).map(move |k| Self::new(cut(k), cut(k + 1)))
    }

    /// `exp` is correctly rounded, so one unit in the last place encloses it.
    pub fn exp(self) -> Self {
        let (lo, hi) = (pxfm::f_exp(self.lo), pxfm::f_exp(self.hi));
        Self { lo: lo.next_down().max(0.0), hi: hi.next_up() }
    }

    /// At least the square root of every non-negative member.
    pub fn sqrt_up(self) -> f64 {
        if self.hi <= 0.0 { 0.0 } else { self.hi.sqrt().next_up() }
    }

    /// At least the Euclidean norm of every vector with these components.
    pub fn norm_up(components: impl IntoIterator<Item = Self>) -> f64 {
        let squares = components.into_iter().map(|x| Self::point(x.magnitude()) * x.magnitude());
        squares.sum::<Self>().sqrt_up()
    }
}

/// Knuth's two-sum tells which way the sum was rounded, so exact sums stay exact.
#[inline]
fn add_up(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    if error <= 0.0 && error.is_finite() { sum } else { sum.next_up() }
}

/// Zeros stay exact: that is how identical networks come out at a distance of exactly 0. So do
/// multiples of powers of two, which can put an equilibrium exactly on a corner.
#[inline]
fn mul_up(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 {
        return 0.0;
    }
    let product = a * b;
    let is_power_of_two = |x: f64| x.to_bits() << 12 == 0;
    let is_exact = (is_power_of_two(a) || is_power_of_two(b))
        && product.is_finite()
        && product.abs() > f64::MIN_POSITIVE;
    if is_exact { product } else { product.next_up() }
}

impl From<f64> for Interval {
    #[inline]
    fn from(x: f64) -> Self {
        Self::point(x)
    }
}

impl Neg for Interval {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo }
    }
}

impl<T: Into<Interval>> Add<T> for Interval {
    type Output = Self;
    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        Self { lo: -add_up(-self.lo, -other.lo), hi: add_up(self.hi, other.hi) }
    }
}

impl AddAssign for Interval {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Into<Interval>> Sub<T> for Interval {
    type Output = Self;
    #[inline]
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl Mul<f64> for Interval {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        let (low, high) = if factor >= 0.0 { (self.lo, self.hi) } else { (self.hi, self.lo) };
        Self::new(-mul_up(-low, factor), mul_up(high, factor))
    }
}

impl Mul for Interval {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        (self * other.lo).hull(self * other.hi)
    }
}

impl<T: Into<Interval>> Div<T> for Interval {
    type Output = Self;
    fn div(self, divisor: T) -> Self {
        let Self { lo, hi } = divisor.into();
        if lo <= 0.0 && 0.0 <= hi {
            return Self::ENTIRE;
        }
        self * Self::new(hi.recip().next_down(), lo.recip().next_up())
    }
}

impl Sum for Interval {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, |total, term| total + term)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// Integers of this size are exact in f64, their products are not, and i128 holds them all.
    const LARGE: i64 = 1 << 53;

    fn holds(interval: Interval, exact: i128) -> bool {
        interval.lo.ceil() as i128 <= exact && exact <= interval.hi.floor() as i128
    }

    proptest! {
        #[test]
        fn results_contain_the_exact_integer(a in -LARGE..LARGE, b in -LARGE..LARGE) {
            let (x, y) = (Interval::point(a as f64), Interval::point(b as f64));
            let (a, b) = (i128::from(a), i128::from(b));
            prop_assert!(holds(x + y, a + b));
            prop_assert!(holds(x * 1024.0 - y, a * 1024 - b));
            prop_assert!(holds(x * y, a * b));
            prop_assert!(holds(x.hull(y) * y.hull(-x), -a * a));
            prop_assert!(holds(x * y / y, a));
            let dot = Interval::dot(&[x.lo, y.lo, x.lo], &[y.lo, 3.0, -y.lo]);
            prop_assert!(holds(dot, 3 * b));
        }

        #[test]
        fn pieces_cover_the_whole(lo in -1e3..1e3, width in 0.0..1e3, count in 1..50usize) {
            let whole = Interval::new(lo, lo + width);
            let mut reached = whole.lo;
            for piece in whole.split(count) {
                prop_assert_eq!(piece.lo, reached);
                reached = piece.hi;
            }
            prop_assert_eq!(reached, whole.hi);
        }
    }

    #[test]
    fn one_piece_is_the_whole_even_if_its_width_overflows() {
        let whole = Interval::symmetric(f64::MAX);
        assert_eq!(whole.split(1).collect::<Vec<_>>(), [whole]);
        assert_eq!(whole.split(0).collect::<Vec<_>>(), [whole]);
    }

    #[test]
    fn a_lost_addend_widens_one_side() {
        assert_eq!(Interval::ONE + 1e-30, Interval::new(1.0, 1f64.next_up()));
        assert_eq!(Interval::ONE - 1e-30, Interval::new(1f64.next_down(), 1.0));
    }

    #[test]
    fn zeros_stay_exact() {
        assert_eq!((Interval::point(0.1) - 0.1) * Interval::ENTIRE / 3.0, Interval::ZERO);
    }

    #[test]
    fn overflow_underflow_and_nan_stay_enclosures() {
        let huge = Interval::point(f64::MAX);
        assert_eq!(huge + huge, Interval::new(f64::MAX, f64::INFINITY));
        assert_eq!(huge * huge - huge * huge, Interval::ENTIRE);
        assert!((Interval::point(1e-200) * 1e-200).hi > 0.0);
        assert_eq!(Interval::ONE * f64::NAN, Interval::ENTIRE);
        assert_eq!(Interval::ONE / Interval::symmetric(1.0), Interval::ENTIRE);
        assert_eq!(Interval::ENTIRE.exp(), Interval::new(0.0, f64::INFINITY));
    }
}
