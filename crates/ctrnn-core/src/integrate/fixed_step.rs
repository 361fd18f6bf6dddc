//! Equal steps, and a shorter last one where they do not divide the time.

use rand::rngs::{ChaCha8Rng, Xoshiro256PlusPlus};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::{Compensation, Dynamics, Effort, Equations, Grid, Integrator};
use crate::kernel::{Aligned, Placement};
use crate::method::Engine;
use crate::{Error, Scalar};

/// White noise on every element of the state, from a random stream for each member.
pub(crate) struct Noise {
    strength: f64,
    streams: Vec<Xoshiro256PlusPlus>,
}

impl Noise {
    pub fn new(strength: f64, seed: u64, streams: impl Iterator<Item = u64>) -> Self {
        // ChaCha keeps the streams apart, but drawing from it would cost more than the steps do.
        let stream = |number| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(number);
            Xoshiro256PlusPlus::from_rng(&mut random)
        };
        Self { strength, streams: streams.map(stream).collect() }
    }

    fn add_to<T: Scalar>(&mut self, state: &mut [T], placement: &Placement, step: f64) {
        let spread = self.strength * step.sqrt();
        for (member, random) in self.streams.iter_mut().enumerate() {
            for position in placement.positions(member) {
                let push = T::from_f64(spread * random.sample::<f64, _>(StandardNormal));
                state[position] = state[position] + push;
            }
        }
    }
}

pub(crate) struct FixedStep<T> {
    pub engine: Box<dyn Engine<T>>,
    noise: Option<Noise>,
    compensation: Compensation<T>,
    grid: Grid,
    /// The point of the grid that `state` is at; `previous` is at the one before.
    index: u64,
    effort: Effort,
    pub state: Aligned<T>,
    previous: Aligned<T>,
    between: Aligned<T>,
}

impl<T: Scalar> FixedStep<T> {
    pub fn new(
        dynamics: &dyn Dynamics<T>,
        engine: Box<dyn Engine<T>>,
        step: f64,
        noise: Option<Noise>,
        state: Aligned<T>,
    ) -> Self {
        let grid = Grid::new(0.0, 0.0, step);
        let mut compensation = Compensation::default();
        compensation.reset(dynamics, step);
        Self {
            engine,
            noise,
            compensation,
            grid,
            index: 0,
            effort: Effort::default(),
            previous: state.clone(),
            between: state.clone(),
            state,
        }
    }

    /// Prepares for the members of `dynamics`, with a state of 0.
    pub fn reset(&mut self, dynamics: &dyn Dynamics<T>) {
        let length = dynamics.placement().length();
        self.compensation.reset(dynamics, self.grid.interval);
        self.engine.forget();
        self.effort = Effort::default();
        for numbers in [&mut self.state, &mut self.previous, &mut self.between] {
            numbers.reset(length);
        }
    }

    fn take(&mut self, equations: &mut Equations<'_, T>, step: f64, count: u64) {
        let before = equations.effort;
        let Self { engine, compensation, state, grid, .. } = self;
        let chunk_size = if self.noise.is_some() { 1 } else { count };
        let mut index = self.index;
        while index < self.index + count {
            let timing = (grid.time(index), step);
            compensation.take_steps(&mut **engine, equations, state, timing, chunk_size);
            if let Some(noise) = &mut self.noise {
                noise.add_to(state, &equations.placement, step);
            }
            index += chunk_size;
        }
        self.index += count;
        self.effort.steps += count;
        self.effort.add_work(before, equations.effort);
    }
}

impl<T: Scalar> Integrator<T> for FixedStep<T> {
    fn restart(&mut self, start: f64, end: f64) {
        (self.grid, self.index) = (Grid::new(start, end, self.grid.interval), 0);
    }

    fn advance(
        &mut self,
        equations: &mut Equations<'_, T>,
        target: f64,
        most: u64,
    ) -> Result<f64, Error> {
        let grid = self.grid;
        let count = grid.index_reaching(target).saturating_sub(self.index).min(most).max(1);
        self.take(equations, grid.interval, count - 1);
        self.previous.copy_from_slice(&self.state);
        self.take(equations, grid.step_from(self.index), 1);
        // A target that only rounding keeps from this point is on it.
        let time = grid.time(self.index);
        Ok(if (0.0..=grid.rounding()).contains(&(target - time)) && target < grid.end {
            target
        } else {
            time
        })
    }

    fn state_at(&mut self, equations: &mut Equations<'_, T>, time: f64) -> &[T] {
        let (before, now) =
            (self.grid.time(self.index.saturating_sub(1)), self.grid.time(self.index));
        if now - time <= self.grid.rounding() {
            return &self.state;
        }
        self.between.copy_from_slice(&self.previous);
        if self.noise.is_some() {
            let done = T::from_f64((time - before) / (now - before));
            self.between
                .iter_mut()
                .zip(&*self.state)
                .for_each(|(value, &end)| *value = *value + done * (end - *value));
        } else {
            self.engine.take(equations, &mut self.between, before, time - before, 1);
        }
        &self.between
    }

    fn state_mut(&mut self) -> &mut [T] {
        &mut self.state
    }

    fn effort(&self, _member: usize) -> Result<Effort, Error> {
        Ok(self.effort)
    }
}
