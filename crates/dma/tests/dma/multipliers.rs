use ctrnn_core::{Activation, Network, Simulation};
use dma::{Compiler, Interpreter, Latching, Multiplier};

use crate::{ACTIVATIONS, assert_refused, error, thesis_networks, varied_network};

const CLOSED_FORMS: [Multiplier; 3] = [Multiplier::Q4, Multiplier::Q2, Multiplier::Q1];

/// Over program values in [0, 1] and signals within `reach` of ½.
fn worst_error(multiplier: &Multiplier, reach: f64) -> f64 {
    let error = |index: i32| {
        let x = 0.5 + reach * f64::from(index / 41 - 20) / 20.0;
        let p = f64::from(index % 41) / 40.0;
        (multiplier.product(x, p).unwrap() - x * p).abs()
    };
    (0..41 * 41).map(error).fold(0.0, f64::max)
}

#[test]
fn closed_forms_give_their_known_products() {
    let known = [0.240_001_014_654, 0.240_000_103_037, 0.240_102_449_651];
    for (multiplier, known) in CLOSED_FORMS.into_iter().zip(known) {
        assert!((multiplier.lambda(0.5).product(0.3, 0.8).unwrap() - known).abs() < 1e-12);
    }
    let worst = worst_error(&Multiplier::default(), 0.5);
    assert!((1.0e-7..1.1e-7).contains(&worst), "{worst}");
}

#[test]
fn proved_bounds_hold_and_are_tight() {
    for multiplier in CLOSED_FORMS {
        for lambda in [0.001, 0.01, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0] {
            let multiplier = multiplier.clone().lambda(lambda);
            for reach in [0.1, 0.5, 0.64, 3.0] {
                let (worst, bound) =
                    (worst_error(&multiplier, reach), multiplier.error_bound(reach).unwrap());
                assert!(worst <= bound, "{multiplier}, {reach}: {worst} > {bound}");
                let is_typical = (0.05..=0.2).contains(&lambda) && (0.5..1.0).contains(&reach);
                assert!(!is_typical || bound < 1.2 * worst, "{multiplier}: {worst}, {bound}");
            }
            let report = multiplier.report().unwrap();
            assert_eq!(Some(report.error), multiplier.error_bound(0.5));
            assert!(report.proved && report.latching == Latching::Never);
        }
    }
}

#[test]
fn proved_bounds_hold_where_a_half_is_lost_beside_the_reach() {
    for multiplier in CLOSED_FORMS {
        for reach in [1e8, 1e15, 1e16, 1e30, 1e300] {
            let error = (multiplier.product(reach, 1.0).unwrap() - reach).abs();
            let bound = multiplier.error_bound(reach).unwrap();
            assert!(error <= bound, "{multiplier}, {reach}: {error} > {bound}");
        }
    }
}

#[test]
fn mul_star_has_its_known_products_and_faults() {
    for (a, b, known) in [
        (0.0, 0.0, 0.004_126_39),
        (0.5, 0.5, 0.250_971_40),
        (1.0, 0.0, 0.075_442_53),
        (0.0, 1.0, 0.070_542_82),
        (1.0, 1.0, 0.943_107_44),
        (0.3, 0.8, 0.236_052_13),
    ] {
        assert!((Multiplier::MUL_STAR.product(a, b).unwrap() - known).abs() < 1e-8, "{a}, {b}");
    }
    let report = Multiplier::MUL_STAR.report().unwrap();
    assert!((report.error - 0.078_103).abs() < 1e-4 && !report.proved, "{report:?}");
    let Latching::Found { products: [usual, other], .. } = report.latching else { panic!() };
    assert!((usual - other).abs() > 0.35);
}

#[test]
fn an_interpreter_on_mul_star_stays_a_few_percent_off() {
    let target = thesis_networks(2).network(0).unwrap();
    let compiler = Compiler::new(0.0..=10.0).multiplier(Multiplier::MUL_STAR).ratio(50.0);
    let interpreter = compiler.compile(&target).unwrap();
    assert_eq!(interpreter.network().neurons(), 14);
    let programmed = interpreter.programmed(&interpreter.encode(&target).unwrap()).unwrap();
    assert!(!programmed.is_reduced());
    let run = Simulation::new(10.0).state([1.0, 1.0]);
    let (end, exact) = (run.run(&programmed).unwrap().state, run.run(&target).unwrap().state);
    let share = ((&end - &exact).pow2().sum() / exact.pow2().sum()).sqrt();
    assert!((0.002..0.15).contains(&share), "{share}");
}

