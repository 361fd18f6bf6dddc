//! Results on standard output; notes and progress on standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;

use ctrnn_core::counted;
use ctrnn_core::files::{NetworkFile, is_population};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::arguments::get_extra_numbers;
use crate::failure::{Failure, Result};

pub struct Console {
    pub json: bool,
    pub out: BufWriter<StdoutLock<'static>>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, out: BufWriter::with_capacity(1 << 16, io::stdout().lock()) }
    }

    /// Prints `result` as a line of JSON, or else whatever `for_people` writes.
    pub fn print(
        &mut self,
        result: &impl Serialize,
        for_people: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        if self.json {
            serde_json::to_writer(&mut self.out, result).map_err(io::Error::from)?;
            writeln!(self.out)?;
        } else {
            for_people(&mut self.out)?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result {
        Ok(self.out.flush()?)
    }
}

pub fn tell(kind: &str, message: impl Display) {
    // If standard error is gone too, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {message}");
}

/// Reads a network, and says what else was in its file.
pub fn read_network(path: &Path) -> Result<NetworkFile> {
    let file = NetworkFile::load_with(path, get_extra_numbers()).map_err(|error| {
        if is_population(path) && path.is_file() {
            Failure::at(
                path.display(),
                "one network is needed here; only simulate takes a population",
            )
        } else {
            error.into()
        }
    })?;
    if !file.extra_numbers.is_empty() {
        let extra = counted(file.extra_numbers.len(), "extra number", "extra numbers");
        tell("note", format!("{}: left {extra} out of the network", path.display()));
    }
    Ok(file)
}

/// A bar that shows only on a terminal, and goes when it is dropped.
pub fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent}% {elapsed} {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Like [`progress`], for work that cannot say how far it is.
pub fn spinner(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = progress(0).with_style(style).with_message(doing);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    }
    spinner
}

/// A file's name without its folder, for the title of a plot.
pub fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// A number for people: six significant digits.
pub fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Numbers for people, as a flag would take them.
pub fn short_list(values: &[f64]) -> String {
    values.iter().map(|&value| short(value)).collect::<Vec<_>>().join(",")
}
