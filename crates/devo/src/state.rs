//! What a search has done so far, which is what a checkpoint holds.

use serde::{Deserialize, Serialize};

use crate::race::Race;
use crate::random::Random;
use crate::score::Score;
use crate::settings::Settings;
use crate::space::Space;
use crate::strategy::Strategy;
use crate::{Error, Stop};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    pub strategy: Strategy,
    pub random: Random,
    /// Present if the cost is noisy.
    pub race: Option<Race>,
    pub evaluations: u64,
    /// The free coordinates of the latest batch, and how many of its rows await their costs.
    pub batch: Vec<f64>,
    pub asked: usize,
    pub best: Vec<f64>,
    pub score: Score,
    pub history: Vec<(u64, f64)>,
    pub stop: Option<Stop>,
}

impl State {
    pub fn new(settings: &Settings, space: &Space) -> Result<Self, Error> {
        Ok(Self {
            strategy: Strategy::new(settings, space)?,
            random: Random::new(settings.seed),
            race: (settings.noisy && settings.budget() >= 10)
                .then(|| Race::new(settings.budget(), settings.batch())),
            evaluations: 0,
            batch: Vec::new(),
            asked: 0,
            best: Vec::new(),
            score: Score::WORST,
            history: Vec::new(),
            stop: None,
        })
    }

    /// The evaluations that the method may still use.
    #[inline]
    pub fn left(&self, settings: &Settings) -> u64 {
        settings.budget() - self.evaluations - self.race.as_ref().map_or(0, |race| race.left)
    }

    /// Whether the search that began as `fresh` can go on from this state, which a file gave. Each
    /// part has a `fits` for the lengths, indices and counts that its own code relies on.
    pub fn fits(&self, fresh: &Self, settings: &Settings, space: &Space) -> bool {
        let Some(unspent) = settings.budget().checked_sub(self.evaluations) else { return false };
        let race_fits = match (&self.race, &fresh.race) {
            (Some(race), Some(fresh)) => race.left <= unspent && race.fits(fresh, space),
            (race, fresh) => race.is_none() && fresh.is_none(),
        };
        let asked = self.asked.checked_mul(space.size()).and_then(|end| self.batch.get(..end));
        let best_fits =
            self.best.len() == space.whole_size() && space.holds(&space.reduce(&self.best));
        race_fits
            && asked.is_some_and(|asked| space.holds(asked))
            && (best_fits || self.best.is_empty() && self.score == Score::WORST)
            && self.history.last().is_none_or(|last| last.0 <= self.evaluations)
            && !self.random.is_stuck()
            && self.can_go_on(fresh, settings, space)
    }

    /// Whether the race or the method, whichever has the next batch, is ready for it.
    fn can_go_on(&self, fresh: &Self, settings: &Settings, space: &Space) -> bool {
        let (asked, left) = (self.asked as u64, self.left(settings));
        match &self.race {
            _ if self.stop.is_some() => asked == 0,
            Some(race) if race.reason.is_some() => race.can_go_on(asked),
            // The method is never told of the batch that spends the budget, which may be cut short.
            _ => {
                let due = if asked < left { self.asked } else { 0 };
                left >= asked.max(1) && self.strategy.fits(&fresh.strategy, space, due)
            }
        }
    }
}
