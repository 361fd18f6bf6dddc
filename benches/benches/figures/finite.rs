//! Finite transition systems, which only the library has.

use bisim::finite::{Bands, Fan, TransitionSystem, neuron_suffixes};
use ctrnn_benches::{Result, random};
use ctrnn_core::Network;

use crate::inputs::uniform;
use crate::measure::{Feature, finished, job};

pub const FEATURES: &[Feature] = &[
    Feature::new("build a system", "transitions", [100, 20_000], 1.0, |n| {
        job(move || scattered(n))
    }),
    Feature::new("bisimulation", "transitions", [100, 20_000], 1.1, |n| {
        let system = scattered(n)?;
        job(move || Ok(system.bisimulation()))
    }),
    Feature::new("whether two are bisimilar", "transitions", [100, 20_000], 1.1, |n| {
        let (a, b) = (scattered(n)?, scattered(n)?);
        job(move || finished(a.is_bisimilar(&b)))
    }),
    Feature::new("quotient", "transitions", [100, 20_000], 1.1, |n| {
        let system = scattered(n)?;
        let partition = system.bisimulation();
        job(move || Ok(system.quotient(&partition)?))
    }),
    Feature::new("DOT", "transitions", [100, 20_000], 1.0, |n| {
        let system = scattered(n)?;
        job(move || Ok(system.to_dot()))
    }),
    Feature::new("distances", "transitions", [20, 200], 2.1, |n| {
        let system = scattered(n)?;
        job(move || Ok(system.distances(&system, |a, b| (uniform(a) - uniform(b)).abs())?))
    }),
    Feature::new("a system of words", "words", [10, 1000], 1.0, |n| {
        let word = |k| (0..20).map(move |at| ['a', 'b', 'c'][random(20 * k + at, 3)]).collect();
        let words: Vec<String> = (0..n).map(word).collect();
        job(move || Ok(TransitionSystem::of_words(&words)?))
    }),
    Feature::new("the zones of a layer's fan", "bands", [1, 6], 3.0, |n| {
        let edge = |k: usize| (k + 1) as f64 / (n + 1) as f64;
        let bands = Bands::new(
            ('0'..).zip(0..n).map(|(letter, k)| (letter, edge(2 * k)..=edge(2 * k + 1))),
            ' ',
        )?;
        job(move || Ok(Fan::layer(&bands, &[(1.0, 1.5), (3.0, 0.5)])?.zones()))
    }),
    Feature::new("a neuron's suffixes", "steps", [10, 100], 1.0, |n| {
        let switch = Network::builder([[8.0]]).drive([-4.0]).build()?;
        let bands = Bands::new([('l', -9.0..=-2.0), ('h', 2.0..=9.0)], 'm')?;
        job(move || Ok(neuron_suffixes(&switch, &bands, -5.0..=5.0, 0.01, n)?))
    }),
];

/// Five random transitions a state, with four labels.
fn scattered(transitions: usize) -> Result<TransitionSystem> {
    let states = transitions / 5;
    let transition = |k| {
        let label = ["a", "b", "c", "d"][random(3 * k + 1, 4)];
        (random(3 * k, states), label, random(3 * k + 2, states))
    };
    Ok(TransitionSystem::new(states, (0..transitions).map(transition))?)
}
