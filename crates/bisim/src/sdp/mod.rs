//! A primal-dual interior-point solver for semidefinite programmes, in pure Rust.
//!
//! A [`Problem`] minimises or maximises a linear function of free scalars, non-negative scalars
//! and positive semidefinite (PSD) matrices, subject to linear equalities. Bad input is an
//! [`Error`]; whatever happens numerically is a [`Status`] of the [`Solution`].
//!
//! ```
//! use bisim::sdp::{Problem, Settings, Status};
//!
//! // The largest t for which [[2 − t, 1], [1, 2 − t]] is PSD is its least eigenvalue, 1.
//! let mut problem = Problem::new();
//! let x = problem.add_psd_block(2);
//! let t = problem.add_free();
//! problem.add_constraint([(x.entry(0, 0), 1.0), (t, 1.0)], 2.0);
//! problem.add_constraint([(x.entry(1, 1), 1.0), (t, 1.0)], 2.0);
//! problem.add_constraint([(x.entry(0, 1), 1.0)], 1.0);
//! problem.maximise([(t, 1.0)]);
//!
//! let solution = problem.solve(&Settings::default())?;
//! assert_eq!(solution.status, Status::Optimal);
//! assert!((solution.value(t) - 1.0).abs() < 1e-7);
//! # Ok::<(), bisim::sdp::Error>(())
//! ```

mod budget;
mod check;
mod cholesky;
mod error;
mod face;
mod interior;
mod layout;
mod model;
mod presolve;
mod problem;
mod schur;
pub mod sdpa;
mod settings;
mod solution;
mod solve;
mod vector;

pub use error::{Error, Place};
pub use problem::{Constraint, Problem, PsdBlock, Variable};
pub use settings::Settings;
pub use solution::{Residuals, Solution, Status, Stop};
