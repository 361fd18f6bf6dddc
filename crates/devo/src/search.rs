//! Describing a search.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ndarray::ArrayView2;

use crate::error::require;
use crate::settings::Settings;
use crate::{Cost, Each, Error, Method, Optimiser, Outcome, Parallel, Progress, StopCondition};

type Constraint<'a> = Box<dyn FnMut(&[f64]) -> f64 + 'a>;
type Watcher<'a> = Box<dyn FnMut(&Progress) -> bool + 'a>;

/// A problem's bounds, and how to search them.
///
/// ```
/// let outcome = devo::Search::new([(-2.0, 2.0); 2])
///     .constraint(|x| x[0].hypot(x[1]) - 1.0)
///     .evaluations(20_000)
///     .seed(7)
///     .minimise(|x| x[0] + x[1])?;
/// assert!((outcome.cost + 2f64.sqrt()).abs() < 1e-6);
/// # Ok::<(), devo::Error>(())
/// ```
#[must_use]
pub struct Search<'a> {
    pub(crate) settings: Settings,
    pub(crate) constraints: Vec<Constraint<'a>>,
    /// Each is called after every batch, and says whether to stop.
    pub(crate) watchers: Vec<Watcher<'a>>,
    /// The stop flags. The time limit is added when the search starts.
    pub(crate) stop_condition: StopCondition,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) checkpoint: Option<PathBuf>,
    pub(crate) checkpoint_every: Option<Duration>,
}

impl<'a> Search<'a> {
    /// A search within a `(low, high)` for each coordinate. Equal ends fix a coordinate.
    pub fn new(bounds: impl AsRef<[(f64, f64)]>) -> Self {
        Self {
            settings: Settings { ranges: bounds.as_ref().to_vec(), ..Settings::default() },
            constraints: Vec::new(),
            watchers: Vec::new(),
            stop_condition: StopCondition::default(),
            time_limit: None,
            checkpoint: None,
            checkpoint_every: None,
        }
    }

    /// The method. By default [`Method::Hybrid`].
    pub fn method(mut self, method: impl Into<Method>) -> Self {
        self.settings.method = method.into();
        self
    }

    /// The budget, which is never exceeded and which the methods plan for. By default 10,000 for each
    /// coordinate.
    pub fn evaluations(mut self, evaluations: u64) -> Self {
        self.settings.evaluations = Some(evaluations);
        self
    }

    /// The seed, which fixes the run. By default 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Uses the bounds only to begin in, and lets the search leave them.
    pub fn unbounded(self) -> Self {
        let size = self.settings.ranges.len();
        self.limits(vec![(f64::NEG_INFINITY, f64::INFINITY); size])
    }

    /// Uses the bounds only to begin in, and keeps the search within these wider limits, whose ends may
    /// be infinite.
    pub fn limits(mut self, limits: impl AsRef<[(f64, f64)]>) -> Self {
        self.settings.limits = Some(limits.as_ref().to_vec());
        self
    }

    /// Members to begin with, one a row. One is enough: the rest of a population is drawn.
    pub fn start(mut self, members: ArrayView2<f64>) -> Self {
        self.settings.start = Some(members.to_owned());
        self
    }

    /// Makes populations multiples of `size`, to fill SIMD lanes, threads or ranks. It overrides
    /// [`Cost::batch`]. A [`De`](crate::De) population that you set stays as it is, and the budget may
    /// cut a batch short.
    pub fn batch(mut self, size: usize) -> Self {
        self.settings.batch = Some(size);
        self
    }

    /// Requires `constraint(x) <= 0`. Feasible candidates rank before all others, which rank by the sum
    /// of their violations. The cost is evaluated for both kinds. A search that finds no feasible
    /// candidate returns [`Error::Infeasible`].
    pub fn constraint(mut self, constraint: impl FnMut(&[f64]) -> f64 + 'a) -> Self {
        self.settings.constraints += 1;
        self.constraints.push(Box::new(constraint));
        self
    }

    /// Says that the cost is random. Survivors are then evaluated again in each generation, and the last
    /// tenth of the budget chooses among finalists and measures the winner's mean cost afresh. After
    /// an early stop, that takes no more evaluations than the search did, or 1000.
    pub fn noisy(mut self) -> Self {
        self.settings.noisy = true;
        self
    }

    /// Stops when a feasible candidate costs at most `cost`.
    pub fn target(mut self, cost: f64) -> Self {
        self.settings.target = Some(cost);
        self
    }

    /// Stops after this many evaluations without a better candidate.
    pub fn patience(mut self, evaluations: u64) -> Self {
        self.settings.patience = Some(evaluations);
        self
    }

    /// Stops after the first batch that ends this long after the call.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Stops after the present batch, with the best so far, once `flag` is set: by Ctrl-C, say.
    pub fn stop_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.stop_condition = self.stop_condition.stop_flag(flag);
        self
    }

    /// Stops after the first batch for which `rule` holds.
    pub fn stop_when(mut self, rule: impl FnMut(&Progress) -> bool + 'a) -> Self {
        self.watchers.push(Box::new(rule));
        self
    }

    /// Calls `observer` after each batch.
    pub fn observer(self, mut observer: impl FnMut(&Progress) + 'a) -> Self {
        self.stop_when(move |progress| {
            observer(progress);
            false
        })
    }

    /// Resumes from this file if it exists, and saves to it at the start, now and then, and at the end.
    /// The result is that of an unbroken run. A checkpoint of another search is refused, and so is a
    /// path that cannot be written at the start. After a later write fails the search continues,
    /// retries at each interval, and reports the failure in [`Outcome::checkpoint_error`].
    pub fn checkpoint(mut self, path: impl Into<PathBuf>) -> Self {
        self.checkpoint = Some(path.into());
        self
    }

    /// The time between checkpoints. By default a second, or 50 times as long as the last one took to
    /// write if that is more. It requires a [`checkpoint`](Self::checkpoint).
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.checkpoint_every = Some(interval);
        self
    }

    /// Records something that the cost depends on, such as a task's name. A checkpoint that has
    /// another value for it is refused.
    pub fn fingerprint(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.settings.fingerprint.push((name.into(), value.to_string()));
        self
    }

    /// Minimises a cost of one candidate. NaN ranks last.
    pub fn minimise(self, cost: impl FnMut(&[f64]) -> f64) -> Result<Outcome, Error> {
        self.run(Each(cost))
    }

    /// As [`minimise`](Self::minimise), with the same result, on rayon's threads.
    pub fn minimise_parallel(self, cost: impl Fn(&[f64]) -> f64 + Sync) -> Result<Outcome, Error> {
        self.run(Parallel(cost))
    }

    /// Minimises a cost of whole populations.
    pub fn run(self, mut cost: impl Cost) -> Result<Outcome, Error> {
        self.run_with(&mut cost)
    }

    /// Leaves the loop to you. The optimiser resumes from the checkpoint and saves to it, and stops
    /// at the time limit, counted from this call, or at a stop flag. It holds no closures, so it
    /// refuses constraints, observers and `stop_when`: use [`Optimiser::tell_constrained`] and
    /// [`Optimiser::progress`].
    pub fn optimiser(&self) -> Result<Optimiser, Error> {
        let count = self.constraints.len();
        let expected = "0 with ask and tell, where `tell_constrained` takes the violations";
        require(count == 0, "the number of constraints", count, expected)?;
        let count = self.watchers.len();
        let expected = "0 with ask and tell, where the loop can read `progress` after `tell`";
        require(count == 0, "the number of `observer` and `stop_when` callbacks", count, expected)?;
        Optimiser::new(self)
    }
}
