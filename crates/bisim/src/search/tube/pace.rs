//! Choosing the steps of a tube.

use ctrnn_core::interval::Interval;

use crate::check::tube::flow::Flow;
use crate::check::tube::step::{Front, Step};
use crate::model::Neuron;

/// At a pace of 1, how far a step may move an activation's argument where it is steepest.
const MOVE: f64 = 0.2;
/// At a pace of 1, the norm of a step's matrix while the set is wide. A narrow one allows more.
const NORM: f64 = 0.5;
const LARGEST_NORM: f64 = 1.5;

/// One neuron of one network, during a step.
pub(super) struct Exposure {
    /// The coordinate of A's state and, for B's, that of the difference.
    pub coordinates: [Option<usize>; 2],
    /// What turns a width of the state into one of the argument, less where it saturates.
    pub scale: f64,
    pub radius: f64,
    /// How far the step carries the state's range.
    pub travel: f64,
}

pub(super) struct Pacer {
    pace: f64,
    next: f64,
}

impl Pacer {
    pub fn new(flow: &Flow, pace: f64) -> Self {
        let neurons = flow.pair.a.iter().chain(&flow.pair.b);
        let fastest = neurons.map(|neuron| neuron.tau).fold(f64::INFINITY, f64::min);
        Self { pace, next: 0.05 * fastest * pace }
    }

    /// The next step that holds and is about as long as the pace allows.
    pub fn step(&mut self, flow: &Flow, front: &Front) -> Option<(Step, Vec<Exposure>)> {
        let left = (Interval::point(flow.pair.horizon) - front.time.lo).hi.next_up();
        for _ in 0..24 {
            let duration = two_digits(self.next).min(left).max(f64::MIN_POSITIVE);
            let Some(step) = front.step(flow, duration) else {
                self.next = 0.4 * duration;
                continue;
            };
            let exposures = exposures(flow, &step);
            let moved = exposures.iter().map(|e| e.scale * e.travel).fold(0.0, f64::max);
            let pace = self.pace;
            let norm = (NORM * pace / width(flow, &step, &exposures).sqrt()).min(LARGEST_NORM);
            let room = (MOVE * pace / moved).min(norm / step.norm);
            self.next = duration * room.min(1.5);
            if room > 0.6 {
                return Some((step, exposures));
            }
        }
        None
    }
}

/// From 0 to 1: how wide the step is in the arguments, or in the differences beside their size.
fn width(flow: &Flow, step: &Step, exposures: &[Exposure]) -> f64 {
    let differences = &step.sweep[flow.states()..flow.dimension()];
    let sum = |size: fn(Interval) -> f64| differences.iter().copied().map(size).sum::<f64>();
    let arguments = exposures.iter().map(|e| e.scale * (e.radius + e.travel));
    arguments.fold(sum(Interval::width) / sum(Interval::magnitude), f64::max).min(1.0)
}

/// Short numbers keep a certificate small.
fn two_digits(x: f64) -> f64 {
    format!("{x:.1e}").parse().unwrap_or(x)
}

fn exposures(flow: &Flow, step: &Step) -> Vec<Exposure> {
    let (pair, states, front) = (flow.pair, flow.states(), &step.front);
    let of_a = pair.a.iter().enumerate().map(|(i, neuron)| (neuron, i, [Some(i), None]));
    let of_b = pair.b.iter().enumerate().map(|(i, neuron)| {
        let place = if i < states { flow.dimension() + i } else { states + i };
        (neuron, place, [(i < states).then_some(i), Some(states + i)])
    });
    let expose = |(neuron, place, coordinates): (&Neuron, usize, [Option<usize>; 2])| {
        let (unit, sweep) = (&neuron.unit, step.sweep[place]);
        let state = if coordinates[0].is_none() { -sweep } else { sweep };
        let slope = unit.shape.slope(unit.argument(state)).hi;
        let [down, up] = front.outflow[place];
        Exposure {
            coordinates,
            scale: (unit.gain * unit.steepness).abs() * (4.0 * slope).sqrt(),
            radius: front.radii[place],
            travel: down.max(up) * step.linear.duration,
        }
    };
    of_a.chain(of_b).map(expose).collect()
}
