//! The two ends of a wire.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A network or an interpreter in a [`Composition`](crate::Composition), counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part(pub usize);

/// A data input or a program input of a [`Part`]. It prints and parses as `1.input.0` or
/// `1.program.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    pub(crate) part: Part,
    pub(crate) terminal: Terminal,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Terminal {
    Data,
    Program,
}

/// What a wire carries: an output, an input of the whole, or a constant. It parses from
/// `1.output.0`, `input.0` or a number, and the first two may follow a factor: `-2*input.0`.
///
/// ```
/// assert_eq!("-2*1.output.0".parse::<dma::Signal>()?, dma::Part(1).output(0).scaled(-2.0, 0.0));
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Signal {
    pub(crate) origin: Origin,
    pub(crate) gain: f64,
    pub(crate) offset: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Output(Part, usize),
    Input(usize),
    Constant,
}

impl Part {
    /// The output of one of its neurons; for an interpreter, one of the target's.
    pub fn output(self, neuron: usize) -> Signal {
        Signal { origin: Origin::Output(self, neuron), gain: 1.0, offset: 0.0 }
    }

    /// One of its data inputs.
    pub fn input(self, index: usize) -> Port {
        Port { part: self, terminal: Terminal::Data, index }
    }

    /// One value of an interpreter's program.
    pub fn program(self, index: usize) -> Port {
        Port { part: self, terminal: Terminal::Program, index }
    }
}

impl Signal {
    /// An input of the whole, which several ports can share.
    pub fn input(index: usize) -> Self {
        Self { origin: Origin::Input(index), gain: 1.0, offset: 0.0 }
    }

    /// A value that never changes.
    pub fn constant(value: f64) -> Self {
        Self { origin: Origin::Constant, gain: 0.0, offset: value }
    }

    /// `gain` times this signal, plus `offset`.
    pub fn scaled(self, gain: f64, offset: f64) -> Self {
        Self { gain: gain * self.gain, offset: gain * self.offset + offset, ..self }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "part {}", self.0)
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terminal = if self.terminal == Terminal::Data { "input" } else { "program" };
        write!(f, "{}.{terminal}.{}", self.part.0, self.index)
    }
}

/// `PART.WORD.INDEX`
fn address(text: &str) -> Option<(Part, &str, usize)> {
    let (part, rest) = text.trim().split_once('.')?;
    let (word, index) = rest.split_once('.')?;
    Some((Part(part.parse().ok()?), word, index.parse().ok()?))
}

impl FromStr for Port {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match address(text) {
            Some((part, "input", index)) => Ok(part.input(index)),
            Some((part, "program", index)) => Ok(part.program(index)),
            _ => Err(Error::Spelling {
                text: text.to_owned(),
                expected: "PART.input.INDEX or PART.program.INDEX",
            }),
        }
    }
}

impl FromStr for Signal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (gain, rest) = text.split_once('*').unwrap_or(("1", text));
            let signal = match (address(rest), rest.trim().strip_prefix("input.")) {
                (Some((part, "output", neuron)), _) => part.output(neuron),
                (_, Some(index)) => Self::input(index.parse().ok()?),
                _ => Self::constant(rest.trim().parse().ok()?),
            };
            Some(signal.scaled(gain.trim().parse().ok()?, 0.0))
        };
        parse().ok_or_else(|| Error::Spelling {
            text: text.to_owned(),
            expected: "[GAIN*]PART.output.NEURON, [GAIN*]input.INDEX or as a number",
        })
    }
}
