//! Explicit Runge–Kutta methods, with or without an error estimate.

use super::dense_output::DenseOutput;
use super::{Attempt, Engine, StepRecord};
use crate::Scalar;
use crate::integrate::{Equations, combine_error_estimates};
use crate::kernel::{Aligned, Placement, SlopeSum};
use crate::network::cast;
use crate::runge_kutta::{Sweep, Tableau};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Coefficients {
    /// As in [`Tableau`], with a node for each row.
    pub nodes: Vec<f64>,
    pub weights: Vec<f64>,
    /// None, one, or one with a second of lower order that sharpens it. Each may weigh the slope
    /// at the end of the step too.
    pub errors: Vec<Vec<f64>>,
    /// The estimate is proportional to this power of the step.
    pub error_order: u32,
    pub dense: Option<DenseOutput>,
}

impl From<Tableau<'_, f64>> for Coefficients {
    fn from(tableau: Tableau<'_, f64>) -> Self {
        Self {
            nodes: tableau.nodes.to_vec(),
            weights: tableau.weights.to_vec(),
            errors: Vec::new(),
            error_order: 0,
            dense: None,
        }
    }
}

/// The fraction of a step at which the dense output's defect is measured. There, DOP853's is 7 to
/// 12 times the largest error in the step.
const DEFECT_NODE: f64 = 0.75;
/// The largest defect, in tolerances, with which the dense output is used.
const MAX_DEFECT: f64 = 20.0;
/// The largest error estimate, in tolerances, with which a sample is taken by a single substep.
const MAX_SUBSTEP_ERROR: f64 = 10.0;

/// How states within the last step are computed.
#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Undecided,
    Polynomial,
    /// By a shorter step from the same start.
    Substep,
}

pub(crate) struct Explicit<T> {
    coefficients: Coefficients,
    /// With a last node for the slope at the end of the step, which is the next step's first.
    nodes: Vec<T>,
    weights: Vec<T>,
    errors: [Vec<T>; 2],
    /// The control point of a step is halfway along the tangent at its start.
    control_weights: [T; 1],
    start: Aligned<T>,
    slopes: Aligned<T>,
    dense_weights: Vec<T>,
    has_end_slope: bool,
    /// That of the last attempt.
    tolerance: f64,
    interpolation: Interpolation,
}

impl<T: Scalar> Explicit<T> {
    pub fn new(coefficients: Coefficients, placement: &Placement) -> Self {
        let extra = usize::from(!coefficients.errors.is_empty())
            + coefficients.dense.map_or(0, |dense| dense.nodes.len() + 1);
        let slopes = coefficients.nodes.len() + extra;
        let stages = coefficients.nodes.len();
        // Where the estimate can do without the slope at the end, the next step takes it as its own
        // first, and the processor overlaps that with choosing the step.
        let evaluated =
            stages + usize::from(coefficients.errors.iter().any(|weights| weights[stages] != 0.0));
        Self {
            nodes: cast(&[&coefficients.nodes[..], &[1.0]].concat()),
            weights: cast(&coefficients.weights),
            errors: [0, 1].map(|which| {
                coefficients.errors.get(which).map_or_else(
                    || vec![T::zero(); evaluated],
                    |weights| cast(&weights[..evaluated]),
                )
            }),
            control_weights: [T::from_f64(0.5)],
            start: Aligned::zeros(placement.length()),
            slopes: Aligned::zeros(placement.length() * slopes),
            dense_weights: vec![T::zero(); slopes],
            has_end_slope: false,
            tolerance: 0.0,
            interpolation: Interpolation::Undecided,
            coefficients,
        }
    }

    fn stages(&self) -> usize {
        self.coefficients.nodes.len()
    }

