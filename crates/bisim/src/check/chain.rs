//! The bound across a feed-forward chain. `docs/deviations.md` has the proof.
//!
//! Downstream, A receives u and B receives u′. Put A on u′ between them: its distance from A on u
//! is what the gain carries over, and its distance from B is the link's own.

use std::ops::RangeInclusive;

use ctrnn_core::interval::Interval;

use super::boxes;
use crate::chain::{Link, LinkBound, LinkProof};
use crate::model::{Neuron, Pair, input_errors, input_ranges};
use crate::triviality::{is_trivial, is_trivial_for_unequal_inputs};
use crate::{Error, Observable, Proof, Question};

const MAX_LINKS: usize = 32;

/// What a link hands to the next.
#[derive(Default)]
pub(crate) struct Feed {
    /// They hold the observed outputs of both networks.
    ranges: Vec<Interval>,
    /// At least the distance between those.
    delta: f64,
}

/// The two questions that bound a link, given what it is fed.
pub(crate) struct Questions {
    /// A against B, on one signal.
    pub own: Question,
    /// A against itself, with errors on the fed inputs; absent if there are none.
    pub gain: Option<Question>,
}

impl Questions {
    fn new(link: &Link, feed: &Feed, horizon: Option<f64>, is_last: bool) -> Result<Self, Error> {
        let Link { a, b, question } = link;
        let fed = feed.ranges.len();
        if fed > a.inputs().min(b.inputs()) {
            return Err(Error::Chain(
                "it has fewer inputs than the link before has observed neurons",
            ));
        } else if question.deployment.is_some() {
            return Err(Error::Chain(
                "it cannot be stepped, as its inputs are not held over a step",
            ));
        } else if question.horizon.is_some() && question.horizon != horizon {
            return Err(Error::Chain("its horizon differs from that of the last link"));
        }
        let external = input_ranges(&question.inputs, a.inputs().max(b.inputs()) - fed)?;
        let range = |x: &Interval| -> RangeInclusive<f64> { x.lo..=x.hi };
        let mut own = question.clone().inputs(feed.ranges.iter().chain(&external).map(range));
        if !question.input_error.is_empty() {
            let external = input_errors(&question.input_error, b.inputs() - fed)?;
            own.input_error = [vec![0.0; fed], external].concat();
        }
        own.horizon = horizon;
        own.on = if is_last { own.on } else { Observable::Outputs };
        own.observe.get_or_insert_with(|| (0..a.neurons().min(b.neurons())).collect());

        let gain = (feed.delta > 0.0).then(|| {
            let errors = (0..a.inputs()).map(|l| if l < fed { feed.delta } else { 0.0 });
            let mut gain = own.clone().input_error(errors).weight_error(0.0);
            gain.start.truncate(a.neurons());
            gain.inputs.truncate(a.inputs());
            Question { independent: false, ..gain }
        });
        Ok(Self { own, gain })
    }
}

/// Goes down the chain. `prove` supplies each link's proofs, which are then checked.
pub(crate) fn follow(
    links: &[Link],
    mut prove: impl FnMut(usize, &Questions) -> Result<LinkProof, Error>,
) -> Result<(Vec<LinkBound>, Vec<LinkProof>), Error> {
    let last = links.last().filter(|_| links.len() <= MAX_LINKS);
    let horizon = last.ok_or(Error::Chain("a chain has from 1 to 32 links"))?.question.horizon;
    let (mut feed, mut results) = (Feed::default(), Vec::new());
    for (index, link) in links.iter().enumerate() {
        let mut bound = || {
            let questions = Questions::new(link, &feed, horizon, index + 1 == links.len())?;
            let proof = prove(index, &questions)?;
            let (bound, ranges) = check_link(link, &questions, &proof, feed.delta)?;
            Ok((bound, ranges, proof))
        };
        let placed = |cause: Error| Error::Link { index, cause: Box::new(cause) };
        let (bound, ranges, proof) = bound().map_err(placed)?;
        feed = Feed { ranges, delta: bound.delta };
        results.push((bound, proof));
    }
    Ok(results.into_iter().unzip())
}

fn check_link(
    Link { a, b, .. }: &Link,
    questions: &Questions,
    proof: &LinkProof,
    upstream: f64,
) -> Result<(LinkBound, Vec<Interval>), Error> {
    let pair = Pair::new(a, b, &questions.own)?;
    let own = super::delta(&pair, &proof.own)?;
    let carried = match (&questions.gain, &proof.gain) {
        (None, _) => 0.0,
        (Some(question), Some(proof)) => super::check(a, a, question, proof)?,
        (Some(_), None) => return Err(crate::Flaw::Malformed("the proof of the gain").into()),
    };
    let gain = questions.gain.as_ref().map(|_| (Interval::point(carried) / upstream).hi);
    let delta = (Interval::point(own) + carried).hi;
    if !delta.is_finite() {
        return Err(Error::Overflow);
    }
    let trivial = match gain {
        None => is_trivial(&pair, delta),
        Some(_) => is_trivial_for_unequal_inputs(&pair, delta),
    };
    Ok((LinkBound { own, gain, delta, trivial }, output_ranges(&pair, &proof.own)?))
}

fn output_ranges(pair: &Pair, proof: &Proof) -> Result<Vec<Interval>, Error> {
    let region = boxes::confine(pair, &proof.boxes)?;
    let (a, b) = (Neuron::outputs(&pair.a, &region.a), Neuron::outputs(&pair.b, &region.b));
    Ok(pair.observed.iter().map(|&i| a[i].hull(b[i])).collect())
}
