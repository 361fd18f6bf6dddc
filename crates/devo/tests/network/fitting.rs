//! Fits that must find the network behind the data.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use ctrnn_core::Parameter::{Tau, Weight};
use ctrnn_core::{Inputs, Network, Recording, Signal, Simulation};
use devo::network::{Fit, Fitted, Genome};
use devo::{Stop, StopCondition};
use ndarray::Array2;

fn oscillator() -> Network {
    Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build().unwrap()
}

fn solve(fit: &Fit) -> Fitted {
    let best = fit.search().evaluations(2_000).run(fit.cost().unwrap()).unwrap().best;
    fit.fitted(&fit.refine(&best).unwrap()).unwrap()
}

fn gap(ours: &Network, truth: &Network) -> f64 {
    let weights = ours.weights().to_dense() - truth.weights().to_dense();
    let inputs = ours.input_weights().to_dense() - truth.input_weights().to_dense();
    let tau = &ours.tau() - &truth.tau();
    weights.iter().chain(&inputs).chain(&tau).map(|gap| gap.abs()).sum()
}

#[test]
fn outputs_of_two_runs_with_inputs_at_uneven_times_give_the_network() {
    let truth =
        oscillator().to_builder().tau([1.0, 2.0]).input_weights([[0.8], [-0.5]]).build().unwrap();
    let record = |run: usize| {
        let levels = Array2::from_shape_fn((8, 1), |(row, _)| ((3 * row + run) as f64).sin());
        let inputs = Inputs::table((0..8).map(|row| 5.1 * f64::from(row)), levels).unwrap();
        let times = (0..120)
            .map(|row| 3.0 * run as f64 + 0.3 * f64::from(row) + 0.1 * f64::from(row).sin());
        let simulation =
            Simulation::new(40.0).state([2.0 * run as f64, 0.0]).inputs(inputs.clone());
        let trajectory = simulation.at(times).trajectory(&truth).unwrap();
        let outputs = Recording::of(&trajectory)
            .unwrap()
            .select(|signal| matches!(signal, Signal::Output(_)));
        (outputs.unwrap().with_inputs(inputs), trajectory.states.row(0).to_owned())
    };
    let ((first, _), (second, start)) = (record(0), record(1));
    let fit = Fit::new([first, second]).unwrap();
    let fitted = solve(&fit);
    assert!(fitted.error < 1e-5 && gap(&fitted.network, &truth) < 1e-2, "{fitted:?}");
    assert!((&fitted.starts.row(1) - &start).iter().all(|gap| gap.abs() < 1e-3));
    assert!(fit.assess(&truth).unwrap().error < 1e-5);
    assert!(
        fit.assess(&truth.with_parameters([(Weight(0, 1), 1.2)]).unwrap()).unwrap().error > 1e-3
    );
}

#[test]
fn a_hidden_neuron_is_found_and_the_error_is_the_networks_own() {
    let run = Simulation::new(60.0).every(0.25);
    let truth = run.trajectory(&oscillator()).unwrap();
    let seen =
        vec![Recording::of(&truth).unwrap().select(|signal| signal == Signal::Output(0)).unwrap()];
    let genome = Fit::genome(&seen, 2).unwrap().build().unwrap();
    let fitted = solve(&Fit::with_genome(seen.clone(), genome).unwrap());
    assert!(fitted.error < 1e-3, "{fitted:?}");

    // One neuron cannot oscillate, and the error must say so.
    let alone = solve(&Fit::new(seen).unwrap());
    let errors =
        &run.trajectory(&alone.network).unwrap().outputs.column(0) - &truth.outputs.column(0);
    assert!((errors.pow2().mean().unwrap().sqrt() - alone.error).abs() < 1e-6);
    assert!(alone.error > 0.5 * alone.spread);
}

#[test]
fn noise_and_gaps_leave_an_error_of_the_noises_size() {
    let clean = Recording::of(&Simulation::new(80.0).every(0.2).trajectory(&oscillator()).unwrap())
        .unwrap();
    let spoil = |(row, column): (usize, usize)| match (row + column) % 7 {
        0 => f64::NAN,
        _ => clean.values()[[row, column]] + 0.02 * ((row * row + 5 * row * column) as f64).sin(),
    };
    let values = Array2::from_shape_fn(clean.values().dim(), spoil);
    let noisy = Recording::new(clean.times().to_vec(), clean.signals().to_vec(), values).unwrap();
    let fitted = solve(&Fit::new([noisy]).unwrap());
    assert!(
        (0.013..0.015).contains(&fitted.error) && gap(&fitted.network, &oscillator()) < 0.3,
        "{fitted:?}"
    );
}

#[test]
fn a_misfit_is_refused_and_flat_data_is_not() {
    let flat = Recording::new([0.0, 1.0, 2.0], [Signal::State(1)], Array2::ones((3, 1))).unwrap();
    assert!(solve(&Fit::new([flat.clone()]).unwrap()).error < 1e-6);
    assert!(Fit::new([]).is_err());
    assert!(Fit::new([flat.clone(), flat.clone().with_inputs([1.0])]).is_err());
    for (neurons, inputs) in [(1, 0), (2, 1), (60, 0)] {
        let genome = Genome::fully_connected(neurons, inputs).build().unwrap();
        assert!(Fit::with_genome([flat.clone()], genome).is_err());
    }
}

