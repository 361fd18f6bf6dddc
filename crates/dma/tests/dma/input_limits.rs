//! No run takes an interpreter outside the ranges that it was compiled for.

use ctrnn_core::files::NetworkFile;
use ctrnn_core::{Activation, Error, Inputs, Model, Network, Simulation};
use dma::{CheckedNetwork, Compiler, Composition, Interpreter, Multiplier, Part, Signal, Slot};
use ndarray::array;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{assert_refused, error};

fn build_target() -> Network {
    Network::builder([[1.0]]).input_weights([[2.0]]).build().unwrap()
}

fn build_interpreter() -> Interpreter {
    Compiler::new(-5.0..=5.0).ratio(20.0).input_range(0.0..=1.0).compile(&build_target()).unwrap()
}

/// The index of the input that the run refuses, if any.
fn find_refused_input(model: &impl Model, inputs: Inputs) -> Option<usize> {
    match Simulation::new(3.0).tolerance(1e-5).inputs(inputs).run(model) {
        Ok(_) => None,
        Err(Error::InputOutOfRange { index, .. }) => Some(index),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn every_model_checks_every_kind_of_input() {
    let interpreter = build_interpreter();
    let program = interpreter.encode(&build_target()).unwrap();
    let reduced = interpreter.programmed(&program).unwrap();
    let looped = Compiler::new(-5.0..=5.0).ratio(5.0).multiplier(Multiplier::MUL_STAR);
    let looped = looped.input_range(0.0..=1.0).compile(&build_target()).unwrap();
    let mut whole = Composition::new();
    let part = whole.add(&interpreter);
    for (index, &value) in program.iter().enumerate() {
        whole.connect(Signal::constant(value), part.program(index));
    }
    for (extreme, expected) in [(1.0, None), (0.0, None), (-100.0, Some(0)), (1.001, Some(0))] {
        for data in [
            Inputs::constant([extreme]),
            Inputs::table([0.0, 1.0, 1.001], array![[0.5], [extreme], [0.5]]).unwrap(),
            Inputs::function(1, move |time, u| u[0] = 0.5 + (extreme - 0.5) * time.min(1.0)),
        ] {
            let schedule = [(0.0, &program), (2.0, &program)];
            let scheduled = interpreter.schedule(&schedule, Some(data.clone())).unwrap();
            let refused = [
                find_refused_input(&reduced, data.clone()),
                find_refused_input(&reduced.cast::<f32>().unwrap(), data.clone()),
                find_refused_input(&reduced.clone().unreduced(), data.clone()),
                find_refused_input(&looped.programmed(&program).unwrap(), data.clone()),
                find_refused_input(&whole.build_checked().unwrap(), data.clone()),
                find_refused_input(&interpreter.reprogrammable(), scheduled.clone()),
                find_refused_input(&interpreter.checked_network(), scheduled),
            ];
            assert_eq!(refused, [expected; 7], "{data:?}");
        }
    }
    let outside_program = [0.5, 0.5, 1.5].into();
    assert_eq!(find_refused_input(&interpreter.reprogrammable(), outside_program), Some(2));
}

#[test]
fn absent_inputs_are_checked_as_zeros() {
    let compiler = Compiler::new(-5.0..=5.0).input_range(100.0..=101.0);
    let programmed = compiler.compile(&build_target()).unwrap().programmed(&[0.6, 0.7]).unwrap();
    let message = Simulation::new(1.0).run(&programmed).unwrap_err().to_string();
    assert!(message.starts_with("inputs[0] is 0.0 at time 0, outside the range 100.0:101.0"));
}

#[test]
fn starts_and_inputs_with_fixed_weights_have_no_limit() {
    let compiler = Compiler::new(-5.0..=5.0).input_range(0.0..=1.0).only([Slot::Weight(0, 0)]);
    let simulation = Simulation::new(20.0).inputs([-100.0]).state([-1000.0]).tolerance(1e-11);
    assert!(error(compiler, &build_target(), &simulation) < 1e-5);
}

#[test]
fn a_composition_accepts_exactly_the_inputs_that_keep_its_ports_in_range() {
    let directory = tempfile::tempdir().unwrap();
    let (path, mut refused_count) = (directory.path().join("whole.json"), 0);
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    for _ in 0..60 {
        let [first, second, of_output, u, v] = [(); 5].map(|()| random.random_range(-0.45..0.45));
        let mut inner = Composition::new();
        let source =
            inner.add(Network::builder([[0.0]]).activation(Activation::Tanh).build().unwrap());
        let part = inner.add(build_interpreter());
        inner
            .connect(Signal::input(0).scaled(first, 0.0), part.input(0))
            .connect(Signal::input(1).scaled(second, 0.5), part.input(0))
            .connect(source.output(0).scaled(of_output, 0.0), part.input(0))
            .connect(Signal::constant(0.6), part.program(0))
            .connect(source.output(0).scaled(0.5, 0.5), part.program(1));
        inner.build_checked().unwrap().save(&path).unwrap();
        let mut outer = Composition::new();
        outer.add(CheckedNetwork::from_file(NetworkFile::load(&path).unwrap()).unwrap());
        outer.connect(Signal::input(0).scaled(4.0, 0.0), Part(0).input(1));

        let is_outside = (3.0 * first * v + 4.0 * second * u).abs() + of_output.abs() > 0.5;
        let refused = find_refused_input(&outer.build_checked().unwrap(), [u, 3.0 * v].into());
        assert_eq!(refused.is_some(), is_outside);
        refused_count += usize::from(is_outside);
    }
    assert!((10..50).contains(&refused_count), "{refused_count}");
}

#[test]
fn wires_that_can_leave_a_range_are_refused() {
    for (signal, port, expected) in [
        ("-100", "0.input.0", "0.input.0 can carry -100.0:-100.0, outside the range 0.0:1.0"),
        ("-2*0.output.0", "0.input.0", "0.input.0 can carry -2.0:0.0"),
        ("1.5*0.output.0", "0.program.1", "0.program.1 can carry 0.0:1.5"),
    ] {
        let mut whole = Composition::new();
        whole.add(build_interpreter());
        whole.connect(signal.parse().unwrap(), port.parse().unwrap());
        assert_refused(whole.build(), expected);
    }
}

#[test]
fn a_file_keeps_its_ranges_and_a_malformed_limit_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let (path, interpreter) = (directory.path().join("interpreter.json"), build_interpreter());
    interpreter.save(&path).unwrap();
    let loaded = CheckedNetwork::from_file(NetworkFile::load(&path).unwrap()).unwrap();
    assert_eq!(loaded, interpreter.checked_network());
    for terms in ["[]", "[[1, 1.0]]"] {
        let text = format!(
            r#"{{"weights": [[0]], "input_weights": [[1]], "interpreter": {{
            "format": "dma-composition/1", "input_limits": [{{"terms": {terms}, "range": [0, 1]}}]}}}}"#
        );
        let error = CheckedNetwork::from_file(NetworkFile::from_json(&text).unwrap()).unwrap_err();
        assert!(error.to_string().contains("input_limits[0].terms"), "{error}");
    }
}
