//! The model, on the heap.

mod builder;
mod conjugate;
mod lesion;
mod parameter;
mod random;
mod weights;

pub use builder::NetworkBuilder;
pub use conjugate::Conjugate;
use ndarray::{Array1, Array2, ArrayView1};
pub use parameter::Parameter;
pub use random::RandomNetworks;
pub use weights::Weights;

use crate::error::{check_limit, check_vector};
use crate::{Activation, Error, FixedNetwork, Place, Scalar, SteepRegion};

/// The most neurons, and the most inputs, that a network may have.
pub const MAX_NEURONS: usize = 5_000_000;
const MAX_DENSE_NEURONS: u64 = 20_000;

/// A continuous-time recurrent neural network with state y and inputs u:
///
/// ```text
/// tau[i]·ẏ[i] = −y[i] + Σ weights[i][j]·φ(gain[j]·(y[j] + bias[j])) + Σ input_weights[i][l]·u[l] + drive[i]
/// ```
///
/// A value of this type is always valid: its sizes agree, its numbers are finite and its time
/// constants are above 0.
///
/// ```
/// use ctrnn_core::{Network, ndarray::array};
///
/// let oscillator = Network::builder(array![[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
/// assert_eq!(oscillator.output(&[2.75, 1.75])?, array![0.5, 0.5]);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Network<T: Scalar = f64> {
    pub(crate) weights: Weights<T>,
    pub(crate) input_weights: Weights<T>,
    pub(crate) tau: Vec<T>,
    pub(crate) bias: Vec<T>,
    pub(crate) gain: Vec<T>,
    pub(crate) drive: Vec<T>,
    pub(crate) activation: Activation<T>,
}

impl<T: Scalar> Network<T> {
    /// A logistic network with these weights: time constants and gains of 1, and no biases, drive
    /// or inputs. Row i holds the weights into neuron i.
    pub fn new(weights: impl Into<Weights<T>>) -> Result<Self, Error> {
        Self::builder(weights).build()
    }

    /// Like [`new`](Self::new), with the other parts still to be set.
    pub fn builder(weights: impl Into<Weights<T>>) -> NetworkBuilder<T> {
        NetworkBuilder::new(weights.into())
    }

    /// A builder that starts from this network, to change some of its parts.
    ///
    /// ```
    /// let network = ctrnn_core::Network::new([[5.0]])?;
    /// let driven = network.to_builder().drive([-2.5]).build()?;
    /// assert_eq!(driven.weights(), network.weights());
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn to_builder(&self) -> NetworkBuilder<T> {
        NetworkBuilder(self.clone())
    }

    /// The number of neurons.
    pub fn neurons(&self) -> usize {
        self.tau.len()
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.input_weights.columns()
    }

    /// The weights between neurons.
    pub fn weights(&self) -> &Weights<T> {
        &self.weights
    }

    /// The weights from the inputs: a row a neuron, a column an input.
    pub fn input_weights(&self) -> &Weights<T> {
        &self.input_weights
    }