/// Sets `flag` once the fit has evaluated its input function `call_limit` times.
#[derive(Default)]
struct CallCounter {
    flag: Arc<AtomicBool>,
    call_count: AtomicU64,
    call_limit: AtomicU64,
}

impl CallCounter {
    fn reset(&self, call_limit: u64) {
        self.flag.store(false, Relaxed);
        self.call_count.store(0, Relaxed);
        self.call_limit.store(call_limit, Relaxed);
    }

    /// A fit of the oscillator with an input of 0, whose calls measure the work done.
    fn build_fit(self: &Arc<Self>, recording_count: usize) -> Fit {
        let counter = Arc::clone(self);
        let inputs = Inputs::function(1, move |_, values| {
            values[0] = 0.0;
            if counter.call_count.fetch_add(1, Relaxed) + 1 == counter.call_limit.load(Relaxed) {
                counter.flag.store(true, Relaxed);
            }
        });
        let trajectory = Simulation::new(30.0).every(0.5).trajectory(&oscillator()).unwrap();
        let recording = Recording::of(&trajectory).unwrap().with_inputs(inputs);
        Fit::new(vec![recording; recording_count]).unwrap()
    }
}

#[test]
fn a_stop_flag_ends_any_phase_of_the_descents_with_the_best_so_far() {
    let counter = Arc::new(CallCounter::default());
    let fit = counter.build_fit(1);
    let start = fit.search().evaluations(200).run(fit.cost().unwrap()).unwrap().best;
    let start_error = fit.fitted(&start).unwrap().error;
    let stop_condition = StopCondition::default().stop_flag(counter.flag.clone());
    counter.reset(0);
    assert_eq!(fit.refine_until(&start, &stop_condition).unwrap().stop, None);
    let total_calls = counter.call_count.load(Relaxed);
    for percent in [1, 20, 50, 90] {
        let call_limit = total_calls * percent / 100;
        counter.reset(call_limit);
        let refined = fit.refine_until(&start, &stop_condition).unwrap();
        assert_eq!(refined.stop, Some(Stop::Interrupted));
        assert!(counter.call_count.load(Relaxed) < call_limit + total_calls / 20, "{percent}%");
        let max_error = if percent == 90 { 0.1 * start_error } else { 1.01 * start_error };
        assert!(fit.fitted(&refined.best).unwrap().error <= max_error, "{percent}%");
    }
    let expired = StopCondition::default().time_limit(Duration::ZERO);
    let refined = fit.refine_until(&start, &expired).unwrap();
    assert_eq!((refined.best, refined.stop), (start, Some(Stop::TimeLimit)));
}

#[test]
fn a_stop_flag_abandons_a_batch_of_the_search_which_resumes_exactly() {
    let (counter, directory) = (Arc::new(CallCounter::default()), tempfile::tempdir().unwrap());
    let fit = counter.build_fit(3);
    let search = || fit.search().evaluations(160);
    let unbroken = search().run(fit.cost().unwrap()).unwrap();
    let resumable = || search().checkpoint(directory.path().join("run"));

    // The flag is set in the first recording of the second batch.
    let mut batch_ends = Vec::new();
    let interrupted = resumable().stop_flag(counter.flag.clone()).observer(|progress| {
        batch_ends.push(progress.evaluations);
        counter.reset(1);
    });
    let interrupted = interrupted.run(fit.cost().unwrap()).unwrap();
    assert_eq!((interrupted.stop, batch_ends), (Stop::Interrupted, vec![32]));
    assert_eq!(resumable().run(fit.cost().unwrap()).unwrap(), unbroken);
}

#[test]
fn a_tiny_time_constant_is_refused_in_a_genome_and_assessed_in_a_network() {
    // y = 1 − e^(−t), to which a second, fast neuron is unconnected.
    let values = Array2::from_shape_fn((50, 1), |(row, _)| 1.0 - (-0.2 * row as f64).exp());
    let times = (0..50).map(|row| 0.2 * f64::from(row));
    let recordings = [Recording::new(times, [Signal::State(0)], values).unwrap()];
    let genome = || Fit::genome(&recordings, 2).unwrap();
    for genome in [genome().tau(1e-9..=1.0), genome().fix(Tau(1), 1e-6)] {
        let error = Fit::with_genome(recordings.clone(), genome.build().unwrap()).unwrap_err();
        assert!(error.to_string().contains("smallest time constant"), "{error}");
    }
    let stiff = Network::builder([[0.0, 0.0], [1.0, 0.0]]).drive([1.0, 0.0]).tau([1.0, 1e-9]);
    let fit = Fit::new(recordings.clone()).unwrap();
    assert!(fit.assess(&stiff.build().unwrap()).unwrap().error < 1e-8);

    let brief = Recording::new([0.0, 1e-9], [Signal::State(0)], Array2::ones((2, 1))).unwrap();
    let error = Fit::new([recordings[0].clone(), brief]).unwrap_err();
    assert!(error.to_string().contains("most finely sampled recording"), "{error}");
}
