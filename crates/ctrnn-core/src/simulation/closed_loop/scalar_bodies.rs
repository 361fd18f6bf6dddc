//! Ordinary bodies, one in each lane.

#![allow(clippy::needless_range_loop, reason = "constant bounds let a simple body vectorise")]

use super::turns::{Bodies, Turn};
use crate::kernel::{VectorWork, Wide};
use crate::{Body, Scalar};

const MAX_LANES: usize = 16;

pub(crate) struct ScalarBodies<'a, B, const SENSORS: usize, const MOTORS: usize>(pub &'a mut [B]);

impl<T: Scalar, B: Body<SENSORS, MOTORS, Scalar = T>, const SENSORS: usize, const MOTORS: usize>
    ScalarBodies<'_, B, SENSORS, MOTORS>
{
    /// The turn of the bodies of one block, one after another.
    fn one_by_one(&mut self, block: usize, turn: &mut Turn<'_, T>) {
        let (placement, width) = (turn.placement, turn.placement.width());
        for (lane, body) in self.0[block * width..].iter_mut().take(width).enumerate() {
            let member = block * width + lane;
            if turn.roster.going[member].is_zero() {
                continue;
            }
            if let Some((outputs, step)) = turn.action {
                let first = block * placement.vectors * placement.lanes + lane;
                let motors = B::motor_neurons().map(|neuron| outputs[first + neuron * width]);
                if body.act(motors, step).is_break() {
                    turn.roster.end(member);
                    continue;
                }
            }
            if let Some(readings) = &mut turn.readings {
                for (sensor, reading) in body.sense().into_iter().enumerate() {
                    readings[(block * SENSORS + sensor) * width + lane] = reading;
                }
            }
        }
    }

    #[inline(always)]
    fn across<V: Wide<Scalar = T>>(&mut self, zero: V, turn: &mut Turn<'_, T>) {
        let mut block = 0;
        while block * V::LANES < self.0.len() {
            let mut has_ended = [false; MAX_LANES];
            block = self.whole_blocks(zero, block, turn, &mut has_ended);
            if block * V::LANES < self.0.len() {
                self.irregular_block(block, turn, has_ended);
                block += 1;
            }
        }
    }

    /// Takes the turns of blocks from `first` on, as long as all their bodies keep going, and
    /// returns the block that it has come to. The loops over the lanes have a constant length and
    /// no branch, so the compiler vectorises a simple body.
    #[inline(always)]
    fn whole_blocks<V: Wide<Scalar = T>>(
        &mut self,
        zero: V,
        first: usize,
        turn: &mut Turn<'_, T>,
        ended: &mut [bool; MAX_LANES],
    ) -> usize {
        let (Some((outputs, step)), Some(readings)) = (turn.action, &mut turn.readings) else {
            return first;
        };
        let (neurons, motor_neurons) = (turn.placement.vectors, B::motor_neurons());
        let (outputs, readings) = (V::chunks(outputs), V::chunks_mut(readings));
        let blocks = self.0.chunks_exact_mut(V::LANES).zip(V::chunks(&turn.roster.going));
        let mut block = first;
        for (bodies, going) in blocks.skip(first) {
            if V::any(zero.load(going).below(zero.constant(1.0))) {
                break;
            }
            let mut motors = [zero.lanes(); MOTORS];
            for motor in 0..MOTORS {
                motors[motor] = outputs[block * neurons + motor_neurons[motor]];
            }
            let mut has_ended = [false; MAX_LANES];
            for lane in 0..V::LANES {
                let own = std::array::from_fn(|motor| motors[motor].as_ref()[lane]);
                has_ended[lane] = bodies[lane].act(own, step).is_break();
            }
            if has_ended != [false; MAX_LANES] {
                *ended = has_ended;
                break;
            }
            let mut sensed = [zero.lanes(); SENSORS];
            for lane in 0..V::LANES {
                let own = bodies[lane].sense();
                for sensor in 0..SENSORS {
                    sensed[sensor].as_mut()[lane] = own[sensor];
                }
            }
            readings[block * SENSORS..][..SENSORS].copy_from_slice(&sensed);
            block += 1;
        }
        block
    }

    /// If some have just ended, the block has acted already.
    #[inline(never)]
    fn irregular_block(
        &mut self,
        block: usize,
        turn: &mut Turn<'_, T>,
        has_ended: [bool; MAX_LANES],
    ) {
        let action = turn.action;
        for lane in (0..MAX_LANES).filter(|&lane| has_ended[lane]) {
            turn.roster.end(block * turn.placement.lanes + lane);
            turn.action = None;
        }
        self.one_by_one(block, turn);
        turn.action = action;
    }
}

impl<T: Scalar, B: Body<SENSORS, MOTORS, Scalar = T>, const SENSORS: usize, const MOTORS: usize>
    VectorWork<T> for (&mut ScalarBodies<'_, B, SENSORS, MOTORS>, &mut Turn<'_, T>)
{
    #[inline(always)]
    fn run<V: Wide<Scalar = T>>(self, zero: V) {
        zero.vectorise(
            #[inline(always)]
            || self.0.across(zero, self.1),
        );
    }
}

impl<T: Scalar, B: Body<SENSORS, MOTORS, Scalar = T>, const SENSORS: usize, const MOTORS: usize>
    Bodies<T> for ScalarBodies<'_, B, SENSORS, MOTORS>
{
    fn take_turn(&mut self, turn: &mut Turn<'_, T>) {
        if turn.placement.is_across {
            T::with_vectors(turn.placement.instruction_set, (self, turn));
        } else {
            (0..self.0.len()).for_each(|block| self.one_by_one(block, turn));
        }
    }
}
