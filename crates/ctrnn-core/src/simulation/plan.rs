//! Checked settings, and the integrator that they call for.

use std::marker::PhantomData;

use super::Simulation;
use super::samples::Schedule;
use crate::error::{check_limit, check_vector};
use crate::integrate::{Controlled, Equations, FixedStep, Integrator, Noise, StepBounds};
use crate::kernel::Aligned;
use crate::method::stiff;
use crate::network::cast;
use crate::{Error, Inputs, Method, Model, Network, Place, Scalar};

/// The most steps, or samples, that a run may ask for.
pub(super) const MAX_STEPS: u64 = 1_000_000_000_000;
const DEFAULT_TOLERANCE: f64 = 1e-8;
/// A member of a population with rates this far apart may need the stiff method, so it runs alone.
const STIFF_SPREAD: f64 = 2e4;
/// Equations that depend on the time take at least this many controlled steps by default.
const MIN_TIME_DEPENDENT_STEPS: f64 = 100.0;
/// A run has stalled if its mean step is below this fraction of the least time constant, and would
/// need over [`STALL_STEP_COUNT`] steps to end.
const STALL_STEP_FRACTION: f64 = 1e-6;
const STALL_STEP_COUNT: f64 = 1e8;

#[derive(Clone, Copy)]
pub(crate) enum Stepping {
    Fixed { step: f64 },
    Controlled { tolerance: f64 },
}

/// Who an integrator is for, by the numbers in their population, which choose their noise.
#[derive(Clone, Copy)]
pub(crate) enum Members<'a> {
    Alone(usize),
    Tile(&'a [usize]),
}

/// Is given a sample's number and time, and what it takes to find the state then.
type Receive<'a, T> = dyn FnMut(u64, f64, &mut dyn Integrator<T>, &mut Equations<'_, T>) + 'a;

pub(crate) struct Plan<'a, T> {
    pub simulation: &'a Simulation,
    pub method: &'a Method,
    pub stepping: Stepping,
    /// The threshold of rest, no finer than the precision can show.
    pub rest: Option<f64>,
    precision: PhantomData<T>,
}

impl<'a, T: Scalar> Plan<'a, T> {
    /// `default_step` is asked if fixed steps are needed and none was given.
    pub fn new(
        simulation: &'a Simulation,
        default_step: impl FnOnce(&Method) -> f64,
    ) -> Result<Self, Error> {
        let &Simulation { time, step, tolerance, noise, rest, .. } = simulation;
        Place::Field("time").check_not_negative(time)?;
        rest.map_or(Ok(()), |threshold| {
            Place::Field("the threshold of rest").check_positive(threshold)
        })?;
        let rest = rest.map(|threshold| threshold.max(64.0 * T::epsilon().as_f64()));
        if rest.is_some() && simulation.inputs.as_ref().is_some_and(Inputs::is_function) {
            return Err(Error::Setting(
                "a run cannot rest while its inputs are a function of time",
            ));
        }
        if let Some((strength, _)) = noise {
            Place::Field("noise").check_not_negative(strength)?;
        }
        let max_step = simulation.max_step_size.unwrap_or(f64::INFINITY);
        Place::Field("max_step_size").require(max_step, max_step > 0.0, "above 0")?;
        check_limit("steps", simulation.longest(time / max_step), MAX_STEPS)?;
        let method = if noise.is_some() && simulation.method == Method::Auto {
            &Method::Heun
        } else {
            &simulation.method
        };

        let stepping = if step.is_some() || noise.is_some() || !method.has_error_control() {
            if tolerance.is_some() {
                return Err(Error::Setting(match (step, noise) {
                    (Some(_), _) => "give a step or a tolerance, not both",
                    (_, Some(_)) => "noise needs fixed steps: give a step, not a tolerance",
                    _ => "this method has no error control: give it a step, not a tolerance",
                }));
            }
            let step = step.unwrap_or_else(|| default_step(method).min(max_step));
            Place::Field("step").check_positive(step)?;
            Place::Field("step").require(step, step <= max_step, "at most max_step_size")?;
            check_limit("steps", simulation.longest(time / step), MAX_STEPS)?;
            Stepping::Fixed { step }
        } else {
            let tolerance = tolerance.unwrap_or(DEFAULT_TOLERANCE);
            Place::Field("tolerance").check_positive(tolerance)?;
            Stepping::Controlled {
                tolerance: rest.map_or(tolerance, |threshold| tolerance.min(threshold / 100.0)),
            }
        };
        Ok(Self { simulation, method, stepping, rest, precision: PhantomData })
    }

