//! Finds the rows that are empty or combinations of others.

use super::NEGLIGIBLE;
use super::scaling::Scaling;
use crate::sdp::Error;
use crate::sdp::budget::Budget;
use crate::sdp::check::CERTIFICATE_TOLERANCE;
use crate::sdp::model::{Model, Point};
use crate::sdp::schur::{Factor, Remedy};
use crate::sdp::vector::{max_abs, sparse_dot, sparse_max_abs};

/// A unit row is examined if its squared distance from the span of earlier rows is below this.
const SUSPECT_PIVOT: f64 = 1e-11;
/// A variable marks its only row as independent if its coefficient is at least this share of it.
const SIGNIFICANT: f64 = 1e-4;

/// The rows to keep, and multipliers that combine rows into 0 = 1 if there seem to be any.
pub(super) fn independent_rows(
    model: &Model,
    budget: &Budget,
) -> Result<(Vec<usize>, Option<Point>), Error> {
    let mut is_kept: Vec<bool> = model.rows.iter().map(|row| !row.is_empty()).collect();
    // The sum of the contradictions, each turned so that its right side is positive.
    let least = NEGLIGIBLE * max_abs(&model.right_sides);
    let if_contradiction =
        |(&is_kept, &b): (&bool, &f64)| if is_kept || b.abs() <= least { 0.0 } else { b };
    let mut ray: Vec<f64> = is_kept.iter().zip(&model.right_sides).map(if_contradiction).collect();

    let entangled = entangled_rows(model);
    if !entangled.is_empty() {
        let mut part = model.select(&entangled);
        let scaling = Scaling::normalising(&part);
        scaling.apply(&mut part);
        let mut contradiction = Point::zeros(&part);
        for_each_dependency(&part, budget, |row, combination, leftover| {
            is_kept[entangled[row]] = false;
            let mismatch = sparse_dot(combination, &part.right_sides);
            let rounding = NEGLIGIBLE * norm(combination);
            if mismatch.abs() > rounding.max(leftover / CERTIFICATE_TOLERANCE) {
                combination.iter().for_each(|&(i, value)| contradiction.y[i] += mismatch * value);
            }
        })?;
        scaling.restore(&mut contradiction);
        entangled.iter().zip(contradiction.y).for_each(|(&row, value)| ray[row] = value);
    }
    let kept = (0..is_kept.len()).filter(|&row| is_kept[row]).collect();
    Ok((kept, (max_abs(&ray) > 0.0).then(|| Point { y: ray, ..Point::zeros(model) })))
}

/// The rows left after peeling off those with a variable to themselves. In a sum-of-squares
/// programme that is usually none, and the factorisation is spared.
fn entangled_rows(model: &Model) -> Vec<usize> {
    let mut uses = model.uses();
    let mut rows: Vec<usize> =
        (0..model.rows.len()).filter(|&i| !model.rows[i].is_empty()).collect();
    loop {
        let before = rows.len();
        rows.retain(|&i| {
            let row = &model.rows[i];
            let least = SIGNIFICANT * sparse_max_abs(row);
            let stands_alone = row.iter().any(|&(j, value)| uses[j] == 1 && value.abs() >= least);
            if stands_alone {
                row.iter().for_each(|entry| uses[entry.0] -= 1);
            }
            !stands_alone
        });
        // A chain may lose only its ends in each pass, and is quicker to factorise.
        if 16 * (before - rows.len()) <= rows.len() {
            return rows;
        }
    }
}

/// Calls `found` with each row that depends on earlier ones, multipliers (1 on that row) that sum
/// the rows to nearly zero, and the norm of that sum. The rows have unit norm.
fn for_each_dependency(
    model: &Model,
    budget: &Budget,
    mut found: impl FnMut(usize, &[(usize, f64)], f64),
) -> Result<(), Error> {
    // At the identity, the Schur complement is the Gram matrix of the rows.
    let (mut gram, identity) = (Factor::new(model, false, budget)?, model.layout.identity());
    if !gram.factorise(&identity, &identity, Remedy::Skip(SUSPECT_PIVOT)) {
        return Ok(());
    }
    let mut sum = model.layout.zeros();
    gram.for_each_skipped(|row, combination| {
        // The Gram matrix squares distances, so only the rows themselves can confirm.
        for &(i, multiplier) in &combination {
            model.rows[i].iter().for_each(|&(index, value)| sum[index] += multiplier * value);
        }
        let entries = combination.iter().flat_map(|&(i, _)| &model.rows[i]);
        let squares = entries.map(|entry| std::mem::take(&mut sum[entry.0]).powi(2));
        let leftover = squares.sum::<f64>().sqrt();
        if leftover <= NEGLIGIBLE * norm(&combination) {
            found(row, &combination, leftover);
        }
    });
    Ok(())
}

fn norm(vector: &[(usize, f64)]) -> f64 {
    vector.iter().map(|entry| entry.1 * entry.1).sum::<f64>().sqrt()
}
