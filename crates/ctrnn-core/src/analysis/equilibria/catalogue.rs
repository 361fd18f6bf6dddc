//! The equilibria found so far, each once.

use std::collections::BTreeSet;

use super::Equilibrium;
use super::equations::Equations;
use super::explore::settle;
use super::isolate::simplest;
use crate::analysis::Deadline;
use crate::interval::Interval;

/// The most neurons times equilibria that are kept, which is about 2 GB.
const MOST_NUMBERS: usize = 1 << 25;

pub(super) struct Catalogue<'a> {
    equations: &'a Equations<'a>,
    deadline: Deadline,
    proved: Boxes,
    /// What is known of each proved one.
    described: Vec<Equilibrium>,
    /// Clusters of boxes that could be neither emptied nor isolated, with their best points.
    doubtful: Vec<(Vec<Interval>, Option<Equilibrium>)>,
    /// Points that solve the equations but resist proof. The search will cover them in the end.
    unproved: Vec<Equilibrium>,
    is_certain: bool,
}

impl<'a> Catalogue<'a> {
    pub fn new(equations: &'a Equations<'a>, deadline: Deadline) -> Self {
        let (proved, described, doubtful, unproved) = Default::default();
        Self { equations, deadline, proved, described, doubtful, unproved, is_certain: true }
    }

    pub fn len(&self) -> usize {
        self.described.len() + self.doubtful.len() + self.unproved.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() * self.equations.neurons() > MOST_NUMBERS
    }

    /// Whether the entries are proved to be distinct equilibria, and to be all that were added.
    pub fn is_certain(&self) -> bool {
        self.is_certain && self.doubtful.is_empty()
    }

    /// Whether a state is, to all appearances, in the catalogue already.
    pub fn has(&self, state: &[f64]) -> bool {
        self.proved.meeting(&around(state, 1e-9)).next().is_some()
    }

    /// Adds a box that holds exactly one equilibrium. Disjoint boxes hold different ones; boxes
    /// that meet hold the same one only if their hull is proved to hold no second.
    pub fn add_proved(&mut self, enclosure: Vec<Interval>) {
        let is_same = |known: &[Interval]| {
            known == enclosure
                || self.equations.isolate(&hull(known, &enclosure), self.deadline).is_some()
        };
        if self.proved.meeting(&enclosure).next().is_some() {
            self.is_certain &= self.proved.meeting(&enclosure).any(is_same);
        } else {
            let state = enclosure.iter().map(|&states| simplest(states)).collect();
            self.described.push(self.equations.describe(state, &enclosure, true, self.deadline));
            self.proved.insert(enclosure);
        }
    }

    /// Adds a box that may hold any number of equilibria, and merges it with those beside it.
    pub fn add_doubtful(&mut self, mut cluster: Vec<Interval>) {
        let mut best = None;
        while let Some(index) =
            self.doubtful.iter().position(|(other, _)| are_close(other, &cluster))
        {
            let (other, point) = self.doubtful.swap_remove(index);
            (cluster, best) = (hull(&cluster, &other), best.or(point));
        }
        let core = |states: &Interval| Interval::symmetric(0.05 * states.width()) + states.centre();
        let centre = cluster.iter().map(|states| simplest(core(states))).collect();
        let state = settle(self.equations, centre, self.deadline)
            .filter(|state| are_close(&cluster, &around(state, 0.0)))
            .or(best.map(|best| best.state.to_vec()));
        let point =
            state.map(|state| self.equations.describe(state, &cluster, false, self.deadline));
        self.doubtful.push((cluster, point));
    }

    /// Adds a point that solves the equations to within rounding.
    pub fn add_unproved(&mut self, state: Vec<f64>) {
        let region = around(&state, 1e-4);
        if !self.unproved.iter().any(|known| holds(&region, known)) {
            let point = around(&state, 1e-12);
            let described = self.equations.describe(state, &point, false, self.deadline);
            self.unproved.push(Equilibrium { radius: f64::INFINITY, ..described });
        }
    }

    pub fn has_proved(&self) -> bool {
        !self.described.is_empty()
    }

