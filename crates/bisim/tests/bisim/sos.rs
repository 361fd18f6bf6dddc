//! Sum-of-squares programmes whose answers are known.

use approx::assert_abs_diff_eq;
use bisim::poly::Polynomial;
use bisim::sdp::{Settings, Status};
use bisim::sos::{Error, Part, Program, Solution};

fn least_value(p: &Polynomial, set: &[Polynomial]) -> Solution {
    let mut program = Program::new();
    let bound = program.scalar();
    program.nonnegative_on(p - &bound, set);
    program.maximise(&bound, &Settings::default()).unwrap()
}

#[track_caller]
fn assert_optimum(solution: &Solution, expected: f64) {
    assert_eq!(solution.status, Status::Optimal);
    assert_abs_diff_eq!(solution.objective, expected, epsilon = 1e-6);
}

const UNITS: [f64; 5] = [0.01, 0.1, 1.0, 7.0, 100.0];

#[test]
fn the_camel_has_one_minimum_in_any_units() {
    for (unit_x, unit_y) in UNITS.into_iter().flat_map(|x| UNITS.map(|y| (x, y))) {
        let (x, y) = (&(Polynomial::variable(0) / unit_x), &(Polynomial::variable(1) / unit_y));
        let camel =
            4.0 * x * x - 2.1 * x.pow(4) + x.pow(6) / 3.0 + x * y - 4.0 * y * y + 4.0 * y.pow(4);
        let solution = least_value(&camel, &[4.0 - x * x, 4.0 - y * y]);
        assert_abs_diff_eq!(solution.objective, -1.031_628_453_5, epsilon = 1e-7);
        assert_eq!(solution.status, Status::Optimal);
        assert!(solution.sdp.residuals.worst() < 1e-7);
    }
}

#[test]
fn a_peak_bound_is_the_same_in_any_units() {
    // ẋ = −x, ẏ = x − y from (1, 0): y peaks at 1/e, and no quadratic V shows less than 1/2.
    let peak = |unit: f64, degree| {
        let [raw_x, raw_y] = &Polynomial::variables();
        let (x, y) = (&(raw_x / unit), &(raw_y / unit));
        let set = [1.0 - x * x, 1.0 - y * y];
        let mut program = Program::new();
        let v = program.polynomial(&[0, 1], degree);
        program.nonnegative_on(&v - y * y, &set);
        program.nonnegative_on(-v.derivative_along(&[-raw_x, raw_x - raw_y]), &set);
        let at_start = Polynomial::constant(v.evaluate(&[unit, 0.0]));
        program.minimise(&at_start, &Settings::default()).unwrap().objective.sqrt()
    };
    let quartic = peak(1.0, 4);
    assert!((-1f64).exp() < quartic && quartic < 0.42, "{quartic}");
    for unit in UNITS {
        assert_abs_diff_eq!(peak(unit, 2), 0.5, epsilon = 1e-4);
        assert_abs_diff_eq!(peak(unit, 4), quartic, epsilon = 1e-4);
    }
}

#[test]
fn the_multipliers_add_up_to_the_polynomial() {
    let x = &Polynomial::variable(0);
    let (p, g) = (x.pow(3) + 1.5, 1.0 - x * x);
    let mut program = Program::new();
    let condition = program.nonnegative_on(&p, std::slice::from_ref(&g));
    let why = program.solve(&Settings::default()).unwrap().multipliers(&condition);
    let residual = p - why.alone.polynomial() - why.of_set[0].polynomial() * g;
    assert!(residual.terms().all(|(_, c)| c.abs() < 1e-7), "{residual}");
}

#[test]
fn motzkin_is_no_sum_of_squares_until_it_is_multiplied() {
    for unit in UNITS {
        let [x, y] = &Polynomial::variables().map(|variable| variable / unit);
        let motzkin = x.pow(4) * y * y + x * x * y.pow(4) - 3.0 * x * x * y * y + 1.0;
        let mut program = Program::new();
        program.nonnegative(&motzkin);
        assert_ne!(program.solve(&Settings::default()).unwrap().status, Status::Optimal);
        assert_ne!(least_value(&motzkin, &[]).status, Status::Optimal);

        let mut program = Program::new();
        program.nonnegative((motzkin + 0.1) * (x * x + y * y + 1.0));
        assert_eq!(program.solve(&Settings::default()).unwrap().status, Status::Optimal);
    }
}

#[test]
fn empty_dependent_and_absent_conditions_are_handled() {
    let (x, settings) = (&Polynomial::variable(0), &Settings::default());
    assert_optimum(&Program::new().solve(settings).unwrap(), 0.0);

    let mut program = Program::new();
    let t = program.scalar();
    assert_eq!(program.minimise(&t, settings).unwrap().status, Status::DualInfeasible);

    program.nonnegative(Polynomial::<f64>::default());
    program.zero(&t - &t);
    for scale in [1.0, 1.0, 3.0] {
        program.nonnegative(scale * (x * x - 2.0 * x + &t));
    }
    assert_optimum(&program.minimise(&(&t + 5.0), settings).unwrap(), 6.0);
    program.zero(&t - 2.0);
    program.zero(2.0 * &t - 4.0);
    assert_optimum(&program.minimise(&t, settings).unwrap(), 2.0);
    program.zero(x);
    assert_eq!(program.minimise(&t, settings).unwrap().status, Status::PrimalInfeasible);
}

#[test]
fn bad_programmes_are_refused() {
    let (x, settings) = (&Polynomial::variable(0), &Settings::default());
    let mut program = Program::new();
    let t = program.scalar();
    let refusal = program.minimise(&(&t * x), settings);
    assert!(matches!(refusal, Err(Error::ObjectiveNotScalar { variable: 0 })));
    program.nonnegative(x * x * f64::NAN + &t);
    assert!(matches!(program.minimise(&t, settings), Err(Error::NotFinite(Part::Inequality(0)))));
    program.polynomial(&Vec::from_iter(0..100), 100);
    assert!(matches!(
        program.solve(settings),
        Err(Error::TooLarge { variables: 100, degree: 100 })
    ));
}

#[test]
fn a_variable_with_a_huge_index_is_refused() {
    for variable in [1 << 30, usize::MAX] {
        let mut program = Program::new();
        program.nonnegative(Polynomial::variable(variable).pow(2));
        let refusal = Error::Variable { part: Part::Inequality(0), variable };
        assert_eq!(program.solve(&Settings::default()).unwrap_err(), refusal);
    }
}

#[test]
fn a_long_recurrence_stays_as_small_as_its_unknowns() {
    // Each step turns the point by 45° and stretches it by √2.
    let mut program = Program::new();
    let start = program.scalar();
    let (mut x, mut y) = (start.clone(), program.scalar());
    for _ in 0..80 {
        (x, y) = (&x - &y, &x + &y);
    }
    program.nonnegative(3.0 - x / 2f64.powi(40));
    assert_optimum(&program.maximise(&start, &Settings::default()).unwrap(), 3.0);
}
