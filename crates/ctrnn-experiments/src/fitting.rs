//! Fitting a network to recorded trajectories.

use ctrnn_core::{Network, Recording, Signal, Simulation};
use ctrnn_plot::{Curve, Marker, Panel};
use devo::network::{Fit, Fitted};
use devo::{Cost, Refined, Search, StopCondition};

use crate::{Assessment, Error, Goal, Task};

/// More than these would crowd the plot.
const PLOTTED_RECORDINGS: usize = 3;
const PLOTTED_SIGNALS: usize = 8;
const PLOTTED_SAMPLES: usize = 100;

/// The task of repeating some recordings. The fitness is the root of the mean squared error of the
/// network, running freely. See [`Fit`] for what the search minimises, and for other genomes.
#[derive(Clone, Debug)]
pub struct Fitting(pub Fit);

impl Fitting {
    /// A fit of this many neurons, or else of those up to the last that was recorded.
    pub fn new(recordings: Vec<Recording>, neurons: Option<usize>) -> Result<Self, Error> {
        let Some(neurons) = neurons else { return Ok(Self(Fit::new(recordings)?)) };
        let genome = Fit::genome(&recordings, neurons)?.build()?;
        Ok(Self(Fit::with_genome(recordings, genome)?))
    }
}

impl Task for Fitting {
    fn name(&self) -> String {
        "fit".to_owned()
    }

    fn goal(&self) -> Goal {
        Goal::Lowest
    }

    fn search(&self) -> Search<'static> {
        self.0.search()
    }

    fn cost(&self) -> Result<Box<dyn Cost + '_>, Error> {
        Ok(Box::new(self.0.cost()?))
    }

    fn refine(&self, genes: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.0.refine(genes)?)
    }

    fn refine_until(
        &self,
        genes: &[f64],
        stop_condition: &StopCondition,
    ) -> Result<Refined, Error> {
        Ok(self.0.refine_until(genes, stop_condition)?)
    }

    fn network(&self, genes: &[f64]) -> Result<Network, Error> {
        Ok(self.0.network(genes)?)
    }

    fn assess(&self, network: &Network) -> Result<Assessment, Error> {
        Ok(to_assessment(&self.0.assess(network)?))
    }

    fn panels(&self, network: &Network) -> Result<Vec<Panel>, Error> {
        self.plot_fit(&self.0.assess(network)?)
    }

    fn assess_genes(&self, genes: &[f64]) -> Result<Assessment, Error> {
        Ok(to_assessment(&self.0.fitted(genes)?))
    }

    fn plot_genes(&self, genes: &[f64]) -> Result<Vec<Panel>, Error> {
        self.plot_fit(&self.0.fitted(genes)?)
    }
}

fn to_assessment(fitted: &Fitted) -> Assessment {
    Assessment { fitness: fitted.error, measures: vec![("spread_of_data", fitted.spread)] }
}

impl Fitting {
    fn plot_fit(&self, Fitted { network, starts, .. }: &Fitted) -> Result<Vec<Panel>, Error> {
        let mut panels = Vec::new();
        for (recording, start) in
            self.0.recordings().iter().zip(starts.rows()).take(PLOTTED_RECORDINGS)
        {
            let (times, values) = (recording.times(), recording.values());
            let run = Simulation::new(times[times.len() - 1] - times[0]).state(start.to_vec());
            let ours = run.inputs(recording.inputs().since(times[0])).trajectory(network)?;
            for (label, fitted, kind) in [
                ("state", &ours.states, Signal::State as fn(usize) -> Signal),
                ("output", &ours.outputs, Signal::Output),
            ] {
                let columns = recording.signals().iter().zip(values.columns());
                let columns = columns.filter(|&(&signal, _)| signal == kind(signal.neuron()));
                let mut curves = Vec::new();
                for (colour, (signal, data)) in columns.take(PLOTTED_SIGNALS).enumerate() {
                    let line = ours.times.iter().zip(fitted.column(signal.neuron()));
                    let line = line.map(|(time, &value)| (times[0] + time, value));
                    let seen = times
                        .iter()
                        .copied()
                        .zip(data.to_vec())
                        .filter(|(_, value)| !value.is_nan());
                    let step = seen.clone().count().div_ceil(PLOTTED_SAMPLES).max(1);
                    curves.push(
                        Curve::new(format!("neuron {}", signal.neuron()), line).colour(colour),
                    );
                    curves
                        .push(Curve::scatter("", seen.step_by(step), Marker::Disc).colour(colour));
                }
                if !curves.is_empty() {
                    panels.push(Panel::new("time", format!("{label}: data and fit"), curves));
                }
            }
        }
        Ok(panels)
    }
}
