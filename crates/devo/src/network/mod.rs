//! Evolving continuous-time recurrent neural networks. A [`Genome`] says which numbers of a network
//! vary, and [`Trials`] turn it into a cost that runs whole populations on SIMD lanes.
//! A [`Fit`] finds a network that repeats recorded trajectories.
//!
//! ```
//! use ctrnn_core::Simulation;
//! use devo::network::{Genome, Trials};
//!
//! let genome = Genome::fully_connected(2, 0).build()?;
//! let run = Simulation::new(10.0).step(0.1);
//! let cost = Trials::new(&genome, &run).score_ends(|_, end| (end.output[0] - 0.25).abs())?;
//! let outcome = devo::Search::new(genome.bounds()).evaluations(5_000).run(cost)?;
//! assert!((run.run(&genome.network(&outcome.best)?)?.output[0] - 0.25).abs() < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod fingerprint;
mod fit;
mod fitness;
mod genome;
#[cfg(feature = "programs")]
mod program;
mod symmetry;
mod ties;
mod trials;

pub use builder::GenomeBuilder;
pub use fit::{Fit, Fitted};
pub use fitness::Fitness;
pub use genome::Genome;
#[cfg(feature = "programs")]
pub use program::Programs;
pub use symmetry::Symmetry;
pub use trials::Trials;
