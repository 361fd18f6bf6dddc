//! The checker refuses, or charges for, whatever is wrong with a proof.

use std::sync::LazyLock;
use std::time::Duration;

use bisim::poly::{Monomial, Polynomial};
use bisim::proof::{Barrier, Boxes, Refinement, Stage};
use bisim::sos::Squares;
use bisim::{Error, Flaw, Method, Observable, Proof, Question, check, compare};
use ctrnn_core::{Activation, Network};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

/// The networks really get this far apart.
const TRUTH: f64 = 0.065_741_87;

fn neuron(weight: f64) -> Network {
    Network::new([[weight]]).unwrap()
}

fn question() -> Question {
    Question::new(-1.0..=1.0).method(Method::Sos).budget(Duration::MAX)
}

static PROOF: LazyLock<Proof> =
    LazyLock::new(|| compare(&neuron(-15.0), &neuron(-16.0), &question()).unwrap().proof);

fn check_damaged(damage: impl FnOnce(&mut Proof)) -> Result<f64, Error> {
    let mut proof = PROOF.clone();
    damage(&mut proof);
    check(&neuron(-15.0), &neuron(-16.0), &question(), &proof)
}

fn barrier(proof: &mut Proof) -> &mut Barrier {
    let Some(Refinement::Sos(barrier)) = &mut proof.refinement else { panic!("no barrier") };
    barrier
}

#[test]
fn a_proof_survives_json() {
    let read = serde_json::from_str(&serde_json::to_string(&*PROOF).unwrap()).unwrap();
    assert_eq!(*PROOF, read);
    assert!(check_damaged(|proof| *proof = read).unwrap() < 1.01 * TRUTH);
}

#[test]
fn damaged_proofs_are_rejected() {
    let damages: [fn(&mut Proof); 17] = [
        |p| p.boxes.stages.clear(),
        |p| p.boxes.cells = 0,
        |p| p.boxes.contracting = true,
        |p| p.boxes.stages[0].until = Some(1e9),
        |p| p.boxes.stages[0].a[0][0] += 0.01,
        |p| p.boxes.stages[0].b[0][1] -= 0.01,
        |p| p.boxes.stages[0].b[0][1] = f64::NAN,
        |p| p.boxes.stages[0].difference[0][1] = 0.06,
        |p| p.boxes.stages[0].difference.clear(),
        |p| barrier(p).rate = -1.0,
        |p| barrier(p).frame.assumed = Some(0.06),
        |p| barrier(p).frame.unit = 0.0,
        |p| barrier(p).frame.degree = u32::MAX,
        |p| barrier(p).allowances.clear(),
        |p| barrier(p).decrease.of_set.clear(),
        |p| barrier(p).function = Polynomial::variable(5),
        |p| barrier(p).function = Polynomial::from_iter([(Monomial::from(vec![u32::MAX]), 1.0)]),
    ];
    for (index, damage) in damages.into_iter().enumerate() {
        let result = check_damaged(damage);
        assert!(matches!(result, Err(Error::Rejected(_))), "damage {index}: {result:?}");
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        number if number.is_f64() => vec![number],
        _ => Vec::new(),
    }
}

#[test]
fn no_changed_number_buys_a_false_bound() {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let intact = serde_json::to_value(&*PROOF).unwrap();
    let parts = ["", "/function", "/frame", "/rate", "/allowances", "/at_start", "/above_distance"];
    for round in 0..420 {
        let mut json = intact.clone();
        let part = json.pointer_mut(&format!("/refinement/sos{}", parts[round % parts.len()]));
        let mut numbers = numbers(part.unwrap());
        let number = numbers.swap_remove(random.random_range(0..numbers.len()));
        let factor = [0.0, -1.0, 0.5, 0.99, 1.01, 2.0, 1e300][random.random_range(0..7)];
        *number = (number.as_f64().unwrap() * factor).clamp(-f64::MAX, f64::MAX).into();
        let result = check_damaged(|proof| *proof = serde_json::from_value(json).unwrap());
        assert!(!result.is_ok_and(|delta| delta < TRUTH), "round {round}");
    }
}

#[test]
fn a_lowered_barrier_gains_nothing() {
    let intact = check_damaged(|_| ()).unwrap();
    let lowered = check_damaged(|p| barrier(p).function = &barrier(p).function - 0.5).unwrap();
    assert!((lowered - intact).abs() < 1e-9);
}

