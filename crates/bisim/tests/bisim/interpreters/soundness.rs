//! No run of the whole, unreduced interpreter gets further from its target than δ.
//!
//! `BISIM_QUESTIONS=2000` asks more questions than the default.

use bisim::{Comparison, MultiplierStart, Proof, Question};
use ctrnn_core::{Activation, Network};
use dma::{Compiler, Multiplier};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::cases;
use super::simulate::{Machine, Race};

const BRIEF: std::time::Duration = std::time::Duration::from_millis(20);

/// Runs a test on seeded questions. Every interpreter must reduce.
fn for_seeds(share: u64, test: impl Fn(u64, &mut ChaCha8Rng) -> Proof) {
    let count = std::env::var("BISIM_QUESTIONS").map_or(36, |count| count.parse().unwrap()) / share;
    let proofs = (0..count).map(|seed| test(seed, &mut ChaCha8Rng::seed_from_u64(seed)));
    let reductions: Vec<_> = proofs.map(|proof| proof.reduction.unwrap()).collect();
    assert!(
        reductions.iter().any(|reduction| reduction.contracting || !reduction.parts.is_empty())
    );
}

fn assert_sound(race: &Race, found: &Comparison, seed: u64, random: &mut ChaCha8Rng) {
    let error = if race.target.activation() == Activation::SaturatedLinear { 1e-4 } else { 1e-8 };
    for (time, distance) in (0..2).flat_map(|_| race.random_run(2.5, random)) {
        let (_, bound) = *found.envelope.iter().rfind(|step| step.0 <= time).unwrap();
        assert!(bound <= found.delta);
        assert!(distance <= bound * (1.0 + 1e-5) + error, "seed {seed}: {distance} at {time}");
    }
    if found.witness.time < 5.0 {
        let (replayed, claimed) = (race.replay(&found.witness), found.witness.distance);
        assert!((replayed - claimed).abs() <= error + 1e-3 * claimed, "seed {seed}: {replayed}");
    }
}

#[test]
fn no_interpreter_exceeds_delta() {
    for_seeds(1, |seed, random| {
        let target = cases::target(random);
        let interpreter = cases::compiler(&target, random).compile(&target).unwrap();
        let question = cases::question(&target, random);
        let found = bisim::compare_interpreter(&target, &interpreter, &question)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let checked = bisim::check_interpreter(&target, &interpreter, &question, &found.proof);
        assert_eq!(checked.unwrap(), found.delta);

        let program = interpreter.encode(&target).unwrap();
        let interpreter = Machine::Plain(interpreter.network(), &program);
        assert_sound(
            &Race { target: &target, interpreter, question: &question },
            &found,
            seed,
            random,
        );
        found.proof
    });
}

#[test]
fn no_first_order_interpreter_exceeds_delta() {
    for_seeds(2, |seed, random| {
        let mut target = cases::target(random);
        if random.random_ratio(1, 4) {
            target = target.to_builder().activation(Activation::SaturatedLinear).build().unwrap();
        }
        let ideal = cases::compiler(&target, random).first_order(&target).unwrap();
        let question = cases::question(&target, random);
        let range = random.random_bool(0.5).then_some(-1.0..=0.5);
        let start = range.clone().map_or(MultiplierStart::Steady, MultiplierStart::Within);
        let found = bisim::compare_first_order(&target, &ideal, &start, &question)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let checked = bisim::check_first_order(&target, &ideal, &start, &question, &found.proof);
        assert_eq!(checked.unwrap(), found.delta);

        let program = ideal.encode(&target).unwrap();
        let interpreter = Machine::Ideal(&ideal, &program, range);
        assert_sound(
            &Race { target: &target, interpreter, question: &question },
            &found,
            seed,
            random,
        );
        found.proof
    });
}

#[test]
fn a_multiplier_with_loops_counts_as_a_plain_network() {
    let target = Network::new([[3.0]]).unwrap();
    let compiler = Compiler::new(0.0..=10.0).ratio(5.0).multiplier(Multiplier::MUL_STAR);
    let interpreter = compiler.compile(&target).unwrap();
    let question = Question::new(0.0..=0.0).horizon(0.5).budget(BRIEF);
    let found = bisim::compare_interpreter(&target, &interpreter, &question).unwrap();
    assert!(found.proof.reduction.is_none());
    let checked = bisim::check_interpreter(&target, &interpreter, &question, &found.proof);
    assert_eq!(checked.unwrap(), found.delta);
}

#[test]
fn extreme_numbers_give_a_bound_or_an_overflow() {
    let mut refused = Vec::new();
    for size in [1e-300, 1e-12, 1e6, 1e150, 1e308] {
        let plain = || Network::builder([[2.0]]).input_weights([[1.0]]);
        let compiler = || Compiler::new(-3.0..=3.0).input_range(0.0..=1.0);
        let unit = || Question::new(-1.0..=1.0).inputs([0.0..=0.0]);
        for (target, compiler, question) in [
            (plain(), compiler(), Question::new(-size..=size).inputs([0.0..=0.0]).independent()),
            (plain(), compiler(), unit().inputs([-size..=size])),
            (plain(), compiler(), unit().horizon(size)),
            (plain(), compiler().ratio(size), unit()),
            (plain(), Compiler::new(-size..=2.0 + size), unit()),
            (plain().tau([size]), compiler(), unit()),
            (plain().gain([size]), compiler(), unit()),
            (plain().drive([size]), compiler(), unit()),
        ] {
            let (target, question) = (target.build().unwrap(), question.budget(BRIEF));
            let interpreter = match compiler.compile(&target) {
                Ok(interpreter) => interpreter,
                Err(error) => {
                    refused.push((size, error));
                    continue;
                }
            };
            match bisim::compare_interpreter(&target, &interpreter, &question) {
                Ok(found) => {
                    let proof = &found.proof;
                    let checked = bisim::check_interpreter(&target, &interpreter, &question, proof);
                    assert_eq!(checked.unwrap(), found.delta);
                }
                Err(error) => {
                    assert!(matches!(error, bisim::Error::Overflow) && size != 1e6, "{error}");
                }
            }
        }
    }
    // Only the weight range whose width overflows cannot be compiled.
    assert!(matches!(refused[..], [(1e308, dma::Error::Range { .. })]), "{refused:?}");
}
