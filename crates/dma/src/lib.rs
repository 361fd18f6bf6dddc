//! The dynamic multiplication architecture: compiles a network into an interpreter, a plain network
//! of fixed weights that behaves like any other of its shape when that one's weights arrive as
//! inputs.
//!
//! ```
//! use ctrnn_core::{Network, Simulation};
//!
//! let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
//! let interpreter = dma::Compiler::new(-5.0..=5.0).compile(&oscillator)?;
//! let program = interpreter.encode(&oscillator)?;
//!
//! let run = Simulation::new(10.0);
//! let (interpreted, direct) = (run.run(&interpreter.programmed(&program)?)?, run.run(&oscillator)?);
//! assert!((interpreted.state[0] - direct.state[0]).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | choose what is programmable, and how exactly | [`Compiler`], [`Multiplier`], [`Accuracy`] |
//! | turn networks into programs and back, and run them | [`Interpreter`], [`Programmed`] |
//! | change the program during a run | [`Interpreter::schedule`], [`Composition`] |
//! | store programs in a network, or let it reprogram itself | [`circuits`] |
//! | run a stack machine as a network | [`stack`] |

pub mod circuits;
pub mod stack;

mod accuracy;
mod anatomy;
mod checked;
mod compiler;
mod component;
mod composition;
mod controller;
mod error;
mod file;
mod first_order;
mod input_limits;
mod interpreter;
mod layout;
mod multiplier;
mod port;
mod programmed;
mod reduced;
mod row_inputs;
mod schedule;
mod slot;
mod substitution;
mod wiring;

pub use accuracy::{Accuracy, Fit};
pub use checked::CheckedNetwork;
pub use compiler::{Compiler, Precision};
pub use component::Component;
pub use composition::Composition;
pub use error::Error;
pub use first_order::FirstOrder;
pub use interpreter::Interpreter;
pub use multiplier::{Latching, Multiplier, Report};
pub use port::{Part, Port, Signal};
pub use programmed::Programmed;
pub use slot::Slot;
