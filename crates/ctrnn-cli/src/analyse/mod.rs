//! `ctrnn analyse`

mod arguments;
mod json;
mod text;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ctrnn_core::analysis::{
    Analysis, Cycles, Diagram, Equilibria, Lyapunov, OneNeuron, Portrait, Surface, Sweep,
};
use ctrnn_core::{Activation, Error, Model, Network};
use ctrnn_plot::Figure;
use dma::Interpreter;

use crate::arguments::{number, seconds};
use crate::console::{Console, read_network, spinner};
use crate::encode::encode;
use crate::failure::{Failure, Result};
use crate::outputs::Files;

/// Find all the equilibria of a network, and its bifurcations, cycles and chaos
#[derive(clap::Args)]
#[command(
    alias = "analyze",
    after_help = "Examples:
  ctrnn analyse network.json --cycles --plot portrait.svg
  ctrnn analyse network.json --vary 'weights[0][0]=0:10' --plot diagram.svg
  ctrnn analyse network.json --surface 'drive[0]=-8:0' --surface 'weights[0][0]=0:10' --json
  ctrnn analyse network.json --silence 2 --lyapunov

A PARAMETER is weights[i][j], input_weights[i][l], tau[i], bias[i], gain[i], drive[i] or inputs[l]."
)]
pub struct Analyse {
    /// The network (.json or .ns)
    network: PathBuf,
    /// The constant inputs [default: all 0]
    #[arg(long, value_name = "a,b,…", value_delimiter = ',', value_parser = number, allow_hyphen_values = true)]
    inputs: Option<Vec<f64>>,
    /// Analyse an interpreter with this network as its program; --inputs are then the data
    #[arg(long, value_name = "NET")]
    program: Option<PathBuf>,
    /// The seconds that all the work may take; after them, print what was found
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, allow_hyphen_values = true)]
    budget: Duration,
    /// Follow the equilibria over a range, and find their folds and Hopf points
    #[arg(long, value_name = "PARAMETER=LO:HI", value_parser = arguments::range_of)]
    vary: Option<Sweep>,
    /// Find the equilibria on a grid, of 41 points unless told; repeat it for each parameter
    #[arg(long, value_name = "PARAMETER=LO:HI[:POINTS]", value_parser = arguments::sweep)]
    surface: Vec<Sweep>,
    /// Search for limit cycles
    #[arg(long)]
    cycles: bool,
    /// Estimate the Lyapunov exponents: the K largest, or up to 10
    #[arg(long, value_name = "K", num_args = 0..=1, default_missing_value = "10")]
    lyapunov: Option<usize>,
    /// Where the orbit starts, for --cycles and --lyapunov [default: at random]
    #[arg(long, value_name = "a,b,…", value_delimiter = ',', value_parser = number, allow_hyphen_values = true)]
    state: Option<Vec<f64>>,
    /// How long orbits are followed [default: thousands of time constants]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: Option<f64>,
    /// The seed of the random starts
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// First make these neurons send nothing
    #[arg(long, value_name = "i,j,…", value_delimiter = ',')]
    silence: Vec<usize>,
    /// First remove these connections
    #[arg(long, value_name = "INTO:FROM,…", value_delimiter = ',', value_parser = arguments::connection)]
    cut: Vec<(usize, usize)>,
    /// Then convert to the conjugate network with this activation; states are then that network's
    #[arg(long, value_name = "logistic|tanh|a,b,c", value_parser = arguments::activation, allow_hyphen_values = true)]
    activation: Option<Activation>,
    /// Write the network as it is after lesions and conversion
    #[arg(short, long, value_name = "NET.json")]
    output: Option<PathBuf>,
    /// Plot the diagram of --vary, the --surface, or else the phase portrait
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    /// The neurons to plot [default: the first one or two]
    #[arg(long, value_name = "i,j", value_delimiter = ',', requires = "plot")]
    neurons: Vec<usize>,
}

/// The answers to the questions that were asked.
struct Report {
    found: Equilibria,
    /// With its self-weight.
    one_neuron: Option<(OneNeuron, f64)>,
    state_scale: Option<f64>,
    diagram: Option<Diagram>,
    surface: Option<Surface>,
    cycles: Option<Cycles>,
    lyapunov: Option<Lyapunov>,
    portrait: Option<Portrait>,
}

impl Report {
    fn figure(&self, neurons: &[usize]) -> Option<Figure> {
        if let Some(diagram) = &self.diagram {
            return Some(ctrnn_plot::bifurcation_diagram(diagram, neurons));
        }
        if let Some(surface) = &self.surface {
            return Some(ctrnn_plot::stability_surface(surface, neurons[0]));
        }
        let cycles = self.cycles.as_ref().map_or(&[][..], |found| &found.cycles);
        Some(ctrnn_plot::phase_portrait(self.portrait.as_ref()?, &self.found, cycles))
    }
}

