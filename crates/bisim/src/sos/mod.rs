//! Sum-of-squares programming: optimisation over polynomials that must not be negative.
//!
//! ```
//! use bisim::poly::Polynomial;
//! use bisim::sdp::{Settings, Status};
//! use bisim::sos::Program;
//!
//! // The least value of x·y on the unit disc is −1/2.
//! let [x, y] = &Polynomial::variables();
//! let mut program = Program::new();
//! let bound = program.scalar();
//! program.nonnegative_on(x * y - &bound, &[1.0 - x * x - y * y]);
//!
//! let solution = program.maximise(&bound, &Settings::default())?;
//! assert_eq!(solution.status, Status::Optimal);
//! assert!((solution.objective + 0.5).abs() < 1e-6);
//! # Ok::<(), bisim::sos::Error>(())
//! ```
//!
//! The variables may be in any units: they are scaled, and the bases are cut by the Newton polytope
//! and by symmetry. [`Program::prove`] turns a solution into a rigorous one.

pub(crate) mod affine;
mod certificate;
mod error;
mod identity;
mod layout;
mod newton;
mod program;
mod prove;
mod rows;
mod scaling;
mod solution;
mod solve;
mod squares;
mod symmetry;

pub use affine::Affine;
pub use certificate::{Axis, Certificate};
pub use error::{Error, Part};
pub use program::{Condition, Program};
pub use prove::Proved;
pub use solution::Solution;
pub use squares::{Multipliers, Squares};

use crate::poly::Polynomial;

/// A polynomial whose coefficients depend on a [`Program`]'s unknowns. It can be added to any
/// polynomial, and multiplied by a known one.
pub type Expression = Polynomial<Affine>;

impl From<&Polynomial> for Expression {
    fn from(known: &Polynomial) -> Self {
        known.map(|&coefficient| coefficient.into())
    }
}

impl From<Polynomial> for Expression {
    fn from(known: Polynomial) -> Self {
        Self::from(&known)
    }
}

impl From<&Expression> for Expression {
    fn from(expression: &Expression) -> Self {
        expression.clone()
    }
}
