//! Raising a barrier's degree, and tuning its rate, for as long as that pays.

use ctrnn_core::Deadline;

use super::Gap;
use super::barrier::Rung;
use crate::check::barrier::distance;
use crate::check::boxes::Region;
use crate::check::system::{MAX_VARIABLES, System};
use crate::model::Pair;
use crate::proof::{Barrier, Frame, Refinement};
use crate::{Flaw, Observable, Stop};

const MAX_DEGREE: u32 = 12;
/// Beyond this, monomials are too ill-conditioned for the solver.
const MAX_FLOW_DEGREE: u32 = 18;
/// Over the barrier's degree, a [`System::misfit`] that hardly shows in δ.
const FINE: f64 = 0.04;
/// A coarseness at which the polynomials say nothing about the networks.
const HOPELESS: f64 = 1.0;
/// A programme estimated to take more seconds is not tried on any budget: it would fill the memory.
const MAX_SECONDS: f64 = 1000.0;
const RATE_STEP: f64 = 2.5;

/// A barrier that lowers δ and its δ, if one is found, and why the search for a better one stopped.
/// `work_limit` is in estimated seconds.
pub(super) fn lower(
    pair: &Pair,
    region: &Region,
    gap: Gap,
    deadline: Deadline,
    work_limit: f64,
) -> (Option<(Refinement, f64)>, Stop) {
    if pair.a.len() + pair.b.len() > MAX_VARIABLES {
        return (None, Stop::TooLarge);
    }
    let mut ladder = Ladder {
        pair,
        region,
        deadline,
        remaining_work: work_limit,
        gap,
        rate: 0.5,
        best: None,
        cut_short: false,
        outdone: false,
    };
    ladder.climb();
    let stop =
        match (ladder.is_done(), !ladder.outdone && (ladder.cut_short || deadline.has_passed())) {
            (true, _) => Stop::WithinTolerance,
            (false, true) => Stop::Budget,
            (false, false) => Stop::Stalled,
        };
    (ladder.best.map(|best| (Refinement::Sos(Box::new(best.barrier)), ladder.gap.delta)), stop)
}

fn is_fine(rung: &Rung) -> bool {
    rung.system.misfit < FINE / f64::from(rung.degree)
}

struct Best {
    barrier: Barrier,
    coarseness: f64,
    is_fine: bool,
}

struct Ladder<'a> {
    pair: &'a Pair,
    region: &'a Region,
    deadline: Deadline,
    /// In estimated seconds.
    remaining_work: f64,
    gap: Gap,
    /// The best rate at the last degree, from which the next one starts.
    rate: f64,
    best: Option<Best>,
    /// Whether a programme was passed over for lack of time.
    cut_short: bool,
    /// Whether unknown drives keep every barrier above δ.
    outdone: bool,
}

