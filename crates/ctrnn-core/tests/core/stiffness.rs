//! The default on stiff networks.

use ctrnn_core::{Inputs, Method, Network, RandomNetworks, Simulation, System, Weights};
use ndarray::array;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::runs::Equation;
use crate::textbook::distance;

/// Time constants from 1e-7 to 1. The couplings are weak enough that the fast neurons settle.
fn spread(neurons: usize, seed: u64) -> Network {
    let network =
        RandomNetworks::new(neurons).weights(-3.0..=3.0).bias(-2.0..=2.0).network(seed).unwrap();
    network
        .to_builder()
        .tau((0..neurons).map(|i| 1e-7f64.powf(i as f64 / (neurons - 1) as f64)))
        .build()
        .unwrap()
}

#[test]
fn time_constants_1e7_apart_take_few_steps() {
    for seed in 0..6 {
        let network = spread(12, seed);
        let early =
            Simulation::new(0.01).method(Method::Dop853).tolerance(1e-12).run(&network).unwrap();
        let run = Simulation::new(20.0).tolerance(1e-9);
        let ours = run.clone().at([0.01]).trajectory(&network).unwrap();
        let tight =
            Simulation::new(20.0).method(Method::Rodas5).tolerance(1e-12).run(&network).unwrap();
        assert!(
            distance(&ours.states, &early.state.to_vec()) < 1e-7
                && distance(&ours.end.state, &tight.state.to_vec()) < 1e-7
        );
        // An explicit method would need thirty million.
        assert!(ours.end.effort.steps < 5000, "{:?}", ours.end.effort);
        assert_eq!(run.run_population(&[&network]).unwrap()[0], Ok(ours.end));
        let single = run.run(&network.cast::<f32>().unwrap()).unwrap();
        assert!(
            distance(&single.state, &tight.state.to_vec()) < 1e-4 && single.effort.steps < 3000,
            "{:?}",
            single.effort
        );
    }
}

#[test]
fn the_thesiss_evolved_multiplier_comes_to_rest_at_its_known_products() {
    let weights =
        [[-2.719, -4.132, -11.713], [-22.93e4, 11.49e4, 28.68e4], [1.119, -1.820, -1.994]];
    let network: Network = Network::builder(weights)
        .input_weights([[8.186, 1.796], [-6.711e4, 9.887e4], [2.988, -3.691]])
        .build()
        .unwrap();
    for (inputs, product) in [
        ([0.0, 0.0], 0.004_126_39),
        ([0.5, 0.5], 0.250_971_40),
        ([1.0, 1.0], 0.943_107_44),
        ([0.3, 0.8], 0.236_052_13),
    ] {
        let end = Simulation::new(1e4).inputs(inputs).until_rest(1e-9).run(&network).unwrap();
        assert!(
            (end.output[0] - product).abs() < 1e-8 && end.time < 1e4 && end.effort.steps < 10_000,
            "{inputs:?}: {end:?}"
        );
    }
}

#[test]
fn a_large_sparse_stiff_network_is_solved_by_iteration() {
    // Copies of one small network, so that elimination on that one gives the answer.
    let (small, copies) = (spread(6, 1), 60);
    let entries = (0..copies).flat_map(|copy| {
        small.weights().entries().map(move |(i, j, weight)| (6 * copy + i, 6 * copy + j, weight))
    });
    let [tau, bias] = [small.tau(), small.bias()].map(|values| values.to_vec().repeat(copies));
    let large = Network::builder(Weights::sparse(6 * copies, 6 * copies, entries).unwrap())
        .tau(tau)
        .bias(bias)
        .build()
        .unwrap();
    let starts: Vec<_> = (0..6 * copies).map(|i| (i as f64).sin()).collect();
    let end = Simulation::new(5.0).state(starts.clone()).run(&large).unwrap();
    assert!(end.effort.jacobians > 0 && end.effort.steps < 10_000, "{:?}", end.effort);
    for (start, ours) in starts.chunks(6).zip(end.state.to_vec().chunks(6)).step_by(12) {
        let alone = Simulation::new(5.0)
            .method(Method::Rodas5)
            .tolerance(1e-11)
            .state(start.to_vec())
            .run(&small)
            .unwrap();
        assert!(distance(&alone.state, ours) < 1e-6);
    }
}

