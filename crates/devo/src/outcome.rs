//! What a search reports, as it goes and at its end.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::SaveError;

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The best candidate.
    pub best: Vec<f64>,
    /// Its cost.
    pub cost: f64,
    /// By how much it breaks the constraints, in sum: 0, except inside
    /// [`Error::Infeasible`](crate::Error::Infeasible).
    pub violation: f64,
    /// How many candidates were evaluated, counting those before a checkpoint.
    pub evaluations: u64,
    /// Why the search ended.
    pub stop: Stop,
    /// The evaluations so far and the best cost, after each batch that found a better candidate.
    pub history: Vec<(u64, f64)>,
    /// Why the last checkpoint write failed, if it did. The file then lacks the latest state.
    pub checkpoint_error: Option<SaveError>,
}

/// The result of a local method that starts from a search's best candidate.
#[derive(Clone, Debug, PartialEq)]
pub struct Refined {
    /// The best candidate.
    pub best: Vec<f64>,
    /// Why the method stopped early, or `None` if it finished.
    pub stop: Option<Stop>,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stop {
    /// The evaluations were spent.
    Budget,
    /// A feasible candidate reached the target.
    Target,
    /// The population shrank to a point, and can find nothing new. The point need not be a minimum.
    Collapsed,
    /// Nothing better was found for as long as the patience allows.
    Stalled,
    /// The time ran out.
    TimeLimit,
    /// The stop flag was set, or the caller ended the search.
    Interrupted,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Budget => "the evaluations were spent",
            Self::Target => "the target was reached",
            Self::Collapsed => "the population shrank to a point",
            Self::Stalled => "the best cost stopped improving",
            Self::TimeLimit => "the time ran out",
            Self::Interrupted => "the search was interrupted",
        })
    }
}

/// The state of a search after a batch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// How many candidates have been evaluated.
    pub evaluations: u64,
    /// How many may be.
    pub budget: u64,
    /// The best candidate so far. Empty before the first batch.
    pub best: &'a [f64],
    /// Its cost.
    pub cost: f64,
    /// By how much it breaks the constraints.
    pub violation: f64,
    /// The costs of the latest batch.
    pub costs: &'a [f64],
    /// Why the last checkpoint write failed, if it did.
    pub checkpoint_error: Option<&'a SaveError>,
}

impl Progress<'_> {
    /// The mean of the latest batch's finite costs, if it has any.
    pub fn mean(&self) -> Option<f64> {
        let finite = || self.costs.iter().filter(|cost| cost.is_finite());
        let count = finite().count();
        (count > 0).then(|| finite().map(|cost| cost / count as f64).sum())
    }
}
