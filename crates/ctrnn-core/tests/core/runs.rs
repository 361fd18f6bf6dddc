//! Runs against closed forms.

use ctrnn_core::{
    Activation, Error, Inputs, Method, Network, RandomNetworks, Simulation, Stepper, System,
};
use ndarray::array;

use crate::textbook::{self, distance, oscillator};

pub fn leaky(drive: f64) -> Network {
    Network::builder([[0.0]]).drive([drive]).input_weights([[1.0]]).build().unwrap()
}

fn each_method(time: f64) -> [Simulation; 3] {
    let run = Simulation::new(time);
    [run.clone().method(Method::Euler).step(1e-5), run.clone().step(0.03), run]
}

#[test]
fn a_leaky_neuron_follows_its_exponential() {
    for run in each_method(1.0) {
        let end = run.run(&leaky(1.0)).unwrap();
        assert_eq!(end.time, 1.0);
        assert!((end.state[0] - (1.0 - (-1f64).exp())).abs() < 2e-6);
    }
}

#[test]
fn the_default_step_suits_the_network() {
    let stiff = Network::builder([[-4e4]]).drive([2e4]).tau([0.5]).build().unwrap();
    for method in Method::ALL {
        let ends = Simulation::new(1.0)
            .method(method)
            .state([1e-3])
            .run_population(&[leaky(1.0), stiff.clone()])
            .unwrap();
        let [slow, fast] = [0, 1].map(|index| ends[index].as_ref().unwrap().state[0]);
        assert!((slow - 0.632_488).abs() < 2e-4 && fast.abs() < 1e-7, "{method}: {slow}, {fast}");
    }
}

#[test]
fn saturated_states_are_not_clipped() {
    assert!((Simulation::new(100.0).run(&leaky(40.0)).unwrap().state[0] - 40.0).abs() < 1e-6);
    let strong = Network::new([[3e5, -3e5], [3e5, 3e5]]).unwrap().cast::<f32>().unwrap();
    for run in each_method(1.0) {
        let end = run.state([1e6, -1e6]).run(&strong).unwrap();
        assert!(distance(&end.output, &[1.0, 0.0]) < 1e-30);
        let truth = [1e6, -1e6].map(|start: f64| 3e5 + (start - 3e5) * (-1f64).exp());
        assert!(distance(&end.state, &truth) < 100.0, "{}", end.state);
    }
}

#[test]
fn outputs_are_never_stale() {
    let network = oscillator();
    let truth = textbook::output(&network, &[1.0, 2.0]);
    for run in each_method(0.0) {
        assert!(
            distance(&run.state([1.0, 2.0]).trajectory(&network).unwrap().outputs, &truth) < 1e-15
        );
    }
    let mut stepper = Stepper::new(&network, Method::Euler, 0.1).unwrap();
    stepper.advance(3).unwrap();
    stepper.set_state(&[1.0, 2.0]).unwrap();
    assert!(distance(stepper.output(), &truth) < 1e-15);
}

#[test]
fn samples_end_exactly_on_time() {
    let network = leaky(1.0).cast::<f32>().unwrap();
    for run in each_method(1.0) {
        let times = run.clone().every(0.1).trajectory(&network).unwrap().times;
        assert_eq!(times, array![0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]);
        assert_eq!(
            run.clone().every(0.01_f32.into()).trajectory(&network).unwrap().times.len(),
            101
        );
        assert_eq!(run.every(0.75).trajectory(&network).unwrap().times, array![0.0, 0.75, 1.0]);
    }
}

#[test]
fn the_last_step_is_shortened() {
    let end =
        Simulation::new(1.0).method(Method::Euler).step(0.3).state([1.0]).run(&leaky(0.0)).unwrap();
    assert_eq!((end.time, end.effort.steps), (1.0, 4));
    assert!((end.state[0] - 0.7f64.powi(3) * 0.9).abs() < 1e-15);
}

#[test]
fn samples_between_steps_are_accurate_and_change_nothing() {
    for run in each_method(2.0).into_iter().skip(1) {
        let trajectory = run.clone().every(0.007).trajectory(&leaky(1.0)).unwrap();
        let truth = trajectory.times.mapv(|time| 1.0 - (-time).exp()).to_vec();
        assert!(distance(&trajectory.states, &truth) < 2e-8);
        assert_eq!(trajectory.end.state, run.run(&leaky(1.0)).unwrap().state);
    }
}

#[test]
fn no_step_crosses_a_jump_in_the_inputs() {
    let inputs = Inputs::table(
        [-1.0, 0.0, 0.5, 0.5001, 0.77, 9.0],
        array![[7.0], [0.0], [1e4], [0.0], [1.0], [5.0]],
    )
    .unwrap();
    let fade = |since: f64| (since - 1.0).exp();
    let truth = 1e4 * (fade(0.5001) - fade(0.5)) + 1.0 - fade(0.77);
    for run in each_method(1.0) {
        let run = run.inputs(inputs.clone());
        assert!((run.run(&leaky(0.0)).unwrap().state[0] - truth).abs() < 1e-5);
        assert!(
            (run.run_population(&[leaky(0.0)]).unwrap()[0].as_ref().unwrap().state[0] - truth)
                .abs()
                < 1e-5
        );
    }
}

#[test]
fn the_oscillator_has_its_known_period_and_swing() {
    let start = Simulation::new(600.0).tolerance(1e-11).run(&oscillator()).unwrap().state;
    let cycle = Simulation::new(28.999_907_90)
        .tolerance(1e-11)
        .state(start.clone())
        .every(0.002)
        .trajectory(&oscillator())
        .unwrap();
    assert!(distance(&cycle.end.state, &start.to_vec()) < 1e-7);
    let swing = [f64::min, f64::max]
        .map(|pick| cycle.states.column(0).iter().copied().reduce(pick).unwrap());
    assert!(distance(&swing, &[1.293_847, 4.206_153]) < 1e-6);
}

#[test]
fn a_tanh_network_stays_on_its_unstable_rest() {
    let network =
        RandomNetworks::new(4).bias(0.0..=0.0).activation(Activation::Tanh).network(0).unwrap();
    assert_eq!(Simulation::new(100.0).run(&network).unwrap().state, array![0.0, 0.0, 0.0, 0.0]);
}

pub struct Equation(pub fn(f64, f64) -> f64);

impl System for Equation {
    type Scalar = f64;

    fn dimension(&self) -> usize {
        1
    }

    fn derivative(&self, time: f64, state: &[f64], _: &[f64], slope: &mut [f64]) {
        slope[0] = self.0(time, state[0]);
    }
}

#[test]
fn a_system_is_told_the_time_of_each_stage() {
    for run in each_method(2.0) {
        assert!(
            (run.every(0.13).trajectory(&Equation(|time, _| time.cos())).unwrap().end.state[0]
                - 2f64.sin())
            .abs()
                < 1e-5
        );
    }
}

#[test]
fn a_system_that_blows_up_is_an_error() {
    for equation in [Equation(|_, y| 1.0 + y * y), Equation(|_, _| f64::NAN)] {
        for run in each_method(2.0) {
            assert!(matches!(
                run.run(&equation),
                Err(Error::Diverged { .. } | Error::StepUnderflow { .. })
            ));
        }
    }
}
