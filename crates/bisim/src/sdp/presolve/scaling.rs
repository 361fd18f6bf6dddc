//! Changes of units: a factor for each row, and a diagonal congruence for each block.

use super::units::{self, Balancing};
use crate::sdp::layout::Layout;
use crate::sdp::model::{Model, Point};
use crate::sdp::vector::{Sparse, sparse_max_abs};
use faer::ColRef;

/// Entry (p, q) of a row is multiplied by that row's factor and by diagonal factors p and q.
pub(super) struct Scaling {
    layout: Layout,
    rows: Vec<f64>,
    diagonal: Vec<f64>,
    right_sides: f64,
    cost: f64,
}

impl Scaling {
    /// Undoes the units that the problem seems to be stated in, if it should be done.
    pub fn balancing(model: &Model, balancing: Balancing) -> Option<Self> {
        // Powers of two change no digit of the data.
        let to_factor = |exponent: f64| exponent.round().clamp(-250.0, 250.0).exp2();
        let mut factors = units::exponents(model, balancing)?.into_iter().map(to_factor);
        Some(Self {
            layout: model.layout.clone(),
            diagonal: factors.by_ref().take(model.layout.order).collect(),
            right_sides: factors.next()?.powi(2),
            rows: factors.by_ref().take(model.rows.len()).collect(),
            cost: factors.next()?,
        })
    }

    /// Gives unit norm to each row, to the right sides and to the cost.
    pub fn normalising(model: &Model) -> Self {
        let reciprocal = |size: f64| if size.is_normal() { size.recip() } else { 1.0 };
        let to_unit = |row: &Sparse| {
            // Squaring the entries as they are could overflow.
            let unit = reciprocal(sparse_max_abs(row));
            let entries = model.layout.entries(row);
            let squares = entries
                .map(|(p, q, value)| (unit * value).powi(2) * if p == q { 1.0 } else { 2.0 });
            unit * reciprocal(squares.sum::<f64>().sqrt())
        };
        let rows: Vec<f64> = model.rows.iter().map(to_unit).collect();
        let right_sides: Vec<f64> =
            rows.iter().zip(&model.right_sides).map(|(r, b)| r * b).collect();
        Self {
            layout: model.layout.clone(),
            rows,
            diagonal: vec![1.0; model.layout.order],
            right_sides: reciprocal(ColRef::from_slice(&right_sides).norm_l2()),
            cost: to_unit(&model.cost),
        }
    }

    /// The factor by which the objective grows.
    pub fn of_objective(&self) -> f64 {
        self.right_sides * self.cost
    }

    pub fn apply(&self, model: &mut Model) {
        let columns = self.layout.outer_product(&self.diagonal);
        let rows = model.rows.iter_mut().zip(&self.rows);
        for (row, factor) in rows.chain([(&mut model.cost, &self.cost)]) {
            row.iter_mut().for_each(|(index, value)| *value *= factor * columns[*index]);
        }
        for (right_side, factor) in model.right_sides.iter_mut().zip(&self.rows) {
            *right_side *= factor * self.right_sides;
        }
    }

    pub fn restore(&self, point: &mut Point) {
        for (index, factor) in self.layout.outer_product(&self.diagonal).into_iter().enumerate() {
            point.x[index] *= factor;
            point.z[index] /= factor;
        }
        point.y.iter_mut().zip(&self.rows).for_each(|(y, factor)| *y *= factor);
        point.scale(self.right_sides.recip(), self.cost.recip());
    }
}
