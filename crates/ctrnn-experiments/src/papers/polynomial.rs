//! Section 6.1.2 of the thesis, and 3.1 of the paper.

use bisim::dynes::Fit;
use ctrnn_core::{Activation, sigmoid};
use ctrnn_plot::{Curve, Figure, Panel};

use super::sampling::{grid, largest};
use super::{Report, Result, Size};

/// What is printed for an odd degree and the even one above it, and the true largest error.
struct Column {
    odd_coefficients: &'static [&'static str],
    mean: &'static str,
    deviation: &'static str,
    largest: &'static str,
}

const fn column(odd_coefficients: &'static [&str], errors: [&'static str; 3]) -> Column {
    Column { odd_coefficients, mean: errors[0], deviation: errors[1], largest: errors[2] }
}

const COLUMNS: [Column; 4] = [
    column(&["0.0244"], ["0.1845", "0.0133", "0.386"]),
    column(&["0.0455", "-3.7452e-05"], ["0.1160", "0.0077", "0.317"]),
    column(&["0.0656", "-1.3787e-04", "9.6712e-08"], ["0.0831", "0.0046", "0.263"]),
    column(&["0.0848", "-3.2361e-04", "5.3551e-07", "-2.9154e-10"], ["0.0630", "0.0029", "0.218"]),
];

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("Least squares on 50 points of [−30, 30]. An even degree M adds nothing to M − 1.");
    let points = grid(-30.0..=30.0, 241);
    let mut curves = vec![Curve::new("σ", points.iter().map(|&x| (x, sigmoid(x))))];
    for (degree, column) in (1..).step_by(2).zip(COLUMNS) {
        let fit = Fit::new(Activation::Logistic, degree, 30.0)?;
        let coefficient = |power: u32| fit.polynomial.coefficient(&vec![power].into());
        report.row(format!("M = {degree}, c0"), coefficient(0)).published(0.5).near(0.5, 1e-12);
        for (power, printed) in (1..).step_by(2).zip(column.odd_coefficients) {
            report.row(format!("  c{power}"), coefficient(power)).as_published(printed);
        }
        report.row("  mean absolute error", fit.mean_error).as_published(column.mean);
        let label = "  its variance, printed as a deviation";
        report.row(label, fit.error_variance).as_published(column.deviation);
        report.row("  largest error", fit.largest_error).is(column.largest);
        let change = Fit::new(Activation::Logistic, degree + 1, 30.0)?.polynomial - &fit.polynomial;
        let change = largest(points.iter().map(|&x| change.evaluate(&[x])));
        report.row(format!("  largest change at M = {}", degree + 1), change).below(1e-9);
        let values = points.iter().map(|&x| (x, fit.polynomial.evaluate(&[x])));
        curves.push(Curve::new(format!("M = {degree}, {}", degree + 1), values).dashed());
    }
    let figure = Figure::new([Panel::new("x", "value", curves).tall()]);
    report.plot("thesis-6.2", "The sigmoid and its polynomials", figure);
    Ok(())
}
