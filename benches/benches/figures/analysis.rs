//! Equilibria, bifurcations, cycles and lesions.

use ctrnn_benches::Result;
use ctrnn_core::analysis::{Analysis, Parameter, Sweep};
use ctrnn_core::ndarray::Array2;
use ctrnn_core::{Activation, Network};

use crate::inputs::{dense, mild, oscillator, saved, uniform};
use crate::measure::{Feature, both, finished, job};

pub const FEATURES: &[Feature] = &[
    Feature::new("one equilibrium, with eigenvalues", "weights", [25, 10_000], 1.5, |n| {
        let network = mild(n.isqrt())?;
        both("analyse network.json", move || {
            finished(Analysis::new(&network).equilibria()?.complete)
        })
    }),
    Feature::new("coupled bistable neurons", "equilibria", [3, 25], 1.5, |n| {
        let neurons = (n as f64).log(3.0).round() as usize;
        let weight = |(i, j)| if i == j { 12.0 } else { 0.4 * uniform(i * neurons + j) };
        let weights = Array2::from_shape_fn((neurons, neurons), weight);
        let network = saved(Network::new(weights)?.centre_crossing()?)?;
        both("analyse network.json", move || {
            finished(Analysis::new(&network).equilibria()?.complete)
        })
    }),
    Feature::new("continuation", "weights", [4, 250], 1.5, |n| {
        let network = mild(n.isqrt())?;
        both("analyse network.json --vary bias[0]=-5:5", move || {
            finished(Analysis::new(&network).continuation(Parameter::Bias(0), -5.0..=5.0)?.finished)
        })
    }),
    Feature::new("stability surface of one neuron", "points", [25, 1000], 1.0, |n| {
        let (network, sweeps, arguments) = cusp(n)?;
        both(arguments, move || {
            let surface = Analysis::new(&network).stability_surface(sweeps.clone())?;
            finished(surface.points.iter().all(|point| point.found.finished))
        })
    }),
    Feature::new("the limit cycle of a driven network", "weights", [9, 100], 1.5, |n| {
        let network = driven_by_oscillator(n.isqrt())?;
        both("analyse network.json --cycles", move || {
            let found = Analysis::new(&network).limit_cycles()?;
            finished(found.finished && !found.cycles.is_empty())
        })
    }),
    Feature::new("the largest Lyapunov exponent", "weights", [9, 100], 1.0, |n| {
        let network = driven_by_oscillator(n.isqrt())?;
        both("analyse network.json --lyapunov 1 --time 2000", move || {
            finished(Analysis::new(&network).time(2000.0).lyapunov_exponents(1)?.finished)
        })
    }),
    Feature::new("silence, cut and convert", "weights", [25, 10_000], 1.0, |n| {
        let network = dense(n.isqrt())?;
        job(move || {
            let every_other = (0..network.neurons()).step_by(2);
            let lesioned =
                network.silence(every_other.clone())?.cut(every_other.map(|i| (i, 1)))?;
            Ok(lesioned.conjugate(Activation::Tanh)?)
        })
    }),
];

/// One neuron, a grid around its cusp, and the arguments that ask for that surface.
pub fn cusp(points: usize) -> Result<(Network, [Sweep; 2], String)> {
    let side = points.isqrt();
    let sweeps = [
        Sweep::new(Parameter::Drive(0), -8.0..=0.0, side),
        Sweep::new(Parameter::Weight(0, 0), 0.0..=10.0, side),
    ];
    let arguments = format!(
        "analyse network.json --surface drive[0]=-8:0:{side} --surface weights[0][0]=0:10:{side}"
    );
    Ok((saved(Network::new([[8.0]])?)?, sweeps, arguments))
}

/// A mild network whose first two neurons oscillate, and hear no other.
fn driven_by_oscillator(neurons: usize) -> Result<Network> {
    let (pair, rest) = (oscillator()?, mild(neurons)?);
    let own = (0..2).flat_map(|into| {
        let weights = (0..neurons).map(move |from| Parameter::Weight(into, from));
        weights.chain([Parameter::Bias(into), Parameter::Tau(into)])
    });
    saved(rest.with_parameters(own.map(|name| (name, pair.parameter(name).unwrap_or(0.0))))?)
}
