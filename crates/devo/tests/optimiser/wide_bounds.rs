//! The default method in boxes that are far wider than the scale of the solution.

use devo::Search;
use rand::{RngExt, SeedableRng};

use crate::rugged;

fn compute_squared_distance(x: &[f64], optimum: &[f64]) -> f64 {
    x.iter().zip(optimum).map(|(x, optimum)| (x - optimum).powi(2)).sum()
}

#[test]
fn a_sphere_in_bounds_of_1e20_reaches_zero() {
    for seed in 0..5 {
        let search = Search::new([(-1e20, 1e20); 5]).seed(seed);
        let outcome = search.minimise(|x| compute_squared_distance(x, &[1.0; 5])).unwrap();
        assert_eq!((outcome.cost, outcome.best), (0.0, vec![1.0; 5]), "seed {seed}");
    }
}

#[test]
fn random_spheres_are_solved_to_rounding_at_any_scale_and_position() {
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
    for seed in 0..40 {
        let scale = 10f64.powi(random.random_range(-30..12));
        let width = scale * 10f64.powi(random.random_range(10..36));
        let optimum: Vec<_> =
            (0..random.random_range(1..8)).map(|_| scale * random.random_range(0.5..2.0)).collect();
        // The optimum is near the centre, off it, or near the lower bound.
        let bounds = vec![([-width, -0.3 * width, 0.0][seed % 3], width); optimum.len()];
        let search = Search::new(bounds).seed(seed as u64).target((1e-14 * scale).powi(2));
        let outcome = search.minimise(|x| compute_squared_distance(x, &optimum)).unwrap();
        assert_eq!(outcome.stop, devo::Stop::Target, "seed {seed}: {:?}", outcome.best);
    }
}

#[test]
fn rosenbrocks_function_is_solved_in_wide_bounds() {
    let rosenbrock = |x: &[f64]| {
        x.windows(2).map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2)).sum()
    };
    for half_width in [1e8, 1e20, 1e70] {
        let outcome = Search::new([(-half_width, half_width); 5]).minimise(rosenbrock).unwrap();
        assert!(outcome.cost < 1e-20, "{half_width}: {}", outcome.cost);
    }
}

#[test]
fn a_multimodal_cost_is_solved_by_restarts_at_its_own_scale() {
    for (seed, (half_width, optimum)) in (0..).zip([(1e20, 1.0), (1e8, 22.2), (1e20, -7.5)]) {
        let search = Search::new([(-half_width, half_width); 5]).seed(seed).target(1e-12);
        let outcome = search.minimise(|x| x.iter().map(|x| rugged(&[x - optimum])).sum()).unwrap();
        assert!(outcome.cost <= 1e-12, "{half_width}, {optimum}: {}", outcome.cost);
    }
}
