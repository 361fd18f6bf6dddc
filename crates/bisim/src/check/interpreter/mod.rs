//! Checks proofs about an interpreter, from its weights. `docs/prove-interpreters.md` has the
//! inequalities.

mod first_order;
mod flow;
pub(crate) mod parts;
mod read_out;
mod reduce;
mod reduced;
mod shifted;
mod tube;

use ctrnn_core::interval::Interval;
use ctrnn_core::{Network, Place};

pub(crate) use first_order::first_order;
pub(crate) use reduced::{Reduced, Row};
pub(crate) use shifted::Shift;
pub(crate) use tube::Tube;

use super::field::total_inputs;
use super::timeline::Timeline;
use crate::model::{Neuron, Pair, ranges};
use crate::{Error, Flaw, Proof, Question, VerifiedBound};

/// A target, and a network that has a program held on its last inputs.
pub(crate) struct Interpreted<'a> {
    target: &'a Network,
    question: &'a Question,
    neurons: Vec<Neuron>,
}

impl<'a> Interpreted<'a> {
    /// The program is added to the drives in intervals.
    pub fn new(
        target: &'a Network,
        network: &Network,
        program: &[f64],
        question: &'a Question,
    ) -> Result<Self, Error> {
        let (shown, data) = (target.neurons(), target.inputs());
        let fits = || {
            let (place, neurons) = (Place::Field("the interpreter"), network.neurons());
            place.check_length(neurons.min(shown), shown)?;
            let inputs = Place::Field("the target's inputs with the program");
            inputs.check_length(data + program.len(), network.inputs())?;
            let mut values = program.iter().enumerate();
            values.try_for_each(|(k, &value)| Place::Element("program", k).check_finite(value))
        };
        fits().map_err(dma::Error::from)?;
        let start = ranges("start", &question.start, shown)?;
        let mut neurons = Neuron::all(network, |i| *start.get(i).unwrap_or(&Interval::ENTIRE));
        for neuron in &mut neurons {
            for (input, weight) in neuron.input_weights.extract_if(.., |entry| entry.0 >= data) {
                neuron.drive += Interval::point(program[input - data]) * weight;
            }
        }
        Ok(Self { target, question, neurons })
    }

    pub fn reduced(&self) -> Result<Option<Reduced>, Error> {
        Ok(reduce::reduce(against_itself(self.target, self.question)?, &self.neurons))
    }

    /// The target against the interpreter as the plain network that it is.
    pub fn plain(&self) -> Result<Pair, Error> {
        let Pair { a, inputs, .. } = against_itself(self.target, self.question)?;
        let shown = a.len();
        let mut pair = Pair::from_neurons(a, self.neurons.clone(), inputs.len(), self.question)?;
        // A steady state equals its total input.
        let steady = total_inputs(&pair.b, &pair.inputs);
        pair.b.iter_mut().zip(steady).skip(shown).for_each(|(neuron, total)| neuron.start = total);
        Ok(pair)
    }

    pub fn verify(&self, proof: &Proof) -> Result<VerifiedBound, Error> {
        if proof.reduction.is_none() {
            return super::verify(&self.plain()?, proof);
        }
        let reduced = self.reduced()?.ok_or(Flaw::Irreducible)?;
        Ok(VerifiedBound::new(&reduced.pair, timeline(&reduced, self.question, proof)?.most()))
    }
}

fn against_itself(target: &Network, question: &Question) -> Result<Pair, Error> {
    let start = ranges("start", &question.start, target.neurons())?;
    let neurons = Neuron::all(target, |i| start[i]);
    Pair::from_neurons(neurons.clone(), neurons, target.inputs(), question)
}

/// The bounds that a proof supports at each time.
pub(crate) fn timeline(
    reduced: &Reduced,
    question: &Question,
    proof: &Proof,
) -> Result<Timeline, Error> {
    let reduction = proof.reduction.as_ref().ok_or(Flaw::Malformed("the reduction"))?;
    let shift = Shift::new(reduced)?;
    let mut timeline = super::timeline(&shift.pair(question)?, proof)?;
    if reduction.contracting {
        let contracted = shift.contraction()?;
        timeline = timeline.map(|bound| bound.min(contracted));
    }
    if reduction.parts.is_empty() {
        return Ok(timeline);
    }
    let most = timeline.most();
    Ok(parts::timeline(reduced, &reduction.parts)?.map(|bound| bound.min(most)))
}
