//! The classic mutations: which members make each trial.

use fearless_simd::{Level, Simd, dispatch};

use super::population::Population;
use super::trial::Recipe;
use crate::lanes::LANES;
use crate::random::{Distinct, Random};
use crate::space::Space;
use crate::{De, Mutation, Update};

pub(super) const MOST_DIFFERENCES: usize = 8;

/// A generation whose members from `next` on are still to be challenged.
pub(super) struct Generation<'a> {
    pub settings: &'a De,
    pub population: &'a Population,
    pub next: usize,
    pub best: usize,
    pub leaders: &'a [usize],
}

impl Generation<'_> {
    /// Makes as many trials as can be evaluated together, and returns their number.
    #[inline]
    pub fn breed(&self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        use Mutation::{Best, CurrentToPbest, Rand};
        batch.resize(self.population.len() * space.size() + LANES, 0.0);
        // The usual numbers of differences are constants, so that their donors stay in registers.
        dispatch!(Level::new(), simd => match self.settings.mutation {
            Rand(1) | Best(1) => self.trials::<_, 1, 3>(simd, 1, space, random, batch),
            Rand(2) | Best(2) | CurrentToPbest(_) => self.trials::<_, 2, 5>(simd, 2, space, random, batch),
            Rand(v) | Best(v) => self.trials::<_, MOST_DIFFERENCES, 17>(simd, v, space, random, batch),
        })
    }

    /// `TAKEN` is twice `PAIRS`, plus one.
    #[inline(always)]
    fn trials<S: Simd, const PAIRS: usize, const TAKEN: usize>(
        &self,
        simd: S,
        differences: usize,
        space: &Space,
        shared: &mut Random,
        batch: &mut [f64],
    ) -> usize {
        let De { mutation, weight, crossover, crossover_rate: rate, update, .. } = *self.settings;
        let (members, immediate) = (self.population.len(), update == Update::Immediate);
        let single = immediate && matches!(mutation, Mutation::Best(_));
        let mut random = shared.clone();
        for member in self.next..if single { self.next + 1 } else { members } {
            let mut donors = Distinct::<TAKEN>::from(member);
            let base = match mutation {
                Mutation::Rand(_) => donors.draw(&mut random, members),
                Mutation::Best(_) => self.best,
                Mutation::CurrentToPbest(_) => member,
            };
            if single && base != member {
                donors.take(base);
            }
            let mut pairs = [[member; 2]; PAIRS];
            for (k, pair) in pairs.iter_mut().enumerate().take(differences) {
                if k == 0 && matches!(mutation, Mutation::CurrentToPbest(_)) {
                    pair[0] = self.leaders[random.below(self.leaders.len())];
                } else {
                    *pair = [donors.draw(&mut random, members), donors.draw(&mut random, members)];
                }
            }
            // A trial waits if one of its donors may be about to be replaced. It will draw the same.
            let made = member - self.next;
            let challenged = |donor: usize| donor.wrapping_sub(self.next) < made;
            let waits = pairs
                .iter()
                .fold(challenged(base), |waits, &[a, b]| waits | challenged(a) | challenged(b));
            if immediate && waits {
                return made;
            }
            let recipe = Recipe { member, base, pairs, weight, crossover, rate };
            let trial = &mut batch[made * space.size()..];
            recipe.breed(simd, space, &self.population.rows, &mut random, trial);
            shared.clone_from(&random);
        }
        if single { 1 } else { members - self.next }
    }
}
