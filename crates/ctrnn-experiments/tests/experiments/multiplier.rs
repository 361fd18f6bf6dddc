use ctrnn_core::ndarray::{Array2, aview1};
use ctrnn_core::{Network, Simulation};
use ctrnn_experiments::{Error, Multiplication, Task, evolve};
use dma::{Compiler, Latching, Multiplier};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const HALF_OF_MUL_STARS_ERROR: f64 = 0.078103 / 2.0;

/// The largest error over a grid of factors, and the widest gap between two starts' products. The
/// starts lie within ±1, ±10 and ±100 in turn.
fn simulate(network: &Network, intervals: u32, starts: usize) -> (f64, f64) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let (mut error, mut gap) = (0.0_f64, 0.0_f64);
    for point in 0..(intervals + 1).pow(2) {
        let [a, b] = [point / (intervals + 1), point % (intervals + 1)]
            .map(|index| f64::from(index) / f64::from(intervals));
        let states = Array2::from_shape_fn((starts, 3), |(start, _)| {
            random.random_range(-1.0..1.0) * [1.0, 10.0, 100.0][start % 3]
        });
        let run = Simulation::new(200.0).tolerance(1e-6).inputs([a, b]);
        let ends = run.run_population_from(&vec![network; starts], states.view()).unwrap();
        let products: Vec<_> = ends.into_iter().map(|end| end.unwrap().output[0]).collect();
        for product in &products {
            error = error.max((product - a * b).abs());
            gap = gap.max((product - products[0]).abs());
        }
    }
    (error, gap)
}

#[test]
fn the_evolved_multiplier_halves_the_error_from_every_start_and_compiles() {
    let evolved = evolve(&Multiplication, Multiplication.search()).unwrap();
    let (error, gap) = simulate(&evolved.network, 23, 16);
    assert!(error < HALF_OF_MUL_STARS_ERROR && gap < 1e-4, "{error}, {gap}");
    assert!((evolved.assessment.measures[0].1 - error).abs() < 2e-3);

    let multiplier = Multiplier::custom(evolved.network, &[1.0], 0.0).unwrap();
    let report = multiplier.report().unwrap();
    assert!(report.error < HALF_OF_MUL_STARS_ERROR);
    assert!(!matches!(report.latching, Latching::Found { .. }));
    let target = Network::new([[3.0]]).unwrap();
    let interpreter = Compiler::new(0.0..=5.0).multiplier(multiplier).compile(&target).unwrap();
    let programmed = interpreter.programmed(&interpreter.encode(&target).unwrap()).unwrap();
    let run = Simulation::new(10.0);
    let miss = run.run(&programmed).unwrap().state[0] - run.run(&target).unwrap().state[0];
    assert!(miss.abs() < 5.0 * HALF_OF_MUL_STARS_ERROR, "{miss}");
}

#[test]
fn mul_star_is_unfit_because_it_latches() {
    let mul_star = dma::circuits::mul_star();
    let assessment = Multiplication.assess(&mul_star).unwrap();
    assert!(assessment.fitness > 1.0);
    assert!((assessment.measures[0].1 - 0.078103).abs() < 5e-4, "{assessment:?}");
    let biased = mul_star.to_builder().bias([1.0; 3]).build().unwrap();
    assert!(Multiplication.assess(&biased).is_err());
}

#[test]
fn a_search_that_finds_no_stable_multiplier_is_an_error() {
    // Each neuron excites itself with a weight near 50.
    let unstable = devo::Search::new([(0.9, 1.0); 15]).evaluations(100);
    assert!(matches!(evolve(&Multiplication, unstable), Err(Error::Infeasible(_))));
}

/// The closed-form test, against a search for the diagonal that it says exists.
#[test]
fn a_fitness_below_1_means_that_a_lyapunov_function_exists() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut passed, mut failed) = (0, 0);
    for _ in 0..1500 {
        let genes: [f64; 15] = std::array::from_fn(|_| random.random_range(-0.6..0.6));
        let (network, mut fitness) = (Multiplication.network(&genes).unwrap(), [0.0]);
        let row = aview1(&genes).into_shape_with_order((1, 15)).unwrap();
        Multiplication.cost().unwrap().evaluate(row, &mut fitness).unwrap();
        let has_diagonal = |limit: f64| {
            let a = |i: usize, j: usize| limit * f64::from(i == j) - network.weights().get(i, j);
            let scales: Vec<_> = (-80..=80).map(|power| 1.1_f64.powi(power)).collect();
            scales.iter().flat_map(|&p| scales.iter().map(move |&q| [1.0, p, q])).any(|d| {
                let s = |i: usize, j: usize| d[i] * a(i, j) + d[j] * a(j, i);
                let [x, y, z] =
                    [(1, 1), (2, 2), (1, 2)].map(|(i, j)| s(i, j) - s(i, 0) * s(0, j) / s(0, 0));
                s(0, 0) > 0.0 && x > 0.0 && x * y > z * z
            })
        };
        if fitness[0] < 1.0 {
            passed += 1;
            assert!(has_diagonal(4.0), "{network:?}");
        } else {
            failed += 1;
            assert!(fitness[0] > 1.0 && !has_diagonal(3.6), "{network:?}");
        }
    }
    assert!(passed > 200 && failed > 200, "{passed}, {failed}");
}

#[test]
#[ignore = "evolves several multipliers"]
fn other_seeds_halve_the_error_too() {
    for seed in 1..4 {
        let evolved = evolve(&Multiplication, Multiplication.search().seed(seed)).unwrap();
        let (error, gap) = simulate(&evolved.network, 47, 16);
        assert!(error < HALF_OF_MUL_STARS_ERROR && gap < 1e-4, "seed {seed}: {error}, {gap}");
    }
}
