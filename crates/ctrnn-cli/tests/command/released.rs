//! The files of the first release keep their meaning, through the library and the command.

use std::path::{Path, PathBuf};

use bisim::Certificate;
use ctrnn_core::{Network, Simulation};
use dma::Interpreter;
use dma::stack::{Machine, Rational};
use serde_json::{Value, json};

use crate::folder::{Folder, assert_near};

/// Each certificate, its δ, and a part of its statement.
const CERTIFICATES: [(&str, f64, &str); 12] = [
    ("box", 0.072238960505556, "within -0.1:0.1"),
    ("chain", 0.08528962884508325, "Link 1: Any other inputs are 0."),
    ("deployed", 0.005679313694099952, "steps of 0.001 in f32 by plain Euler,"),
    ("ellipsoid", 0.045968994737056304, "within -0.1:0.1"),
    ("horizon", 0.07437613700132567, "from time 0 to 15.0"),
    ("interpreter", 6.526098223619813e-6, "the program 0.95,0.6,0.4,0.95"),
    ("interpreter-no-input-range", 7.38544433429866e-7, "Any inputs are 0."),
    ("lmi", 0.05099886670084544, "within -0.1:0.1"),
    ("no-input-range", 0.0879494679907252, "Any inputs are 0."),
    ("sos", 0.05147022782087954, "within -0.1:0.1"),
    ("weight-error", 0.017211303866949912, "off by ±0.01"),
    ("zonotope", 0.04589795651686534, "within -0.1:0.1"),
];
/// The state of `network.json` at time 10 from (1, −1), by a separate Runge–Kutta integration.
const EXPECTED_STATE: [f64; 2] = [1.794_342_567_777, 2.999_354_396_223];

fn get_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

fn copy_to_directory(names: &[&str]) -> Folder {
    let directory = Folder::new();
    for name in names {
        directory.write(name, &std::fs::read_to_string(get_path(name)).unwrap());
    }
    directory
}

#[test]
fn every_certificate_gives_the_same_delta_bit_for_bit() {
    for (name, delta, statement) in CERTIFICATES {
        let name = format!("{name}.certificate.json");
        let certificate = Certificate::load(get_path(&name)).unwrap();
        assert_eq!(certificate.check().unwrap().to_bits(), delta.to_bits(), "{name}");
        assert!(certificate.statement().contains(statement), "{}", certificate.statement());
        assert_eq!(Certificate::from_json(&certificate.to_json().unwrap()).unwrap(), certificate);

        let result = copy_to_directory(&[&name]).json(&format!("check {name}"));
        assert_eq!(result["delta"].as_f64().map(f64::to_bits), Some(delta.to_bits()), "{name}");
        assert_eq!(result["claim"], certificate.statement());
    }
}

#[test]
fn the_network_and_its_interpreter_open_whole_and_run() {
    let network = Network::load(get_path("network.json")).unwrap();
    let expected = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]);
    assert_eq!(network, expected.build().unwrap());
    let interpreter = Interpreter::load(get_path("interpreter.json")).unwrap();
    let program = interpreter.encode(&network).unwrap();
    assert_eq!(program, [0.95, 0.6, 0.4, 0.95]);

    let directory = copy_to_directory(&["network.json", "interpreter.json"]);
    interpreter.save(directory.path().join("saved.json")).unwrap();
    let parse_file = |name| serde_json::from_str::<Value>(&directory.read(name)).unwrap();
    assert_eq!(parse_file("saved.json"), parse_file("interpreter.json"));

    let simulation = Simulation::new(10.0).state([1.0, -1.0]);
    let interpreted = simulation.run(&interpreter.programmed(&program).unwrap());
    for (end, model, tolerance) in [
        (simulation.run(&network), "network.json", 1e-6),
        (interpreted, "interpreter.json --program network.json", 1e-4),
    ] {
        let printed = directory.json(&format!("simulate {model} --time 10 --state 1,-1"));
        for (neuron, &state) in end.unwrap().state.iter().enumerate() {
            assert_near(&json!(state), EXPECTED_STATE[neuron], tolerance);
            assert_near(&printed["state"][neuron], EXPECTED_STATE[neuron], tolerance);
        }
    }
}

/// It moves stack 0 onto stack 1, which reverses the bits, and inverts each.
#[test]
fn the_stack_machine_opens_whole_and_runs() {
    let compiled = Machine::load(get_path("machine.json")).unwrap().compile().unwrap();
    let mut run = compiled.start::<Rational>(&[vec![true, true, false, true], vec![]]).unwrap();
    assert_eq!(run.finish(100).unwrap(), 5);
    assert_eq!(run.configuration().stacks, [vec![], vec![false, true, false, false]]);

    let result = copy_to_directory(&["machine.json"]).json("stack machine.json --stacks 1101");
    assert_eq!((&result["steps"], &result["stacks"]), (&json!(5), &json!(["", "0100"])));
}
