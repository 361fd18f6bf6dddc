//! A first-order interpreter for the witness to run, with each neuron's multipliers summed into
//! one state. Only that sum reaches the neuron.

use std::cell::{RefCell, RefMut};

use ctrnn_core::{Dynamics, InstructionSet, Model, Network, SteepRegion, System};

use crate::check::interpreter::{Reduced, Row};

/// The state is the target's, then the sums.
struct Equations<'a> {
    target: &'a Network,
    reduced: &'a Reduced,
    tau: Vec<f64>,
    /// Room for the outputs and the inputs.
    sources: RefCell<Vec<f64>>,
}

impl Equations<'_> {
    fn sources(&self, state: &[f64], inputs: &[f64]) -> RefMut<'_, Vec<f64>> {
        let shown = self.target.neurons();
        let mut sources = self.sources.borrow_mut();
        sources[shown..].copy_from_slice(inputs);
        self.target.observe(&state[..shown], &mut sources[..shown]);
        sources
    }
}

fn total(row: &Row, sources: &[f64]) -> f64 {
    row.iter().map(|&(source, weight)| weight * sources[source]).sum()
}

impl System for Equations<'_> {
    type Scalar = f64;

    fn dimension(&self) -> usize {
        self.tau.len()
    }

    fn inputs(&self) -> usize {
        self.target.inputs()
    }

    fn time_constants(&self) -> &[f64] {
        &self.tau
    }

    fn is_autonomous(&self) -> bool {
        true
    }

    fn steep_region(&self, index: usize) -> Option<SteepRegion> {
        self.target.steep_region(index)
    }

    fn derivative(&self, _time: f64, state: &[f64], inputs: &[f64], slope: &mut [f64]) {
        let (sources, shown) = (self.sources(state, inputs), self.target.neurons());
        for (i, row) in self.reduced.rows.iter().enumerate() {
            let (x, sum) = (state[i], state[shown + i]);
            slope[i] =
                (total(&row.direct, &sources) + sum + self.target.drive()[i] - x) / self.tau[i];
            slope[shown + i] = (total(&row.lagged, &sources) - sum) / self.reduced.hidden_tau;
        }
    }
}

/// Shows the sums only if they take a start.
pub(super) struct Summed<'a>(Equations<'a>);

impl<'a> Summed<'a> {
    pub fn new(target: &'a Network, reduced: &'a Reduced) -> Self {
        let mut tau = target.tau().to_vec();
        tau.resize(2 * target.neurons(), reduced.hidden_tau);
        let sources = vec![0.0; target.neurons() + target.inputs()].into();
        Self(Equations { target, reduced, tau, sources })
    }
}

impl Model for Summed<'_> {
    type Scalar = f64;

    fn sizes(&self) -> (usize, usize) {
        let Equations { target, reduced, .. } = self.0;
        (target.neurons() + reduced.multiplier_starts.as_ref().map_or(0, Vec::len), target.inputs())
    }

    fn leak_times(&self) -> &[f64] {
        &self.0.tau
    }

    fn observe(&self, state: &[f64], output: &mut [f64]) {
        let shown = self.0.target.neurons();
        self.0.target.observe(&state[..shown], &mut output[..shown]);
    }

    fn dynamics(&self, instruction_set: InstructionSet) -> Box<dyn Dynamics<f64> + '_> {
        self.0.dynamics(instruction_set)
    }

    fn complete_start(&self, state: &mut [f64], inputs: &[f64]) -> Result<(), ctrnn_core::Error> {
        let sources = self.0.sources(state, inputs);
        for (sum, row) in state[self.sizes().0..].iter_mut().zip(&self.0.reduced.rows) {
            *sum = total(&row.lagged, &sources);
        }
        Ok(())
    }
}
