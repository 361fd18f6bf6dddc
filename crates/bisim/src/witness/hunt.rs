//! The best witness so far: how hard it is searched for, and its exact distance.

use std::time::Duration;

use ctrnn_core::Deadline;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::Witness;
use super::race::{Race, Sampling, Trial};
use super::search::{COARSE, FINAL_TOLERANCE, Scored, Search, peak, whole};
use crate::Question;
use crate::check::boxes::Region;

const FIRST_TRIALS: usize = 16;
const RANDOM_TRIALS: usize = 96;
/// What one run counts as, towards the question's work limit.
const ESTIMATED_RUN_SECONDS: f64 = 5e-4;
const CLIMBS: usize = 3;
/// The least moves of the quickest climb and of a thorough one, as shares of the ranges.
const CORNERS: f64 = 0.3;
const FINEST: f64 = 1e-9;

/// A proved bound, and by how much the error of a sound simulation may exceed it.
#[derive(Clone, Copy)]
pub(crate) struct Ceiling {
    pub delta: f64,
    pub slack: f64,
}

impl Ceiling {
    /// `region` holds the states, with whose size the error grows.
    pub fn new(delta: f64, region: &Region) -> Self {
        let sizes = region.a.iter().chain(&region.b).map(|range| range.magnitude());
        Self { delta, slack: 1e-7 * sizes.fold(delta.max(1.0), f64::max) }
    }
}

/// Free starts that a proof could not rule out, and about when they may lead far apart.
pub(crate) struct Lead {
    pub starts: Vec<f64>,
    pub time: f64,
}

/// The best witness so far.
pub(crate) struct Hunt<'a> {
    pub witness: Witness,
    /// Whether the deadlines left no search undone.
    pub finished: bool,
    tolerance: f64,
    search: Search<'a>,
    ceiling: Ceiling,
    random: ChaCha8Rng,
    /// The lengths of run, while the thorough search is still to come.
    spans: Option<Vec<f64>>,
}

impl<'a> Hunt<'a> {
    /// A first look, which is all that most questions need.
    pub fn new(race: &'a Race, ceiling: Ceiling, question: &Question, deadline: Deadline) -> Self {
        let tolerance = question.tolerance;
        // Even a loose question gets a witness that is worth reporting.
        let enough = ceiling.delta / (1.0 + tolerance.min(0.001));
        let mut search = Search::new(race, enough, deadline.share(0.5));
        search.max_run_count = (question.work_limit_seconds() / ESTIMATED_RUN_SECONDS) as usize;
        let mut random = ChaCha8Rng::seed_from_u64(question.seed);

        let (spans, reaches_all) = search.affordable_spans();
        search.screen(&spans, FIRST_TRIALS, &mut random);
        if let Some(&longest) = spans.last().filter(|_| reaches_all) {
            search.prolong(longest);
        }
        let finished = reaches_all && !search.deadline.has_passed();
        let witness = measure(race, &search.best, ceiling, deadline);
        Self { witness, finished, tolerance, search, ceiling, random, spans: Some(spans) }
    }

    /// A δ that is good enough beside this witness.
    pub fn goal(&self) -> f64 {
        self.witness.distance * (1.0 + self.tolerance)
    }

    /// Tries the corners next to the best trial, and the middles between, for as long as that gains.
    pub fn climb(&mut self, deadline: Deadline) {
        let before = self.search.best.clone();
        self.search.deadline = deadline.share(0.7);
        self.search.climb(before.clone(), CORNERS);
        if self.search.best.distance > before.distance {
            self.measure(deadline);
        }
    }

