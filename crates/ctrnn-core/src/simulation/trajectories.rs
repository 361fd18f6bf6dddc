//! Keeping the samples of a run, or of a population's runs.

use std::borrow::Borrow;
use std::ops::ControlFlow;

use ndarray::Array2;

use super::plan::{Plan, Stepping};
use super::population::{admit_all, in_tiles, run_tile};
use super::run::Audience;
use super::samples::Schedule;
use super::{MAX_STORED, Outcome, Sample, Simulation, Trajectory};
use crate::error::{check_bounded, check_limit};
use crate::integrate::{Dynamics, Tile};
use crate::{Error, Model, Network, Scalar};

impl Simulation {
    /// Runs to the end, and keeps the samples.
    ///
    /// ```
    /// let network = ctrnn_core::Network::new([[4.5, 1.0], [-1.0, 4.5]])?;
    /// let trajectory = ctrnn_core::Simulation::new(1.0).every(0.1).trajectory(&network)?;
    /// assert_eq!(trajectory.states.dim(), (11, 2));
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn trajectory<M: Model>(&self, model: &M) -> Result<Trajectory<M::Scalar>, Error> {
        self.trajectory_alone(model, 0, MAX_STORED)
    }

    /// The [`trajectory`](Self::trajectory) of every network, across threads, with the errors of
    /// [`run_population`](Self::run_population). Given a step, they also share SIMD lanes.
    ///
    /// ```
    /// let networks = ctrnn_core::RandomNetworks::new(5).population(100, 0)?;
    /// let runs = ctrnn_core::Simulation::new(10.0).step(0.01).every(1.0).trajectories(&networks)?;
    /// assert_eq!(runs[99].clone()?.states.dim(), (11, 5));
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn trajectories<T: Scalar>(
        &self,
        networks: &[impl Borrow<Network<T>>],
    ) -> Result<Vec<Result<Trajectory<T>, Error>>, Error> {
        let plan = Plan::<T>::new(self, |_| self.time.max(1.0))?;
        let schedule = self.sampling.schedule(self.time)?;
        let networks: Vec<_> = networks.iter().map(Borrow::borrow).collect();
        let width: usize = networks.iter().map(|network| columns(network.neurons())).sum();
        check_size(self.longest(schedule.count() as f64), width, MAX_STORED)?;
        // Under error control lanes would meet only if their steps ended at each sample.
        let shares = |network: &Network<T>| {
            plan.suits_tile(network) && matches!(plan.stepping, Stepping::Fixed { .. })
        };
        in_tiles(&plan, &networks, 0, shares, |shape, tile| match *tile {
            [(index, network)] if !shares(network) => {
                let room = MAX_STORED * columns(network.neurons()) as u64 / width as u64;
                vec![self.trajectory_alone(network, index, room)]
            }
            _ => admit_all(
                tile,
                |_, network| plan.admit(network, self.state.as_deref()),
                |numbers, networks, starts| {
                    sample_tile(&plan, Tile::new(shape, networks), numbers, starts, schedule)
                },
            ),
        })
    }

    /// How many samples a run has, unless it ends early.
    pub fn sample_count(&self) -> Result<u64, Error> {
        Ok(self.sampling.schedule(self.time)?.count())
    }

    fn trajectory_alone<M: Model>(
        &self,
        model: &M,
        member: usize,
        limit: u64,
    ) -> Result<Trajectory<M::Scalar>, Error> {
        let (schedule, width) = (self.sampling.schedule(self.time)?, columns(model.sizes().0));
        check_size(self.longest(schedule.count() as f64), width, limit)?;
        let (mut kept, mut room) = (Kept::default(), Ok(()));
        let mut receive = |sample: Sample<'_, M::Scalar>| {
            kept.push(sample);
            room = check_size(kept.times.len() as f64, width, limit);
            if room.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let audience = Audience::Samples(schedule, &mut receive);
        let end = self.run_alone(model, self.state.as_deref(), member, audience)?;
        room.map(|()| kept.finish(end))
    }
}

fn sample_tile<T: Scalar>(
    plan: &Plan<'_, T>,
    tile: Tile<T, &Network<T>>,
    numbers: &[usize],
    starts: &[Vec<T>],
    schedule: Schedule<'_>,
) -> Vec<Result<Trajectory<T>, Error>> {
    let (placement, networks) = (tile.placement(), tile.members.clone());
    let mut kept: Vec<_> = networks.iter().map(|_| Ok(Kept::default())).collect();
    let (mut state, mut output) = (starts[0].clone(), starts[0].clone());
    let ends = run_tile(plan, tile, numbers, starts, schedule, &mut |time, packed| {
        for (member, (kept, network)) in kept.iter_mut().zip(&networks).enumerate() {
            let Ok(samples) = kept else { continue };
            let places = state.iter_mut().zip(placement.positions(member));
            places.for_each(|(value, position)| *value = packed[position]);
            network.observe(&state, &mut output);
            match check_bounded(&state, time) {
                Ok(()) => samples.push(Sample { time, state: &state, output: &output }),
                Err(error) => *kept = Err(error),
            }
        }
    });
    kept.into_iter().zip(ends).map(|(kept, end)| Ok(kept?.finish(end?))).collect()
}

/// The numbers in one sample.
fn columns(neurons: usize) -> usize {
    2 * neurons + 1
}

fn check_size(samples: f64, columns: usize, limit: u64) -> Result<(), Error> {
    check_limit("numbers in a trajectory", samples * columns as f64, limit)
}

#[derive(Default)]
struct Kept<T> {
    times: Vec<f64>,
    states: Vec<T>,
    outputs: Vec<T>,
}

impl<T: Scalar> Kept<T> {
    fn push(&mut self, sample: Sample<'_, T>) {
        self.times.push(sample.time);
        self.states.extend_from_slice(sample.state);
        self.outputs.extend_from_slice(sample.output);
    }

    fn finish(self, end: Outcome<T>) -> Trajectory<T> {
        let shape = (self.times.len(), end.state.len());
        let [states, outputs] = [self.states, self.outputs]
            .map(|values| Array2::from_shape_vec(shape, values).expect("a row a sample"));
        Trajectory { times: self.times.into(), states, outputs, end }
    }
}

impl<T: Scalar> Trajectory<T> {
    /// Lends each sample in turn to `receive`, until that fails.
    pub fn replay<E>(
        &self,
        mut receive: impl FnMut(Sample<'_, T>) -> Result<(), E>,
    ) -> Result<(), E> {
        let [states, outputs] = [&self.states, &self.outputs].map(|all| all.as_standard_layout());
        let mut rows = self.times.iter().zip(states.rows()).zip(outputs.rows());
        rows.try_for_each(|((&time, state), output)| {
            let [state, output] = [state, output].map(|row| row.to_slice().unwrap_or_default());
            receive(Sample { time, state, output })
        })
    }
}
