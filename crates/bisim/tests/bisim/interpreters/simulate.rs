//! Runs whole interpreters, hidden neurons and all, by an integrator that is written here.

use std::ops::RangeInclusive;

use bisim::{Observable, Question, Witness};
use ctrnn_core::{Activation, Network, System};
use dma::FirstOrder;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

/// The equations of a target or an interpreter.
pub enum Machine<'a> {
    /// With the program that is held on its last inputs.
    Plain(&'a Network, &'a [f64]),
    /// With where its multipliers start, unless they start steady.
    Ideal(&'a FirstOrder, &'a [f64], Option<RangeInclusive<f64>>),
}

fn outputs(network: &Network, state: &[f64]) -> Vec<f64> {
    let (gain, bias) = (network.gain(), network.bias());
    let arguments = (0..network.neurons()).map(|i| gain[i] * (state[i] + bias[i]));
    let output = |x: f64| match network.activation() {
        Activation::Logistic => 1.0 / (1.0 + (-x).exp()),
        Activation::Tanh => x.tanh(),
        Activation::SaturatedLinear => x.clamp(0.0, 1.0),
        Activation::Sigmoid { a, b, c } => a / (1.0 + (-c * x).exp()) + b,
    };
    arguments.map(output).collect()
}

impl Machine<'_> {
    fn tau(&self) -> Vec<f64> {
        match self {
            Self::Plain(network, _) => network.tau().to_vec(),
            Self::Ideal(ideal, ..) => ideal.time_constants().to_vec(),
        }
    }

    fn slope(&self, state: &[f64], data: &[f64]) -> Vec<f64> {
        match self {
            Self::Plain(network, program) => {
                let (inputs, outputs) = ([data, program].concat(), outputs(network, state));
                let mut total = network.drive().to_vec();
                network.weights().entries().for_each(|(i, j, w)| total[i] += w * outputs[j]);
                network.input_weights().entries().for_each(|(i, l, w)| total[i] += w * inputs[l]);
                let gaps = total.iter().zip(state).zip(network.tau());
                gaps.map(|((total, y), tau)| (total - y) / tau).collect()
            }
            Self::Ideal(ideal, program, _) => {
                let mut slope = vec![0.0; state.len()];
                ideal.derivative(0.0, state, &[data, program].concat(), &mut slope);
                slope
            }
        }
    }

    /// The whole state, with whatever `given` leaves out steady. There are two hidden layers at most.
    fn settle(&self, given: &[f64], data: &[f64]) -> Vec<f64> {
        let (tau, mut state) = (self.tau(), given.to_vec());
        state.resize(tau.len(), 0.0);
        for _ in 0..4 {
            let slope = self.slope(&state, data);
            (given.len()..tau.len()).for_each(|i| state[i] += tau[i] * slope[i]);
        }
        state
    }

    /// One step of the classical Runge–Kutta method.
    fn step(&self, state: &mut [f64], data: &[f64], h: f64) {
        let (from, mut slope) = (state.to_vec(), vec![0.0; state.len()]);
        for (lead, share) in [(0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
            let probe: Vec<_> = from.iter().zip(&slope).map(|(y, k)| y + lead * h * k).collect();
            slope = self.slope(&probe, data);
            state.iter_mut().zip(&slope).for_each(|(y, k)| *y += h * share / 6.0 * k);
        }
    }
}

pub struct Race<'a> {
    pub target: &'a Network,
    pub interpreter: Machine<'a>,
    pub question: &'a Question,
}

impl Race<'_> {
    /// `(time, distance)` after each step. The signal is a list of `(until, inputs)`.
    fn run(&self, starts: [&[f64]; 2], signal: &[(f64, Vec<f64>)]) -> Vec<(f64, f64)> {
        let machines = [&Machine::Plain(self.target, &[]), &self.interpreter];
        let mut states = [0, 1].map(|k| machines[k].settle(starts[k], &signal[0].1));
        let longest = 0.1 * self.interpreter.tau().into_iter().fold(0.05, f64::min);
        let (mut time, mut curve) = (0.0, vec![(0.0, self.distance(&states))]);
        for (until, data) in signal {
            let steps = ((until - time) / longest).ceil();
            let h = (until - time) / steps;
            for _ in 0..steps as usize {
                (0..2).for_each(|k| machines[k].step(&mut states[k], data, h));
                time += h;
                curve.push((time, self.distance(&states)));
            }
            time = *until;
        }
        curve
    }

    fn distance(&self, states: &[Vec<f64>; 2]) -> f64 {
        let [a, b] = states.each_ref().map(|state| match self.question.on {
            Observable::States => state.clone(),
            Observable::Outputs => outputs(self.target, state),
        });
        let observed = self.question.observe.clone().unwrap_or((0..a.len()).collect());
        observed.into_iter().map(|i| (a[i] - b[i]).powi(2)).sum::<f64>().sqrt()
    }

    /// A run from mostly extreme starts, with inputs that jump both quickly and slowly.
    pub fn random_run(&self, length: f64, random: &mut ChaCha8Rng) -> Vec<(f64, f64)> {
        let mut pick = |ranges: &[RangeInclusive<f64>], count: usize| -> Vec<f64> {
            let mut share = || random.random_range(-2.0..3.0f64).clamp(0.0, 1.0);
            let ranges = if ranges.is_empty() { &[0.0..=0.0] } else { ranges };
            let ranges = ranges.iter().cycle().take(count);
            ranges.map(|range| range.start() + (range.end() - range.start()) * share()).collect()
        };
        let (question, shown, tau) = (self.question, self.target.neurons(), self.interpreter.tau());
        let of_a = pick(&question.start, shown);
        let mut of_b =
            if question.independent { pick(&question.start, shown) } else { of_a.clone() };
        if let Machine::Ideal(_, _, Some(range)) = &self.interpreter {
            let together = pick(std::slice::from_ref(range), 1)[0];
            of_b.resize(tau.len(), together);
        }
        let (end, mut time, mut signal) = (question.horizon.unwrap_or(length), 0.0, Vec::new());
        for hold in [tau[tau.len() - 1], 0.4, 3.0 * tau[tau.len() - 1]].into_iter().cycle() {
            time = end.min(time + hold);
            signal.push((time, pick(&question.inputs, self.target.inputs())));
            if time == end {
                break;
            }
        }
        self.run([&of_a, &of_b], &signal)
    }

    /// The distance that a witness really reaches.
    pub fn replay(&self, witness: &Witness) -> f64 {
        let mut signal = vec![(witness.time, vec![0.0; self.target.inputs()])];
        if let Some(inputs) = &witness.inputs {
            let ends = inputs.times[1..].iter().chain([&f64::MAX]).map(|end| end.min(witness.time));
            signal = ends.zip(inputs.values.rows().into_iter().map(|row| row.to_vec())).collect();
        }
        self.run([&witness.start_a, &witness.start_b], &signal).last().unwrap().1
    }
}
