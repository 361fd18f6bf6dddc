//! Varying one number of a network, or one input.

use super::Field;
use crate::{Error, Parameter, Place, Weights};

impl Parameter {
    /// Checks that the network has it, and that it may take every value from `low` to `high`.
    pub(super) fn check(self, field: &Field, low: f64, high: f64) -> Result<(), Error> {
        if matches!(self, Self::State(_)) {
            return Err(Error::Setting("the state is not a parameter of the equations"));
        }
        [low, high].into_iter().try_for_each(|end| self.check_value(&field.network, end))?;
        Place::Field("the width of the range").check_not_negative(high - low)
    }

    pub(super) fn set(self, field: &mut Field, value: f64) {
        let network = &mut field.network;
        let replace = |weights: &mut Weights, row, column| {
            weights.replace(&[(row, column, value)]).expect("the network has this parameter");
        };
        match self {
            Self::Weight(i, j) => replace(&mut network.weights, i, j),
            Self::InputWeight(i, l) => replace(&mut network.input_weights, i, l),
            Self::Tau(i) => field.tau[i] = value,
            Self::Bias(i) => network.bias[i] = value,
            Self::Gain(i) => network.gain[i] = value,
            Self::Drive(i) => network.drive[i] = value,
            Self::Input(l) => field.inputs[l] = value,
            Self::State(_) => {}
        }
    }
}
