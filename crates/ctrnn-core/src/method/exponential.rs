//! Exponential Euler: the leak is solved exactly, with the rest held over the step.

use super::explicit::Explicit;
use super::{Engine, StepRecord};
use crate::integrate::Equations;
use crate::kernel::{Aligned, Placement};
use crate::runge_kutta::Sweep;
use crate::{Activation, Scalar};

/// That is Euler's method with a step of τ·(1 − e^(−h/τ)) for each neuron.
pub(crate) struct ExponentialEuler<T> {
    euler: Explicit<T>,
    /// The step that `steps` were worked out for.
    step: f64,
    steps: Aligned<T>,
}

impl<T: Scalar> ExponentialEuler<T> {
    pub fn new(placement: &Placement) -> Self {
        Self {
            euler: Explicit::new(f64::TABLEAUS.euler.into(), placement),
            step: f64::NAN,
            steps: Aligned::zeros(placement.length()),
        }
    }

    fn update_steps(&mut self, equations: &Equations<'_, T>, step: f64) {
        if std::mem::replace(&mut self.step, step) != step {
            for member in 0..equations.placement.members {
                let time_constants = equations.dynamics.time_constants(member);
                for (index, position) in equations.placement.positions(member).enumerate() {
                    self.steps[position] =
                        T::from_f64(time_constants.get(index).map_or(step, |tau| {
                            // 1 − e^(−x) by way of tanh(x/2), which keeps its digits for short steps.
                            let half = Activation::Tanh.apply(step / tau.as_f64() / 2.0);
                            tau.as_f64() * 2.0 * half / (1.0 + half)
                        }));
                }
            }
        }
    }
}

impl<T: Scalar> Engine<T> for ExponentialEuler<T> {
    fn forget(&mut self) {
        self.step = f64::NAN;
    }

    fn take(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
        count: u64,
    ) {
        self.update_steps(equations, step);
        equations.sweep(&mut Sweep {
            count,
            steps: Some(&self.steps),
            ..self.euler.sweep(1, state, time, step)
        });
    }

    fn take_recorded(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
    ) {
        self.update_steps(equations, step);
        let sweep = self.euler.recorded_sweep(state, time, step);
        equations.sweep(&mut Sweep { steps: Some(&self.steps), ..sweep });
    }

    fn last_step<'a>(&'a self, step: f64, _steps: Option<&'a [T]>) -> StepRecord<'a, T> {
        self.euler.last_step(step, Some(&self.steps))
    }
}
