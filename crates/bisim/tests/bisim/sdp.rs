//! The SDP solver on problems with closed-form answers, and on input that it must refuse.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::time::Duration;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bisim::sdp::{Error, Place, Problem, PsdBlock, Settings, Solution, Status, Stop};

fn solve(problem: &Problem) -> Solution {
    problem.solve(&Settings::default()).unwrap()
}

#[track_caller]
fn assert_optimum(problem: &Problem, expected: f64) -> Solution {
    let solution = solve(problem);
    assert_eq!((solution.status, solution.stop), (Status::Optimal, Stop::Converged));
    assert!(solution.residuals.worst() <= 1e-8);
    for objective in [solution.objective, solution.dual_objective] {
        assert_relative_eq!(objective, expected, epsilon = 1e-7, max_relative = 1e-7);
    }
    solution
}

/// Lovász's ϑ of the cycle with `n` vertices.
fn theta_of_cycle(n: usize) -> (Problem, PsdBlock) {
    let mut problem = Problem::new();
    let x = problem.add_psd_block(n);
    problem.add_constraint((0..n).map(|i| (x.entry(i, i), 1.0)), 1.0);
    for i in 0..n {
        problem.add_constraint([(x.entry(i, (i + 1) % n), 1.0)], 0.0);
    }
    problem.maximise((0..n * n).map(|k| (x.entry(k / n, k % n), 1.0)));
    (problem, x)
}

/// The greatest γ for which p(unit·x, unit·y) − γ is a sum of squares of this degree.
fn lower_bound(p: &[([i32; 2], f64)], degree: i32, unit: f64) -> Problem {
    let basis: Vec<_> = (0..=degree).flat_map(|i| (0..=degree - i).map(move |j| [i, j])).collect();
    let mut problem = Problem::new();
    let (gram, gamma) = (problem.add_psd_block(basis.len()), problem.add_free());
    let mut rows = BTreeMap::from([([0, 0], vec![(gamma, 1.0)])]);
    for (i, a) in basis.iter().enumerate() {
        for (j, b) in basis.iter().enumerate() {
            rows.entry([a[0] + b[0], a[1] + b[1]]).or_default().push((gram.entry(i, j), 1.0));
        }
    }
    for (powers, terms) in rows {
        let coefficient = p.iter().find(|term| term.0 == powers).map_or(0.0, |term| term.1);
        problem.add_constraint(terms, coefficient * unit.powi(powers[0] + powers[1]));
    }
    problem.maximise([(gamma, 1.0)]);
    problem
}

#[test]
fn theta_of_odd_cycles() {
    for n in [5, 7, 31, 71] {
        let cosine = (PI / n as f64).cos();
        assert_optimum(&theta_of_cycle(n).0, n as f64 * cosine / (1.0 + cosine));
    }
}

#[test]
fn max_cut_bound_of_a_long_odd_cycle() {
    let n = 75;
    let mut problem = Problem::new();
    let x = problem.add_psd_block(n);
    for i in 0..n {
        problem.add_constraint([(x.entry(i, i), 1.0)], 1.0);
    }
    problem.minimise((0..n).map(|i| (x.entry(i, (i + 1) % n), 1.0)));
    assert_optimum(&problem, -(n as f64) * (PI / n as f64).cos());
}

#[test]
fn a_linear_programme_has_its_vertex_and_prices() {
    let mut problem = Problem::new();
    let [a, b, s, t] = [(); 4].map(|()| problem.add_nonnegative());
    let first = problem.add_constraint([(a, 1.0), (b, 2.0), (s, 1.0)], 4.0);
    let second = problem.add_constraint([(a, 3.0), (b, 1.0), (t, 1.0)], 6.0);
    problem.maximise([(a, 1.0), (b, 1.0)]);
    let solution = assert_optimum(&problem, 2.8);
    let found = [solution.value(a), solution.value(b), solution.dual(first), solution.dual(second)];
    assert_abs_diff_eq!(found[..], [1.6, 1.2, 0.4, 0.2], epsilon = 1e-6);
    assert_abs_diff_eq!(solution.slack(s), 0.4, epsilon = 1e-6);
}

#[test]
fn the_six_hump_camel_has_one_minimum_in_any_units() {
    let camel = [
        ([2, 0], 4.0),
        ([4, 0], -2.1),
        ([6, 0], 1.0 / 3.0),
        ([1, 1], 1.0),
        ([0, 2], -4.0),
        ([0, 4], 4.0),
    ];
    for unit in [0.01, 0.1, 0.5, 1.0, 3.0, 10.0, 100.0] {
        assert_optimum(&lower_bound(&camel, 3, unit), -1.031_628_453_489_877);
    }
}

/// The slack is graded, so Cholesky can tell where eigenvalues could not.
fn assert_slack_is_definite(solution: &Solution, block: PsdBlock) {
    let slack = solution.slack_matrix(block);
    let matrix = faer::Mat::from_fn(block.size(), block.size(), |i, j| slack[[i, j]]);
    assert!(matrix.llt(faer::Side::Lower).is_ok(), "{slack:e}");
}

