//! Where three neurons with one equilibrium come to rest.

use std::array::from_fn;

use ctrnn_core::sigmoid;

use super::stability::{Matrix, determinant};

const MOST_STEPS: usize = 200;

/// Moves `state` to where ẏ = −y + W·σ(y) + `drive` is 0, by Newton's method with halving, and
/// returns σ(y₀). The Jacobian of a network that passes the stability test is never singular.
pub(super) fn settle(weights: &Matrix, drive: [f64; 3], state: &mut [f64; 3]) -> f64 {
    let (mut step, mut least) = ([0.0; 3], f64::INFINITY);
    for _ in 0..MOST_STEPS {
        let output = state.map(sigmoid);
        let slope: [f64; 3] =
            from_fn(|i| (0..3).fold(drive[i] - state[i], |sum, j| sum + weights[i][j] * output[j]));
        let size: f64 = slope.iter().map(|slope| slope * slope).sum();
        if size >= least {
            step = step.map(|step| step / 2.0);
            *state = from_fn(|i| state[i] - step[i]);
            continue;
        }
        // Row j is the Jacobian's column j, negated, as Cramer's rule wants it.
        let columns: Matrix = from_fn(|j| {
            from_fn(|i| f64::from(i == j) - weights[i][j] * output[j] * (1.0 - output[j]))
        });
        let scale = determinant(&columns).recip();
        step =
            from_fn(|k| scale * determinant(&from_fn(|j| if j == k { slope } else { columns[j] })));
        (*state, least) = (from_fn(|i| state[i] + step[i]), size);
        // The step just taken squares what error is left.
        if step.iter().all(|step| step.abs() < 1e-3) {
            return output[0] * (1.0 + (1.0 - output[0]) * step[0]);
        }
    }
    f64::NAN
}
