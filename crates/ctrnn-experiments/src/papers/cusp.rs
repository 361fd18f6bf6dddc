//! Section 6.1.3 of the thesis.

use ctrnn_core::ndarray::Array1;
use ctrnn_plot::{Curve, Figure, Panel};
use devo::De;

use super::sampling::{each, largest, mean};
use super::{Report, Result, Size};
use crate::{Cusp, Task, evolve};

const MEMBERS: u64 = 30;
/// Six decimals.
const TOLERANCE: f64 = 5e-7;

pub fn fill(report: &mut Report, size: Size) -> Result {
    let generations = size.pick(400, 3000) as u64;
    report.note(format!(
        "10 runs of DE/best/2/bin, of up to {generations} generations; the thesis took 3000."
    ));
    let method = De::thesis(2);
    report.row("Table 6.3: members", method.population.unwrap_or(0)).as_published(MEMBERS);
    report.row("  F", method.weight).as_published(0.5);
    report.row("  CR", method.crossover_rate).as_published(0.8);
    let runs = each(&Vec::from_iter(0..10), |&seed| {
        Ok(evolve(&Cusp, Cusp.search().seed(seed).evaluations(MEMBERS * (generations + 1)))?)
    })?;
    let drives: Array1<_> = runs.iter().map(|run| run.network.drive()[0]).collect();
    let weights: Array1<_> = runs.iter().map(|run| run.network.weights().get(0, 0)).collect();
    for (name, found, cusp, [average, deviation, best, worst]) in [
        ("I", drives, -2.0, ["-2.00015", "1.6e-4", "-2.000016", "-2.00056"]),
        ("w", weights, 4.0, ["4.0003", "3.1e-4", "4.000061", "4.0011"]),
    ] {
        report
            .row(format!("{name}, average"), mean(&found))
            .published(average)
            .near(cusp, TOLERANCE);
        report.row("  standard deviation", found.std(1.0)).published(deviation).below(TOLERANCE);
        let misses = (found - cusp).abs();
        let least = misses.fold(f64::INFINITY, |least, &miss| miss.min(least));
        for (label, miss, printed) in [("best", least, best), ("worst", largest(misses), worst)] {
            let printed = format!("{printed} for {cusp}");
            report
                .row(format!("  error of the {label} run"), miss)
                .published(printed)
                .below(TOLERANCE);
        }
    }

    let curves = runs.iter().map(|run| {
        let drawable = run.history.iter().filter(|(_, fitness)| fitness.is_normal());
        Curve::new("", drawable.map(|&(count, fitness)| (count as f64 / MEMBERS as f64, fitness)))
    });
    let figure = Figure::new([Panel::new("generation", "fitness", curves).logarithmic_y().tall()]);
    report.plot("thesis-6.3", "Ten runs of cusp point learning", figure);
    Ok(())
}
