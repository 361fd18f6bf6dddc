//! Proved bisimulation functions for polynomial systems of your own, with or without inputs.
//!
//! ```
//! use bisim::function::{self, PolynomialSystem, Search};
//! use bisim::poly::Polynomial;
//!
//! let [y, x] = &Polynomial::variables();
//! let a = PolynomialSystem::new([3.0 * x - y, -x]).output([y]);
//! let b = PolynomialSystem::new([-y]);
//! let found = function::find(&a, &b, &Search::default())?;
//! assert!(1.1036 < found.delta() && found.delta() < 1.115); // The truth is 3/e.
//! # Ok::<(), function::Error>(())
//! ```

mod bisimulation;
pub(crate) mod conditions;
mod error;
mod proof;
mod search;
mod survey;
mod system;

use std::time::Duration;

pub use bisimulation::Bisimulation;
pub use error::Error;
pub use proof::{Coordinate, Envelope, Proof};
pub use system::{Inputs, PolynomialSystem, Starts};

use crate::check::joint::Couple;

/// Which runs of two systems to compare, and how hard to try.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// Which pairs of starts count.
    pub starts: Starts,
    /// Which pairs of input signals count.
    pub inputs: Inputs,
    /// The degree rises from 2 up to this one, at most 20; by default 16.
    pub max_degree: u32,
    /// Work stops once δ is within this fraction of a simulated distance; by default 0.01.
    pub tolerance: f64,
    /// Work stops after this long; by default 30 s.
    pub budget: Duration,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            starts: Starts::Matched,
            inputs: Inputs::Matched,
            max_degree: 16,
            tolerance: 0.01,
            budget: Duration::from_secs(30),
        }
    }
}

/// A bisimulation function, and with it a proved bound on the distance between the outputs for all
/// time. The states must stay bounded, which is proved too.
pub fn find(
    a: &PolynomialSystem,
    b: &PolynomialSystem,
    search: &Search,
) -> Result<Bisimulation, Error> {
    Error::unless((2..=20).contains(&search.max_degree), "max_degree", "from 2 to 20")?;
    Error::unless(search.tolerance >= 0.0, "tolerance", "at least 0")?;
    search::run(&Couple::new([a, b], search.starts, search.inputs)?, search)
}

/// The function that a proof supports, recomputed from the systems with every rounding accounted
/// for. It does no search. A proof made for other systems is rejected, or gives a larger δ.
pub fn check(
    a: &PolynomialSystem,
    b: &PolynomialSystem,
    search: &Search,
    proof: &Proof,
) -> Result<Bisimulation, Error> {
    Ok(Bisimulation::checked(&Couple::new([a, b], search.starts, search.inputs)?, proof.clone())?)
}
