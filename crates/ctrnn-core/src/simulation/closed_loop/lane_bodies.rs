//! Bodies that move a vector at a time.

#![allow(clippy::needless_range_loop, reason = "closures would not be compiled for the vectors")]

use super::turns::{Bodies, Roster, Turn};
use crate::kernel::{Aligned, Placement, VectorWork, Wide};
use crate::{LaneBody, Real, Scalar};

pub(crate) struct LaneBodies<
    'a,
    T,
    B,
    const STATE: usize,
    const SENSORS: usize,
    const MOTORS: usize,
> {
    body: &'a B,
    /// For each block and element, a number for each of the block's members. Those that have
    /// ended move on too, but unseen.
    packed: &'a mut [T],
    /// Each member's start, until it ends.
    states: &'a mut [[T; STATE]],
}

impl<
    'a,
    T: Scalar,
    B: LaneBody<STATE, SENSORS, MOTORS>,
    const STATE: usize,
    const SENSORS: usize,
    const MOTORS: usize,
> LaneBodies<'a, T, B, STATE, SENSORS, MOTORS>
{
    pub fn new(
        body: &'a B,
        placement: &Placement,
        states: &'a mut [[T; STATE]],
        packed: &'a mut Aligned<T>,
    ) -> Self {
        let width = placement.width();
        packed.reset(placement.blocks * STATE * width);
        for (member, start) in states.iter().enumerate() {
            for element in 0..STATE {
                packed[Self::position(width, member, element)] = start[element];
            }
        }
        Self { body, packed, states }
    }

    fn position(width: usize, member: usize, element: usize) -> usize {
        (member / width * STATE + element) * width + member % width
    }

    fn keep(&mut self, width: usize, member: usize) {
        for element in 0..STATE {
            self.states[member][element] = self.packed[Self::position(width, member, element)];
        }
    }

    #[inline(always)]
    fn perform<V: Real<Scalar = T>>(&mut self, any: V, turn: &mut Turn<'_, T>) {
        let Turn { placement, action, readings, roster } = turn;
        let (width, neurons) = (size_of::<V>() / size_of::<T>(), B::motor_neurons());
        let stride = placement.vectors * placement.lanes / width;
        for block in 0..placement.members.div_ceil(width) {
            let going = any.constant(0.0).below(any.load(&V::chunks(&roster.going)[block]));
            if !V::any(going) {
                continue;
            }
            let stored = &mut V::chunks_mut(self.packed)[block * STATE..][..STATE];
            let mut state = [any; STATE];
            for element in 0..STATE {
                state[element] = any.load(&stored[element]);
            }
            if let Some((outputs, step)) = *action {
                let mut motors = [any; MOTORS];
                for motor in 0..MOTORS {
                    motors[motor] = any.load(&V::chunks(outputs)[block * stride + neurons[motor]]);
                }
                let ends = self.body.act(&mut state, motors, any.splat(step)) & going;
                for element in 0..STATE {
                    stored[element] = state[element].lanes();
                }
                if V::any(ends) {
                    let flags = V::select(ends, any.constant(1.0), any.constant(0.0)).lanes();
                    self.end(block, flags.as_ref(), roster);
                }
            }
            if let Some(readings) = readings {
                let sensed = self.body.sense(&state);
                for sensor in 0..SENSORS {
                    V::chunks_mut(readings)[block * SENSORS + sensor] = sensed[sensor].lanes();
                }
            }
        }
    }

    #[cold]
    fn end(&mut self, block: usize, flags: &[T], roster: &mut Roster<T>) {
        for lane in (0..flags.len()).filter(|&lane| flags[lane] > T::zero()) {
            self.keep(flags.len(), block * flags.len() + lane);
            roster.end(block * flags.len() + lane);
        }
    }
}

impl<
    T: Scalar,
    B: LaneBody<STATE, SENSORS, MOTORS>,
    const STATE: usize,
    const SENSORS: usize,
    const MOTORS: usize,
> VectorWork<T> for (&mut LaneBodies<'_, T, B, STATE, SENSORS, MOTORS>, &mut Turn<'_, T>)
{
    #[inline(always)]
    fn run<V: Wide<Scalar = T>>(self, zero: V) {
        zero.vectorise(
            #[inline(always)]
            || self.0.perform(zero, self.1),
        );
    }
}

impl<
    T: Scalar,
    B: LaneBody<STATE, SENSORS, MOTORS>,
    const STATE: usize,
    const SENSORS: usize,
    const MOTORS: usize,
> Bodies<T> for LaneBodies<'_, T, B, STATE, SENSORS, MOTORS>
{
    fn take_turn(&mut self, turn: &mut Turn<'_, T>) {
        let placement = turn.placement;
        if placement.is_across {
            T::with_vectors(placement.instruction_set, (&mut *self, &mut *turn));
        } else {
            self.perform(T::zero(), turn);
        }
        if turn.readings.is_none() {
            (0..placement.members)
                .filter(|&member| turn.roster.going[member] > T::zero())
                .for_each(|member| self.keep(placement.width(), member));
        }
    }
}
