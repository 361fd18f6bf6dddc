//! `ctrnn stack`

use std::fmt::Display;
use std::path::PathBuf;

use ctrnn_core::counted;
use dma::stack::{Compiled, Machine, Number, Rational};
use serde_json::json;

use crate::console::Console;
use crate::failure::{Failure, Result, in_file};
use crate::outputs::Files;

/// Compile a stack machine into a saturated-linear network, and run that
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctrnn stack copy --stacks 001
  ctrnn stack machine.json --stacks 0110,1 --precision f64 -o network.json")]
pub struct Stack {
    /// A machine's file, or `copy` for the one that moves a stack onto another
    machine: PathBuf,
    /// The bits on each stack at the start, top first [default: empty]
    #[arg(long, value_name = "BITS[,…]", value_delimiter = ',', value_parser = bits)]
    stacks: Vec<Bits>,
    /// The arithmetic. f64 holds 26 bits a stack, and f32 holds 12
    #[arg(long, value_enum, default_value = "rational")]
    precision: Numbers,
    /// Give up after this many steps of the machine
    #[arg(long, value_name = "K", default_value_t = 10_000)]
    max_steps: u64,
    /// Write the network, which takes three Euler steps of 1 for each of the machine's
    #[arg(short, long, value_name = "NET.json")]
    output: Option<PathBuf>,
}

/// An alias, so that clap takes it for one value.
type Bits = Vec<bool>;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Numbers {
    F32,
    F64,
    Rational,
}

impl Stack {
    pub fn run(mut self, console: &mut Console) -> Result {
        Files::default().reads([&self.machine]).writes("json", &self.output)?;
        let is_copy = self.machine.as_os_str() == "copy";
        let machine = if is_copy { Machine::copy() } else { Machine::load(&self.machine)? };
        let compiled = machine.compile().map_err(in_file(&self.machine))?;
        self.output.iter().try_for_each(|path| compiled.network().save(path))?;
        self.stacks.resize(self.stacks.len().max(machine.stacks()), Vec::new());
        match self.precision {
            Numbers::F32 => self.run_in::<f32>(console, &compiled),
            Numbers::F64 => self.run_in::<f64>(console, &compiled),
            Numbers::Rational => self.run_in::<Rational>(console, &compiled),
        }
    }

    fn run_in<N: Number + Display>(&self, console: &mut Console, compiled: &Compiled) -> Result {
        let mut run =
            compiled.start::<N>(&self.stacks).map_err(|error| Failure::at("--stacks", error))?;
        let steps = run.finish(self.max_steps).map_err(in_file(&self.machine))?;
        let text =
            |stack: Vec<bool>| stack.iter().map(|&bit| if bit { '1' } else { '0' }).collect();
        let stacks: Vec<String> = run.configuration().stacks.into_iter().map(text).collect();
        let codes: Vec<_> = run.codes().iter().map(N::to_string).collect();
        let neurons = compiled.network().neurons();
        let summary =
            json!({ "steps": steps, "stacks": stacks, "codes": codes, "neurons": neurons });
        console.print(&summary, |out| {
            let steps = counted(steps as usize, "step", "steps");
            writeln!(out, "halted after {steps}, on {neurons} neurons")?;
            for (index, (stack, code)) in stacks.iter().zip(&codes).enumerate() {
                let shown = if stack.is_empty() { "empty" } else { stack };
                writeln!(out, "stack {index}   {shown}, coded as {code}")?;
            }
            Ok(())
        })
    }
}

fn bits(text: &str) -> std::result::Result<Bits, &'static str> {
    let bit = |symbol| "01".contains(symbol).then_some(symbol == '1');
    text.trim().chars().map(bit).collect::<Option<_>>().ok_or("a stack holds only 0 and 1")
}
