//! The kinds of value that flags take.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ctrnn_core::files::{Column, ColumnRole, ColumnRoles, ExtraNumbers, InputsFile};
use ctrnn_core::{Error, Inputs, Method, Place, Simulation, counted};

use crate::console::tell;
use crate::failure::Failure;

static EXTRA_NUMBERS: OnceLock<ExtraNumbers> = OnceLock::new();

/// Where a run starts, and what it is fed.
#[derive(clap::Args)]
pub struct Start {
    /// The state at time 0 [default: all 0]
    #[arg(long, value_name = "a,b,…", value_delimiter = ',', value_parser = number, allow_hyphen_values = true)]
    state: Option<Vec<f64>>,
    /// Constant inputs, or a CSV file with a time column and a column an input [default: all 0]
    #[arg(long, value_name = "a,b,…|FILE.csv", allow_hyphen_values = true)]
    pub inputs: Option<String>,
    /// Roles for the columns of the inputs file, such as clock=time,left=input0,right=input1,*=ignore
    #[arg(long, value_name = "COLUMN=ROLE,…", requires = "inputs")]
    columns: Option<ColumnRoles>,
}

impl Start {
    pub fn simulation(&self, time: f64) -> crate::failure::Result<Simulation> {
        let simulation = self.state.iter().cloned().fold(Simulation::new(time), Simulation::state);
        let Some((inputs, columns)) = self.read_inputs()? else { return Ok(simulation) };
        // A network's inputs have no names, so only the user can check that the order is right.
        let is_named_input = |column: &Column| {
            matches!(column.role, ColumnRole::Input(_))
                && !column.heading.is_empty()
                && column.heading != column.role.to_string()
        };
        if let (Some(path), true) = (&self.inputs, inputs.count() > 1)
            && columns.iter().any(is_named_input)
        {
            print_columns(Path::new(path), &columns);
        }
        Ok(simulation.inputs(inputs))
    }

    /// A run of `network` that was refused or failed, blamed on the file of inputs if that is at fault.
    pub fn failure(&self, network: impl Display, error: &Error) -> Failure {
        let file = self.inputs.as_ref().filter(|text| Path::new(text).exists());
        match (file, error) {
            (Some(file), &Error::Length { place: Place::Field("inputs"), found, expected, .. }) => {
                let (found, needed) =
                    (counted(found, "column", "columns"), counted(expected, "input", "inputs"));
                Failure::at(
                    file,
                    format!("numbers fill {found} beside the time, but {network} has {needed}"),
                )
            }
            _ => Failure::of_run(network, error),
        }
    }

    pub fn inputs(&self) -> crate::failure::Result<Option<Inputs>> {
        Ok(self.read_inputs()?.map(|(inputs, _)| inputs))
    }

    /// Returns the inputs, with the columns of their file if they come from one.
    fn read_inputs(&self) -> crate::failure::Result<Option<(Inputs, Vec<Column>)>> {
        let Some(text) = &self.inputs else { return Ok(None) };
        match (numbers_unless_file("--inputs", text)?, &self.columns) {
            (Some(values), None) => Ok(Some((Inputs::constant(values), Vec::new()))),
            (Some(_), Some(_)) => Err(Failure::at("--columns", "--inputs must name a CSV file")),
            (None, roles) => {
                let file = InputsFile::load(text, &roles.clone().unwrap_or_default())?;
                Ok(Some((file.inputs, file.columns)))
            }
        }
    }
}

/// Prints the role of each column of a CSV file to standard error, in the syntax of `--columns`.
pub fn print_columns(path: &Path, columns: &[Column]) {
    let mapping: Vec<_> = columns.iter().map(Column::to_string).collect();
    tell("note", format!("{}: the columns are {}", path.display(), mapping.join(", ")));
}

pub fn make_extra_numbers_parser() -> impl TypedValueParser<Value = ExtraNumbers> {
    PossibleValuesParser::new(["unused", "gap-junctions"]).map(|name| match name.as_str() {
        "unused" => ExtraNumbers::Unused,
        _ => ExtraNumbers::GapJunctions,
    })
}

/// Applies `--extra-numbers` to every network that the command reads. Only the first call counts.
pub fn set_extra_numbers(meaning: ExtraNumbers) {
    EXTRA_NUMBERS.get_or_init(|| meaning);
}

pub fn get_extra_numbers() -> ExtraNumbers {
    EXTRA_NUMBERS.get().copied().unwrap_or_default()
}

/// The numbers of an `a,b,…|FILE` argument, or `None` if it names a file.
pub fn numbers_unless_file(place: &str, text: &str) -> crate::failure::Result<Option<Vec<f64>>> {
    match text.split(',').map(number).collect() {
        Ok(numbers) => Ok(Some(numbers)),
        Err(_) if Path::new(text).exists() => Ok(None),
        Err(_) => Err(Failure::at(
            place,
            format!("{text}: no such file, nor numbers with commas between them"),
        )),
    }
}

/// Applies `--threads` to all that follows.
pub fn limit_threads(threads: Option<NonZeroUsize>) -> crate::failure::Result {
    let Some(threads) = threads else { return Ok(()) };
    let cores = std::thread::available_parallelism().unwrap_or(threads);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(cores).get());
    let built = pool.use_current_thread().build_global();
    built.map_err(|error| Failure::at("--threads", error))
}

pub fn method() -> impl TypedValueParser<Value = Method> {
    PossibleValuesParser::new(Method::ALL.iter().map(Method::name))
        .try_map(|name| name.parse::<Method>())
}

/// `I=Y`
pub fn crossing(text: &str) -> Result<(usize, f64), String> {
    let parsed = text
        .split_once('=')
        .and_then(|(neuron, level)| Some((neuron.trim().parse().ok()?, number(level).ok()?)));
    parsed
        .filter(|(_, level)| level.is_finite())
        .ok_or("a crossing is written NEURON=STATE, such as 0=0.5".to_owned())
}

pub fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| format!("{text:?} is not a number"))
}

/// `LO:HI`
pub fn range(text: &str) -> Result<RangeInclusive<f64>, String> {
    let (low, high) = text.split_once(':').ok_or("a range is written LO:HI")?;
    let (low, high) = (number(low)?, number(high)?);
    if low <= high && (high - low).is_finite() {
        Ok(low..=high)
    } else {
        Err("a range must be finite, with its low end first".to_owned())
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    Duration::try_from_secs_f64(number(text)?)
        .map_err(|_| "it must be a finite number of seconds, 0 or more".to_owned())
}
