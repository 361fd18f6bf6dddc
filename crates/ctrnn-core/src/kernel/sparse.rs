//! A sparse network's neurons across the lanes.
//!
//! The rows of one vector of the state are padded to the longest among them, and lie entry after
//! entry: the sliced ELLPACK format.

use super::{Pack, Parameters, Wide, leak, parameters, write_outputs};
use crate::Activation;
use crate::runge_kutta::{Field, Stage, Sweep};

#[inline(always)]
pub(super) fn run<V: Wide>(any: V, pack: &mut Pack<V::Scalar>, sweep: &mut Sweep<'_, V::Scalar>) {
    let mut field = Sparse {
        any,
        activation: pack.shape.activation,
        parameters: parameters::<V>(&pack.parameters),
        weights: &pack.weights,
        sources: &pack.sources,
        slice_starts: &pack.slice_starts,
        outputs: &mut pack.outputs,
    };
    any.vectorise(
        #[inline(always)]
        || sweep.run(&mut field),
    );
}

struct Sparse<'a, V: Wide> {
    any: V,
    activation: Activation<V::Scalar>,
    parameters: &'a [Parameters<V>],
    weights: &'a [V::Scalar],
    sources: &'a [u32],
    slice_starts: &'a [usize],
    outputs: &'a mut [V::Scalar],
}

impl<V: Wide> Field<V> for Sparse<'_, V> {
    #[inline(always)]
    fn evaluate(&mut self, _time: V::Scalar, state: &mut [V::Lanes], stage: &mut Stage<'_, V>) {
        let any = self.any;
        write_outputs(any, self.activation, state, self.parameters, V::chunks_mut(self.outputs));
        let outputs = &*self.outputs;
        let Some(last) = outputs.len().checked_sub(1) else { return };
        for (index, ends) in self.slice_starts.windows(2).enumerate() {
            let [mut sum] = leak(any, state, self.parameters, index);
            let sources = self.sources[ends[0]..ends[1]].chunks_exact(V::LANES);
            for (weights, sources) in V::chunks(&self.weights[ends[0]..ends[1]]).iter().zip(sources)
            {
                // `min` changes no index, and is cheaper than the bounds check that it replaces.
                let gathered = any.gather(
                    #[inline(always)]
                    |lane| outputs[last.min(sources[lane] as usize)],
                );
                sum = any.load(weights).multiply_add(gathered, sum);
            }
            stage.absorb(index, [sum], state);
        }
    }
}
