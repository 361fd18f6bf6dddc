//! Searching starts, signals and times for the largest distance.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::time::Instant;

use ctrnn_core::Deadline;
use ctrnn_core::interval::Interval;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::race::{Race, Sampling, Trial};
use crate::model::Pair;

/// Runs last this many of the slowest time constant at first; most networks have settled by then.
const SETTLING: f64 = 40.0;
/// The ratio between the lengths of runs that are tried.
const SPAN_RATIO: f64 = 8.0;
const SEARCH_TOLERANCE: f64 = 1e-8;
pub(super) const FINAL_TOLERANCE: f64 = 1e-11;
/// The least move of a quick climb, as a share of the ranges.
pub(super) const COARSE: f64 = 0.03;
/// A fine climb ends once no move changes the distance by this fraction.
const FLAT: f64 = 1e-3;
const MAX_CLIMB_RUNS: usize = 1500;

/// A trial, how long it was run, and the largest distance seen.
#[derive(Clone)]
pub(super) struct Scored {
    pub trial: Trial,
    pub span: f64,
    pub distance: f64,
}

pub(super) struct Search<'a> {
    pub race: &'a Race<'a>,
    pub deadline: Deadline,
    /// A distance at which searching on is pointless.
    pub enough: f64,
    /// The search ends after this many distinct runs.
    pub max_run_count: usize,
    pub best: Scored,
    /// The choices whose ranges are more than a point.
    free: Vec<usize>,
    /// The distance of each run so far, by a hash. Few choices have few corners, which recur.
    known: HashMap<u64, f64>,
}

impl<'a> Search<'a> {
    pub fn new(race: &'a Race<'a>, enough: f64, deadline: Deadline) -> Self {
        let ranges = &race.ranges;
        // Opposite corners are furthest apart at the start, and need no time to find.
        let corners = (0..ranges.len()).map(|k| f64::from(k < race.pair.a.len()));
        let trial = Trial { choices: corners.collect(), signal_span: 0.0 };
        let free = (0..ranges.len()).filter(|&k| ranges[k].lo < ranges[k].hi).collect();
        let best = Scored { trial, span: 0.0, distance: 0.0 };
        Self {
            race,
            deadline,
            enough,
            max_run_count: usize::MAX,
            best,
            free,
            known: HashMap::new(),
        }
    }

    fn is_over(&self) -> bool {
        self.best.distance >= self.enough
            || self.known.len() >= self.max_run_count
            || self.deadline.has_passed()
    }

    pub fn score(&mut self, trial: Trial, span: f64) -> Scored {
        let scored = Scored { distance: self.distance(&trial, span), trial, span };
        if scored.distance >= self.best.distance {
            self.best = scored.clone();
        }
        scored
    }

    fn distance(&mut self, trial: &Trial, span: f64) -> f64 {
        let mut hasher = DefaultHasher::new();
        let numbers = self.free.iter().map(|&k| trial.choices[k]).chain([trial.signal_span, span]);
        numbers.for_each(|number| hasher.write_u64(number.to_bits()));
        if let Some(&distance) = self.known.get(&hasher.finish()) {
            return distance;
        }
        // Between nearly equal networks, a climb would otherwise follow the integration error.
        let tolerance = (1e-5 * self.enough).clamp(FINAL_TOLERANCE, SEARCH_TOLERANCE);
        let begun = Instant::now();
        let curve = self.race.run(trial, whole(self.race.pair, span, tolerance), self.deadline);
        let (_, distance) = peak(&curve);
        // A run that took half of the time that was left may have been cut short.
        let is_whole = self.deadline.has_seconds(begun.elapsed().as_secs_f64());
        self.known.extend(is_whole.then(|| (hasher.finish(), distance)));
        distance
    }

    /// Lengths of run that resolve fast and slow transients, shortest first, and whether the
    /// longest was affordable. They are timed from the shortest up, since a stiff pair could
    /// otherwise spend the whole budget between two samples.
    pub fn affordable_spans(&mut self) -> (Vec<f64>, bool) {
        let pair = self.race.pair;
        let mut spans = vec![pair.horizon.min(SETTLING * pair.slowest_tau()).min(f64::MAX)];
        let shortest = (SPAN_RATIO / fastest_rate(pair)).max(f64::MIN_POSITIVE);
        while spans[0] > shortest {
            spans.insert(0, spans[0] / SPAN_RATIO);
        }
        let mut affordable = 0;
        while affordable < spans.len() {
            let (begun, span) = (Instant::now(), spans[affordable]);
            self.score(Trial { signal_span: span, ..self.best.trial.clone() }, span);
            affordable += 1;
            if !self.deadline.has_seconds(4.0 * SPAN_RATIO * begun.elapsed().as_secs_f64()) {
                break;
            }
        }
        (spans[affordable.saturating_sub(4)..affordable].to_vec(), affordable == spans.len())
    }

