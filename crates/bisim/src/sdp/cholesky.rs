//! Dense Cholesky factorisation in place.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{
    LltRegularization, cholesky_in_place, cholesky_in_place_scratch,
};
use faer::reborrow::ReborrowMut;
use faer::{MatMut, Par};

/// As a factor's diagonal entry, this takes a row out of the rest of the factorisation.
pub(super) const SKIPPED: f64 = (1_u128 << 127) as f64;

/// The scratch space for matrices up to a given size.
pub(super) struct Cholesky(MemBuffer);

impl Cholesky {
    pub fn new(size: usize) -> Self {
        Self(MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default())))
    }

    /// Overwrites the lower triangle with its factor, and says whether it was positive definite.
    pub fn factorise(&mut self, matrix: MatMut<'_, f64>) -> bool {
        self.factorise_skipping(matrix, 0.0)
    }

    /// The same, but a row whose pivot is at most `least`, if that is positive, is [`SKIPPED`].
    pub fn factorise_skipping(&mut self, mut matrix: MatMut<'_, f64>, least: f64) -> bool {
        let skip = LltRegularization {
            dynamic_regularization_delta: SKIPPED * SKIPPED,
            dynamic_regularization_epsilon: least,
        };
        let stack = MemStack::new(&mut self.0);
        let outcome = cholesky_in_place(matrix.rb_mut(), skip, Par::Seq, stack, Default::default());
        if least > 0.0 {
            // faer divides a skipped column by the new pivot, diagonal included, which leaves it near 0.
            let diagonal = matrix.diagonal_mut().column_vector_mut().iter_mut();
            diagonal.filter(|entry| **entry < least).for_each(|entry| *entry = SKIPPED);
        }
        outcome.is_ok()
    }
}
