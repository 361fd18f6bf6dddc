//! What a closed loop reads from a pack, and writes to it, between steps.

use std::borrow::Borrow;

use super::{Aligned, Job, Pack};
use crate::{Network, Scalar};

/// What happens between two steps of a closed loop.
pub trait Exchange<T> {
    /// Given the state and its outputs, writes the next step's readings. Returns whether another
    /// step like the last one follows.
    fn exchange(&mut self, state: &[T], outputs: &[T], readings: &mut [T]) -> bool;
}

/// Inputs that differ from member to member.
#[derive(Debug, Default)]
pub(super) struct Sensors<T> {
    /// Whether the loop is closed, which it can be with no sensors.
    pub is_connected: bool,
    pub count: usize,
    /// For each block and sensor, a reading for each of the block's members.
    pub readings: Aligned<T>,
    /// Lanes only: for each block and sensor, a column of weights, divided by the time constants.
    pub weights: Aligned<T>,
}

impl<T: Scalar> Pack<T> {
    /// Closes the loop: from now on each member has inputs of its own.
    pub(crate) fn open_ports(&mut self, members: &[impl Borrow<Network<T>>]) {
        let placement = self.placement;
        let Sensors { is_connected, count, readings, weights } = &mut self.sensors;
        *is_connected = true;
        *count = members[0].borrow().inputs();
        readings.reset(placement.blocks * *count * placement.width());
        weights.reset(if placement.is_across { placement.length() * *count } else { 0 });
        for (member, network) in members.iter().enumerate().filter(|_| placement.is_across) {
            let (network, (block, lane)) =
                (network.borrow(), (member / placement.lanes, member % placement.lanes));
            for (neuron, input, weight) in network.input_weights.entries() {
                let vector = (block * *count + input) * placement.vectors + neuron;
                weights[vector * placement.lanes + lane] = weight * network.tau[neuron].recip();
            }
        }
    }

    pub(crate) fn readings(&mut self) -> &mut [T] {
        &mut self.sensors.readings
    }

    /// Has the next step use the readings. Across the lanes the kernel reads them itself.
    pub(crate) fn apply_readings(&mut self, members: &[impl Borrow<Network<T>>]) {
        if !self.placement.is_across {
            let (count, readings) =
                (self.sensors.count, std::mem::take(&mut self.sensors.readings));
            for (member, network) in members.iter().enumerate() {
                self.set_inputs(member, network.borrow(), &readings[member * count..][..count]);
            }
            self.sensors.readings = readings;
        }
    }

    /// The outputs at `state`, laid out like it.
    pub(crate) fn outputs_at(&mut self, state: &[T]) -> &[T] {
        T::run_kernel(self.shape.instruction_set, Job::Outputs(self, state));
        &self.outputs
    }

    /// One exchange, after a step that was taken outside [`Job::Loop`].
    pub(crate) fn exchange(&mut self, state: &[T], exchange: &mut dyn Exchange<T>) {
        self.outputs_at(state);
        exchange.exchange(state, &self.outputs, &mut self.sensors.readings);
    }
}
