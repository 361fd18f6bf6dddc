//! The optimiser, fitness, fitting and the ready-made tasks.

use ctrnn_benches::Result;
use ctrnn_core::files::load_recordings;
use ctrnn_core::ndarray::Array2;
use ctrnn_core::{Parameter, Simulation};
use ctrnn_experiments::{Cusp, Fitting, Multiplication, TMaze, Task, Walker, evolve};
use devo::network::{Fitness, Genome, Programs, Trials};
use devo::{De, Lshade, Method, Optimiser, Search};

use crate::inputs::{SEED, mild, oscillator, uniform};
use crate::interpreters::compiled;
use crate::measure::{Feature, Job, both, job};
use crate::simulation::{Carts, euler};

pub const FEATURES: &[Feature] = &[
    Feature::new("the default search, 20 genes", "evaluations", [1000, 10_000], 1.0, |n| {
        minimise(Method::default(), 20, n)
    }),
    Feature::new("the default search, 10k evaluations", "genes", [2, 20], 2.0, |n| {
        minimise(Method::default(), n, 10_000)
    }),
    Feature::new("classic DE, 10k evaluations", "genes", [2, 20], 1.0, |n| {
        minimise(De::default().into(), n, 10_000)
    }),
    Feature::new("L-SHADE, 10k evaluations", "genes", [2, 20], 1.0, |n| {
        minimise(Lshade::default().into(), n, 10_000)
    }),
    Feature::new("L-SHADE, 20 generations' budget", "members", [100, 2000], 1.1, |n| {
        minimise(Lshade { population: Some(n), ..Lshade::default() }.into(), 20, 20 * n)
    }),
    Feature::new("ask and tell, 20 genes", "evaluations", [1000, 10_000], 1.0, |n| {
        job(move || {
            let mut optimiser = search(20).evaluations(n as u64).optimiser()?;
            advance(&mut optimiser, n as u64)?;
            Ok(optimiser.outcome()?)
        })
    }),
    Feature::new("`minimise_parallel`, 20 genes", "evaluations", [1000, 10_000], 1.0, |n| {
        job(move || Ok(search(20).evaluations(n as u64).minimise_parallel(rugged)?))
    }),
    Feature::new("a noisy cost, 20 genes", "evaluations", [1000, 10_000], 1.0, |n| {
        job(move || {
            let mut noise = (0..).map(uniform);
            let cost = |genes: &[f64]| rugged(genes) + noise.next().unwrap_or(0.0);
            Ok(search(20).evaluations(n as u64).noisy().minimise(cost)?)
        })
    }),
    Feature::new("constraints, 10k evaluations", "constraints", [1, 20], 1.0, |n| {
        job(move || {
            let constrained = (0..n).fold(search(20), |search, k| {
                search.constraint(move |genes| uniform(k) * genes[k % 20] + genes[(k + 1) % 20])
            });
            Ok(constrained.evaluations(10_000).minimise(rugged)?)
        })
    }),
    Feature::new("save a checkpoint", "genes", [2, 20], 2.0, |n| {
        let optimiser = checkpointed(n)?.1;
        job(move || Ok(optimiser.save("out.checkpoint")?))
    }),
    Feature::new("load a checkpoint", "genes", [2, 20], 2.0, |n| {
        let search = checkpointed(n)?.0.checkpoint("out.checkpoint");
        job(move || Ok(search.optimiser()?))
    }),
    Feature::new("build a genome and a network", "weights", [4, 1000], 1.0, |n| {
        job(move || {
            let genome = Genome::fully_connected(n.isqrt(), 0).build()?;
            Ok(genome.network(&vec![1.0; genome.bounds().len()])?)
        })
    }),
    Feature::new("fitness of 1000 steps", "candidates", [10, 1000], 1.0, |n| {
        score(5, n, |trials| trials.score_ends(|_, end| end.output[0]))
    }),
    Feature::new("fitness of 100 candidates", "weights", [4, 250], 1.0, |n| {
        score(n.isqrt(), 100, |trials| trials.score_ends(|_, end| end.output[0]))
    }),
    Feature::new("fitness in a closed loop", "candidates", [10, 1000], 1.0, |n| {
        score(5, n, |trials| {
            trials.score_lane_body(Carts, |_| [1.0], |_, [position], _| position.abs())
        })
    }),
    Feature::new("evolve a program, 50 evaluations", "weights", [1, 10], 1.0, |n| {
        let (programs, run) = (Programs::new(&compiled(n)?.1)?, Simulation::new(2.0));
        job(move || {
            let cost =
                programs.cost(|machine| run.run(machine).map_or(f64::NAN, |end| end.state[0]));
            Ok(Search::new(programs.genome().bounds()).seed(SEED).evaluations(50).run(cost)?)
        })
    }),
    Feature::new("fit two neurons", "rows", [50, 200], 1.0, |n| {
        let run = Simulation::new(n as f64 / 10.0).every(0.1).state([1.0, 0.0]);
        run.trajectory(&oscillator()?)?.save("recording.csv")?;
        fit()
    }),
    Feature::new("fit 100 rows", "weights", [1, 4], 2.0, |n| {
        let network = mild(n.isqrt())?;
        let drives = (0..network.neurons()).map(|i| (Parameter::Drive(i), 2.0 * uniform(i)));
        let run = Simulation::new(20.0).every(0.2);
        run.trajectory(&network.with_parameters(drives)?)?.save("recording.csv")?;
        fit()
    }),
    Feature::new("task `walker`", "evaluations", [100, 500], 1.0, |n| {
        task("walker", Walker::default(), n)
    }),
    Feature::new("task `t-maze`", "evaluations", [100, 200], 1.0, |n| {
        task("t-maze", TMaze::default(), n)
    }),
    Feature::new("task `cusp`", "evaluations", [100, 300], 1.0, |n| task("cusp", Cusp, n)),
    Feature::new("task `multiplier`", "evaluations", [100, 2000], 1.0, |n| {
        task("multiplier", Multiplication, n)
    }),
];

