//! Section 6.1.4 of the thesis.

use std::ops::RangeInclusive;

use ctrnn_core::ndarray::Array1;
use ctrnn_core::{Network, Outcome, Simulation};
use ctrnn_plot::{Curve, Figure, Marker, Panel};
use dma::Multiplier;

use super::sampling::{each, grid, largest, mean};
use super::{Report, Result, Size};
use crate::{Multiplication, Task, evolve};

const PRODUCTS: [([f64; 2], &str); 6] = [
    ([0.0, 0.0], "0.00412639"),
    ([0.5, 0.5], "0.25097140"),
    ([1.0, 0.0], "0.07544253"),
    ([0.0, 1.0], "0.07054282"),
    ([1.0, 1.0], "0.94310744"),
    ([0.3, 0.8], "0.23605213"),
];
const SIDE: usize = 41;
const REST: [f64; 3] = [0.0; 3];

/// For the thesis's 60 time constants.
fn settle(network: &Network, start: &[f64], factors: [f64; 2]) -> Result<Outcome> {
    Ok(Simulation::new(60.0).tolerance(1e-10).state(start.to_vec()).inputs(factors).run(network)?)
}

fn square(range: RangeInclusive<f64>) -> Vec<[f64; 2]> {
    let side = grid(range, SIDE);
    side.iter().flat_map(|&a| side.iter().map(move |&b| [a, b])).collect()
}

fn errors(network: &Network, start: &[f64], points: &[[f64; 2]]) -> Result<Array1<f64>> {
    Ok(each(points, |&[a, b]| Ok(settle(network, start, [a, b])?.output[0] - a * b))?.into())
}

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note(format!("The printed weights, from rest; errors on {SIDE} by {SIDE} points."));
    let network = dma::circuits::mul_star();
    for ([a, b], reference) in PRODUCTS {
        report.row(format!("{a} × {b}"), settle(&network, &REST, [a, b])?.output[0]).is(reference);
    }
    for (low, high, most, rms) in
        [(0.0, 1.0, "0.078103", "0.017844"), (0.05, 0.95, "0.065516", "0.013165")]
    {
        let errors = errors(&network, &REST, &square(low..=high))?;
        report.row(format!("largest error on [{low}, {high}]²"), largest(errors.clone())).is(most);
        report.row("  root mean square", mean(&errors.pow2()).sqrt()).is(rms);
    }
    // The error peaks at a jump, which the grid steps over.
    let edge: Vec<_> = grid(0.0..=1.0, 1001).into_iter().map(|b| [1.0, b]).collect();
    let peak = largest(errors(&network, &REST, &edge)?);
    report.row("largest error on 1001 points with a = 1", peak);
    latching(report, &network)?;

    let evolved = evolve(&Multiplication, Multiplication.search())?.network;
    let points = square(0.0..=1.0);
    let error = largest(errors(&evolved, &REST, &points)?);
    report.row("largest error of 3 newly evolved neurons", error).below(0.078);
    let closed = each(&points, |&[a, b]| Ok(Multiplier::default().product(a, b)? - a * b))?;
    report.row("largest error of our default multiplier", largest(closed)).below(1.1e-7);
    Ok(())
}

fn latching(report: &mut Report, network: &Network) -> Result {
    let high = settle(network, &REST, [1.0, 1.0])?.state.to_vec();
    report.row("0.3 × 0.8, after 1 × 1", settle(network, &high, [0.3, 0.8])?.output[0]).is("0.605");

    // Neuron 1 is the latch, so start it far to either side.
    let points = square(0.0..=1.0);
    let [off, on] = [-1e6, 1e6].map(|state| errors(network, &[0.0, state, 0.0], &points));
    let (off, on) = (off?, on?);
    let is_latching = (&on - &off).mapv(|gap| f64::from(gap.abs() > 1e-3));
    report.row("share of the square with two attractors", mean(&is_latching)).near(0.36, 0.01);
    let worst = largest(on.iter().chain(&off).copied());
    report.row("  largest error at either", worst).near(0.497, 0.01);

    let rested = errors(network, &REST, &points)?;
    let mut slices = Vec::new();
    for (colour, row) in (0..SIDE).step_by(10).enumerate() {
        let slice = (row * SIDE..).take(SIDE);
        let a = points[row * SIDE][0];
        let products = slice.map(|k| (points[k][1], a * points[k][1] + rested[k]));
        slices.push(Curve::scatter(format!("a = {a}"), products, Marker::Dot).colour(colour));
        slices.push(Curve::new("", [(0.0, 0.0), (1.0, a)]).colour(colour));
    }
    let regions = [("one attractor", 0.0), ("two", 1.0)].map(|(name, kind)| {
        let chosen = points.iter().zip(&is_latching).filter(|(_, latches)| **latches == kind);
        Curve::scatter(name, chosen.map(|(&[a, b], _)| (b, a)), Marker::Square)
    });
    let panels = [Panel::new("b", "product", slices), Panel::new("b", "a", regions).tall()];
    report.plot("thesis-6.4", "mul* beside a·b, and where it latches", Figure::new(panels));
    Ok(())
}
