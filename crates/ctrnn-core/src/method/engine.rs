//! What every method does for the integrators.

use crate::Scalar;
use crate::integrate::Equations;
use crate::kernel::{ErrorCaps, Placement, SlopeSum};

/// A step for error control to judge.
#[derive(Clone, Copy)]
pub(crate) struct Attempt<'a, T> {
    /// Those of the first member. Only equations that ignore the time have more than one.
    pub time: f64,
    pub step: f64,
    /// With several members: each one's step, and the same for each element of the state.
    pub member_steps: &'a [f64],
    pub steps: Option<&'a [T]>,
    pub tolerance: f64,
    pub caps: Option<ErrorCaps<'a, T>>,
}

impl<T> Attempt<'_, T> {
    /// A step that all members share, with no error caps.
    pub fn uniform(time: f64, step: f64, tolerance: f64) -> Self {
        Self { time, step, member_steps: &[], steps: None, tolerance, caps: None }
    }
}

/// A completed step, before its increment was rounded into the state.
pub(crate) struct StepRecord<'a, T> {
    pub start: &'a [T],
    pub increment: SlopeSum<'a, T>,
    /// From `start` to the control point of a quadratic Bézier curve that approximates the step.
    pub control_offset: SlopeSum<'a, T>,
}

/// A method with its scratch space. One with no error estimate needs none of the methods from
/// [`error_order`](Self::error_order) on.
pub(crate) trait Engine<T: Scalar>: Send + Sync {
    /// `count` equal steps. It keeps nothing from one call to the next.
    fn take(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
        count: u64,
    );

    /// One step, with the same result as [`take`](Self::take), that [`last_step`](Self::last_step)
    /// can describe.
    fn take_recorded(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
    ) {
        self.take(equations, state, time, step, 1);
    }

    /// The attempt or recorded step that has just been taken, given its `step` and `steps`.
    fn last_step<'a>(&'a self, step: f64, steps: Option<&'a [T]>) -> StepRecord<'a, T>;

    /// The error estimate is proportional to this power of the step.
    fn error_order(&self) -> u32 {
        0
    }

    /// Steps `state`, and has [`Equations::measure`] write each member's errors.
    fn attempt(
        &mut self,
        _: &mut Equations<'_, T>,
        _state: &mut [T],
        _: Attempt<'_, T>,
        errors: &mut [[f64; 2]],
    ) {
        errors.fill([f64::NAN; 2]);
    }

    /// Takes the last attempt back, for one member.
    fn undo(&mut self, _: &Placement, _member: usize, _state: &mut [T]) {}

    /// The next attempt does not carry on from the last: the state or the equations have changed.
    fn forget(&mut self) {}

    /// Writes the state at the share `done` of the last attempt, which started at `time`.
    fn interpolate(
        &mut self,
        _: &mut Equations<'_, T>,
        _time: f64,
        _step: f64,
        _done: f64,
        _state: &mut [T],
    ) {
    }
}
