//! Evolving three neurons that multiply, from section 6.1.4 of the thesis.

mod equilibrium;
mod stability;

use std::array::from_fn;

use ctrnn_core::{Network, Place, Simulation};
use ctrnn_plot::{Curve, Panel};
use devo::{Cost, Lshade, Parallel, Search};

use self::stability::{Matrix, excess, is_stable};
use crate::{Assessment, Error, Goal, Task};

const LARGEST_WEIGHT: f64 = 50.0;
/// Short of the 4 that stability needs, so that the product also settles promptly.
const LIMIT: f64 = 3.6;
/// The factors that the fitness tries. They crowd towards the edges, where the error peaks.
const FACTORS: [f64; 7] = [0.0, 0.1, 0.28, 0.5, 0.72, 0.9, 1.0];
/// The largest error is measured on a grid with this many intervals a side.
const DENSE: u32 = 40;

/// The task of evolving a multiplier of the thesis's form: three logistic neurons with 15 weights,
/// no biases and time constants of 1. The output of neuron 0 settles at the product of the two
/// inputs, each in [0, 1].
///
/// A network that is proved to have one equilibrium, which attracts every start, has as its fitness
/// the 4-norm mean of its errors at 49 pairs of factors. Any other has more than 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Multiplication;

struct Weights {
    loops: Matrix,
    inputs: [[f64; 2]; 3],
}

impl Weights {
    /// Genes near 0 are finer, since a multiplier needs both small and large weights.
    fn decode(genes: &[f64]) -> Result<Self, Error> {
        Place::Field("genes").check_length(genes.len(), 15)?;
        let weight = |gene: f64| gene * (4.0 + (LARGEST_WEIGHT - 4.0) * gene * gene);
        Ok(Self {
            loops: from_fn(|i| from_fn(|j| weight(genes[5 * i + j]))),
            inputs: from_fn(|i| from_fn(|l| weight(genes[5 * i + 3 + l]))),
        })
    }

    fn network(&self) -> Result<Network, Error> {
        Ok(Network::builder(self.loops).input_weights(self.inputs).build()?)
    }

    fn fitness(&self) -> f64 {
        if !is_stable(&self.loops, LIMIT) {
            return 1.0 + excess(&self.loops, LIMIT);
        }
        let (mut state, mut sum) = ([0.0; 3], 0.0);
        for (row, a) in FACTORS.into_iter().enumerate() {
            for column in 0..FACTORS.len() {
                // Back and forth, so that each equilibrium is a good guess at the next.
                let b = FACTORS[if row % 2 == 0 { column } else { FACTORS.len() - 1 - column }];
                let drive = self.inputs.map(|[of_a, of_b]| of_a * a + of_b * b);
                let error = equilibrium::settle(&self.loops, drive, &mut state) - a * b;
                sum += (error * error) * (error * error);
            }
        }
        (sum / FACTORS.len().pow(2) as f64).sqrt().sqrt()
    }
}

/// The error for `a` and each b of the dense grid, simulated from rest.
fn errors(network: &Network, a: f64) -> Result<Vec<(f64, f64)>, Error> {
    let factors: Vec<_> = (0..=DENSE).map(|b| f64::from(b) / f64::from(DENSE)).collect();
    let error = |b: f64| {
        let end = Simulation::new(300.0).inputs([a, b]).run(network)?;
        Ok((b, end.output[0] - a * b))
    };
    factors.into_iter().map(error).collect()
}

impl Task for Multiplication {
    fn name(&self) -> String {
        "multiplier".to_owned()
    }

    fn goal(&self) -> Goal {
        Goal::Lowest
    }

    fn search(&self) -> Search<'static> {
        Search::new([(-1.0, 1.0); 15]).method(Lshade::default()).evaluations(200_000)
    }

    fn cost(&self) -> Result<Box<dyn Cost + '_>, Error> {
        let cost =
            |genes: &[f64]| Weights::decode(genes).map_or(f64::NAN, |weights| weights.fitness());
        Ok(Box::new(Parallel(cost)))
    }

    fn check_feasibility(&self, genes: &[f64]) -> Result<(), Error> {
        let cause = "no multiplier was proved to have a single equilibrium; allow more evaluations";
        is_stable(&Weights::decode(genes)?.loops, LIMIT)
            .then_some(())
            .ok_or(Error::Infeasible(cause))
    }

    fn network(&self, genes: &[f64]) -> Result<Network, Error> {
        Weights::decode(genes)?.network()
    }

    fn assess(&self, network: &Network) -> Result<Assessment, Error> {
        let fixed = network.to_fixed::<3, 2>()?;
        let weights = Weights { loops: fixed.weights, inputs: fixed.input_weights };
        if weights.network()?.to_fixed()? != fixed {
            return Err(Error::Form("a multiplier of the thesis's form has nothing but weights"));
        }
        let mut largest = 0.0_f64;
        for a in 0..=DENSE {
            let errors = errors(network, f64::from(a) / f64::from(DENSE))?;
            largest = errors.iter().fold(largest, |largest, (_, error)| largest.max(error.abs()));
        }
        Ok(Assessment { fitness: weights.fitness(), measures: vec![("largest_error", largest)] })
    }

    fn panels(&self, network: &Network) -> Result<Vec<Panel>, Error> {
        let curve = |a: f64| Ok(Curve::new(format!("a = {a}"), errors(network, a)?));
        let curves: Result<Vec<_>, Error> =
            [0.0, 0.25, 0.5, 0.75, 1.0].into_iter().map(curve).collect();
        Ok(vec![Panel::new("b", "output − a·b", curves?)])
    }
}
