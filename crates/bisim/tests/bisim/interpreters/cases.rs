//! Random targets, compilers and questions of every kind.

use std::time::Duration;

use bisim::{Observable, Question};
use ctrnn_core::{Activation, Network};
use dma::{Compiler, Multiplier, Precision, Slot};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::random::{UPSIDE_DOWN, limit_work, matrix, network, ranges};

/// A question whose answer does not depend on the machine's speed.
pub fn patient(question: Question, tolerance: f64) -> Question {
    question.tolerance(tolerance).budget(Duration::MAX)
}

pub fn target(random: &mut ChaCha8Rng) -> Network {
    let activation = match random.random_range(0..4) {
        0 => Activation::Tanh,
        1 => UPSIDE_DOWN,
        _ => Activation::Logistic,
    };
    let (neurons, inputs) = (random.random_range(1..4), random.random_range(0..3));
    let reach = random.random_range(1.0..6.0) / neurons as f64;
    let rest = matrix([neurons, 4], -1.0..=1.0, random);
    let weights = matrix([neurons; 2], -reach..=reach, random);
    network([weights, matrix([neurons, inputs], -2.0..=2.0, random), rest], activation)
}

pub fn compiler(target: &Network, random: &mut ChaCha8Rng) -> Compiler {
    let range = [-6.0..=6.0, -6.0..=14.0][random.random_range(0..2)].clone();
    let ratio = [0.7, 5.0, 20.0, 60.0][random.random_range(0..4)];
    let mut compiler = Compiler::new(range).ratio(ratio).lag_cancellation(random.random());
    let kind = random.random_range(0..3);
    let multiplier = [Multiplier::Q4, Multiplier::Q2, Multiplier::Q1][kind].clone();
    // A steep multiplier makes its error, and not the lag, what the proof must cover.
    let lambda = [0.1, 0.1, 0.7, 2.0][random.random_range(0..4)];
    compiler =
        compiler.multiplier(multiplier.lambda(lambda)).row_inputs(kind > 0 && random.random());
    if random.random_ratio(1, 4) {
        compiler = compiler.precision(Precision::F32);
    }
    let neurons = 0..target.neurons();
    let row = |slot: fn(usize, usize) -> Slot, count| {
        neurons.clone().flat_map(move |i| (0..count).map(move |j| slot(i, j)))
    };
    let mut slots: Vec<_> = row(Slot::Weight, target.neurons()).collect();
    if random.random_ratio(2, 3) {
        compiler = compiler.input_range(-1.0..=0.5);
        slots.extend(row(Slot::InputWeight, target.inputs()));
    }
    if random.random() {
        compiler = compiler.drive_range(-1.0..=3.0);
        slots.extend(neurons.clone().map(Slot::Drive));
    }
    if random.random_ratio(1, 3) {
        slots.retain(|_| random.random());
    }
    if slots.is_empty() { compiler } else { compiler.only(slots) }
}

pub fn question(target: &Network, random: &mut ChaCha8Rng) -> Question {
    let mut question = Question::per_neuron(ranges(target.neurons(), random));
    let inputs = ranges(target.inputs(), random);
    question.inputs =
        if random.random_ratio(3, 4) { inputs } else { vec![0.0..=0.0; inputs.len()] };
    question.independent = random.random_ratio(1, 6);
    question.on = if random.random_ratio(1, 3) { Observable::Outputs } else { Observable::States };
    question.observe = random.random_ratio(1, 3).then(|| vec![target.neurons() - 1]);
    question.horizon = random.random_ratio(1, 3).then(|| random.random_range(0.0..3.0));
    limit_work(question)
}
