//! Removes the rows and columns of blocks that the constraints force to be zero.
//!
//! If a sum of diagonal entries with coefficients of one sign is zero, each of them is, and so is
//! its row and column; that may expose another such sum. On a Gram matrix this discards monomials
//! outside the Newton polytope. Left in, they let a polynomial that is no sum of squares come within
//! any tolerance of one. No arithmetic is involved, so the smaller problem is exactly equivalent.

mod lift;

use super::layout::Layout;
use super::model::Model;
use super::vector::Sparse;

/// A row that forces diagonal entries to be zero.
struct Forcing {
    row: usize,
    /// Those diagonal entries, and their coefficients.
    diagonal: Sparse,
}

pub(super) struct Face {
    /// The model as it was before the removal.
    whole: Model,
    forcings: Vec<Forcing>,
    /// For each diagonal entry, whether it remains.
    is_kept: Vec<bool>,
    /// For each flat index of the smaller model, that of the whole one.
    origins: Vec<usize>,
}

impl Face {
    /// Shrinks the model, if it can. The rows keep their numbers, and the scalars their places.
    pub fn restrict(model: &mut Model) -> Option<Self> {
        let (forcings, is_kept) = find_forcings(model);
        if forcings.is_empty() {
            return None;
        }
        let whole = model.clone();
        let layout = &whole.layout;
        let factors: Vec<f64> = is_kept.iter().map(|&is_kept| f64::from(is_kept)).collect();
        let mask = layout.outer_product(&factors);
        let has_place = |&index: &usize| index < layout.scalars || mask[index] != 0.0;
        let origins: Vec<usize> = (0..layout.len).filter(has_place).collect();

        let sizes =
            layout.blocks.iter().map(|block| block.diagonals().filter(|&p| is_kept[p]).count());
        model.layout = Layout::new(layout.scalars, sizes.filter(|&size| size > 0));
        for row in model.rows.iter_mut().chain([&mut model.cost]) {
            row.retain(|entry| mask[entry.0] != 0.0);
            row.iter_mut()
                .for_each(|(index, _)| *index = origins.partition_point(|origin| origin < index));
        }
        Some(Self { whole, forcings, is_kept, origins })
    }
}

fn find_forcings(model: &Model) -> (Vec<Forcing>, Vec<bool>) {
    let mut is_kept = vec![true; model.layout.order];
    let mut forcings = Vec::new();
    let mut rows: Vec<usize> =
        (0..model.rows.len()).filter(|&i| model.right_sides[i] == 0.0).collect();
    loop {
        let before = forcings.len();
        rows.retain(|&row| {
            let Some(diagonal) = as_signed_diagonal(model, row, &is_kept) else { return true };
            if !diagonal.is_empty() {
                diagonal.iter().for_each(|entry| is_kept[entry.0] = false);
                forcings.push(Forcing { row, diagonal });
            }
            false
        });
        if forcings.len() == before {
            return (forcings, is_kept);
        }
    }
}

/// What remains of a row, if that is only non-negative unknowns with coefficients of one sign.
fn as_signed_diagonal(model: &Model, row: usize, is_kept: &[bool]) -> Option<Sparse> {
    let remaining =
        model.layout.entries(&model.rows[row]).filter(|&(p, q, _)| is_kept[p] && is_kept[q]);
    let mut is_positive = None;
    let to_diagonal = |(p, q, value): (usize, usize, f64)| {
        let is_nonnegative = p == q && !model.is_free_at(p);
        (is_nonnegative && *is_positive.get_or_insert(value > 0.0) == (value > 0.0))
            .then_some((p, value))
    };
    remaining.map(to_diagonal).collect()
}
