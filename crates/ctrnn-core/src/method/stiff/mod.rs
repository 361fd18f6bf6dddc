//! Rodas5P, an L-stable Rosenbrock method of order 5, for stiff equations.

mod coefficients;
mod gmres;
mod linear;
mod lu;

use coefficients::{COUPLING, DENSE, GAMMA, NODES, RESULT, STAGES, STATES, TIME};
use linear::Linear;
pub(crate) use linear::{MAX_DENSE, relative_cost};

use super::{Attempt, Engine, StepRecord};
use crate::Scalar;
use crate::integrate::{Dynamics, Equations};
use crate::kernel::{Aligned, Placement, SlopeSum};
use crate::network::cast;

/// The least tolerance, in epsilons. Below it the estimate is amplified rounding, at any step.
const FINEST: f64 = 128.0;
/// Up to this h·‖J‖ the embedded estimate exceeds the error of the dense output. Beyond it the
/// estimate falls like 1/(h·‖J‖), and that error does not.
const MAX_UNCHECKED_STIFFNESS: f64 = 30.0;

pub(crate) struct Rodas<T> {
    states: [Vec<T>; STAGES],
    coupling: [Vec<T>; STAGES],
    result_weights: Vec<T>,
    control_weights: [T; STAGES],
    /// One for each member.
    solvers: Vec<Linear>,
    dense_errors: Vec<[f64; 2]>,
    start: Aligned<T>,
    stages: Aligned<T>,
    slope: Aligned<T>,
    /// ∂f/∂t
    drift: Aligned<T>,
}

impl<T: Scalar> Rodas<T> {
    pub fn new(dynamics: &dyn Dynamics<T>) -> Self {
        let placement = dynamics.placement();
        let zeros = Aligned::zeros(placement.length());
        Self {
            states: STATES.map(cast),
            coupling: COUPLING.map(cast),
            result_weights: cast(&RESULT),
            control_weights: std::array::from_fn(|stage| {
                T::from_f64(2.0 * compute_dense_weight(stage, 0.5).0 - 0.5 * RESULT[stage])
            }),
            dense_errors: vec![[0.0; 2]; placement.members],
            solvers: (0..placement.members)
                .map(|member| Linear::new(placement.dimension, dynamics.network(member)))
                .collect(),
            stages: Aligned::zeros(STAGES * zeros.len()),
            start: zeros.clone(),
            slope: zeros.clone(),
            drift: zeros,
        }
    }

    fn step(&mut self, equations: &mut Equations<'_, T>, state: &mut [T], attempt: Attempt<'_, T>) {
        let Attempt { time, step, steps, .. } = attempt;
        let (placement, length) = (equations.placement, state.len());
        let member_step = |member| attempt.member_steps.get(member).copied().unwrap_or(step);
        let moving = || (0..placement.members).filter(|&member| member_step(member) > 0.0);
        self.start.copy_from_slice(state);
        equations.derivative(time, state, &mut self.slope);
        for member in moving() {
            self.solvers[member].prepare(
                equations,
                member,
                time,
                state,
                &mut self.drift,
                GAMMA * member_step(member),
            );
        }
        equations.effort.jacobians += 1;
        let has_drift = equations.depends_on_time();
        if has_drift {
            self.measure_drift(equations, state, time, step);
        }

        for stage in 0..STAGES {
            let (earlier, later) = self.stages.split_at_mut(stage * length);
            if stage > 0 {
                state.copy_from_slice(&self.start);
                equations.add(state, earlier, &self.states[stage], 1.0, None);
                equations.derivative(time + NODES[stage] * step, state, &mut self.slope);
            }
            let own = &mut later[..length];
            own.fill(T::zero());
            equations.add(own, earlier, &self.coupling[stage], 1.0, None);
            equations.add(own, &self.slope, &[T::one()], step, steps);
            if has_drift {
                equations.add(own, &self.drift, &[T::from_f64(TIME[stage] * step)], step, None);
            }
            moving().for_each(|member| self.solvers[member].solve(&placement, member, own, GAMMA));
        }
        equations.add(state, &self.stages[(STAGES - 1) * length..], &[T::one()], 1.0, None);
    }

