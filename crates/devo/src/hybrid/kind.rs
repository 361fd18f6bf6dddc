//! The kinds of run, and how each begins. The numbers were tuned on instances 1 to 5 of bbob.

use serde::{Deserialize, Serialize};

use super::cma::Cma;
use super::restart_box::narrow_ranges;
use super::run::Engine;
use crate::differential::{Population, Shade};
use crate::random::Random;
use crate::settings::MOST_NUMBERS;
use crate::space::Space;
use crate::strategy::Plan;
use crate::{Crossover, Sampling};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Kind {
    /// CMA-ES with a small population: quick on smooth costs, and tries many basins.
    Quick,
    /// L-SHADE: strong where coordinates matter one or a few at a time.
    Differential,
    /// CMA-ES with a large population, which sees the trend beneath a rugged cost.
    Wide,
    /// CMA-ES with a middling population and short steps, for costs that are rugged without a trend.
    Close,
}

/// What a new run may know of the search.
pub(super) struct Situation<'a> {
    pub plan: &'a Plan,
    pub space: &'a Space,
    /// The best candidate so far, or nothing.
    pub best: &'a [f64],
    pub spent: u64,
    /// How many runs of this kind came before.
    pub earlier: u32,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Quick, Self::Differential, Self::Wide, Self::Close];

    /// Its weight in sharing the budget: during its first run, and afterwards. The first runs go
    /// almost one after another, since on a small budget one finished run is worth more than four begun.
    pub fn weights(self) -> (f64, f64) {
        match self {
            Self::Quick => (1500.0, 1.5),
            Self::Differential => (100.0, 1.0),
            Self::Wide => (15.0, 2.0),
            Self::Close => (10.0, 2.0),
        }
    }

    pub fn begin(self, situation: &Situation, random: &mut Random) -> Engine {
        let Situation { plan, space, best, spent, earlier } = *situation;
        let (size, budget) = (space.size() as f64, plan.budget as f64);
        let left = budget - spent as f64;
        let usual = (4.0 + 3.0 * libm::log(size)).floor();
        let most = (MOST_NUMBERS / 16 / space.whole_size()) as f64;
        let fit = |count: f64| (count.min(most) as usize).next_multiple_of(plan.batch);
        let narrowed = match self {
            // These cover the whole ranges, in case the best candidate is misleading.
            Self::Quick if earlier == 0 => None,
            _ if earlier % 3 == 2 => None,
            // Very wide bounds often stand for none, around a solution of ordinary magnitude.
            Self::Close if earlier.is_multiple_of(2) => {
                let origin: Vec<_> =
                    space.ranges.iter().map(|&(low, high)| 0f64.clamp(low, high)).collect();
                narrow_ranges(space, &origin, random)
            }
            _ => narrow_ranges(space, best, random),
        };
        let start_space = narrowed.as_ref().unwrap_or(space);
        let mut between = |low: f64, high: f64| low * libm::pow(high / low, random.uniform());

        // The population, σ, and whether to start from the best candidate.
        let (count, sigma, from_best) = match self {
            Self::Quick if earlier == 0 => (2.0 * usual, 0.2, true),
            Self::Quick => (usual, between(0.002, 0.2), false),
            Self::Wide => {
                let first = (budget / 400.0).clamp(4.0 * usual, 50.0 * usual);
                let count = first * libm::pow(1.4, earlier.into());
                // A run that cannot finish is wasted, and one takes about this many generations.
                let generations = 100.0 + 6.0 * size;
                (count.min(left / generations).max(usual), 0.2, false)
            }
            Self::Close => (usual * between(2.5, 5.0), between(0.004, 0.02), earlier % 2 == 1),
            Self::Differential => {
                // The first run tries coordinates singly. Later ones have the best candidate among
                // their members, and mend it by changing neighbouring coordinates together.
                let (share, start, crossover) = match earlier {
                    0 => (0.06, &plan.start[..], Crossover::Binomial),
                    _ => (0.15, best, Crossover::Exponential),
                };
                let length = (share * budget).clamp(600.0 * size, 10_000.0 * size);
                let length = length.min(0.5 * left).max(100.0 * size);
                let given = (start.len() / space.size()).next_multiple_of(plan.batch);
                let count = fit((0.27 * length.sqrt()).clamp(10.0, 18.0 * size)).max(given);
                let mut start = start.to_vec();
                if let Some(narrowed) = &narrowed {
                    let given_length = start.len();
                    start.resize(count * space.size(), 0.0);
                    narrowed.sample(Sampling::LatinHypercube, random, &mut start[given_length..]);
                }
                let members =
                    Population::new(count, space.size(), &start, Sampling::LatinHypercube);
                return Engine::Shade(Box::new(Shade::brief(
                    members,
                    length as u64,
                    crossover,
                    plan,
                )));
            }
        };
        let centre = if from_best && !best.is_empty() {
            best.to_vec()
        } else {
            inner_point(
                start_space,
                if earlier == 0 || self == Self::Wide { 0.3 } else { 0.8 },
                random,
            )
        };
        // Hasty learning suits smooth costs, and is misled by rugged ones.
        let haste = if self == Self::Quick { 1.4 } else { 1.0 };
        let widths = start_space.widths.iter().zip(&space.widths);
        let scales: Vec<_> = widths.map(|(start_width, width)| start_width / width).collect();
        Engine::Cma(Box::new(Cma::new(centre, sigma, &scales, fit(count), haste)))
    }
}

/// A random point in the middle `share` of each range.
fn inner_point(space: &Space, share: f64, random: &mut Random) -> Vec<f64> {
    let mut point = vec![0.0; space.size()];
    space.sample(Sampling::Uniform, random, &mut point);
    for (x, (low, high)) in point.iter_mut().zip(&space.ranges) {
        *x = share * *x + (1.0 - share) * 0.5 * (low + high);
    }
    point
}
