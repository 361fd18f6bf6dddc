//! The reductions, matrix inequalities and proofs of the SOS layer, against closed forms.

use approx::assert_abs_diff_eq;
use bisim::poly::{Monomial, Polynomial};
use bisim::sdp::{Settings, Status};
use bisim::sos::{
    Axis, Certificate, Condition, Error, Expression, Multipliers, Part, Program, Solution, Squares,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn least(p: &Polynomial, set: &[Polynomial]) -> (Program, Condition, Solution) {
    let mut program = Program::new();
    let bound = program.scalar();
    let condition = program.nonnegative_on(p - &bound, set);
    let solution = program.maximise(&bound, &Settings::default()).unwrap();
    (program, condition, solution)
}

#[track_caller]
fn assert_proves(p: &Polynomial, set: &[Polynomial], minimum: f64) {
    let (program, _, solution) = least(p, set);
    assert_eq!(solution.status, Status::Optimal);
    let proved = program.prove(&solution).unwrap().objective();
    assert!(proved <= minimum && minimum - proved < 1e-5, "{proved} for {minimum}");
}

#[test]
fn bases_are_cut_to_the_newton_polytope() {
    // Of the 39,711 monomials up to degree 60, only the 21 powers of xyz can occur.
    let [x, y, z] = &Polynomial::variables();
    let t = x * y * z;
    let (_, condition, solution) = least(&(t.pow(40) - 40.0 * &t), &[]);
    assert_eq!(solution.gram_sizes(&condition), [21]);
    assert_abs_diff_eq!(solution.objective, -39.0, epsilon = 1e-5);

    // The half polytope of 1, x⁴y² and x²y⁴ holds 1, xy, x²y and xy², each in a class of its own.
    let (_, condition, solution) =
        least(&(x.pow(4) * y * y + x * x * y.pow(4) + x * x * y * y), &[]);
    assert_eq!(solution.gram_sizes(&condition), [1, 1, 1, 1]);
}

#[test]
fn symmetry_splits_the_blocks_and_keeps_the_optimum() {
    let [x, y] = &Polynomial::variables();
    let p = x.pow(4) + y.pow(4) - 4.0 * x * y;
    let (_, condition, solution) = least(&p, &[]);
    assert_eq!(solution.gram_sizes(&condition), [4, 2]);
    assert_abs_diff_eq!(solution.objective, -2.0, epsilon = 1e-6);

    // An objective or an equation on an odd coefficient breaks the symmetry.
    let mut program = Program::new();
    let (slope, copy) = (program.scalar(), program.scalar());
    program.nonnegative(x * x + &slope * x + 1.0);
    let settings = &Settings::default();
    assert_abs_diff_eq!(program.maximise(&slope, settings).unwrap().objective, 2.0, epsilon = 1e-6);
    program.zero(&copy - 3.0 * &slope);
    assert_abs_diff_eq!(program.maximise(&copy, settings).unwrap().objective, 6.0, epsilon = 1e-6);
}

#[test]
fn minima_are_proved_on_every_kind_of_set() {
    let [x, y] = &Polynomial::variables();
    assert_proves(&(x.pow(4) + y.pow(4) - 4.0 * x * y), &[], -2.0);
    assert_proves(&(x.pow(3) - 3.0 * x + x.pow(4) - 4.0 * x), std::slice::from_ref(x), -5.0);
    assert_proves(&(x + y), &[2.0 - x * x - y * y], -2.0);
    assert_proves(&(x * x + y * y - 2.0 * x - 2.0 * y), &[x.clone(), y.clone(), 1.0 - x - y], -1.5);
    assert_proves(&(x * y), &[2.0 - x.pow(4) - y.pow(4)], -1.0);
    let far = x - 1000.0;
    assert_proves(&(far.pow(4) - 2.0 * &far * &far), &[x.within(998.0..=1002.0)], -1.0);
    for unit in [2f64.powi(-20), 2f64.powi(20)] {
        assert_proves(&((x / unit).pow(4) - 2.0 * (x / unit).pow(2)), &[], -1.0);
    }
}

#[test]
fn multipliers_come_back_in_the_stated_variables() {
    let x = &Polynomial::variable(0);
    let (p, g) = (x.pow(3), 1000.0 * x.within(20.0..=24.0));
    let (_, condition, solution) = least(&p, std::slice::from_ref(&g));
    let why = solution.multipliers(&condition);
    let rest = p - why.alone.polynomial() - why.of_set[0].polynomial() * g;
    for x in [20.0, 21.5, 24.0] {
        assert_abs_diff_eq!(rest.evaluate(&[x]), 8000.0, epsilon = 1e-2);
    }
}

#[test]
fn what_is_false_by_a_hair_is_never_proved() {
    let x = &Polynomial::variable(0);
    for set in [vec![], vec![x.within(-2.0..=2.0)]] {
        let mut program = Program::new();
        program.nonnegative_on((x - 1.0).pow(2) - 1e-12, &set);
        let solution = program.solve(&Settings::default()).unwrap();
        assert!(program.prove(&solution).is_err());
    }
}

#[test]
fn a_lyapunov_function_is_proved_with_its_equations() {
    let [x, y] = &Polynomial::variables();
    let mut program = Program::new();
    let v = program.polynomial(&[0, 1], 2);
    program.zero(Polynomial::constant(v.evaluate(&[0.0, 0.0])));
    for copies in [1.0, 2.0] {
        program.zero(copies * (Polynomial::constant(v.evaluate(&[1.0, 1.0])) - 7.0));
    }
    program.nonnegative(&v - x * x - y * y);
    program.nonnegative_on(-v.derivative_along(&[y - x, x.pow(3) - y]), &[0.25 - x * x - y * y]);
    let proved = program.prove(&program.solve(&Settings::default()).unwrap()).unwrap();
    assert_eq!(proved.value(&v).evaluate(&[0.0, 0.0]), 0.0);
    assert_abs_diff_eq!(proved.value(&v).evaluate(&[1.0, 1.0]), 7.0, epsilon = 1e-12);
}

#[test]
fn matrix_inequalities_bound_eigenvalues() {
    // The eigenvalues of [[x, 1], [1, −x]] are ±√(1 + x²).
    let (x, mut program) = (&Polynomial::variable(0), Program::new());
    let (t, one, set) = (program.scalar(), Expression::from(1.0), [x.within(-2.0..=2.0)]);
    let matrix = [[&t + x, one.clone()], [one, &t - x]];
    let condition = program.semidefinite_on(matrix.clone(), &set);
    let proved = program.prove(&program.minimise(&t, &Settings::default()).unwrap()).unwrap();
    assert!((0.0..1e-5).contains(&(proved.objective() - 5f64.sqrt())));
    let rows = matrix.map(|row| row.map(|entry| proved.value(&entry)).to_vec());
    assert_eq!(proved.certificate(&condition).eigenvalue_bound(&rows, &set), Ok(0.0));

    let mut program = Program::new();
    let p = program.symmetric_matrix(2);
    program.semidefinite(p.clone());
    program.zero(&p[1][0] - 3.0);
    let solution = program.minimise(&(&p[0][0] + &p[1][1]), &Settings::default()).unwrap();
    assert_abs_diff_eq!(solution.number(&p[0][0]), 3.0, epsilon = 1e-5);
    program.semidefinite([[1.0, 2.0]]);
    let refusal = Error::NotSquare { part: Part::Inequality(1), row: 0, rows: 1 };
    assert_eq!(program.solve(&Settings::default()).unwrap_err(), refusal);
}

#[test]
fn foreign_unknowns_and_huge_degrees_are_refused() {
    let [x, y] = &Polynomial::variables();
    let (foreign, settings) = (Program::new().scalar(), &Settings::default());
    let refusal = Program::new().minimise(&foreign, settings).unwrap_err();
    assert_eq!(refusal, Error::ForeignUnknown(Part::Objective));
    for set in [vec![], vec![1.0 - x * x]] {
        let mut program = Program::new();
        program.nonnegative_on(x.pow(4_000_000_000) + y.pow(4_000_000_000) + 1.0, &set);
        assert!(matches!(program.solve(settings), Err(Error::TooLarge { .. })));
    }
}

fn cubic() -> impl Strategy<Value = Polynomial> {
    let coefficient = prop_oneof![Just(0.0), -2.0..2.0];
    prop::collection::vec(coefficient, 10)
        .prop_map(|c| Monomial::up_to(&[0, 1], 3).into_iter().zip(c).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// In two variables, a quartic that is not negative is a sum of squares, so the bound is exact.
    #[test]
    fn proved_bounds_are_tight_and_stay_true_of_other_polynomials(p in cubic(), other in cubic(), is_bounded: bool) {
        let [x, y] = &Polynomial::variables();
        let set = if is_bounded { vec![25.0 - x * x - y * y] } else { vec![] };
        let p = p + 2.0 * (x.pow(4) + y.pow(4));
        let on_grid = |p: &Polynomial| {
            let at = |k: i32| p.evaluate(&[k / 121, k % 121].map(|i| f64::from(i - 60) / 25.0));
            (0..121 * 121).map(at).fold(f64::INFINITY, f64::min)
        };
        let (program, condition, solution) = least(&p, &set);
        let proved = program.prove(&solution).unwrap();
        prop_assert!((0.0..0.02).contains(&(on_grid(&p) - proved.objective())));

        let text = serde_json::to_string(&proved.certificate(&condition)).unwrap();
        let certificate: Certificate = serde_json::from_str(&text).unwrap();
        prop_assert!(certificate.lower_bound(&p, &set).unwrap() >= proved.objective() - 1e-12);
        let changed = p + 0.1 * other;
        prop_assert!(certificate.lower_bound(&changed, &set).unwrap() <= on_grid(&changed));
    }
}

#[test]
fn a_variable_within_a_range_keeps_both_ends() {
    let x = &Polynomial::variable(0);
    for (lo, hi) in [(1000.0001, 1000.0002), (-1000.0002, -1000.0001), (0.1, 0.3), (0.7, 0.7)] {
        let g = x.within(lo..=hi);
        let [constant, slope] = [Monomial::ONE, Monomial::variable(0)].map(|m| g.coefficient(&m));
        for end in [lo, hi] {
            // The subtraction's error is recovered, and the product is not rounded before the sum.
            let gap: f64 = slope - end;
            let lost = (slope - gap) - end;
            let value = gap.mul_add(end, constant) + lost * end;
            assert!(value >= 0.0, "{g} is {value} at {end}");
        }
    }
}

#[test]
fn an_exponent_that_overflows_proves_nothing() {
    // x² times the even power is cut to the odd one, which is −1 at −1.
    let x = &Polynomial::variable(0);
    let (odd, everywhere) = (x.pow(u32::MAX), [x.pow(u32::MAX - 1)]);
    let square = Squares { basis: vec![Monomial::variable(0)], roots: vec![vec![1.0]] };
    let multipliers = Multipliers { alone: Squares::default(), of_set: vec![square] };
    let bound =
        Certificate { axes: vec![Axis::IDENTITY], multipliers }.lower_bound(&odd, &everywhere);
    assert!(!bound.as_ref().is_ok_and(|&least| least > -1.0), "{bound:?}");
}

#[test]
fn a_chain_of_equations_is_solved_exactly_whatever_its_order() {
    let count = 200;
    let mut program = Program::new();
    let links: Vec<_> = (0..=count).map(|_| program.scalar()).collect();
    for link in (0..count).map(|k| k * 77 % count) {
        program.zero(&links[link + 1] - &links[link] - 0.1);
    }
    program.nonnegative(&links[0] - 1.0);
    let solution = program.minimise(&links[count], &Settings::default()).unwrap();
    let proved = program.prove(&solution).unwrap().objective();
    assert!((21.0..21.001).contains(&proved), "{proved}");
}
