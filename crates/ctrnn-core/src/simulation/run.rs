//! Taking one model through its inputs, samples and events.

use std::ops::ControlFlow;

use num_traits::float::FloatCore;

use super::events::{Accuracy, Detector, StepCache, StepStates};
use super::plan::{Members, Plan, Stepping, default_step};
use super::samples::Schedule;
use super::solution::Pieces;
use super::{Crossing, Outcome, Sample, Simulation, Stop};
use crate::error::{check_bounded, check_limit, check_time_constants};
use crate::integrate::{Equations, Integrator, Scratch};
use crate::kernel::Aligned;
use crate::method::stiff;
use crate::network::cast;
use crate::{Error, Method, Model, Scalar};

/// Who is shown the run as it goes.
pub(super) enum Audience<'a, T> {
    None,
    Samples(Schedule<'a>, &'a mut dyn FnMut(Sample<'_, T>) -> ControlFlow<()>),
    Steps(&'a mut Pieces<T>),
}

impl Simulation {
    /// `member` is its number in a population, which chooses its noise.
    pub(super) fn run_alone<M: Model>(
        &self,
        model: &M,
        start: Option<&[f64]>,
        member: usize,
        audience: Audience<'_, M::Scalar>,
    ) -> Result<Outcome<M::Scalar>, Error> {
        check_time_constants(model.leak_times())?;
        let plan = Plan::new(self, |method| default_step(model, method))?;
        let shown = plan.admit(model, start)?;
        let mut dynamics = model.dynamics(self.instruction_set);
        if *plan.method == Method::Rodas5 && dynamics.network(0).is_none() {
            check_limit(
                "variables in a dense Jacobian",
                dynamics.placement().dimension as f64,
                stiff::MAX_DENSE,
            )?;
        }
        let mut state = Aligned::zeros(dynamics.placement().length());
        let mut scratch = Scratch::default();
        state[..shown.len()].copy_from_slice(&shown);
        let first_inputs = self
            .inputs
            .as_ref()
            .map_or_else(|| vec![0.0; model.sizes().1], |inputs| inputs.at(0.0));
        let check_inputs = |time, inputs: &[f64]| model.check_inputs(time, inputs);
        check_inputs(0.0, &first_inputs)?;
        model.complete_start(&mut state, &cast(&first_inputs))?;

        let mut equations = Equations::new(&mut *dynamics, self.inputs.as_ref(), &mut scratch);
        equations.check_inputs = &check_inputs;
        let epsilon = M::Scalar::epsilon().as_f64();
        let rest_scratch = plan.rest.map(|_| [state.clone(), state.clone()]);
        let initial_state = cast(&shown);
        let tolerance = match plan.stepping {
            Stepping::Controlled { tolerance } => Some(tolerance.max(4.0 * epsilon)),
            Stepping::Fixed { .. } => None,
        };
        let run = Run {
            integrator: plan.integrator(&equations, state, Members::Alone(member)),
            plan,
            equations,
            observe: &|state, output| model.observe(state, output),
            audience,
            samples_sent: 0,
            time: 0.0,
            step_cache: StepCache::new(if self.events.is_empty() { 0 } else { shown.len() }),
            output: shown.clone(),
            shown,
            detectors: self
                .events
                .iter()
                .map(|event| Detector::new(event, &initial_state))
                .collect(),
            accuracy: Accuracy { tolerance, tolerance_scale: 1.0, epsilon },
            crossings: Vec::new(),
            rest_scratch,
        };
        run.finish()
    }
}

struct Run<'a, 'b, T: Scalar> {
    plan: Plan<'a, T>,
    equations: Equations<'a, T>,
    integrator: Box<dyn Integrator<T>>,
    observe: &'a dyn Fn(&[T], &mut [T]),
    audience: Audience<'b, T>,
    samples_sent: u64,
    /// How far the run has been dealt with.
    time: f64,
    /// The state that was last looked at, and its outputs.
    shown: Vec<T>,
    output: Vec<T>,
    /// One for each event.
    detectors: Vec<Detector<'a>>,
    step_cache: StepCache,
    accuracy: Accuracy,
    crossings: Vec<Crossing<T>>,
    rest_scratch: Option<[Aligned<T>; 2]>,
}

impl<T: Scalar> Run<'_, '_, T> {
    fn finish(mut self) -> Result<Outcome<T>, Error> {
        let stop = self.go()?;
        if let Audience::Samples(schedule @ Schedule::Grid(_), _) = self.audience
            && schedule.time(self.samples_sent.saturating_sub(1)) < self.time
        {
            let _ = self.send(self.time)?;
        }
        self.look(self.time);
        check_bounded(&self.shown, self.time)?;
        (self.observe)(&self.shown, &mut self.output);
        let effort = self.integrator.effort(0)?;
        Ok(Outcome {
            time: self.time,
            state: self.shown.into(),
            output: self.output.into(),
            effort,
            stop,
            crossings: self.crossings,
        })
    }

    fn go(&mut self) -> Result<Stop, Error> {
        let simulation = self.plan.simulation;
        let watches_steps = !simulation.events.is_empty()
            || self.plan.rest.is_some()
            || matches!(self.audience, Audience::Steps(_));
        for (start, end) in self.plan.stretches() {
            self.equations.enter(start, end);
            self.integrator.restart(start, end);
            let mut stop = None;
            loop {
                self.equations.fault.take().map_or(Ok(()), Err)?;
                if self.send_samples()?.is_break() {
                    return Ok(Stop::Caller);
                }
                if let Some(stop) = stop
                    .or_else(|| (end == simulation.time && self.is_at_rest()).then_some(Stop::Rest))
                {
                    return Ok(stop);
                }
                if self.time >= end {
                    break;
                }
                let steps_left =
                    simulation.max_steps.unwrap_or(u64::MAX) - self.integrator.effort(0)?.steps;
                if steps_left == 0 {
                    return Ok(Stop::StepLimit);
                }
                let (target, most) =
                    (self.next_sample().min(end), if watches_steps { 1 } else { steps_left });
                let reached = self.integrator.advance(&mut self.equations, target, most);
                let reached =
                    reached.map_err(|error| self.equations.fault.take().unwrap_or(error))?;
                if watches_steps {
                    stop = self.watch_step(reached)?;
                } else {
                    self.time = reached;
                }
            }
        }
        Ok(Stop::Time)
    }

    /// Puts the state at `time` in `shown`.
    fn look(&mut self, time: f64) {
        let dimension = self.shown.len();
        self.shown
            .copy_from_slice(&self.integrator.state_at(&mut self.equations, time)[..dimension]);
    }

    fn next_sample(&self) -> f64 {
        match &self.audience {
            Audience::Samples(schedule, _) => schedule.time(self.samples_sent),
            _ => f64::INFINITY,
        }
    }

    fn send_samples(&mut self) -> Result<ControlFlow<()>, Error> {
        loop {
            let time = self.next_sample();
            if time > self.time {
                return Ok(ControlFlow::Continue(()));
            }
            self.samples_sent += 1;
            if self.send(time)?.is_break() {
                self.time = time;
                self.crossings.retain(|crossing| crossing.time <= time);
                return Ok(ControlFlow::Break(()));
            }
        }
    }

    fn send(&mut self, time: f64) -> Result<ControlFlow<()>, Error> {
        self.look(time);
        check_bounded(&self.shown, time)?;
        (self.observe)(&self.shown, &mut self.output);
        Ok(match &mut self.audience {
            Audience::Samples(_, receive) => {
                receive(Sample { time, state: &self.shown, output: &self.output })
            }
            _ => ControlFlow::Continue(()),
        })
    }

    /// Moves `time` to the end of the step just taken, or to an event in it that ends the run.
    fn watch_step(&mut self, reached: f64) -> Result<Option<Stop>, Error> {
        self.look(reached);
        check_bounded(&self.shown, reached)?;
        let start = self.time;
        let stop = self.find_events(reached);
        if let Audience::Steps(pieces) = &mut self.audience {
            pieces.add(start, self.time, |time, out| {
                let dimension = out.len();
                out.copy_from_slice(
                    &self.integrator.state_at(&mut self.equations, time)[..dimension],
                );
            })?;
        }
        Ok(stop)
    }

    /// Records the crossings from `time` to `end`, and chooses the tolerance of the next step. Moves
    /// `time` to `end`, or to a crossing before it that ends the run.
    fn find_events(&mut self, end: f64) -> Option<Stop> {
        let Self { integrator, equations, accuracy, .. } = self;
        let mut interpolate = |time, state: &mut [f64]| {
            let elements = state.iter_mut().zip(integrator.state_at(equations, time));
            elements.for_each(|(element, value)| *element = value.as_f64());
        };
        let mut step = StepStates::new((self.time, end), &mut self.step_cache, &mut interpolate);
        let (mut found, mut scale) = (Vec::new(), 1.0_f64);
        for (event, detector) in self.detectors.iter_mut().enumerate() {
            detector.scan_step(&mut step, *accuracy, &mut |time| found.push((time, event)));
            scale = scale.min(detector.choose_tolerance_scale(&mut step, *accuracy));
        }
        accuracy.tolerance_scale = scale;
        integrator.scale_tolerance(scale);

        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let events = &self.plan.simulation.events;
        let terminal = found.iter().copied().find(|&(_, event)| events[event].ends_run);
        let end = terminal.map_or(end, |(time, _)| time);
        for (time, event) in found.into_iter().take_while(|&(time, _)| time <= end) {
            self.look(time);
            self.crossings.push(Crossing { event, time, state: self.shown.clone().into() });
        }
        self.time = end;
        terminal.map(|(_, event)| Stop::Event(event))
    }

    fn is_at_rest(&mut self) -> bool {
        let Some((threshold, [state, slope])) = self.plan.rest.zip(self.rest_scratch.as_mut())
        else {
            return false;
        };
        state.copy_from_slice(self.integrator.state_at(&mut self.equations, self.time));
        self.equations.derivative(self.time, state, slope);
        let time_constants = self.equations.dynamics.time_constants(0);
        (0..self.equations.placement.dimension).all(|index| {
            let tau = time_constants.get(index).map_or(1.0, |tau| tau.as_f64());
            tau * slope[index].abs().as_f64() <= threshold * (1.0 + state[index].abs().as_f64())
        })
    }
}
