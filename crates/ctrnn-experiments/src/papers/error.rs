//! Why an experiment has no report.

/// Why an experiment could not be run. A figure that disagrees is no error: its row says so.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no experiment of this name.
    #[error("there is no experiment named {0:?}")]
    Unknown(String),
    /// A run or an analysis failed.
    #[error(transparent)]
    Simulation(#[from] ctrnn_core::Error),
    /// An interpreter or a stack machine did.
    #[error(transparent)]
    Compilation(#[from] dma::Error),
    /// A task did.
    #[error(transparent)]
    Task(#[from] crate::Error),
    /// A comparison did.
    #[error(transparent)]
    Proof(#[from] bisim::Error),
    /// The search for a bisimulation function did.
    #[error(transparent)]
    Function(#[from] bisim::function::Error),
    /// A finite abstraction did.
    #[error(transparent)]
    Finite(#[from] bisim::finite::Error),
}
