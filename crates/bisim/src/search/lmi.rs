//! Finding a quadratic barrier, and the rate at which it does best.

use ctrnn_core::Deadline;

use super::Gap;
use crate::check::boxes::Region;
use crate::check::definite::Form;
use crate::check::lmi::{Inequalities, System, distance};
use crate::model::Pair;
use crate::proof::{Quadratic, Refinement};
use crate::sdp::{Problem, Settings};
use crate::{Flaw, Stop};

/// By how much each matrix is kept definite, so that the solver's errors leave it so.
const MARGIN: f64 = 1e-5;
const FIRST_RATE: f64 = 0.4;
const RATE_STEP: f64 = 2.0;

/// A barrier that lowers δ and its δ, if one is found, and why the search for a better one stopped.
/// `work_limit` is in estimated seconds.
pub(super) fn lower(
    pair: &Pair,
    region: &Region,
    gap: Gap,
    deadline: Deadline,
    work_limit: f64,
) -> (Option<(Refinement, f64)>, Stop) {
    // The bound is rarely near the witness, and the solver does best with a level near 1.
    let unit = (3.0 * gap.witnessed).clamp(1e-6 * gap.delta, gap.delta);
    let system = match System::new(pair, region, unit) {
        Ok(system) => system,
        Err(Flaw::TooMuchWork(_)) => return (None, Stop::TooLarge),
        Err(_) => return (None, Stop::Stalled),
    };
    let (mut stop, mut remaining_work) = (Stop::Stalled, work_limit);
    let best = tune(gap.goal, |rate| {
        let inequalities = system.inequalities(rate);
        let cost = seconds(&inequalities);
        remaining_work -= cost;
        let is_affordable = remaining_work >= 0.0 && deadline.has_seconds(cost);
        let values = is_affordable.then(|| solve(&inequalities, deadline)).flatten();
        if !is_affordable || deadline.has_passed() {
            stop = Stop::Budget;
        }
        let barrier = Quadratic { unit, rate, values: values? };
        distance(pair, region, &barrier).ok().map(|delta| (barrier, delta))
    });
    let best = best.filter(|best| best.1 < gap.delta);
    (best.map(|(barrier, delta)| (Refinement::Lmi(barrier), delta)), stop)
}

/// The best of the barriers that `attempt` finds at various rates.
fn tune(
    goal: f64,
    mut attempt: impl FnMut(f64) -> Option<(Quadratic, f64)>,
) -> Option<(Quadratic, f64)> {
    // A rate above the networks' own is infeasible, so the first success is near the best.
    let mut best = [1.0, 0.25, 0.04].into_iter().find_map(|share| attempt(share * FIRST_RATE))?;
    let first = best.0.rate;
    for factor in [RATE_STEP, RATE_STEP.recip()] {
        while best.1 > goal
            && (factor > 1.0 || best.0.rate <= first)
            && let Some(better) =
                attempt(best.0.rate * factor).filter(|found| found.1 < 0.99 * best.1)
        {
            best = better;
        }
    }
    Some(best)
}

/// Roughly how long [`solve`] takes.
fn seconds(Inequalities { sizes, unknowns, .. }: &Inequalities) -> f64 {
    let (rows, size) = (unknowns.len() as f64, sizes[2] as f64);
    4e-10 * rows * (rows + size) * (rows + 10.0 * size)
}

/// The unknowns with the least level. They are the multipliers of the programme that is posed.
fn solve(inequalities: &Inequalities, deadline: Deadline) -> Option<Vec<f64>> {
    let Inequalities { sizes, fixed, unknowns, first_multiplier } = inequalities;
    let mut problem = Problem::new();
    let blocks = sizes.map(|size| problem.add_psd_block(size));
    let terms = |forms: &[Form; 3], sign: f64| -> Vec<_> {
        let all = blocks.iter().zip(forms).flat_map(|(block, form)| {
            form.iter()
                .map(move |&(i, j, coefficient)| (block.entry(i, j), sign * coefficient.centre()))
        });
        // Negligible terms mislead the solver's scaling. The margin covers them.
        all.filter(|term| term.1.abs() > 1e-12).collect()
    };
    let mut constraints = Vec::new();
    for (k, forms) in unknowns.iter().enumerate() {
        let mut row = terms(forms, -1.0);
        row.extend((k >= *first_multiplier).then(|| (problem.add_nonnegative(), -1.0)));
        constraints.push(problem.add_constraint(row, -f64::from(k == 0)));
    }
    let margins =
        blocks.iter().flat_map(|block| (0..block.size()).map(|i| (block.entry(i, i), -MARGIN)));
    problem.minimise(terms(fixed, 1.0).into_iter().chain(margins));
    let settings =
        Settings { tolerance: 1e-7, time_limit: Some(deadline.left()), ..Settings::default() };
    let solution = problem.solve(&settings).ok()?;
    let value = |(k, &constraint)| {
        let value = solution.dual(constraint);
        if k >= *first_multiplier { value.max(0.0) } else { value }
    };
    Some(constraints.iter().enumerate().map(value).collect())
}
