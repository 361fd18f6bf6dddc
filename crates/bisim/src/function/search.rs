//! Confining the states, then raising the function's degree for as long as that pays.

use std::ops::Range;

use super::conditions::{
    MANY_EQUATIONS, OnCube, bound_at_starts, degree_of_derivative, has_time_for, nominal_all,
};
use super::survey::Survey;
use super::{Bisimulation, Coordinate, Envelope, Error, Proof, Search};
use crate::check::chart::Enclosed;
use crate::check::enclosure::range_on_cube;
use crate::check::joint::{Couple, Joint};
use crate::poly::Monomial;
use crate::sdp::Settings;
use crate::sos::Program;
use ctrnn_core::Deadline;

/// A narrow cube may be needed to leave out where the states escape, and a wide one to hold a level set.
const WIDENINGS: [f64; 4] = [1.5, 1.1, 2.5, 6.0];
const MAX_CONFINING_DEGREE: u32 = 10;
/// So many degrees in a row may close almost none of the gap.
const PATIENCE: u32 = 3;
const RATE_STEP: f64 = 3.0;
/// Among functions with nearly the same δ, this prefers one that goes on falling below it.
const FLOOR_WEIGHT: f64 = 1e-3;

pub(super) fn run(couple: &Couple, search: &Search) -> Result<Bisimulation, Error> {
    let deadline = Deadline::after(search.budget);
    let survey = Survey::new(couple, deadline.share(0.2))?;
    // Differences give a tighter region, but none at all for systems that slowly drift apart.
    let has_differences = survey.coordinates(1.0, true).iter().any(|c| c.is_difference);
    let (coordinates, joint, confinement) = has_differences
        .then(|| confine(couple, &survey, true, search, deadline.share(0.3)))
        .flatten()
        .or_else(|| confine(couple, &survey, false, search, deadline))
        .ok_or(Error::Unconfined)?;

    let widest = range_on_cube(&joint.squared_distance).sqrt_up();
    let unit = Some(survey.distance.max(0.01 * widest)).filter(|u| u.is_normal()).unwrap_or(1.0);
    let targets = [joint.squared_distance_in(unit)];
    let goal = (survey.distance * (1.0 + search.tolerance) / unit).powi(2).max(1e-6);
    let mut tuner = Tuner::new(&joint, 0..joint.flow.len(), &targets, survey.speed, deadline);
    let mut stalls = 0;
    for degree in (2..=search.max_degree).step_by(2) {
        let before = tuner.peak();
        tuner.tune(degree, goal);
        stalls = if tuner.peak() >= before - 0.02 * (before - goal) { stalls + 1 } else { 0 };
        if tuner.peak() <= goal || stalls == PATIENCE {
            break;
        }
    }
    let distance = tuner.best.ok_or(Error::NotFound(search.max_degree))?.1;
    let mut found =
        Bisimulation::checked(couple, Proof { coordinates, confinement, unit, distance })?;
    found.simulated = Some(survey.distance);
    Ok(found)
}

/// Without differences among the coordinates, each system is confined alone, which costs far less.
fn confine(
    couple: &Couple,
    survey: &Survey,
    allows_differences: bool,
    search: &Search,
    deadline: Deadline,
) -> Option<(Vec<Coordinate>, Joint, Vec<Envelope>)> {
    let [na, nb] = couple.sizes();
    let cut = if allows_differences { 0 } else { na };
    for degree in (2..=search.max_degree.min(MAX_CONFINING_DEGREE)).step_by(2) {
        for widening in WIDENINGS {
            let coordinates = survey.coordinates(widening, allows_differences);
            let joint = couple.joint(&coordinates).ok()?;
            let squares = joint.squared_coordinates();
            let envelope = |states: Range<usize>| {
                let targets = &squares[states.clone()];
                let mut tuner = Tuner::new(&joint, states, targets, survey.speed, deadline);
                tuner.tune(degree, 0.99);
                tuner.best.filter(|best| best.0 < 1.0).map(|best| best.1)
            };
            let groups = [0..cut, cut..na + nb].into_iter().filter(|states| !states.is_empty());
            let envelopes: Option<Vec<_>> = groups.map(envelope).collect();
            if let Some(envelopes) = envelopes.filter(|all| joint.confined(all).is_ok()) {
                return Some((coordinates, joint, envelopes));
            }
        }
    }
    None
}