    /// Random corners and inner points, with steady and switching signals.
    pub fn screen(&mut self, spans: &[f64], count: usize, random: &mut ChaCha8Rng) -> Vec<Scored> {
        let (starts, inputs) = (self.race.starts, self.race.pair.inputs.len());
        let mut trials = Vec::new();
        for index in 0..count {
            let mut choices: Vec<f64> = Vec::new();
            for k in 0..self.race.ranges.len() {
                let share: f64 = random.random();
                choices.push(match k.checked_sub(starts) {
                    None if index % 2 == 1 => share,
                    Some(place) if place >= inputs && index % 4 < 2 => choices[k - inputs],
                    _ => share.round(),
                });
            }
            for &span in spans.iter().rev() {
                if self.is_over() {
                    return trials;
                }
                trials
                    .push(self.score(Trial { choices: choices.clone(), signal_span: span }, span));
            }
        }
        trials
    }

    /// A compass search. With few choices its steps get very fine, because the starts from which
    /// two similar networks reach different attractors form a thin sliver.
    pub fn climb(&mut self, mut here: Scored, finest: f64) {
        let free = self.free.clone();
        let finest = if free.len() <= 8 { finest } else { finest.max(COARSE) };
        let (mut step, mut runs) = (1.0, 0);
        while step > finest && runs < MAX_CLIMB_RUNS {
            let (before, mut change) = (here.distance, 0.0_f64);
            for (&k, sign) in free.iter().flat_map(|k| [(k, 1.0), (k, -1.0)]) {
                if self.is_over() {
                    return;
                }
                let mut trial = here.trial.clone();
                trial.choices[k] = (trial.choices[k] + sign * step).clamp(0.0, 1.0);
                if trial.choices[k] != here.trial.choices[k] {
                    runs += 1;
                    let there = self.score(trial, here.span);
                    change = change.max((there.distance - before).abs());
                    if there.distance > here.distance {
                        here = there;
                    }
                }
            }
            if here.distance <= before * (1.0 + 1e-4) {
                if step < COARSE && change <= FLAT * before {
                    return;
                }
                step /= 2.0;
            }
        }
    }

    /// Runs on while the distance grows: two similar oscillators drift apart very slowly.
    pub fn prolong(&mut self, mut span: f64) {
        let horizon = self.race.pair.horizon.min(1e7 * self.race.pair.slowest_tau());
        while span < horizon && !self.is_over() {
            let (begun, before) = (Instant::now(), self.best.clone());
            span = horizon.min(span * SPAN_RATIO);
            if self.score(before.trial.clone(), span).distance <= before.distance * 1.001 {
                self.best = before;
                return;
            }
            if !self.deadline.has_seconds(4.0 * SPAN_RATIO * begun.elapsed().as_secs_f64()) {
                return;
            }
        }
    }
}

/// A run from time 0, with a few samples to the slowest time constant as far as memory allows.
pub(super) fn whole(pair: &Pair, span: f64, tolerance: f64) -> Sampling {
    let most = (2e6 / pair.observed.len() as f64).clamp(16.0, 20_000.0);
    let samples = (4.0 * span / pair.slowest_tau()).max(160.0).min(most).ceil();
    Sampling { from: 0.0, to: span, every: span / samples, tolerance }
}

/// The first of the furthest samples.
pub(super) fn peak(curve: &[(f64, f64)]) -> (f64, f64) {
    curve.iter().fold((0.0, 0.0), |best, &sample| if sample.1 > best.1 { sample } else { best })
}

/// At least the size of any eigenvalue of either network's Jacobian.
fn fastest_rate(pair: &Pair) -> f64 {
    let rates = [&pair.a, &pair.b].into_iter().flat_map(|neurons| {
        let slopes: Vec<_> =
            neurons.iter().map(|n| n.unit.slope(Interval::ENTIRE).magnitude()).collect();
        neurons.iter().map(move |neuron| {
            let gain: f64 =
                neuron.weights.iter().map(|&(j, weight)| weight.abs() * slopes[j]).sum();
            (1.0 + gain) / neuron.tau
        })
    });
    rates.fold(0.0, f64::max)
}
