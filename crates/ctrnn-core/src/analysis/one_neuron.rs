//! The folds and the cusp of one self-connected neuron, in closed form.

use super::field::state_at_argument;
use crate::interval::{Shape, Unit};
use crate::{Activation, Error, Network, Place};

/// The neuron τ·ẏ = −y + w·φ(g·(y + b)) + I, for every self-weight w and drive I.
///
/// ```
/// let neuron = ctrnn_core::analysis::OneNeuron::logistic(0.0)?;
/// let cusp = neuron.cusp();
/// assert_eq!((cusp.drive, cusp.weight), (-2.0, 4.0));
/// let [low, high] = neuron.folds(5.0).unwrap();
/// assert!((low.drive + 2.655610339).abs() < 1e-9 && (high.drive + 2.344389661).abs() < 1e-9);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OneNeuron(Unit);

/// Where two equilibria of one neuron meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fold {
    /// The self-weight w.
    pub weight: f64,
    /// I: the drive, with whatever the inputs add.
    pub drive: f64,
    /// The state at which they meet.
    pub state: f64,
}

impl OneNeuron {
    /// With the logistic function and a gain of 1.
    pub fn logistic(bias: f64) -> Result<Self, Error> {
        Place::Field("bias").check_finite(bias)?;
        Ok(Self(Unit::new(Activation::Logistic, 1.0, bias)))
    }

    /// With the activation, gain and bias of one neuron of a network.
    pub fn of(network: &Network, neuron: usize) -> Result<Self, Error> {
        network.check_neuron(neuron)?;
        let this = Self(Unit::new(network.activation, network.gain[neuron], network.bias[neuron]));
        if this.steepest().is_normal() {
            Ok(this)
        } else {
            Err(Error::Setting("the neuron's output is a constant or a step, so it has no cusp"))
        }
    }

    /// Where the two folds meet. With a self-weight nearer 0 there is always one equilibrium.
    /// A saturated-linear neuron has a whole segment of equilibria there, with this middle.
    pub fn cusp(&self) -> Fold {
        let middle = if self.0.shape == Shape::Ramp { 0.5 } else { 0.0 };
        self.fold(self.steepest().recip(), middle, 0.5)
    }

    /// The folds at this self-weight, the lower drive first: between them there are three
    /// equilibria. A weight short of the cusp's, or not finite, has none.
    pub fn folds(&self, weight: f64) -> Option<[Fold; 2]> {
        let excess = weight * self.steepest();
        (excess >= 1.0 && excess.is_finite()).then_some(())?;
        let mut folds = if self.0.shape == Shape::Ramp {
            [0.0, 1.0].map(|corner| self.fold(weight, corner, corner))
        } else {
            // σ′(x) = 1/(4·excess) where cosh(x/2) = √excess.
            let argument = 2.0 * (excess - 1.0).sqrt().asinh();
            [-argument, argument].map(|x| self.fold(weight, x, crate::sigmoid(x)))
        };
        folds.sort_by(|a, b| a.drive.total_cmp(&b.drive));
        Some(folds)
    }

    fn steepest(&self) -> f64 {
        let Unit { shape, height, steepness, gain, .. } = self.0;
        height * steepness * gain * if shape == Shape::Ramp { 1.0 } else { 0.25 }
    }

    fn fold(&self, weight: f64, argument: f64, level: f64) -> Fold {
        let state = state_at_argument(&self.0, argument);
        Fold { weight, state, drive: state - weight * (self.0.height * level + self.0.offset) }
    }
}
