//! What a checkpoint records of a network's cost. The files in `tests/released` are from version
//! 0.1.0 and must resume in every later version: never regenerate them.

use std::fs;
use std::path::Path;

use ctrnn_core::Parameter::{Bias, Drive, Input, State};
use ctrnn_core::{
    Activation, ButcherTableau, Inputs, InstructionSet, Method, Network, Recording, Signal,
    Simulation,
};
use devo::network::{Fit, Fitness, Genome, GenomeBuilder, Trials};
use devo::{Cost, Error, Lshade, Outcome, Search, Stop};
use ndarray::{Array2, array};

fn build_genome() -> GenomeBuilder {
    Genome::fully_connected(1, 1)
}

fn build_simulation() -> Simulation {
    Simulation::new(20.0).step(0.1)
}

fn build_trials(genome: GenomeBuilder, simulation: &Simulation) -> Trials {
    Trials::new(&genome.build().unwrap(), simulation).conditions([Input(0)], array![[0.0], [1.0]])
}

fn score_inverter(trials: Trials) -> Fitness<'static> {
    trials.score_ends(|trial, end| (end.output[0] - [0.9, 0.1][trial % 2]).abs()).unwrap()
}

fn build_search() -> Search<'static> {
    let method = Lshade { population: Some(16), ..Lshade::default() };
    Search::new(build_genome().build().unwrap().bounds()).method(method).evaluations(3000)
}

/// Samples of y = 2t/(1 + t), whose bits do not depend on the platform.
fn build_recording() -> Recording {
    let values = Array2::from_shape_fn((20, 1), |(row, _)| 2.0 * row as f64 / (1.0 + row as f64));
    Recording::new((0..20).map(f64::from), [Signal::State(0)], values).unwrap()
}

fn build_fit_search(fit: &Fit) -> Search<'static> {
    fit.search().method(Lshade { population: Some(8), ..Lshade::default() }).evaluations(400)
}

/// Runs one batch of `cost` from the checkpoint at `path`, which need not exist.
fn run_one_batch(path: &Path, search: Search, cost: impl Cost) -> Result<Outcome, Error> {
    search.checkpoint(path).stop_when(|_| true).run(cost)
}

#[track_caller]
fn assert_refused(result: Result<Outcome, Error>, expected: &str) {
    let Err(Error::OtherSearch { name, .. }) = result else { panic!("{expected}: {result:?}") };
    assert!(name.contains(expected), "expected {expected}, got {name}");
}

#[test]
fn a_change_to_the_cost_is_refused_by_name() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    let run = |cost| run_one_batch(&path, build_search(), cost);
    let trials = || build_trials(build_genome(), &build_simulation());
    run(score_inverter(trials())).unwrap();
    let saved = fs::read(&path).unwrap();

    let with_simulation = |simulation| build_trials(build_genome(), &simulation);
    let with_genome = |genome| build_trials(genome, &build_simulation());
    let with_template = |change: fn(Network) -> Network| {
        let template = change(Network::builder([[0.0]]).input_weights([[0.0]]).build().unwrap());
        let genome = Genome::builder(template).weights(-16.0..=16.0).input_weights(-16.0..=16.0);
        with_genome(genome.bias(-16.0..=16.0).tau(0.5..=10.0))
    };
    for (changed, expected) in [
        (with_simulation(Simulation::new(21.0).step(0.1)), "time"),
        (with_simulation(build_simulation().step(0.2)), "step"),
        (with_simulation(build_simulation().method(Method::Euler)), "method"),
        (with_simulation(Simulation::new(20.0).tolerance(1e-3)), "tolerance"),
        (with_simulation(build_simulation().state([1.0])), "initial state"),
        (with_simulation(build_simulation().every(1.0)), "sampling"),
        (with_template(|old| old.with_parameters([(Drive(0), 1.0)]).unwrap()), "template drive"),
        (with_template(|old| old.to_builder().gain([2.0]).build().unwrap()), "template gain"),
        (
            with_template(|old| old.to_builder().activation(Activation::Tanh).build().unwrap()),
            "template activation",
        ),
        (with_genome(build_genome().fix(State(0), 2.0)), "parameter mapping"),
        (with_genome(build_genome().centred()), "centring"),
        (trials().conditions([Input(0)], array![[0.0], [1.0 + 1e-15]]), "conditions"),
        (trials().conditions([Bias(0)], array![[0.0], [1.0]]), "conditions"),
        (trials().count(3), "number of trials"),
        (trials().worst(), "aggregate"),
    ] {
        assert_refused(run(score_inverter(changed)), expected);
    }
    assert_refused(run(trials().score_samples(|_, _| {}).unwrap()), "scoring function");
    assert_refused(run(trials().precision::<f32>().score_ends(|_, _| 0.0).unwrap()), "precision");
    assert_eq!(fs::read(&path).unwrap(), saved);
    run(score_inverter(with_template(|unchanged| unchanged))).unwrap();
}

