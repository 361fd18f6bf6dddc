//! One run within the hybrid, and when to give it up.

use serde::{Deserialize, Serialize};

use super::cma::Cma;
use crate::differential::Shade;
use crate::random::Random;
use crate::score::{Score, best_of};
use crate::space::Space;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Engine {
    Cma(Box<Cma>),
    Shade(Box<Shade>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Run {
    engine: Engine,
    pub best: Score,
    /// The median score of each recent generation of CMA-ES.
    medians: Vec<Score>,
}

impl Run {
    pub fn new(engine: Engine) -> Self {
        Self { engine, best: Score::WORST, medians: Vec::new() }
    }

    pub fn fits(&self, batch: usize, space: &Space, due: usize) -> bool {
        match &self.engine {
            Engine::Cma(cma) => cma.fits(space.size(), due),
            Engine::Shade(shade) => shade.fits(batch, space, due),
        }
    }

    pub fn is_at_fine_scale(&self, space: &Space) -> bool {
        matches!(&self.engine, Engine::Cma(cma) if cma.is_at_fine_scale(space))
    }

    pub fn ask(&mut self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        match &mut self.engine {
            Engine::Cma(cma) => cma.ask(space, random, batch),
            Engine::Shade(shade) => shade.ask(space, random, batch),
        }
    }

    /// Returns whether the run is over. `record` is the best score of the runs that have ended.
    pub fn tell(
        &mut self,
        space: &Space,
        random: &mut Random,
        batch: &[f64],
        scores: &[Score],
        record: Score,
    ) -> bool {
        self.best = self.best.min(scores[best_of(scores)]);
        match &mut self.engine {
            Engine::Cma(cma) => {
                let stuck = cma.tell(space, scores);
                self.medians.push(scores[cma.median()]);
                // A small step size narrows one generation even on a slope, so an earlier one counts too.
                let earlier = self.medians.iter().rev().nth(2).copied();
                stuck
                    || earlier.is_some_and(|earlier| settled(scores, earlier, record))
                    || self.stagnant(space.size(), scores.len())
            }
            Engine::Shade(shade) => {
                shade.tell(space, random, batch, scores)
                    || shade.is_spent()
                    || settled(&shade.population.scores, self.best, record)
            }
        }
    }

    /// Whether a whole stretch of generations was typically no better than the one before.
    fn stagnant(&mut self, size: usize, count: usize) -> bool {
        let stretch = 15 + 30 * size / count;
        if self.medians.len() < 2 * stretch {
            return false;
        }
        let level = |medians: &[Score]| *medians.to_vec().select_nth_unstable(stretch / 2).1;
        let stagnant = level(&self.medians[stretch..]) >= level(&self.medians[..stretch]);
        self.medians.drain(..stretch);
        stagnant
    }
}

/// Whether the scores agree to rounding, or so closely that they will not come down to the record.
/// Both tests are relative, so the cost's unit does not matter.
fn settled(scores: &[Score], other: Score, record: Score) -> bool {
    let (best, worst) =
        scores.iter().fold((other, other), |(low, high), &s| (low.min(s), high.max(s)));
    let spread = best.lead_over(worst);
    let size = if best.violation() > 0.0 { best.violation() } else { best.cost().abs() };
    let hopeless = record < best && spread < 0.2 * record.lead_over(best);
    best == worst || spread < 1e-14 * size || hopeless
}
