//! What can be wrong with a network or a run, and where.

use core::fmt;

use crate::Scalar;

/// The number that an [`Error`] is about. It prints as it would be indexed: `weights[1][0]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A single number.
    Field(&'static str),
    /// An element of a vector.
    Element(&'static str, usize),
    /// An entry of a matrix, by row and column.
    Entry(&'static str, usize, usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => f.write_str(name),
            Self::Element(name, index) => write!(f, "{name}[{index}]"),
            Self::Entry(name, row, column) => write!(f, "{name}[{row}][{column}]"),
        }
    }
}

impl Place {
    /// An error about this place unless `holds`. `requirement` finishes "… but must be".
    #[doc(hidden)]
    pub fn require<T: Scalar>(
        self,
        value: T,
        holds: bool,
        requirement: &'static str,
    ) -> Result<(), Error> {
        if holds {
            Ok(())
        } else {
            Err(Error::Value { place: self, value: value.as_f64(), requirement })
        }
    }

    /// An error about this place unless `value` is finite.
    #[doc(hidden)]
    pub fn check_finite<T: Scalar>(self, value: T) -> Result<(), Error> {
        self.require(value, value.is_finite(), "a finite number")
    }

    /// An error about this vector unless it has the expected length.
    #[doc(hidden)]
    pub fn check_length(self, found: usize, expected: usize) -> Result<(), Error> {
        if found == expected {
            Ok(())
        } else {
            Err(Error::Length { place: self, unit: "numbers", found, expected })
        }
    }

    /// An error about this matrix unless it has the expected number of rows.
    #[cfg(feature = "std")]
    pub(crate) fn check_rows(self, found: usize, expected: usize) -> Result<(), Error> {
        if found == expected {
            Ok(())
        } else {
            Err(Error::Length { place: self, unit: "rows", found, expected })
        }
    }

    /// An error about this place unless `value` is finite and 0 or more.
    #[cfg(feature = "std")]
    pub(crate) fn check_not_negative(self, value: f64) -> Result<(), Error> {
        self.require(value, value.is_finite() && value >= 0.0, "a finite number, 0 or more")
    }

    /// An error about this place unless `value` is finite and above 0.
    #[doc(hidden)]
    pub fn check_positive<T: Scalar>(self, value: T) -> Result<(), Error> {
        self.require(value, value.is_finite() && value > T::zero(), "a finite number above 0")
    }
}

