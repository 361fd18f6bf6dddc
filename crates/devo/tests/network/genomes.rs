//! From genes to networks, and back.

use ctrnn_core::Parameter::{Bias, Input, State, Tau, Weight};
use ctrnn_core::{Network, Simulation};
use devo::network::{Genome, GenomeBuilder, Symmetry};

pub fn genes(genome: &Genome, seed: usize) -> Vec<f64> {
    let share = |gene: usize| 0.5 + 0.5 * ((31 * seed + gene * gene) as f64).sin();
    let bounds = genome.bounds().iter().enumerate();
    bounds.map(|(gene, (low, high))| low + (high - low) * share(gene)).collect()
}

#[test]
fn ties_narrow_ranges_and_fixed_entries_have_no_gene() {
    let genome = Genome::builder(Network::builder([[1.0, 2.0], [3.0, 4.0]]).build().unwrap())
        .vary(Weight(0, 1), -1.0..=5.0)
        .vary(Weight(1, 0), -2.0..=3.0)
        .mirror(Weight(0, 1), Weight(1, 0))
        .share(Bias(1), Weight(1, 0))
        .tau(1.0..=2.0)
        .fix(Tau(0), 7.0)
        .vary(State(0), 1.0..=2.0)
        .build()
        .unwrap();
    assert_eq!(genome.names(), [Weight(0, 1), Tau(1), State(0)]);
    assert_eq!(genome.bounds(), [(-1.0, 2.0), (1.0, 2.0), (1.0, 2.0)]);
    let truth = Network::builder([[1.0, 0.5], [-0.5, 4.0]]).tau([7.0, 1.5]).bias([0.0, -0.5]);
    let truth = truth.build().unwrap();
    assert_eq!(genome.network(&[0.5, 1.5, 1.25]).unwrap(), truth);
    assert!(genome.values(&[0.5, 1.5, 1.25]).unwrap().contains(&(State(0), 1.25)));
    assert_eq!(genome.genes(&truth).unwrap(), [0.5, 1.5, 1.0]);
    let stranger = truth.with_parameters([(Weight(1, 1), 0.0)]).unwrap();
    assert!(genome.genes(&stranger).unwrap_err().to_string().starts_with("weights[1][1]"));
}

#[test]
fn a_symmetric_network_answers_mirrored_inputs_with_a_mirrored_state() {
    let mirror = Symmetry::new([1, 0, 2, 3], [1, 0, 2]).negating_neurons([3]).negating_inputs([2]);
    let genome =
        Genome::fully_connected(4, 3).weights(-2.0..=2.0).bias(-1.0..=1.0).drive(-1.0..=1.0);
    let genome = genome.symmetry(mirror).centred().logarithmic_tau().build().unwrap();
    for seed in 0..20 {
        let network = genome.network(&genes(&genome, seed)).unwrap();
        let end = |inputs: [f64; 3]| {
            Simulation::new(2.0).step(0.1).inputs(inputs).run(&network).unwrap().state
        };
        let (one, other) = (end([0.1, -0.2, 0.3]), end([-0.2, 0.1, -0.3]));
        let image = [other[1], other[0], other[2], -other[3]];
        assert!(one.iter().zip(image).all(|(a, b)| (a - b).abs() < 1e-12 && a.abs() > 1e-6));
        assert!(network.tau().iter().all(|tau| (0.499..10.001).contains(tau)));
        let back = genome.genes(&network).unwrap();
        assert!(back.iter().zip(genes(&genome, seed)).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}

#[test]
fn a_network_from_the_ends_of_the_ranges_can_start_a_search() {
    for case in 1..100 {
        let (low, high) = (0.01 * f64::from(case), 1.0 + 0.01 * f64::from(case));
        let genome = Genome::fully_connected(2, 0).tau(low..=high).weights(-high..=high);
        let genome = genome.drive(-low..=low).centred().logarithmic_tau().build().unwrap();
        let corners: (Vec<_>, Vec<_>) = genome.bounds().iter().copied().unzip();
        for corner in [corners.0, corners.1] {
            let back = genome.genes(&genome.network(&corner).unwrap()).unwrap();
            let start = ndarray::aview1(&back).insert_axis(ndarray::Axis(0));
            devo::Search::new(genome.bounds()).start(start).optimiser().unwrap();
        }
    }
}

#[test]
fn a_rotation_ties_whole_orbits() {
    let ring = Genome::fully_connected(6, 0).symmetry(Symmetry::new([1, 2, 3, 4, 5, 0], []));
    assert_eq!(ring.build().unwrap().bounds().len(), 6 + 2);
}

#[test]
fn a_wrong_description_is_refused_by_name() {
    let refusal = |change: fn(GenomeBuilder) -> GenomeBuilder| {
        change(Genome::fully_connected(2, 0)).build().unwrap_err().to_string()
    };
    assert!(refusal(|genome| genome.tau(0.0..=1.0)).starts_with("tau[0]"));
    assert!(refusal(|genome| genome.bias(1.0..=-1.0)).starts_with("bias[0]"));
    assert!(refusal(|genome| genome.fix(Bias(1), f64::NAN)).starts_with("bias[1]"));
    assert!(refusal(|genome| genome.fix(Input(0), 1.0)).contains("no input 0"));
    assert!(refusal(|genome| genome.mirror(Tau(0), Tau(1))).starts_with("tau[1]"));
    assert!(refusal(|genome| genome.share(State(0), State(1))).contains("varied or fixed"));
    assert!(refusal(|genome| genome.symmetry(Symmetry::new([1, 1], []))).contains("neurons[1]"));
    let steering =
        |genome: GenomeBuilder| genome.symmetry(Symmetry::new([0, 1], []).negating_neurons([1]));
    assert!(refusal(steering).contains("centred"));
    assert!(Genome::fully_connected(100_000, 0).build().is_err());
    assert!(Genome::fully_connected(0, 0).build().is_err());
}
