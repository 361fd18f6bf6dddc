//! The optimiser, through its public interface.

mod checkpoint_writes;
mod checkpoints;
mod hybrid;
mod pitfalls;
mod released;
mod searches;
mod strategies;
mod wide_bounds;

use devo::{Crossover, De, Lshade, Method, Mutation, Search};

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

/// A sphere with a local minimum near each whole number, and no function of the platform's.
fn rugged(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x + 40.0 * (x - x.round()).powi(2)).sum()
}

fn methods() -> [Method; 5] {
    let mutation = Mutation::CurrentToPbest(0.3);
    let other = De { mutation, crossover: Crossover::Exponential, weight: 0.8, ..De::default() };
    let classic = De { weight: 0.8, ..De::default() };
    [Method::Hybrid, Lshade::default().into(), De::thesis(2).into(), classic.into(), other.into()]
}

/// The message with which a search is refused.
fn refusal(search: Search) -> String {
    search.minimise(sphere).unwrap_err().to_string()
}
