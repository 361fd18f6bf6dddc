//! The SDP solver against CSDP's optima on SDPLIB and on sum-of-squares programmes. The files are
//! not part of the project: `CTRNN_SHARED` names the folder that holds them.

use std::path::PathBuf;

use bisim::sdp::sdpa::{self, Answer};
use bisim::sdp::{Settings, Status};

/// The name, the entry in the `csdp` column of `optimal.tsv`, and our answer, for each problem.
fn answers(set: &str) -> Vec<(String, String, Answer)> {
    let folder = PathBuf::from(std::env::var_os("CTRNN_SHARED").unwrap()).join("data").join(set);
    let table = std::fs::read_to_string(folder.join("optimal.tsv")).unwrap();
    let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let column = rows.next().unwrap().iter().position(|&title| title == "csdp").unwrap();
    let solve = |name| sdpa::solve_file(folder.join(format!("{name}.dat-s")), &Settings::default());
    let answers: Vec<_> =
        rows.map(|row| (row[0].into(), row[column].into(), solve(row[0]).unwrap())).collect();
    assert!(!answers.is_empty());
    answers
}

#[track_caller]
fn assert_near(name: &str, answer: &Answer, expected: f64, tolerance: f64) {
    let error = (answer.objective.unwrap() / expected - 1.0).abs();
    assert!(error <= tolerance, "{name} is off by {error:e}");
}

#[test]
#[ignore = "reads the reference data"]
fn sdplib() {
    for (name, expected, answer) in answers("sdplib") {
        match expected.parse() {
            Err(_) => assert_eq!(answer.status.to_string(), expected, "{name}"),
            // These have no reliable optimum, so they need only not be confidently wrong.
            Ok(_) if name.starts_with("hinf") && answer.status != Status::Optimal => {
                assert!(matches!(answer.status, Status::Inaccurate | Status::Failed), "{name}");
            }
            Ok(optimum) => {
                assert_ne!(answer.status, Status::Failed, "{name}");
                assert_near(&name, &answer, optimum, 2e-5);
            }
        }
    }
}

#[test]
#[ignore = "reads the reference data"]
fn sums_of_squares() {
    for (name, expected, answer) in answers("sos") {
        assert_eq!(answer.status == Status::Optimal, expected != "infeasible", "{name}");
        if let Ok(optimum) = expected.parse() {
            assert_near(&name, &answer, optimum, 1e-6);
        }
    }
}
