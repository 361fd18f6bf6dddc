use bisim::{Certificate, Precision, Question, chain};
use ctrnn_core::Network;
use serde_json::{Value, json};

use crate::random::limit_work;

pub fn value(certificate: &Certificate) -> Value {
    serde_json::from_str(&certificate.to_json().unwrap()).unwrap()
}

pub fn verdict(value: &Value) -> Result<f64, String> {
    let certificate = Certificate::from_json(&value.to_string()).map_err(|e| e.to_string())?;
    certificate.check().map_err(|error| error.to_string())
}

fn edited(value: &Value, pointer: &str, new: Value) -> Value {
    let mut value = value.clone();
    *value.pointer_mut(pointer).expect(pointer) = new;
    value
}

fn question() -> Question {
    limit_work(Question::new(-1.0..=1.0).tolerance(0.1))
}

fn of_pair(question: &Question) -> Value {
    let (a, b) = (Network::new([[-3.0]]).unwrap(), Network::new([[-3.2]]).unwrap());
    value(&Certificate::new(&a, &b, question, &bisim::compare(&a, &b, question).unwrap()))
}

/// Each with the place of its networks and its question.
fn honest() -> [(Value, &'static str); 4] {
    let target = Network::new([[3.0]]).unwrap();
    let interpreter = dma::Compiler::new(0.0..=10.0).compile(&target).unwrap();
    let found = bisim::compare_interpreter(&target, &interpreter, &question()).unwrap();
    let interpreted = Certificate::of_interpreter(&target, &interpreter, &question(), &found);
    let links = super::chains::amplified();
    [
        (of_pair(&question()), ""),
        (of_pair(&question().weight_error(0.01).deployed(0.01, Precision::F32)), ""),
        (value(&interpreted.unwrap()), ""),
        (value(&Certificate::of_chain(&links, &chain::compare(&links).unwrap())), "/links/0"),
    ]
}

#[test]
fn only_the_claim_that_was_proved_is_accepted() {
    for (certificate, at) in honest() {
        let delta = certificate["delta"].as_f64().unwrap();
        assert_eq!(verdict(&certificate), Ok(delta));
        assert_eq!(verdict(&edited(&certificate, "/delta", json!(2.0 * delta))), Ok(delta));
        let proof = if at.is_empty() { "/proof" } else { "/proofs/1/gain" };
        for (pointer, new) in [
            ("/delta".to_owned(), json!(delta.next_down())),
            (format!("{at}/network_a/weights/0/0"), json!(-2.5)),
            (format!("{at}/network_b/drive/0"), json!(-0.7)),
            (format!("{at}/question/start/0/end"), json!(30.0)),
            (format!("{at}/question/weight_error"), json!(0.3)),
            (format!("{proof}/boxes/stages/0/a/0"), json!([0.25, 0.5])),
            (format!("{proof}/boxes/stages"), json!([])),
        ] {
            let verdict = verdict(&edited(&certificate, &pointer, new));
            assert!(verdict.is_err(), "{pointer}: {verdict:?} for {certificate}");
        }
    }
}

#[test]
fn a_program_cannot_change_the_claim_unseen() {
    let (a, b) = (Network::new([[0.0]]).unwrap(), Network::new([[0.0, 4.0], [0.0, 0.0]]).unwrap());
    let plain =
        Certificate::new(&a, &b, &question(), &bisim::compare(&a, &b, &question()).unwrap());
    assert!(plain.statement().contains("All neurons start anywhere in -1.0:1.0"));
    let with = |program| {
        let Certificate::Pair(mut claim) = plain.clone() else { panic!("not a pair") };
        claim.program = Some(program);
        Certificate::Pair(claim)
    };
    assert!(matches!(with(vec![]).check(), Err(bisim::Error::EmptyProgram)));
    assert!(with(vec![]).to_json().unwrap_err().to_string().contains("\"program\" is empty"));
    let statement = with(vec![0.25]).statement();
    assert!(statement.contains("held at the program 0.25") && statement.contains("start steady"));
    assert!(!statement.contains("All neurons"));
}

#[test]
fn the_statement_changes_with_each_part_of_the_question() {
    for (certificate, at) in honest() {
        let statement = |x: &Value| Certificate::from_json(&x.to_string()).unwrap().statement();
        let at = at.replace('0', "1");
        for (field, new) in [
            ("start/0/end", json!(1.0_f64.next_up())),
            ("independent", json!(true)),
            ("observe", json!([1])),
            ("on", json!("outputs")),
            ("inputs", json!([{"start": 0, "end": 1}])),
            ("horizon", json!(2)),
            ("weight_error", json!(0.5)),
            ("input_error", json!([0.5])),
            ("deployment", json!({"step": 0.5, "precision": "f64"})),
        ] {
            let changed = edited(&certificate, &format!("{at}/question/{field}"), new);
            assert_ne!(statement(&changed), statement(&certificate), "{field}");
        }
    }
}

#[test]
fn no_key_may_stand_twice() {
    let text = of_pair(&question().tolerance(100.0)).to_string();
    for key in ["format", "delta", "horizon", "weights", "cells", "until"] {
        // An escape spells the same key.
        let again = format!("\"\\u{:04x}{}\":1,\"{key}\":", key.as_bytes()[0], &key[1..]);
        let error = Certificate::from_json(&text.replacen(&format!("\"{key}\":"), &again, 1));
        let message = error.unwrap_err().to_string();
        assert!(message.contains(&format!("duplicate field \"{key}\"")), "{message}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused_before_it_is_built() {
    let certificate = of_pair(&question().tolerance(100.0));
    let refusal = |pointer, new| verdict(&edited(&certificate, pointer, new)).unwrap_err();
    let huge = json!({"weights": {"rows": 4_000_000, "columns": 4_000_000, "entries": []}});
    assert!(refusal("/network_a", huge).contains("rows and columns"));
    assert!(refusal("/format", json!("ctrnn-certificate/2")).contains("ctrnn-certificate/2"));
    assert!(refusal("/proof/boxes/cells", json!("many")).contains("proof.boxes.cells"));
    for text in ["", "[]", "{\"format\"", &"[".repeat(100_000), &"{".repeat(1_000_000)] {
        assert!(Certificate::from_json(text).is_err());
    }

    // The first would take too long, and the second too much memory.
    for neurons in [300_000, 19_000] {
        let wide = json!({"weights": {"rows": neurons, "columns": neurons, "entries": []}});
        let wide = edited(&edited(&certificate, "/network_a", wide.clone()), "/network_b", wide);
        let slow = verdict(&edited(&wide, "/proof/boxes/cells", json!(1024)));
        assert!(slow.unwrap_err().contains("more work"));
    }
}

#[test]
fn deployment_without_a_controllers_key_covers_plain_euler() {
    let read = |value: &Value| Certificate::from_json(&value.to_string()).unwrap();
    let question = question().tolerance(100.0);
    assert!(of_pair(&question)["question"].get("controllers").is_none());

    let deployed = question.deployed(0.01, Precision::F32);
    let euler = of_pair(&deployed.clone().controllers([bisim::ControllerMethod::Euler]));
    assert!(euler["question"].get("controllers").is_none());
    assert!(read(&euler).statement().contains("in f32 by plain Euler, with"));

    let default = of_pair(&deployed);
    assert_eq!(default["question"]["controllers"], json!(["rk4", "euler"]));
    assert!(read(&default).statement().contains("compensated summation) or by plain Euler"));
    let empty = edited(&default, "/question/controllers", json!([]));
    assert!(verdict(&empty).unwrap_err().contains("controllers"));
}
