//! The SDP solver on long problems with a sparse structure. Each must fit in far less memory than
//! its dense Schur complement would take.

use std::time::Duration;

use approx::assert_abs_diff_eq;
use bisim::poly::Polynomial;
use bisim::sdp::{Error, Problem, Settings, Solution, Status, Stop, Variable};
use bisim::sos::{Expression, Program};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// Less than a dense matrix of 1,500 rows.
fn frugal() -> Settings {
    Settings { memory_limit: 16 << 20, ..Settings::default() }
}

#[track_caller]
fn assert_optimum(problem: &Problem, expected: f64) -> Solution {
    let solution = problem.solve(&frugal()).unwrap();
    assert_eq!(solution.status, Status::Optimal);
    for objective in [solution.objective, solution.dual_objective] {
        assert_abs_diff_eq!(objective, expected, epsilon = 1e-6 * expected.abs().max(1.0));
    }
    solution
}

#[test]
fn many_conditions_share_one_bound() {
    // Each has its least value, k/n − 1, at a place of its own.
    let (x, n, mut program) = (&Polynomial::variable(0), 600, Program::new());
    let bound = program.scalar();
    for k in (0..n).map(|k| (7 * k + 100) % n) {
        let shifted = x - f64::from(k % 8) / 8.0;
        program.nonnegative(
            shifted.pow(4) - 2.0 * shifted.pow(2) + f64::from(k) / f64::from(n) - &bound,
        );
    }
    let proved = program.prove(&program.maximise(&bound, &frugal()).unwrap()).unwrap();
    assert!((-1.000_01..=-1.0).contains(&proved.objective()), "{}", proved.objective());
}

/// Blocks of two rows around a planted optimum. One row of each reads the shared unknowns.
#[test]
fn shared_unknowns_of_every_kind_reach_their_planted_optimum() {
    for seed in 0..6 {
        let (rng, mut problem) = (&mut ChaCha8Rng::seed_from_u64(seed), Problem::new());
        // Each variable with its planted value and its cost, which starts as its planted slack.
        let block = |problem: &mut Problem, angle: f64| {
            let (block, (s, c)) = (problem.add_psd_block(2), angle.sin_cos());
            vec![
                (block.entry(0, 0), c * c, s * s),
                (block.entry(0, 1), c * s, -2.0 * c * s),
                (block.entry(1, 1), s * s, c * c),
            ]
        };
        let mut parts: Vec<Vec<(Variable, f64, f64)>> = vec![match seed % 3 {
            0 => (0..5).map(|k| (problem.add_free(), f64::from(k) - 2.0, 0.0)).collect(),
            1 => vec![(problem.add_nonnegative(), 1.0, 0.0), (problem.add_nonnegative(), 0.0, 1.0)],
            _ => block(&mut problem, 0.4),
        }];
        let mut rows = Vec::new();
        for own in 1..=800 {
            parts.push(block(&mut problem, rng.random_range(0.0..3.0)));
            for read in [&[own][..], &[own, 0]] {
                let (y, mut terms, mut right_side) = (rng.random_range(-1.0..1.0), Vec::new(), 0.0);
                for &part in read {
                    for (variable, value, cost) in &mut parts[part] {
                        let coefficient: f64 = rng.random_range(-1.0..1.0);
                        terms.push((*variable, coefficient));
                        right_side += coefficient * *value;
                        *cost += coefficient * y;
                    }
                }
                rows.push((terms, right_side));
            }
        }
        rows.extend_from_within(..20);
        rows.shuffle(rng);
        for (terms, right_side) in &rows {
            problem.add_constraint(terms.clone(), *right_side);
        }
        problem.minimise(parts.iter().flatten().map(|&(variable, _, cost)| (variable, cost)));
        assert_optimum(&problem, parts.iter().flatten().map(|(_, value, cost)| value * cost).sum());

        let (terms, right_side) = rows.into_iter().max_by_key(|row| row.0.len()).unwrap();
        problem.add_constraint(terms, right_side + 1.0);
        assert_eq!(problem.solve(&frugal()).unwrap().status, Status::PrimalInfeasible, "{seed}");
    }
}

