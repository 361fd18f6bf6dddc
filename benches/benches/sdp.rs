//! Milliseconds from an SDPA file to its optimum on one thread, beside CSDP in the same run.
//!
//! `cargo bench -p ctrnn-benches --bench sdp -- [sos|sdplib] [START-OF-NAME…]`

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bisim::sdp::{Settings, sdpa};
use ctrnn_benches::{Result, arguments, least_seconds, reference};

const SETS: [&str; 2] = ["sos", "sdplib"];
/// CSDP and we take turns this many times, so that a noisy spell hits both.
const ROUNDS: usize = 2;

fn main() -> Result {
    let (sets, names): (Vec<_>, Vec<_>) =
        arguments().into_iter().partition(|word| SETS.contains(&word.as_str()));
    csdp(None).map_err(|error| format!("csdp (Debian's coinor-csdp): {error}"))?;
    // Ours is a library call, so CSDP is not charged for starting a process and loading BLAS.
    let start_up = least_seconds(20, || csdp(None));
    println!("CSDP's start-up, subtracted below: {:.1} ms", 1e3 * start_up);

    for set in SETS.into_iter().filter(|set| sets.is_empty() || sets.iter().any(|word| word == set))
    {
        println!(
            "\n{set:18}{:18}{:>15}{:>10}{:>10}{:>7}",
            "status", "objective", "ours", "CSDP", "ratio"
        );
        let files = problems(set, &names)?;
        let ratios: Vec<f64> =
            files.iter().map(|path| compare(path, start_up)).collect::<Result<_>>()?;
        let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
        println!("geometric mean of {} ratios: {:.2}", ratios.len(), mean.exp());
    }
    Ok(())
}

fn problems(set: &str, names: &[String]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in reference(&format!("data/{set}"))?.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".dat-s")
            && (names.is_empty() || names.iter().any(|start| name.starts_with(start)))
        {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

/// Prints one row, and returns CSDP's time over ours.
fn compare(path: &Path, start_up: f64) -> Result<f64> {
    let solve = || sdpa::solve_file(path, &Settings { parallel: false, ..Settings::default() });
    let answer = solve()?;
    let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        let runs = if theirs < 0.05 { 5 } else { 1 };
        ours = ours.min(least_seconds(runs, solve));
        theirs = theirs.min(least_seconds(runs, || csdp(Some(path))) - start_up);
    }
    println!(
        "{:18}{:18}{:>15}{:10.2}{:10.2}{:7.1}",
        path.file_stem().unwrap_or_default().to_string_lossy(),
        answer.status,
        answer.objective.map_or(String::new(), |value| format!("{value:.7e}")),
        1e3 * ours,
        1e3 * theirs,
        theirs / ours
    );
    Ok(theirs / ours)
}

/// Its exit code tells how the solve ended, so only a failure to start is an error.
fn csdp(path: Option<&Path>) -> Result {
    let mut command = Command::new("csdp");
    command.args(path).stdout(Stdio::null());
    command.env("OPENBLAS_NUM_THREADS", "1").env("OMP_NUM_THREADS", "1");
    // Left to itself, OpenBLAS picks the kernels for this CPU.
    command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE").status()?;
    Ok(())
}
