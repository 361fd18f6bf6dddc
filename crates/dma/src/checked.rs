//! A plain network that keeps the input ranges of the interpreters in it.

use ctrnn_core::{Dynamics, InstructionSet, Model, Network, Scalar};

use crate::input_limits::{InputLimit, check_input_limits};
use crate::{Error, Interpreter};

/// The whole network of an interpreter or a composition, for a `Simulation` to run. A run fails if
/// an input leaves the range that an interpreter was compiled for. A bare `Network` has no ranges.
///
/// ```
/// use ctrnn_core::{Network, Simulation};
///
/// let target = Network::builder([[1.0]]).input_weights([[2.0]]).build()?;
/// let interpreter = dma::Compiler::new(-5.0..=5.0).input_range(0.0..=1.0).compile(&target)?;
/// let run = |input| Simulation::new(1.0).inputs([input, 0.6, 0.7]).run(&interpreter.checked_network());
/// assert!(run(1.0).is_ok() && run(-100.0).is_err());
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct CheckedNetwork<T: Scalar = f64> {
    pub(crate) network: Network<T>,
    pub(crate) input_limits: Vec<InputLimit>,
    /// Whether it contains closed-form multipliers that were compiled for `f64`.
    pub(crate) needs_f64: bool,
}

impl Interpreter {
    /// The [`network`](Self::network), with the ranges of its data inputs and its program.
    pub fn checked_network(&self) -> CheckedNetwork {
        let input_limits = self.anatomy.input_limits(self.network().inputs());
        let needs_f64 = self.anatomy.settings.needs_f64();
        CheckedNetwork { network: self.network().clone(), input_limits, needs_f64 }
    }
}

impl<T: Scalar> CheckedNetwork<T> {
    /// The network, without the ranges.
    pub fn network(&self) -> &Network<T> {
        &self.network
    }

    /// The same, rounded to another precision. Closed-form multipliers that were compiled for
    /// `f64` are refused in `f32`, because their read-out weights amplify the rounding.
    pub fn cast<U: Scalar>(&self) -> Result<CheckedNetwork<U>, Error> {
        if self.needs_f64 && size_of::<U>() < size_of::<f64>() {
            return Err(Error::Setting(
                "the hidden neurons of an interpreter compiled for f64 cannot run in f32: compile \
                 it with precision f32",
            ));
        }
        Ok(CheckedNetwork {
            needs_f64: self.needs_f64,
            network: self.network.cast()?,
            input_limits: self.input_limits.clone(),
        })
    }
}

impl<T: Scalar> Model for CheckedNetwork<T> {
    type Scalar = T;

    fn sizes(&self) -> (usize, usize) {
        self.network.sizes()
    }

    fn leak_times(&self) -> &[T] {
        self.network.leak_times()
    }

    fn rate_bound(&self) -> f64 {
        self.network.rate_bound()
    }

    fn observe(&self, state: &[T], output: &mut [T]) {
        self.network.observe(state, output);
    }

    fn dynamics(&self, instruction_set: InstructionSet) -> Box<dyn Dynamics<T> + '_> {
        self.network.dynamics(instruction_set)
    }

    fn check_inputs(&self, time: f64, inputs: &[f64]) -> Result<(), ctrnn_core::Error> {
        check_input_limits(&self.input_limits, time, inputs)
    }
}
