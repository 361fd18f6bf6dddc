//! A box around a set that is described by polynomials.

use super::chart::Enclosed;
use crate::poly::Monomial;
use ctrnn_core::interval::Interval;

/// Enough for a bound to pass from a sign constraint through a sum to a third variable.
const PASSES: usize = 3;

/// Ranges of the first `count` variables that contain every point where no polynomial is negative.
/// It sees intervals, balls, ellipsoids along the axes and simplices; other ranges are infinite.
pub(crate) fn extent(set: &[Enclosed], count: usize) -> Vec<Interval> {
    let mut ranges = vec![Interval::ENTIRE; count];
    for g in (0..PASSES).flat_map(|_| set) {
        for k in g.support().into_iter().filter(|&k| k < count) {
            let ([b, a], rest) = split(g, k);
            let c = Interval::point(upper_bound(rest, &ranges));
            // Now a·x² + b·x + c ≥ 0.
            let allowed = if a.hi < 0.0 {
                let vertex = -b / (a * 2.0);
                vertex + Interval::symmetric((vertex * vertex - c / a).sqrt_up())
            } else if a == Interval::ZERO && b.lo > 0.0 {
                Interval::new((-c / b).lo, f64::INFINITY)
            } else if a == Interval::ZERO && b.hi < 0.0 {
                Interval::new(f64::NEG_INFINITY, (-c / b).hi)
            } else {
                Interval::ENTIRE
            };
            ranges[k] = ranges[k].refine(allowed);
        }
    }
    ranges
}

/// Contains every value of a polynomial on a box. Variables beyond the box may be anything.
pub(crate) fn range_on_box(polynomial: &Enclosed, ranges: &[Interval]) -> Interval {
    let term = |(monomial, &coefficient): (&Monomial, &Interval)| {
        let factor =
            |k| power(ranges.get(k).copied().unwrap_or(Interval::ENTIRE), monomial.exponent(k));
        monomial.variables().map(factor).fold(coefficient, product)
    };
    polynomial.terms().map(term).sum()
}

/// The ends are multiplied as numbers, so that a half-line keeps its sign.
fn product(a: Interval, b: Interval) -> Interval {
    let corner = |x: f64, y: f64| match x * y {
        _ if x == 0.0 || y == 0.0 => Interval::ZERO,
        f64::INFINITY => Interval::new(f64::MAX, f64::INFINITY),
        f64::NEG_INFINITY => Interval::new(f64::NEG_INFINITY, f64::MIN),
        _ => Interval::point(x) * y,
    };
    corner(a.lo, b.lo).hull(corner(a.lo, b.hi)).hull(corner(a.hi, b.lo)).hull(corner(a.hi, b.hi))
}

fn power(x: Interval, exponent: u32) -> Interval {
    if exponent <= 1 {
        return if exponent == 0 { Interval::ONE } else { x };
    }
    let root = power(x, exponent / 2);
    let square = product(root, root).refine(Interval::new(0.0, f64::INFINITY));
    if exponent.is_multiple_of(2) { square } else { product(square, x) }
}

/// The coefficients of x and x² for one variable, and all the other terms.
fn split(polynomial: &Enclosed, variable: usize) -> ([Interval; 2], Enclosed) {
    let x = Monomial::variable(variable);
    let own = [x.clone(), x.times(&x)];
    let rest = polynomial.terms().filter(|term| !own.contains(term.0));
    (
        own.each_ref().map(|m| polynomial.coefficient(m)),
        rest.map(|(m, &c)| (m.clone(), c)).collect(),
    )
}

/// Each concave parabola counts as its peak, which is finite even where its variable is not.
fn upper_bound(mut polynomial: Enclosed, ranges: &[Interval]) -> f64 {
    for k in polynomial.support() {
        let ([b, a], rest) = split(&polynomial, k);
        if a.hi < 0.0 {
            polynomial = rest - Enclosed::constant(b * b / (a * 4.0));
        }
    }
    range_on_box(&polynomial, ranges).hi
}
