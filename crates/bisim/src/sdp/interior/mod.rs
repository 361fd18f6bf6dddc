//! The infeasible-start path-following iteration, and when it stops.

mod cone;
mod lanczos;
mod newton;
mod normal;
mod product;
mod progress;

use self::newton::Newton;
use self::progress::{Measures, StallWatch};
use super::budget::Budget;
use super::check::CERTIFICATE_TOLERANCE;
use super::model::{Claim, Point};
use super::presolve::Presolved;
use super::schur::Factor;
use super::{Error, Settings, Stop};

pub(super) struct Outcome {
    pub claim: Claim,
    pub point: Point,
    pub stop: Stop,
    pub iterations: usize,
    /// How far the point is from what is claimed of it.
    pub error: f64,
}

/// Iterates until a claim about an iterate holds, or there is no point in going on. `recheck`
/// measures the violation of a claim in the original model.
pub(super) fn iterate(
    presolved: &Presolved,
    settings: &Settings,
    budget: &Budget,
    recheck: &dyn Fn(Claim, &Point) -> f64,
) -> Result<Outcome, Error> {
    let factor = Factor::new(&presolved.model, settings.parallel, budget)?;
    let mut newton = Newton::new(&presolved.model, factor);
    let (mut best, mut least_error) = (newton.point.clone(), f64::INFINITY);
    let mut watch = StallWatch::default();
    let mut iterations = 0;
    let stop = loop {
        let measures = Measures::of(&newton, presolved);
        let error = measures.error;
        let claims = [
            (Claim::Optimum, error, settings.tolerance, Stop::Converged),
            (Claim::PrimalInfeasible, measures.dual_ray, CERTIFICATE_TOLERANCE, Stop::Certificate),
            (Claim::DualInfeasible, measures.primal_ray, CERTIFICATE_TOLERANCE, Stop::Certificate),
        ];
        for (claim, error, limit, stop) in claims {
            if error <= limit && recheck(claim, &newton.point) <= limit {
                return Ok(Outcome { claim, point: newton.point, stop, iterations, error });
            }
        }
        if error < least_error {
            least_error = error;
            best.copy_from(&newton.point);
        }
        if iterations == settings.iteration_limit {
            break Stop::IterationLimit;
        } else if budget.is_out_of_time() {
            break Stop::TimeLimit;
        } else if watch.has_stalled(&measures) {
            break Stop::Stalled;
        } else if !newton.step(0.01 * settings.tolerance / measures.sensitivity) {
            break Stop::NumericalBreakdown;
        }
        iterations += 1;
    };
    Ok(Outcome { claim: Claim::Optimum, point: best, stop, iterations, error: least_error })
}
