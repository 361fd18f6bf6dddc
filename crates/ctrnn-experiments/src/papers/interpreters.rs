//! The bounds of sections 6.6 and 6.7 of the thesis.

use bisim::{Method, MultiplierStart, compare_first_order};
use ctrnn_core::Network;
use dma::Compiler;

use super::row::number;
use super::sampling::{RATIOS, WEIGHTS, bounds_and_witnesses, each, mean, networks, unhurried};
use super::{Report, Result, Size};

/// A table, with an entry for each of the ratios.
struct Table {
    name: &'static str,
    /// The mean δ and its standard deviation.
    published: [Option<[&'static str; 2]>; 3],
    /// The mean of the true distance where that is known, and how far a sample's may be from it.
    truth: [Option<[f64; 2]>; 3],
    /// How far above its witness a δ may stay.
    tolerance: f64,
}

const NET_ONE: Table = Table {
    name: "NetOne",
    published: [Some(["5.15", "1.65"]), Some(["0.2813", "0.0117"]), Some(["0.0311", "3.9e-4"])],
    truth: [Some([1.01, 0.005]), Some([0.127, 5e-4]), Some([0.0130, 5e-5])],
    tolerance: 0.05,
};
const NET_TWO: Table = Table {
    name: "NetTwo",
    published: [Some(["54.97", "50.01"]), Some(["15.09", "16.29"]), Some(["5.6913", "5.8484"])],
    truth: [None; 3],
    tolerance: 0.5,
};
const NET_FIVE: Table = Table {
    name: "NetFive",
    published: [None, Some(["83.5085", "28.81"]), Some(["23.9024", "5.8484"])],
    truth: [None, None, Some([0.26, 0.04])],
    tolerance: 1.0,
};

pub fn fill(report: &mut Report, size: Size) -> Result {
    let (twos, fives) = (size.pick(10, 1000), size.pick(5, 1000));
    report.note("First-order multipliers. Every state starts in [−1, 1], theirs included.");
    report.note("NetOne has the weights 1, 3, 5, 7 and 9.");
    report.note(format!("NetTwo: {twos} networks, NetFive: {fives}; the thesis has 1000 of each."));
    let ones = each(&[1.0, 3.0, 5.0, 7.0, 9.0], |&weight| Ok(Network::new([[weight]])?))?;
    table(report, &NET_ONE, &ones)?;
    table(report, &NET_TWO, &networks(2, WEIGHTS, twos)?)?;
    table(report, &NET_FIVE, &networks(5, WEIGHTS, fives)?)
}

fn table(report: &mut Report, table: &Table, targets: &[Network]) -> Result {
    let question = unhurried(-1.0..=1.0, table.tolerance).method(Method::IntervalTube);
    let start = MultiplierStart::Within(-1.0..=1.0);
    for ((ratio, published), truth) in RATIOS.into_iter().zip(table.published).zip(table.truth) {
        let compiler = Compiler::new(WEIGHTS).ratio(ratio);
        let found = each(targets, |target| {
            Ok(compare_first_order(target, &compiler.first_order(target)?, &start, &question)?)
        })?;
        let [deltas, witnesses] = bounds_and_witnesses(&found);
        let row = report.row(format!("{}, r = {ratio}: mean proved δ", table.name), mean(&deltas));
        match published {
            Some([delta, _]) => row.published(delta).below(number(delta)),
            None => row.published("none").below((1.0 + table.tolerance) * mean(&witnesses)),
        }
        let row = report.row("  its standard deviation", deltas.std(1.0));
        if let Some([_, deviation]) = published {
            row.published(deviation);
        }
        let row = report.row("  mean distance reached", mean(&witnesses));
        if let Some([truth, tolerance]) = truth {
            row.near(truth, tolerance);
        }
    }
    Ok(())
}
