//! The default method, on problems that defeat either of its parts alone.

use devo::{Search, Stop};

use crate::{rugged, sphere};

/// A reflection that mixes every coordinate, about a point off the centre.
fn rotated(x: &[f64]) -> impl Iterator<Item = f64> {
    let mean = x.iter().map(|x| x - 1.5).sum::<f64>() / x.len() as f64;
    x.iter().map(move |x| x - 1.5 - 2.0 * mean)
}

fn ellipsoid(x: impl Iterator<Item = f64>, size: usize) -> f64 {
    let step = 1e6_f64.powf(1.0 / (size - 1) as f64);
    x.fold(0.0, |sum, x| sum * step + x * x)
}

fn solves(size: usize, evaluations: u64, cost: impl Fn(&[f64]) -> f64) {
    for seed in 0..3 {
        let search = Search::new(vec![(-5.0, 5.0); size]).evaluations(evaluations).seed(seed);
        let outcome = search.target(1e-8).minimise(&cost).unwrap();
        assert_eq!(outcome.stop, Stop::Target, "{size} coordinates: {}", outcome.cost);
    }
}

#[test]
fn it_learns_a_rotated_ellipsoid_at_the_pace_of_cma_es() {
    // CMA-ES takes about 45·D² evaluations. The sizes end in each part of a vector.
    for size in [3, 8, 13, 22] {
        solves(size, 1500 + 70 * (size * size) as u64, |x| ellipsoid(rotated(x), size));
    }
}

#[test]
fn it_solves_a_separable_rugged_cost() {
    solves(10, 40_000, |x| x.iter().map(|x| rugged(&[x - 2.2])).sum());
}

#[test]
fn it_solves_a_rotated_rugged_cost() {
    solves(6, 100_000, |x| rotated(x).map(|x| rugged(&[x])).sum());
}

#[test]
fn it_solves_a_rugged_cost_of_neighbouring_coordinates() {
    solves(10, 100_000, |x| (0..10).map(|j| rugged(&[x[j] + 0.4 * x[(j + 1) % 10] - 2.2])).sum());
}

#[test]
fn it_learns_scales_in_many_dimensions() {
    solves(300, 150_000, |x| {
        x.iter().zip(1..).map(|(x, j)| (x - 1.0).powi(2) * f64::from(j)).sum()
    });
}

#[test]
fn the_units_of_the_coordinates_do_not_matter() {
    let units = [1e-40, 1.0, 1e40];
    let cost = |x: &[f64]| sphere(&[0, 1, 2].map(|j| x[j] / units[j] - 0.3));
    assert!(devo::minimise(cost, units.map(|unit| (-unit, unit)), 2000).unwrap().cost < 1e-12);
}

#[test]
fn it_finds_an_optimum_on_many_bounds() {
    let wanted = |j: usize| [7.0, 1.0, -9.0][j % 3];
    let error = |x: f64, j| {
        (x - wanted(j)).powi(2) - (f64::clamp(wanted(j), -5.0, 5.0) - wanted(j)).powi(2)
    };
    solves(30, 40_000, |x| x.iter().enumerate().map(|(j, &x)| error(x, j)).sum());
}

#[test]
fn an_endless_slope_never_brings_an_infinite_candidate() {
    for method in crate::methods() {
        let search = Search::new([(0.0, 1.0); 2]).unbounded().method(method);
        let cost = |x: &[f64]| {
            assert!(x.iter().all(|x| x.is_finite()));
            x[0] + x[1]
        };
        assert!(search.minimise(cost).unwrap().cost < -1.0, "{method:?}");
    }
}
