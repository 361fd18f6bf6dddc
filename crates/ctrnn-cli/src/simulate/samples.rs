//! Where the samples of a run go: a CSV file or standard output, a plot, and the progress bar.

use std::io::{self, Write};
use std::ops::ControlFlow;

use ctrnn_core::files::{TrajectoryWriter, write_atomically};
use ctrnn_core::{Error, Model, Outcome, Sample, Scalar, Simulation, Trajectory};
use ctrnn_plot::Recorder;
use indicatif::ProgressBar;

use super::Simulate;
use crate::console::{Console, name, progress};
use crate::failure::Result;

/// A plot that no CSV shares samples with takes this many, so that fast oscillations do not alias.
const PLOT_SAMPLES: f64 = 20_000.0;
const PROGRESS_TICKS: u64 = 1000;

#[derive(Clone, Copy)]
pub struct Columns {
    pub neurons: usize,
    /// The size of the population, if there is one.
    pub networks: Option<usize>,
}

pub struct Samples<'a> {
    csv: Option<TrajectoryWriter<&'a mut dyn Write>>,
    plot: Option<&'a mut Recorder>,
    bar: ProgressBar,
    time: f64,
    /// In a population, the network that is next.
    network: Option<usize>,
    must_sample: bool,
}

impl Samples<'_> {
    /// Runs one model, and sends its samples on.
    pub fn follow<M: Model>(
        &mut self,
        simulation: &Simulation,
        model: &M,
    ) -> io::Result<std::result::Result<Outcome<M::Scalar>, Error>> {
        if !self.must_sample && self.bar.is_hidden() {
            return Ok(simulation.run(model));
        }
        let mut written = Ok(());
        let end = simulation.stream(model, |sample| {
            written = self.send(sample);
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.next_network();
        written.map(|()| end)
    }

    /// Sends on the samples of a run that is done.
    pub fn replay<T: Scalar>(&mut self, trajectory: Trajectory<T>) -> io::Result<Outcome<T>> {
        trajectory.replay(|sample| self.send(sample))?;
        self.next_network();
        Ok(trajectory.end)
    }

    /// Whether another network's samples would go anywhere.
    pub fn are_wanted(&self) -> bool {
        self.csv.is_some() || self.plot.as_ref().is_some_and(|plot| !plot.is_full())
    }

    fn send<T: Scalar>(&mut self, sample: Sample<'_, T>) -> io::Result<()> {
        let before = self.network.unwrap_or(0) as u64 * PROGRESS_TICKS;
        self.bar.set_position(before + (PROGRESS_TICKS as f64 * sample.time / self.time) as u64);
        self.plot.iter_mut().for_each(|plot| plot.record(sample));
        match (&mut self.csv, self.network) {
            (Some(csv), Some(network)) => csv.write_member(network, sample),
            (Some(csv), None) => csv.write(sample),
            (None, _) => Ok(()),
        }
    }

    fn next_network(&mut self) {
        self.plot.iter_mut().for_each(|plot| plot.next_network());
        self.network = self.network.map(|network| network + 1);
    }
}

impl Simulate {
    pub(super) fn sampling_interval(&self) -> Option<f64> {
        let is_for_plot = self.plot.is_some()
            && self.at.is_none()
            && self.output.is_none()
            && (self.time / PLOT_SAMPLES).is_normal();
        self.every.or(is_for_plot.then_some(self.time / PLOT_SAMPLES))
    }

    fn names_samples(&self) -> bool {
        self.every.is_some() || self.at.is_some()
    }

    pub(super) fn prints_samples(&self, console: &Console) -> bool {
        self.names_samples() && self.output.is_none() && self.plot.is_none() && !console.json
    }

    fn wants_samples(&self) -> bool {
        self.names_samples() || self.output.is_some() || self.plot.is_some()
    }

    /// Calls `work` with the files open. They are kept only if it succeeds. Its outer error is
    /// one of writing the CSV.
    pub(super) fn with_samples<R>(
        &self,
        console: &mut Console,
        columns: Columns,
        work: impl FnOnce(&mut Samples<'_>) -> io::Result<Result<R>>,
    ) -> Result<R> {
        let mut plot = self.plot.as_ref().map(|_| Recorder::new());
        let prints_samples = self.prints_samples(console);
        let run = |out: Option<&mut dyn Write>| {
            let start = if columns.networks.is_some() {
                TrajectoryWriter::for_population
            } else {
                TrajectoryWriter::new
            };
            let length = PROGRESS_TICKS * columns.networks.unwrap_or(1) as u64;
            work(&mut Samples {
                csv: out.map(|out| start(out as &mut dyn Write, columns.neurons)).transpose()?,
                plot: plot.as_mut(),
                bar: if prints_samples { ProgressBar::hidden() } else { progress(length) },
                time: self.time,
                network: columns.networks.map(|_| 0),
                must_sample: self.wants_samples(),
            })
        };

        let result = match &self.output {
            None => run(prints_samples.then_some(&mut console.out))??,
            Some(path) => {
                let mut result = Ok(None);
                let written = write_atomically(path, |out| {
                    result = run(Some(out))?.map(Some);
                    result.as_ref().map(|_| ()).map_err(|_| io::Error::other("the run failed"))
                });
                let result = result?;
                written?;
                result.expect("the file was written, so the run is done")
            }
        };
        if let Some((path, plot)) = self.plot.as_ref().zip(plot) {
            plot.into_figure()
                .title(name(self.program.as_ref().unwrap_or(&self.network)))
                .save(path)?;
        }
        Ok(result)
    }
}
