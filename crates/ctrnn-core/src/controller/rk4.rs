//! The default method of a controller: RK4 with compensated summation of the state.
//!
//! `files/export/controller.c.in` performs the same operations in the same order, and the proofs
//! in `docs/deviations.md` count their roundings.

use super::Schedule;
use crate::Scalar;

/// The carry of a neuron outlives a call only if τ is more than this many times dt. After a longer
/// call the state alone determines the next one, so that a saved state replays exactly.
#[doc(hidden)]
pub const CARRY_RATIO: f64 = 128.0;

/// A network whose inputs are held.
pub(super) trait HeldNetwork<T> {
    fn compute_slope(&self, neuron: usize, state: T, outputs: &[T]) -> T;
    fn write_outputs(&self, state: &[T], outputs: &mut [T]);
}

/// Each slice has an element for each neuron.
pub(super) struct Rk4<'a, T> {
    pub tau: &'a [T],
    pub state: &'a mut [T],
    /// The rounding error of the last addition to `state`.
    pub carry: &'a mut [T],
    /// The outputs at `state`, before and after a call.
    pub outputs: &'a mut [T],
    /// Scratch space for the state of a stage.
    pub stage: &'a mut [T],
    /// Scratch space for the weighted mean of the slopes.
    pub mean_slope: &'a mut [T],
}

impl<T: Scalar> Rk4<'_, T> {
    #[inline(always)]
    pub fn advance(&mut self, network: &impl HeldNetwork<T>, dt: T, schedule: Schedule<T>) {
        // An overrun equals one call for each substep.
        let call_duration = if schedule.is_overrun { schedule.substep } else { dt };
        for remaining in (0..schedule.count).rev() {
            self.take_substep(network, schedule.substep);
            if remaining == 0 || schedule.is_overrun {
                for (carry, &tau) in self.carry.iter_mut().zip(self.tau) {
                    if call_duration * T::from_f64(CARRY_RATIO) >= tau {
                        *carry = T::zero();
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn take_substep(&mut self, network: &impl HeldNetwork<T>, substep: T) {
        let tableau = T::TABLEAUS.rk4;
        let neurons = self.tau.len();
        self.stage.copy_from_slice(self.state);
        self.mean_slope.fill(T::zero());
        for (index, &weight) in tableau.row(3).iter().enumerate() {
            let next_node = tableau.nodes.get(index + 1);
            let offset = next_node.map_or(T::zero(), |&node| node * substep);
            for i in 0..neurons {
                let slope = network.compute_slope(i, self.stage[i], self.outputs);
                self.mean_slope[i] = weight * slope + self.mean_slope[i];
                self.stage[i] = offset * slope + self.state[i];
            }
            if next_node.is_some() {
                network.write_outputs(self.stage, self.outputs);
            }
        }
        for i in 0..neurons {
            let increment = self.mean_slope[i] * substep + self.carry[i];
            let sum = self.state[i] + increment;
            self.carry[i] = increment - (sum - self.state[i]);
            self.state[i] = sum;
        }
        network.write_outputs(self.state, self.outputs);
    }
}
