//! Which methods get the time that is left after the boxes.

use ctrnn_core::Deadline;

use super::tube::Tubes;
use super::{Confined, Gap, Pursuit, Splitting, ladder, lmi};
use crate::model::Pair;
use crate::proof::Refinement;
use crate::witness::Hunt;
use crate::{Method, Question, Stop};

/// A tube within this factor of its goal gains more from the time than a barrier would.
const CLOSE: f64 = 1.25;
/// Barriers see the lag of Euler's method at its worst at all times, and so do not beat a tube
/// that is within this factor, even one that has stalled.
const CLOSE_IF_STEPPED: f64 = 3.0;

/// The best refinement found, if any beats the boxes, and why the search stopped.
///
/// Tubes go first, being the tightest on most questions. Barriers then get their turn if tubes are
/// far off, as they are on stiff or oscillating networks and under strong inputs.
pub(crate) fn tighten(
    pair: &Pair,
    confined: &Confined,
    hunt: &mut Hunt,
    question: &Question,
    deadline: Deadline,
) -> (Option<Refinement>, Stop) {
    let (deadline, region) = (deadline.share(0.95), &confined.region);
    let (method, work_limit) = (question.method, question.work_limit_seconds());
    let may_use = |wanted| method.is_none_or(|only| only == wanted);
    // The methods bound the pair's own distance, to which the checker adds a margin.
    let margin = pair.as_observed(0.0);
    let mut pursuit = Pursuit::new(hunt, confined.delta - margin, margin, deadline);
    if pursuit.delta <= pursuit.gap().goal {
        return (None, Stop::WithinTolerance);
    }
    let mut tubes = Tubes::new(pair, region, confined.proof.boxes.cells, method, work_limit)
        .map(|tubes| Splitting::new(tubes, work_limit));
    // It is `None` while the tubes have more to do.
    let mut stop = match &mut tubes {
        // A first tube that crawls is cut short, and then has another turn.
        Some(tubes) => tubes
            .advance(&mut pursuit, deadline.share(0.25), deadline)
            .filter(|&stop| stop != Stop::Budget),
        None if matches!(method, Some(Method::Box | Method::IntervalTube)) => Some(Stop::Stalled),
        None => Some(Stop::TooLarge),
    };

    let mut best = None;
    if stop != Some(Stop::WithinTolerance) {
        let left = deadline.minus(tubes.as_ref().map_or(0.0, Splitting::checking_seconds));
        pursuit.hunt.deepen(left.share(0.25));
        let of_tubes = tubes.as_ref().map_or(f64::INFINITY, Splitting::bound);
        let (mut near, shares) =
            if stop.is_some() { (1.0, [0.7, 0.95]) } else { (CLOSE, [0.45, 0.5]) };
        let is_stepped = pair.deviation.as_ref().is_some_and(|b| b.euler.is_some());
        if is_stepped && of_tubes < CLOSE_IF_STEPPED * pursuit.gap().goal {
            near = CLOSE_IF_STEPPED;
        }
        for (barrier, share) in [Method::Lmi, Method::Sos].into_iter().zip(shares) {
            let gap = Gap { delta: pursuit.delta.min(of_tubes), ..pursuit.gap() };
            if gap.delta <= near * gap.goal || !may_use(barrier) {
                continue;
            }
            let lower = if barrier == Method::Lmi { lmi::lower } else { ladder::lower };
            let (found, why) = lower(pair, region, gap, left.share(share), work_limit);
            if let Some((refinement, shown)) = found {
                (best, pursuit.delta) = (Some(refinement), shown);
            }
            stop = stop
                .map(|stop| if stop == Stop::TooLarge || why == Stop::Budget { why } else { stop });
        }
    }

    if let Some(mut tubes) = tubes {
        if stop.is_none() && pursuit.delta > pursuit.gap().goal {
            stop = tubes.advance(&mut pursuit, deadline, deadline);
        }
        if tubes.bound() < pursuit.delta {
            let parts = tubes.take_parts();
            best = Some(Refinement::Tube(tubes.follower.tube(parts)));
        }
    }
    (best, stop.unwrap_or(Stop::Budget))
}