#[test]
fn a_stiff_system_needs_no_jacobian_of_its_own() {
    let end = Simulation::new(10.0)
        .run(&Equation(|time, y| -1e8 * (y - time.sin()) + time.cos()))
        .unwrap();
    assert!((end.state[0] - 10f64.sin()).abs() < 1e-7 && end.effort.steps < 1000, "{end:?}");
}

struct VanDerPol;

impl System for VanDerPol {
    type Scalar = f64;

    fn dimension(&self) -> usize {
        2
    }

    fn derivative(&self, _: f64, y: &[f64], _: &[f64], slope: &mut [f64]) {
        slope.copy_from_slice(&[y[1], 1e6 * ((1.0 - y[0] * y[0]) * y[1] - y[0])]);
    }

    fn write_jacobian(&self, _: f64, y: &[f64], _: &[f64], jacobian: &mut [f64]) -> bool {
        jacobian.copy_from_slice(&[
            0.0,
            1.0,
            -1e6 * (2.0 * y[0] * y[1] + 1.0),
            1e6 * (1.0 - y[0] * y[0]),
        ]);
        true
    }
}

#[test]
fn van_der_pol_reaches_the_value_of_hairer_and_wanner() {
    let end = Simulation::new(2.0).state([2.0, 0.0]).tolerance(1e-9).run(&VanDerPol).unwrap();
    assert!(
        distance(&end.state, &[1.706_167_732_170_483, -0.892_809_701_024_797_5]) < 1e-7
            && end.effort.steps < 5000,
        "{end:?}"
    );
}

#[test]
fn the_stiff_method_damps_at_any_step() {
    let end = Simulation::new(1e9)
        .method(Method::Rodas5)
        .step(1e9)
        .state([1.0])
        .run(&Network::new([[0.0_f64]]).unwrap())
        .unwrap();
    assert!(end.state[0].abs() < 1e-7);
}

#[test]
fn samples_of_a_fast_neuron_meet_the_tolerance() {
    // Neuron 0 is 6·(1 − e^(−t)), and neuron 1 follows its output with a lag of τ.
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for case in 0..30 {
        let gain = if case == 0 { 20.0 } else { random.random_range(1.0..60.0) };
        let tau = if case == 0 { 1e-9 } else { 10_f64.powf(random.random_range(-13.0..-8.0)) };
        let network = Network::builder([[0.0, 0.0], [10.0, 0.0]])
            .tau([1.0, tau])
            .gain([gain, 1.0])
            .bias([-3.0, 0.0])
            .drive([6.0, 0.0])
            .build()
            .unwrap();
        let exact = |time: f64| 10.0 / (1.0 + (gain * (6.0 * (tau - time).exp() - 3.0)).exp());
        let mut times: Vec<f64> = (0..200).map(|_| 5.0 * random.random::<f64>().powi(2)).collect();
        times.push(0.685);
        times.retain(|&time| time > 1e-6);
        times.sort_by(f64::total_cmp);
        let expected: Vec<_> = times.iter().map(|&time| exact(time)).collect();
        for method in [Method::Auto, Method::Rodas5] {
            let run = Simulation::new(5.0).method(&method).at(times.clone());
            let error = distance(run.trajectory(&network).unwrap().states.column(1), &expected);
            assert!(error < 3e-7, "{method}, gain {gain}, tau {tau:e}: {error:e}");
            let level = random.random_range(1.0..9.0);
            let crossing = run.until(move |_, y| y[1] - level).run(&network).unwrap();
            assert!((exact(crossing.time) - level).abs() < 1e-6, "{method}: {crossing:?}");
        }
    }
}

