//! Bisimulation functions and the published procedure, against closed forms and published values.

use std::f64::consts::E;

use approx::assert_relative_eq;
use bisim::Question;
use bisim::dynes::{self, Domain, Fit, Options};
use bisim::function::{self, Error, Inputs, PolynomialSystem, Proof, Search, Starts};
use bisim::poly::Polynomial;
use ctrnn_core::{Activation, Network, Simulation};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn without_timeout() -> Search {
    Search { budget: std::time::Duration::MAX, ..Search::default() }
}

/// The outputs differ by k·x(0)·t·e^(−t), which peaks at k/e.
fn linear_example(k: f64) -> (PolynomialSystem, PolynomialSystem) {
    let [y, x] = &Polynomial::variables();
    (PolynomialSystem::new([k * x - y, -x]).output([y]), PolynomialSystem::new([-y]))
}

#[track_caller]
fn assert_bounds(a: &PolynomialSystem, b: &PolynomialSystem, search: &Search, truth: f64) {
    let found = function::find(a, b, search).unwrap();
    let ratio = found.delta() / truth;
    println!(
        "{truth:.4}: ratio {ratio:.4} at degree {}, floor {:.4}",
        found.degree(),
        found.floor()
    );
    assert!((1.0..=1.01).contains(&ratio), "{} for {truth}", found.delta());
}

#[test]
fn the_linear_example_is_within_a_hundredth_of_the_truth() {
    for k in (1..=10).map(f64::from) {
        let (a, b) = linear_example(k);
        assert_bounds(&a, &b, &without_timeout(), k / E);
    }
}

#[test]
fn units_of_state_and_time_do_not_matter() {
    let [y, x] = &Polynomial::variables();
    let a = PolynomialSystem::new([(1e-4 * x - y) * 500.0, -500.0 * x]).output([y]);
    let b = PolynomialSystem::new([-500.0 * y]).start([-0.01..=0.01]);
    assert_bounds(&a.start([-0.01..=0.01, -100.0..=100.0]), &b, &without_timeout(), 0.01 / E);
}

#[test]
fn inputs_are_matched_or_independent() {
    let [x, u] = &Polynomial::variables();
    let system = |range| PolynomialSystem::new([u - x]).start([0.0..=0.0]).inputs([range]);
    let (a, b) = (system(-1.0..=1.0), system(-1.5..=1.5));
    assert_bounds(&a, &b, &without_timeout(), 0.5);
    assert_bounds(&a, &b, &Search { inputs: Inputs::Independent, ..without_timeout() }, 2.5);
    assert_bounds(&a, &PolynomialSystem::new([-x]).start([0.0..=0.0]), &without_timeout(), 1.0);
}

#[test]
fn starts_are_matched_independent_or_answered() {
    let [x, y] = &Polynomial::variables();
    let system = |range| PolynomialSystem::new([-x]).start([range]);
    let (a, b) = (system(0.0..=1.0), system(0.0..=3.0));
    let with = |starts| Search { starts, ..without_timeout() };
    assert_bounds(&a, &b, &with(Starts::Independent), 3.0);
    assert_bounds(&a, &b, &with(Starts::Answered), 2.0);
    assert_bounds(
        &PolynomialSystem::new([-x, -y]).output([x + y]),
        &system(-1.0..=1.0),
        &with(Starts::Answered),
        1.0,
    );
    assert!(function::find(&a, &a, &with(Starts::Matched)).unwrap().delta() < 1e-6);
}

#[test]
fn the_function_bounds_the_distance_and_never_rises() {
    let x = &Polynomial::variable(0);
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..3 {
        let [a, b] = [(); 2].map(|()| {
            let [drive, leak] = [-0.5..0.5, 0.5..1.5].map(|range| random.random_range(range));
            PolynomialSystem::new([drive - leak * x - x.pow(3)])
        });
        let found = function::find(&a, &b, &Search { max_degree: 8, ..without_timeout() }).unwrap();
        assert!(found.delta() < 1.1 * found.simulated().unwrap());
        for start in [-1.0, random.random_range(-1.0..1.0), 1.0] {
            let simulation = Simulation::new(8.0).every(0.05).tolerance(1e-11).state([start]);
            let [a, b] = [&a, &b].map(|system| simulation.trajectory(system).unwrap().states);
            let mut before = found.delta();
            for (&a, &b) in a.iter().zip(&b) {
                let value = found.evaluate(&[a], &[b]);
                assert!((a - b).abs() <= value + 1e-9 && value <= before + 1e-9);
                before = value;
            }
        }
        let expanded = found.polynomial().evaluate(&[1.0, 1.0]).sqrt().max(found.floor());
        assert_relative_eq!(found.evaluate(&[1.0], &[1.0]), expanded, max_relative = 1e-4);
        assert_eq!(found.evaluate(&[100.0], &[0.0]), f64::INFINITY);
    }
}

