//! What can be simulated.

use super::dynamics::{Dynamics, HeldSystem, Tile};
use crate::kernel::Shape;
use crate::{Error, InstructionSet, Network, Scalar, System};

/// What a [`Simulation`](crate::Simulation) runs: a [`Network`], or any [`System`]. Implement it
/// only to wrap one of those.
pub trait Model {
    /// `f32` or `f64`.
    type Scalar: Scalar;

    /// The lengths of the state that a run shows, and of the inputs.
    fn sizes(&self) -> (usize, usize);

    /// The time constants, which limit a fixed step.
    fn leak_times(&self) -> &[Self::Scalar];

    /// A bound on the rates at which the state can change, as far as one is known: the largest
    /// eigenvalue of the Jacobian anywhere. It limits the default step.
    fn rate_bound(&self) -> f64 {
        0.0
    }

    /// Writes the outputs at a shown state.
    fn observe(&self, state: &[Self::Scalar], output: &mut [Self::Scalar]);

    /// The equations, ready to be stepped. Their state starts with the one that is shown.
    fn dynamics(&self, instruction_set: InstructionSet) -> Box<dyn Dynamics<Self::Scalar> + '_>;

    /// Refuses inputs for which the model is not valid. A run checks every value that it applies.
    fn check_inputs(&self, _time: f64, _inputs: &[f64]) -> Result<(), Error> {
        Ok(())
    }

    /// Fills in the part of a starting state that is not shown, and is otherwise 0.
    fn complete_start(
        &self,
        _state: &mut [Self::Scalar],
        _inputs: &[Self::Scalar],
    ) -> Result<(), Error> {
        Ok(())
    }
}

impl<T: Scalar> Model for Network<T> {
    type Scalar = T;

    fn sizes(&self) -> (usize, usize) {
        (self.neurons(), self.inputs())
    }

    fn leak_times(&self) -> &[T] {
        &self.tau
    }

    fn rate_bound(&self) -> f64 {
        let steepest =
            self.activation.as_sigmoid().map_or(1.0, |[a, _, c]| (a * c).abs().as_f64() / 4.0);
        let gershgorin = |i: usize| {
            let coupling: f64 =
                self.weights.row(i).map(|(j, weight)| (weight * self.gain[j]).abs().as_f64()).sum();
            (1.0 + steepest * coupling) / self.tau[i].as_f64()
        };
        (0..self.neurons()).map(gershgorin).fold(0.0, f64::max)
    }

    fn observe(&self, state: &[T], output: &mut [T]) {
        self.write_output(state, output);
    }

    fn dynamics(&self, instruction_set: InstructionSet) -> Box<dyn Dynamics<T> + '_> {
        Box::new(Tile::new(Shape::alone(self, instruction_set), vec![self]))
    }
}

impl<S: System> Model for S {
    type Scalar = S::Scalar;

    fn sizes(&self) -> (usize, usize) {
        (self.dimension(), self.inputs())
    }

    fn leak_times(&self) -> &[S::Scalar] {
        self.time_constants()
    }

    fn observe(&self, state: &[S::Scalar], output: &mut [S::Scalar]) {
        self.write_output(state, output);
    }

    fn dynamics(&self, instruction_set: InstructionSet) -> Box<dyn Dynamics<S::Scalar> + '_> {
        Box::new(HeldSystem::new(self, instruction_set))
    }
}
