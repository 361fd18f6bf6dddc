//! Choosing the ratio for an accuracy, by simulation.

mod input_steps;

use std::ops::RangeInclusive;

use ctrnn_core::{Inputs, Model, Network, Place, Scalar, Simulation};
use ndarray::Array2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::layout::Span;
use crate::{Compiler, Error, Interpreter, Precision};

/// Every other start is a corner of the box.
const STARTS: usize = 12;
const SAMPLES: u32 = 4000;
/// The error from an input step peaks between those samples, at about these multiples of the hidden
/// time constant after the step.
const STEP_SAMPLE_DELAYS: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
/// The measured error must be this far below the one asked for, to allow for worse starts.
const MARGIN: f64 = 2.0;
const LEAST_RATIO: f64 = 5.0;
const MOST_RATIO: f64 = 1e9;
const ROUNDS: usize = 12;

/// How far an interpreter may stray from its target, and on which runs. A number converts into one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Accuracy {
    distance: f64,
    start: Span,
    time: Option<f64>,
    inputs: Option<Inputs>,
}

/// An interpreter that was made to an [`Accuracy`]. It knows its ratio and its size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The interpreter.
    pub interpreter: Interpreter,
    /// The largest distance from the target that was seen. It is a measurement, not a bound.
    pub error: f64,
}

impl Accuracy {
    /// The Euclidean distance between the states must stay within `distance`.
    pub fn new(distance: f64) -> Self {
        Self { distance, start: Span(-1.0, 1.0), time: None, inputs: None }
    }

    /// Where each neuron may start; within [−1, 1] by default.
    pub fn start(self, range: RangeInclusive<f64>) -> Self {
        Self { start: range.into(), ..self }
    }

    /// How long the runs last; by default, 10 times the target's greatest time constant.
    pub fn time(self, time: f64) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The target's inputs. By default the accuracy is for any signal within the input ranges, steps
    /// included, or within [−1, 1] if the compiler has none.
    pub fn inputs(self, inputs: impl Into<Inputs>) -> Self {
        Self { inputs: Some(inputs.into()), ..self }
    }

    fn build_runs(&self, interpreter: &Interpreter, target: &Network) -> Result<Vec<Run>, Error> {
        let slowest = target.tau().fold(0.0, |most: f64, &tau| most.max(tau));
        let duration = self.time.unwrap_or(10.0 * slowest);
        let tolerance = (self.distance * 1e-4).clamp(1e-12, 1e-8);
        let step_signals = match self.inputs {
            Some(_) => Vec::new(),
            None => {
                let random = &mut ChaCha8Rng::seed_from_u64(1);
                input_steps::build_step_signals(interpreter, target, duration, random)?
            }
        };
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let build_run = |index: usize| {
            let mut draw = |range: Span| {
                let share: f64 = random.random();
                range.0
                    + range.width() * if index.is_multiple_of(2) { share.round() } else { share }
            };
            let state: Vec<_> = (0..target.neurons()).map(|_| draw(self.start)).collect();
            let range_of = |input| interpreter.anatomy.settings.range_of_input(input);
            let held = (0..target.inputs()).map(|input| range_of(input).map_or(0.0, &mut draw));
            let signal = index.checked_sub(STARTS).map(|index| &step_signals[index]);
            let inputs = signal.or(self.inputs.as_ref()).cloned();
            let inputs = inputs.unwrap_or_else(|| Inputs::constant(held));
            Run { duration, tolerance, state, inputs }
        };
        Ok((0..STARTS + step_signals.len()).map(build_run).collect())
    }
}

/// One run on which the distance is measured, at every ratio.
struct Run {
    duration: f64,
    tolerance: f64,
    state: Vec<f64>,
    inputs: Inputs,
}

