//! Finding equilibria without covering the whole space, for networks too large for that.

use ndarray::{Array1, Array2};
use rand::rngs::ChaCha8Rng;

use super::catalogue::Catalogue;
use super::equations::{Band, Equations};
use crate::analysis::affordable::TINY;
use crate::analysis::linear::{self, largest};
use crate::analysis::orbits::Flow;
use crate::analysis::path::{Family, Path};
use crate::analysis::{Deadline, Field};
use crate::interval::Interval;

/// The search ends after this many starts in a row that find nothing new.
const PATIENCE: usize = 300;

/// From random starts, takes turns at running to rest, at Newton's method and at a homotopy.
pub(super) fn explore(
    equations: &Equations<'_>,
    catalogue: &mut Catalogue<'_>,
    is_unique: bool,
    deadline: Deadline,
    random: &mut ChaCha8Rng,
) {
    let field = equations.field;
    let mut last_new = 0;
    for attempt in 0.. {
        let is_done = attempt > last_new + PATIENCE || is_unique && catalogue.len() > 0;
        if is_done || deadline.has_passed() || catalogue.is_full() {
            break;
        }
        let start = field.random_state(random);
        let guess = match attempt % 16 {
            1 if catalogue.len() == 0 => follow_homotopy(field, start, deadline.share(0.7)),
            turn if turn % 2 == 0 => relax(field, start, deadline),
            _ => Some(start),
        };
        let Some(state) = guess.and_then(|guess| settle(equations, guess, deadline)) else {
            continue;
        };
        if !catalogue.has(&state) {
            let (known, point): (_, Vec<_>) =
                (catalogue.len(), state.iter().map(|&y| y.into()).collect());
            match equations.isolate(&point, deadline) {
                Some(enclosure) => catalogue.add_proved(enclosure),
                None => catalogue.add_unproved(state),
            }
            last_new = if catalogue.len() > known { attempt } else { last_new };
        }
    }
}

/// Runs the network for as long as it seems to be coming to rest.
fn relax(field: &Field, mut state: Vec<f64>, deadline: Deadline) -> Option<Vec<f64>> {
    let flow = Flow::with_unit_time_constants(field, deadline);
    let mut speed = f64::INFINITY;
    for round in 0..100 {
        state = flow.advance(&state, 15.0, (1e-4 * speed).clamp(1e-13, 1e-4)).ok()?;
        let before = std::mem::replace(&mut speed, largest(&field.imbalance(&state)?));
        if speed < 1e-6 || round > 2 && speed > 0.7 * before {
            break;
        }
    }
    Some(state)
}

/// Improves a guess until the equations hold as nearly as rounding allows.
pub(super) fn settle(
    equations: &Equations<'_>,
    guess: Vec<f64>,
    deadline: Deadline,
) -> Option<Vec<f64>> {
    let field = equations.field;
    let mut state = Array1::from(guess);
    let mut imbalance = field.imbalance(state.as_slice()?)?;
    for _ in 0..200 {
        let point: Vec<Interval> = state.iter().map(|&y| y.into()).collect();
        let noise = equations.noise(&point, &equations.bands(&point, Band::of_slopes));
        let is_within = |factor: f64| {
            imbalance
                .iter()
                .zip(&noise)
                .all(|(off, noise)| off.abs() <= factor * noise && noise.is_finite())
        };
        if is_within(2.0) {
            return Some(state.to_vec());
        }
        let improve = |step: Array1<f64>| {
            (0..10).map(|halvings| &state + &(&step * 0.5_f64.powi(halvings))).find_map(|next| {
                let left = field.imbalance(next.as_slice()?)?;
                (linear::norm(&left) < 0.999 * linear::norm(&imbalance)).then_some((next, left))
            })
        };
        let size = state.len();
        let better = if !deadline.allows(size) {
            None
        } else if deadline.affords(30.0, size) {
            let (coupling, right) = (field.coupling(state.as_slice()?)?, -&imbalance);
            // Near a solution, a failure means that the equations are singular there.
            linear::solve(&coupling, right.view())
                .filter(|step| !is_within(1e6) || largest(step) < 1e-3 * (1.0 + largest(&state)))
                .and_then(improve)
                .or_else(|| {
                    (size <= TINY)
                        .then(|| linear::least_squares(&coupling, &right))?
                        .and_then(improve)
                })
        } else {
            improve(krylov_step(field, state.as_slice()?, &imbalance, deadline))
        };
        match better {
            Some(better) => (state, imbalance) = better,
            None => return is_within(64.0).then(|| state.to_vec()),
        }
    }
    None
}

