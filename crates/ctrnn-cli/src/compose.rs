//! `ctrnn compose`

use std::path::{Path, PathBuf};

use dma::{CheckedNetwork, Composition, Part, Port, Signal};
use serde_json::json;

use crate::console::{Console, read_network};
use crate::encode::interpreter_in;
use crate::failure::{Failure, Result, in_file};
use crate::outputs::Files;

/// Wire networks and interpreters into one plain network
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctrnn compose bool.json programmer.json --program 1=0 -o whole.json
  ctrnn compose a.json b.json --wire 0.output.0=1.input.0 --wire '-2*1.output.1=0.input.0' -o loop.json")]
pub struct Compose {
    /// Networks and interpreters, which are parts 0, 1, …
    #[arg(required = true)]
    parts: Vec<PathBuf>,
    /// Feed PART.output.NEURON, a shared input.K or a number to PART.input.K or PART.program.K.
    /// Ports with no wire become inputs of the whole
    #[arg(long, value_name = "[GAIN*]SIGNAL=PORT", value_parser = wire, allow_hyphen_values = true)]
    wire: Vec<(Signal, Port)>,
    /// Make one part's first outputs the program of another
    #[arg(long, value_name = "PART=PART", value_parser = parts)]
    program: Vec<(Part, Part)>,
    /// Where to write the network
    #[arg(short, long, value_name = "NET.json")]
    output: PathBuf,
}

impl Compose {
    pub fn run(self, console: &mut Console) -> Result {
        Files::default().reads(&self.parts).writes("json", [&self.output])?;
        let mut whole = Composition::new();
        for path in &self.parts {
            let file = read_network(path)?;
            match interpreter_in(&file, path)? {
                Some(interpreter) => whole.add(interpreter),
                None => whole.add(CheckedNetwork::from_file(file).map_err(|e| e.in_file(path))?),
            };
            // A composition that is too large is refused before the remaining files are read.
            whole.check_size().map_err(in_file(path))?;
        }
        for &(signal, port) in &self.wire {
            whole.connect(signal, port);
        }
        for &(source, interpreter) in &self.program {
            whole.connect_program(source, interpreter);
        }
        let names: Vec<_> = self.parts.iter().map(|path| path.display().to_string()).collect();
        write_composition(console, &whole, &names, &self.output)
    }
}

/// Saves the whole, and says where each named part and each input went.
pub fn write_composition(
    console: &mut Console,
    whole: &Composition,
    names: &[String],
    output: &Path,
) -> Result {
    let faulty = |error| Failure::at("the wiring", error);
    let checked = whole.build_checked().map_err(faulty)?;
    let (network, open) = (checked.network(), whole.open_ports().map_err(faulty)?);
    checked.save(output)?;
    let shared = (0..network.inputs() - open.len()).map(|index| format!("input.{index}"));
    let inputs: Vec<_> = shared.chain(open.iter().map(Port::to_string)).collect();
    let firsts: Vec<_> = (0..names.len()).map(|part| whole.neurons(Part(part)).start).collect();
    let summary =
        json!({ "neurons": network.neurons(), "first_neurons": firsts, "inputs": inputs });
    console.print(&summary, |out| {
        writeln!(out, "wrote {}", output.display())?;
        writeln!(out, "neurons   {}", network.neurons())?;
        for (part, (name, first)) in names.iter().zip(&firsts).enumerate() {
            writeln!(out, "part {part:<4} {name}, from neuron {first}")?;
        }
        writeln!(
            out,
            "inputs    {}",
            if inputs.is_empty() { "none".to_owned() } else { inputs.join(", ") }
        )
    })
}

fn wire(
    text: &str,
) -> std::result::Result<(Signal, Port), Box<dyn std::error::Error + Send + Sync>> {
    let (signal, port) = text.split_once('=').ok_or("a wire is written SIGNAL=PORT")?;
    Ok((signal.parse()?, port.parse()?))
}

fn parts(text: &str) -> std::result::Result<(Part, Part), &'static str> {
    let part = |text: &str| text.trim().parse().ok().map(Part);
    let pair = text.split_once('=').and_then(|(source, target)| part(source).zip(part(target)));
    pair.ok_or("it is written as two parts' numbers, such as 1=0")
}
