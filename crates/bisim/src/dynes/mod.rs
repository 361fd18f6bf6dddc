//! The DyNeS procedure of Donnarumma, Murano and Prevete, as published. **It proves nothing.**
//!
//! It replaces the activation by a polynomial and ignores the difference, so its δ_max can be below
//! the true distance. It is here to reproduce their tables; [`compare`](crate::compare) gives bounds.
//!
//! ```
//! use bisim::{Question, dynes};
//! use ctrnn_core::Network;
//!
//! let (a, b) = (Network::new([[-15.0]])?, Network::new([[-16.0]])?);
//! let estimate = dynes::estimate(&a, &b, &Question::new(-1.0..=1.0), &dynes::Options::default())?;
//! println!("{}", estimate.delta_max);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod procedure;
mod sigmoid;

use std::fmt;

use ctrnn_core::Network;

pub use crate::function::Error;
pub use sigmoid::{Fit, polynomial_system, state_bound};

use crate::check::joint::{Couple, admit};
use crate::function::{Inputs, PolynomialSystem, Starts};
use crate::model::Pair;
use crate::poly::Polynomial;
use crate::sdp::Status;
use crate::{Observable, Question};
use ctrnn_core::Deadline;

/// The choices that the procedure leaves open.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The degree of the activation's polynomial, from 1 to 15; by default 3, as in the thesis.
    pub sigmoid_degree: u32,
    /// The polynomial is fitted from minus this to this. By default it covers the activation's
    /// arguments within the [`state_bound`]; the published tables use 30.
    pub interval: Option<f64>,
    /// The degree of p, which is even and at most 20; by default 2.
    pub function_degree: u32,
    /// Where the conditions must hold. By default everywhere, and if that has no solution, within
    /// the state bound.
    pub domain: Option<Domain>,
}

impl Default for Options {
    fn default() -> Self {
        Self { sigmoid_degree: 3, interval: None, function_degree: 2, domain: None }
    }
}

/// Where p ≥ distance² and ∇p·f ≤ 0 are required.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// At all states, as published. There is often no such p.
    Everywhere,
    /// Where every state is within the [`state_bound`].
    StateBound,
}

/// A distance that is **not proved**, and prints as such. It is no `f64`, so that it cannot be
/// passed for a δ by mistake.
///
/// ```compile_fail
/// fn certify(delta: f64) {}
/// fn report(estimate: bisim::dynes::Estimate) { certify(estimate.delta_max) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Unproved(f64);

impl Unproved {
    /// The number.
    pub fn unproved_value(self) -> f64 {
        self.0
    }
}

impl fmt::Display for Unproved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)?;
        f.write_str(" (not proved)")
    }
}

/// What the procedure returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Estimate {
    /// The greatest √p over the starts.
    pub delta_max: Unproved,
    /// p, in the states of A and then those of B.
    pub polynomial: Polynomial,
    /// Where its conditions hold, to the solver's tolerance.
    pub domain: Domain,
    /// `Optimal` or `Inaccurate`.
    pub status: Status,
    /// The polynomials that stood for the activations of A and B; none for polynomial systems.
    pub fits: Option<[Fit; 2]>,
    /// How many A and B have.
    states: [usize; 2],
}

impl Estimate {
    /// √p at a state of A and a state of B; NaN for states of the wrong length.
    pub fn evaluate(&self, a: &[f64], b: &[f64]) -> f64 {
        if [a.len(), b.len()] != self.states {
            return f64::NAN;
        }
        self.polynomial.evaluate(&[a, b].concat()).clamp(0.0, f64::INFINITY).sqrt()
    }
}

/// The whole of the paper's Algorithm 1: selects the observed neurons, fits the activation, and
/// finds the p with the least δ_max. The question's horizon, tolerance and seed play no part.
pub fn estimate(
    a: &Network,
    b: &Network,
    question: &Question,
    options: &Options,
) -> Result<Estimate, Error> {
    admit(a.neurons() + b.neurons() + a.inputs().max(b.inputs()), 1)?;
    let pair = Pair::new(a, b, question)?;
    let bound = state_bound(a, question)?.max(state_bound(b, question)?);
    let bound = if bound > 0.0 { bound } else { 1.0 };
    let arguments =
        pair.a.iter().chain(&pair.b).map(|n| n.unit.gain.abs() * (bound + n.unit.bias.abs()));
    let interval = options.interval.unwrap_or(arguments.fold(1e-3, f64::max));

    let fit = |network: &Network| Fit::new(network.activation(), options.sigmoid_degree, interval);
    let fits = [fit(a)?, fit(b)?];
    let systems =
        [(a, &pair.a, &fits[0]), (b, &pair.b, &fits[1])].map(|(network, neurons, fit)| {
            let output = |&i: &usize| match pair.on {
                Observable::States => Polynomial::variable(i),
                Observable::Outputs => sigmoid::output(network, fit, i),
            };
            polynomial_system(network, fit)
                .output(pair.observed.iter().map(output))
                .start(neurons.iter().map(|neuron| neuron.start.lo..=neuron.start.hi))
                .inputs(pair.inputs[..network.inputs()].iter().map(|range| range.lo..=range.hi))
        });
    let starts = if pair.independent { Starts::Independent } else { Starts::Matched };
    let couple = Couple::new(systems.each_ref(), starts, Inputs::Matched)?;
    let deadline = Deadline::after(question.budget);
    let solve = |domain, deadline| {
        procedure::solve(&couple, options.function_degree, domain, bound, deadline)
    };
    let found = match options.domain {
        Some(domain) => solve(domain, deadline),
        None => solve(Domain::Everywhere, deadline.share(0.5))
            .or_else(|_| solve(Domain::StateBound, deadline)),
    };
    Ok(Estimate { fits: Some(fits), ..found? })
}

/// The same procedure for systems that are polynomial already, with a p of this degree whose
/// conditions hold everywhere. [`function::find`](crate::function::find) gives a proof instead.
pub fn estimate_systems(
    a: &PolynomialSystem,
    b: &PolynomialSystem,
    starts: Starts,
    degree: u32,
) -> Result<Estimate, Error> {
    let couple = Couple::new([a, b], starts, Inputs::Matched)?;
    let deadline = Deadline::after(std::time::Duration::MAX);
    procedure::solve(&couple, degree, Domain::Everywhere, 1.0, deadline)
}
