//! A network against its interpreter on the ideal first-order multiplier.

use std::ops::RangeInclusive;

use ctrnn_core::{Deadline, Network};
use dma::{FirstOrder, Slot};

use super::schedule;
use super::summed::Summed;
use crate::check::interpreter::{first_order, timeline};
use crate::{Comparison, Error, Proof, Question};

/// Where the states of first-order multipliers start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MultiplierStart {
    /// At their products.
    Steady,
    /// Each anywhere in this range, as in Donnarumma's thesis.
    Within(RangeInclusive<f64>),
}

impl MultiplierStart {
    fn range(&self) -> Option<RangeInclusive<f64>> {
        if let Self::Within(range) = self { Some(range.clone()) } else { None }
    }
}

/// Like [`compare_interpreter`](crate::compare_interpreter), for an interpreter whose only error is
/// its lag. Unless the multipliers start steady, the witness's `start_b` includes their states.
///
/// ```
/// use bisim::{MultiplierStart, Question};
///
/// let target = ctrnn_core::Network::new([[5.0]])?;
/// let ideal = dma::Compiler::new(0.0..=10.0).first_order(&target)?;
/// let (start, question) = (MultiplierStart::Steady, Question::new(-1.0..=1.0).tolerance(0.5));
/// # let question = question.budget(std::time::Duration::MAX);
/// assert!(bisim::compare_first_order(&target, &ideal, &start, &question)?.delta < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare_first_order(
    target: &Network,
    interpreter: &FirstOrder,
    start: &MultiplierStart,
    question: &Question,
) -> Result<Comparison, Error> {
    let deadline = Deadline::after(question.budget);
    let reduced = first_order(target, interpreter, start.range(), question)?;
    let summed = Summed::new(target, &reduced);
    let mut comparison = schedule::compare(&reduced, [target, &summed], question, deadline)?;
    if let Some(range) = start.range() {
        let start_b = &mut comparison.witness.start_b;
        let sums = start_b.split_off(target.neurons());
        let shares = interpreter.slots().iter().filter_map(|&slot| match slot {
            Slot::Weight(into, _) | Slot::InputWeight(into, _) => {
                Some(sums[into] / reduced.rows[into].lagged.len() as f64)
            }
            Slot::Drive(_) => None,
        });
        start_b.extend(shares.map(|share| share.clamp(*range.start(), *range.end())));
    }
    Ok(comparison)
}

/// Like [`check`](crate::check()), for a proof from [`compare_first_order`].
pub fn check_first_order(
    target: &Network,
    interpreter: &FirstOrder,
    start: &MultiplierStart,
    question: &Question,
    proof: &Proof,
) -> Result<f64, Error> {
    let reduced = first_order(target, interpreter, start.range(), question)?;
    Ok(timeline(&reduced, question, proof)?.most())
}
