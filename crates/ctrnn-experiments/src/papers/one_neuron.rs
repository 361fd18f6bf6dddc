//! The first tests of section 3.2 of the paper.

use bisim::dynes::{self, Domain, Options};
use bisim::{Question, compare, function};
use ctrnn_core::Network;

use super::sampling::{each, largest, unhurried};
use super::{Report, Result, Size};

const TOLERANCE: f64 = 0.01;

struct Case {
    table: u8,
    drive: f64,
    weights: [f64; 2],
    published: &'static str,
    /// Of 1, y₁, y₂, y₁·y₂, y₁² and y₂² in the published function, from Table 2, 4 or 6.
    coefficients: [f64; 6],
    /// The worst distance that a separate simulation found.
    truth: f64,
}

const fn case(
    table: u8,
    [drive, first, second]: [f64; 3],
    published: &'static str,
    truth: f64,
    coefficients: [f64; 6],
) -> Case {
    Case { table, drive, weights: [first, second], published, coefficients, truth }
}

#[rustfmt::skip]
const CASES: [Case; 12] = [
    case(3, [0.0, -15.0, -16.0], "0.20", 0.065_741, [0.04, -0.27, 0.26, -5.56, 2.83, 2.74]),
    case(3, [0.0, -15.0, -17.0], "0.32", 0.128_024, [0.08, -0.24, 0.25, -5.23, 2.69, 2.55]),
    case(3, [0.0, -15.0, -18.0], "0.58", 0.187_180, [0.30, -0.90, 0.91, -7.07, 3.73, 3.36]),
    case(3, [0.0, -15.0, -19.0], "0.75", 0.243_498, [0.50, -1.15, 1.17, -7.18, 3.86, 3.35]),
    case(3, [0.0, -15.0, -20.0], "0.92", 0.297_228, [0.76, -1.38, 1.41, -6.82, 3.71, 3.164]),
    case(5, [0.0, -15.0, -16.0], "2.73", 2.0, [0.29, -0.66, 0.75, -2.85, 1.37, 1.49]),
    case(5, [0.0, -15.0, -17.0], "3.14", 2.0, [0.50, -1.14, 1.28, -3.48, 1.66, 1.83]),
    case(5, [0.0, -15.0, -18.0], "3.44", 2.0, [0.38, -1.21, 1.25, -4.50, 2.25, 2.25]),
    case(5, [0.0, -15.0, -19.0], "3.53", 2.0, [0.59, -1.42, 1.48, -4.50, 2.28, 2.23]),
    case(5, [0.0, -15.0, -20.0], "3.63", 2.0, [0.86, -1.63, 1.72, -4.48, 2.29, 2.21]),
    case(6, [-2.5, 6.0, 7.0], "22.76", 4.590_262, [42.30, 119.89, -85.61, -131.06, 93.63, 46.27]),
    case(6, [-5.0, 10.0, 11.0], "32.26", 10.900_15, [200.23, -377.25, -82.88, 92.49, 278.14, 10.25]),
];

impl Case {
    fn networks(&self) -> Result<[Network; 2]> {
        let [a, b] = self.weights.map(|w| Network::builder([[w]]).drive([self.drive]).build());
        Ok([a?, b?])
    }

    fn question(&self) -> Question {
        let question = unhurried(-1.0..=1.0, TOLERANCE);
        if self.table == 3 { question } else { question.independent() }
    }

    /// The paper's procedure, unless its programme has no solution.
    fn procedure(&self, domain: Domain) -> Result<Option<f64>> {
        let ([a, b], domain) = (self.networks()?, Some(domain));
        let options =
            Options { sigmoid_degree: 8, interval: Some(30.0), function_degree: 2, domain };
        match dynes::estimate(&a, &b, &self.question(), &options) {
            Err(function::Error::NotFound(_)) => Ok(None),
            estimate => Ok(Some(estimate?.delta_max.unproved_value())),
        }
    }

    /// The published function is convex, so it is largest at a corner of the starts.
    fn printed_delta(&self) -> f64 {
        let corners = [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)];
        let [c0, c1, c2, c3, c4, c5] = self.coefficients;
        let corners = corners.into_iter().take(if self.table == 3 { 2 } else { 4 });
        largest(corners.map(|(y1, y2)| c0 + c1 * y1 + c2 * y2 + c3 * y1 * y2 + c4 + c5)).sqrt()
    }
}

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("Starts in [−1, 1]: equal in Table 3, and independent in Tables 5 and 6.");
    let found = each(&CASES, |case| {
        let [a, b] = case.networks()?;
        Ok((compare(&a, &b, &case.question())?, case.procedure(Domain::Everywhere)?))
    })?;
    for (case, (found, procedure)) in CASES.iter().zip(found) {
        let &Case { table, drive, weights: [first, second], published, truth, .. } = case;
        let pair = format!("Table {table}, I = {drive}, w = {first} and {second}");
        let row = report.row(format!("{pair}: proved δ"), found.delta);
        row.published(published).within(truth..=truth * (1.0 + TOLERANCE));
        report.row("  distance reached", found.witness.distance).near(truth, 1e-4);
        report.row("  δ of the printed coefficients", case.printed_delta()).published(published);

        let label = "  the paper's programme, solved again";
        let row = match procedure {
            Some(delta) => report.row(label, delta),
            None => report.row(label, "no solution".to_owned()),
        };
        // The paper gives a solution for every case.
        row.disputed("a solution", procedure.is_some());
        match (table, second) {
            (3 | 5, _) => row.is("no solution"),
            (_, 11.0) => row.near(10.08, 0.02),
            _ => {}
        }
        if second == -20.0 || second == 11.0 {
            let figure = ctrnn_plot::distance(found.witness.curve, &found.envelope);
            let number = if table == 3 { 3 } else { table - 1 };
            report.plot(format!("paper-{number}"), &pair, figure);
        }
    }
    Ok(())
}
