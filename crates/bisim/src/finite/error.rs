//! What can be wrong with a finite system or its abstraction.

use ctrnn_core::counted;

/// Why a system, a partition or a request was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A transition, or the list of initial states, names a state that is not there.
    #[error("{what} {index} names state {state}, but the system has {}", counted(*states, "state", "states"))]
    NoSuchState {
        /// `"transition"` or `"initial state"`.
        what: &'static str,
        /// Its place in the list.
        index: usize,
        /// The state named.
        state: usize,
        /// How many there are.
        states: usize,
    },
    /// A list that has an entry for each state has another length.
    #[error(
        "the {what} has {}, but the system has {}",
        counted(*found, "entry", "entries"), counted(*states, "state", "states")
    )]
    Length {
        /// The list.
        what: &'static str,
        /// Its length.
        found: usize,
        /// How many states there are.
        states: usize,
    },
    /// The input, or the work that it needs, is past a limit.
    #[error("too many {what}: the limit is {limit}")]
    TooMany {
        /// What is counted.
        what: &'static str,
        /// How many are allowed.
        limit: usize,
    },
    /// A distance between two observations is negative or NaN.
    #[error("the distance between states {0} and {1} is negative or NaN")]
    Distance(usize, usize),
    /// This band is reversed, not finite, or not above the one before.
    #[error("band {0} must be finite, with its lower end first, and lie above the band before")]
    Band(usize),
    /// This hidden neuron may make a layer's output fall.
    #[error("the two weights of hidden neuron {0} must be finite, and not of opposite signs")]
    NotMonotone(usize),
    /// The discrete-time neuron is not as it must be.
    #[error("{0}")]
    Neuron(&'static str),
}

pub(super) fn at_most(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, limit }) }
}
