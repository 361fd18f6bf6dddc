//! Measuring a multiplier that has no closed form.

use ctrnn_core::Place;

use super::{Circuit, Latching, Report};
use crate::Error;

/// The error is measured on a grid with this many intervals a side.
const ERROR_GRID: u32 = 40;
const LATCH_GRID: u32 = 10;
/// Settled products that differ by more than this are two attractors.
const DISTINCT: f64 = 1e-5;

pub(super) struct Settled {
    state: Vec<f64>,
    pub product: f64,
}

pub(super) fn settled(
    circuit: &Circuit,
    factors: [f64; 2],
    start: Option<&[f64]>,
) -> Result<Settled, Error> {
    let [u, v] = factors.map(|factor| factor - 0.5);
    let state = circuit.settle(u, v, start)?;
    let product = circuit.read(&state, u, v) + (factors[0] + v) / 2.0;
    Place::Field("the multiplier's product").check_finite(product)?;
    Ok(Settled { state, product })
}

pub(super) fn report(circuit: &Circuit) -> Result<Report, Error> {
    let mut error = 0.0_f64;
    for factors in grid(ERROR_GRID) {
        let product = settled(circuit, factors, None)?.product;
        error = error.max((product - factors[0] * factors[1]).abs());
    }
    let latching = if has_one_equilibrium(circuit) { Latching::Never } else { search(circuit)? };
    Ok(Report { error, proved: false, latching })
}

fn grid(intervals: u32) -> impl Iterator<Item = [f64; 2]> {
    let side = (0..=intervals).map(move |index| f64::from(index) / f64::from(intervals));
    side.clone().flat_map(move |signal| side.clone().map(move |program| [signal, program]))
}

/// Whether every unit forgets its start. One does if the pull of those that are not yet known to
/// is 0; the rest do if that pull is below 1 on each, since they then contract.
fn has_one_equilibrium(circuit: &Circuit) -> bool {
    let mut links = circuit.links.clone();
    loop {
        let mut pull = vec![0.0; circuit.units.len()];
        for &(into, from, weight) in &links {
            pull[into] += (weight * circuit.units[from].gain).abs() / 4.0;
        }
        let before = links.len();
        links.retain(|&(_, from, _)| pull[from] > 0.0);
        if links.len() == before {
            return links.iter().all(|&(_, from, _)| pull[from] < 1.0 - 1e-9);
        }
    }
}

/// The widest gap between a product from rest and one from another start: after the corners of the
/// square, or with the units saturated.
fn search(circuit: &Circuit) -> Result<Latching, Error> {
    let mut starts = Vec::new();
    for corner in grid(1) {
        starts.push(settled(circuit, corner, None)?.state);
    }
    for signs in [[1.0, 1.0], [-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]] {
        let saturated = circuit.units.iter().zip(signs.iter().cycle());
        let state =
            saturated.map(|(unit, sign)| 10.0 * sign / unit.gain.abs().max(1e-3) - unit.bias);
        starts.push(state.collect());
    }
    let (mut widest, mut latching) = (DISTINCT, Latching::NotFound);
    for factors in grid(LATCH_GRID) {
        let usual = settled(circuit, factors, None)?.product;
        for start in &starts {
            let other = settled(circuit, factors, Some(start))?.product;
            if (other - usual).abs() > widest {
                widest = (other - usual).abs();
                latching = Latching::Found { factors, products: [usual, other] };
            }
        }
    }
    Ok(latching)
}
