//! The eigenvalues and stability of an equilibrium that has been located.

use super::Equilibrium;
use super::equations::Equations;
use crate::analysis::stability::Spectrum;
use crate::analysis::{Deadline, Signature, Stability};
use crate::interval::Interval;

impl Equations<'_> {
    /// `region` holds the equilibrium, and `state` stands for it.
    pub fn describe(
        &self,
        state: Vec<f64>,
        region: &[Interval],
        proved: bool,
        deadline: Deadline,
    ) -> Equilibrium {
        let is_affordable = deadline.affords(Spectrum::COST, self.neurons());
        let mut spectrum = is_affordable.then(|| Spectrum::at(self.field, &state)).flatten();
        let is_at_corner =
            region.iter().enumerate().any(|(i, &states)| self.is_at_corner(i, states));
        if let Some(spectrum) = spectrum.as_mut().filter(|_| !proved && !is_at_corner) {
            // It resisted isolation, so its least eigenvalue is 0 but for the blur of its state.
            let least =
                spectrum.values.iter().map(|value| value.modulus()).fold(f64::MAX, f64::min);
            if least * self.field.slowest() < 1e-4 {
                spectrum.noise = spectrum.noise.max(2.0 * least);
            }
        }
        let (signature, stability) = match spectrum.as_ref().map(Spectrum::signature) {
            Some(signature) if !is_at_corner => (Some(signature), signature.stability()),
            _ if self.leaks_prevail(region, deadline) => {
                let sink = Signature { stable: self.neurons(), unstable: 0, neutral: 0 };
                (Some(sink), Stability::Stable)
            }
            _ => (None, Stability::Undecided),
        };
        let mut output = state.clone();
        self.field.network.write_output(&state, &mut output);
        let distances = region.iter().zip(&state).map(|(&states, &y)| (states - y).magnitude());
        Equilibrium {
            radius: distances.fold(0.0, f64::max),
            state: state.into(),
            output: output.into(),
            eigenvalues: spectrum.map_or_else(Vec::new, |spectrum| spectrum.values),
            signature,
            stability,
            proved,
        }
    }

    /// Whether, in suitable units, each neuron's leak outweighs all that the others can do to it
    /// around `region`. That makes it stable, with no need of eigenvalues or of smoothness.
    fn leaks_prevail(&self, region: &[Interval], deadline: Deadline) -> bool {
        let around: Vec<_> = region
            .iter()
            .map(|&states| states + Interval::symmetric(1e-14 * (1.0 + states.magnitude())))
            .collect();
        let slopes = self.slopes(&around);
        let leak = |i: usize| (Interval::ONE - slopes[i] * self.self_weights[i]).lo;
        let mut units = vec![1.0; self.neurons()];
        let all_leak = (0..self.neurons()).all(|i| leak(i) > 0.0);
        for _ in (0..20).take_while(|_| all_leak && deadline.allows(self.neurons())) {
            let pull = |i: usize| {
                let terms = self
                    .others(i)
                    .map(|(j, weight)| weight.abs() * slopes[j].magnitude() * units[j]);
                terms.sum::<f64>() / leak(i)
            };
            let pulls: Vec<_> = (0..self.neurons()).map(pull).collect();
            if pulls.iter().zip(&units).all(|(pull, unit)| *pull < unit * (1.0 - 1e-9)) {
                return true;
            }
            units = pulls.into_iter().map(|pull| pull + 1.0).collect();
        }
        false
    }
}
