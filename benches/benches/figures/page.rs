//! The measured part of `docs/figures.md`.

use std::process::Command;

use ctrnn_benches::{Result, output_of};
use ctrnn_core::InstructionSet;
use ctrnn_core::files::{read_text, write_atomically};

use crate::measure::{Feature, Measured};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/figures.md");
const MARK: &str = "<!-- The benchmark writes everything below this line. -->\n";
/// A power this far above the need is twice the time at ten times the size.
const SLACK: f64 = 0.3;

pub fn machine(start_up: f64) -> Result<String> {
    let described = read_text("/proc/cpuinfo").unwrap_or_default();
    let named = described.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let processor = named.map_or(std::env::consts::ARCH, |(_, name)| name.trim());
    let compiler = output_of(Command::new("rustc").arg("--version"))?;
    let version = compiler.split(' ').nth(1).unwrap_or_default();
    Ok(format!(
        "\nProcessor: {processor}, with {}. Rust {version}, default build flags, one thread. Each time is the\n\
         processor's, user and system, and the least of up to five runs. `ctrnn --version` takes {}.\n",
        InstructionSet::best(),
        time(start_up),
    ))
}

pub fn heading(section: &str) -> String {
    format!(
        "\n## {section}\n\n| job | sizes | library | command | needs | grows |\n|---|---|---|---|---|---|\n"
    )
}

pub fn row(feature: &Feature, Measured { sizes, library, command }: &Measured) -> String {
    let Feature { name, unit, needs, .. } = feature;
    let times =
        |seconds: &[f64]| seconds.iter().map(|&one| time(one)).collect::<Vec<_>>().join(", ");
    let growth = |seconds: &Vec<f64>| {
        let power = (seconds.get(2)? / seconds[1]).log10();
        // Adding 0 keeps a minus sign off a zero.
        let shown = (10.0 * power).round() / 10.0 + 0.0;
        Some(if power > needs + SLACK { format!("**{shown:.1}**") } else { format!("{shown:.1}") })
    };
    let grows: Vec<_> = [library, command].into_iter().filter_map(growth).collect();
    format!(
        "| {name} | {} {unit} | {} | {} | {needs} | {} |\n",
        sizes.map(count).join(", "),
        times(library),
        times(command),
        grows.join(", "),
    )
}

/// Replaces all that follows the mark.
pub fn write(tables: &str) -> Result {
    let page = read_text(PAGE)?.replace("\r\n", "\n");
    let (text, _) = page.split_once(MARK).ok_or(format!("{PAGE} lacks the line {MARK}"))?;
    Ok(write_atomically(PAGE, |out| write!(out, "{text}{MARK}{tables}"))?)
}

fn count(size: usize) -> String {
    let prefixes = [(1_000_000, "M"), (1000, "k")];
    let fitting = prefixes.into_iter().find(|&(unit, _)| size.is_multiple_of(unit));
    fitting.map_or(size.to_string(), |(unit, prefix)| format!("{}{prefix}", size / unit))
}

/// Two or three digits, and a unit that stays on their line.
fn time(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (unit, name) = units.into_iter().find(|&(unit, _)| seconds >= unit).unwrap_or((1e-9, "ns"));
    let value = seconds / unit;
    format!("{value:.*}\u{a0}{name}", usize::from(value < 9.95))
}
