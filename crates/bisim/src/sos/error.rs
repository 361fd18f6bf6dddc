//! Why a programme was not solved, or a solution not proved.

use std::fmt;

use super::program::{MAX_GRAM_SIZE, MAX_VARIABLES};
use crate::sdp::{self, Status};

/// Why a programme was not solved, or a solution not proved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The objective is a polynomial, not a number.
    #[error("the objective must be a number, but it depends on x{variable}")]
    ObjectiveNotScalar {
        /// A variable that occurs in it.
        variable: usize,
    },
    /// An unknown polynomial or a Gram matrix is past the limit that
    /// [`Program`](super::Program) states.
    #[error("there are too many monomials up to degree {degree} in {}", ctrnn_core::counted(*variables, "variable", "variables"))]
    TooLarge {
        /// How many variables it has.
        variables: usize,
        /// The degree of its monomials.
        degree: u32,
    },
    /// A matrix has more rows than a Gram matrix may.
    #[error("a matrix has {size} rows, and the limit is {MAX_GRAM_SIZE}")]
    MatrixTooLarge {
        /// How many rows it has.
        size: usize,
    },
    /// A variable's index is past the limit.
    #[error("{part} has x{variable}, but the indices of variables must be below {MAX_VARIABLES}")]
    Variable {
        /// Where the variable is.
        part: Part,
        /// Its index.
        variable: usize,
    },
    /// A coefficient is NaN or infinite.
    #[error("a coefficient in {0} is not a finite number")]
    NotFinite(Part),
    /// An expression was made by another programme.
    #[error("an unknown in {0} belongs to another programme")]
    ForeignUnknown(Part),
    /// A matrix is not square.
    #[error("{part} has {rows} rows, but row {row} does not have {rows} entries")]
    NotSquare {
        /// Where the matrix is.
        part: Part,
        /// The first row of the wrong length.
        row: usize,
        /// How many rows there are.
        rows: usize,
    },
    /// There is no point to prove anything about.
    #[error("a solution whose status is {0} cannot be proved")]
    NoSolution(Status),
    /// No point near the solution could be shown to meet the conditions exactly.
    #[error("{0} could not be shown to hold exactly: it may leave no room for rounding")]
    Unproved(Part),
    /// The solver refused the programme.
    #[error(transparent)]
    Solver(#[from] sdp::Error),
}

/// The part of a programme that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The objective.
    Objective,
    /// The polynomials that must be zero.
    Equations,
    /// The inequality with this index, counted from 0 in the order of adding.
    Inequality(usize),
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Objective => f.write_str("the objective"),
            Self::Equations => f.write_str("the equations"),
            Self::Inequality(index) => write!(f, "inequality {index}"),
        }
    }
}
