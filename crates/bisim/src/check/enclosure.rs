//! Polynomials that are provably close to an activation's shape on an interval.

use std::f64::consts::PI;

use ctrnn_core::interval::Interval;

use crate::model::Shape;
use crate::poly::{Monomial, Polynomial};

/// The error is measured at this many steps across [−1, 1]; a power of two keeps them exact.
const STEPS: u32 = 1024;

/// s(x) = P(t) + error(t) for t = (x − centre)/radius in [−1, 1].
pub(crate) struct Enclosure {
    centre: f64,
    radius: f64,
    polynomial: Polynomial<Interval>,
    /// At least |error|.
    pub error: f64,
    /// At least the slope of the error by x; infinite if s has a corner.
    pub slope_error: f64,
}

impl Enclosure {
    pub fn new(shape: Shape, range: Interval, degree: u32) -> Self {
        // Any radius is sound if it covers the range; a tiny one would magnify roundings.
        let (centre, radius) = (range.centre(), range.radius().max(1e-6));
        let argument = |t: Interval| t * radius + centre;
        let polynomial = interpolate(|t| shape.value(argument(t.into())).centre(), degree)
            .map(|&coefficient| Interval::point(coefficient));
        let first = polynomial.derivative(0);
        let second = first.derivative(0);
        let mut error = worst_at_steps(&polynomial, |t| shape.value(argument(t)));

        // Between steps of width h, a function leaves its chord by at most h²/8 times its second
        // derivative, or by h/2 times its first.
        let step = 2.0 / f64::from(STEPS);
        let bulge = |of_shape: Interval, of_polynomial: &Polynomial<Interval>| {
            (of_shape + magnitude_on_cube(of_polynomial)) * (step * step / 8.0)
        };
        let slope_error = match shape.curvature(argument(Interval::symmetric(1.0))) {
            Some(curvature) => {
                let bend = Interval::point(curvature) * radius * radius;
                error += bulge(bend, &second);
                let at_steps = worst_at_steps(&first, |t| shape.slope(argument(t)) * radius);
                ((at_steps + bulge(bend * radius, &second.derivative(0))) / radius).hi
            }
            None => {
                error += bulge(Interval::ZERO, &second) + Interval::point(radius) * (step / 2.0);
                f64::INFINITY
            }
        };
        Self { centre, radius, polynomial, error: error.hi, slope_error }
    }

    /// P, as a function of whatever the argument x depends on.
    pub fn of(&self, argument: &Polynomial<Interval>) -> Polynomial<Interval> {
        let scale = Polynomial::constant(Interval::ONE / self.radius);
        self.polynomial.substitute(&[(argument - self.centre) * scale])
    }
}

/// Contains every value of a polynomial while each variable is within [−1, 1].
pub(crate) fn range_on_cube(polynomial: &Polynomial<Interval>) -> Interval {
    let term = |(monomial, &coefficient): (&Monomial, &Interval)| match monomial.degree() {
        0 => coefficient,
        _ => Interval::symmetric(coefficient.magnitude()),
    };
    polynomial.terms().map(term).sum()
}

fn magnitude_on_cube(polynomial: &Polynomial<Interval>) -> f64 {
    range_on_cube(polynomial).magnitude()
}

fn worst_at_steps(polynomial: &Polynomial<Interval>, f: impl Fn(Interval) -> Interval) -> Interval {
    let coefficient = |power| polynomial.coefficient(&vec![power].into());
    let highest_first: Vec<_> = (0..=polynomial.degree()).rev().map(coefficient).collect();
    let error = |k: u32| {
        let t = f64::from(2 * k) / f64::from(STEPS) - 1.0;
        (f(t.into()) - highest_first.iter().fold(Interval::ZERO, |sum, &c| sum * t + c)).magnitude()
    };
    (0..=STEPS).map(error).fold(0.0, f64::max).into()
}

/// The Chebyshev series of `f` on [−1, 1], cut at `degree`. Its accuracy is measured afterwards,
/// so nothing here needs to be exact.
fn interpolate(f: impl Fn(f64) -> f64, degree: u32) -> Polynomial {
    const NODES: u32 = 128;
    let angles = (0..NODES).map(|k| PI * (f64::from(k) + 0.5) / f64::from(NODES));
    let samples: Vec<_> = angles.map(|angle| (angle, f(pxfm::f_cos(angle)))).collect();
    let t = Polynomial::variable(0);
    let (mut previous, mut chebyshev) = (t.clone(), Polynomial::constant(1.0));
    let mut series = Polynomial::default();
    for order in 0..=degree {
        let projection =
            |&(angle, value): &(f64, f64)| value * pxfm::f_cos(f64::from(order) * angle);
        let weight = if order == 0 { 1.0 } else { 2.0 } / f64::from(NODES);
        series += weight * samples.iter().map(projection).sum::<f64>() * &chebyshev;
        let next = 2.0 * &t * &chebyshev - previous;
        (previous, chebyshev) = (chebyshev, next);
    }
    series
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// The largest error, and the largest slope of the error, on a grid finer than the proof's.
    fn measure(enclosure: &Enclosure, f: fn(f64) -> f64) -> (f64, f64) {
        const POINTS: u32 = 5003;
        let p = enclosure.polynomial.map(|c| c.centre());
        let error = |k| {
            let t = f64::from(2 * k) / f64::from(POINTS) - 1.0;
            f(enclosure.centre + enclosure.radius * t) - p.evaluate(&[t])
        };
        let errors: Vec<_> = (0..=POINTS).map(error).collect();
        let jump = errors.windows(2).map(|e| (e[1] - e[0]).abs()).fold(0.0, f64::max);
        let spacing = 2.0 * enclosure.radius / f64::from(POINTS);
        (errors.iter().map(|e| e.abs()).fold(0.0, f64::max), (jump - 1e-13) / spacing)
    }

    fn logistic(x: f64) -> f64 {
        1.0 / (1.0 + (-x).exp())
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(40))]
        #[test]
        fn errors_are_bounded(lo in -30.0..10.0, width in 0.01..60.0, degree in 1..12u32) {
            let ramp: fn(f64) -> f64 = |x| x.clamp(0.0, 1.0);
            for (shape, f) in [(Shape::Ramp, ramp), (Shape::Logistic, logistic)] {
                let enclosure = Enclosure::new(shape, Interval::new(lo, lo + width), degree);
                let (error, slope) = measure(&enclosure, f);
                prop_assert!(error <= enclosure.error + 1e-14);
                prop_assert!(slope <= enclosure.slope_error);
            }
        }
    }

    #[test]
    fn the_bounds_are_tight() {
        let enclosure = Enclosure::new(Shape::Logistic, Interval::new(-5.0, 6.0), 7);
        let (error, slope) = measure(&enclosure, logistic);
        assert!(error < 0.01 && enclosure.error < 1.05 * error);
        assert!(enclosure.slope_error < 1.05 * slope);
    }
}
