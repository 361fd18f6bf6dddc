use crate::folder::{Folder, assert_near};

#[test]
fn the_witness_can_be_replayed_and_lies_just_under_delta() {
    let folder = Folder::new();
    folder.write("a.json", r#"{"weights": [[-15]]}"#);
    folder.write("b.json", r#"{"weights": [[-16]]}"#);
    let result = folder.json("compare a.json b.json --start -1:1 --budget 1e9 --plot distance.svg");
    let witness = &result["witness"];
    let replay = |network, start: &str| {
        let end = folder.json(&format!(
            "simulate {network} --time {} --state {}",
            witness["time"], witness[start][0]
        ));
        end["state"][0].as_f64().unwrap()
    };
    let distance = (replay("a.json", "start_a") - replay("b.json", "start_b")).abs();
    assert_near(&witness["distance"], distance, 1e-7);
    assert!(
        (1.0..1.05).contains(&(result["delta"].as_f64().unwrap() / distance))
            && result["method"] == "zonotope"
    );
    assert!(folder.read("distance.svg").contains("proved"));
}

#[test]
fn every_flag_reaches_the_question() {
    let folder = Folder::new();
    // The states differ by e, where ė = −e + u.
    folder.write("keen.json", r#"{"weights": [[0]], "drive": [1], "input_weights": [[2]]}"#);
    for (flags, truth) in [
        ("--start 0:1 --input-range 0:0", 0.0),
        ("--start -1:2 --independent --input-range 0:0", 3.0),
        ("--start 0:0 --input-range -3:1 --observe 0 --tolerance 0.001", 3.0),
        ("--start 0:0 --input-range -3:1 --horizon 1", 3.0 * (1.0 - (-1f64).exp())),
        ("--start 0:0 --input-range 0:0 --input-error 0.25", 0.5),
        ("--start -50:50 --independent --on outputs --input-range 0:0", 1.0),
    ] {
        let result = folder.json(&format!("compare leaky.json keen.json --budget 1e9 {flags}"));
        assert_near(&result["witness"]["distance"], truth, 0.01 * truth);
        assert!(result["delta"].as_f64().unwrap() >= truth, "{flags}: {result}");
    }
}

#[test]
fn one_network_is_compared_with_its_neighbours_and_its_deployment() {
    let folder = Folder::new();
    let found = folder.json(
        "compare leaky.json --start 0:0 --input-range 0:0 --weight-error 0.125 --tolerance 1",
    );
    assert_eq!(found["witness"]["network_b"]["weights"][0][0], 0.125);

    let flags = "--step 0.125 --precision f32";
    let found = folder
        .json(&format!("compare leaky.json --start 0:0 --input-range 0:0 --tolerance 9 {flags}"));
    let time = &found["witness"]["time"];
    let end = folder.json(&format!("simulate leaky.json --method euler --time {time} {flags}"));
    let exact = 1.0 - (-time.as_f64().unwrap()).exp();
    assert_near(&found["witness"]["distance"], end["state"][0].as_f64().unwrap() - exact, 1e-7);
    assert!(found["witness"]["distance"].as_f64() > Some(0.024));
}

#[test]
fn an_interpreter_runs_the_other_network() {
    let folder = Folder::new();
    folder.output("compile leaky.json --range -1:3 --ratio 50 -o interpreter.json");
    let result = folder.json(
        "compare leaky.json interpreter.json --start -1:1 --input-range 0:0 --horizon 3 --budget 1",
    );
    let distance = result["witness"]["distance"].as_f64().unwrap();
    assert!(distance < 0.01 && distance <= result["delta"].as_f64().unwrap());
}

#[test]
fn a_bad_question_is_named() {
    let folder = Folder::new();
    for (flags, expected) in [
        ("--start 1:-1", "low end first"),
        ("--start 0:1,0:1,0:1", "3 start ranges"),
        ("--start 0:1 --observe 1", "neuron 1"),
        ("--start 0:1 --horizon -1", "horizon"),
        ("--start 0:1 --weight-error -1", "weight error"),
        ("--start 0:1 --input-error 1", "B has 0 inputs"),
        ("--start 0:1 --step 2", "twice B's least time constant"),
        ("--start 0:1 --step 1e-8 --precision f32", "rounding can swamp"),
        ("--start 0:1e30 --step 0.1 --precision f32", "might overflow"),
        ("--start 0:1 --precision f32", "--step"),
        ("--start 0:1 --budget nan", "seconds"),
    ] {
        folder.refuses(
            &format!("compare leaky.json oscillator.json --input-range 0:0 {flags}"),
            expected,
        );
    }
}

#[test]
fn networks_with_inputs_require_an_input_range() {
    let folder = Folder::new();
    folder.write("a.json", r#"{"weights": [[1]], "input_weights": [[1]]}"#);
    folder.write("b.json", r#"{"weights": [[1]], "input_weights": [[-50]]}"#);
    folder.output("compile a.json --range -2:2 -o interpreter.json");
    for other in ["b.json", "interpreter.json", "oscillator.json", "--weight-error 0.1"] {
        folder.refuses(&format!("compare a.json {other} --start -1:1"), "--input-range");
    }
    let command = "compare a.json b.json --start -1:1 --input-range 0:0 --certificate proof.json";
    let (result, text) = (folder.json(command), folder.output(command));
    assert_eq!(result["delta"], 0.0);
    assert_eq!(result["claim"], folder.json("check proof.json")["claim"]);
    assert!(text.contains("within 0.0:0.0"), "{text}");
    assert!(folder.output("check proof.json").lines().skip(1).all(|line| text.contains(line)));
}

#[test]
fn a_trivial_bound_is_reported_by_compare_and_check() {
    let folder = Folder::new();
    // A bistable neuron: starts of opposite sign end at opposite ends of the range of tanh.
    folder.write("latch.json", r#"{"weights": [[8]], "activation": "tanh"}"#);
    for (flags, expected) in [
        ("--start -1:1 --on outputs", true),
        ("--start -1:1 --on states", true),
        ("--start 1:2 --on outputs", false),
        ("--start 1:2 --on states", false),
    ] {
        let compare = format!(
            "compare latch.json latch.json {flags} --independent --method box --budget 1e9 \
             --certificate proof.json"
        );
        for command in [&compare, "check proof.json"] {
            assert_eq!(folder.json(command)["trivial"], expected, "{command}");
            assert_eq!(folder.output(command).contains("trivial"), expected, "{command}");
        }
    }
}
