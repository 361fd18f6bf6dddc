//! Tasks to evolve networks for: robots, and the experiments of Donnarumma's thesis.
//!
//! ```
//! use ctrnn_experiments::{Cusp, Task, evolve};
//!
//! let evolved = evolve(&Cusp, Cusp.search().seed(1))?;
//! assert!((evolved.network.weights().get(0, 0) - 4.0).abs() < 1e-5);
//! # Ok::<(), ctrnn_experiments::Error>(())
//! ```

pub mod papers;
pub mod t_maze;

mod cusp;
mod error;
mod evolution;
mod fitting;
mod multiplier;
mod task;
mod walker;

pub use cusp::Cusp;
pub use error::Error;
pub use evolution::{Evolved, evolve, evolve_with};
pub use fitting::Fitting;
pub use multiplier::Multiplication;
pub use t_maze::TMaze;
pub use task::{Assessment, Goal, Task};
pub use walker::{Leg, Walker};
