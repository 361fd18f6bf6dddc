//! Detects a δ that says no more than the bounded range of the activation does.

use ctrnn_core::interval::Interval;

use crate::Observable;
use crate::check::field::{Field, States};
use crate::model::{Neuron, Pair};

/// A sigmoid never reaches the ends of its range, so a trivial δ is somewhat below the range bound.
/// The margin is this fraction of what the activation's range contributes to that bound.
const RELATIVE_MARGIN: f64 = 0.1;

/// Encloses a quantity, given only that each output is within the activation's range.
struct RangeEnclosure {
    values: Interval,
    /// The part of the magnitude of `values` that is due to the activation's range.
    activation_part: f64,
}

/// Whether `delta` is no better than the distance that the activation's range alone implies. It is
/// false if the activation does not reach the observed quantities.
pub(crate) fn is_trivial(pair: &Pair, delta: f64) -> bool {
    is_trivial_for_unequal_inputs(pair, delta)
        || (pair.on == Observable::States && reaches_bound(delta, &enclose_differences(pair)))
}

/// Like [`is_trivial`], where A and B may receive different signals within the input ranges.
pub(crate) fn is_trivial_for_unequal_inputs(pair: &Pair, delta: f64) -> bool {
    let [a, b] = [&pair.a, &pair.b].map(|neurons| enclose_observed(pair, neurons));
    let subtract = |(a, b): (&RangeEnclosure, &RangeEnclosure)| RangeEnclosure {
        values: a.values - b.values,
        activation_part: a.activation_part.max(b.activation_part),
    };
    reaches_bound(delta, &Vec::from_iter(a.iter().zip(&b).map(subtract)))
}

fn reaches_bound(delta: f64, differences: &[RangeEnclosure]) -> bool {
    let bound = Interval::norm_up(differences.iter().map(|one| one.values));
    let activation_part =
        Interval::norm_up(differences.iter().map(|one| one.activation_part.into()));
    activation_part > 0.0 && delta >= bound - RELATIVE_MARGIN * activation_part
}

fn get_output_ranges(neurons: &[Neuron]) -> Vec<Interval> {
    neurons.iter().map(|neuron| neuron.unit.output(Interval::ENTIRE)).collect()
}

/// The observed outputs or states of one network.
fn enclose_observed(pair: &Pair, neurons: &[Neuron]) -> Vec<RangeEnclosure> {
    let (outputs, states) = (get_output_ranges(neurons), States::new(neurons, &pair.inputs));
    let enclose = |&index: &usize| match pair.on {
        Observable::Outputs => {
            RangeEnclosure { values: outputs[index], activation_part: outputs[index].width() }
        }
        Observable::States => {
            let weights = neurons[index].weights.iter();
            let widths = weights.map(|&(source, weight)| weight.abs() * outputs[source].width());
            RangeEnclosure { values: states.limits()[index], activation_part: widths.sum() }
        }
    };
    pair.observed.iter().map(enclose).collect()
}

/// The differences of the observed states, from their own equations. A shared input cancels there,
/// and an inhibitory self-connection never widens a difference.
fn enclose_differences(pair: &Pair) -> Vec<RangeEnclosure> {
    let outputs = [&pair.a, &pair.b].map(|neurons| get_output_ranges(neurons));
    let states_a = States::new(&pair.a, &pair.inputs);
    let enclose = |&index: &usize| {
        let equation = &pair.differences[index];
        let mut total = equation.external(&pair.inputs) - equation.lag * states_a.limits()[index];
        let mut activation_part = 0.0;
        for coupling in &equation.couplings {
            let get_output = |all: &Vec<Interval>| all.get(coupling.source).copied();
            let [of_a, of_b] =
                outputs.each_ref().map(|all| get_output(all).unwrap_or(Interval::ZERO));
            let is_self_inhibition = coupling.source == index
                && (pair.b[index].unit.slope(Interval::ENTIRE) * coupling.through_gap).centre()
                    < 0.0;
            let gap = if is_self_inhibition { Interval::ZERO } else { of_a - of_b };
            total += coupling.apply(of_a, gap);
            activation_part += (gap * coupling.through_gap).magnitude();
        }
        RangeEnclosure { values: total.hull(pair.start_difference(index)), activation_part }
    };
    pair.observed.iter().map(enclose).collect()
}
