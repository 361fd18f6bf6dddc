//! Running a network, and small perturbations of it, against the clock.

use std::cell::{Cell, RefCell};

use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::analysis::{Deadline, Field};
use crate::{Error, Method, Simulation, SteepRegion, System};

/// Perturbations are carried this many numbers at a time, which keeps a stiff method's matrix small.
const NUMBERS_A_RUN: usize = 64;
/// An implicit step on more neurons than this could not be interrupted in time.
const MOST_IMPLICIT: usize = 200;

/// A run that outlasts the deadline ends in an error.
pub(in crate::analysis) struct Flow<'a> {
    pub field: &'a Field,
    pub deadline: Deadline,
    tau: &'a [f64],
}

impl<'a> Flow<'a> {
    pub fn new(field: &'a Field, deadline: Deadline) -> Self {
        Self { field, deadline, tau: &field.tau }
    }

    /// It has the same equilibria, and no stiffness from time constants.
    pub fn with_unit_time_constants(field: &'a Field, deadline: Deadline) -> Self {
        Self { field, deadline, tau: &field.network.tau }
    }

    pub fn advance(&self, state: &[f64], time: f64, tolerance: f64) -> Result<Vec<f64>, Error> {
        let system = self.system(state.len());
        Ok(self.simulation(state, time, tolerance).run(&system)?.state.to_vec())
    }

    /// The states at `intervals` + 1 evenly spaced times.
    pub fn sample(
        &self,
        state: &[f64],
        time: f64,
        intervals: usize,
        tolerance: f64,
    ) -> Result<Array2<f64>, Error> {
        let simulation = self.simulation(state, time, tolerance).every(time / intervals as f64);
        Ok(simulation.trajectory(&self.system(state.len()))?.states)
    }

    /// Advances a state, and with it the perturbation in each row, by the variational equations.
    pub fn carry(
        &self,
        state: &[f64],
        perturbations: &mut Array2<f64>,
        time: f64,
        tolerance: f64,
    ) -> Result<Vec<f64>, Error> {
        let (neurons, mut end) = (state.len(), Vec::new());
        for mut rows in perturbations.axis_chunks_iter_mut(Axis(0), NUMBERS_A_RUN.div_ceil(neurons))
        {
            let joined: Vec<_> = state.iter().chain(&rows).copied().collect();
            end = self.advance(&joined, time, tolerance)?;
            rows.iter_mut().zip(end.drain(neurons..)).for_each(|(old, new)| *old = new);
        }
        Ok(end)
    }

    /// ẏ
    pub fn velocity(&self, state: &[f64]) -> Option<Array1<f64>> {
        Some(self.field.imbalance(state)? / ArrayView1::from(self.tau))
    }

    fn simulation(&self, state: &[f64], time: f64, tolerance: f64) -> Simulation {
        let simulation = Simulation::new(time).state(state.iter().copied()).tolerance(tolerance);
        if self.tau.len() > MOST_IMPLICIT { simulation.method(Method::Dopri5) } else { simulation }
    }

    fn system(&self, dimension: usize) -> Variational<'_> {
        let network = &self.field.network;
        Variational {
            flow: self,
            tau: self.tau.iter().copied().cycle().take(dimension).collect(),
            drive: (0..network.neurons())
                .map(|i| network.total_drive(i, &self.field.inputs))
                .collect(),
            scratch: RefCell::new([(); 2].map(|()| vec![0.0; network.neurons()])),
            work_left: Cell::new(0),
        }
    }
}

/// The state, followed by any number of perturbations.
struct Variational<'a> {
    flow: &'a Flow<'a>,
    tau: Vec<f64>,
    drive: Vec<f64>,
    scratch: RefCell<[Vec<f64>; 2]>,
    /// Until the clock is read again.
    work_left: Cell<usize>,
}

impl System for Variational<'_> {
    type Scalar = f64;

    fn dimension(&self) -> usize {
        self.tau.len()
    }

    fn time_constants(&self) -> &[f64] {
        &self.tau
    }

    fn is_autonomous(&self) -> bool {
        true
    }

    fn steep_region(&self, index: usize) -> Option<SteepRegion> {
        self.flow.field.network.steep_region(index)
    }

    fn derivative(&self, _: f64, joined: &[f64], _: &[f64], rates: &mut [f64]) {
        match self.work_left.get().checked_sub(joined.len()) {
            Some(left) => self.work_left.set(left),
            // Error control gives up at once on this, however far off the next sample is.
            None if self.flow.deadline.has_passed() => return rates.fill(f64::NAN),
            None => self.work_left.set(500),
        }
        let network = &self.flow.field.network;
        let (neurons, [sent, slopes]) = (network.neurons(), &mut *self.scratch.borrow_mut());
        network.write_output(&joined[..neurons], sent);
        for (block, (values, rates)) in
            joined.chunks(neurons).zip(rates.chunks_mut(neurons)).enumerate()
        {
            if block == 1 {
                (0..neurons).for_each(|j| slopes[j] = network.output_slope(j, joined[j]));
            }
            if block > 0 {
                (0..neurons).for_each(|j| sent[j] = slopes[j] * values[j]);
            }
            for (i, rate) in rates.iter_mut().enumerate() {
                let own = if block == 0 { self.drive[i] } else { 0.0 } - values[i];
                let sum =
                    network.weights.stored(i).fold(own, |sum, (j, weight)| sum + weight * sent[j]);
                *rate = sum / self.tau[i];
            }
        }
    }
}
