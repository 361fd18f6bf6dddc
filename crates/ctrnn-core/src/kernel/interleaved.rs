//! A network in each lane: the kernel for closed loops of small logistic networks.
//!
//! Arithmetic limits the sigmoids and loads limit the sums, so between its columns each group
//! computes the next outputs of the group before it. The first does so for the last, whose motors
//! alone cannot wait that long.

use std::hint::black_box;
use std::sync::atomic::{Ordering, compiler_fence};

use super::{Exchange, Pack, Parameters, Wide, leak, output, parameters};
use crate::Activation;
use crate::runge_kutta::{Field, Stage, Sweep, add_multiple};

/// Larger networks spend too little of their time on sigmoids to be worth a kernel each.
pub(super) const MAX_NEURONS: usize = 8;

/// Few processors have only SSE2, and every build would pay for their kernels.
pub(super) const fn is_built(vector_bytes: usize) -> bool {
    vector_bytes > 16 || !cfg!(target_arch = "x86_64")
}

/// Repeats the sweep, which is one step, for as long as the exchange asks. The pack's outputs must
/// be those of the state.
#[inline(always)]
pub(super) fn run<V: Wide>(
    any: V,
    pack: &mut Pack<V::Scalar>,
    sweep: &mut Sweep<'_, V::Scalar>,
    exchange: &mut dyn Exchange<V::Scalar>,
    motors: &[usize],
) {
    macro_rules! sizes {
        ($($size:literal)*) => {
            match pack.shape.neurons {
                $($size => any.vectorise(
                    #[inline(always)]
                    || {
                        let mut field = Interleaved::<V, $size> { any, pack, exchange, motors, goes_on: true };
                        while field.goes_on {
                            sweep.run(&mut field);
                        }
                    },
                ),)*
                _ => unreachable!("larger networks get another kernel"),
            }
        };
    }
    sizes!(1 2 3 4 5 6 7 8);
}

struct Interleaved<'a, 'b, V: Wide, const N: usize> {
    any: V,
    pack: &'a mut Pack<V::Scalar>,
    exchange: &'a mut (dyn Exchange<V::Scalar> + 'b),
    motors: &'a [usize],
    /// What the last exchange returned.
    goes_on: bool,
}

impl<V: Wide, const N: usize> Field<V> for Interleaved<'_, '_, V, N> {
    #[inline(always)]
    fn evaluate(&mut self, _time: V::Scalar, state: &mut [V::Lanes], stage: &mut Stage<'_, V>) {
        let (any, Pack { placement, parameters: numbers, weights, outputs, sensors, .. }) =
            (self.any, &mut *self.pack);
        let (groups, count) = (placement.members.div_ceil(V::LANES), sensors.count);
        let (state, last) = (&mut state.as_chunks_mut::<N>().0[..groups], groups - 1);
        let outputs = &mut V::chunks_mut(outputs).as_chunks_mut::<N>().0[..groups];
        let parameters: &[[Parameters<V>; N]] = &parameters::<V>(numbers).as_chunks().0[..groups];
        let weights = &V::chunks(weights).as_chunks::<N>().0.as_chunks::<N>().0[..groups];
        let sensor_weights = &V::chunks(&sensors.weights).as_chunks::<N>().0[..groups * count];
        let readings = &mut sensors.readings[..sensor_weights.len() * V::LANES];
        // Unrolling many columns would run out of registers.
        let columns = if N > 3 { black_box(N).clamp(1, N) } else { N };
        loop {
            let sensed = &V::chunks(readings)[..sensor_weights.len()];
            let (mut before, mut sensor) = (last, 0);
            for group in 0..groups {
                let mut sums = leak::<V, N>(any, &state[group], &parameters[group], 0);
                for column in 0..columns {
                    let earlier = any.load(&state[before][column]);
                    outputs[before][column] =
                        output(Activation::Logistic, earlier, &parameters[before][column]).lanes();
                    add_multiple(
                        &mut sums,
                        &weights[group][column],
                        any.load(&outputs[group][column]),
                    );
                }
                for _ in 0..count {
                    add_multiple(&mut sums, &sensor_weights[sensor], any.load(&sensed[sensor]));
                    sensor += 1;
                }
                // Makes the compiler load the state again, and not hold it in registers all this way.
                compiler_fence(Ordering::SeqCst);
                stage.absorb_rows(group * N, sums, &mut state[group]);
                before = group;
            }
            if !stage.is_last() {
                return;
            }
            for &motor in self.motors {
                let own = any.load(&state[last][motor]);
                outputs[last][motor] =
                    output(Activation::Logistic, own, &parameters[last][motor]).lanes();
            }
            let (state, outputs) =
                (V::flatten(state.as_flattened()), V::flatten(outputs.as_flattened()));
            self.goes_on = self.exchange.exchange(state, outputs, readings);
            // A method's only stage is the same in every step, and need not be set up again.
            if !(self.goes_on && stage.is_only()) {
                return;
            }
        }
    }
}
