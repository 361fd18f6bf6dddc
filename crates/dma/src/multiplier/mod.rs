//! The circuits that stand in for weights.

mod circuit;
mod closed_form;
mod custom;
mod survey;

use std::fmt;
use std::str::FromStr;

pub(crate) use circuit::{Circuit, Unit};
use closed_form::ClosedForm;
use ctrnn_core::{Network, Place};
use custom::Custom;
use serde::{Deserialize, Serialize};

use crate::{Error, Precision};

/// A circuit of fast neurons that multiplies a signal by a program value, both in [0, 1].
///
/// ```
/// use dma::{Latching, Multiplier};
///
/// assert!((Multiplier::Q4.product(0.3, 0.8)? - 0.24).abs() < 1e-7);
/// let report = Multiplier::Q2.lambda(0.5).report()?;
/// assert!(report.error < 2e-4 && report.proved && report.latching == Latching::Never);
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Multiplier {
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    lambda: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Q4,
    Q2,
    Q1,
    MulStar,
    FirstOrder,
    Custom(Box<Custom>),
}

/// How good a [`Multiplier`] is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The largest error of the settled product, for factors in [0, 1].
    pub error: f64,
    /// Whether `error` is a proved bound. If not, it is the largest on a grid, starting from rest.
    pub proved: bool,
    /// Whether the product can depend on what came before.
    pub latching: Latching,
}

/// Whether a [`Multiplier`] can settle at different products for the same factors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Latching {
    /// It cannot: it has no loops, or they are too weak.
    Never,
    /// It can.
    Found {
        /// A signal and a program value at which it does.
        factors: [f64; 2],
        /// The product from rest, and the other one.
        products: [f64; 2],
    },
    /// Its loops may be strong enough, but a search found no second product.
    NotFound,
}

impl Multiplier {
    /// Four neurons a weight, with an error of λ⁴/960. The default.
    pub const Q4: Self = Self::of(Kind::Q4);
    /// Four neurons a weight, or two with [row inputs](crate::Compiler::row_inputs), with an error
    /// of λ⁴/495.
    pub const Q2: Self = Self::of(Kind::Q2);
    /// Two neurons a weight, or one with [row inputs](crate::Compiler::row_inputs), with an error
    /// of λ²/27.
    pub const Q1: Self = Self::of(Kind::Q1);
    /// The three evolved neurons of Donnarumma's thesis. They are off by up to 0.085, and latch.
    pub const MUL_STAR: Self = Self::of(Kind::MulStar);
    /// The thesis's ideal, τ·ẋ = −x + a·b. It is an equation and not a network, so
    /// [`Compiler::first_order`](crate::Compiler::first_order) builds its interpreters.
    pub const FIRST_ORDER: Self = Self::of(Kind::FirstOrder);

    const fn of(kind: Kind) -> Self {
        Self { kind, lambda: None }
    }

    /// Your own: a network with two inputs, the signal and the program value. The product is
    /// `offset` plus its first outputs weighted by `read_out`, so `&[1.0]` reads neuron 0.
    ///
    /// ```
    /// let gate = ctrnn_core::Network::builder([[0.0]]).input_weights([[3.7, 3.7]]).bias([-5.0]).build()?;
    /// let report = dma::Multiplier::custom(gate, &[1.0], 0.0)?.report()?;
    /// assert!(report.error < 0.25 && !report.proved);
    /// # Ok::<(), dma::Error>(())
    /// ```
    pub fn custom(network: Network, read_out: &[f64], offset: f64) -> Result<Self, Error> {
        let custom = Custom { network, read_out: read_out.to_vec(), offset };
        custom.circuit()?;
        Ok(Self::of(Kind::Custom(Box::new(custom))))
    }

