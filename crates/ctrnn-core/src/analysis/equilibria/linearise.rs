//! Narrowing a box by all the equations at once: Krawczyk's operator.

use ndarray::Array2;

use super::equations::{Band, Equations};
use crate::analysis::linear;
use crate::interval::{Interval, Unit};

/// The map y ↦ y + C·(W·o(y) + c − y) over a box, for a C that nearly makes it constant. Whatever
/// C is, equilibria are fixed points of it.
pub(super) struct Linearised {
    /// Contains the image of the box.
    pub image: Vec<Interval>,
    /// For each coordinate, at least the sum of the map's slopes times the box's `radii`.
    pub spread: Vec<f64>,
    pub radii: Vec<f64>,
}

impl Linearised {
    /// Whether, for every slope in the bands, the map contracts in the norm that the box gives.
    /// Then C is invertible too, so its fixed points are equilibria.
    pub fn contracts(&self) -> bool {
        self.spread.iter().zip(&self.radii).all(|(spread, radius)| spread < radius)
    }
}

/// Which matrices C are tried.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inverse {
    /// Enough for weak or saturated connections, and never costs more than they do.
    Diagonal,
    Dense,
}

impl Inverse {
    /// The cost of a dense one, in operations for each cubed neuron.
    pub const COST: f64 = 12.0;
}

impl Equations<'_> {
    pub fn linearise(
        &self,
        states: &[Interval],
        bands: &[Band],
        inverse: Inverse,
    ) -> Option<Linearised> {
        let radii: Vec<_> = states
            .iter()
            .zip(bands)
            .map(|(&states, band)| (states - band.centre).magnitude())
            .collect();
        let middles: Vec<_> = bands.iter().map(|band| band.value.centre()).collect();
        let residual: Vec<_> = (0..self.neurons())
            .map(|i| self.received(i, |j| middles[j].into()) - bands[i].centre)
            .collect();
        let (mut image, mut spread) = (Vec::new(), Vec::new());
        // Takes row i of C·residual, and the (j, C[i][j], (C·W)[i][j]) that may matter.
        let mut add_row =
            |step: Interval, entries: &mut dyn Iterator<Item = (usize, f64, Interval)>| {
                let (i, mut shift, mut reach) = (image.len(), step, Interval::ZERO);
                for (j, c, cw) in entries {
                    let slope = cw * bands[j].slope - c + if i == j { 1.0 } else { 0.0 };
                    reach += Interval::point(slope.magnitude()) * radii[j];
                    shift += cw * (bands[j].value - middles[j]);
                }
                image.push(shift + Interval::symmetric(reach.hi) + bands[i].centre);
                spread.push(reach.hi);
            };

        if inverse == Inverse::Diagonal {
            for (i, &weight) in self.self_weights.iter().enumerate() {
                let c = (1.0 - weight * bands[i].slope.centre()).recip();
                let others =
                    self.others(i).map(|(j, weight)| (j, 0.0, Interval::point(weight) * c));
                add_row(residual[i] * c, &mut others.chain([(i, c, Interval::point(weight) * c)]));
            }
        } else {
            let size = self.neurons();
            let mut columns = vec![0.0; size * size];
            let mut matrix = Array2::eye(size);
            for (i, j, weight) in self.field.network.weights.entries() {
                columns[j * size + i] = weight;
                matrix[[i, j]] -= weight * bands[j].slope.centre();
            }
            // Nearly inverting a singular matrix still shows equations that contradict each other.
            let inverse = linear::inverse(&matrix)
                .or_else(|| linear::inverse(&(matrix + Array2::<f64>::eye(size) * 1e-10)))?;
            for row in inverse.as_slice()?.chunks(size) {
                let step = row.iter().zip(&residual).map(|(&c, &residual)| residual * c).sum();
                let products = columns.chunks(size).map(|column| Interval::dot(row, column));
                add_row(step, &mut products.enumerate().map(|(j, cw)| (j, row[j], cw)));
            }
        }
        Some(Linearised { image, spread, radii })
    }

    pub fn bands(&self, states: &[Interval], band: fn(&Unit, Interval) -> Band) -> Vec<Band> {
        self.units.iter().zip(states).map(|(unit, &states)| band(unit, states)).collect()
    }
}
