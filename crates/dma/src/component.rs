//! A part of a composition.

use ctrnn_core::Network;

use crate::error::check_index;
use crate::input_limits::InputLimit;
use crate::port::Terminal;
use crate::{CheckedNetwork, Error, Interpreter, Part, Port};

/// What can be added to a [`Composition`](crate::Composition). Networks and interpreters convert into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Component {
    /// A network, all of whose inputs are data.
    Network(Box<Network>),
    /// An interpreter, which also has program inputs.
    Interpreter(Interpreter),
    /// A network whose inputs have ranges, such as another composition. They are all data.
    Checked(Box<CheckedNetwork>),
}

impl Component {
    pub(crate) fn network(&self) -> &Network {
        match self {
            Self::Network(network) => network,
            Self::Interpreter(interpreter) => interpreter.network(),
            Self::Checked(checked) => checked.network(),
        }
    }

    /// The neurons that are not hidden.
    pub(crate) fn shown(&self) -> usize {
        match self {
            Self::Network(_) | Self::Checked(_) => self.network().neurons(),
            Self::Interpreter(interpreter) => interpreter.target_neurons(),
        }
    }

    pub(crate) fn program_length(&self) -> usize {
        match self {
            Self::Network(_) | Self::Checked(_) => 0,
            Self::Interpreter(interpreter) => interpreter.program_length(),
        }
    }

    pub(crate) fn data_inputs(&self) -> usize {
        self.network().inputs() - self.program_length()
    }

    pub(crate) fn input_limits(&self) -> Vec<InputLimit> {
        match self {
            Self::Network(_) => Vec::new(),
            Self::Interpreter(interpreter) => {
                interpreter.anatomy.input_limits(interpreter.network().inputs())
            }
            Self::Checked(checked) => checked.input_limits.clone(),
        }
    }

    pub(crate) fn needs_f64(&self) -> bool {
        match self {
            Self::Network(_) => false,
            Self::Interpreter(interpreter) => interpreter.anatomy.settings.needs_f64(),
            Self::Checked(checked) => checked.needs_f64,
        }
    }

    /// The port of `part`, which is this component, for one of its network's inputs.
    pub(crate) fn port_of(&self, part: Part, input: usize) -> Port {
        input.checked_sub(self.data_inputs()).map_or(part.input(input), |index| part.program(index))
    }

    pub(crate) fn input_of(&self, port: Port) -> Result<usize, Error> {
        let (what, before, count) = match port.terminal {
            Terminal::Data => ("input", 0, self.data_inputs()),
            Terminal::Program => ("program value", self.data_inputs(), self.program_length()),
        };
        check_index(port.part, what, port.index, count)?;
        Ok(before + port.index)
    }
}

impl From<Network> for Component {
    fn from(network: Network) -> Self {
        Self::Network(network.into())
    }
}

impl From<Interpreter> for Component {
    fn from(interpreter: Interpreter) -> Self {
        Self::Interpreter(interpreter)
    }
}

impl From<CheckedNetwork> for Component {
    fn from(checked: CheckedNetwork) -> Self {
        Self::Checked(checked.into())
    }
}

impl<T: Clone + Into<Component>> From<&T> for Component {
    fn from(part: &T) -> Self {
        part.clone().into()
    }
}
