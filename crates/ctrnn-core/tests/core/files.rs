use std::fs;

use ctrnn_core::files::{NetworkFile, Population, save_population};
use ctrnn_core::{Network, RandomNetworks, Simulation, Weights};
use ndarray::array;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::textbook::{ACTIVATIONS, oscillator};

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<NetworkFile, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    NetworkFile::load(folder.path().join(name)).map_err(|error| error.to_string())
}

fn saved_and_loaded(network: &Network) -> (Network, u64) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("network.json");
    network.save(&path).unwrap();
    (Network::load(&path).unwrap(), fs::metadata(&path).unwrap().len())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(100) })]

    #[test]
    fn numbers_survive_bit_for_bit(numbers in prop::array::uniform8(any::<f64>()), activation in prop::sample::select(&ACTIVATIONS[..])) {
        let [a, b, c, d, e, f, g, h] = numbers;
        let network = Network::builder([[a, b], [c, -0.0]]).bias([d, e]).gain([f, 0.0]).input_weights([[g], [h]]).activation(activation);
        let network = network.build().unwrap();
        // Debug prints every digit, and the sign of zero.
        prop_assert_eq!(format!("{:?}", saved_and_loaded(&network).0), format!("{network:?}"));
    }

    #[test]
    fn no_text_makes_a_reader_panic(text in r#"(\{"weights":|[\[\]{},;:" \t\r\n]|-?[0-9]{1,2}|\.|e|é|time){0,30}"#) {
        let results = [NetworkFile::from_json(&text).err(), NetworkFile::from_ns(&text).err(), ctrnn_core::files::parse_inputs(&text).err()];
        prop_assert!(results.iter().flatten().all(|error| !error.to_string().is_empty()));
    }
}

#[test]
fn large_sparse_networks_stay_small() {
    let ring = Network::new(
        Weights::sparse(5000, 5000, (0..5000).map(|i| (i, (i + 1) % 5000, 0.1 * i as f64)))
            .unwrap(),
    )
    .unwrap();
    let (loaded, bytes) = saved_and_loaded(&ring);
    assert!(loaded == ring && bytes < 400_000);
}

#[test]
fn json_is_read_however_it_was_saved() {
    let text = "{\r\n\"weights\": [[4.5, 1], [-1, 4.5]],\r\n\"bias\": [-2.75, -1.75], \"input_weights\": []}\r\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in
        [load("a.json", text), load("A.JSON", format!("\u{feff}{text}")), load("a.txt", utf16)]
    {
        assert_eq!(file.unwrap().network, oscillator());
    }
}

/// Drops dimensions of size 1, as MATLAB's `jsonencode` does.
fn squeeze_arrays(value: Value) -> Value {
    match value {
        Value::Array(mut items) if items.len() == 1 => squeeze_arrays(items.remove(0)),
        Value::Array(items) => items.into_iter().map(squeeze_arrays).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(name, field)| (name, squeeze_arrays(field))).collect()
        }
        scalar => scalar,
    }
}

#[test]
fn matlab_json_reads_for_every_shape() {
    for (neurons, inputs) in (1..4).flat_map(|neurons| (0..4).map(move |inputs| (neurons, inputs)))
    {
        let network = RandomNetworks::new(neurons).inputs(inputs).network(7).unwrap();
        let text = squeeze_arrays(serde_json::to_value(&network).unwrap()).to_string();
        assert_eq!(NetworkFile::from_json(&text).unwrap().network, network, "{text}");
    }
    let expected = Network::builder([[0.0, 2.0], [0.0, 0.0]]).input_weights([[1.0], [0.0]]);
    let expected = expected.bias([3.0, 4.0]).build().unwrap();
    for text in [
        r#"{"weights":[[0,2],[0,0]],"input_weights":[1,0],"bias":[3,4],"tau":null}"#,
        r#"{"weights":{"rows":2,"columns":2,"entries":[0,1,2]},"input_weights":[1,0],"bias":[[3],[4]]}"#,
    ] {
        assert_eq!(NetworkFile::from_json(text).unwrap().network, expected, "{text}");
    }
}