    /// The thorough search, unless it has been made.
    pub fn deepen(&mut self, deadline: Deadline) {
        let Some(spans) = self.spans.take() else { return };
        let (before, scored) = (self.witness.distance, self.search.best.distance);
        let search = &mut self.search;
        search.deadline = deadline.share(0.7);
        let mut trials = search.screen(&spans, RANDOM_TRIALS, &mut self.random);
        trials.push(search.best.clone());
        trials.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        trials.dedup_by(|a, b| a.trial.choices == b.trial.choices);
        for scored in trials.into_iter().take(CLIMBS) {
            search.climb(scored, FINEST);
        }
        if let Some(&longest) =
            spans.last().filter(|_| self.finished && search.best.distance > before)
        {
            search.prolong(longest);
        }
        self.finished &= !search.deadline.has_passed();
        if search.best.distance > scored || !self.finished {
            self.measure(deadline);
        }
    }

    fn measure(&mut self, deadline: Deadline) {
        let witness = measure(self.search.race, &self.search.best, self.ceiling, deadline);
        if witness.distance > self.witness.distance {
            self.witness = witness;
        }
    }

    /// Tries these starts with the best signal so far, and climbs from there if they are better.
    pub fn follow(&mut self, Lead { starts, time }: Lead, deadline: Deadline) {
        let Self { search, .. } = self;
        let (race, before) = (search.race, search.best.clone());
        search.deadline = deadline.share(0.1);
        let trial = race.starting_at(&before.trial, &starts);
        let scored = search.score(trial, before.span.max(2.0 * time).min(race.pair.horizon));
        if scored.distance > before.distance * 1.0001 {
            search.climb(scored, COARSE);
            self.measure(deadline);
        }
    }
}

/// Runs the best trial accurately, then samples finely around its peak.
fn measure(race: &Race, best: &Scored, ceiling: Ceiling, deadline: Deadline) -> Witness {
    let coarse = whole(race.pair, best.span, FINAL_TOLERANCE);
    let mut curve = race.run(&best.trial, coarse, deadline);
    let mut span = best.span;
    if peak(&curve).1 > ceiling.delta + 0.1 * ceiling.slack {
        curve.truncate(repeatable(race, &best.trial, coarse, &curve, 0.25 * ceiling.slack));
        span = curve.last().map_or(0.0, |sample| sample.0);
    }
    let (near, _) = peak(&curve);
    let (from, to) = (near - coarse.every, span.min(near + coarse.every));
    let fine = Sampling { from, to, every: coarse.every / 32.0, ..coarse };
    curve.extend(race.run(&best.trial, fine, deadline));
    curve.sort_by(|a, b| a.0.total_cmp(&b.0));
    curve.dedup_by_key(|sample| sample.0);
    let (time, distance) = peak(&curve);
    Witness { distance, time, curve, ..race.decode(&best.trial) }
}

/// For how many samples a looser run stays within `slack` of `curve`. Chaos can magnify the
/// integration error to any size, and from then on the distance says nothing about the networks.
fn repeatable(
    race: &Race,
    trial: &Trial,
    sampling: Sampling,
    curve: &[(f64, f64)],
    slack: f64,
) -> usize {
    let to = curve.last().map_or(0.0, |sample| sample.0);
    let looser = Sampling { to, tolerance: 100.0 * sampling.tolerance, ..sampling };
    // This costs less than the curve did. Cut short, it would hide a wrong bound.
    let again = race.run(trial, looser, Deadline::after(Duration::MAX));
    curve
        .iter()
        .zip(again)
        .take_while(|(first, second)| (first.1 - second.1).abs() <= slack)
        .count()
}

#[cfg(test)]
mod tests {
    use ctrnn_core::Network;

    use super::*;
    use crate::model::Pair;

    #[test]
    fn a_real_excess_over_the_bound_is_kept() {
        let (a, b) = (Network::new([[-15.0]]).unwrap(), Network::new([[-16.0]]).unwrap());
        let question = Question::new(-1.0..=1.0);
        let pair = Pair::new(&a, &b, &question).unwrap();
        let (race, wrong) = (Race::new(&pair, [&a, &b], 1), Ceiling { delta: 0.01, slack: 1e-7 });
        let mut search = Search::new(&race, 1.0, Deadline::after(Duration::MAX));
        search.affordable_spans();
        let witness = measure(&race, &search.best, wrong, search.deadline);
        assert!(witness.distance > 0.0657, "{}", witness.distance);
    }
}
