//! Laying networks out for the kernels.

use std::borrow::Borrow;

use super::ports::Sensors;
use super::{
    Aligned, BIAS, DRIVE, GAIN, InstructionSet, PARAMETERS, Placement, RATE, dense, lanes,
};
use crate::{Activation, Network, Scalar};

/// A tile is stepped to the end before the next, so it should fit the first-level cache.
const TILE_BYTES: usize = 42 * 1024;
/// A gathered weight costs about as much as this many bytes of dense ones.
const GATHER_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Layout {
    Lanes,
    Dense,
    Sparse,
}

/// What the networks of one pack have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape<T> {
    pub layout: Layout,
    pub neurons: usize,
    pub activation: Activation<T>,
    pub instruction_set: InstructionSet,
}

impl<T: Scalar> Shape<T> {
    /// The shape for a network on its own.
    pub fn alone(network: &Network<T>, instruction_set: InstructionSet) -> Self {
        let neurons = network.neurons();
        let dense_bytes = (neurons as u64).pow(2) * size_of::<T>() as u64;
        let is_sparse = neurons > 64
            && (network.weights.connections() as u64) * (GATHER_BYTES as u64) < dense_bytes;
        let layout = if is_sparse { Layout::Sparse } else { Layout::Dense };
        Self { layout, neurons, activation: network.activation, instruction_set }
    }

    /// The shape for a member of a population, which `shares` its tile or not. It ignores the other
    /// members, and so do its results.
    pub fn of_member(network: &Network<T>, shares: bool, instruction_set: InstructionSet) -> Self {
        let alone = Self::alone(network, instruction_set);
        let is_small = alone.neurons <= lanes::max_neurons(instruction_set.bytes);
        Self { layout: if shares && is_small { Layout::Lanes } else { alone.layout }, ..alone }
    }

    /// Equal for networks that can share a pack.
    pub fn key(&self) -> impl Ord + Sync + use<T> {
        let parameters = self
            .activation
            .as_sigmoid()
            .map(|numbers| numbers.map(|number| number.as_f64().to_bits()));
        let is_general = matches!(self.activation, Activation::Sigmoid { .. });
        (std::cmp::Reverse(self.neurons), self.layout, is_general, parameters)
    }

    /// How many networks make a tile, if each neuron has this many stages and input weights.
    pub fn tile_size(&self, more: usize) -> usize {
        // Beside its weights, a neuron has parameters, a state, an output and the method's scratch.
        let bytes =
            self.vectors() * (self.neurons + PARAMETERS + 2 + more) * self.instruction_set.bytes;
        match self.layout {
            Layout::Lanes => {
                let together = lanes::groups_together(self.neurons);
                (TILE_BYTES / (bytes * together)).max(1) * self.granule()
            }
            Layout::Dense => (TILE_BYTES / bytes).max(1),
            Layout::Sparse => 1,
        }
    }

    /// Fewer networks than this take just as long.
    pub fn granule(&self) -> usize {
        match self.layout {
            Layout::Lanes => lanes::groups_together(self.neurons) * self.lanes(),
            Layout::Dense | Layout::Sparse => 1,
        }
    }

    fn lanes(&self) -> usize {
        self.instruction_set.lanes::<T>()
    }

    /// The vectors that one network's state lies in.
    pub(super) fn vectors(&self) -> usize {
        match self.layout {
            Layout::Lanes => self.neurons,
            Layout::Dense => {
                self.neurons.next_multiple_of(dense::COLUMN_MULTIPLE).div_ceil(self.lanes())
            }
            Layout::Sparse => self.neurons.div_ceil(self.lanes()),
        }
    }

    /// Dense only: the most vectors in a block. Where the weights overflow the cache, small blocks
    /// let each evaluation start with those that the one before left there.
    pub(super) fn block(&self) -> usize {
        let fits = self.vectors() * self.neurons * self.instruction_set.bytes <= TILE_BYTES;
        if fits { dense::BLOCK } else { 2 }
    }

    pub fn placement(&self, members: usize) -> Placement {
        let is_across = self.layout == Layout::Lanes;
        let blocks = if is_across {
            members.div_ceil(self.lanes()).next_multiple_of(lanes::groups_together(self.neurons))
        } else {
            members
        };
        Placement {
            instruction_set: self.instruction_set,
            members,
            dimension: self.neurons,
            blocks,
            vectors: self.vectors(),
            lanes: self.lanes(),
            is_across,
        }
    }
}

