//! Where each unknown lives in one flat vector: the scalars, then every block in full, by columns.

use std::ops::Range;

use faer::{MatMut, MatRef};

use super::problem::{Problem, Unknown, Variable};

/// An entry of a lower triangle: row, column and value.
pub(super) type Entry = (usize, usize, f64);

#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    pub size: usize,
    pub offset: usize,
    /// How many diagonal entries, scalars included, come before this block's.
    pub first_diagonal: usize,
}

impl Block {
    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.size * self.size
    }

    pub fn diagonals(self) -> Range<usize> {
        self.first_diagonal..self.first_diagonal + self.size
    }

    pub fn of(self, flat: &[f64]) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&flat[self.range()], self.size, self.size)
    }

    pub fn of_mut(self, flat: &mut [f64]) -> MatMut<'_, f64> {
        MatMut::from_column_major_slice_mut(&mut flat[self.range()], self.size, self.size)
    }

    /// The row and column of a flat index.
    pub fn position(self, index: usize) -> (usize, usize) {
        ((index - self.offset) % self.size, (index - self.offset) / self.size)
    }

    /// The matrix entry that a coefficient stands for: off the diagonal, it is shared by two.
    pub fn entry(self, index: usize, coefficient: f64) -> Entry {
        let (row, column) = self.position(index);
        (row, column, if row == column { coefficient } else { 0.5 * coefficient })
    }
}

#[derive(Debug, Clone)]
pub(super) struct Layout {
    pub scalars: usize,
    pub blocks: Vec<Block>,
    /// The length of the flat vector.
    pub len: usize,
    /// The number of diagonal entries, scalars included.
    pub order: usize,
}

impl Layout {
    pub fn new(scalars: usize, sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut layout = Self { scalars, blocks: Vec::new(), len: scalars, order: scalars };
        for size in sizes {
            layout.blocks.push(Block { size, offset: layout.len, first_diagonal: layout.order });
            layout.len += size * size;
            layout.order += size;
        }
        layout
    }

    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.len]
    }

    pub fn identity(&self) -> Vec<f64> {
        let mut flat = self.zeros();
        flat[..self.scalars].fill(1.0);
        for block in &self.blocks {
            block.of_mut(&mut flat).diagonal_mut().fill(1.0);
        }
        flat
    }

    /// The flat index of each unknown: the scalars, and each block's lower triangle.
    pub fn lower_triangle(&self) -> impl Iterator<Item = usize> {
        let of_block = |&Block { size, offset, .. }: &Block| {
            (0..size).flat_map(move |q| offset + q * (size + 1)..offset + (q + 1) * size)
        };
        (0..self.scalars).chain(self.blocks.iter().flat_map(of_block))
    }

    /// The number of the block that holds a flat index past the scalars.
    pub fn block_holding(&self, index: usize) -> usize {
        self.blocks.partition_point(|block| block.offset <= index) - 1
    }

    /// The number of the scalar or block that holds a flat index, counting the scalars first.
    pub fn cone_of(&self, index: usize) -> usize {
        if index < self.scalars { index } else { self.scalars + self.block_holding(index) }
    }

    /// The flat index of the entry across the diagonal.
    pub fn mirror(&self, index: usize) -> usize {
        if index < self.scalars {
            return index;
        }
        let block = self.blocks[self.block_holding(index)];
        let (row, column) = block.position(index);
        block.offset + row * block.size + column
    }

    /// The lower triangle of the symmetric matrix that a row of coefficients stands for: the
    /// diagonal entries in each entry's row and column, and its value.
    pub fn entries(&self, row: &[(usize, f64)]) -> impl Iterator<Item = Entry> {
        row.iter().map(|&(index, coefficient)| {
            if index < self.scalars {
                return (index, index, coefficient);
            }
            let block = self.blocks[self.block_holding(index)];
            let (p, q, value) = block.entry(index, coefficient);
            (block.first_diagonal + p, block.first_diagonal + q, value)
        })
    }

    /// The diagonal entries, scalars included.
    pub fn diagonal(&self, flat: &[f64]) -> Vec<f64> {
        let blocks = self.blocks.iter().flat_map(|b| flat[b.range()].iter().step_by(b.size + 1));
        flat[..self.scalars].iter().chain(blocks).copied().collect()
    }

    /// The flat vector with `factors[p] · factors[q]` where diagonal entries p and q meet.
    pub fn outer_product(&self, factors: &[f64]) -> Vec<f64> {
        let mut flat = Vec::with_capacity(self.len);
        flat.extend(factors[..self.scalars].iter().map(|factor| factor * factor));
        for block in &self.blocks {
            let factors = &factors[block.diagonals()];
            factors.iter().for_each(|q| flat.extend(factors.iter().map(|p| p * q)));
        }
        flat
    }

    /// Replaces every block by the mean of itself and its transpose.
    pub fn symmetrise(&self, flat: &mut [f64]) {
        for block in &self.blocks {
            combine_mirrored(&mut flat[block.range()], block.size, |a, b| 0.5 * (a + b));
        }
    }
}

/// Sets each pair of mirrored off-diagonal entries to `combine(lower, upper)`.
pub(super) fn combine_mirrored(matrix: &mut [f64], n: usize, combine: impl Fn(f64, f64) -> f64) {
    // Strips of columns keep the transposed accesses within a few cache lines.
    const STRIP: usize = 8;
    for first in (0..n).step_by(STRIP) {
        for row in first + 1..n {
            for column in first..row.min(first + STRIP) {
                let (lower, upper) = (column * n + row, row * n + column);
                let value = combine(matrix[lower], matrix[upper]);
                matrix[lower] = value;
                matrix[upper] = value;
            }
        }
    }
}

/// The flat index of each of the user's variables.
#[derive(Debug, Clone)]
pub(super) struct Addresses {
    scalars: usize,
    /// The size and offset of each of the user's blocks.
    blocks: Vec<(usize, usize)>,
}

impl Addresses {
    /// Lays a problem out. Blocks of size 1 become non-negative scalars.
    pub fn assign(problem: &Problem) -> (Self, Layout) {
        let (scalars, sizes) = (problem.is_free.len(), &problem.block_sizes);
        let singletons = sizes.iter().filter(|&&size| size == 1).count();
        let layout = Layout::new(scalars + singletons, sizes.iter().copied().filter(|&n| n > 1));
        let (mut next_scalar, mut next_block) = (scalars, layout.scalars);
        let blocks = sizes.iter().map(|&size| {
            let next = if size == 1 { &mut next_scalar } else { &mut next_block };
            (size, std::mem::replace(next, *next + size * size))
        });
        (Self { scalars, blocks: blocks.collect() }, layout)
    }

    pub fn of(&self, variable: Variable) -> Option<usize> {
        match variable.0 {
            Unknown::Scalar(index) => (index < self.scalars).then_some(index),
            Unknown::Entry { block, column, row } => {
                let &(size, offset) = self.blocks.get(block)?;
                (row < size).then(|| offset + column * size + row)
            }
        }
    }
}
