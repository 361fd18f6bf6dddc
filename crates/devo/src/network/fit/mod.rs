//! Fitting a network to recorded trajectories.

mod abort;
mod descent;
mod linear;
mod refine;
mod replay;
mod survey;

use ctrnn_core::ndarray::Array2;
use ctrnn_core::{Error, Model, Network, Parameter, Place, Recording, Signal};
use replay::{Integration, Replay};
use survey::{Survey, duration};

use super::{Genome, GenomeBuilder};
use crate::{Cost, Search};

/// A descent takes the square of this in memory, and its cube in time.
const MAX_GENES: u64 = 2000;
/// The most errors that a descent holds: a set for each gene, and for each damping.
const MOST_ERRORS: usize = 1 << 24;
/// A run may take this many steps, plus `MAX_STEPS_PER_SAMPLE` for each sample. A fit makes tens of
/// thousands of runs.
const MAX_BASE_STEPS: u64 = 1_000_000;
const MAX_STEPS_PER_SAMPLE: u64 = 10;
/// A network is stiff if its fastest rate, times the mean sampling interval, exceeds this.
const STIFFNESS_THRESHOLD: f64 = 300.0;

/// The search for a network that repeats some [`Recording`]s, in the least-squares sense.
///
/// A run starts at its recording's first time, from the states seen there. Any other neuron starts
/// at 0 in the first recording, and from a gene of its own in each later one.
///
/// ```
/// use ctrnn_core::{Network, Recording, Simulation};
/// use devo::network::Fit;
///
/// let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
/// let recording = Recording::of(&Simulation::new(60.0).every(0.2).trajectory(&oscillator)?)?;
/// let fitted = Fit::new([recording])?.solve(0)?;
/// assert!((fitted.network.weights().get(1, 0) + 1.0).abs() < 1e-4 && fitted.error < 1e-4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fit {
    recordings: Vec<Recording>,
    survey: Survey,
    genome: Genome,
    /// For each recording, the neurons whose start is not the genome's.
    starts: Vec<Vec<(usize, Start)>>,
    /// The genome's, and then those of the starts.
    bounds: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug)]
enum Start {
    Seen(f64),
    Gene(usize),
}

/// A network beside the recordings of a [`Fit`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitted {
    /// The network.
    pub network: Network,
    /// Its state at the first time of each recording, a row each.
    pub starts: Array2<f64>,
    /// The root of the mean squared error over every recorded number, when the network runs
    /// freely under error control.
    pub error: f64,
    /// That root for the signals' own means, which an error can be compared with.
    pub spread: f64,
}

impl Fit {
    /// A fit of just the neurons up to the last that was recorded, with [`genome`](Self::genome).
    pub fn new(recordings: impl IntoIterator<Item = Recording>) -> Result<Self, Error> {
        let recordings: Vec<_> = recordings.into_iter().collect();
        let genome = Self::genome(&recordings, Survey::new(&recordings)?.neurons)?.build()?;
        Self::with_genome(recordings, genome)
    }

    /// A genome of this many neurons, with ranges that suit the recordings. Every weight, time
    /// constant, bias and drive varies, and the gain of each neuron whose state is seen. The
    /// activation is the logistic, or tanh if an output is well below 0.
    pub fn genome(recordings: &[Recording], neurons: usize) -> Result<GenomeBuilder, Error> {
        Survey::new(recordings)?.genome(recordings, neurons)
    }

    /// A fit of any genome: one with hidden neurons, known weights or symmetries, say. It is refused
    /// if the genome's smallest time constant needs over a million steps a run, plus 10 a sample.
    pub fn with_genome(
        recordings: impl IntoIterator<Item = Recording>,
        genome: Genome,
    ) -> Result<Self, Error> {
        let fit = Self::without_step_limit(recordings.into_iter().collect(), genome)?;
        fit.check_step_count()?;
        Ok(fit)
    }

    fn without_step_limit(recordings: Vec<Recording>, genome: Genome) -> Result<Self, Error> {
        let mut survey = Survey::new(&recordings)?;
        let neurons = genome.template.neurons();
        if survey.neurons > neurons {
            return Err(Error::Missing {
                what: "neuron",
                index: survey.neurons - 1,
                count: neurons,
            });
        }
        let held =
            genome.parameters.iter().filter(|parameter| matches!(parameter, Parameter::Input(_)));
        Place::Field("each recording's row of inputs")
            .check_length(survey.inputs, genome.template.inputs() - held.count())?;
        // The step must be stable for the fastest network that the genome has.
        let fastest =
            genome.network(&genome.bounds.iter().map(|range| range.0).collect::<Vec<_>>())?;
        survey.step = fastest.tau().fold(survey.step, |step, tau| step.min(2.0 * tau));

        let mut bounds = genome.bounds.clone();
        let reach =
            bounds.iter().fold(20.0, |reach, (low, high)| low.abs().max(high.abs()).max(reach));
        let mut starts = vec![Vec::new(); recordings.len()];
        for (index, recording) in recordings.iter().enumerate() {
            for neuron in 0..neurons {
                let column =
                    recording.signals().iter().position(|&signal| signal == Signal::State(neuron));
                let seen = column
                    .map(|column| recording.values()[[0, column]])
                    .filter(|state| !state.is_nan());
                if let Some(state) = seen {
                    starts[index].push((neuron, Start::Seen(state)));
                } else if index > 0 || column.is_some() {
                    starts[index].push((neuron, Start::Gene(bounds.len())));
                    bounds.push((-reach, reach));
                }
            }
        }
        check_size(bounds.len() as f64)?;
        Ok(Self { recordings, survey, genome, starts, bounds })
    }

