//! A sparse network that grows a neuron and a connection at a time.

use ctrnn_core::{Activation, Network, Weights};

use crate::Error;

/// The most connections that a compiled or composed network may have.
pub(crate) const MAX_CONNECTIONS: u64 = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// A neuron's output.
    Neuron(usize),
    Input(usize),
}

impl Source {
    pub fn value(self, outputs: &[f64], inputs: &[f64]) -> f64 {
        match self {
            Self::Neuron(from) => outputs[from],
            Self::Input(input) => inputs[input],
        }
    }
}

/// `gain`·`source` + `offset`
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub source: Source,
    pub gain: f64,
    pub offset: f64,
}

impl Affine {
    pub fn of(source: Source) -> Self {
        Self { source, gain: 1.0, offset: 0.0 }
    }

    pub fn scaled(self, gain: f64, offset: f64) -> Self {
        Self { gain: gain * self.gain, offset: gain * self.offset + offset, ..self }
    }

    pub fn value(self, outputs: &[f64], inputs: &[f64]) -> f64 {
        self.gain * self.source.value(outputs, inputs) + self.offset
    }
}

/// `[a, b, c]` of a·σ(cx) + b, if the activation is curved.
pub(crate) fn sigmoid_shape(activation: Activation) -> Result<[f64; 3], Error> {
    let shape = activation.as_sigmoid().filter(|&[a, _, c]| a != 0.0 && c != 0.0);
    shape.ok_or(Error::Activation(activation))
}

/// How neurons of one activation are played by those of another, with the same states.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conjugacy {
    steepness: f64,
    height: f64,
    offset: f64,
}

impl Conjugacy {
    pub fn new(wanted: Activation, available: Activation) -> Result<Self, Error> {
        if wanted == available {
            return Ok(Self { steepness: 1.0, height: 1.0, offset: 0.0 });
        }
        let ([a, b, c], [has_a, has_b, has_c]) =
            (sigmoid_shape(wanted)?, sigmoid_shape(available)?);
        Ok(Self { steepness: c / has_c, height: a / has_a, offset: b - has_b * a / has_a })
    }

    pub fn gain(self, wanted: f64) -> f64 {
        wanted * self.steepness
    }

    /// The output that `neuron` would have with the wanted activation.
    pub fn output(self, neuron: usize) -> Affine {
        Affine::of(Source::Neuron(neuron)).scaled(self.height, self.offset)
    }
}

#[derive(Default)]
pub(crate) struct Wiring {
    weights: Vec<(usize, usize, f64)>,
    input_weights: Vec<(usize, usize, f64)>,
    tau: Vec<f64>,
    bias: Vec<f64>,
    gain: Vec<f64>,
    pub drive: Vec<f64>,
}

impl Wiring {
    pub fn neurons(&self) -> usize {
        self.tau.len()
    }

    pub fn add_neuron(&mut self, tau: f64, bias: f64, gain: f64, drive: f64) -> usize {
        self.tau.push(tau);
        self.bias.push(bias);
        self.gain.push(gain);
        self.drive.push(drive);
        self.neurons() - 1
    }

    /// Adds a network's neurons and the weights between them, but not its inputs.
    pub fn add_network(&mut self, network: &Network, conjugacy: Conjugacy) {
        let first = self.neurons();
        for i in 0..network.neurons() {
            let gain = conjugacy.gain(network.gain()[i]);
            self.add_neuron(network.tau()[i], network.bias()[i], gain, network.drive()[i]);
        }
        for (into, from, weight) in network.weights().entries() {
            self.connect(first + into, weight, conjugacy.output(first + from));
        }
    }

    /// Adds `weight`·`signal` to what neuron `into` receives.
    pub fn connect(&mut self, into: usize, weight: f64, signal: Affine) {
        self.drive[into] += weight * signal.offset;
        let (entries, from) = match signal.source {
            Source::Neuron(from) => (&mut self.weights, from),
            Source::Input(from) => (&mut self.input_weights, from),
        };
        if weight * signal.gain != 0.0 {
            entries.push((into, from, weight * signal.gain));
        }
    }

    pub fn build(self, inputs: usize, activation: Activation) -> Result<Network, Error> {
        let neurons = self.neurons();
        Ok(Network::builder(summed(neurons, neurons, self.weights)?)
            .input_weights(summed(neurons, inputs, self.input_weights)?)
            .tau(self.tau)
            .bias(self.bias)
            .gain(self.gain)
            .drive(self.drive)
            .activation(activation)
            .build()?)
    }
}

/// A matrix whose entries at one place are added up.
fn summed(
    rows: usize,
    columns: usize,
    mut entries: Vec<(usize, usize, f64)>,
) -> Result<Weights, ctrnn_core::Error> {
    entries.sort_by_key(|&(row, column, _)| (row, column));
    entries.dedup_by(|next, kept| {
        let is_repeat = (next.0, next.1) == (kept.0, kept.1);
        if is_repeat {
            kept.2 += next.2;
        }
        is_repeat
    });
    Weights::sparse(rows, columns, entries)
}