/// Networks of one [`Shape`], laid out for its kernel. Padding is all zeros, so it never moves.
#[derive(Debug)]
pub struct Pack<T> {
    pub(crate) shape: Shape<T>,
    pub(crate) placement: Placement,
    pub(super) parameters: Aligned<T>,
    /// Each divided by the time constant of the neuron that it leads into.
    pub(super) weights: Aligned<T>,
    pub(super) outputs: Aligned<T>,
    pub(super) sensors: Sensors<T>,
    /// Dense only.
    pub(super) backwards: bool,
    /// Sparse only: the neuron that each weight comes from, and where each vector's weights start.
    pub(super) sources: Vec<u32>,
    pub(super) slice_starts: Vec<usize>,
}

impl<T: Scalar> Pack<T> {
    /// Packs `members`, with their inputs at 0.
    pub(crate) fn new(shape: Shape<T>, members: &[impl Borrow<Network<T>>]) -> Self {
        let mut pack = Self {
            shape,
            placement: shape.placement(0),
            parameters: Aligned::default(),
            weights: Aligned::default(),
            outputs: Aligned::default(),
            sensors: Sensors::default(),
            backwards: false,
            sources: Vec::new(),
            slice_starts: Vec::new(),
        };
        pack.refill(members);
        pack
    }

    /// Packs other members in the same memory, with the loop open.
    pub(crate) fn refill(&mut self, members: &[impl Borrow<Network<T>>]) {
        let Shape { layout, neurons, .. } = self.shape;
        self.placement = self.shape.placement(members.len());
        let length = self.placement.length();
        if let (Layout::Sparse, [network]) = (layout, members) {
            write_slice_starts(network.borrow(), self.placement.lanes, &mut self.slice_starts);
        }
        let stored = self.slice_starts.last().copied().unwrap_or(0);
        self.parameters.reset(length * PARAMETERS);
        self.weights.reset(match layout {
            Layout::Lanes => length * neurons,
            Layout::Dense => length * neurons.next_multiple_of(dense::COLUMN_MULTIPLE),
            Layout::Sparse => stored,
        });
        self.outputs.reset(length);
        self.sources.resize(stored, 0);
        self.sources.fill(0);
        (self.sensors.is_connected, self.sensors.count) = (false, 0);
        for (member, network) in members.iter().enumerate() {
            (0..neurons).for_each(|neuron| self.place_neuron(member, network.borrow(), neuron));
        }
    }

    fn place_neuron(&mut self, member: usize, network: &Network<T>, neuron: usize) {
        let shape = self.shape;
        let rate = network.tau[neuron].recip();
        let gain = network.gain[neuron] * shape.activation.argument_scale();
        for (which, value) in [
            (BIAS, network.bias[neuron]),
            (GAIN, gain),
            (DRIVE, network.drive[neuron] * rate),
            (RATE, rate),
        ] {
            *self.parameter(member, neuron, which) = value;
        }

        let lanes = shape.lanes();
        let (vector, lane) = self.placement.locate(member, neuron);
        // The vectors whose weights lie together, column after column.
        let (first, height, columns) = match shape.layout {
            Layout::Lanes => (vector - neuron, shape.neurons, shape.neurons),
            Layout::Dense => {
                let own = member * shape.vectors();
                let before = (vector - own) / shape.block() * shape.block();
                let height = (shape.vectors() - before).min(shape.block());
                (own + before, height, shape.neurons.next_multiple_of(dense::COLUMN_MULTIPLE))
            }
            Layout::Sparse => {
                for (entry, (source, weight)) in network.weights.row(neuron).enumerate() {
                    let at = self.slice_starts[vector] + entry * lanes + lane;
                    (self.weights[at], self.sources[at]) = (weight * rate, source as u32);
                }
                return;
            }
        };
        let weights = &mut self.weights[(first * columns + vector - first) * lanes + lane..];
        for (source, weight) in network.weights.stored(neuron) {
            weights[source * height * lanes] = weight * rate;
        }
    }

    fn parameter(&mut self, member: usize, neuron: usize, which: usize) -> &mut T {
        let (vector, lane) = self.placement.locate(member, neuron);
        &mut self.parameters[(vector * PARAMETERS + which) * self.placement.lanes + lane]
    }

    pub(crate) fn set_inputs(&mut self, member: usize, network: &Network<T>, inputs: &[T]) {
        for neuron in 0..self.shape.neurons {
            let rate = *self.parameter(member, neuron, RATE);
            *self.parameter(member, neuron, DRIVE) = network.total_drive(neuron, inputs) * rate;
        }
    }
}

fn write_slice_starts<T: Scalar>(network: &Network<T>, lanes: usize, starts: &mut Vec<usize>) {
    starts.clear();
    starts.push(0);
    for first in (0..network.neurons()).step_by(lanes) {
        let longest =
            (first..first + lanes).map(|row| network.weights.row(row).count()).max().unwrap_or(0);
        starts.push(starts[starts.len() - 1] + longest * lanes);
    }
}
