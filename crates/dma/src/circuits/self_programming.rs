//! An interpreter whose own outputs choose its next program.

use std::str::FromStr;

use ctrnn_core::{Network, Place, Weights};

use super::memory;
use crate::compiler::least_tau;
use crate::error::check_index;
use crate::layout::check_program;
use crate::{Composition, Error, Interpreter, Signal};

/// A detector flips within a thousandth or so of its level.
const SHARPNESS: f64 = 2000.0;
/// How many times faster the memory and the detectors are than the target's fastest neuron.
const SPEED: f64 = 50.0;

/// A rule of [`self_programming`]: when an output passes a level, change to a program. It parses
/// from `NEURON:above:LEVEL:PROGRAM`, or the same with `below`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Switch {
    neuron: usize,
    level: f64,
    direction: f64,
    program: usize,
}

impl Switch {
    /// Cues `program` while the output of `neuron` is above `level`.
    pub fn above(neuron: usize, level: f64, program: usize) -> Self {
        Self { neuron, level, direction: 1.0, program }
    }

    /// Cues `program` while the output of `neuron` is below `level`.
    pub fn below(neuron: usize, level: f64, program: usize) -> Self {
        Self { neuron, level, direction: -1.0, program }
    }
}

impl FromStr for Switch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let [neuron, side, level, program] = *text.split(':').collect::<Vec<_>>().as_array()?;
            let make = match side {
                "above" => Self::above,
                "below" => Self::below,
                _ => return None,
            };
            Some(make(neuron.parse().ok()?, level.parse().ok()?, program.parse().ok()?))
        };
        let expected = "NEURON:above:LEVEL:PROGRAM or NEURON:below:LEVEL:PROGRAM";
        parse().ok_or_else(|| Error::Spelling { text: text.to_owned(), expected })
    }
}

/// A loop from `interpreter`, through a detector for each switch and a [`memory`] of `programs`,
/// back to its program. From a state of 0 it runs the first. The parts are the interpreter, the
/// memory and the detectors, and the inputs are the target's.
///
/// ```
/// use ctrnn_core::{Network, Simulation};
/// use dma::circuits::{Switch, self_programming};
///
/// // No single neuron can oscillate, but one that flips its own weight does.
/// let interpreter = dma::Compiler::new(-8.0..=8.0).compile(&Network::builder([[0.0]]).bias([0.5]).build()?)?;
/// let switches = [Switch::above(0, 0.9, 1), Switch::below(0, 0.4, 0)];
/// let network = self_programming(&interpreter, &[[1.0], [0.0]], &switches)?.build()?;
///
/// let outputs = Simulation::new(10.0).trajectory(&network)?.outputs;
/// let late = outputs.column(0).to_vec().split_off(500);
/// assert!(late.iter().any(|&output| output > 0.9) && late.iter().any(|&output| output < 0.4));
/// # Ok::<(), dma::Error>(())
/// ```
pub fn self_programming(
    interpreter: &Interpreter,
    programs: &[impl AsRef<[f64]>],
    switches: &[Switch],
) -> Result<Composition, Error> {
    let length = interpreter.program_length();
    programs.iter().try_for_each(|program| check_program(program.as_ref(), length))?;
    if switches.is_empty() {
        return Err(Error::Setting("a network that reprograms itself needs at least one switch"));
    }
    for (index, switch) in switches.iter().enumerate() {
        check_index("the target", "neuron", switch.neuron, interpreter.target_neurons())?;
        check_index("the memory", "program", switch.program, programs.len())?;
        Place::Element("the level of switches", index).check_finite(switch.level)?;
    }
    let (count, tau) = (switches.len(), least_tau(interpreter.anatomy.target()) / SPEED);
    let detectors = Network::builder(Weights::sparse(count, count, [])?)
        .input_weights(Weights::sparse(count, count, (0..count).map(|k| (k, k, 1.0)))?)
        .gain(vec![SHARPNESS; count])
        .tau(vec![tau; count])
        .build()?;

    let mut whole = Composition::new();
    let runner = whole.add(interpreter);
    let (store, watch) = (whole.add(memory(programs, tau)?), whole.add(detectors));
    whole.connect_program(store, runner);
    for cue in 0..programs.len() {
        whole.connect(Signal::constant(0.0), store.input(cue));
    }
    for (index, &Switch { neuron, level, direction, program }) in switches.iter().enumerate() {
        whole.connect(
            runner.output(neuron).scaled(direction, -direction * level),
            watch.input(index),
        );
        whole.connect(watch.output(index), store.input(program));
    }
    Ok(whole)
}
