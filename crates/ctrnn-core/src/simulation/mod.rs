//! The settings of a run, and running one model with them.

mod batch;
mod closed_loop;
mod description;
mod events;
mod inputs;
mod plan;
mod population;
mod results;
mod run;
mod samples;
mod solution;
mod stepper;
mod trajectories;
mod work_precision;

use std::ops::ControlFlow;

pub use batch::{Batch, Snapshot};
pub use closed_loop::{Episode, Episodes};
pub use events::Event;
pub use inputs::Inputs;
pub use results::{Crossing, Outcome, Sample, Stop, Trajectory};
use run::Audience;
use samples::Sampling;
pub use solution::Solution;
pub use stepper::Stepper;
pub use work_precision::{Measurement, WorkPrecision};

use crate::{Error, InstructionSet, Method, Model};

/// The most numbers that a trajectory may hold in memory. Longer ones can be streamed.
const MAX_STORED: u64 = 1 << 28;

/// A run from time 0: how long, from where, with which inputs and by which method. The same
/// settings serve networks in either precision, populations and any [`System`](crate::System).
///
/// ```
/// use ctrnn_core::{Method, Network, Simulation};
///
/// let network = Network::builder([[0.0]]).drive([1.0]).build()?;
/// let accurate = Simulation::new(1.0).run(&network)?;
/// let quick = Simulation::new(1.0).method(Method::Euler).step(0.01).run(&network)?;
/// assert!((accurate.state[0] - (1.0 - (-1f64).exp())).abs() < 1e-8);
/// assert_eq!(quick.effort.steps, 100);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Simulation {
    time: f64,
    state: Option<Vec<f64>>,
    inputs: Option<Inputs>,
    method: Method,
    step: Option<f64>,
    tolerance: Option<f64>,
    max_step_size: Option<f64>,
    sampling: Sampling,
    events: Vec<Event>,
    rest: Option<f64>,
    /// Its strength and its seed.
    noise: Option<(f64, u64)>,
    first_member: usize,
    max_steps: Option<u64>,
    threads: Option<usize>,
    instruction_set: InstructionSet,
}

impl Simulation {
    /// A run until `time`, from a state of 0, with inputs of 0 and with error control.
    pub fn new(time: f64) -> Self {
        Self {
            time,
            state: None,
            inputs: None,
            method: Method::Auto,
            step: None,
            tolerance: None,
            max_step_size: None,
            sampling: Sampling::Default,
            events: Vec::new(),
            rest: None,
            noise: None,
            first_member: 0,
            max_steps: None,
            threads: None,
            instruction_set: InstructionSet::best(),
        }
    }

    /// The state at time 0.
    pub fn state(self, state: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        Self { state: Some(state.into_iter().map(Into::into).collect()), ..self }
    }

    /// The inputs: a list of constants, or any [`Inputs`].
    pub fn inputs(self, inputs: impl Into<Inputs>) -> Self {
        Self { inputs: Some(inputs.into()), ..self }
    }

    /// The method; [`Method::Auto`] by default.
    pub fn method(self, method: impl Into<Method>) -> Self {
        Self { method: method.into(), ..self }
    }

    /// A fixed step, in place of error control. The last step is shortened to end exactly on time.
    /// A method with no error control takes a hundredth of the least time constant by default, a
    /// thousandth at order 1, or less where strong weights need it.
    pub fn step(self, step: f64) -> Self {
        Self { step: Some(step), ..self }
    }

