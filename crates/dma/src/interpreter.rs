//! An interpreter, and the programs that it runs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ctrnn_core::{Network, Place};
use ndarray::Array1;

use crate::anatomy::Anatomy;
use crate::layout::check_program;
use crate::row_inputs::RowInputs;
use crate::substitution::substitute;
use crate::{Error, Multiplier, Precision, Slot};

/// A network of fixed weights that behaves like its target network, whose weights it takes as a
/// program. [`Compiler::compile`](crate::Compiler::compile) makes one. Clones share their weights.
///
/// ```
/// use ctrnn_core::Network;
///
/// let interpreter = dma::Compiler::new(0.0..=10.0).compile(&Network::new([[0.0]])?)?;
/// assert_eq!(interpreter.encode(&Network::new([[8.0]])?)?, [0.8]);
/// assert_eq!(interpreter.decode(&[0.8])?, Network::new([[8.0]])?);
/// assert!(interpreter.encode(&Network::new([[11.0]])?).is_err());
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Interpreter {
    pub(crate) anatomy: Arc<Anatomy>,
    network: Arc<Network>,
}

impl Interpreter {
    pub(crate) fn new(anatomy: Anatomy) -> Result<Self, Error> {
        let network = substitute(&anatomy).map_err(|error| match error {
            Error::Invalid(ctrnn_core::Error::Value { .. }) => {
                Error::Setting("the interpreter's own weights overflow: its ranges are too extreme")
            }
            other => other,
        })?;
        Ok(Self { network: network.into(), anatomy: anatomy.into() })
    }

    /// The interpreter as a plain network. Its first neurons are the target's, and its inputs are
    /// the target's, then the program. [`checked_network`](Self::checked_network) keeps their ranges.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The number of the target's neurons.
    pub fn target_neurons(&self) -> usize {
        self.anatomy.target().neurons()
    }

    /// The number of the target's inputs.
    pub fn data_inputs(&self) -> usize {
        self.anatomy.target().inputs()
    }

    /// The length of a program.
    pub fn program_length(&self) -> usize {
        self.network.inputs() - self.data_inputs()
    }

    /// What each value of a program sets. Row inputs, if there are any, follow these.
    pub fn slots(&self) -> &[Slot] {
        &self.anatomy.layout.slots
    }

    /// The weights that can be encoded.
    pub fn range(&self) -> RangeInclusive<f64> {
        self.anatomy.settings.range.0..=self.anatomy.settings.range.1
    }

    /// How many times faster the hidden neurons are than the target's fastest.
    pub fn ratio(&self) -> f64 {
        self.anatomy.settings.ratio
    }

    /// The arithmetic that its hidden weights were chosen for.
    pub fn precision(&self) -> Precision {
        self.anatomy.settings.precision
    }

    /// The circuit that stands in for each weight, with its λ chosen.
    pub fn multiplier(&self) -> &Multiplier {
        &self.anatomy.settings.multiplier
    }

    /// The weight κ into the relays that cancel the lag, if there are any.
    pub fn relay_gain(&self) -> Option<f64> {
        self.anatomy.relay_gain
    }

    /// The program that makes this interpreter behave like `target`: a value for each of the
    /// [`slots`](Self::slots), with its range mapped onto [0, 1]. An error names the first number
    /// that is out of range, or that is fixed and differs.
    pub fn encode(&self, target: &Network) -> Result<Vec<f64>, Error> {
        self.complete(&self.anatomy.layout.encode(target)?)
    }

    /// The program with these values, each in [0, 1], in its [`slots`](Self::slots). It adds any
    /// row inputs.
    pub fn complete(&self, values: &[f64]) -> Result<Vec<f64>, Error> {
        check_program(values, self.slots().len())?;
        Ok([values, &RowInputs::new(&self.anatomy).encode(values)].concat())
    }

    /// The network that `program` makes this interpreter behave like.
    pub fn decode(&self, program: &[f64]) -> Result<Network, Error> {
        check_program(program, self.program_length())?;
        let target = self.anatomy.layout.decode(program)?;
        let mut drive = target.drive().to_vec();
        let rows = RowInputs::new(&self.anatomy);
        drive.iter_mut().zip(rows.excess(program)).for_each(|(drive, excess)| *drive += excess);
        Ok(target.to_builder().drive(drive).build()?)
    }

    /// A state of the whole [`network`](Self::network): the target's neurons at `state`, and the
    /// hidden ones where they would settle from rest. `inputs` are the data inputs, then the program.
    pub fn steady_state(&self, state: &[f64], inputs: &[f64]) -> Result<Array1<f64>, Error> {
        let (anatomy, network) = (&*self.anatomy, self.network());
        Place::Field("state").check_length(state.len(), self.target_neurons())?;
        Place::Field("inputs").check_length(inputs.len(), network.inputs())?;
        let mut whole = state.to_vec();
        if anatomy.circuit.links.is_empty() {
            whole.resize(network.neurons(), 0.0);
            // The relays settle, then the multipliers, and the last pass takes out the rounding.
            for _ in 0..3 {
                let gaps = network.derivative(&whole, inputs)? * network.tau();
                whole.iter_mut().zip(gaps).skip(state.len()).for_each(|(y, gap)| *y += gap);
            }
            return Ok(whole.into());
        }
        let outputs = anatomy.target().output(state)?.to_vec();
        for product in &anatomy.products {
            let u = anatomy.columns[product.column].centred().value(&outputs, inputs);
            let v = inputs[self.data_inputs() + product.slot] - 0.5;
            whole.extend(anatomy.circuit.settle(u, v, None)?);
        }
        Ok(whole.into())
    }
}
