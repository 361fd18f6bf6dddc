//! A claim and its proof in one file, which anyone can check.

mod file;
mod statement;

use ctrnn_core::Network;
use dma::Interpreter;
use serde::{Deserialize, Serialize};

use crate::chain::{self, ChainBound, Link, LinkProof};
use crate::check::interpreter::Interpreted;
use crate::model::Pair;
use crate::triviality::is_trivial;
use crate::{Comparison, Error, Flaw, Proof, Question, check};

/// Networks, a question, a claimed δ and its proof: all that is needed to check the claim.
///
/// ```
/// use bisim::{Certificate, Question};
/// use ctrnn_core::Network;
///
/// let (a, b) = (Network::new([[-1.0]])?, Network::new([[-1.1]])?);
/// let question = Question::new(-1.0..=1.0).tolerance(1.0);
/// let found = bisim::compare(&a, &b, &question)?;
/// let text = Certificate::new(&a, &b, &question, &found).to_json()?;
/// assert_eq!(Certificate::from_json(&text)?.check()?, found.delta);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Certificate {
    /// About two networks, or a network and an interpreter.
    Pair(Box<PairClaim>),
    /// About two feed-forward chains.
    Chain(ChainClaim),
}

/// The claim that two networks stay within `delta`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PairClaim {
    /// The claimed bound.
    pub delta: f64,
    /// What it bounds.
    pub question: Question,
    /// Network A.
    pub network_a: Network,
    /// Network B; for an interpreter, its plain network.
    pub network_b: Network,
    /// What an interpreter has on its inputs after the data. It is never empty. With one,
    /// B's hidden neurons start steady, whatever the question says of starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Vec<f64>>,
    /// The evidence.
    pub proof: Proof,
}

impl PairClaim {
    /// An empty one looks like none, but would change where B's neurons start.
    fn checked_program(&self) -> Result<Option<&[f64]>, Error> {
        match self.program.as_deref() {
            Some([]) => Err(Error::EmptyProgram),
            program => Ok(program),
        }
    }

    fn verify(&self) -> Result<VerifiedBound, Error> {
        let Self { network_a: a, network_b: b, proof, .. } = self;
        let program = self.checked_program()?;
        let input_count = if program.is_some() { a.inputs() } else { a.inputs().max(b.inputs()) };
        let mut question = self.question.clone();
        apply_stored_input_default(&mut question, input_count);
        match program {
            Some(program) => Interpreted::new(a, b, program, &question)?.verify(proof),
            None => check::verify(&Pair::new(a, b, &question)?, proof),
        }
    }
}

/// The claim that the ends of two chains stay within `delta`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ChainClaim {
    /// The claimed bound.
    pub delta: f64,
    /// The parts, upstream first.
    pub links: Vec<Link>,
    /// The evidence for each.
    pub proofs: Vec<LinkProof>,
}

impl ChainClaim {
    fn verify(&self) -> Result<VerifiedBound, Error> {
        let (mut links, mut fed_count) = (self.links.clone(), 0);
        for Link { a, b, question } in &mut links {
            let external_count = a.inputs().max(b.inputs()).saturating_sub(fed_count);
            apply_stored_input_default(question, external_count);
            fed_count = question.observe.as_ref().map_or(a.neurons().min(b.neurons()), Vec::len);
        }
        chain::verify(&links, &self.proofs)
    }
}

/// In a certificate, an empty list of input ranges means that the inputs are 0, and its statement
/// says so. Everywhere else it is [`Error::MissingInputRange`].
fn apply_stored_input_default(question: &mut Question, input_count: usize) {
    if question.inputs.is_empty() && input_count > 0 {
        question.inputs.push(0.0..=0.0);
    }
}

/// The result of [`Certificate::verify`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VerifiedBound {
    /// The δ that the proof supports.
    pub delta: f64,
    /// See [`Comparison::trivial`].
    pub trivial: bool,
}

impl VerifiedBound {
    pub(crate) fn new(pair: &Pair, delta: f64) -> Self {
        Self { delta, trivial: is_trivial(pair, delta) }
    }
}

impl Certificate {
    /// For an answer of [`compare`](crate::compare).
    pub fn new(a: &Network, b: &Network, question: &Question, found: &Comparison) -> Self {
        Self::of_pair([a, b], None, question, found)
    }

    /// For an answer of [`compare_interpreter`](crate::compare_interpreter).
    pub fn of_interpreter(
        target: &Network,
        interpreter: &Interpreter,
        question: &Question,
        found: &Comparison,
    ) -> Result<Self, Error> {
        let program = interpreter.encode(target)?.to_vec();
        Ok(Self::of_pair([target, interpreter.network()], Some(program), question, found))
    }

    /// For an answer of [`chain::compare`].
    pub fn of_chain(links: &[Link], found: &ChainBound) -> Self {
        let (links, proofs) = (links.to_vec(), found.proofs.clone());
        Self::Chain(ChainClaim { delta: found.delta, links, proofs })
    }

    fn of_pair(
        networks: [&Network; 2],
        program: Option<Vec<f64>>,
        question: &Question,
        found: &Comparison,
    ) -> Self {
        let [network_a, network_b] = networks.map(Network::clone);
        let (delta, question, proof) = (found.delta, question.clone(), found.proof.clone());
        Self::Pair(Box::new(PairClaim { delta, question, network_a, network_b, program, proof }))
    }

    /// The δ that is claimed, which says nothing until it is checked.
    pub fn claimed(&self) -> f64 {
        match self {
            Self::Pair(claim) => claim.delta,
            Self::Chain(claim) => claim.delta,
        }
    }

    /// The δ that the proof supports, if that is at most the claimed one. It does no search.
    pub fn check(&self) -> Result<f64, Error> {
        Ok(self.verify()?.delta)
    }

    /// Like [`check`](Self::check), and also tells whether that δ is trivial.
    pub fn verify(&self) -> Result<VerifiedBound, Error> {
        let bound = match self {
            Self::Chain(claim) => claim.verify()?,
            Self::Pair(claim) => claim.verify()?,
        };
        let (claimed, shown) = (self.claimed(), bound.delta);
        if shown <= claimed { Ok(bound) } else { Err(Flaw::Overclaimed { claimed, shown }.into()) }
    }
}
