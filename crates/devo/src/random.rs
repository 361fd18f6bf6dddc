//! Random numbers that are the same on every machine.

use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Whether it gives nothing but zeros, as it does from the one state that no seed leads to.
    pub fn is_stuck(&self) -> bool {
        let mut later = self.clone();
        later.bits();
        later.0 == self.0
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// In [0, 1).
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// In `0..count`, with a bias below `count`/2⁶⁴.
    #[inline(always)]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// A standard normal. Rounding hides the last digit of the platform's logarithm, used in the tails.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        f64::from(self.0.sample::<f64, _>(StandardNormal) as f32)
    }

    pub fn fill_normal(&mut self, values: &mut [f64]) {
        // A copy stays in registers.
        let mut random = self.clone();
        values.fill_with(|| random.normal());
        *self = random;
    }

    /// A standard Cauchy: the slope of a random point in a half disc, which needs no tangent.
    #[inline(always)]
    pub fn cauchy(&mut self) -> f64 {
        loop {
            let bits = self.bits();
            let (x, y) = (f64::from(bits as i32) + 0.5, f64::from((bits >> 32) as i32));
            if x * x + y * y < (1u64 << 62) as f64 {
                return y / x;
            }
        }
    }
}

/// Draws indices that differ from up to `N` earlier ones. Redrawing on a clash would be simpler, but
/// its mispredicted branches cost a fifth of a trial.
pub(crate) struct Distinct<const N: usize> {
    /// Ascending, and padded with `usize::MAX`.
    taken: [usize; N],
    count: usize,
}

impl<const N: usize> Distinct<N> {
    #[inline(always)]
    pub fn from(first: usize) -> Self {
        Self { taken: std::array::from_fn(|k| if k == 0 { first } else { usize::MAX }), count: 1 }
    }

    /// Rules out an index that is still free.
    #[inline(always)]
    pub fn take(&mut self, mut index: usize) {
        for taken in &mut self.taken {
            (*taken, index) = (index.min(*taken), index.max(*taken));
        }
        self.count += 1;
    }

    /// A free index below `end`.
    #[inline(always)]
    pub fn draw(&mut self, random: &mut Random, end: usize) -> usize {
        let skip = |index: usize, &taken: &usize| index + usize::from(index >= taken);
        let index = self.taken.iter().fold(random.below(end - self.count), skip);
        self.take(index);
        index
    }
}
