//! A lower bound on the distance that a certificate's claim is about, by simulation.

use std::ops::RangeInclusive;

use bisim::chain::Link;
use bisim::{Certificate, ControllerMethod, Observable, Precision};
use ctrnn_core::{Method, Network, Scalar, Simulation, Stop};
use dma::{Composition, Part, Signal};
use ndarray::Array2;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

const MAX_TIME: f64 = 5.0;
const MAX_STEPS: u64 = 20_000;

/// One side of a claim: its networks wired together, with constant inputs.
#[derive(Default)]
struct Side {
    composition: Composition,
    start: Vec<f64>,
}

impl Side {
    fn add_link(&mut self, index: usize, network: &Network, signals: &[Signal], start: &[f64]) {
        self.composition.add(network);
        for (input, &signal) in signals.iter().take(network.inputs()).enumerate() {
            self.composition.connect(signal, Part(index).input(input));
        }
        self.start.extend(start.iter().take(network.neurons()));
    }
}

/// A distance that the claim's networks reach from a random corner of its question, less the
/// simulation's error. It is `None` if the numbers are too extreme to simulate.
pub fn simulate_lower_bound(certificate: &Certificate, random: &mut ChaCha8Rng) -> Option<f64> {
    let (links, program) = match certificate.clone() {
        Certificate::Pair(claim) => {
            (vec![Link::new(claim.network_a, claim.network_b, claim.question)], claim.program)
        }
        Certificate::Chain(claim) => (claim.links, None),
        _ => panic!("unknown kind of certificate"),
    };
    let (mut side_a, mut side_b, mut observed) = (Side::default(), Side::default(), Vec::new());
    for (index, Link { a, b, question, .. }) in links.iter().enumerate() {
        let (neuron_count, input_count) = match program {
            Some(_) => (a.neurons(), a.inputs()),
            None => (a.neurons().max(b.neurons()), a.inputs().max(b.inputs())),
        };
        let external = draw_corner(&question.inputs, input_count - observed.len(), random);
        let constants = external.iter().chain(program.iter().flatten());
        let fed = observed.iter().map(|&neuron| Part(index - 1).output(neuron));
        let signals: Vec<_> = fed.chain(constants.map(|&value| Signal::constant(value))).collect();
        let mut start = draw_corner(&question.start, neuron_count, random);
        side_a.add_link(index, a, &signals, &start);
        if question.independent {
            start = draw_corner(&question.start, neuron_count, random);
        }
        let weights = b.weights().to_dense() + question.weight_error;
        side_b.add_link(index, &b.to_builder().weights(weights).build().ok()?, &signals, &start);
        let shared = (0..a.neurons().min(b.neurons())).collect();
        observed = question.observe.clone().unwrap_or(shared);
    }

    let Link { a, b, question, .. } = links.last()?;
    let duration = question.horizon.unwrap_or(MAX_TIME).min(MAX_TIME);
    let interval = question.deployment.as_ref().map_or(duration / 64.0, |deployed| deployed.step);
    let sample_count = Some((duration / interval).floor()).filter(|&count| count < 1e4)?;
    let base = Simulation::new(sample_count * interval).every(interval).max_steps(MAX_STEPS);
    let covers_euler = question.controllers.contains(&ControllerMethod::Euler);
    let method = if covers_euler { Method::Euler } else { Method::Rk4 };
    let (exact, stepped) = (base.clone().tolerance(1e-10), base.method(method).step(interval));
    let states_a = simulate_states::<f64>(&side_a, &exact)?;
    let precision = question.deployment.as_ref().map(|deployed| deployed.precision);
    let (states_b, relative_error) = match precision {
        None => (simulate_states::<f64>(&side_b, &exact)?, 1e-7),
        Some(Precision::F64) => (simulate_states::<f64>(&side_b, &stepped)?, 1e-7),
        Some(Precision::F32) => (simulate_states::<f32>(&side_b, &stepped)?, 1e-5),
    };

    let (mut distance, mut magnitude) = (0.0_f64, 1.0_f64);
    for (row_a, row_b) in states_a.rows().into_iter().zip(states_b.rows()) {
        let [values_a, values_b] = [(a, row_a), (b, row_b)].map(|(network, row)| {
            let state = row.to_vec().split_off(row.len() - network.neurons());
            match question.on {
                Observable::States => state,
                Observable::Outputs => network.output(&state).unwrap().to_vec(),
            }
        });
        let differences = observed.iter().map(|&neuron| values_a[neuron] - values_b[neuron]);
        distance = distance.max(differences.fold(0.0, f64::hypot));
        magnitude = row_a.iter().chain(row_b).map(|state| state.abs()).fold(magnitude, f64::max);
    }
    Some(distance - relative_error * magnitude)
}

/// `count` values at random ends of `ranges`, or 0 if there are none.
fn draw_corner(ranges: &[RangeInclusive<f64>], count: usize, random: &mut ChaCha8Rng) -> Vec<f64> {
    let ranges = if ranges.is_empty() { &[0.0..=0.0] } else { ranges };
    let ranges = ranges.iter().cycle().take(count);
    ranges.map(|range| if random.random() { *range.start() } else { *range.end() }).collect()
}

/// Neurons beyond `side.start` are an interpreter's hidden ones, and start steady.
fn simulate_states<T: Scalar>(side: &Side, simulation: &Simulation) -> Option<Array2<f64>> {
    let (network, mut start) = (side.composition.build().ok()?, side.start.clone());
    start.resize(network.neurons(), 0.0);
    let mut residual = 0.0_f64;
    for _ in 0..5 {
        let changes = network.derivative(&start, &[]).ok()? * network.tau();
        residual = 0.0;
        for (state, change) in start.iter_mut().zip(changes).skip(side.start.len()) {
            (*state, residual) = (*state + change, residual.max(change.abs()));
        }
    }
    let trajectory = simulation.clone().state(start).trajectory(&network.cast::<T>().ok()?).ok()?;
    (residual < 1e-12 && trajectory.end.stop == Stop::Time)
        .then(|| trajectory.states.mapv(T::as_f64))
}
