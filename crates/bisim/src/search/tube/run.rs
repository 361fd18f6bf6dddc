//! Following one box of starts to the horizon, or into a trap.

use std::sync::Arc;

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;

use super::blame::Blame;
use super::pace::Pacer;
use super::traps::{self, Found};
use super::{Course, MAX_STEPS, Tubes};
use crate::check::tube::slice::Slice;
use crate::check::tube::step::{Front, Step};
use crate::search::Gap;

/// Walled traps are tried up to this size of pair. Beyond, boxes are of no use.
const WALLED_SIZE: usize = 64;
/// A set that reaches this far in an argument may span two attractors.
const WIDE: f64 = 1.0;
/// How often a tube that has settled tries for a trap, each time with a wider margin.
const TRIES: i32 = 4;

pub(super) struct Run<'a> {
    tubes: &'a Tubes<'a>,
    pace: f64,
    gap: Gap,
    deadline: Deadline,
    /// The largest bound so far, and the blame up to that moment.
    pub bound: f64,
    pub at_peak: Blame,
    /// All the steps that were taken, and those of a new trap.
    pub spent: usize,
    pub trap_steps: usize,
    pub has_retreated: bool,
    /// When a trap is tried next, the size of the last, and for how many tries that has not changed.
    next_try: f64,
    size: f64,
    settled: i32,
}

/// A moment at which a leg could have ended.
struct Halt {
    steps: usize,
    bounds: Vec<Interval>,
    bound: f64,
}

impl<'a> Run<'a> {
    pub fn new(tubes: &'a Tubes, starts: usize, pace: f64, gap: Gap, deadline: Deadline) -> Self {
        let (at_peak, next_try) = (Blame::new(starts), 0.5 * tubes.flow.pair.slowest_tau());
        Self {
            tubes,
            pace,
            gap,
            deadline,
            bound: 0.0,
            at_peak,
            spent: 0,
            trap_steps: 0,
            has_retreated: false,
            next_try,
            size: 0.0,
            settled: 0,
        }
    }

    pub fn follow(&mut self, starts: &[Interval]) -> Option<Course> {
        let flow = &self.tubes.flow;
        let mut front = Front::new(flow, Slice::of_starts(flow, starts))?;
        let (mut pacer, mut blame) = (Pacer::new(flow, self.pace), self.at_peak.clone());
        let (mut steps, mut halts, mut is_wide) = (Vec::new(), Vec::<Halt>::new(), false);
        // A tube that has run so far from the witness would only crawl on to no purpose.
        let ceiling = self.gap.delta.min((30.0 * self.gap.goal).max(0.2 * self.gap.delta));
        while steps.len() < MAX_STEPS && self.settled < 2 + TRIES && !self.is_over_budget() {
            let Some((step, exposures)) = pacer.step(flow, &front) else { break };
            steps.push(step.linear.duration);
            self.spent += 1;
            blame.add(flow, &step, &exposures);
            if step.distance > self.bound {
                self.bound = step.distance;
                self.at_peak.clone_from(&blame);
            }
            is_wide = exposures.iter().any(|exposure| exposure.scale * exposure.radius > WIDE);
            if self.bound >= ceiling {
                break;
            } else if step.front.time.lo >= flow.pair.horizon {
                return Some((steps, None));
            }
            let bounds = step.front.bounds(flow);
            if let Some(found) = self.known_trap(&bounds).or_else(|| self.new_trap(&step, &bounds))
            {
                self.bound = self.bound.max(found.held.distance);
                return Some((steps, Some(found)));
            }
            if steps.len() > 2 * halts.last().map_or(0, |halt| halt.steps) {
                halts.push(Halt { steps: steps.len(), bounds, bound: self.bound });
            }
            front = step.front;
        }
        let may_retreat = is_wide && flow.pair.size() <= WALLED_SIZE && !self.is_over_budget();
        may_retreat.then(|| self.retreat(steps, &halts))?
    }

    fn is_over_budget(&self) -> bool {
        self.spent >= self.tubes.max_attempt_steps || self.deadline.has_passed()
    }

    /// The most that a trap may allow. It is always a little above the bound so far, which may be
    /// the distance at rest.
    fn acceptable(&self) -> f64 {
        self.gap.goal.max(self.bound + (0.1 * (self.bound - self.gap.goal)).max(1e-5 * self.bound))
    }

    fn known_trap(&self, bounds: &[Interval]) -> Option<Arc<Found>> {
        let most = self.acceptable();
        let fits = |found: &&Arc<Found>| found.held.distance <= most && found.held.contains(bounds);
        self.tubes.traps.iter().find(fits).cloned()
    }

    /// Tries for a trap now and then. A tube that inputs keep wide will find no better one by
    /// waiting, once it has stopped changing.
    fn new_trap(&mut self, step: &Step, now: &[Interval]) -> Option<Arc<Found>> {
        let flow = &self.tubes.flow;
        let (time, slowest) = (step.front.time.lo, flow.pair.slowest_tau());
        if time < self.next_try || flow.pair.horizon - time < 4.0 * slowest {
            return None;
        }
        self.next_try = time + slowest.max(0.1 * time);
        let size: f64 = now[flow.states()..flow.dimension()].iter().map(|x| x.width()).sum();
        let is_steady = (size - std::mem::replace(&mut self.size, size)).abs() <= 0.003 * size;
        self.settled = if is_steady { self.settled + 1 } else { 0 };
        let margin = 1.0 + 0.015 * 2f64.powi(self.settled.max(1));
        let bounds = traps::around_rest(flow, step, now, margin)?;
        let most = if self.settled >= 2 { self.gap.delta } else { self.acceptable() };
        let limits = traps::Limits {
            distance: most,
            time: 2.0 * time + 10.0 * slowest,
            deadline: self.deadline,
        };
        let found = traps::returning(flow, bounds, self.pace, limits, &mut self.spent)?;
        self.trap_steps = found.trap.steps.len();
        found.held.contains(now).then(|| Arc::new(found))
    }

    /// Ends a leg that was lost at an earlier moment, in a walled trap.
    fn retreat(&mut self, mut steps: Vec<f64>, halts: &[Halt]) -> Option<Course> {
        let wall = |halt: &Halt| {
            let found =
                traps::walled(&self.tubes.flow, &halt.bounds, self.tubes.cells, self.deadline)?;
            Some((halt.bound.max(found.held.distance), halt.steps, found))
        };
        let walls = halts.iter().rev().take(2).filter_map(wall);
        let (bound, count, found) = walls.min_by(|a, b| a.0.total_cmp(&b.0))?;
        steps.truncate(count);
        (self.bound, self.has_retreated) = (bound, true);
        (bound < self.gap.delta).then(|| (steps, Some(Arc::new(found))))
    }
}
