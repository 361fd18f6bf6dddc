//! Ask and tell: the budget, the best so far and the stopping rules, around any method.

use std::path::Path;

use ndarray::{ArrayView1, ArrayView2};

use crate::autosave::Autosave;
use crate::error::require;
use crate::score::{Score, best_of};
use crate::settings::Settings;
use crate::space::Space;
use crate::state::State;
use crate::{Error, Outcome, Progress, Search, Stop, StopCondition, checkpoint};

/// A search whose loop is yours. [`Search::optimiser`](crate::Search::optimiser) makes one.
///
/// ```
/// let mut optimiser = devo::Search::new([(-1.0, 1.0); 3]).target(1e-9).optimiser()?;
/// while let Some(candidates) = optimiser.ask() {
///     let costs: Vec<f64> = candidates.outer_iter().map(|x| x.dot(&x)).collect();
///     optimiser.tell(&costs)?;
/// }
/// assert_eq!(optimiser.outcome()?.stop, devo::Stop::Target);
/// # Ok::<(), devo::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Optimiser {
    settings: Settings,
    space: Space,
    state: State,
    /// The candidates with their fixed coordinates, if they have any.
    whole: Vec<f64>,
    costs: Vec<f64>,
    scores: Vec<Score>,
    pub(crate) stop_condition: StopCondition,
    /// Why this run stopped before the search's end. Unlike `state.stop`, it is not saved.
    early_stop: Option<Stop>,
    autosave: Option<Autosave>,
}

impl Optimiser {
    /// Resumes from the search's checkpoint if the file exists, and otherwise creates it.
    pub(crate) fn new(search: &Search) -> Result<Self, Error> {
        let Search { settings, checkpoint: path, checkpoint_every: interval, .. } = search;
        let mut stop_condition = search.stop_condition.clone();
        if let Some(limit) = search.time_limit {
            stop_condition = stop_condition.time_limit(limit);
        }
        settings.check()?;
        let expected = "left out unless `checkpoint` names a file";
        require(path.is_some() || interval.is_none(), "`checkpoint_every`", "set", expected)?;
        let space = Space::new(&settings.ranges, &settings.limits());
        let mut state = State::new(settings, &space)?;
        let mut autosave = path.clone().map(|path| Autosave::new(path, *interval));
        if let Some(autosave) = &mut autosave {
            let fits = |stored: &State| stored.fits(&state, settings, &space);
            match checkpoint::load(&autosave.path, &settings.describe(), fits)? {
                Some(stored) => state = stored,
                None => autosave.save(settings, &state)?,
            }
        }
        Ok(Self {
            settings: settings.clone(),
            space,
            state,
            whole: Vec::new(),
            costs: Vec::new(),
            scores: Vec::new(),
            stop_condition,
            early_stop: None,
            autosave,
        })
    }

