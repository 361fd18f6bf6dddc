//! The pair of networks as a polynomial system with bounded disturbances, within a region.

use ctrnn_core::interval::Interval;

use super::boxes::Region;
use super::chart::{Chart, Charted, Enclosed, Quantity};
use super::enclosure::Enclosure;
use crate::model::{Difference, Neuron, Pair, Unit};
use crate::poly::Polynomial;
use crate::proof::Frame;
use crate::{Flaw, Observable};

/// The most neurons, in both networks together, that a polynomial system may have.
pub(crate) const MAX_VARIABLES: usize = 10;
const MAX_DEGREE: u32 = 21;

/// While the networks are in the region, their coordinates z lie in `set` and in the cube
/// [−1, 1]ⁿ, and ż = flow(z) + Σ size·direction·w for some w in [−1, 1], one a disturbance.
/// Time is measured in the slowest time constant.
pub(crate) struct System {
    pub set: Vec<Enclosed>,
    pub flow: Vec<Enclosed>,
    pub disturbances: Vec<Disturbance>,
    /// z at the start, as a function of other variables, which lie in `start_set` and the cube.
    pub start: Vec<Enclosed>,
    pub start_set: Vec<Enclosed>,
    /// The observed distance is at most unit·√this + `distance_error`.
    pub squared_distance: Enclosed,
    pub distance_error: f64,
    /// The worst error, beside the range that it disturbs, and the part of that which comes from
    /// the polynomials and not from an unknown drive. They only guide the search.
    pub coarseness: f64,
    pub misfit: f64,
}

pub(crate) struct Disturbance {
    pub size: f64,
    pub direction: Vec<Enclosed>,
    /// Whether an input causes it, and not the error of the polynomials.
    pub is_input: bool,
}

/// A quantity that is within `error` of a polynomial in the coordinates.
#[derive(Clone, Default)]
struct Approximation {
    value: Enclosed,
    error: f64,
}

impl Approximation {
    fn exact(value: Enclosed) -> Self {
        Self { value, error: 0.0 }
    }

    /// A signal within `range`, minus a polynomial.
    fn signal_minus(range: Interval, value: &Enclosed) -> Self {
        Self { value: Enclosed::constant(range.centre().into()) - value, error: range.radius() }
    }

    fn plus(self, factor: impl Into<Interval>, other: &Self) -> Self {
        let factor = factor.into();
        Self {
            value: self.value + other.value.map(|&coefficient| coefficient * factor),
            error: (Interval::point(factor.magnitude()) * other.error + self.error).hi,
        }
    }
}

/// The outputs of one neuron in both networks, 0 where it is absent, and A's minus B's.
struct Outputs {
    a: Approximation,
    b: Approximation,
    gap: Approximation,
}

/// τ·(the speed of a coordinate's quantity) = `internal` + Σ weight·input.
struct Equation {
    tau: f64,
    /// `internal` includes it.
    drive: Interval,
    internal: Approximation,
    input_weights: Vec<(usize, Interval)>,
}

impl System {
    pub fn new(pair: &Pair, region: &Region, frame: &Frame) -> Result<Self, Flaw> {
        if pair.a.len() + pair.b.len() > MAX_VARIABLES {
            return Err(Flaw::TooMuchWork("a barrier for so many neurons"));
        }
        if frame.degree > MAX_DEGREE || !(frame.unit.is_normal() && frame.unit > 0.0) {
            return Err(Flaw::Malformed("the barrier's frame"));
        }
        let chart = Chart::new(&narrowed(pair, region, frame.assumed)?);
        let neurons = 0..pair.a.len().max(pair.b.len());
        let outputs: Vec<_> = neurons.map(|j| outputs(pair, &chart, j, frame.degree)).collect();

        let dimension = chart.axes.len();
        let blank = |size, is_input| Disturbance {
            size,
            direction: vec![Enclosed::default(); dimension],
            is_input,
        };
        let mut disturbances: Vec<_> = pair.inputs.iter().map(|_| blank(1.0, true)).collect();
        let (mut flow, mut coarseness, mut misfit) = (Vec::new(), 0.0_f64, 0.0_f64);
        for (k, &(quantity, scale)) in chart.axes.iter().enumerate() {
            let Equation { tau, drive, mut internal, input_weights } = match quantity {
                Quantity::StateA(i) => of_state(&pair.a[i], &chart.a[i], |j| &outputs[j].a),
                Quantity::StateB(i) => of_state(&pair.b[i], &chart.b[i], |j| &outputs[j].b),
                Quantity::Difference(i) => of_difference(pair, &chart, i, &outputs),
            };
            let pace = Interval::point(pair.slowest_tau()) / tau / scale.radius;
            for (l, weight) in input_weights {
                let input = pair.inputs[l];
                internal.value += Polynomial::constant(weight * input.centre());
                disturbances[l].direction[k] = Polynomial::constant(weight * input.radius() * pace);
            }
            let speed = Approximation::default().plus(pace, &internal);
            flow.push(speed.value);
            coarseness = coarseness.max(internal.error / scale.radius);
            misfit = misfit.max((internal.error - drive.radius()) / scale.radius);
            let mut error = blank(speed.error, false);
            error.direction[k] = Polynomial::constant(Interval::ONE);
            disturbances.push(error);
        }
        disturbances.retain(|d| d.size != 0.0 && d.direction.iter().any(|c| c.terms().count() > 0));

        let observe = |&i: &usize| match pair.on {
            Observable::States => Approximation::exact(chart.difference[i].value.clone()),
            Observable::Outputs => outputs[i].gap.clone(),
        };
        let gaps: Vec<_> = pair.observed.iter().map(observe).collect();
        let square = |gap: &Approximation| gap.value.map(|&c| c / frame.unit).pow(2);
        let distance_error = Interval::norm_up(gaps.iter().map(|gap| gap.error.into()));
        let (start, start_set) = chart.starts(pair);
        Ok(Self {
            set: chart.set,
            flow,
            disturbances,
            start,
            start_set,
            squared_distance: gaps.iter().map(square).sum(),
            distance_error,
            coarseness: coarseness.max(distance_error / frame.unit),
            misfit: misfit.max(distance_error / frame.unit),
        })
    }
}

