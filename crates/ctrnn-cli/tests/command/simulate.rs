use std::process::Stdio;

use serde_json::Value;

use crate::folder::{Folder, assert_near};

#[test]
fn every_method_reaches_the_closed_form() {
    let folder = Folder::new();
    for flags in
        ["", "--method euler", "--method RK4", "--step 0.3", "--tol 1e-6", "--precision f32"]
    {
        let end =
            folder.json(&format!("simulate leaky.json --time 1 --state -1 --inputs -3 {flags}"));
        assert_eq!(end["time"], 1.0);
        let state = -2.0 + (-1f64).exp();
        assert_near(&end["state"][0], state, 2e-4);
        assert_near(&end["output"][0], 1.0 / (1.0 + (-state).exp()), 2e-4);
    }
}

#[test]
fn inputs_come_from_a_file_and_samples_go_to_one() {
    let folder = Folder::new();
    folder.write("inputs.csv", "time,u\n0,-1\n0.5,0\n");
    folder.refuses(
        "simulate oscillator.json --time 1 --inputs inputs.csv",
        "inputs.csv: numbers fill 1",
    );
    let run = "simulate leaky.json --time 1 --inputs inputs.csv";
    let end = folder.json(&format!("{run} --every 0.1 -o run.csv --plot run.svg"));
    assert_eq!(end, folder.json(run));
    assert_near(&end["state"][0], 1.0 - (-0.5f64).exp(), 1e-8);
    let csv = folder.read("run.csv");
    assert_eq!(
        (csv.lines().count(), csv.lines().last().unwrap()),
        (12, &*format!("1.0,{},{}", end["state"][0], end["output"][0]))
    );
    assert_eq!(folder.output(&format!("{run} --every 0.1")), csv);
    assert!(folder.read("run.svg").contains("leaky.json"));
}

#[test]
fn a_run_says_why_it_stopped() {
    let folder = Folder::new();
    let crossed = folder.json("simulate leaky.json --time 9 --until 0=0.5");
    assert_eq!(crossed["stop"], "event");
    assert_near(&crossed["time"], 2f64.ln(), 1e-8);
    let rested = folder.json("simulate leaky.json --time 1e6 --inputs 39 --until-rest");
    assert_eq!(rested["stop"], "rest");
    assert_near(&rested["state"][0], 40.0, 1e-7);
    folder.refuses("simulate leaky.json --time 9 --until 1=0.5", "no neuron 1");
}

#[test]
fn a_noisy_populations_samples_end_where_its_results_do() {
    let folder = Folder::new();
    folder.write("twins.jsonl", &"{\"weights\": [[0]]}\n".repeat(2));
    let output =
        folder.output("simulate twins.jsonl --time 1 --noise 1 --seed 4 --at 1 -o run.csv --json");
    let states: Vec<_> = output
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["state"][0].to_string())
        .collect();
    let csv = folder.read("run.csv");
    assert_ne!(states[0], states[1]);
    assert_eq!(
        csv.lines().skip(1).map(|row| row.split(',').nth(2).unwrap()).collect::<Vec<_>>(),
        states
    );
}

#[test]
fn extra_numbers_are_counted_beside_the_json() {
    let folder = Folder::new();
    folder.write("agent.ns", "1\n1\n0\n1\n0\n7 8 9\n");
    let (code, output, note) = folder.run("simulate agent.ns --time 1 --json");
    assert!(
        code == Some(0) && output.starts_with('{') && note.contains("3 extra numbers"),
        "{note}"
    );
}

#[test]
fn a_population_prints_a_line_a_network_at_any_thread_count() {
    let folder = Folder::new();
    let line = |index: usize| serde_json::json!({"weights": vec![vec![0; index % 4 + 1]; index % 4 + 1], "drive": vec![index; index % 4 + 1]});
    folder.write(
        "many.jsonl",
        &(0..2000).map(|index| format!("{}\n", line(index))).collect::<String>(),
    );
    for precision in ["f32", "f64"] {
        let run = format!(
            "simulate many.jsonl --time 1 --method euler --step 0.5 --json --precision {precision}"
        );
        let output = folder.output(&format!("{run} --threads 1"));
        assert_eq!(
            (output.lines().count(), &output),
            (2000, &folder.output(&format!("{run} --threads 3")))
        );
        for (index, line) in output.lines().enumerate() {
            assert_eq!(
                serde_json::from_str::<Value>(line).unwrap()["state"][index % 4],
                0.75 * index as f64
            );
        }
    }
    // The plot has room for the first few, and the rest run without samples.
    let run = "simulate many.jsonl --time 1 --step 0.5 --json";
    assert_eq!(folder.output(&format!("{run} --plot first.svg")), folder.output(run));
    assert!(folder.read("first.svg").contains("(first 100)"));
    folder.output("simulate many.jsonl --time 1 --every 1 -o many.csv --plot many.svg");
    assert!(
        folder.read("many.csv").lines().nth(3).unwrap().starts_with("1,0.0,0.0,0.0,,,0.5,0.5,,")
    );
}

#[test]
fn a_failed_member_keeps_its_line() {
    let folder = Folder::new();
    folder.write("two.jsonl", "\n{\"weights\": [[0]], \"tau\": [0.01]}\n{\"weights\": [[0]]}\n");
    let (code, output, message) =
        folder.run("simulate two.jsonl --time 1 --method euler --step 0.1 --json");
    assert!(
        code == Some(2) && message.contains("two.jsonl, line 2") && message.contains("0.02"),
        "{message}"
    );
    assert_eq!(
        output.lines().nth(1).unwrap(),
        r#"{"time":1.0,"state":[0.0],"output":[0.5],"stop":"time","steps":10,"evaluations":10}"#
    );
}

#[test]
fn bad_input_is_named_and_leaves_files_alone() {
    let folder = Folder::new();
    folder.write("typo.json", r#"{"weights": [[0]], "taus": [1]}"#);
    folder.write("run.csv", "earlier");
    for (arguments, expected) in [
        ("missing.json --time 1", "missing.json"),
        ("typo.json --time 1", "typo.json, line 1: taus"),
        ("leaky.json --time -1", "time is -1"),
        ("leaky.json --time 1 --state 1,2", "leaky.json: state has 2 numbers"),
        ("leaky.json --time 1 --inputs nan", "inputs[0] is NaN"),
        ("leaky.json --time 1 --inputs absent.csv", "absent.csv"),
        ("leaky.json --time 1 --method leapfrog", "rk4"),
        ("leaky.json --time 9 --method euler --step 2", "below 2.0"),
    ] {
        folder.refuses(&format!("simulate {arguments} -o run.csv"), expected);
        assert_eq!(folder.read("run.csv"), "earlier");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    let mut command = folder.command("simulate oscillator.json --time 1e6 --every 0.001");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
