//! Every feature at three sizes, through the library and the command, for `docs/figures.md`.
//!
//! `cargo bench -p ctrnn-benches --bench figures -- [FILTER…] [--scale K]`

mod analysis;
mod evolution;
mod files;
mod finite;
mod inputs;
mod interpreters;
mod measure;
mod page;
mod plots;
mod proofs;
mod simulation;
mod solvers;

use std::process::ExitCode;

use clap::Parser;
use ctrnn_benches::{Result, build_command};

use measure::Feature;

const SECTIONS: [(&str, &[Feature]); 9] = [
    ("Files", files::FEATURES),
    ("Simulation", simulation::FEATURES),
    ("Plots", plots::FEATURES),
    ("Analysis", analysis::FEATURES),
    ("Interpreters and circuits", interpreters::FEATURES),
    ("Evolution", evolution::FEATURES),
    ("Proofs", proofs::FEATURES),
    ("Solvers", solvers::FEATURES),
    ("Finite systems", finite::FEATURES),
];

/// Times every feature, and rewrites the tables of docs/figures.md. With any argument it only prints
#[derive(Parser)]
struct Arguments {
    /// Time only the rows whose name or section holds one of these
    filters: Vec<String>,
    /// Multiply every size by this
    #[arg(long, value_name = "K")]
    scale: Option<std::num::NonZeroUsize>,
    /// Cargo passes this to a benchmark, and not to a test
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match arguments.bench.then(|| run(&arguments)) {
        Some(Err(error)) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(Arguments { filters, scale, .. }: &Arguments) -> Result {
    let command = build_command()?;
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let folder = tempfile::tempdir()?;
    std::env::set_current_dir(&folder)?;

    let (mut tables, mut rows, mut failures) = (String::new(), 0, 0);
    let mut add = |text: String| {
        print!("{text}");
        tables += &text;
    };
    add(page::machine(measure::command(&command, "--version")?)?);
    for (section, features) in SECTIONS {
        let is_wanted = |feature: &&Feature| {
            let name = format!("{section}: {}", feature.name).to_lowercase();
            filters.is_empty() || filters.iter().any(|word| name.contains(&word.to_lowercase()))
        };
        for (index, feature) in features.iter().filter(is_wanted).enumerate() {
            if index == 0 {
                add(page::heading(section));
            }
            rows += 1;
            match feature.measure(&command, scale.map_or(1, usize::from)) {
                Ok(measured) => add(page::row(feature, &measured)),
                Err(error) => {
                    eprintln!("error: {}: {error}", feature.name);
                    failures += 1;
                }
            }
        }
    }
    match (rows, failures) {
        (0, _) => Err("no row matches the filter".into()),
        (_, 1..) => Err(format!("{failures} of {rows} rows failed, so nothing was written").into()),
        _ if filters.is_empty() && scale.is_none() => page::write(&tables),
        _ => Ok(()),
    }
}
