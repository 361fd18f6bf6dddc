use ctrnn_core::{Activation, Error, Method, Network, RandomNetworks, Simulation};
use ndarray::array;

use crate::textbook::{self, ACTIVATIONS, distance};

fn mixed() -> Vec<Network> {
    let member = |index: usize| {
        RandomNetworks::new([2, 30, 5, 1, 13, 5, 2][index % 7])
            .activation(ACTIVATIONS[index % 4])
            .network(index as u64)
    };
    (0..700).map(|index| member(index).unwrap()).collect()
}

#[test]
fn mixed_networks_come_back_in_order() {
    let networks = mixed();
    let ends =
        Simulation::new(0.1).method(Method::Euler).step(0.01).run_population(&networks).unwrap();
    for (network, end) in networks.iter().zip(ends) {
        let truth =
            textbook::steps(network, &Method::Euler, &vec![0.0; network.neurons()], &[], 0.01, 10);
        assert!(distance(&end.unwrap().state, &truth) < 1e-12);
    }
}

#[test]
fn results_depend_on_neither_threads_nor_neighbours() {
    let networks = mixed();
    for run in [Simulation::new(3.0).step(0.05), Simulation::new(1.0)] {
        let one = run.clone().threads(1).run_population(&networks).unwrap();
        for threads in [2, 3, 8] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
            assert_eq!(
                pool.install(|| run.clone().threads(threads).run_population(&networks)).unwrap(),
                one
            );
        }
        for index in (0..networks.len()).step_by(37) {
            assert_eq!(run.run_population(&networks[index..=index]).unwrap()[0], one[index]);
        }
    }
}

#[test]
fn a_bad_member_leaves_the_other_lanes_unharmed() {
    let good = Network::builder([[0.0]]).drive([1.0]).build().unwrap();
    let too_fast = good.to_builder().tau([0.01]).build().unwrap();
    let overflowing = Network::builder([[1.7e308]]).drive([1.7e308]).build().unwrap();
    let run = Simulation::new(1.0).method(Method::Euler).step(0.1);
    let starts = array![[0.0], [0.0], [f64::NAN], [0.0], [0.0]];
    let ends = run
        .run_population_from(&[&good, &too_fast, &good, &overflowing, &good], starts.view())
        .unwrap();
    assert!(matches!(
        ends[1..4],
        [Err(Error::UnstableStep { .. }), Err(Error::Value { .. }), Err(Error::Diverged { .. })]
    ));
    for index in [0, 4] {
        assert!(distance(&ends[index].as_ref().unwrap().state, &[1.0 - 0.9f64.powi(10)]) < 1e-15);
    }
}

#[test]
fn an_empty_population_is_fine_and_no_threads_is_not() {
    assert!(Simulation::new(1.0).step(0.1).run_population(&[] as &[Network]).unwrap().is_empty());
    assert!(Simulation::new(1.0).threads(0).run_population(&mixed()).is_err());
}

#[test]
fn random_networks_fill_their_ranges_and_follow_the_seed() {
    let family = RandomNetworks::new(40).weights(2.0..=3.0).tau(1.0..=1.5);
    let network = family.network(5).unwrap();
    let weights = network.weights().to_dense();
    assert!(
        weights.iter().all(|weight| (2.0..=3.0).contains(weight))
            && (weights.mean().unwrap() - 2.5).abs() < 0.03
    );
    assert!(network.tau().iter().all(|tau| (1.0..=1.5).contains(tau)));
    assert_eq!(network, family.network(5).unwrap());
    assert_ne!(network, family.network(6).unwrap());
    assert_ne!(network, family.population(2, 5).unwrap()[1]);
    assert!(
        family.clone().weights(1.0..=0.0).network(0).is_err()
            && family.tau(0.0..=1.0).network(0).is_err()
    );
    assert!(matches!(RandomNetworks::new(usize::MAX).network(0), Err(Error::TooLarge { .. })));
}

#[test]
fn centre_crossing_networks_rest_at_the_centre_of_every_activation() {
    for activation in ACTIVATIONS {
        let network = RandomNetworks::new(6)
            .gain(0.5..=2.0)
            .activation(activation)
            .centre_crossing()
            .network(3)
            .unwrap();
        let centre = if activation == Activation::SaturatedLinear { 0.5 } else { 0.0 };
        let state: Vec<_> =
            (0..6).map(|i| centre / network.gain()[i] - network.bias()[i]).collect();
        assert!(
            distance(&textbook::slope(&network, &state, &[]), &[0.0; 6]) < 1e-12,
            "{activation}"
        );
    }
}

#[test]
fn each_trajectory_is_the_one_that_its_network_has_alone() {
    let networks = &mixed()[..90];
    let fixed = Simulation::new(1.0).step(0.03).every(0.25);
    let early = fixed.clone().until(|time, _| time - 0.6);
    for run in [fixed.clone(), fixed.noise(0.1, 3), early, Simulation::new(1.0).at([0.3, 0.9])] {
        let together = run.trajectories(networks).unwrap();
        for (index, (network, together)) in networks.iter().zip(together).enumerate() {
            let alone = run.clone().first_member(index).trajectory(network).unwrap();
            let together = together.unwrap();
            assert_eq!((&together.times, together.end.stop), (&alone.times, alone.end.stop));
            let gaps = [together.states - alone.states, together.outputs - alone.outputs];
            assert!(gaps.iter().flatten().all(|gap| gap.abs() < 1e-11), "{index}");
        }
    }
}

#[test]
fn trajectories_fail_one_by_one_unless_they_would_not_fit() {
    let good = Network::builder([[0.0]]).drive([1.0]).build().unwrap();
    let too_fast = good.to_builder().tau([0.01]).build().unwrap();
    let overflowing = Network::builder([[1.7e308]]).drive([1.7e308]).build().unwrap();
    let run = Simulation::new(1.0).method(Method::Euler).step(0.1).every(0.5);
    let runs = run.trajectories(&[&too_fast, &overflowing, &good]).unwrap();
    assert!(matches!(runs[..2], [Err(Error::UnstableStep { .. }), Err(Error::Diverged { .. })]));
    assert!((runs[2].as_ref().unwrap().states[[1, 0]] - (1.0 - 0.9_f64.powi(5))).abs() < 1e-15);
    assert!(matches!(run.every(1e-6).trajectories(&[&good; 100]), Err(Error::TooLarge { .. })));
}