#[test]
fn oscillators_that_drift_apart_slowly_get_their_diameter() {
    // Both settle on the unit circle, and are half a turn apart long after any trial run has ended.
    let [x, y] = &Polynomial::variables();
    let pull = &(1.0 - x * x - y * y);
    let [a, b] = [1.0, 1.001].map(|turn| {
        PolynomialSystem::new([pull * x - turn * y, pull * y + turn * x]).start([-0.7..=0.7])
    });
    let found = function::find(&a, &b, &Search { max_degree: 2, ..without_timeout() }).unwrap();
    assert!(found.simulated().unwrap() < 0.1);
    assert!((2.0..2.02).contains(&found.delta()), "{}", found.delta());

    let mut half = found.proof().clone();
    half.confinement.truncate(1);
    assert!(function::check(&a, &b, &without_timeout(), &half).is_err());
}

#[test]
fn a_stored_proof_is_true_of_whatever_it_is_checked_against() {
    let ((a, b), search) = (linear_example(2.0), Search { max_degree: 4, ..without_timeout() });
    let found = function::find(&a, &b, &search).unwrap();
    let mut proof: Proof =
        serde_json::from_str(&serde_json::to_string(found.proof()).unwrap()).unwrap();
    assert_eq!(function::check(&a, &b, &search, &proof).unwrap().delta(), found.delta());
    for k in [2.01, 2.5, 30.0] {
        let checked = function::check(&linear_example(k).0, &b, &search, &proof);
        assert!(checked.is_err() || checked.unwrap().delta() > found.delta().max(k / E));
    }
    assert!(function::check(&a.clone().start([-50.0..=50.0]), &b, &search, &proof).is_err());
    proof.distance.function = 0.5 * proof.distance.function;
    assert!(function::check(&a, &b, &search, &proof).unwrap().delta() > 2.0 / E);
}

#[test]
fn bad_and_unbounded_systems_are_refused() {
    let [x, y] = &Polynomial::variables();
    let (b, search) = (PolynomialSystem::new([-x]), Search { max_degree: 4, ..without_timeout() });
    let refusal = |a: PolynomialSystem| function::find(&a, &b, &search).unwrap_err();
    let message = refusal(PolynomialSystem::new([y])).to_string();
    assert_eq!(message, "in system A, derivative 0 has a variable that is no state or input");
    assert!(matches!(refusal(PolynomialSystem::new([x * f64::NAN])), Error::Polynomial { .. }));
    assert!(matches!(refusal(PolynomialSystem::new([x, y])), Error::Outputs(2, 1)));
    assert!(matches!(refusal(b.clone().start([1.0..=0.0])), Error::Ranges { system: 'A', .. }));
    assert!(matches!(refusal(PolynomialSystem::new([-x.pow(99)])), Error::TooLarge { .. }));
    assert!(matches!(refusal(PolynomialSystem::new([x.pow(3)])), Error::Simulation(_)));
    assert!(matches!(refusal(PolynomialSystem::new([1e-9])), Error::Unconfined));
}

#[test]
fn the_polynomial_sigmoid_is_the_published_one() {
    let fit = |degree| Fit::new(Activation::Logistic, degree, 30.0).unwrap();
    let coefficient = |degree, power| fit(degree).polynomial.coefficient(&vec![power].into());
    assert_relative_eq!(coefficient(3, 1), 0.045_459_068_4, max_relative = 1e-8);
    assert_relative_eq!(coefficient(3, 3), -3.745_245_57e-5, max_relative = 1e-8);
    assert_relative_eq!(coefficient(8, 7), -2.9154e-10, max_relative = 1e-4);
    assert_eq!(fit(8).polynomial.degree(), 7);
    for (degree, mean, variance, largest) in
        [(1, 0.1845, 0.0133, 0.386), (7, 0.0630, 0.0029, 0.218)]
    {
        assert_relative_eq!(fit(degree).mean_error, mean, epsilon = 2e-4);
        assert_relative_eq!(fit(degree).error_variance, variance, epsilon = 1e-4);
        assert_relative_eq!(fit(degree).largest_error, largest, epsilon = 1e-3);
    }
    assert!(matches!(Fit::new(Activation::Tanh, 3, f64::NAN), Err(Error::Setting { .. })));
}

