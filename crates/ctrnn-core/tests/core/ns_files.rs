//! The sparse `.ns` dialect, and dense files that are ambiguous.

use ctrnn_core::files::{Cause, ExtraNumbers, NetworkFile};
use ctrnn_core::{Method, Network, Simulation};
use ndarray::Array2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::textbook::oscillator;

const SPARSE_HEADER: &str = "2 2 2\n\n1 1\n\n-2.75 -1.75\n\n1 1\n\n";
const DENSE: &str = "2\n\n1 1\n\n-2.75 -1.75\n\n1 1\n\n4.5 -1\n1 4.5\n";

#[track_caller]
fn assert_rejected(text: &str, expected: &str) {
    let message = NetworkFile::from_ns(text).unwrap_err().to_string();
    assert!(message.contains(expected), "{text:?}: {message}");
}

#[test]
fn sparse_oscillator_reaches_the_reference_state() {
    let text = format!("{SPARSE_HEADER}2  1 4.5  2 1\n2  1 -1  2 4.5\n\n0\n0\n");
    let network = NetworkFile::from_ns(&text).unwrap().network;
    assert_eq!(network, oscillator());
    let state = Simulation::new(10.0).method(Method::Euler).step(0.01).run(&network).unwrap().state;
    assert!((state[0] - 2.176661).abs() < 1e-6 && (state[1] - 3.248246).abs() < 1e-6, "{state}");
}

#[derive(Clone, Copy, Debug)]
struct Dialect {
    has_counts: bool,
    has_states: bool,
    separator: &'static str,
}

fn generate_network(rng: &mut ChaCha8Rng) -> Network {
    let neurons = rng.random_range(1..7);
    let density = rng.random_range(0.0..1.0);
    // Small integers can be mistaken for counts and indices.
    let weights = Array2::from_shape_simple_fn((neurons, neurons), || {
        if rng.random_bool(density) { f64::from(rng.random_range(-2..5)) } else { 0.0 }
    });
    let mut generate_vector =
        || (0..neurons).map(|_| f64::from(rng.random_range(1..4))).collect::<Vec<_>>();
    let builder = Network::builder(weights).tau(generate_vector()).bias(generate_vector());
    builder.gain(generate_vector()).build().unwrap()
}

fn write_sparse(network: &Network, gap_weights: &Array2<f64>, dialect: Dialect) -> String {
    let neurons = network.neurons();
    let write_vector =
        |values: Vec<f64>| values.iter().map(|x| format!("{x} ")).collect::<String>();
    let write_rows = |matrix: &Array2<f64>| {
        let write_row = |into: usize| {
            let sources: Vec<_> =
                (0..neurons).filter(|&from| matrix[[into, from]] != 0.0).collect();
            let pairs =
                sources.iter().map(|&from| format!("{} {}  ", from + 1, matrix[[into, from]]));
            let count = dialect.has_counts.then(|| format!("{}  ", sources.len()));
            count.into_iter().chain(pairs).collect::<String>()
        };
        (0..neurons).map(write_row).collect::<Vec<_>>().join("\n")
    };
    let mut sections = vec![format!("{neurons} {neurons} {neurons}")];
    sections.extend(
        [network.tau(), network.bias(), network.gain()].map(|values| write_vector(values.to_vec())),
    );
    sections.extend(dialect.has_states.then(|| write_vector(vec![0.25; neurons])));
    sections.extend([write_rows(&network.weights().to_dense()), write_rows(gap_weights)]);
    sections.join(dialect.separator) + "\n"
}

#[test]
fn random_sparse_files_read_in_every_dialect() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..2000 {
        let network = generate_network(rng);
        let neurons = network.neurons();
        let separator = if rng.random() { "\n\n" } else { "\n" };
        let dialect = Dialect { has_counts: rng.random(), has_states: rng.random(), separator };
        let mut gap_weights = Array2::zeros((neurons, neurons));
        let text = write_sparse(&network, &gap_weights, dialect);
        // Two neurons and one pair are also the 11 numbers of a dense file.
        if neurons == 2
            && text.lines().take(5).all(|line| !line.is_empty())
            && text.split_whitespace().count() == 11
        {
            assert_rejected(&text, "ambiguous");
            continue;
        }
        for variant in [text.replace('\n', "\r\n"), text.replace('\n', " \n"), text + "\n\n"] {
            let file =
                NetworkFile::from_ns(&variant).unwrap_or_else(|e| panic!("{variant:?}: {e}"));
            assert_eq!(file.network, network, "{variant:?}");
            assert_eq!(file.extra_numbers, vec![0.25; neurons * usize::from(dialect.has_states)]);
        }

        if neurons > 1 {
            let first = rng.random_range(0..neurons);
            let second = (first + rng.random_range(1..neurons)) % neurons;
            gap_weights[[first, second]] = 1.0;
            gap_weights[[second, first]] = 1.0;
            assert_rejected(
                &write_sparse(&network, &gap_weights, dialect),
                "support gap junctions",
            );
        }
    }
}

