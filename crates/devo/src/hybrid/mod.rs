//! The default method: four series of restarting runs that share one budget.

mod cma;
mod kind;
mod rates;
mod restart_box;
mod run;
mod shape;
mod walls;

use serde::{Deserialize, Serialize};

use crate::random::Random;
use crate::score::{Score, best_of};
use crate::space::Space;
use crate::strategy::Plan;
use kind::{Kind, Situation};
use restart_box::find_oversized_ranges;
use run::Run;

/// The runs of one kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Series {
    kind: Kind,
    run: Option<Run>,
    ended: u32,
    /// Its evaluations since it last took the lead, or since the start.
    spent: u64,
    /// Its evaluations, each divided by its weight at the time. The lowest clock has the next turn.
    clock: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hybrid {
    plan: Plan,
    series: [Series; 4],
    /// The series that was asked last, or `None` for the starting members.
    turn: Option<usize>,
    spent: u64,
    /// The best candidate of all, and its score.
    best: Vec<f64>,
    score: Score,
    /// The best score of the runs that have ended, and the kind that has the credit for it.
    record: Score,
    leader: Kind,
}

impl Hybrid {
    pub fn new(plan: Plan) -> Self {
        // A head start, so that a tiny budget is not spent on four first generations.
        let clock = |kind| if kind == Kind::Quick { 0.0 } else { 0.5 };
        let series = |kind| Series { kind, run: None, ended: 0, spent: 0, clock: clock(kind) };
        Self {
            plan,
            series: Kind::ALL.map(series),
            turn: None,
            spent: 0,
            best: Vec::new(),
            score: Score::WORST,
            record: Score::WORST,
            leader: Kind::Quick,
        }
    }

    pub fn fits(&self, fresh: &Self, space: &Space, due: usize) -> bool {
        let fits = |(index, series): (usize, &Series)| {
            let due = if self.turn == Some(index) { due } else { 0 };
            series.kind == Kind::ALL[index]
                && series.spent.max(series.ended.into()) <= self.spent
                && series.run.as_ref().map_or(due == 0, |run| run.fits(self.plan.batch, space, due))
        };
        self.plan == fresh.plan
            && self.spent < self.plan.budget
            && self.turn.is_none_or(|turn| turn < self.series.len() && !self.is_at_start())
            && self.best.len() <= space.size()
            && space.holds(&self.best)
            && self.series.iter().enumerate().all(fits)
    }

    /// Whether the starting members are yet to be evaluated.
    fn is_at_start(&self) -> bool {
        self.spent == 0 && !self.plan.start.is_empty()
    }

    pub fn ask(&mut self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        if self.is_at_start() {
            batch.clone_from(&self.plan.start);
            return batch.len() / space.size();
        }
        let Self { plan, series, best, spent, .. } = self;
        let clocks = |&a: &usize, &b: &usize| series[a].clock.total_cmp(&series[b].clock);
        let turn = (0..series.len()).min_by(clocks).unwrap_or(0);
        self.turn = Some(turn);
        let Series { kind, run, ended, .. } = &mut series[turn];
        let situation = Situation { plan, space, best, spent: *spent, earlier: *ended };
        run.get_or_insert_with(|| Run::new(kind.begin(&situation, random)))
            .ask(space, random, batch)
    }

    pub fn tell(&mut self, space: &Space, random: &mut Random, batch: &[f64], scores: &[Score]) {
        self.spent += scores.len() as u64;
        let winner = best_of(scores);
        if scores[winner] < self.score {
            self.score = scores[winner];
            self.best.clear();
            self.best.extend_from_slice(&batch[winner * space.size()..][..space.size()]);
        }
        let Some(turn) = self.turn else { return };
        let get_weight = |series| self.weight(series, space.size() as u64);
        let mut weight = get_weight(&self.series[turn]);
        // A run that converges far below the ranges' scale gets most of the evaluations, if it leads
        // or is the very first, since others would have to cover the same orders of magnitude.
        let is_first_run = self.series[turn].kind == Kind::Quick && self.series[turn].ended == 0;
        let needs_priority =
            |run: &Run| (is_first_run || run.best == self.score) && run.is_at_fine_scale(space);
        if self.series[turn].run.as_ref().is_some_and(needs_priority) {
            weight = 2.0 * self.series.iter().map(get_weight).sum::<f64>();
        }
        let series = &mut self.series[turn];
        series.clock += scores.len() as f64 / weight;
        series.spent += scores.len() as u64;
        let over = |run: &mut Run| run.tell(space, random, batch, scores, self.record);
        let Some(Run { best, .. }) = series.run.take_if(over) else { return };
        if best < self.record {
            // No credit for finding the same minimum again, nor for improving a borrowed candidate.
            let same = best.lead_over(self.record) < 1e-10 * best.cost().abs();
            let borrowed = match series.kind {
                Kind::Differential => series.ended > 0,
                Kind::Close => self.leader == Kind::Wide && series.ended % 2 == 1,
                Kind::Quick | Kind::Wide => false,
            };
            if !same && !borrowed {
                (self.leader, series.spent) = (series.kind, 0);
            }
            self.record = best;
        }
        series.ended += 1;
        if is_first_run && !find_oversized_ranges(space, &self.best).is_empty() {
            // The runs in progress were sized before the solution's scale was known.
            for series in &mut self.series {
                series.run.take_if(|run| run.best > best);
            }
        }
    }

    fn weight(&self, series: &Series, size: u64) -> f64 {
        let (first, later) = series.kind.weights();
        // By then CMA-ES has solved most smooth problems.
        let overdue = series.kind == Kind::Quick && series.spent > 1000 + 100 * size * size;
        let weight = if series.ended == 0 && !overdue {
            first
        } else if series.kind == self.leader {
            // The favour fades while it brings nothing.
            later
                * (1.0 + 12.0 * libm::exp(-(series.spent as f64) / (0.3 * self.plan.budget as f64)))
        } else {
            later
        };
        // A run that has broken the record should finish before the budget does.
        let ahead = series.run.as_ref().is_some_and(|run| run.best == self.score);
        let breaking = ahead && self.score < self.record && self.record < Score::WORST;
        if breaking { 5.0 * weight } else { weight }
    }
}
