//! The answers of `analyse`, for people.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use ctrnn_core::analysis::{
    BifurcationKind, Cycles, Diagram, Eigenvalue, Equilibria, Equilibrium, Lyapunov, Surface,
    SurfacePoint,
};
use ctrnn_core::counted;
use ctrnn_core::ndarray::Array1;

use super::Report;
use crate::console::{short, short_list};

/// The rest are left to `--json`.
const MOST_EQUILIBRIA: usize = 100;
const MOST_NUMBERS: usize = 16;
const CUT_SHORT: &str = "cut short; a larger --budget may find more";

pub fn print(out: &mut dyn Write, report: &Report) -> Result<()> {
    if let Some(scale) = report.state_scale {
        writeln!(out, "converted: states are {} times the original's", short(scale))?;
    }
    equilibria(out, &report.found)?;
    if let Some((neuron, weight)) = report.one_neuron {
        let cusp = neuron.cusp();
        writeln!(out, "\ncusp at weight {}, drive {}", short(cusp.weight), short(cusp.drive))?;
        if let Some([low, high]) = neuron.folds(weight) {
            writeln!(out, "folds at drives {} and {}", short(low.drive), short(high.drive))?;
        }
    }
    report.diagram.iter().try_for_each(|found| diagram(out, found))?;
    report.surface.iter().try_for_each(|found| surface(out, found))?;
    report.cycles.iter().try_for_each(|found| cycles(out, found))?;
    report.lyapunov.iter().try_for_each(|found| lyapunov(out, found))
}

fn equilibria(out: &mut dyn Write, found: &Equilibria) -> Result<()> {
    let verdict = match (found.complete, found.finished) {
        (true, _) => "proved complete",
        (_, false) => "not proved complete: the budget ran out, so there may be others",
        _ => "not proved complete: one is degenerate, or the numbers are too large to resolve",
    };
    writeln!(out, "{}, {verdict}", counted(found.equilibria.len(), "equilibrium", "equilibria"))?;
    for (kind, count) in found.signature() {
        writeln!(out, "{count:>6} × {kind}")?;
    }
    // Those that attract matter most, so they are the last to be left out.
    let mut listed: Vec<_> = found.equilibria.iter().collect();
    listed.sort_by_key(|one| !one.is_stable());
    listed.iter().take(MOST_EQUILIBRIA).try_for_each(|one| equilibrium(out, one))?;
    if listed.len() > MOST_EQUILIBRIA {
        writeln!(out, "\nand {} more, which --json lists", listed.len() - MOST_EQUILIBRIA)?;
    }
    Ok(())
}

fn equilibrium(out: &mut dyn Write, one: &Equilibrium) -> Result<()> {
    let kind = one.signature.map_or("stability undecided".to_owned(), |kind| kind.to_string());
    match (one.proved, one.radius.is_finite()) {
        (true, _) => writeln!(out, "\n{kind}")?,
        (_, true) => {
            writeln!(out, "\n{kind}; not isolated, and standing for any within {:.1e}", one.radius)?
        }
        _ => writeln!(out, "\n{kind}; not proved")?,
    }
    writeln!(out, "  state        {}", numbers(&one.state))?;
    writeln!(out, "  output       {}", numbers(&one.output))?;
    if !one.eigenvalues.is_empty() {
        writeln!(out, "  eigenvalues  {}", complex(&one.eigenvalues))?;
    }
    Ok(())
}

fn diagram(out: &mut dyn Write, diagram: &Diagram) -> Result<()> {
    let branches = counted(diagram.branches.len(), "branch", "branches");
    let bifurcations = counted(diagram.bifurcations.len(), "bifurcation", "bifurcations");
    let caveat = if diagram.finished { "" } else { "; unfinished, so there may be more" };
    writeln!(out, "\nvarying {}: {branches}, {bifurcations}{caveat}", diagram.parameter)?;
    for one in &diagram.bifurcations {
        write!(
            out,
            "  {:<9} at {:<10} state {}",
            one.kind.to_string(),
            short(one.value),
            numbers(&one.state)
        )?;
        if let BifurcationKind::Hopf { period } = one.kind {
            write!(out, "  period {}", short(period))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn surface(out: &mut dyn Write, surface: &Surface) -> Result<()> {
    let verdict = if surface.complete { "all proved complete" } else { "not all proved complete" };
    writeln!(out, "\nsurface of {}, {verdict}", counted(surface.points.len(), "point", "points"))?;
    let mut kinds = BTreeMap::new();
    for SurfacePoint { found, .. } in &surface.points {
        let kind = (!found.finished, found.equilibria.len(), found.stable().count());
        *kinds.entry(kind).or_insert(0) += 1;
    }
    for ((is_cut_short, all, stable), points) in kinds {
        let all = counted(all, "equilibrium", "equilibria");
        let caveat = if is_cut_short { ", when their time ran out" } else { "" };
        writeln!(out, "{points:>6} with {all}, {stable} stable{caveat}")?;
    }
    let asked: usize = surface.sweeps.iter().map(|sweep| sweep.points).product();
    if asked > surface.points.len() {
        writeln!(out, "{:>6} more were not reached", asked - surface.points.len())?;
    }
    if surface.finished { Ok(()) } else { writeln!(out, "{CUT_SHORT}") }
}

fn cycles(out: &mut dyn Write, found: &Cycles) -> Result<()> {
    let (cycles, starts) = (
        counted(found.cycles.len(), "limit cycle", "limit cycles"),
        counted(found.starts, "start", "starts"),
    );
    writeln!(
        out,
        "\n{cycles} from {starts}, of which {} came to rest and {} never settled",
        found.at_rest, found.unsettled
    )?;
    if !found.finished {
        writeln!(out, "{CUT_SHORT}")?;
    }
    for cycle in &found.cycles {
        writeln!(out, "\nperiod {}", short(cycle.period))?;
        writeln!(out, "  lowest       {}", numbers(&cycle.lowest))?;
        writeln!(out, "  highest      {}", numbers(&cycle.highest))?;
        writeln!(out, "  multipliers  {}", complex(&cycle.multipliers))?;
    }
    Ok(())
}

fn lyapunov(out: &mut dyn Write, found: &Lyapunov) -> Result<()> {
    let caveat = if found.finished { "" } else { "; the budget cut the run short" };
    writeln!(out, "\nLyapunov exponents over a time of {}{caveat}", short(found.time))?;
    let mut estimates = found.exponents.iter().zip(&found.errors);
    estimates
        .try_for_each(|(&exponent, error)| writeln!(out, "{:>14} ± {error:.1e}", short(exponent)))
}

fn more(count: usize) -> &'static str {
    if count > MOST_NUMBERS { " …" } else { "" }
}

fn numbers(values: &Array1<f64>) -> String {
    short_list(&values.iter().take(MOST_NUMBERS).copied().collect::<Vec<_>>()) + more(values.len())
}

/// A conjugate pair is written once.
fn complex(values: &[Eigenvalue]) -> String {
    let upper = values.iter().take(MOST_NUMBERS).filter(|value| value.im >= 0.0);
    let written =
        upper.map(
            |&Eigenvalue { re, im }| {
                if im == 0.0 { short(re) } else { format!("{} ± {}i", short(re), short(im)) }
            },
        );
    written.collect::<Vec<_>>().join(", ") + more(values.len())
}
