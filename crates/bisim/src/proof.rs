//! Proofs as plain data. Nothing here is trusted: [`check`](crate::check) derives δ from it anew.

mod tube;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::poly::Polynomial;
use crate::sos::Multipliers;
pub use tube::{Leg, Part, Trap, Tube};

/// The evidence for a bound. It holds no δ: the checker computes the one that it supports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    /// Boxes that confine the trajectories. They give a bound by themselves.
    pub boxes: Boxes,
    /// A sharper argument within the last of those boxes.
    pub refinement: Option<Refinement>,
    /// For an interpreter in its reduced form. The rest of the proof is then about the target with
    /// small unknown drives, in place of network B.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reduction: Option<Reduction>,
}

impl Proof {
    /// The method that gives this proof's bound.
    pub fn method(&self) -> Method {
        if self.reduction.as_ref().is_some_and(|reduction| !reduction.parts.is_empty()) {
            return Method::IntervalTube;
        }
        match &self.refinement {
            None => Method::Box,
            Some(Refinement::Sos(_)) => Method::Sos,
            Some(Refinement::Lmi(_)) => Method::Lmi,
            Some(Refinement::Tube(tube)) if tube.generators == 0 => Method::Ellipsoid,
            Some(Refinement::Tube(_)) => Method::Zonotope,
        }
    }
}

/// The kind of argument behind a bound. It prints and serialises as its name in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Interval bounds on the states and on their differences.
    Box,
    /// A polynomial barrier, shown to be one by sums of squares.
    Sos,
    /// A quadratic barrier, shown to be one by linear matrix inequalities.
    Lmi,
    /// Intervals stepped through time, around a network and its interpreter.
    IntervalTube,
    /// A zonotope that is carried along the flow.
    Zonotope,
    /// The same, with the errors gathered in ellipsoids.
    Ellipsoid,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Box => "box",
            Self::Sos => "sos",
            Self::Lmi => "lmi",
            Self::IntervalTube => "interval-tube",
            Self::Zonotope => "zonotope",
            Self::Ellipsoid => "ellipsoid",
        })
    }
}

/// Nested boxes around the trajectories.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boxes {
    /// Each stage contains the one before, and lasts longer.
    pub stages: Vec<Stage>,
    /// Into how many pieces each neuron's range is cut to bound the differences' speed.
    pub cells: usize,
    /// Whether the checker should also bound the differences by the contraction of network B.
    pub contracting: bool,
}

/// Lower and upper bounds, one pair a neuron, that hold from time 0 until some time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// When the bounds expire; never, if absent.
    pub until: Option<f64>,
    /// Bounds on the states of network A.
    pub a: Vec<[f64; 2]>,
    /// Bounds on the states of network B.
    pub b: Vec<[f64; 2]>,
    /// Bounds on A's state minus B's, for the neurons that both have.
    pub difference: Vec<[f64; 2]>,
}

/// An argument that improves on the boxes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Refinement {
    /// A polynomial barrier.
    Sos(Box<Barrier>),
    /// A quadratic barrier.
    Lmi(Quadratic),
    /// Sets that are carried along the flow.
    Tube(Tube),
}

/// A quadratic V that is above the squared distance, and falls wherever it is too high.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quadratic {
    /// The unit in which V measures distance.
    pub unit: f64,
    /// The rate α at which V falls towards its level.
    pub rate: f64,
    /// V's level, its coefficients, and then a multiplier for each constraint of each inequality.
    pub values: Vec<f64>,
}

/// A polynomial V that is above the squared distance, and falls wherever it is too high.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barrier {
    /// How the networks are turned into polynomials.
    pub frame: Frame,
    /// V, in coordinates scaled to [−1, 1].
    pub function: Polynomial,
    /// The rate α at which V falls towards its level.
    pub rate: f64,
    /// Show that V is above the squared distance.
    pub above_distance: Multipliers,
    /// Show that V is below its level at the starts.
    pub at_start: Multipliers,
    /// Show that V falls above its level.
    pub decrease: Multipliers,
    /// One for each input, and for each coordinate whose speed the polynomials miss.
    pub allowances: Vec<Allowance>,
}

/// The choices that fix the polynomial model in which a [`Barrier`] lives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    /// The degree of the polynomials that enclose the activation.
    pub degree: u32,
    /// The unit in which V measures distance.
    pub unit: f64,
    /// A bound on the distance between states, assumed until δ comes out below it.
    pub assumed: Option<f64>,
}

/// A polynomial L above the rate at which one disturbance can change V, either way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Allowance {
    /// L.
    pub bound: Polynomial,
    /// Show that L minus the rate is not negative.
    pub above: Multipliers,
    /// Show that L plus the rate is not negative.
    pub below: Multipliers,
}

/// The arguments that only an interpreter's reduced form allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reduction {
    /// Whether the checker should bound the distance by the target's contraction.
    pub contracting: bool,
    /// The start set, cut up for interval tubes; or nothing.
    pub parts: Vec<Part<Stride>>,
}

/// How an interval tube follows one box of starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stride {
    /// About how far a sigmoid's argument moves in a step: above 0, and at most 1.
    pub pace: f64,
    /// How many steps come before the one that lasts until the horizon.
    pub steps: u32,
}
