//! Checkpoints that version 0.1.0 wrote. They must resume in every later version: never regenerate
//! the files in `tests/released`.

use std::fs;

use devo::{De, Lshade, Search, Stop};

use crate::{refusal, rugged};

fn compute_cost(x: &[f64]) -> f64 {
    rugged(&[x[0] - 0.3, x[2] + 1.7]) + x[1]
}

/// The search whose state is in `NAME.checkpoint`.
fn build_search(name: &str) -> Search<'static> {
    let bounds =
        if name == "point" { [(1.0, 1.0); 3] } else { [(-5.0, 5.0), (1.0, 1.0), (-4.0, 6.0)] };
    let search = Search::new(bounds).evaluations(3000).seed(5).fingerprint("model", "rugged");
    let lshade = Lshade { population: Some(10), ..Lshade::default() };
    match name {
        "classic" => search.method(De { population: Some(10), ..De::default() }),
        "lshade" => search.method(lshade),
        "noisy" => search.method(De::default()).noisy(),
        _ => search,
    }
}

#[test]
fn version_1_checkpoints_of_every_strategy_resume_as_an_unbroken_run() {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes, stored_evaluations) in [
        ("point", &include_bytes!("../released/point.checkpoint")[..], 0),
        ("classic", include_bytes!("../released/classic.checkpoint"), 100),
        ("lshade", include_bytes!("../released/lshade.checkpoint"), 100),
        ("hybrid", include_bytes!("../released/hybrid.checkpoint"), 708),
        ("noisy", include_bytes!("../released/noisy.checkpoint"), 2820),
    ] {
        assert!(bytes.starts_with(b"devo checkpoint 1\n"));
        let path = directory.path().join(name);
        fs::write(&path, bytes).unwrap();
        let search = || build_search(name).checkpoint(&path);
        assert!(refusal(search().seed(6)).contains("its seed is 5, not 6"));
        assert!(refusal(search().fingerprint("mesh", 2)).contains("its mesh is left out, not 2"));

        let mut call_count = 0;
        let counting_cost = |x: &[f64]| {
            call_count += 1;
            compute_cost(x)
        };
        let resumed = search().minimise(counting_cost).unwrap();
        assert_eq!(resumed.evaluations, stored_evaluations + call_count, "{name}");
        assert!(call_count > 0 && resumed.stop != Stop::Interrupted, "{name}");
        assert_eq!(resumed, build_search(name).minimise(compute_cost).unwrap(), "{name}");
        assert!(fs::read(&path).unwrap().starts_with(b"devo checkpoint 2\n"));
    }
}
