//! The choices that fix a tube. The checker computes the sets themselves.

use serde::{Deserialize, Serialize};

/// Sets that hold every trajectory, from the starts until the horizon or a trap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tube {
    /// How many of the errors' generators the zonotope may hold. The rest go into ellipsoids.
    pub generators: usize,
    /// The start set, cut up. Its starts are A's, then those that B picks for itself.
    pub parts: Vec<Part<Leg>>,
    /// The boxes in which legs end.
    pub traps: Vec<Trap>,
}

/// What is done with a box of starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Part<T> {
    /// It is halved along this start. The parts of the lower half follow, then those of the upper.
    Halves(usize),
    /// It is followed as a whole.
    Whole(T),
}

/// How one box of starts is followed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leg {
    /// How long each step lasts.
    pub steps: Vec<f64>,
    /// The trap that holds the last set. Without one, the steps must reach the horizon.
    pub trap: Option<usize>,
}

/// A box from which the distance is bounded for ever after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trap {
    /// On A's states, and on A's minus B's for each of B's neurons. A trap without steps also bounds
    /// B's states of the shared neurons.
    pub bounds: Vec<[f64; 2]>,
    /// Steps that take the whole box back into it. Without any, the flow must point inwards on
    /// every face.
    pub steps: Vec<f64>,
}
