//! A whole run as a function of time.

use ndarray::Array1;

use super::plan::{Plan, Stepping, default_step};
use super::run::Audience;
use super::{MAX_STORED, Outcome, Simulation};
use crate::error::check_limit;
use crate::{Error, Model, Place, Scalar};

/// The Chebyshev points of [0, 1] that fix a polynomial of degree 7, the highest that any
/// method's dense output has.
const NODES: [f64; 8] = [
    0.0,
    0.049_515_566_048_790_434,
    0.188_255_099_070_633_24,
    0.388_739_533_021_842_8,
    0.611_260_466_978_157_2,
    0.811_744_900_929_366_8,
    0.950_484_433_951_209_6,
    1.0,
];

/// Dense output: the state at any time of a run, chosen afterwards.
///
/// ```
/// let network = ctrnn_core::Network::new([[0.0]])?;
/// let solution = ctrnn_core::Simulation::new(5.0).state([1.0]).solve(&network)?;
/// assert!((solution.at(1.234)?[0] - (-1.234f64).exp()).abs() < 1e-8);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Solution<T = f64> {
    pieces: Pieces<T>,
    /// Where the run ended.
    pub end: Outcome<T>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pieces<T> {
    dimension: usize,
    times: Vec<f64>,
    /// The state at each node of each step. Neighbouring steps share one.
    states: Vec<T>,
}

impl Simulation {
    /// Runs to the end, and keeps a polynomial for each step.
    pub fn solve<M: Model>(&self, model: &M) -> Result<Solution<M::Scalar>, Error> {
        let mut pieces =
            Pieces { dimension: model.sizes().0, times: vec![0.0], states: Vec::new() };
        if let Stepping::Fixed { step } =
            Plan::<M::Scalar>::new(self, |method| default_step(model, method))?.stepping
        {
            pieces.check_room(self.longest(self.time / step))?;
        }
        let end = self.run_alone(model, self.state.as_deref(), 0, Audience::Steps(&mut pieces))?;
        if pieces.states.is_empty() {
            pieces.states = end.state.to_vec();
        }
        Ok(Solution { pieces, end })
    }
}

impl<T: Scalar> Solution<T> {
    /// 0, and the time at the end of each step.
    pub fn step_times(&self) -> &[f64] {
        &self.pieces.times
    }

    /// The state at `time`, which must be within the run.
    pub fn at(&self, time: f64) -> Result<Array1<T>, Error> {
        self.pieces.at(time)
    }
}

impl<T: Scalar> Pieces<T> {
    fn at(&self, time: f64) -> Result<Array1<T>, Error> {
        Place::Field("time").require(
            time,
            (0.0..=self.times[self.times.len() - 1]).contains(&time),
            "within the run",
        )?;
        let after = self.times.partition_point(|&end| end < time);
        let Some(step) = after.checked_sub(1) else {
            return Ok(self.states[..self.dimension].iter().copied().collect());
        };
        let done = (time - self.times[step]) / (self.times[after] - self.times[step]);
        let lagrange = NODES.map(|own| {
            NODES
                .iter()
                .filter(|&&other| other != own)
                .map(|other| (done - other) / (own - other))
                .product::<f64>()
        });
        let states = &self.states[step * (NODES.len() - 1) * self.dimension..];
        let blend = |index: usize| {
            lagrange
                .iter()
                .enumerate()
                .map(|(node, weight)| weight * states[node * self.dimension + index].as_f64())
                .sum()
        };
        Ok(Array1::from_shape_fn(self.dimension, |index| T::from_f64(blend(index))))
    }

    fn check_room(&self, steps: f64) -> Result<(), Error> {
        let numbers = steps * ((NODES.len() - 1) * self.dimension + 1) as f64;
        check_limit("numbers in a solution", numbers, MAX_STORED)
    }

    pub(super) fn add(
        &mut self,
        start: f64,
        end: f64,
        mut write_state: impl FnMut(f64, &mut [T]),
    ) -> Result<(), Error> {
        self.check_room(self.times.len() as f64)?;
        for node in &NODES[usize::from(self.times.len() > 1)..] {
            let length = self.states.len();
            self.states.resize(length + self.dimension, T::zero());
            write_state(
                if *node == 1.0 { end } else { start + node * (end - start) },
                &mut self.states[length..],
            );
        }
        self.times.push(end);
        Ok(())
    }
}
