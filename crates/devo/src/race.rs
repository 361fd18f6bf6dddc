//! The end of a noisy search. The luckiest single cost says little, so finalists are evaluated over
//! and over, the worse half dropping out each round, and the last round measures the winner afresh.

use serde::{Deserialize, Serialize};

use crate::Stop;
use crate::score::Score;
use crate::space::Space;

/// How many batches send finalists. Each sends two: its best member, and its better half's centre.
const BATCHES: usize = 8;
/// A race takes no more evaluations than the search before it did, or than this. The budget of a
/// search that ends early may be endless.
const SHORT_RACE: u64 = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Finalist {
    point: Vec<f64>,
    /// Until the race, its batch's standing.
    score: Score,
    /// The sums over this round of the cost and the violation, and the number of terms.
    sums: (f64, f64, u64),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Race {
    finalists: Vec<Finalist>,
    /// The evaluations that are left to the race, and to its present round.
    pub left: u64,
    round: u64,
    batch: u64,
    /// Why the search before it ended, once it has.
    pub reason: Option<Stop>,
}

impl Race {
    pub fn new(budget: u64, batch: usize) -> Self {
        let (left, batch) = (budget / 10, batch as u64);
        Self { finalists: Vec::new(), left, round: 0, batch, reason: None }
    }

    pub fn fits(&self, fresh: &Self, space: &Space) -> bool {
        let fits = |Finalist { point, sums, .. }: &Finalist| {
            point.len() == space.size() && space.holds(point) && sums.2 <= fresh.left
        };
        self.batch == fresh.batch
            && (self.left == fresh.left || self.reason.is_some())
            && self.finalists.iter().all(fits)
    }

    /// Whether this round has room for the rows that were `asked`, and each later round has a turn.
    pub fn can_go_on(&self, asked: u64) -> bool {
        !self.finalists.is_empty()
            && (asked.max(1)..=self.left).contains(&self.round)
            && self.left - self.round >= self.rounds() - 1
    }

    /// Takes finalists from a batch if it is among the best. Its standing is a bound on its median
    /// that holds with three standard deviations' confidence, so a small batch cannot win by luck.
    pub fn scout(&mut self, space: &Space, batch: &[f64], scores: &[Score]) {
        let usable = |&k: &usize| scores[k] < Score::new(f64::INFINITY, 0.0);
        let mut order: Vec<_> = (0..scores.len()).filter(usable).collect();
        if order.len() < 4 {
            return;
        }
        order.sort_by_key(|&k| scores[k]);
        let count = order.len() as f64;
        let score = scores[order[(0.5 * count + 1.5 * count.sqrt()).min(count - 1.0) as usize]];
        let place = self.finalists.partition_point(|finalist| finalist.score <= score);
        if place < 2 * BATCHES {
            let (size, better) = (space.size(), &order[..order.len() / 2]);
            let centre = (0..size).map(|j| {
                let sum: f64 = better.iter().map(|k| batch[k * size + j]).sum();
                (sum / better.len() as f64).clamp(space.low.row(0)[j], space.high.row(0)[j])
            });
            let points = [centre.collect(), batch[order[0] * size..][..size].to_vec()];
            let entrants = points.map(|point| Finalist { point, score, sums: (0.0, 0.0, 0) });
            self.finalists.splice(place..place, entrants);
            self.finalists.truncate(2 * BATCHES);
        }
    }

    /// Starts the race, with as many finalists as it can afford. `luckiest` is always among them.
    pub fn begin(&mut self, reason: Stop, searched: u64, luckiest: Vec<f64>) {
        self.left = self.left.min(searched.max(SHORT_RACE));
        self.finalists.truncate((self.left / 10).min(2 * BATCHES as u64 - 1) as usize);
        self.finalists.push(Finalist { point: luckiest, score: Score::WORST, sums: (0.0, 0.0, 0) });
        self.reason = Some(reason);
        self.plan_round();
    }

    /// The rounds that are left, the present one included.
    fn rounds(&self) -> u64 {
        u64::from(self.finalists.len().next_power_of_two().ilog2() + 1)
    }

    fn plan_round(&mut self) {
        self.round = self.left / self.rounds();
    }

    pub fn ask(&self, batch: &mut Vec<f64>) -> usize {
        let count = self.round.min(64u64.next_multiple_of(self.batch)) as usize;
        batch.clear();
        for k in 0..count {
            batch.extend_from_slice(&self.finalists[self.owner(k)].point);
        }
        count
    }

    /// The finalist in a row of the present batch.
    fn owner(&self, row: usize) -> usize {
        ((self.round - row as u64) % self.finalists.len() as u64) as usize
    }

    /// Returns the winner and its mean score once the race is over.
    pub fn tell(&mut self, scores: &[Score]) -> Option<(&[f64], Score)> {
        // An undefined draw is left out of the mean, which it would otherwise undefine.
        for (row, score) in scores.iter().enumerate().filter(|pair| *pair.1 != Score::WORST) {
            let owner = self.owner(row);
            let sums = &mut self.finalists[owner].sums;
            *sums = (sums.0 + score.cost(), sums.1 + score.violation(), sums.2 + 1);
        }
        self.left -= scores.len() as u64;
        self.round -= scores.len() as u64;
        if self.round > 0 {
            return None;
        }
        for finalist in &mut self.finalists {
            let (cost, violation, count) = std::mem::take(&mut finalist.sums);
            finalist.score = Score::new(cost / count as f64, violation / count as f64);
        }
        self.finalists.sort_by_key(|finalist| finalist.score);
        self.finalists.truncate(self.finalists.len().div_ceil(2));
        self.plan_round();
        (self.left == 0).then(|| (&self.finalists[0].point[..], self.finalists[0].score))
    }
}
