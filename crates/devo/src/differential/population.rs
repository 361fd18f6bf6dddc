//! The members, and their scores.

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::lanes::Rows;
use crate::random::Random;
use crate::score::Score;
use crate::settings::MOST_NUMBERS;
use crate::space::Space;
use crate::strategy::Plan;
use crate::{Error, Sampling};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Population {
    /// The members. L-SHADE's archive follows them.
    pub rows: Rows,
    pub scores: Vec<Score>,
    /// Whether the members have to be evaluated before the next trials.
    pub stale: bool,
    sampling: Sampling,
}

impl Population {
    /// The members after those of `start` are drawn when they are first asked for.
    pub fn new(count: usize, size: usize, start: &[f64], sampling: Sampling) -> Self {
        let (rows, scores) = (Rows::from_flat(start, size), vec![Score::WORST; count]);
        Self { rows, scores, stale: true, sampling }
    }

    /// The number of members: as `chosen`, or else what is `usual`, grown to fit the plan.
    pub fn count(
        chosen: Option<usize>,
        usual: usize,
        least: usize,
        plan: &Plan,
        space: &Space,
    ) -> Result<usize, Error> {
        let least = least.max(plan.start.len() / space.size());
        let most = MOST_NUMBERS / space.whole_size();
        let count = chosen.unwrap_or(usual.min(most / 2).max(least).next_multiple_of(plan.batch));
        let expected = format_args!(
            "at least {least}, for the donors and the starting members, and at most {most}"
        );
        require((least..=most).contains(&count), "the population", count, expected)?;
        Ok(count)
    }

    /// Whether the members and the `archived` rows are there, or the members are yet to be drawn.
    pub fn fits(&self, space: &Space, archived: usize, due: usize) -> bool {
        let Some(rows) = self.rows.checked_len(space.size()) else { return false };
        let needed = self.len().saturating_add(archived);
        (rows >= needed || self.stale && archived == 0 && due == 0)
            && (!self.stale || due == 0 || due == self.len())
            && (0..rows.min(needed)).all(|index| space.holds(self.rows.row(index)))
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.scores.len()
    }

    #[inline(always)]
    pub fn replace(&mut self, index: usize, row: &[f64], score: Score) {
        self.rows.row_mut(index).copy_from_slice(row);
        self.scores[index] = score;
    }

    /// Offers the members themselves for evaluation.
    pub fn ask(&mut self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        if self.rows.len() < self.len() {
            batch.resize((self.len() - self.rows.len()) * space.size(), 0.0);
            space.sample(self.sampling, random, batch);
            self.rows.extend(batch);
        }
        batch.clear();
        (0..self.len()).for_each(|index| batch.extend_from_slice(self.rows.row(index)));
        self.len()
    }

    pub fn tell(&mut self, scores: &[Score]) {
        self.scores.copy_from_slice(scores);
        self.stale = false;
    }

    /// Whether all members are within `tolerance` of the first, as a share of each range.
    pub fn collapsed(&self, space: &Space, tolerance: f64) -> bool {
        (1..self.len()).all(|index| {
            let mut pairs = self.rows.row(index).iter().zip(self.rows.row(0)).zip(&space.widths);
            pairs.all(|((x, first), width)| (x - first).abs() <= tolerance * width)
        })
    }
}
