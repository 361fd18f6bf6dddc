//! What can go wrong.

use ctrnn_core::files::FileError;

/// Why a task could not be set up, evolved or assessed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A network or a number is not valid, or a run failed.
    #[error(transparent)]
    Invalid(#[from] ctrnn_core::Error),
    /// The network is not of the kind that the task evolves.
    #[error("{0}")]
    Form(&'static str),
    /// The best candidate of a search violates a requirement of the task.
    #[error("no feasible candidate was found: {0}")]
    Infeasible(&'static str),
    /// The search was refused or failed, or its checkpoint was.
    #[error(transparent)]
    Search(#[from] devo::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}