/// Looks for the envelope above some targets that has the lowest peak.
struct Tuner<'a> {
    joint: &'a Joint,
    /// Those that the envelope may depend on.
    states: Range<usize>,
    targets: &'a [Enclosed],
    deadline: Deadline,
    rate: f64,
    best: Option<(f64, Envelope)>,
}

impl<'a> Tuner<'a> {
    fn new(
        joint: &'a Joint,
        states: Range<usize>,
        targets: &'a [Enclosed],
        speed: f64,
        deadline: Deadline,
    ) -> Self {
        Self { joint, states, targets, deadline, rate: speed / RATE_STEP, best: None }
    }

    fn peak(&self) -> f64 {
        self.best.as_ref().map_or(f64::INFINITY, |best| best.0)
    }

    /// Walks the rate downhill, one way or else the other, while that closes much of the gap.
    fn tune(&mut self, degree: u32, goal: f64) {
        let (begun, mut least) = (self.rate, self.attempt(degree, self.rate));
        for factor in [RATE_STEP.recip(), RATE_STEP] {
            for _ in 0..6 {
                if self.peak() <= goal {
                    return;
                }
                let peak = self.attempt(degree, self.rate * factor);
                let pays = peak < least - 0.05 * (peak - goal).abs();
                if peak < least {
                    (least, self.rate) = (peak, self.rate * factor);
                }
                if !pays {
                    break;
                }
            }
            if self.rate != begun {
                return;
            }
        }
    }

    /// The peak that one programme shows, as the checker computes it.
    fn attempt(&mut self, degree: u32, rate: f64) -> f64 {
        let Some(envelope) = self.solve(degree, rate) else { return f64::INFINITY };
        let peak =
            self.joint.levels(&envelope, self.targets).map_or(f64::INFINITY, |l| l.peak().hi);
        if peak < self.peak() {
            self.best = Some((peak, envelope));
        }
        peak
    }

    fn solve(&self, degree: u32, rate: f64) -> Option<Envelope> {
        let (joint, states) = (self.joint, self.joint.flow.len());
        let variables = self.states.len() + joint.variables - states;
        let equations = Monomial::count(variables, degree_of_derivative(joint, degree));
        if equations > MANY_EQUATIONS || !has_time_for(equations, self.deadline) {
            return None;
        }
        let mut program = Program::new();
        let (level, floor) = (program.scalar(), program.scalar());
        let v = program.polynomial(&Vec::from_iter(self.states.clone()), degree);
        let above: Vec<_> = (nominal_all(self.targets).iter())
            .map(|target| OnCube::require(&mut program, &v - target, states))
            .collect();
        let at_starts = bound_at_starts(&mut program, joint, &v, &level);
        let ahead = &v + v.derivative_along(&nominal_all(&joint.flow)) / rate;
        let decrease = OnCube::require(&mut program, &floor - ahead, joint.variables);
        program.nonnegative(&level - &floor);

        // The checker charges the residuals to δ.
        let time_limit = Some(self.deadline.left());
        let settings =
            Settings { tolerance: 1e-7, iteration_limit: 60, time_limit, ..Settings::default() };
        let solution = program.minimise(&(level + FLOOR_WEIGHT * floor), &settings).ok()?;
        let why =
            |conditions: &[OnCube]| conditions.iter().map(|c| c.multipliers(&solution)).collect();
        Some(Envelope {
            function: solution.value(&v),
            rate,
            above: why(&above),
            at_starts: why(&at_starts),
            decrease: decrease.multipliers(&solution),
        })
    }
}
