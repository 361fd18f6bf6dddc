//! A feature, its job at one size, and the processor time that the job takes.

use std::path::Path;
use std::process::Command;

use ctrnn_benches::{Result, output_of};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

/// Shorter calls are timed in batches, since the clock counts microseconds.
const LEAST_BATCH: f64 = 1e-3;
const MOST_RUNS: usize = 5;
/// Once this many seconds are spent on a figure, it is not taken again.
const ENOUGH: f64 = 0.1;

/// One row of the page.
pub struct Feature {
    pub name: &'static str,
    /// What the sizes count.
    pub unit: &'static str,
    /// The small and the usual size. The large one is ten times the usual.
    pub sizes: [usize; 2],
    /// The power of the size that the job's time has to grow with.
    pub needs: f64,
    /// Makes the input of a size, and leaves the command's files in the current folder.
    pub prepare: fn(usize) -> Result<Job>,
}

/// A call of the library, and the arguments that do the same through the command.
pub struct Job {
    call: Box<dyn FnMut() -> Result>,
    arguments: Option<String>,
}

/// Seconds, at each of the sizes.
pub struct Measured {
    pub sizes: [usize; 3],
    pub library: Vec<f64>,
    /// Empty if the command does not have the feature.
    pub command: Vec<f64>,
}

/// The job of making `call`.
pub fn job<O>(mut call: impl FnMut() -> Result<O> + 'static) -> Result<Job> {
    let call = Box::new(move || call().map(|output| drop(std::hint::black_box(output))));
    Ok(Job { call, arguments: None })
}

/// The same, for a feature that the command has too.
pub fn both<O>(arguments: impl ToString, call: impl FnMut() -> Result<O> + 'static) -> Result<Job> {
    Ok(Job { arguments: Some(arguments.to_string()), ..job(call)? })
}

/// Refuses to time a job that gave up, whose time would say nothing.
pub fn finished(is_finished: bool) -> Result {
    if is_finished { Ok(()) } else { Err("the job did not finish".into()) }
}

impl Feature {
    pub const fn new(
        name: &'static str,
        unit: &'static str,
        sizes: [usize; 2],
        needs: f64,
        prepare: fn(usize) -> Result<Job>,
    ) -> Self {
        Self { name, unit, sizes, needs, prepare }
    }

    pub fn measure(&self, program: &Path, scale: usize) -> Result<Measured> {
        let [small, usual] = self.sizes.map(|size| size * scale);
        let sizes = [small, usual, 10 * usual];
        let mut measured = Measured { sizes, library: Vec::new(), command: Vec::new() };
        for size in sizes {
            let mut take = || -> Result {
                let Job { mut call, arguments } = (self.prepare)(size)?;
                measured.library.push(least(UsageWho::RUSAGE_SELF, &mut call)?);
                measured.command.extend(arguments.map(|text| command(program, &text)).transpose()?);
                Ok(())
            };
            take().map_err(|error| format!("at {size} {}: {error}", self.unit))?;
        }
        Ok(measured)
    }
}

/// The seconds of a whole process, on one thread.
pub fn command(program: &Path, arguments: &str) -> Result<f64> {
    let mut command = Command::new(program);
    command.args(arguments.split_whitespace()).env("RAYON_NUM_THREADS", "1");
    least(UsageWho::RUSAGE_CHILDREN, &mut || output_of(&mut command).map(drop))
}

/// The least seconds that `call` takes. Noise only ever adds time.
fn least(whose: UsageWho, call: &mut dyn FnMut() -> Result) -> Result<f64> {
    let now = || {
        getrusage(whose)
            .map(|usage| (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let (first, mut least, mut calls, mut runs) = (now()?, f64::INFINITY, 1, 0);
    while runs == 0 || (runs < MOST_RUNS && now()? - first < ENOUGH) {
        let start = now()?;
        (0..calls).try_for_each(|_| call())?;
        let seconds = now()? - start;
        if seconds < LEAST_BATCH {
            calls *= 4;
        } else {
            least = least.min(seconds / f64::from(calls));
            runs += 1;
        }
    }
    Ok(least)
}
