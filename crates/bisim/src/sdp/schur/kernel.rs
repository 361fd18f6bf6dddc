//! The SIMD loops that add one group of rows to the Schur complement.
//!
//! Everything is inlined into the dispatched function, so that it takes that instruction set.

use fearless_simd::{f64x8, prelude::*};

use super::plan::{BlockPlan, Extent, Row, Tile};
use super::{LANES, TILE};
use crate::sdp::vector::add_scaled;

/// Outer products taken in one pass: few enough for their factors to stay in cache.
const DEPTH: usize = 16;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

/// `TILE` consecutive entries of X·u and of Z⁻¹·v, for one outer product of each row.
type Strip = [[Lanes; TILE]; 2];

#[derive(Default)]
pub(super) struct Scratch {
    /// By position, then by outer product.
    strips: Vec<Strip>,
    /// X·A·Z⁻¹ plus its transpose, by slot.
    sums: Vec<Lanes>,
    image: Vec<f64>,
}

/// Adds the group's products with itself and all later rows to the group's `columns` of M.
#[inline(always)]
pub(super) fn add_group<S: Simd>(
    simd: S,
    plan: &BlockPlan,
    group: usize,
    matrices: [&[f64]; 2],
    scratch: &mut Scratch,
    columns: &mut [&mut [f64]],
) {
    let rows = &plan.rows[group * LANES..];
    let rank = rows[0].products.len();
    if scratch.sums.len() < plan.entries.len() {
        scratch.sums.resize(plan.entries.len(), Lanes::default());
    }
    for first in (0..rank).step_by(DEPTH) {
        let depth = DEPTH.min(rank - first);
        scratch.fill_strips(plan, &rows[..columns.len()], first, depth, matrices);
        let pass = Pass { strips: &scratch.strips, depth, is_first: first == 0 };
        match plan.extents[group] {
            Extent::Entries(count) => {
                for (&entry, sum) in plan.entries[..count].iter().zip(&mut scratch.sums) {
                    pass.add_entry(simd, entry, sum);
                }
            }
            Extent::Tiles(count) => {
                for tile in &plan.tiles[..count] {
                    pass.add_tile(simd, tile, &mut scratch.sums);
                }
            }
        }
    }
    for (distance, row) in rows.iter().enumerate() {
        let products = weigh(simd, &row.reads, &scratch.sums);
        for (column, product) in columns.iter_mut().zip(products).take(distance + 1) {
            column[row.index] += product;
        }
    }
}

impl Scratch {
    #[inline(always)]
    fn fill_strips(
        &mut self,
        plan: &BlockPlan,
        rows: &[Row],
        first: usize,
        depth: usize,
        matrices: [&[f64]; 2],
    ) {
        let n = plan.block.size;
        let padded = n.next_multiple_of(TILE);
        if self.strips.len() < padded / TILE * depth {
            self.strips.resize(padded / TILE * depth, Strip::default());
        }
        self.image.resize(LANES * padded, 0.0);
        for step in 0..depth {
            for (side, matrix) in matrices.into_iter().enumerate() {
                self.image.fill(0.0);
                for (row, image) in rows.iter().zip(self.image.chunks_exact_mut(padded)) {
                    let Some(product) = row.products.get(first + step) else { break };
                    for &(column, value) in &plan.vectors[product[side].clone()] {
                        add_scaled(image, value, &matrix[column * n..][..n]);
                    }
                }
                let (pieces, _) = self.image.as_chunks::<TILE>();
                let count = padded / TILE;
                for position in 0..count {
                    let target = &mut self.strips[position * depth + step][side];
                    for lane in 0..LANES {
                        for (target, value) in
                            target.iter_mut().zip(pieces[lane * count + position])
                        {
                            target.0[lane] = value;
                        }
                    }
                }
            }
        }
    }
}

/// Up to `DEPTH` outer products of each row.
struct Pass<'a> {
    strips: &'a [Strip],
    depth: usize,
    is_first: bool,
}

impl Pass<'_> {
    #[inline(always)]
    fn pairs(&self, row: usize, column: usize) -> impl Iterator<Item = (&Strip, &Strip)> {
        let (strips, depth) = (self.strips, self.depth);
        strips[row * depth..][..depth].iter().zip(&strips[column * depth..][..depth])
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, value: f64x8<S>, sum: &mut Lanes) {
        sum.0 = if self.is_first { value } else { value + load(simd, sum) }.into();
    }

    #[inline(always)]
    fn add_entry<S: Simd>(&self, simd: S, (p, q): (usize, usize), sum: &mut Lanes) {
        let mut halves = [f64x8::splat(simd, 0.0); 2];
        for (row, column) in self.pairs(p / TILE, q / TILE) {
            for side in 0..2 {
                let (left, right) = (&row[side][p % TILE], &column[1 - side][q % TILE]);
                halves[side] = load(simd, left).mul_add(load(simd, right), halves[side]);
            }
        }
        self.store(simd, halves[0] + halves[1], sum);
    }

    #[inline(always)]
    fn add_tile<S: Simd>(&self, simd: S, tile: &Tile, sums: &mut [Lanes]) {
        let mut totals = [[f64x8::splat(simd, 0.0); TILE]; TILE];
        for (row, column) in self.pairs(tile.position.0, tile.position.1) {
            for side in 0..2 {
                for (totals, right) in totals.iter_mut().zip(&column[1 - side]) {
                    for (total, left) in totals.iter_mut().zip(&row[side]) {
                        *total = load(simd, left).mul_add(load(simd, right), *total);
                    }
                }
            }
        }
        for (totals, slots) in totals.into_iter().zip(&tile.slots) {
            for (total, &slot) in totals.into_iter().zip(slots) {
                self.store(simd, total, &mut sums[slot]);
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f64x8<S> {
    f64x8::simd_from(simd, lanes.0)
}

/// Σ coefficient · sums[slot], on several accumulators to hide the latency of addition.
#[inline(always)]
fn weigh<S: Simd>(simd: S, reads: &[(usize, f64)], sums: &[Lanes]) -> [f64; LANES] {
    let mut totals = [f64x8::splat(simd, 0.0); 4];
    let (quartets, rest) = reads.as_chunks::<4>();
    for quartet in quartets {
        for (total, &(slot, coefficient)) in totals.iter_mut().zip(quartet) {
            *total = load(simd, &sums[slot]).mul_add(coefficient, *total);
        }
    }
    for &(slot, coefficient) in rest {
        totals[0] = load(simd, &sums[slot]).mul_add(coefficient, totals[0]);
    }
    ((totals[0] + totals[1]) + (totals[2] + totals[3])).into()
}
