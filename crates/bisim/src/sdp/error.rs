//! What makes a problem or its settings unacceptable.

use std::fmt;

/// Input that the solver refuses. A numerical outcome is a [`Status`](super::Status) instead.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A coefficient or a right-hand side is NaN or infinite.
    #[error("{place} holds {value}, which is not a finite number")]
    NotFinite {
        /// Where the number is.
        place: Place,
        /// The number.
        value: f64,
    },
    /// A term names an entry outside its block, or a variable that the problem does not have.
    #[error("{place} uses {variable}, which the problem does not have")]
    UnknownVariable {
        /// Where the term is.
        place: Place,
        /// The variable that it names.
        variable: super::Variable,
    },
    /// A setting is outside its range.
    #[error("the setting `{name}` must be {requirement}")]
    Setting {
        /// The field of [`Settings`](super::Settings).
        name: &'static str,
        /// The values that it accepts.
        requirement: &'static str,
    },
    /// Solving would take more memory than the settings allow.
    #[error(
        "the problem needs about {} MiB of memory, and the limit is {} MiB",
        .needed.div_ceil(1 << 20), .limit >> 20
    )]
    TooLarge {
        /// The estimate, in bytes.
        needed: u64,
        /// [`Settings::memory_limit`](super::Settings::memory_limit), in bytes.
        limit: u64,
    },
}

/// The part of a problem that an [`Error`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The objective.
    Objective,
    /// The constraint with this index, counted from 0 in the order of adding.
    Constraint(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Objective => write!(f, "the objective"),
            Self::Constraint(index) => write!(f, "constraint {index}"),
        }
    }
}
