//! Interpreters against the networks that they stand in for.

use ctrnn_core::files::NetworkFile;
use ctrnn_core::{Activation, Inputs, Network, RandomNetworks, Simulation};
use dma::{Compiler, Interpreter, Multiplier, Precision};
use ndarray::{array, s};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{error, largest_distance, thesis_networks};

/// The sorted errors of one plain network on five-neuron programs, from random starts.
fn errors_on_the_plain_network(compiler: &Compiler, programs: usize) -> Vec<f64> {
    let targets = thesis_networks(5).population(programs, 0).unwrap();
    let interpreter = compiler.compile(&targets[0]).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let error = |target: &Network| {
        let start: Vec<f64> = (0..5).map(|_| random.random_range(-1.0..=1.0)).collect();
        let program = interpreter.encode(target).unwrap();
        let run = Simulation::new(10.0).every(0.005);
        let plain =
            run.clone().state(interpreter.steady_state(&start, &program).unwrap()).inputs(program);
        largest_distance(
            &plain.trajectory(interpreter.network()).unwrap(),
            &run.state(start).trajectory(target).unwrap(),
        )
    };
    let mut errors: Vec<_> = targets.iter().map(error).collect();
    errors.sort_by(f64::total_cmp);
    println!("median {}, worst {}", errors[programs / 2], errors[programs - 1]);
    errors
}

#[test]
fn one_plain_network_runs_a_hundred_programs() {
    let errors = errors_on_the_plain_network(&Compiler::new(0.0..=10.0), 100);
    // A perfect multiplier behind one relay has a median of 1.9e-4.
    assert!(errors[50] < 2.5e-4 && errors[99] < 1e-3);
    let lagging = Compiler::new(0.0..=10.0).ratio(500.0).lag_cancellation(false);
    let errors = errors_on_the_plain_network(&lagging, 100);
    assert!(errors[50] < 0.02 && errors[99] < 0.05);
}

#[test]
fn with_lag_cancellation_the_error_falls_with_the_square_of_the_ratio() {
    let target = thesis_networks(5).network(3).unwrap();
    let run = Simulation::new(3.0).state([-1.0, 0.5, 0.0, 1.0, -0.5]).tolerance(1e-12);
    let errors = [200.0, 2000.0, 20_000.0]
        .map(|ratio| error(Compiler::new(0.0..=10.0).ratio(ratio), &target, &run));
    for pair in errors.windows(2) {
        assert!((85.0..115.0).contains(&(pair[0] / pair[1])), "{errors:?}");
    }
}

#[test]
fn every_multiplier_that_is_a_layer_reaches_the_default_accuracy() {
    let target = thesis_networks(3).network(1).unwrap();
    let default = errors_on_the_plain_network(&Compiler::new(0.0..=10.0), 3)[2];
    for (multiplier, row_inputs, hidden) in [
        (Multiplier::Q4, false, 4 * 9),
        (Multiplier::Q2, false, 4 * 9 + 2 * 3),
        (Multiplier::Q2, true, 2 * 9 + 2 * 3),
        (Multiplier::Q1, false, 2 * 9 + 3),
        (Multiplier::Q1, true, 9 + 3),
    ] {
        let compiler = Compiler::new(0.0..=10.0).multiplier(multiplier).row_inputs(row_inputs);
        assert_eq!(compiler.compile(&target).unwrap().network().neurons(), 3 + 3 + hidden);
        let errors = errors_on_the_plain_network(&compiler, 3);
        assert!((errors[2] - default).abs() < 1e-5, "{compiler:?}");
    }
}

#[test]
fn the_defaults_for_f32_beat_those_for_f64_there() {
    let target = thesis_networks(5).network(0).unwrap();
    // The largest error of a slope, once the hidden neurons have settled in f32.
    let error = |compiler: Compiler| {
        let interpreter = compiler.compile(&target).unwrap();
        let program = interpreter.encode(&target).unwrap();
        let plain = interpreter.network().cast::<f32>().unwrap();
        let inputs: Vec<_> = program.iter().map(|&value| value as f32).collect();
        let error_at = |case: u8| {
            let state = [0, 1, 2, 3, 4].map(|i| 3.0 * f64::from(5 * case + i).sin());
            let steady = interpreter.steady_state(&state, &program).unwrap();
            let mut settled: Vec<_> = steady.iter().map(|&y| y as f32).collect();
            for _ in 0..2 {
                let gaps = plain.derivative(&settled, &inputs).unwrap() * plain.tau();
                settled.iter_mut().zip(gaps).skip(5).for_each(|(y, gap)| *y += gap);
            }
            let shown: Vec<_> = settled[..5].iter().map(|&y| f64::from(y)).collect();
            let slope = plain.derivative(&settled, &inputs).unwrap().mapv(f64::from);
            (target.derivative(&shown, &[]).unwrap() - slope.slice(s![..5]))
                .abs()
                .fold(0.0, |a, &b| b.max(a))
        };
        (0..40).map(error_at).fold(0.0, f64::max)
    };
    for (multiplier, allowed) in
        [(Multiplier::Q4, 3e-4), (Multiplier::Q2, 6e-4), (Multiplier::Q1, 1e-2)]
    {
        let compiler = Compiler::new(0.0..=10.0).multiplier(multiplier.clone());
        let [single, double] =
            [Precision::F32, Precision::F64].map(|tuned| error(compiler.clone().precision(tuned)));
        println!("{multiplier}: {single}, {double}");
        assert!(single < allowed && single < double / 2.0);
    }
}

