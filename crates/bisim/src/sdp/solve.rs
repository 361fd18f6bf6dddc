//! One solve from end to end: presolve, iterate, and judge the result in the user's units.

use super::budget::Budget;
use super::check::{self, CERTIFICATE_TOLERANCE};
use super::face::Face;
use super::interior::{self, Outcome};
use super::model::{Claim, Model, Point};
use super::presolve::{Balancing, Presolved};
use super::vector::{dot, scale, sparse_dot};
use super::{Error, Problem, Settings, Solution, Status, Stop};

pub(super) fn solve(problem: &Problem, settings: &Settings) -> Result<Solution, Error> {
    let budget =
        Budget::new(settings, problem.is_free.len(), &problem.block_sizes, problem.rows.len());
    budget.admit(problem.rows.iter().map(Vec::len).sum())?;
    let (mut model, addresses) = Model::new(problem);
    let face = Face::restrict(&mut model);
    let Outcome { claim, mut point, stop, iterations, error } =
        best_attempt(&model, settings, &budget)?;

    let residuals = check::residuals(&model, claim, &mut point);
    let status = match claim {
        Claim::PrimalInfeasible => Status::PrimalInfeasible,
        Claim::DualInfeasible => Status::DualInfeasible,
        Claim::Optimum if error <= settings.tolerance => Status::Optimal,
        Claim::Optimum if error <= settings.tolerance.sqrt() => Status::Inaccurate,
        Claim::Optimum => Status::Failed,
    };
    let [objective, dual_objective] = match claim {
        Claim::PrimalInfeasible => [f64::INFINITY; 2],
        Claim::DualInfeasible => [f64::NEG_INFINITY; 2],
        Claim::Optimum => [sparse_dot(&model.cost, &point.x), dot(&model.right_sides, &point.y)],
    }
    // Adding zero turns −0 into 0.
    .map(|value| problem.sense() * value + 0.0);

    if let Some(face) = face {
        point = face.lift(claim, point);
    }
    if claim == Claim::Optimum {
        scale(&mut point.y, problem.sense());
    }
    Ok(Solution {
        status,
        stop,
        objective,
        dual_objective,
        residuals,
        iterations,
        addresses,
        point,
    })
}

/// Whether to change the units of the variables is a guess, so a failure is tried the other way.
fn best_attempt(model: &Model, settings: &Settings, budget: &Budget) -> Result<Outcome, Error> {
    let presolved = Presolved::new(model, Balancing::IfEvident, budget)?;
    let other = if presolved.is_balanced { Balancing::Never } else { Balancing::Always };
    let first = attempt(model, presolved, settings, budget)?;
    let is_stuck = matches!(first.stop, Stop::Stalled | Stop::NumericalBreakdown);
    if !is_stuck || first.error <= settings.tolerance.sqrt() {
        return Ok(first);
    }
    let iteration_limit = settings.iteration_limit - first.iterations;
    let settings = Settings { iteration_limit, ..settings.clone() };
    let second = attempt(model, Presolved::new(model, other, budget)?, &settings, budget)?;
    let iterations = first.iterations + second.iterations;
    Ok(Outcome { iterations, ..if second.error < first.error { second } else { first } })
}

/// Solves one presolved form of the model. The outcome is in the model's own terms.
fn attempt(
    model: &Model,
    mut presolved: Presolved,
    settings: &Settings,
    budget: &Budget,
) -> Result<Outcome, Error> {
    let violation = |(claim, mut point)| check::residuals(model, claim, &mut point).worst();
    // Primal infeasibility says more, when both hold.
    presolved.rays.sort_by_key(|ray| ray.0 != Claim::PrimalInfeasible);
    for (claim, point) in std::mem::take(&mut presolved.rays) {
        if violation((claim, point.clone())) <= CERTIFICATE_TOLERANCE {
            let stop = Stop::Certificate;
            return Ok(Outcome { claim, point, stop, iterations: 0, error: 0.0 });
        }
    }
    let recheck = |claim, point: &Point| violation(presolved.restore(claim, point));
    let found = interior::iterate(&presolved, settings, budget, &recheck)?;
    // Odd units can hide an error in either form of the problem, so both must agree.
    let (claim, point) = presolved.restore(found.claim, &found.point);
    let error = found.error.max(violation((claim, point.clone())));
    Ok(Outcome { claim, point, error, ..found })
}
