//! B stepped by the default controller, as a disturbed solution of B's equations.
//!
//! The curve z is a quadratic through the compensated RK4 iterates, so that its defect is of the
//! second order in the substep. The numbers refer to the inequalities in `docs/deviations.md`.

use ctrnn_core::interval::Interval;
use ctrnn_core::{CARRY_RATIO, DEFAULT_SUBSTEPS};

use super::Neuron;
use super::mismatch::{Mismatch, narrow};
use super::rounding::Arithmetic;
use super::stepping::{bound_min_substep, compute_slopes, multiply_jacobian, sum};
use crate::{Deployment, Error};

const MAX_PASSES: usize = 12;
/// The roundings that a term of the increment can meet, beside those of the slope's sum.
const TERM_ROUNDINGS: usize = 20;
/// A default substep is at most min(τ)/2; the excess covers the rounding of τ and of the count.
const MAX_SUBSTEP_RATIO: f64 = 0.51;

/// Each field but the first has an element for each neuron, and holds for all time.
#[derive(Clone, Debug)]
pub(crate) struct Rk4 {
    max_substep: f64,
    /// Contains z, the states and the stages.
    pub states: Vec<Interval>,
    /// The distance of the state from z, at the end of a substep.
    pub state_errors: Vec<f64>,
    /// The distance of the computed output from the output of z, at the end of a substep.
    pub output_errors: Vec<f64>,
    /// ±q: what the roundings add to τ·ż.
    roundings: Vec<Interval>,
    /// ±ζ: how far the roundings move a stage relative to z.
    offsets: Vec<Interval>,
    /// ±V: contains the slope of every stage.
    speeds: Vec<Interval>,
}

impl Rk4 {
    pub(super) fn new(
        Deployment { step, precision }: Deployment,
        mismatch: &Mismatch,
        b: &[Neuron],
        inputs: &[Interval],
    ) -> Result<Self, Error> {
        let min_tau = b.iter().map(|neuron| neuron.tau).fold(f64::INFINITY, f64::min);
        let limit = f64::from(DEFAULT_SUBSTEPS) * min_tau / 2.0;
        if !(step > 0.0 && step <= limit) {
            return Err(Error::Overrun { step, limit });
        }
        let arithmetic = Arithmetic::new(precision);
        let roundoff = Interval::point(arithmetic.roundoff);
        let max_substep = step.min(MAX_SUBSTEP_RATIO * min_tau);
        let min_substep = bound_min_substep(step, arithmetic, mismatch.weights, b)?;
        // Exported C keeps a carry of up to 4ρ·|y| when the caller overwrites its state.
        let bound_shift = |neuron: &Neuron| {
            let carry = symmetric(neuron.start) * roundoff * 5.0;
            (carry + arithmetic.bound_start_error(neuron.start)).hi
        };
        let shifts: Vec<_> = b.iter().map(bound_shift).collect();

        // (R2) to (R4), while the states and the stages are in `states`.
        let bound_roundings = |states: &[Interval]| {
            let errors = arithmetic.roundings(mismatch, b, states, inputs, TERM_ROUNDINGS)?;
            let bound_neuron = |i: usize| {
                let (tau, grain) = (b[i].tau, symmetric(states[i]) * roundoff);
                // The factor 1.01 covers the rounding of the controller's own comparison.
                let may_drop_carry = 1.01 * CARRY_RATIO * step >= tau;
                let lost = grain * (roundoff * 16.0 + if may_drop_carry { 4.0 } else { 0.0 });
                let rounding = errors.slopes[i] + lost * tau / min_substep;
                let offset = rounding * 2.0 * max_substep / tau + grain * 6.0;
                (rounding, offset + Interval::symmetric(shifts[i]))
            };
            let (roundings, offsets): (Vec<_>, Vec<_>) = (0..b.len()).map(bound_neuron).unzip();
            Ok::<_, Error>((roundings, offsets, errors.outputs))
        };
        // (R5) and (R6): the box and the speed of neuron i, if its total input is in `total`.
        let enclose = |i: usize, total: Interval, rounding: Interval, offset: Interval| {
            let total = total + offset + rounding * 2.0;
            let iterates = total.hull(b[i].start + Interval::symmetric(shifts[i]));
            let speed = symmetric(total - iterates) / (Interval::point(b[i].tau) - max_substep);
            (iterates + speed * max_substep + offset, speed)
        };
        let compute_totals = |states: &[Interval]| {
            let outputs = Neuron::outputs(b, states);
            sum(mismatch.nominal(b, &outputs, inputs), mismatch.within(b, &outputs, inputs))
        };

        // The roundings grow with the states, so assume a box and show that no stage leaves it.
        let totals = compute_totals(&vec![Interval::ENTIRE; b.len()]);
        let assume = |i: usize| totals[i].hull(b[i].start).magnitude() * 4.0 + 1.0;
        let assumed: Vec<_> = (0..b.len()).map(|i| Interval::symmetric(assume(i))).collect();
        let (roundings, offsets, _) = bound_roundings(&assumed)?;
        let reach = |i: usize, total| enclose(i, total, roundings[i], offsets[i]).0;
        if let Some(neuron) = (0..b.len()).find(|&i| !assumed[i].contains(reach(i, totals[i]))) {
            return Err(Error::Swamped { neuron, step, precision });
        }
        let states = mismatch.confine(b, inputs, reach);

        let (roundings, offsets, activation_errors) = bound_roundings(&states)?;
        let (totals, slopes) = (compute_totals(&states), compute_slopes(b, &states));
        let bound_speed = |i: usize| enclose(i, totals[i], roundings[i], offsets[i]).1;
        // (R11)
        let state_error =
            |i: usize| symmetric(states[i]) * roundoff * 4.0 + Interval::symmetric(shifts[i]);
        let output_error = |i: usize| (slopes[i] * state_error(i) + activation_errors[i]).hi;
        Ok(Self {
            max_substep,
            state_errors: (0..b.len()).map(|i| state_error(i).hi).collect(),
            output_errors: (0..b.len()).map(output_error).collect(),
            speeds: (0..b.len()).map(bound_speed).collect(),
            states,
            roundings,
            offsets,
        })
    }