#[test]
fn an_accuracy_that_is_asked_for_holds_on_other_starts() {
    let target = thesis_networks(3).network(5).unwrap();
    let compiler = Compiler::new(0.0..=10.0);
    for (compiler, accuracy) in [
        (compiler.clone(), 1e-2),
        (compiler.clone(), 1e-6),
        (compiler.clone().lag_cancellation(false), 1e-2),
    ] {
        let fit = compiler.fit(&target, accuracy).unwrap();
        assert!((accuracy / 4.0..=accuracy / 2.0).contains(&fit.error), "{}", fit.error);
        for start in [[-1.0; 3], [1.0; 3], [0.3, -0.9, 0.6]] {
            let run = Simulation::new(10.0).state(start).tolerance(1e-11);
            assert!(
                error(compiler.clone().ratio(fit.interpreter.ratio()), &target, &run) < accuracy
            );
        }
    }
    let coarse = compiler.multiplier(Multiplier::Q1.lambda(1.0));
    assert!(coarse.fit(&target, 1e-4).unwrap_err().to_string().contains("out of reach"));
}

#[test]
fn the_first_order_interpreter_follows_its_closed_form() {
    // With no gain the output is ½, so x = 4·(1 − e^(−rt)), and y is x filtered once more.
    let target = Network::builder([[8.0]]).gain([0.0]).build().unwrap();
    let ideal = Compiler::new(0.0..=10.0).ratio(5.0).first_order(&target).unwrap();
    let program = ideal.encode(&target).unwrap();
    assert_eq!(ideal.steady_state(&[1.0], &program).unwrap(), array![1.0, 4.0]);
    assert_eq!(ideal.decode(&program).unwrap(), target);
    let end = Simulation::new(1.0).inputs(program).run(&ideal).unwrap();
    assert!((end.state[0] - (4.0 - 5.0 * (-1f64).exp() + (-5f64).exp())).abs() < 1e-7);
}

#[test]
fn q4_without_a_relay_is_the_first_order_interpreter() {
    let target = thesis_networks(2).inputs(1).network(2).unwrap();
    let compiler = Compiler::new(-20.0..=20.0).input_range(0.0..=1.0).drive_range(-1.0..=1.0);
    let compiler = compiler.ratio(5.0).lag_cancellation(false);
    let ideal = compiler.first_order(&target).unwrap();
    let inputs = [vec![0.2], ideal.encode(&target).unwrap()].concat();
    let run = Simulation::new(5.0).inputs(inputs.clone());
    let steady = ideal.steady_state(&[0.0; 2], &inputs).unwrap();
    let neural = run.trajectory(&compiler.compile(&target).unwrap().reprogrammable()).unwrap();
    assert!(largest_distance(&run.state(steady).trajectory(&ideal).unwrap(), &neural) < 2e-5);
}

#[test]
fn the_error_falls_with_the_ratio_whatever_the_fixed_parts() {
    for activation in crate::ACTIVATIONS {
        let target = crate::varied_network(3, activation, 1);
        let inputs = Inputs::table([0.0, 2.0], array![[0.3, -0.2], [-0.5, 0.4]]).unwrap();
        let run = Simulation::new(4.0).state([0.5, -1.0, 0.2]).inputs(inputs);
        let [slow, fast] = [100.0, 1000.0].map(|ratio| {
            error(Compiler::new(-2.0..=3.0).ratio(ratio).lag_cancellation(false), &target, &run)
        });
        assert!(
            fast < 5e-3 && (9.0..11.0).contains(&(slow / fast)),
            "{activation}: {slow}, {fast}"
        );
    }
}

#[test]
fn hidden_neurons_start_at_rest() {
    let target = RandomNetworks::new(2).network(0).unwrap();
    let interpreter = Compiler::new(-16.0..=16.0).compile(&target).unwrap();
    let (program, state) = (interpreter.encode(&target).unwrap(), (-&target.bias()).to_vec());
    let steady = interpreter.steady_state(&state, &program).unwrap().to_vec();
    let slope = interpreter.network().derivative(&steady, &program).unwrap();
    assert!(slope.iter().skip(2).all(|slope| slope.abs() < 1e-12));
    assert!(
        (&slope.slice(s![..2]) - target.derivative(&state, &[]).unwrap())
            .iter()
            .all(|gap| gap.abs() < 1e-5)
    );
}