/// Why a network, a setting or a run was refused.
///
/// ```
/// let error = ctrnn_core::Network::builder([[1.0]]).tau([0.0]).build().unwrap_err();
/// assert_eq!(error.to_string(), "tau[0] is 0.0, but must be a finite number above 0");
/// ```
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message explains each field")]
pub enum Error {
    /// A network needs at least one neuron.
    #[error("weights is empty, but a network needs at least one neuron")]
    NoNeurons,
    /// A vector or a matrix has the wrong size. `unit` is a plural in -s.
    #[error("{place} has {}, but needs {expected}", counted(*found, unit.trim_end_matches('s'), unit))]
    Length { place: Place, unit: &'static str, found: usize, expected: usize },
    /// A number is outside its range.
    #[error("{place} is {value:?}, but must be {requirement}")]
    Value { place: Place, value: f64, requirement: &'static str },
    /// An input is outside the range for which a model was made.
    #[error(
        "inputs[{index}] is {value:?} at time {time}, outside the range {low:?}:{high:?} that the \
         network was compiled for"
    )]
    InputOutOfRange { index: usize, value: f64, time: f64, low: f64, high: f64 },
    /// A sparse matrix has an entry that is repeated or lies outside it.
    #[error("the entry at row {row}, column {column} {fault}")]
    SparseEntry { row: usize, column: usize, fault: &'static str },
    /// A neuron or an input that the network does not have.
    #[error("there is no {what} {index}: the network has {count}, counted from 0")]
    Missing { what: &'static str, index: usize, count: usize },
    /// A size is past a stated limit.
    #[error("too many {what}: {}, and the limit is {limit}", amount(*size))]
    TooLarge { what: &'static str, size: f64, limit: u64 },
    /// Every call of a controller with this period would be an overrun.
    #[error(
        "a period of {period:?} requires {} substeps of at most {max_substep:e}, but the maximum \
         is {max_count}: shorten the period, or compile an interpreter with a lower ratio",
        (period / max_substep).ceil()
    )]
    #[cfg(feature = "std")]
    Period { period: f64, max_substep: f64, max_count: u32 },
    /// Settings that do not go together.
    #[error("{0}")]
    Setting(&'static str),
    /// A fixed step is too long for the fastest neuron.
    #[error(
        "{method} diverges with a step of {step:?}: the step must be below {limit:?}, \
         which is {factor} times the least time constant, tau[{neuron}]"
    )]
    UnstableStep { method: &'static str, step: f64, limit: f64, factor: f64, neuron: usize },
    /// The state overflowed, or became NaN.
    #[error("state[{index}] is no longer finite by time {time}")]
    Diverged { index: usize, time: f64 },
    /// Error control cannot go on.
    #[error(
        "the tolerance cannot be met at time {time}: the state is not finite there, or changes too fast"
    )]
    StepUnderflow { time: f64 },
    /// Error control takes steps so short that the run would not end in practice.
    #[error(
        "the run makes no progress at time {time}: the mean step is {step:.1e}, as the state \
         chatters at a discontinuity or is too stiff for the method"
    )]
    Stalled { time: f64, step: f64 },
    /// The operating system refused to start the threads that were asked for.
    #[error("{} could not be started", counted(*.0, "thread", "threads"))]
    Threads(usize),
}

/// A count with its noun, for a message: `1 row`, `2 rows`.
#[doc(hidden)]
pub fn counted(count: usize, one: &str, many: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| write!(f, "{count} {}", if count == 1 { one } else { many }))
}

/// In full where it can be read so: rounded, a size just past a limit would seem to be within it.
fn amount(size: f64) -> impl fmt::Display {
    fmt::from_fn(
        move |f| if size < 1e15 { write!(f, "{size:.0}") } else { write!(f, "{size:.3e}") },
    )
}

/// Checks that a vector holds `expected` finite numbers.
pub(crate) fn check_vector<T: Scalar>(
    name: &'static str,
    values: &[T],
    expected: usize,
) -> Result<(), Error> {
    Place::Field(name).check_length(values.len(), expected)?;
    values
        .iter()
        .enumerate()
        .try_for_each(|(index, &value)| Place::Element(name, index).check_finite(value))
}

/// Checks the vectors that hold a number for each neuron, in every kind of network.
pub(crate) fn check_neurons<T: Scalar>(
    neurons: usize,
    [tau, bias, gain, drive]: [&[T]; 4],
) -> Result<(), Error> {
    if neurons == 0 {
        return Err(Error::NoNeurons);
    }
    for (name, values) in [("tau", tau), ("bias", bias), ("gain", gain), ("drive", drive)] {
        check_vector(name, values, neurons)?;
    }
    check_time_constants(tau)
}

pub(crate) fn check_time_constants<T: Scalar>(tau: &[T]) -> Result<(), Error> {
    tau.iter()
        .enumerate()
        .try_for_each(|(index, &tau)| Place::Element("tau", index).check_positive(tau))
}

#[cfg(feature = "std")]
pub(crate) fn check_limit(what: &'static str, size: f64, limit: u64) -> Result<(), Error> {
    if size <= limit as f64 { Ok(()) } else { Err(Error::TooLarge { what, size, limit }) }
}

/// Checks the state that a run has reached.
pub(crate) fn check_bounded<T: Scalar>(state: &[T], time: f64) -> Result<(), Error> {
    match state.iter().position(|value| !value.is_finite()) {
        Some(index) => Err(Error::Diverged { index, time }),
        None => Ok(()),
    }
}
