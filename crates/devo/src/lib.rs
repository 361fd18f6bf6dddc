//! Minimises any cost function without derivatives: by differential evolution, or by default with a
//! hybrid of L-SHADE and CMA-ES that needs no tuning.
//!
//! ```
//! let cost = |x: &[f64]| (x[0] - 1.0).powi(2) + x[1].abs();
//! let outcome = devo::minimise(cost, [(-5.0, 5.0); 2], 5_000)?;
//! assert!(outcome.cost < 1e-8);
//! # Ok::<(), devo::Error>(())
//! ```
//!
//! [`Search`] has every setting, a [`Cost`] takes a whole population at once, and an [`Optimiser`]
//! leaves the loop to you. A seed fixes the run, whatever the processor and the number of threads.

#[cfg(feature = "mpi")]
pub mod mpi;
#[cfg(feature = "network")]
pub mod network;

mod atomic_write;
mod autosave;
mod checkpoint;
mod cost;
mod differential;
#[cfg(feature = "mpi")]
mod distributed;
mod error;
mod hybrid;
mod lanes;
mod method;
mod optimiser;
mod outcome;
mod race;
mod random;
mod run;
mod score;
mod search;
mod settings;
mod space;
mod state;
mod stop_condition;
mod strategy;

pub use atomic_write::abandon_checkpoint_writes;
pub use cost::{Cost, CostError, Each, Parallel};
pub use error::{Error, SaveError};
pub use method::{Crossover, De, Lshade, Method, Mutation, Sampling, Update};
pub use optimiser::Optimiser;
pub use outcome::{Outcome, Progress, Refined, Stop};
pub use search::Search;
pub use stop_condition::StopCondition;

/// Minimises `cost` within `bounds`, a `(low, high)` for each coordinate, calling it at most
/// `evaluations` times.
pub fn minimise(
    cost: impl FnMut(&[f64]) -> f64,
    bounds: impl AsRef<[(f64, f64)]>,
    evaluations: u64,
) -> Result<Outcome, Error> {
    Search::new(bounds).evaluations(evaluations).minimise(cost)
}
