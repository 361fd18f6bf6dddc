//! The reduced form's Jacobian, for the stiff method.

use ctrnn_core::{Activation, Scalar};

use super::{Reduced, Run};
use crate::multiplier::Unit;
use crate::wiring::Source;

impl<T: Scalar> Reduced<T> {
    /// Row after row.
    pub(super) fn jacobian(&self, state: &[T], jacobian: &mut [f64]) {
        let (target, size) = (&self.target, self.tau.len());
        let output_slope = |j: usize| {
            let gain = target.gain()[j];
            (gain * target.activation().slope(gain * (state[j] + target.bias()[j]))).as_f64()
        };
        jacobian.fill(0.0);
        let mut add = |row: usize, column: usize, value: f64| {
            jacobian[row * size + column] += value * self.rates[row].as_f64();
        };
        (0..size).for_each(|row| add(row, row, -1.0));
        for (into, from, weight) in target.weights().entries() {
            add(into, from, weight.as_f64() * output_slope(from));
        }
        for (filter, column) in (target.neurons()..).zip(&self.columns) {
            let relay = filter + self.columns.len();
            for run in &column.runs {
                for row in 0..run.products.len() {
                    add(run.first + row, filter, self.product_slope(run, row, state[filter]));
                }
            }
            if let Some(gain) = self.relay_gain {
                add(filter, relay, -Activation::Tanh.slope((gain * state[relay]).as_f64() / 2.0));
            }
            let Source::Neuron(from) = column.source else { continue };
            let signal_slope = output_slope(from) * column.per_span.as_f64();
            for run in &column.runs {
                for row in 0..run.products.len() {
                    add(run.first + row, from, run.coefficient(row, 0).as_f64() * signal_slope);
                }
            }
            add(filter, from, signal_slope);
            if self.relay_gain.is_some() {
                add(filter, from, signal_slope);
                add(relay, from, signal_slope);
            }
        }
    }

    fn product_slope(&self, run: &Run<T>, row: usize, z: T) -> f64 {
        if z.abs() < self.reach {
            let slope = |(term, &k): (usize, &usize)| {
                k as f64 * (run.coefficient(row, term) * z.powi(k as i32 - 1)).as_f64()
            };
            return (1..).zip(&self.powers).map(slope).sum();
        }
        let (scale, v) = run.products[row];
        let slope = |unit: &Unit| {
            let output = unit.output(unit.input(z.as_f64(), v));
            unit.read_out * unit.gain * unit.signal * output * (1.0 - output)
        };
        scale * self.units.iter().map(slope).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use ctrnn_core::{RandomNetworks, System};

    use super::*;
    use crate::{Compiler, Multiplier, Slot};

    #[test]
    fn it_matches_differences() {
        let family = RandomNetworks::new(3).weights(-2.0..=2.0).bias(-1.0..=1.0).inputs(1);
        let target = family.activation(Activation::Tanh).network(0).unwrap();
        let slots =
            [Slot::Weight(0, 1), Slot::Weight(2, 1), Slot::Weight(1, 0), Slot::InputWeight(1, 0)];
        for has_relays in [false, true] {
            let compiler =
                Compiler::new(-20.0..=30.0).ratio(3.0).input_range(0.0..=2.0).only(slots);
            let compiler =
                compiler.multiplier(Multiplier::Q1.lambda(0.4)).lag_cancellation(has_relays);
            let interpreter = compiler.compile(&target).unwrap();
            let program = interpreter.encode(&target).unwrap();
            let reduced = Reduced::<f64>::new(&interpreter.anatomy, &program, &target).unwrap();
            let size = reduced.dimension();
            // One filtered signal is within the series' reach, and others are beyond it.
            let state: Vec<_> = (0..size).map(|i| (i as f64).sin()).collect();
            let mut jacobian = vec![f64::NAN; size * size];
            reduced.jacobian(&state, &mut jacobian);
            for column in 0..size {
                let [above, below] = [1e-5, -1e-5].map(|shift| {
                    let (mut moved, mut slope) = (state.clone(), vec![0.0; size]);
                    moved[column] += shift;
                    reduced.derivative(0.0, &moved, &[0.3], &mut slope);
                    slope
                });
                for row in 0..size {
                    let difference = (above[row] - below[row]) / 2e-5;
                    assert!((jacobian[row * size + column] - difference).abs() < 1e-6);
                }
            }
        }
    }
}
