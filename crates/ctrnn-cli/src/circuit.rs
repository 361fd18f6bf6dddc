//! `ctrnn circuit`

use std::path::PathBuf;

use clap::ValueEnum;
use ctrnn_core::Network;
use dma::Interpreter;
use dma::circuits::{self, Switch};
use serde_json::json;

use crate::compose::write_composition;
use crate::console::Console;
use crate::encode::encode;
use crate::failure::{Failure, Result};
use crate::outputs::Files;

/// Write a ready-made circuit: a gate, a memory of programs, or a network that reprograms itself
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctrnn circuit bool -o bool.json
  ctrnn circuit memory bool.json nand.json or.json -o memory.json
  ctrnn circuit self-programming interpreter.json up.json down.json --switch 0:above:0.9:1 --switch 0:below:0.4:0 -o loop.json")]
pub struct Circuit {
    /// Which one
    name: Name,
    /// For memory and self-programming: an interpreter, then the networks to store as its programs
    #[arg(required_if_eq_any = [("name", "memory"), ("name", "self-programming")], num_args = 2..)]
    files: Vec<PathBuf>,
    /// For net-one: its weight [default: 5]
    #[arg(long, value_name = "W", allow_hyphen_values = true)]
    weight: Option<f64>,
    /// For memory: its time constant [default: 0.1]
    #[arg(long, value_name = "TAU", allow_hyphen_values = true)]
    tau: Option<f64>,
    /// For self-programming: when a neuron's output passes a level, change to a stored program
    #[arg(long, value_name = "NEURON:above|below:LEVEL:PROGRAM")]
    switch: Vec<Switch>,
    /// Where to write it
    #[arg(short, long, value_name = "NET.json")]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    NetOne,
    Not,
    Nand,
    Or,
    Bool,
    Programmer,
    Memory,
    SelfProgramming,
}

impl Circuit {
    pub fn run(self, console: &mut Console) -> Result {
        Files::default().reads(&self.files).writes("json", [&self.output])?;
        for (flag, is_given, name) in [
            ("--weight", self.weight.is_some(), Name::NetOne),
            ("--tau", self.tau.is_some(), Name::Memory),
            ("--switch", !self.switch.is_empty(), Name::SelfProgramming),
        ] {
            if is_given && self.name != name {
                return Err(Failure::at(flag, "it is for another circuit"));
            }
        }
        let faulty = |error| Failure::at("the circuit", error);
        let network = match (self.name, &self.files[..]) {
            (Name::NetOne, []) => circuits::net_one(self.weight.unwrap_or(5.0)).map_err(faulty)?,
            (Name::Not, []) => circuits::not(),
            (Name::Nand, []) => circuits::nand(),
            (Name::Or, []) => circuits::or(),
            (Name::Programmer, []) => circuits::programmer(),
            (Name::Bool, []) => {
                let interpreter = circuits::bool_interpreter().map_err(faulty)?;
                interpreter.save(&self.output)?;
                return self.report(console, interpreter.network());
            }
            (Name::Memory | Name::SelfProgramming, [path, targets @ ..]) => {
                let interpreter = Interpreter::load(path)?;
                let programs = targets.iter().map(|target| encode(&interpreter, target));
                let programs = programs.collect::<Result<Vec<_>>>()?;
                if let Name::SelfProgramming = self.name {
                    let whole = circuits::self_programming(&interpreter, &programs, &self.switch);
                    let names =
                        ["the interpreter", "the memory", "the detectors"].map(String::from);
                    return write_composition(
                        console,
                        &whole.map_err(faulty)?,
                        &names,
                        &self.output,
                    );
                }
                circuits::memory(&programs, self.tau.unwrap_or(0.1)).map_err(faulty)?
            }
            _ => {
                return Err(Failure::at(
                    "the circuit",
                    "only memory and self-programming take files",
                ));
            }
        };
        network.save(&self.output)?;
        self.report(console, &network)
    }

    fn report(&self, console: &mut Console, network: &Network) -> Result {
        let (neurons, inputs) = (network.neurons(), network.inputs());
        console.print(&json!({ "neurons": neurons, "inputs": inputs }), |out| {
            writeln!(
                out,
                "wrote {}\nneurons   {neurons}\ninputs    {inputs}",
                self.output.display()
            )
        })
    }
}
