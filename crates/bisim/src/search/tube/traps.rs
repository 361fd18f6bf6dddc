//! Finding boxes in which a tube can end.

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;
use faer::linalg::solvers::Solve;
use faer::{Col, Mat};

use super::pace::Pacer;
use crate::check::field::{Differences, Field, States};
use crate::check::tube::Held;
use crate::check::tube::flow::{Flow, flatten};
use crate::check::tube::slice::Slice;
use crate::check::tube::step::{Front, Step};
use crate::proof::Trap;
use crate::search::faces::Confinement;

/// A trap, and what the checker makes of it.
pub(in crate::search) struct Found {
    pub trap: Trap,
    pub held: Held,
}

/// A box around the step's end, `now`, and the equilibrium of its linear equations.
pub(super) fn around_rest(
    flow: &Flow,
    step: &Step,
    now: &[Interval],
    margin: f64,
) -> Option<Vec<Interval>> {
    let (n, linear) = (flow.dimension(), &step.linear);
    let factors = Mat::from_fn(n, n, |i, k| linear.matrix[k][i]).partial_piv_lu();
    let way = factors.solve(Col::from_fn(n, |i| -linear.drift[i]));
    let rest: Vec<_> = (0..n).map(|i| linear.centre[i] + way[i]).collect();
    let mut radii: Vec<_> = (0..n).map(|i| (now[i] - rest[i]).magnitude()).collect();
    // A side that is much thinner than the others would take long to be met again.
    let (states, differences) = radii.split_at_mut(flow.states());
    for block in [states, differences] {
        let least = 0.02 * block.iter().sum::<f64>() / block.len() as f64;
        block.iter_mut().for_each(|radius| *radius = radius.max(least));
    }
    let side = |(&rest, radius): (&f64, f64)| Interval::symmetric(radius * margin) + rest;
    let bounds: Vec<_> = rest.iter().zip(radii).map(side).collect();
    bounds.iter().all(|bound| bound.is_finite()).then_some(bounds)
}

/// Where the search for a way back gives up.
pub(super) struct Limits {
    pub distance: f64,
    pub time: f64,
    pub deadline: Deadline,
}

/// A tube from the box back into it. Its steps are added to `spent`.
pub(super) fn returning(
    flow: &Flow,
    bounds: Vec<Interval>,
    pace: f64,
    limits: Limits,
    spent: &mut usize,
) -> Option<Found> {
    let mut front = Front::new(flow, Slice::of_box(flow, &bounds))?;
    let size = |front: &Front| front.radii.iter().sum::<f64>();
    let (mut held, largest) = (Held { bounds, distance: 0.0 }, 30.0 * size(&front));
    let (mut pacer, mut steps) = (Pacer::new(flow, pace), Vec::new());
    while steps.is_empty() || !held.contains(&front.bounds(flow)) {
        let (step, _) = pacer.step(flow, &front)?;
        steps.push(step.linear.duration);
        *spent += 1;
        (held.distance, front) = (held.distance.max(step.distance), step.front);
        let is_late =
            front.time.lo >= limits.time.min(flow.pair.horizon) || steps.len() > super::MAX_STEPS;
        if is_late
            || held.distance > limits.distance
            || size(&front) > largest
            || limits.deadline.has_passed()
        {
            return None;
        }
    }
    Some(Found { trap: Trap { bounds: written(&held.bounds), steps }, held })
}

/// The least box around these bounds across whose faces nothing flows out. Unlike a tube, it can
/// hold several attractors.
pub(super) fn walled(
    flow: &Flow,
    bounds: &[Interval],
    cells: usize,
    deadline: Deadline,
) -> Option<Found> {
    let (pair, mut region) = (flow.pair, flow.unflatten(bounds));
    let solve = |field: &dyn Field, from: &[Interval]| {
        Confinement { field, from, duration: f64::INFINITY, deadline }.solve()
    };
    region.a = solve(&States::new(&pair.a, &pair.inputs), &region.a);
    region.b = solve(&States::new(&pair.b, &pair.inputs), &region.b);
    let differences = Differences::new(pair, &region.a, &region.b, cells.min(4));
    region.difference = solve(&differences, &region.difference);
    let trap = Trap { bounds: written(&flatten(&region)), steps: Vec::new() };
    Some(Found { held: Held::new(flow, &trap, cells).ok()?, trap })
}

fn written(bounds: &[Interval]) -> Vec<[f64; 2]> {
    bounds.iter().map(|bound| [bound.lo, bound.hi]).collect()
}
