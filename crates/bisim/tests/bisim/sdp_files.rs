//! Reading and writing SDPA sparse files.

use std::time::{Duration, Instant};

use approx::assert_abs_diff_eq;
use bisim::sdp::{Problem, Settings, Status, sdpa};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// Minimise x₁ + 4·x₂ such that [[x₁, 1], [1, x₂]] is PSD and x₂ ≥ 1. The optimum is 5, at (1, 1).
const PLAIN: &str = "2\n2\n2 -1\n1 4\n0 1 1 2 -1\n0 2 1 1 1\n1 1 1 1 1\n2 1 2 2 1\n2 2 1 1 1\n";

const ORNATE: &str = "\u{feff}\"a title, 2 x 2\r\n* a remark\r\n  2 = mDIM\r\n2=nBLOCK\r\n\
    (2, -1) = bLOCKsTRUCT\r\n{+1.0,\r\n 0.4D+01}\r\n\r\n2,2,1,1,1.\r\n0 1 2 1 -1e0 * below\r\n\
    0\t1\t1\t2\t-1\r\n# a remark\r\n0 2 1 1 1\r\n1 1 1 1 1\r\n2 1 2 2 +1";

fn answer(text: &str) -> sdpa::Answer {
    sdpa::parse(text).unwrap().solve(&Settings::default()).unwrap().into()
}

#[test]
fn comments_braces_and_commas_change_nothing() {
    assert_eq!(sdpa::parse(ORNATE).unwrap(), sdpa::parse(PLAIN).unwrap());
    assert_eq!(sdpa::parse(&ORNATE.replace('\n', "")).unwrap(), sdpa::parse(PLAIN).unwrap());
    assert_abs_diff_eq!(answer(PLAIN).objective.unwrap(), 5.0, epsilon = 1e-6);
}

#[test]
fn infeasibility_is_on_the_side_that_the_file_means() {
    // x ≥ 1 and −x ≥ 0; then the least −x with x ≥ 0.
    let infeasible = answer("1\n1\n-2\n1\n0 1 1 1 1\n1 1 1 1 1\n1 1 2 2 -1\n");
    assert_eq!((infeasible.status, infeasible.objective), (Status::PrimalInfeasible, None));
    assert_eq!(answer("1\n1\n1\n-1\n1 1 1 1 1\n").status, Status::DualInfeasible);
}

