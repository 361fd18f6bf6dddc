//! Finding the smallest box whose faces the checker accepts.

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;

use crate::check::boxes::{Face, Side, first_leak};
use crate::check::field::Field;

/// A face is placed to within this fraction of its distance from where it began.
const PRECISION: f64 = 1e-6;
const MAX_SWEEPS: i32 = 80;
/// The probes that follow a secant. Where those do not place a face, bisection does.
const SECANTS: usize = 6;

/// The search for bounds that a field cannot leave, from within `from`, for `duration`.
pub(super) struct Confinement<'a> {
    pub field: &'a dyn Field,
    pub from: &'a [Interval],
    pub duration: f64,
    pub deadline: Deadline,
}

impl Confinement<'_> {
    /// The tightest bounds found; at worst the field's limits, which always hold.
    pub fn solve(&self) -> Vec<Interval> {
        let limits = self.field.limits().iter().zip(self.from);
        let widest = || limits.map(|(limit, &from)| limit.hull(from)).collect();
        self.shrink(self.grow().unwrap_or_else(widest))
    }

    /// From the inside, so as to stop at the first box that holds: a network with several
    /// attractors has larger ones too. It overshoots ever more, or it would only converge.
    fn grow(&self) -> Option<Vec<Interval>> {
        let mut bounds = self.from.to_vec();
        for sweep in 0..MAX_SWEEPS {
            let needed = self.sweep(&bounds)?;
            if bounds.iter().zip(&needed).all(|(bound, &needed)| bound.contains(needed)) {
                return [needed, bounds].into_iter().find(|bounds| self.holds(bounds));
            }
            let overshoot = 3e-3 * 1.3f64.powi(sweep);
            for (i, bound) in bounds.iter_mut().enumerate() {
                let (from, needed) = (self.from[i], needed[i]);
                let widened = Interval::new(
                    needed.lo - overshoot * (from.lo - needed.lo),
                    needed.hi + overshoot * (needed.hi - from.hi),
                );
                if !bound.contains(needed) {
                    *bound = bound.hull(widened.refine(self.field.limits()[i].hull(needed)));
                }
            }
        }
        None
    }

    /// A smaller box has a smaller inflow, which lets the faces move in further.
    fn shrink(&self, mut bounds: Vec<Interval>) -> Vec<Interval> {
        for _ in 0..MAX_SWEEPS {
            let Some(needed) = self.sweep(&bounds) else { break };
            let smaller: Vec<_> = bounds.iter().zip(needed).map(|(b, n)| b.refine(n)).collect();
            let gains =
                |(old, new): (&Interval, &Interval)| new.radius() < (1.0 - 1e-4) * old.radius();
            let is_worth_more = bounds.iter().zip(&smaller).any(gains);
            if smaller == bounds || !self.holds(&smaller) {
                break;
            }
            bounds = smaller;
            if !is_worth_more {
                break;
            }
        }
        bounds
    }

    fn holds(&self, bounds: &[Interval]) -> bool {
        first_leak(self.field, self.from, bounds, self.duration).is_none()
    }

    /// Where each face must be while the other coordinates stay within `bounds`, if time allows.
    fn sweep(&self, bounds: &[Interval]) -> Option<Vec<Interval>> {
        if self.deadline.has_passed() {
            return None;
        }
        let Self { field, duration, .. } = *self;
        let place = |(i, inflow): (usize, Interval)| {
            let end =
                |side| nearest(&Face { field, i, side, from: self.from[i], inflow, duration });
            (!self.deadline.has_passed())
                .then(|| Interval::new(-end(Side::Lower), end(Side::Upper)))
        };
        field.inflow(bounds).into_iter().enumerate().map(place).collect()
    }
}

/// A place for a face, measured outwards.
#[derive(Clone, Copy)]
struct Probe {
    end: f64,
    /// About how much further out the face must go. It holds here unless this is positive.
    lack: f64,
}

impl Probe {
    fn new(face: &Face, end: f64) -> Self {
        let mut lack = face.outward_pull(end, end);
        if lack > 0.0 && face.duration.is_finite() {
            let overrun = face.overrun(end);
            // A little more, so that rounding does not leave a step of this length just short.
            let way = (1.0 + 0.25 * PRECISION) * overrun / face.field.tau(face.i);
            lack = lack.min(if overrun > 0.0 { way.max(f64::MIN_POSITIVE) } else { way });
        }
        Self { end, lack: if end >= face.limit() { lack.min(0.0) } else { lack } }
    }
}

/// The nearest place at which a face holds, measured outwards.
fn nearest(face: &Face) -> f64 {
    let begin = face.side.end(face.from);
    let [mut fails, mut holds] = [Probe::new(face, begin); 2];
    // A step of the pull itself cannot jump over a place where a self-exciting neuron rests.
    let mut stride = 1.0;
    while holds.lack > 0.0 {
        fails = holds;
        let further = (fails.end + stride * fails.lack).max(fails.end.next_up());
        holds = Probe::new(face, further.min(face.limit()));
        stride *= 1.2;
    }
    for count in 0..60 {
        let least = 0.5 * PRECISION * (holds.end - begin);
        if holds.end - fails.end <= 2.0 * least {
            break;
        }
        let secant = fails.lack / (fails.lack - holds.lack);
        let share = if count < SECANTS && secant > 0.0 { secant } else { 0.5 };
        // Once a secant has found the place, a probe just beside it closes the bracket.
        let end = (1.0 - share) * fails.end + share * holds.end;
        let probe = Probe::new(face, end.max(fails.end + least).min(holds.end - least));
        if probe.lack > 0.0 { fails = probe } else { holds = probe }
    }
    holds.end
}
