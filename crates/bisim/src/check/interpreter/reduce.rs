//! Derives the reduced form from a network's own weights, whoever compiled or edited them.
//!
//! Hidden neurons with one time constant are all the same linear filter. So from a steady start,
//! each one that hears a single source is an affine function of that source's filtered signal ζ.

use std::collections::BTreeMap;

use ctrnn_core::interval::Interval;

use super::read_out::{Term, departure};
use super::reduced::{Inflow, Reduced, Row, by_source, differences, source_ranges};
use super::tube::Tube;
use crate::model::{Neuron, Pair, Shape, Unit};

/// Above 1/e²: by this share of a source's range, a relay can lead ζ beyond it.
const OVERSHOOT: f64 = 0.1354;
/// With more neurons than this, a second bound on the multipliers' error is not worth its time.
const MAX_TWICE: usize = 50_000;
/// The most weights from hidden neurons into the target's. At worst they take some minutes.
const MAX_READ_OUTS: usize = 1_000_000;

/// A neuron whose output is `level` + `slope`·(z + something within `bend`).
struct Relay {
    neuron: usize,
    level: f64,
    slope: f64,
    bend: Interval,
}

/// A hidden neuron that hears at most one source, and one other hidden neuron.
struct Hidden<'a> {
    neuron: &'a Neuron,
    source: Option<(usize, f64)>,
    relay: Option<(usize, f64)>,
}

/// The reduced form of the neurons `b`, if they have one. `pair` is the target against itself.
///
/// The multipliers' error is bounded twice: for any outputs, and then for those that this allows.
pub(crate) fn reduce(pair: Pair, b: &[Neuron]) -> Option<Reduced> {
    let shown = pair.a.len();
    let heard = b.iter().take(shown).flat_map(|neuron| &neuron.weights);
    if heard.filter(|&&(source, _)| source >= shown).count() > MAX_READ_OUTS {
        return None;
    }
    let mut ranges = source_ranges(&pair);
    let rough = within(&ranges, pair, b)?;
    if b.len() > MAX_TWICE {
        return Some(rough);
    }
    let Ok(rest) = Tube::new(&rough, &rough.starts()).rest() else { return Some(rough) };
    for ((range, neuron), quantities) in ranges.iter_mut().zip(&rough.pair.a).zip(rest) {
        *range = neuron.unit.output(quantities.slow[1]);
    }
    within(&ranges, rough.pair, b)
}

/// The reduced form while each source stays within its range.
fn within(ranges: &[Interval], pair: Pair, b: &[Neuron]) -> Option<Reduced> {
    let shown = pair.a.len();
    let hidden_tau = b.get(shown).map_or(pair.slowest_tau(), |neuron| neuron.tau);
    let is_alike =
        |(a, b): (&Neuron, &Neuron)| a.tau == b.tau && numbers(a.unit) == numbers(b.unit);
    if b.len() < shown || !pair.a.iter().zip(b).all(is_alike) {
        return None;
    }
    let hidden = b[shown..].iter().map(|neuron| Hidden::new(neuron, shown, hidden_tau));
    let hidden: Vec<_> = hidden.collect::<Option<_>>()?;
    let relays = relays(&hidden, ranges)?;

    let inflow = |(a, b): (&Neuron, &Neuron)| {
        let mut error = b.drive - a.drive;
        let mut columns: BTreeMap<usize, Vec<Term>> = BTreeMap::new();
        for &(j, weight) in b.weights.iter().filter(|&&(j, _)| j >= shown) {
            let unit = &hidden[j - shown];
            match unit.source {
                None => error += unit.neuron.unit.output(unit.neuron.drive) * weight,
                Some((source, _)) => {
                    columns.entry(source).or_default().push(unit.term(weight, &relays, ranges)?);
                }
            }
        }
        let (whole, direct) = (by_source(a, shown), by_source(b, shown));
        let mut lagged = Row::new();
        for (source, terms) in columns {
            let (weight, range) = (entry(&whole, source) - entry(&direct, source), ranges[source]);
            error += match relays.get(&source) {
                None => departure(&terms, weight, range),
                Some(relay) => {
                    let led = range + differences(range) * OVERSHOOT - relay.bend;
                    departure(&terms, weight, led) - relay.bend * weight
                }
            };
            lagged.push((source, weight));
        }
        Some(Inflow::new(whole, direct, lagged, error, ranges)).filter(|row| row.error.is_finite())
    };
    let rows = pair.a.iter().zip(b).map(inflow).collect::<Option<_>>()?;
    Some(Reduced {
        has_relays: !relays.is_empty(),
        hidden_tau,
        rows,
        multiplier_starts: None,
        pair,
    })
}

impl<'a> Hidden<'a> {
    fn new(neuron: &'a Neuron, shown: usize, tau: f64) -> Option<Self> {
        let mut sources = by_source(neuron, shown).into_iter();
        let mut others = neuron.weights.iter().filter(|&&(j, _)| j >= shown);
        let (source, relay) = (sources.next(), others.next().map(|&(j, w)| (j - shown, w)));
        let fits = neuron.tau == tau
            && neuron.unit.shape == Shape::Logistic
            && sources.next().is_none()
            && others.next().is_none()
            && (source.is_some() || relay.is_none());
        fits.then_some(Self { neuron, source, relay })
    }

    /// Its part of a read-out. With relays, ζ filters 2s − (the relay's output − level)/slope.
    fn term(
        &self,
        weight: f64,
        relays: &BTreeMap<usize, Relay>,
        ranges: &[Interval],
    ) -> Option<Term> {
        let (source, from_source) = self.source?;
        let (unit, drive) = (self.neuron.unit, self.neuron.drive);
        if relays.is_empty() {
            return Some(Term { weight, unit, slope: from_source.into(), offset: drive });
        }
        let (relay, (_, from_relay)) = (relays.get(&source)?, self.relay?);
        let slope = Interval::point(-from_relay) * relay.slope;
        // As compiled, the last part is only the rounding of the weights.
        let offset = drive
            + Interval::point(from_relay) * relay.level
            + (slope * -2.0 + from_source) * ranges[source];
        Some(Term { weight, unit, slope, offset })
    }
}

/// The relay of each source: the one hidden neuron that its others hear, and that hears it alone.
fn relays(hidden: &[Hidden], ranges: &[Interval]) -> Option<BTreeMap<usize, Relay>> {
    let mut relays = BTreeMap::new();
    for unit in hidden {
        let Some(((source, from_source), (index, from_relay))) = unit.source.zip(unit.relay) else {
            continue;
        };
        let Hidden { neuron, source: Some((heard, gain)), relay: None } = hidden[index] else {
            return None;
        };
        let relay = relays.entry(source).or_insert_with(|| {
            // Any line is sound, since the distance from it is measured. This one cancels the lag.
            let slope = -0.5 * from_source / from_relay;
            let term =
                Term { weight: 1.0, unit: neuron.unit, slope: gain.into(), offset: neuron.drive };
            let rest = departure(&[term], slope, ranges[source]);
            let level = rest.centre();
            Relay { neuron: index, level, slope, bend: (rest - level) / slope }
        });
        if heard != source || relay.neuron != index || !relay.bend.is_finite() {
            return None;
        }
    }
    Some(relays)
}

fn entry(row: &Row, source: usize) -> f64 {
    row.binary_search_by_key(&source, |&(source, _)| source).map_or(0.0, |place| row[place].1)
}

fn numbers(Unit { shape, height, offset, steepness, gain, bias }: Unit) -> (Shape, [f64; 5]) {
    (shape, [height, offset, steepness, gain, bias])
}
