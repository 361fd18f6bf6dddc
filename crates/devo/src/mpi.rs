//! The `mpi` crate, with an [`initialize`] that allows threads.

pub use ::mpi::*;

/// Initialises MPI with [`Threading::Funneled`]: the process may have other threads, such as rayon's,
/// while the calling thread makes every MPI call. The `mpi` crate's own `initialize` requests
/// [`Threading::Single`], which forbids them.
///
/// Returns `None` if MPI is already initialised, or if the library does not support that level.
pub fn initialize() -> Option<environment::Universe> {
    let (universe, provided) = initialize_with_threading(Threading::Funneled)?;
    (provided >= Threading::Funneled).then_some(universe)
}
