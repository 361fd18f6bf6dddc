//! Trial runs, which suggest a region, a time scale and how small δ can be.

use ctrnn_core::Simulation;
use ctrnn_core::interval::Interval;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::conditions::nominal_all;
use super::{Coordinate, Error, PolynomialSystem};
use crate::check::enclosure::range_on_cube;
use crate::check::joint::Couple;
use crate::poly::Polynomial;
use crate::sos::Axis;
use ctrnn_core::Deadline;

const RUNS: usize = 48;
/// A run is this many legs, each with constant inputs.
const LEGS: usize = 10;
/// In units of the slowest time scale.
const LEG_TIME: f64 = 3.0;
const SAMPLES_A_LEG: f64 = 100.0;

pub(super) struct Survey {
    /// Each state of A, then of B.
    states: Vec<Interval>,
    /// A's minus B's, for the states that both have.
    differences: Vec<Interval>,
    states_of_a: usize,
    /// One over the slowest time scale.
    pub speed: f64,
    pub distance: f64,
}

impl Survey {
    pub fn new(couple: &Couple, deadline: Deadline) -> Result<Self, Error> {
        let [na, nb] = couple.sizes();
        let plain = Coordinate { axis: Axis::IDENTITY, is_difference: false };
        let joint = couple.joint(&vec![plain; na + nb])?;
        let (flow, inputs) = (nominal_all(&joint.flow), joint.variables - na - nb);
        let squared_distance = joint.squared_distance.map(|c| c.centre());
        let first = &joint.starts[0].0;
        let mut survey = Self {
            states: first.iter().map(range_on_cube).collect(),
            differences: (0..na.min(nb))
                .map(|i| range_on_cube(&(&first[i] - &first[na + i])))
                .collect(),
            states_of_a: na,
            speed: 1.0,
            distance: 0.0,
        };
        survey.speed = speed(&flow, &survey.states);
        // The inputs ride along as states that do not change.
        let system = PolynomialSystem::new(flow.into_iter().chain(vec![0.0.into(); inputs]));

        let mut random = ChaCha8Rng::seed_from_u64(0);
        for run in (0..RUNS).take_while(|&run| run == 0 || !deadline.has_passed()) {
            // Extremes are most often at the corners.
            let mut draw = |count, is_corner: bool| -> Vec<f64> {
                let any = (0..count).map(|_| random.random_range(-1.0..1.0));
                any.map(|x: f64| if is_corner { x.signum() } else { x }).collect()
            };
            let (start, dimension) = &joint.starts[run % joint.starts.len()];
            let point = draw(*dimension, run % 3 != 2);
            let mut state: Vec<_> = start.iter().map(|x| x.evaluate(&point).centre()).collect();
            let time = LEG_TIME / survey.speed;
            for leg in 0..LEGS {
                if leg == 0 || run >= RUNS / 2 {
                    state.truncate(na + nb);
                    state.extend(draw(inputs, true));
                }
                let simulation =
                    Simulation::new(time).every(time / SAMPLES_A_LEG).max_steps(100_000);
                let trajectory = simulation.state(state).trajectory(&system)?;
                for sample in trajectory.states.rows() {
                    survey.record(&sample.to_vec(), &squared_distance);
                }
                state = trajectory.end.state.to_vec();
            }
            survey.speed = speed(&system.flow[..na + nb], &survey.states);
        }
        Ok(survey)
    }

    fn record(&mut self, state: &[f64], squared_distance: &Polynomial) {
        self.distance = self.distance.max(squared_distance.evaluate(state).sqrt());
        for (range, &x) in self.states.iter_mut().zip(state) {
            *range = range.hull(x.into());
        }
        for (i, range) in self.differences.iter_mut().enumerate() {
            *range = range.hull((state[i] - state[self.states_of_a + i]).into());
        }
    }

    /// Coordinates whose cube is so many times as wide as the runs were. Where differences are allowed,
    /// one stands for a state of B if it varied much less.
    pub fn coordinates(&self, widening: f64, allows_differences: bool) -> Vec<Coordinate> {
        let coordinate = |(k, &state): (usize, &Interval)| {
            let difference = k.checked_sub(self.states_of_a).and_then(|i| self.differences.get(i));
            let narrower = difference
                .filter(|apart| allows_differences && apart.radius() < 0.7 * state.radius());
            let range = *narrower.unwrap_or(&state);
            let least = if state.magnitude() > 1e-100 { 1e-4 * state.magnitude() } else { 1e-4 };
            // A round centre keeps a symmetric system symmetric.
            let step = (range.radius().max(least) / 4.0).log2().floor().exp2();
            let centre = (range.centre() / step).round() * step;
            let radius = widening * (range - centre).magnitude().max(least);
            Coordinate { axis: Axis { centre, radius }, is_difference: narrower.is_some() }
        };
        self.states.iter().enumerate().map(coordinate).collect()
    }
}

/// The rate of the slowest state, from products of the Jacobian's entries that have no units.
fn speed(flow: &[Polynomial], states: &[Interval]) -> f64 {
    let sizes: Vec<_> = states.iter().map(|range| range.magnitude()).collect();
    let entry = |i: usize, j| flow[i].derivative(j).map(|c| c.abs()).evaluate(&sizes);
    let rate = |i| (0..flow.len()).map(|j| (entry(i, j) * entry(j, i)).sqrt()).fold(0.0, f64::max);
    (0..flow.len()).map(rate).filter(|rate| rate.is_normal()).reduce(f64::min).unwrap_or(1.0)
}
