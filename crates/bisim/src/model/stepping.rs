//! What the analyses of Euler's method and of RK4 share.

use ctrnn_core::DEFAULT_SUBSTEPS;
use ctrnn_core::interval::Interval;

use super::Neuron;
use super::rounding::Arithmetic;
use crate::Error;

pub(super) fn sum(
    mut terms: Vec<Interval>,
    more: impl IntoIterator<Item = Interval>,
) -> Vec<Interval> {
    terms.iter_mut().zip(more).for_each(|(term, more)| *term += more);
    terms
}

pub(super) fn compute_slopes(b: &[Neuron], states: &[Interval]) -> Vec<Interval> {
    b.iter().zip(states).map(|(neuron, &y)| neuron.unit.slope(y)).collect()
}

/// F(y − x) − F(y) = x − W·S·x, with chord slopes S.
pub(super) fn multiply_jacobian(
    b: &[Neuron],
    slopes: &[Interval],
    x: &[Interval],
) -> Vec<Interval> {
    let passed: Vec<_> = slopes.iter().zip(x).map(|(&slope, &x)| slope * x).collect();
    let row = |(i, neuron): (usize, &Neuron)| {
        let (mut own, mut others) = (Interval::ONE, Interval::ZERO);
        for &(j, weight) in &neuron.weights {
            if j == i { own = own - slopes[i] * weight } else { others += passed[j] * weight }
        }
        own * x[i] - others
    };
    b.iter().enumerate().map(row).collect()
}

/// H/K, the shortest that a substep can be. Refuses time scales at which a step could overflow.
pub(super) fn bound_min_substep(
    step: f64,
    arithmetic: Arithmetic,
    weight_error: f64,
    b: &[Neuron],
) -> Result<Interval, Error> {
    let min_substep = Interval::point(step) / bound_substep_count(step, weight_error, b);
    for (i, neuron) in b.iter().enumerate() {
        arithmetic.admit("time constant", i, neuron.tau.into())?;
        arithmetic.admit("number of steps in a unit of time", i, Interval::ONE / min_substep)?;
    }
    Ok(min_substep)
}

/// An upper bound on the number of default substeps in `step`. The maximum Euler substep is the
/// lesser of τ/20 and a length above 0.875/R, where R bounds the Jacobian's row sums, and the RK4
/// substep is no shorter. The constants leave 5% for the controller's rounding of these.
fn bound_substep_count(step: f64, weight_error: f64, b: &[Neuron]) -> f64 {
    let steepest: Vec<_> = b.iter().map(|n| n.unit.slope(Interval::ENTIRE).magnitude()).collect();
    let common = 1.0 + weight_error * steepest.iter().sum::<f64>();
    let rate = |neuron: &Neuron| {
        let row: f64 = neuron.weights.iter().map(|&(j, weight)| weight.abs() * steepest[j]).sum();
        (1.2 * (common + row)).max(21.0) / neuron.tau
    };
    (step * b.iter().map(rate).fold(0.0, f64::max)).ceil().max(1.0).min(DEFAULT_SUBSTEPS.into())
}
