//! Getting from one time to another: in equal steps, or with error control.

mod compensation;
mod controlled;
mod dynamics;
mod element_limits;
mod equations;
mod fixed_step;
mod grid;
mod model;
mod step_size;
mod switching;

pub(crate) use compensation::Compensation;
pub(crate) use controlled::Controlled;
pub use dynamics::Dynamics;
pub(crate) use dynamics::Tile;
pub(crate) use equations::{Equations, Scratch};
pub(crate) use fixed_step::{FixedStep, Noise};
pub(crate) use grid::Grid;
pub use model::Model;
pub(crate) use step_size::{StepBounds, combine_error_estimates};

use crate::{Error, Scalar};

/// A method, with the state that it carries through a run.
pub(crate) trait Integrator<T: Scalar> {
    /// Begins a stretch on which the equations are smooth. No step passes its end.
    fn restart(&mut self, start: f64, end: f64);

    /// Takes at least one step and at most `most`, and stops once it has reached `target`. Returns
    /// the time that it has come to. Where it stops does not change which steps are taken.
    fn advance(
        &mut self,
        equations: &mut Equations<'_, T>,
        target: f64,
        most: u64,
    ) -> Result<f64, Error>;

    /// The state at a time within the last step.
    fn state_at(&mut self, equations: &mut Equations<'_, T>, time: f64) -> &[T];

    /// The state after the last step. A change to it must be followed by a restart.
    fn state_mut(&mut self) -> &mut [T];

    /// Multiplies the original tolerance by `scale` for the following steps, if there is one.
    fn scale_tolerance(&mut self, _scale: f64) {}

    /// The work that one member has taken, or why it has failed.
    fn effort(&self, member: usize) -> Result<Effort, Error>;
}

/// The work that a run's steps took. Samples change none of it, and an event does only where its
/// condition stays within 10⁴ tolerances of 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effort {
    /// Steps taken.
    pub steps: u64,
    /// Steps that error control threw away.
    pub rejected: u64,
    /// Evaluations of the right-hand side.
    pub evaluations: u64,
    /// Jacobians taken: one for each step that the stiff method tried.
    pub jacobians: u64,
}

impl Effort {
    fn add_work(&mut self, before: Self, after: Self) {
        self.evaluations += after.evaluations - before.evaluations;
        self.jacobians += after.jacobians - before.jacobians;
    }
}
