//! A real pair of trajectories that get far apart: the lower bound beside δ.

mod hunt;
mod race;
mod search;
mod variant;

use ctrnn_core::Network;
use ndarray::Array2;

pub(crate) use hunt::{Ceiling, Hunt, Lead};
pub(crate) use race::{Race, Runner};

/// Two simulated trajectories that the question allows, and the moment they are furthest apart.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// How far apart the observed neurons get. The true worst case lies between this and δ.
    /// It is simulated, so integration error can put it slightly above a δ that is exact.
    pub distance: f64,
    /// When they do; within the horizon, if there is one.
    pub time: f64,
    /// Where network A starts.
    pub start_a: Vec<f64>,
    /// Where network B starts. For an interpreter, these are the target's neurons.
    pub start_b: Vec<f64>,
    /// The signal that both receive, if the question has input ranges.
    pub inputs: Option<Signal>,
    /// The signal that B receives instead, if the question has an input error.
    pub inputs_b: Option<Signal>,
    /// The network that runs in B's place, if the question has a weight error.
    pub network_b: Option<Network>,
    /// `(time, distance)` along the trajectories, for a plot. It includes the furthest moment.
    pub curve: Vec<(f64, f64)>,
}

/// Inputs that are held constant between given times.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// When each row of `values` takes over. The first is 0, and the last row holds for ever.
    pub times: Vec<f64>,
    /// A row a time, a column an input.
    pub values: Array2<f64>,
}

impl Signal {
    /// The first `count` inputs, to simulate a network that takes so many.
    pub fn inputs(&self, count: usize) -> Result<ctrnn_core::Inputs, ctrnn_core::Error> {
        let columns = self.values.slice(ndarray::s![.., ..count.min(self.values.ncols())]);
        ctrnn_core::Inputs::table(self.times.iter().copied(), columns.to_owned())
    }
}
