//! An interpreter that runs in place of its target.

use ctrnn_core::{Dynamics, InstructionSet, Model, Network, Scalar, System, Weights};

use crate::input_limits::{InputLimit, check_input_limits};
use crate::reduced::Reduced;
use crate::{CheckedNetwork, Error, Interpreter};

/// An interpreter for a `Simulation` to run in place of the target: it takes the target's state,
/// starts the hidden neurons steady, and shows the target's neurons. A run fails if an input leaves
/// the range that it was compiled for.
///
/// With a program held on a multiplier of one layer, the hidden neurons of each signal move
/// together. One or two states then stand for them all, which changes nothing but the rounding.
///
/// ```
/// use ctrnn_core::{Network, Simulation};
///
/// let interpreter = dma::Compiler::new(0.0..=10.0).compile(&Network::new([[0.0]])?)?;
/// let end = Simulation::new(20.0).state([1.0]).run(&interpreter.programmed(&[0.8])?)?;
/// assert!((end.state[0] - 8.0).abs() < 0.01);
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Programmed<T: Scalar = f64> {
    interpreter: Interpreter,
    /// Empty if the program arrives as inputs.
    held: Vec<f64>,
    network: Network<T>,
    reduced: Option<Reduced<T>>,
    input_limits: Vec<InputLimit>,
}

impl Interpreter {
    /// This interpreter with `program` held on its inputs. It takes the target's inputs.
    pub fn programmed(&self, program: &[f64]) -> Result<Programmed, Error> {
        let decoded = self.decode(program)?;
        let (data, mut drive) = (self.data_inputs(), self.network().drive().to_vec());
        let mut data_weights = Vec::new();
        for (neuron, input, weight) in self.network().input_weights().entries() {
            match input.checked_sub(data) {
                Some(index) => drive[neuron] += weight * program[index],
                None => data_weights.push((neuron, input, weight)),
            }
        }
        let data_weights = Weights::sparse(drive.len(), data, data_weights)?;
        let network =
            self.network().to_builder().drive(drive).input_weights(data_weights).build()?;
        let reduce = || Reduced::new(&self.anatomy, program, &decoded);
        let reduced = self.anatomy.circuit.is_layer().then(reduce).transpose()?;
        let (held, input_limits) = (program.to_vec(), self.anatomy.input_limits(data));
        Ok(Programmed { interpreter: self.clone(), held, network, reduced, input_limits })
    }

    /// This interpreter for a program that changes during the run. It takes the target's inputs,
    /// then the program: a [`schedule`](Self::schedule), or any function of time.
    pub fn reprogrammable(&self) -> Programmed {
        let CheckedNetwork { network, input_limits, .. } = self.checked_network();
        Programmed {
            interpreter: self.clone(),
            held: Vec::new(),
            network,
            reduced: None,
            input_limits,
        }
    }
}

impl<T: Scalar> Programmed<T> {
    /// The whole interpreter, with a program that is held added to its drive.
    pub fn network(&self) -> &Network<T> {
        &self.network
    }

    /// Whether a few states stand for the hidden neurons.
    pub fn is_reduced(&self) -> bool {
        self.reduced.is_some()
    }

    /// The same, stepping every hidden neuron. That shows what rounding, or a simulation's noise,
    /// does to the plain network.
    #[must_use]
    pub fn unreduced(self) -> Self {
        Self { reduced: None, ..self }
    }

    /// The same, accepting inputs outside their ranges. That measures how far it then departs from
    /// its target.
    #[must_use]
    pub fn without_input_limits(self) -> Self {
        Self { input_limits: Vec::new(), ..self }
    }

    /// The same, rounded to another precision.
    pub fn cast<U: Scalar>(&self) -> Result<Programmed<U>, Error> {
        let Self { interpreter, held, .. } = self;
        let reduce = || -> Result<_, Error> {
            Ok(Reduced::new(&interpreter.anatomy, held, &interpreter.decode(held)?)?)
        };
        Ok(Programmed {
            network: self.network.cast()?,
            reduced: self.is_reduced().then(reduce).transpose()?,
            interpreter: interpreter.clone(),
            held: held.clone(),
            input_limits: self.input_limits.clone(),
        })
    }
}

impl<T: Scalar> Model for Programmed<T> {
    type Scalar = T;

    fn sizes(&self) -> (usize, usize) {
        (self.interpreter.target_neurons(), self.network.inputs())
    }

    fn leak_times(&self) -> &[T] {
        self.reduced.as_ref().map_or(self.network.leak_times(), Reduced::time_constants)
    }

    fn rate_bound(&self) -> f64 {
        self.reduced.as_ref().map_or_else(|| self.network.rate_bound(), |form| form.rate_bound)
    }

    fn observe(&self, state: &[T], output: &mut [T]) {
        self.network.observe(state, output);
    }

    fn dynamics(&self, instruction_set: InstructionSet) -> Box<dyn Dynamics<T> + '_> {
        match &self.reduced {
            Some(reduced) => reduced.dynamics(instruction_set),
            None => self.network.dynamics(instruction_set),
        }
    }

    fn check_inputs(&self, time: f64, inputs: &[f64]) -> Result<(), ctrnn_core::Error> {
        check_input_limits(&self.input_limits, time, inputs)
    }

    fn complete_start(&self, state: &mut [T], inputs: &[T]) -> Result<(), ctrnn_core::Error> {
        if let Some(reduced) = &self.reduced {
            reduced.settle(state, inputs);
            return Ok(());
        }
        let wide = |values: &[T]| values.iter().map(|value| value.as_f64()).collect::<Vec<_>>();
        let (shown, inputs) = (wide(&state[..self.sizes().0]), [wide(inputs), self.held.clone()]);
        let steady = self.interpreter.steady_state(&shown, &inputs.concat());
        let steady = steady.map_err(|error| match error {
            Error::Invalid(error) => error,
            _ => ctrnn_core::Error::Setting("the multipliers do not settle at the start"),
        })?;
        state.iter_mut().zip(steady).for_each(|(state, steady)| *state = T::from_f64(steady));
        Ok(())
    }
}
