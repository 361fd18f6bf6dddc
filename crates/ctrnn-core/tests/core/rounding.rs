//! Increments that are smaller than the rounding of an `f32` state.

use std::ops::ControlFlow;

use ctrnn_core::{
    Batch, Body, FixedStepper, Method, Network, Parameter, RandomNetworks, Simulation, Stepper,
};
use ndarray::array;

struct Idle;

impl Body<0, 1> for Idle {
    type Scalar = f32;

    fn sense(&mut self) -> [f32; 0] {
        []
    }

    fn act(&mut self, _motors: [f32; 1], _step: f32) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

#[test]
fn a_slow_neuron_beside_a_fast_one_reaches_its_equilibrium() {
    let network = Network::builder([[0.0_f32; 2]; 2]).drive([1.0; 2]).tau([0.01, 10.0]);
    let end = Simulation::new(100.0).method(Method::Euler).run(&network.build().unwrap()).unwrap();
    let expected = 1.0 - (-10.0_f32).exp();
    assert!((end.state[0] - 1.0).abs() < 2e-7 && (end.state[1] - expected).abs() < 2e-7, "{end:?}");
}

#[test]
fn every_kind_of_run_accumulates_increments_below_an_ulp() {
    // Each increment is 1e-8, a sixth of an ulp.
    let network = Network::builder([[0.0_f32]]).drive([1.0]).tau([1e4]).build().unwrap();
    let expected = 1.0 - 0.01 * (-0.01_f32).exp();
    for method in Method::ALL {
        let run = Simulation::new(100.0).method(method).step(0.01).state([0.99]);
        let mut stepper = Stepper::new(&network, method, 0.01).unwrap();
        stepper.set_state(&[0.99]).unwrap();
        (0..10_000).for_each(|_| stepper.advance(1).unwrap());
        let mut batch = Batch::new(&run, &network, &[Parameter::Tau(0)]).unwrap();
        batch.run(array![[1.0], [1e4]].view()).unwrap();
        let states = [
            run.run(&network).unwrap().state[0],
            run.run(&network.to_fixed::<1, 0>().unwrap()).unwrap().state[0],
            run.clone().every(0.123).trajectory(&network).unwrap().end.state[0],
            run.run_population(&[&network]).unwrap().remove(0).unwrap().state[0],
            run.run_with_body(&network, Idle).unwrap().end.state[0],
            batch.end(1).unwrap().state[0],
            stepper.state()[0],
        ];
        assert!(states.iter().all(|state| (state - expected).abs() < 2e-7), "{method}: {states:?}");
    }
}

#[test]
fn a_heap_free_stepper_accumulates_its_state_and_its_time() {
    let network = Network::builder([[0.0_f32]]).drive([1.0]).tau([1e4]).build().unwrap();
    let network = network.to_fixed::<1, 0>().unwrap();
    let (mut euler, mut rk4) = (FixedStepper::euler([0.99]), FixedStepper::rk4([0.99]));
    for _ in 0..100_000 {
        euler.step(&network, &[], 0.01).unwrap();
        rk4.step(&network, &[], 0.01).unwrap();
    }
    let expected = 1.0 - 0.01 * (-0.1_f32).exp();
    assert!((euler.state[0] - expected).abs() < 2e-7 && (rk4.state[0] - expected).abs() < 2e-7);
    assert!((euler.time - 1000.0).abs() < 2e-4, "{}", euler.time);
    (euler.state, euler.time) = ([0.0], 0.0);
    euler.step(&network, &[], 0.01).unwrap();
    assert!((euler.state[0] - 1e-6).abs() < 1e-12 && euler.time == 0.01);
}

#[test]
fn error_control_accumulates_them_too() {
    // The oscillator keeps the steps short.
    let network = Network::builder([[4.5_f32, 1.0, 0.0], [-1.0, 4.5, 0.0], [0.0; 3]])
        .bias([-2.75, -1.75, 0.0])
        .drive([0.0, 0.0, 1.0])
        .tau([1e-3, 1e-3, 1e4])
        .build()
        .unwrap();
    let expected = 1.0 - 0.01 * (-1e-3_f32).exp();
    for method in [Method::Auto, Method::Dopri5, Method::Rodas5] {
        let run = Simulation::new(10.0).method(&method).state([0.0, 0.0, 0.99]);
        for end in [run.run(&network), run.run_population(&[&network]).unwrap().remove(0)] {
            let state = end.unwrap().state[2];
            assert!((state - expected).abs() < 2e-7, "{method}: {state}");
        }
    }
}

#[test]
fn a_slow_member_changes_no_bit_of_the_others() {
    for neuron_count in [2, 5, 8, 11, 30] {
        let network = RandomNetworks::new(neuron_count).network(0).unwrap().cast::<f32>().unwrap();
        let slow = network.to_builder().tau(vec![1e4; neuron_count]).build().unwrap();
        for method in Method::ALL {
            let run = Simulation::new(2.0).method(method).step(0.05);
            let run_both_loops = |networks: &[&Network<f32>]| {
                let closed = run.run_population_with_bodies(networks, |_| Idle).unwrap().remove(0);
                [run.run_population(networks).unwrap().remove(0).unwrap(), closed.unwrap().end]
            };
            assert_eq!(run_both_loops(&[&network]), run_both_loops(&[&network, &slow]), "{method}");
        }
    }
}
