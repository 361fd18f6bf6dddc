//! Compares the pairs in a file, one JSON object a line, and prints a table of bounds and times.
//!
//! `cargo run --release -p bisim --example cases -- FILE.jsonl [PART OF A NAME] [BUDGET]`
//!
//! `cases.jsonl`, beside this file, holds the cases of the manual.

use std::time::{Duration, Instant};

#[path = "../tests/bisim/cases.rs"]
mod cases;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("name a file of cases")?;
    let filter = arguments.next().unwrap_or_default();
    let budget = Duration::try_from_secs_f64(arguments.next().map_or(Ok(10.0), |s| s.parse())?)?;
    println!(
        "{:24} {:>11} {:>11} {:>8} {:>7}  method     stop",
        "case", "witness", "delta", "ratio", "seconds"
    );
    for case in cases::parse(&std::fs::read_to_string(path)?)? {
        if case.name.contains(&filter) {
            let begun = Instant::now();
            let found = bisim::compare(&case.a, &case.b, &case.question().budget(budget))?;
            let (seconds, distance) = (begun.elapsed().as_secs_f64(), found.witness.distance);
            let ratio = found.delta / distance.max(case.simulated);
            println!(
                "{:24} {distance:11.5e} {:11.5e} {ratio:8.4} {seconds:7.2}  {:9}  {:?}",
                case.name, found.delta, found.method, found.stop
            );
        }
    }
    Ok(())
}
