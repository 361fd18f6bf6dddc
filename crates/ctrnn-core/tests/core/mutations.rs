//! The readers on damaged files and false claims. `CTRNN_MUTATIONS` sets how many are tried.

use ctrnn_core::files::{NetworkFile, Population, parse_inputs, parse_recordings};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const SPLICES: &str = "0~1~3~-~+~.~,~;~ ~\t~\n~\r~\"~#~e~E308~e-400~nan~inf~2000000000~4999999~\
    18446744073709551616~time~state1~input0~run~NA~\u{feff}~\u{a0}~−~é~[~]~{~}~:~null";

/// Each is one of the `seeds` with a few pieces replaced, cut out or repeated.
fn mutants<'a>(seeds: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    let count = std::env::var("CTRNN_MUTATIONS").map_or(3000, |count| count.parse().unwrap());
    let splices: Vec<_> = SPLICES.split('~').collect();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    (0..count).map(move |_| {
        let mut text: Vec<_> = seeds.choose(&mut random).unwrap().chars().collect();
        for _ in 0..random.random_range(1..5) {
            let start = random.random_range(0..=text.len());
            let longest = if random.random_bool(0.2) { 40 } else { 2 };
            let piece = start..text.len().min(start + random.random_range(0..longest));
            let new = match random.random_range(0..4) {
                0 => Vec::new(),
                1 => text[piece.clone()].repeat(2),
                _ => splices.choose(&mut random).unwrap().chars().collect(),
            };
            text.splice(piece, new);
        }
        text.into_iter().collect()
    })
}

#[test]
fn a_damaged_ns_is_refused_or_read_as_it_stands() {
    let seeds = ["2\n\n0.5 2\n\n-1 1.25\n\n3 4\n\n10 20\n30 -4e1\n", "1.0e+00\r\n1\t2\t3\t4 5 6"];
    let mut accepted = 0;
    for text in mutants(&seeds) {
        let Ok(file) = NetworkFile::from_ns(&text) else { continue };
        let (network, plain) = (&file.network, text.replace('\u{feff}', ""));
        let mut read = vec![network.neurons() as f64];
        read.extend(network.tau().iter().chain(network.bias()).chain(network.gain()));
        read.extend(network.weights().to_dense().t());
        assert!(read.iter().all(|number| number.is_finite()), "{text:?}");
        read.extend(&file.extra_numbers);
        let written: Vec<f64> = plain.split_whitespace().map(|x| x.parse().unwrap()).collect();
        assert_eq!(format!("{read:?}"), format!("{written:?}"));
        accepted += 1;
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn damaged_sparse_ns_is_rejected_or_has_only_weights_from_the_file() {
    let seeds = [
        "2 2 2\n\n1 1\n\n-2.75 -1.75\n\n1 1\n\n2  1 4.5  2 1\n2  1 -1  2 4.5\n\n0\n0\n",
        "3 2 1\n\n1 2 3\n\n0 0 0\n\n1 1 1\n\n0.1 0.2 0.3\n\n\n1 4.5  3 1\n2 7\n\n\n\n\n",
    ];
    let mut accepted_count = 0;
    for text in mutants(&seeds) {
        let Ok(file) = NetworkFile::from_ns(&text) else { continue };
        let plain = text.replace('\u{feff}', "");
        let numbers: Vec<f64> = plain.split_whitespace().map(|x| x.parse().unwrap()).collect();
        assert!(file.network.weights().entries().all(|(.., w)| numbers.contains(&w)), "{text:?}");
        accepted_count += 1;
    }
    assert!(accepted_count > 300, "{accepted_count}");
}

#[test]
fn a_damaged_table_is_refused_or_gives_finite_numbers() {
    let seeds = [
        "Run 3\ntime,input0,state0\n0,1,0.5\n0.5,\"2\",0.25\n2,1,7\n",
        "run;time;output1\n0;0;0,5\n0;1;\n0;2;0,75\n1;0;0,5\n1;1,5;1\n",
        "# time state0\n0 1\n\n1 2\n",
    ];
    let mut accepted = 0;
    for text in mutants(&seeds) {
        if let Ok(inputs) = parse_inputs(&text) {
            assert!(inputs.at(1.0).iter().all(|value| value.is_finite()), "{text:?}");
        }
        for recording in parse_recordings(&text).unwrap_or_default() {
            assert!(!recording.values().iter().any(|value| value.is_infinite()), "{text:?}");
            accepted += 1;
        }
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn a_damaged_population_is_refused_or_survives_a_round_trip() {
    let seeds = [
        "{\"weights\": [[1, 2], [3, 4.5]], \"tau\": [1, 2]}\n\u{feff}{\"weights\": [[1]]}",
        r#"{"weights": {"rows": 2, "columns": 2, "entries": [[0, 1, 2.5]]}, "interpreter": [1]}"#,
    ];
    let mut accepted = 0;
    for text in mutants(&seeds).filter(|text| !text.contains("4999999")) {
        for network in Population::parse(&text).into_iter().flat_map(|all| all.networks) {
            let again = NetworkFile::from_json(&serde_json::to_string(&network).unwrap());
            assert_eq!(again.unwrap().network, network);
            accepted += 1;
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn a_header_in_a_comment_names_the_recorded_columns() {
    let plain = "time input0 state0\n0 1 0.5\n1 2 0.75\n";
    let [plain, commented] = [plain, &format!("# {plain}")].map(|x| parse_recordings(x).unwrap());
    assert_eq!(commented[0].signals(), plain[0].signals());
    assert_eq!(commented[0].inputs().at(1.0), [2.0]);
}