#[test]
fn samples_of_a_driven_leak_meet_the_tolerance_at_any_stiffness() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let input = Inputs::function(1, |time, inputs| inputs[0] = time.sin());
    for exponent in 0..=10 {
        let tau = 10_f64.powi(-exponent);
        let network = Network::builder([[0.0]]).input_weights([[1.0]]).tau([tau]).build().unwrap();
        let exact = |time: f64| {
            (time.sin() - tau * time.cos() + tau * (-time / tau).exp()) / (1.0 + tau * tau)
        };
        for tolerance in [1e-4, 1e-6, 1e-8, 1e-10] {
            let run = Simulation::new(100.0).inputs(input.clone()).tolerance(tolerance);
            let solution = run.solve(&network).unwrap();
            let errors = (0..2000).map(|_| {
                let time = random.random_range(0.0..100.0);
                (solution.at(time).unwrap()[0] - exact(time)).abs()
            });
            let error = errors.fold(0.0, f64::max);
            assert!(error < 5.0 * tolerance, "tau {tau:e}, tolerance {tolerance:e}: {error:e}");
        }
    }
}

#[test]
fn samples_of_random_stiff_networks_are_as_accurate_as_step_ends() {
    for seed in 0..24 {
        let min_tau = 10_f64.powf(-1.0 - seed as f64 / 4.0);
        let family = RandomNetworks::new(4).weights(-3.0..=3.0).bias(-2.0..=2.0);
        let builder = family.network(seed).unwrap().to_builder();
        let network = builder.tau([1.0, 0.5, 3.0 * min_tau, min_tau]).build().unwrap();
        let solution = Simulation::new(5.0).solve(&network).unwrap();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        for _ in 0..20 {
            let time = random.random_range(0.0..5.0);
            let expected = Simulation::new(time).tolerance(1e-12).run(&network).unwrap().state;
            let error = distance(&solution.at(time).unwrap(), &expected.to_vec());
            assert!(error < 1e-7, "seed {seed}, time {time}: {error:e}");
        }
    }
}

#[test]
fn a_transient_after_a_late_input_jump_is_resolved() {
    // The time constant is below the spacing of floating-point times at the jump.
    let inputs = Inputs::table([0.0, 1000.0], array![[-1.0], [1.0]]).unwrap();
    let run = Simulation::new(2000.0).inputs(inputs).at([1000.0, 1000.0 + 1e-9, 1001.0, 1500.0]);
    let network = Network::builder([[0.0; 2]; 2])
        .input_weights([[1.0], [0.0]])
        .tau([1e-15, 1.0])
        .gain([100.0, 1.0]);
    let states = run.trajectory(&network.build().unwrap()).unwrap().states;
    assert!(distance(states.column(0), &[-1.0, 1.0, 1.0, 1.0]) < 1e-7, "{states}");
}

struct Robertson;

impl System for Robertson {
    type Scalar = f64;

    fn dimension(&self) -> usize {
        3
    }

    fn derivative(&self, _: f64, y: &[f64], _: &[f64], slope: &mut [f64]) {
        let (first, second, third) = (0.04 * y[0], 1e4 * y[1] * y[2], 3e7 * y[1] * y[1]);
        slope.copy_from_slice(&[second - first, first - second - third, third]);
    }
}

#[test]
fn robertsons_problem_is_solved_at_any_tolerance() {
    for tolerance in (4..=36).map(|quarters| 10_f64.powf(-f64::from(quarters) / 4.0)) {
        for method in [Method::Auto, Method::Rodas5] {
            let run = |time| {
                let run = Simulation::new(time).method(&method).tolerance(tolerance);
                run.state([1.0, 0.0, 0.0]).run(&Robertson).map(|end| end.state[0])
            };
            let (early, late) = (run(40.0).unwrap(), run(4e8).unwrap());
            let max_error = tolerance * (1.0 + early);
            assert!((early - 0.715_827_068_7).abs() < max_error, "{method}, {tolerance}: {early}");
            assert!((late - 5.207_7e-6).abs() < max_error, "{method}, {tolerance}: {late}");
        }
    }
}
