//! Why the command stops, and with which exit code.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;

use ctrnn_core::files::{Cause, FileError};

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Exit code 1: the input was fine, and the answer is no.
    No(String),
    /// Exit code 2.
    BadInput(String),
    /// Whoever was reading the output has seen enough.
    ClosedPipe,
}

impl Failure {
    /// Bad input, at a file or a flag.
    pub fn at(place: impl Display, cause: impl Display) -> Self {
        Self::BadInput(format!("{place}: {cause}"))
    }

    /// A run of the network at `place` that was refused, or that failed.
    pub fn of_run(place: impl Display, error: &ctrnn_core::Error) -> Self {
        use ctrnn_core::Error::{Diverged, Stalled, StepUnderflow};
        match error {
            Diverged { .. } | Stalled { .. } | StepUnderflow { .. } => {
                Self::No(format!("{place}: {error}"))
            }
            _ => Self::at(place, error),
        }
    }

    pub fn report(self) -> ExitCode {
        let (code, message) = match self {
            Self::No(message) => (1, message),
            Self::BadInput(message) => (2, message),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        crate::console::tell("error", message);
        ExitCode::from(code)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        let remedy = match error.cause {
            Cause::AmbiguousExtraNumbers { .. } => {
                "; pass --extra-numbers unused or --extra-numbers gap-junctions"
            }
            Cause::UnknownTimeColumn(_) => "; head the time so, or pass --columns COLUMN=time",
            Cause::MissingRoles(_) => {
                ", or pass --columns, such as --columns 'a=input0,b=output0' or --columns '*=state'"
            }
            _ => "",
        };
        Self::BadInput(format!("{error}{remedy}"))
    }
}

/// Files have errors of their own, so this is always about standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Self::ClosedPipe
        } else {
            Self::at("standard output", error)
        }
    }
}

impl From<ctrnn_plot::Error> for Failure {
    fn from(error: ctrnn_plot::Error) -> Self {
        Self::BadInput(error.to_string())
    }
}

/// Names `path` in an error of dma's.
pub fn in_file(path: &Path) -> impl Fn(dma::Error) -> Failure {
    move |error| match error {
        dma::Error::OutOfReach { .. } | dma::Error::NotHalted(_) => {
            Failure::No(format!("{}: {error}", path.display()))
        }
        other => Failure::at(path.display(), other),
    }
}
