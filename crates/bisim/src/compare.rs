//! Closing in on the worst distance between two networks, from above and from below.

use std::fmt;

use ctrnn_core::{Deadline, Network};
use serde::{Deserialize, Serialize};

use crate::check::timeline::Timeline;
use crate::model::Pair;
use crate::proof::{Method, Proof};
use crate::search::Confined;
use crate::triviality::is_trivial;
use crate::witness::{Ceiling, Hunt, Race, Runner, Witness};
use crate::{Error, Question, check, search};

/// The answer to a [`Question`]: the worst distance lies between `witness.distance` and `delta`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// A proved upper bound on the distance, as the [checker](crate::check) computes it.
    pub delta: f64,
    /// Whether `delta` is no better than what the activation's range alone implies: that whole
    /// range for outputs, and the range of the total input for states.
    pub trivial: bool,
    /// The kind of argument that gave it.
    pub method: Method,
    /// Why the work stopped. δ is sound whatever the reason.
    pub stop: Stop,
    /// The trajectories found furthest apart.
    pub witness: Witness,
    /// Proved bounds over time, as `(time, bound)`. Each holds from its time until the next, and
    /// the last until the horizon. The largest is `delta`.
    pub envelope: Vec<(f64, f64)>,
    /// The evidence for `delta`.
    pub proof: Proof,
}

/// Why a comparison stopped. It prints as a clause, and serialises as its name in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stop {
    /// δ is within the tolerance of the witness.
    WithinTolerance,
    /// The next step would not fit in the budget or the work limit. A larger one may give a better answer.
    Budget,
    /// More work no longer lowers δ by enough to pay.
    Stalled,
    /// Only boxes apply: tubes take at most 400 neurons in both networks together, barriers
    /// fewer, and neither takes an interpreter without a reduced form.
    TooLarge,
}

impl Stop {
    /// What would bring δ nearer to the witness, as a clause.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::WithinTolerance => "a smaller tolerance",
            Self::Budget => {
                "a larger budget, narrower ranges of starts and inputs, or a shorter horizon"
            }
            Self::Stalled => "narrower ranges of starts and inputs, or a shorter horizon",
            Self::TooLarge => {
                "comparing smaller parts, or a closed-form multiplier in an interpreter"
            }
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::WithinTolerance => "the bound is within the tolerance of the witness",
            Self::Budget => "the next step would not fit in the budget",
            Self::Stalled => "more work no longer lowers the bound",
            Self::TooLarge => "the networks are too large to improve on the boxes",
        })
    }
}

/// Proves a bound δ on how far apart two networks can get, and finds trajectories that come close.
///
/// The networks may differ in anything, their size included. δ holds for the true activation
/// functions and the exact solutions, with every rounding accounted for.
///
/// ```
/// use bisim::Question;
/// use ctrnn_core::Network;
///
/// let (a, b) = (Network::new([[-15.0]])?, Network::new([[-16.0]])?);
/// let question = Question::new(-1.0..=1.0);
/// # let question = question.budget(std::time::Duration::MAX);
/// let comparison = bisim::compare(&a, &b, &question)?;
/// assert!(0.0657 < comparison.witness.distance && comparison.delta < 0.07);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare(a: &Network, b: &Network, question: &Question) -> Result<Comparison, Error> {
    let deadline = Deadline::after(question.budget);
    compare_pair(&Pair::new(a, b, question)?, [a, b], b.neurons(), question, deadline)
}

/// `started_b` of B's neurons take their start from the question.
pub(crate) fn compare_pair(
    pair: &Pair,
    runners: [&dyn Runner; 2],
    started_b: usize,
    question: &Question,
    deadline: Deadline,
) -> Result<Comparison, Error> {
    let confined = search::confine(pair, deadline.share(0.3))?;
    let race = Race::new(pair, runners, started_b);
    let ceiling = Ceiling::new(confined.delta, &confined.region);
    let mut hunt = Hunt::new(&race, ceiling, question, deadline.share(0.3));

    let mut proof = confined.proof.clone();
    let mut stop = Stop::TooLarge;
    if started_b == pair.b.len() {
        (proof.refinement, stop) = search::tighten(pair, &confined, &mut hunt, question, deadline);
    } else {
        // An interpreter's weights magnify every error, and it is stiff.
        hunt.deepen(deadline.share(0.5));
    }
    let timeline = match proof.refinement {
        None => Timeline::constant(confined.delta),
        Some(_) => check::timeline(pair, &proof)?,
    };
    conclude(pair, proof, timeline, &confined, hunt, stop)
}

/// `timeline` is the checker's, and `stop` is why the search for the proof ended.
pub(crate) fn conclude(
    pair: &Pair,
    proof: Proof,
    timeline: Timeline,
    confined: &Confined,
    hunt: Hunt,
    stop: Stop,
) -> Result<Comparison, Error> {
    let delta = timeline.most();
    let stop = match stop {
        _ if delta <= hunt.goal() => Stop::WithinTolerance,
        _ if !(hunt.finished && confined.finished) => Stop::Budget,
        Stop::WithinTolerance => Stop::Stalled,
        _ => stop,
    };
    // Where δ is exact, integration error can put the witness a hair above it. More is a fault.
    let witness = hunt.witness;
    if witness.distance > delta + Ceiling::new(delta, &confined.region).slack {
        return Err(Error::Contradiction { delta, distance: witness.distance });
    }
    let (trivial, method, envelope) = (is_trivial(pair, delta), proof.method(), timeline.0);
    Ok(Comparison { delta, trivial, method, stop, witness, envelope, proof })
}
