//! Other people's networks, against the states that Beer's own C++ reaches.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ctrnn_core::files::{NetworkFile, read_text};
use ctrnn_core::{InstructionSet, Method, Simulation};

use crate::textbook::distance;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CTRNN_SHARED").expect("CTRNN_SHARED names the reference data"))
        .join("data")
        .join(name)
}

#[test]
#[ignore = "needs CTRNN_SHARED"]
fn real_files_match_beers_simulator() {
    #[derive(serde::Deserialize)]
    struct Expected {
        extra_numbers: usize,
        euler: Vec<f64>,
    }
    let all: BTreeMap<String, Expected> =
        serde_json::from_str(&read_text(path("networks/expected.json")).unwrap()).unwrap();
    assert!(!all.is_empty());
    for (name, expected) in all {
        let file = NetworkFile::load(path(&format!("networks/{name}"))).unwrap();
        assert_eq!(file.extra_numbers.len(), expected.extra_numbers, "{name}");
        for set in InstructionSet::available() {
            let run = Simulation::new(10.0).method(Method::Euler).step(0.01).instruction_set(set);
            for end in
                [run.run(&file.network), run.run_population(&[&file.network]).unwrap().remove(0)]
            {
                let error = distance(&end.unwrap().state, &expected.euler);
                println!("{name} {set} {error:e}");
                assert!(error < 1e-12, "{name} with {set} is off by {error:e}");
            }
        }
    }
}

#[test]
#[ignore = "needs CTRNN_SHARED"]
fn other_files_are_refused_with_the_cause() {
    for name in ["not_a_network.ns", "headerless_gaul.dat"] {
        let message = NetworkFile::load(path(&format!("networks/{name}"))).unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("not a neuron count"), "{message}");
    }
}

#[test]
#[ignore = "needs CTRNN_SHARED"]
fn every_controlled_method_solves_the_reference_problems() {
    #[derive(serde::Deserialize)]
    struct Problem {
        network: ctrnn_core::Network,
        start: Vec<f64>,
        time: f64,
        final_state: Vec<f64>,
    }
    for name in ["ode-oscillating.json", "ode-stiff.json"] {
        let Problem { network, start, time, final_state } =
            serde_json::from_str(&read_text(path(name)).unwrap()).unwrap();
        for method in Method::ALL.iter().filter(|method| method.has_error_control()) {
            let end = Simulation::new(time)
                .state(start.clone())
                .method(method)
                .tolerance(1e-11)
                .run(&network)
                .unwrap();
            assert!(distance(&end.state, &final_state) < 1e-7, "{name} by {method}");
        }
    }
}
