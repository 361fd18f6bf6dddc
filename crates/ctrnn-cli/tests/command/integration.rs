//! Networks that are hard to integrate, under the command's default settings.

use serde_json::Value;

use crate::folder::{Folder, assert_near};

/// Runs `command` on `network` with `flags`, and returns its JSON.
#[track_caller]
fn run_network(command: &str, network: &str, flags: &str) -> Value {
    let directory = Folder::new();
    directory.write("network.json", network);
    directory.json(&format!("{command} network.json {flags}"))
}

#[test]
fn an_internal_pulse_sets_a_latch() {
    let latch = r#"{"weights": [[0, 0, 0], [0, 0, 0], [16, -16, 2]], "drive": [16, 16, -0.05],
        "bias": [-4, -4.16, 0], "gain": [50, 50, 1], "activation": "tanh"}"#;
    assert_near(&run_network("simulate", latch, "--time 10")["state"][2], 1.853, 5e-4);
}

#[test]
fn a_sample_of_a_stiff_network_meets_the_tolerance() {
    let directory = Folder::new();
    directory.write(
        "stiff.json",
        r#"{"weights": [[0, 0], [10, 0]], "tau": [1, 1e-9], "gain": [20, 1], "bias": [-3, 0],
            "drive": [6, 0]}"#,
    );
    let csv = directory.output("simulate stiff.json --time 5 --at 0.685");
    let state: f64 = csv.lines().nth(1).unwrap().split(',').nth(2).unwrap().parse().unwrap();
    assert!((state - 3.796_986_2).abs() < 3e-7, "{csv}");
}

#[test]
fn small_increments_accumulate_in_f32() {
    let network = r#"{"weights": [[0, 0], [0, 0]], "drive": [1, 1], "tau": [0.01, 10]}"#;
    let end = run_network("simulate", network, "--time 100 --precision f32 --method euler");
    assert_near(&end["state"][1], 1.0 - (-10_f64).exp(), 2e-7);
}

#[test]
fn until_finds_a_level_below_a_peak_and_no_asymptote() {
    let leak = r#"{"weights": [[0]], "drive": [1]}"#;
    assert_eq!(run_network("simulate", leak, "--time 1000 --until 0=1")["stop"], "time");
    // On its cycle the oscillator peaks at 4.206153.
    let directory = Folder::new();
    let state = &directory.json("simulate oscillator.json --time 600")["state"];
    let flags = format!("--time 29 --state {},{} --until 0=4.206053", state[0], state[1]);
    assert_eq!(directory.json(&format!("simulate oscillator.json {flags}"))["stop"], "event");
}

#[test]
fn a_relay_settles_or_fails_with_the_cause() {
    let relay = r#"{"weights": [[-2]], "drive": [1], "gain": [1e12], "bias": [-0.3],
        "activation": "saturated-linear"}"#;
    assert_near(&run_network("simulate", relay, "--time 10")["state"][0], 0.3, 1e-11);
    let directory = Folder::new();
    directory.write("relay.json", relay);
    let (code, _, message) = directory.run("simulate relay.json --time 10 --method dopri5");
    assert!(code == Some(1) && message.contains("no progress"), "{message}");
}

#[test]
fn a_steep_cycle_has_a_lyapunov_exponent_of_zero() {
    let ring = r#"{"weights": [[0, 0, -10], [10, 0, 0], [0, 10, 0]], "bias": [5, -5, -5],
        "gain": [1000, 1000, 1000], "activation": "saturated-linear"}"#;
    let found = run_network("analyse", ring, "--cycles --lyapunov 1 --time 500 --budget 1000");
    let estimate = &found["lyapunov"];
    assert_near(&estimate["exponents"][0], 0.0, estimate["errors"][0].as_f64().unwrap());
    assert_eq!(found["limit_cycles"]["cycles"].as_array().unwrap().len(), 1);
}
