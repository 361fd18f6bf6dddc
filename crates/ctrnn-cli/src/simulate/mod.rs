//! `ctrnn simulate`

mod population;
mod program;
mod samples;

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use ctrnn_core::files::is_population;
use ctrnn_core::{Method, Model, Outcome, Scalar, Simulation, Stop};
use dma::Precision;
use samples::Columns;
use serde::Serialize;

use crate::arguments::{Start, crossing, method, number};
use crate::console::{Console, read_network, short};
use crate::failure::{Failure, Result};
use crate::outputs::Files;

/// Run a network, a population, or a program on an interpreter
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctrnn simulate network.json --time 100 --state -1,1 -o run.csv --plot run.svg
  ctrnn simulate population.jsonl --time 100 --method euler --step 0.01 --json
  ctrnn simulate interpreter.json --program network.json --time 100")]
pub struct Simulate {
    /// A network (.json or .ns), or a population (.jsonl)
    network: PathBuf,
    /// How long to run
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: f64,
    #[command(flatten)]
    start: Start,
    /// The method [default: auto, which is error control by whichever suits, or rk4 given --step]
    #[arg(long, value_name = "M", ignore_case = true, value_parser = method())]
    method: Option<Method>,
    /// A fixed step
    #[arg(long, value_name = "H", allow_hyphen_values = true)]
    step: Option<f64>,
    /// The error allowed in a step, both absolute and relative [default: 1e-8]
    #[arg(
        long,
        visible_alias = "tolerance",
        value_name = "E",
        conflicts_with = "step",
        allow_hyphen_values = true
    )]
    tol: Option<f64>,
    /// The time between samples, which are printed unless they go to a file [default: T/1000]
    #[arg(long, value_name = "DT", allow_hyphen_values = true)]
    every: Option<f64>,
    /// Sample at just these times
    #[arg(long, value_name = "t,t,…", value_delimiter = ',', value_parser = number, allow_hyphen_values = true, conflicts_with = "every")]
    at: Option<Vec<f64>>,
    /// Stop before T if the state comes to rest: every |τ·ẏ| at most E·(1 + |y|) [default E: 1e-9]
    #[arg(long, value_name = "E", num_args = 0..=1, require_equals = true, default_missing_value = "1e-9")]
    until_rest: Option<f64>,
    /// Stop before T if the state of neuron I crosses Y
    #[arg(long, value_name = "I=Y", value_parser = crossing)]
    until: Option<(usize, f64)>,
    /// Add white noise of this strength to the state; it takes fixed steps
    #[arg(long, value_name = "SIGMA", allow_hyphen_values = true)]
    noise: Option<f64>,
    /// The seed of the noise
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write the samples as CSV
    #[arg(short, long, value_name = "OUT.csv")]
    output: Option<PathBuf>,
    /// Plot the states and outputs
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    /// Run this network as the interpreter's program; states are then its neurons'
    #[arg(long, value_name = "NET")]
    program: Option<PathBuf>,
    /// Change to this network's program at time T; give several in order of time
    #[arg(long, value_name = "T:NET", requires = "program", value_parser = program::switch)]
    switch: Vec<(f64, PathBuf)>,
    /// The arithmetic
    #[arg(long, value_name = "f32|f64", default_value = "f64")]
    precision: Precision,
}

#[derive(Serialize)]
struct End<'a, T> {
    time: f64,
    state: &'a [T],
    output: &'a [T],
    stop: String,
    steps: u64,
    evaluations: u64,
}

impl<'a, T> End<'a, T> {
    fn of(outcome: &'a Outcome<T>) -> Self {
        let [state, output] =
            [&outcome.state, &outcome.output].map(|values| values.as_slice().unwrap_or_default());
        Self {
            time: outcome.time,
            state,
            output,
            stop: outcome.stop.to_string(),
            steps: outcome.effort.steps,
            evaluations: outcome.effort.evaluations,
        }
    }
}

impl Simulate {
    pub fn run(self, console: &mut Console) -> Result {
        Files::default()
            .reads([&self.network])
            .reads(&self.start.inputs)
            .reads(&self.program)
            .reads(self.switch.iter().map(|(_, path)| path))
            .writes("csv", &self.output)?
            .writes("svg", &self.plot)?;
        match self.precision {
            Precision::F32 => self.run_in::<f32>(console),
            Precision::F64 => self.run_in::<f64>(console),
        }
    }

    fn run_in<T: Scalar + Serialize>(&self, console: &mut Console) -> Result {
        let simulation = self.simulation()?;
        let too_large =
            |error| Failure::at(format!("{}, in {}", self.network.display(), T::NAME), error);
        if let Some(target) = &self.program {
            self.run_program::<T>(console, simulation, target)
        } else if is_population(&self.network) {
            self.run_population::<T>(console, &simulation)
        } else {
            let file = read_network(&self.network)?;
            if file.interpreter.is_some() {
                return self.run_checked::<T>(console, &simulation, file);
            }
            self.run_one(console, &simulation, &file.network.cast::<T>().map_err(too_large)?)
        }
    }

    fn simulation(&self) -> Result<Simulation> {
        let mut simulation =
            self.start.simulation(self.time)?.method(self.method.clone().unwrap_or_default());
        if let Some((neuron, level)) = self.until {
            simulation = simulation
                .until(move |_, state| state.get(neuron).map_or(f64::NAN, |state| state - level));
        }
        simulation = self.at.iter().cloned().fold(simulation, Simulation::at);
        simulation = self.until_rest.into_iter().fold(simulation, Simulation::until_rest);
        simulation = self
            .noise
            .into_iter()
            .fold(simulation, |simulation, strength| simulation.noise(strength, self.seed));
        simulation = self.step.into_iter().fold(simulation, Simulation::step);
        simulation = self.tol.into_iter().fold(simulation, Simulation::tolerance);
        Ok(self.sampling_interval().into_iter().fold(simulation, Simulation::every))
    }

    fn check_until(&self, place: impl Display, neurons: usize) -> Result {
        match self.until {
            Some((neuron, _)) if neuron >= neurons => {
                Err(Failure::at("--until", format!("{place} has no neuron {neuron}")))
            }
            _ => Ok(()),
        }
    }

    fn run_one<T: Scalar + Serialize>(
        &self,
        console: &mut Console,
        simulation: &Simulation,
        model: &impl Model<Scalar = T>,
    ) -> Result {
        self.check_until(self.network.display(), model.sizes().0)?;
        let columns = Columns { neurons: model.sizes().0, networks: None };
        let end = self.with_samples(console, columns, |samples| {
            Ok(samples
                .follow(simulation, model)?
                .map_err(|error| self.start.failure(self.network.display(), &error)))
        })?;
        if self.prints_samples(console) {
            return Ok(());
        }
        console.print(&End::of(&end), |out| print_table(out, &end))
    }
}

fn print_table<T: Scalar>(out: &mut dyn Write, end: &Outcome<T>) -> std::io::Result<()> {
    let why = match end.stop {
        Stop::Rest => ", at rest",
        Stop::Event(_) => ", at the crossing",
        _ => "",
    };
    writeln!(
        out,
        "time {}{why} (steps: {}, evaluations: {})",
        short(end.time),
        end.effort.steps,
        end.effort.evaluations
    )?;
    writeln!(out, "{:>6} {:>14} {:>14}", "neuron", "state", "output")?;
    for (neuron, (state, output)) in end.state.iter().zip(&end.output).enumerate() {
        writeln!(out, "{neuron:>6} {:>14} {:>14}", short(state.as_f64()), short(output.as_f64()))?;
    }
    Ok(())
}