    /// Checks that the settings suit `model`, and returns its start in its own precision.
    pub fn admit(
        &self,
        model: &impl Model<Scalar = T>,
        start: Option<&[f64]>,
    ) -> Result<Vec<T>, Error> {
        let (dimension, inputs) = model.sizes();
        if let Some(given) = &self.simulation.inputs {
            Place::Field("inputs").check_length(given.count(), inputs)?;
        }
        self.check_pace(model, true)?;
        let start = start.map_or_else(|| vec![T::zero(); dimension], cast);
        check_vector("state", &start, dimension)?;
        Ok(start)
    }

    /// Checks that the steps suit the time constants of `model`. `may_switch` is whether
    /// [`Method::Auto`] can turn to the stiff method, which the fastest of them do not hold up.
    pub fn check_pace(
        &self,
        model: &impl Model<Scalar = T>,
        may_switch: bool,
    ) -> Result<(), Error> {
        let time = self.simulation.time;
        match self.stepping {
            Stepping::Fixed { step } => {
                self.method.check_stable(step.min(time), model.leak_times())
            }
            Stepping::Controlled { .. } => {
                let (least, most) = extremes(model.leak_times());
                let is_implicit =
                    *self.method == Method::Rodas5 || may_switch && *self.method == Method::Auto;
                let pace = if is_implicit { most } else { least };
                check_limit(
                    "time constants in one run",
                    self.simulation.longest(time / pace),
                    MAX_STEPS,
                )
            }
        }
    }

    /// Whether a member of a population can share a tile, or must run alone.
    pub fn suits_tile(&self, network: &Network<T>) -> bool {
        let simulation = self.simulation;
        let is_plain = !simulation.may_end_early() && self.method.can_share_tile();
        is_plain
            && match self.stepping {
                Stepping::Fixed { .. } => simulation.step.is_some(),
                Stepping::Controlled { .. } => {
                    let may_be_stiff =
                        || network.rate_bound() * extremes(&network.tau).1 > STIFF_SPREAD;
                    !(simulation.inputs.as_ref().is_some_and(Inputs::is_function)
                        || (*self.method == Method::Auto && may_be_stiff()))
                }
            }
    }

