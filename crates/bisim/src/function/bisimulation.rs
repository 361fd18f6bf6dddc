//! A bisimulation function that the checker has accepted.

use ctrnn_core::interval::Interval;

use super::{Coordinate, Proof};
use crate::Flaw;
use crate::check::envelope::Levels;
use crate::check::joint::Couple;
use crate::poly::Polynomial;

/// A function of two systems' states that is at least the distance between their outputs, and never
/// rises as they run. Only the checker makes one.
#[derive(Clone, Debug)]
pub struct Bisimulation {
    proof: Proof,
    states_of_a: usize,
    /// The domain is where each confining function is below its ceiling, within the cube.
    ceilings: Vec<f64>,
    levels: Levels,
    delta: f64,
    pub(super) simulated: Option<f64>,
}

impl Bisimulation {
    pub(super) fn checked(couple: &Couple, proof: Proof) -> Result<Self, Flaw> {
        let joint = couple.joint(&proof.coordinates)?;
        let confined = joint.confined(&proof.confinement)?;
        let ceilings = confined.iter().map(|levels| (Interval::ONE + levels.margin).lo).collect();
        let levels = joint.levels(&proof.distance, &[joint.squared_distance_in(proof.unit)])?;
        let delta = (Interval::point(levels.peak().sqrt_up()) * proof.unit).hi;
        if !(proof.unit > 0.0 && delta.is_finite()) {
            return Err(Flaw::Malformed("the bound on the distance"));
        }
        Ok(Self { proof, states_of_a: couple.sizes()[0], ceilings, levels, delta, simulated: None })
    }

    /// The proved bound on the distance between the outputs, from the starts and for all time.
    pub fn delta(&self) -> f64 {
        self.delta
    }

    /// The largest distance in the search's trial runs, which is not proved. The truth lies between
    /// it and δ. There is none after a mere [`check`](super::check).
    pub fn simulated(&self) -> Option<f64> {
        self.simulated
    }

    /// The function at a state of A and a state of B: a bound on their distance from then on,
    /// evaluated in floating point. It is ∞ outside the region that the proof covers, which no run
    /// leaves, and for states of the wrong length.
    pub fn evaluate(&self, a: &[f64], b: &[f64]) -> f64 {
        if a.len() != self.states_of_a || a.len() + b.len() != self.proof.coordinates.len() {
            return f64::INFINITY;
        }
        let states = [a, b].concat();
        let z: Vec<_> = self.coordinates().iter().map(|z| z.evaluate(&states)).collect();
        let is_inside = z.iter().all(|z| z.abs() <= 1.0)
            && self
                .proof
                .confinement
                .iter()
                .zip(&self.ceilings)
                .all(|(w, &top)| w.function.evaluate(&z) < top);
        if is_inside { self.root(self.proof.distance.function.evaluate(&z)) } else { f64::INFINITY }
    }

    /// The polynomial p for which the function is max(√p, [`floor`](Self::floor)), in the states of A
    /// and then those of B. Multiplying it out loses digits that [`evaluate`](Self::evaluate) keeps.
    pub fn polynomial(&self) -> Polynomial {
        let scaled = (&self.proof.distance.function - self.levels.margin) * self.proof.unit.powi(2);
        scaled.substitute(&self.coordinates())
    }

    /// The function's least value. Where √p is above it, p falls.
    pub fn floor(&self) -> f64 {
        self.root(self.levels.floor)
    }

    /// The degree of the [`polynomial`](Self::polynomial).
    pub fn degree(&self) -> u32 {
        self.proof.distance.function.degree()
    }

    /// The evidence, which serde can write and [`check`](super::check) can read.
    pub fn proof(&self) -> &Proof {
        &self.proof
    }

    fn root(&self, value: f64) -> f64 {
        (value.max(self.levels.floor) - self.levels.margin).max(0.0).sqrt() * self.proof.unit
    }

    fn coordinates(&self) -> Vec<Polynomial> {
        let coordinate = |(k, &Coordinate { axis, is_difference }): (usize, &Coordinate)| {
            let state = Polynomial::variable(k);
            let quantity = if is_difference {
                Polynomial::variable(k - self.states_of_a) - state
            } else {
                state
            };
            axis.coordinate(0).substitute(&[quantity])
        };
        self.proof.coordinates.iter().enumerate().map(coordinate).collect()
    }
}
