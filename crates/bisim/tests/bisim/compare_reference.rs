//! The bounds beside the distances that an independent search found, in the folder that
//! `CTRNN_SHARED` names.

use std::path::Path;
use std::time::Duration;

use crate::cases;
use crate::random::limit_work;

fn read(file: &str) -> Vec<cases::Case> {
    let folder = std::env::var("CTRNN_SHARED").expect("CTRNN_SHARED names the reference data");
    cases::parse(&std::fs::read_to_string(Path::new(&folder).join("data").join(file)).unwrap())
        .unwrap()
}

/// Asks for `ratio` with no limit on time, so that this does not depend on the machine's speed.
fn assert_within(ratio: f64, cases: impl Iterator<Item = cases::Case>) {
    for case in cases {
        let question = case.question().tolerance(ratio - 1.0).budget(Duration::MAX);
        let found = bisim::compare(&case.a, &case.b, &question).unwrap();
        // The witness can be better than the reference.
        let worst = case.simulated.max(found.witness.distance);
        let is_bound = case.simulated <= found.delta && worst <= found.delta * (1.0 + 1e-9);
        assert!(is_bound && found.delta / worst <= ratio, "{}: {}", case.name, found.delta);
    }
}

#[test]
#[ignore = "reads the reference data"]
fn the_published_tables_are_within_one_percent() {
    for case in read("compare-paper.jsonl") {
        let found =
            bisim::compare(&case.a, &case.b, &case.question().budget(Duration::MAX)).unwrap();
        let [ratio, witnessed] = [found.delta, found.witness.distance].map(|d| d / case.simulated);
        assert!(
            (1.0..=1.01).contains(&ratio) && witnessed > 0.99,
            "{}: {ratio}, {witnessed}",
            case.name
        );
    }
}

#[test]
#[ignore = "reads the reference data"]
fn contracting_pairs_and_narrow_starts_are_tight() {
    let named = |parts: [&'static str; 2]| {
        let cases = read("compare-random.jsonl").into_iter();
        cases.filter(move |case| parts.iter().all(|part| case.name.contains(part)))
    };
    assert_within(1.35, named(["con_", "_R"]));
    assert_within(1.5, named(["non_", "_R0.1_"]));
}

/// A bound must be true under any limit.
#[test]
#[ignore = "reads the reference data"]
fn no_random_pair_exceeds_its_bound() {
    for case in read("compare-random.jsonl") {
        let question = limit_work(case.question());
        let found = bisim::compare(&case.a, &case.b, &question).unwrap();
        assert!(found.delta >= case.simulated, "{}: {}", case.name, found.delta);
    }
}
