//! Running candidates beside the recordings.

use ctrnn_core::{Batch, Error, Method, Parameter, Signal, Simulation, Snapshot};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};

use super::Fit;
use super::abort::{Abort, extract_stop, poll_stop};
use super::survey::duration;
use crate::checkpoint::digest;
use crate::network::fingerprint::{describe_genome, make_entry};
use crate::{Cost, CostError, Stop, StopCondition};

/// About the multiply-adds that each thread does between two polls of the stop condition.
const WORK_BETWEEN_POLLS: f64 = 5e8;
/// The `f64` lanes of the widest SIMD vector.
const MAX_LANES: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Integration {
    FixedStep(f64),
    ErrorControl { is_stiff: bool },
}

/// A batch for each recording, at some of its samples.
pub(super) struct Replay<'a> {
    fit: &'a Fit,
    tracks: Vec<Track>,
    /// The rate at which recorded neurons are pulled towards the data. A run that cannot drift out
    /// of phase has an error with few local minima.
    pub pull: f64,
    values: Vec<f64>,
}

struct Track {
    batch: Batch,
    times: Vec<f64>,
    data: Array2<f64>,
    /// For each column, what its error does to the state, per unit of the pull.
    leverage: Vec<f64>,
    /// How many candidates each thread runs between two polls of the stop condition.
    chunk_size: usize,
}

impl<'a> Replay<'a> {
    pub fn new(
        fit: &'a Fit,
        strides: &[usize],
        integration: Integration,
        pull: f64,
    ) -> Result<Self, Error> {
        let slope =
            fit.genome.template.activation().as_sigmoid().map_or(1.0, |[a, _, c]| a * c / 4.0);
        let track = |index: usize| {
            let recording = &fit.recordings[index];
            let rows: Vec<_> = (0..recording.times().len()).step_by(strides[index]).collect();
            let origin = recording.times()[0];
            let times: Vec<_> = rows.iter().map(|&row| recording.times()[row] - origin).collect();
            let run = Simulation::new(times[times.len() - 1])
                .at(times.iter().copied())
                .inputs(recording.inputs().since(origin));
            let step = match integration {
                Integration::FixedStep(step) => Some(step),
                _ => recording.inputs().is_function().then_some(fit.survey.step / 8.0),
            };
            let run = match step {
                Some(step) => run.step(step),
                None => run.tolerance(1e-10),
            };
            let run = match integration {
                Integration::ErrorControl { is_stiff: true } => run.method(Method::Rodas5),
                _ => run,
            };
            // Each sample ends a step, and a step of RK4 has four stages.
            let step_count =
                duration(recording) / step.unwrap_or(f64::INFINITY) + rows.len() as f64;
            let width = fit.genome.template.neurons() + fit.genome.template.inputs() + 4;
            let work_per_candidate = 4.0 * step_count * (width as f64).powi(2);
            let chunk_size = ((WORK_BETWEEN_POLLS / work_per_candidate) as usize).max(1);
            let starts = fit.starts[index].iter().map(|&(neuron, _)| Parameter::State(neuron));
            let parameters: Vec<_> = fit.genome.parameters.iter().copied().chain(starts).collect();
            let leverage = recording.signals().iter().map(|signal| match *signal {
                Signal::State(_) => 1.0,
                Signal::Output(neuron)
                    if slope == 0.0 || recording.signals().contains(&Signal::State(neuron)) =>
                {
                    0.0
                }
                Signal::Output(neuron) => {
                    let gain = fit.genome.template.gain()[neuron];
                    if gain == 0.0 { 0.0 } else { (slope * gain).recip() }
                }
            });
            Ok(Track {
                batch: Batch::new(&run, &fit.genome.template, &parameters)?,
                data: recording.values().select(Axis(0), &rows),
                leverage: leverage.collect(),
                chunk_size: chunk_size.next_multiple_of(MAX_LANES),
                times,
            })
        };
        let tracks = (0..fit.recordings.len()).map(track).collect::<Result<_, Error>>()?;
        Ok(Self { fit, tracks, pull, values: Vec::new() })
    }

    /// How many errors a candidate has.
    pub fn count(&self) -> usize {
        self.tracks.iter().flat_map(|track| &track.data).filter(|value| !value.is_nan()).count()
    }

