//! Rows padded to whole vectors, and the one matrix product.
//!
//! A vector has eight lanes on every processor, no sum runs across lanes, and nothing is fused, so the
//! instruction set changes the speed alone.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) const LANES: usize = 8;

pub(crate) type Block = [f64; LANES];

/// A matrix whose rows are padded with zeros to whole blocks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rows {
    blocks: Vec<Block>,
    /// The blocks, and the numbers, in a row.
    stride: usize,
    size: usize,
}

impl Rows {
    pub fn zeros(count: usize, size: usize) -> Self {
        let stride = size.div_ceil(LANES);
        Self { blocks: vec![[0.0; LANES]; count * stride], stride, size }
    }

    pub fn from_flat(values: &[f64], size: usize) -> Self {
        let mut rows = Self::zeros(0, size);
        rows.extend(values);
        rows
    }

    /// The number of rows, unless they are not whole rows of `size` numbers.
    pub fn checked_len(&self, size: usize) -> Option<usize> {
        let is_whole = self.blocks.len().is_multiple_of(self.stride);
        (is_whole && (self.size, self.stride) == (size, size.div_ceil(LANES))).then(|| self.len())
    }

    pub fn extend(&mut self, values: &[f64]) {
        for row in values.chunks_exact(self.size) {
            let index = self.len();
            self.resize(index + 1);
            self.row_mut(index).copy_from_slice(row);
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.blocks.len() / self.stride
    }

    #[inline]
    pub fn resize(&mut self, count: usize) {
        self.blocks.resize(count * self.stride, [0.0; LANES]);
    }

    #[inline(always)]
    pub fn blocks(&self, index: usize) -> &[Block] {
        let start = index * self.stride;
        &self.blocks[start..start + self.stride]
    }

    #[inline(always)]
    pub fn blocks_mut(&mut self, index: usize) -> &mut [Block] {
        &mut self.blocks[index * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.blocks(index).as_flattened()[..self.size]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f64] {
        let size = self.size;
        &mut self.blocks_mut(index).as_flattened_mut()[..size]
    }

    #[inline(always)]
    pub fn copy_row(&mut self, from: usize, to: usize) {
        self.blocks.copy_within(from * self.stride..(from + 1) * self.stride, to * self.stride);
    }

    /// One block of each row.
    #[inline(always)]
    pub fn column(&self, block: usize) -> impl Iterator<Item = &Block> {
        self.blocks.chunks_exact(self.stride).map(move |row| &row[block])
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, block: &Block) -> f64x8<S> {
    f64x8::load_array_ref(simd, block)
}

/// `N` weighted sums of the same blocks. They are made together to load each block once.
#[inline(always)]
pub(crate) fn weighted_sums<'a, S: Simd, const N: usize>(
    simd: S,
    weights: impl Iterator<Item = [f64; N]>,
    blocks: impl Iterator<Item = &'a Block>,
) -> [f64x8<S>; N] {
    let mut sums = [f64x8::splat(simd, 0.0); N];
    for (weights, block) in weights.zip(blocks) {
        let block = load(simd, block);
        for (sum, weight) in sums.iter_mut().zip(weights) {
            *sum += block * weight;
        }
    }
    sums
}

/// The sum of squares, in the same order everywhere.
#[inline(always)]
pub(crate) fn squared_length(blocks: &[Block]) -> f64 {
    let mut sums = [0.0; LANES];
    for block in blocks {
        for (sum, x) in sums.iter_mut().zip(block) {
            *sum += x * x;
        }
    }
    sums.iter().sum()
}
