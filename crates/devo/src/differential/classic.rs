//! Differential evolution with fixed F and CR.

use serde::{Deserialize, Serialize};

use super::mutation::{Generation, MOST_DIFFERENCES};
use super::population::Population;
use crate::error::require;
use crate::random::Random;
use crate::score::{Score, best_of, rank};
use crate::space::Space;
use crate::strategy::Plan;
use crate::{De, Error, Mutation};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Classic {
    settings: De,
    noisy: bool,
    population: Population,
    /// The member that the next trial challenges.
    next: usize,
    best: usize,
    /// The best members at the start of the generation, for current-to-pbest.
    leaders: Vec<usize>,
}

impl Classic {
    pub fn new(settings: De, plan: &Plan, space: &Space) -> Result<Self, Error> {
        let De { weight, crossover_rate: rate, tolerance, .. } = settings;
        require(weight > 0.0 && weight <= 2.0, "the weight F", weight, "above 0 and at most 2")?;
        require((0.0..=1.0).contains(&rate), "the crossover rate CR", rate, "0 to 1")?;
        require((0.0..1.0).contains(&tolerance), "the tolerance", tolerance, "0 to below 1")?;
        let least = match settings.mutation {
            Mutation::Rand(v) | Mutation::Best(v) => {
                let valid = (1..=MOST_DIFFERENCES).contains(&v);
                require(valid, "the number of differences", v, "1 to 8")?;
                2 * v + 2
            }
            Mutation::CurrentToPbest(p) => {
                require(p > 0.0 && p <= 1.0, "the share p", p, "above 0 and at most 1")?;
                4
            }
        };
        let usual = (10 * space.size()).clamp(20, 200);
        let count = Population::count(settings.population, usual, least, plan, space)?;
        let population = Population::new(count, space.size(), &plan.start, settings.sampling);
        Ok(Self { settings, noisy: plan.noisy, population, next: 0, best: 0, leaders: Vec::new() })
    }

    pub fn fits(&self, fresh: &Self, space: &Space, due: usize) -> bool {
        let members = self.population.len();
        let has_ranked = matches!(self.settings.mutation, Mutation::CurrentToPbest(_))
            && !self.population.stale
            && (self.next, due) != (0, 0);
        (self.settings, self.noisy, members)
            == (fresh.settings, fresh.noisy, fresh.population.len())
            && self.population.fits(space, 0, due)
            && self.leaders.iter().chain([&self.next, &self.best]).all(|&index| index < members)
            && !(has_ranked && self.leaders.is_empty())
            && (self.next == 0 || !self.population.stale)
            && due <= members - self.next
    }

    #[inline]
    pub fn ask(&mut self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        if self.population.stale {
            return self.population.ask(space, random, batch);
        }
        let members = self.population.len();
        if let (0, Mutation::CurrentToPbest(p)) = (self.next, self.settings.mutation) {
            rank(&self.population.scores, (p * members as f64).ceil() as usize, &mut self.leaders);
        }
        let Self { settings, population, next, best, leaders, .. } = self;
        Generation { settings, population, next: *next, best: *best, leaders }
            .breed(space, random, batch)
    }

    /// Returns whether the population has collapsed.
    #[inline]
    pub fn tell(&mut self, space: &Space, batch: &[f64], scores: &[Score]) -> bool {
        let population = &mut self.population;
        if population.stale {
            population.tell(scores);
            self.best = best_of(scores);
            return false;
        }
        for ((row, index), &score) in (self.next..).enumerate().zip(scores) {
            let old = population.scores[index];
            let wins = if self.settings.accept_ties { score <= old } else { score < old };
            if wins {
                if score < population.scores[self.best] {
                    self.best = index;
                }
                population.replace(index, &batch[row * space.size()..][..space.size()], score);
            }
        }
        self.next += scores.len();
        if self.next < population.len() {
            return false;
        }
        self.next = 0;
        population.stale = self.noisy;
        population.collapsed(space, self.settings.tolerance)
    }
}
