//! How the B that really runs departs from B's equations: by its weights, its inputs, or by being
//! stepped. Each departure is a bounded term added to τ·ẏ. `docs/deviations.md` has the proofs.

use ctrnn_core::interval::Interval;
use ctrnn_core::{ControllerMethod, Network};

use super::euler::Euler;
use super::mismatch::Mismatch;
use super::rk4::Rk4;
use super::{Neuron, not_negative};
use crate::{Deployment, Error, Observable, Question};

/// For every B that the question allows, there is a curve z that starts exactly as asked and
/// obeys B's nominal equations plus a term from [`within`](Self::within). What is observed of B
/// is within [`observed_errors`](Self::observed_errors) of what would be observed of z.
#[derive(Clone, Debug)]
pub(crate) struct Deviation {
    /// B as it was given. Its drives are the nominal ones, which the pair's neurons have widened.
    pub nominal: Network,
    pub mismatch: Mismatch,
    pub deployment: Option<Deployment>,
    /// The analysis of each method that is covered. Every enclosure is the hull of theirs.
    pub euler: Option<Euler>,
    rk4: Option<Rk4>,
    /// Holds z for all time.
    pub states: Vec<Interval>,
}

impl Deviation {
    /// `None` if the question is about B exactly. `inputs` are the ranges of A's signal.
    pub(super) fn new(
        nominal: &Network,
        b: &[Neuron],
        inputs: &[Interval],
        question: &Question,
    ) -> Result<Option<Self>, Error> {
        if !question.deviates() {
            return Ok(None);
        }
        let mismatch = Mismatch {
            weights: not_negative("weight error", question.weight_error)?,
            inputs: input_errors(&question.input_error, nominal.inputs())?,
            drives: nominal.drive().to_vec(),
        };
        let deployment = question.deployment;
        if deployment.is_some() && question.controllers.is_empty() {
            return Err(Error::NoController);
        }
        let select = |method| deployment.filter(|_| question.controllers.contains(&method));
        let euler = select(ControllerMethod::Euler).map(|d| Euler::new(d, &mismatch, b, inputs));
        let rk4 = select(ControllerMethod::Rk4).map(|d| Rk4::new(d, &mismatch, b, inputs));
        let (euler, rk4) = (euler.transpose()?, rk4.transpose()?);
        let boxes =
            [euler.as_ref().map(|e| e.states.clone()), rk4.as_ref().map(|r| r.states.clone())];
        let states = merge(boxes, Interval::hull)
            .unwrap_or_else(|| mismatch.confine(b, inputs, |i, total| total.hull(b[i].start)));
        Ok(Some(Self { nominal: nominal.clone(), mismatch, deployment, euler, rk4, states }))
    }

    /// What is added to each nominal τ·ż at any moment at which z is in `states` and A's signal is
    /// in `inputs`. It costs a few passes over the weights, and ignores the drives of `b`.
    pub fn within(&self, b: &[Neuron], states: &[Interval], inputs: &[Interval]) -> Vec<Interval> {
        let states: Vec<_> =
            self.states.iter().zip(states).map(|(all, &y)| all.refine(y)).collect();
        let defects = [
            self.euler.as_ref().map(|euler| euler.within(&self.mismatch, b, &states, inputs)),
            self.rk4.as_ref().map(|rk4| rk4.within(&self.mismatch, b, &states, inputs)),
        ];
        merge(defects, Interval::hull)
            .unwrap_or_else(|| self.mismatch.within(b, &Neuron::outputs(b, &states), inputs))
    }

    /// For each neuron of B, how far its state or computed output can be from that of z.
    pub fn observed_errors(&self, on: Observable) -> Vec<f64> {
        let (euler, rk4) = (self.euler.as_ref(), self.rk4.as_ref());
        let errors = match on {
            Observable::States => [euler.map(|e| &e.shifts), rk4.map(|r| &r.state_errors)],
            Observable::Outputs => [euler.map(|e| &e.output_errors), rk4.map(|r| &r.output_errors)],
        };
        merge(errors.map(Option::<&_>::cloned), f64::max)
            .unwrap_or_else(|| vec![0.0; self.states.len()])
    }
}

/// Combines the vectors that are present, element by element.
fn merge<T>(vectors: [Option<Vec<T>>; 2], combine: fn(T, T) -> T) -> Option<Vec<T>> {
    let combine_vectors =
        |a: Vec<T>, b: Vec<T>| a.into_iter().zip(b).map(|(a, b)| combine(a, b)).collect();
    vectors.into_iter().flatten().reduce(combine_vectors)
}

pub(crate) fn input_errors(given: &[f64], count: usize) -> Result<Vec<f64>, Error> {
    match (given.len(), count) {
        (0, _) => Ok(vec![0.0; count]),
        (found, expected) if expected == 0 || (found != 1 && found != expected) => {
            Err(Error::InputErrors { expected, found })
        }
        _ => given.iter().cycle().take(count).map(|&e| not_negative("input error", e)).collect(),
    }
}
