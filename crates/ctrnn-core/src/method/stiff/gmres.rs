//! Restarted GMRES on a network's own connections, for networks too large to eliminate.

use super::lu::{dot, subtract};
use crate::{Network, Scalar};

const BASIS: usize = 30;
const RESTARTS: usize = 10;
/// The residual, as a share of the right-hand side, at which to stop.
const TOLERANCE: f64 = 1e-10;

/// The system is divided by its diagonal, which takes out the spread of the time constants.
pub(super) struct Gmres {
    rates: Vec<f64>,
    self_weights: Vec<f64>,
    /// The other weights, as compressed rows.
    row_starts: Vec<usize>,
    sources: Vec<u32>,
    weights: Vec<f64>,
    /// The same entries of the divided system, and 1 over its diagonal.
    entries: Vec<f64>,
    scales: Vec<f64>,
    right_side: Vec<f64>,
    basis: Vec<f64>,
}

impl Gmres {
    pub fn new<T: Scalar>(network: &Network<T>) -> Self {
        let size = network.neurons();
        let (mut row_starts, mut sources, mut weights) = (vec![0], Vec::new(), Vec::new());
        for row in 0..size {
            for (source, weight) in network.weights.row(row).filter(|&(source, _)| source != row) {
                sources.push(source as u32);
                weights.push(weight.as_f64());
            }
            row_starts.push(sources.len());
        }
        Self {
            rates: network.tau.iter().map(|tau| tau.as_f64().recip()).collect(),
            self_weights: (0..size).map(|row| network.weights.get(row, row).as_f64()).collect(),
            entries: weights.clone(),
            row_starts,
            sources,
            weights,
            scales: vec![0.0; size],
            right_side: vec![0.0; size],
            basis: vec![0.0; (BASIS + 1) * size],
        }
    }

    pub fn prepare(&mut self, output_slopes: &[f64], shift: f64) {
        for (row, ends) in self.row_starts.windows(2).enumerate() {
            let rate = shift * self.rates[row];
            let diagonal = 1.0 + rate * (1.0 - self.self_weights[row] * output_slopes[row]);
            self.scales[row] = diagonal.recip();
            for entry in ends[0]..ends[1] {
                self.entries[entry] = -rate
                    * self.scales[row]
                    * self.weights[entry]
                    * output_slopes[self.sources[entry] as usize];
            }
        }
    }

    pub fn solve(&mut self, vector: &mut [f64]) {
        let size = vector.len();
        let mut basis = std::mem::take(&mut self.basis);
        (0..size).for_each(|row| self.right_side[row] = vector[row] * self.scales[row]);
        vector.copy_from_slice(&self.right_side);
        let goal = TOLERANCE * dot(vector, vector).sqrt();
        if !(0..RESTARTS).any(|_| self.improve(vector, &mut basis, goal)) {
            vector.fill(f64::NAN);
        }
        self.basis = basis;
    }

    /// One cycle. Returns whether the residual has reached `goal`, or can never.
    fn improve(&self, solution: &mut [f64], basis: &mut [f64], goal: f64) -> bool {
        let size = solution.len();
        let first = &mut basis[..size];
        self.multiply(solution, first);
        first.iter_mut().zip(&self.right_side).for_each(|(value, wanted)| *value = wanted - *value);
        let mut residuals = [0.0; BASIS + 1];
        residuals[0] = normalise(first);
        // The Hessenberg matrix by columns, which rotations keep triangular.
        let (mut columns, mut rotations) = ([[0.0; BASIS + 1]; BASIS], [(0.0, 0.0); BASIS]);
        let rotate = |(cos, sin): (f64, f64), pair: &mut [f64]| {
            (pair[0], pair[1]) = (cos * pair[0] + sin * pair[1], cos * pair[1] - sin * pair[0])
        };

        let mut used = 0;
        while used < BASIS && residuals[used].abs() > goal {
            let (known, next) = basis[..(used + 2) * size].split_at_mut((used + 1) * size);
            let column = &mut columns[used];
            self.multiply(&known[used * size..], next);
            for (entry, direction) in column.iter_mut().zip(known.chunks_exact(size)) {
                *entry = dot(direction, next);
                subtract(next, *entry, direction);
            }
            column[used + 1] = normalise(next);
            (0..used).for_each(|row| rotate(rotations[row], &mut column[row..]));
            let length = dot(&column[used..used + 2], &column[used..used + 2]).sqrt();
            rotations[used] = (column[used] / length, column[used + 1] / length);
            rotate(rotations[used], &mut column[used..]);
            rotate(rotations[used], &mut residuals[used..]);
            used += 1;
        }

        let left = residuals[used].abs();
        for index in (0..used).rev() {
            let amount = residuals[index] / columns[index][index];
            subtract(&mut residuals[..index], amount, &columns[index]);
            subtract(solution, -amount, &basis[index * size..]);
        }
        left <= goal || left.is_nan()
    }

    fn multiply(&self, vector: &[f64], product: &mut [f64]) {
        for ((place, &own), ends) in product.iter_mut().zip(vector).zip(self.row_starts.windows(2))
        {
            let terms = self.entries[ends[0]..ends[1]].iter().zip(&self.sources[ends[0]..ends[1]]);
            *place = terms.fold(own, |sum, (entry, &source)| sum + entry * vector[source as usize]);
        }
    }
}

/// Scales to length 1, and returns the length that it had.
fn normalise(vector: &mut [f64]) -> f64 {
    let length = dot(vector, vector).sqrt();
    let scale = if length > 0.0 { length.recip() } else { 0.0 };
    vector.iter_mut().for_each(|value| *value *= scale);
    length
}