impl Run {
    fn build_simulation(&self, hidden_tau: f64) -> Simulation {
        let grid = (0..=SAMPLES).map(|k| self.duration * (f64::from(k) / f64::from(SAMPLES)));
        let after_steps = (self.inputs.jumps(self.duration))
            .flat_map(|time| STEP_SAMPLE_DELAYS.map(|delay| time + delay * hidden_tau));
        let mut times: Vec<_> = grid.chain(after_steps.filter(|&t| t < self.duration)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        Simulation::new(self.duration)
            .at(times)
            .tolerance(self.tolerance)
            .state(self.state.clone())
            .inputs(self.inputs.clone())
    }
}

impl From<f64> for Accuracy {
    fn from(distance: f64) -> Self {
        Self::new(distance)
    }
}

impl Compiler {
    /// Compiles with about the least ratio at which the interpreter, programmed as `target`, stays
    /// within half of `accuracy` on seeded runs, with constant inputs and with input steps. A change
    /// of program during a run is not covered. The `bisim` crate proves bounds.
    ///
    /// ```
    /// let target = ctrnn_core::Network::new([[4.5, 1.0], [-1.0, 4.5]])?;
    /// let fit = dma::Compiler::new(-5.0..=5.0).fit(&target, 1e-3)?;
    /// assert!(fit.error < 1e-3 && fit.interpreter.ratio() < 500.0);
    /// assert_eq!(fit.interpreter.network().neurons(), 20);
    /// # Ok::<(), dma::Error>(())
    /// ```
    pub fn fit(&self, target: &Network, accuracy: impl Into<Accuracy>) -> Result<Fit, Error> {
        let accuracy = accuracy.into();
        Place::Field("accuracy").check_positive(accuracy.distance)?;
        accuracy.time.iter().try_for_each(|&time| Place::Field("time").check_positive(time))?;
        accuracy.start.check("start range")?;
        let interpreter = self.compile(target)?;
        interpreter.encode(target)?;
        let runs = accuracy.build_runs(&interpreter, target)?;
        let wanted = accuracy.distance / MARGIN;

        let (mut ratio, mut too_low, mut least) = (100.0_f64, 0.0, f64::INFINITY);
        let (mut best, mut previous): (Option<Fit>, _) = (None, None);
        // In f32 shorter steps round more, so a long stride could pass over the best ratio.
        let stride = if self.precision == Precision::F32 { 2.0 } else { 30.0 };
        for _ in 0..ROUNDS {
            let fit = self.clone().ratio(ratio).measure(target, &runs)?;
            // The error falls as 1/ratio^order. Relays raise the order to 2, except after a step.
            let max_order = if fit.interpreter.relay_gain().is_some() { 2.0 } else { 1.0 };
            let order = previous.replace((ratio, fit.error)).map_or(max_order, |(at, error)| {
                f64::log(error / fit.error, ratio / at).max(1.0).min(max_order)
            });
            let factor = (1.05 * fit.error / wanted).powf(1.0 / order).clamp(0.1, stride);
            // Once a far higher ratio no longer helps, the multiplier or the rounding is the limit.
            let is_stuck = ratio >= 1000.0 && ratio >= 2.0 * too_low && fit.error > 0.8 * least;
            least = least.min(fit.error);
            if fit.error <= wanted {
                best = Some(fit);
            } else if is_stuck {
                break;
            } else {
                too_low = ratio;
            }
            ratio = rounded_up((ratio * factor).clamp(LEAST_RATIO, MOST_RATIO));
            let enough = best.as_ref().map_or(f64::INFINITY, |fit| fit.interpreter.ratio());
            if ratio <= too_low || ratio >= 0.9 * enough {
                break;
            }
        }
        best.ok_or(Error::OutOfReach { wanted: accuracy.distance, least })
    }

    fn measure(&self, target: &Network, runs: &[Run]) -> Result<Fit, Error> {
        let interpreter = self.compile(target)?;
        let hidden_tau = self.hidden_tau(target);
        let runs = &Vec::from_iter(runs.iter().map(|run| run.build_simulation(hidden_tau)));
        let programmed = interpreter.programmed(&interpreter.encode(target)?)?;
        let error = match self.precision {
            Precision::F64 => largest_distance(&programmed, target, runs, None)?,
            Precision::F32 => {
                // Only the plain network rounds as a deployed one does.
                let plain = programmed.unreduced().cast::<f32>()?;
                largest_distance(&plain, target, runs, Some(1e-6))?
            }
        };
        Ok(Fit { interpreter, error })
    }
}

fn largest_distance<M: Model>(
    model: &M,
    target: &Network,
    runs: &[Simulation],
    tolerance: Option<f64>,
) -> Result<f64, Error> {
    runs.iter().try_fold(0.0, |largest: f64, run| {
        let own = tolerance.into_iter().fold(run.clone(), Simulation::tolerance);
        let states: Array2<f64> = own.trajectory(model)?.states.mapv(Scalar::as_f64);
        let gaps = states - run.trajectory(target)?.states;
        Ok(gaps.rows().into_iter().map(|gap| gap.dot(&gap).sqrt()).fold(largest, f64::max))
    })
}

/// To two significant digits, and a whole number.
fn rounded_up(ratio: f64) -> f64 {
    let unit = 10f64.powi((ratio.log10() as i32 - 1).max(0));
    (ratio / unit).ceil() * unit
}
