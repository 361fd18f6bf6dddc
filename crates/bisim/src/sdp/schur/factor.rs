//! The Cholesky factor of the Schur complement, front by front.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use super::fronts::{self, Front};
use super::{Readers, Schur};
use crate::sdp::Error;
use crate::sdp::budget::Budget;
use crate::sdp::cholesky::{Cholesky, SKIPPED};
use crate::sdp::model::Model;
use crate::sdp::vector::Sparse;

/// What to do about a matrix that may be singular.
#[derive(Clone, Copy)]
pub(in crate::sdp) enum Remedy<'a> {
    /// Raise each diagonal entry by this share of itself or of its row's size, the larger.
    Shift { share: f64, sizes: &'a [f64] },
    /// Leave out each row whose pivot is at most this.
    Skip(f64),
}

pub(in crate::sdp) struct Factor {
    rows: usize,
    pieces: Vec<Piece>,
    cholesky: Cholesky,
}

struct Piece {
    front: Front,
    schur: Schur,
    /// The factor's columns and then the remainder, in a lower triangle.
    matrix: Vec<f64>,
}

impl Factor {
    /// Plans the factorisation, and allocates it if it fits. No row may be empty.
    pub fn new(model: &Model, parallel: bool, budget: &Budget) -> Result<Self, Error> {
        let (rows, coefficients) = (model.rows.len(), model.coefficients());
        let admit = |entries| budget.admit_with_factor(coefficients, entries);
        let fronts = fronts::split(rows, model.cliques(), admit)?;
        let largest = fronts.iter().map(|front| front.pivots.len()).max().unwrap_or(0);
        let (readers, mut places) = (Readers::new(model), vec![0; rows]);
        let piece = |front: Front| {
            front.rows().enumerate().for_each(|(place, row)| places[row] = place);
            let schur = readers.schur(&front, &places, parallel);
            Piece { matrix: vec![0.0; front.size().pow(2)], front, schur }
        };
        let pieces = fronts.into_iter().map(piece).collect();
        Ok(Self { rows, pieces, cholesky: Cholesky::new(largest) })
    }

    /// Assembles and factorises the matrix, and says whether the remedy made it positive definite.
    pub fn factorise(&mut self, x: &[f64], z_inverse: &[f64], remedy: Remedy<'_>) -> bool {
        let (mut diagonal, mut places) = (vec![0.0_f64; self.rows], vec![0; self.rows]);
        let least_pivot = if let Remedy::Skip(least) = remedy { least } else { 0.0 };
        for index in 0..self.pieces.len() {
            let (earlier, later) = self.pieces.split_at_mut(index);
            let Piece { front, schur, matrix } = &mut later[0];
            let (size, pivots) = (front.size(), front.pivots.len());
            schur.assemble(x, z_inverse, matrix);
            for (place, row) in front.rows().enumerate() {
                let entry = &mut matrix[place * (size + 1)];
                (places[row], diagonal[row]) = (place, diagonal[row] + *entry);
                if let Remedy::Shift { share, sizes } = remedy
                    && place < pivots
                {
                    *entry += share * diagonal[row].abs().max(sizes[row]);
                }
            }
            front.children.iter().for_each(|&child| earlier[child].pass_on(&places, matrix, size));

            let matrix = MatMut::from_column_major_slice_mut(matrix, size, size);
            let (mut corner, _, below, rest) = matrix.split_at_mut(pivots, pivots);
            if !self.cholesky.factorise_skipping(corner.rb_mut(), least_pivot) {
                return false;
            }
            eliminate(corner.rb(), below, rest);
        }
        true
    }

    pub fn solve(&self, right_side: &[f64]) -> Vec<f64> {
        let (mut solution, mut local) = (right_side.to_vec(), Vec::new());
        let down = self.pieces.iter().map(|piece| (piece, Sweep::Down));
        for (piece, sweep) in down.chain(self.pieces.iter().rev().map(|piece| (piece, Sweep::Up))) {
            piece.substitute(sweep, &mut solution, &mut local);
        }
        solution
    }

    /// Calls `found` with each row that was skipped, and a vector with 1 on that row which the
    /// matrix takes to nearly zero.
    pub fn for_each_skipped(&self, mut found: impl FnMut(usize, Sparse)) {
        let (mut solution, mut local) = (vec![0.0; self.rows], Vec::new());
        for top in &self.pieces {
            let pivots =
                top.front.pivots.iter().zip(top.matrix.iter().step_by(top.front.size() + 1));
            for (&row, _) in pivots.filter(|pivot| *pivot.1 == SKIPPED) {
                solution[row] = SKIPPED;
                // Only the fronts below this one take part.
                let (mut waiting, mut rows) = (vec![top], Vec::new());
                while let Some(piece) = waiting.pop() {
                    piece.substitute(Sweep::Up, &mut solution, &mut local);
                    rows.extend_from_slice(&piece.front.pivots);
                    waiting.extend(piece.front.children.iter().map(|&child| &self.pieces[child]));
                }
                let entries = rows.into_iter().map(|i| (i, std::mem::take(&mut solution[i])));
                found(row, entries.filter(|entry| entry.1 != 0.0).collect());
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Sweep {
    /// Solves with the factor.
    Down,
    /// Solves with its transpose.
    Up,
}

impl Piece {
    /// Adds the remainder to the lower triangle of a later front, whose rows have these places.
    fn pass_on(&self, places: &[usize], parent: &mut [f64], parent_size: usize) {
        let (Front { pivots, rest, .. }, size) = (&self.front, self.front.size());
        for (j, &column) in rest.iter().enumerate() {
            let from_diagonal = &self.matrix[(pivots.len() + j) * (size + 1)..];
            for (&row, value) in rest[j..].iter().zip(from_diagonal) {
                let (p, q) = (places[row], places[column]);
                parent[p.min(q) * parent_size + p.max(q)] += value;
            }
        }
    }

    fn substitute(&self, sweep: Sweep, solution: &mut [f64], local: &mut Vec<f64>) {
        let (size, pivots) = (self.front.size(), self.front.pivots.len());
        let factor = MatRef::from_column_major_slice(&self.matrix, size, size);
        let (corner, _, below, _) = factor.split_at(pivots, pivots);
        local.clear();
        local.extend(self.front.rows().map(|row| solution[row]));
        let (mut own, rest) =
            MatMut::from_column_major_slice_mut(local, size, 1).split_at_row_mut(pivots);
        match sweep {
            Sweep::Down => {
                solve_lower_triangular_in_place(corner, own.rb_mut(), Par::Seq);
                matmul(rest, Accum::Add, below, own.rb(), -1.0, Par::Seq);
            }
            Sweep::Up => {
                matmul(own.rb_mut(), Accum::Add, below.transpose(), rest.rb(), -1.0, Par::Seq);
                solve_upper_triangular_in_place(corner.transpose(), own, Par::Seq);
            }
        }
        self.front.rows().zip(local).for_each(|(row, value)| solution[row] = *value);
    }
}

/// Completes the factor's columns below their corner, and leaves their Schur complement in `rest`.
fn eliminate(corner: MatRef<'_, f64>, mut below: MatMut<'_, f64>, rest: MatMut<'_, f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    solve_lower_triangular_in_place(corner, below.rb_mut().transpose_mut(), Par::Seq);
    let (left, right) = (below.rb(), below.rb().transpose());
    triangular::matmul(rest, lower, Accum::Add, left, full, right, full, -1.0, Par::Seq);
}
