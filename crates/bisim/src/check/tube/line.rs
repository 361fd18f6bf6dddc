//! Straight lines that enclose an activation's shape, or its slope, over a range.

use ctrnn_core::interval::Interval;

use crate::model::Shape;

const MAX_PIECES: usize = 16;

/// Over some range, a function of x lies in `value` + `slope`·(x − `at`).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub at: f64,
    pub slope: f64,
    pub value: Interval,
}

/// The logistic function p and its slope q = p·(1 − p), at a point or over a piece.
#[derive(Clone, Copy)]
struct Sample {
    x: Interval,
    p: Interval,
    q: Interval,
}

impl Sample {
    fn at(x: f64) -> Self {
        let p = Shape::Logistic.value(x.into());
        Self { x: x.into(), p, q: p * (Interval::ONE - p) }
    }

    /// p only rises, and q has its one peak at 0.
    fn until(self, end: Self) -> Self {
        let (x, q) = (self.x.hull(end.x), self.q.hull(end.q));
        let q = if x.contains(Interval::ZERO) { q.hull(0.25.into()) } else { q };
        Self { x, p: self.p.hull(end.p), q }
    }
}

impl Line {
    pub fn level(value: Interval) -> Self {
        Self { at: 0.0, slope: 0.0, value }
    }

    /// Encloses the shape over a finite range.
    pub fn of_value(shape: Shape, x: Interval) -> Self {
        match shape {
            Shape::Logistic => Self::fit(x, |s| s.p, |s| s.q * (Interval::ONE - s.p * 2.0)),
            Shape::Ramp => {
                let value = |x: f64| shape.value(x.into());
                let line = Self::chord(x, value(x.lo), value(x.hi));
                // The ramp is straight between its corners.
                let places = [x.lo, x.hi, 0.0, 1.0].map(|place| place.clamp(x.lo, x.hi));
                let misses = places.map(|place| line.miss(place.into(), value(place)));
                Self { value: misses.into_iter().fold(misses[0], Interval::hull), ..line }
            }
        }
    }

    /// Encloses the shape's slope, wherever it has one in a finite range.
    pub fn of_slope(shape: Shape, x: Interval) -> Self {
        match shape {
            Shape::Logistic => Self::fit(x, |s| s.q, |s| s.q * (Interval::ONE - s.q * 6.0)),
            Shape::Ramp => Self::level(shape.slope(x)),
        }
    }

    /// A line with about the slope of the chord, whose `value` is yet to be found.
    fn chord(x: Interval, first: Interval, last: Interval) -> Self {
        let slope = (last.centre() - first.centre()) / x.width().max(1e-12);
        Self { at: x.centre(), slope, value: Interval::ENTIRE }
    }

    fn miss(&self, x: Interval, value: Interval) -> Interval {
        value - (x - self.at) * self.slope
    }

    /// On a piece of width w, a function is its chord minus [0, w²/8] times its second derivative.
    fn fit(x: Interval, value: fn(Sample) -> Interval, bend: fn(Sample) -> Interval) -> Self {
        let (first, last) = (Sample::at(x.lo), Sample::at(x.hi));
        let line = Self::chord(x, value(first), value(last));
        let miss = |sample: Sample| line.miss(sample.x, value(sample));
        let pieces = ((3.0 * x.width().sqrt()).ceil() as usize).clamp(1, MAX_PIECES);
        let (mut left, mut misses) = (first, miss(first));
        for piece in x.split(pieces) {
            let right = if piece.hi == x.hi { last } else { Sample::at(piece.hi) };
            let (whole, width) = (left.until(right), right.x - left.x);
            let sag = (width * width * 0.125).hull(Interval::ZERO) * bend(whole);
            misses = misses.hull((miss(left).hull(miss(right)) - sag).refine(miss(whole)));
            left = right;
        }
        Self { value: misses, ..line }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn lines_enclose_their_functions(lo in -12.0..8.0, size in -8.0..5.0_f64) {
            let x = Interval::new(lo, lo + size.exp());
            let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
            let cases: [(Line, &dyn Fn(f64) -> f64); 3] = [
                (Line::of_value(Shape::Logistic, x), &logistic),
                (Line::of_slope(Shape::Logistic, x), &|x| logistic(x) * logistic(-x)),
                (Line::of_value(Shape::Ramp, x), &|x| x.clamp(0.0, 1.0)),
            ];
            for (line, function) in cases {
                for piece in x.split(200) {
                    let miss = function(piece.hi) - line.slope * (piece.hi - line.at);
                    prop_assert!((line.value + Interval::symmetric(1e-15)).contains(miss.into()));
                }
            }
        }
    }
}
