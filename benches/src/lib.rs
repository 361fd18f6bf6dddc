//! What the benchmarks share: timing, and finding the peers' files.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

/// What a benchmark returns.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The least time that `work` takes in `runs` runs, in seconds. Noise only ever adds time.
pub fn least_seconds<O>(runs: usize, mut work: impl FnMut() -> O) -> f64 {
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::INFINITY, f64::min)
}

/// A file or folder among the peers' sources and the reference data.
pub fn reference(path: &str) -> Result<PathBuf> {
    let folder = std::env::var_os("CTRNN_SHARED")
        .ok_or("set CTRNN_SHARED to the folder of peers and reference data")?;
    Ok(PathBuf::from(folder).join(path))
}

/// Runs a program, and returns what it printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The words after `cargo bench --bench NAME --`.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect()
}

/// SplitMix64's output for an index, below `limit`.
pub fn random(index: usize, limit: usize) -> usize {
    let x = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((x ^ (x >> 31)) % limit as u64) as usize
}

/// Builds the `ctrnn` command, which lands in the folder above the benchmarks.
pub fn build_command() -> Result<PathBuf> {
    // Naming a benchmark too gives the libraries the features that they were just built with.
    let targets = "-p ctrnn-cli --bin ctrnn -p ctrnn-benches --bench figures".split(' ');
    output_of(Command::new(env!("CARGO")).args(["build", "--release"]).args(targets))?;
    Ok(std::env::current_exe()?.ancestors().nth(2).ok_or("no target folder")?.join("ctrnn"))
}
