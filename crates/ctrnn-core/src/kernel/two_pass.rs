//! A network in each lane, with the outputs in memory: the kernel for activations other than the
//! logistic, and for closed loops of larger networks. It takes any size, a block of rows at a time.

use std::sync::atomic::{Ordering, compiler_fence};

use super::ports::Sensors;
use super::{Exchange, Pack, Parameters, Wide, leak, parameters, write_outputs};
use crate::Activation;
use crate::runge_kutta::{Field, Stage, Sweep, add_multiple};

/// The most rows in a block.
const BLOCK: usize = 8;

/// With an exchange, the sweep is repeated for as long as that asks.
#[inline(always)]
pub(super) fn run<V: Wide>(
    any: V,
    pack: &mut Pack<V::Scalar>,
    sweep: &mut Sweep<'_, V::Scalar>,
    mut exchange: Option<&mut dyn Exchange<V::Scalar>>,
) {
    any.vectorise(
        #[inline(always)]
        || {
            let Sensors { count, readings, weights, .. } = &mut pack.sensors;
            let mut field = TwoPass {
                any,
                activation: pack.shape.activation,
                neurons: pack.shape.neurons,
                groups: pack.placement.members.div_ceil(V::LANES),
                parameters: parameters::<V>(&pack.parameters),
                weights: V::chunks(&pack.weights),
                outputs: &mut pack.outputs,
                has_outputs: false,
                sensors: *count,
                readings,
                sensor_weights: V::chunks(weights),
            };
            loop {
                sweep.run(&mut field);
                let Some(exchange) = &mut exchange else { break };
                field.write_outputs(V::chunks(sweep.state));
                field.has_outputs = true;
                if !exchange.exchange(sweep.state, field.outputs, field.readings) {
                    break;
                }
            }
        },
    );
}

struct TwoPass<'a, V: Wide> {
    any: V,
    activation: Activation<V::Scalar>,
    neurons: usize,
    /// Those with a member in them.
    groups: usize,
    parameters: &'a [Parameters<V>],
    weights: &'a [V::Lanes],
    outputs: &'a mut [V::Scalar],
    /// Whether `outputs` are already those of the state that the next evaluation gets.
    has_outputs: bool,
    sensors: usize,
    readings: &'a mut [V::Scalar],
    sensor_weights: &'a [V::Lanes],
}

impl<V: Wide> Field<V> for TwoPass<'_, V> {
    #[inline(always)]
    fn evaluate(&mut self, _time: V::Scalar, state: &mut [V::Lanes], stage: &mut Stage<'_, V>) {
        if !std::mem::take(&mut self.has_outputs) {
            self.write_outputs(state);
        }
        let mut first = 0;
        while first < self.neurons {
            // A short last block would wait on its few sums, so the last two share the rows.
            let left = self.neurons - first;
            let rows = if left <= BLOCK { left } else { left.div_ceil(2).min(BLOCK) };
            macro_rules! blocks {
                ($($rows:literal)*) => {
                    match rows {
                        $($rows => self.blocks::<$rows>(first, state, stage),)*
                        _ => unreachable!("no block is larger"),
                    }
                };
            }
            blocks!(1 2 3 4 5 6 7 8);
            first += rows;
        }
    }
}

impl<V: Wide> TwoPass<'_, V> {
    #[inline(always)]
    fn write_outputs(&mut self, state: &[V::Lanes]) {
        let state = &state[..self.groups * self.neurons];
        write_outputs(
            self.any,
            self.activation,
            state,
            self.parameters,
            V::chunks_mut(self.outputs),
        );
    }

    /// Evaluates `ROWS` neurons of every group, from neuron `first` on.
    #[inline(always)]
    fn blocks<const ROWS: usize>(
        &self,
        first: usize,
        state: &mut [V::Lanes],
        stage: &mut Stage<'_, V>,
    ) {
        let Self { any, neurons, sensors, .. } = *self;
        let (outputs, readings) = (V::chunks(self.outputs), V::chunks(self.readings));
        let (mut weights, mut sensor_weights) = (self.weights, self.sensor_weights);
        for group in 0..self.groups {
            let row = group * neurons + first;
            let mut sums = leak::<V, ROWS>(any, state, self.parameters, row);
            for output in &outputs[group * neurons..][..neurons] {
                let column;
                (column, weights) = weights.split_at(neurons);
                add_multiple(&mut sums, &column[first..][..ROWS], any.load(output));
            }
            for reading in &readings[group * sensors..][..sensors] {
                let column;
                (column, sensor_weights) = sensor_weights.split_at(neurons);
                add_multiple(&mut sums, &column[first..][..ROWS], any.load(reading));
            }
            // Makes the compiler load the state again, and not hold it in registers all this way.
            compiler_fence(Ordering::SeqCst);
            stage.absorb(row, sums, state);
        }
    }
}
