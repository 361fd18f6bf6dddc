//! Finding the boxes of a proof.

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;

use super::faces::Confinement;
use crate::Error;
use crate::check::boxes::Region;
use crate::check::field::{Differences, Field, States};
use crate::check::{self, contraction};
use crate::model::Pair;
use crate::proof::{Boxes, Proof, Stage};

/// Seconds for one weight's share of an interval product, and for one step of a matrix product.
const INTERVAL_COST: f64 = 3e-8;
const MATRIX_COST: f64 = 1e-9;

/// A proof by boxes alone, with the δ that the checker gives it and the last box.
pub(crate) struct Confined {
    pub proof: Proof,
    pub delta: f64,
    pub region: Region,
    /// Whether the deadline left no search undone.
    pub finished: bool,
}

pub(crate) fn confine(pair: &Pair, deadline: Deadline) -> Result<Confined, Error> {
    let cells = (128 / pair.shared()).clamp(1, 64);
    let mut best =
        in_stages(pair, &[None], cells, f64::INFINITY, deadline)?.ok_or(Error::Overflow)?;
    let pass = INTERVAL_COST * (pair.size() * cells) as f64;

    // Boxes that only grow have forgotten the horizon after a few dozen time constants.
    let stages = (deadline.left().as_secs_f64() / (50.0 * pass)).min(32.0) as u32;
    if pair.horizon < 30.0 * pair.slowest_tau() && stages > 0 && best.delta > 0.0 {
        let until = |k| Some(pair.horizon * (f64::from(k) / f64::from(stages)));
        let times: Vec<_> = (1..=stages).map(until).collect();
        let staged = in_stages(pair, &times, cells.min(16), best.delta, deadline)?;
        best = staged.unwrap_or(best);
    }

    let shared = pair.shared();
    let cost = 3.0 * pass + MATRIX_COST * (shared as f64).powi(3);
    let applies = shared <= contraction::MAX_NEURONS && best.delta > 0.0;
    let is_affordable = deadline.has_seconds(cost);
    if applies
        && is_affordable
        && let Ok(delta) = contraction::distance(pair, &best.region, best.proof.boxes.cells)
        && delta < best.delta
    {
        best.proof.boxes.contracting = true;
        best.delta = check::delta(pair, &best.proof)?;
    }
    best.finished = (is_affordable || !applies) && !deadline.has_passed();
    Ok(best)
}

/// Boxes that hold until each of these times, unless their δ reaches `useless`.
fn in_stages(
    pair: &Pair,
    times: &[Option<f64>],
    cells: usize,
    useless: f64,
    deadline: Deadline,
) -> Result<Option<Confined>, Error> {
    let (of_a, of_b) = (States::new(&pair.a, &pair.inputs), States::new(&pair.b, &pair.inputs));
    let difference = (0..pair.shared()).map(|i| pair.start_difference(i)).collect();
    let mut region = Region { a: of_a.start(), b: of_b.start(), difference };
    let mut stages = Vec::new();
    let mut time = 0.0;
    for &until in times {
        let end = until.unwrap_or(f64::INFINITY);
        let duration = (Interval::point(end) - time).hi;
        let solve = |field: &dyn Field, from: &[Interval], deadline| {
            let is_finite = field.limits().iter().all(|limit| limit.is_finite());
            is_finite
                .then(|| Confinement { field, from, duration, deadline }.solve())
                .ok_or(Error::Overflow)
        };
        let a = solve(&of_a, &region.a, deadline.share(0.15))?;
        let b = solve(&of_b, &region.b, deadline.share(0.2))?;
        let differences = Differences::new(pair, &a, &b, cells);
        let difference = solve(&differences, &region.difference, deadline.share(0.5))?;
        let write = |bounds: &[Interval]| bounds.iter().map(|bound| [bound.lo, bound.hi]).collect();
        stages.push(Stage { until, a: write(&a), b: write(&b), difference: write(&difference) });
        (region, time) = (Region { a, b, difference }, end);
        if pair.as_observed(region.distance(pair, cells)) >= useless {
            return Ok(None);
        }
    }
    let proof = Proof {
        boxes: Boxes { stages, cells, contracting: false },
        refinement: None,
        reduction: None,
    };
    Ok(Some(Confined { delta: check::delta(pair, &proof)?, proof, region, finished: true }))
}
