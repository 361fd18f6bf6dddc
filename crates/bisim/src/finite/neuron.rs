//! The suffix partition of one recurrent neuron in discrete time.

use std::ops::RangeInclusive;

use ctrnn_core::Network;
use ctrnn_core::interval::{Interval, Shape, Unit};

use super::bands::last_where;
use super::error::at_most;
use super::{Bands, Error};

/// A stretch costs its letters, and as much as 64 of them to find its end.
const MAX_WORK: usize = 50_000_000;

/// The starts of a neuron, divided by the words that they spell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suffixes {
    /// From the lowest up. Neighbours have different words; those with equal words form a zone.
    pub stretches: Vec<Stretch>,
    /// Whether more steps would change nothing, so that the words are those for all time.
    pub for_all_time: bool,
}

/// Neighbouring starts with one word.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stretch {
    /// The starts. The ends are found by bisection, and are as exact as a simulation in `f64`.
    pub starts: RangeInclusive<f64>,
    /// The letters of the start and of the states after each step, without immediate repeats.
    pub word: String,
}

/// The suffix partition of a one-neuron network with inputs of 0, over so many Euler steps.
///
/// The map may fold the line, so the stretches can multiply with each step. Work that passes 50
/// million letters and evaluations is refused.
///
/// ```
/// use bisim::finite::{Bands, neuron_suffixes};
///
/// let neuron = ctrnn_core::Network::builder([[0.0]]).drive([5.0]).build()?;
/// let bands = Bands::new([('a', 2.0..=4.0)], 'b')?;
/// let found = neuron_suffixes(&neuron, &bands, 0.0..=5.0, 0.1, 1000)?;
/// assert!(found.for_all_time && found.stretches.iter().map(|s| &s.word).eq(["bab", "ab", "b"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn neuron_suffixes(
    network: &Network,
    bands: &Bands,
    starts: RangeInclusive<f64>,
    step: f64,
    steps: usize,
) -> Result<Suffixes, Error> {
    let starts = Interval::new(*starts.start(), *starts.end());
    let map = Map::new(network, starts, step)?;
    let mut stretches = Vec::new();
    let mut from = map.domain.lo;
    while from <= map.domain.hi {
        let to = last_where(from, map.domain.hi, |y| bands.cell(y) == bands.cell(from));
        append(&mut stretches, from..=to, bands.letter(from).to_string());
        from = to.next_up();
    }
    let (cells, mut work, mut for_all_time) = (stretches.clone(), 0, false);
    for _ in 0..steps {
        let longer = map.prepend(&cells, &stretches, &mut work)?;
        for_all_time = longer == stretches;
        stretches = longer;
        if for_all_time {
            break;
        }
    }
    let clipped = |Stretch { starts: range, word }| {
        let Interval { lo, hi } = Interval::new(*range.start(), *range.end()).intersect(starts)?;
        Some(Stretch { starts: lo..=hi, word })
    };
    Ok(Suffixes { stretches: stretches.into_iter().filter_map(clipped).collect(), for_all_time })
}

fn append(stretches: &mut Vec<Stretch>, starts: RangeInclusive<f64>, word: String) {
    match stretches.last_mut() {
        Some(last) if last.word == word => last.starts = *last.starts.start()..=*starts.end(),
        _ => stretches.push(Stretch { starts, word }),
    }
}

/// y ↦ y + pace·(−y + weight·φ(y) + drive).
struct Map<'a> {
    network: &'a Network,
    pace: f64,
    /// It holds the starts, and no step leaves it.
    domain: Interval,
    /// The map is monotone between these.
    turns: Vec<f64>,
}

impl<'a> Map<'a> {
    fn new(network: &'a Network, starts: Interval, step: f64) -> Result<Self, Error> {
        let pace = step / network.tau()[0];
        if network.neurons() != 1 {
            return Err(Error::Neuron("the network must have exactly one neuron"));
        } else if !(pace > 0.0 && pace < 2.0) {
            return Err(Error::Neuron(
                "the step must be above 0, and below twice the time constant",
            ));
        }
        let unit = Unit::new(network.activation(), network.gain()[0], network.bias()[0]);
        let weight = network.weights().get(0, 0);
        let total = unit.output(Interval::ENTIRE) * weight + network.drive()[0];
        let domain = crate::model::euler_reach(starts, total, step, network.tau()[0]);
        if !(domain * 8.0).is_finite() {
            return Err(Error::Neuron("the starts must be in order, and the states stay finite"));
        }
        let scale = unit.gain * unit.steepness;
        // The map turns where the shape has this slope. For σ that is 1/(4·cosh²(x/2)).
        let slope = (pace - 1.0) / (pace * weight * unit.height * scale);
        let arguments = match unit.shape {
            Shape::Ramp => [0.0, 1.0],
            Shape::Logistic => [-2.0, 2.0].map(|side| side * (0.5 / slope.sqrt()).acosh()),
        };
        let turns = arguments.into_iter().map(|x| x / scale - unit.bias).filter(|y| y.is_finite());
        Ok(Self { network, pace, domain, turns: turns.collect() })
    }

    fn next(&self, y: f64) -> f64 {
        let network = self.network;
        let output = network.activation().apply(network.gain()[0] * (y + network.bias()[0]));
        y + self.pace * (network.weights().get(0, 0) * output + network.drive()[0] - y)
    }

    /// The words over one more step: each start's letter, then the word of the next state.
    fn prepend(
        &self,
        cells: &[Stretch],
        later: &[Stretch],
        work: &mut usize,
    ) -> Result<Vec<Stretch>, Error> {
        let target = |y: f64| {
            let next = self.next(y);
            later.partition_point(|stretch| *stretch.starts.end() < next).min(later.len() - 1)
        };
        let mut stretches = Vec::new();
        for Stretch { starts, word: letter } in cells {
            let mut from = *starts.start();
            while from <= *starts.end() {
                let turns = self.turns.iter().copied().filter(|&turn| turn >= from);
                let (end, reached) = (turns.fold(*starts.end(), f64::min), target(from));
                let to = last_where(from, end, |y| target(y) == reached);
                let rest = &later[reached].word;
                *work += 64 + rest.len();
                at_most("letters and evaluations", *work, MAX_WORK)?;
                let word = format!("{letter}{}", rest.strip_prefix(letter).unwrap_or(rest));
                append(&mut stretches, from..=to, word);
                from = to.next_up();
            }
        }
        Ok(stretches)
    }
}