    fn sum_durations(&self) -> f64 {
        self.recordings.iter().map(duration).sum()
    }

    fn count_samples(&self) -> usize {
        self.recordings.iter().map(|recording| recording.times().len()).sum()
    }

    /// Refuses a fit whose fixed step is too short for it to finish.
    fn check_step_count(&self) -> Result<(), Error> {
        let size = self.sum_durations() / self.survey.step;
        let limit = MAX_BASE_STEPS + MAX_STEPS_PER_SAMPLE * self.count_samples() as u64;
        if size <= limit as f64 {
            return Ok(());
        }
        // The default genome's time constants start at half the step that the recordings call for.
        let what = if self.survey.step < 0.99 * Survey::new(&self.recordings)?.step {
            "steps in each run of the fit, whose step is twice the smallest time constant (tau)"
        } else {
            "steps in each run of the fit, whose step is set by the most finely sampled recording"
        };
        Err(Error::TooLarge { what, size, limit })
    }

    /// The recordings.
    pub fn recordings(&self) -> &[Recording] {
        &self.recordings
    }

    /// [`search`](Self::search), [`refine`](Self::refine) and [`fitted`](Self::fitted) in one call.
    pub fn solve(&self, seed: u64) -> Result<Fitted, crate::Error> {
        let failed = |error: Error| crate::Error::Cost(error.into());
        let outcome = self.search().seed(seed).run(self.cost().map_err(failed)?)?;
        self.refine(&outcome.best).and_then(|genes| self.fitted(&genes)).map_err(failed)
    }

    /// A search over the genome's genes and then those of the starts.
    pub fn search(&self) -> Search<'static> {
        Search::new(&self.bounds).evaluations(1000 * self.bounds.len().clamp(1, 50) as u64)
    }

    /// What the search minimises: the error at some of the samples, while the recorded neurons are
    /// pulled towards the data.
    pub fn cost(&self) -> Result<impl Cost + Send, Error> {
        self.pulled()
    }

    fn pulled(&self) -> Result<Replay<'_>, Error> {
        let least = self.least_stride();
        let strides: Vec<_> = self.survey.strides.iter().map(|&stride| stride.max(least)).collect();
        Replay::new(
            self,
            &strides,
            Integration::FixedStep(self.survey.step),
            self.survey.pace.recip(),
        )
    }

    /// Every how many samples a descent can look, within its memory.
    fn least_stride(&self) -> usize {
        let errors: usize = self.recordings.iter().map(|recording| recording.values().len()).sum();
        errors.saturating_mul(self.bounds.len() + descent::DAMPINGS).div_ceil(MOST_ERRORS)
    }

    /// The network that a search's genes stand for.
    pub fn network(&self, genes: &[f64]) -> Result<Network, Error> {
        Place::Field("genes").check_length(genes.len(), self.bounds.len())?;
        self.genome.network(&genes[..self.genome.bounds.len()])
    }

    /// That network, with its starts and its error.
    pub fn fitted(&self, genes: &[f64]) -> Result<Fitted, Error> {
        let network = self.network(genes)?;
        let mut starts = Array2::zeros((self.recordings.len(), network.neurons()));
        for (parameter, value) in self.genome.values(&genes[..self.genome.bounds.len()])? {
            if let Parameter::State(neuron) = parameter {
                starts.column_mut(neuron).fill(value);
            }
        }
        for (index, own) in self.starts.iter().enumerate() {
            own.iter().for_each(|&(neuron, start)| {
                starts[[index, neuron]] = start.of(|gene| genes[gene])
            });
        }
        let mean_interval = self.sum_durations() / self.count_samples() as f64;
        let is_stiff = network.rate_bound() * mean_interval > STIFFNESS_THRESHOLD;
        let (strides, integration) =
            (vec![1; self.recordings.len()], Integration::ErrorControl { is_stiff });
        let error = Replay::new(self, &strides, integration, 0.0)?.error(genes)?;
        Ok(Fitted { network, starts, error, spread: self.survey.spread })
    }

    /// How well any network repeats the recordings, from the best starts that a descent finds.
    pub fn assess(&self, network: &Network) -> Result<Fitted, Error> {
        let genome = Genome::builder(network.clone()).build()?;
        let fixed = Self::without_step_limit(self.recordings.clone(), genome)?;
        let zeros = vec![0.0; fixed.bounds.len()];
        // The descent takes fixed steps, and so does any run whose inputs are a function.
        let has_function = self.recordings.iter().any(|recording| recording.inputs().is_function());
        if has_function || !zeros.is_empty() {
            fixed.check_step_count()?;
        }
        fixed.fitted(&if zeros.is_empty() { zeros } else { fixed.refine(&zeros)? })
    }
}

impl Start {
    fn of(self, gene: impl Fn(usize) -> f64) -> f64 {
        match self {
            Self::Seen(state) => state,
            Self::Gene(index) => gene(index),
        }
    }
}

fn check_size(size: f64) -> Result<(), Error> {
    let limit = MAX_GENES;
    if size <= limit as f64 {
        Ok(())
    } else {
        Err(Error::TooLarge { what: "genes to fit", size, limit })
    }
}
