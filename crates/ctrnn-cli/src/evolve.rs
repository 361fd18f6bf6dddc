//! `ctrnn evolve`

use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use ctrnn_core::Network;
use ctrnn_core::files::{ColumnRoles, RecordingsFile};
use ctrnn_experiments::{
    Cusp, Error, Evolved, Fitting, Multiplication, TMaze, Task, Walker, evolve_with,
};
use serde_json::{Value, json};

use crate::arguments::print_columns;
use crate::console::{Console, progress, short};
use crate::failure::{Failure, Result};
use crate::interrupt::wind_up_flag;
use crate::outputs::Files;

/// Evolve a network for a task. Ctrl-C ends the search and keeps the best so far
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctrnn evolve t-maze --seed 1 -o controller.json --plot maze.svg
  ctrnn evolve multiplier --checkpoint run.checkpoint -o multiplier.json
  ctrnn evolve fit recording.csv --neurons 3 -o network.json --plot fit.svg")]
pub struct Evolve {
    /// What to evolve
    task: Name,
    /// For fit: a time column, and columns headed like state0, output1 and input0
    #[arg(value_name = "DATA.csv", required_if_eq("task", "fit"))]
    data: Option<PathBuf>,
    /// For fit: roles that override the headings, such as x=input0,force=output0 or '*=state'
    #[arg(long, value_name = "COLUMN=ROLE,…", requires = "data")]
    columns: Option<ColumnRoles>,
    /// For fit: the neurons, hidden ones included [default: up to the last that was recorded]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    neurons: Option<usize>,
    /// The most candidates to score [default: enough for the task]
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    evaluations: Option<NonZeroU64>,
    /// The seed, which fixes the result at any number of threads
    #[arg(long, value_name = "S", default_value_t = 0, allow_hyphen_values = true)]
    seed: u64,
    /// Save the search here as it goes, and resume from here if the file exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Where to write the best network [default: print it]
    #[arg(short, long, value_name = "BEST.json")]
    output: Option<PathBuf>,
    /// Plot the fitness over the search, and what the best network does
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    /// Five neurons that make Beer's single leg walk
    Walker,
    /// A robot that turns right and left in turn
    TMaze,
    /// The drive and weight at which one neuron has its cusp
    Cusp,
    /// Three neurons that multiply, and cannot latch
    Multiplier,
    /// A network that repeats recorded trajectories
    Fit,
}

impl Evolve {
    pub fn run(self, console: &mut Console) -> Result {
        let files = Files::default().reads(&self.data).reads(&self.checkpoint);
        files.writes("json", &self.output)?.writes("svg", &self.plot)?;
        let task = self.task()?;
        // A network that is not written to a file is printed, whatever else fails.
        let (mut unsaved_network, mut save_result) = (None, Ok(()));
        let evolved = self.search(&*task, |network| {
            save_result = self.output.as_ref().map_or(Ok(()), |path| network.save(path));
            if self.output.is_none() || save_result.is_err() {
                unsaved_network = Some(network.clone());
            }
        });
        let print_result = print_result(console, evolved.as_ref().ok(), unsaved_network.as_ref());
        let plot_result =
            evolved.as_ref().map_or(Ok(()), |evolved| self.save_plot(&*task, evolved));
        save_result?;
        if let Some(error) = evolved?.checkpoint_error {
            return Err(Failure::at("the checkpoint could not be written", error));
        }
        plot_result.and(print_result)
    }

    fn save_plot(&self, task: &dyn Task, evolved: &Evolved) -> Result {
        let Some(path) = &self.plot else { return Ok(()) };
        let title = format!("{}, seed {}", task.name(), self.seed);
        Ok(evolved.figure(task)?.title(title).save(path)?)
    }

    fn task(&self) -> Result<Box<dyn Task>> {
        Ok(match (self.task, &self.data, self.neurons) {
            (Name::Walker, None, None) => Box::new(Walker::default()),
            (Name::TMaze, None, None) => Box::new(TMaze::default()),
            (Name::Cusp, None, None) => Box::new(Cusp),
            (Name::Multiplier, None, None) => Box::new(Multiplication),
            (Name::Fit, Some(path), neurons) => {
                let file = RecordingsFile::load(path, &self.columns.clone().unwrap_or_default())?;
                print_columns(path, &file.columns);
                let fitting = Fitting::new(file.recordings, neurons);
                Box::new(fitting.map_err(|error| Failure::at(path.display(), error))?)
            }
            _ => return Err(Failure::at("the task", "only fit takes a file or --neurons")),
        })
    }

    fn search(&self, task: &dyn Task, on_network: impl FnOnce(&Network)) -> Result<Evolved> {
        let mut checkpoint_error = None;
        let (bar, mut shown) = (progress(u64::MAX), f64::NAN);
        if !bar.is_hidden() {
            // Refining and assessing the result report no progress.
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        let mut search = task.search().seed(self.seed).stop_flag(wind_up_flag()).observer(|now| {
            if now.cost.is_finite() && std::mem::replace(&mut shown, now.cost) != now.cost {
                bar.set_length(now.budget);
                bar.set_message(format!("fitness {}", short(task.goal().orient(now.cost))));
            }
            bar.set_position(now.evaluations);
        });
        if let Some(evaluations) = self.evaluations {
            search = search.evaluations(evaluations.get());
        }
        if let Some(path) = &self.checkpoint {
            // Work that cannot be resumed is at risk, so a failed write ends the search.
            search = search.checkpoint(path).stop_when(|progress| {
                checkpoint_error = progress.checkpoint_error.cloned();
                checkpoint_error.is_some()
            });
        }
        let mut evolved = evolve_with(task, search, on_network)?;
        // The final write may succeed after the one that ended the search has failed.
        evolved.checkpoint_error = evolved.checkpoint_error.or(checkpoint_error);
        Ok(evolved)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Search(devo::Error::NoFiniteCost { .. } | devo::Error::Infeasible { .. })
            | Error::Infeasible(_) => Self::No(error.to_string()),
            _ => Self::BadInput(error.to_string()),
        }
    }
}

/// `evolved` is `None` if the search or the assessment failed.
fn print_result(
    console: &mut Console,
    evolved: Option<&Evolved>,
    network: Option<&Network>,
) -> Result {
    if evolved.is_none() && network.is_none() {
        return Ok(());
    }
    let mut result = evolved.map_or_else(|| json!({}), to_json);
    if let Some(network) = network {
        result["network"] = json!(network);
    }
    console.print(&result, |out| {
        evolved.map_or(Ok(()), |evolved| describe(out, evolved))?;
        result.get("network").map_or(Ok(()), |network| writeln!(out, "{network}"))
    })?;
    // Plotting comes next, and a second signal would discard the buffer.
    console.flush()
}

fn to_json(evolved: &Evolved) -> Value {
    let mut result = json!({
        "fitness": evolved.assessment.fitness,
        "evaluations": evolved.evaluations,
        "stop": format!("{:?}", evolved.stop).to_lowercase(),
    });
    for &(name, value) in &evolved.assessment.measures {
        result[name] = value.into();
    }
    result
}

fn describe(out: &mut dyn Write, evolved: &Evolved) -> io::Result<()> {
    writeln!(out, "{:<21}{}", "fitness", short(evolved.assessment.fitness))?;
    for &(name, value) in &evolved.assessment.measures {
        writeln!(out, "{:<20} {}", name.replace('_', " "), short(value))?;
    }
    writeln!(out, "{:<21}{}", "evaluations", evolved.evaluations)?;
    writeln!(out, "{:<21}because {}", "stopped", evolved.stop)
}
