//! Error control, with a step of its own for each member.

use super::element_limits::ElementLimits;
use super::step_size::{Failure, StepSizeController};
use super::switching::Switch;
use super::{Compensation, Dynamics, Effort, Equations, Integrator, StepBounds};
use crate::kernel::{Aligned, Placement};
use crate::method::{Attempt, Engine};
use crate::{Error, Scalar};

pub(crate) struct Controlled<T> {
    engine: Box<dyn Engine<T>>,
    switch: Option<Switch<T>>,
    limits: ElementLimits<T>,
    compensation: Compensation<T>,
    is_batch: bool,
    tolerance: f64,
    tolerance_scale: f64,
    /// The start and the end of the input segment. The controllers measure time from its start, so
    /// that they can resolve a fast transient after an input jump however late that is.
    segment: (f64, f64),
    controllers: Vec<StepSizeController>,
    member_steps: Vec<f64>,
    errors: Vec<[f64; 2]>,
    overshoots: Vec<f64>,
    state: Aligned<T>,
    /// A state between steps or, in a batch, the step of each element.
    scratch: Aligned<T>,
}

impl<T: Scalar> Controlled<T> {
    /// `bounds` has an item for each member.
    pub fn new(
        dynamics: &dyn Dynamics<T>,
        engine: Box<dyn Engine<T>>,
        tolerance: f64,
        bounds: impl Iterator<Item = StepBounds>,
        state: Aligned<T>,
    ) -> Self {
        let controllers: Vec<_> = bounds.map(StepSizeController::new).collect();
        // Controlled steps have no lower bound.
        let mut compensation = Compensation::default();
        compensation.reset(dynamics, 0.0);
        Self {
            engine,
            switch: None,
            limits: ElementLimits::new(dynamics),
            compensation,
            is_batch: false,
            tolerance,
            tolerance_scale: 1.0,
            segment: (0.0, 0.0),
            member_steps: vec![0.0; controllers.len()],
            errors: vec![[0.0; 2]; controllers.len()],
            overshoots: vec![0.0; controllers.len()],
            controllers,
            scratch: Aligned::zeros(state.len()),
            state,
        }
    }

    /// Steps by the same arithmetic however many members there are, and only from end to end.
    pub fn in_batch(self) -> Self {
        Self { is_batch: true, ..self }
    }

    /// Lets a lone member turn to the stiff method, whose steps cost this many of its own.
    pub fn with_stiff_method(self, relative_cost: f64) -> Self {
        Self { switch: Some(Switch::new(relative_cost)), ..self }
    }

    /// The time that `member` has reached.
    fn absolute_time(&self, member: usize) -> f64 {
        let ((start, end), elapsed) = (self.segment, self.controllers[member].time);
        if elapsed >= end - start { end } else { (start + elapsed).min(end.next_down()) }
    }

    /// Tries a step for every member that is not at the end. Returns false if there is none.
    fn attempt_steps(&mut self, equations: &mut Equations<'_, T>) -> bool {
        let (placement, end) = (equations.placement, self.segment.1 - self.segment.0);
        if let Some(switch) = &mut self.switch {
            switch.consider(&mut self.engine, &mut self.controllers[0], end, equations.dynamics);
        }
        for (step, controller) in self.member_steps.iter_mut().zip(&mut self.controllers) {
            *step = controller.propose_step(end);
        }
        if self.member_steps.iter().all(|&step| step == 0.0) {
            return false;
        }
        if self.is_batch {
            spread(&placement, &self.member_steps, &mut self.scratch);
        }
        let (step, steps) = (self.member_steps[0], self.is_batch.then_some(&*self.scratch));
        let tolerance = (self.tolerance * self.tolerance_scale).max(4.0 * T::epsilon().as_f64());
        let attempt = Attempt {
            time: self.segment.0 + self.controllers[0].time,
            step,
            member_steps: &self.member_steps,
            steps,
            tolerance,
            caps: self.limits.error_caps(tolerance),
        };
        let before = equations.effort;
        self.engine.attempt(equations, &mut self.state, attempt, &mut self.errors);
        let record = self.engine.last_step(step, steps);
        self.limits.find_overshoots(&placement, &record, &self.state, &mut self.overshoots);

        let exponent = f64::from(self.engine.error_order()).recip();
        for (member, controller) in self.controllers.iter_mut().enumerate() {
            let overshoot = std::mem::take(&mut self.overshoots[member]);
            if self.member_steps[member] > 0.0 {
                controller.effort.add_work(before, equations.effort);
                if !controller.accept_or_reject_step(end, self.errors[member], exponent, overshoot)
                {
                    self.engine.undo(&placement, member, &mut self.state);
                    self.member_steps[member] = 0.0;
                }
            }
        }
        if self.compensation.is_active() {
            spread(&placement, &self.member_steps, &mut self.compensation.mask);
            let record = self.engine.last_step(step, steps);
            self.compensation.correct_state(&placement, &record, &mut self.state);
        }
        true
    }
}

