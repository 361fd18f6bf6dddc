//! One number of a network, of its inputs or of its start.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Network, Place, Scalar};

/// A number that can be varied. It is written as the network file would be indexed.
///
/// ```
/// use ctrnn_core::Parameter;
///
/// assert_eq!("weights[0][1]".parse(), Ok(Parameter::Weight(0, 1)));
/// assert_eq!(Parameter::Input(2).to_string(), "inputs[2]");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Parameter {
    /// The weight into the first neuron from the second.
    Weight(usize, usize),
    /// The weight into a neuron from an input.
    InputWeight(usize, usize),
    /// A neuron's time constant.
    Tau(usize),
    /// A neuron's bias.
    Bias(usize),
    /// A neuron's gain.
    Gain(usize),
    /// A neuron's drive.
    Drive(usize),
    /// The value of an input.
    Input(usize),
    /// A neuron's state at the start of a run.
    State(usize),
}

impl Parameter {
    /// How errors name it.
    #[doc(hidden)]
    pub fn place(self) -> Place {
        match self {
            Self::Weight(i, j) => Place::Entry("weights", i, j),
            Self::InputWeight(i, l) => Place::Entry("input_weights", i, l),
            Self::Tau(i) => Place::Element("tau", i),
            Self::Bias(i) => Place::Element("bias", i),
            Self::Gain(i) => Place::Element("gain", i),
            Self::Drive(i) => Place::Element("drive", i),
            Self::Input(l) => Place::Element("inputs", l),
            Self::State(i) => Place::Element("state", i),
        }
    }

    /// Checks that `network` has this number, and that it may be `value`.
    #[doc(hidden)]
    pub fn check_value<T: Scalar>(self, network: &Network<T>, value: T) -> Result<(), Error> {
        let (neuron, input) = match self {
            Self::Weight(i, j) => (i.max(j), None),
            Self::InputWeight(i, l) => (i, Some(l)),
            Self::Tau(i) | Self::Bias(i) | Self::Gain(i) | Self::Drive(i) | Self::State(i) => {
                (i, None)
            }
            Self::Input(l) => (0, Some(l)),
        };
        network.check_neuron(neuron)?;
        let count = network.inputs();
        if let Some(index) = input.filter(|&index| index >= count) {
            return Err(Error::Missing { what: "input", index, count });
        }
        match self {
            Self::Tau(_) => self.place().check_positive(value),
            _ => self.place().check_finite(value),
        }
    }
}

impl<T: Scalar> Network<T> {
    /// One of its numbers. It holds no inputs and no state, so those are `None`, like a number
    /// that it is too small for.
    pub fn parameter(&self, parameter: Parameter) -> Option<T> {
        parameter.check_value(self, T::one()).ok()?;
        match parameter {
            Parameter::Weight(i, j) => Some(self.weights.get(i, j)),
            Parameter::InputWeight(i, l) => Some(self.input_weights.get(i, l)),
            Parameter::Tau(i) => Some(self.tau[i]),
            Parameter::Bias(i) => Some(self.bias[i]),
            Parameter::Gain(i) => Some(self.gain[i]),
            Parameter::Drive(i) => Some(self.drive[i]),
            Parameter::Input(_) | Parameter::State(_) => None,
        }
    }

    /// The same network with some numbers replaced. Inputs and states are checked and left out.
    ///
    /// ```
    /// use ctrnn_core::{Network, Parameter};
    ///
    /// let slow = Network::new([[5.0]])?.with_parameters([(Parameter::Tau(0), 10.0)])?;
    /// assert_eq!(slow.parameter(Parameter::Tau(0)), Some(10.0));
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn with_parameters(
        &self,
        values: impl IntoIterator<Item = (Parameter, T)>,
    ) -> Result<Self, Error> {
        let mut network = self.clone();
        let (mut weights, mut input_weights) = (Vec::new(), Vec::new());
        for (parameter, value) in values {
            parameter.check_value(self, value)?;
            match parameter {
                Parameter::Weight(i, j) => weights.push((i, j, value)),
                Parameter::InputWeight(i, l) => input_weights.push((i, l, value)),
                Parameter::Tau(i) => network.tau[i] = value,
                Parameter::Bias(i) => network.bias[i] = value,
                Parameter::Gain(i) => network.gain[i] = value,
                Parameter::Drive(i) => network.drive[i] = value,
                Parameter::Input(_) | Parameter::State(_) => {}
            }
        }
        network.weights.replace(&weights)?;
        network.input_weights.replace(&input_weights)?;
        Ok(network)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place().fmt(f)
    }
}

impl FromStr for Parameter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (name, indices) = text.trim().strip_suffix(']')?.split_once('[')?;
            let indices = indices.split("][").map(|index| index.trim().parse().ok());
            match (name, &indices.collect::<Option<Vec<usize>>>()?[..]) {
                ("weights", &[i, j]) => Some(Self::Weight(i, j)),
                ("input_weights", &[i, l]) => Some(Self::InputWeight(i, l)),
                ("tau", &[i]) => Some(Self::Tau(i)),
                ("bias", &[i]) => Some(Self::Bias(i)),
                ("gain", &[i]) => Some(Self::Gain(i)),
                ("drive", &[i]) => Some(Self::Drive(i)),
                ("inputs", &[l]) => Some(Self::Input(l)),
                ("state", &[i]) => Some(Self::State(i)),
                _ => None,
            }
        };
        parse().ok_or(Error::Setting(
            "a parameter is written weights[i][j], input_weights[i][l], tau[i], bias[i], gain[i], \
             drive[i], inputs[l] or state[i]",
        ))
    }
}
