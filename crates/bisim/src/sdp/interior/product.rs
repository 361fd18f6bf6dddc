//! The product X·ΔZ·Z⁻¹, which turns a change of the dual slack into one of the primal values.

use faer::linalg::matmul::matmul;
use faer::{Accum, Par};
use fearless_simd::{Level, dispatch};

use crate::sdp::layout::{Block, Layout};
use crate::sdp::model::Model;
use crate::sdp::vector::add_scaled;

/// A sparse product wins when fewer than one entry in this many can be non-zero.
const SPARSITY: usize = 10;

pub(super) struct TripleProduct<'a> {
    layout: &'a Layout,
    /// For each sparse block, the rows and columns at which a dual slack can be non-zero.
    patterns: Vec<Option<Vec<(usize, usize)>>>,
    partial: Vec<f64>,
    level: Level,
}

impl<'a> TripleProduct<'a> {
    pub fn new(model: &'a Model) -> Self {
        let layout = &model.layout;
        let mut used = layout.identity();
        model.rows.iter().chain([&model.cost]).flatten().for_each(|entry| used[entry.0] = 1.0);
        layout.symmetrise(&mut used);
        let pattern = |block: &Block| {
            let indices = block.range().filter(|&index| used[index] != 0.0);
            let is_sparse = SPARSITY * indices.clone().count() < block.range().len();
            is_sparse.then(|| indices.map(|index| block.position(index)).collect())
        };
        let patterns = layout.blocks.iter().map(pattern).collect();
        Self { layout, patterns, partial: used, level: Level::new() }
    }

    /// Writes the symmetric part of −left·slack·right, where `slack` is a combination of the rows,
    /// the cost and the identity.
    pub fn write(&mut self, [left, slack, right]: [&[f64]; 3], product: &mut [f64]) {
        for i in 0..self.layout.scalars {
            product[i] = -left[i] * slack[i] * right[i];
        }
        for (&block, pattern) in self.layout.blocks.iter().zip(&self.patterns) {
            let partial = &mut self.partial;
            match pattern {
                Some(pattern) => {
                    dispatch!(self.level, _simd => multiply_sparse(block, pattern, left, slack, partial))
                }
                None => matmul(
                    block.of_mut(partial),
                    Accum::Replace,
                    block.of(left),
                    block.of(slack),
                    1.0,
                    Par::Seq,
                ),
            }
            matmul(
                block.of_mut(product),
                Accum::Replace,
                block.of(partial),
                block.of(right),
                -1.0,
                Par::Seq,
            );
        }
        self.layout.symmetrise(product);
    }
}

#[inline(always)]
fn multiply_sparse(
    block: Block,
    pattern: &[(usize, usize)],
    dense: &[f64],
    sparse: &[f64],
    product: &mut [f64],
) {
    let column =
        |index: usize| block.offset + index * block.size..block.offset + (index + 1) * block.size;
    product[block.range()].fill(0.0);
    for &(p, q) in pattern {
        let value = sparse[column(q)][p];
        if value != 0.0 {
            add_scaled(&mut product[column(q)], value, &dense[column(p)]);
        }
    }
}