#[test]
fn a_flow_across_a_grid_takes_a_shortest_path() {
    // The rows add up to zero, and none has a variable to itself.
    let (side, mut problem) = (45, Problem::new());
    let (mut rows, mut cost) = (vec![Vec::new(); side * side], Vec::new());
    for (i, j) in (0..side).flat_map(|i| (1..side).map(move |j| (i, j))) {
        for [a, b] in [[j - 1, j].map(|j| i * side + j), [j - 1, j].map(|j| j * side + i)] {
            for sign in [1.0, -1.0] {
                let edge = problem.add_nonnegative();
                rows[a].push((edge, sign));
                rows[b].push((edge, -sign));
                cost.push((edge, 1.0));
            }
        }
    }
    problem.minimise(cost);
    let with_demand = |demand: f64| {
        let mut problem = problem.clone();
        for (node, terms) in rows.iter().enumerate() {
            let supply = f64::from(node == 0) - demand * f64::from(node == rows.len() - 1);
            problem.add_constraint(terms.clone(), supply);
        }
        problem
    };
    assert_optimum(&with_demand(1.0), 88.0);
    let short = with_demand(1.5).solve(&frugal()).unwrap();
    assert_eq!((short.status, short.iterations), (Status::PrimalInfeasible, 0));
}

#[test]
fn one_row_links_many_free_variables() {
    let (mut problem, n) = (Problem::new(), 3000);
    let mut all = Vec::new();
    for k in 0..n {
        let [x, below, above] =
            [problem.add_free(), problem.add_nonnegative(), problem.add_nonnegative()];
        problem.add_constraint([(x, 1.0), (below, 1.0), (above, -1.0)], f64::from(k % 2));
        all.push([x, below, above]);
    }
    problem.add_constraint(all.iter().map(|[x, ..]| (*x, 1.0)), 0.0);
    problem.minimise(all.iter().flat_map(|&[_, below, above]| [(below, 1.0), (above, 1.0)]));
    assert_optimum(&problem, f64::from(n / 2));
}

#[test]
fn the_best_fit_to_a_power_errs_by_chebyshevs_polynomial() {
    let (mut problem, points) = (Problem::new(), 1200);
    let (coefficients, error) = ([(); 6].map(|()| problem.add_free()), problem.add_nonnegative());
    let mut rows = Vec::new();
    for (k, sign) in (0..=points).flat_map(|k| [(k, 1.0), (k, -1.0)]) {
        let x = (std::f64::consts::PI * f64::from(k) / f64::from(points)).cos();
        let fit = coefficients.into_iter().zip(0..).map(|(c, power)| (c, sign * x.powi(power)));
        let terms = fit.chain([(error, 1.0), (problem.add_nonnegative(), -1.0)]);
        rows.push(problem.add_constraint(terms, sign * x.powi(6)));
    }
    problem.minimise([(error, 1.0)]);
    let solution = assert_optimum(&problem, 1.0 / 32.0);
    let expected = [1.0 / 32.0, 0.0, -18.0 / 32.0, 0.0, 1.5, 0.0];
    assert_abs_diff_eq!(coefficients.map(|c| solution.value(c))[..], expected, epsilon = 1e-5);
    assert_abs_diff_eq!(
        rows.iter().map(|&row| solution.dual(row)).sum::<f64>(),
        1.0,
        epsilon = 1e-6
    );

    problem.maximise([(error, 1.0)]);
    assert_eq!(problem.solve(&frugal()).unwrap().status, Status::DualInfeasible);
    problem.minimise([]);
    problem.add_constraint([(error, 1.0)], 0.03);
    assert_eq!(problem.solve(&frugal()).unwrap().status, Status::PrimalInfeasible);
}

#[test]
fn a_large_matrix_inequality_in_one_unknown_is_proved() {
    // The largest eigenvalue of a path's adjacency matrix.
    let (n, mut program) = (70_usize, Program::new());
    let t = program.scalar();
    let entry = |i: usize, j| {
        if i == j { t.clone() } else { Expression::from(-f64::from(i.abs_diff(j) == 1)) }
    };
    program.semidefinite((0..n).map(|i| (0..n).map(move |j| entry(i, j))));
    // A condition of another kind comes along.
    let x = &Polynomial::variable(0);
    program.nonnegative_on(&t - x.pow(3), &[1.0 - x * x]);
    let proved = program.prove(&program.minimise(&t, &frugal()).unwrap()).unwrap();
    let excess = proved.objective() - 2.0 * (std::f64::consts::PI / (n + 1) as f64).cos();
    assert!((0.0..1e-6).contains(&excess), "{excess}");

    let rushed = program.minimise(&t, &Settings { time_limit: Some(Duration::ZERO), ..frugal() });
    assert_eq!(rushed.unwrap().sdp.stop, Stop::TimeLimit);
}

#[test]
fn a_dense_schur_complement_is_refused_before_it_is_allocated() {
    let mut problem = Problem::new();
    let x = problem.add_psd_block(100);
    for k in 0..2000 {
        problem.add_constraint([(x.entry(k / 50, 50 + k % 50), 1.0)], 1.0);
    }
    assert!(matches!(problem.solve(&frugal()), Err(Error::TooLarge { needed: 32_000_000.., .. })));
}
