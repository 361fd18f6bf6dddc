//! What the linearisation says about an equilibrium.

use std::fmt;

use super::{Field, linear};

/// A complex number: an eigenvalue, or a Floquet multiplier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eigenvalue {
    /// The real part.
    pub re: f64,
    /// The imaginary part.
    pub im: f64,
}

impl Eigenvalue {
    /// The distance from 0.
    pub fn modulus(self) -> f64 {
        self.re.hypot(self.im)
    }
}

/// Whether orbits near an equilibrium return to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stability {
    /// All of them do.
    Stable,
    /// Some leave.
    Unstable,
    /// The linearisation does not tell: an eigenvalue is on the imaginary axis, a saturated-linear
    /// neuron is at a corner, or the budget left no time for eigenvalues.
    Undecided,
}

/// How many eigenvalues have real parts below, above and at 0. Two equilibria with the same
/// signature and none at 0 are locally topologically conjugate.
///
/// ```
/// let saddle = ctrnn_core::analysis::Signature { stable: 2, unstable: 1, neutral: 0 };
/// assert_eq!(saddle.to_string(), "saddle (2−, 1+)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    /// n₊
    pub unstable: usize,
    /// Those that rounding cannot tell from the imaginary axis.
    pub neutral: usize,
    /// n₋
    pub stable: usize,
}

impl Signature {
    pub(super) fn stability(self) -> Stability {
        match self {
            Self { unstable: 1.., .. } => Stability::Unstable,
            Self { neutral: 1.., .. } => Stability::Undecided,
            _ => Stability::Stable,
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stable, unstable, neutral } = *self;
        match (stable, unstable, neutral) {
            (_, 0, 0) => f.write_str("sink"),
            (0, _, 0) => f.write_str("source"),
            (_, _, 0) => write!(f, "saddle ({stable}−, {unstable}+)"),
            _ => write!(f, "non-hyperbolic ({stable}−, {unstable}+, {neutral} neutral)"),
        }
    }
}

/// The eigenvalues at a state, by falling real part.
#[derive(Clone, Debug)]
pub(super) struct Spectrum {
    pub values: Vec<Eigenvalue>,
    /// Real parts up to this size count as 0.
    pub noise: f64,
}

impl Spectrum {
    /// The cost of [`at`](Self::at), in operations for each cubed neuron.
    pub const COST: f64 = 15.0;

    pub fn at(field: &Field, state: &[f64]) -> Option<Self> {
        let (values, noise) = linear::eigenvalues(field.jacobian(state)?)?;
        // A diagonal entry can be small only by cancelling against its neuron's leak.
        Some(Self { values, noise: noise.max(8.0 * f64::EPSILON / field.slowest()) })
    }

    pub fn signature(&self) -> Signature {
        let count =
            |sign: f64| self.values.iter().filter(|value| sign * value.re > self.noise).count();
        let (stable, unstable) = (count(-1.0), count(1.0));
        Signature { stable, unstable, neutral: self.values.len() - stable - unstable }
    }

    /// The eigenvalue nearest the imaginary axis.
    pub fn critical(&self) -> Eigenvalue {
        let nearest = self.values.iter().min_by(|a, b| a.re.abs().total_cmp(&b.re.abs()));
        nearest.copied().unwrap_or(Eigenvalue { re: 0.0, im: 0.0 })
    }
}
