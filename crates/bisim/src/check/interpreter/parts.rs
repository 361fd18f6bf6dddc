//! Checks a tube for each part of the start set.

use ctrnn_core::interval::Interval;
use rayon::prelude::*;

use super::reduced::Reduced;
use super::tube::{PASSES, PASSES_A_STEP, Tube};
use crate::Flaw;
use crate::check::parts::cover;
use crate::check::timeline::Timeline;
use crate::proof::{Part, Stride};

/// The most [`work`] in one proof: a few minutes on one core.
pub(crate) const MAX_WORK: f64 = 3e10;

/// At least the passes over the equations that a tube makes, times their size.
pub(crate) fn work(reduced: &Reduced, steps: u32) -> f64 {
    (2.0 * PASSES as f64 + PASSES_A_STEP as f64 * f64::from(steps)) * reduced.size() as f64
}

/// At each time, the largest bound of any part.
pub(crate) fn timeline(reduced: &Reduced, parts: &[Part<Stride>]) -> Result<Timeline, Flaw> {
    let (tubes, times) = (cover(reduced.starts(), parts)?, times(reduced));
    if !tubes.iter().all(|(_, stride)| stride.pace > 0.0 && stride.pace <= 1.0) {
        return Err(Flaw::Malformed("a tube's pace"));
    }
    if tubes.iter().map(|(_, stride)| work(reduced, stride.steps)).sum::<f64>() > MAX_WORK {
        return Err(Flaw::TooMuchWork("the interval tubes"));
    }
    let follow = |(starts, Stride { pace, steps }): &(Vec<Interval>, &Stride)| {
        let (mut tube, mut bounds) = (Tube::new(reduced, starts), vec![0.0; times.len()]);
        let mut raise = |from: f64, to: f64, bound: f64| {
            let place = |time| times.partition_point(|&begin| begin <= time) - 1;
            bounds[place(from)..=place(to)].iter_mut().for_each(|old| *old = bound.max(*old));
        };
        for _ in 0..*steps {
            let (from, bound) = (tube.time, tube.step(*pace)?);
            raise(from, tube.time, bound);
        }
        raise(tube.time, f64::INFINITY, tube.finish()?);
        Ok(bounds)
    };
    // The first flaw in the proof's order is the one reported, on any number of threads.
    let higher = |left: Result<Vec<f64>, Flaw>, right: Result<Vec<f64>, Flaw>| {
        Ok(left?.into_iter().zip(right?).map(|(left, right)| left.max(right)).collect())
    };
    let bounds = tubes.par_iter().map(follow).reduce_with(higher);
    let bounds = bounds.unwrap_or(Err(Flaw::Malformed("the list of parts")))?;
    Ok(Timeline(times.into_iter().zip(bounds).collect()))
}

/// Where the bound may change: at 0, and then ever less often. A few bytes of a proof can ask for
/// millions of steps, so a bound for each step would fill the memory.
fn times(reduced: &Reduced) -> Vec<f64> {
    let pair = &reduced.pair;
    let fastest = pair.a.iter().map(|neuron| neuron.tau).fold(f64::INFINITY, f64::min);
    let last = pair.horizon.min(100.0 * pair.slowest_tau());
    let next = |&time: &f64| Some(1.03 * time + fastest / 256.0).filter(|&next| next < last);
    std::iter::successors(Some(0.0), next).take(1024).collect()
}
