//! The search for proofs. Nothing here has to be right for δ to be: the checker has the last word.

mod barrier;
mod boxes;
mod faces;
mod follower;
mod ladder;
mod lmi;
mod node;
mod pursuit;
mod schedule;
mod splitting;
mod tube;

pub(crate) use boxes::{Confined, confine};
pub(crate) use follower::{Attempt, Follower};
pub(crate) use pursuit::Pursuit;
pub(crate) use schedule::tighten;
pub(crate) use splitting::Splitting;

/// The gap between the witness and δ, which a search is to close.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub witnessed: f64,
    /// A δ that is good enough.
    pub goal: f64,
    pub delta: f64,
}
