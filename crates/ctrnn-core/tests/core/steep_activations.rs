//! Error control on activations that switch within a small fraction of a step.

use ctrnn_core::{Activation, Batch, Error, Inputs, Method, Network, Parameter, Simulation};
use ndarray::array;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::runs::{Equation, leaky};
use crate::textbook::{self, ACTIVATIONS, phi};

/// Neurons 0 and 1 rise as 16·(1 − e^(−t)). Neuron 2 receives a pulse between their thresholds.
fn build_pulse_network(
    activation: Activation,
    gain: f64,
    thresholds: [f64; 2],
    self_weight: f64,
) -> Network {
    Network::builder([[0.0; 3], [0.0; 3], [16.0, -16.0, self_weight]])
        .drive([16.0, 16.0, -0.05])
        .bias([-thresholds[0], -thresholds[1], 0.0])
        .gain([gain, gain, 1.0])
        .activation(activation)
        .build()
        .unwrap()
}

/// y(`end`) for ẏ = −y + input(t) and y(0) = 0, by the midpoint rule.
fn integrate_leak(input: impl Fn(f64) -> f64, end: f64) -> f64 {
    const INTERVAL_COUNT: u32 = 40_000;
    let width = end / f64::from(INTERVAL_COUNT);
    let times = (0..INTERVAL_COUNT).map(|index| (f64::from(index) + 0.5) * width);
    times.map(|time| (time - end).exp() * input(time) * width).sum()
}

#[test]
fn an_internal_pulse_sets_the_latch() {
    let latch = build_pulse_network(Activation::Tanh, 50.0, [4.0, 4.16], 2.0);
    let expected = textbook::steps(&latch, &Method::Rk4, &[0.0; 3], &[], 2e-4, 50_000)[2];
    assert!((expected - 1.853).abs() < 5e-4);
    for method in [Method::Auto, Method::Dopri5, Method::Dop853, Method::Rodas5] {
        let run = Simulation::new(10.0).method(&method);
        let mut batch = Batch::new(&run, &latch, &[Parameter::Gain(0)]).unwrap();
        batch.run(array![[50.0]].view()).unwrap();
        let states = [
            run.run(&latch).unwrap().state[2],
            run.run(&latch.to_fixed::<3, 0>().unwrap()).unwrap().state[2],
            run.run_population(&[&latch]).unwrap().remove(0).unwrap().state[2],
            batch.end(0).unwrap().state[2],
        ];
        assert!(states.iter().all(|state| (state - expected).abs() < 1e-6), "{method}: {states:?}");
    }
}

#[test]
fn no_pulse_between_random_thresholds_is_missed() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut cases = Vec::new();
    for activation in ACTIVATIONS.into_iter().cycle().take(240) {
        let gain = 30.0 * (1000.0_f64 / 30.0).powf(random.random());
        let first = random.random_range(0.5..13.0);
        let thresholds = [first, first + random.random_range(0.02..0.3)];
        let pulse = |time: f64| {
            let outputs = thresholds
                .map(|threshold| phi(activation, gain * (-16.0 * (-time).exp_m1() - threshold)));
            16.0 * (outputs[0] - outputs[1])
        };
        let response = integrate_leak(pulse, 2.0);
        cases.push((build_pulse_network(activation, gain, thresholds, 0.0), response));
    }
    let networks: Vec<_> = cases.iter().map(|(network, _)| network).collect();
    let baseline = 0.05 * (-2.0_f64).exp_m1();
    // The errors are relative to the response to the pulse, so a missed pulse has an error of 1.
    for (tolerance, max_error) in [(1e-8, 1e-3), (1e-5, 0.1)] {
        let run = Simulation::new(2.0).tolerance(tolerance);
        let members = run.run_population(&networks).unwrap();
        for ((network, response), member) in cases.iter().zip(members) {
            let single = run.run(&network.cast::<f32>().unwrap()).unwrap().state[2].into();
            let states = [run.run(network).unwrap().state[2], member.unwrap().state[2], single];
            for (state, max_error) in states.into_iter().zip([max_error, max_error, 0.1]) {
                let error = ((state - baseline) / response - 1.0).abs();
                assert!(error < max_error, "{tolerance}: {states:?}, {response}, {network:?}");
            }
        }
    }
}

