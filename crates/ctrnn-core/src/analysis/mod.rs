//! What a network does in the long run: its equilibria, bifurcations, cycles and chaos.
//!
//! ```
//! use ctrnn_core::{Network, analysis::Analysis};
//!
//! let network = Network::builder([[6.5, 1.0], [1.0, 6.5]]).bias([-3.75, -3.75]).build()?;
//! let found = Analysis::new(&network).equilibria()?;
//! assert!(found.complete);
//! assert_eq!((found.equilibria.len(), found.stable().count()), (9, 4));
//! # Ok::<(), ctrnn_core::Error>(())
//! ```

mod affordable;
mod continuation;
mod contours;
mod equilibria;
mod field;
mod linear;
mod one_neuron;
mod orbits;
mod parameter;
mod path;
mod portrait;
mod stability;
mod surface;

use std::time::Duration;

pub use continuation::{Bifurcation, BifurcationKind, Branch, BranchPoint, Diagram};
pub use contours::contours;
pub use equilibria::{Equilibria, Equilibrium};
use field::Field;
pub use one_neuron::{Fold, OneNeuron};
pub use orbits::{Cycle, Cycles, Lyapunov};
pub use portrait::Portrait;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
pub use stability::{Eigenvalue, Signature, Stability};
pub use surface::{Surface, SurfacePoint, Sweep};

pub use crate::Parameter;
use crate::{Deadline, Error, Network, Place};

/// A network with its inputs held, and the questions that can be asked of it.
///
/// ```
/// use ctrnn_core::{Network, analysis::Analysis};
///
/// let network = Network::builder([[8.0]]).input_weights([[1.0]]).build()?;
/// let bistable = Analysis::new(&network).inputs([-4.0]).equilibria()?;
/// assert_eq!(bistable.stable().count(), 2);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Analysis<'a> {
    network: &'a Network,
    inputs: Option<Vec<f64>>,
    start: Option<Vec<f64>>,
    time: Option<f64>,
    budget: Duration,
    seed: u64,
}

impl<'a> Analysis<'a> {
    /// With inputs of 0, and a budget of 10 seconds.
    pub fn new(network: &'a Network) -> Self {
        Self {
            network,
            inputs: None,
            start: None,
            time: None,
            budget: Duration::from_secs(10),
            seed: 0,
        }
    }

    /// The constant inputs.
    pub fn inputs(self, inputs: impl IntoIterator<Item = f64>) -> Self {
        Self { inputs: Some(inputs.into_iter().collect()), ..self }
    }

    /// The time that each question may take; `Duration::MAX` for no limit. When it runs out, the
    /// answer holds what was found, and is not `finished`.
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// The seed of the random starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Where the orbit starts, for cycles and Lyapunov exponents. By default starts are random.
    pub fn start(self, state: impl IntoIterator<Item = f64>) -> Self {
        Self { start: Some(state.into_iter().collect()), ..self }
    }

    /// How long an orbit is followed. By default it is 3,000 times the largest time constant in
    /// the search for a cycle, and 10,000 times for Lyapunov exponents.
    pub fn time(self, time: f64) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Checks the settings, and starts the clock.
    fn begin(&self) -> Result<(Field, Deadline), Error> {
        let deadline = Deadline::after(self.budget);
        self.time.map_or(Ok(()), |time| Place::Field("time").check_positive(time))?;
        if let Some(start) = &self.start {
            crate::error::check_vector("state", start, self.network.neurons())?;
        }
        let inputs = self.inputs.clone().unwrap_or_else(|| vec![0.0; self.network.inputs()]);
        Ok((Field::new(self.network, inputs)?, deadline))
    }

    fn random(&self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.seed)
    }
}
