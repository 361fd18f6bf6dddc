//! Reading and writing networks, populations, inputs and trajectories.
//!
//! ```
//! use ctrnn_core::Network;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("oscillator.json");
//! let network = Network::new([[4.5, 1.0], [-1.0, 4.5]])?;
//! network.save(&path)?;
//! assert_eq!(Network::load(&path)?, network);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod beer;
mod cells;
mod columns;
mod error;
mod export;
mod header;
mod headings;
mod inputs;
mod io;
mod json;
mod matrix;
mod population;
mod recordings;
mod strict;
mod table;
mod time_column;
mod trajectory;

use std::path::Path;

pub use beer::ExtraNumbers;
pub use columns::{Column, ColumnRole, ColumnRoles, RemainingColumns};
pub use error::{Cause, FileError};
#[doc(hidden)]
pub use export::InterpreterLimits;
pub use export::{Export, Target};
pub use inputs::{InputsFile, load_inputs, parse_inputs};
pub use io::{abandon_writes, read_text, write_atomically};
#[doc(hidden)]
pub use io::{numbered_lines, read_text_up_to, resolve_output_path};
pub use population::{Population, is_population, save_population};
pub use recordings::{RecordingsFile, load_recordings, parse_recordings};
#[doc(hidden)]
pub use strict::{UniqueKeys, parse_json};
pub use trajectory::TrajectoryWriter;

use crate::Network;

/// Everything that a network's file holds.
///
/// ```
/// let file = ctrnn_core::files::NetworkFile::from_ns("1\n0.5  -2  1  4   99")?;
/// assert_eq!((file.network.tau()[0], file.extra_numbers), (0.5, vec![99.0]));
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkFile {
    /// The network.
    pub network: Network,
    /// The `interpreter` field of a JSON file, which the `dma` crate reads.
    pub interpreter: Option<serde_json::Value>,
    /// The numbers of a `.ns` file that are not part of the network: those after the weights,
    /// usually an agent's own parameters, or the line of states in OpenWorm's `NSdump.dat`.
    pub extra_numbers: Vec<f64>,
}

impl NetworkFile {
    /// Reads our JSON or Beer's `.ns`. A file is JSON if it is named so or starts with `{`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::load_with(path, ExtraNumbers::default())
    }

    /// Like [`load`](Self::load), with the meaning of the numbers after a `.ns` file's weights.
    pub fn load_with(
        path: impl AsRef<Path>,
        extra_numbers: ExtraNumbers,
    ) -> Result<Self, FileError> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let is_json = has_extension(path, "json") || text.trim_start().starts_with('{');
        if is_json { Self::from_json(&text) } else { Self::from_ns_with(&text, extra_numbers) }
            .map_err(|error| error.in_file(path))
    }

    /// Parses the text of a JSON file.
    pub fn from_json(text: &str) -> Result<Self, FileError> {
        json::parse(text)
    }

    /// Parses the text of a `.ns` file, dense or sparse.
    pub fn from_ns(text: &str) -> Result<Self, FileError> {
        Self::from_ns_with(text, ExtraNumbers::default())
    }

    /// Like [`from_ns`](Self::from_ns), with the meaning of the numbers after the weights.
    pub fn from_ns_with(text: &str, extra_numbers: ExtraNumbers) -> Result<Self, FileError> {
        beer::parse(text, extra_numbers)
    }

    /// Writes the file whole or not at all: as `.ns` if it is named so, which refuses what that
    /// cannot hold, and otherwise as JSON, which has no place for the extra numbers.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        if has_extension(path, "ns") {
            return Export::new(self, Target::Ns).save(path).map_err(|error| error.in_file(path));
        }
        json::write(path, &self.network, self.interpreter.as_ref())
    }
}

impl From<Network> for NetworkFile {
    fn from(network: Network) -> Self {
        Self { network, interpreter: None, extra_numbers: Vec::new() }
    }
}

impl Network {
    /// Reads our JSON or Beer's `.ns`. [`NetworkFile::load`] also returns what else the file holds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Ok(NetworkFile::load(path)?.network)
    }

    /// Writes JSON, or `.ns` if the file is named so, whole or not at all. Every number comes back
    /// bit for bit.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        if has_extension(path.as_ref(), "ns") {
            return NetworkFile::from(self.clone()).save(path);
        }
        json::write(path.as_ref(), self, None)
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
