//! Section 5.1.2 of the thesis.

use std::time::Duration;

use ctrnn_core::Network;
use ctrnn_core::analysis::{Analysis, BifurcationKind, OneNeuron, Parameter, Sweep};
use ctrnn_plot::{bifurcation_diagram, stability_surface};

use super::{Report, Result, Size};

/// A weight, and the drives at its two folds.
pub const FOLDS: [(f64, [&str; 2]); 2] =
    [(5.0, ["-2.655610339", "-2.344389661"]), (8.0, ["-5.065679951", "-2.934320049"])];
pub const SIDES: [&str; 2] = ["lower", "upper"];

pub fn fill(report: &mut Report, _: Size) -> Result {
    report.note("ẏ = −y + w·σ(y − θ) + I, with θ = 0 unless it is given.");
    let neuron = OneNeuron::logistic(0.0)?;
    report.row("cusp, I", neuron.cusp().drive).published(-2).near(-2.0, 1e-12);
    report.row("cusp, w", neuron.cusp().weight).published(4).near(4.0, 1e-12);
    report.row("cusp for θ = 3, I", OneNeuron::logistic(-3.0)?.cusp().drive).near(1.0, 1e-12);

    for (weight, references) in FOLDS {
        let network = Network::new([[weight]])?;
        let analysis = Analysis::new(&network).budget(Duration::MAX);
        let diagram = analysis.continuation(Parameter::Drive(0), -8.0..=0.0)?;
        let folds = diagram.bifurcations.iter().filter(|found| found.kind == BifurcationKind::Fold);
        let mut followed: Vec<_> = folds.map(|fold| fold.value).collect();
        followed.sort_by(f64::total_cmp);
        for (side, reference) in references.into_iter().enumerate() {
            let label = format!("w = {weight}, I at the {} fold", SIDES[side]);
            let closed = neuron.folds(weight).map_or(f64::NAN, |folds| folds[side].drive);
            report.row(format!("{label}, in closed form"), closed).is(reference);
            let followed = followed.get(side).copied().unwrap_or(f64::NAN);
            report.row(format!("{label}, by continuation"), followed).is(reference);
        }
        let figure = bifurcation_diagram(&diagram, &[0]);
        report.plot(format!("folds-w{weight}"), &format!("NetOne with w = {weight}"), figure);
    }

    let surface =
        Analysis::new(&Network::new([[0.0]])?).budget(Duration::MAX).stability_surface([
            Sweep::new(Parameter::Drive(0), -8.0..=0.0, 60),
            Sweep::new(Parameter::Weight(0, 0), 0.0..=10.0, 25),
        ])?;
    let misplaced = surface.points.iter().filter(|point| {
        let (drive, folds) = (point.values[0], neuron.folds(point.values[1]));
        let is_between = folds.is_some_and(|[low, high]| low.drive < drive && drive < high.drive);
        point.found.equilibria.len() != if is_between { 3 } else { 1 }
    });
    report.row("grid points without 3 equilibria inside and 1 outside", misplaced.count()).is(0);
    let figure = stability_surface(&surface, 0);
    report.plot("thesis-5.3-5.4", "NetOne's stability surface, and its cusp", figure);
    Ok(())
}
