//! The interpreter on the thesis's ideal multiplier, as equations.

use ctrnn_core::{Model, Network, Place, SteepRegion, System};
use ndarray::Array1;

use crate::layout::Layout;
use crate::{Compiler, Error, Slot};

/// An interpreter in which each programmable weight is one state, τ*·ẋ = −x + weight·signal, that
/// is added to its neuron. The state is the target's, then these in the program's order. The inputs
/// are the target's, then the program.
///
/// ```
/// use ctrnn_core::{Network, Simulation};
///
/// let ideal = dma::Compiler::new(0.0..=10.0).first_order(&Network::new([[0.0]])?)?;
/// let end = Simulation::new(30.0).inputs([0.8]).run(&ideal)?;
/// assert!((end.state[0] - 8.0 * end.output[0]).abs() < 1e-6);
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FirstOrder {
    layout: Layout,
    tau: Vec<f64>,
}

impl Compiler {
    /// The interpreter on [`Multiplier::FIRST_ORDER`](crate::Multiplier::FIRST_ORDER), whose error
    /// is its lag alone. The settings for hidden neurons, but for the ratio, play no part.
    pub fn first_order(&self, target: &Network) -> Result<FirstOrder, Error> {
        let layout = Layout::new(self, target)?;
        let products = layout.slots.iter().filter_map(|slot| slot.source());
        let hidden = products.map(|_| self.hidden_tau(target));
        Ok(FirstOrder { tau: target.tau().into_iter().copied().chain(hidden).collect(), layout })
    }
}

impl FirstOrder {
    /// What each value of a program sets.
    pub fn slots(&self) -> &[Slot] {
        &self.layout.slots
    }

    /// See [`Interpreter::encode`](crate::Interpreter::encode).
    pub fn encode(&self, target: &Network) -> Result<Vec<f64>, Error> {
        self.layout.encode(target)
    }

    /// See [`Interpreter::decode`](crate::Interpreter::decode).
    pub fn decode(&self, program: &[f64]) -> Result<Network, Error> {
        crate::layout::check_program(program, self.slots().len())?;
        self.layout.decode(program)
    }

    /// The numbers that the equations use for the [`slots`](Self::slots). They are the target's,
    /// but for the rounding of `program`.
    pub fn values(&self, program: &[f64]) -> Result<Vec<f64>, Error> {
        crate::layout::check_program(program, self.slots().len())?;
        Ok(self.slots().iter().zip(program).map(|(&slot, &code)| self.value(slot, code)).collect())
    }

    fn value(&self, slot: Slot, code: f64) -> f64 {
        let range = self.layout.range(slot);
        range.0 + range.width() * code
    }

    /// See [`Interpreter::steady_state`](crate::Interpreter::steady_state).
    pub fn steady_state(&self, state: &[f64], inputs: &[f64]) -> Result<Array1<f64>, Error> {
        Place::Field("inputs").check_length(inputs.len(), self.inputs())?;
        let outputs = self.layout.fixed.output(state)?.to_vec();
        let products = self.terms(&outputs, inputs).filter(|(slot, _)| slot.source().is_some());
        Ok(state.iter().copied().chain(products.map(|(_, product)| product)).collect())
    }

    /// What each slot would add to its neuron without any lag.
    fn terms(&self, outputs: &[f64], inputs: &[f64]) -> impl Iterator<Item = (Slot, f64)> {
        let program = &inputs[self.layout.fixed.inputs()..];
        self.slots().iter().zip(program).map(|(&slot, &code)| {
            let signal = slot.source().map_or(1.0, |source| source.value(outputs, inputs));
            (slot, self.value(slot, code) * signal)
        })
    }
}

impl System for FirstOrder {
    type Scalar = f64;

    fn dimension(&self) -> usize {
        self.tau.len()
    }

    fn inputs(&self) -> usize {
        self.layout.fixed.inputs() + self.slots().len()
    }

    fn time_constants(&self) -> &[f64] {
        &self.tau
    }

    fn is_autonomous(&self) -> bool {
        true
    }

    fn steep_region(&self, index: usize) -> Option<SteepRegion> {
        self.layout.fixed.steep_region(index)
    }

    /// A multiplier's output is its state.
    fn write_output(&self, state: &[f64], output: &mut [f64]) {
        output.copy_from_slice(state);
        self.layout.fixed.observe(state, output);
    }

    fn derivative(&self, _time: f64, state: &[f64], inputs: &[f64], slope: &mut [f64]) {
        let fixed = &self.layout.fixed;
        let mut outputs = vec![0.0; fixed.neurons()];
        fixed.observe(state, &mut outputs);
        for (i, total) in slope.iter_mut().enumerate().take(fixed.neurons()) {
            let heard = fixed.weights().row(i).map(|(j, weight)| weight * outputs[j]);
            let given = fixed.input_weights().row(i).map(|(l, weight)| weight * inputs[l]);
            *total = fixed.drive()[i] + heard.chain(given).sum::<f64>();
        }
        let mut product = fixed.neurons();
        for (slot, term) in self.terms(&outputs, inputs) {
            if slot.source().is_none() {
                slope[slot.neuron()] += term;
            } else {
                slope[slot.neuron()] += state[product];
                slope[product] = term;
                product += 1;
            }
        }
        for ((slope, y), tau) in slope.iter_mut().zip(state).zip(&self.tau) {
            *slope = (*slope - y) / tau;
        }
    }
}
