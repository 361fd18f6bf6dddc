//! What can go wrong in compiling, programming and composing.

use ctrnn_core::Activation;
use ctrnn_core::files::FileError;

use crate::{Port, Slot};

/// Why something could not be compiled, encoded, composed, loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message explains each field")]
pub enum Error {
    /// A setting, a program or the resulting network is not valid.
    #[error(transparent)]
    Invalid(#[from] ctrnn_core::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// Settings that do not go together.
    #[error("{0}")]
    Setting(&'static str),
    /// A range is empty or not finite.
    #[error("the {name} {low}:{high} must be finite, with its low end first")]
    Range { name: &'static str, low: f64, high: f64 },
    /// A text could not be parsed.
    #[error("{text:?} must be written {expected}")]
    Spelling { text: String, expected: &'static str },
    /// Only a curved sigmoid can multiply, or stand in for another activation.
    #[error("the {0} activation cannot multiply or be converted: that needs a sigmoid's curvature")]
    Activation(Activation),
    /// There is no such multiplier.
    #[error("there is no multiplier named {0:?}, only q4, q2, q1, mul-star and first-order")]
    UnknownMultiplier(String),
    /// A network with other than two inputs was given as a multiplier.
    #[error("a multiplier needs 2 inputs, the signal and the program value, but this has {0}")]
    MultiplierInputs(usize),
    /// A multiplier oscillates, or is very slow.
    #[error("the multiplier does not settle for the factors {signal} and {program}")]
    Restless { signal: f64, program: f64 },
    /// The first-order multiplier was asked to be part of a plain network.
    #[error(
        "the first-order multiplier is an equation, so no network can hold it: \
         q4 without lag cancellation comes closest, and Compiler::first_order gives the equations"
    )]
    NotANetwork,
    /// A number cannot be made programmable.
    #[error("{slot} {fault}")]
    Slot { slot: Slot, fault: &'static str },
    /// A number cannot be encoded.
    #[error("{slot} is {value:?}, outside the interpreter's range {low}:{high}")]
    OutOfRange { slot: Slot, value: f64, low: f64, high: f64 },
    /// The wires into an interpreter's port can carry values outside its range.
    #[error(
        "the wires into {port} can carry {:?}:{:?}, outside the range {:?}:{:?} that the interpreter \
         was compiled for: scale them, or compile for a wider range",
        carried[0], carried[1], allowed[0], allowed[1]
    )]
    WireOutOfRange { port: Port, carried: [f64; 2], allowed: [f64; 2] },
    /// A network differs from the interpreter's target in what is not programmable.
    #[error("{part} is {found}, but in the interpreter it is fixed at {fixed}")]
    FixedPart { part: String, found: String, fixed: String },
    /// No ratio gives the accuracy that was asked for.
    #[error(
        "an accuracy of {wanted:e} is out of reach: the error must be within half of it, \
         and the least seen was {least:.1e}"
    )]
    OutOfReach { wanted: f64, least: f64 },
    /// An index is past the end.
    #[error("{owner} has no {what} {index}: it has {count}, counted from 0")]
    Missing { owner: String, what: &'static str, index: usize, count: usize },
    /// A stack does not fit the number type.
    #[error(
        "stack {stack} has {depth} symbols after {steps} steps, but {number} holds only {limit}: \
         use rationals"
    )]
    StackTooDeep { stack: usize, depth: usize, steps: u64, number: &'static str, limit: usize },
    /// A stack machine used up its steps.
    #[error("the machine has not halted after {0} step{s}", s = if *.0 == 1 { "" } else { "s" })]
    NotHalted(u64),
}

pub(crate) fn check_limit(what: &'static str, size: f64, limit: u64) -> Result<(), Error> {
    if size > limit as f64 {
        Err(ctrnn_core::Error::TooLarge { what, size, limit })?;
    }
    Ok(())
}

pub(crate) fn check_index(
    owner: impl std::fmt::Display,
    what: &'static str,
    index: usize,
    count: usize,
) -> Result<(), Error> {
    if index < count {
        return Ok(());
    }
    Err(Error::Missing { owner: owner.to_string(), what, index, count })
}
