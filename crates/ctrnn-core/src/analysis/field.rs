//! A network with its inputs held, in floating point.

use ndarray::{Array1, Array2};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::error::check_vector;
use crate::interval::{Interval, Shape, Unit};
use crate::{Error, Network};

/// The time constants are kept apart, because equilibria do not depend on them.
#[derive(Clone, Debug)]
pub(super) struct Field {
    /// Its own time constants are all 1.
    pub network: Network,
    pub tau: Vec<f64>,
    pub inputs: Vec<f64>,
}

impl Field {
    pub fn new(network: &Network, inputs: Vec<f64>) -> Result<Self, Error> {
        check_vector("inputs", &inputs, network.inputs())?;
        let mut network = network.clone();
        let tau = std::mem::replace(&mut network.tau, vec![1.0; network.bias.len()]);
        Ok(Self { network, tau, inputs })
    }

    pub fn neurons(&self) -> usize {
        self.tau.len()
    }

    pub fn slowest(&self) -> f64 {
        super::linear::largest(&self.tau)
    }

    pub fn fastest(&self) -> f64 {
        self.tau.iter().copied().fold(f64::INFINITY, f64::min)
    }

    pub fn unit(&self, neuron: usize) -> Unit {
        Unit::new(self.network.activation, self.network.gain[neuron], self.network.bias[neuron])
    }

    /// τ·ẏ, unless the state has overflowed.
    pub fn imbalance(&self, state: &[f64]) -> Option<Array1<f64>> {
        self.network
            .derivative(state, &self.inputs)
            .ok()
            .filter(|rate| super::linear::is_finite(rate))
    }

    /// The derivative of the [`imbalance`](Self::imbalance) by the state.
    pub fn coupling(&self, state: &[f64]) -> Option<Array2<f64>> {
        self.network.jacobian(state).ok()
    }

    pub fn jacobian(&self, state: &[f64]) -> Option<Array2<f64>> {
        let mut jacobian = self.coupling(state)?;
        jacobian.rows_mut().into_iter().zip(&self.tau).for_each(|(mut row, &tau)| row /= tau);
        Some(jacobian)
    }

    /// Contains what a neuron receives from outside the network.
    pub fn drive(&self, neuron: usize) -> Interval {
        let inputs = self.network.input_weights.row(neuron);
        inputs.map(|(l, weight)| Interval::point(self.inputs[l]) * weight).sum::<Interval>()
            + self.network.drive[neuron]
    }

    /// Contains every equilibrium, and every orbit tends to it: outputs are bounded.
    pub fn bounds(&self) -> Vec<Interval> {
        let unit = self.unit(0);
        let outputs = Interval::new(0.0, 1.0) * unit.height + unit.offset;
        let received = |i| self.network.weights.row(i).map(|(_, weight)| outputs * weight);
        (0..self.neurons()).map(|i| received(i).sum::<Interval>() + self.drive(i)).collect()
    }

    /// The state to which random outputs would lead: in turn mild ones, and ones near their ends.
    pub fn random_state(&self, random: &mut ChaCha8Rng) -> Vec<f64> {
        let (unit, contrast) = (self.unit(0), random.random_range(0.0..2.5_f64).exp());
        let mut level = || crate::sigmoid(contrast * random.random_range(-1.0..1.0));
        let outputs: Vec<f64> =
            self.tau.iter().map(|_| unit.offset + unit.height * level()).collect();
        let state = (0..self.neurons()).map(|i| {
            let received = self.network.weights.row(i).map(|(j, weight)| weight * outputs[j]);
            self.network.total_drive(i, &self.inputs) + received.sum::<f64>()
        });
        state.collect()
    }

    /// A change in a neuron's state that is of moment: little where its output is steep, and in
    /// proportion to the distance from there. It is never above `extent`.
    pub fn scale(&self, neuron: usize, state: f64, extent: f64) -> f64 {
        let unit = self.unit(neuron);
        let steep = 2.0 / (unit.gain * unit.steepness).abs();
        (steep + (state + unit.bias).abs()).min(extent)
    }
}

/// About the state at which the shape of `unit` has this value, between 0 and 1.
pub(super) fn state_at_level(unit: &Unit, level: f64) -> f64 {
    let argument = if unit.shape == Shape::Ramp { level } else { (level / (1.0 - level)).ln() };
    state_at_argument(unit, argument)
}

pub(super) fn state_at_argument(unit: &Unit, argument: f64) -> f64 {
    argument / (unit.gain * unit.steepness) - unit.bias
}