#[test]
fn a_change_to_the_inputs_or_to_a_custom_tableau_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    type SimulationFactory = fn(f64) -> Simulation;
    let simulations: [(&str, SimulationFactory); 4] = [
        ("inputs", |value| build_simulation().inputs([value])),
        ("inputs", |time| {
            build_simulation().inputs(Inputs::table([0.0, time], array![[0.0], [1.0]]).unwrap())
        }),
        ("inputs", |rate| {
            build_simulation().inputs(Inputs::function(1, move |t, u| u[0] = (rate * t).sin()))
        }),
        ("method", |node| {
            let rows: [&[f64]; 2] = [&[node], &[1.0 - 0.5 / node, 0.5 / node]];
            build_simulation().method(ButcherTableau::new("rk2", &rows).unwrap())
        }),
    ];
    for (index, (expected, simulation)) in simulations.into_iter().enumerate() {
        let run = |value| {
            let trials = Trials::new(&build_genome().build().unwrap(), &simulation(value));
            let path = directory.path().join(index.to_string());
            run_one_batch(&path, build_search(), score_inverter(trials))
        };
        assert!(run(0.5).unwrap().evaluations < run(0.5).unwrap().evaluations);
        assert_refused(run(1.0), expected);
    }
}

#[test]
fn a_change_to_a_fits_genome_or_to_its_inputs_between_samples_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let run = |switch_time, gain| {
        let inputs = Inputs::table([0.0, switch_time], array![[0.0], [1.0]]).unwrap();
        let genome = build_genome().fix(ctrnn_core::Parameter::Gain(0), gain).build().unwrap();
        let fit = Fit::with_genome([build_recording().with_inputs(inputs)], genome).unwrap();
        run_one_batch(&directory.path().join("run"), fit.search(), fit.cost().unwrap())
    };
    assert!(run(2.25, 1.0).unwrap().evaluations < run(2.25, 1.0).unwrap().evaluations);
    assert_refused(run(2.75, 1.0), "inputs");
    assert_refused(run(2.25, 2.0), "genome");
}

#[cfg(feature = "programs")]
#[test]
fn a_change_to_the_interpreter_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let run = |ratio| {
        let compiler = dma::Compiler::new(-5.0..=5.0).ratio(ratio);
        let interpreter = compiler.compile(&Network::new([[0.0]]).unwrap()).unwrap();
        let programs = devo::network::Programs::new(&interpreter).unwrap();
        let search = Search::new(programs.genome().bounds());
        run_one_batch(&directory.path().join("run"), search, programs.cost(|_| 1.0))
    };
    assert!(run(100.0).unwrap().evaluations < run(100.0).unwrap().evaluations);
    assert_refused(run(50.0), "interpreter");
}

#[test]
fn checkpoints_of_trials_resume_with_any_instruction_set() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    let version_1 = &include_bytes!("../released/trials.checkpoint")[..];
    let version_2 = &include_bytes!("../released/trials-2.checkpoint")[..];
    assert!(version_1.starts_with(b"devo checkpoint 1\n"));
    for instruction_set in InstructionSet::available() {
        let simulation = build_simulation().instruction_set(instruction_set).threads(1);
        let trials = || build_trials(build_genome(), &simulation);
        for bytes in [version_1, version_2] {
            fs::write(&path, bytes).unwrap();
            let single_precision = trials().precision::<f32>().score_ends(|_, _| 0.0).unwrap();
            assert_refused(run_one_batch(&path, build_search(), single_precision), "precision");
            let next = run_one_batch(&path, build_search(), score_inverter(trials())).unwrap();
            assert_eq!(next.evaluations, 48 + 16);
            // The resumed file has the full fingerprint, whichever version it had.
            let worst = score_inverter(trials().worst());
            assert_refused(run_one_batch(&path, build_search(), worst), "aggregate");
            let end = build_search().checkpoint(&path).run(score_inverter(trials())).unwrap();
            assert!(end.stop == Stop::Budget && end.cost < 1e-3, "{end:?}");
        }
    }
}

#[test]
fn a_version_1_checkpoint_of_a_fit_resumes() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run");
    fs::write(&path, include_bytes!("../released/fit.checkpoint")).unwrap();
    let fit = Fit::new([build_recording()]).unwrap();
    let next = run_one_batch(&path, build_fit_search(&fit), fit.cost().unwrap()).unwrap();
    assert_eq!(next.evaluations, 32 + 8);
    let recomputed = fit.search().start(ndarray::aview1(&next.best).insert_axis(ndarray::Axis(0)));
    let recomputed = recomputed.evaluations(1).run(fit.cost().unwrap()).unwrap();
    assert!((recomputed.cost - next.cost).abs() < 1e-9);
}
