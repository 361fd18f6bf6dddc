//! The terms of Q2 and Q1 that depend on the program alone, summed by the encoder.

use crate::anatomy::{Anatomy, Owner};
use crate::multiplier::Unit;

/// For each neuron of the target, one more program value, or none at all.
pub(crate) struct RowInputs<'a> {
    anatomy: &'a Anatomy,
    units: Vec<Unit>,
    /// The weight of each value less ½, which is enough for any program.
    pub weights: Vec<f64>,
}

impl<'a> RowInputs<'a> {
    pub fn new(anatomy: &'a Anatomy) -> Self {
        let mut rows = Self { anatomy, units: anatomy.units(Owner::RowInput), weights: Vec::new() };
        if anatomy.settings.row_inputs {
            // The terms grow steadily away from v = 0.
            let most = rows.change(0.5).abs().max(rows.change(-0.5).abs());
            rows.weights = vec![0.0; anatomy.target().neurons()];
            for product in &anatomy.products {
                rows.weights[product.into] += 2.0 * most * product.scale.abs();
            }
        }
        rows
    }

    /// The terms of one multiplier at v = 0, which belong to the drive.
    pub fn constant(&self) -> f64 {
        self.units.iter().map(|unit| unit.term(0.0, 0.0)).sum()
    }

    fn change(&self, v: f64) -> f64 {
        self.units.iter().map(|unit| unit.term(0.0, v) - unit.term(0.0, 0.0)).sum()
    }

    /// The values that go with the slots' values in `program`.
    pub fn encode(&self, program: &[f64]) -> Vec<f64> {
        let mut values = vec![0.5; self.weights.len()];
        for product in &self.anatomy.products {
            if let Some(&weight) = self.weights.get(product.into).filter(|&&weight| weight > 0.0) {
                let change = self.change(program[product.slot] - 0.5);
                values[product.into] += product.scale * change / weight;
            }
        }
        values.into_iter().map(|value| value.clamp(0.0, 1.0)).collect()
    }

    /// What the row values of `program` add to each drive, by not matching the rest of it.
    pub fn excess(&self, program: &[f64]) -> impl Iterator<Item = f64> {
        let given = &program[self.anatomy.layout.slots.len()..];
        let rows = self.encode(program).into_iter().zip(given).zip(&self.weights);
        rows.map(|((matching, given), weight)| weight * (given - matching))
    }
}
