//! The default controller of a network whose size is known only at run time.

use super::rk4::{HeldNetwork, Rk4};
use super::{DEFAULT_SUBSTEPS, Fault, Limits, Schedule};
use crate::error::check_limit;
use crate::sigmoid::finite_binary_sigmoid;
use crate::{Activation, Error, Network, Place, Scalar};

/// A controller stores every weight, zeros included.
pub(crate) const MAX_WEIGHTS: u64 = 4_000_000;

impl<T: Scalar> Limits<T> {
    /// Those of the network's controller, unless every step of it would be a fault.
    pub(crate) fn from_network(network: &Network<T>) -> Result<Self, Error> {
        let columns = network.neurons() + network.inputs();
        check_limit("weights", network.neurons() as f64 * columns as f64, MAX_WEIGHTS)?;
        let [weights, input_weights] = [&network.weights, &network.input_weights]
            .map(|weights| weights.to_dense().iter().copied().collect::<Vec<_>>());
        let vectors = [&network.tau[..], &network.bias, &network.gain, &network.drive];
        let scratch = &mut vec![T::zero(); 2 * network.neurons()];
        let limits = T::limits(&weights, &input_weights, vectors, network.activation, scratch);
        if limits.euler_substep > T::zero() {
            return Ok(limits);
        }
        Err(Error::Setting(
            "a controller would overflow in this precision: a weight, gain, bias or drive is too \
             large, or a time constant too small",
        ))
    }
}

/// Computes the same numbers as the default [`Controller`](super::Controller), on the heap. It
/// does not test inputs or states for overflow.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct DynamicController<T: Scalar> {
    network: HeldRows<T>,
    max_substep: T,
    /// The state, the carry, the outputs, and two vectors of scratch space.
    vectors: [Vec<T>; 5],
}

#[derive(Clone, Debug)]
struct HeldRows<T: Scalar> {
    network: Network<T>,
    inputs: Vec<T>,
    /// The nonzero input weights and weights into each neuron, with their columns.
    rows: Vec<[Vec<(usize, T)>; 2]>,
}

impl<T: Scalar> DynamicController<T> {
    /// A controller at `state`, with inputs of 0.
    pub fn new(network: Network<T>, state: &[T]) -> Result<Self, Error> {
        Place::Field("state").check_length(state.len(), network.neurons())?;
        let max_substep = Limits::from_network(&network)?.rk4_substep;
        let get_row = |i| [&network.input_weights, &network.weights].map(|w| w.row(i).collect());
        let rows = (0..state.len()).map(get_row).collect();
        let network = HeldRows { inputs: vec![T::zero(); network.inputs()], rows, network };
        let mut vectors = [(); 5].map(|()| vec![T::zero(); state.len()]);
        vectors[0].copy_from_slice(state);
        network.write_outputs(state, &mut vectors[2]);
        Ok(Self { network, max_substep, vectors })
    }

    /// Holds these inputs from the next step on.
    pub fn set_inputs(&mut self, inputs: &[T]) -> Result<(), Error> {
        Place::Field("inputs").check_length(inputs.len(), self.network.inputs.len())?;
        self.network.inputs.copy_from_slice(inputs);
        Ok(())
    }

    /// Like [`Controller::step`](super::Controller::step).
    pub fn step(&mut self, dt: T) -> Result<(), Fault> {
        let schedule = Schedule::new(dt, self.max_substep, DEFAULT_SUBSTEPS)?;
        let [state, carry, outputs, stage, mean_slope] = &mut self.vectors;
        let tau = &self.network.network.tau;
        Rk4 { tau, state, carry, outputs, stage, mean_slope }.advance(&self.network, dt, schedule);
        if schedule.is_overrun { Err(Fault::Overrun) } else { Ok(()) }
    }

    /// The present state.
    pub fn state(&self) -> &[T] {
        &self.vectors[0]
    }

    /// The outputs at the present state.
    pub fn outputs(&self) -> &[T] {
        &self.vectors[2]
    }
}

impl<T: Scalar> HeldNetwork<T> for HeldRows<T> {
    fn compute_slope(&self, neuron: usize, state: T, outputs: &[T]) -> T {
        let mut sum = self.network.drive[neuron] - state;
        for (row, sources) in self.rows[neuron].iter().zip([&self.inputs[..], outputs]) {
            sum = row.iter().fold(sum, |sum, &(column, weight)| weight * sources[column] + sum);
        }
        sum / self.network.tau[neuron]
    }

    fn write_outputs(&self, state: &[T], outputs: &mut [T]) {
        let Network { activation, gain, bias, .. } = &self.network;
        if *activation != Activation::Logistic {
            return self.network.write_output(state, outputs);
        }
        for (i, output) in outputs.iter_mut().enumerate() {
            let scale = gain[i] * activation.argument_scale();
            *output = finite_binary_sigmoid(state[i] * scale + scale * bias[i]);
        }
    }
}
