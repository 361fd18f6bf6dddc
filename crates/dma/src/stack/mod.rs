//! Stack machines as saturated-linear networks, after Siegelmann and Sontag.
//!
//! ```
//! use dma::stack::{Machine, Rational};
//!
//! let compiled = Machine::copy().compile()?;
//! let mut run = compiled.start::<Rational>(&[vec![false, false, true], vec![]])?;
//! assert_eq!(run.finish(100)?, 7);
//! assert_eq!(run.configuration().stacks[1], [true, false, false]);
//! assert_eq!(run.codes()[1].to_string(), "53/64");
//! # Ok::<(), dma::Error>(())
//! ```

mod compiled;
mod file;
mod machine;
mod number;
mod run;

pub use compiled::Compiled;
pub use machine::{Action, Configuration, Machine};
pub use number::{Number, Rational, encode};
pub use run::Run;
