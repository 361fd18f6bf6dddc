//! Bad input is an error that names the place.

use ctrnn_core::files::{Export, NetworkFile, Target};
use ctrnn_core::{
    Activation, Batch, Error, FixedStepper, Inputs, Method, Network, Parameter, RandomNetworks,
    Simulation, Stepper, System, Weights,
};
use ndarray::{Array2, array};

use crate::textbook::oscillator;

#[track_caller]
fn names<T: std::fmt::Debug>(result: Result<T, Error>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn bad_networks() {
    let good = || oscillator().to_builder();
    names(Network::new(Array2::<f64>::zeros((0, 0))), "at least one neuron");
    names(Network::new([[1.0, 2.0]]), "weights has 2 columns, but needs 1");
    names(Network::new([[1.0, 2.0], [f64::NAN, 0.0]]), "weights[1][0] is NaN");
    names(good().tau([1.0, -1.0]).build(), "tau[1] is -1.0");
    names(good().bias([1.0]).build(), "bias has 1 number, but needs 2");
    names(good().gain([f64::INFINITY, 1.0]).build(), "gain[0] is inf");
    names(good().drive([0.0, f64::NAN]).build(), "drive[1]");
    names(good().input_weights([[1.0]]).build(), "input_weights has 1 row,");
    names(
        good().activation(Activation::Sigmoid { a: 1.0, b: f64::NAN, c: 1.0 }).build(),
        "activation.b",
    );
    names(good().bias([0.0, 1e300]).build().unwrap().cast::<f32>(), "bias[1]");
    names(Weights::sparse(2, 2, [(0, 2, 1.0)]), "row 0, column 2 lies outside");
    names(Weights::sparse(2, 2, [(1, 1, 1.0), (0, 0, 1.0), (1, 1, 1.0)]), "given twice");
    names(Weights::<f64>::sparse(usize::MAX, 1, []), "limit");
    names(oscillator().to_fixed::<3, 0>(), "needs 3");
}

#[test]
fn bad_settings() {
    let network = oscillator().to_builder().input_weights([[1.0], [0.0]]).build().unwrap();
    let run = || Simulation::new(1.0);
    names(Simulation::new(-1.0).run(&network), "time is -1.0");
    names(Simulation::new(f64::NAN).trajectory(&network), "time is NaN");
    names(Simulation::new(1e300).run(&network), "limit");
    names(run().state([0.0]).run(&network), "state has 1 number");
    names(run().state([0.0, f64::NAN]).run(&network), "state[1] is NaN");
    names(run().inputs([1.0, 2.0]).run(&network), "inputs has 2 numbers");
    names(run().inputs([f64::INFINITY]).run(&network), "inputs[0] is inf");
    names(run().step(0.0).run(&network), "step is 0.0");
    names(run().step(1e-300).run(&network), "limit");
    names(run().tolerance(-1.0).run(&network), "tolerance");
    names(run().step(0.1).tolerance(0.1).run(&network), "not both");
    names(run().method(Method::Heun).tolerance(0.1).run(&network), "tolerance");
    names(run().every(0.0).trajectory(&network), "every");
    names(run().every(1e-10).trajectory(&network), "limit");
    names(Inputs::table([1.0], array![[1.0]]), "times[0]");
    names(Inputs::table([0.0, 2.0, 1.0], array![[1.0], [1.0], [1.0]]), "times[2]");
    names(Inputs::table([0.0], Array2::zeros((0, 1))), "times has 1 number");
}

#[test]
fn euler_is_refused_from_twice_the_least_time_constant() {
    let network = oscillator().to_builder().tau([1.0, 0.01]).build().unwrap();
    let euler = |step| Simulation::new(1.0).method(Method::Euler).step(step).run(&network);
    names(euler(0.1), "must be below 0.02");
    names(euler(0.02), "tau[1]");
    assert!(euler(0.02_f64.next_down()).is_ok());
    names(Stepper::new(&network, Method::Rk4, 0.03), "RK4");
}

#[test]
fn a_refused_step_leaves_the_state_intact() {
    let fixed = oscillator()
        .to_builder()
        .input_weights([[1e300], [0.0]])
        .build()
        .unwrap()
        .to_fixed::<2, 1>()
        .unwrap();
    let mut stepper = FixedStepper::euler([1.0, 2.0]);
    names(stepper.step(&fixed, &[f64::NAN], 0.1), "inputs[0]");
    names(stepper.step(&fixed, &[], 0.1), "inputs has 0");
    names(stepper.step(&fixed, &[1e300], 0.1), "state[0] is no longer finite");
    names(stepper.step(&fixed, &[0.0], 2.0), "must be below 2.0");
    assert_eq!((stepper.time, stepper.state), (0.0, [1.0, 2.0]));
}

#[test]
fn what_would_never_end_or_fit_is_refused_at_once() {
    let network = oscillator();
    names(RandomNetworks::new(2).population(usize::MAX, 0), "bytes in a population");
    names(RandomNetworks::new(1).inputs(5_000_001).network(0), "too many inputs: 5000001,");
    names(Stepper::new(&network, Method::Rk4, 0.1).unwrap().advance(u64::MAX), "too many steps");
    names(Simulation::new(1e9).step(1.0).solve(&network), "numbers in a solution: 15000000000,");

    let mut batch = Batch::new(&Simulation::new(1.0), &network, &[Parameter::Tau(0)]).unwrap();
    batch.run(array![[1e-100], [1.0]].view()).unwrap();
    names(batch.end(0), "too many time constants");
    assert!(batch.end(1).is_ok());
}

#[test]
fn a_system_needs_time_constants_above_zero() {
    struct Backwards;
    impl System for Backwards {
        type Scalar = f64;
        fn dimension(&self) -> usize {
            1
        }
        fn derivative(&self, _: f64, state: &[f64], _: &[f64], slope: &mut [f64]) {
            slope[0] = state[0];
        }
        fn time_constants(&self) -> &[f64] {
            &[-1.0]
        }
    }
    names(Simulation::new(1.0).run(&Backwards), "tau[0] is -1.0");
}

#[test]
fn a_controller_that_could_never_step_is_not_exported() {
    let file = NetworkFile::from(oscillator().to_builder().tau([1e-25, 1.0]).build().unwrap());
    for target in [Target::Rust, Target::C] {
        let error = Export::new(&file, target).precision::<f32>().to_text().unwrap_err();
        assert!(error.to_string().contains("would overflow"), "{error}");
        assert!(Export::new(&file, target).to_text().is_ok());
    }
}

#[test]
fn few_connections_from_many_inputs_make_a_small_file() {
    let inputs = Weights::sparse(2, 1_000_000, [(1, 999_999, 0.5)]).unwrap();
    let network = oscillator().to_builder().input_weights(inputs).build().unwrap();
    let text = serde_json::to_string(&network).unwrap();
    assert!(text.len() < 1000 && NetworkFile::from_json(&text).unwrap().network == network);
}
