//! What is too large is refused before memory is allocated for it.

use ctrnn_core::{Network, Weights};
use dma::{Compiler, Composition, Multiplier, Signal};

use crate::assert_refused;

fn build_empty_network(neuron_count: usize, input_count: usize) -> Network {
    Network::builder(Weights::sparse(neuron_count, neuron_count, []).unwrap())
        .input_weights(Weights::sparse(neuron_count, input_count, []).unwrap())
        .build()
        .unwrap()
}

#[track_caller]
fn assert_refused_early<T>(build: impl FnOnce() -> Result<T, dma::Error>, expected: &str) {
    let allocations = allocation_counter::measure(|| assert_refused(build(), expected));
    assert!(allocations.bytes_total < 2 << 20, "{allocations:?}");
}

#[test]
fn an_oversized_interpreter_is_refused_early() {
    let (compiler, target) = (Compiler::new(-1.0..=1.0), build_empty_network(2000, 0));
    // N shown neurons, N relays and 4·N² multiplier neurons.
    let expected = "neurons in the interpreter: 16004000";
    assert_refused_early(|| compiler.compile(&target), expected);
    assert_refused_early(|| compiler.fit(&target, 1e-3), expected);
    let q1 = compiler.clone().multiplier(Multiplier::Q1);
    assert_refused_early(|| q1.compile(&target), "neurons in the interpreter: 8006000");
    let q1 = q1.row_inputs(true);
    assert_refused_early(|| q1.compile(&build_empty_network(2236, 0)), "neurons");
    let (with_inputs, target) = (compiler.input_range(0.0..=1.0), build_empty_network(10, 200_000));
    assert_refused_early(|| with_inputs.compile(&target), "neurons in the interpreter: 8200420");
}

#[test]
fn an_oversized_composition_is_refused_early() {
    let mut too_many_inputs = Composition::new();
    (0..2).for_each(|_| _ = too_many_inputs.add(build_empty_network(1, 3_000_000)));
    assert_refused_early(|| too_many_inputs.build(), "inputs: 6000000");

    // Each wire into the port is connected to each neuron.
    let fan_out = Weights::sparse(10_000, 1, (0..10_000).map(|row| (row, 0, 1.0))).unwrap();
    let network = build_empty_network(10_000, 1).to_builder().input_weights(fan_out);
    let mut too_many_connections = Composition::new();
    let part = too_many_connections.add(network.build().unwrap());
    (0..5001)
        .for_each(|input| _ = too_many_connections.connect(Signal::input(input), part.input(0)));
    assert_refused_early(|| too_many_connections.build(), "connections: 50010000");
}
