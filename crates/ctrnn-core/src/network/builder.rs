//! Putting a network together, and checking it.

use crate::error::{check_limit, check_neurons};
use crate::{Activation, Error, MAX_NEURONS, Network, Place, Scalar, Weights};

/// The parts of a [`Network`], not yet checked. Vectors may be ndarray's, arrays or `Vec`s.
///
/// ```
/// use ctrnn_core::{Activation, Network, ndarray::array};
///
/// let network = Network::builder(array![[0.0, 1.0], [-1.0, 0.0]])
///     .tau(array![1.0, 2.0])
///     .input_weights([[1.0], [0.0]])
///     .activation(Activation::Tanh)
///     .build()?;
/// assert_eq!((network.neurons(), network.inputs()), (2, 1));
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct NetworkBuilder<T: Scalar = f64>(pub(crate) Network<T>);

impl<T: Scalar> NetworkBuilder<T> {
    pub(super) fn new(weights: Weights<T>) -> Self {
        // `build` refuses a matrix past the limit, so its defaults need no room.
        let neurons = weights.rows().min(MAX_NEURONS);
        Self(Network {
            weights,
            input_weights: Weights::dense(neurons, 0, Vec::new()),
            tau: vec![T::one(); neurons],
            bias: vec![T::zero(); neurons],
            gain: vec![T::one(); neurons],
            drive: vec![T::zero(); neurons],
            activation: Activation::Logistic,
        })
    }

    /// Replaces the weights between neurons.
    pub fn weights(mut self, weights: impl Into<Weights<T>>) -> Self {
        self.0.weights = weights.into();
        self
    }

    /// The weights from the inputs, a row a neuron. By default there are no inputs.
    pub fn input_weights(mut self, input_weights: impl Into<Weights<T>>) -> Self {
        self.0.input_weights = input_weights.into();
        self
    }

    /// The time constants; 1 by default.
    pub fn tau(mut self, tau: impl IntoIterator<Item = T>) -> Self {
        self.0.tau = tau.into_iter().collect();
        self
    }

    /// The biases; 0 by default.
    pub fn bias(mut self, bias: impl IntoIterator<Item = T>) -> Self {
        self.0.bias = bias.into_iter().collect();
        self
    }

    /// The gains; 1 by default.
    pub fn gain(mut self, gain: impl IntoIterator<Item = T>) -> Self {
        self.0.gain = gain.into_iter().collect();
        self
    }

    /// The constant input to each neuron; 0 by default.
    pub fn drive(mut self, drive: impl IntoIterator<Item = T>) -> Self {
        self.0.drive = drive.into_iter().collect();
        self
    }

    /// The function φ; logistic by default.
    pub fn activation(mut self, activation: Activation<T>) -> Self {
        self.0.activation = activation;
        self
    }

    /// Checks the parts. An error names the first number or size that is wrong.
    pub fn build(self) -> Result<Network<T>, Error> {
        let network = self.0;
        let neurons = network.weights.rows();
        check_limit("neurons", neurons as f64, MAX_NEURONS as u64)?;
        check_limit("inputs", network.inputs() as f64, MAX_NEURONS as u64)?;
        let sizes = [
            ("weights", "columns", network.weights.columns()),
            ("input_weights", "rows", network.input_weights.rows()),
        ];
        if let Some((name, unit, found)) =
            sizes.into_iter().find(|&(.., found)| found != neurons && neurons > 0)
        {
            return Err(Error::Length {
                place: Place::Field(name),
                unit,
                found,
                expected: neurons,
            });
        }
        check_neurons(neurons, [&network.tau, &network.bias, &network.gain, &network.drive])?;
        network.weights.check_finite("weights")?;
        network.input_weights.check_finite("input_weights")?;
        network.activation.check()?;
        Ok(network)
    }
}