#[test]
fn bad_json_names_the_file_the_place_and_the_cause() {
    for (text, expected) in [
        ("", "a.json: the file is empty"),
        ("[[1]]", "not a list"),
        ("{}", "missing field `weights`"),
        (
            "{\"weights\": [[1]],\n \"biases\": [0]}",
            "a.json, line 2: biases: unknown field `biases`",
        ),
        (r#"{"layers": 3, "format": "ctrnn/2"}"#, "\"ctrnn/2\""),
        (r#"{"weights": [[1]], "format": "ctrnn/2"}"#, "\"ctrnn/2\""),
        (
            r#"{"weights": [[1]], "gap_weights": [[0]]}"#,
            "not support gap junctions (`gap_weights`)",
        ),
        (r#"{"weights": [[1]], "form": "rate"}"#, "not support a choice of equation (`form`)"),
        (r#"{"format": "ctrnn/2", "readout": {}}"#, "(`readout`); the format is \"ctrnn/2\""),
        (r#"{"weights": [1, 2, 3, 4]}"#, "may be in row or column order"),
        (r#"{"weights": [[1, 2], 3]}"#, "row 1 is a number, but row 0 has length 2"),
        (r#"{"weights": null}"#, "weights: invalid type: null"),
        (r#"{"weights": [[1, 2], [3, 4]], "tau": 2}"#, "tau has 1 number, but needs 2"),
        (r#"{"weights": [[1, 2], [3, 4]], "tau": [1, null]}"#, "tau[1]: invalid type: null"),
        (r#"{"weights": [[1, 2], [3, 4]], "tau": [[1, 2], [3, 4]]}"#, "found a 2×2 matrix"),
        (r#"{"weights": [[1, 2], [3, 4]], "input_weights": [1, 2, 3, 4]}"#, "must have length 2"),
        (r#"{"weights": 1, "bias": null}"#, "bias: null is ambiguous"),
        (r#"{"weights": 1, "input_weights": null}"#, "input_weights: null is ambiguous"),
        (r#"{"weights": {"rows": 2, "columns": 2, "entries": [[0.5, 1, 2]]}}"#, "but is 0.5"),
        (r#"{"weights": {"rows": 2, "columns": 2, "entries": [[0, 1]]}}"#, "[row, column, weight]"),
        (r#"{"weights": [[1, 2], [3]]}"#, "weights: row 1 has length 1"),
        (r#"{"weights": [[1, NaN]]}"#, "weights[0][1]"),
        (r#"{"weights": [[1]], "bias": [1e999]}"#, "bias[0]: number out of range"),
        (r#"{"weights": [[1]], "tau": [0]}"#, "tau[0] is 0.0"),
        (r#"{"weights": []}"#, "at least one neuron"),
        (r#"{"weights": [[1]], "activation": "relu"}"#, "\"relu\", expected \"logistic\""),
        (r#"{"weights": [[1]], "tau": [1], "tau": [2]}"#, "duplicate field `tau`"),
        (r#"{"weights": [[1]], "interpreter": {"a": [{"b": 1, "b": 2}]}}"#, "duplicate field"),
        (r#"{"weights": [[1], [2]]}"#, "weights has 1 column, but needs 2"),
        (r#"{"weights": [[1, 2], [3, 4]], "input_weights": [[1]]}"#, "has 1 row, but"),
        ("PK\u{3}\u{4}\0\0", "not plain text"),
        (&format!(r#"{{"interpreter": {}"#, "[".repeat(100_000)), "recursion limit"),
        (r#"{"weights": {"rows": 2000000000, "columns": 2000000000, "entries": []}}"#, "limit"),
        ("{\"weights\": [[1]]}\n{\"weights\": [[1]]}", ".jsonl"),
    ] {
        let message = load("a.json", text).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn ns_weights_run_from_row_to_column() {
    let file = load(
        "a.ns.dat",
        "2\r\r0.5 2\r-1 1\r3 4\r\r10 20\r30 40.00000000000000000000000000000001\r7 8",
    )
    .unwrap();
    let network = Network::builder([[10.0, 30.0], [20.0, 40.0]])
        .tau([0.5, 2.0])
        .bias([-1.0, 1.0])
        .gain([3.0, 4.0]);
    assert_eq!((file.network, file.extra_numbers), (network.build().unwrap(), vec![7.0, 8.0]));
}

#[test]
fn bad_ns_names_the_cause() {
    for (text, expected) in [
        ("0.15 0.07 0.98", "\"0.15\", is not a neuron count"),
        ("0", "not a neuron count"),
        ("2000000000 1 1", "limit"),
        ("1 1 1", "of 1 neuron are 4 numbers"),
        ("4000000 1 1", "ends early"),
        ("1\r1\r0,5\r1\r1", "line 3: \"0,5\" is not a number"),
        ("1 1 nan 1 1", "bias[0] is NaN"),
    ] {
        let message = load("a.ns", text).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn populations_round_trip_and_name_a_bad_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let networks =
        [RandomNetworks::new(3).inputs(2).population(50, 0).unwrap(), vec![oscillator()]].concat();
    save_population(file.path(), &networks).unwrap();
    assert_eq!(Population::load(file.path()).unwrap().networks, networks);
    let error =
        Population::parse("{\"weights\": [[1]]}\r\n\r\n{\"weights\": [[1]], \"tau\": [-1]}\r\n{")
            .unwrap_err();
    assert!(error.to_string().starts_with("line 3: tau[0]"), "{error}");
}

#[test]
fn a_trajectory_saves_as_csv() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let network = Network::builder(array![[0.0_f32]])
        .drive([1.0])
        .activation(ctrnn_core::Activation::SaturatedLinear)
        .build()
        .unwrap();
    let run = Simulation::new(0.1).method(ctrnn_core::Method::Euler).step(0.1).every(0.1);
    run.trajectory(&network).unwrap().save(file.path()).unwrap();
    assert_eq!(
        fs::read_to_string(file.path()).unwrap(),
        "time,state0,output0\n0.0,0.0,0.0\n0.1,0.1,0.1\n"
    );
}

#[test]
fn a_file_named_ns_is_saved_as_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("network.NS");
    let network = Network::builder([[0.1, 2.0], [3.0, 4.0]]).tau([0.3, 2.0]).build().unwrap();
    network.save(&path).unwrap();
    assert!(network.to_builder().drive([1.0, 0.0]).build().unwrap().save(&path).is_err());
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(NetworkFile::from_ns(&text).unwrap().network, network);
}
