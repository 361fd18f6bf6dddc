//! Comparisons whose answers are known, in closed form or from an independent search.

use std::time::Duration;

use approx::assert_relative_eq;
use bisim::{Comparison, Method, Observable, Precision, Question, Stop, compare};
use ctrnn_core::{Activation, Network, NetworkBuilder, RandomNetworks};
use ndarray::{Array2, s};

/// No test depends on the clock: with this budget, no step is skipped or cut short.
fn patient(question: Question) -> Question {
    question.budget(Duration::MAX)
}

fn neuron(weight: f64) -> NetworkBuilder {
    Network::builder([[weight]])
}

fn run(a: NetworkBuilder, b: NetworkBuilder, question: Question) -> Comparison {
    compare(&a.build().unwrap(), &b.build().unwrap(), &patient(question)).unwrap()
}

#[track_caller]
fn assert_brackets(found: &Comparison, truth: f64) {
    assert!(truth <= found.delta && found.delta <= 1.01 * truth, "{} for {truth}", found.delta);
    assert_relative_eq!(found.witness.distance, truth, max_relative = 1e-3);
    assert_eq!(found.stop, Stop::WithinTolerance);
}

#[test]
fn the_published_cases_are_within_one_percent() {
    let unit = || Question::new(-1.0..=1.0);
    let table_3 = run(neuron(-15.0), neuron(-16.0), unit());
    assert_brackets(&table_3, 0.065_741_87);
    assert_eq!(table_3.method, Method::Zonotope);
    for method in [Method::Sos, Method::Ellipsoid] {
        let found = run(neuron(-15.0), neuron(-16.0), unit().method(method));
        assert_brackets(&found, 0.065_741_87);
        assert_eq!(found.method, method);
    }
    let quadratic = run(neuron(-15.0), neuron(-16.0), unit().method(Method::Lmi));
    assert!((1.0..1.6).contains(&(quadratic.delta / 0.065_741_87)), "{}", quadratic.delta);
    assert_eq!((quadratic.method, quadratic.stop), (Method::Lmi, Stop::Stalled));

    let table_5 = run(neuron(-15.0), neuron(-20.0), unit().independent());
    assert_brackets(&table_5, 2.0);
    assert_eq!((table_5.method, table_5.witness.time), (Method::Box, 0.0));

    for (weight, drive, truth) in [(6.0, -2.5, 4.590_262), (10.0, -5.0, 10.900_151)] {
        let (a, b) = (neuron(weight).drive([drive]), neuron(weight + 1.0).drive([drive]));
        assert_brackets(&run(a, b, unit().independent()), truth);
    }
}

#[test]
fn two_leaks_peak_a_quarter_apart() {
    // e^(−t/2) − e^(−t) is greatest at t = 2·ln 2.
    let found = run(neuron(0.0), neuron(0.0).tau([2.0]), Question::new(1.0..=1.0));
    assert_brackets(&found, 0.25);
    assert_relative_eq!(found.witness.time, 2.0 * 2f64.ln(), max_relative = 1e-2);
    for &(time, distance) in &found.witness.curve {
        assert_relative_eq!(distance, (-time / 2.0).exp() - (-time).exp(), epsilon = 1e-8);
    }
}

#[test]
fn a_horizon_binds_both_the_bound_and_the_witness() {
    let question = Question::new(0.0..=0.0).horizon(0.5);
    let found = run(neuron(0.0), neuron(0.0).drive([1.0]), question.clone());
    assert_brackets(&found, 1.0 - (-0.5f64).exp());
    assert_eq!(found.witness.time, 0.5);
    assert_eq!(run(neuron(0.0), neuron(0.0).drive([1.0]), question.horizon(0.0)).delta, 0.0);
}