#[test]
fn other_networks_and_wider_questions_cannot_borrow_a_proof() {
    let (a, b) = (neuron(-15.0), neuron(-16.0));
    let claimed = check(&a, &b, &question(), &PROOF).unwrap();
    let refuses = |b: &Network, question: &Question| {
        !check(&a, b, question, &PROOF).is_ok_and(|delta| delta <= claimed)
    };
    // Each of these really is further from A than the claim.
    for changed in [
        b.to_builder().weights([[-16.05]]),
        b.to_builder().drive([-0.01]),
        b.to_builder().bias([0.01]),
        b.to_builder().tau([0.98]),
        b.to_builder().activation(Activation::Tanh),
    ] {
        assert!(refuses(&changed.build().unwrap(), &question()));
    }
    assert!(refuses(&b, &question().independent()));
    assert!(refuses(&b, &Question::new(-1.0..=1.5)));
}

#[test]
fn boxes_for_a_horizon_hold_no_longer() {
    let (a, b) = (neuron(0.0), neuron(0.0).to_builder().drive([1.0]).build().unwrap());
    let until =
        |time| Question::new(0.0..=0.0).horizon(time).method(Method::Box).budget(Duration::MAX);
    let mut proof = compare(&a, &b, &until(0.5)).unwrap().proof;
    let later = check(&a, &b, &until(0.6), &proof);
    assert!(matches!(later, Err(Error::Rejected(Flaw::EndsEarly(0.5)))));
    proof.boxes.stages.last_mut().unwrap().until = Some(0.6);
    assert!(matches!(check(&a, &b, &until(0.6), &proof), Err(Error::Rejected(Flaw::Leak { .. }))));
}

fn one_stage(stage: Stage, cells: usize, contracting: bool) -> Proof {
    Proof {
        boxes: Boxes { stages: vec![stage], cells, contracting },
        refinement: None,
        reduction: None,
    }
}

#[test]
fn a_box_whose_width_overflows_hides_no_states() {
    // From 0, these end up 1 apart.
    let (a, b) = (neuron(0.0), neuron(0.0).to_builder().drive([1.0]).build().unwrap());
    let stage = Stage {
        until: None,
        a: vec![[-1e308, 1e308]],
        b: vec![[-2.0, 2.0]],
        difference: vec![[0.0, 0.0]],
    };
    let result = check(&a, &b, &Question::new(0.0..=0.0), &one_stage(stage, 1, false));
    assert!(matches!(result, Err(Error::Rejected(Flaw::Leak { .. }))), "{result:?}");
}

#[test]
fn no_invented_box_buys_a_false_bound() {
    // From 0, A rests and B rises to 1 − e^(−t).
    let (a, b) = (neuron(0.0), neuron(0.0).to_builder().drive([1.0]).build().unwrap());
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let sizes = [0.0, 5e-324, 1e-160, 0.3, 1.0, 2.0, 800.0, 1e160, 1e308, f64::MAX];
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut bounds = || vec![[-1.0, 1.0].map(|sign| sign * sizes[random.random_range(0..10)])];
        let mut stage = Stage { until: None, a: bounds(), b: bounds(), difference: bounds() };
        let mut question = Question::new(0.0..=0.0);
        question.horizon = random.random_bool(0.5).then_some(0.5);
        stage.until = question.horizon;
        let mut truth = question.horizon.map_or(1.0, |time| 1.0 - (-time).exp());
        if random.random() {
            (question.on, truth) = (Observable::Outputs, 1.0 / (1.0 + (-truth).exp()) - 0.5);
        }
        let proof = one_stage(stage, random.random_range(1..4), random.random());
        if let Ok(delta) = check(&a, &b, &question, &proof) {
            assert!(delta >= truth, "{delta} from {proof:?} for {question:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "{accepted}");
}

#[test]
fn foreign_variables_are_refused_before_they_are_multiplied_out() {
    // Each of the half a million products would be as long as its factors: 20 GB in all.
    let basis = (10_000..11_000).map(Monomial::variable).collect();
    let result = check_damaged(|p| barrier(p).decrease.alone = Squares { basis, roots: vec![] });
    assert!(matches!(result, Err(Error::Rejected(Flaw::Malformed(_)))), "{result:?}");
}
