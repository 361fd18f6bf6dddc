//! A coefficient that the conditions force to 0 comes back as exactly 0.

use bisim::poly::{Monomial, Polynomial};
use bisim::sdp::{Settings, Status};
use bisim::sos::{Expression, Program};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Bisects for the largest level at which multiplier·(function − level) + remainder is a sum of
/// squares, and returns that level and its multiplier.
fn maximise_level(
    function: &Polynomial,
    remainder: &Polynomial,
    degree: u32,
    mut upper: f64,
) -> (f64, Polynomial) {
    let (mut lower, mut multiplier) = (0.0, None);
    for _ in 0..14 {
        let level = (lower + upper) / 2.0;
        let mut program = Program::new();
        let (unknown, _) = program.nonnegative_polynomial(&[0, 1], degree, &[]);
        program.nonnegative(unknown.clone() * (function.clone() - level) + remainder.clone());
        let solution = program.solve(&Settings::default()).unwrap();
        if solution.status == Status::Optimal {
            (lower, multiplier) = (level, Some(solution.value(&unknown)));
        } else {
            upper = level;
        }
    }
    (lower, multiplier.expect("no level in the bisection was feasible"))
}

/// The region of attraction of the time-reversed Van der Pol system is the inside of its cycle.
#[test]
fn twelve_rounds_of_alternation_grow_a_region_of_attraction() {
    let [x, y] = &Polynomial::variables();
    let field = [-1.0 * y, x + (x * x - 1.0) * y];
    let (squared_norm, shape) = (x * x + y * y, 1.5 * x * x - x * y + y * y);
    let (mut function, mut sizes) = (shape.clone(), Vec::new());
    for round in 0..12 {
        let decrease = -1.0 * function.derivative_along(&field) - 1e-6 * squared_norm.clone();
        let (level, multiplier) = maximise_level(&function, &decrease, 4, 4.0);
        let (_, shape_multiplier) = maximise_level(&shape, &(1.0 - function / level), 2, 8.0);
        assert!(multiplier.terms().all(|term| term.0.degree() >= 2), "{multiplier}");

        let mut program = Program::new();
        let size = program.scalar();
        let monomials = Monomial::up_to(&[0, 1], 4).into_iter().filter(|m| m.degree() >= 2);
        let lyapunov = program.combination(monomials);
        program.nonnegative(lyapunov.clone() - 1e-6 * squared_norm.clone());
        let derivative = lyapunov.derivative_along(&field) + 1e-7 * squared_norm.clone();
        program.nonnegative((lyapunov.clone() - 1.0) * multiplier - derivative);
        program.nonnegative((shape.clone() - &size) * shape_multiplier - lyapunov.clone() + 1.0);
        let solution = program.maximise(&size, &Settings::default()).unwrap();
        assert_eq!(solution.status, Status::Optimal, "round {round}");
        function = solution.value(&lyapunov);
        sizes.push(solution.objective);
    }

    // No level set of `shape` within the region can cross the cycle, which forward time attracts to.
    let mut state = [2.0_f64, 0.0];
    let on_cycle = (0..400_000).map(|_| {
        let slope = field.each_ref().map(|component| component.evaluate(&state));
        state = [state[0] - 1e-4 * slope[0], state[1] - 1e-4 * slope[1]];
        shape.evaluate(&state)
    });
    let upper_bound = on_cycle.skip(300_000).fold(f64::INFINITY, f64::min);
    assert!(sizes.windows(2).all(|pair| pair[1] > pair[0] - 1e-3), "{sizes:?}");
    assert!(sizes[0] < sizes[11] && sizes[11] < upper_bound, "{sizes:?}, {upper_bound}");
}

#[test]
fn multipliers_that_must_vanish_at_the_origin_do_so_exactly() {
    let [x, y] = &Polynomial::variables();
    for seed in 0..24 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let order = random.random_range(1..=2);
        let set = if random.random() { vec![9.0 - x * x - y * y] } else { Vec::new() };
        let mut program = Program::new();
        // The remainder vanishes to this order at the origin, where each other term is at most 0.
        let mut total: Expression =
            (x * x + random.random_range(0.5..2.0) * y * y).pow(order).into();
        let mut multipliers = Vec::new();
        for _ in 0..random.random_range(1..=3) {
            let (multiplier, _) = program.nonnegative_polynomial(&[0, 1], 2 * order, &set);
            let factor = x * x + y * y + 0.3 * x - random.random_range(0.1..3.0);
            total = multiplier.clone() * factor + &total;
            multipliers.push(multiplier);
        }
        program.nonnegative_on(total, &set);
        let solution = program.solve(&Settings::default()).unwrap();
        assert_eq!(solution.status, Status::Optimal, "seed {seed}");
        for multiplier in multipliers.iter().map(|multiplier| solution.value(multiplier)) {
            let is_exact = multiplier.terms().all(|term| term.0.degree() == 2 * order);
            assert!(is_exact, "seed {seed}: {multiplier}");
        }
    }
}

#[test]
fn coefficients_that_several_equations_force_to_zero_are_exactly_zero() {
    let [x, y] = &Polynomial::variables();
    for seed in 0..8 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let [a, b, c, d] = [(); 4].map(|()| random.random_range(0.3..2.0));
        let field = [-a * x + b * y - x.pow(3), -c * x - d * y - y.pow(3)];
        // −V̇ has no constant term, so its linear terms vanish, and with them those of V.
        let mut program = Program::new();
        let lyapunov = program.polynomial(&[0, 1], 2);
        program.nonnegative(-lyapunov.derivative_along(&field) - x * x - y * y);
        let solution = program.solve(&Settings::default()).unwrap();
        assert_eq!(solution.status, Status::Optimal, "seed {seed}");
        let lyapunov = solution.value(&lyapunov);
        assert!(lyapunov.terms().all(|term| term.0.degree() != 1), "seed {seed}: {lyapunov}");
    }
}
