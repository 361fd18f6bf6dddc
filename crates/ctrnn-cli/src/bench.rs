//! `ctrnn bench`

use std::path::PathBuf;

use ctrnn_core::{Measurement, Method};
use serde_json::json;

use crate::arguments::{Start, method};
use crate::console::{Console, name, read_network, spinner};
use crate::failure::Result;
use crate::outputs::Files;

/// Time each integration method on a network, against the error that it leaves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ctrnn bench network.json --time 100 --plot methods.svg")]
pub struct Bench {
    /// The network (.json or .ns)
    network: PathBuf,
    /// How long each run is [default: 20 times the greatest time constant]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    time: Option<f64>,
    #[command(flatten)]
    start: Start,
    /// The methods [default: all]
    #[arg(long, value_name = "M,M,…", value_delimiter = ',', ignore_case = true, value_parser = method())]
    method: Vec<Method>,
    /// Plot time and evaluations against error
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
}

impl Bench {
    pub fn run(self, console: &mut Console) -> Result {
        Files::default()
            .reads([&self.network])
            .reads(&self.start.inputs)
            .writes("svg", &self.plot)?;
        let network = read_network(&self.network)?.network;
        let time =
            self.time.unwrap_or_else(|| 20.0 * network.tau().fold(0.0, |most, &tau| tau.max(most)));
        let methods = if self.method.is_empty() { Method::ALL } else { &self.method };
        let spinner = spinner("timing");
        let table = self.start.simulation(time)?.work_precision(&network, methods);
        let table = table.map_err(|error| self.start.failure(self.network.display(), &error))?;
        drop(spinner);
        if let Some(path) = &self.plot {
            ctrnn_plot::work_precision(&table).title(name(&self.network)).save(path)?;
        }
        let row = |run: &Measurement| {
            json!({
                "method": run.method,
                "tolerance": run.tolerance,
                "step": run.step,
                "error": run.error,
                "seconds": run.seconds,
                "steps": run.effort.steps,
                "evaluations": run.effort.evaluations,
            })
        };
        let runs: Vec<_> = table.measurements.iter().map(row).collect();
        console.print(
            &json!({ "time": time, "uncertainty": table.uncertainty, "runs": runs }),
            |out| writeln!(out, "{table}"),
        )
    }
}
