//! The integration methods.

mod butcher;
mod dense_output;
mod dop853;
mod dopri5;
mod engine;
mod explicit;
mod exponential;
mod scheme;
pub(crate) mod stiff;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use butcher::ButcherTableau;
pub(crate) use engine::{Attempt, Engine, StepRecord};
use explicit::Explicit;
pub use scheme::{Derivative, Scheme, Step};

use crate::integrate::Dynamics;
use crate::runge_kutta::Tableau;
use crate::{Error, Scalar};

/// How a [`Simulation`](crate::Simulation) integrates. A method with error control takes equal steps
/// instead if it is given a step.
///
/// ```
/// assert_eq!("rk4".parse::<ctrnn_core::Method>()?.name(), "rk4");
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Method {
    /// Error control by an explicit pair, and by the stiff method wherever that proves cheaper.
    /// Given a step, it is RK4.
    #[default]
    Auto,
    /// Euler's method, of order 1. It is also the discrete-time network with that step.
    Euler,
    /// Heun's method, of order 2.
    Heun,
    /// The classical Runge–Kutta method, of order 4.
    Rk4,
    /// Order 1, with each neuron's leak solved exactly. No step makes a network's state unbounded.
    ExponentialEuler,
    /// The Dormand–Prince pair of order 5(4).
    Dopri5,
    /// The Dormand–Prince pair of order 8(5,3).
    Dop853,
    /// The L-stable Rosenbrock pair Rodas5P, of order 5(4), for stiff equations.
    Rodas5,
    /// A Runge–Kutta method of your own.
    Tableau(Arc<ButcherTableau>),
    /// Any one-step method of your own.
    Scheme(Arc<dyn Scheme>),
}

impl Method {
    /// The built-in methods.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Euler,
        Self::Heun,
        Self::Rk4,
        Self::ExponentialEuler,
        Self::Dopri5,
        Self::Dop853,
        Self::Rodas5,
    ];

    /// A method from a [`Scheme`].
    pub fn scheme(scheme: impl Scheme + 'static) -> Self {
        Self::Scheme(Arc::new(scheme))
    }

    /// Its name, which a built-in method is parsed from.
    pub fn name(&self) -> &str {
        match self {
            Self::Auto => "auto",
            Self::Euler => "euler",
            Self::Heun => "heun",
            Self::Rk4 => "rk4",
            Self::ExponentialEuler => "exponential-euler",
            Self::Dopri5 => "dopri5",
            Self::Dop853 => "dop853",
            Self::Rodas5 => "rodas5",
            Self::Tableau(tableau) => &tableau.name,
            Self::Scheme(scheme) => scheme.name(),
        }
    }

    /// Whether it can choose its own steps.
    pub fn has_error_control(&self) -> bool {
        match self {
            Self::Auto | Self::Dopri5 | Self::Dop853 | Self::Rodas5 => true,
            Self::Euler | Self::Heun | Self::Rk4 | Self::ExponentialEuler => false,
            Self::Tableau(tableau) => !tableau.coefficients.errors.is_empty(),
            Self::Scheme(scheme) => scheme.error_order().is_some(),
        }
    }

    /// Refuses a fixed step at which the method diverges on the leak of the fastest neuron.
    pub(crate) fn check_stable<T: Scalar>(
        &self,
        step: f64,
        time_constants: &[T],
    ) -> Result<(), Error> {
        let limited = |name, stability| Tableau {
            name,
            stability: T::from_f64(stability),
            ..T::TABLEAUS.euler
        };
        let tableau = match self {
            Self::Euler => T::TABLEAUS.euler,
            Self::Heun => T::TABLEAUS.heun,
            Self::Rk4 | Self::Auto => T::TABLEAUS.rk4,
            Self::Dopri5 => limited("Dopri5", 3.306),
            Self::Dop853 => limited("DOP853", 6.393),
            _ => return Ok(()),
        };
        tableau.check_stable(T::from_f64(step), time_constants)
    }

    /// Whether a fixed step is one sweep of the kernel. The engine of such a method also serves
    /// any tile that is no longer than the one that it was made for.
    pub(crate) fn is_one_sweep(&self) -> bool {
        !matches!(self, Self::Rodas5 | Self::Scheme(_))
    }

    /// Whether it can step several members at once.
    pub(crate) fn can_share_tile(&self) -> bool {
        !matches!(self, Self::Scheme(_))
    }

    /// The slopes that a step stores.
    pub(crate) fn stages(&self) -> usize {
        match self {
            Self::Euler => 1,
            Self::Heun | Self::ExponentialEuler => 2,
            Self::Rk4 | Self::Auto | Self::Scheme(_) => 4,
            Self::Dopri5 => 8,
            Self::Dop853 | Self::Rodas5 => 14,
            Self::Tableau(tableau) => tableau.coefficients.nodes.len() + 1,
        }
    }

    pub(crate) fn engine<T: Scalar>(&self, dynamics: &dyn Dynamics<T>) -> Box<dyn Engine<T>> {
        let placement = &dynamics.placement();
        let coefficients = match self {
            Self::Euler => f64::TABLEAUS.euler.into(),
            Self::Heun => f64::TABLEAUS.heun.into(),
            Self::Rk4 | Self::Auto => f64::TABLEAUS.rk4.into(),
            Self::Dopri5 => dopri5::coefficients(),
            Self::Dop853 => dop853::coefficients(),
            Self::Tableau(tableau) => tableau.coefficients.clone(),
            Self::ExponentialEuler => {
                return Box::new(exponential::ExponentialEuler::new(placement));
            }
            Self::Rodas5 => return Box::new(stiff::Rodas::new(dynamics)),
            Self::Scheme(scheme) => {
                return Box::new(scheme::SchemeEngine::new(scheme.clone(), dynamics));
            }
        };
        Box::new(Explicit::new(coefficients, placement))
    }
}

impl PartialEq for Method {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tableau(own), Self::Tableau(other)) => own == other,
            (Self::Scheme(own), Self::Scheme(other)) => Arc::ptr_eq(own, other),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl From<ButcherTableau> for Method {
    fn from(tableau: ButcherTableau) -> Self {
        Self::Tableau(Arc::new(tableau))
    }
}

impl From<&Self> for Method {
    fn from(method: &Self) -> Self {
        method.clone()
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.iter().find(|method| method.name().eq_ignore_ascii_case(name));
        found.cloned().ok_or(Error::Setting(
            "the methods are auto, euler, heun, rk4, exponential-euler, dopri5, dop853 and rodas5",
        ))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
