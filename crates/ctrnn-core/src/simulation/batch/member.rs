//! Writing a row of values into a member of a batch.

use std::borrow::Borrow;

use ndarray::ArrayView1;

use crate::{Error, Network, Parameter, Scalar, Weights};

/// One network of a batch, with what belongs to its run.
#[derive(Clone, Debug)]
pub(super) struct Member<T: Scalar> {
    /// Without the held inputs, which are part of its drive.
    pub network: Network<T>,
    /// At the start and, after the run, at the end.
    pub state: Vec<T>,
    pub output: Vec<T>,
    /// When it ended, or why it has failed.
    pub end: Result<f64, Error>,
    held_weights: Weights<T>,
    held_inputs: Vec<T>,
    own_drive: Vec<T>,
}

impl<T: Scalar> Borrow<Network<T>> for Member<T> {
    fn borrow(&self) -> &Network<T> {
        &self.network
    }
}

/// A vector of a member's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Weights,
    InputWeights,
    HeldWeights,
    HeldInputs,
    Tau,
    Bias,
    Gain,
    Drive,
    State,
}

/// What the members start as, and where each value of a row goes.
#[derive(Debug)]
pub(super) struct Mould<T: Scalar> {
    pub blank: Member<T>,
    targets: Vec<(Parameter, Part, usize)>,
}

impl<T: Scalar> Mould<T> {
    pub fn new(template: &Network<T>, parameters: &[Parameter]) -> Result<Self, Error> {
        // Gives every varied weight a place, and counts it as a connection.
        let mut network =
            template.with_parameters(parameters.iter().map(|&parameter| (parameter, T::one())))?;
        let mut is_held = vec![false; network.inputs()];
        for parameter in parameters {
            if let &Parameter::Input(input) = parameter {
                is_held[input] = true;
            }
        }
        let (held, free): (Vec<_>, Vec<_>) =
            (0..network.inputs()).partition(|&input| is_held[input]);
        let held_weights = network.input_weights.select_columns(&held)?;
        network.input_weights = network.input_weights.select_columns(&free)?;

        let rank = |inputs: &[usize], input| inputs.partition_point(|&other| other < input);
        let entry = |weights: &Weights<T>, row, column| {
            weights.position(row, column).expect("a varied weight is stored")
        };
        let target = |&parameter: &Parameter| {
            let (part, index) = match parameter {
                Parameter::Weight(i, j) => (Part::Weights, entry(&network.weights, i, j)),
                Parameter::InputWeight(i, l) if is_held[l] => {
                    (Part::HeldWeights, entry(&held_weights, i, rank(&held, l)))
                }
                Parameter::InputWeight(i, l) => {
                    (Part::InputWeights, entry(&network.input_weights, i, rank(&free, l)))
                }
                Parameter::Input(l) => (Part::HeldInputs, rank(&held, l)),
                Parameter::Tau(i) => (Part::Tau, i),
                Parameter::Bias(i) => (Part::Bias, i),
                Parameter::Gain(i) => (Part::Gain, i),
                Parameter::Drive(i) => (Part::Drive, i),
                Parameter::State(i) => (Part::State, i),
            };
            (parameter, part, index)
        };
        let targets = parameters.iter().map(target).collect();
        let zeros = vec![T::zero(); network.neurons()];
        let blank = Member {
            state: zeros.clone(),
            output: zeros,
            end: Ok(0.0),
            held_weights,
            held_inputs: vec![T::zero(); held.len()],
            own_drive: network.drive.clone(),
            network,
        };
        Ok(Self { blank, targets })
    }

    pub fn width(&self) -> usize {
        self.targets.len()
    }

    /// After an error the member is still a valid network, though not the one asked for.
    pub fn fill(&self, member: &mut Member<T>, values: ArrayView1<'_, f64>) -> Result<(), Error> {
        let Member { network, state, held_weights, held_inputs, own_drive, .. } = member;
        state.copy_from_slice(&self.blank.state);
        let parts: [&mut [T]; 9] = [
            &mut network.weights.values,
            &mut network.input_weights.values,
            &mut held_weights.values,
            held_inputs,
            &mut network.tau,
            &mut network.bias,
            &mut network.gain,
            own_drive,
            state,
        ];
        for (&(parameter, part, index), &value) in self.targets.iter().zip(values) {
            let value = T::from_f64(value);
            if part == Part::Tau {
                parameter.place().check_positive(value)?;
            } else if !value.is_finite() {
                parameter.place().check_finite(value)?;
            }
            parts[part as usize][index] = value;
        }
        for (neuron, drive) in network.drive.iter_mut().enumerate() {
            *drive = held_weights
                .stored(neuron)
                .fold(own_drive[neuron], |sum, (input, weight)| sum + weight * held_inputs[input]);
        }
        Ok(())
    }
}
