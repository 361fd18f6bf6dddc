//! What can go wrong in a search.

use std::path::PathBuf;

use crate::{CostError, Outcome};

/// Why a search could not start, or has no result. Members and coordinates count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message explains each field")]
pub enum Error {
    /// A range is reversed, not a number, or too wide to sample.
    #[error("coordinate {coordinate} has the range {low:?} to {high:?}, which must {expected}")]
    Bounds { coordinate: usize, low: f64, high: f64, expected: &'static str },
    /// A setting is out of its range.
    #[error("{name} is {value}, but must be {expected}")]
    Setting { name: &'static str, value: String, expected: String },
    /// A starting member is outside the bounds, or not a number.
    #[error(
        "starting member {member} has {value:?} at coordinate {coordinate}, outside {low:?} to {high:?}"
    )]
    Start { member: usize, coordinate: usize, value: f64, low: f64, high: f64 },
    /// `tell` was given other than one value for each candidate of the last `ask`.
    #[error("each candidate needs one value: asked {asked}, told {told}")]
    Told { asked: usize, told: usize },
    /// Every cost was NaN or +∞.
    #[error("no evaluation gave a finite cost, out of {evaluations}")]
    NoFiniteCost { evaluations: u64 },
    /// Every candidate violated a constraint. `outcome` has the one with the smallest violation.
    #[error(
        "no feasible candidate in {} evaluations: the smallest constraint violation is {:?}",
        outcome.evaluations,
        outcome.violation
    )]
    Infeasible { outcome: Box<Outcome> },
    /// The cost function failed.
    #[error("the cost could not be evaluated: {0}")]
    Cost(CostError),
    /// A checkpoint could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
    /// A file is not a checkpoint, is damaged, or has another version.
    #[error("{}: {cause}", path.display())]
    Checkpoint { path: PathBuf, cause: String },
    /// A checkpoint belongs to another problem, or to other settings.
    #[error("{}: the checkpoint is of another search: its {name} is {stored}, not {given}", path.display())]
    OtherSearch { path: PathBuf, name: String, stored: String, given: String },
}

/// Why a checkpoint could not be written during a search, which continued without it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct SaveError {
    /// The checkpoint's path.
    pub path: PathBuf,
    /// The kind of the I/O error.
    pub kind: std::io::ErrorKind,
    /// The message of the I/O error.
    pub cause: String,
}

/// Refuses a setting unless it is `valid`.
pub(crate) fn require(
    valid: bool,
    name: &'static str,
    value: impl ToString,
    expected: impl ToString,
) -> Result<(), Error> {
    if valid {
        return Ok(());
    }
    Err(Error::Setting { name, value: value.to_string(), expected: expected.to_string() })
}
