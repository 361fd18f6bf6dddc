//! Which numbers of a network a program holds, and how they map onto [0, 1].

use std::collections::HashSet;
use std::fmt::Display;

use ctrnn_core::{MAX_NEURONS, Network, Place, Weights};
use serde::{Deserialize, Serialize};

use crate::error::check_limit;
use crate::{Compiler, Error, Slot};

/// A closed range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Span(pub f64, pub f64);

impl Span {
    pub fn middle(self) -> f64 {
        self.0 / 2.0 + self.1 / 2.0
    }

    pub fn width(self) -> f64 {
        self.1 - self.0
    }

    pub fn check(self, name: &'static str) -> Result<(), Error> {
        let is_valid = self.width().is_finite() && self.0 <= self.1;
        if is_valid { Ok(()) } else { Err(Error::Range { name, low: self.0, high: self.1 }) }
    }

    fn encode(self, value: f64) -> f64 {
        if self.0 < self.1 { (value - self.0) / self.width() } else { 0.5 }
    }

    /// Encoding rounds, so of the values that have this code, the shortest decimal is preferred.
    fn decode(self, code: f64) -> f64 {
        let value = self.0 + code * self.width();
        let scales = std::iter::successors(Some(1.0), |scale| Some(10.0 * scale)).take(16);
        let mut decimals = scales.map(|scale: f64| (value * scale).round() / scale + 0.0);
        decimals
            .find(|&decimal| self.encode(decimal) == code)
            .unwrap_or(value)
            .clamp(self.0, self.1)
    }
}

impl From<std::ops::RangeInclusive<f64>> for Span {
    fn from(range: std::ops::RangeInclusive<f64>) -> Self {
        Self(*range.start(), *range.end())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    /// The target, with 0 in every slot.
    pub fixed: Network,
    pub slots: Vec<Slot>,
    weights: Span,
    drive: Span,
}

impl Layout {
    pub fn new(settings: &Compiler, target: &Network) -> Result<Self, Error> {
        settings.check(target)?;
        check_limit("program values", settings.slot_count(target), MAX_NEURONS as u64)?;
        let slots = settings.only.clone().unwrap_or_else(|| every_slot(settings, target));
        let mut taken = HashSet::with_capacity(slots.len());
        for &slot in &slots {
            let fault = match slot {
                _ if !slot.is_in(target) => "is not in the network",
                _ if !taken.insert(slot) => "is listed twice",
                Slot::InputWeight(..) if settings.input_ranges.is_empty() => "needs an input range",
                Slot::Drive(_) if settings.drive_range.is_none() => "needs a drive range",
                _ => continue,
            };
            return Err(Error::Slot { slot, fault });
        }
        let kept = Slot::values(target).filter(|(slot, _)| !taken.contains(slot));
        let drive = settings.drive_range.unwrap_or(Span(0.0, 0.0));
        Ok(Self { fixed: with_values(target, kept)?, slots, weights: settings.range, drive })
    }

    pub fn range(&self, slot: Slot) -> Span {
        if matches!(slot, Slot::Drive(_)) { self.drive } else { self.weights }
    }

    pub fn encode(&self, target: &Network) -> Result<Vec<f64>, Error> {
        self.check_fixed_parts(target)?;
        let encode = |&slot: &Slot| {
            let (value, range @ Span(low, high)) = (slot.value(target), self.range(slot));
            let fits = (low..=high).contains(&value);
            fits.then(|| range.encode(value)).ok_or(Error::OutOfRange { slot, value, low, high })
        };
        self.slots.iter().map(encode).collect()
    }

    /// `program` has been checked.
    pub fn decode(&self, program: &[f64]) -> Result<Network, Error> {
        let set = self.slots.iter().zip(program);
        let set = set.map(|(&slot, &code)| (slot, self.range(slot).decode(code)));
        with_values(&self.fixed, Slot::values(&self.fixed).chain(set))
    }

    fn check_fixed_parts(&self, target: &Network) -> Result<(), Error> {
        let fixed = &self.fixed;
        same("the number of neurons", target.neurons(), fixed.neurons())?;
        same("the number of inputs", target.inputs(), fixed.inputs())?;
        same("the activation", target.activation(), fixed.activation())?;
        for (name, found, fixed) in [
            ("tau", target.tau(), fixed.tau()),
            ("bias", target.bias(), fixed.bias()),
            ("gain", target.gain(), fixed.gain()),
        ] {
            (0..found.len()).try_for_each(|i| same(Place::Element(name, i), found[i], fixed[i]))?;
        }
        let open: HashSet<_> = self.slots.iter().collect();
        Slot::values(target)
            .chain(Slot::values(fixed))
            .filter(|(slot, _)| !open.contains(slot))
            .try_for_each(|(slot, _)| same(slot, slot.value(target), slot.value(fixed)))
    }
}

pub(crate) fn check_program(program: &[f64], length: usize) -> Result<(), ctrnn_core::Error> {
    Place::Field("program").check_length(program.len(), length)?;
    program.iter().enumerate().try_for_each(|(index, &value)| {
        Place::Element("program", index).require(value, (0.0..=1.0).contains(&value), "from 0 to 1")
    })
}

fn every_slot(settings: &Compiler, target: &Network) -> Vec<Slot> {
    let rows = 0..target.neurons();
    let matrix = |columns: usize, slot: fn(usize, usize) -> Slot| {
        rows.clone().flat_map(move |row| (0..columns).map(move |column| slot(row, column)))
    };
    let inputs = if settings.input_ranges.is_empty() { 0 } else { target.inputs() };
    matrix(target.neurons(), Slot::Weight)
        .chain(matrix(inputs, Slot::InputWeight))
        .chain(rows.clone().filter(|_| settings.drive_range.is_some()).map(Slot::Drive))
        .collect()
}

/// `network` with these weights, input weights and drives, and 0 for all others.
fn with_values(
    network: &Network,
    values: impl Iterator<Item = (Slot, f64)>,
) -> Result<Network, Error> {
    let neurons = network.neurons();
    let (mut weights, mut input_weights, mut drive) = (Vec::new(), Vec::new(), vec![0.0; neurons]);
    for (slot, value) in values {
        match slot {
            Slot::Weight(into, from) => weights.push((into, from, value)),
            Slot::InputWeight(into, input) => input_weights.push((into, input, value)),
            Slot::Drive(into) => drive[into] = value,
        }
    }
    Ok(network
        .to_builder()
        .weights(Weights::sparse(neurons, neurons, weights)?)
        .input_weights(Weights::sparse(neurons, network.inputs(), input_weights)?)
        .drive(drive)
        .build()?)
}

fn same<T: PartialEq + Display>(part: impl Display, found: T, fixed: T) -> Result<(), Error> {
    if found == fixed {
        return Ok(());
    }
    let [part, found, fixed] = [part.to_string(), found.to_string(), fixed.to_string()];
    Err(Error::FixedPart { part, found, fixed })
}