#[test]
fn a_switching_input_doubles_the_distance() {
    // The difference is u through the impulse response e^(−t) − e^(−t/2)/2, whose ℓ1 norm is 1/2.
    let driven = || neuron(0.0).input_weights([[1.0]]);
    let question = Question::new(0.0..=0.0).tolerance(0.1);
    let found = run(driven(), driven().tau([2.0]), question.clone().inputs([-1.0..=1.0]));
    assert!(0.49 < found.witness.distance && found.witness.distance <= 0.5);
    assert!(0.5 <= found.delta && found.delta < 0.55, "{}", found.delta);
    assert!(found.witness.inputs.is_some());
    assert_eq!(run(driven(), driven().tau([2.0]), question.inputs([0.0..=0.0])).delta, 0.0);
}

#[test]
fn outputs_are_compared_across_activations() {
    let (tanh, ramp) = (Activation::Tanh, Activation::SaturatedLinear);
    let (a, b) = (neuron(0.0).activation(tanh), neuron(0.0).activation(ramp));
    assert_brackets(
        &run(a, b, Question::new(0.0..=1.0).on(Observable::Outputs)),
        1.0 - 1f64.tanh(),
    );
}

#[test]
fn an_extra_neuron_counts_only_through_its_effect() {
    let larger = || Network::builder([[0.0, 3.0], [0.0, 0.0]]);
    let question = || Question::per_neuron([-1.0..=1.0, 0.0..=0.0]);
    assert_brackets(&run(neuron(0.0), larger(), question()), 1.5);
    assert_brackets(&run(larger(), neuron(0.0), question()), 1.5);
    let shifted = larger().drive([0.5, 0.0]);
    assert_eq!(run(larger(), shifted, question().observe([1])).delta, 0.0);
}

#[test]
fn the_witness_finds_the_sliver_between_two_separatrices() {
    let (a, b) = (neuron(10.0).drive([-5.0]), neuron(10.0).drive([-5.0001]));
    let found = run(a, b, Question::new(-1.0..=0.7));
    assert!(found.witness.distance > 9.85 && found.delta < 9.86, "{found:?}");
}

#[test]
fn identical_networks_are_at_distance_zero_however_wild() {
    let wild = RandomNetworks::new(30).network(1).unwrap();
    for on in [Observable::States, Observable::Outputs] {
        let found = compare(&wild, &wild, &patient(Question::new(-5.0..=5.0).on(on))).unwrap();
        assert_eq!((found.delta, found.stop), (0.0, Stop::WithinTolerance));
    }
}

#[test]
fn integration_error_that_chaos_magnifies_is_no_witness() {
    // An idle neuron changes the integrator's steps, and nothing else.
    let random = RandomNetworks::new(30).weights(-1.5..=1.5).tau(1.0..=1.0).bias(0.0..=0.0);
    for seed in 0..6 {
        let weights = random.network(seed).unwrap().weights().to_dense();
        let mut padded = Array2::zeros((31, 31));
        padded.slice_mut(s![..30, ..30]).assign(&weights);
        let mut tau = [1.0; 31];
        tau[30] = 10.0;
        let [a, b] = [Network::builder(weights), Network::builder(padded).tau(tau)]
            .map(|network| network.activation(Activation::Tanh));
        let found = run(a, b, Question::new(-1.0..=1.0));
        assert_eq!(found.delta, 0.0);
        // The states reach about 25, and a witness may err by 1e-7 of that.
        assert!(found.witness.distance < 3e-6, "{}", found.witness.distance);
    }
}

#[test]
fn the_bound_of_contracting_networks_shrinks_with_their_difference() {
    // Each row's weights sum to about 12 in size, far too much for a box around the differences.
    // But the loop gain is about 0.9, so δ should be under change·12·√60/(1 − 0.9).
    let random = RandomNetworks::new(60).weights(-0.4..=0.4).tau(1.0..=1.0).bias(-1.0..=1.0);
    let a = random.network(2).unwrap();
    for change in [1e-3, 1e-6] {
        let b = a.to_builder().weights(a.weights().to_dense() * (1.0 + change)).build().unwrap();
        let question = patient(Question::new(0.0..=0.0).tolerance(0.05));
        let boxed = compare(&a, &b, &question.clone().method(Method::Box)).unwrap();
        assert!(boxed.delta < 1000.0 * change, "{} at {change}", boxed.delta);
        let found = compare(&a, &b, &question).unwrap();
        assert_eq!((found.method, found.stop), (Method::Ellipsoid, Stop::WithinTolerance));
    }
}

