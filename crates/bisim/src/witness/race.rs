//! Running both networks from one choice of starts and inputs.

use std::ops::ControlFlow;

use ctrnn_core::interval::Interval;
use ctrnn_core::{Deadline, Model, Sample, Simulation, Stop};
use ndarray::Array2;

use super::variant::{self, Stepping};
use super::{Signal, Witness};
use crate::model::Pair;
use crate::{Deployment, Observable, Precision};

/// An input signal is held constant over this many pieces.
const PIECES: usize = 12;
/// A step of the integrator takes no less than these seconds, and these for each weight.
const STEP_COST: [f64; 2] = [1e-7, 5e-11];
/// A run may take so many steps on any budget.
const LEAST_STEPS: u64 = 1000;

type Receiver<'a> = &'a mut dyn FnMut(Sample<'_>) -> ControlFlow<()>;

/// Something that can be simulated: a network, or an interpreter with its program.
pub(crate) trait Runner {
    fn inputs(&self) -> usize;
    fn stream(&self, simulation: &Simulation, receive: Receiver)
    -> Result<Stop, ctrnn_core::Error>;
}

impl<M: Model<Scalar = f64>> Runner for M {
    fn inputs(&self) -> usize {
        self.sizes().1
    }

    fn stream(
        &self,
        simulation: &Simulation,
        receive: Receiver,
    ) -> Result<Stop, ctrnn_core::Error> {
        simulation.stream(self, receive).map(|outcome| outcome.stop)
    }
}

/// One choice of starts and inputs. Each number says where in its range it lies, from 0 to 1.
#[derive(Clone)]
pub(super) struct Trial {
    /// The starts of A, the free starts of B, its weights and the signs of its input errors. Then
    /// the signal piece after piece, and likewise the input errors.
    pub choices: Vec<f64>,
    /// The time over which the signal's pieces are spread.
    pub signal_span: f64,
}

/// How to sample a run.
#[derive(Clone, Copy)]
pub(super) struct Sampling {
    pub from: f64,
    pub to: f64,
    pub every: f64,
    pub tolerance: f64,
}

pub(crate) struct Race<'a> {
    pub(super) pair: &'a Pair,
    runners: [&'a dyn Runner; 2],
    /// How many of B's neurons take a start. The rest are an interpreter's, and start steady.
    started_b: usize,
    /// The range of each of a trial's choices.
    pub(super) ranges: Vec<Interval>,
    /// How many of those come before the signal.
    pub(super) starts: usize,
    weight_choices: usize,
    /// How far each of B's inputs may be off; empty if none may.
    input_errors: &'a [f64],
}

impl<'a> Race<'a> {
    pub fn new(pair: &'a Pair, runners: [&'a dyn Runner; 2], started_b: usize) -> Self {
        let mut ranges = pair.free_starts();
        // The neurons that start steady come last.
        ranges.truncate(ranges.len() - (pair.b.len() - started_b));
        let weights = pair.deviation.iter().flat_map(|b| variant::weight_choices(pair, b));
        let before = ranges.len();
        ranges.extend(weights);
        let weight_choices = ranges.len() - before;
        let errors = pair.deviation.as_ref().map(|deviation| &deviation.mismatch.inputs[..]);
        let input_errors = errors.filter(|e| e.iter().any(|&error| error > 0.0)).unwrap_or(&[]);
        let either_way = vec![Interval::symmetric(1.0); input_errors.len()];
        ranges.extend(&either_way);
        let starts = ranges.len();
        if !input_errors.is_empty() || pair.inputs.iter().any(|&input| input != Interval::ZERO) {
            ranges.extend(pair.inputs.repeat(PIECES));
        }
        ranges.extend(either_way.repeat(PIECES));
        Self { pair, runners, started_b, ranges, starts, weight_choices, input_errors }
    }

    fn deployment(&self) -> Option<Deployment> {
        self.pair.deviation.as_ref()?.deployment
    }

    /// The nearest whole number of steps, and at least one, if B is stepped.
    fn in_steps(&self, time: f64) -> f64 {
        let whole = |Deployment { step, .. }| (time / step).round().max(1.0) * step;
        self.deployment().map_or(time, whole).clamp(f64::MIN_POSITIVE, f64::MAX)
    }

    /// What a trial runs, as a witness that is still to be measured.
    pub(super) fn decode(&self, trial: &Trial) -> Witness {
        let value = |(range, share): (&Interval, &f64)| {
            (range.lo * (1.0 - share) + range.hi * share).clamp(range.lo, range.hi)
        };
        let mut values = self.ranges.iter().zip(&trial.choices).map(value);
        let start_a: Vec<_> = values.by_ref().take(self.pair.a.len()).collect();
        let of_b = |i| if self.pair.starts_equal(i) { Some(start_a[i]) } else { values.next() };
        let start_b = (0..self.started_b).filter_map(of_b).collect();
        let mut take = |count: usize| values.by_ref().take(count).collect::<Vec<_>>();
        let (count, erring) = (self.pair.inputs.len(), self.input_errors.len());
        let [weights, signs, values, shares] =
            [self.weight_choices, erring, PIECES * count, PIECES * erring].map(&mut take);

        let piece = self.in_steps(trial.signal_span / PIECES as f64);
        let signal = |columns: usize, value: &dyn Fn(usize, usize) -> f64| Signal {
            times: (0..PIECES).map(|k| k as f64 * piece).collect(),
            values: Array2::from_shape_fn((PIECES, columns), |(k, l)| value(k, l)),
        };
        let shared = |k: usize, l: usize| values[k * count + l];
        let disturbed = |k: usize, l: usize| {
            variant::nudged(shared(k, l), signs[l] * shares[k * erring + l], self.input_errors[l])
        };
        Witness {
            distance: 0.0,
            time: 0.0,
            start_a,
            start_b,
            inputs: (!values.is_empty()).then(|| signal(count, &shared)),
            inputs_b: (erring > 0).then(|| signal(erring, &disturbed)),
            network_b: self.pair.deviation.as_ref().and_then(|b| variant::network(b, &weights)),
            curve: Vec::new(),
        }
    }

    /// A trial like this one, from as near to these starts as the question allows.
    pub(super) fn starting_at(&self, trial: &Trial, starts: &[f64]) -> Trial {
        let mut trial = trial.clone();
        for ((choice, range), start) in trial.choices.iter_mut().zip(&self.ranges).zip(starts) {
            *choice = ((start - range.lo) / range.width().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        }
        trial
    }

    /// `(time, distance)` at each sample that both networks reach, by the deadline and without
    /// a failure of the integrator.
    pub(super) fn run(
        &self,
        trial: &Trial,
        mut sampling: Sampling,
        deadline: Deadline,
    ) -> Vec<(f64, f64)> {
        let Witness { start_a, start_b, inputs, inputs_b, network_b, .. } = self.decode(trial);
        sampling.every = self.in_steps(sampling.every);
        if let Some(Deployment { step, .. }) = self.deployment() {
            let steps = (sampling.to / step * (1.0 + 2.0 * f64::EPSILON)).floor();
            sampling.to = sampling.to.min(steps * step);
        }
        let (times, of_a) =
            self.record(self.runners[0], &start_a, inputs.as_ref(), sampling, deadline.share(0.5));
        let signal = inputs_b.as_ref().or(inputs.as_ref());
        let mut of_b = Vec::new();
        if let (Some(b), Some(deployment)) = (&self.pair.deviation, self.deployment()) {
            let (network, step) = (network_b.as_ref().unwrap_or(&b.nominal), deployment.step);
            let run =
                Stepping { pair: self.pair, network, step, start: &start_b, signal, deadline };
            let _ = match deployment.precision {
                Precision::F32 => run.observe::<f32>(&times, &mut of_b),
                Precision::F64 => run.observe::<f64>(&times, &mut of_b),
            };
        } else {
            let runner = network_b.as_ref().map_or(self.runners[1], |network| network);
            of_b = self.record(runner, &start_b, signal, sampling, deadline).1;
        }
        let width = self.pair.observed.len();
        let distance = |(a, b): (&[f64], &[f64])| {
            a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
        };
        times.into_iter().zip(of_a.chunks(width).zip(of_b.chunks(width)).map(distance)).collect()
    }

    /// The times of the samples, and what is observed at them.
    fn record(
        &self,
        runner: &dyn Runner,
        start: &[f64],
        signal: Option<&Signal>,
        sampling: Sampling,
        deadline: Deadline,
    ) -> (Vec<f64>, Vec<f64>) {
        // The clock is read only at samples, and a steep activation can chatter between two of them.
        let steps =
            deadline.left().as_secs_f64() / (STEP_COST[0] + STEP_COST[1] * self.pair.size() as f64);
        let mut simulation = Simulation::new(sampling.to)
            .max_steps((steps as u64).max(LEAST_STEPS))
            .every(sampling.every)
            .tolerance(sampling.tolerance)
            .state(start.iter().copied());
        if let Some(signal) = signal.filter(|_| runner.inputs() > 0) {
            let Ok(inputs) = signal.inputs(runner.inputs()) else { return Default::default() };
            simulation = simulation.inputs(inputs);
        }
        let (mut times, mut observed) = (Vec::new(), Vec::new());
        // The samples before a failure are good, and a witness needs no more.
        let stop = runner.stream(&simulation, &mut |sample| {
            if sample.time >= sampling.from {
                let values = match self.pair.on {
                    Observable::States => sample.state,
                    Observable::Outputs => sample.output,
                };
                times.push(sample.time);
                observed.extend(self.pair.observed.iter().map(|&i| values[i]));
            }
            if deadline.has_passed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if matches!(stop, Ok(Stop::StepLimit)) {
            // The last sample is where the steps ran out, and the other network has none there.
            times.pop();
            observed.truncate(times.len() * self.pair.observed.len());
        }
        (times, observed)
    }
}
