//! What a checkpoint records of the networks and simulations behind a cost.
//!
//! The names and the encoding of the values are part of the checkpoint format. Each name starts with
//! one of `checkpoint::VERSION_2_PREFIXES`.

use ctrnn_core::{Network, Simulation, Weights};

use super::Genome;
use super::genome::Source;
use crate::checkpoint::digest;

/// A longer value is recorded as its digest.
const MAX_VALUE_BYTES: usize = 60;

pub(super) type Entry = (String, String);

pub(super) fn make_entry(name: impl Into<String>, value: String) -> Entry {
    if value.len() <= MAX_VALUE_BYTES {
        return (name.into(), value);
    }
    (name.into(), format!("the one with digest {:016x}", digest(value.bytes())))
}

pub(super) fn describe_simulation(simulation: &Simulation) -> Vec<Entry> {
    let settings = simulation.list_settings().into_iter();
    settings.map(|(name, value)| make_entry(format!("simulation's {name}"), value)).collect()
}

/// Each name starts with `prefix`.
pub(super) fn describe_network(prefix: &str, network: &Network) -> Vec<Entry> {
    // Dense and sparse storage of one matrix give the same text.
    let format_matrix = |weights: &Weights| {
        let entries: Vec<_> = weights.entries().filter(|entry| entry.2 != 0.0).collect();
        format!("{}×{} {entries:?}", weights.rows(), weights.columns())
    };
    let parts = [
        ("weight matrix", format_matrix(network.weights())),
        ("input weight matrix", format_matrix(network.input_weights())),
        ("tau", format!("{:?}", network.tau().to_vec())),
        ("bias", format!("{:?}", network.bias().to_vec())),
        ("gain", format!("{:?}", network.gain().to_vec())),
        ("drive", format!("{:?}", network.drive().to_vec())),
        ("activation", format!("{:?}", network.activation())),
    ];
    parts.into_iter().map(|(name, value)| make_entry(format!("{prefix} {name}"), value)).collect()
}

pub(super) fn describe_genome(genome: &Genome) -> Vec<Entry> {
    let Genome { template, parameters, sources, centring, bounds: _, names: _ } = genome;
    let mapping = parameters.iter().zip(sources).map(|(parameter, source)| match source {
        Source::Gene(gene, sign) => format!("{parameter:?} = {sign:?}·gene {gene}"),
        Source::Logarithm(gene) => format!("{parameter:?} = exp(gene {gene})"),
        Source::Fixed(value) => format!("{parameter:?} = {value:?}"),
    });
    let mut entries = describe_network("genome's template", template);
    entries.extend([
        make_entry("genome's centring", format!("{centring:?}")),
        make_entry("genome's parameter mapping", mapping.collect::<Vec<_>>().join(", ")),
    ]);
    entries
}