impl Ladder<'_> {
    fn is_done(&self) -> bool {
        self.gap.delta <= self.gap.goal
    }

    fn affords(&mut self, seconds: f64) -> bool {
        let affords = seconds <= self.remaining_work && self.deadline.has_seconds(seconds);
        self.cut_short |= !affords;
        affords
    }

    fn climb(&mut self) {
        // Quadratic barriers are often no better than boxes, where quartic ones are nearly exact.
        let mut patience = 3;
        for degree in (2..=MAX_DEGREE).step_by(2) {
            let before = self.gap.delta;
            self.try_degree(degree);
            if before - self.gap.delta > 0.1 * (before - self.gap.witnessed) {
                patience = if degree == 2 { 2 } else { 1 };
            } else {
                patience -= 1;
            }
            if patience == 0 || self.is_done() || self.outdone {
                break;
            }
        }
        self.polish();
    }

    /// Spends the time that is left on the best barrier, with a finer activation.
    fn polish(&mut self) {
        let Some(best) = self.best.as_ref().filter(|best| !best.is_fine && !self.is_done()) else {
            return;
        };
        let Barrier { frame, ref function, rate, .. } = best.barrier;
        let assumed = frame.assumed.map(|_| self.widest_assumption());
        let finer = self.rung(function.degree(), Frame { assumed, ..frame }, 1.2);
        if let Some(rung) = finer.filter(|rung| rung.frame.degree > frame.degree) {
            self.attempt(&rung, rate);
        }
    }

    /// Somewhat above δ, so that a barrier that fails still shows which way the rate should go.
    fn widest_assumption(&self) -> f64 {
        1.2 * self.gap.delta
    }

    /// The less distance is assumed, the smaller the region that the polynomials must cover; but
    /// a barrier is worthless unless it comes out below what it assumed.
    fn try_degree(&mut self, degree: u32) {
        let unit = self.gap.witnessed.max(1e-9 * self.gap.delta);
        let widest = self.widest_assumption();
        let mut assumptions = match self.pair.on {
            Observable::Outputs => vec![None],
            Observable::States if self.best.is_some() => vec![Some(widest)],
            Observable::States => {
                [2.0 * unit, 8.0 * unit, widest].map(|d| Some(d.min(widest))).into()
            }
        };
        assumptions.dedup();
        for assumed in assumptions {
            let before = self.gap.delta;
            let unit = assumed.map_or(unit, |assumed| unit.max(assumed / 4.0));
            // A quadratic barrier is a first look, and must leave time for better ones.
            let solves = if degree == 2 { 20.0 } else { 2.0 };
            let rung = self.rung(degree, Frame { degree: 1, unit, assumed }, solves);
            if let Some(rung) = rung.filter(|rung| self.is_promising(rung)) {
                self.tune(&rung);
            }
            if self.gap.delta < before || self.outdone {
                return;
            }
        }
    }

    /// A higher degree cannot make up for a much coarser activation, though the step from a
    /// quadratic to a quartic makes up for a good deal.
    fn is_promising(&self, rung: &Rung) -> bool {
        let harmless = FINE * if rung.degree == 4 { 4.0 } else { 0.5 };
        self.best
            .as_ref()
            .is_none_or(|best| rung.system.coarseness < harmless.max(2.0 * best.coarseness))
    }

    /// The programme with the lowest degree of activation, from the frame's up, that is fine
    /// enough; or else the highest that there is time to solve so many times.
    fn rung(&mut self, degree: u32, frame: Frame, solves: f64) -> Option<Rung> {
        let mut chosen = None;
        for activation in (frame.degree..=MAX_FLOW_DEGREE + 1 - degree).step_by(2) {
            let frame = Frame { degree: activation, ..frame };
            let rung =
                Rung { system: System::new(self.pair, self.region, &frame).ok()?, frame, degree };
            let solves = if activation > 3 { solves } else { 1.2 };
            if rung.seconds() > MAX_SECONDS || !self.affords(solves * rung.seconds()) {
                break;
            }
            if is_fine(chosen.insert(rung)) {
                break;
            }
        }
        chosen.filter(|rung| rung.system.coarseness < HOPELESS)
    }

    /// Walks the rate downhill, one way or else the other, while that closes much of the gap.
    fn tune(&mut self, rung: &Rung) {
        let mut least = self.attempt(rung, self.rate);
        // No degree makes up for a drive, which a barrier must take at its worst at all times.
        let is_driven = rung.degree > 2 && rung.system.misfit < 0.25 * rung.system.coarseness;
        let is_far = least.is_finite() && least > self.widest_assumption();
        self.outdone = self.best.is_none() && is_driven && is_far;
        if self.outdone || (self.best.is_some() && least > self.gap.delta && !is_fine(rung)) {
            return;
        }
        let begun = self.rate;
        for factor in [RATE_STEP, RATE_STEP.recip()] {
            for _ in 0..6 {
                if self.is_done() || !self.affords(rung.seconds()) {
                    return;
                }
                let shown = self.attempt(rung, self.rate * factor);
                let gain = (least - shown) / (least - self.gap.witnessed);
                if shown < least * (1.0 - 1e-4) {
                    (least, self.rate) = (shown, self.rate * factor);
                }
                if gain.is_nan() || gain < 0.2 {
                    break;
                }
            }
            if self.rate != begun {
                return;
            }
        }
    }

    /// The bound that one programme shows, even if it does not discharge its assumption.
    fn attempt(&mut self, rung: &Rung, rate: f64) -> f64 {
        self.remaining_work -= rung.seconds();
        let Some(barrier) = rung.solve(rate, self.deadline) else { return f64::INFINITY };
        match distance(self.pair, self.region, &barrier) {
            Ok(delta) => {
                if delta < self.gap.delta {
                    let (coarseness, is_fine) = (rung.system.coarseness, is_fine(rung));
                    (self.gap.delta, self.best) =
                        (delta, Some(Best { barrier, coarseness, is_fine }));
                }
                delta
            }
            Err(Flaw::Undischarged { shown, .. }) => shown,
            Err(_) => f64::INFINITY,
        }
    }
}
