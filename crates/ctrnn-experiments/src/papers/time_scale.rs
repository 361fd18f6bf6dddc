//! The simulations of section 6.7 of the thesis.

use std::ops::RangeInclusive;

use ctrnn_core::ndarray::{Array1, Array2, Axis, s};
use ctrnn_core::{Network, Simulation, Trajectory};
use ctrnn_plot::{Curve, Figure, Marker, Panel};
use dma::{Compiler, Multiplier};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::sampling::{RATIOS, WEIGHTS, each, largest, networks};
use super::{Report, Result, Size};

/// In the target's time constants. There is a sample at each.
const TIME: usize = 15;
/// The thesis's limit on NetTwo's final distance, in percent.
const PUBLISHED_LIMIT: f64 = 0.2;
/// Each with the range of its final distance. That of mul* is from an independent recomputation.
const MULTIPLIERS: [(&str, Multiplier, RangeInclusive<f64>); 3] = [
    ("mul*", Multiplier::MUL_STAR, 3.0..=5.0),
    ("first order", Multiplier::FIRST_ORDER, 0.0..=PUBLISHED_LIMIT),
    ("ours", Multiplier::Q4, 0.0..=1e-3),
];

/// A network and its start.
struct Case(Network, Vec<f64>);

impl Case {
    fn simulation(&self, every: f64) -> Simulation {
        Simulation::new(TIME as f64).every(every).state(self.1.clone())
    }

    fn interpreted(&self, multiplier: &Multiplier, ratio: f64) -> Result<Trajectory> {
        let (Self(target, start), run) = (self, self.simulation(1.0));
        let compiler = Compiler::new(WEIGHTS).ratio(ratio);
        if *multiplier == Multiplier::FIRST_ORDER {
            let ideal = compiler.first_order(target)?;
            let program = ideal.encode(target)?;
            let run = run.state(ideal.steady_state(start, &program)?).inputs(program);
            return Ok(run.trajectory(&ideal)?);
        }
        let interpreter = compiler.multiplier(multiplier.clone()).compile(target)?;
        let run = if *multiplier == Multiplier::MUL_STAR { run.tolerance(1e-5) } else { run };
        Ok(run.trajectory(&interpreter.programmed(&interpreter.encode(target)?)?)?)
    }
}

pub fn fill(report: &mut Report, size: Size) -> Result {
    report.note("The mean of ‖y − ỹ‖/‖y‖ in percent, with weights in [0, 10] and starts in ±30.");
    report.note(format!("Multipliers start steady, and the end is at {TIME} time constants."));
    report.note("The published limit cannot hold for mul*, whose product is wrong even at rest.");
    for (name, neurons, interpreter_neurons, quick, figures) in [
        ("NetTwo", 2, 14, 1000, ["6.16", "6.17", "6.17-outputs"]),
        ("NetFive", 5, 80, 100, ["6.18", "6.18-means", "6.19"]),
    ] {
        let (count, mut random) = (size.pick(quick, 1000), ChaCha8Rng::seed_from_u64(1));
        report.note(format!("{name}: {count} networks; the thesis has 1000."));
        let case = |target| {
            Case(target, (0..neurons).map(|_| random.random_range(-30.0..=30.0)).collect())
        };
        let cases: Vec<_> = networks(neurons, WEIGHTS, count)?.into_iter().map(case).collect();
        let compiler = Compiler::new(WEIGHTS).multiplier(Multiplier::MUL_STAR);
        let compiled = compiler.compile(&cases[0].0)?.network().neurons();
        report
            .row(format!("{name}: neurons with mul*"), compiled)
            .as_published(interpreter_neurons);

        let title = format!("One {name}, and its interpreter on mul*");
        report.plot(format!("thesis-{}", figures[0]), &title, sample(&cases[0])?);
        let [states, outputs] = study(report, &cases)?;
        for (figure, what, panels) in
            [(figures[1], "states", states), (figures[2], "outputs", outputs)]
        {
            let title = format!("{name}: mean relative distance of the {what}");
            report.plot(format!("thesis-{figure}"), &title, Figure::new(panels));
        }
    }
    Ok(())
}

/// Adds the rows, and returns a panel a multiplier for the states and for the outputs.
fn study(report: &mut Report, cases: &[Case]) -> Result<[Vec<Panel>; 2]> {
    let mut panels = [Vec::new(), Vec::new()];
    for (name, multiplier, reference) in &MULTIPLIERS {
        let mut curves = [Vec::new(), Vec::new()];
        for ratio in RATIOS {
            let distances = each(cases, |case| {
                let exact = case.simulation(1.0).tolerance(1e-10).trajectory(&case.0)?;
                let run = case.interpreted(multiplier, ratio)?;
                Ok([percent(&run.states, &exact.states), percent(&run.outputs, &exact.outputs)])
            })?;
            let means = [0, 1].map(|kind| {
                let zero = Array1::<f64>::zeros(TIME + 1);
                distances.iter().fold(zero, |sum, one| sum + &one[kind]) / cases.len() as f64
            });
            let row = report.row(format!("  {name}, r = {ratio}: at the end"), means[0][TIME]);
            let is_published = cases[0].0.neurons() == 2 && *multiplier != Multiplier::Q4;
            if is_published {
                row.disputed(format!("< {PUBLISHED_LIMIT:.2}"), means[0][TIME] < PUBLISHED_LIMIT);
            }
            if is_published && *multiplier == Multiplier::MUL_STAR {
                row.below(PUBLISHED_LIMIT);
                row.mark_known_disagreement();
            } else {
                row.within(reference.clone());
            }
            report.row("    at its highest", largest(means[0].clone()));
            report.row("    the outputs', at the end", means[1][TIME]);
            for (curves, means) in curves.iter_mut().zip(means) {
                let points = (0..).map(f64::from).zip(means).skip(1).filter(|point| point.1 > 0.0);
                curves.push(Curve::new(format!("r = {ratio}"), points).marked(Marker::Dot));
            }
        }
        for (panels, curves) in panels.iter_mut().zip(curves) {
            panels.push(Panel::new("time", format!("{name}, percent"), curves).logarithmic_y());
        }
    }
    Ok(panels)
}

/// The relative distance at each time, on the target's neurons.
fn percent(interpreted: &Array2<f64>, exact: &Array2<f64>) -> Array1<f64> {
    let gaps = &interpreted.slice(s![.., ..exact.ncols()]) - exact;
    (gaps.pow2().sum_axis(Axis(1)) / exact.pow2().sum_axis(Axis(1))).sqrt() * 100.0
}

fn sample(case: &Case) -> Result<Figure> {
    let exact = case.simulation(0.1).trajectory(&case.0)?;
    let points = |run: &Trajectory, neuron| -> Vec<_> {
        run.times.iter().copied().zip(run.states.column(neuron).to_vec()).collect()
    };
    let panels = each(&RATIOS, |&ratio| {
        let run = case.interpreted(&Multiplier::MUL_STAR, ratio)?;
        let curves = (0..case.0.neurons()).flat_map(|neuron| {
            let line = Curve::new(format!("neuron {neuron}"), points(&exact, neuron));
            [line, Curve::scatter("", points(&run, neuron), Marker::Ring)].map(|c| c.colour(neuron))
        });
        Ok(Panel::new("time", format!("state, r = {ratio}"), curves))
    })?;
    Ok(Figure::new(panels))
}
