use ctrnn_experiments::{Cusp, Task, evolve};

#[test]
fn learning_ends_at_the_cusp() {
    for seed in 0..10 {
        let neuron = evolve(&Cusp, Cusp.search().seed(seed)).unwrap().network;
        let miss = (neuron.drive()[0] + 2.0).hypot(neuron.weights().get(0, 0) - 4.0);
        assert!(miss < 1e-5, "seed {seed} misses by {miss}");
    }
}

#[test]
fn the_fitness_has_the_three_terms_of_the_thesis() {
    let fitness = |genes: [f64; 2]| Cusp.assess(&Cusp.network(&genes).unwrap()).unwrap().fitness;
    // It rests at 0, where 5·σ′ is 1.25, and the folds are at −2.655610339 and −2.344389661.
    assert!((fitness([-2.5, 5.0]) - (0.25 + 0.311220678)).abs() < 1e-8);
    assert_eq!(fitness([-2.0, 4.0]), 0.0);
    assert!(fitness([-2.0, 3.9]).is_nan());
}
