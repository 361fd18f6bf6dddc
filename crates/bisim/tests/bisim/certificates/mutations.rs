//! The checker on mutated files, with every kind of proof. `CTRNN_MUTATIONS` sets how many of each.

use std::time::Duration;

use bisim::{Certificate, Method, Precision, Question, chain};
use ctrnn_core::Network;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::files::{value, verdict};
use super::reference::simulate_lower_bound;

fn question(tolerance: f64) -> Question {
    Question::new(-1.0..=1.0).tolerance(tolerance).budget(Duration::MAX)
}

/// A certificate, and a distance that its networks really reach.
fn of_pair(networks: &[Network; 2], question: Question, method: Method) -> (Value, f64) {
    let ([a, b], question) = (networks, question.method(method));
    let found = bisim::compare(a, b, &question).unwrap();
    assert_eq!(found.method, method);
    (value(&Certificate::new(a, b, &question, &found)), found.witness.distance)
}

fn of_interpreter(target: &Network, question: Question) -> (Value, f64) {
    let interpreter = dma::Compiler::new(0.0..=10.0).ratio(50.0).compile(target).unwrap();
    let found = bisim::compare_interpreter(target, &interpreter, &question).unwrap();
    let certificate = Certificate::of_interpreter(target, &interpreter, &question, &found);
    (value(&certificate.unwrap()), found.witness.distance)
}

fn neurons() -> [Network; 2] {
    [-15.0, -16.0].map(|weight| Network::new([[weight]]).unwrap())
}

fn driven() -> [Network; 2] {
    let network = |w| Network::builder([[w, -2.0], [2.0, -1.0]]).input_weights([[1.0], [0.0]]);
    [1.0, 1.1].map(|weight| network(weight).build().unwrap())
}

/// A pointer to some part. Going down by chance reaches the small fields beside the long lists.
fn place(mut value: &Value, random: &mut ChaCha8Rng) -> String {
    let mut pointer = String::new();
    while pointer.is_empty() || random.random_bool(0.93) {
        let parts: Vec<_> = match value {
            Value::Array(items) => (0..).map(|k| k.to_string()).zip(items).collect(),
            Value::Object(fields) => fields.iter().map(|(name, x)| (name.clone(), x)).collect(),
            _ => Vec::new(),
        };
        let Some((name, part)) = parts.choose(random) else { break };
        (pointer, value) = (format!("{pointer}/{name}"), part);
    }
    pointer
}

fn mutate(whole: &mut Value, random: &mut ChaCha8Rng) {
    let odd = json!([
        0,
        1,
        2,
        -1,
        25,
        1024,
        4_000_000_000_u32,
        u64::MAX,
        0.5,
        -0.0,
        1e-9,
        1e30,
        1e154,
        1e308,
        -1e308,
        5e-324,
        null,
        true,
        [],
        [0],
        {}
    ]);
    let odd = odd.as_array().unwrap().choose(random).unwrap().clone();
    let other = whole.pointer(&place(whole, random)).unwrap().clone();
    let pointer = place(whole, random);
    let factors = [0.0, -1.0, 0.1, 0.5, 0.99, 1.0 - 1e-9, 1.0 + 1e-9, 1.01, 2.0, 10.0, 1e6];
    match (whole.pointer_mut(&pointer).unwrap(), random.random_range(0..10)) {
        (part, 0..=2) => *part = odd,
        (part, 3) => *part = other,
        (Value::Bool(flag), _) => *flag = !*flag,
        (Value::Number(count), _) if count.is_u64() => {
            *count =
                count.as_u64().unwrap().saturating_add_signed(random.random_range(-2..3)).into();
        }
        (part @ Value::Number(_), _) => {
            *part = json!(part.as_f64().unwrap() * factors.choose(random).unwrap());
        }
        (Value::Array(items), choice) if !items.is_empty() => {
            let [i, j] = [(); 2].map(|()| random.random_range(0..items.len()));
            match choice {
                4 | 5 => drop(items.remove(i)),
                6 => items.truncate(i),
                7 => items.swap(i, j),
                _ => items.insert(i, items[j].clone()),
            }
        }
        (part, _) => *part = odd,
    }
}

