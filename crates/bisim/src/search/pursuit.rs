//! The witness's side of the gap, which follows the proof's leads.

use ctrnn_core::Deadline;

use super::Gap;
use crate::witness::{Hunt, Lead};

/// After so many rounds of tubes, the fault may be the witness's.
const PATIENCE: usize = 24;

pub(crate) struct Pursuit<'a, 'b> {
    pub hunt: &'a mut Hunt<'b>,
    /// The least bound of the other methods.
    pub delta: f64,
    margin: f64,
    deadline: Deadline,
    rounds: usize,
}

impl<'a, 'b> Pursuit<'a, 'b> {
    /// The goals leave room for a `margin` that the checker adds to each bound.
    pub fn new(hunt: &'a mut Hunt<'b>, delta: f64, margin: f64, deadline: Deadline) -> Self {
        Self { hunt, delta, margin, deadline, rounds: 0 }
    }

    pub fn gap(&self) -> Gap {
        let goal = (self.hunt.goal() - self.margin).max(0.0);
        Gap { witnessed: self.hunt.witness.distance, goal, delta: self.delta }
    }

    /// Takes the starts that a round of tubes could not rule out.
    pub fn follow(&mut self, lead: Lead) {
        self.rounds += 1;
        // A lead costs as much as a round of small tubes does.
        if self.rounds < 3 || self.rounds.is_multiple_of(4) {
            self.hunt.follow(lead, self.deadline);
        }
        if self.rounds >= PATIENCE {
            self.hunt.deepen(self.deadline.share(0.15));
        }
    }
}
