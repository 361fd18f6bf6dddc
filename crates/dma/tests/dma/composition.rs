use ctrnn_core::{Activation, Network, Simulation};
use dma::{Compiler, Composition, Part, Signal};
use ndarray::s;

use crate::{ACTIVATIONS, assert_refused, varied_network};

#[test]
fn the_whole_obeys_the_equations_of_its_parts() {
    for turn in 0..3 {
        let parts = [0, 1, 2].map(|k| varied_network(2, ACTIVATIONS[(k + turn) % 3], k as u64));
        let mut whole = Composition::new();
        let [a, b, c] = parts.each_ref().map(|part| whole.add(part));
        whole
            .connect(b.output(1).scaled(2.0, -0.5), a.input(0))
            .connect(a.output(0), a.input(0))
            .connect(a.output(1), b.input(1))
            .connect(Signal::input(0), b.input(0))
            .connect(Signal::input(0).scaled(-1.0, 0.0), c.input(1))
            .connect(Signal::constant(0.7), c.input(0));
        assert_eq!((whole.open_ports().unwrap(), whole.neurons(c)), (vec![a.input(1)], 4..6));

        let (state, [shared, open]) = ([0.3, -0.8, 1.1, 0.4, -0.2, 0.9], [0.6, -1.3]);
        let [of_a, of_b] = [0, 1].map(|k| parts[k].output(&state[2 * k..][..2]).unwrap());
        let inputs = [[2.0 * of_b[1] - 0.5 + of_a[0], open], [shared, of_a[1]], [0.7, -shared]];
        let slope = whole.build().unwrap().derivative(&state, &[shared, open]).unwrap();
        for k in 0..3 {
            let own = parts[k].derivative(&state[2 * k..][..2], &inputs[k]).unwrap();
            assert!((own - slope.slice(s![2 * k..2 * k + 2])).iter().all(|gap| gap.abs() < 1e-14));
        }
    }
}

#[test]
fn an_interpreter_can_be_its_own_programmer() {
    // The weight is 6·(1 + tanh y)/2 − 2, so ẏ = −y + (1 + 3·tanh y)·tanh y.
    let target = Network::builder([[0.0]]).activation(Activation::Tanh).build().unwrap();
    let mut whole = Composition::new();
    let part = whole.add(Compiler::new(-2.0..=4.0).compile(&target).unwrap());
    whole.connect_program(part, part);
    let (network, start) = (whole.build().unwrap(), whole.steady_state(&[0.5], &[]).unwrap());
    let slope = network.derivative(&start.to_vec(), &[]).unwrap();
    let expected = |y: f64| -y + (1.0 + 3.0 * y.tanh()) * y.tanh();
    assert!((slope[0] - expected(0.5)).abs() < 1e-5);
    assert!(slope.iter().skip(1).all(|slope| slope.abs() < 1e-9));
    let end = Simulation::new(30.0).state(start).run(&network).unwrap().state[0];
    assert!(end > 3.0 && expected(end).abs() < 1e-5);
}

#[test]
fn a_program_can_be_wired_before_its_parts_are_added() {
    let source = varied_network(2, Activation::Tanh, 0);
    let gate = dma::circuits::bool_interpreter().unwrap();
    let (mut early, mut late) = (Composition::new(), Composition::new());
    early.connect_program(Part(0), Part(1));
    for whole in [&mut early, &mut late] {
        whole.add(&source);
        whole.add(&gate);
    }
    assert_eq!(early.build().unwrap(), late.connect_program(Part(0), Part(1)).build().unwrap());
    assert_refused(early.connect_program(Part(1), Part(0)).build(), "part 0 has no program");
}

#[test]
fn wires_that_lead_nowhere_are_named() {
    let network = dma::circuits::not();
    let build = |signal: &str, port: &str| {
        let mut whole = Composition::new();
        whole.add(&network);
        whole.add(dma::circuits::bool_interpreter()?);
        whole.connect(signal.parse()?, port.parse()?).build()
    };
    assert!(build("0.5*0.output.0", "1.program.1").is_ok());
    assert_refused(build("1.output.2", "0.input.0"), "part 1 has no output 2");
    assert_refused(build("2.output.0", "0.input.0"), "has no part 2");
    assert_refused(build("input.0", "0.program.0"), "part 0 has no program value 0");
    assert_refused(build("input.0", "1.input.2"), "part 1 has no input 2");
    assert_refused(build("input.99999999999", "1.input.0"), "limit");
    assert_refused(build("NaN", "1.input.0"), "wires[0]");
    assert_refused(build("0.input.0", "1.input.0"), "must be written");
    assert_refused(Composition::new().build(), "needs a part");

    let mut mixed = Composition::new();
    mixed.add(network.to_builder().activation(Activation::SaturatedLinear).build().unwrap());
    assert!(mixed.clone().connect(Part(0).output(0), Part(0).input(0)).build().is_ok());
    mixed.add(network);
    assert_refused(mixed.build(), "saturated-linear");
}