#[test]
fn faults_are_named_with_their_line() {
    let with_entry = |entry: &str| format!("{PLAIN}{entry}\n");
    for (text, line, cause) in [
        (String::new(), 1, "the number of constraints, but the text ends"),
        ("2\n1\n0\n".into(), 3, "size 0"),
        ("1\n1\n-99999999999\n".into(), 3, "more than 10000000 rows"),
        ("99999999999999\n1\n2\n1 2\n".into(), 4, "an entry of the vector c, but the text ends"),
        (with_entry("3 1 1 1 1"), 10, "a matrix number from 0 to 2, but found 3"),
        (with_entry("1 3 1 1 1"), 10, "a block number from 1 to 2"),
        (with_entry("1 1 0 1 1"), 10, "a row from 1 to 2"),
        (with_entry("1 1 1 2 nan"), 10, "not a finite number"),
        (with_entry("1 1 1 2 one"), 10, "found `one`"),
        (with_entry("1 1 1 2\n1 1 2 2 1"), 10, "five numbers on one line"),
        (with_entry("1 1 1 2 0,25"), 10, "decimal point"),
        (with_entry("0 1 2 1 7"), 10, "already given on line 5"),
        ("1\n1\n-2\n1\n1 1 1 2 1\n".into(), 5, "off its diagonal"),
    ] {
        let error = sdpa::parse(&text).unwrap_err();
        assert!(error.line == Some(line) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn extension_sections_are_rejected_by_name() {
    for (section, expected) in [
        ("*INTEGER\n*1\n", "integer variables (the section *INTEGER)"),
        ("*INTEGER*\r\n*1\r\n", "*INTEGER"),
        ("  * integer \n", "*INTEGER"),
        ("*INTEGER variables follow\n", "*INTEGER"),
        ("*RANK1\n*1\n", "rank-1 constraints (the section *RANK1)"),
        ("*BINARY\n\n*2\n", "the extension section *BINARY"),
    ] {
        let error = sdpa::parse(&format!("{PLAIN}{section}")).unwrap_err();
        assert!(error.line == Some(10) && error.to_string().contains(expected), "{error}");
    }
    assert!(sdpa::parse(&format!("*INTEGER\n*1\n{PLAIN}")).is_err());
    let commented = format!("*INTEGER PROGRAM, relaxed\n{PLAIN}* integer data\n*END\n");
    assert_eq!(sdpa::parse(&commented).unwrap(), sdpa::parse(PLAIN).unwrap());
}

#[test]
fn a_written_file_is_solved_from_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("problem.dat-s");
    let missing = sdpa::solve_file(&path, &Settings::default()).unwrap_err();
    assert!(missing.to_string().contains("problem.dat-s"));

    let mut problem = sdpa::parse(PLAIN).unwrap();
    sdpa::save(&path, &problem).unwrap();
    assert_eq!(sdpa::load(&path).unwrap(), problem);
    assert_eq!(sdpa::solve_file(&path, &Settings::default()).unwrap().status, Status::Optimal);

    problem.add_constraint([], f64::NAN);
    assert!(matches!(sdpa::save(&path, &problem), Err(sdpa::Error::Refused(_))));
    assert!(sdpa::load(&path).is_ok());
}

#[test]
fn free_variables_are_written_as_differences() {
    let mut problem = Problem::new();
    let (free, surplus) = (problem.add_free(), problem.add_nonnegative());
    problem.add_constraint([(free, 1.0), (surplus, -1.0)], -3.0);
    problem.minimise([(free, 1.0)]);
    let text = sdpa::to_text(&problem).unwrap();
    assert!(text.starts_with("*free 1\n1\n2\n-1 -2\n"), "{text}");
    // Recognised again, the variable goes with its row, and nothing is left to iterate on.
    let answer = answer(&text);
    assert_eq!((answer.objective, answer.solution.iterations), (Some(3.0), 0));
}

/// Spoils a valid file in a few places, then reads it and, if that succeeds, solves it.
fn survive_mutation(seed: u64) {
    const WORDS: [&str; 24] = [
        "0",
        "1",
        "2",
        "3",
        "-1",
        "-2",
        "17",
        "9999",
        "-9999",
        "1e308",
        "-1e308",
        "1e-308",
        "5e-324",
        "1e150",
        "1e-17",
        "nan",
        "18446744073709551615",
        "-9223372036854775808",
        "\n",
        "{",
        "*",
        "=",
        "é",
        "",
    ];
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let original = [PLAIN, ORNATE].choose(rng).unwrap();
    let mut words: Vec<String> = original.split_inclusive([' ', '\n']).map(String::from).collect();
    for _ in 0..rng.random_range(1..5) {
        let [at, other] = [(); 2].map(|()| rng.random_range(0..words.len()));
        let ending = words[at].chars().last().unwrap_or(' ');
        match rng.random_range(0..8) {
            0 => words.swap(at, other),
            1 => words[at].push(char::from(rng.random::<u8>())),
            2 => words.truncate(at + 1),
            3 => words.push(format!(
                "\n{} 1 {} 2 {}\n",
                at % 3,
                1 + other % 2,
                WORDS.choose(rng).unwrap()
            )),
            _ => words[at] = format!("{}{ending}", WORDS.choose(rng).unwrap()),
        }
    }
    let text = words.concat();
    let Ok(problem) = sdpa::parse(&text) else { return };
    if let Ok(solution) = problem.solve(&Settings { memory_limit: 1 << 20, ..Settings::default() })
    {
        let is_sound = solution.objective.is_finite() && solution.residuals.worst() <= 1e-8;
        assert!(solution.status != Status::Optimal || is_sound, "{text}");
        sdpa::parse(&sdpa::to_text(&problem).unwrap()).unwrap();
    }
}

/// Set `CTRNN_FUZZ_SECONDS` to go on for longer.
#[test]
fn mutated_files_never_panic() {
    let seconds = std::env::var("CTRNN_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let cases =
        (0..).take_while(|&seed| seed < 20_000 || Instant::now() < end).map(survive_mutation);
    println!("{} cases", cases.count());
}
