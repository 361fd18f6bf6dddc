//! `ctrnn encode`

use std::path::{Path, PathBuf};

use ctrnn_core::files::NetworkFile;
use dma::Interpreter;
use serde_json::json;

use crate::console::{Console, read_network};
use crate::failure::{Result, in_file};

/// Print the program that makes an interpreter behave like a network
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ctrnn encode interpreter.json network.json")]
pub struct Encode {
    /// An interpreter, from `ctrnn compile`
    interpreter: PathBuf,
    /// The network (.json or .ns)
    network: PathBuf,
}

impl Encode {
    pub fn run(self, console: &mut Console) -> Result {
        let program = encode(&Interpreter::load(&self.interpreter)?, &self.network)?;
        console.print(&json!({ "program": program }), |out| {
            writeln!(out, "{}", program.iter().map(f64::to_string).collect::<Vec<_>>().join(","))
        })
    }
}

pub fn encode(interpreter: &Interpreter, network: &Path) -> Result<Vec<f64>> {
    interpreter.encode(&read_network(network)?.network).map_err(in_file(network))
}

/// The interpreter in a file, if it holds one.
pub fn interpreter_in(file: &NetworkFile, path: &Path) -> Result<Option<Interpreter>> {
    let found = Interpreter::is_in_file(file).then(|| Interpreter::from_file(file));
    Ok(found.transpose().map_err(|error| error.in_file(path))?)
}
