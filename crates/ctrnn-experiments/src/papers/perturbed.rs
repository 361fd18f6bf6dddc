//! The last tests of section 3.2 of the paper.

use bisim::compare;
use ctrnn_plot::{Curve, Figure, Panel};

use super::row::number;
use super::sampling::{bounds_and_witnesses, each, mean, networks, unhurried};
use super::{Report, Result, Size};

const NETWORKS: usize = 30;
const TOLERANCE: f64 = 0.02;
/// A drive, with the mean δ and its standard deviation.
type Cell = (f64, &'static str, &'static str);
/// By the number of neurons.
const TABLE: [(usize, [Cell; 3]); 2] = [
    (2, [(10.0, "14.7", "1.9"), (1.0, "1", "0.3"), (0.1, "0.19", "0.16")]),
    (3, [(10.0, "36", "3"), (1.0, "20", "9"), (0.1, "13", "8")]),
];

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("Weights and equal starts in [0, 1]. The second network has the drive I.");
    report
        .note(format!("{NETWORKS} new networks of each size, since the paper omits its weights."));
    let (question, mut panels) = (unhurried(0.0..=1.0, TOLERANCE), Vec::new());
    for (neurons, cells) in TABLE {
        let (targets, mut curves) = (networks(neurons, 0.0..=1.0, NETWORKS)?, Vec::new());
        for (drive, published, deviation) in cells {
            let found = each(&targets, |a| {
                Ok(compare(a, &a.to_builder().drive(vec![drive; neurons]).build()?, &question)?)
            })?;
            let [deltas, witnesses] = bounds_and_witnesses(&found);
            let (label, reached) = (format!("{neurons} neurons, I = {drive}"), mean(&witnesses));
            let row = report.row(format!("{label}: mean proved δ"), mean(&deltas));
            // A published δ that is below every distance reached is no bound.
            let least = witnesses.fold(f64::INFINITY, |least, &distance| distance.min(least));
            row.disputed(published, number(published) >= least);
            row.within(reached..=reached * (1.0 + TOLERANCE));
            report.row("  its standard deviation", deltas.std(1.0)).published(deviation);
            let excess_count = deltas.iter().zip(&witnesses).filter(|(delta, x)| x > delta).count();
            report.row("  networks that get further apart than their δ", excess_count).is(0);
            // No weight is negative, so every neuron ends at least I apart.
            report.row("  least distance reached", least).above(drive * (neurons as f64).sqrt());

            let slack = |&(time, distance): &(f64, f64)| (time, 1.0 - distance / found[0].delta);
            curves
                .push(Curve::new(format!("I = {drive}"), found[0].witness.curve.iter().map(slack)));
        }
        panels.push(Panel::new("time", format!("{neurons} neurons"), curves));
    }
    report.plot("paper-6", "(δ − distance)/δ for one network of each size", Figure::new(panels));
    Ok(())
}