/// The part of the region in which the observed states are at most `assumed` apart.
fn narrowed(pair: &Pair, region: &Region, assumed: Option<f64>) -> Result<Region, Flaw> {
    let mut region = region.clone();
    let Some(assumed) = assumed else { return Ok(region) };
    for &i in &pair.observed {
        let limit = Interval::symmetric(assumed);
        if pair.on != Observable::States
            || !limit.is_finite()
            || !limit.contains(pair.start_difference(i))
        {
            return Err(Flaw::Malformed("the assumed distance"));
        }
        region.difference[i] = region.difference[i].refine(limit);
        region.a[i] = region.a[i].refine(region.b[i] + region.difference[i]);
        region.b[i] = region.b[i].refine(region.a[i] - region.difference[i]);
    }
    Ok(region)
}

fn output(unit: &Unit, state: &Charted, enclosure: &Enclosure) -> Approximation {
    let argument = (&state.value + unit.bias) * unit.gain * unit.steepness;
    let shape = Approximation { value: enclosure.of(&argument), error: enclosure.error };
    Approximation::exact(Polynomial::constant(unit.offset.into())).plus(unit.height, &shape)
}

fn outputs(pair: &Pair, chart: &Chart, j: usize, degree: u32) -> Outputs {
    let alone = |neurons: &[Neuron], states: &[Charted]| {
        neurons.get(j).map_or_else(Approximation::default, |Neuron { unit, .. }| {
            let enclosure = Enclosure::new(unit.shape, unit.argument(states[j].range), degree);
            output(unit, &states[j], &enclosure)
        })
    };
    let (a, b) = (alone(&pair.a, &chart.a), alone(&pair.b, &chart.b));
    let separate = Outputs { gap: a.clone().plus(-1.0, &b), a, b };
    let shared = shared_outputs(pair, chart, j, degree);
    shared.filter(|shared| shared.gap.error < separate.gap.error).unwrap_or(separate)
}

/// One polynomial for both networks. Its errors at two nearby arguments nearly cancel, so the
/// gap's error shrinks with the gap.
fn shared_outputs(pair: &Pair, chart: &Chart, j: usize, degree: u32) -> Option<Outputs> {
    let (unit_a, unit_b) = (&pair.a.get(j)?.unit, &pair.b.get(j)?.unit);
    if unit_a.shape != unit_b.shape {
        return None;
    }
    let (state_a, state_b) = (&chart.a[j], &chart.b[j]);
    let arguments = unit_a.argument(state_a.range).hull(unit_b.argument(state_b.range));
    let enclosure = Enclosure::new(unit_a.shape, arguments, degree);
    let (a, b) = (output(unit_a, state_a, &enclosure), output(unit_b, state_b, &enclosure));
    let apart = unit_a.argument_gap(unit_b, state_a.range, chart.difference[j].range);
    let error = Interval::symmetric(enclosure.slope_error) * apart * unit_b.height
        + Interval::symmetric(enclosure.error) * (Interval::point(unit_a.height) - unit_b.height);
    let gap = Approximation { value: &a.value - &b.value, error: error.magnitude() };
    Some(Outputs { a, b, gap })
}

fn of_state<'a>(
    neuron: &Neuron,
    state: &Charted,
    output: impl Fn(usize) -> &'a Approximation,
) -> Equation {
    let leak = Approximation::signal_minus(neuron.drive, &state.value);
    Equation {
        tau: neuron.tau,
        drive: neuron.drive,
        internal: neuron.weights.iter().fold(leak, |sum, &(j, weight)| sum.plus(weight, output(j))),
        input_weights: neuron.input_weights.iter().map(|&(l, weight)| (l, weight.into())).collect(),
    }
}

fn of_difference(pair: &Pair, chart: &Chart, i: usize, outputs: &[Outputs]) -> Equation {
    let Difference { lag, couplings, input_weights, drive } = &pair.differences[i];
    let leak = Approximation::signal_minus(*drive, &chart.difference[i].value)
        .plus(-*lag, &Approximation::exact(chart.a[i].value.clone()));
    let internal = couplings.iter().fold(leak, |sum, coupling| {
        let Outputs { a, gap, .. } = &outputs[coupling.source];
        sum.plus(coupling.direct, a).plus(coupling.through_gap, gap)
    });
    Equation { tau: pair.b[i].tau, drive: *drive, internal, input_weights: input_weights.clone() }
}