    /// Writes a checkpoint, whole or not at all, for [`Search::checkpoint`](crate::Search::checkpoint).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        checkpoint::save(path.as_ref(), &self.settings.describe(), &self.state)
            .map_err(|cause| Error::Io { path: path.as_ref().into(), cause })
    }

    /// Brings the search's own checkpoint, if it has one, up to date.
    pub(crate) fn autosave(&mut self) -> Result<(), Error> {
        let Self { settings, state, autosave, .. } = self;
        autosave.as_mut().map_or(Ok(()), |autosave| autosave.save(settings, state))
    }

    /// Ends this run in a state that can be resumed.
    pub(crate) fn stop_early(&mut self, reason: Stop) {
        self.early_stop = Some(reason);
        // `progress` and `outcome` report a failure.
        self.autosave().ok();
    }

    /// The next candidates, one a row, or `None` once the search has ended. Until they are told,
    /// asking again gives the same ones.
    #[inline(always)]
    pub fn ask(&mut self) -> Option<ArrayView2<'_, f64>> {
        if self.stop().is_some() {
            return None;
        }
        let Self { settings, space, state, whole, .. } = self;
        if state.asked == 0 {
            state.asked = match &state.race {
                Some(race) if race.reason.is_some() => race.ask(&mut state.batch),
                _ => {
                    let count = state.strategy.ask(space, &mut state.random, &mut state.batch);
                    (count as u64).min(state.left(settings)) as usize
                }
            };
        }
        let mut rows = &state.batch;
        if space.size() < space.whole_size() {
            space.expand(&state.batch, state.asked, whole);
            rows = whole;
        }
        let shape = (state.asked, space.whole_size());
        ArrayView1::from(&rows[..shape.0 * shape.1]).into_shape_with_order(shape).ok()
    }

    /// Takes the cost of each candidate of the last [`ask`](Self::ask). NaN ranks last.
    pub fn tell(&mut self, costs: &[f64]) -> Result<(), Error> {
        self.expect(costs)?;
        self.scores.clear();
        self.scores.extend(costs.iter().map(|&cost| Score::new(cost, 0.0)));
        self.finish_batch(costs);
        Ok(())
    }

    /// As [`tell`](Self::tell), with how far each candidate breaks the constraints: 0 or less if it
    /// does not.
    pub fn tell_constrained(&mut self, costs: &[f64], violations: &[f64]) -> Result<(), Error> {
        self.expect(costs)?;
        self.expect(violations)?;
        self.scores.clear();
        self.scores.extend(costs.iter().zip(violations).map(|(&c, &v)| Score::new(c, v)));
        self.finish_batch(costs);
        Ok(())
    }

    /// Why the search has ended, if it has.
    #[inline]
    pub fn stop(&self) -> Option<Stop> {
        self.state.stop.or(self.early_stop)
    }

    /// The state after the last batch.
    pub fn progress(&self) -> Progress<'_> {
        Progress {
            evaluations: self.state.evaluations,
            budget: self.settings.budget(),
            best: &self.state.best,
            cost: self.state.score.cost(),
            violation: self.state.score.violation(),
            costs: &self.costs,
            checkpoint_error: self.autosave.as_ref().and_then(|autosave| autosave.error.as_ref()),
        }
    }

    /// The result so far. It is an error if no candidate has had a finite cost, or none was feasible.
    pub fn outcome(&self) -> Result<Outcome, Error> {
        let Progress { evaluations, best, cost, violation, checkpoint_error, .. } = self.progress();
        if cost.is_nan() || cost == f64::INFINITY {
            return Err(Error::NoFiniteCost { evaluations });
        }
        let outcome = Outcome {
            best: best.to_vec(),
            cost,
            violation,
            evaluations,
            stop: self.stop().unwrap_or(Stop::Interrupted),
            history: self.state.history.clone(),
            checkpoint_error: checkpoint_error.cloned(),
        };
        if violation > 0.0 {
            Err(Error::Infeasible { outcome: outcome.into() })
        } else {
            Ok(outcome)
        }
    }

    fn expect(&self, values: &[f64]) -> Result<(), Error> {
        let (asked, told) = (self.state.asked, values.len());
        if asked == told && asked > 0 { Ok(()) } else { Err(Error::Told { asked, told }) }
    }

    #[inline]
    fn finish_batch(&mut self, costs: &[f64]) {
        self.advance(costs);
        self.early_stop = self.stop_condition.check();
        if self.autosave.as_ref().is_some_and(|autosave| self.stop().is_some() || autosave.is_due())
        {
            // `progress` and `outcome` report a failure.
            self.autosave().ok();
        }
    }

    fn advance(&mut self, costs: &[f64]) {
        let Self { settings, space, state, scores, .. } = self;
        self.costs.clear();
        self.costs.extend_from_slice(costs);
        state.evaluations += std::mem::take(&mut state.asked) as u64;
        if let Some(race) = state.race.as_mut().filter(|race| race.reason.is_some()) {
            if let Some((winner, score)) = race.tell(scores) {
                space.expand(winner, 1, &mut state.best);
                (state.score, state.stop) = (score, race.reason);
            }
            return;
        }
        if scores.iter().any(|&score| score < state.score) {
            let leader = best_of(scores);
            state.score = scores[leader];
            space.expand(&state.batch[leader * space.size()..], 1, &mut state.best);
            state.history.push((state.evaluations, state.score.cost()));
        }
        let idle = state.evaluations - state.history.last().map_or(0, |last| last.0);
        state.stop = if state.score <= Score::new(settings.target.unwrap_or(f64::MIN), 0.0) {
            Some(Stop::Target)
        } else if state.left(settings) == 0 {
            Some(Stop::Budget)
        } else if settings.patience.is_some_and(|patience| idle >= patience) {
            Some(Stop::Stalled)
        } else {
            state.strategy.tell(space, &mut state.random, &state.batch, scores)
        };
        if let Some(race) = &mut state.race {
            race.scout(space, &state.batch, scores);
            if let Some(reason) = state.stop.take_if(|_| !state.best.is_empty()) {
                race.begin(reason, state.evaluations, space.reduce(&state.best));
            }
        }
    }
}