/// A rugged cost, so that no search ends early, and a cheap one, so that the search's own time shows.
fn rugged(genes: &[f64]) -> f64 {
    genes.iter().map(|gene| 0.01 * gene * gene + (gene - gene.round()).abs()).sum()
}

fn search(genes: usize) -> Search<'static> {
    Search::new(vec![(-40.0, 60.0); genes]).seed(SEED)
}

fn minimise(method: Method, genes: usize, evaluations: usize) -> Result<Job> {
    job(move || {
        Ok(search(genes).method(method).evaluations(evaluations as u64).minimise(rugged)?)
    })
}

/// Asks and tells until this many candidates have been evaluated.
fn advance(optimiser: &mut Optimiser, evaluations: u64) -> Result {
    while optimiser.progress().evaluations < evaluations {
        let candidates = optimiser.ask().ok_or("the search ended early")?;
        let costs: Vec<_> = candidates.outer_iter().map(|genes| rugged(&genes.to_vec())).collect();
        optimiser.tell(&costs)?;
    }
    Ok(())
}

/// A search, and its state after 5000 evaluations, which is also saved as `out.checkpoint`.
fn checkpointed(genes: usize) -> Result<(Search<'static>, Optimiser)> {
    let search = search(genes).evaluations(100_000);
    let mut optimiser = search.optimiser()?;
    advance(&mut optimiser, 5000)?;
    optimiser.save("out.checkpoint")?;
    Ok((search, optimiser))
}

fn score(
    neurons: usize,
    candidates: usize,
    cost: fn(Trials) -> std::result::Result<Fitness<'static>, ctrnn_core::Error>,
) -> Result<Job> {
    let genome = Genome::fully_connected(neurons, 1).build()?;
    let bounds = genome.bounds();
    let genes = Array2::from_shape_fn((candidates, bounds.len()), |(row, gene)| {
        let (low, high) = bounds[gene];
        low + (high - low) * uniform(row * bounds.len() + gene).abs()
    });
    let mut fitness = cost(Trials::new(&genome, &euler(Simulation::new(100.0))))?;
    let mut costs = vec![0.0; candidates];
    job(move || Ok(fitness.score(genes.view(), &mut costs)?))
}

fn fit() -> Result<Job> {
    task("fit recording.csv", Fitting::new(load_recordings("recording.csv")?, None)?, 2000)
}

fn task(name: &str, task: impl Task + 'static, evaluations: usize) -> Result<Job> {
    both(
        format!("evolve {name} --evaluations {evaluations} --seed {SEED} -o out.json"),
        move || Ok(evolve(&task, task.search().seed(SEED).evaluations(evaluations as u64))?),
    )
}
