//! Proofs that need no search: weak connections allow only one equilibrium.

use faer::Mat;

use super::equations::Equations;
use crate::analysis::Deadline;
use crate::interval::{Interval, Shape};

/// After this many squarings, the bound on a norm is within a few per cent of it.
const SQUARINGS: usize = 6;

/// Whether the network is proved to have exactly one equilibrium. It always has at least one, by
/// Brouwer's theorem.
pub(super) fn is_certain(equations: &Equations<'_>, deadline: Deadline) -> bool {
    let slopes = equations.slopes(&vec![Interval::ENTIRE; equations.neurons()]);
    has_weak_rows(equations, &slopes)
        || equations.neurons() > super::SMALL
            && deadline.affords(0.5 * SQUARINGS as f64, equations.neurons())
            && has_small_norm(equations, &slopes)
}

/// Two equilibria would contradict the equation of the neuron in which they differ most. No chord
/// of a sigmoid is as steep as its middle, so there a sum of exactly 1 will do: that is the cusp.
fn has_weak_rows(equations: &Equations<'_>, slopes: &[Interval]) -> bool {
    (0..equations.neurons()).all(|i| {
        let others = equations.others(i).map(|(j, weight)| (slopes[j] * weight).magnitude().into());
        let sum = others.sum::<Interval>() + (slopes[i] * equations.self_weights[i]).hi.max(0.0);
        sum.hi < 1.0 || sum.hi == 1.0 && equations.units[i].shape == Shape::Logistic
    })
}

/// Whether A = W·diag(steepest slopes) has a spectral norm below 1, which makes the equations a
/// contraction. The Frobenius norm of a high power of AᵀA bounds that power of it.
fn has_small_norm(equations: &Equations<'_>, slopes: &[Interval]) -> bool {
    let size = equations.neurons();
    let mut power = Mat::zeros(size, size);
    for (i, j, weight) in equations.field.network.weights.entries() {
        power[(i, j)] = weight * slopes[j].magnitude();
    }
    let norm = |matrix: &Mat<f64>| {
        let entries = matrix.col_iter().flat_map(|column| column.iter().map(|&entry| entry.into()));
        Interval::point(Interval::norm_up(entries))
    };
    // `error` bounds the Frobenius distance from the exact power; the constant covers underflow.
    let mut length = norm(&power);
    let mut error = length * f64::EPSILON + 1e-200;
    for _ in 0..SQUARINGS {
        let rounding = length * length * ((size + 2) as f64 * f64::EPSILON) + 1e-200;
        error = length * error * 2.0 + error * error + rounding;
        power = power.transpose() * &power;
        length = norm(&power);
        if (length + error).hi < 1.0 {
            return true;
        }
    }
    false
}