#[test]
fn no_budget_at_all_still_gives_a_true_bound() {
    let (a, b) = (neuron(-15.0).build().unwrap(), neuron(-16.0).build().unwrap());
    let found = compare(&a, &b, &Question::new(-1.0..=1.0).budget(Duration::ZERO)).unwrap();
    assert!(found.delta >= 0.0658 && found.delta < 20.0);
    assert_eq!((found.method, found.stop), (Method::Box, Stop::Budget));
}

/// Once it has reached 0 the state chatters there, and the integrator hardly moves on.
#[test]
fn a_switch_that_chatters_does_not_outlast_the_budget() {
    let switch = neuron(-1.0).activation(Activation::Tanh).gain([1e160]).build().unwrap();
    let faster = switch.to_builder().tau([0.5]).build().unwrap();
    let question = Question::new(0.5..=1.0).budget(Duration::from_millis(300));
    let found = compare(&switch, &faster, &question).unwrap();
    assert_eq!(found.stop, Stop::Budget);
    // The faster one is at 2·e^(−2t) − 1 and the slower at 2·e^(−t) − 1, until the first is at 0.
    let truth = 2f64.sqrt() - 1.0;
    assert!(found.witness.distance <= truth + 1e-6 && truth <= found.delta, "{found:?}");
}

#[test]
fn a_method_that_cannot_take_the_networks_says_so() {
    for (method, neurons) in [(Method::Sos, 6), (Method::Lmi, 31), (Method::Zonotope, 201)] {
        let idle = || Network::builder(Array2::zeros((neurons, neurons)));
        let question = Question::new(1.0..=1.0).method(method);
        let found = run(idle(), idle().tau(vec![2.0; neurons]), question);
        assert_eq!((found.method, found.stop), (Method::Box, Stop::TooLarge), "{method}");
    }
}

/// The lag may be a whole step in the proof, and is half a step on average.
#[test]
fn a_deployed_network_stalls_at_about_twice_its_witness() {
    let network = || Network::builder([[1.0, -2.0], [2.0, -1.0]]);
    let found = run(network(), network(), Question::new(1.0..=1.0).deployed(0.01, Precision::F32));
    assert_eq!((found.method, found.stop), (Method::Zonotope, Stop::Stalled));
    assert!(found.delta < 2.5 * found.witness.distance, "{}", found.delta);
}

#[test]
fn an_interpreter_lags_by_its_ratio() {
    let target = neuron(3.0).build().unwrap();
    let question = patient(Question::new(-1.0..=1.0).horizon(3.0));
    let distance = |ratio| {
        let lagging = dma::Compiler::new(0.0..=10.0).ratio(ratio).lag_cancellation(false);
        let interpreter = lagging.compile(&target).unwrap();
        let found = bisim::compare_interpreter(&target, &interpreter, &question).unwrap();
        let checked = bisim::check_interpreter(&target, &interpreter, &question, &found.proof);
        assert_eq!(checked.unwrap(), found.delta);
        found.witness.distance
    };
    let narrow = dma::Compiler::new(0.0..=1.0).compile(&target).unwrap();
    let refusal = bisim::compare_interpreter(&target, &narrow, &question);
    assert!(matches!(refusal, Err(bisim::Error::Interpreter(_))));
    assert_relative_eq!(distance(20.0) / distance(200.0), 10.0, max_relative = 0.1);
}

