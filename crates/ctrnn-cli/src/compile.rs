//! `ctrnn compile`

use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use dma::{Accuracy, Compiler, Interpreter, Multiplier, Precision, Report, Slot};
use serde_json::json;

use crate::arguments::{number, range};
use crate::console::{Console, read_network, tell};
use crate::failure::{Failure, Result, in_file};
use crate::outputs::Files;

/// Compile a network into an interpreter: a network of fixed weights that takes them as inputs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctrnn compile network.json --range -5:5 -o interpreter.json
  ctrnn compile network.json --range -5:5 --accuracy 1e-6 -o interpreter.json
  ctrnn compile nand.json --range -5:5 --input-range 0:1 --only input_weights:0:0,weights:0:1 -o bool.json")]
pub struct Compile {
    /// The network (.json or .ns). What is not programmable becomes a fixed part of the interpreter
    network: PathBuf,
    /// The weights that programs may have
    #[arg(long, value_name = "LO:HI", value_parser = range, allow_hyphen_values = true)]
    range: RangeInclusive<f64>,
    /// Make the input weights programmable too, for inputs within this range, or a range each
    #[arg(long, value_name = "LO:HI[,…]", value_delimiter = ',', value_parser = range, allow_hyphen_values = true)]
    input_range: Vec<RangeInclusive<f64>>,
    /// Make the drives programmable too, within this range
    #[arg(long, value_name = "LO:HI", value_parser = range, allow_hyphen_values = true)]
    drive_range: Option<RangeInclusive<f64>>,
    /// Make only these programmable: weights:I:J, input_weights:I:L or drive:I
    #[arg(long, value_name = "SLOT[,…]", value_delimiter = ',')]
    only: Option<Vec<Slot>>,
    /// How many times faster the hidden neurons are than the network's fastest [default: 500]
    #[arg(long, value_name = "R", allow_hyphen_values = true)]
    ratio: Option<f64>,
    /// Choose the ratio, by simulation, so that the interpreter stays this close to the network,
    /// for any input signal within --input-range (or -1:1)
    #[arg(long, value_name = "E", conflicts_with = "ratio", allow_hyphen_values = true)]
    accuracy: Option<f64>,
    /// Where the runs for --accuracy start [default: -1:1]
    #[arg(long, value_name = "LO:HI", requires = "accuracy", value_parser = range, allow_hyphen_values = true)]
    start: Option<RangeInclusive<f64>>,
    /// How long the runs for --accuracy last [default: 10 time constants]
    #[arg(long, value_name = "T", requires = "accuracy", allow_hyphen_values = true)]
    time: Option<f64>,
    /// The circuit that stands in for each weight: q4, q2, q1, mul-star, or a network's file
    #[arg(long, value_name = "M", default_value = "q4")]
    multiplier: String,
    /// How far the neurons of q4, q2 or q1 swing [default: to suit the precision and the ratio]
    #[arg(long, value_name = "L", allow_hyphen_values = true)]
    lambda: Option<f64>,
    /// For a multiplier's file, the weight of each output in the product [default: 1]
    #[arg(long, value_name = "a,b,…", value_delimiter = ',', value_parser = number, allow_hyphen_values = true)]
    read_out: Option<Vec<f64>>,
    /// For a multiplier's file, a constant in the product [default: 0]
    #[arg(long, value_name = "C", allow_hyphen_values = true)]
    offset: Option<f64>,
    /// Leave out the relays, so that the error falls as 1/R and not 1/R²
    #[arg(long)]
    no_lag_cancellation: bool,
    /// Halve the hidden neurons of q2 or q1, for one more program value a neuron
    #[arg(long)]
    row_inputs: bool,
    /// The arithmetic that the interpreter's network will be run in
    #[arg(long, value_name = "f32|f64", default_value = "f64")]
    precision: Precision,
    /// Where to write the interpreter
    #[arg(short, long, value_name = "INTERP.json")]
    output: PathBuf,
}

