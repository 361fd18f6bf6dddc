//! What one block adds to the Schur complement, worked out once from the sparsity of the rows.

use std::cmp::Reverse;

use super::outer::{Decomposer, Product};
use super::{LANES, TILE};
use crate::sdp::layout::{Block, Entry};
use crate::sdp::vector::Sparse;

/// Entries computed one by one cost about this many times what they cost in a tile.
const LONE_ENTRY_COST: usize = 3;
/// The slot that takes the entries of a tile that nobody reads.
const UNREAD: usize = 0;

/// The part of a constraint that lies in the block.
pub(super) struct Row {
    pub index: usize,
    pub products: Vec<Product>,
    /// Slots, and the coefficients by which to weigh X·A·Z⁻¹ plus its transpose there.
    pub reads: Sparse,
}

pub(super) struct Tile {
    pub position: (usize, usize),
    /// By column, then row.
    pub slots: [[usize; TILE]; TILE],
}

/// How much of the plan's list of entries, or else of tiles, a group of rows must compute.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Entries(usize),
    Tiles(usize),
}

/// A group of rows is paired with itself and with all later rows. Rows of high rank come first,
/// and entries are listed from the last row back, so each group needs a prefix of them.
pub(super) struct BlockPlan {
    pub block: Block,
    pub rows: Vec<Row>,
    pub vectors: Sparse,
    /// The row and column of each slot.
    pub entries: Vec<(usize, usize)>,
    pub tiles: Vec<Tile>,
    pub extents: Vec<Extent>,
    /// A rough count of vector operations.
    pub work: usize,
}

impl BlockPlan {
    pub fn new(block: Block, parts: &[(usize, &[(usize, f64)])]) -> Self {
        let mut decomposer = Decomposer::new(block.size);
        let to_row = |&(index, part): &(usize, &[(usize, f64)])| {
            let entries: Vec<Entry> =
                part.iter().map(|&(flat, value)| block.entry(flat, value)).collect();
            let reads = part.iter().map(|&(flat, coefficient)| (flat, 0.5 * coefficient)).collect();
            Row { index, products: decomposer.decompose(&entries), reads }
        };
        let mut rows: Vec<Row> = parts.iter().map(to_row).collect();
        // Among equals in rank, dense rows go first too: no later group then reads their entries.
        rows.sort_by_key(|row| Reverse((row.products.len(), row.reads.len().ilog2())));

        let (mut entries, mut tiles) = (vec![(0, 0)], Vec::new());
        let (mut extents, mut work, mut reads) = (Vec::new(), 0, 0);
        let tiles_across = block.size.div_ceil(TILE);
        let mut tile_at = vec![None; tiles_across * tiles_across];
        for group in rows.chunks_mut(LANES).rev() {
            for (index, _) in group.iter_mut().flat_map(|row| &mut row.reads) {
                let (p, q) = block.position(*index);
                let tile = *tile_at[q / TILE * tiles_across + p / TILE].get_or_insert_with(|| {
                    tiles.push(Tile {
                        position: (p / TILE, q / TILE),
                        slots: [[UNREAD; TILE]; TILE],
                    });
                    tiles.len() - 1
                });
                let slot = &mut tiles[tile].slots[q % TILE][p % TILE];
                if *slot == UNREAD {
                    *slot = entries.len();
                    entries.push((p, q));
                }
                *index = *slot;
                reads += 1;
            }
            let (alone, tiled) = (LONE_ENTRY_COST * entries.len(), TILE * TILE * tiles.len());
            extents.push(if alone < tiled {
                Extent::Entries(entries.len())
            } else {
                Extent::Tiles(tiles.len())
            });
            work +=
                2 * group[0].products.len() * (alone.min(tiled) + LANES * block.size) + 2 * reads;
        }
        extents.reverse();
        Self { block, rows, vectors: decomposer.store, entries, tiles, extents, work }
    }
}