#[test]
fn a_peak_that_just_passes_a_threshold_is_not_missed() {
    // The input makes neuron 0 follow 10·t·e^(−t), and neuron 1 integrates its output.
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let peak = 10.0 * (-1.0_f64).exp();
    let input = Inputs::function(1, |time, inputs| inputs[0] = 10.0 * (-time).exp());
    let run = Simulation::new(2.0).inputs(input).max_step_size(f64::INFINITY);
    for activation in [Activation::Logistic, Activation::SaturatedLinear].repeat(30) {
        let (gain, threshold) = (1e4, peak - 10_f64.powf(random.random_range(-3.5..-2.0)));
        let network = Network::builder([[0.0, 0.0], [1.0, 0.0]])
            .input_weights([[1.0], [0.0]])
            .bias([-threshold, 0.0])
            .gain([gain, 1.0])
            .activation(activation)
            .build()
            .unwrap();
        let output = |time: f64| phi(activation, gain * (10.0 * time * (-time).exp() - threshold));
        let expected = integrate_leak(output, 2.0);
        for method in [Method::Auto, Method::Rodas5] {
            let state = run.clone().method(&method).run(&network).unwrap().state[1];
            assert!((state / expected - 1.0).abs() < 1e-2, "{method}: {state}, {expected}");
        }
    }
}

#[test]
fn a_pulse_in_an_opaque_function_is_found() {
    // y(51) = (√π/2)·e^(−3/4)·(1 + erf(1/2))
    let expected = 0.636_518;
    let run = Simulation::new(100.0).at([51.0]);
    let system = Equation(|time, y| -y + (-(time - 50.0).powi(2)).exp());
    let input = Inputs::function(1, |time, inputs| inputs[0] = (-(time - 50.0).powi(2)).exp());
    for method in [Method::Auto, Method::Dopri5, Method::Rodas5] {
        let run = run.clone().method(method);
        let as_system = run.trajectory(&system).unwrap();
        let as_input = run.inputs(input.clone()).trajectory(&leaky(0.0)).unwrap();
        assert!((as_system.states[[0, 0]] - expected).abs() < 1e-6);
        assert!((as_input.states[[0, 0]] - expected).abs() < 1e-6);
    }
}

#[test]
fn the_maximum_step_can_be_set_and_networks_have_none() {
    let run = Simulation::new(100.0);
    assert!(run.run(&leaky(0.0)).unwrap().effort.steps < 10);
    let solution = run.clone().max_step_size(0.3).solve(&leaky(0.0)).unwrap();
    assert!(solution.step_times().windows(2).all(|pair| pair[1] - pair[0] < 0.3 + 1e-9));
    let unlimited = run.clone().max_step_size(f64::INFINITY).run(&Equation(|_, _| 0.0));
    assert!(unlimited.unwrap().effort.steps < 10);
    for invalid in [0.0, -1.0, f64::NAN, 1e-300] {
        assert!(run.clone().max_step_size(invalid).run(&leaky(0.0)).is_err());
    }
    assert!(run.max_step_size(0.1).step(0.2).run(&leaky(0.0)).is_err());
}

/// Its state reaches the threshold of 0.3, and is held there by negative feedback.
fn build_relay(activation: Activation, gain: f64) -> Network {
    let builder = Network::builder([[-2.0]]).drive([1.0]).bias([-0.3]);
    builder.gain([gain]).activation(activation).build().unwrap()
}

#[test]
fn a_relay_settles_at_its_threshold() {
    for activation in &ACTIVATIONS[..3] {
        for gain in [1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13] {
            let end = Simulation::new(10.0).run(&build_relay(*activation, gain));
            let end = end.unwrap_or_else(|error| panic!("{activation}, {gain}: {error}"));
            assert!((end.state[0] - 0.3).abs() < 1e-7, "{activation}, {gain}: {end:?}");
            assert!(end.effort.steps < 100_000, "{activation}, {gain}: {end:?}");
        }
    }
}

#[test]
fn chatter_that_no_step_resolves_is_an_error() {
    let explicit = Simulation::new(10.0).method(Method::Dopri5);
    let results = [
        explicit.run(&build_relay(Activation::SaturatedLinear, 1e12)),
        Simulation::new(1e3).run(&Equation(|_, y| if y < 0.3 { 1.0 } else { -1.0 })),
    ];
    for result in results {
        assert!(matches!(result, Err(Error::Stalled { time, .. }) if time < 2.0), "{result:?}");
    }
}
