//! Judges a point against the problem as it was stated, whatever presolve and iteration did.

use super::Residuals;
use super::model::{Claim, Model, Point};
use super::vector::{dot, max_abs, sparse_dot, sparse_max_abs};

/// The violation that a certificate may have, however loose the tolerance on optima is.
pub(super) const CERTIFICATE_TOLERANCE: f64 = 1e-8;

/// Measures how far a point is from what is claimed of it. A ray is first scaled so that it
/// changes its objective by 1, and its other half is set to zero.
pub(super) fn residuals(model: &Model, claim: Claim, point: &mut Point) -> Residuals {
    let primal_objective = sparse_dot(&model.cost, &point.x);
    let dual_objective = dot(&model.right_sides, &point.y);
    match claim {
        Claim::Optimum => {}
        Claim::PrimalInfeasible => {
            point.scale(0.0, normaliser(model.right_sides.iter().zip(&point.y).map(|(b, y)| b * y)))
        }
        Claim::DualInfeasible => {
            point.scale(normaliser(model.cost.iter().map(|&(j, c)| -c * point.x[j])), 0.0)
        }
    }

    let weight = claim.weight_of_constants();
    let mut primal = model.primal_residual(weight, &point.x);
    let mut dual = model.layout.zeros();
    model.dual_residual(weight, point, &mut dual);

    let (b, c) = (max_abs(&model.right_sides), sparse_max_abs(&model.cost));
    if claim == Claim::Optimum {
        let (primal_sizes, dual_sizes) = sizes_of_terms(model, point);
        primal.iter_mut().zip(primal_sizes).for_each(|(error, size)| *error /= 1.0 + b + size);
        dual.iter_mut().zip(dual_sizes).for_each(|(error, size)| *error /= 1.0 + c + size);
        let size = 1.0 + primal_objective.abs() + dual_objective.abs();
        let gap = (primal_objective - dual_objective).abs() / size;
        return Residuals { primal: max_abs(&primal), dual: max_abs(&dual), gap };
    }
    // Taking each row at unit size, no feasible point is smaller than the largest right side.
    let mut least_solution = 0.0_f64;
    for ((row, right_side), error) in model.rows.iter().zip(&model.right_sides).zip(&mut primal) {
        if !row.is_empty() {
            least_solution = least_solution.max(right_side.abs() / sparse_max_abs(row));
            *error /= sparse_max_abs(row);
        }
    }
    let is_finite = max_abs(&point.x).max(max_abs(&point.y)).is_finite();
    let gap = if is_finite { 0.0 } else { f64::INFINITY };
    Residuals { primal: max_abs(&primal) * c, dual: max_abs(&dual) * least_solution, gap }
}

/// The reciprocal of a ray's gain, given its terms. NaN, which fails every test, if the ray goes
/// the wrong way or its gain could be rounding.
fn normaliser(terms: impl Iterator<Item = f64>) -> f64 {
    let (gain, size) =
        terms.fold((0.0, 0.0), |(gain, size), term| (gain + term, size + term.abs()));
    if gain > 1e-12 * size { gain.recip() } else { f64::NAN }
}

/// The largest term of each primal and each dual equation. Where the user's units make the terms
/// 1e16 times the constants, no floating-point solution has a residual small beside the constants.
fn sizes_of_terms(model: &Model, point: &Point) -> (Vec<f64>, Vec<f64>) {
    // An entry of a PSD matrix is known only as well as the diagonal entries that bound it.
    let bounds = |flat: &[f64]| {
        let roots: Vec<f64> = model.layout.diagonal(flat).iter().map(|d| d.abs().sqrt()).collect();
        model.layout.outer_product(&roots)
    };
    let (x, mut dual) = (bounds(&point.x), bounds(&point.z));
    let mut primal = vec![0.0_f64; model.rows.len()];
    for ((row, y), size) in model.rows.iter().zip(&point.y).zip(&mut primal) {
        for &(index, value) in row {
            *size = size.max((value * x[index]).abs());
            dual[index] = dual[index].max((value * y).abs());
        }
    }
    model.layout.symmetrise(&mut dual);
    (primal, dual)
}
