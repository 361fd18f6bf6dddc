//! Section 6.2 of the thesis.

use ctrnn_core::{Network, Simulation};
use ctrnn_plot::{Curve, Figure, Marker, Panel};
use dma::{Compiler, Interpreter, Multiplier, circuits};

use super::folds::{FOLDS, SIDES};
use super::row::number;
use super::sampling::{WEIGHTS, each, grid};
use super::{Report, Result, Size};

const LOWEST_INPUT: f64 = -7.0;

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("One interpreter with three programs. Runs start at y = ±10, with I from −7 to 1.");
    for (figure, weight, equilibria) in [("6.7", 3.0, 1), ("6.8", 5.0, 3), ("6.9", 8.0, 3)] {
        let target = circuits::net_one(weight)?;
        let exact = surface(|y| Ok(target.derivative(&[y], &[0.0])?[0]))?;
        let references = FOLDS.iter().find(|folds| folds.0 == weight).map(|folds| folds.1);
        let mut panels = Vec::new();
        for (name, multiplier) in [("mul*", Multiplier::MUL_STAR), ("ours", Multiplier::default())]
        {
            let compiler = Compiler::new(WEIGHTS).multiplier(multiplier.clone());
            let folds = folds(&interpreted(&compiler.compile(&target)?, &target)?);
            let label = format!("w = {weight}, {name}: most equilibria");
            report.row(label, folds.len() + 1).as_published(equilibria);
            for (side, reference) in references.into_iter().flatten().enumerate() {
                let fold = folds.get(side).copied().unwrap_or(f64::NAN);
                let row = report.row(format!("  I at the {} fold", SIDES[side]), fold);
                if multiplier != Multiplier::MUL_STAR {
                    row.near(number(reference), 1e-4);
                }
            }
            let shown =
                exact.iter().step_by(5).filter(|point| (LOWEST_INPUT..=1.0).contains(&point.0));
            let mut curves = vec![Curve::new("NetOne", shown.copied())];
            for (ratio, marker) in [(10.0, Marker::Ring), (100.0, Marker::Dot)] {
                let ends =
                    resting_states(&compiler.clone().ratio(ratio).compile(&target)?, &target)?;
                let is_bistable = ends.iter().any(|[low, high]| high.1 - low.1 > 1.0);
                let label = format!("  resting states over 1 apart, r = {ratio}");
                report.row(label, 1 + usize::from(is_bistable)).as_published((equilibria + 1) / 2);
                curves.push(Curve::scatter(format!("r = {ratio}"), ends.concat(), marker));
            }
            panels.push(Panel::new("input I", format!("state, {name}"), curves));
        }
        let title = format!("NetOne with w = {weight}, and its interpreters");
        report.plot(format!("thesis-{figure}"), &title, Figure::new(panels));
    }
    Ok(())
}

/// Every equilibrium as (I, y), from the slope without an input: I is what cancels it.
fn surface(slope: impl Fn(f64) -> Result<f64> + Sync) -> Result<Vec<(f64, f64)>> {
    each(&grid(-8.0..=9.0, 1701), |&y| Ok((-slope(y)?, y)))
}

fn interpreted(interpreter: &Interpreter, target: &Network) -> Result<Vec<(f64, f64)>> {
    let inputs = [vec![0.0], interpreter.encode(target)?].concat();
    surface(|y| {
        let steady = interpreter.steady_state(&[y], &inputs)?.to_vec();
        Ok(interpreter.network().derivative(&steady, &inputs)?[0])
    })
}

/// The inputs at which the surface turns back, from the lowest up.
fn folds(surface: &[(f64, f64)]) -> Vec<f64> {
    let turns =
        surface.windows(3).filter(|near| (near[0].0 < near[1].0) != (near[1].0 < near[2].0));
    let mut folds: Vec<_> = turns.map(|near| near[1].0).collect();
    folds.sort_by(f64::total_cmp);
    folds
}

/// For each input, where a run from below ends and one from above, as (I, y).
fn resting_states(interpreter: &Interpreter, target: &Network) -> Result<Vec<[(f64, f64); 2]>> {
    let programmed = interpreter.programmed(&interpreter.encode(target)?)?;
    each(&grid(LOWEST_INPUT..=1.0, 65), |&input| {
        let end = |start: f64| -> Result<_> {
            let run = Simulation::new(200.0).tolerance(1e-6).state([start]).inputs([input]);
            Ok((input, run.run(&programmed)?.state[0]))
        };
        Ok([end(-10.0)?, end(10.0)?])
    })
}
