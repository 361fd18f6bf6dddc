//! Bounds across a feed-forward chain of networks, each of which has a stand-in.
//!
//! The parts' bounds cannot just be added, since a part can magnify the error that it is fed. So
//! each part's gain is proved too.
//!
//! ```
//! use bisim::Question;
//! use bisim::chain::{self, Link};
//! use ctrnn_core::Network;
//!
//! let question = Question::new(0.0..=0.0).tolerance(0.5);
//! let (a, b) = (Network::new([[1.0]])?, Network::new([[1.1]])?);
//! let motor = Network::builder([[0.0]]).input_weights([[8.0]]).build()?;
//! let links = [Link::new(a, b, question.clone()), Link::new(motor.clone(), motor, question)];
//! let found = chain::compare(&links)?;
//! assert!(found.links[1].gain >= Some(8.0) && found.delta >= 8.0 * found.links[0].delta);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use ctrnn_core::Network;
use serde::{Deserialize, Serialize};

use crate::check::chain::follow;
use crate::{Error, Flaw, Proof, Question, VerifiedBound};

/// One part of chain A, its stand-in in chain B, and what is asked of them.
///
/// The outputs of its observed neurons feed the first inputs of the next link, in order. The
/// question's `inputs` and `input_error` are about the inputs after those that are fed. `inputs` is
/// required if there are any. The last link's `on` and `horizon` are those of the whole chain. No link can be stepped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Link {
    /// The part of chain A.
    #[serde(rename = "network_a")]
    pub a: Network,
    /// The part of chain B.
    #[serde(rename = "network_b")]
    pub b: Network,
    /// Its starts, its observed neurons, and the budget for this link.
    pub question: Question,
}

impl Link {
    /// A part, its stand-in, and the question about them.
    pub fn new(a: Network, b: Network, question: Question) -> Self {
        Self { a, b, question }
    }
}

/// What is proved of a link: `delta` is at most `own` + `gain` × the `delta` of the link before.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkBound {
    /// A bound on the distance if both networks were fed alike.
    pub own: f64,
    /// By how much A can magnify an error of the size that it is fed; absent if that is 0.
    pub gain: Option<f64>,
    /// A bound on the distance between its observed neurons in the two chains.
    pub delta: f64,
    /// See [`Comparison::trivial`](crate::Comparison::trivial).
    pub trivial: bool,
}

/// The evidence for a [`LinkBound`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkProof {
    /// About A and B on one signal.
    pub own: Proof,
    /// About A on two signals.
    pub gain: Option<Proof>,
}

/// The answer for a chain.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChainBound {
    /// A proved bound on the distance between the observed neurons of the last link.
    pub delta: f64,
    /// See [`Comparison::trivial`](crate::Comparison::trivial).
    pub trivial: bool,
    /// How it builds up, link after link.
    pub links: Vec<LinkBound>,
    /// The evidence, link after link.
    pub proofs: Vec<LinkProof>,
}

/// Proves how far apart the ends of two chains of up to 32 links can get.
pub fn compare(links: &[Link]) -> Result<ChainBound, Error> {
    let (links, proofs) = follow(links, |index, questions| {
        let Link { a, b, question } = &links[index];
        let budget = question.budget / (1 + u32::from(questions.gain.is_some()));
        let prove = |b, question: &Question| {
            crate::compare(a, b, &question.clone().budget(budget)).map(|found| found.proof)
        };
        let gain = questions.gain.as_ref().map(|question| prove(a, question)).transpose()?;
        Ok(LinkProof { own: prove(b, &questions.own)?, gain })
    })?;
    let VerifiedBound { delta, trivial } = get_final_bound(&links);
    Ok(ChainBound { delta, trivial, links, proofs })
}

/// Like [`check`](crate::check()), for the proofs from [`compare`].
pub fn check(links: &[Link], proofs: &[LinkProof]) -> Result<f64, Error> {
    Ok(verify(links, proofs)?.delta)
}

pub(crate) fn verify(links: &[Link], proofs: &[LinkProof]) -> Result<VerifiedBound, Error> {
    if proofs.len() != links.len() {
        return Err(Flaw::Malformed("the list of the links' proofs").into());
    }
    Ok(get_final_bound(&follow(links, |index, _| Ok(proofs[index].clone()))?.0))
}

fn get_final_bound(links: &[LinkBound]) -> VerifiedBound {
    let (delta, trivial) =
        links.last().map_or((f64::INFINITY, true), |link| (link.delta, link.trivial));
    VerifiedBound { delta, trivial }
}
