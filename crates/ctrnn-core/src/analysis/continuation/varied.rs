//! A network with one parameter free.

use ndarray::{Array1, Array2};

use crate::analysis::path::Family;
use crate::analysis::{Field, Parameter};

/// A varied bias is counted into its neuron's state, where it acts as a drive. The steep part of
/// the output then stays in one place, however far the bias goes.
pub(super) struct Varied {
    pub field: Field,
    pub parameter: Parameter,
    pub low: f64,
    pub high: f64,
    /// How far each state can range.
    extents: Vec<f64>,
}

impl Varied {
    pub fn new(field: Field, parameter: Parameter, low: f64, high: f64) -> Self {
        let mut varied = Self { field, parameter, low, high, extents: Vec::new() };
        let ends = varied.at(low).bounds().into_iter().zip(varied.at(high).bounds());
        let extents = ends.map(|(first, last)| first.hull(last));
        varied.extents =
            extents.map(|all| all.width().max(1e-3 * (1.0 + all.magnitude()))).collect();
        varied
    }

    pub fn at(&self, value: f64) -> Field {
        let mut field = self.field.clone();
        match self.parameter {
            Parameter::Bias(i) => {
                field.network.bias[i] = 0.0;
                field.network.drive[i] += value;
            }
            // A step may overshoot the range, and a time constant must stay above 0.
            Parameter::Tau(_) => self.parameter.set(&mut field, value.max(self.low)),
            _ => self.parameter.set(&mut field, value),
        }
        field
    }

    /// Turns a state of [`at`](Self::at) into the real network's.
    pub fn restore(&self, state: &mut Array1<f64>, value: f64) {
        if let Parameter::Bias(i) = self.parameter {
            state[i] -= value;
        }
    }

    /// The derivative of τ·ẏ by the parameter.
    fn sensitivity(&self, field: &Field, state: &[f64]) -> Array1<f64> {
        let network = &field.network;
        let shifted = |j: usize| state[j] + network.bias[j];
        let argument = |j: usize| network.gain[j] * shifted(j);
        Array1::from_shape_fn(field.neurons(), |row| match self.parameter {
            Parameter::Weight(i, j) if row == i => network.activation.apply(argument(j)),
            Parameter::InputWeight(i, l) if row == i => field.inputs[l],
            Parameter::Drive(i) | Parameter::Bias(i) if row == i => 1.0,
            Parameter::Gain(j) => {
                network.weights.get(row, j) * network.activation.slope(argument(j)) * shifted(j)
            }
            Parameter::Input(l) => network.input_weights.get(row, l),
            _ => 0.0,
        })
    }
}

impl Family for Varied {
    fn linearise(
        &self,
        state: &[f64],
        value: f64,
    ) -> Option<(Array1<f64>, Array2<f64>, Array1<f64>)> {
        let field = self.at(value);
        Some((field.imbalance(state)?, field.coupling(state)?, self.sensitivity(&field, state)))
    }

    fn drift(&self, state: &[f64], value: f64, neuron: usize) -> f64 {
        let is_own_gain = self.parameter == Parameter::Gain(neuron);
        if is_own_gain { (state[neuron] + self.field.network.bias[neuron]) / value } else { 0.0 }
    }

    fn scales(&self, state: &[f64], value: f64) -> Array1<f64> {
        let field = self.at(value);
        // These change a neuron's steepness or its speed, and a step must not jump over that.
        let unit = (0.25 * (self.high - self.low)).min(match self.parameter {
            Parameter::Gain(i) => value.abs() + 2.0 / (state[i] + field.network.bias[i]).abs(),
            Parameter::Tau(_) => value.max(self.low),
            _ => f64::INFINITY,
        });
        let scales = state.iter().zip(&self.extents).enumerate();
        scales.map(|(i, (&y, &extent))| field.scale(i, y, extent)).chain([unit]).collect()
    }
}
