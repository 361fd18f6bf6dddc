//! The numbers of a network that a program can set.

use std::fmt;
use std::str::FromStr;

use ctrnn_core::{Network, Place};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::wiring::Source;

/// A number of the target that the program sets. It prints and parses as it would be indexed.
///
/// ```
/// assert_eq!("weights[0][1]".parse::<dma::Slot>()?, dma::Slot::Weight(0, 1));
/// assert_eq!("drive:2".parse::<dma::Slot>()?.to_string(), "drive[2]");
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Slot {
    /// The weight into the first neuron from the second.
    Weight(usize, usize),
    /// The weight into a neuron from an input.
    InputWeight(usize, usize),
    /// A neuron's drive.
    Drive(usize),
}

impl Slot {
    /// The neuron that it feeds.
    pub(crate) fn neuron(self) -> usize {
        let (Self::Weight(into, _) | Self::InputWeight(into, _) | Self::Drive(into)) = self;
        into
    }

    /// What it multiplies.
    pub(crate) fn source(self) -> Option<Source> {
        match self {
            Self::Weight(_, from) => Some(Source::Neuron(from)),
            Self::InputWeight(_, input) => Some(Source::Input(input)),
            Self::Drive(_) => None,
        }
    }

    pub(crate) fn is_in(self, network: &Network) -> bool {
        self.neuron() < network.neurons()
            && self.source().is_none_or(|source| match source {
                Source::Neuron(from) => from < network.neurons(),
                Source::Input(input) => input < network.inputs(),
            })
    }

    pub(crate) fn value(self, network: &Network) -> f64 {
        match self {
            Self::Weight(into, from) => network.weights().get(into, from),
            Self::InputWeight(into, input) => network.input_weights().get(into, input),
            Self::Drive(into) => network.drive()[into],
        }
    }

    /// Every number of `network` that a program could set, apart from zeros in the matrices.
    pub(crate) fn values(network: &Network) -> impl Iterator<Item = (Self, f64)> {
        let weights = network.weights().entries().map(|(i, j, w)| (Self::Weight(i, j), w));
        let inputs =
            network.input_weights().entries().map(|(i, l, w)| (Self::InputWeight(i, l), w));
        let drives = network.drive().into_iter().enumerate().map(|(i, &w)| (Self::Drive(i), w));
        weights.chain(inputs).chain(drives)
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Weight(into, from) => Place::Entry("weights", into, from),
            Self::InputWeight(into, input) => Place::Entry("input_weights", into, input),
            Self::Drive(into) => Place::Element("drive", into),
        }
        .fmt(f)
    }
}

impl FromStr for Slot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut words = text.trim().split(['[', ']', ':']).filter(|word| !word.is_empty());
        let name = words.next();
        let indices: Result<Vec<usize>, _> = words.map(str::parse).collect();
        match (name, indices.as_deref()) {
            (Some("weights"), Ok(&[into, from])) => Ok(Self::Weight(into, from)),
            (Some("input_weights"), Ok(&[into, input])) => Ok(Self::InputWeight(into, input)),
            (Some("drive"), Ok(&[into])) => Ok(Self::Drive(into)),
            _ => Err(Error::Spelling {
                text: text.to_owned(),
                expected: "weights[i][j], input_weights[i][l] or drive[i]",
            }),
        }
    }
}

impl From<Slot> for String {
    fn from(slot: Slot) -> Self {
        slot.to_string()
    }
}

impl TryFrom<String> for Slot {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
