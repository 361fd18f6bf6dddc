//! A network in each lane: the kernel for populations of small logistic networks.
//!
//! A tile is a row of groups, each as many networks as there are lanes. A group's weights lie
//! column after column, and all its sums stay in registers.

use std::hint::black_box;
use std::sync::atomic::{Ordering, compiler_fence};

use super::{Pack, Parameters, Wide, leak, output, parameters};
use crate::Activation;
use crate::runge_kutta::{Field, Stage, Sweep, add_multiple};

/// The largest network that this kernel takes: its sums must about fit the registers.
pub(super) const fn max_neurons(vector_bytes: usize) -> usize {
    match vector_bytes {
        64 => 22,
        32 => 12,
        _ => 8,
    }
}

/// Outputs are computed this many columns before they are used. That hides the sigmoid's latency,
/// and mixes its arithmetic with the loads of the weights.
const LOOKAHEAD: usize = 6;

/// Groups of the smallest networks are taken several at a time, to share the cost of the loop.
pub(super) const fn groups_together(neurons: usize) -> usize {
    if neurons <= 3 {
        LOOKAHEAD / neurons
    } else if neurons <= 7 {
        2
    } else {
        1
    }
}

#[inline(always)]
pub(super) fn run<V: Wide>(any: V, pack: &mut Pack<V::Scalar>, sweep: &mut Sweep<'_, V::Scalar>) {
    macro_rules! sizes {
        ($($size:literal)*) => {
            match pack.shape.neurons {
                $($size => if const { $size <= max_neurons(size_of::<V>()) } {
                    run_size::<V, $size, { $size * groups_together($size) }>(any, pack, sweep);
                })*
                _ => unreachable!("larger networks get another layout"),
            }
        };
    }
    sizes!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22);
}

#[inline(always)]
fn run_size<V: Wide, const N: usize, const ROWS: usize>(
    any: V,
    pack: &mut Pack<V::Scalar>,
    sweep: &mut Sweep<'_, V::Scalar>,
) {
    let parameters = parameters::<V>(&pack.parameters);
    let weights = V::chunks(&pack.weights).as_chunks().0.as_chunks().0;
    let columns = black_box(N);
    any.vectorise(
        #[inline(always)]
        || {
            let queue = [any; LOOKAHEAD];
            sweep.run(&mut Pipelined::<V, N, ROWS> {
                any,
                parameters,
                weights,
                columns,
                queue,
                is_primed: false,
            });
        },
    );
}

/// A tile of networks of `N` neurons, taken `ROWS` vectors at a time, with their outputs in a
/// queue of registers.
struct Pipelined<'a, V: Wide, const N: usize, const ROWS: usize> {
    any: V,
    parameters: &'a [Parameters<V>],
    weights: &'a [[[V::Lanes; N]; ROWS]],
    /// `N`, hidden from the optimiser where unrolling the columns would run out of registers.
    columns: usize,
    queue: [V; LOOKAHEAD],
    /// Whether the last evaluation left the first outputs of this one in the queue.
    is_primed: bool,
}

impl<V: Wide, const N: usize, const ROWS: usize> Field<V> for Pipelined<'_, V, N, ROWS> {
    #[inline(always)]
    fn evaluate(&mut self, _time: V::Scalar, state: &mut [V::Lanes], stage: &mut Stage<'_, V>) {
        let (any, parameters) = (self.any, &self.parameters[..state.len()]);
        let queue = &mut self.queue;
        if !self.is_primed {
            for index in 0..LOOKAHEAD {
                if index < state.len() {
                    queue[index] =
                        output(Activation::Logistic, any.load(&state[index]), &parameters[index]);
                }
            }
        }
        // In a long enough tile, the first groups have their new state by the time that the
        // lookahead runs off the end, so it carries on into the next evaluation.
        self.is_primed = state.len() >= ROWS + LOOKAHEAD;
        let after_last = if self.is_primed { 0 } else { state.len() };
        let mut next = LOOKAHEAD;
        let columns = if N > 3 { self.columns } else { N };
        for (block, weights) in self.weights.iter().enumerate() {
            let mut sums = leak::<V, ROWS>(any, state, parameters, block * ROWS);
            for (group, sums) in sums.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                for column in &weights[group * N..][..columns] {
                    let present = queue[0];
                    for index in 1..LOOKAHEAD {
                        queue[index - 1] = queue[index];
                    }
                    if next < state.len() {
                        queue[LOOKAHEAD - 1] =
                            output(Activation::Logistic, any.load(&state[next]), &parameters[next]);
                        next = if next + 1 == state.len() { after_last } else { next + 1 };
                    }
                    add_multiple(sums, column, present);
                }
            }
            // Makes the compiler load the state again, and not hold it in registers all this way.
            compiler_fence(Ordering::SeqCst);
            stage.absorb(block * ROWS, sums, state);
        }
    }
}