#[test]
fn bad_questions_name_their_fault() {
    let plain = Network::new([[0.0, 1.0], [1.0, 0.0]]).unwrap();
    let driven = plain.to_builder().input_weights([[1.0, 0.0], [0.0, 1.0]]).build().unwrap();
    let unit = || Question::new(-1.0..=1.0);
    for (network, question, message) in [
        (&plain, Question::per_neuron([0.0..=1.0, 2.0..=1.0]), "start range 1 is 2:1"),
        (&plain, Question::new(0.0..=f64::NAN), "start range 0 is 0:NaN"),
        (&plain, Question::new(f64::NEG_INFINITY..=0.0), "start range 0 is -inf:0"),
        (&plain, Question::per_neuron([]), "0 start ranges"),
        (&plain, unit().observe([2]), "neuron 2 cannot be observed"),
        (&plain, unit().observe([1, 1]), "neuron 1 is observed twice"),
        (&plain, unit().observe([]), "no neuron"),
        (&plain, unit().horizon(-1.0), "horizon is -1"),
        (&plain, unit().tolerance(f64::NAN), "tolerance is NaN"),
        (&plain, unit().inputs([0.0..=1.0]), "neither network has inputs"),
        (&driven, unit().inputs(vec![0.0..=1.0; 3]), "3 input ranges"),
        (&plain, Question::new(-f64::MAX..=f64::MAX).independent(), "too large"),
    ] {
        let error = compare(network, network, &question).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn extreme_numbers_give_a_bound_or_an_overflow() {
    let question = |reach: f64| Question::new(-reach..=reach).budget(Duration::from_millis(100));
    for size in [1e-300, 1e-12, 3e5, 1e12, 1e150, 1e308] {
        let plain = || neuron(-2.0);
        for (a, b, question) in [
            (neuron(size), neuron(-size), question(1.0)),
            (plain().tau([size]), plain(), question(1.0)),
            (plain(), plain().tau([size]), question(1.0).horizon(1.0)),
            (plain().gain([size]), plain().gain([-size]), question(1.0).on(Observable::Outputs)),
            (plain().bias([size]), plain().drive([size]), question(1.0)),
            (plain(), neuron(-3.0), question(size)),
            (plain(), neuron(-3.0), question(1.0).horizon(size)),
        ] {
            match compare(&a.build().unwrap(), &b.build().unwrap(), &question) {
                Ok(found) => assert!(found.delta.is_finite() && found.witness.distance >= 0.0),
                Err(error) => {
                    assert!(matches!(error, bisim::Error::Overflow) && size > 1e100, "{error}")
                }
            }
        }
    }
}

#[test]
fn a_tube_that_is_lost_on_a_long_cycle_is_tried_with_shorter_steps() {
    let [a, b] = [1.0, 1.0 + 1e-6].map(|k| {
        Network::builder([[4.5 * k, k], [-k, 4.5 * k]]).bias([-2.75, -1.75]).build().unwrap()
    });
    let question = Question::new(0.0..=0.0).horizon(400.0).tolerance(1.0).method(Method::Zonotope);
    let found = compare(&a, &b, &question.budget(Duration::MAX)).unwrap();
    assert!(found.delta <= 2.0 * found.witness.distance, "{}", found.delta);
}

#[test]
fn a_work_limit_stops_the_search_at_the_same_proof_on_any_number_of_threads() {
    let [a, b] = [1.0, 1.01].map(|weight| {
        Network::builder([[4.5, weight], [-1.0, 4.5]]).bias([-2.75, -1.75]).build().unwrap()
    });
    let compare_with = |work_milliseconds, thread_count| {
        let question = patient(Question::new(-1.0..=1.0).horizon(10.0).tolerance(1e-4));
        let question = question.work_limit(Duration::from_millis(work_milliseconds));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| compare(&a, &b, &question).unwrap())
    };
    let (limited, longer) = (compare_with(10, 1), compare_with(100, 1));
    assert_eq!(limited.stop, Stop::Budget);
    assert_eq!(limited, compare_with(10, 3));
    assert!(longer.delta < limited.delta, "{} and {}", longer.delta, limited.delta);
}
