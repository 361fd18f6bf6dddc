//! Seeded inputs that several sections share.

use ctrnn_benches::{Result, random};
use ctrnn_core::files::save_population;
use ctrnn_core::{Network, RandomNetworks, Simulation, Trajectory, Weights};

pub const SEED: u64 = 41;

/// A number in [−1, 1) for each index.
pub fn uniform(index: usize) -> f64 {
    random(index, 1 << 53) as f64 / (1_u64 << 52) as f64 - 1.0
}

/// Saves a network as `network.json`, for the command.
pub fn saved(network: Network) -> Result<Network> {
    network.save("network.json")?;
    Ok(network)
}

/// Weights within ±16, and each neuron near its most sensitive.
pub fn dense(neurons: usize) -> Result<Network> {
    saved(RandomNetworks::new(neurons).centre_crossing().network(SEED)?)
}

/// Weights so weak that it has one equilibrium at every size, which keeps the question the same.
pub fn mild(neurons: usize) -> Result<Network> {
    let limit = 3.0 / neurons as f64;
    saved(RandomNetworks::new(neurons).weights(-limit..=limit).bias(-1.0..=1.0).network(SEED)?)
}

/// Ten connections into each neuron.
pub fn sparse(connections: usize) -> Result<Network> {
    let (neurons, band) = (connections / 10, connections / 100);
    let entry = |k: usize| (k / 10, k % 10 * band + random(k, band), uniform(connections + k));
    saved(Network::new(Weights::sparse(neurons, neurons, (0..connections).map(entry))?)?)
}

/// Two neurons on a limit cycle, so that a longer run is more of the same.
pub fn oscillator() -> Result<Network> {
    saved(Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?)
}

/// Networks of five neurons, also saved as `population.jsonl`.
pub fn population(members: usize) -> Result<Vec<Network>> {
    let networks = RandomNetworks::new(5).centre_crossing().population(members, SEED)?;
    save_population("population.jsonl", &networks)?;
    Ok(networks)
}

/// A run of five neurons, and the arguments that repeat it.
pub fn sampled(samples: usize) -> Result<(Trajectory, String)> {
    let every = 100.0 / samples as f64;
    let trajectory = Simulation::new(100.0).every(every).trajectory(&dense(5)?)?;
    Ok((trajectory, format!("simulate network.json --time 100 --every {every}")))
}

/// Two inputs that change every 0.1, as `inputs.csv`, and a network that takes them.
pub fn driven(rows: usize) -> Result<Network> {
    let row = |k: usize| format!("{},{},{}\n", k as f64 / 10.0, uniform(2 * k), uniform(2 * k + 1));
    std::fs::write("inputs.csv", format!("time,a,b\n{}", (0..rows).map(row).collect::<String>()))?;
    saved(RandomNetworks::new(5).inputs(2).centre_crossing().network(SEED)?)
}
