//! Choosing between an explicit pair and the stiff method, by trying both.
//!
//! Now and then the stiff method gets one step, long enough to pay for itself. If error control
//! accepts that, it carries on for as long as its steps keep paying. Failed trials grow rarer.

use super::Dynamics;
use super::step_size::StepSizeController;
use crate::method::Engine;
use crate::{Method, Scalar};

/// The stiff method's progress is reviewed after this many attempts.
const REVIEW: u64 = 12;
/// At most one part in this many of the work goes to trials, once they have failed for a while.
const RAREST: f64 = 64.0;

enum Phase {
    Explicit,
    Trial { steps: u64 },
    Stiff { since: f64 },
}

pub(super) struct Switch<T> {
    idle: Option<Box<dyn Engine<T>>>,
    relative_cost: f64,
    phase: Phase,
    /// The attempts until the next decision, and between trials.
    countdown: u64,
    patience: f64,
    /// The step that the explicit pair had come to.
    explicit_step: f64,
}

impl<T: Scalar> Switch<T> {
    pub fn new(relative_cost: f64) -> Self {
        let patience = 24.0 + 4.0 * relative_cost;
        Self {
            idle: None,
            relative_cost,
            phase: Phase::Explicit,
            countdown: patience as u64,
            patience,
            explicit_step: 0.0,
        }
    }

    /// Moves the time origin forward by `shift`.
    pub fn shift_origin(&mut self, shift: f64) {
        if let Phase::Stiff { since } = &mut self.phase {
            *since -= shift;
        }
    }

    /// Is called before each attempt.
    #[inline]
    pub fn consider(
        &mut self,
        engine: &mut Box<dyn Engine<T>>,
        controller: &mut StepSizeController,
        end: f64,
        dynamics: &dyn Dynamics<T>,
    ) {
        if self.countdown > 0 {
            self.countdown -= 1;
        } else {
            self.decide(engine, controller, end, dynamics);
        }
    }

    fn decide(
        &mut self,
        engine: &mut Box<dyn Engine<T>>,
        controller: &mut StepSizeController,
        end: f64,
        dynamics: &dyn Dynamics<T>,
    ) {
        let break_even = self.relative_cost * self.explicit_step;
        let has_paid = match self.phase {
            Phase::Explicit => {
                self.explicit_step = controller.next_step;
                let trial_step = 1.5 * self.relative_cost * controller.next_step;
                if controller.time + trial_step < end && trial_step <= controller.bounds.max {
                    self.swap(engine, dynamics);
                    (self.phase, controller.next_step) =
                        (Phase::Trial { steps: controller.effort.steps }, trial_step);
                }
                return;
            }
            Phase::Trial { steps } => controller.effort.steps > steps,
            Phase::Stiff { since } => controller.time - since >= REVIEW as f64 * break_even,
        };
        if has_paid {
            if matches!(self.phase, Phase::Stiff { .. }) {
                self.patience = Self::new(self.relative_cost).patience;
            }
            (self.phase, self.countdown) = (Phase::Stiff { since: controller.time }, REVIEW - 1);
        } else {
            self.swap(engine, dynamics);
            self.patience = (2.0 * self.patience).min(24.0 + RAREST * self.relative_cost);
            controller.next_step = controller.next_step.min(self.explicit_step);
            (self.phase, self.countdown) = (Phase::Explicit, self.patience as u64);
        }
    }

    fn swap(&mut self, engine: &mut Box<dyn Engine<T>>, dynamics: &dyn Dynamics<T>) {
        std::mem::swap(engine, self.idle.get_or_insert_with(|| Method::Rodas5.engine(dynamics)));
        engine.forget();
    }
}
