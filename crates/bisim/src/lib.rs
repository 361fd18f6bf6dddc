//! Proved bounds on the distance between two networks.
//!
//! ```
//! use bisim::Question;
//! use ctrnn_core::Network;
//!
//! let (a, b) = (Network::new([[-15.0]])?, Network::new([[-16.0]])?);
//! let comparison = bisim::compare(&a, &b, &Question::new(-1.0..=1.0))?;
//! println!("between {} and {}", comparison.witness.distance, comparison.delta);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`compare`] searches for a [proof] and a [`Witness`]. The δ that it reports comes from
//! [`check()`], which does no search and accounts for every rounding. The tools underneath are
//! public too: [polynomials](poly), [sums of squares](sos) and a [semidefinite solver](sdp).
//! [`function`] does the same for polynomial systems, and [`dynes`] is the published procedure.

mod certificate;
pub mod chain;
mod check;
mod compare;
pub mod dynes;
mod error;
pub mod finite;
pub mod function;
mod interpreter;
mod model;
pub mod poly;
pub mod proof;
mod question;
pub mod sdp;
mod search;
pub mod sos;
mod triviality;
mod witness;

pub use certificate::{Certificate, ChainClaim, PairClaim, VerifiedBound};
pub use check::check;
pub use compare::{Comparison, Stop, compare};
pub use error::{Error, Flaw};
pub use interpreter::{
    MultiplierStart, check_first_order, check_interpreter, check_programmed, compare_first_order,
    compare_interpreter,
};
pub use proof::{Method, Proof};
pub use question::{ControllerMethod, Deployment, Observable, Precision, Question};
pub use witness::{Signal, Witness};
