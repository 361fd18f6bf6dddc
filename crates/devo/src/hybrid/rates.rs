//! The weights and learning rates of active CMA-ES, after Hansen's tutorial.

use serde::{Deserialize, Serialize};

use super::shape::MOST_CORRELATED;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rates {
    /// For each rank. The better half's sum to 1, and the others' are negative.
    pub weights: Vec<f64>,
    /// μ_eff: how many equal weights the positive ones are worth.
    pub mass: f64,
    /// c_σ and d_σ.
    pub sigma: f64,
    pub damping: f64,
    /// c_c, c_1 and c_μ.
    pub path: f64,
    pub rank_one: f64,
    pub rank_many: f64,
    /// The generations for which a factor of the covariance stays good.
    pub factor_life: usize,
}

impl Rates {
    pub fn new(size: usize, count: usize, haste: f64) -> Self {
        let n = size as f64;
        let raw = |rank| libm::log((count + 1) as f64 / (2 * rank) as f64);
        let mut weights: Vec<_> = (1..=count).map(raw).collect();
        let (better, worse) = weights.split_at_mut(count / 2);
        let (mass, negative_mass) = (normalise(better), normalise(worse));

        // With n variances to learn in place of n²/2 entries, they can be learned faster.
        let haste = if size > MOST_CORRELATED { haste * (n + 2.0) / 3.0 } else { haste };
        let rank_one = haste * 2.0 / ((n + 1.3) * (n + 1.3) + mass);
        let rank_many = haste * 2.0 * (mass - 1.75 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass);
        let rank_many = rank_many.min(1.0 - rank_one);
        let negative = (1.0 + rank_one / rank_many)
            .min(1.0 + 2.0 * negative_mass / (mass + 2.0))
            .min((1.0 - rank_one - rank_many) / (n * rank_many));
        worse.iter_mut().for_each(|weight| *weight *= negative);

        let sigma = (mass + 2.0) / (n + mass + 5.0);
        Self {
            weights,
            mass,
            sigma,
            damping: 1.0 + sigma + 2.0 * (((mass - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0),
            path: (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n),
            rank_one,
            rank_many,
            factor_life: ((0.5 / (n * (rank_one + rank_many))) as usize).max(1),
        }
    }
}

/// Scales weights of one sign to a sum of ±1, and returns how many equal ones they are worth.
fn normalise(weights: &mut [f64]) -> f64 {
    let sum = weights.iter().sum::<f64>().abs();
    weights.iter_mut().for_each(|weight| *weight /= sum);
    1.0 / weights.iter().map(|weight| weight * weight).sum::<f64>()
}