    /// The stretches of time between the jumps of the inputs.
    pub fn stretches(&self) -> impl Iterator<Item = (f64, f64)> + use<'a, T> {
        let Simulation { time, inputs, .. } = self.simulation;
        let ends = inputs.iter().flat_map(|inputs| inputs.jumps(*time)).chain([*time]);
        ends.scan(0.0, |start, end| Some((std::mem::replace(start, end), end)))
    }

    /// Takes a tile to the end, through the samples of `schedule`.
    pub(super) fn follow(
        &self,
        equations: &mut Equations<'_, T>,
        integrator: &mut dyn Integrator<T>,
        schedule: Schedule<'_>,
        stops_at_samples: bool,
        receive: &mut Receive<'_, T>,
    ) -> Result<(), Error> {
        let mut sent = 0;
        for (mut time, end) in self.stretches() {
            equations.enter(time, end);
            integrator.restart(time, end);
            loop {
                while schedule.time(sent) <= time {
                    let at = schedule.time(sent);
                    receive(sent, at, integrator, equations);
                    sent += 1;
                }
                if time >= end {
                    break;
                }
                let target = schedule.time(sent).min(end);
                // Lanes that choose their own steps meet only where they are made to stop.
                if stops_at_samples || matches!(self.stepping, Stepping::Controlled { .. }) {
                    integrator.restart(time, target);
                }
                time = integrator.advance(equations, target, u64::MAX)?;
            }
            equations.fault.take().map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    pub fn integrator(
        &self,
        equations: &Equations<'_, T>,
        start: Aligned<T>,
        members: Members<'_>,
    ) -> Box<dyn Integrator<T>> {
        let dynamics = &*equations.dynamics;
        match self.stepping {
            Stepping::Fixed { step } => {
                let numbers = match &members {
                    Members::Alone(number) => std::slice::from_ref(number),
                    Members::Tile(numbers) => numbers,
                };
                let first = self.simulation.first_member as u64;
                let streams = numbers.iter().map(|&number| first.wrapping_add(number as u64));
                let noise = self
                    .simulation
                    .noise
                    .map(|(strength, seed)| Noise::new(strength, seed, streams));
                Box::new(FixedStep::new(dynamics, self.method.engine(dynamics), step, noise, start))
            }
            Stepping::Controlled { tolerance } => {
                // At corners a high order gains nothing, and every pair underestimates its error.
                let has_corners = match dynamics.network(0) {
                    Some(network) => network.activation.as_sigmoid().is_none(),
                    None => (0..equations.placement.dimension)
                        .filter_map(|index| dynamics.steep_region(0, index))
                        .any(|region| region.has_corners),
                };
                let tolerance = if has_corners { tolerance / 100.0 } else { tolerance };
                let (method, share_of_cost) = match self.method {
                    Method::Auto if has_corners => (&Method::Dopri5, 0.5),
                    Method::Auto => (&Method::Dop853, 1.0),
                    chosen => (chosen, 1.0),
                };
                let controlled = Controlled::new(
                    dynamics,
                    method.engine(dynamics),
                    tolerance,
                    (0..equations.placement.members)
                        .map(|member| self.compute_step_bounds(equations, member)),
                    start,
                );
                Box::new(match (members, self.method) {
                    (Members::Tile(_), _) => controlled.in_batch(),
                    (_, Method::Auto) => controlled
                        .with_stiff_method(stiff::relative_cost(equations) / share_of_cost),
                    _ => controlled,
                })
            }
        }
    }

    fn compute_step_bounds(&self, equations: &Equations<'_, T>, member: usize) -> StepBounds {
        let &Simulation { time, max_step_size, max_steps, .. } = self.simulation;
        let (min_tau, max_tau) = extremes(equations.dynamics.time_constants(member));
        let default_max = match equations.depends_on_time() {
            true => (time / MIN_TIME_DEPENDENT_STEPS).max(f64::MIN_POSITIVE),
            false => f64::INFINITY,
        };
        // The duration that the run is expected to need; a step limit ends it in any case.
        let duration = match (max_steps, self.simulation.may_end_early()) {
            (Some(_), _) => 0.0,
            (None, true) => time.min(max_tau),
            (None, false) => time,
        };
        let max = max_step_size.unwrap_or(default_max);
        StepBounds {
            first: 0.02 * min_tau.min(time),
            max,
            min_mean: (STALL_STEP_FRACTION * min_tau)
                .min(duration / STALL_STEP_COUNT)
                .min(max / 2.0),
        }
    }
}

impl Simulation {
    /// What is certain of a run's length: nothing, if it may end early.
    pub(super) fn longest(&self, length: f64) -> f64 {
        if self.may_end_early() { 0.0 } else { length }
    }
}

/// A step that is small beside the fastest neuron, and stable however strong the weights are.
pub(super) fn default_step(model: &impl Model, method: &Method) -> f64 {
    let share =
        if matches!(method, Method::Euler | Method::ExponentialEuler) { 1e-3 } else { 1e-2 };
    (share * extremes(model.leak_times()).0).min(model.rate_bound().recip())
}

/// The least and the greatest time constant; 1 where there are none.
pub(super) fn extremes<T: Scalar>(time_constants: &[T]) -> (f64, f64) {
    let each = time_constants.iter().map(|tau| (tau.as_f64(), tau.as_f64()));
    each.reduce(|(least, most), (tau, _)| (least.min(tau), most.max(tau))).unwrap_or((1.0, 1.0))
}
