//! Finding tubes, for one box of starts at a time.

mod blame;
mod pace;
mod run;
mod traps;

use std::sync::Arc;

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;

use super::splitting::SECONDS_PER_UNIT_WORK;
use super::{Attempt, Follower, Gap};
use crate::check::boxes::Region;
use crate::check::tube::flow::Flow;
use crate::check::tube::{MAX_GENERATORS, MAX_WORK, admits, work};
use crate::model::Pair;
use crate::proof::{Leg, Method, Part, Tube};
use run::Run;
use traps::Found;

/// The most steps in one leg.
const MAX_STEPS: usize = 100_000;
/// Up to this dimension a zonotope is affordable, and tighter than ellipsoids.
const ZONOTOPE_DIMENSION: usize = 64;
/// Its generators for each dimension.
const ORDER: usize = 25;

pub(super) struct Tubes<'a> {
    flow: Flow<'a>,
    cells: usize,
    /// The steps of one attempt, with those of its traps, that the question's work limit allows.
    max_attempt_steps: usize,
    /// Those that legs can share.
    traps: Vec<Arc<Found>>,
}

/// A leg's steps, and its trap.
type Course = (Vec<f64>, Option<Arc<Found>>);

impl<'a> Tubes<'a> {
    /// Nothing if the networks are too large, or the method is no tube. `work_limit` is in
    /// estimated seconds.
    pub fn new(
        pair: &'a Pair,
        region: &Region,
        cells: usize,
        method: Option<Method>,
        work_limit: f64,
    ) -> Option<Self> {
        let n = pair.a.len() + pair.b.len();
        let usual = if n <= ZONOTOPE_DIMENSION { Method::Zonotope } else { Method::Ellipsoid };
        let generators = match method.unwrap_or(usual) {
            Method::Zonotope => (ORDER * n).min(MAX_GENERATORS),
            Method::Ellipsoid => 0,
            _ => return None,
        };
        let flow = admits(pair).then(|| Flow::new(pair, region, generators))?;
        let step_seconds = work(&flow, 0) / MAX_WORK * SECONDS_PER_UNIT_WORK;
        let max_attempt_steps = (work_limit / step_seconds) as usize;
        Some(Self { flow, cells, max_attempt_steps, traps: Vec::new() })
    }

    /// The proof, with the traps that these parts use.
    pub fn tube(&self, parts: Vec<Part<Course>>) -> Tube {
        let mut traps = Vec::<Arc<Found>>::new();
        let mut number = |found: Arc<Found>| {
            traps.iter().position(|known| Arc::ptr_eq(known, &found)).unwrap_or_else(|| {
                traps.push(found);
                traps.len() - 1
            })
        };
        let write = |part: Part<Course>| match part {
            Part::Halves(along) => Part::Halves(along),
            Part::Whole((steps, trap)) => Part::Whole(Leg { steps, trap: trap.map(&mut number) }),
        };
        let parts = parts.into_iter().map(write).collect();
        let traps = traps.iter().map(|found| found.trap.clone()).collect();
        Tube { generators: self.flow.generators, parts, traps }
    }
}

impl Follower for Tubes<'_> {
    type Leg = Course;

    fn starts(&self) -> Vec<Interval> {
        self.flow.pair.free_starts()
    }

    fn follow(
        &self,
        starts: &[Interval],
        pace: f64,
        gap: Gap,
        deadline: Deadline,
    ) -> Attempt<Course> {
        let mut run = Run::new(self, starts.len(), pace, gap, deadline);
        let course = run.follow(starts);
        let share = |steps| work(&self.flow, steps) / MAX_WORK;
        Attempt {
            was_lost: run.has_retreated,
            widest: run.at_peak.widest(run.bound - gap.witnessed),
            lead: run.at_peak.lead(starts),
            work: share(course.as_ref().map_or(0, |course| course.0.len()) + run.trap_steps),
            spent: share(run.spent),
            found: course.map(|course| (run.bound, course)),
        }
    }

    fn learn(&mut self, (_, trap): &Course) {
        let is_new =
            |found: &&Arc<Found>| !self.traps.iter().any(|known| Arc::ptr_eq(known, found));
        let new = trap.as_ref().filter(is_new).cloned();
        self.traps.extend(new);
    }
}