    /// The time constants.
    pub fn tau(&self) -> ArrayView1<'_, T> {
        (&self.tau).into()
    }

    /// The biases, which are added to the states.
    pub fn bias(&self) -> ArrayView1<'_, T> {
        (&self.bias).into()
    }

    /// The gains.
    pub fn gain(&self) -> ArrayView1<'_, T> {
        (&self.gain).into()
    }

    /// The constant input to each neuron.
    pub fn drive(&self) -> ArrayView1<'_, T> {
        (&self.drive).into()
    }

    /// The function φ.
    pub fn activation(&self) -> Activation<T> {
        self.activation
    }

    /// The neurons' outputs at `state`.
    pub fn output(&self, state: &[T]) -> Result<Array1<T>, Error> {
        check_vector("state", state, self.neurons())?;
        let mut output = state.to_vec();
        self.write_output(state, &mut output);
        Ok(output.into())
    }

    /// ẏ at `state` and `inputs`.
    ///
    /// ```
    /// let network = ctrnn_core::Network::builder([[4.0]]).tau([0.5]).build()?;
    /// assert_eq!(network.derivative(&[0.0], &[])?[0], 4.0);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn derivative(&self, state: &[T], inputs: &[T]) -> Result<Array1<T>, Error> {
        let output = self.output(state)?;
        check_vector("inputs", inputs, self.inputs())?;
        Ok(Array1::from_shape_fn(self.neurons(), |i| {
            let external = self.total_drive(i, inputs) - state[i];
            self.weights.stored(i).fold(external, |sum, (j, weight)| sum + weight * output[j])
                / self.tau[i]
        }))
    }

    /// The Jacobian ∂ẏ/∂y at `state`.
    ///
    /// ```
    /// let network = ctrnn_core::Network::builder([[8.0]]).tau([0.5]).build()?;
    /// assert_eq!(network.jacobian(&[0.0])?[[0, 0]], 2.0);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn jacobian(&self, state: &[T]) -> Result<Array2<T>, Error> {
        check_vector("state", state, self.neurons())?;
        check_limit("neurons in a dense Jacobian", self.neurons() as f64, MAX_DENSE_NEURONS)?;
        let size = self.neurons();
        let slopes: Vec<_> = (0..size).map(|j| self.output_slope(j, state[j]).as_f64()).collect();
        let mut jacobian = vec![0.0; size * size];
        self.write_jacobian(&slopes, &mut jacobian);
        Ok(Array2::from_shape_fn((size, size), |(i, j)| T::from_f64(jacobian[i * size + j])))
    }

    /// The same network rounded to another precision. It is an error if a number does not fit.
    ///
    /// ```
    /// let single = ctrnn_core::Network::new([[0.1]])?.cast::<f32>()?;
    /// assert_eq!(single.weights().get(0, 0), 0.1_f32);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn cast<U: Scalar>(&self) -> Result<Network<U>, Error> {
        let rounded = Network {
            weights: self.weights.cast(),
            input_weights: self.input_weights.cast(),
            tau: cast(&self.tau),
            bias: cast(&self.bias),
            gain: cast(&self.gain),
            drive: cast(&self.drive),
            activation: self.activation.cast(),
        };
        NetworkBuilder(rounded).build()
    }

    /// The same network in arrays, if it has `N` neurons and `L` inputs.
    ///
    /// ```
    /// let fixed = ctrnn_core::Network::new([[5.0]])?.to_fixed::<1, 0>()?;
    /// assert_eq!(fixed.weights, [[5.0]]);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn to_fixed<const N: usize, const L: usize>(&self) -> Result<FixedNetwork<T, N, L>, Error> {
        use std::array::from_fn;
        Place::Field("tau").check_length(self.neurons(), N)?;
        Place::Field("each row of input_weights").check_length(self.inputs(), L)?;
        Ok(FixedNetwork {
            weights: from_fn(|i| from_fn(|j| self.weights.get(i, j))),
            input_weights: from_fn(|i| from_fn(|l| self.input_weights.get(i, l))),
            tau: from_fn(|i| self.tau[i]),
            bias: from_fn(|i| self.bias[i]),
            gain: from_fn(|i| self.gain[i]),
            drive: from_fn(|i| self.drive[i]),
            activation: self.activation,
        })
    }

    /// The states over which the activation of `neuron` switches. `None` if its output is constant,
    /// or if there is no such neuron.
    pub fn steep_region(&self, neuron: usize) -> Option<SteepRegion> {
        SteepRegion::of_neuron(self.activation, *self.gain.get(neuron)?, self.bias[neuron])
    }

    pub(crate) fn write_output(&self, state: &[T], output: &mut [T]) {
        self.activation.write_outputs(state, &self.bias, &self.gain, output);
    }

    /// The Jacobian, row after row, given each neuron's [`output_slope`](Self::output_slope).
    pub(crate) fn write_jacobian(&self, output_slopes: &[f64], jacobian: &mut [f64]) {
        jacobian.fill(0.0);
        for (i, row) in jacobian.chunks_exact_mut(self.neurons()).enumerate() {
            let rate = self.tau[i].as_f64().recip();
            self.weights
                .stored(i)
                .for_each(|(j, weight)| row[j] = rate * weight.as_f64() * output_slopes[j]);
            row[i] -= rate;
        }
    }

    /// How fast a neuron's output changes with its state.
    pub(crate) fn output_slope(&self, neuron: usize, state: T) -> T {
        self.gain[neuron] * self.activation.slope(self.gain[neuron] * (state + self.bias[neuron]))
    }

    /// What a neuron receives from outside the network.
    pub(crate) fn total_drive(&self, neuron: usize, inputs: &[T]) -> T {
        self.input_weights
            .stored(neuron)
            .fold(self.drive[neuron], |sum, (input, weight)| sum + weight * inputs[input])
    }
}

pub(crate) fn cast<T: Scalar, U: Scalar>(values: &[T]) -> Vec<U> {
    values.iter().map(|value| U::from_f64(value.as_f64())).collect()
}
