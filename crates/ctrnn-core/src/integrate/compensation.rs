//! Compensated summation for the members of a packed state.

use super::{Dynamics, Equations};
use crate::Scalar;
use crate::kernel::{Aligned, Carry, Job, Placement};
use crate::method::{Engine, StepRecord};
use crate::runge_kutta::needs_compensation;

#[derive(Debug, Default)]
pub(crate) struct Compensation<T> {
    /// What has been rounded off each element of the state. Empty if no member is compensated.
    residuals: Aligned<T>,
    /// Positive for the elements that the next step compensates, and 0 for the others.
    pub mask: Aligned<T>,
}

impl<T: Scalar> Compensation<T> {
    /// Selects the members that need compensation under steps of `step`, with residuals of 0. It
    /// allocates only to grow.
    pub fn reset(&mut self, dynamics: &dyn Dynamics<T>, step: f64) {
        self.residuals.reset(0);
        let placement = dynamics.placement();
        for member in 0..placement.members {
            if needs_compensation(dynamics.time_constants(member), T::from_f64(step)) {
                if !self.is_active() {
                    self.residuals.reset(placement.length());
                    self.mask.reset(placement.length());
                }
                placement.positions(member).for_each(|position| self.mask[position] = T::one());
            }
        }
    }

    pub fn is_active(&self) -> bool {
        !self.residuals.is_empty()
    }

    /// [`Engine::take`], with each step compensated. A member outside the mask gets the same bits
    /// as without compensation.
    pub fn take_steps(
        &mut self,
        engine: &mut dyn Engine<T>,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        (time, step): (f64, f64),
        count: u64,
    ) {
        if !self.is_active() {
            return engine.take(equations, state, time, step, count);
        }
        for index in 0..count {
            engine.take_recorded(equations, state, time + index as f64 * step, step);
            self.correct_state(&equations.placement, &engine.last_step(step, None), state);
        }
    }

    /// Adds the rounding error of `step` to the residuals, and moves into `state` as much of them
    /// as it can represent.
    pub fn correct_state(
        &mut self,
        placement: &Placement,
        step: &StepRecord<'_, T>,
        state: &mut [T],
    ) {
        let (start, mask) = (step.start, &*self.mask);
        let mut carry = Carry { start, state, residuals: &mut self.residuals, mask };
        T::run_kernel(placement.instruction_set, Job::Compensate(&step.increment, &mut carry));
    }
}