    /// Adds the error of the dense output at the middle of the step to `errors`, for the members
    /// whose step is stiff. The estimate is the interpolant's defect, filtered by the step's matrix.
    fn add_dense_errors(
        &mut self,
        equations: &mut Equations<'_, T>,
        attempt: Attempt<'_, T>,
        errors: &mut [[f64; 2]],
    ) {
        let is_stiff = |solver: &Linear| solver.shifted_norm() > GAMMA * MAX_UNCHECKED_STIFFNESS;
        if !self.solvers.iter().any(is_stiff) {
            return;
        }
        let (Attempt { time, step, steps, .. }, placement) = (attempt, equations.placement);
        let weights: [_; STAGES] = std::array::from_fn(|stage| compute_dense_weight(stage, 0.5));
        let midpoint = &mut self.drift;
        midpoint.copy_from_slice(&self.start);
        equations.add(midpoint, &self.stages, &weights.map(|(w, _)| T::from_f64(w)), 1.0, None);
        equations.derivative(time + 0.5 * step, midpoint, &mut self.slope);

        let defect = &mut self.drift;
        defect.fill(T::zero());
        equations.add(defect, &self.stages, &weights.map(|(_, w)| T::from_f64(w)), 1.0, None);
        equations.add(defect, &self.slope, &[-T::one()], step, steps);
        for (member, solver) in self.solvers.iter_mut().enumerate() {
            if attempt.member_steps[member] > 0.0 && is_stiff(solver) {
                solver.solve(&placement, member, defect, GAMMA);
            } else {
                placement.positions(member).for_each(|position| defect[position] = T::zero());
            }
        }
        measure_vector(equations, &self.start, defect, attempt, &mut self.dense_errors);
        errors.iter_mut().zip(&self.dense_errors).for_each(|(error, dense)| error[0] += dense[0]);
    }

    /// A second-order difference that looks only ahead, since the inputs may jump just behind.
    fn measure_drift(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
    ) {
        let share = if size_of::<T>() == 4 { 1.0 / 32.0 } else { 1.0 / 4096.0 };
        let exact = |time: f64| T::from_f64(time).as_f64();
        let shift = exact(time + share * step) - exact(time);
        self.drift.fill(T::zero());
        if shift > 0.0 {
            let shifted = &mut self.stages[..state.len()];
            for (shifts, weight) in [(1.0, 2.0), (2.0, -0.5)] {
                equations.derivative(exact(time) + shifts * shift, state, shifted);
                equations.add(shifted, &self.slope, &[-T::one()], 1.0, None);
                equations.add(
                    &mut self.drift,
                    shifted,
                    &[T::from_f64(weight)],
                    shift.recip(),
                    None,
                );
            }
        }
    }
}

/// The weight of `stage` in the dense output at the fraction θ of a step, and its derivative by θ.
fn compute_dense_weight(stage: usize, theta: f64) -> (f64, f64) {
    let [constant, linear, quadratic] = DENSE.map(|row| row[stage]);
    let polynomial = constant + theta * (linear + theta * quadratic);
    let factor = RESULT[stage] + (1.0 - theta) * polynomial;
    let factor_derivative = (1.0 - theta) * (linear + 2.0 * theta * quadratic) - polynomial;
    (theta * factor, factor + theta * factor_derivative)
}

/// Writes the size of each member's part of `error`, relative to the tolerance.
fn measure_vector<T: Scalar>(
    equations: &Equations<'_, T>,
    start: &[T],
    error: &[T],
    attempt: Attempt<'_, T>,
    errors: &mut [[f64; 2]],
) {
    let tolerance = attempt.tolerance.max(FINEST * T::epsilon().as_f64());
    let unit_step = Attempt { step: 1.0, steps: None, tolerance, ..attempt };
    equations.measure(start, error, [&[T::one()], &[T::zero()]], &unit_step, errors);
}

impl<T: Scalar> Engine<T> for Rodas<T> {
    fn take(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
        count: u64,
    ) {
        for taken in 0..count {
            let time = time + taken as f64 * step;
            self.step(equations, state, Attempt::uniform(time, step, 0.0));
        }
    }

    fn last_step<'a>(&'a self, _step: f64, _steps: Option<&'a [T]>) -> StepRecord<'a, T> {
        let sum = |weights| SlopeSum { slopes: &self.stages, weights, step: T::one(), steps: None };
        StepRecord {
            start: &self.start,
            increment: sum(&self.result_weights),
            control_offset: sum(&self.control_weights),
        }
    }

    fn error_order(&self) -> u32 {
        5
    }

    fn attempt(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        attempt: Attempt<'_, T>,
        errors: &mut [[f64; 2]],
    ) {
        self.step(equations, state, attempt);
        let last = &self.stages[(STAGES - 1) * state.len()..];
        measure_vector(equations, &self.start, last, attempt, errors);
        // A step that has failed already needs no second estimate.
        if attempt.steps.is_some() || errors[0][0] <= 1.0 {
            self.add_dense_errors(equations, attempt, errors);
        }
    }

    fn undo(&mut self, placement: &Placement, member: usize, state: &mut [T]) {
        placement.positions(member).for_each(|position| state[position] = self.start[position]);
    }

    fn interpolate(
        &mut self,
        equations: &mut Equations<'_, T>,
        _time: f64,
        _step: f64,
        done: f64,
        state: &mut [T],
    ) {
        let weights: [T; STAGES] =
            std::array::from_fn(|stage| T::from_f64(compute_dense_weight(stage, done).0));
        state.copy_from_slice(&self.start);
        equations.add(state, &self.stages, &weights, 1.0, None);
    }
}
