//! The Schur complement M, with Mᵢⱼ = tr(Aᵢ·X·Aⱼ·Z⁻¹).
//!
//! Each Aⱼ is written as a few outer products, so X·Aⱼ·Z⁻¹ is too. That matrix is formed only at
//! the entries that some Aᵢ reads, and for eight rows j at once, one in each SIMD lane.

mod factor;
mod fronts;
mod kernel;
mod outer;
mod plan;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

pub(super) use self::factor::{Factor, Remedy};
use self::fronts::Front;
use self::kernel::Scratch;
use self::plan::BlockPlan;
use super::layout::combine_mirrored;
use super::model::Model;
use super::vector::Sparse;

/// The rows that are worked on together.
const LANES: usize = 8;
/// The side of a square of entries that is accumulated in registers.
const TILE: usize = 4;
/// Vector operations in a block below which waking other threads costs more than it saves.
const PARALLEL_WORK: usize = 2_000_000;

/// What some of the scalars and blocks add to M, among the rows of one front.
struct Schur {
    rows: usize,
    /// Each scalar with its column.
    scalar_columns: Vec<(usize, Sparse)>,
    blocks: Vec<BlockPlan>,
    scratch: Scratch,
    level: Level,
    parallel: bool,
}

/// A row, and its coefficients in one block.
type Part<'a> = (usize, &'a [(usize, f64)]);

/// For each scalar and each block, the rows that read it and their coefficients there.
struct Readers<'a> {
    model: &'a Model,
    columns: Vec<Sparse>,
    parts: Vec<Vec<Part<'a>>>,
}

impl<'a> Readers<'a> {
    fn new(model: &'a Model) -> Self {
        let blocks = &model.layout.blocks;
        let mut parts = vec![Vec::new(); blocks.len()];
        for (row, entries) in model.rows.iter().enumerate() {
            let mut rest = &entries[entries.partition_point(|e| e.0 < model.layout.scalars)..];
            while let Some(&(index, _)) = rest.first() {
                let block = model.layout.block_holding(index);
                let part;
                (part, rest) =
                    rest.split_at(rest.partition_point(|e| e.0 < blocks[block].range().end));
                parts[block].push((row, part));
            }
        }
        Self { model, columns: model.scalar_columns(), parts }
    }

    /// What the front's own cliques add, with each row at its place in the front.
    fn schur(&self, front: &Front, places: &[usize], parallel: bool) -> Schur {
        let scalars = self.columns.len();
        let (own_scalars, own_blocks) =
            front.cliques.split_at(front.cliques.partition_point(|&clique| clique < scalars));
        let column = |&scalar: &usize| {
            (
                scalar,
                self.columns[scalar].iter().map(|&(row, value)| (places[row], value)).collect(),
            )
        };
        let plan = |block: usize| {
            let rows: Vec<_> =
                self.parts[block].iter().map(|&(row, part)| (places[row], part)).collect();
            BlockPlan::new(self.model.layout.blocks[block], &rows)
        };
        Schur {
            rows: front.size(),
            scalar_columns: own_scalars.iter().map(column).collect(),
            blocks: own_blocks.iter().map(|clique| plan(clique - scalars)).collect(),
            scratch: Scratch::default(),
            level: Level::new(),
            parallel,
        }
    }
}

impl Schur {
    /// Writes the whole matrix, by columns.
    fn assemble(&mut self, x: &[f64], z_inverse: &[f64], matrix: &mut [f64]) {
        let (m, level) = (self.rows, self.level);
        // Each pair of rows is added on one side of the diagonal, whichever is nearer to hand.
        matrix.fill(0.0);
        for &(scalar, ref column) in &self.scalar_columns {
            for (first, &(j, value)) in column.iter().enumerate() {
                let factor = value * x[scalar] * z_inverse[scalar];
                column[first..].iter().for_each(|&(i, other)| matrix[j * m + i] += factor * other);
            }
        }
        for plan in &self.blocks {
            let (x, z_inverse) = (&x[plan.block.range()], &z_inverse[plan.block.range()]);
            let mut all: Vec<&mut [f64]> = matrix.chunks_exact_mut(m).collect();
            let mut columns: Vec<_> =
                plan.rows.iter().map(|row| std::mem::take(&mut all[row.index])).collect();
            let add = |scratch: &mut Scratch, (group, columns): (usize, &mut [&mut [f64]])| {
                dispatch!(level, simd => kernel::add_group(simd, plan, group, [x, z_inverse], scratch, columns));
            };
            if self.parallel && plan.work > PARALLEL_WORK {
                columns.par_chunks_mut(LANES).enumerate().for_each_init(Scratch::default, add);
            } else {
                columns
                    .chunks_mut(LANES)
                    .enumerate()
                    .for_each(|group| add(&mut self.scratch, group));
            }
        }
        combine_mirrored(matrix, m, |lower, upper| lower + upper);
    }
}
