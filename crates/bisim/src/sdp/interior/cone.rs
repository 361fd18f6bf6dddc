//! Keeps block-diagonal matrices inside the cone: factors, inverses and step lengths.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Par};

use super::lanczos::Lanczos;
use crate::sdp::cholesky::Cholesky;
use crate::sdp::layout::{Block, Layout, combine_mirrored};
use crate::sdp::vector::add_scaled;

/// Up to this size a call costs more than its arithmetic: structure is not worth exploiting, and
/// one factorisation is the cheapest way to see that a block does not limit a step.
const SMALL: usize = 64;

pub(super) struct Cone<'a> {
    layout: &'a Layout,
    scratch: Vec<f64>,
    cholesky: Cholesky,
    lanczos: Lanczos,
}

impl<'a> Cone<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let largest = layout.blocks.iter().map(|block| block.size).max().unwrap_or(0);
        Self {
            layout,
            scratch: layout.zeros(),
            cholesky: Cholesky::new(largest),
            lanczos: Lanczos::new(largest),
        }
    }

    /// Moves `value` along `direction`, if that leaves it strictly inside the cone. Then `root` is
    /// L⁻¹ for the new value L·Lᵀ; its upper triangles must be zero, and stay so.
    pub fn try_advance(
        &mut self,
        value: &mut [f64],
        length: f64,
        direction: &[f64],
        root: &mut [f64],
    ) -> bool {
        let Layout { scalars, blocks, .. } = self.layout;
        let is_inside = value[..*scalars].iter().zip(direction).all(|(v, d)| v + length * d > 0.0)
            && blocks.iter().all(|&block| self.factorise_moved(block, value, length, direction));
        if is_inside {
            add_scaled(value, length, direction);
            for (root, value) in root.iter_mut().zip(&value[..*scalars]) {
                *root = value.sqrt().recip();
            }
            for block in blocks {
                invert_lower_triangular(block.of_mut(root), block.of(&self.scratch), Par::Seq);
            }
        }
        is_inside
    }

    fn factorise_moved(
        &mut self,
        block: Block,
        value: &[f64],
        length: f64,
        direction: &[f64],
    ) -> bool {
        let moved = &mut self.scratch[block.range()];
        moved.copy_from_slice(&value[block.range()]);
        add_scaled(moved, length, &direction[block.range()]);
        self.cholesky.factorise(block.of_mut(&mut self.scratch))
    }

    /// Writes the inverse of the matrix with this inverse root.
    pub fn invert(&self, root: &[f64], inverse: &mut [f64]) {
        for (inverse, root) in inverse.iter_mut().zip(&root[..self.layout.scalars]) {
            *inverse = root * root;
        }
        for block in &self.layout.blocks {
            let (root, result) = (block.of(root), block.of_mut(inverse));
            let (lower, upper) = (BlockStructure::TriangularLower, BlockStructure::TriangularUpper);
            if block.size <= SMALL {
                matmul(result, Accum::Replace, root.transpose(), root, 1.0, Par::Seq);
            } else {
                triangular::matmul(
                    result,
                    lower,
                    Accum::Replace,
                    root.transpose(),
                    upper,
                    root,
                    lower,
                    1.0,
                    Par::Seq,
                );
            }
            combine_mirrored(&mut inverse[block.range()], block.size, |lower, _| lower);
        }
    }

    /// Estimates how far `value` can move along `direction` and stay in the cone, up to `cap`.
    pub fn distance_to_boundary(
        &mut self,
        value: &[f64],
        root: &[f64],
        direction: &[f64],
        cap: f64,
    ) -> f64 {
        let scalars = value[..self.layout.scalars].iter().zip(direction);
        let mut distance =
            scalars.filter(|pair| *pair.1 < 0.0).map(|(v, d)| -v / d).fold(cap, f64::min);
        for &block in &self.layout.blocks {
            if block.size > SMALL || !self.factorise_moved(block, value, distance, direction) {
                let least = self.lanczos.least_eigenvalue(
                    block.of(root),
                    block.of(direction),
                    -distance.recip(),
                );
                distance = distance.min((-least).max(0.0).recip());
            }
        }
        distance
    }
}
