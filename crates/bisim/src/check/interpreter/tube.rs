//! Steps intervals around every trajectory from one box of starts.
//!
//! While g lies in G, a quantity goes from v to within λ·v + (1 − λ)·G, where λ = e^(−h/T). That
//! holds for a step h of any length, so the hidden neurons' speed costs nothing.

use std::array::from_fn;

use ctrnn_core::interval::Interval;

use super::flow::{Flow, Pull, Quantities};
use super::reduced::Reduced;
use crate::Flaw;

/// How often a tube may evaluate the equations: at first, and more for each step.
pub(super) const PASSES: usize = 96;
pub(super) const PASSES_A_STEP: usize = 8;

pub(crate) struct Tube<'a> {
    pub(super) flow: Flow<'a>,
    pub time: f64,
    now: Vec<Quantities>,
    /// Over the last step. These two only guide the next.
    pull: Pull,
    guide: Vec<Quantities>,
    passes_left: usize,
}

/// What is proved of the time from now until some later one.
struct Stretch {
    /// Contains the quantities throughout.
    sweep: Vec<Quantities>,
    pull: Pull,
    end: Vec<Quantities>,
    guide: Vec<Quantities>,
    passes_left: usize,
}

impl<'a> Tube<'a> {
    pub fn new(reduced: &'a Reduced, starts: &[Interval]) -> Self {
        let (flow, now) = Flow::new(reduced, starts);
        let pull = flow.pull(&now, Interval::ZERO);
        Self { flow, time: 0.0, now, guide: pull.towards.clone(), pull, passes_left: PASSES }
    }

    /// Takes one step, and returns a bound on the distance during it.
    pub fn step(&mut self, pace: f64) -> Result<f64, Flaw> {
        let until = (self.time + self.length(pace)).min(self.flow.reduced.pair.horizon);
        if !(until >= self.time && until.is_finite()) {
            return Err(Flaw::EndsEarly(self.time));
        }
        let stretch = self.stretch(until, 0.07, 1, self.passes_left + PASSES_A_STEP)?;
        Stretch { end: self.now, pull: self.pull, guide: self.guide, .. } = stretch;
        (self.time, self.passes_left) = (until, stretch.passes_left);
        self.flow.tighten(&mut self.now);
        Ok(self.pull.distance)
    }

    /// A bound on the distance from now until the horizon, in one step.
    pub fn finish(&self) -> Result<f64, Flaw> {
        Ok(self.stretch(self.flow.reduced.pair.horizon, 0.01, 4, PASSES)?.pull.distance)
    }

    /// Contains the quantities from now until the horizon. Where e grows without bound, the guess
    /// for the others is widened along with it, and so takes many passes to narrow.
    pub(super) fn rest(&self) -> Result<Vec<Quantities>, Flaw> {
        Ok(self.stretch(self.flow.reduced.pair.horizon, 0.01, 12, PASSES)?.sweep)
    }

    /// Widens a guess until the sweep lies strictly inside it: then no quantity can be the first
    /// to leave. The sweep is a smaller enclosure, which gives a smaller one in turn.
    fn stretch(
        &self,
        until: f64,
        mut margin: f64,
        narrowings: usize,
        passes: usize,
    ) -> Result<Stretch, Flaw> {
        let times = Interval::new(self.time, until);
        let decay = |tau: f64| Decay::new(self.time, until, tau);
        let fast = decay(self.flow.reduced.hidden_tau);
        let slow: Vec<_> = self.flow.reduced.pair.a.iter().map(|a| decay(a.tau)).collect();
        let ends = |towards: &[Quantities]| -> Vec<_> {
            let all = |((v, g), slow): ((&Quantities, &Quantities), &Decay)| Quantities {
                slow: from_fn(|k| slow.apply(v.slow[k], g.slow[k])),
                fast: from_fn(|k| fast.apply(v.fast[k], g.fast[k])),
            };
            self.now.iter().zip(towards).zip(&slow).map(all).collect()
        };
        let sweep_to = |ends: &[Quantities]| combine(&self.now, ends, Interval::hull);

        let widened = combine(&self.guide, &self.guide, |g, _| widen(g, margin));
        let first = sweep_to(&ends(&widened));
        let mut guess = combine(&first, &first, |bound, _| widen(bound, 0.0));
        for passes_left in (0..passes.saturating_sub(narrowings)).rev() {
            let mut pull = self.flow.pull(&guess, times);
            let mut end = ends(&pull.towards);
            let mut sweep = sweep_to(&end);
            let holds = |(guess, sweep): (&Quantities, &Quantities)| {
                guess.all().zip(sweep.all()).all(|(guess, sweep)| is_inside(sweep, guess))
            };
            if guess.iter().zip(&sweep).all(holds) {
                let guide = pull.towards.clone();
                for _ in 0..narrowings {
                    pull = self.flow.pull(&sweep, times);
                    end = ends(&pull.towards);
                    sweep = sweep_to(&end);
                }
                return Ok(Stretch { sweep, pull, end, guide, passes_left });
            }
            let widened = combine(&pull.towards, &pull.towards, |g, _| widen(g, margin));
            guess = combine(&guess, &sweep_to(&ends(&widened)), |guess, wider| {
                guess.hull(widen(wider, 0.0))
            });
            margin = (1.3 * margin).min(1.0);
        }
        Err(Flaw::EndsEarly(self.time))
    }

