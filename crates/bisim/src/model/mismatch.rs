//! What errors in B's weights and inputs add to its right-hand sides.

use ctrnn_core::interval::Interval;

use super::Neuron;

const MAX_SHRINKINGS: usize = 20;

#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    /// How far every entry of W and of V may be off, the zeros included.
    pub weights: f64,
    /// How far each of B's inputs may be from A's.
    pub inputs: Vec<f64>,
    /// B's nominal drives.
    pub drives: Vec<f64>,
}

impl Mismatch {
    /// ±(ε·Σ|φ| + ε·Σ(|u| + η) + Σ|V|·η) for each neuron.
    pub fn within(&self, b: &[Neuron], outputs: &[Interval], inputs: &[Interval]) -> Vec<Interval> {
        let sources = outputs.iter().copied().chain(self.received(inputs));
        let common = sources.map(|x| Interval::symmetric(x.magnitude())).sum::<Interval>();
        let add = |sum, &(l, v): &(usize, f64)| sum + Interval::symmetric(self.inputs[l]) * v;
        b.iter()
            .map(|neuron| neuron.input_weights.iter().fold(common * self.weights, add))
            .collect()
    }

    /// The ranges of the inputs that B receives.
    pub fn received(&self, inputs: &[Interval]) -> impl Iterator<Item = Interval> {
        inputs.iter().zip(&self.inputs).map(|(&u, &error)| u + Interval::symmetric(error))
    }

    /// W·φ + V·u + I for each neuron, with no error.
    pub fn nominal(
        &self,
        b: &[Neuron],
        outputs: &[Interval],
        inputs: &[Interval],
    ) -> Vec<Interval> {
        let total = |(neuron, &drive): (&Neuron, &f64)| {
            let external = neuron.input_weights.iter().map(|&(l, v)| inputs[l] * v);
            let internal = neuron.weights.iter().map(|&(j, w)| outputs[j] * w);
            external.chain(internal).sum::<Interval>() + drive
        };
        b.iter().zip(&self.drives).map(total).collect()
    }

    /// A box that holds B for all time, if neuron i stays in `reach(i, total)` for as long as its
    /// total input is in `total`. Each box bounds the outputs, and so proves the next.
    pub fn confine(
        &self,
        b: &[Neuron],
        inputs: &[Interval],
        reach: impl Fn(usize, Interval) -> Interval,
    ) -> Vec<Interval> {
        let mut states = vec![Interval::ENTIRE; b.len()];
        for _ in 0..MAX_SHRINKINGS {
            let outputs = Neuron::outputs(b, &states);
            let (nominal, errors) =
                (self.nominal(b, &outputs, inputs), self.within(b, &outputs, inputs));
            let reached = (0..b.len()).map(|i| reach(i, nominal[i] + errors[i]));
            if !narrow(&mut states, reached) {
                break;
            }
        }
        states
    }
}

/// Refines each enclosure by another of the same quantity, and tells whether any gained much.
pub(super) fn narrow(known: &mut [Interval], others: impl Iterator<Item = Interval>) -> bool {
    let mut has_gained = false;
    for (known, other) in known.iter_mut().zip(others) {
        let both = known.refine(other);
        has_gained |= both.width() < 0.8 * known.width();
        *known = both;
    }
    has_gained
}
