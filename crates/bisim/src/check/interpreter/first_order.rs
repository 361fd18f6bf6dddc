//! The reduced form of an interpreter on first-order multipliers.
//!
//! θ·ẋ = −x + weight·s is solved by weight·z, plus what x starts above that times e^(−t/θ).

use std::ops::RangeInclusive;

use ctrnn_core::interval::Interval;
use ctrnn_core::{Network, System};
use dma::{FirstOrder, Slot};

use super::against_itself;
use super::reduced::{Inflow, Reduced, Row, by_source, source_ranges};
use crate::model::ranges;
use crate::{Error, Question};

/// The multipliers start within `start`, or else steady.
pub(crate) fn first_order(
    target: &Network,
    interpreter: &FirstOrder,
    start: Option<RangeInclusive<f64>>,
    question: &Question,
) -> Result<Reduced, Error> {
    // Encoding shows that whatever has no slot is the target's.
    let values = interpreter.values(&interpreter.encode(target)?)?;
    let (pair, shown) = (against_itself(target, question)?, target.neurons());
    let (mut lagged, mut errors) = (vec![Row::new(); shown], vec![Interval::ZERO; shown]);
    for (&slot, value) in interpreter.slots().iter().zip(values) {
        match slot {
            Slot::Weight(into, from) => lagged[into].push((from, value)),
            Slot::InputWeight(into, input) => lagged[into].push((shown + input, value)),
            Slot::Drive(into) => errors[into] = Interval::point(value) - pair.a[into].drive,
        }
    }
    let sums = |start: Interval| lagged.iter().map(|row| start * row.len() as f64).collect();
    let start = start.map(|start| ranges("multiplier start", &[start], 1)).transpose()?;
    let multiplier_starts = start.map(|start| sums(start[0]));

    let ranges = source_ranges(&pair);
    let inflow = |(i, mut lagged): (usize, Row)| {
        lagged.sort_by_key(|&(source, _)| source);
        let is_fixed =
            |entry: &(usize, f64)| lagged.binary_search_by_key(&entry.0, |e| e.0).is_err();
        let whole = by_source(&pair.a[i], shown);
        let direct = whole.iter().copied().filter(is_fixed).collect();
        Inflow::new(whole, direct, lagged, errors[i], &ranges)
    };
    Ok(Reduced {
        rows: lagged.into_iter().enumerate().map(inflow).collect(),
        hidden_tau: interpreter.time_constants().get(shown).copied().unwrap_or(pair.slowest_tau()),
        has_relays: false,
        multiplier_starts,
        pair,
    })
}