    /// How far the neurons of Q4, Q2 or Q1 move from their bias, from 0.001 to 2. A smaller λ is
    /// more exact, but needs read-out weights that grow as 1/λ² and amplify rounding. By default
    /// the compiler suits it to the precision and the ratio.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda), ..self }
    }

    /// What the circuit settles at for `signal`·`program`, starting from rest.
    pub fn product(&self, signal: f64, program: f64) -> Result<f64, Error> {
        Place::Field("signal").check_finite(signal)?;
        Place::Field("program").check_finite(program)?;
        let Some(circuit) = self.circuit()? else { return Ok(signal * program) };
        Ok(survey::settled(&circuit, [signal, program], None)?.product)
    }

    /// Its error, and whether it can latch. A circuit that is not closed-form is simulated.
    pub fn report(&self) -> Result<Report, Error> {
        match (self.circuit()?, self.error_bound(0.5)) {
            (Some(circuit), None) => survey::report(&circuit),
            (_, bound) => Ok(Report {
                error: bound.unwrap_or_default(),
                proved: true,
                latching: Latching::Never,
            }),
        }
    }

    /// A proved bound on the error, for program values in [0, 1] and signals within `reach` of ½.
    /// Lag cancellation takes the signal up to 0.64 from ½. Only closed forms have one.
    pub fn error_bound(&self, reach: f64) -> Option<f64> {
        self.check().ok()?;
        match self.closed_form() {
            Some((form, lambda)) => Some(form.error_bound(lambda, reach.abs())),
            None => (self.kind == Kind::FirstOrder).then_some(0.0),
        }
    }

    /// The same with λ fixed, if it was left open. `refinement` scales the error's square root.
    pub(crate) fn tuned(&self, precision: Precision, refinement: f64) -> Self {
        let default = self.closed_form().map(|(form, _)| form.lambda(precision, refinement));
        Self { kind: self.kind.clone(), lambda: self.lambda.or(default) }
    }

    pub(crate) fn takes_row_inputs(&self) -> bool {
        matches!(self.kind, Kind::Q2 | Kind::Q1)
    }

    /// The neurons, which the first-order multiplier does not have.
    pub(crate) fn circuit(&self) -> Result<Option<Circuit>, Error> {
        self.check()?;
        match &self.kind {
            Kind::MulStar => Custom::mul_star().circuit().map(Some),
            Kind::Custom(custom) => custom.circuit().map(Some),
            _ => Ok(self.closed_form().map(|(form, lambda)| form.circuit(lambda))),
        }
    }

    pub(crate) fn is_closed_form(&self) -> bool {
        self.closed_form().is_some()
    }

    fn closed_form(&self) -> Option<(ClosedForm, f64)> {
        let form = match self.kind {
            Kind::Q4 => ClosedForm::Q4,
            Kind::Q2 => ClosedForm::Q2,
            Kind::Q1 => ClosedForm::Q1,
            _ => return None,
        };
        Some((form, self.lambda.unwrap_or(form.lambda(Precision::F64, 1.0))))
    }

    fn check(&self) -> Result<(), Error> {
        let Some(lambda) = self.lambda else { return Ok(()) };
        self.closed_form().ok_or(Error::Setting("only q4, q2 and q1 have a lambda"))?;
        let is_usable = (1e-3..=2.0).contains(&lambda);
        Ok(Place::Field("lambda").require(lambda, is_usable, "from 0.001 to 2")?)
    }

    /// The name that it is parsed from, or `custom`.
    pub fn name(&self) -> &'static str {
        match self.kind {
            Kind::Q4 => "q4",
            Kind::Q2 => "q2",
            Kind::Q1 => "q1",
            Kind::MulStar => "mul-star",
            Kind::FirstOrder => "first-order",
            Kind::Custom(_) => "custom",
        }
    }
}

impl Default for Multiplier {
    fn default() -> Self {
        Self::Q4
    }
}

impl FromStr for Multiplier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let letters = |name: &str| name.to_lowercase().replace('*', "star").replace(['-', '_'], "");
        [Self::Q4, Self::Q2, Self::Q1, Self::MUL_STAR, Self::FIRST_ORDER]
            .into_iter()
            .find(|known| letters(known.name()) == letters(name))
            .ok_or_else(|| Error::UnknownMultiplier(name.to_owned()))
    }
}

impl fmt::Display for Multiplier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        self.lambda.map_or(Ok(()), |lambda| write!(f, " (lambda {lambda})"))
    }
}

impl fmt::Display for Latching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Never => f.write_str("cannot latch"),
            Self::NotFound => f.write_str("has loops, but was not seen to latch"),
            Self::Found { factors: [signal, program], products: [usual, other] } => {
                write!(f, "can latch: {signal} times {program} gives {usual:.3} or {other:.3}")
            }
        }
    }
}