/// Each spare degree multiplies the multipliers hugely. They are valid, or visibly overflow.
fn assert_multipliers_extend(problem: &Problem, solution: &Solution, spare_degrees: i32) {
    if problem.constraints().any(|row| solution.dual(row).is_infinite()) {
        assert!(spare_degrees > 2);
    } else {
        problem.psd_blocks().for_each(|gram| assert_slack_is_definite(solution, gram));
    }
}

#[test]
fn motzkins_polynomial_is_no_sum_of_squares_of_any_degree() {
    let motzkin = [([4, 2], 1.0), ([2, 4], 1.0), ([2, 2], -3.0), ([0, 0], 1.0)];
    for degree in 3..=10 {
        for unit in [0.1, 1.0, 10.0] {
            let problem = lower_bound(&motzkin, degree, unit);
            let solution = solve(&problem);
            assert_eq!(solution.status, Status::PrimalInfeasible);
            assert_multipliers_extend(&problem, &solution, degree - 3);
        }
    }
}

#[test]
fn needless_monomials_change_nothing() {
    let rosenbrock =
        [([0, 2], 100.0), ([2, 1], -200.0), ([4, 0], 100.0), ([2, 0], 1.0), ([1, 0], -2.0)];
    for degree in 2..=8 {
        let problem = lower_bound(&rosenbrock, degree, 1.0);
        let solution = assert_optimum(&problem, -1.0);
        assert_multipliers_extend(&problem, &solution, degree - 2);
    }
    assert_eq!(solve(&lower_bound(&[([3, 0], 1.0)], 3, 1.0)).status, Status::PrimalInfeasible);
}

#[test]
fn entries_forced_to_zero_still_get_valid_multipliers() {
    let mut problem = Problem::new();
    let (x, s) = (problem.add_psd_block(3), problem.add_nonnegative());
    let [a, b, c] = [0, 1, 2].map(|i| x.entry(i, i));
    let rows = [
        problem.add_constraint([(a, -1.0), (s, -2.0)], 0.0),
        problem.add_constraint([(b, 1.0), (x.entry(0, 2), 2.0)], 0.0),
        problem.add_constraint([(c, 1.0), (x.entry(1, 2), 2.0)], 3.0),
    ];
    problem.minimise([(c, 1.0), (s, -5.0), (x.entry(0, 1), 4.0)]);
    let solution = assert_optimum(&problem, 3.0);
    assert_eq!([a, b, s].map(|zero| solution.value(zero)), [0.0; 3]);

    let [u, v, w] = rows.map(|row| solution.dual(row));
    let slack = ndarray::array![[u, 2.0, -v], [2.0, -v, -w], [-v, -w, 1.0 - w]];
    for (found, expected) in solution.slack_matrix(x).iter().zip(&slack) {
        assert_relative_eq!(found, expected, epsilon = 1e-8, max_relative = 1e-12);
    }
    assert_slack_is_definite(&solution, x);
    assert!(2.0 * u - 5.0 >= 0.0 && solution.slack(s) == 2.0 * u - 5.0);
}

#[test]
fn a_huge_optimum_is_not_taken_for_infeasibility() {
    for small in [1e-6, 1e-9, 1e-12, 1e-30] {
        let mut problem = Problem::new();
        let x = problem.add_psd_block(2);
        problem.add_constraint([(x.entry(0, 1), 1.0)], 1.0);
        problem.add_constraint([(x.entry(1, 1), 1.0)], small);
        problem.minimise([(x.entry(0, 0), 1.0)]);
        assert_optimum(&problem, small.recip());
    }
}

#[test]
fn a_duality_gap_never_gives_a_wrong_optimum() {
    // The primal optimum is 1 and the dual optimum 0. Turning the axes hides the cause.
    for (sine, cosine) in [0.0_f64, 0.3, 1.0].map(f64::sin_cos) {
        let mut problem = Problem::new();
        let x = problem.add_psd_block(3);
        let axes = [[cosine, sine, 0.0], [-sine, cosine, 0.0], [0.0, 0.0, 1.0]];
        let entry = |p: usize, q: usize| {
            (0..9).map(move |k| (x.entry(k / 3, k % 3), axes[p][k / 3] * axes[q][k % 3]))
        };
        problem.add_constraint(entry(0, 0), 0.0);
        problem.add_constraint(entry(0, 2).chain(entry(2, 0)).chain(entry(1, 1)), 1.0);
        problem.minimise(entry(1, 1));
        let Solution { status, objective, .. } = solve(&problem);
        assert!(status != Status::Optimal || (objective - 1.0).abs() < 1e-6, "{objective}");
    }
}

