//! `ctrnn export`

use std::path::{Path, PathBuf};

use ctrnn_core::files::{self, NetworkFile, Target};
use ctrnn_core::{ControllerMethod, DEFAULT_SUBSTEPS};
use dma::Precision;
use serde_json::json;

use crate::arguments::number;
use crate::console::{Console, read_network, short};
use crate::encode::interpreter_in;
use crate::failure::Result;
use crate::outputs::Files;

/// Write a network as a Rust module, a C file, Beer's .ns or JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ctrnn export network.json --to rust -o src/network.rs")]
pub struct Export {
    /// The network (.json or .ns)
    network: PathBuf,
    /// The format
    #[arg(long, value_enum, ignore_case = true)]
    to: Format,
    /// Where to write it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What the numbers are rounded to [default: f32 for source code, f64 for the others]
    #[arg(long, value_name = "f32|f64")]
    precision: Option<Precision>,
    /// What the names in a C file start with
    #[arg(long, default_value = "ctrnn")]
    name: String,
    /// The controller's method: euler is cheaper, and suits a network evolved with it [default: rk4]
    #[arg(long, visible_alias = "method", value_name = "rk4|euler")]
    controller: Option<ControllerMethod>,
    /// Refuse a controller that would overrun when it is called with this dt
    #[arg(long, value_name = "H", value_parser = number, allow_hyphen_values = true)]
    period: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Ns,
    Rust,
    C,
}

impl Export {
    pub fn run(self, console: &mut Console) -> Result {
        let (target, default_precision) = match self.to {
            Format::Json => (Target::Json, Precision::F64),
            Format::Ns => (Target::Ns, Precision::F64),
            Format::Rust => (Target::Rust, Precision::F32),
            Format::C => (Target::C, Precision::F32),
        };
        let precision = self.precision.unwrap_or(default_precision);
        // The input may be overwritten only where nothing is lost: in its own format, unrounded.
        let is_lossless =
            precision == Precision::F64 && detect_format(&self.network) == Some(self.to);
        let protected = (!is_lossless).then_some(&self.network);
        Files::default().reads(protected).writes_any(&self.output)?;
        // Only .ns keeps the extra numbers of a .ns file.
        let file = if self.to == Format::Ns {
            NetworkFile::load_with(&self.network, crate::arguments::get_extra_numbers())?
        } else {
            read_network(&self.network)?
        };
        let is_source = matches!(self.to, Format::Rust | Format::C);
        if is_source {
            // The controller's settings follow from this field, so it must describe the weights.
            interpreter_in(&file, &self.network)?;
        }
        let export = files::Export::new(&file, target).name(&self.name);
        let export = self.controller.into_iter().fold(export, files::Export::controller);
        let export = self.period.into_iter().fold(export, files::Export::period);
        let (export, precision) = match precision {
            Precision::F32 => (export.precision::<f32>(), "f32"),
            Precision::F64 => (export, "f64"),
        };
        export.save(&self.output).map_err(|error| {
            if error.path.is_none() { error.in_file(&self.network) } else { error }
        })?;

        let (neurons, inputs) = (file.network.neurons(), file.network.inputs());
        let mut summary = json!({ "format": self.to, "precision": precision, "neurons": neurons, "inputs": inputs });
        let max_substep = is_source.then(|| export.max_substep()).transpose()?;
        if let Some(max_substep) = max_substep {
            summary["controller"] = json!(self.controller.unwrap_or_default());
            summary["max_substep"] = json!(max_substep);
        }
        console.print(&summary, |out| {
            let path = self.output.display();
            writeln!(out, "wrote {path} in {precision} (neurons: {neurons}, inputs: {inputs})")?;
            max_substep.map_or(Ok(()), |max_substep| {
                let method = summary["controller"].as_str().unwrap_or_default();
                let max_substep = short(max_substep);
                writeln!(out, "a call takes up to {DEFAULT_SUBSTEPS} {method} substeps of at most {max_substep}")
            })
        })
    }
}

/// The format of a regular file's content. A pipe has none, since it can be read only once.
fn detect_format(path: &Path) -> Option<Format> {
    let text = path.is_file().then(|| files::read_text(path).ok())??;
    Some(if text.trim_start().starts_with('{') { Format::Json } else { Format::Ns })
}
