//! Any one-step method of the user's own.

use std::fmt;
use std::sync::Arc;

use super::{Attempt, Engine, StepRecord};
use crate::Scalar;
use crate::integrate::{Dynamics, Equations};
use crate::kernel::{Aligned, Placement, SlopeSum};

/// A one-step method. It gets sampling, events, inputs and, if it estimates its error, step control.
///
/// ```
/// use ctrnn_core::{Method, Network, Scheme, Simulation, Step};
///
/// struct Midpoint;
///
/// impl Scheme for Midpoint {
///     fn name(&self) -> &str {
///         "midpoint"
///     }
///
///     fn step(&self, step: Step<'_>) {
///         let Step { time, size, state, scratch: [slope, middle, ..], derivative, .. } = step else { return };
///         derivative(time, state, slope);
///         (0..state.len()).for_each(|i| middle[i] = state[i] + size / 2.0 * slope[i]);
///         derivative(time + size / 2.0, middle, slope);
///         (0..state.len()).for_each(|i| state[i] += size * slope[i]);
///     }
/// }
///
/// let run = Simulation::new(1.0).method(Method::scheme(Midpoint)).step(0.01).state([1.0]);
/// assert!((run.run(&Network::new([[0.0]])?)?.state[0] - (-1f64).exp()).abs() < 1e-5);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
pub trait Scheme: Send + Sync {
    /// What tables and plots call it.
    fn name(&self) -> &str;

    /// Moves `step.state` on by `step.size`.
    fn step(&self, step: Step<'_>);

    /// If [`step`](Self::step) writes an error estimate, the power of the step that it is
    /// proportional to.
    fn error_order(&self) -> Option<u32> {
        None
    }

    /// How many scratch vectors a step needs.
    fn scratch_vectors(&self) -> usize {
        4
    }
}

impl fmt::Debug for dyn Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Given a time and a state, writes ẏ.
pub type Derivative<'a> = dyn FnMut(f64, &[f64], &mut [f64]) + 'a;

/// What a [`Scheme`] works on. It is f64 whatever the precision of the model.
#[non_exhaustive]
pub struct Step<'a> {
    /// Where the step starts.
    pub time: f64,
    /// Its length.
    pub size: f64,
    /// The state at the start, to be moved to the end.
    pub state: &'a mut [f64],
    /// For an estimate of each element's error.
    pub error: &'a mut [f64],
    /// Vectors as long as the state.
    pub scratch: &'a mut [Vec<f64>],
    /// The model's time constants; empty if it has none.
    pub time_constants: &'a [f64],
    /// Evaluates the equations, on the SIMD kernel.
    pub derivative: &'a mut Derivative<'a>,
}

/// Runs a scheme on one member.
pub(crate) struct SchemeEngine<T> {
    scheme: Arc<dyn Scheme>,
    state: Vec<f64>,
    error: Vec<f64>,
    scratch: Vec<Vec<f64>>,
    time_constants: Vec<f64>,
    start: Aligned<T>,
    increment: Aligned<T>,
    point: Aligned<T>,
    slope: Aligned<T>,
}

impl<T: Scalar> SchemeEngine<T> {
    pub fn new(scheme: Arc<dyn Scheme>, dynamics: &dyn Dynamics<T>) -> Self {
        let placement = dynamics.placement();
        let (own, padded) = (vec![0.0; placement.dimension], Aligned::zeros(placement.length()));
        Self {
            scratch: vec![own.clone(); scheme.scratch_vectors()],
            scheme,
            state: own.clone(),
            error: own,
            time_constants: crate::network::cast(dynamics.time_constants(0)),
            start: padded.clone(),
            increment: padded.clone(),
            point: padded.clone(),
            slope: padded,
        }
    }
}

fn convert<A: Scalar, B: Scalar>(from: &[A], to: &mut [B]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = B::from_f64(from.as_f64()));
}

impl<T: Scalar> Engine<T> for SchemeEngine<T> {
    fn take(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
        count: u64,
    ) {
        for taken in 0..count {
            convert(state, &mut self.state);
            self.scheme.step(Step {
                time: time + taken as f64 * step,
                size: step,
                state: &mut self.state,
                error: &mut self.error,
                scratch: &mut self.scratch,
                time_constants: &self.time_constants,
                derivative: &mut |time, point, slope| {
                    convert(point, &mut self.point);
                    equations.derivative(time, &mut self.point, &mut self.slope);
                    convert(&self.slope, slope);
                },
            });
            convert(&self.state, state);
        }
    }

    fn take_recorded(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        time: f64,
        step: f64,
    ) {
        self.start.copy_from_slice(state);
        self.take(equations, state, time, step, 1);
        for ((increment, end), start) in
            self.increment.iter_mut().zip(&self.state).zip(&*self.start)
        {
            *increment = T::from_f64(end - start.as_f64());
        }
    }

    /// A scheme's stages are unknown, so the step counts as a straight line.
    fn last_step<'a>(&'a self, _step: f64, _steps: Option<&'a [T]>) -> StepRecord<'a, T> {
        let weights = T::TABLEAUS.euler.weights;
        let increment = SlopeSum { slopes: &self.increment, weights, step: T::one(), steps: None };
        StepRecord { start: &self.start, increment, control_offset: increment }
    }

    fn error_order(&self) -> u32 {
        self.scheme.error_order().unwrap_or(0).max(1)
    }

    fn attempt(
        &mut self,
        equations: &mut Equations<'_, T>,
        state: &mut [T],
        attempt: Attempt<'_, T>,
        errors: &mut [[f64; 2]],
    ) {
        self.take_recorded(equations, state, attempt.time, attempt.step);
        convert(&self.error, &mut self.slope);
        equations.measure(
            &self.start,
            &self.slope,
            [&[T::one()], &[T::zero()]],
            &Attempt { step: 1.0, ..attempt },
            errors,
        );
    }

    fn undo(&mut self, _: &Placement, _member: usize, state: &mut [T]) {
        state.copy_from_slice(&self.start);
    }

    fn interpolate(
        &mut self,
        equations: &mut Equations<'_, T>,
        time: f64,
        step: f64,
        done: f64,
        state: &mut [T],
    ) {
        state.copy_from_slice(&self.start);
        self.take(equations, state, time, done * step, 1);
    }
}
