//! Spending more on whichever part of the starts has the largest bound: shorter steps, or halves.

use std::collections::BinaryHeap;
use std::time::Instant;

use ctrnn_core::Deadline;
use rayon::prelude::*;

use super::node::Node;
use super::{Follower, Gap, Pursuit};
use crate::Stop;
use crate::check::parts::MAX_PARTS;
use crate::proof::Part;

/// The most jobs in a round. It does not depend on the threads, so neither does δ.
const MAX_ROUND: usize = 32;
/// Progress is judged after so many attempts, and then after each fourfold increase.
const FIRST_MILESTONE: usize = 32;
/// The estimated seconds for an `Attempt::spent` of 1, which is the checker's limit on work.
pub(super) const SECONDS_PER_UNIT_WORK: f64 = 200.0;

/// A search that can be left and taken up again.
pub(crate) struct Splitting<F: Follower> {
    pub follower: F,
    nodes: Vec<Node<F::Leg>>,
    /// The nodes that are not halved, by the bits of their bounds, which sort as the bounds do.
    leaves: BinaryHeap<(u64, usize)>,
    /// The leaves' work, all that was spent, and the seconds that that took.
    work: f64,
    spent: f64,
    seconds: f64,
    /// No round begins once `spent` exceeds this.
    max_spent: f64,
    attempts: usize,
    /// When progress is judged next, and the last [`shortfall`](Self::shortfall).
    milestone: (usize, [f64; 2]),
}

impl<F: Follower> Splitting<F> {
    /// `work_limit` is in estimated seconds.
    pub fn new(follower: F, work_limit: f64) -> Self {
        let nodes = vec![Node::root(follower.starts())];
        let leaves = [(f64::INFINITY.to_bits(), 0)].into();
        Self {
            follower,
            nodes,
            leaves,
            work: 0.0,
            spent: 0.0,
            seconds: 0.0,
            max_spent: work_limit / SECONDS_PER_UNIT_WORK,
            attempts: 0,
            milestone: (FIRST_MILESTONE, [f64::INFINITY; 2]),
        }
    }

    /// The best so far for the whole start set; infinite if there is none that the checker would take.
    pub fn bound(&self) -> f64 {
        let worst = self.leaves.peek().filter(|_| self.work < 0.9);
        worst.map_or(f64::INFINITY, |leaf| f64::from_bits(leaf.0))
    }

    /// About how long the checker will take, which follows every part once more.
    pub fn checking_seconds(&self) -> f64 {
        1.2 * self.seconds * self.work / self.spent.max(f64::MIN_POSITIVE)
    }

    /// Works until there is a reason to stop, or until a round ends after `pause`.
    pub fn advance(
        &mut self,
        pursuit: &mut Pursuit,
        pause: Deadline,
        deadline: Deadline,
    ) -> Option<Stop> {
        while self.bound() > pursuit.gap().goal {
            let lead = self.leaves.peek().and_then(|leaf| self.nodes[leaf.1].attempt.lead.take());
            if let Some(lead) = lead {
                pursuit.follow(lead);
            } else if pause.has_passed() {
                return None;
            } else if let Some(stop) = self.round(pursuit.gap(), deadline) {
                return Some(stop);
            }
        }
        Some(Stop::WithinTolerance)
    }

    /// Follows the worst parts once more, and tells if there is a reason to stop.
    pub fn round(&mut self, gap: Gap, deadline: Deadline) -> Option<Stop> {
        // The round's own parts will have to be checked too.
        let deadline = deadline.minus(self.checking_seconds()).share(0.55);
        if deadline.has_passed() || self.spent > self.max_spent {
            return Some(Stop::Budget);
        }
        let jobs = self.plan(gap);
        if jobs.is_empty() {
            return Some(Stop::Stalled);
        }
        self.run(&jobs, gap, deadline);
        deadline.has_passed().then_some(Stop::Budget)
    }

    /// How far the bound is above the witness, and the share of the starts that has no bound.
    fn shortfall(&self, gap: Gap) -> [f64; 2] {
        let leaves = self.leaves.iter().map(|leaf| &self.nodes[leaf.1]);
        let lost = leaves.filter(|node| node.inherited >= gap.delta);
        let share = lost.map(|node| 0.5_f64.powi(node.depth)).sum();
        [self.bound().min(gap.delta) - gap.witnessed, share]
    }

    /// The nodes to follow next. None if more work would not pay, or could not be checked.
    fn plan(&mut self, gap: Gap) -> Vec<usize> {
        if self.attempts >= self.milestone.0 {
            let (now, before) = (self.shortfall(gap), self.milestone.1);
            if now[0] >= 0.97 * before[0] && now[1] >= 0.9 * before[1] {
                return Vec::new();
            }
            self.milestone = (4 * self.attempts, now);
        }
        let is_full = self.work > 0.25 || self.nodes.len() + 2 * MAX_ROUND > MAX_PARTS;
        let most = if is_full { 0 } else { (self.leaves.len() / 8).clamp(2, MAX_ROUND) };
        let least = gap.goal + 0.5 * (self.bound().min(gap.delta) - gap.goal);
        let mut jobs = Vec::new();
        while let Some(&(_, index)) = self.leaves.peek().filter(|_| jobs.len() < most) {
            let first = self.nodes.len();
            let node = &mut self.nodes[index];
            match node.attempt.widest {
                _ if node.inherited <= least || node.is_exhausted() => break,
                Some(along) => {
                    let halves = node.halve(along, first);
                    self.nodes.extend(halves);
                    jobs.extend([first, first + 1]);
                }
                None => {
                    node.slow_down();
                    jobs.push(index);
                }
            }
            self.work -= self.nodes[index].attempt.work;
            self.leaves.pop();
        }
        jobs
    }

    fn run(&mut self, jobs: &[usize], gap: Gap, deadline: Deadline) {
        let begun = Instant::now();
        let follow = |&index: &usize| {
            let Node { starts, pace, inherited, .. } = &self.nodes[index];
            // A part may come out somewhat worse than the whole, and still show what to do next.
            let useful = gap.delta.min(gap.goal + 3.0 * (inherited - gap.goal));
            let delta = useful.max(1.2 * gap.goal);
            self.follower.follow(starts, *pace, Gap { delta, ..gap }, deadline)
        };
        let attempts: Vec<_> = jobs.par_iter().map(follow).collect();
        for (&index, attempt) in jobs.iter().zip(attempts) {
            attempt.found.iter().for_each(|found| self.follower.learn(&found.1));
            let node = &mut self.nodes[index];
            node.record(attempt, gap);
            self.work += node.attempt.work;
            self.spent += node.attempt.spent;
            self.leaves.push((node.inherited.to_bits(), index));
        }
        self.attempts += jobs.len();
        self.seconds += begun.elapsed().as_secs_f64();
    }

    /// The fewest parts that give the [`bound`](Self::bound), which must be finite.
    pub fn take_parts(&mut self) -> Vec<Part<F::Leg>> {
        let (bound, mut open, mut parts) = (self.bound(), vec![0], Vec::new());
        while let Some(index) = open.pop() {
            let node = &mut self.nodes[index];
            if let Some((along, first)) = node.halves.filter(|_| node.bound() > bound) {
                parts.push(Part::Halves(along));
                open.extend([first + 1, first]);
            } else {
                parts.extend(node.attempt.found.take().map(|found| Part::Whole(found.1)));
            }
        }
        parts
    }
}
