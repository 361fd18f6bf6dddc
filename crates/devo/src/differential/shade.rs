//! L-SHADE (Tanabe and Fukunaga, 2014).

use std::collections::BinaryHeap;

use fearless_simd::{Level, Simd, dispatch};
use serde::{Deserialize, Serialize};

use super::population::Population;
use super::trial::Recipe;
use crate::error::require;
use crate::lanes::LANES;
use crate::random::{Distinct, Random};
use crate::score::{Score, rank};
use crate::settings::MOST_NUMBERS;
use crate::space::Space;
use crate::strategy::Plan;
use crate::{Crossover, Error, Lshade};

const FEWEST: usize = 4;
const MEMORY: usize = 6;
/// The share of the best members that mutants move towards.
const LEADERS: f64 = 0.11;
/// The archive's rows for each member.
const ARCHIVE: f64 = 2.6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shade {
    pub population: Population,
    first_count: usize,
    budget: u64,
    spent: u64,
    pub batch: usize,
    noisy: bool,
    crossover: Crossover,
    tolerance: f64,
    /// F and CR that have succeeded. A CR of −∞ stands for "always 0".
    memory: [(f64, f64); MEMORY],
    oldest: usize,
    /// F and CR of each trial.
    tried: Vec<(f64, f64)>,
    leaders: Vec<usize>,
    /// The rows of the archive, which follow the members.
    archived: usize,
}

impl Shade {
    pub fn published(settings: Lshade, plan: &Plan, space: &Space) -> Result<Self, Error> {
        let Lshade { population, sampling, tolerance } = settings;
        require((0.0..1.0).contains(&tolerance), "the tolerance", tolerance, "0 to below 1")?;
        let usual = (18 * space.size() as u64).min((plan.budget / 50).max(10)) as usize;
        let count = Population::count(population, usual, FEWEST, plan, space)?;
        let population = Population::new(count, space.size(), &plan.start, sampling);
        Ok(Self { tolerance, ..Self::new(population, plan.budget, (0.5, 0.5), plan) })
    }

    /// A run within the hybrid. It begins by changing one or two coordinates, as CMA-ES never does.
    pub fn brief(population: Population, budget: u64, crossover: Crossover, plan: &Plan) -> Self {
        let rate = if crossover == Crossover::Binomial { 0.05 } else { 0.5 };
        Self { crossover, ..Self::new(population, budget, (0.9, rate), plan) }
    }

    fn new(population: Population, budget: u64, guess: (f64, f64), plan: &Plan) -> Self {
        Self {
            first_count: population.len(),
            population,
            budget,
            spent: 0,
            batch: plan.batch,
            noisy: plan.noisy,
            tolerance: 0.0,
            crossover: Crossover::Binomial,
            memory: [guess; MEMORY],
            oldest: 0,
            tried: Vec::new(),
            leaders: Vec::new(),
            archived: 0,
        }
    }

    pub fn fits(&self, batch: usize, space: &Space, due: usize) -> bool {
        let members = self.population.len();
        self.batch == batch
            && (FEWEST..=self.first_count).contains(&members)
            && self.first_count <= MOST_NUMBERS
            && self.spent.checked_add(members as u64).is_some()
            && self.archived <= archive_room(members)
            && self.population.fits(space, self.archived, due)
            && (due == 0 || due == members)
            && self.oldest < MEMORY
            && self.memory.iter().all(|&(weight, _)| weight > 0.0)
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= self.budget
    }

    pub fn ask(&mut self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        if self.population.stale {
            return self.population.ask(space, random, batch);
        }
        let count = self.population.len();
        let leaders = ((LEADERS * count as f64).round() as usize).max(2);
        rank(&self.population.scores, leaders, &mut self.leaders);
        self.tried.clear();
        self.tried.resize_with(count, || {
            let (usual_weight, usual_rate) = self.memory[random.below(MEMORY)];
            let rate = (usual_rate + 0.1 * random.normal()).clamp(0.0, 1.0);
            loop {
                let weight = usual_weight + 0.1 * random.cauchy();
                if weight > 0.0 {
                    break (weight.min(1.0), rate);
                }
            }
        });
        batch.resize(count * space.size() + LANES, 0.0);
        dispatch!(Level::new(), simd => self.breed(simd, space, random, batch));
        count
    }

