//! What a run returns.

use std::fmt;

use ndarray::{Array1, Array2};

use crate::Effort;

/// Where a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome<T = f64> {
    /// The time that was reached.
    pub time: f64,
    /// The state at that time.
    pub state: Array1<T>,
    /// The outputs at that time.
    pub output: Array1<T>,
    /// The work that it took.
    pub effort: Effort,
    /// Why it ended.
    pub stop: Stop,
    /// The events that happened, in order of time.
    pub crossings: Vec<Crossing<T>>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It reached its time.
    Time,
    /// The event with this number happened. Events count from 0, in the order they were added.
    Event(usize),
    /// The state came to rest.
    Rest,
    /// It took the most steps that it was allowed.
    StepLimit,
    /// The receiver of its samples ended it.
    Caller,
    /// The body ended its episode.
    Body,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "time",
            Self::Event(_) => "event",
            Self::Rest => "rest",
            Self::StepLimit => "step-limit",
            Self::Caller => "caller",
            Self::Body => "body",
        })
    }
}

/// An [`Event`](crate::Event) that happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing<T = f64> {
    /// Its number.
    pub event: usize,
    /// When it happened.
    pub time: f64,
    /// The state then.
    pub state: Array1<T>,
}

/// One moment of a run, lent to the caller of [`Simulation::stream`](crate::Simulation::stream).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample<'a, T = f64> {
    /// The time.
    pub time: f64,
    /// The state.
    pub state: &'a [T],
    /// The outputs.
    pub output: &'a [T],
}

/// The samples of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trajectory<T = f64> {
    /// The time of each sample.
    pub times: Array1<f64>,
    /// A row a sample, a column a neuron.
    pub states: Array2<T>,
    /// The outputs, laid out like the states.
    pub outputs: Array2<T>,
    /// Where the run ended.
    pub end: Outcome<T>,
}
