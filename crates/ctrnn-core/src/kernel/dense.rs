//! A network's neurons across the lanes: the kernel for one network, and for larger ones.
//!
//! Rows are cut into blocks whose sums fit the registers. A block's weights lie column after column.

use super::{Pack, Parameters, Wide, leak, parameters, write_outputs};
use crate::Activation;
use crate::runge_kutta::{Field, Stage, Sweep, add_multiple};

/// The most vectors in a block.
pub(super) const BLOCK: usize = 8;

/// Into how many interleaved sums a block of this many vectors splits each row, so that enough
/// multiply-adds are independent.
const fn split(rows: usize) -> usize {
    match rows {
        0..=2 => 4,
        3..=5 => 2,
        _ => 1,
    }
}

/// Columns are padded to a multiple of every split.
pub(super) const COLUMN_MULTIPLE: usize = 4;

#[inline(always)]
pub(super) fn run<V: Wide>(any: V, pack: &mut Pack<V::Scalar>, sweep: &mut Sweep<'_, V::Scalar>) {
    let mut field = Dense {
        any,
        activation: pack.shape.activation,
        parameters: parameters::<V>(&pack.parameters),
        weights: V::chunks(&pack.weights),
        outputs: &mut pack.outputs,
        vectors: pack.shape.vectors(),
        block: pack.shape.block(),
        neurons: pack.shape.neurons,
        columns: pack.shape.neurons.next_multiple_of(COLUMN_MULTIPLE),
        backwards: &mut pack.backwards,
    };
    match (field.vectors, field.parameters.len()) {
        (1, 1) => any.vectorise(
            #[inline(always)]
            || Small::<V, 1, { split(1) }>(field).run(sweep),
        ),
        (2, 2) => any.vectorise(
            #[inline(always)]
            || Small::<V, 2, { split(2) }>(field).run(sweep),
        ),
        (3, 3) => any.vectorise(
            #[inline(always)]
            || Small::<V, 3, { split(3) }>(field).run(sweep),
        ),
        (4, 4) => any.vectorise(
            #[inline(always)]
            || Small::<V, 4, { split(4) }>(field).run(sweep),
        ),
        _ => any.vectorise(
            #[inline(always)]
            || sweep.run(&mut field),
        ),
    }
}

struct Dense<'a, V: Wide> {
    any: V,
    activation: Activation<V::Scalar>,
    parameters: &'a [Parameters<V>],
    weights: &'a [V::Lanes],
    outputs: &'a mut [V::Scalar],
    /// Vectors a network, and the most in a block.
    vectors: usize,
    block: usize,
    neurons: usize,
    columns: usize,
    /// The order of the blocks, which alternates for the cache's sake and changes no result.
    backwards: &'a mut bool,
}

impl<V: Wide> Field<V> for Dense<'_, V> {
    #[inline(always)]
    fn evaluate(&mut self, _time: V::Scalar, state: &mut [V::Lanes], stage: &mut Stage<'_, V>) {
        write_outputs(
            self.any,
            self.activation,
            state,
            self.parameters,
            V::chunks_mut(self.outputs),
        );
        *self.backwards = !*self.backwards;
        let last = (self.vectors - 1) & !(self.block - 1);
        let mut network = 0;
        while network < state.len() {
            let mut forwards = 0;
            while forwards <= last {
                let within = if *self.backwards { last - forwards } else { forwards };
                macro_rules! blocks {
                    ($($rows:literal)*) => {
                        match self.block.min(self.vectors - within) {
                            $($rows => self.block::<$rows, { split($rows) }>(network, network + within, state, stage),)*
                            _ => unreachable!("no block is larger"),
                        }
                    };
                }
                blocks!(1 2 3 4 5 6 7 8);
                forwards += self.block;
            }
            network += self.vectors;
        }
    }
}

impl<V: Wide> Dense<'_, V> {
    /// Evaluates `ROWS` vectors from vector `first` on, of the network that starts at vector `network`.
    #[inline(always)]
    fn block<const ROWS: usize, const SPLIT: usize>(
        &self,
        network: usize,
        first: usize,
        state: &mut [V::Lanes],
        stage: &mut Stage<'_, V>,
    ) {
        let any = self.any;
        let weights =
            self.weights[first * self.columns..][..ROWS * self.columns].as_chunks::<ROWS>().0;
        let outputs = &self.outputs[network * V::LANES..][..self.neurons.next_multiple_of(SPLIT)];

        let mut sums = [[any.constant(0.0); ROWS]; SPLIT];
        sums[0] = leak(any, state, self.parameters, first);
        for (columns, outputs) in
            weights.as_chunks::<SPLIT>().0.iter().zip(outputs.as_chunks::<SPLIT>().0)
        {
            for part in 0..SPLIT {
                add_multiple(&mut sums[part], &columns[part], any.splat(outputs[part]));
            }
        }
        let mut parts = SPLIT;
        while parts > 1 {
            parts /= 2;
            for part in 0..parts {
                for row in 0..ROWS {
                    sums[part][row] = sums[part][row] + sums[part + parts][row];
                }
            }
        }
        stage.absorb(first, sums[0], state);
    }
}

/// One network of `ROWS` vectors. Its speed is that of one chain of dependent instructions, which
/// is shorter when the state stays in registers.
struct Small<'a, V: Wide, const ROWS: usize, const SPLIT: usize>(Dense<'a, V>);

impl<V: Wide, const ROWS: usize, const SPLIT: usize> Small<'_, V, ROWS, SPLIT> {
    #[inline(always)]
    fn run(mut self, sweep: &mut Sweep<'_, V::Scalar>) {
        let length = ROWS * V::LANES;
        let mut registers = [V::Scalar::default(); 64];
        registers[..length].copy_from_slice(sweep.state);
        Sweep {
            state: &mut registers[..length],
            stages: sweep.stages.clone(),
            start: sweep.start,
            slopes: sweep.slopes,
            ..*sweep
        }
        .run(&mut self);
        sweep.state.copy_from_slice(&registers[..length]);
    }
}

impl<V: Wide, const ROWS: usize, const SPLIT: usize> Field<V> for Small<'_, V, ROWS, SPLIT> {
    #[inline(always)]
    fn evaluate(&mut self, _time: V::Scalar, state: &mut [V::Lanes], stage: &mut Stage<'_, V>) {
        let Self(dense) = self;
        write_outputs(
            dense.any,
            dense.activation,
            state,
            &dense.parameters[..ROWS],
            &mut V::chunks_mut(dense.outputs)[..ROWS],
        );
        dense.block::<ROWS, SPLIT>(0, 0, state, stage);
    }
}
