//! Tubes: sets that are carried along the flow and hold every trajectory. `docs/tubes.md` has the
//! proof.

pub(crate) mod flow;
pub(crate) mod outputs;
pub(crate) mod slice;
pub(crate) mod step;

mod distance;
mod exponential;
mod line;
mod sector;
mod spread;

use ctrnn_core::interval::Interval;
use rayon::prelude::*;

use super::boxes::Region;
use super::parts::cover;
use super::timeline::Timeline;
use crate::Flaw;
use crate::model::Pair;
use crate::proof::{Leg, Trap, Tube};
use flow::Flow;
use slice::Slice;
use step::Front;

/// The most neurons in both networks together, and the most inputs.
pub(crate) const MAX_DIMENSION: usize = 400;
pub(crate) const MAX_GENERATORS: usize = 4000;
/// Of [`work`]: some minutes of checking.
pub(crate) const MAX_WORK: f64 = 2e12;

pub(crate) fn admits(pair: &Pair) -> bool {
    pair.a.len() + pair.b.len() <= MAX_DIMENSION && pair.inputs.len() <= MAX_DIMENSION
}

/// About how many multiplications a leg of so many steps takes, with a fixed cost for each step.
pub(crate) fn work(flow: &Flow, steps: usize) -> f64 {
    let n = flow.dimension() as f64 + 8.0;
    let rows = 30.0 * n + 2.0 * flow.generators as f64 + flow.pair.inputs.len() as f64;
    (steps + 1) as f64 * (n * n * rows + 2e5)
}

/// Bounds on the distance over time, while the trajectories stay in the region.
pub(crate) fn timeline(
    pair: &Pair,
    region: &Region,
    tube: &Tube,
    cells: usize,
) -> Result<Timeline, Flaw> {
    if !admits(pair) || tube.generators > MAX_GENERATORS {
        return Err(Flaw::TooMuchWork("a tube of so many neurons or generators"));
    }
    let (flow, legs) =
        (Flow::new(pair, region, tube.generators), cover(pair.free_starts(), &tube.parts)?);
    let of_legs = legs.iter().map(|(_, leg)| work(&flow, leg.steps.len()));
    let of_walls = 300.0 * (pair.size() * cells) as f64;
    let of_traps = tube.traps.iter().map(|trap| of_walls + work(&flow, trap.steps.len()));
    if of_legs.chain(of_traps).sum::<f64>() > MAX_WORK {
        return Err(Flaw::TooMuchWork("the tube"));
    }
    // The first flaw in the proof's order is the one reported, on any number of threads.
    let traps: Vec<_> = tube.traps.par_iter().map(|trap| Held::new(&flow, trap, cells)).collect();
    let traps = traps.into_iter().collect::<Result<Vec<_>, _>>()?;
    let check = |(starts, leg): &(Vec<Interval>, &Leg)| {
        let (mut timeline, front) = follow(&flow, Slice::of_starts(&flow, starts), &leg.steps)?;
        match leg.trap {
            None if front.time.lo >= pair.horizon => {}
            None => return Err(Flaw::Escape("it ends before the horizon")),
            Some(index) => {
                let trap = traps.get(index).filter(|trap| trap.contains(&front.bounds(&flow)));
                timeline
                    .change(front.time, trap.ok_or(Flaw::Escape("it misses its trap"))?.distance);
            }
        }
        Ok(timeline)
    };
    // Merging in a balanced tree keeps one long leg from being copied for each of the others.
    let higher = |left: Result<Timeline, Flaw>, right: Result<_, _>| Ok(left?.max(&right?));
    legs.par_iter()
        .with_max_len(1)
        .map(check)
        .reduce_with(higher)
        .ok_or(Flaw::Malformed("the list of parts"))?
}

/// Takes the steps, of which there must be one at least: they are what bounds the distance.
fn follow(flow: &Flow, slice: Slice, steps: &[f64]) -> Result<(Timeline, Front), Flaw> {
    if steps.is_empty() || !steps.iter().all(|step| step.is_normal() && *step > 0.0) {
        return Err(Flaw::Malformed("a tube's list of steps"));
    }
    let mut front = Front::new(flow, slice).ok_or(Flaw::Escape("its first set is too large"))?;
    let mut timeline = Timeline::default();
    for &duration in steps {
        let step = front.step(flow, duration).ok_or(Flaw::Escape("a step is too long"))?;
        timeline.change(front.time, step.distance);
        front = step.front;
    }
    Ok((timeline, front))
}

/// A box, and a bound on the distance from any moment at which a trajectory is in it.
pub(crate) struct Held {
    pub bounds: Vec<Interval>,
    pub distance: f64,
}

impl Held {
    /// A tube from the whole box that comes back into it can be run again from there, for ever.
    pub fn new(flow: &Flow, trap: &Trap, cells: usize) -> Result<Self, Flaw> {
        let bounds: Vec<_> = trap.bounds.iter().map(|&[lo, hi]| Interval::new(lo, hi)).collect();
        let expected = if trap.steps.is_empty() { flow.limits.len() } else { flow.dimension() };
        if bounds.len() != expected || !bounds.iter().all(|bound| bound.is_finite()) {
            return Err(Flaw::Malformed("a trap"));
        }
        let mut held = Self { bounds, distance: 0.0 };
        let holds;
        (holds, held.distance) = if trap.steps.is_empty() {
            let region = flow.unflatten(&held.bounds);
            let leak = region.leak(flow.pair, Some(&region), f64::INFINITY, cells);
            (leak.is_none(), region.distance(flow.pair, cells))
        } else {
            let (timeline, front) = follow(flow, Slice::of_box(flow, &held.bounds), &trap.steps)?;
            (held.contains(&front.bounds(flow)), timeline.most())
        };
        holds.then_some(held).ok_or(Flaw::Escape("a trap leaks"))
    }

    pub fn contains(&self, bounds: &[Interval]) -> bool {
        self.bounds.iter().zip(bounds).all(|(mine, &theirs)| mine.contains(theirs))
    }
}
