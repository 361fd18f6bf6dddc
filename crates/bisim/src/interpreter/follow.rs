//! Choosing how far to follow one tube before its last, long step.

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;

use crate::check::interpreter::parts::{MAX_WORK, work};
use crate::check::interpreter::{Reduced, Tube};
use crate::proof::Stride;
use crate::search::{Attempt, Follower, Gap};
use crate::witness::Lead;

const FIRST_PACE: f64 = 0.1;
/// Tubes that end this far above the best bound so far show no sign of getting below it.
const HOPELESS: f64 = 1e3;
/// A tube takes at most this many steps, divided by its pace.
const STEPS: f64 = 200.0;
/// After this many of the slowest time constant, what has not settled will not.
const PATIENCE: f64 = 60.0;

/// Interval tubes around an interpreter and its target.
pub(super) struct IntervalTubes<'a>(pub &'a Reduced);

impl Follower for IntervalTubes<'_> {
    type Leg = Stride;

    fn starts(&self) -> Vec<Interval> {
        self.0.starts()
    }

    fn follow(
        &self,
        starts: &[Interval],
        pace: f64,
        gap: Gap,
        deadline: Deadline,
    ) -> Attempt<Stride> {
        let (reduced, pace) = (self.0, FIRST_PACE * pace);
        let followed = follow(reduced, starts, pace, HOPELESS * gap.delta, deadline);
        let followed = followed.filter(|followed| followed.bound.is_finite());
        let work = work(reduced, followed.map_or(0, |followed| followed.steps)) / MAX_WORK;
        let stride = |Followed { steps, bound }| (bound, Stride { pace, steps });
        let found = followed.filter(|_| work <= 0.25).map(stride);
        // The witness knows its own span of time better than the tube does.
        let lead =
            Some(Lead { starts: starts.iter().map(|start| start.centre()).collect(), time: 0.0 });
        Attempt {
            found,
            was_lost: false,
            widest: self.widest(starts, pace),
            lead,
            work,
            spent: work,
        }
    }
}

impl IntervalTubes<'_> {
    /// The start whose range moves a sigmoid's argument most, unless the pace blurs it more.
    fn widest(&self, starts: &[Interval], pace: f64) -> Option<usize> {
        let Reduced { pair, hidden_tau, .. } = self.0;
        let states = pair.a.len() * (1 + usize::from(pair.independent));
        let width = |k: usize| {
            let neuron = &pair.a[k % pair.a.len()];
            let reach = if k < states { 1.0 } else { hidden_tau / neuron.tau };
            starts[k].width() * reach * (neuron.unit.gain * neuron.unit.steepness).abs()
        };
        let widest = (0..starts.len()).max_by(|&one, &other| width(one).total_cmp(&width(other)));
        // The more starts there are, the less halving one of them gains.
        widest.filter(|&k| width(k) >= (8.0 + 2.0 * pair.a.len() as f64) * pace)
    }
}

/// The bound that a tube gives if it is finished after so many steps.
#[derive(Clone, Copy)]
struct Followed {
    steps: u32,
    bound: f64,
}

/// Nothing, if the deadline passes. A bound above `ceiling` is of no use, and is not improved.
fn follow(
    reduced: &Reduced,
    starts: &[Interval],
    pace: f64,
    ceiling: f64,
    deadline: Deadline,
) -> Option<Followed> {
    let (horizon, tau) = (reduced.pair.horizon, reduced.pair.slowest_tau().max(reduced.hidden_tau));
    let mut tube = Tube::new(reduced, starts);
    let mut best = Followed { steps: 0, bound: f64::INFINITY };
    let (mut steps, mut peak, mut next_try) = (0, 0.0_f64, 0.25 * tau);
    while !deadline.has_passed() {
        let Ok(bound) = tube.step(pace) else { return Some(best) };
        (steps, peak) = (steps + 1, peak.max(bound));
        let is_over = tube.time >= horizon.min(PATIENCE * tau)
            || f64::from(steps) * pace >= STEPS
            || peak > best.bound.min(ceiling);
        // While the distance is at its highest, a last step can only be higher.
        if is_over || (tube.time >= next_try && (bound < peak || tube.time > 3.0 * tau)) {
            let rest = tube.finish().unwrap_or(f64::INFINITY);
            if peak.max(rest) <= best.bound {
                best = Followed { steps, bound: peak.max(rest) };
            }
            // Going on past a rest that is below the peak only sharpens the envelope.
            let enough = if tube.time < 3.0 * tau { 0.25 } else { 1.002 };
            if is_over || rest <= enough * peak {
                return Some(best);
            }
            next_try = 1.5 * tube.time;
        }
    }
    None
}
