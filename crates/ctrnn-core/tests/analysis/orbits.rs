use ctrnn_core::{Activation, Network, Simulation};

use std::time::Duration;

use crate::{analysis, assert_near, distance, equilibria_of, oscillator};

fn chaotic(tau: f64) -> Network {
    Network::builder([[5.422, -0.018, 2.75], [-0.24, 4.59, 1.21], [0.535, -2.25, 3.885]])
        .bias([-4.108, -2.787, -1.114])
        .tau([1.0, tau, 1.0])
        .build()
        .unwrap()
}

#[test]
fn the_oscillator_has_its_known_period_and_swing() {
    for scale in [1.0, 1e-4, 300.0] {
        let network = oscillator().to_builder().tau([scale; 2]).build().unwrap();
        let found = analysis(&network).limit_cycles().unwrap();
        let [cycle] = &found.cycles[..] else { panic!("{}", found.cycles.len()) };
        assert!(found.finished && found.at_rest + found.unsettled == 0);
        assert_near(cycle.period / scale, 28.99990790, 1e-8);
        assert_near(cycle.lowest[0], 1.293847, 1e-6);
        assert_near(cycle.highest[0], 4.206153, 1e-6);

        // Liouville: the multipliers' product is the exponential of the integral of the trace.
        let traces = cycle
            .states
            .rows()
            .into_iter()
            .skip(1)
            .map(|state| network.jacobian(&state.to_vec()).unwrap().diag().sum());
        let integral = traces.sum::<f64>() * cycle.period / (cycle.states.nrows() - 1) as f64;
        assert_near(cycle.multipliers[0].re, 1.0, 1e-6);
        assert_near(cycle.multipliers[1].re, integral.exp(), 1e-7);
    }
}

#[test]
fn cycles_close_under_an_independent_run() {
    let relaxation =
        Network::builder([[12.0, -10.0], [10.0, 0.0]]).tau([0.002, 1.0]).build().unwrap();
    let ramp = Network::builder([[2.5, -3.0], [3.0, 0.0]])
        .tau([1.0, 2.0])
        .activation(Activation::SaturatedLinear);
    let ramp = ramp.build().unwrap();
    for network in
        [chaotic(1.0), relaxation.centre_crossing().unwrap(), ramp.centre_crossing().unwrap()]
    {
        let found = analysis(&network).start(vec![0.1; network.neurons()]).limit_cycles().unwrap();
        let [cycle] = &found.cycles[..] else { panic!("{network:?}: {found:?}") };
        let start = cycle.states.row(0).to_vec();
        let gap = |time| {
            let run = Simulation::new(time).state(start.clone()).tolerance(1e-11).run(&network);
            distance(&run.unwrap().state, &start)
        };
        assert!(gap(cycle.period) < 1e-6 && gap(cycle.period / 2.0) > 1e-2);
    }
}

#[test]
fn coexisting_cycles_are_told_apart() {
    // A bistable neuron beside the oscillator: one period, two cycles.
    let network = Network::builder([[4.5, 1.0, 0.0], [-1.0, 4.5, 0.0], [0.0, 0.0, 8.0]]);
    let network = network.bias([-2.75, -1.75, -4.0]).build().unwrap();
    assert_eq!(analysis(&network).limit_cycles().unwrap().cycles.len(), 2);
}

#[test]
fn a_slow_spiral_and_chaos_are_not_cycles() {
    let spiral = Network::new([[3.9, 1.0], [-1.0, 3.9]]).unwrap().centre_crossing().unwrap();
    let found = analysis(&spiral).limit_cycles().unwrap();
    assert!(found.cycles.is_empty() && found.at_rest == found.starts, "{found:?}");
    let found = analysis(&chaotic(2.5)).start([0.0; 3]).limit_cycles().unwrap();
    assert!(found.cycles.is_empty() && found.unsettled == 1);
}

#[test]
fn lyapunov_exponents_tell_chaos_from_cycles_and_rest() {
    let exponents = |network: &Network| analysis(network).lyapunov_exponents(3).unwrap().exponents;
    let chaos = exponents(&chaotic(2.5));
    assert_near(chaos[0], 0.010, 0.002);
    assert_near(chaos[1], 0.0, 0.001);
    assert_near(chaos[2], -0.466, 0.005);

    let periodic = chaotic(1.0);
    let cycle = &analysis(&periodic).limit_cycles().unwrap().cycles[0];
    assert_near(exponents(&periodic)[0], 0.0, 0.001);
    assert_near(exponents(&periodic)[1], cycle.multipliers[1].modulus().ln() / cycle.period, 0.001);

    let resting = Network::builder([[1.0, 2.0], [0.5, -3.0]]).tau([0.2, 1.0]).build().unwrap();
    for (exponent, value) in
        exponents(&resting).iter().zip(&equilibria_of(&resting).equilibria[0].eigenvalues)
    {
        assert_near(*exponent, value.re, 1e-4);
    }
}

#[test]
fn an_endless_run_ends_with_the_budget() {
    let network = chaotic(2.5);
    let endless = analysis(&network).time(1e11).budget(Duration::from_millis(100));
    assert!(!endless.lyapunov_exponents(1).unwrap().finished);
    assert!(!endless.limit_cycles().unwrap().finished);
}

#[test]
fn nullclines_are_where_a_state_stands_still() {
    let network = oscillator();
    let portrait = analysis(&network).phase_portrait([1, 0]).unwrap();
    for (lines, neuron) in portrait.nullclines.iter().zip([1, 0]) {
        assert!(lines.len() == 1 && lines[0].len() > 300);
        for &[across, up] in &lines[0] {
            assert_near(network.derivative(&[up, across], &[]).unwrap()[neuron], 0.0, 1e-4);
        }
    }
}

#[test]
fn a_portrait_survives_a_tiny_time_and_tells_when_it_was_cut_short() {
    let network = oscillator();
    assert!(analysis(&network).time(7.5e-322).phase_portrait([0, 1]).unwrap().finished);
    assert!(!analysis(&network).budget(Duration::ZERO).phase_portrait([0, 1]).unwrap().finished);
}

#[test]
fn the_largest_exponent_of_a_stable_cycle_is_zero_within_its_error() {
    for (activation, gain) in [
        (Activation::SaturatedLinear, 1000.0),
        (Activation::SaturatedLinear, 30.0),
        (Activation::Logistic, 1000.0),
        (Activation::Logistic, 2.0),
    ] {
        let ring = Network::builder([[0.0, 0.0, -10.0], [10.0, 0.0, 0.0], [0.0, 10.0, 0.0]])
            .bias([5.0, -5.0, -5.0])
            .gain([gain; 3])
            .activation(activation)
            .build()
            .unwrap();
        let found = analysis(&ring).time(1000.0).lyapunov_exponents(1).unwrap();
        assert!(found.exponents[0].abs() <= found.errors[0], "{activation}, {gain}: {found:?}");
        assert!(found.errors[0] < 0.01, "{activation}, {gain}: {found:?}");
    }
}
