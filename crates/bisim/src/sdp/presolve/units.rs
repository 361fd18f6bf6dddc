//! Guesses the units that a problem was stated in, from the sizes of its coefficients.
//!
//! The guess brings the coefficients as near to 1 as it can, in the least squares of their
//! logarithms. Unlike equilibration by norms, that has one answer whatever the units were. The
//! right sides and the cost take part, since they alone show the units of a polynomial's state.

use crate::sdp::model::Model;
use crate::sdp::vector::{add_scaled, dot, max_abs, scale};

/// Binary orders of magnitude by which a coefficient may fall short of 1 and keep its full weight.
const TYPICAL_SPREAD: f64 = 3.0;
const MOST_REWEIGHTINGS: usize = 8;
const MOST_FITTING_STEPS: usize = 100;

/// When to change the units of the variables. Rows are always rescaled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::sdp) enum Balancing {
    /// If units explain most of the spread of the coefficients. Otherwise the small ones are
    /// really small, as high-order terms are, and inflating them would hide errors elsewhere.
    IfEvident,
    Always,
    Never,
}

struct Coefficient {
    /// The three exponents that scale it.
    factors: [usize; 3],
    log: f64,
    weight: f64,
}

impl Coefficient {
    fn sum(&self, exponents: &[f64]) -> f64 {
        self.factors.iter().map(|&factor| exponents[factor]).sum()
    }

    fn scaled_log(&self, exponents: &[f64]) -> f64 {
        self.log + self.sum(exponents)
    }
}

/// Binary exponents for the diagonal entries, the right sides, the rows and the cost, in that
/// order; or none, if the variables are better left as they are.
pub(super) fn exponents(model: &Model, balancing: Balancing) -> Option<Vec<f64>> {
    if balancing == Balancing::Never {
        return None;
    }
    let order = model.layout.order;
    let mut coefficients = coefficients(model);
    let mut exponents = vec![0.0; order + model.rows.len() + 2];
    let mut spread_after_fit = |fixed: usize| -> f64 {
        fit(&coefficients, &mut exponents, fixed);
        coefficients.iter().map(|c| c.scaled_log(&exponents).abs()).sum()
    };
    let (by_rows, by_units) = (spread_after_fit(order), spread_after_fit(0));
    if balancing == Balancing::IfEvident && by_units >= 0.5 * by_rows {
        return None;
    }
    for _ in 0..MOST_REWEIGHTINGS {
        // A coefficient that stays tiny is noise or a high-order term, and says nothing of units.
        let mut has_changed = false;
        for coefficient in &mut coefficients {
            let shortfall = TYPICAL_SPREAD.max(-coefficient.scaled_log(&exponents));
            let weight = (TYPICAL_SPREAD / shortfall).powi(2);
            has_changed |= weight < 0.7 * coefficient.weight;
            coefficient.weight = weight;
        }
        if !has_changed {
            break;
        }
        fit(&coefficients, &mut exponents, 0);
    }
    Some(exponents)
}

fn coefficients(model: &Model) -> Vec<Coefficient> {
    let right_sides = model.layout.order;
    let mut coefficients = Vec::new();
    for (i, row) in model.rows.iter().chain([&model.cost]).enumerate() {
        let right_side = model.right_sides.get(i).map(|&b| (right_sides, right_sides, b));
        let entries = model.layout.entries(row).chain(right_side);
        coefficients.extend(entries.filter(|entry| entry.2.is_normal()).map(|(p, q, value)| {
            Coefficient {
                factors: [right_sides + 1 + i, p, q],
                log: value.abs().log2(),
                weight: 1.0,
            }
        }));
    }
    coefficients
}

/// Minimises Σ weight · (scaled log)² over all but the first `fixed` exponents, by preconditioned
/// conjugate gradients.
fn fit(coefficients: &[Coefficient], exponents: &mut [f64], fixed: usize) {
    let n = exponents.len();
    let counts = distribute(coefficients, n, |_| 1.0);
    let mut residual = distribute(coefficients, n, |c| -c.scaled_log(exponents));
    let mut direction = vec![0.0; n];
    let mut previous = f64::INFINITY;
    for _ in 0..MOST_FITTING_STEPS {
        let mut means: Vec<f64> =
            residual.iter().zip(&counts).map(|(r, count)| r / count.max(1e-9)).collect();
        means[..fixed].fill(0.0);
        // Far finer than the rounding of the exponents to whole numbers.
        if max_abs(&means) < 0.02 {
            break;
        }
        let size = dot(&residual, &means);
        scale(&mut direction, size / previous);
        add_scaled(&mut direction, 1.0, &means);
        previous = size;
        let image = distribute(coefficients, n, |c| c.sum(&direction));
        let length = size / dot(&direction, &image);
        add_scaled(exponents, length, &direction);
        add_scaled(&mut residual, -length, &image);
    }
}

/// For each exponent, the weighted sum of `amount` over the coefficients that it scales.
fn distribute(
    coefficients: &[Coefficient],
    n: usize,
    amount: impl Fn(&Coefficient) -> f64,
) -> Vec<f64> {
    let mut sums = vec![0.0; n];
    for coefficient in coefficients {
        let share = coefficient.weight * amount(coefficient);
        coefficient.factors.iter().for_each(|&factor| sums[factor] += share);
    }
    sums
}
