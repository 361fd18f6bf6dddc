//! B stepped by Euler's method, as a disturbed solution of B's equations.
//!
//! The curve z joins the iterates by straight lines, shifted by what rounding took off the start.
//! Its slope v obeys τ·v = F(z − shift − θ·H·v, u) + rounding, for some θ in [0, 1].

use ctrnn_core::interval::Interval;

use super::Neuron;
use super::mismatch::{Mismatch, narrow};
use super::rounding::Arithmetic;
use super::stepping::{bound_min_substep, compute_slopes, multiply_jacobian, sum};
use crate::{Deployment, Error};

const MAX_PASSES: usize = 6;
/// The roundings that a term of the slope can meet, beside those of the sum.
const TERM_ROUNDINGS: usize = 12;

#[derive(Clone, Debug)]
pub(crate) struct Euler {
    step: f64,
    /// Holds z, and the iterates, for all time.
    pub states: Vec<Interval>,
    /// How far z is from the iterates.
    pub shifts: Vec<f64>,
    /// How far the output of z is from the computed output of the iterates.
    pub output_errors: Vec<f64>,
    /// What the roundings of the slope add to τ·v, and what the shift adds.
    floors: Vec<Interval>,
    /// What the rounding of the new state adds to τ·v, for each unit of that state.
    graininess: Vec<f64>,
    /// Holds v for all time.
    speeds: Vec<Interval>,
    /// At least H times the largest row sum of the Jacobian.
    stiffness: f64,
}

impl Euler {
    pub(super) fn new(
        deployment: Deployment,
        mismatch: &Mismatch,
        b: &[Neuron],
        inputs: &[Interval],
    ) -> Result<Self, Error> {
        let Deployment { step, precision } = deployment;
        let limit = 2.0 * b.iter().map(|neuron| neuron.tau).fold(f64::INFINITY, f64::min);
        if !(step > 0.0 && step < limit) {
            return Err(Error::Step { step, limit });
        }
        let arithmetic = Arithmetic::new(precision);
        let shortest = bound_min_substep(step, arithmetic, mismatch.weights, b)?;
        let grain = |n: &Neuron| (Interval::point(arithmetic.roundoff) * n.tau / shortest).hi;
        let graininess: Vec<_> = b.iter().map(grain).collect();
        let shifts: Vec<_> = b.iter().map(|n| arithmetic.bound_start_error(n.start)).collect();
        let shifted = |i: usize, y: Interval| y + Interval::symmetric(shifts[i]);

        // The roundings grow with the states. So guess a box, and show that no step leaves it.
        let reach = |i: usize, total| reach(shifted(i, b[i].start), total, step, b[i].tau);
        let twice = |y: Interval| Interval::symmetric(2.0 * y.magnitude() + 1.0);
        let outputs = Neuron::outputs(b, &vec![Interval::ENTIRE; b.len()]);
        let totals =
            sum(mismatch.nominal(b, &outputs, inputs), mismatch.within(b, &outputs, inputs));
        let guess: Vec<_> = (0..b.len()).map(|i| twice(reach(i, totals[i]))).collect();
        let rounding = arithmetic.roundings(mismatch, b, &guess, inputs, TERM_ROUNDINGS)?.slopes;
        let rounded = |i: usize, total| reach(i, total + rounding[i] + guess[i] * graininess[i]);
        if let Some(neuron) = (0..b.len()).find(|&i| !guess[i].contains(rounded(i, totals[i]))) {
            return Err(Error::Swamped { neuron, step, precision });
        }
        let iterates = mismatch.confine(b, inputs, rounded);
        let states: Vec<_> = (0..b.len()).map(|i| shifted(i, iterates[i])).collect();

        let roundings = arithmetic.roundings(mismatch, b, &iterates, inputs, TERM_ROUNDINGS)?;
        let slopes = compute_slopes(b, &states);
        let apart: Vec<_> = shifts.iter().map(|&shift| Interval::symmetric(shift)).collect();
        let output_error = |j: usize| (slopes[j] * apart[j] + roundings.outputs[j]).hi;
        let unit_rows = multiply_jacobian(b, &slopes, &vec![Interval::symmetric(1.0); b.len()]);
        let stiffness = |(row, neuron): (Interval, &Neuron)| (row * step / neuron.tau).hi;
        Ok(Self {
            step,
            output_errors: (0..b.len()).map(output_error).collect(),
            floors: sum(roundings.slopes, multiply_jacobian(b, &slopes, &apart)),
            speeds: vec![Interval::ENTIRE; b.len()],
            stiffness: unit_rows.into_iter().zip(b).map(stiffness).fold(0.0, f64::max),
            states,
            shifts,
            graininess,
        }
        .with_speeds(mismatch, b, inputs))
    }