/// Gives each element of the state its member's step.
fn spread<T: Scalar>(placement: &Placement, member_steps: &[f64], steps: &mut [T]) {
    let blocks = steps.chunks_exact_mut(placement.vectors * placement.lanes);
    if placement.is_across {
        for (block, own) in blocks.zip(member_steps.chunks(placement.lanes)) {
            for vector in block.chunks_exact_mut(placement.lanes) {
                vector.iter_mut().zip(own).for_each(|(place, &step)| *place = T::from_f64(step));
            }
        }
    } else {
        blocks.zip(member_steps).for_each(|(block, &step)| block.fill(T::from_f64(step)));
    }
}

impl<T: Scalar> Integrator<T> for Controlled<T> {
    fn restart(&mut self, start: f64, end: f64) {
        let shift = start - self.segment.0;
        self.engine.forget();
        self.switch.iter_mut().for_each(|switch| switch.shift_origin(shift));
        for controller in &mut self.controllers {
            // A member that has failed keeps the absolute time of its failure.
            let time = if controller.failure.is_some() { controller.time - shift } else { 0.0 };
            (controller.previous, controller.time) = (time, time);
        }
        self.segment = (start, end);
    }

    fn advance(
        &mut self,
        equations: &mut Equations<'_, T>,
        target: f64,
        max_steps: u64,
    ) -> Result<f64, Error> {
        if self.is_batch {
            while self.attempt_steps(equations) {}
            return Ok(self.segment.1);
        }
        let before = self.controllers[0].effort.steps;
        while self.attempt_steps(equations) {
            let (taken, time) = (self.controllers[0].effort.steps - before, self.absolute_time(0));
            if taken > 0 && (time >= target || taken >= max_steps) {
                return Ok(time);
            }
        }
        self.effort(0).map(|_| self.segment.1)
    }

    fn state_at(&mut self, equations: &mut Equations<'_, T>, time: f64) -> &[T] {
        if self.is_batch || time >= self.absolute_time(0) {
            return &self.state;
        }
        let StepSizeController { previous, time: now, .. } = self.controllers[0];
        let (origin, step) = (self.segment.0, now - previous);
        let fraction = ((time - origin - previous) / step).clamp(0.0, 1.0);
        self.engine.interpolate(equations, origin + previous, step, fraction, &mut self.scratch);
        &self.scratch
    }

    fn state_mut(&mut self) -> &mut [T] {
        &mut self.state
    }

    fn scale_tolerance(&mut self, scale: f64) {
        self.tolerance_scale = scale;
    }

    fn effort(&self, member: usize) -> Result<Effort, Error> {
        let time = self.absolute_time(member);
        match self.controllers[member].failure {
            None => Ok(self.controllers[member].effort),
            Some(Failure::Underflow) => Err(Error::StepUnderflow { time }),
            Some(Failure::Stall { mean_step }) => Err(Error::Stalled { time, step: mean_step }),
        }
    }
}
