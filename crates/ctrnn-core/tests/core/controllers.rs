use ctrnn_core::{
    ControllerMethod, DEFAULT_SUBSTEPS, DynamicController, Fault, FixedNetwork, Method, Network,
    RandomNetworks, Simulation,
};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::textbook::{self, ACTIVATIONS, distance};

fn network() -> FixedNetwork<f32, 4, 2> {
    RandomNetworks::new(4)
        .inputs(2)
        .centre_crossing()
        .network(0)
        .unwrap()
        .cast()
        .unwrap()
        .to_fixed()
        .unwrap()
}

#[test]
fn a_jittering_or_long_dt_stays_near_the_true_trajectory() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for activation in ACTIVATIONS {
        let family = RandomNetworks::new(4)
            .weights(-1.5..=1.5)
            .bias(-1.0..=1.0)
            .tau(0.1..=1.0)
            .inputs(2)
            .activation(activation);
        let network = family.network(1).unwrap();
        let fixed = network.cast::<f32>().unwrap().to_fixed::<4, 2>().unwrap();
        let (mut controller, mut truth) = (fixed.controller(), vec![0.0; 4]);
        for _ in 0..100 {
            let (dt, inputs): (f32, [f32; 2]) =
                (0.3 * random.random::<f32>().powi(4), random.random());
            let outputs = *controller.step(&inputs, dt).unwrap();
            truth = Simulation::new(dt.into())
                .state(truth)
                .inputs(inputs.map(f64::from))
                .run(&network)
                .unwrap()
                .state
                .to_vec();
            assert!(distance(&outputs, &textbook::output(&network, &truth)) < 0.02, "{activation}");
        }
    }
}

#[test]
fn substeps_are_equal_euler_steps() {
    let network =
        RandomNetworks::new(3).inputs(1).gain(0.5..=2.0).centre_crossing().network(2).unwrap();
    let fixed = network.to_fixed::<3, 1>().unwrap();
    let mut controller = fixed.controller().substeps(0.1, 8);
    controller.step(&[0.5], 0.0).unwrap();
    controller.step(&[0.5], 0.28).unwrap();
    controller.step(&[0.5], 0.07).unwrap();
    let euler = |start: &[f64], step, count| {
        textbook::steps(&network, &Method::Euler, start, &[0.5], step, count)
    };
    assert!(
        distance(&controller.state(), &euler(&euler(&[0.0; 3], 0.28 / 3.0, 3), 0.07, 1)) < 1e-13
    );
}

#[test]
fn strong_weights_shorten_the_substep() {
    let fixed = Network::builder([[-400.0_f64]])
        .drive([200.0])
        .build()
        .unwrap()
        .to_fixed::<1, 0>()
        .unwrap();
    let mut controller = fixed.controller();
    controller.restore([1.0]).unwrap();
    assert!((controller.step(&[], 0.5).unwrap()[0] - 0.5).abs() < 1e-9);
}

#[test]
fn a_dt_beyond_the_cap_is_reported_and_the_state_stays_bounded() {
    let network = network();
    for dt in [1e3, f32::MAX, f32::INFINITY] {
        let (mut controller, mut twin) = (network.controller(), network.controller());
        assert_eq!(controller.step(&[1.0, -1.0], dt), Err(Fault::Overrun));
        (0..DEFAULT_SUBSTEPS)
            .for_each(|_| assert!(twin.step(&[1.0, -1.0], controller.longest_substep()).is_ok()));
        assert_eq!(controller.state(), twin.state());
        assert!(controller.state().iter().all(|state| state.abs() <= 6.0 * 16.0));
    }
}

#[test]
fn a_fault_leaves_the_state_intact() {
    let network = network();
    let mut controller = network.controller();
    let (outputs, state) = (*controller.step(&[1.0, 0.0], 0.1).unwrap(), controller.state());
    for bad in [f32::NAN, f32::INFINITY, -f32::MAX] {
        assert_eq!(controller.step(&[0.0, bad], 0.01), Err(Fault::Input(1)));
        assert_eq!(controller.restore([0.0, 0.0, bad, 0.0]), Err(Fault::State(2)));
    }
    assert!([f32::NAN, -0.01].iter().all(|&dt| controller.step(&[0.0; 2], dt) == Err(Fault::Time)));
    assert_eq!((*controller.outputs(), controller.state()), (outputs, state));
}

