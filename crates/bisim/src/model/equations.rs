//! The right-hand sides of one network, and of the difference between two.

use std::collections::BTreeMap;

use ctrnn_core::Network;
use ctrnn_core::interval::Interval;

use super::Unit;

/// τ·ẏ = −y + Σ weight·output + Σ input weight·input + drive, from y(0) in `start`.
///
/// The drive is any measurable signal within its interval, and need not be constant.
#[derive(Clone, Debug)]
pub(crate) struct Neuron {
    pub tau: f64,
    pub unit: Unit,
    pub weights: Vec<(usize, f64)>,
    pub input_weights: Vec<(usize, f64)>,
    pub drive: Interval,
    pub start: Interval,
}

impl Neuron {
    /// The neurons of a network; neuron i starts in `start(i)`.
    pub fn all(network: &Network, start: impl Fn(usize) -> Interval) -> Vec<Self> {
        let neuron = |i| Self {
            tau: network.tau()[i],
            unit: Unit::new(network.activation(), network.gain()[i], network.bias()[i]),
            weights: network.weights().row(i).collect(),
            input_weights: network.input_weights().row(i).collect(),
            drive: network.drive()[i].into(),
            start: start(i),
        };
        (0..network.neurons()).map(neuron).collect()
    }

    /// The outputs of these neurons while their states are in a box.
    pub fn outputs(neurons: &[Self], states: &[Interval]) -> Vec<Interval> {
        neurons.iter().zip(states).map(|(neuron, &y)| neuron.unit.output(y)).collect()
    }

    /// What stands in for this neuron in a network that lacks it: a state that stays at 0.
    pub fn absent(&self) -> Self {
        let (weights, input_weights, zero) = (Vec::new(), Vec::new(), Interval::ZERO);
        Self { weights, input_weights, drive: zero, start: zero, ..*self }
    }

    /// What the drive and the inputs contribute.
    pub fn external(&self, inputs: &[Interval]) -> Interval {
        self.drive + self.input_weights.iter().map(|&(l, v)| inputs[l] * v).sum::<Interval>()
    }
}

/// The equation of e = y_A − y_B for one neuron, with `lag` = τ_B/τ_A − 1:
///
/// τ_B·ė = −e − lag·y_A + Σ (direct·φ_A + through_gap·(φ_A − φ_B)) + Σ weight·input + drive.
///
/// A neuron that a network lacks has output 0 there. Equal parameters cancel exactly.
#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub lag: Interval,
    /// In the order of their sources.
    pub couplings: Vec<Coupling>,
    pub input_weights: Vec<(usize, Interval)>,
    pub drive: Interval,
}

/// How the two outputs of neuron `source` enter a [`Difference`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coupling {
    pub source: usize,
    pub direct: Interval,
    pub through_gap: f64,
}

impl Coupling {
    pub fn apply(&self, output: Interval, output_gap: Interval) -> Interval {
        self.direct * output + output_gap * self.through_gap
    }
}

impl Difference {
    pub fn new(a: &Neuron, b: &Neuron) -> Self {
        let lag = (Interval::point(b.tau) - a.tau) / a.tau;
        let excess = |of_a: Interval, of_b: Interval| of_a - of_b + lag * of_a;
        let coupling = |(source, [of_a, of_b]): (usize, [f64; 2])| Coupling {
            source,
            direct: excess(of_a.into(), of_b.into()),
            through_gap: of_b,
        };
        Self {
            lag,
            couplings: side_by_side(&a.weights, &b.weights).map(coupling).collect(),
            input_weights: side_by_side(&a.input_weights, &b.input_weights)
                .map(|(l, [of_a, of_b])| (l, excess(of_a.into(), of_b.into())))
                .collect(),
            drive: excess(a.drive, b.drive),
        }
    }

    pub fn coupling_from(&self, source: usize) -> Coupling {
        let absent = Coupling { source, direct: Interval::ZERO, through_gap: 0.0 };
        let place = self.couplings.binary_search_by_key(&source, |coupling| coupling.source);
        place.map_or(absent, |k| self.couplings[k])
    }

    /// What the drives and the inputs contribute.
    pub fn external(&self, inputs: &[Interval]) -> Interval {
        self.drive + self.input_weights.iter().map(|&(l, v)| inputs[l] * v).sum::<Interval>()
    }
}

fn side_by_side(a: &[(usize, f64)], b: &[(usize, f64)]) -> impl Iterator<Item = (usize, [f64; 2])> {
    let mut columns: BTreeMap<_, _> = a.iter().map(|&(j, weight)| (j, [weight, 0.0])).collect();
    for &(j, weight) in b {
        columns.entry(j).or_default()[1] = weight;
    }
    columns.into_iter()
}
