//! A user's own polynomial system.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::poly::Polynomial;

/// ẋ = f(x, u), observed through h(x), with ranges for the starts and the inputs.
///
/// With n equations, the variables 0 to n − 1 are the states and the next ones are the inputs. It is
/// a [`System`](ctrnn_core::System), so it can be simulated too.
///
/// ```
/// use bisim::{function::PolynomialSystem, poly::Polynomial};
///
/// let [x, u] = &Polynomial::variables();
/// let system = PolynomialSystem::new([u - x.pow(3)]).start([0.0..=2.0]).inputs([-1.0..=1.0]);
/// assert_eq!(system.output, [x.clone()]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PolynomialSystem {
    /// f: each state's derivative.
    pub flow: Vec<Polynomial>,
    /// h: what is observed; by default the states.
    pub output: Vec<Polynomial>,
    /// Where the states start: one range for all, or one for each. By default from −1 to 1.
    pub start: Vec<RangeInclusive<f64>>,
    /// One range for each input; by default there are none.
    pub inputs: Vec<RangeInclusive<f64>>,
}

impl PolynomialSystem {
    /// The system with these derivatives.
    pub fn new(flow: impl IntoIterator<Item = impl Into<Polynomial>>) -> Self {
        let flow: Vec<_> = flow.into_iter().map(Into::into).collect();
        let output = (0..flow.len()).map(Polynomial::variable).collect();
        Self { flow, output, start: vec![-1.0..=1.0], inputs: Vec::new() }
    }

    /// Observes these polynomials of the states.
    #[must_use]
    pub fn output(self, output: impl IntoIterator<Item = impl Into<Polynomial>>) -> Self {
        Self { output: output.into_iter().map(Into::into).collect(), ..self }
    }

    /// Starts the states in these ranges.
    #[must_use]
    pub fn start(self, ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Self {
        Self { start: ranges.into_iter().collect(), ..self }
    }

    /// Drives it by any signal within these ranges.
    #[must_use]
    pub fn inputs(self, ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Self {
        Self { inputs: ranges.into_iter().collect(), ..self }
    }
}

impl ctrnn_core::System for PolynomialSystem {
    type Scalar = f64;

    fn dimension(&self) -> usize {
        self.flow.len()
    }

    fn inputs(&self) -> usize {
        self.inputs.len()
    }

    fn derivative(&self, _time: f64, state: &[f64], inputs: &[f64], slope: &mut [f64]) {
        let point: Cow<[f64]> =
            if inputs.is_empty() { state.into() } else { [state, inputs].concat().into() };
        slope.iter_mut().zip(&self.flow).for_each(|(slope, f)| *slope = f.evaluate(&point));
    }
}

/// Which pairs of starts count. State i of one system *matches* state i of the other when both are
/// at the same fraction of their ranges, and so equal if the ranges are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Starts {
    /// The states that both systems have match, and the others are anywhere.
    #[default]
    Matched,
    /// Every start of one system with every start of the other.
    Independent,
    /// Each start of either system with one answer by the other: matching states, and the rest in
    /// the middle of their ranges. That is all that approximate bisimilarity asks for.
    Answered,
}

/// Which pairs of input signals count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inputs {
    /// The inputs that both systems have are always at the same fraction of their ranges, so each
    /// system can answer any signal of the other's. Further inputs do anything.
    #[default]
    Matched,
    /// Every signal of one system with every signal of the other, as for disturbances.
    Independent,
}
