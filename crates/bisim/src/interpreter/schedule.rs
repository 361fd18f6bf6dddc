//! Which methods get the time, once an interpreter is in its reduced form.

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;

use super::follow::IntervalTubes;
use crate::check::interpreter::{Reduced, Shift, timeline};
use crate::compare::conclude;
use crate::model::{Neuron, Pair};
use crate::proof::Reduction;
use crate::search::{Gap, Pursuit, Splitting};
use crate::witness::{Ceiling, Hunt, Race, Runner};
use crate::{Comparison, Error, Method, Question, Stop, search};

/// Seconds that the contraction takes, over the cube of the number of neurons.
const MATRIX_COST: f64 = 2e-9;
/// The methods for any pair see the lag at its worst at all times. So they do not beat an interval
/// tube that is within these factors of the witness, while it gains and once it has stalled.
const CLOSE: f64 = 4.0;
const CLOSE_IF_STALLED: f64 = 1.5;

pub(super) fn compare(
    reduced: &Reduced,
    runners: [&dyn Runner; 2],
    question: &Question,
    deadline: Deadline,
) -> Result<Comparison, Error> {
    let shift = Shift::new(reduced)?;
    let shifted = shift.pair(question)?;
    let mut confined = search::confine(&shifted, deadline.share(0.2))?;
    let cost = MATRIX_COST * (reduced.rows.len() as f64).powi(3);
    let is_affordable = cost < 0.01 || deadline.has_seconds(3.0 * cost);
    let contracted = is_affordable.then(|| shift.contraction().ok()).flatten();
    let contracted = contracted.filter(|&contracted| contracted < confined.delta);
    confined.delta = contracted.unwrap_or(confined.delta);
    let plain = confined.delta;

    let has_tubes = question.method.is_none_or(|only| only == Method::IntervalTube);
    let mut tubes =
        has_tubes.then(|| Splitting::new(IntervalTubes(reduced), question.work_limit_seconds()));
    if let Some(tubes) = &mut tubes {
        // The first tube shows how small the distances are, and so how exact a witness must be.
        tubes.round(Gap { witnessed: 0.0, goal: 0.0, delta: plain }, deadline.share(0.6));
        confined.delta = plain.min(tubes.bound());
    }
    let (raced, started_b) = raced(reduced, question)?;
    let race = Race::new(&raced, runners, started_b);
    let ceiling = Ceiling::new(confined.delta, &confined.region);
    let mut hunt = Hunt::new(&race, ceiling, question, deadline.share(0.3));
    // Interval tubes do not tell which corner is worst.
    hunt.climb(deadline.share(0.1));

    let (mut proof, mut stop) = (confined.proof.clone(), None);
    let mut pursuit = Pursuit::new(&mut hunt, plain, 0.0, deadline);
    if let Some(tubes) = tubes.as_mut().filter(|_| plain > pursuit.gap().goal) {
        stop = tubes.advance(&mut pursuit, deadline.share(0.2), deadline);
        confined.delta = plain.min(tubes.bound());
    }
    if confined.delta > pursuit.gap().goal {
        pursuit.hunt.deepen(deadline.share(0.2));
    }
    // While interval tubes are the best so far and still gain, they keep a share of the time.
    let is_unfinished = stop.is_none_or(|stop| stop == Stop::Budget);
    let is_gaining = is_unfinished && confined.delta < plain;
    let near = pursuit.gap().goal * if is_gaining { CLOSE } else { CLOSE_IF_STALLED };
    if question.method.map_or(confined.delta > near, |_| !has_tubes) {
        let left = deadline.minus(tubes.as_ref().map_or(0.0, Splitting::checking_seconds));
        let share = left.share(if is_gaining { 0.6 } else { 1.0 });
        let (found, why) = search::tighten(&shifted, &confined, pursuit.hunt, question, share);
        (proof.refinement, stop) = (found, Some(why));
    }
    let mut parts = Vec::new();
    if let Some(tubes) = tubes.as_mut().filter(|_| proof.refinement.is_none()) {
        if is_unfinished && plain > pursuit.gap().goal {
            let rest = deadline.share(0.95);
            stop = tubes.advance(&mut pursuit, rest, rest);
        }
        if tubes.bound() < plain {
            parts = tubes.take_parts();
        }
    }
    proof.reduction = Some(Reduction { contracting: contracted.is_some(), parts });
    let timeline = timeline(reduced, question, &proof)?;
    conclude(&reduced.pair, proof, timeline, &confined, hunt, stop.unwrap_or(Stop::Budget))
}

/// A pair that tells the search for a witness what may start where and how fast things move, and
/// how many of its B's neurons take a start.
fn raced(reduced: &Reduced, question: &Question) -> Result<(Pair, usize), Error> {
    let Pair { a, inputs, .. } = &reduced.pair;
    let fast =
        |&start| Neuron { start, tau: reduced.hidden_tau, weights: Vec::new(), ..a[0].clone() };
    let mut b = a.clone();
    b.extend(reduced.multiplier_starts.iter().flatten().map(fast));
    let started = b.len();
    if inputs.iter().any(|input| input.lo < input.hi) {
        // A jump in an input can show for no longer than the hidden neurons take to follow it.
        b.push(fast(&Interval::ZERO));
    }
    Ok((Pair::from_neurons(a.clone(), b, inputs.len(), question)?, started))
}
