//! Loading, saving and export.

use ctrnn_benches::Result;
use ctrnn_core::files::{
    Export, NetworkFile, Population, Target, load_inputs, load_recordings, save_population,
};
use ctrnn_core::{Network, RandomNetworks};

use crate::inputs::{SEED, dense, driven, population, sampled, sparse};
use crate::measure::{Feature, Job, both, job};

/// A run so short that the command does little but read and print.
const INSTANT: &str = "--time 0.01 --method euler --step 0.01 --json";

pub const FEATURES: &[Feature] = &[
    Feature::new("load JSON", "weights", [25, 10_000], 1.0, |n| {
        load(dense(n.isqrt())?, Target::Json)
    }),
    Feature::new("load sparse JSON", "weights", [1000, 20_000], 1.0, |n| {
        load(sparse(n)?, Target::Json)
    }),
    Feature::new("load `.ns`", "weights", [25, 10_000], 1.0, |n| {
        load(dense(n.isqrt())?, Target::Ns)
    }),
    Feature::new("save JSON", "weights", [25, 10_000], 1.0, |n| {
        export(dense(n.isqrt())?, Target::Json)
    }),
    Feature::new("save sparse JSON", "weights", [1000, 20_000], 1.0, |n| {
        export(sparse(n)?, Target::Json)
    }),
    Feature::new("save `.ns`", "weights", [25, 10_000], 1.0, |n| {
        export(dense(n.isqrt())?, Target::Ns)
    }),
    Feature::new("export Rust", "weights", [25, 1000], 1.0, |n| {
        export(dense(n.isqrt())?, Target::Rust)
    }),
    Feature::new("export C", "weights", [25, 1000], 1.0, |n| export(dense(n.isqrt())?, Target::C)),
    Feature::new("draw a population", "members", [10, 1000], 1.0, |n| {
        job(move || Ok(RandomNetworks::new(5).centre_crossing().population(n, SEED)?))
    }),
    Feature::new("load a population", "members", [10, 1000], 1.0, |n| {
        population(n)?;
        both(format!("simulate population.jsonl {INSTANT}"), || {
            Ok(Population::load("population.jsonl")?)
        })
    }),
    Feature::new("save a population", "members", [10, 1000], 1.0, |n| {
        let networks = population(n)?;
        job(move || Ok(save_population("out.jsonl", &networks)?))
    }),
    Feature::new("load two inputs from CSV", "rows", [100, 10_000], 1.0, |n| {
        driven(n)?;
        both(format!("simulate network.json --inputs inputs.csv {INSTANT}"), || {
            Ok(load_inputs("inputs.csv")?)
        })
    }),
    Feature::new("load a recording from CSV", "rows", [100, 10_000], 1.0, |n| {
        sampled(n)?.0.save("recording.csv")?;
        job(|| Ok(load_recordings("recording.csv")?))
    }),
    Feature::new("save a trajectory as CSV", "rows", [100, 10_000], 1.0, |n| {
        let (trajectory, run) = sampled(n)?;
        both(run + " -o out.csv", move || Ok(trajectory.save("out.csv")?))
    }),
];

fn load(network: Network, target: Target) -> Result<Job> {
    let path = format!("input.{target:?}");
    Export::new(&NetworkFile::from(network), target).save(&path)?;
    both(format!("simulate {path} {INSTANT}"), move || Ok(Network::load(&path)?))
}

fn export(network: Network, target: Target) -> Result<Job> {
    let file = NetworkFile::from(network);
    both(format!("export network.json --to {target:?} --precision f64 -o out"), move || {
        Ok(Export::new(&file, target).save("out")?)
    })
}
