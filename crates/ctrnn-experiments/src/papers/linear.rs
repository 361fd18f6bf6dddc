//! Section 5.4 of the thesis.

use std::f64::consts::E;
use std::time::Duration;

use bisim::dynes;
use bisim::function::{self, PolynomialSystem, Search, Starts};
use bisim::poly::Polynomial;
use ctrnn_core::Simulation;
use ctrnn_plot::{Curve, Figure, Panel};

use super::sampling::each;
use super::{Report, Result, Size};

/// k, Table 5.1's δ_max, and from Table 5.2 the coefficients of y₂², x² and y₂·x. Those of y₁² and
/// y₁·y₂ are always 1 and −2, and the rest are below 3e-5.
const TABLES: [(f64, &str, [f64; 3]); 10] = [
    (1.0, "2.0142", [1.9518, 1.2018, -1.9036]),
    (2.0, "2.5492", [2.3746, 2.3746, -2.7491]),
    (3.0, "2.8938", [2.531, 3.781, -3.062]),
    (4.0, "3.6782", [3.3824, 6.3824, -4.7647]),
    (5.0, "4.1851", [3.8162, 9.0662, -5.6324]),
    (6.0, "4.8671", [4.6723, 12.672, -7.3446]),
    (7.0, "5.5777", [5.7153, 16.965, -9.4307]),
    (8.0, "6.3338", [7.0293, 22.029, -12.059]),
    (9.0, "6.8611", [7.7061, 26.956, -13.412]),
    (10.0, "7.4822", [8.7456, 32.746, -15.491]),
];

fn systems(k: f64) -> (PolynomialSystem, PolynomialSystem) {
    let [y, x] = &Polynomial::variables();
    (PolynomialSystem::new([k * x - y, -x]).output([y]), PolynomialSystem::new([-y]))
}

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("ẏ₁ = k·x − y₁ and ẋ = −x, against ẏ₂ = −y₂. The true distance is k/e.");
    let found = each(&TABLES, |&(k, ..)| {
        let ((a, b), search) = (systems(k), Search { budget: Duration::MAX, ..Search::default() });
        let quadratic = dynes::estimate_systems(&a, &b, Starts::Matched, 2)?.delta_max;
        Ok((function::find(&a, &b, &search)?.delta(), quadratic.unproved_value()))
    })?;
    for ((k, published, [yy, xx, yx]), &(delta, quadratic)) in TABLES.into_iter().zip(&found) {
        let label = format!("k = {k}, proved δ");
        report.row(label, delta).published(published).within(k / E..=1.01 * k / E);
        report.row("  the best quadratic's", quadratic).near(k / 2.0, 1e-3);
        let printed = (yy - 1.0 + xx + yx.abs()).sqrt();
        report.row("  that of Table 5.2's coefficients", printed).published(published);
    }

    let ((a, b), run) = (systems(10.0), Simulation::new(10.0).every(0.05));
    let a = run.clone().state([1.0, 1.0]).trajectory(&a)?;
    let b = run.state([1.0]).trajectory(&b)?;
    let (y1, y2) = (a.states.column(0).to_owned(), b.states.column(0).to_owned());
    let bound = y1.mapv(|_| found[9].0);
    let [distance, y1, y2, bound] = [("distance", &y1 - &y2), ("y₁", y1), ("y₂", y2), ("δ", bound)]
        .map(|(name, values)| Curve::new(name, a.times.iter().copied().zip(values)));
    let figure = Figure::new([
        Panel::new("time", "observable", [y1, y2]),
        Panel::new("time", "distance", [distance, bound.dashed()]),
    ]);
    report.plot("thesis-5.6-5.7", "The linear example with k = 10", figure);
    Ok(())
}
