//! `ctrnn decode`

use std::path::PathBuf;

use ctrnn_core::files::read_text;
use dma::Interpreter;
use serde::Deserialize;

use crate::arguments::{number, numbers_unless_file};
use crate::console::Console;
use crate::failure::{Failure, Result, in_file};
use crate::outputs::Files;

/// Give back the network that a program stands for
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  ctrnn decode interpreter.json 0.95,0.6,0.4,0.95 -o network.json"
)]
pub struct Decode {
    /// An interpreter, from `ctrnn compile`
    interpreter: PathBuf,
    /// The program's values, or a file of what `ctrnn encode` printed
    #[arg(value_name = "a,b,…|FILE", allow_hyphen_values = true)]
    program: String,
    /// Where to write the network [default: print it]
    #[arg(short, long, value_name = "NET.json")]
    output: Option<PathBuf>,
}

impl Decode {
    pub fn run(self, console: &mut Console) -> Result {
        Files::default()
            .reads([&self.interpreter])
            .reads([&self.program])
            .writes("json", &self.output)?;
        let interpreter = Interpreter::load(&self.interpreter)?;
        let network = interpreter.decode(&self.program()?).map_err(in_file(&self.interpreter))?;
        self.output.iter().try_for_each(|path| network.save(path))?;
        console.print(&network, |out| match &self.output {
            Some(path) => writeln!(out, "wrote {}", path.display()),
            None => writeln!(out, "{}", serde_json::to_string(&network)?),
        })
    }

    fn program(&self) -> Result<Vec<f64>> {
        #[derive(Deserialize)]
        struct Printed {
            program: Vec<f64>,
        }
        if let Some(program) = numbers_unless_file("the program", &self.program)? {
            return Ok(program);
        }
        let text = read_text(&self.program)?;
        if text.trim_start().starts_with('{') {
            let printed = serde_json::from_str::<Printed>(&text);
            return Ok(printed.map_err(|cause| Failure::at(&self.program, cause))?.program);
        }
        let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|x| !x.is_empty());
        words.map(|word| number(word).map_err(|cause| Failure::at(&self.program, cause))).collect()
    }
}
