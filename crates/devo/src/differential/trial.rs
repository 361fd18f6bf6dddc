//! Making one trial: mutation, crossover and repair, eight coordinates at a time.

use fearless_simd::prelude::*;
use fearless_simd::{mask64x8, u16x8, u64x2};

use crate::Crossover;
use crate::lanes::{Block, LANES, Rows, load};
use crate::random::Random;
use crate::space::Space;

/// The rows that make a trial. The mutant is `base` plus `weight` times each pair's difference.
pub(super) struct Recipe<const PAIRS: usize> {
    pub member: usize,
    pub base: usize,
    pub pairs: [[usize; 2]; PAIRS],
    pub weight: f64,
    pub crossover: Crossover,
    pub rate: f64,
}

impl<const PAIRS: usize> Recipe<PAIRS> {
    /// Writes the trial to the start of `trial`, and up to a block of rubbish after it. A coordinate
    /// that would cross a limit goes halfway from the member to that limit.
    #[inline(always)]
    pub fn breed<S: Simd>(
        &self,
        simd: S,
        space: &Space,
        rows: &Rows,
        random: &mut Random,
        trial: &mut [f64],
    ) {
        let size = space.size();
        let first = random.below(size);
        let mut end = first + 1;
        if self.crossover == Crossover::Exponential {
            while end < first + size && random.uniform() < self.rate {
                end += 1;
            }
        }
        let threshold = u16x8::splat(simd, (self.rate * 32768.0) as u16);
        let member = rows.blocks(self.member);
        let blocks = member.len();
        let trial: &mut [Block] = &mut trial.as_chunks_mut().0[..blocks];
        let (low, high) = (&space.low.blocks(0)[..blocks], &space.high.blocks(0)[..blocks]);
        let base = rows.blocks(self.base);
        let mut pairs = [[member; 2]; PAIRS];
        for (pair, [a, b]) in pairs.iter_mut().zip(self.pairs) {
            *pair = [rows.blocks(a), rows.blocks(b)];
        }
        for block in 0..blocks {
            let start = block * LANES;
            let taken = match self.crossover {
                Crossover::Binomial => {
                    let second = if start + LANES / 2 < size { random.bits() } else { 0 };
                    let draws = u64x2::load_array(simd, [random.bits(), second]);
                    let draws: u16x8<S> = draws.bitcast();
                    let forced = 1 << first.wrapping_sub(start).min(LANES);
                    (draws >> 1).simd_lt(threshold).to_bitmask() | forced
                }
                Crossover::Exponential => {
                    let before = |j: usize| (1 << j.saturating_sub(start).min(LANES)) - 1;
                    (before(end) & !before(first)) | before(end.saturating_sub(size))
                }
            };
            let mut sum = load(simd, &pairs[0][0][block]) - load(simd, &pairs[0][1][block]);
            for [a, b] in &pairs[1..] {
                sum += load(simd, &a[block]) - load(simd, &b[block]);
            }
            let mutant = load(simd, &base[block]) + sum * self.weight;
            let member = load(simd, &member[block]);
            let within = mutant.max(load(simd, &low[block])).min(load(simd, &high[block]));
            let repaired = within.simd_eq(mutant).select(mutant, (member + within) * 0.5);
            let taken = mask64x8::from_bitmask(simd, taken);
            taken.select(repaired, member).store_array(&mut trial[block]);
        }
    }
}
