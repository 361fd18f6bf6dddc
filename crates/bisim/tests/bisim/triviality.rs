//! A δ that the activation's range alone implies is reported as trivial.

use std::time::Duration;

use bisim::chain::{self, Link};
use bisim::{Certificate, Method, Observable, Question};
use ctrnn_core::{Activation, Network};
use ndarray::Array2;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::random::matrix;

/// Boxes alone, with no search for a witness.
fn build_question(on: Observable) -> Question {
    let question = Question::new(-1.0..=1.0).on(on).method(Method::Box);
    question.budget(Duration::MAX).work_limit(Duration::ZERO)
}

#[test]
fn a_bound_is_trivial_where_the_boxes_show_no_contraction() {
    for seed in 0..12 {
        let activation = [Activation::Logistic, Activation::Tanh][seed as usize % 2];
        let on = [Observable::States, Observable::Outputs][seed as usize / 2 % 2];
        // A shared input widens the states' ranges, but not their difference.
        let max_input = [0.0, 1.0, 1000.0][seed as usize / 4];
        let question = build_question(on).inputs([-max_input..=max_input]);
        for (max_weight, expected) in [(100.0, true), (0.1, false)] {
            // Every neuron has inputs of both signs, so large weights sweep the whole activation.
            let magnitudes = matrix([8, 8], 0.5..=1.0, &mut ChaCha8Rng::seed_from_u64(seed));
            let weights = Array2::from_shape_fn((8, 8), |(i, j)| {
                let sign = if (i + j + seed as usize / 3).is_multiple_of(2) { 1.0 } else { -1.0 };
                // Saturated self-inhibition narrows the boxes by its weight, which must stay small.
                let scale = if i == j { 0.4 } else { 1.0 };
                sign * scale * max_weight * magnitudes[[i, j]]
            });
            let a = Network::builder(weights).input_weights([[1.0]; 8]).activation(activation);
            let a = a.build().unwrap();
            let b = a.to_builder().weights(a.weights().to_dense() * 1.001).build().unwrap();
            let found = bisim::compare(&a, &b, &question).unwrap();
            assert_eq!(found.trivial, expected, "seed {seed}: δ = {}", found.delta);
            let verified = Certificate::new(&a, &b, &question, &found).verify().unwrap();
            assert_eq!((verified.delta, verified.trivial), (found.delta, expected));
        }
    }
}

#[test]
fn a_distance_that_the_activation_does_not_cause_is_not_trivial() {
    for weight in [0.0, 0.01] {
        let [a, b] = [0.0, 1.0].map(|x| Network::builder([[weight]]).drive([x]).build().unwrap());
        let question = Question::new(0.0..=0.0).budget(Duration::MAX);
        for other in [&a, &b] {
            assert!(!bisim::compare(&a, other, &question).unwrap().trivial, "weight {weight}");
        }
    }
}

#[test]
fn chains_and_interpreters_report_trivial_bounds() {
    let latch = Network::builder([[8.0]]).activation(Activation::Tanh).build().unwrap();
    let follower = latch.to_builder().weights([[0.0]]).input_weights([[9.0]]).build().unwrap();
    let interpreter = dma::Compiler::new(0.0..=10.0).compile(&latch).unwrap();
    for (start, expected) in [(-1.0..=1.0, true), (1.0..=1.01, false)] {
        let mut question = build_question(Observable::Outputs).independent();
        question.start = vec![start];
        let links = [&latch, &follower].map(|x| Link::new(x.clone(), x.clone(), question.clone()));
        let found = chain::compare(&links).unwrap();
        let verified = Certificate::of_chain(&links, &found).verify().unwrap();
        assert_eq!([found.trivial, verified.trivial], [expected; 2], "δ = {}", found.delta);

        let found = bisim::compare_interpreter(&latch, &interpreter, &question).unwrap();
        let certificate = Certificate::of_interpreter(&latch, &interpreter, &question, &found);
        let verified = certificate.unwrap().verify().unwrap();
        assert_eq!([found.trivial, verified.trivial], [expected; 2], "δ = {}", found.delta);
    }
}

#[test]
fn tight_bounds_of_self_inhibiting_neurons_are_not_trivial() {
    for drive in [0.0, 30.0] {
        let [a, b] =
            [-15.0, -16.0].map(|w| Network::builder([[w]]).drive([drive]).build().unwrap());
        let question = build_question(Observable::States);
        for question in [question.clone(), question.independent()] {
            assert!(!bisim::compare(&a, &b, &question).unwrap().trivial, "{question:?}");
        }
    }
}
