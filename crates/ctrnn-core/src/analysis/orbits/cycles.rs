//! Finding the limit cycles that attract orbits.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rand::RngExt;

use super::Flow;
use super::shooting::{self, ranges};
use crate::Error;
use crate::analysis::affordable::MAX_DENSE;
use crate::analysis::linear::norm;
use crate::analysis::{Analysis, Deadline, Eigenvalue, Field, equilibria};
use crate::error::check_limit;

/// There are this many random starts, and at most as many beside unstable equilibria.
const STARTS: usize = 24;
const SAMPLES: usize = 4000;
/// A return within this fraction of the orbit's size is worth trying to close.
const NEAR: f64 = 0.02;

/// A stable periodic orbit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cycle {
    /// The least period.
    pub period: f64,
    /// The states at evenly spaced times over one period, a row each. The last is the first again.
    pub states: Array2<f64>,
    /// Each neuron's lowest state.
    pub lowest: Array1<f64>,
    /// Each neuron's highest state.
    pub highest: Array1<f64>,
    /// The Floquet multipliers, by falling modulus: what a period multiplies perturbations by. The
    /// first is that along the orbit, and its distance from 1 shows the error of them all.
    pub multipliers: Vec<Eigenvalue>,
}

/// Where the orbits from many starts went. This is a search, and proves nothing absent.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cycles {
    /// Each cycle once, the shortest first.
    pub cycles: Vec<Cycle>,
    /// How many orbits were followed to the end.
    pub starts: usize,
    /// How many of them came to rest.
    pub at_rest: usize,
    /// How many neither rested nor closed: they are chaotic, quasi-periodic or slow.
    pub unsettled: usize,
    /// False if the budget cut the search short.
    pub finished: bool,
}

enum Fate {
    Rest,
    Known,
    New(Cycle),
    Unsettled,
}

impl Analysis<'_> {
    /// The stable limit cycles that orbits reach: from the [`start`](Self::start) if there is one,
    /// and else from random states and from beside the unstable equilibria.
    ///
    /// ```
    /// use ctrnn_core::{Network, analysis::Analysis};
    ///
    /// let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
    /// let found = Analysis::new(&oscillator).limit_cycles()?;
    /// assert!((found.cycles[0].period - 28.9999079).abs() < 1e-7);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn limit_cycles(&self) -> Result<Cycles, Error> {
        let (field, deadline) = self.begin()?;
        check_limit("neurons in a search for cycles", field.neurons() as f64, MAX_DENSE as u64)?;
        let starts = match &self.start {
            Some(start) => vec![start.clone()],
            None => self.varied_starts(&field, deadline.share(0.1)),
        };
        let (flow, time) =
            (Flow::new(&field, deadline), self.time.unwrap_or(3000.0 * field.slowest()));
        let mut found = Cycles { finished: true, ..Cycles::default() };
        for start in starts {
            match follow(&flow, start, time, &found.cycles) {
                Ok(Fate::Rest) => found.at_rest += 1,
                Ok(Fate::Known) => {}
                Ok(Fate::New(cycle)) => found.cycles.push(cycle),
                _ if deadline.has_passed() => {
                    found.finished = false;
                    break;
                }
                Ok(Fate::Unsettled) => found.unsettled += 1,
                Err(error) => return Err(error),
            }
            found.starts += 1;
        }
        found.cycles.sort_by(|a, b| a.period.total_cmp(&b.period));
        Ok(found)
    }

    fn varied_starts(&self, field: &Field, deadline: Deadline) -> Vec<Vec<f64>> {
        let mut random = self.random();
        let mut starts: Vec<_> = (0..STARTS).map(|_| field.random_state(&mut random)).collect();
        let mut unstable = equilibria::find(field, deadline, &mut random).equilibria;
        unstable.retain(|one| !one.is_stable());
        // Cycles are born around foci.
        unstable.sort_by_key(|one| one.eigenvalues.first().is_none_or(|first| first.im == 0.0));
        for one in unstable.into_iter().take(STARTS) {
            let beside = one.state.iter().enumerate().map(|(i, &y)| {
                y + field.scale(i, y, 1.0 + y.abs()) * random.random_range(-0.01..0.01)
            });
            starts.push(beside.collect());
        }
        starts
    }
}

/// Follows an orbit over ever longer windows, and tries to close it after each.
fn follow(flow: &Flow<'_>, mut state: Vec<f64>, time: f64, known: &[Cycle]) -> Result<Fate, Error> {
    let (mut left, mut longest) = (time, 50.0 * flow.field.slowest());
    while left > 0.0 {
        // Shorter windows resolve cycles that are quick beside the slowest neuron.
        let first = longest.min(left);
        let shorter =
            |window: &f64| Some(window / 32.0).filter(|&next| next > 20.0 * flow.field.fastest());
        for window in std::iter::successors(Some(first), shorter) {
            let states = flow.sample(&state, window, SAMPLES, 1e-9)?;
            state = states.row(states.nrows() - 1).to_vec();
            let [lowest, highest] = ranges(states.slice(s![SAMPLES / 2.., ..]));
            let size = highest - lowest;
            if size.iter().zip(&state).all(|(size, y)| *size < 1e-6 * (1.0 + y.abs())) {
                if window == first && window >= 10.0 * flow.field.slowest() {
                    return Ok(Fate::Rest);
                }
                break;
            }
            let returns = near_returns(states.view(), NEAR * norm(&size));
            for period in returns.take(3).map(|samples| samples * window / SAMPLES as f64) {
                let is_known = |state: ArrayView1<'_, f64>, period| {
                    known.iter().any(|cycle| lies_on(cycle, state, period))
                };
                if is_known(ArrayView1::from(&state), period) {
                    return Ok(Fate::Known);
                }
                if let Some(cycle) = shooting::close(flow, &state, period, norm(&size)) {
                    let is_known = is_known(cycle.states.row(0), cycle.period);
                    return Ok(if is_known { Fate::Known } else { Fate::New(cycle) });
                }
            }
        }
        (left, longest) = (left - first, 2.0 * longest);
    }
    Ok(Fate::Unsettled)
}

/// How many samples ago the orbit passed within `reach` of its end, heading the same way.
fn near_returns(states: ArrayView2<'_, f64>, reach: f64) -> impl Iterator<Item = f64> {
    let last = states.nrows() - 1;
    let heading = &states.row(last) - &states.row(last - 1);
    let along = states.dot(&heading) - states.row(last).dot(&heading);
    (0..last - 1).rev().filter_map(move |k| {
        (along[k] < 0.0 && along[k + 1] >= 0.0).then_some(())?;
        let share = along[k] / (along[k] - along[k + 1]);
        let crossing = &states.row(k) * (1.0 - share) + &states.row(k + 1) * share;
        (norm(&(crossing - states.row(last))) < reach).then_some((last - k) as f64 - share)
    })
}

/// Whether an orbit through `state`, of this period, is that cycle.
fn lies_on(cycle: &Cycle, state: ArrayView1<'_, f64>, period: f64) -> bool {
    let gap = |a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>| {
        a.iter().zip(b).fold(0.0, |most: f64, (a, b)| most.max((a - b).abs()))
    };
    let slack = 1e-6 * gap(cycle.highest.view(), cycle.lowest.view());
    let passes = |pair: ArrayView2<'_, f64>| {
        gap(pair.row(0), state) <= gap(pair.row(0), pair.row(1)) + slack
    };
    (cycle.period - period).abs() < 1e-3 * period
        && cycle.states.axis_windows(Axis(0), 2).into_iter().any(passes)
}