    /// One step, through the first `stages` nodes.
    pub fn sweep<'a>(
        &'a mut self,
        stages: usize,
        state: &'a mut [T],
        time: f64,
        step: f64,
    ) -> Sweep<'a, T> {
        let tableau = Tableau {
            name: "",
            nodes: &self.nodes[..stages],
            weights: &self.weights,
            stability: T::infinity(),
        };
        let (time, step) = (T::from_f64(time), T::from_f64(step));
        Sweep {
            tableau,
            time,
            step,
            count: 1,
            stages: 0..stages,
            steps: None,
            state,
            start: &mut self.start,
            slopes: &mut self.slopes,
        }
    }

    /// One step that stores its start and every slope.
    pub fn recorded_sweep<'a>(
        &'a mut self,
        state: &'a mut [T],
        time: f64,
        step: f64,
    ) -> Sweep<'a, T> {
        let stages = self.stages();
        Sweep { stages: 0..stages, ..self.sweep(stages + 1, state, time, step) }
    }

    /// The weights of the slopes in a step's increment.
    fn result_weights(&self) -> &[T] {
        &self.weights[self.weights.len() - self.stages()..]
    }

    /// Uses the dense output if its defect is small. Near the stability boundary it is not: there
    /// DOP853's dense output errs 20 times as much as the step's end.
    fn choose_interpolation(
        &mut self,
        equations: &mut Equations<'_, T>,
        time: f64,
        step: f64,
        scratch: &mut [T],
    ) -> Interpolation {
        let Some(dense) = self.coefficients.dense else { return Interpolation::Substep };
        self.take_dense_slopes(equations, dense, time, step, scratch);
        let count = dense.terms[0].len();
        self.write_dense_weights(dense, DEFECT_NODE, |(weight, _)| weight);
        scratch.copy_from_slice(&self.start);
        equations.add(scratch, &self.slopes, &self.dense_weights[..count], step, None);
        let last_slope = &mut self.slopes[count * scratch.len()..];
        equations.derivative(time + DEFECT_NODE * step, scratch, last_slope);

        self.write_dense_weights(dense, DEFECT_NODE, |(_, derivative)| derivative);
        self.dense_weights[count] = -T::one();
        let attempt = Attempt::uniform(time, step, MAX_DEFECT * self.tolerance);
        let (weights, mut size) = (&self.dense_weights[..=count], [[0.0; 2]]);
        equations.measure(&self.start, &self.slopes, [weights; 2], &attempt, &mut size);
        if size[0][0] <= 1.0 { Interpolation::Polynomial } else { Interpolation::Substep }
    }

    /// Advances `state`, which is the start of the last attempt, by a shorter `step`. That
    /// overwrites neither the start nor the slope at the attempt's end.
    fn take_substep(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
    ) {
        self.take_recorded(equations, state, time, step);
        if self.has_end_slope {
            return;
        }
        // An attempt beyond the stability boundary is accepted if its stages happen to round to an
        // equilibrium. Those of the substep may not, and its own error estimate then shows it.
        let attempt = Attempt::uniform(time, step, MAX_SUBSTEP_ERROR * self.tolerance);
        let (weights, mut errors) = ([&*self.errors[0], &*self.errors[1]], [[0.0; 2]]);
        equations.measure(&self.start, &self.slopes, weights, &attempt, &mut errors);
        if combine_error_estimates(errors[0]) > 0.0 {
            // The last slope is free, and holds the start while the shorter steps overwrite it.
            let saved = self.slopes.len() - state.len();
            self.slopes[saved..].copy_from_slice(&self.start);
            state.copy_from_slice(&self.start);
            self.take(equations, state, time, step / 4.0, 4);
            self.start.copy_from_slice(&self.slopes[saved..]);
        }
    }

    /// `select` picks the weight or its derivative.
    fn write_dense_weights(
        &mut self,
        dense: DenseOutput,
        theta: f64,
        select: impl Fn((f64, f64)) -> f64,
    ) {
        let result = &self.coefficients.weights[self.weights.len() - self.stages()..];
        for (stage, weight) in self.dense_weights[..dense.terms[0].len()].iter_mut().enumerate() {
            *weight = T::from_f64(select(dense.compute_weight(result, stage, theta)));
        }
    }

    fn take_dense_slopes(
        &mut self,
        equations: &mut Equations<'_, T>,
        dense: DenseOutput,
        time: f64,
        step: f64,
        scratch: &mut [T],
    ) {
        if !self.has_end_slope {
            scratch.copy_from_slice(&self.start);
            equations.add(scratch, &self.slopes, self.result_weights(), step, None);
            let end = self.stages() * scratch.len();
            equations.derivative(time + step, scratch, &mut self.slopes[end..]);
        }
        for (&node, row) in dense.nodes.iter().zip(dense.rows) {
            let weights = &mut self.dense_weights[..row.len()];
            weights.iter_mut().zip(*row).for_each(|(weight, &value)| *weight = T::from_f64(value));
            let (earlier, later) = self.slopes.split_at_mut(row.len() * scratch.len());
            scratch.copy_from_slice(&self.start);
            equations.add(scratch, earlier, weights, step, None);
            equations.derivative(time + node * step, scratch, later);
        }
    }
}

