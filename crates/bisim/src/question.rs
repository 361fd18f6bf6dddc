//! What to compare, and how hard to try.

use std::ops::RangeInclusive;
use std::time::Duration;

pub use ctrnn_core::ControllerMethod;
pub use dma::Precision;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Method;

const DEFAULT_CONTROLLERS: [ControllerMethod; 2] = [ControllerMethod::Rk4, ControllerMethod::Euler];
/// What a stored question covers if it has no `controllers` key.
const UNNAMED_CONTROLLERS: [ControllerMethod; 1] = [ControllerMethod::Euler];

/// Which quantity of a neuron is compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Observable {
    /// The state y.
    #[default]
    States,
    /// The output φ(g·(y + b)).
    Outputs,
}

/// The step and the precision of a deployed network. See [`Question::deployed`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deployment {
    /// The time between two updates.
    pub step: f64,
    /// The arithmetic, to which the parameters, starts and inputs are rounded too.
    pub precision: Precision,
}

/// How far apart can two networks get? A question says from where, for how long and in what.
///
/// Set its fields directly or through the methods of the same names. They are validated when the
/// question is asked.
///
/// ```
/// use bisim::{Observable, Question};
///
/// let question = Question::new(-1.0..=1.0).observe([0]).on(Observable::Outputs).horizon(50.0);
/// assert_eq!(question.tolerance, 0.01);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
#[non_exhaustive]
pub struct Question {
    /// Where the states start: one range for all, or one for each neuron of the larger network.
    pub start: Vec<RangeInclusive<f64>>,
    /// Whether each network picks its own start. By default, shared neurons start equal.
    pub independent: bool,
    /// The neurons whose Euclidean distance is measured; by default all that both networks have.
    pub observe: Option<Vec<usize>>,
    /// What is measured of them; by default the states.
    pub on: Observable,
    /// Both networks receive one signal, any within these ranges: one for all, or one for each
    /// input of the network with more. It is required if either network has inputs, and
    /// `0.0..=0.0` holds them at 0.
    pub inputs: Vec<RangeInclusive<f64>>,
    /// The time up to which the bound must hold; by default all time.
    pub horizon: Option<f64>,
    /// B stands for every network whose weights and input weights, zeros included, are each
    /// within this of its own; by default 0.
    pub weight_error: f64,
    /// B's inputs may differ from A's by up to this at any moment: one bound for all, or one for
    /// each of B's inputs. By default they are equal.
    pub input_error: Vec<f64>,
    /// How B is stepped; by default it follows its equations exactly, as A does.
    pub deployment: Option<Deployment>,
    /// The methods that a deployment covers; by default both RK4 and plain Euler. A stored question
    /// with a deployment and without this key covers plain Euler alone.
    #[serde(default = "get_unnamed_controllers", skip_serializing_if = "is_unnamed")]
    pub controllers: Vec<ControllerMethod>,
    /// Work stops once δ is within this fraction of the witness's distance; by default 0.01.
    pub tolerance: f64,
    /// Work stops after this long; by default 10 s.
    pub budget: Duration,
    /// Limits each method after the boxes, and the search for a witness, to the work that is
    /// estimated to take this long. The estimate counts operations, so the result does not depend
    /// on the machine. By default there is no such limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work_limit: Option<Duration>,
    /// The one method that may improve on the boxes; by default whichever suit the question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// Seeds the search for a witness; by default 0.
    pub seed: u64,
}

fn get_unnamed_controllers() -> Vec<ControllerMethod> {
    UNNAMED_CONTROLLERS.to_vec()
}

fn is_unnamed(controllers: &[ControllerMethod]) -> bool {
    controllers == UNNAMED_CONTROLLERS
}

// Without a deployment `controllers` has no meaning: it is not written, and is read as the default.
impl Serialize for Question {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut stored = self.clone();
        if stored.deployment.is_none() {
            stored.controllers = get_unnamed_controllers();
        }
        Self::serialize(&stored, serializer)
    }
}

impl<'de> Deserialize<'de> for Question {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut question = Self::deserialize(deserializer)?;
        if question.deployment.is_none() {
            question.controllers = DEFAULT_CONTROLLERS.to_vec();
        }
        Ok(question)
    }
}

impl Question {
    /// Every neuron starts anywhere in this range.
    pub fn new(start: RangeInclusive<f64>) -> Self {
        Self::per_neuron([start])
    }