    fn with_speeds(mut self, mismatch: &Mismatch, b: &[Neuron], inputs: &[Interval]) -> Self {
        let outputs = Neuron::outputs(b, &self.states);
        let errors = self.errors(mismatch, b, &self.states, inputs);
        let totals = sum(mismatch.nominal(b, &outputs, inputs), errors);
        self.speeds = (0..b.len()).map(|i| (totals[i] - self.states[i]) / b[i].tau).collect();
        self
    }

    /// All that is added to τ·v but the lag, for a step that begins within `begun`.
    fn errors(
        &self,
        mismatch: &Mismatch,
        b: &[Neuron],
        begun: &[Interval],
        inputs: &[Interval],
    ) -> Vec<Interval> {
        let grain = |i: usize| Interval::symmetric(begun[i].magnitude()) * self.graininess[i];
        let roundings = (0..b.len()).map(|i| self.floors[i] + grain(i));
        sum(mismatch.within(b, &Neuron::outputs(b, begun), inputs), roundings)
    }

    /// τ·v − F(z, u), while z is in `states`. Each bound on v gives one on that, and so on v again.
    pub(super) fn within(
        &self,
        mismatch: &Mismatch,
        b: &[Neuron],
        states: &[Interval],
        inputs: &[Interval],
    ) -> Vec<Interval> {
        let elapsed = Interval::new(0.0, self.step);
        let totals = mismatch.nominal(b, &Neuron::outputs(b, states), inputs);
        let speed = |i: usize, added: Interval| (totals[i] - states[i] + added) / b[i].tau;
        let mut speeds = self.speeds.clone();
        if self.stiffness < 1.0 {
            let errors = self.errors(mismatch, b, &self.states, inputs);
            let fastest = (0..b.len()).map(|i| speed(i, errors[i]).magnitude()).fold(0.0, f64::max);
            let bound = Interval::symmetric(fastest) / (Interval::ONE - self.stiffness);
            narrow(&mut speeds, std::iter::repeat(bound));
        }
        let mut added = Vec::new();
        for _ in 0..MAX_PASSES {
            // This holds z, the iterate before it, and all between.
            let back = |i: usize| elapsed * speeds[i] + Interval::symmetric(self.shifts[i]);
            let near: Vec<_> =
                (0..b.len()).map(|i| self.states[i].refine(states[i] - back(i))).collect();
            let lags = multiply_jacobian(b, &compute_slopes(b, &near), &speeds)
                .into_iter()
                .map(|x| elapsed * x);
            added = sum(self.errors(mismatch, b, &near, inputs), lags);
            if !narrow(&mut speeds, (0..b.len()).map(|i| speed(i, added[i]))) {
                break;
            }
        }
        added
    }
}

/// Where y ← (1 − a)·y + a·x stays, for x in `total` and a up to step/τ. Above 1 it overshoots.
pub(crate) fn reach(start: Interval, total: Interval, step: f64, tau: f64) -> Interval {
    if step <= tau {
        return total.hull(start);
    }
    let overshoot = Interval::point(step) / (Interval::point(tau) * 2.0 - step);
    let radius = (overshoot * total.radius()).magnitude().max((start - total.centre()).magnitude());
    Interval::symmetric(radius) + total.centre()
}
