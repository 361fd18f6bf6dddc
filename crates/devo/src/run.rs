//! The loop around ask and tell.

use crate::{Cost, Error, Optimiser, Outcome, Refined, Search, Stop, StopCondition};

impl Search<'_> {
    /// As [`run`](Self::run), for a cost that you keep.
    pub fn run_with(mut self, cost: &mut dyn Cost) -> Result<Outcome, Error> {
        self.run_loop(cost)?.outcome()
    }

    /// As [`run_with`](Self::run_with), then passes the best candidate to `refine`, a local method
    /// that polls the search's time limit and stop flags.
    ///
    /// The refined candidate is the search's own best if the search was stopped early, in which case
    /// `refine` is not called, or if the result of `refine` violates a constraint.
    pub fn run_and_refine(
        mut self,
        cost: &mut dyn Cost,
        refine: impl FnOnce(&[f64], &StopCondition) -> Refined,
    ) -> Result<(Outcome, Refined), Error> {
        let optimiser = self.run_loop(cost)?;
        let outcome = optimiser.outcome()?;
        let mut refined = match outcome.stop {
            Stop::Interrupted | Stop::TimeLimit => {
                Refined { best: outcome.best.clone(), stop: Some(outcome.stop) }
            }
            _ => refine(&outcome.best, &optimiser.stop_condition),
        };
        if self.sum_violations(&refined.best) != 0.0 {
            refined.best.clone_from(&outcome.best);
        }
        Ok((outcome, refined))
    }

    /// Returns the optimiser once it has stopped.
    fn run_loop(&mut self, cost: &mut dyn Cost) -> Result<Optimiser, Error> {
        self.settings.batch.get_or_insert(cost.batch());
        if self.checkpoint.is_some() {
            self.settings.fingerprint.extend(cost.fingerprint());
        }
        let mut optimiser = Optimiser::new(self)?;
        // Saving first finds a bad path before any work is at stake.
        optimiser.autosave()?;
        let stop_condition = optimiser.stop_condition.clone();
        let (mut costs, mut violations) = (Vec::new(), Vec::new());
        while let Some(candidates) = optimiser.ask() {
            let is_first_batch = costs.is_empty();
            costs.clear();
            costs.resize(candidates.nrows(), f64::NAN);
            // Every run completes one batch, so that it has a result and makes progress.
            let evaluation = if is_first_batch {
                cost.evaluate(candidates, &mut costs).map(|()| None)
            } else {
                cost.evaluate_until(candidates, &mut costs, &stop_condition)
            };
            match evaluation {
                Ok(None) => {}
                Ok(Some(reason)) => {
                    optimiser.stop_early(reason);
                    break;
                }
                Err(error) => {
                    // The cost's error takes precedence over a failed write.
                    optimiser.autosave().ok();
                    return Err(Error::Cost(error));
                }
            }
            if self.constraints.is_empty() {
                optimiser.tell(&costs)?;
            } else {
                let rows = crate::cost::flat(&candidates).map_err(Error::Cost)?;
                violations.clear();
                violations.extend(rows.chunks(candidates.ncols()).map(|x| self.sum_violations(x)));
                optimiser.tell_constrained(&costs, &violations)?;
            }
            for watcher in &mut self.watchers {
                // An observer may have set a stop flag.
                let is_requested = watcher(&optimiser.progress());
                let reason = is_requested.then_some(Stop::Interrupted);
                if let Some(reason) = reason.or_else(|| stop_condition.check()) {
                    optimiser.stop_early(reason);
                }
            }
        }
        Ok(optimiser)
    }

    /// Returns NaN if a constraint does.
    fn sum_violations(&mut self, x: &[f64]) -> f64 {
        self.constraints.iter_mut().map(|g| g(x).clamp(0.0, f64::INFINITY)).sum()
    }
}