/// Newton's step with no matrix, by the generalised conjugate residual method.
fn krylov_step(
    field: &Field,
    state: &[f64],
    imbalance: &Array1<f64>,
    deadline: Deadline,
) -> Array1<f64> {
    let network = &field.network;
    let slopes: Vec<_> =
        state.iter().enumerate().map(|(j, &y)| network.output_slope(j, y)).collect();
    let (mut step, mut left) = (Array1::zeros(state.len()), imbalance.clone());
    let mut earlier: Vec<[Array1<f64>; 2]> = Vec::new();
    while earlier.len() < 30
        && linear::norm(&left) > 1e-6 * linear::norm(imbalance)
        && !deadline.has_passed()
    {
        let mut direction = left.clone();
        let mut effect = Array1::from_shape_fn(state.len(), |i| {
            network
                .weights
                .row(i)
                .fold(left[i], |sum, (j, weight)| sum - weight * slopes[j] * left[j])
        });
        for [old_direction, old_effect] in &earlier {
            let overlap = effect.dot(old_effect);
            direction.scaled_add(-overlap, old_direction);
            effect.scaled_add(-overlap, old_effect);
        }
        let length = linear::norm(&effect);
        if !length.is_normal() {
            break;
        }
        let [direction, effect] = [direction / length, effect / length];
        let amount = left.dot(&effect);
        step.scaled_add(amount, &direction);
        left.scaled_add(-amount, &effect);
        earlier.push([direction, effect]);
    }
    step
}

/// y = λ·(W·o(y) + c) + (1 − λ)·anchor. For almost every anchor, a path of solutions leads from it
/// at λ = 0 to an equilibrium at λ = 1, stable or not.
struct Homotopy<'a> {
    field: &'a Field,
    anchor: Array1<f64>,
}

impl Family for Homotopy<'_> {
    fn linearise(
        &self,
        state: &[f64],
        share: f64,
    ) -> Option<(Array1<f64>, Array2<f64>, Array1<f64>)> {
        let (imbalance, pull) =
            (self.field.imbalance(state)?, &self.anchor - &ndarray::aview1(state));
        let mut coupling = self.field.coupling(state)? * share;
        coupling.diag_mut().mapv_inplace(|entry| entry - (1.0 - share));
        Some((&imbalance * share + &pull * (1.0 - share), coupling, imbalance - pull))
    }

    fn scales(&self, state: &[f64], _: f64) -> Array1<f64> {
        let scales = state.iter().enumerate().map(|(i, &y)| self.field.scale(i, y, 10.0 + y.abs()));
        scales.chain([1.0]).collect()
    }
}

fn follow_homotopy(field: &Field, anchor: Vec<f64>, deadline: Deadline) -> Option<Vec<f64>> {
    deadline.affords(300.0, field.neurons()).then_some(())?;
    let start = anchor.iter().copied().chain([0.0]).collect();
    let homotopy = Homotopy { field, anchor: anchor.into() };
    let path = Path { family: &homotopy, deadline, bend: 0.7 };
    let (mut here, mut length) = (path.start(start, 1.0)?, 0.1);
    while (0.0..1.0).contains(&here.value()) {
        let next = path.step(&here, &mut length)?;
        length = (1.5 * length).min(1.0);
        if next.value() >= 1.0 {
            return Some(path.land(&here, &next, 1.0).unwrap_or(next).state().to_vec());
        }
        here = next;
    }
    None
}
