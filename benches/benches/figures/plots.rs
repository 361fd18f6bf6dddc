//! Each plot, from a finished result to its file.

use ctrnn_benches::Result;
use ctrnn_core::analysis::{Analysis, Parameter};
use ctrnn_core::{Measurement, Method, Simulation};
use ctrnn_experiments::t_maze::{Maze, evolved_controller};
use ctrnn_plot::Figure;

use crate::analysis::cusp;
use crate::inputs::{SEED, dense, mild, oscillator, sampled};
use crate::measure::{Feature, both, job};

pub const FEATURES: &[Feature] = &[
    Feature::new("trajectory", "samples", [100, 10_000], 1.0, |n| {
        let (trajectory, run) = sampled(n)?;
        both(run + " --plot out.svg", saving(move || ctrnn_plot::trajectory(&trajectory)))
    }),
    Feature::new("trajectory of 1000 samples", "neurons", [2, 10], 1.0, |n| {
        let trajectory = Simulation::new(100.0).every(0.1).trajectory(&dense(n)?)?;
        let run = "simulate network.json --time 100 --every 0.1 --plot out.svg";
        both(run, saving(move || ctrnn_plot::trajectory(&trajectory)))
    }),
    Feature::new("phase portrait, with its orbits", "neurons", [2, 5], 2.0, |n| {
        let network = mild(n)?;
        let found = Analysis::new(&network).equilibria()?;
        both("analyse network.json --plot out.svg", move || {
            let portrait = Analysis::new(&network).phase_portrait([0, 1])?;
            Ok(ctrnn_plot::phase_portrait(&portrait, &found, &[]).save("out.svg")?)
        })
    }),
    Feature::new("bifurcation diagram", "neurons", [2, 5], 1.0, |n| {
        let diagram = Analysis::new(&mild(n)?).continuation(Parameter::Bias(0), -5.0..=5.0)?;
        let neurons: Vec<_> = (0..n).collect();
        let list: Vec<_> = neurons.iter().map(usize::to_string).collect();
        both(
            format!(
                "analyse network.json --vary bias[0]=-5:5 --plot out.svg --neurons {}",
                list.join(",")
            ),
            saving(move || ctrnn_plot::bifurcation_diagram(&diagram, &neurons)),
        )
    }),
    Feature::new("stability surface", "points", [25, 1000], 1.0, |n| {
        let (network, sweeps, arguments) = cusp(n)?;
        let surface = Analysis::new(&network).stability_surface(sweeps)?;
        both(
            arguments + " --plot out.svg",
            saving(move || ctrnn_plot::stability_surface(&surface, 0)),
        )
    }),
    Feature::new("work and precision", "runs", [10, 100], 1.0, |n| {
        let mut table = Simulation::new(1.0).work_precision(&oscillator()?, &[Method::Auto])?;
        let runs: Vec<Measurement> = table.measurements.iter().cycle().take(n).cloned().collect();
        table.measurements = runs;
        job(saving(move || ctrnn_plot::work_precision(&table)))
    }),
    Feature::new("distance beneath its envelope", "points", [100, 10_000], 1.0, |n| {
        let times = (0..n).map(move |point| 50.0 * point as f64 / n as f64);
        let witness = times.clone().map(|time| (time, time.sin().abs()));
        let envelope: Vec<_> = times.map(|time| (time, 1.0 + (-time).exp())).collect();
        job(saving(move || ctrnn_plot::distance(witness.clone(), &envelope)))
    }),
    Feature::new("level sets", "levels", [1, 5], 1.0, |n| {
        let levels: Vec<_> = (1..=n).map(|level| level as f64 / n as f64).collect();
        let axes = [("x", -1.0..=1.0), ("y", -1.0..=1.0)];
        job(saving(move || {
            ctrnn_plot::level_sets(axes.clone(), &levels, |x, y| x * x + 2.0 * y * y)
        }))
    }),
    Feature::new("a journey through a maze", "junctions", [1, 6], 1.0, |n| {
        let maze = Maze::random(n, SEED)?;
        let journey = maze.drive(&evolved_controller())?;
        job(saving(move || Figure::new(maze.panels(&journey))))
    }),
];

fn saving(draw: impl Fn() -> Figure) -> impl FnMut() -> Result {
    move || Ok(draw().save("out.svg")?)
}
