//! `ctrnn compare`

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use bisim::{
    Certificate, Comparison, ControllerMethod, Deployment, Method, Observable, Question, Signal,
};
use dma::{Interpreter, Precision};
use serde_json::json;

use crate::arguments::{number, range, seconds};
use crate::check::write_claim;
use crate::console::{Console, name, read_network, short, short_list, spinner, tell};
use crate::encode::interpreter_in;
use crate::failure::{Failure, Result};
use crate::outputs::Files;

/// Prove that two networks stay within a distance δ of each other
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ctrnn compare original.json pruned.json --start -1:1 --plot distance.svg"
)]
pub struct Compare {
    /// A network (.json or .ns)
    a: PathBuf,
    /// Another; if it is an interpreter, it runs A as its program [default: A]
    #[arg(required_unless_present_any = ["weight_error", "input_error", "step"])]
    b: Option<PathBuf>,
    /// Where the states start: one range for all neurons, or one for each
    #[arg(long, required = true, value_name = "LO:HI[,…]", value_delimiter = ',', value_parser = range, allow_hyphen_values = true)]
    start: Vec<RangeInclusive<f64>>,
    /// Let each network pick its own start
    #[arg(long)]
    independent: bool,
    /// The neurons whose Euclidean distance counts [default: all that both have]
    #[arg(long, value_name = "i,j,…", value_delimiter = ',', allow_hyphen_values = true)]
    observe: Option<Vec<usize>>,
    /// What is compared
    #[arg(long, value_enum, default_value = "states")]
    on: On,
    /// Feed both any one signal within these ranges. Required if the networks have inputs; 0:0 holds them at 0
    #[arg(long, value_name = "LO:HI[,…]", value_delimiter = ',', value_parser = range, allow_hyphen_values = true)]
    input_range: Vec<RangeInclusive<f64>>,
    /// Only up to this time [default: all time]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    horizon: Option<f64>,
    /// Cover every network whose weights and input weights, zeros included, are within ± this of B's
    #[arg(long, value_name = "EPSILON", value_parser = number, allow_hyphen_values = true)]
    weight_error: Option<f64>,
    /// Let B's inputs differ from A's by up to this: one bound for all, or one for each
    #[arg(long, value_name = "E[,…]", value_delimiter = ',', value_parser = number, allow_hyphen_values = true)]
    input_error: Vec<f64>,
    /// Cover B as deployed: a controller that is called with this dt. Feedback through a body is not covered
    #[arg(long, value_name = "H", value_parser = number, allow_hyphen_values = true)]
    step: Option<f64>,
    /// The arithmetic of those steps [default: f32, as for export]
    #[arg(long, value_name = "f32|f64", requires = "step")]
    precision: Option<Precision>,
    /// The methods to cover; rk4 alone, which export uses by default, gives a smaller δ [default: both]
    #[arg(long, value_name = "rk4|euler", value_delimiter = ',', requires = "step")]
    controller: Option<Vec<ControllerMethod>>,
    /// Stop once δ is within this fraction of the witness [default: 0.01]
    #[arg(long, visible_alias = "tol", value_name = "F", allow_hyphen_values = true)]
    tolerance: Option<f64>,
    /// Stop after this long [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    budget: Option<Duration>,
    /// Use this method alone [default: whichever suit the question]
    #[arg(long, value_enum)]
    method: Option<Only>,
    /// The seed of the search for a witness
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Write the networks, the question, δ and its proof, for `ctrnn check`
    #[arg(long, value_name = "OUT.json")]
    certificate: Option<PathBuf>,
    /// Plot the witness's distance over time, beneath the proved envelope
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum On {
    States,
    Outputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Only {
    Box,
    Zonotope,
    Ellipsoid,
    Lmi,
    Sos,
}

impl Compare {
    pub fn run(self, console: &mut Console) -> Result {
        let files = Files::default().reads([&self.a]).reads(&self.b);
        files.writes("json", &self.certificate)?.writes("svg", &self.plot)?;
        let path_b = self.b.as_ref().unwrap_or(&self.a);
        let file_a = read_network(&self.a)?;
        let (a_is_interpreter, a) = (Interpreter::is_in_file(&file_a), file_a.network);
        let b = self.b.as_deref().map_or_else(|| Ok(a.clone().into()), read_network)?;
        let interpreter = interpreter_in(&b, path_b)?;
        if a_is_interpreter && interpreter.is_none() {
            let advice = "is taken as a plain network; as B it would run the other as its program";
            tell("note", format!("the interpreter {} {advice}", self.a.display()));
        }
        let (question, spinner) = (self.question(), spinner("proving"));
        let comparison = match &interpreter {
            Some(interpreter) => bisim::compare_interpreter(&a, interpreter, &question),
            None => bisim::compare(&a, &b.network, &question),
        };
        drop(spinner);
        let failure = |error: bisim::Error| {
            let message = format!("{} against {}: {error}", self.a.display(), path_b.display());
            match error {
                bisim::Error::Rejected(_) | bisim::Error::Contradiction { .. } => {
                    Failure::No(message)
                }
                bisim::Error::MissingInputRange { .. } => {
                    Failure::BadInput(format!("{message} (--input-range LO:HI)"))
                }
                _ => Failure::BadInput(message),
            }
        };
        let comparison = comparison.map_err(failure)?;
        let certificate = match &interpreter {
            Some(b) => Certificate::of_interpreter(&a, b, &question, &comparison),
            None => Ok(Certificate::new(&a, &b.network, &question, &comparison)),
        };
        let certificate = certificate.map_err(failure)?;
        if let Some(path) = &self.certificate {
            certificate.save(path)?;
        }
        let statement = certificate.statement();

        let witness = &comparison.witness;
        if let Some(path) = &self.plot {
            let figure = ctrnn_plot::distance(witness.curve.iter().copied(), &comparison.envelope);
            figure.title(format!("{} against {}", name(&self.a), name(path_b))).save(path)?;
        }
        let mut result = json!({
            "delta": comparison.delta,
            "trivial": comparison.trivial,
            "claim": statement,
            "method": comparison.method.to_string(),
            "stop": comparison.stop,
            "remedy": comparison.stop.remedy(),
            "witness": { "distance": witness.distance, "time": witness.time, "start_a": witness.start_a, "start_b": witness.start_b },
        });
        for (field, signal) in [("inputs", &witness.inputs), ("inputs_b", &witness.inputs_b)] {
            let Some(Signal { times, values }) = signal else { continue };
            let values: Vec<_> = values.rows().into_iter().map(|row| row.to_vec()).collect();
            result["witness"][field] = json!({ "times": times, "values": values });
        }
        if let Some(network) = &witness.network_b {
            result["witness"]["network_b"] = json!(network);
        }
        console.print(&result, |out| describe(out, &comparison, &statement))
    }

    fn question(&self) -> Question {
        let mut question = Question::per_neuron(self.start.iter().cloned())
            .inputs(self.input_range.iter().cloned())
            .seed(self.seed);
        question.independent = self.independent;
        question.observe = self.observe.clone();
        question.on = match self.on {
            On::States => Observable::States,
            On::Outputs => Observable::Outputs,
        };
        question.horizon = self.horizon;
        question.method = self.method.map(|only| match only {
            Only::Box => Method::Box,
            Only::Zonotope => Method::Zonotope,
            Only::Ellipsoid => Method::Ellipsoid,
            Only::Lmi => Method::Lmi,
            Only::Sos => Method::Sos,
        });
        question.weight_error = self.weight_error.unwrap_or(0.0);
        question.input_error = self.input_error.clone();
        let precision = self.precision.unwrap_or(Precision::F32);
        question.deployment = self.step.map(|step| Deployment { step, precision });
        question.controllers = self.controller.clone().unwrap_or(question.controllers);
        question.tolerance = self.tolerance.unwrap_or(question.tolerance);
        question.budget = self.budget.unwrap_or(question.budget);
        question
    }
}

fn describe(out: &mut dyn Write, comparison: &Comparison, statement: &str) -> io::Result<()> {
    let witness = &comparison.witness;
    // Every digit, since rounding could print less than was proved.
    writeln!(out, "δ          {:?}, proved by {}", comparison.delta, comparison.method)?;
    write_claim(out, statement, comparison.trivial)?;
    writeln!(out, "witness    {} at time {}", short(witness.distance), short(witness.time))?;
    writeln!(out, "A starts   {}", short_list(&witness.start_a))?;
    writeln!(out, "B starts   {}", short_list(&witness.start_b))?;
    if witness.network_b.is_some() || witness.inputs.is_some() {
        writeln!(
            out,
            "           --json also gives the witness's inputs, and its weights if they vary"
        )?;
    }
    writeln!(out, "stopped    because {}", comparison.stop)?;
    writeln!(out, "to tighten try {}", comparison.stop.remedy())
}