    /// A step in which no sigmoid's argument moves by much more than `pace`, unless it is far out.
    /// Any length would be sound.
    fn length(&self, pace: f64) -> f64 {
        let Reduced { pair, hidden_tau, .. } = self.flow.reduced;
        let mut length = 2.0 * pace / self.pull.loop_rate;
        for ((neuron, now), towards) in pair.a.iter().zip(&self.now).zip(&self.pull.towards) {
            length = length.min(4.0 * pace * (neuron.tau + self.time));
            let steepness = (neuron.unit.gain * neuron.unit.steepness).abs();
            for (v, g) in now.slow.iter().zip(towards.slow).take(2) {
                let speed = (g.lo - v.lo).abs().max((g.hi - v.hi).abs()) * steepness / neuron.tau;
                let out =
                    steepness * (v.lo + neuron.unit.bias).max(-v.hi - neuron.unit.bias).max(0.0);
                length = length.min((pace + out * (pace * out / 2.0).min(0.5)) / speed);
            }
        }
        if !self.flow.transients.is_empty() {
            length = length.min(pace * hidden_tau * pxfm::f_exp(0.5 * self.time / hidden_tau));
        }
        length
    }
}

/// About λ, and a bound on the error that covers the roundings of `apply` too.
struct Decay {
    factor: f64,
    error: f64,
}

impl Decay {
    fn new(from: f64, until: f64, tau: f64) -> Self {
        let exact = match until {
            f64::INFINITY => Interval::ZERO,
            _ => ((Interval::point(from) - until) / tau).exp(),
        };
        let factor = exact.centre().min(1.0);
        Self { factor, error: 2.0 * (exact - factor).magnitude() + 4.0 * f64::EPSILON }
    }

    /// Contains λ·v + (1 − λ)·g.
    fn apply(&self, v: Interval, g: Interval) -> Interval {
        let blend = |v: f64, g: f64| self.factor * v + (1.0 - self.factor) * g;
        let error = self.error * (v.magnitude() + g.magnitude()) + 1e-290;
        Interval::new(blend(v.lo, g.lo) - error, blend(v.hi, g.hi) + error)
    }
}

fn combine(
    left: &[Quantities],
    right: &[Quantities],
    join: impl Fn(Interval, Interval) -> Interval,
) -> Vec<Quantities> {
    let both = |(left, right): (&Quantities, &Quantities)| Quantities {
        slow: from_fn(|k| join(left.slow[k], right.slow[k])),
        fast: from_fn(|k| join(left.fast[k], right.fast[k])),
    };
    left.iter().zip(right).map(both).collect()
}

/// By `margin` times its width, and always by more than rounding.
fn widen(bound: Interval, margin: f64) -> Interval {
    let by = margin * bound.width() + 1e-13 * bound.magnitude() + 1e-30;
    Interval::new(bound.lo - by, bound.hi + by)
}

fn is_inside(inner: Interval, outer: Interval) -> bool {
    outer.lo < inner.lo && inner.hi < outer.hi
}
