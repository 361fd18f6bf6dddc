//! The checker: from two networks, a question and a proof to the δ that the proof supports.
//!
//! It does no search and never calls the solver. It trusts `poly`, `model` and the interval
//! arithmetic of `ctrnn_core`, and nothing else in this crate.

pub(crate) mod barrier;
pub(crate) mod boxes;
pub(crate) mod chain;
pub(crate) mod chart;
pub(crate) mod contraction;
pub(crate) mod definite;
pub(crate) mod enclosure;
pub(crate) mod envelope;
pub(crate) mod equations;
pub(crate) mod extent;
pub(crate) mod field;
pub(crate) mod interpreter;
pub(crate) mod joint;
pub(crate) mod lmi;
pub(crate) mod matrix;
pub(crate) mod nonnegative;
pub(crate) mod parts;
pub(crate) mod system;
pub(crate) mod timeline;
pub(crate) mod tube;

use ctrnn_core::Network;

use crate::model::Pair;
use crate::proof::{Proof, Refinement};
use crate::{Error, Question, VerifiedBound};
use timeline::Timeline;

/// The bound that a proof supports, recomputed from the networks with every rounding accounted
/// for. Whatever the proof holds, a δ that comes back is true of these networks and this question.
///
/// A damaged proof, or one made for other networks, is [rejected](Error::Rejected) or gives a
/// larger δ. So compare the result with the δ that was claimed.
///
/// ```
/// use ctrnn_core::Network;
///
/// let (a, b) = (Network::new([[-15.0]])?, Network::new([[-16.0]])?);
/// let question = bisim::Question::new(-1.0..=1.0);
/// # let question = question.budget(std::time::Duration::MAX);
/// let comparison = bisim::compare(&a, &b, &question)?;
/// assert_eq!(bisim::check(&a, &b, &question, &comparison.proof)?, comparison.delta);
/// assert!(bisim::check(&a, &Network::new([[-20.0]])?, &question, &comparison.proof).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(a: &Network, b: &Network, question: &Question, proof: &Proof) -> Result<f64, Error> {
    delta(&Pair::new(a, b, question)?, proof)
}

pub(crate) fn verify(pair: &Pair, proof: &Proof) -> Result<VerifiedBound, Error> {
    Ok(VerifiedBound::new(pair, delta(pair, proof)?))
}

pub(crate) fn delta(pair: &Pair, proof: &Proof) -> Result<f64, Error> {
    Ok(timeline(pair, proof)?.most())
}

/// The bounds that a proof supports at each time.
pub(crate) fn timeline(pair: &Pair, proof: &Proof) -> Result<Timeline, Error> {
    let region = boxes::confine(pair, &proof.boxes)?;
    let mut delta = region.distance(pair, proof.boxes.cells);
    if proof.boxes.contracting {
        delta = delta.min(contraction::distance(pair, &region, proof.boxes.cells)?);
    }
    let refined = match &proof.refinement {
        None => Timeline::constant(delta),
        Some(Refinement::Sos(barrier)) => {
            Timeline::constant(barrier::distance(pair, &region, barrier)?)
        }
        Some(Refinement::Lmi(quadratic)) => {
            Timeline::constant(lmi::distance(pair, &region, quadratic)?)
        }
        Some(Refinement::Tube(tube)) => tube::timeline(pair, &region, tube, proof.boxes.cells)?,
    };
    let timeline = refined.map(|bound| pair.as_observed(bound.min(delta)));
    if timeline.most().is_finite() { Ok(timeline) } else { Err(Error::Overflow) }
}
