//! The equilibrium equations y = W·o(y) + c, over boxes of states.

use crate::analysis::Field;
use crate::analysis::field::state_at_argument;
use crate::interval::{Interval, Shape, Unit};

pub(super) struct Equations<'a> {
    pub field: &'a Field,
    pub units: Vec<Unit>,
    pub drive: Vec<Interval>,
    pub self_weights: Vec<f64>,
    /// The sum of the sizes of each neuron's outgoing weights.
    pub influence: Vec<f64>,
}

/// Over some states y, a neuron's output lies in `value` + `slope`·(y − `centre`).
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    pub centre: f64,
    pub value: Interval,
    pub slope: Interval,
}

impl<'a> Equations<'a> {
    pub fn new(field: &'a Field) -> Self {
        let (neurons, weights) = (0..field.neurons(), &field.network.weights);
        let mut influence = vec![0.0; field.neurons()];
        weights.entries().for_each(|(_, j, weight)| influence[j] += weight.abs());
        Self {
            field,
            units: neurons.clone().map(|i| field.unit(i)).collect(),
            drive: neurons.clone().map(|i| field.drive(i)).collect(),
            self_weights: neurons.map(|i| weights.get(i, i)).collect(),
            influence,
        }
    }

    pub fn neurons(&self) -> usize {
        self.units.len()
    }

    /// The weights into a neuron.
    pub fn row(&self, neuron: usize) -> impl Iterator<Item = (usize, f64)> {
        self.field.network.weights.row(neuron)
    }

    /// The weights into a neuron from the others.
    pub fn others(&self, neuron: usize) -> impl Iterator<Item = (usize, f64)> {
        self.row(neuron).filter(move |&(from, _)| from != neuron)
    }

    /// Contains all that a neuron receives, given the outputs.
    pub fn received(&self, neuron: usize, output: impl Fn(usize) -> Interval) -> Interval {
        self.row(neuron).map(|(j, weight)| output(j) * weight).sum::<Interval>()
            + self.drive[neuron]
    }

    /// Contains the slope of every chord of each output.
    pub fn slopes(&self, states: &[Interval]) -> Vec<Interval> {
        self.units.iter().zip(states).map(|(unit, &states)| unit.slope(states)).collect()
    }

    /// The least change in a state that counts.
    pub fn resolution(&self, neuron: usize, states: Interval) -> f64 {
        // Without a floor, a state near 0 would be resolved to ever more digits.
        let floor = (self.units[neuron].gain * self.units[neuron].steepness).abs().max(1.0).recip();
        f64::EPSILON * (states.magnitude() + floor)
    }

    /// About how much rounding blurs each equation, over the box that has these bands.
    pub fn noise(&self, states: &[Interval], bands: &[Band]) -> Vec<f64> {
        let blur = |j: usize| {
            let (unit, band) = (&self.units[j], &bands[j]);
            let reach = states[j].magnitude() + unit.bias.abs();
            band.value.magnitude() + unit.offset.abs() + band.slope.magnitude() * reach
        };
        let row = |i: usize| {
            let own = self.drive[i].magnitude();
            let size = self.row(i).fold(own, |sum, (j, weight)| sum + weight.abs() * blur(j));
            f64::EPSILON * size + self.drive[i].width() + self.resolution(i, states[i])
        };
        (0..self.neurons()).map(row).collect()
    }

    /// Whether a saturated-linear neuron that matters may be at a corner.
    pub fn is_at_corner(&self, neuron: usize, states: Interval) -> bool {
        let unit = &self.units[neuron];
        let holds = |corner| unit.argument(states).contains(Interval::point(corner));
        unit.shape == Shape::Ramp
            && self.influence[neuron] > 0.0
            && unit.gain != 0.0
            && (holds(0.0) || holds(1.0))
    }

    /// The states at which a saturated-linear neuron's output bends, to within rounding.
    pub fn corners(&self, neuron: usize) -> impl Iterator<Item = f64> {
        let unit = self.units[neuron];
        let corners = [0.0, 1.0].into_iter().filter(move |_| unit.shape == Shape::Ramp);
        corners.map(move |corner| state_at_argument(&unit, corner))
    }
}

impl Band {
    /// The mean value form: thin at the centre, with every chord's slope.
    pub fn of_slopes(unit: &Unit, states: Interval) -> Self {
        let centre = middle(states);
        Self { centre, value: unit.output(centre.into()), slope: unit.slope(states) }
    }

    /// The thinnest band along the chord between the ends.
    pub fn along_chord(unit: &Unit, states: Interval) -> Self {
        let (centre, x) = (middle(states), unit.argument(states));
        if !x.is_finite() {
            return Self { centre, value: unit.output(states), slope: Interval::ZERO };
        }
        let level = |at: f64| unit.shape.value(at.into());
        let (first, last) = (level(x.lo), level(x.hi));
        let slope = if x.width() > 1e-5 || unit.shape == Shape::Ramp && x.width() > 0.0 {
            (last.centre() - first.centre()) / x.width()
        } else {
            unit.shape.slope(x.lo.into()).lo
        };

        // The range of s(x) − slope·(x − origin).
        let at_centre = unit.argument(centre.into());
        let origin = middle(at_centre);
        let above = |level: Interval, at: f64| level - (Interval::point(at) - origin) * slope;
        let mut range = above(first, x.lo).hull(above(last, x.hi));
        let bends: &[f64] = if unit.shape == Shape::Ramp { &[0.0, 1.0] } else { &[0.0] };
        for &bend in bends.iter().filter(|&&bend| x.lo < bend && bend < x.hi) {
            range = range.hull(above(level(bend), bend));
        }
        if unit.shape == Shape::Logistic {
            // Each side of 0 is convex or concave, so lies between its ends and any tangent.
            let parallel = 2.0 * (0.25 / slope.max(1e-300) - 1.0).max(0.0).sqrt().asinh();
            for (lo, hi, sign) in [(x.lo, x.hi.min(0.0), -1.0), (x.lo.max(0.0), x.hi, 1.0)] {
                if lo < hi {
                    let at = (sign * parallel).clamp(lo, hi);
                    let tilt = unit.shape.slope(at.into()) - slope;
                    range = range.hull(above(level(at), at) + tilt * (Interval::new(lo, hi) - at));
                }
            }
        }
        Self {
            centre,
            value: (range + (at_centre - origin) * slope) * unit.height + unit.offset,
            slope: Interval::point(slope) * unit.height * unit.gain * unit.steepness,
        }
    }
}

/// A member near the middle of a finite interval.
pub(super) fn middle(interval: Interval) -> f64 {
    interval.centre().max(interval.lo).min(interval.hi)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Activation;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn bands_hold_the_output(
            kind in 0..4usize, gain in -3.0..3.0, bias in -3.0..3.0, lo in -8.0..8.0, size in -20.0..5.0_f64,
        ) {
            let sigmoid = Activation::Sigmoid { a: -1.5, b: 0.3, c: 0.7 };
            let kinds = [Activation::Logistic, Activation::Tanh, Activation::SaturatedLinear, sigmoid];
            let (unit, states) = (Unit::new(kinds[kind], gain, bias), Interval::new(lo, lo + size.exp()));
            for band in [Band::along_chord(&unit, states), Band::of_slopes(&unit, states)] {
                for state in states.split(64).map(|piece| Interval::point(piece.hi)) {
                    let held = band.value + band.slope * (state - band.centre);
                    prop_assert!(held.intersect(unit.output(state)).is_some());
                }
            }
        }
    }
}