#[test]
fn problems_without_constraints_or_cones() {
    let mut problem = Problem::new();
    assert_optimum(&problem, 0.0);
    let empty = problem.add_psd_block(0);
    let x = problem.add_psd_block(2);
    problem.minimise([(x.entry(0, 0), 1.0), (x.entry(1, 1), 2.0)]);
    assert!(assert_optimum(&problem, 0.0).matrix(empty).is_empty());
    problem.minimise([(x.entry(0, 1), 1.0)]);
    assert_eq!(solve(&problem).status, Status::DualInfeasible);

    let mut problem = Problem::new();
    let [a, b, unused] = [(); 3].map(|()| problem.add_free());
    problem.add_constraint([(a, 1.0), (b, 1.0)], 3.0);
    problem.add_constraint([(a, 1.0), (b, -1.0)], 5.0);
    problem.minimise([(b, 2.0)]);
    assert_abs_diff_eq!(assert_optimum(&problem, -2.0).value(a), 4.0, epsilon = 1e-12);
    problem.maximise([(unused, -4.0)]);
    let ray = solve(&problem);
    assert_eq!((ray.status, ray.objective), (Status::DualInfeasible, f64::INFINITY));
    assert_eq!(ray.value(unused), -0.25);
}

#[test]
fn empty_and_dependent_rows_are_solved_or_refuted() {
    let with_extra_row = |weight: f64, right_side: f64| {
        let (mut problem, x) = theta_of_cycle(5);
        let trace = (0..5).map(|i| (x.entry(i, i), weight));
        problem.add_constraint(trace.chain([(x.entry(0, 1), 7.0 * weight)]), right_side);
        problem
    };
    assert_optimum(&with_extra_row(0.0, 0.0), 5.0_f64.sqrt());
    assert_optimum(&with_extra_row(0.3, 0.1 + 0.2), 5.0_f64.sqrt());
    for contradiction in [with_extra_row(0.0, -1.0), with_extra_row(0.3, 0.31)] {
        let solution = solve(&contradiction);
        assert_eq!((solution.status, solution.iterations), (Status::PrimalInfeasible, 0));
    }
}

#[test]
fn limits_stop_the_iteration_and_say_so() {
    let (problem, _) = theta_of_cycle(9);
    let short = problem.solve(&Settings { iteration_limit: 2, ..Settings::default() }).unwrap();
    assert_eq!(
        (short.status, short.stop, short.iterations),
        (Status::Failed, Stop::IterationLimit, 2)
    );
    assert!(short.residuals.worst() > 1e-4);

    let time_limit = Some(Duration::ZERO);
    let rushed = problem.solve(&Settings { time_limit, ..Settings::default() }).unwrap();
    assert_eq!((rushed.status, rushed.stop), (Status::Failed, Stop::TimeLimit));

    let iteration_limit = solve(&problem).iterations - 1;
    let nearly = problem.solve(&Settings { iteration_limit, ..Settings::default() }).unwrap();
    assert_eq!(nearly.status, Status::Inaccurate);
    let loose = problem.solve(&Settings { tolerance: 1e-3, ..Settings::default() }).unwrap();
    assert!(loose.status == Status::Optimal && loose.iterations < iteration_limit);
}

#[test]
fn a_problem_too_large_is_refused_before_it_is_allocated() {
    for size in [1_000_000, usize::MAX] {
        let mut problem = Problem::new();
        problem.add_psd_block(size);
        assert!(matches!(problem.solve(&Settings::default()), Err(Error::TooLarge { .. })));
    }
    let tight = Settings { memory_limit: 1 << 20, ..Settings::default() };
    assert!(theta_of_cycle(9).0.solve(&tight).is_ok());
    let error = theta_of_cycle(200).0.solve(&tight).unwrap_err();
    assert!(error.to_string().ends_with("the limit is 1 MiB"), "{error}");
}

#[test]
fn bad_input_is_an_error_that_names_its_place() {
    let refusal = |spoil: fn(&mut Problem, PsdBlock)| {
        let (mut problem, x) = theta_of_cycle(5);
        spoil(&mut problem, x);
        problem.solve(&Settings::default()).unwrap_err()
    };
    assert_eq!(
        refusal(|problem, _| _ = problem.add_constraint([], f64::INFINITY)),
        Error::NotFinite { place: Place::Constraint(6), value: f64::INFINITY }
    );
    assert_eq!(
        refusal(|problem, x| problem.minimise([(x.entry(0, 0), f64::NAN)])).to_string(),
        "the objective holds NaN, which is not a finite number"
    );
    assert_eq!(
        refusal(|problem, x| _ = problem.add_constraint([(x.entry(2, 5), 1.0)], 0.0)).to_string(),
        "constraint 6 uses entry (5, 2) of block 0, which the problem does not have"
    );
    let foreign = refusal(|problem, _| problem.minimise([(Problem::new().add_free(), 1.0)]));
    assert!(matches!(foreign, Error::UnknownVariable { place: Place::Objective, .. }));
    assert!(solve(&Problem::new()).value(Problem::new().add_free()).is_nan());

    let default = Settings::default;
    for settings in [
        Settings { tolerance: f64::NAN, ..default() },
        Settings { iteration_limit: 0, ..default() },
    ] {
        assert!(matches!(Problem::new().solve(&settings), Err(Error::Setting { .. })));
    }
}
