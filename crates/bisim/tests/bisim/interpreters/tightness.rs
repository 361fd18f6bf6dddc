//! How close δ gets to the truth.

use approx::assert_relative_eq;
use bisim::{MultiplierStart, Question, Stop};
use ctrnn_core::Network;
use dma::{Compiler, Multiplier, Slot};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::cases::patient;
use crate::random::{limit_work, matrix};

/// Table 6.7 of Donnarumma's thesis, whose true distances were found by a separate simulation.
#[test]
fn one_neuron_is_within_a_tenth_of_the_truth() {
    let (start, question) = (MultiplierStart::Within(-1.0..=1.0), Question::new(-1.0..=1.0));
    let question = patient(question, 0.1);
    for (ratio, truth) in [(5.0, 1.01), (50.0, 0.127), (500.0, 0.0130)] {
        let mut witnessed = 0.0;
        for weight in [1.0, 3.0, 5.0, 7.0, 9.0] {
            let target = Network::new([[weight]]).unwrap();
            let ideal = Compiler::new(0.0..=10.0).ratio(ratio).first_order(&target).unwrap();
            let found = bisim::compare_first_order(&target, &ideal, &start, &question).unwrap();
            assert_eq!(found.stop, Stop::WithinTolerance);
            witnessed += found.witness.distance / 5.0;
        }
        assert_relative_eq!(witnessed, truth, max_relative = 0.01);
    }
}

#[test]
fn five_excitatory_neurons_are_within_twice_the_witness() {
    let target =
        Network::new(matrix([5, 5], 0.0..=10.0, &mut ChaCha8Rng::seed_from_u64(1))).unwrap();
    let interpreter = Compiler::new(0.0..=10.0).compile(&target).unwrap();
    let question = patient(Question::new(-1.0..=1.0), 1.0);
    let found = bisim::compare_interpreter(&target, &interpreter, &question).unwrap();
    assert!(found.delta < 1e-3 && found.delta <= 2.0 * found.witness.distance, "{}", found.delta);
}

/// Q1 has the largest read-outs, and so shows any term that fails to cancel.
#[test]
fn every_closed_form_is_within_half_of_the_witness() {
    let target = Network::new([[7.0, 2.0], [1.0, 9.0]]).unwrap();
    for multiplier in [Multiplier::Q4, Multiplier::Q2, Multiplier::Q1] {
        let compiler = Compiler::new(0.0..=10.0).ratio(200.0).multiplier(multiplier);
        let (interpreter, question) = (compiler.compile(&target), Question::new(0.5..=0.5));
        let found =
            bisim::compare_interpreter(&target, &interpreter.unwrap(), &patient(question, 0.5));
        assert_eq!(found.unwrap().stop, Stop::WithinTolerance);
    }
}

#[test]
fn a_contracting_network_with_mixed_signs_is_within_a_thousandth() {
    let weights = matrix([20, 20], -0.6..=0.6, &mut ChaCha8Rng::seed_from_u64(1));
    let target = Network::new(weights).unwrap();
    let interpreter = Compiler::new(-1.0..=1.0).compile(&target).unwrap();
    let question = limit_work(Question::new(-1.0..=1.0).tolerance(1e3));
    let found = bisim::compare_interpreter(&target, &interpreter, &question).unwrap();
    assert!(found.delta < 1e-3, "{}", found.delta);
}

/// Intervals grow without bound here, and the loop gain is above 1.
#[test]
fn a_spiral_is_proved_as_the_target_with_unknown_drives() {
    let target = Network::builder([[0.0, 6.0], [-6.0, 0.0]]).drive([-3.0, 3.0]).build().unwrap();
    let interpreter = Compiler::new(-6.0..=6.0).ratio(50.0).compile(&target).unwrap();
    let question = patient(Question::new(-0.1..=0.1), 5000.0);
    let found = bisim::compare_interpreter(&target, &interpreter, &question).unwrap();
    assert!(
        found.proof.refinement.is_some() && found.delta < 0.5,
        "{} {}",
        found.delta,
        found.witness.distance
    );
    let checked = bisim::check_interpreter(&target, &interpreter, &question, &found.proof);
    assert_eq!(checked.unwrap(), found.delta);
}

/// With no weights, e is the input weight times (θs/(1 + θs))·1/(1 + s) of the input. For a range
/// of width 1, its worst value is the peak of that filter's step response.
#[test]
fn a_jumping_input_moves_the_state_by_one_over_the_ratio() {
    let target = Network::builder([[0.0]]).input_weights([[2.0]]).build().unwrap();
    let compiler = Compiler::new(0.0..=2.0).input_range(0.0..=1.0).only([Slot::InputWeight(0, 0)]);
    let ideal = compiler.ratio(100.0).first_order(&target).unwrap();
    let question = patient(Question::new(0.0..=0.0).inputs([0.0..=1.0]), 0.1);
    let found = bisim::compare_first_order(&target, &ideal, &MultiplierStart::Steady, &question);
    let (delta, truth) = (found.unwrap().delta, 2.0 * 0.01_f64.powf(1.0 / 0.99));
    assert!(truth <= delta && delta < 1.1 * truth, "{delta} for {truth}");
}
