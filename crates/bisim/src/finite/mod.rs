//! Exact and approximate bisimulation of finite systems, and finite abstractions of one neuron.
//!
//! ```
//! use bisim::finite::TransitionSystem;
//!
//! let clock = TransitionSystem::new(4, (0..4).map(|k| (k, ["tick", "tock"][k % 2], (k + 1) % 4)))?;
//! let partition = clock.bisimulation();
//! assert_eq!(partition.blocks(), [[0, 2], [1, 3]]);
//! println!("{}", clock.quotient(&partition)?.to_dot());
//! # Ok::<(), bisim::finite::Error>(())
//! ```

mod approximate;
mod bands;
mod blocks;
mod dot;
mod error;
mod fan;
mod neuron;
mod partition;
mod refine;
mod system;

pub use approximate::Distances;
pub use bands::Bands;
pub use error::Error;
pub use fan::{Fan, Patch, Zone};
pub use neuron::{Stretch, Suffixes, neuron_suffixes};
pub use partition::Partition;
pub use system::TransitionSystem;
