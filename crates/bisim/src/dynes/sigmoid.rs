//! The published polynomial activation, the interval for it, and the network that it makes.

use ctrnn_core::{Activation, Network};
use faer::Mat;
use faer::linalg::solvers::SolveLstsq;

use super::Error;
use crate::Question;
use crate::function::PolynomialSystem;
use crate::poly::Polynomial;

/// As many as reproduce the published coefficients.
const FITTED_POINTS: usize = 50;
const MEASURED_POINTS: usize = 6001;
/// Below this share of the largest, a coefficient is the rounding of one that symmetry makes 0.
const NEGLIGIBLE: f64 = 1e-11;

/// A least-squares polynomial for an activation, on 50 evenly spaced points, and its measured error.
///
/// ```
/// let fit = bisim::dynes::Fit::new(ctrnn_core::Activation::Logistic, 3, 30.0)?;
/// assert!((fit.mean_error - 0.116).abs() < 1e-3 && fit.largest_error > 0.3);
/// # Ok::<(), bisim::dynes::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// In variable 0.
    pub polynomial: Polynomial,
    /// It was fitted from minus this to this.
    pub interval: f64,
    /// The mean of the absolute error there.
    pub mean_error: f64,
    /// The variance of the absolute error, which the papers call its deviation.
    pub error_variance: f64,
    /// The largest absolute error.
    pub largest_error: f64,
}

impl Fit {
    /// The polynomial of a degree from 1 to 15, for arguments from −`interval` to `interval`.
    pub fn new(activation: Activation, degree: u32, interval: f64) -> Result<Self, Error> {
        Error::unless((1..=15).contains(&degree), "sigmoid_degree", "from 1 to 15")?;
        Error::unless((1e-12..=1e12).contains(&interval), "interval", "from 1e-12 to 1e12")?;
        let node = |k: usize, count: usize| 2.0 * k as f64 / (count - 1) as f64 - 1.0;
        let power = |k, j: usize| node(k, FITTED_POINTS).powi(j as i32);
        let value = |k, _| activation.apply(interval * node(k, FITTED_POINTS));
        let design = Mat::from_fn(FITTED_POINTS, degree as usize + 1, power);
        let solved = design.qr().solve_lstsq(Mat::<f64>::from_fn(FITTED_POINTS, 1, value));
        let term = |power: u32| {
            let coefficient = solved[(power as usize, 0)];
            let is_noise = coefficient.abs() < NEGLIGIBLE * solved.norm_max();
            (
                vec![power].into(),
                if is_noise { 0.0 } else { coefficient / interval.powf(power.into()) },
            )
        };
        let polynomial: Polynomial = (0..=degree).map(term).collect();

        let points = (0..MEASURED_POINTS).map(|k| interval * node(k, MEASURED_POINTS));
        let errors: ndarray::Array1<f64> =
            points.map(|x| (activation.apply(x) - polynomial.evaluate(&[x])).abs()).collect();
        Ok(Self {
            polynomial,
            interval,
            mean_error: errors.mean().unwrap_or(0.0),
            error_variance: errors.var(0.0),
            largest_error: errors.fold(0.0, |a, &b| b.max(a)),
        })
    }
}

/// The paper's bound on each state: the larger of the starts and n·w_max + I_max, in magnitudes.
/// Inputs count towards I_max, and w_max is multiplied by the largest output.
pub fn state_bound(network: &Network, question: &Question) -> Result<f64, Error> {
    if question.inputs.is_empty() && network.inputs() > 0 {
        return Err(crate::Error::MissingInputRange { input_count: network.inputs() }.into());
    }
    let magnitudes = |what, given: &[_]| -> Result<Vec<f64>, Error> {
        Ok(crate::model::ranges(what, given, given.len())?.iter().map(|r| r.magnitude()).collect())
    };
    let (starts, inputs) =
        (magnitudes("start", &question.start)?, magnitudes("input", &question.inputs)?);
    let input = |l: usize| inputs.get(l).or(inputs.first()).copied().unwrap_or(0.0);
    let external = |i| {
        let driven = network.input_weights().row(i).map(|(l, v): (usize, f64)| v.abs() * input(l));
        network.drive()[i].abs() + driven.sum::<f64>()
    };
    let neurons = || 0..network.neurons();
    let weight =
        neurons().flat_map(|i| network.weights().row(i)).fold(0.0, |w, t| t.1.abs().max(w));
    let output =
        network.activation().as_sigmoid().map_or(1.0, |[a, b, _]| b.abs().max((a + b).abs()));
    let reach =
        network.neurons() as f64 * weight * output + neurons().map(external).fold(0.0, f64::max);
    Ok(starts.into_iter().fold(reach, f64::max))
}

/// A network with the polynomial in place of its activation. Its inputs, if any, need ranges
/// from [`PolynomialSystem::inputs`].
pub fn polynomial_system(network: &Network, fit: &Fit) -> PolynomialSystem {
    let n = network.neurons();
    let outputs: Vec<_> = (0..n).map(|j| output(network, fit, j)).collect();
    let derivative = |i| {
        let recurrent = network.weights().row(i).map(|(j, w)| &outputs[j] * w);
        let driven = network.input_weights().row(i).map(|(l, v)| Polynomial::variable(n + l) * v);
        let total: Polynomial = recurrent.chain(driven).sum();
        (total - Polynomial::variable(i) + network.drive()[i]) / network.tau()[i]
    };
    PolynomialSystem::new((0..n).map(derivative))
}

pub(super) fn output(network: &Network, fit: &Fit, neuron: usize) -> Polynomial {
    let argument = (Polynomial::variable(neuron) + network.bias()[neuron]) * network.gain()[neuron];
    fit.polynomial.substitute(&[argument])
}
