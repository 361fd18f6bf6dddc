//! The dynamics as methods see them: with their inputs applied and their evaluations counted.

use super::{Dynamics, Effort};
use crate::error::check_vector;
use crate::kernel::{Aligned, Job, Measure, Placement, SlopeSum};
use crate::method::Attempt;
use crate::runge_kutta::{Sweep, Tableau};
use crate::{Error, Inputs, Scalar};

/// See [`Model::check_inputs`](crate::Model::check_inputs).
type InputCheck<'a> = &'a dyn Fn(f64, &[f64]) -> Result<(), Error>;

pub(crate) struct Equations<'a, T: Scalar> {
    pub dynamics: &'a mut dyn Dynamics<T>,
    pub placement: Placement,
    /// The evaluations and Jacobians, of all members at once.
    pub effort: Effort,
    /// The first input that was not finite, or that `check_inputs` refused.
    pub fault: Option<Error>,
    pub check_inputs: InputCheck<'a>,
    inputs: Option<&'a Inputs>,
    stretch: (f64, f64),
    scratch: &'a mut Scratch<T>,
}

/// The memory that equations work in.
#[derive(Debug, Default)]
pub(crate) struct Scratch<T> {
    state: Aligned<T>,
    /// The inputs, and the same in the precision of the run.
    values: Vec<f64>,
    rounded: Vec<T>,
}

impl<T: Scalar> Scratch<T> {
    /// With room for the state already.
    pub fn new(placement: &Placement) -> Self {
        Self { state: Aligned::zeros(placement.length()), ..Self::default() }
    }
}

impl<'a, T: Scalar> Equations<'a, T> {
    pub fn new(
        dynamics: &'a mut dyn Dynamics<T>,
        inputs: Option<&'a Inputs>,
        scratch: &'a mut Scratch<T>,
    ) -> Self {
        let count = inputs.map_or(0, Inputs::count);
        let placement = dynamics.placement();
        if scratch.state.len() != placement.length() {
            scratch.state.reset(placement.length());
        }
        scratch.values.resize(count, 0.0);
        scratch.rounded.resize(count, T::zero());
        Self {
            placement,
            dynamics,
            effort: Effort::default(),
            fault: None,
            check_inputs: &|_, _| Ok(()),
            inputs,
            stretch: (0.0, 0.0),
            scratch,
        }
    }

    /// Begins a stretch on which the inputs do not jump.
    pub fn enter(&mut self, start: f64, end: f64) {
        self.stretch = (start, end);
        self.apply_inputs(start);
    }

    fn inputs_vary(&self) -> bool {
        self.inputs.is_some_and(Inputs::is_function)
    }

    pub fn depends_on_time(&self) -> bool {
        self.inputs_vary() || !self.dynamics.is_autonomous()
    }

    fn apply_inputs(&mut self, time: f64) {
        let Some(inputs) = self.inputs else { return };
        // A function is asked only inside the stretch, since at a jump it may give either side.
        let (start, end) = self.stretch;
        let earliest = if inputs.is_function() && start > 0.0 { start.next_up() } else { start };
        let Scratch { values, rounded, .. } = self.scratch;
        inputs.write(time.min(end.next_down()).max(earliest), values);
        rounded
            .iter_mut()
            .zip(&*values)
            .for_each(|(rounded, &value)| *rounded = T::from_f64(value));
        if self.fault.is_none() {
            self.fault = check_vector("inputs", rounded, values.len())
                .and_then(|()| (self.check_inputs)(time, values))
                .err();
        }
        self.dynamics.set_inputs(rounded);
    }

    #[inline]
    pub fn sweep(&mut self, sweep: &mut Sweep<'_, T>) {
        self.effort.evaluations += sweep.count * sweep.stages.len() as u64;
        if !self.inputs_vary() {
            return self.dynamics.sweep(sweep);
        }
        for taken in 0..sweep.count {
            let time = sweep.time.as_f64() + taken as f64 * sweep.step.as_f64();
            for stage in sweep.stages.clone() {
                self.apply_inputs(time + (sweep.tableau.nodes[stage] * sweep.step).as_f64());
                let (state, start, slopes) =
                    (&mut *sweep.state, &mut *sweep.start, &mut *sweep.slopes);
                self.dynamics.sweep(&mut Sweep {
                    time: T::from_f64(time),
                    count: 1,
                    stages: stage..stage + 1,
                    state,
                    start,
                    slopes,
                    ..*sweep
                });
            }
        }
    }

    /// Writes the slope at `state`, which does not change.
    pub fn derivative(&mut self, time: f64, state: &mut [T], slope: &mut [T]) {
        self.effort.evaluations += 1;
        if self.inputs_vary() {
            self.apply_inputs(time);
        }
        self.dynamics.sweep(&mut Sweep {
            tableau: Tableau { weights: &[], ..T::TABLEAUS.euler },
            time: T::from_f64(time),
            step: T::zero(),
            count: 1,
            stages: 0..1,
            steps: None,
            state,
            start: &mut self.scratch.state,
            slopes: slope,
        });
    }

    /// A system's own Jacobian, with the inputs of the last evaluation.
    pub fn system_jacobian(&self, time: f64, state: &[T], jacobian: &mut [f64]) -> bool {
        self.dynamics.system_jacobian(T::from_f64(time), state, jacobian)
    }

    /// Adds the step times a weighted sum of `slopes` to `numbers`.
    pub fn add(
        &self,
        numbers: &mut [T],
        slopes: &[T],
        weights: &[T],
        step: f64,
        steps: Option<&[T]>,
    ) {
        let sum = SlopeSum { slopes, weights, step: T::from_f64(step), steps };
        T::run_kernel(self.placement.instruction_set, Job::Add(&sum, numbers));
    }

    /// Writes, for each member, the size of such a sum as a share of the error allowed, to the
    /// fourth power. The second weights are those of an estimate of lower order that sharpens it,
    /// or else all 0.
    #[inline]
    pub fn measure(
        &self,
        start: &[T],
        slopes: &[T],
        [weights, second_weights]: [&[T]; 2],
        attempt: &Attempt<'_, T>,
        errors: &mut [[f64; 2]],
    ) {
        let sum =
            SlopeSum { slopes, weights, step: T::from_f64(attempt.step), steps: attempt.steps };
        let strictness = T::from_f64(attempt.tolerance.recip());
        let (caps, placement) = (attempt.caps, &self.placement);
        let mut measure = Measure { second_weights, start, strictness, caps, placement, errors };
        T::run_kernel(self.placement.instruction_set, Job::Measure(&sum, &mut measure));
    }
}
