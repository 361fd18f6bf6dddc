//! What an envelope shows about two polynomial systems.

use ctrnn_core::interval::Interval;

use super::barrier::lower_bound;
use super::chart::{Enclosed, enclose};
use super::enclosure::range_on_cube;
use super::joint::{Joint, admit};
use crate::Flaw;
use crate::function::Envelope;
use crate::poly::Polynomial;

/// On the cube, V ≥ each target + `margin` and V̇ ≤ rate·(`floor` − V); at the starts, V ≤ `start`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    pub margin: f64,
    pub floor: f64,
    pub start: f64,
}

impl Levels {
    /// No target exceeds this while the states are in the cube.
    pub fn peak(self) -> Interval {
        Interval::point(self.floor.max(self.start)) - self.margin
    }
}

/// The set [−1, 1]ⁿ, whose coefficients are exact.
pub(crate) fn cube(dimension: usize) -> Vec<Polynomial> {
    (0..dimension).map(|k| Polynomial::variable(k).within(-1.0..=1.0)).collect()
}

impl Joint {
    pub fn squared_coordinates(&self) -> Vec<Enclosed> {
        (0..self.flow.len()).map(|k| enclose(&Polynomial::variable(k).pow(2))).collect()
    }

    pub fn squared_distance_in(&self, unit: f64) -> Enclosed {
        self.squared_distance.map(|&c| c / unit / unit)
    }

    /// The levels of envelopes that share out the z² in order. With each peak below 1, the states
    /// start in the cube and there is no first moment at which they reach its boundary.
    pub fn confined(&self, envelopes: &[Envelope]) -> Result<Vec<Levels>, Flaw> {
        let is_inside = |z| Interval::symmetric(1.0).contains(range_on_cube(z));
        let covered: usize = envelopes.iter().map(|envelope| envelope.above.len()).sum();
        if covered != self.flow.len()
            || !self.starts.iter().flat_map(|family| &family.0).all(is_inside)
        {
            return Err(Flaw::Malformed("the region around the starts"));
        }
        let mut squares = self.squared_coordinates().into_iter();
        let confine = |envelope: &Envelope| {
            let targets: Vec<_> = squares.by_ref().take(envelope.above.len()).collect();
            let levels = self.levels(envelope, &targets)?;
            match levels.peak().hi {
                shown if shown < 1.0 => Ok(levels),
                shown => Err(Flaw::Undischarged { assumed: 1.0, shown }),
            }
        };
        envelopes.iter().map(confine).collect()
    }

    pub fn levels(&self, envelope: &Envelope, targets: &[Enclosed]) -> Result<Levels, Flaw> {
        let Envelope { function, rate, above, at_starts, decrease } = envelope;
        let states = self.flow.len();
        let is_valid = admit(states, function.degree()).is_ok()
            && function.support().last().is_none_or(|&last| last < states)
            && (rate.is_finite() && *rate > 0.0)
            && (above.len(), at_starts.len()) == (targets.len(), self.starts.len());
        if !is_valid {
            return Err(Flaw::Malformed("an envelope"));
        }
        let least = |p, dimension, why| {
            lower_bound(p, &Vec::from_iter(cube(dimension).iter().map(enclose)), why, dimension)
        };
        let v = enclose(function);
        let ahead = &v + v.derivative_along(&self.flow).map(|&c| c / *rate);
        let floor = -least(-ahead, self.variables, decrease)?;
        let mut levels = Levels { margin: f64::INFINITY, floor, start: f64::NEG_INFINITY };
        for (target, why) in targets.iter().zip(above) {
            levels.margin = levels.margin.min(least(&v - target, states, why)?);
        }
        for ((start, dimension), why) in self.starts.iter().zip(at_starts) {
            levels.start = levels.start.max(-least(-v.substitute(start), *dimension, why)?);
        }
        Ok(levels)
    }
}