/// Q4 at λ = 0.2 from tanh neurons, with `links` as their self-weights.
fn tanh_multiplier(links: f64) -> Multiplier {
    let (bias, scale) = (-(5.0 + 2.0 * 6f64.sqrt()).ln(), 1.5 * 6f64.sqrt() / 0.04);
    // The last neuron adds (a + b)/2, from where tanh is straight.
    let inputs = [[0.2, 0.2], [0.2, -0.2], [-0.2, -0.2], [-0.2, 0.2], [1e-3, 1e-3]];
    let network = Network::builder(ndarray::Array2::eye(5) * links)
        .input_weights(inputs)
        .drive(inputs.map(|[a, b]| -(a + b) / 2.0))
        .bias([bias, bias, bias, bias, 0.0])
        .gain([0.5, 0.5, 0.5, 0.5, 1.0])
        .tau([3.0; 5])
        .activation(Activation::Tanh);
    let read_out = [scale / 2.0, -scale / 2.0, scale / 2.0, -scale / 2.0, 500.0];
    Multiplier::custom(network.build().unwrap(), &read_out, 0.25).unwrap()
}

#[test]
fn a_network_of_the_users_own_multiplies() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("interpreter.json");
    // Links too weak to matter still make it a circuit with loops, which gets no relay.
    for (links, allowed) in [(0.0, 3e-4), (1e-9, 2e-2)] {
        let multiplier = tanh_multiplier(links);
        let report = multiplier.report().unwrap();
        assert!(report.error < 3e-6 && report.latching == Latching::Never, "{report:?}");
        for activation in ACTIVATIONS {
            let target = varied_network(2, activation, 0);
            let compiler =
                Compiler::new(-3.0..=3.0).input_range(-1.0..=2.0).multiplier(multiplier.clone());
            let interpreter = compiler.compile(&target).unwrap();
            assert_eq!(interpreter.relay_gain().is_some(), links == 0.0);
            interpreter.save(&path).unwrap();
            assert!(Interpreter::load(&path).unwrap() == interpreter);
            let error = error(compiler, &target, &Simulation::new(3.0).inputs([1.5, -0.5]));
            assert!(error < allowed, "{activation}: {error}");
        }
    }
}

#[test]
fn loops_are_told_apart() {
    let latching = |weights: [[f64; 2]; 2]| {
        let network =
            Network::builder(weights).input_weights([[1.0, 1.0], [0.0, 0.0]]).bias([-5.0, 0.0]);
        Multiplier::custom(network.build().unwrap(), &[1.0], 0.0)?
            .report()
            .map(|report| report.latching)
    };
    assert_eq!(latching([[0.0, 50.0], [0.0, 3.0]]).unwrap(), Latching::Never);
    assert_eq!(latching([[-9.0, 0.0], [0.0, 0.0]]).unwrap(), Latching::NotFound);
    assert!(matches!(latching([[8.0, 0.0], [0.0, 0.0]]).unwrap(), Latching::Found { .. }));
}

#[test]
fn what_cannot_multiply_is_named() {
    let pair = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]);
    assert_refused(
        Multiplier::custom(pair.clone().build().unwrap(), &[1.0], 0.0),
        "needs 2 inputs",
    );
    let oscillator = pair.input_weights([[0.0; 2]; 2]).build().unwrap();
    assert_refused(Multiplier::custom(oscillator.clone(), &[1.0; 3], 0.0), "read_out has 3");
    assert_refused(
        Multiplier::custom(oscillator, &[1.0], 0.0).unwrap().report(),
        "does not settle",
    );
    assert_refused(Multiplier::MUL_STAR.lambda(0.1).report(), "only q4, q2 and q1");
    assert_refused("q3".parse::<Multiplier>(), "no multiplier named \"q3\"");
    assert_eq!("MUL*".parse::<Multiplier>().unwrap(), Multiplier::MUL_STAR);
}

#[test]
fn a_product_that_overflows_is_an_error_and_not_an_error_of_0() {
    let circuit = Network::builder([[0.0; 2]; 2]).input_weights([[1.0; 2]; 2]).build().unwrap();
    let report = Multiplier::custom(circuit, &[f64::MAX; 2], 0.0).and_then(|huge| huge.report());
    assert_refused(report, "must be a finite number");
}