fn parse_certificate(value: &Value) -> Certificate {
    Certificate::from_json(&value.to_string()).unwrap()
}

/// Whatever the checker accepts must be true.
fn fuzz((mut honest, truth): (Value, f64)) {
    let count = std::env::var("CTRNN_MUTATIONS").map_or(200, |count| count.parse().unwrap());
    honest["delta"] = json!(f64::MAX);
    let proof = if honest["proof"].is_null() { "proofs" } else { "proof" };
    // The simulation must come close to the truth, or it could not expose a false δ.
    let (certificate, random) = (parse_certificate(&honest), &mut ChaCha8Rng::seed_from_u64(0));
    let simulated = (0..16).map(|_| simulate_lower_bound(&certificate, random).unwrap());
    let simulated = simulated.fold(0.0, f64::max);
    assert!((0.5 * truth..1.05 * truth).contains(&simulated), "{simulated} for {truth}");

    let (mut mutated_proof_count, mut mutated_claim_count) = (0, 0);
    for seed in 0..count {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut mutant, keeps_claim) = (honest.clone(), random.random_bool(0.6));
        for _ in 0..*[1, 1, 2, 4].choose(random).unwrap() {
            mutate(if keeps_claim { &mut mutant[proof] } else { &mut mutant }, random);
        }
        let verdict = std::panic::catch_unwind(|| verdict(&mutant));
        let Ok(delta) = verdict.unwrap_or_else(|_| panic!("seed {seed}: {mutant}")) else {
            continue;
        };
        let lower_bound = if keeps_claim {
            Some(truth * (1.0 - 1e-4))
        } else {
            simulate_lower_bound(&parse_certificate(&mutant), random)
        };
        if let Some(lower_bound) = lower_bound.filter(|&bound| bound > 0.0) {
            assert!(delta >= lower_bound, "seed {seed}: {delta} < {lower_bound} in {mutant}");
            *(if keeps_claim { &mut mutated_proof_count } else { &mut mutated_claim_count }) += 1;
        }
    }
    // Only the mutants that were accepted and compared with a positive distance count.
    assert!(mutated_proof_count > count / 20, "{mutated_proof_count}");
    assert!(mutated_claim_count > count / 100, "{mutated_claim_count}");
}

#[test]
fn boxes() {
    fuzz(of_pair(&driven(), question(0.1).inputs([-1.0..=1.0]).horizon(2.0), Method::Box));
    let deployed = question(0.1).weight_error(0.01).deployed(0.01, Precision::F32);
    fuzz(of_pair(&neurons(), deployed, Method::Box));
}

#[test]
fn zonotopes() {
    fuzz(of_pair(&neurons(), question(0.1), Method::Zonotope));
    fuzz(of_pair(&driven(), question(0.2).inputs([0.0..=0.1]).horizon(2.0), Method::Zonotope));
}

#[test]
fn ellipsoids() {
    fuzz(of_pair(&neurons(), question(0.1), Method::Ellipsoid));
}

#[test]
fn quadratic_barriers() {
    fuzz(of_pair(&neurons(), question(0.1), Method::Lmi));
}

#[test]
fn polynomial_barriers() {
    fuzz(of_pair(&neurons(), question(0.1), Method::Sos));
}

#[test]
fn interpreters() {
    fuzz(of_interpreter(&Network::new([[3.0]]).unwrap(), question(0.5)));
    let tubes = of_interpreter(&Network::new([[7.0, 2.0], [1.0, 9.0]]).unwrap(), question(0.3));
    assert!(tubes.0["proof"]["reduction"]["parts"].as_array().unwrap().len() > 1);
    fuzz(tubes);
}

#[test]
fn chains() {
    let links = super::chains::amplified();
    fuzz((value(&Certificate::of_chain(&links, &chain::compare(&links).unwrap())), 0.499));
}