#[test]
fn an_invalid_network_or_substep_is_a_fault() {
    let (mut no_tau, mut no_weight, valid) = (network(), network(), network());
    (no_tau.tau[1], no_weight.weights[3][0]) = (0.0, f32::NAN);
    for mut controller in [
        no_tau.controller(),
        no_weight.controller().substeps(0.01, 1),
        valid.controller().substeps(1e3, 1),
    ] {
        assert_eq!(controller.step(&[1.0; 2], 0.01), Err(Fault::Unusable));
        assert_eq!(controller.step(&[0.0; 2], 0.0), Err(Fault::Unusable));
    }
}

#[test]
fn a_saved_state_replays_and_a_reset_starts_afresh() {
    let network = network();
    let mut controller = network.controller();
    let (first, saved) = (*controller.step(&[1.0, 0.0], 0.1).unwrap(), controller.state());
    let second = *controller.step(&[0.0, 1.0], 0.01).unwrap();
    controller.restore(saved).unwrap();
    assert_eq!(controller.step(&[0.0, 1.0], 0.01), Ok(&second));
    controller.reset();
    assert_eq!(controller.step(&[1.0, 0.0], 0.1), Ok(&first));
}

#[test]
fn its_sigmoid_is_within_2e_7() {
    let fixed = Network::new([[0.0_f32]]).unwrap().to_fixed::<1, 0>().unwrap();
    let mut controller = fixed.controller();
    let huge = (0..120_000).map(|index| 2f32.powf(index as f32 / 1000.0)).flat_map(|x| [x, -x]);
    for x in (-2_000_000..2_000_000).map(|index| index as f32 * 1.1e-5).chain(huge) {
        controller.restore([x]).unwrap();
        assert!(
            (f64::from(controller.outputs()[0]) - 1.0 / (1.0 + f64::from(-x).exp())).abs() < 2e-7,
            "at {x}"
        );
    }
}

#[test]
fn default_substeps_are_equal_rk4_steps() {
    for activation in ACTIVATIONS {
        let family = RandomNetworks::new(3).inputs(1).gain(0.5..=2.0).activation(activation);
        let network = family.centre_crossing().network(2).unwrap();
        let fixed = network.to_fixed::<3, 1>().unwrap();
        let mut controller = fixed.controller();
        let dt = 2.5 * controller.longest_substep();
        controller.step(&[0.5], dt).unwrap();
        let expected = textbook::steps(&network, &Method::Rk4, &[0.0; 3], &[0.5], dt / 3.0, 3);
        assert!(distance(&controller.state(), &expected) < 1e-13, "{activation}");
    }
}

#[test]
fn euler_keeps_a_twentieth_of_the_least_time_constant() {
    let network = textbook::oscillator();
    let fixed = network.to_fixed::<2, 0>().unwrap();
    let mut controller = fixed.controller().euler();
    assert_eq!(
        (controller.method(), controller.longest_substep()),
        (ControllerMethod::Euler, 0.05)
    );
    controller.step(&[], 0.2).unwrap();
    let expected = textbook::steps(&network, &Method::Euler, &[0.0; 2], &[], 0.05, 4);
    assert!(distance(&controller.state(), &expected) < 1e-14);
}

#[test]
fn dynamic_controller_computes_the_same_bits() {
    for activation in ACTIVATIONS {
        let family = RandomNetworks::new(4).inputs(2).gain(0.5..=2.0).activation(activation);
        let network = family.centre_crossing().network(3).unwrap().cast::<f32>().unwrap();
        let fixed = network.to_fixed::<4, 2>().unwrap();
        let mut controller = fixed.controller();
        let mut dynamic = DynamicController::new(network, &[0.0; 4]).unwrap();
        dynamic.set_inputs(&[0.5, -0.25]).unwrap();
        for dt in [1e-4, 1e-4, 0.3, 1e-3, 1e9] {
            assert_eq!(dynamic.step(dt), controller.step(&[0.5, -0.25], dt).map(|_| ()));
            assert_eq!(dynamic.state(), controller.state());
            assert_eq!(dynamic.outputs(), controller.outputs());
        }
    }
}

#[test]
fn largest_accepted_inputs_leave_the_state_finite() {
    let network = network();
    let mut controller = network.controller();
    let mut input = f32::MAX;
    while controller.step(&[input, -input], 0.0).is_err() {
        input *= 0.9;
    }
    for sign in [1.0, -1.0, 1.0, -1.0] {
        assert_eq!(controller.step(&[sign * input, -sign * input], 1e9), Err(Fault::Overrun));
        assert!(controller.state().iter().chain(controller.outputs()).all(|x| x.is_finite()));
    }
}