    /// The error allowed in each step, both absolute and relative: 1e-8 by default, and never
    /// less than 4 epsilons of the precision, or 128 for the stiff method.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// The longest step that the method may choose. Error control cannot detect a pulse that falls
    /// between its evaluations, so the default is a hundredth of the run for
    /// [inputs that are a function](Inputs::function) and for a [`System`](crate::System) that
    /// depends on the time. Networks with constant or tabled inputs have no limit by default.
    ///
    /// ```
    /// use ctrnn_core::{Inputs, Network, Simulation};
    ///
    /// let leaky = Network::builder([[0.0_f64]]).input_weights([[1.0]]).build()?;
    /// let pulse = Inputs::function(1, |time, inputs| inputs[0] = (-1e4 * (time - 99.0).powi(2)).exp());
    /// let end = Simulation::new(100.0).inputs(pulse).max_step_size(0.01).run(&leaky)?;
    /// assert!((end.state[0] - 0.0065206).abs() < 1e-6);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn max_step_size(self, step: f64) -> Self {
        Self { max_step_size: Some(step), ..self }
    }

    /// The time between samples; a thousandth of the run by default. There is always a sample at
    /// 0 and at the end. Sampling does not change the steps.
    pub fn every(self, interval: f64) -> Self {
        Self { sampling: Sampling::Every(interval), ..self }
    }

    /// Samples at just these times, which must rise and lie within the run.
    pub fn at(self, times: impl IntoIterator<Item = f64>) -> Self {
        Self { sampling: Sampling::At(times.into_iter().collect()), ..self }
    }

    /// Ends the run where `condition`, a function of the time and the state, changes sign.
    ///
    /// ```
    /// use ctrnn_core::{Network, Simulation, Stop};
    ///
    /// let end = Simulation::new(10.0).state([1.0]).until(|_, y| y[0] - 0.5).run(&Network::new([[0.0]])?)?;
    /// assert!(end.stop == Stop::Event(0) && (end.time - 2f64.ln()).abs() < 1e-8);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn until(self, condition: impl Fn(f64, &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        self.event(Event::new(condition))
    }

    /// Watches for one more event.
    pub fn event(mut self, event: Event) -> Self {
        self.events.push(event);
        self
    }

    /// Ends the run once the inputs have made their last jump and every |τ·ẏ| is at most
    /// `threshold`·(1 + |y|). The outputs there are what the network computes from its inputs.
    /// The tolerance is tightened to a hundredth of `threshold`.
    ///
    /// ```
    /// use ctrnn_core::{Network, Simulation, Stop};
    ///
    /// let end = Simulation::new(1e3).until_rest(1e-9).run(&Network::builder([[0.0_f64]]).drive([40.0]).build()?)?;
    /// assert!(end.stop == Stop::Rest && (end.state[0] - 40.0).abs() < 1e-7);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn until_rest(self, threshold: f64) -> Self {
        Self { rest: Some(threshold), ..self }
    }

    /// Adds white noise to the state: after a step of h, a normal number of deviation
    /// `strength`·√h to each element. It needs fixed steps, and Heun's are the default. Each member
    /// of a population has a random stream of its own.
    pub fn noise(self, strength: f64, seed: u64) -> Self {
        Self { noise: Some((strength, seed)), ..self }
    }

    /// Which member of a larger population the model, or the first network, is. A part of a
    /// population then gets the noise that it would get in the whole.
    pub fn first_member(self, first_member: usize) -> Self {
        Self { first_member, ..self }
    }

    /// Ends the run after this many steps.
    pub fn max_steps(self, steps: u64) -> Self {
        Self { max_steps: Some(steps), ..self }
    }

    /// The most threads that a population may use; by default, all of the current rayon pool.
    /// Results do not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Pins the vector instructions, for results that match bit for bit across processors.
    pub fn instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    /// Runs to the end.
    pub fn run<M: Model>(&self, model: &M) -> Result<Outcome<M::Scalar>, Error> {
        self.run_alone(model, self.state.as_deref(), 0, Audience::None)
    }

    /// Runs, and lends each sample to `receive`, which may end the run there.
    ///
    /// ```
    /// use std::ops::ControlFlow::{Break, Continue};
    ///
    /// let network = ctrnn_core::Network::builder([[0.0]]).drive([1.0]).build()?;
    /// let end = ctrnn_core::Simulation::new(10.0)
    ///     .every(0.1)
    ///     .stream(&network, |sample| if sample.state[0] > 0.5 { Break(()) } else { Continue(()) })?;
    /// assert_eq!(end.time, 0.7);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn stream<M: Model>(
        &self,
        model: &M,
        mut receive: impl FnMut(Sample<'_, M::Scalar>) -> ControlFlow<()>,
    ) -> Result<Outcome<M::Scalar>, Error> {
        let schedule = self.sampling.schedule(self.time)?;
        self.run_alone(model, self.state.as_deref(), 0, Audience::Samples(schedule, &mut receive))
    }

    fn may_end_early(&self) -> bool {
        !self.events.is_empty() || self.rest.is_some() || self.max_steps.is_some()
    }
}