    /// Each neuron starts in its own range, which may be a single point.
    pub fn per_neuron(start: impl IntoIterator<Item = RangeInclusive<f64>>) -> Self {
        Self {
            start: start.into_iter().collect(),
            independent: false,
            observe: None,
            on: Observable::States,
            inputs: Vec::new(),
            horizon: None,
            weight_error: 0.0,
            input_error: Vec::new(),
            deployment: None,
            controllers: DEFAULT_CONTROLLERS.to_vec(),
            tolerance: 0.01,
            budget: Duration::from_secs(10),
            work_limit: None,
            method: None,
            seed: 0,
        }
    }

    /// Lets each network pick its own start.
    #[must_use]
    pub fn independent(self) -> Self {
        Self { independent: true, ..self }
    }

    /// Measures only these neurons.
    #[must_use]
    pub fn observe(self, neurons: impl IntoIterator<Item = usize>) -> Self {
        Self { observe: Some(neurons.into_iter().collect()), ..self }
    }

    /// Measures states or outputs.
    #[must_use]
    pub fn on(self, on: Observable) -> Self {
        Self { on, ..self }
    }

    /// Drives both networks by one signal within these ranges.
    #[must_use]
    pub fn inputs(self, ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Self {
        Self { inputs: ranges.into_iter().collect(), ..self }
    }

    /// Asks only about the times from 0 to this one.
    #[must_use]
    pub fn horizon(self, time: f64) -> Self {
        Self { horizon: Some(time), ..self }
    }

    /// Asks about every network whose weights and input weights are each within `error` of B's.
    /// An absent connection is a weight of 0, and may change too.
    ///
    /// ```
    /// let network = ctrnn_core::Network::new([[-3.0]])?;
    /// let question = bisim::Question::new(0.0..=0.0).weight_error(0.01).tolerance(1.0);
    /// let found = bisim::compare(&network, &network, &question)?;
    /// assert!(found.delta < 0.01 && found.witness.network_b.is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn weight_error(self, error: f64) -> Self {
        Self { weight_error: error, ..self }
    }

    /// Lets B's inputs differ from A's by up to these errors.
    #[must_use]
    pub fn input_error(self, errors: impl IntoIterator<Item = f64>) -> Self {
        Self { input_error: errors.into_iter().collect(), ..self }
    }

    /// Asks about B as it is deployed, called every `step` in this precision: as a `Controller` or
    /// as exported Rust or C, with the default substeps of either method, or as a simulation by
    /// Euler's method. [`controllers`](Self::controllers) narrows that.
    ///
    /// The distance is measured after each step, and the inputs of both networks are held over
    /// each step. Feedback through a body is not covered, since it gives the two different inputs.
    #[must_use]
    pub fn deployed(self, step: f64, precision: Precision) -> Self {
        Self { deployment: Some(Deployment { step, precision }), ..self }
    }

    /// Covers only these methods of a [deployment](Self::deployed). RK4 alone, which is what a
    /// controller uses by default, gives a much smaller δ than plain Euler.
    ///
    /// ```
    /// use bisim::{ControllerMethod, Precision, Question};
    ///
    /// let network = ctrnn_core::Network::new([[-3.0]])?;
    /// let question = Question::new(0.0..=0.0).deployed(0.01, Precision::F32);
    /// let question = question.controllers([ControllerMethod::Rk4]).method(bisim::Method::Box);
    /// assert!(bisim::compare(&network, &network, &question)?.delta < 0.003);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn controllers(self, methods: impl IntoIterator<Item = ControllerMethod>) -> Self {
        Self { controllers: methods.into_iter().collect(), ..self }
    }

    /// Whether the B that runs may depart from B's equations.
    pub(crate) fn deviates(&self) -> bool {
        self.weight_error != 0.0 || !self.input_error.is_empty() || self.deployment.is_some()
    }

    /// Stops once δ is within this fraction of the witness's distance.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Stops after this long.
    #[must_use]
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// Limits each part of the search to the work that is estimated to take this long. With a
    /// `budget` of `Duration::MAX`, every machine then finds the same proof.
    #[must_use]
    pub fn work_limit(self, estimated_time: Duration) -> Self {
        Self { work_limit: Some(estimated_time), ..self }
    }

    /// `work_limit` in seconds; infinite if there is none.
    pub(crate) fn work_limit_seconds(&self) -> f64 {
        self.work_limit.map_or(f64::INFINITY, |limit| limit.as_secs_f64())
    }

    /// Uses this method alone, after the boxes.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Seeds the search for a witness.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
