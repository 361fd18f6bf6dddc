//! Networks drawn from a seed.

use std::ops::RangeInclusive;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::error::check_limit;
use crate::{Activation, Error, MAX_NEURONS, Network, Place, Scalar, Weights};

/// The most weights that a random network may have.
const MAX_WEIGHTS: u64 = 1 << 30;
/// The most memory that a population may take.
const MAX_BYTES: u64 = 1 << 35;

/// A family of random networks, each parameter uniform in its range. A seed gives the same
/// networks on every machine.
///
/// ```
/// use ctrnn_core::RandomNetworks;
///
/// let family = RandomNetworks::new(5).weights(0.0..=10.0).centre_crossing();
/// let population = family.population(100, 7)?;
/// assert_eq!(population[0], family.network(7)?);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RandomNetworks {
    neurons: usize,
    inputs: usize,
    weights: RangeInclusive<f64>,
    bias: RangeInclusive<f64>,
    tau: RangeInclusive<f64>,
    gain: RangeInclusive<f64>,
    activation: Activation,
    centre_crossing: bool,
}

impl RandomNetworks {
    /// Logistic networks with the ranges usual in evolutionary robotics: weights and biases within
    /// ±16, time constants from 0.5 to 10, and gains of 1.
    pub fn new(neurons: usize) -> Self {
        Self {
            neurons,
            inputs: 0,
            weights: -16.0..=16.0,
            bias: -16.0..=16.0,
            tau: 0.5..=10.0,
            gain: 1.0..=1.0,
            activation: Activation::Logistic,
            centre_crossing: false,
        }
    }

    /// The number of inputs. Their weights have the same range as the others.
    pub fn inputs(self, inputs: usize) -> Self {
        Self { inputs, ..self }
    }

    /// The range of the weights.
    pub fn weights(self, weights: RangeInclusive<f64>) -> Self {
        Self { weights, ..self }
    }

    /// The range of the biases.
    pub fn bias(self, bias: RangeInclusive<f64>) -> Self {
        Self { bias, ..self }
    }

    /// The range of the time constants.
    pub fn tau(self, tau: RangeInclusive<f64>) -> Self {
        Self { tau, ..self }
    }

    /// The range of the gains.
    pub fn gain(self, gain: RangeInclusive<f64>) -> Self {
        Self { gain, ..self }
    }

    /// The function φ.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// Sets the biases by [`Network::centre_crossing`] instead of drawing them.
    pub fn centre_crossing(self) -> Self {
        Self { centre_crossing: true, ..self }
    }

    /// One network: the first of the seed's population.
    pub fn network(&self, seed: u64) -> Result<Network, Error> {
        self.member(seed, 0)
    }

    /// `count` networks. Each has a random stream of its own, so a larger population of the same
    /// seed starts with the smaller one.
    pub fn population(&self, count: usize, seed: u64) -> Result<Vec<Network>, Error> {
        let numbers = self.neurons as f64 * (self.neurons as f64 + self.inputs as f64 + 4.0);
        let each = numbers * size_of::<f64>() as f64 + size_of::<Network>() as f64;
        check_limit("bytes in a population", count as f64 * each, MAX_BYTES)?;
        (0..count as u64).map(|index| self.member(seed, index)).collect()
    }

    fn member(&self, seed: u64, index: u64) -> Result<Network, Error> {
        let Self { neurons, inputs, .. } = *self;
        check_limit("weights", neurons as f64 * (neurons as f64 + inputs as f64), MAX_WEIGHTS)?;
        check_limit("inputs", inputs as f64, MAX_NEURONS as u64)?;
        Place::Field("the low end of tau").check_positive(*self.tau.start())?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(index);
        let mut draw = |name, range: &RangeInclusive<f64>, count| {
            let (low, width) = (*range.start(), range.end() - range.start());
            Place::Field(name).check_not_negative(width)?;
            Ok::<Vec<_>, Error>((0..count).map(|_| low + width * random.random::<f64>()).collect())
        };
        let weights = "the width of the range of weights";
        let network = Network::builder(Weights::dense(
            neurons,
            neurons,
            draw(weights, &self.weights, neurons * neurons)?,
        ))
        .bias(draw("the width of the range of bias", &self.bias, neurons)?)
        .tau(draw("the width of the range of tau", &self.tau, neurons)?)
        .gain(draw("the width of the range of gain", &self.gain, neurons)?)
        .input_weights(Weights::dense(
            neurons,
            inputs,
            draw(weights, &self.weights, neurons * inputs)?,
        ))
        .activation(self.activation)
        .build()?;
        if self.centre_crossing { network.centre_crossing() } else { Ok(network) }
    }
}

impl<T: Scalar> Network<T> {
    /// This network with the biases that put an equilibrium where every neuron is at the centre of
    /// its activation, and so most sensitive. Such networks oscillate far more often than others.
    ///
    /// ```
    /// let network = ctrnn_core::Network::new([[4.5, 1.0], [-1.0, 4.5]])?.centre_crossing()?;
    /// assert_eq!(network.bias().to_vec(), [-2.75, -1.75]);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn centre_crossing(&self) -> Result<Self, Error> {
        let centre =
            T::from_f64(if self.activation == Activation::SaturatedLinear { 0.5 } else { 0.0 });
        let output = self.activation.apply(centre);
        let bias = (0..self.neurons()).map(|i| {
            let state =
                self.weights.row(i).fold(self.drive[i], |sum, (_, weight)| sum + weight * output);
            if centre.is_zero() { -state } else { centre / self.gain[i] - state }
        });
        self.to_builder().bias(bias).build()
    }
}
