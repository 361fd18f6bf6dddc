//! Nanoseconds an evaluation on a sphere, which costs next to nothing, beside metalforge.

use std::cell::Cell;

use ctrnn_benches::{Result, least_seconds};
use devo::{De, Lshade, Method, Search, Update};
use forge_core::{LShade, Optimizer, Termination};

/// The time of a whole search over its number of evaluations.
fn nanoseconds(runs: usize, search: impl Fn(&dyn Fn(&[f64]) -> f64)) -> f64 {
    let calls = Cell::new(0u64);
    let sphere = |x: &[f64]| {
        calls.set(calls.get() + 1);
        x.iter().map(|x| x * x).sum()
    };
    least_seconds(runs, || search(&sphere)) * 1e9 * runs as f64 / calls.get() as f64
}

fn ours(method: Method, size: usize, evaluations: usize, batch: usize, runs: usize) -> f64 {
    nanoseconds(runs, |cost| {
        let search = Search::new(vec![(-5.0, 5.0); size]).method(method).batch(batch);
        search.evaluations(evaluations as u64).minimise(cost).expect("the settings are valid");
    })
}

fn theirs(peer: &impl Optimizer, size: usize, evaluations: usize) -> f64 {
    nanoseconds(1, |cost| {
        let problem = forge_core::func(vec![(-5.0, 5.0); size], cost);
        peer.optimize(&problem, &Termination::budget(evaluations));
    })
}

/// The two take turns, so that both meet the same noise.
fn compare(name: &str, method: Method, peer: &impl Optimizer, size: usize, evaluations: usize) {
    let (mut own, mut other) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..9 {
        own = own.min(ours(method, size, evaluations, 1, 1));
        other = other.min(theirs(peer, size, evaluations));
    }
    println!(
        "{name:<16} D = {size:<4} {own:6.0} ns, metalforge {other:6.0} ns: {:.1}×",
        other / own
    );
}

fn main() -> Result {
    let peer = forge_core::De::default();
    let de = De {
        population: Some(peer.pop_size),
        weight: peer.f,
        crossover_rate: peer.cr,
        ..De::default()
    };
    let immediate = De { update: Update::Immediate, ..de };
    for (size, evaluations) in [(10, 20_000), (100, 100_000)] {
        compare("DE, immediate", immediate.into(), &peer, size, evaluations);
        compare("DE, generational", de.into(), &peer, size, evaluations);
        compare("L-SHADE", Lshade::default().into(), &LShade::default(), size, evaluations);
    }
    for size in [2, 10, 35, 100, 256, 1000, 10_000] {
        let evaluations = (2_000_000 / size).clamp(2_000, 50_000);
        let [single, batched] =
            [1, 32].map(|batch| ours(Method::Hybrid, size, evaluations, batch, 3));
        println!(
            "hybrid           D = {size:<5} {single:6.0} ns, in batches of 32 {batched:6.0} ns"
        );
    }
    Ok(())
}
