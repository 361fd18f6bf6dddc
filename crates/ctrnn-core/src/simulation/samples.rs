//! The times at which a run is sampled.

use super::plan::MAX_STEPS;
use crate::error::check_limit;
use crate::integrate::Grid;
use crate::{Error, Place};

/// By default the time is sampled in this many intervals.
const DEFAULT_INTERVALS: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(super) enum Sampling {
    Default,
    Every(f64),
    At(Vec<f64>),
}

/// Checked sampling.
#[derive(Clone, Copy)]
pub(super) enum Schedule<'a> {
    Grid(Grid),
    List(&'a [f64]),
}

impl Sampling {
    pub fn schedule(&self, end: f64) -> Result<Schedule<'_>, Error> {
        Place::Field("time").check_not_negative(end)?;
        let interval = match self {
            Self::Default => (end / DEFAULT_INTERVALS).max(f64::MIN_POSITIVE),
            Self::Every(interval) => *interval,
            Self::At(times) => {
                for (index, &time) in times.iter().enumerate() {
                    let earliest = if index == 0 { 0.0 } else { times[index - 1] };
                    Place::Element("at", index).require(
                        time,
                        (earliest..=end).contains(&time),
                        "within the run, and in order",
                    )?;
                }
                return Ok(Schedule::List(times));
            }
        };
        Place::Field("every").check_positive(interval)?;
        check_limit("samples", end / interval, MAX_STEPS)?;
        Ok(Schedule::Grid(Grid::new(0.0, end, interval)))
    }
}

impl Schedule<'_> {
    pub fn count(&self) -> u64 {
        match self {
            Self::Grid(grid) => grid.count + 1,
            Self::List(times) => times.len() as u64,
        }
    }

    /// Infinite after the last.
    pub fn time(&self, index: u64) -> f64 {
        match self {
            _ if index >= self.count() => f64::INFINITY,
            Self::Grid(grid) => grid.time(index),
            Self::List(times) => times[index as usize],
        }
    }
}