#[test]
fn a_quadratic_function_gets_half_of_k() {
    for k in [1.0, 10.0] {
        let (a, b) = linear_example(k);
        let estimate = dynes::estimate_systems(&a, &b, Starts::Matched, 2).unwrap();
        assert_relative_eq!(estimate.delta_max.unproved_value(), k / 2.0, max_relative = 1e-4);
        assert_relative_eq!(estimate.evaluate(&[0.0, 1.0], &[0.0]), k / 2.0, max_relative = 1e-4);
        assert!(estimate.evaluate(&[0.0], &[1.0, 0.0]).is_nan());
        assert!(estimate.evaluate(&[0.0, f64::NAN], &[0.0]).is_nan());
    }
}

#[test]
fn the_published_procedure_can_fall_below_the_truth() {
    let [a, b] = [10.0, 11.0].map(|w| Network::builder([[w]]).drive([-5.0]).build().unwrap());
    let question = Question::new(-1.0..=1.0).independent();
    assert_eq!(dynes::state_bound(&b, &question).unwrap(), 16.0);
    let printed = Options {
        sigmoid_degree: 8,
        interval: Some(30.0),
        domain: Some(Domain::Everywhere),
        ..Options::default()
    };
    // The networks really get 10.90 apart.
    let estimate = dynes::estimate(&a, &b, &question, &printed).unwrap();
    assert_relative_eq!(estimate.delta_max.unproved_value(), 10.08, epsilon = 0.02);
    assert_eq!(format!("{:.1}", estimate.delta_max), "10.1 (not proved)");

    // Table 3's first case has no solution as printed, and one within the state bound.
    let [a, b] = [-15.0, -16.0].map(|w| Network::new([[w]]).unwrap());
    let question = Question::new(-1.0..=1.0);
    assert!(matches!(dynes::estimate(&a, &b, &question, &printed), Err(Error::NotFound(2))));
    let estimate =
        dynes::estimate(&a, &b, &question, &Options { domain: None, ..printed }).unwrap();
    assert_eq!(estimate.domain, Domain::StateBound);
    let fit = &estimate.fits.unwrap()[0];
    let end = |network| {
        Simulation::new(30.0).run(&dynes::polynomial_system(network, fit)).unwrap().state[0]
    };
    assert!((end(&a) - end(&b)).abs() < estimate.delta_max.unproved_value());
}

#[test]
fn the_published_procedure_refuses_what_its_budget_cannot_hold() {
    let network = Network::new([[0.1; 13]; 13]).unwrap();
    let refusal =
        dynes::estimate(&network, &network, &Question::new(-1.0..=1.0), &Options::default());
    assert!(matches!(refusal, Err(Error::TooLarge { variables: 26, degree: 4 })));
}

#[test]
fn systems_without_states_are_bounded() {
    let constant = |value: f64| PolynomialSystem::new([0.0; 0]).output([value]);
    let decay = PolynomialSystem::new([-Polynomial::variable(0)]);
    for (a, b, truth) in [(&constant(1.0), &constant(3.0), 2.0), (&constant(1.0), &decay, 2.0)] {
        let search = without_timeout();
        let delta = function::find(a, b, &search).unwrap().delta();
        assert!((truth..1.05 * truth).contains(&delta), "{delta}");
    }
}

#[test]
fn the_published_procedure_takes_inputs() {
    // With no weights the difference obeys ė = 1 − e, whatever the fit and the input.
    let network =
        |v, drive| Network::builder([[0.0]]).input_weights([[v]]).drive([drive]).build().unwrap();
    let (a, b) = (network(1.0, 0.0), network(1.0, 1.0));
    let question = Question::new(-1.0..=1.0).inputs([-2.0..=2.0]);
    assert_eq!(dynes::state_bound(&b, &question).unwrap(), 3.0);
    let estimate = dynes::estimate(&a, &b, &question, &Options::default()).unwrap();
    // The least quadratic above e² that falls towards e = 1 is 2·(e − 1)² + 2.
    assert_relative_eq!(estimate.delta_max.unproved_value(), 2.0, max_relative = 1e-3);
}
