//! How far a sum of sigmoids is from a straight line.
//!
//! A multiplier's read-outs are huge and nearly cancel. Intervals would lose that, so the sigmoids'
//! Taylor coefficients are summed first.

use ctrnn_core::interval::Interval;

use crate::model::Unit;

/// Within this distance of the real axis, which is below 3π/4, |σ| is below `HEIGHT`, which is
/// above √2.
const STRIP: f64 = 2.35;
const HEIGHT: f64 = 1.42;
const MAX_DEGREE: usize = 24;
const MAX_PIECES: f64 = 32.0;

/// `weight`·`unit`(`slope`·ζ + `offset`), for a logistic unit.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub weight: f64,
    pub unit: Unit,
    pub slope: Interval,
    pub offset: Interval,
}

impl Term {
    /// How far the sigmoid's argument moves as ζ moves by `radius`.
    fn swing(&self, radius: f64) -> Interval {
        self.slope * radius * self.unit.gain * self.unit.steepness
    }

    fn value(&self, at: Interval) -> Interval {
        self.unit.output(self.slope * at + self.offset) * self.weight
    }
}

/// Contains Σ terms − `line`·ζ for every ζ in `range`.
pub(super) fn departure(terms: &[Term], line: f64, range: Interval) -> Interval {
    if !range.is_finite() {
        return Interval::ENTIRE;
    }
    let swings = terms.iter().map(|term| term.swing(range.radius()).magnitude());
    let pieces = (4.0 * swings.fold(0.0, f64::max) / STRIP).ceil().clamp(1.0, MAX_PIECES);
    let on_piece = |piece: Interval| {
        by_series(terms, line, piece).unwrap_or_else(|| {
            terms.iter().map(|term| term.value(piece)).sum::<Interval>() - piece * line
        })
    };
    range.split(pieces as usize).map(on_piece).reduce(Interval::hull).unwrap_or(Interval::ENTIRE)
}

/// The same from the series in t, where ζ = centre + radius·t, if that converges fast enough.
fn by_series(terms: &[Term], line: f64, range: Interval) -> Option<Interval> {
    let (centre, radius) = (range.centre(), range.radius());
    let mut sum = [Interval::ZERO; MAX_DEGREE + 1];
    sum[0] = Interval::point(centre) * -line;
    sum[1] = Interval::point(radius) * -line;
    for term in terms {
        let (unit, swing) = (&term.unit, term.swing(radius));
        let ratio = (swing / STRIP).magnitude();
        if ratio > 0.75 {
            return None;
        }
        let scale = Interval::point(term.weight) * unit.height;
        let at_centre = unit.shape.value(unit.argument(term.slope * centre + term.offset));
        let mut series = [at_centre; MAX_DEGREE + 1];
        // By Cauchy's estimate coefficient k is below HEIGHT·ratioᵏ, and `tail` sums those left out.
        let mut tail = Interval::point(HEIGHT) * ratio / (Interval::ONE - ratio);
        let mut degree = 0;
        while degree < MAX_DEGREE && tail.hi > f64::EPSILON {
            // σ′ = σ − σ² gives each coefficient from those before it.
            let square: Interval = (0..=degree).map(|k| series[k] * series[degree - k]).sum();
            series[degree + 1] = swing * (series[degree] - square) / (degree + 1) as f64;
            (degree, tail) = (degree + 1, tail * ratio);
        }
        (0..=degree).for_each(|k| sum[k] += series[k] * scale);
        sum[0] += Interval::symmetric(tail.hi) * scale + Interval::point(unit.offset) * term.weight;
    }
    let power = |k: usize| match k {
        0 => Interval::ONE,
        _ if k.is_multiple_of(2) => Interval::new(0.0, 1.0),
        _ => Interval::symmetric(1.0),
    };
    Some(sum.into_iter().enumerate().map(|(k, coefficient)| coefficient * power(k)).sum())
}

#[cfg(test)]
mod tests {
    use ctrnn_core::Activation;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_departure_is_enclosed(
            numbers in prop::collection::vec([-3.0..3.0f64, -2.0..2.0, -2.0..2.0, -2.0..2.0], 1..4),
            line in -1.0..1.0f64,
            reach in -3.0..3.0f64,
        ) {
            let term = |&[weight, gain, slope, offset]: &[f64; 4]| {
                let unit = Unit::new(Activation::Tanh, gain, 0.3);
                Term { weight, unit, slope: slope.into(), offset: offset.into() }
            };
            let range = Interval::symmetric(10f64.powf(reach)) + 0.2;
            let found = departure(&numbers.iter().map(term).collect::<Vec<_>>(), line, range);
            for at in range.split(200).map(|piece| piece.lo).chain([range.hi]) {
                let value = |&[w, g, m, o]: &[f64; 4]| w * (g * (m * at + o + 0.3)).tanh();
                let exact = numbers.iter().map(value).sum::<f64>() - line * at;
                prop_assert!((found + Interval::symmetric(1e-12)).contains(exact.into()));
            }
        }
    }
}
