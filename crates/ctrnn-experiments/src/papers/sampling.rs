//! Grids, random networks and questions that several experiments share.

use std::ops::RangeInclusive;
use std::time::Duration;

use bisim::{Comparison, Question};
use ctrnn_core::ndarray::Array1;
use ctrnn_core::{Network, RandomNetworks};
use rayon::prelude::*;

use super::Result;

/// The thesis's ratios of a target's time constant to its multipliers'.
pub const RATIOS: [f64; 3] = [5.0, 50.0, 500.0];
/// The range of the weights of NetOne, NetTwo and NetFive.
pub const WEIGHTS: RangeInclusive<f64> = 0.0..=10.0;

pub fn grid(range: RangeInclusive<f64>, points: usize) -> Vec<f64> {
    Array1::linspace(*range.start(), *range.end(), points).to_vec()
}

/// With no biases, and time constants of 1. A small sample is the start of a larger one.
pub fn networks(
    neurons: usize,
    weights: RangeInclusive<f64>,
    count: usize,
) -> Result<Vec<Network>> {
    let family = RandomNetworks::new(neurons).weights(weights).bias(0.0..=0.0).tau(1.0..=1.0);
    Ok(family.population(count, 0)?)
}

/// On all threads, with the results in order.
pub fn each<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    items.par_iter().map(&work).collect()
}

/// The work ends at the tolerance or when it stalls, and never by the clock.
pub fn unhurried(starts: RangeInclusive<f64>, tolerance: f64) -> Question {
    Question::new(starts).tolerance(tolerance).budget(Duration::MAX)
}

pub fn mean(values: &Array1<f64>) -> f64 {
    values.mean().unwrap_or(f64::NAN)
}

/// NaN if any is.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN)
}

/// The proved bounds, and the distances that were reached.
pub fn bounds_and_witnesses(found: &[Comparison]) -> [Array1<f64>; 2] {
    [
        found.iter().map(|found| found.delta).collect(),
        found.iter().map(|found| found.witness.distance).collect(),
    ]
}