#[test]
fn what_cannot_be_compiled_or_encoded_is_named() {
    let target =
        Network::builder([[0.0, 10.0], [3.0, 4.0]]).input_weights([[1.0], [0.0]]).build().unwrap();
    let compiler = Compiler::new(0.0..=10.0);
    let interpreter = compiler.compile(&target).unwrap();
    assert_eq!(interpreter.encode(&target).unwrap(), [0.0, 1.0, 0.3, 0.4]);
    let changed = || target.to_builder();
    let huge = Network::new(ctrnn_core::Weights::sparse(100_000, 100_000, []).unwrap()).unwrap();
    for (error, expected) in [
        (
            interpreter
                .encode(&changed().weights([[0.0, 0.0], [-0.1, 0.0]]).build().unwrap())
                .err(),
            "weights[1][0] is -0.1, outside",
        ),
        (interpreter.encode(&changed().tau([1.0, 2.0]).build().unwrap()).err(), "tau[1] is 2"),
        (
            interpreter.encode(&changed().input_weights([[0.0], [0.0]]).build().unwrap()).err(),
            "input_weights[0][0]",
        ),
        (
            interpreter.encode(&changed().activation(Activation::Tanh).build().unwrap()).err(),
            "tanh",
        ),
        (interpreter.encode(&huge).err(), "the number of neurons"),
        (interpreter.programmed(&[0.5]).err(), "program has 1 number"),
        (interpreter.programmed(&[0.5, 0.5, 1.5, 0.5]).err(), "program[2]"),
        (
            compiler
                .compile(&changed().activation(Activation::SaturatedLinear).build().unwrap())
                .err(),
            "saturated-linear",
        ),
        (compiler.compile(&huge).err(), "limit"),
        (
            compiler.clone().multiplier(Multiplier::FIRST_ORDER).compile(&target).err(),
            "an equation",
        ),
        (compiler.clone().multiplier(Multiplier::Q2.lambda(0.0)).compile(&target).err(), "lambda"),
        (
            compiler
                .clone()
                .multiplier(Multiplier::MUL_STAR)
                .lag_cancellation(true)
                .compile(&target)
                .err(),
            "one layer",
        ),
        (compiler.clone().row_inputs(true).compile(&target).err(), "only q2 and q1"),
        (compiler.fit(&target, f64::NAN).err(), "accuracy is NaN"),
        (compiler.ratio(0.0).compile(&target).err(), "ratio"),
        (Compiler::new(0.0..=1e308).compile(&target).err(), "overflow"),
        (Compiler::new(1.0..=0.0).compile(&target).err(), "low end first"),
        (Compiler::new(f64::NAN..=0.0).compile(&target).err(), "finite"),
    ] {
        let message = error.expect(expected).to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn files_round_trip_and_edits_are_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("interpreter.json");
    for neurons in [20, 2] {
        let interpreter = Compiler::new(-16.0..=16.0)
            .compile(&RandomNetworks::new(neurons).inputs(1).network(0).unwrap())
            .unwrap();
        interpreter.save(&path).unwrap();
        assert!(
            Interpreter::load(&path).unwrap() == interpreter
                && Network::load(&path).unwrap() == *interpreter.network()
        );
    }
    let text = std::fs::read_to_string(&path).unwrap();
    for (from, to, expected) in [
        ("0.1,", "0.2,", "not the one"),
        ("dma/1", "dma/2", "\"dma/2\""),
        ("ratio", "ration", "ration"),
    ] {
        let message =
            Interpreter::from_file(&NetworkFile::from_json(&text.replacen(from, to, 1)).unwrap())
                .unwrap_err()
                .to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
#[ignore = "needs CTRNN_SHARED"]
fn real_networks_compile() {
    let folder =
        std::path::PathBuf::from(std::env::var_os("CTRNN_SHARED").unwrap()).join("data/networks");
    let loadable = std::fs::read_dir(folder)
        .unwrap()
        .filter_map(|entry| Network::load(entry.unwrap().path()).ok());
    let targets: Vec<_> = loadable.collect();
    assert!(targets.len() >= 9);
    for target in &targets {
        let [slow, fast] = [500.0, 5000.0].map(|ratio| {
            error(
                Compiler::new(-20.0..=20.0).ratio(ratio).lag_cancellation(false),
                target,
                &Simulation::new(5.0),
            )
        });
        // All that is left of the error is the lag, down to the multiplier's own.
        assert!(fast < 0.11 * slow + 1e-5 && fast < 0.05, "{slow}, {fast}");
        let cancelled = error(Compiler::new(-20.0..=20.0), target, &Simulation::new(5.0));
        assert!(cancelled < 0.05 * slow + 2e-5, "{slow}, {cancelled}");
    }
}
