//! Cusp point learning, from section 6.1.3 of the thesis.

use ctrnn_core::analysis::OneNeuron;
use ctrnn_core::{Method, Network, Place, Simulation};
use ctrnn_plot::{Curve, Marker, Panel};
use devo::{Cost, De, Each, Search};

use crate::{Assessment, Error, Goal, Task};

/// The task of finding the drive I and the weight w at which ẏ = −y + w·σ(y) + I has its cusp,
/// which is (−2, 4), by the thesis's DE/best/2/bin.
///
/// The neuron takes 300 Euler steps of 0.2 from 0. The fitness adds how far it then is from rest,
/// how far the slope of w·σ is from 1, and the gap between the two folds. Below w = 4 there are no
/// folds, and so no fitness.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cusp;

fn fitness(neuron: &Network) -> Result<f64, Error> {
    let weight = neuron.weights().get(0, 0);
    let Some([low, high]) = OneNeuron::of(neuron, 0)?.folds(weight) else { return Ok(f64::NAN) };
    let state = [Simulation::new(60.0).method(Method::Euler).step(0.2).run(neuron)?.state[0]];
    let (slope, tangent) = (neuron.derivative(&state, &[])?[0], neuron.jacobian(&state)?[[0, 0]]);
    Ok(slope.abs() + tangent.abs() + (high.drive - low.drive))
}

impl Task for Cusp {
    fn name(&self) -> String {
        "cusp".to_owned()
    }

    fn goal(&self) -> Goal {
        Goal::Lowest
    }

    fn search(&self) -> Search<'static> {
        let search = Search::new([(-100.0, 100.0); 2]).unbounded().method(De::thesis(2));
        search.evaluations(90_000).target(1e-12)
    }

    fn cost(&self) -> Result<Box<dyn Cost + '_>, Error> {
        let cost = |genes: &[f64]| self.network(genes).and_then(|neuron| fitness(&neuron));
        Ok(Box::new(Each(move |genes: &[f64]| cost(genes).unwrap_or(f64::NAN))))
    }

    fn network(&self, genes: &[f64]) -> Result<Network, Error> {
        Place::Field("genes").check_length(genes.len(), 2)?;
        Ok(Network::builder([[genes[1]]]).drive([genes[0]]).build()?)
    }

    fn assess(&self, network: &Network) -> Result<Assessment, Error> {
        let neuron = network.to_fixed::<1, 0>()?;
        let measures = vec![("drive", neuron.drive[0]), ("weight", neuron.weights[0][0])];
        Ok(Assessment { fitness: fitness(network)?, measures })
    }

    fn panels(&self, network: &Network) -> Result<Vec<Panel>, Error> {
        let neuron = OneNeuron::of(network, 0)?;
        let weights =
            (0..=100).map(|index| neuron.cusp().weight * (1.0 + f64::from(index) / 100.0));
        let folds: Vec<_> = weights.filter_map(|weight| neuron.folds(weight)).collect();
        let branch = |side: usize| {
            let points = folds.iter().map(|folds| (folds[side].drive, folds[side].weight));
            Curve::new("folds", points).colour(0)
        };
        let learnt = [(network.drive()[0], network.weights().get(0, 0))];
        let learnt = Curve::scatter("learnt", learnt, Marker::Disc).colour(1);
        Ok(vec![Panel::new("drive I", "weight w", [branch(0), branch(1), learnt])])
    }
}
