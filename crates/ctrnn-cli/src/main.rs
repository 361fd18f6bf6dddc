//! The `ctrnn` command: arguments, printing and progress over the libraries.

mod analyse;
mod arguments;
mod bench;
mod check;
mod circuit;
mod compare;
mod compile;
mod compose;
mod console;
mod decode;
mod encode;
mod evolve;
mod export;
mod failure;
mod interrupt;
mod outputs;
mod reproduce;
mod sdp;
mod simulate;
mod stack;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use console::Console;
use ctrnn_core::files::ExtraNumbers;

/// Simulate continuous-time recurrent neural networks, compile them into interpreters, evolve
/// them, and prove how close two of them stay.
#[derive(Parser)]
#[command(
    name = "ctrnn",
    version,
    after_help = "Example:\n  ctrnn simulate network.json --time 100 --plot run.svg"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print only JSON
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    /// The most threads [default: one a core]
    #[arg(long, global = true, display_order = 100, value_name = "K", allow_hyphen_values = true)]
    threads: Option<NonZeroUsize>,
    /// What the numbers after a .ns file's weights are; required if there are exactly N×N
    #[arg(long, global = true, display_order = 100, value_name = "MEANING", value_parser = arguments::make_extra_numbers_parser())]
    extra_numbers: Option<ExtraNumbers>,
}

#[derive(Subcommand)]
enum Command {
    Simulate(Box<simulate::Simulate>),
    Bench(bench::Bench),
    Analyse(Box<analyse::Analyse>),
    Export(export::Export),
    Compile(compile::Compile),
    Encode(encode::Encode),
    Decode(decode::Decode),
    Compose(compose::Compose),
    Circuit(circuit::Circuit),
    Stack(stack::Stack),
    Evolve(evolve::Evolve),
    Compare(compare::Compare),
    Check(check::Check),
    Sdp(sdp::Sdp),
    Reproduce(reproduce::Reproduce),
}

fn main() -> ExitCode {
    run().map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

fn run() -> failure::Result {
    let Arguments { command, json, threads, extra_numbers } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => return Ok(help.print()?),
    };
    #[cfg(unix)]
    interrupt::watch().map_err(|error| failure::Failure::at("the handler of Ctrl-C", error))?;
    arguments::limit_threads(threads)?;
    arguments::set_extra_numbers(extra_numbers.unwrap_or_default());
    let mut console = Console::new(json);
    let result = match command {
        Command::Simulate(command) => command.run(&mut console),
        Command::Bench(command) => command.run(&mut console),
        Command::Analyse(command) => command.run(&mut console),
        Command::Export(command) => command.run(&mut console),
        Command::Compile(command) => command.run(&mut console),
        Command::Encode(command) => command.run(&mut console),
        Command::Decode(command) => command.run(&mut console),
        Command::Compose(command) => command.run(&mut console),
        Command::Circuit(command) => command.run(&mut console),
        Command::Stack(command) => command.run(&mut console),
        Command::Evolve(command) => command.run(&mut console),
        Command::Compare(command) => command.run(&mut console),
        Command::Check(command) => command.run(&mut console),
        Command::Sdp(command) => command.run(&mut console),
        Command::Reproduce(command) => command.run(&mut console),
    };
    let flushed = console.flush();
    result.and(flushed)
}
