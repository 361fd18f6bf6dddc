//! Stepping a heap network from the caller's own loop.

use std::fmt;

use super::plan::MAX_STEPS;
use crate::error::{check_bounded, check_limit, check_vector};
use crate::integrate::{Compensation, Dynamics, Equations, Scratch, Tile};
use crate::kernel::{Aligned, Shape};
use crate::method::Engine;
use crate::{Error, InstructionSet, Method, Network, Place, Scalar};

/// A network and its state, stepped from your own loop on the SIMD kernel. Stepping
/// allocates nothing.
///
/// ```
/// use ctrnn_core::{Method, Network, Stepper};
///
/// let network = Network::builder([[0.0]]).input_weights([[2.0]]).build()?;
/// let mut stepper = Stepper::new(&network, Method::Euler, 0.5)?;
/// stepper.set_inputs(&[1.0])?;
/// stepper.advance(1)?;
/// assert_eq!((stepper.time(), stepper.state()), (0.5, &[1.0][..]));
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
pub struct Stepper<T: Scalar = f64> {
    tile: Tile<T, Network<T>>,
    engine: Box<dyn Engine<T>>,
    compensation: Compensation<T>,
    step: f64,
    steps: u64,
    state: Aligned<T>,
    scratch: Scratch<T>,
    output: Vec<T>,
}

impl<T: Scalar> fmt::Debug for Stepper<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stepper")
            .field("time", &self.time())
            .field("state", &self.state())
            .finish_non_exhaustive()
    }
}

impl<T: Scalar> Stepper<T> {
    /// Starts at time 0, with a state and inputs of 0.
    pub fn new(network: &Network<T>, method: impl Into<Method>, step: f64) -> Result<Self, Error> {
        let method = method.into();
        Place::Field("step").check_positive(step)?;
        method.check_stable(step, &network.tau)?;
        let tile = Tile::new(Shape::alone(network, InstructionSet::best()), vec![network.clone()]);
        let state = Aligned::zeros(tile.placement().length());
        let (engine, output) = (method.engine(&tile), vec![T::zero(); network.neurons()]);
        let scratch = Scratch::new(&tile.placement());
        let mut compensation = Compensation::default();
        compensation.reset(&tile, step);
        Ok(Self { tile, engine, compensation, step, steps: 0, scratch, state, output })
    }

    /// Takes `steps` steps with the inputs held.
    pub fn advance(&mut self, steps: u64) -> Result<(), Error> {
        check_limit("steps", steps as f64, MAX_STEPS)?;
        let timing = (self.time(), self.step);
        let mut equations = Equations::new(&mut self.tile, None, &mut self.scratch);
        let (engine, state) = (&mut *self.engine, &mut self.state);
        self.compensation.take_steps(engine, &mut equations, state, timing, steps);
        self.steps += steps;
        check_bounded(self.state(), self.time())
    }

    /// The time that the steps add up to.
    pub fn time(&self) -> f64 {
        self.steps as f64 * self.step
    }

    /// The present state.
    pub fn state(&self) -> &[T] {
        &self.state[..self.output.len()]
    }

    /// The outputs at the present state, computed now.
    pub fn output(&mut self) -> &[T] {
        self.tile.members[0].write_output(&self.state, &mut self.output);
        &self.output
    }

    /// Replaces the state. After an error it is as it was.
    pub fn set_state(&mut self, state: &[T]) -> Result<(), Error> {
        check_vector("state", state, self.output.len())?;
        self.compensation.reset(&self.tile, self.step);
        self.state.fill(T::zero());
        self.state[..state.len()].copy_from_slice(state);
        Ok(())
    }

    /// Replaces the inputs. After an error they are as they were.
    pub fn set_inputs(&mut self, inputs: &[T]) -> Result<(), Error> {
        check_vector("inputs", inputs, self.tile.members[0].inputs())?;
        self.tile.set_inputs(inputs);
        Ok(())
    }
}
