//! The default substeps and the overflow limit of a network, computed at compile time for a `const`.

use crate::Activation;

/// The maximum number of substeps in one call of a [`Controller`](super::Controller), by default.
pub const DEFAULT_SUBSTEPS: u32 = 64;

/// The maximum of h·|λ| for an RK4 substep h and an eigenvalue λ. RK4 is stable on the left
/// half-disc of radius 2.6; at 0.75 it changes the damping ratio of a mode by less than 0.002.
const MAX_SCALED_EIGENVALUE: f64 = 0.75;
/// Caps the estimate of |τ·ẏ| at a threshold, which large weights that cancel would overstate.
const MAX_CROSSING_SPEED: f64 = 32.0;
const MAX_POWER_ITERATIONS: usize = 16;
/// The multiplications that the power iteration may use, which bounds the time of const evaluation.
const POWER_ITERATION_BUDGET: usize = 1 << 19;

/// Every field is 0 if the network is invalid or a step could overflow.
#[derive(Clone, Copy, Debug)]
pub struct Limits<T> {
    /// The default maximum substep of plain Euler. Stored certificates depend on its formula.
    pub(crate) euler_substep: T,
    /// The default maximum substep of RK4. Proofs rely on `euler_substep` ≤ this ≤ min(τ)/2.
    pub(crate) rk4_substep: T,
    /// The substep at which Euler's method diverges on the leak alone.
    pub(crate) unstable_substep: T,
    /// Nothing overflows with inputs and states up to this magnitude.
    pub(crate) max_input: T,
}

