//! Leaving a fit's nested computations early.

use ctrnn_core::Error;

use crate::{Stop, StopCondition};

/// Why a computation has no result.
pub(super) enum Abort {
    Stopped(Stop),
    Failed(Error),
}

impl From<Error> for Abort {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) fn poll_stop(stop_condition: &StopCondition) -> Result<(), Abort> {
    stop_condition.check().map_or(Ok(()), |reason| Err(Abort::Stopped(reason)))
}

/// Separates a requested stop, which is no error, from a failure.
pub(super) fn extract_stop(result: Result<(), Abort>) -> Result<Option<Stop>, Error> {
    match result {
        Ok(()) => Ok(None),
        Err(Abort::Stopped(reason)) => Ok(Some(reason)),
        Err(Abort::Failed(error)) => Err(error),
    }
}
