//! The sizes and time scales of some recordings, and a genome that suits them.

use ctrnn_core::Parameter::Gain;
use ctrnn_core::{Activation, Error, Network, Place, Recording, Signal, Weights};

use crate::network::{Genome, GenomeBuilder};

/// The search sees about this many samples of a recording, or more if the signals are fast.
const SEARCHED_SAMPLES: usize = 300;

#[derive(Clone, Debug)]
pub(super) struct Survey {
    pub neurons: usize,
    pub inputs: usize,
    /// The signals' deviation about their means, and the time that they take to move that far.
    pub spread: f64,
    pub pace: f64,
    /// For each recording, every how many samples the search looks.
    pub strides: Vec<usize>,
    /// A step of RK4 that follows the signals.
    pub step: f64,
    longest: f64,
}

impl Survey {
    pub fn new(recordings: &[Recording]) -> Result<Self, Error> {
        let first = recordings.first().ok_or(Error::Setting("a fit needs a recording"))?;
        let (mut variance, mut speed, mut count) = (0.0, 0.0, 0.0);
        for (index, recording) in recordings.iter().enumerate() {
            Place::Element("the inputs of recordings", index)
                .check_length(recording.inputs().count(), first.inputs().count())?;
            for column in recording.values().columns() {
                let points =
                    recording.times().iter().zip(column).filter(|(_, value)| !value.is_nan());
                let centre = mean(column.iter().copied()).unwrap_or(0.0);
                for ((early, before), (late, after)) in points.clone().zip(points.skip(1)) {
                    // Weighted by time, so that two close samples do not make noise look fast.
                    variance += (after - centre).powi(2) * (late - early);
                    speed +=
                        (after - before).powi(2) / (late - early).max(spacing(recording) / 2.0);
                    count += late - early;
                }
            }
        }
        Place::Field("the variance of the recordings").check_finite(variance + speed)?;
        let longest = recordings.iter().map(duration).fold(0.0, f64::max);
        let pace = if speed > 0.0 { (variance / speed).sqrt().min(longest) } else { longest };
        let stride = |recording: &Recording| {
            let most = (pace / spacing(recording) / 2.0) as usize;
            (recording.times().len() / SEARCHED_SAMPLES).min(most).max(1)
        };
        let strides: Vec<_> = recordings.iter().map(stride).collect();
        // A little more than the gap between samples, so that rounding never makes it two steps.
        let step = |(recording, &stride): (&Recording, &usize)| {
            (pace / 5.0).clamp(spacing(recording) / 4.0, 1.2 * spacing(recording) * stride as f64)
        };
        let step = recordings.iter().zip(&strides).map(step).fold(f64::INFINITY, f64::min);
        Ok(Self {
            neurons: recordings.iter().map(Recording::neurons).max().unwrap_or(0),
            inputs: first.inputs().count(),
            spread: if count > 0.0 { (variance / count).sqrt() } else { 0.0 },
            pace: pace.max(step),
            strides,
            step,
            longest,
        })
    }

    pub fn genome(&self, recordings: &[Recording], neurons: usize) -> Result<GenomeBuilder, Error> {
        Place::Field("neurons").require(
            neurons as f64,
            neurons >= self.neurons,
            "at least those recorded",
        )?;
        super::check_size(neurons as f64 * (neurons + self.inputs) as f64)?;
        let largest =
            |values: &mut dyn Iterator<Item = f64>| values.map(f64::abs).fold(0.0, f64::max);
        let is_state = |signal| matches!(signal, Signal::State(_));
        let state = largest(&mut seen(recordings, is_state));
        let input = largest(&mut recordings.iter().flat_map(|recording| {
            recording.times().iter().flat_map(|&time| recording.inputs().at(time))
        }));
        let is_signed = seen(recordings, |signal| !is_state(signal)).any(|output| output < -0.25);
        let zeros = |columns| Weights::sparse(neurons, columns, []);
        let template = Network::builder(zeros(neurons)?)
            .input_weights(zeros(self.inputs)?)
            .activation(if is_signed { Activation::Tanh } else { Activation::Logistic });

        let reach = (4.0 * state).max(20.0);
        let input_reach = if input > 0.0 { reach / input.min(1.0) } else { 0.0 };
        let mut genome = Genome::builder(template.build()?)
            .weights(-reach..=reach)
            .input_weights(-input_reach..=input_reach)
            .bias(-reach..=reach)
            .drive(-reach..=reach)
            .tau(self.step / 2.0..=10.0 * self.longest.max(self.step))
            .logarithmic_tau();
        // Where the state is not seen, the weights can do whatever the gain would.
        let has = |signal| seen(recordings, |other| other == signal).next().is_some();
        let steepest = 10.0 / state.clamp(1e-6, 1.0);
        for neuron in (0..neurons).filter(|&neuron| has(Signal::State(neuron))) {
            let least = if has(Signal::Output(neuron)) { -steepest } else { 0.0 };
            genome = genome.vary(Gain(neuron), least..=steepest);
        }
        Ok(genome)
    }
}

pub(super) fn duration(recording: &Recording) -> f64 {
    recording.times()[recording.times().len() - 1] - recording.times()[0]
}

fn spacing(recording: &Recording) -> f64 {
    duration(recording) / (recording.times().len() - 1) as f64
}

/// Every value of the signals that are `wanted`.
pub(super) fn seen(
    recordings: &[Recording],
    wanted: impl Fn(Signal) -> bool + Copy,
) -> impl Iterator<Item = f64> {
    let columns = recordings.iter().flat_map(move |recording| {
        let signals =
            recording.signals().iter().enumerate().filter(move |&(_, &signal)| wanted(signal));
        signals.map(|(column, _)| recording.values().index_axis_move(ndarray::Axis(1), column))
    });
    columns.flatten().copied().filter(|value| !value.is_nan())
}

/// It skips NaN.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values
        .filter(|value| !value.is_nan())
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