    #[inline(always)]
    fn breed<S: Simd>(&self, simd: S, space: &Space, random: &mut Random, batch: &mut [f64]) {
        let count = self.population.len();
        for (member, &(weight, rate)) in self.tried.iter().enumerate() {
            let leader = self.leaders[random.below(self.leaders.len())];
            let mut donors = Distinct::<2>::from(member);
            let (first, second) =
                (donors.draw(random, count), donors.draw(random, count + self.archived));
            let (pairs, crossover) = ([[leader, member], [first, second]], self.crossover);
            let recipe = Recipe { member, base: member, pairs, weight, crossover, rate };
            let trial = &mut batch[member * space.size()..];
            recipe.breed(simd, space, &self.population.rows, random, trial);
        }
    }

    /// Returns whether the population has collapsed.
    pub fn tell(
        &mut self,
        space: &Space,
        random: &mut Random,
        batch: &[f64],
        scores: &[Score],
    ) -> bool {
        self.spent += scores.len() as u64;
        if self.population.stale {
            self.population.tell(scores);
            return false;
        }
        self.learn(scores);
        let (population, size) = (&mut self.population, space.size());
        let room = archive_room(population.len());
        population.rows.resize(population.len() + room);
        for (index, (trial, &score)) in batch.chunks_exact(size).zip(scores).enumerate() {
            if score < population.scores[index] {
                let place = if self.archived < room { self.archived } else { random.below(room) };
                self.archived = room.min(self.archived + 1);
                population.rows.copy_row(index, population.len() + place);
            }
            if score <= population.scores[index] {
                population.replace(index, trial, score);
            }
        }
        self.shrink();
        self.population.stale = self.noisy;
        self.population.collapsed(space, self.tolerance)
    }

    /// Remembers the Lehmer means of the successful F and CR, weighted by what they gained.
    fn learn(&mut self, scores: &[Score]) {
        let (mut weights, mut rates) = ([0.0; 2], [0.0; 2]);
        for ((new, old), (weight, rate)) in
            scores.iter().zip(&self.population.scores).zip(&self.tried)
        {
            if new < old {
                // Leaving a NaN or an infinite cost is a gain of no known size.
                let gain = Some(new.lead_over(*old)).filter(|gain| *gain < 1e290).unwrap_or(1e-290);
                weights = [weights[0] + gain * weight, weights[1] + gain * weight * weight];
                rates = [rates[0] + gain * rate, rates[1] + gain * rate * rate];
            }
        }
        if weights[1] > 0.0 {
            let slot = &mut self.memory[self.oldest];
            let ended = slot.1 < 0.0 || rates[0] == 0.0;
            let rate = if ended { f64::NEG_INFINITY } else { rates[1] / rates[0] };
            *slot = (weights[1] / weights[0], rate);
            self.oldest = (self.oldest + 1) % MEMORY;
        }
    }

    /// Drops the worst members, so that their number falls in a line as the budget is spent.
    fn shrink(&mut self) {
        let left = (1.0 - self.spent as f64 / self.budget as f64).max(0.0);
        let planned = FEWEST + ((self.first_count - FEWEST) as f64 * left).round() as usize;
        let count = planned.next_multiple_of(self.batch);
        let Population { rows, scores, .. } = &mut self.population;
        if scores.len() <= count {
            return;
        }
        let mut ranked: BinaryHeap<_> = scores.iter().copied().zip(0..).collect();
        while scores.len() > count
            && let Some((_, worst)) = ranked.pop()
        {
            let last = scores.len() - 1;
            // A member that has filled a gap is also listed under its old place.
            if worst <= last {
                ranked.extend((worst < last).then(|| (scores[last], worst)));
                scores.swap_remove(worst);
                rows.copy_row(last, worst);
                rows.copy_row(last + self.archived, last);
            }
        }
        self.archived = self.archived.min(archive_room(scores.len()));
    }
}

fn archive_room(members: usize) -> usize {
    (ARCHIVE * members as f64).round() as usize
}