    /// Encloses τ·ż − F(z, u) while z is in `states`.
    pub(super) fn within(
        &self,
        mismatch: &Mismatch,
        b: &[Neuron],
        states: &[Interval],
        inputs: &[Interval],
    ) -> Vec<Interval> {
        let (h, offsets, neurons) = (self.max_substep, &self.offsets, 0..b.len());
        let outputs = Neuron::outputs(b, states);
        let mismatches = mismatch.within(b, &outputs, inputs);
        let totals = sum(mismatch.nominal(b, &outputs, inputs), mismatches.iter().copied());
        // A·x, for x symmetric about 0.
        let apply_jacobian = |slopes: &[Interval], x: &[Interval]| {
            let passed = slopes.iter().zip(x).map(|(&slope, &x)| slope * x).sum::<Interval>();
            sum(multiply_jacobian(b, slopes, x), std::iter::repeat(passed * mismatch.weights))
        };

        // (R7) and (R8): each bound on V and D gives one on Δ and S, and so the next on V and D.
        let mut speeds = self.speeds.clone();
        let mut speed_changes: Vec<_> = speeds.iter().map(|&speed| speed * 2.0).collect();
        let (mut distances, mut region, mut slopes) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..MAX_PASSES {
            let bound_distance = |i: usize| (speeds[i] + speed_changes[i] * 2.0) * h + offsets[i];
            distances = neurons.clone().map(bound_distance).collect();
            let enclose_stages = |i: usize| self.states[i].refine(states[i] + distances[i]);
            region = neurons.clone().map(enclose_stages).collect();
            slopes = compute_slopes(b, &region);

            let excess = apply_jacobian(&slopes, &distances);
            let bound_speed = |i: usize| (symmetric(totals[i] - states[i]) + excess[i]) / b[i].tau;
            let has_speed_gain = narrow(&mut speeds, neurons.clone().map(bound_speed));
            let moves: Vec<_> = neurons.clone().map(|i| speeds[i] * h + offsets[i] * 2.0).collect();
            let changes = apply_jacobian(&slopes, &moves).into_iter().zip(b);
            let has_change_gain = narrow(&mut speed_changes, changes.map(|(x, n)| x / n.tau));
            if !(has_speed_gain || has_change_gain) {
                break;
            }
        }

        // (R9) and (R10)
        let bound_mean = |i: usize| (speed_changes[i] * h * 2.0 + offsets[i] * 5.0) / 3.0;
        let linear = apply_jacobian(&slopes, &neurons.clone().map(bound_mean).collect::<Vec<_>>());
        let bound_remainder = |j: usize| {
            let variation = bound_slope_variation(&b[j], region[j], slopes[j], distances[j]);
            distances[j] * variation * 5.0 / 3.0
        };
        let remainders: Vec<_> = neurons.clone().map(bound_remainder).collect();
        let common = remainders.iter().copied().sum::<Interval>() * mismatch.weights;
        let bound_defect = |i: usize| {
            let curved = b[i].weights.iter().fold(common, |sum, &(j, w)| sum + remainders[j] * w);
            linear[i] + curved + self.roundings[i] + mismatches[i]
        };
        neurons.map(bound_defect).collect()
    }
}

/// σ: how far a chord's slope can be from the slope at its end, for chords in `region` that are no
/// longer than `distance`. `slope` contains them all.
fn bound_slope_variation(
    Neuron { unit, .. }: &Neuron,
    region: Interval,
    slope: Interval,
    distance: Interval,
) -> f64 {
    let width = (Interval::point(slope.hi) - slope.lo).hi;
    let Some(curvature) = unit.shape.curvature(unit.argument(region)) else { return width };
    let steepness = Interval::point(unit.gain) * unit.steepness;
    width.min((distance * curvature * unit.height * steepness * steepness / 2.0).magnitude())
}

fn symmetric(x: Interval) -> Interval {
    Interval::symmetric(x.magnitude())
}
