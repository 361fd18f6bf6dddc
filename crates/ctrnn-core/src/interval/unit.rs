//! Enclosures of a neuron's output function, and of the difference between two of them.

use super::Interval;
use crate::Activation;

const UNIT_RANGE: Interval = Interval { lo: 0.0, hi: 1.0 };

/// A function s that rises from 0 to 1. Every activation is one of these, scaled and shifted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Shape {
    /// 1/(1 + e^(−x))
    Logistic,
    /// x held within [0, 1]
    Ramp,
}

impl Shape {
    /// Contains its value at every point of `x`.
    pub fn value(self, x: Interval) -> Interval {
        match self {
            Self::Logistic => (Interval::ONE / ((-x).exp() + 1.0)).refine(UNIT_RANGE),
            Self::Ramp => Interval::new(x.lo.clamp(0.0, 1.0), x.hi.clamp(0.0, 1.0)),
        }
    }

    /// Contains the slope of every chord between two points of `x`.
    pub fn slope(self, x: Interval) -> Interval {
        match self {
            Self::Logistic => {
                // The slope is even, and falls away from 0.
                let at = |distance: f64| {
                    let decay = Interval::point(-distance.min(f64::MAX)).exp();
                    decay / ((decay + 1.0) * (decay + 1.0))
                };
                let nearest = x.lo.max(-x.hi).max(0.0);
                Interval::new(at(x.magnitude()).lo.max(0.0), at(nearest).hi.min(0.25))
            }
            Self::Ramp if UNIT_RANGE.contains(x) => Interval::ONE,
            Self::Ramp if x.hi <= 0.0 || x.lo >= 1.0 => Interval::ZERO,
            Self::Ramp => UNIT_RANGE,
        }
    }

    /// A bound on the second and third derivatives over `x`, unless there is a corner in it.
    pub fn curvature(self, x: Interval) -> Option<f64> {
        let slope = self.slope(x);
        match self {
            // σ″ = σ′·(1 − 2σ) and σ‴ = σ′·(1 − 6σ′), and neither factor exceeds 1 in size.
            Self::Logistic => Some(slope.hi),
            Self::Ramp => (slope.lo == slope.hi).then_some(0.0),
        }
    }
}

/// A neuron's output as a function of its state: height·s(steepness·gain·(y + bias)) + offset.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Unit {
    /// The function s.
    pub shape: Shape,
    /// What multiplies s.
    pub height: f64,
    /// What is added to the output.
    pub offset: f64,
    /// The activation's own factor on the argument.
    pub steepness: f64,
    /// The neuron's gain.
    pub gain: f64,
    /// The neuron's bias.
    pub bias: f64,
}

impl Unit {
    /// The output function of a neuron with this gain and bias.
    pub fn new(activation: Activation, gain: f64, bias: f64) -> Self {
        let (shape, [height, offset, steepness]) = match activation.as_sigmoid() {
            Some(numbers) => (Shape::Logistic, numbers),
            None => (Shape::Ramp, [1.0, 0.0, 1.0]),
        };
        Self { shape, height, offset, steepness, gain, bias }
    }

    /// What the shape is applied to.
    pub fn argument(&self, state: Interval) -> Interval {
        (state + self.bias) * self.gain * self.steepness
    }

    /// Contains the output at each of these states.
    pub fn output(&self, state: Interval) -> Interval {
        self.shape.value(self.argument(state)) * self.height + self.offset
    }

    /// Contains the slope of every chord of the output between two of these states.
    pub fn slope(&self, state: Interval) -> Interval {
        self.shape.slope(self.argument(state)) * self.height * self.gain * self.steepness
    }

    /// This unit's argument at `state` minus the other's at `state − difference`, arranged so
    /// that equal parameters cancel exactly.
    pub fn argument_gap(&self, other: &Self, state: Interval, difference: Interval) -> Interval {
        let gain_gap = (Interval::point(self.gain) - other.gain) * self.steepness
            + (Interval::point(self.steepness) - other.steepness) * other.gain;
        let shift = difference + (Interval::point(self.bias) - other.bias);
        gain_gap * (state + self.bias) + shift * other.gain * other.steepness
    }

    /// This unit's output at a state in `mine` minus the other's at a state in `theirs`, where
    /// the first state minus the second lies in `difference`.
    pub fn output_gap(
        &self,
        other: &Self,
        mine: Interval,
        theirs: Interval,
        difference: Interval,
    ) -> Interval {
        let separately = self.output(mine) - other.output(theirs);
        if self.shape != other.shape {
            return separately;
        }
        let argument = self.argument(mine);
        let slope = self.shape.slope(argument.hull(other.argument(theirs)));
        let by_mean_value = slope * self.argument_gap(other, mine, difference) * other.height
            + self.shape.value(argument) * (Interval::point(self.height) - other.height)
            + (Interval::point(self.offset) - other.offset);
        separately.refine(by_mean_value)
    }
}