impl Analyse {
    pub fn run(self, console: &mut Console) -> Result {
        let files = Files::default().reads([&self.network]).reads(&self.program);
        files.writes("json", &self.output)?.writes("svg", &self.plot)?;
        let (network, inputs) = match &self.program {
            None => (read_network(&self.network)?.network, self.inputs.clone()),
            Some(target) => {
                let interpreter = Interpreter::load(&self.network)?;
                let program = encode(&interpreter, target)?;
                let data =
                    self.inputs.clone().unwrap_or_else(|| vec![0.0; interpreter.data_inputs()]);
                let checked = ctrnn_core::Place::Field("inputs")
                    .check_length(data.len(), interpreter.data_inputs());
                checked.map_err(|error| self.failure(&error))?;
                let inputs: Vec<_> = data.into_iter().chain(program).collect();
                let checked = interpreter.checked_network().check_inputs(0.0, &inputs);
                checked.map_err(|error| self.failure(&error))?;
                (interpreter.network().clone(), Some(inputs))
            }
        };
        let (network, state_scale) = self.altered(network).map_err(|error| self.failure(&error))?;
        let neurons = self.plotted_neurons(&network)?;
        let report =
            self.answer(&network, inputs, &neurons).map_err(|error| self.failure(&error))?;
        let report = Report { state_scale, ..report };

        if let Some(path) = &self.output {
            network.save(path)?;
        }
        if let Some(path) = &self.plot {
            report.figure(&neurons).map_or(Ok(()), |figure| figure.save(path))?;
        }
        console.print(&json::Answers::of(&report), |out| text::print(out, &report))
    }

    fn failure(&self, error: &Error) -> Failure {
        Failure::of_run(self.network.display(), error)
    }

    fn altered(&self, network: Network) -> std::result::Result<(Network, Option<f64>), Error> {
        let network =
            network.silence(self.silence.iter().copied())?.cut(self.cut.iter().copied())?;
        let Some(activation) = self.activation else { return Ok((network, None)) };
        let conjugate = network.conjugate(activation)?;
        Ok((conjugate.network, Some(conjugate.state_scale)))
    }

    fn wants_portrait(&self) -> bool {
        self.plot.is_some() && self.vary.is_none() && self.surface.is_empty()
    }

    fn plotted_neurons(&self, network: &Network) -> Result<Vec<usize>> {
        let count = network.neurons();
        if let Some(&index) = self.neurons.iter().find(|&&index| index >= count) {
            return Err(Failure::at("--neurons", Error::Missing { what: "neuron", index, count }));
        }
        if self.neurons.is_empty() {
            Ok((0..count.min(2)).collect())
        } else if self.wants_portrait() && self.neurons.len() != count.min(2) {
            Err(Failure::at("--neurons", "a phase portrait needs two neurons"))
        } else {
            Ok(self.neurons.clone())
        }
    }

    fn answer(
        &self,
        network: &Network,
        inputs: Option<Vec<f64>>,
        neurons: &[usize],
    ) -> std::result::Result<Report, Error> {
        let mut analysis = Analysis::new(network).seed(self.seed);
        analysis = inputs.into_iter().fold(analysis, Analysis::inputs);
        analysis = self.state.clone().into_iter().fold(analysis, Analysis::start);
        analysis = self.time.into_iter().fold(analysis, Analysis::time);

        // Each question may take an even share of what the earlier ones have left.
        let extras = [
            self.vary.is_some(),
            !self.surface.is_empty(),
            self.wants_portrait(),
            self.cycles,
            self.lyapunov.is_some(),
        ];
        let mut left = 1 + extras.into_iter().filter(|&is_asked| is_asked).count();
        let (start, _spinner) = (Instant::now(), spinner("analysing"));
        let mut next = || {
            let share = self.budget.saturating_sub(start.elapsed()) / left as u32;
            left -= 1;
            analysis.clone().budget(share)
        };
        Ok(Report {
            diagram: self
                .vary
                .clone()
                .map(|sweep| next().continuation(sweep.parameter, sweep.range))
                .transpose()?,
            surface: (!self.surface.is_empty())
                .then(|| next().stability_surface(self.surface.clone()))
                .transpose()?,
            portrait: self
                .wants_portrait()
                .then(|| next().phase_portrait([neurons[0], neurons[neurons.len() - 1]]))
                .transpose()?,
            found: next().equilibria()?,
            cycles: self.cycles.then(|| next().limit_cycles()).transpose()?,
            lyapunov: self.lyapunov.map(|count| next().lyapunov_exponents(count)).transpose()?,
            one_neuron: OneNeuron::of(network, 0)
                .ok()
                .filter(|_| network.neurons() == 1)
                .zip(Some(network.weights().get(0, 0))),
            state_scale: None,
        })
    }
}