impl<T: Scalar> Engine<T> for Explicit<T> {
    fn take(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
        count: u64,
    ) {
        equations.sweep(&mut Sweep { count, ..self.sweep(self.stages(), state, time, step) });
    }

    fn take_recorded(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
    ) {
        equations.sweep(&mut self.recorded_sweep(state, time, step));
    }

    fn last_step<'a>(&'a self, step: f64, steps: Option<&'a [T]>) -> StepRecord<'a, T> {
        let sum =
            |weights| SlopeSum { slopes: &self.slopes, weights, step: T::from_f64(step), steps };
        StepRecord {
            start: &self.start,
            increment: sum(self.result_weights()),
            control_offset: sum(&self.control_weights),
        }
    }

    fn error_order(&self) -> u32 {
        self.coefficients.error_order
    }

    fn attempt(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        attempt: Attempt<'_, T>,
        errors: &mut [[f64; 2]],
    ) {
        let Attempt { time, step, steps, .. } = attempt;
        let (stages, length) = (self.stages(), state.len());
        if self.has_end_slope {
            self.start.copy_from_slice(state);
            self.slopes.copy_within(stages * length..(stages + 1) * length, 0);
            equations.add(state, &self.slopes, &self.weights[..1], step, steps);
        }
        let (first, evaluated) = (usize::from(self.has_end_slope), self.errors[0].len());
        equations.sweep(&mut Sweep {
            stages: first..evaluated,
            steps,
            ..self.recorded_sweep(state, time, step)
        });
        self.has_end_slope = evaluated > stages;
        (self.tolerance, self.interpolation) = (attempt.tolerance, Interpolation::Undecided);
        equations.measure(
            &self.start,
            &self.slopes,
            [&self.errors[0], &self.errors[1]],
            &attempt,
            errors,
        );
    }

    fn undo(&mut self, placement: &Placement, member: usize, state: &mut [T]) {
        let end = self.stages() * state.len();
        for position in placement.positions(member) {
            state[position] = self.start[position];
            self.slopes[end + position] = self.slopes[position];
        }
    }

    fn forget(&mut self) {
        self.has_end_slope = false;
    }

    fn interpolate(
        &mut self,
        equations: &mut Equations<'_, T>,
        time: f64,
        step: f64,
        done: f64,
        state: &mut [T],
    ) {
        if self.interpolation == Interpolation::Undecided {
            self.interpolation = self.choose_interpolation(equations, time, step, state);
        }
        state.copy_from_slice(&self.start);
        match (self.interpolation, self.coefficients.dense) {
            (Interpolation::Polynomial, Some(dense)) => {
                self.write_dense_weights(dense, done, |(weight, _)| weight);
                let weights = &self.dense_weights[..dense.terms[0].len()];
                equations.add(state, &self.slopes, weights, step, None);
            }
            _ => self.take_substep(equations, state, time, done * step),
        }
    }
}
