//! The evidence for a bisimulation function, as plain data.

use serde::{Deserialize, Serialize};

use crate::poly::Polynomial;
use crate::sos::{Axis, Multipliers};

/// What [`check`](super::check) needs to rebuild a bisimulation function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// One for each state of A, then of B. The polynomials are in these variables z.
    pub coordinates: Vec<Coordinate>,
    /// These lie above each z² in turn, and so keep the states within the cube [−1, 1]ⁿ.
    pub confinement: Vec<Envelope>,
    /// The distance that counts as 1.
    pub unit: f64,
    /// Lies above the squared distance.
    pub distance: Envelope,
}

/// How a variable z stands for a state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Coordinate {
    /// The quantity is centre + radius·z.
    pub axis: Axis,
    /// Whether the quantity is A's state of the same index minus this state of B, not the state.
    pub is_difference: bool,
}

/// A polynomial V above some others on the cube, with V̇ ≤ rate·(floor − V) there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Envelope {
    /// V.
    pub function: Polynomial,
    /// Above 0.
    pub rate: f64,
    /// Why it is above each of the others.
    pub above: Vec<Multipliers>,
    /// Why it is low on each family of starts.
    pub at_starts: Vec<Multipliers>,
    /// Why V + V̇/rate is low, for every input.
    pub decrease: Multipliers,
}