#[test]
fn stray_line_of_spaces_never_shifts_sparse_rows() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let dialect = Dialect { has_counts: false, has_states: false, separator: "\n\n" };
    let mut accepted_count = 0;
    for _ in 0..1000 {
        let network = generate_network(rng);
        let text = write_sparse(&network, &Array2::zeros([network.neurons(); 2]), dialect);
        let mut lines: Vec<_> = text.split('\n').collect();
        lines.insert(rng.random_range(0..lines.len()), "  ");
        if let Ok(file) = NetworkFile::from_ns(&lines.join("\n")) {
            assert_eq!(file.network, network, "{lines:?}");
            accepted_count += 1;
        }
    }
    assert!(accepted_count > 500, "{accepted_count}");
}

#[test]
fn invalid_sparse_files_name_the_cause() {
    for (body, expected) in [
        ("", "ends early"),
        ("2  1 4.5  2 1\n2  1 -1  2 4.5\n", "ends early"),
        (
            "2  1 4.5\n0\n\n0\n0\n",
            "line 9: the count is 2, but the number of `from weight` pairs is 1",
        ),
        ("1  0 4.5\n0\n\n0\n0\n", "line 9: `from` must be 1 to 2, but is 0"),
        ("0\n2  1 4.5  1 2\n\n0\n0\n", "line 10: `from` is 1 twice"),
        ("3  1 1  2 1  2 1\n0\n\n0\n0\n", "allows 2 synapses"),
        ("0\n0\n\n0\n0\n7\n", "line 14: expected a blank line or the end"),
        ("0\n0\n\n1  2 0.5\n0\n", "line 12: this line is in the section of gap junctions"),
        ("0\n0\n\n1  2 0.5\n1  1 0.5\n", "gap junctions (between the file's neurons 1 and 2)"),
    ] {
        assert_rejected(&format!("{SPARSE_HEADER}{body}"), expected);
    }
}

#[test]
fn neuron_count_may_share_its_line_only_if_no_numbers_remain() {
    for text in [DENSE.replace('\n', " "), DENSE.replacen("\n\n", " ", 1)] {
        assert_eq!(NetworkFile::from_ns(&text).unwrap().network, oscillator());
        assert!(NetworkFile::from_ns(&format!("{text} 7")).is_err());
    }
    for text in [
        "1 1 -2.75 -1.75 4.5 -1 1 4.5",
        "1 1\n-2.75 -1.75\n4.5 -1\n1 4.5\n",
        "1 1 1\n-2 -2 -2\n1 2 3\n4 5 6\n7 8 9\n",
    ] {
        assert_rejected(text, "line 1: the first number may not be a neuron count");
    }
}

#[test]
fn square_block_of_extra_numbers_requires_a_meaning() {
    let text = format!("{DENSE}0 0.5\n0.5 0\n");
    let error = NetworkFile::from_ns(&text).unwrap_err();
    assert!(matches!(error.cause, Cause::AmbiguousExtraNumbers { neurons: 2 }), "{error}");
    let file = NetworkFile::from_ns_with(&text, ExtraNumbers::Unused).unwrap();
    assert_eq!((file.network, file.extra_numbers), (oscillator(), vec![0.0, 0.5, 0.5, 0.0]));
    let error = NetworkFile::from_ns_with(&text, ExtraNumbers::GapJunctions).unwrap_err();
    assert_eq!(error.to_string(), "this version does not support gap junctions");
    assert!(NetworkFile::from_ns_with(&format!("{text}1"), ExtraNumbers::GapJunctions).is_err());

    // Neither a diagonal matrix nor five numbers could couple the neurons.
    for extra in ["3 0 0 4", "1 2 3 4 5"] {
        assert_eq!(NetworkFile::from_ns(&format!("{DENSE}{extra}")).unwrap().network, oscillator());
    }
}
