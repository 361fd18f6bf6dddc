//! The population file: a network a line.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::Deserialize;

use super::{FileError, has_extension, json, numbered_lines, read_text, write_atomically};
use crate::Network;
use crate::error::check_limit;
use crate::threads::map_in_order;

/// Of all sparse networks together. They take memory, but no room in the file.
const MAX_SPARSE_NEURONS: u64 = 50_000_000;

/// The networks of a `.jsonl` file.
///
/// ```
/// let population = ctrnn_core::files::Population::parse("{\"weights\": [[1]]}\n\n{\"weights\": [[2]]}")?;
/// assert_eq!((population.networks.len(), population.lines), (2, vec![1, 3]));
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Population {
    /// The networks, in order.
    pub networks: Vec<Network>,
    /// The line that each is on. Empty lines are skipped.
    pub lines: Vec<usize>,
}

impl Population {
    /// Reads a file. An error names the first line at fault.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::parse(&read_text(&path)?).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Parses the text of a file.
    pub fn parse(text: &str) -> Result<Self, FileError> {
        let filled: Vec<_> =
            numbered_lines(text).filter(|(_, text)| !text.trim().is_empty()).collect();
        if filled.is_empty() {
            return Err(FileError::syntax("the file holds no networks"));
        }
        let mut claimed = 0.0;
        for &(line, text) in &filled {
            claimed += sparse_neurons(text);
            check_limit("neurons in sparse networks", claimed, MAX_SPARSE_NEURONS)
                .map_err(|error| FileError::from(error).on_line(line))?;
        }
        // Nothing after a fault is worth reading.
        let first_fault = AtomicUsize::new(usize::MAX);
        let parse = |&(line, text): &(usize, &str)| {
            let parsed = (line < first_fault.load(Relaxed)).then(|| json::parse(text))?;
            Some(parsed.map(|file| file.network).map_err(|error| {
                first_fault.fetch_min(line, Relaxed);
                error.on_line(line)
            }))
        };
        let parsed = map_in_order(&filled, None, parse)?;
        let networks = parsed.into_iter().flatten().collect::<Result<_, _>>()?;
        Ok(Self { networks, lines: filled.into_iter().map(|(line, _)| line).collect() })
    }
}

/// How many neurons a line claims, if its weights are a list of entries.
fn sparse_neurons(text: &str) -> f64 {
    #[derive(Deserialize)]
    struct Line {
        weights: Sparse,
    }
    #[derive(Deserialize)]
    struct Sparse {
        rows: u64,
    }
    let inner_object = text.matches('{').nth(1);
    let line = inner_object.and_then(|_| serde_json::from_str::<Line>(text).ok());
    line.map_or(0.0, |line| line.weights.rows as f64)
}

/// Whether a file is named as a population.
pub fn is_population(path: impl AsRef<Path>) -> bool {
    ["jsonl", "ndjson"].iter().any(|extension| has_extension(path.as_ref(), extension))
}

/// Writes a network a line, whole or not at all.
pub fn save_population(path: impl AsRef<Path>, networks: &[Network]) -> Result<(), FileError> {
    write_atomically(path, |out| {
        networks.iter().try_for_each(|network| {
            serde_json::to_writer(&mut *out, network)?;
            writeln!(out)
        })
    })
}