    /// Has `note` add each of a candidate's errors to its tally, and NaN if a run fails.
    pub fn run<R: Send>(
        &mut self,
        genes: ArrayView2<'_, f64>,
        tallies: &mut [R],
        note: impl Fn(&mut R, f64) + Sync,
        stop_condition: &StopCondition,
    ) -> Result<(), Abort> {
        let Self { fit, tracks, pull, values } = self;
        ctrnn_core::Place::Field("each row of genes")
            .check_length(genes.ncols(), fit.bounds.len())?;
        ctrnn_core::Place::Field("costs").check_length(tallies.len(), genes.nrows())?;
        for (index, Track { batch, times, data, leverage, chunk_size }) in
            tracks.iter_mut().enumerate()
        {
            let (own, starts) = (fit.genome.parameters.len(), &fit.starts[index]);
            let width = own + starts.len();
            values.resize(genes.nrows() * width, 0.0);
            for (genes, row) in genes.outer_iter().zip(values.chunks_mut(width.max(1))) {
                fit.genome.express(|gene| genes[gene], &mut row[..own]);
                for (value, &(_, start)) in row[own..].iter_mut().zip(starts) {
                    *value = start.of(|gene| genes[gene]);
                }
            }
            let signals = fit.recordings[index].signals();
            let steer =
                |now: Snapshot<'_>, tallies: &mut [R], mut pushes: ArrayViewMut2<'_, f64>| {
                    let elapsed = now.time - times[now.index.saturating_sub(1)];
                    let share = *pull * elapsed / (1.0 + *pull * elapsed);
                    for (column, &datum) in
                        data.row(now.index).iter().enumerate().filter(|(_, datum)| !datum.is_nan())
                    {
                        let ours = match signals[column] {
                            Signal::State(neuron) => now.states.column(neuron),
                            Signal::Output(neuron) => now.outputs.column(neuron),
                        };
                        let (mut pushes, factor) =
                            (pushes.column_mut(signals[column].neuron()), share * leverage[column]);
                        let (Some(ours), Some(pushes)) = (ours.to_slice(), pushes.as_slice_mut())
                        else {
                            unreachable!("a snapshot's columns are contiguous")
                        };
                        for ((tally, push), value) in tallies.iter_mut().zip(pushes).zip(ours) {
                            note(tally, value - datum);
                            *push -= factor * (value - datum);
                        }
                    }
                };
            let rows =
                ArrayView2::from_shape((genes.nrows(), width), values).expect("a row a candidate");
            let chunk_size = chunk_size.saturating_mul(rayon::current_num_threads());
            let chunks = rows.axis_chunks_iter(Axis(0), chunk_size);
            for (rows, tallies) in chunks.zip(tallies.chunks_mut(chunk_size)) {
                poll_stop(stop_condition)?;
                batch.run_steered(rows, tallies, steer)?;
                for (member, tally) in tallies.iter_mut().enumerate() {
                    if batch.end(member).is_err() {
                        note(tally, f64::NAN);
                    }
                }
            }
        }
        Ok(())
    }

    /// Writes each candidate's root mean squared error. An abort leaves `errors` unchanged.
    pub fn compute_errors(
        &mut self,
        genes: ArrayView2<'_, f64>,
        errors: &mut [f64],
        stop_condition: &StopCondition,
    ) -> Result<(), Abort> {
        let mut sums = vec![0.0; errors.len()];
        self.run(genes, &mut sums, |sum, error| *sum += error * error, stop_condition)?;
        let count = self.count().max(1) as f64;
        errors.iter_mut().zip(sums).for_each(|(error, sum)| *error = (sum / count).sqrt());
        Ok(())
    }

    pub fn error(&mut self, genes: &[f64]) -> Result<f64, Error> {
        let (row, mut error) = (ndarray::aview1(genes).insert_axis(Axis(0)), [0.0]);
        extract_stop(self.compute_errors(row, &mut error, &StopCondition::default()))?;
        Ok(error[0])
    }
}

impl Cost for Replay<'_> {
    fn evaluate(&mut self, genes: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        self.evaluate_until(genes, costs, &StopCondition::default()).map(drop)
    }

    fn evaluate_until(
        &mut self,
        genes: ArrayView2<f64>,
        costs: &mut [f64],
        stop_condition: &StopCondition,
    ) -> Result<Option<Stop>, CostError> {
        Ok(extract_stop(self.compute_errors(genes, costs, stop_condition))?)
    }

    fn batch(&self) -> usize {
        32
    }

    fn fingerprint(&self) -> Vec<(String, String)> {
        let numbers = self.fit.recordings.iter().flat_map(|recording| {
            let inputs = recording.times().iter().flat_map(|&time| recording.inputs().at(time));
            recording.times().iter().chain(recording.values()).copied().chain(inputs)
        });
        let signals = self.fit.recordings.iter().flat_map(|recording| recording.signals());
        let headings = signals.flat_map(|signal| signal.to_string().into_bytes());
        let digest = digest(headings.chain(numbers.flat_map(f64::to_le_bytes)));
        // The digest of the data covers the inputs only at the sample times.
        let inputs = self.fit.recordings.iter().map(|recording| {
            let inputs = recording.inputs().since(recording.times()[0]);
            let settings = Simulation::new(duration(recording)).inputs(inputs).list_settings();
            settings.into_iter().map(|(_, value)| value).collect::<String>()
        });
        let own_entries = vec![
            make_entry("data", format!("{digest:016x}")),
            make_entry("fit's list of inputs", inputs.collect()),
        ];
        [own_entries, describe_genome(&self.fit.genome)].concat()
    }
}