impl Compile {
    pub fn run(self, console: &mut Console) -> Result {
        Files::default()
            .reads([&self.network])
            .reads([&self.multiplier])
            .writes("json", [&self.output])?;
        let target = read_network(&self.network)?.network;
        let compiler = self.compiler()?;
        let compiled = match self.accuracy() {
            Some(accuracy) => {
                compiler.fit(&target, accuracy).map(|fit| (fit.interpreter, Some(fit.error)))
            }
            None => compiler.compile(&target).map(|interpreter| (interpreter, None)),
        };
        let (interpreter, error) = compiled.map_err(in_file(&self.network))?;
        let report = interpreter.multiplier().report().map_err(in_multiplier)?;
        interpreter.save(&self.output)?;
        if let Err(error) = interpreter.encode(&target) {
            tell("note", format!("{} cannot itself be a program: {error}", self.network.display()));
        }

        let summary = json!({
            "neurons": interpreter.network().neurons(),
            "connections": interpreter.network().weights().connections(),
            "target_neurons": interpreter.target_neurons(),
            "data_inputs": interpreter.data_inputs(),
            "program_inputs": interpreter.program_length(),
            "range": [self.range.start(), self.range.end()],
            "ratio": interpreter.ratio(),
            "lag_cancellation": interpreter.relay_gain().is_some(),
            "multiplier": interpreter.multiplier().name(),
            "multiplier_report": report,
            "measured_error": error,
        });
        console.print(&summary, |out| {
            writeln!(out, "wrote {}", self.output.display())?;
            describe(out, &interpreter, &report)?;
            error.map_or(Ok(()), |error| {
                writeln!(out, "distance     {error:.1e} at most, as simulated")
            })
        })
    }

    fn compiler(&self) -> Result<Compiler> {
        let mut compiler = Compiler::new(self.range.clone())
            .multiplier(self.lambda.into_iter().fold(self.multiplier()?, Multiplier::lambda))
            .input_ranges(self.input_range.clone())
            .row_inputs(self.row_inputs)
            .precision(self.precision);
        if self.no_lag_cancellation {
            compiler = compiler.lag_cancellation(false);
        }
        compiler = self.ratio.into_iter().fold(compiler, Compiler::ratio);
        compiler = self.only.clone().into_iter().fold(compiler, Compiler::only);
        Ok(self.drive_range.clone().into_iter().fold(compiler, Compiler::drive_range))
    }

    fn multiplier(&self) -> Result<Multiplier> {
        let path = Path::new(&self.multiplier);
        match self.multiplier.parse() {
            Ok(_) if self.read_out.is_some() || self.offset.is_some() => {
                Err(Failure::at("--multiplier", "--read-out and --offset need a network's file"))
            }
            Err(_) if path.extension().is_some() || path.exists() => {
                let read_out = self.read_out.as_deref().unwrap_or(&[1.0]);
                Multiplier::custom(
                    read_network(path)?.network,
                    read_out,
                    self.offset.unwrap_or(0.0),
                )
                .map_err(in_file(path))
            }
            named => named.map_err(in_multiplier),
        }
    }

    fn accuracy(&self) -> Option<Accuracy> {
        let accuracy = self.start.clone().into_iter().fold(self.accuracy?.into(), Accuracy::start);
        Some(self.time.into_iter().fold(accuracy, Accuracy::time))
    }
}

fn in_multiplier(error: dma::Error) -> Failure {
    Failure::at("--multiplier", error)
}

fn describe(out: &mut dyn Write, interpreter: &Interpreter, report: &Report) -> io::Result<()> {
    let (all, shown) = (interpreter.network().neurons(), interpreter.target_neurons());
    let (data, program) = (interpreter.data_inputs(), interpreter.program_length());
    let lag = if interpreter.relay_gain().is_some() { "with" } else { "without" };
    let basis = if report.proved { "proved" } else { "measured" };
    writeln!(out, "neurons      {all}, beginning with the network's {shown}")?;
    writeln!(out, "inputs       {data} for data, then {program} for the program")?;
    writeln!(
        out,
        "weights      from {} to {}",
        interpreter.range().start(),
        interpreter.range().end()
    )?;
    writeln!(out, "ratio        {}, {lag} lag cancellation", interpreter.ratio())?;
    writeln!(out, "multiplier   {}", interpreter.multiplier())?;
    let error = rounded_up(report.error);
    writeln!(out, "             off by up to {error} ({basis}), {}", report.latching)
}

/// To three digits, and still a bound.
fn rounded_up(bound: f64) -> String {
    let mut raised = (0..10).map(|step| format!("{:.2e}", bound * 1.001_f64.powi(step)));
    let is_bound = |text: &String| text.parse().is_ok_and(|shown: f64| shown >= bound);
    raised.find(is_bound).unwrap_or_else(|| format!("{bound:e}"))
}