// A `const fn` can have neither generic arithmetic nor iterators.
macro_rules! limits {
    ($float:ty) => {
        impl Limits<$float> {
            const INVALID: Self = Self {
                euler_substep: 0.0,
                rk4_substep: 0.0,
                unstable_substep: 0.0,
                max_input: 0.0,
            };

            /// The matrices are row-major, and `scratch` holds two numbers for each neuron.
            pub(crate) const fn new(
                weights: &[$float],
                input_weights: &[$float],
                [tau, bias, gain, drive]: [&[$float]; 4],
                activation: Activation<$float>,
                scratch: &mut [$float],
            ) -> Self {
                let neurons = tau.len();
                if neurons == 0 {
                    return Self::INVALID;
                }
                // φ ranges over centre ± radius, and crosses that range at `relative_slope` or less.
                let (max_slope, relative_slope, centre, radius) = match activation {
                    Activation::Logistic => (0.25, 0.25, 0.5, 0.5),
                    Activation::Tanh => (1.0, 0.5, 0.0, 1.0),
                    Activation::SaturatedLinear => (1.0, 1.0, 0.5, 0.5),
                    Activation::Sigmoid { a, b, c } => {
                        ((a * c).abs() / 4.0, c.abs() / 4.0, b + a / 2.0, a.abs() / 2.0)
                    }
                };
                let inputs = input_weights.len() / neurons;
                let (mut min_tau, mut max_gain) = (<$float>::MAX, 1.0 as $float);
                let (mut max_input_norm, mut max_total) = (1.0 as $float, 0.0 as $float);
                let (mut crossing_rate, mut i) = (0.0 as $float, 0);
                while i < neurons {
                    let (mut sum, mut norm, mut input_norm) =
                        (0.0 as $float, 0.0 as $float, 0.0 as $float);
                    let (mut jacobian_norm, mut j) = (1.0, 0);
                    while j < neurons {
                        let weight = weights[i * neurons + j];
                        sum += weight;
                        norm += absolute!(weight);
                        jacobian_norm += absolute!(weight * gain[j]) * max_slope;
                        j += 1;
                    }
                    while j < neurons + inputs {
                        input_norm += absolute!(input_weights[i * inputs + j - neurons]);
                        j += 1;
                    }
                    scratch[i] = jacobian_norm / tau[i];
                    let total = norm * (centre.abs() + radius) + drive[i].abs();
                    let checksum =
                        tau[i] + scratch[i] + input_norm + 2.0 * gain[i] * bias[i] + total;
                    if !(tau[i] > 0.0 && checksum.is_finite()) {
                        return Self::INVALID;
                    }
                    // |τ·ẏ| at y = −bias, for inputs within ±1.
                    let speed =
                        (sum * centre + drive[i] + bias[i]).abs() + norm * radius + input_norm;
                    let speed = speed.min(MAX_CROSSING_SPEED as $float) / tau[i];
                    crossing_rate = crossing_rate.max(speed * gain[i].abs() * relative_slope);
                    (min_tau, max_gain) = (min_tau.min(tau[i]), max_gain.max(gain[i].abs()));
                    (max_input_norm, max_total) =
                        (max_input_norm.max(input_norm), max_total.max(total));
                    i += 1;
                }
                let max_input = <$float>::MAX / 8.0 / max_input_norm / max_gain * min_tau.min(1.0);
                if max_total > max_input * max_input_norm {
                    return Self::INVALID;
                }

                // The row sums of |J|² bound the square of each eigenvalue.
                let (row_sums, squared_sums) = scratch.split_at_mut(neurons);
                let squared_rate =
                    Self::multiply_jacobian(weights, tau, gain, max_slope, row_sums, squared_sums);
                if !squared_rate.is_finite() {
                    return Self::INVALID;
                }
                let mut euler_substep = min_tau / 20.0;
                while euler_substep * euler_substep * squared_rate > 1.0 {
                    euler_substep *= 0.875;
                }

                let spectral_radius =
                    Self::bound_spectral_radius(weights, tau, gain, max_slope, scratch);
                let rk4_substep = (min_tau / 2.0)
                    .min(MAX_SCALED_EIGENVALUE as $float / spectral_radius)
                    .min(1.0 / crossing_rate)
                    .max(euler_substep);
                Self { euler_substep, rk4_substep, unstable_substep: 2.0 * min_tau, max_input }
            }

            /// Writes M·`vector` to `product` and returns its maximum, where
            /// M = (1 + |W|·|gain|·`max_slope`)/τ bounds the Jacobian entrywise at every state.
            const fn multiply_jacobian(
                weights: &[$float],
                tau: &[$float],
                gain: &[$float],
                max_slope: $float,
                vector: &[$float],
                product: &mut [$float],
            ) -> $float {
                let (neurons, mut maximum, mut i) = (tau.len(), 0.0 as $float, 0);
                while i < neurons {
                    let (mut sum, mut j) = (vector[i], 0);
                    while j < neurons {
                        sum +=
                            absolute!(weights[i * neurons + j] * gain[j]) * max_slope * vector[j];
                        j += 1;
                    }
                    product[i] = sum / tau[i];
                    maximum = maximum.max(product[i]);
                    i += 1;
                }
                maximum
            }

            /// An upper bound on |λ| for every eigenvalue λ of the Jacobian at every state.
            ///
            /// It is the Collatz–Wielandt bound max (M·x)/x, which holds for every positive x.
            /// Shifted power iteration moves x towards the Perron vector of M, where it is least.
            pub(crate) const fn bound_spectral_radius(
                weights: &[$float],
                tau: &[$float],
                gain: &[$float],
                max_slope: $float,
                scratch: &mut [$float],
            ) -> $float {
                let neurons = tau.len();
                let (vector, product) = scratch.split_at_mut(neurons);
                let mut i = 0;
                while i < neurons {
                    vector[i] = 1.0;
                    i += 1;
                }
                let (mut bound, mut iteration) = (<$float>::INFINITY, 0);
                while iteration < MAX_POWER_ITERATIONS
                    && iteration * weights.len() < POWER_ITERATION_BUDGET
                {
                    let maximum =
                        Self::multiply_jacobian(weights, tau, gain, max_slope, vector, product);
                    let (mut max_ratio, mut i) = (0.0 as $float, 0);
                    while i < neurons {
                        max_ratio = max_ratio.max(product[i] / vector[i]);
                        // The shift keeps x positive, and damps the oscillation of a cyclic M.
                        vector[i] = 0.8 * (product[i] / maximum) + 0.2 * vector[i];
                        i += 1;
                    }
                    bound = bound.min(max_ratio);
                    iteration += 1;
                }
                bound
            }
        }
    };
}

/// `abs` without a function call, each of which counts towards the limit on const evaluation.
macro_rules! absolute {
    ($value:expr) => {{
        let value = $value;
        if value < 0.0 { -value } else { value }
    }};
}

limits!(f32);
limits!(f64);