    /// Whether every doubtful cluster has a point in the list.
    pub fn lists_every_doubt(&self) -> bool {
        self.is_certain && self.doubtful.iter().all(|(_, point)| point.is_some())
    }

    /// The list. Unproved points add nothing to a search that `has_covered` every state.
    pub fn into_equilibria(mut self, has_covered: bool) -> Vec<Equilibrium> {
        let mut unproved = std::mem::take(&mut self.unproved);
        unproved.retain(|point| {
            let (state, mut clusters) = (point.state.to_vec(), self.doubtful.iter());
            !has_covered
                && !self.has(&state)
                && !clusters.any(|(cluster, _)| are_close(cluster, &around(&state, 0.0)))
        });
        let mut equilibria = self.described;
        // A cluster around a proved equilibrium is its blur, not another one.
        let is_new = |cluster: &[Interval]| {
            cluster.iter().any(|states| states.width() > 1e-6 * (1.0 + states.magnitude()))
                || self.proved.meeting(cluster).next().is_none()
        };
        let doubtful = self.doubtful.into_iter().filter(|(cluster, _)| is_new(cluster));
        equilibria.extend(doubtful.filter_map(|(_, point)| point).chain(unproved));
        // Coordinates that differ only by rounding leave the order to the next one.
        let key = |equilibrium: &Equilibrium| -> Vec<i64> {
            equilibrium.state.iter().map(|&y| ordered(f64::from(y as f32))).collect()
        };
        equilibria.sort_by_cached_key(key);
        equilibria
    }
}

fn around(state: &[f64], fraction: f64) -> Vec<Interval> {
    state.iter().map(|&y| Interval::symmetric(fraction * (1.0 + y.abs())) + y).collect()
}

fn holds(region: &[Interval], equilibrium: &Equilibrium) -> bool {
    region.iter().zip(&equilibrium.state).all(|(states, &y)| states.contains(y.into()))
}

fn hull(a: &[Interval], b: &[Interval]) -> Vec<Interval> {
    a.iter().zip(b).map(|(a, &b)| a.hull(b)).collect()
}

/// Whether the gap between two boxes is within the blur of a degenerate equilibrium.
fn are_close(a: &[Interval], b: &[Interval]) -> bool {
    a.iter().zip(b).all(|(a, b)| {
        let blur = 1e-7 * (1.0 + a.magnitude());
        let slack = blur + (4.0 * (a.width() + b.width())).min(1e3 * blur);
        a.lo.max(b.lo) - a.hi.min(b.hi) <= slack
    })
}

/// An integer that sorts as the number does.
fn ordered(value: f64) -> i64 {
    let size = value.abs().to_bits() as i64;
    if value < 0.0 { -size } else { size }
}

/// Boxes, indexed by their shadows on a line so that neighbours are found quickly.
#[derive(Default)]
struct Boxes {
    boxes: Vec<Vec<Interval>>,
    by_lower_end: BTreeSet<(i64, usize)>,
    widest: f64,
}

impl Boxes {
    fn shadow(states: &[Interval]) -> Interval {
        // Irregular weights keep the corners of a lattice of equilibria apart.
        states.iter().zip(1..).map(|(&states, k)| states * (0.1 * f64::from(k).sin())).sum()
    }

    fn insert(&mut self, states: Vec<Interval>) {
        let shadow = Self::shadow(&states);
        self.widest = self.widest.max(shadow.width().next_up());
        self.by_lower_end.insert((ordered(shadow.lo), self.boxes.len()));
        self.boxes.push(states);
    }

    fn meeting(&self, states: &[Interval]) -> impl Iterator<Item = &[Interval]> {
        let reach = Self::shadow(states) - Interval::new(0.0, self.widest);
        let near =
            self.by_lower_end.range((ordered(reach.lo), 0)..=(ordered(reach.hi), usize::MAX));
        near.map(|&(_, index)| &self.boxes[index][..])
            .filter(move |known| known.iter().zip(states).all(|(a, &b)| a.intersect(b).is_some()))
    }
}
