//! Evidence that a polynomial is not negative on a set, as plain data.

use serde::{Deserialize, Serialize};

use super::Multipliers;
use crate::Flaw;
use crate::check::chart::enclose;
use crate::check::nonnegative::least;
use crate::poly::Polynomial;

/// A change of one variable: x = centre + radius·z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axis {
    /// x where z is 0.
    pub centre: f64,
    /// How far x moves while z moves by 1.
    pub radius: f64,
}

impl Axis {
    /// x = z.
    pub const IDENTITY: Self = Self { centre: 0.0, radius: 1.0 };

    /// x, where the variable stands for z.
    pub(crate) fn value(self, variable: usize) -> Polynomial {
        Polynomial::variable(variable) * self.radius + self.centre
    }

    /// z, where the variable stands for x.
    pub(crate) fn coordinate(self, variable: usize) -> Polynomial {
        (Polynomial::variable(variable) - self.centre) / self.radius
    }
}

/// Sums of squares, and the coordinates that they are in.
///
/// Whatever it holds, a bound that it gives is true: a wrong certificate gives a weak one, or −∞.
///
/// ```
/// # use bisim::{poly::Polynomial, sdp::Settings, sos::Program};
/// let [x, y] = &Polynomial::variables();
/// let (p, disc, mut program) = (x * y, [1.0 - x * x - y * y], Program::new());
/// let bound = program.scalar();
/// let condition = program.nonnegative_on(&p - &bound, &disc);
/// let certificate = program.maximise(&bound, &Settings::default())?.certificate(&condition);
/// let least = certificate.lower_bound(&p, &disc)?;
/// assert!(-0.500001 < least && least <= -0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    /// One for each variable, up to the last that occurs.
    pub axes: Vec<Axis>,
    /// In the variables z. For a matrix M they show yᵀ·M·y, with y the variables after the axes.
    pub multipliers: Multipliers,
}

impl Certificate {
    /// A number that the polynomial is proved never to fall below on the set. It uses interval
    /// arithmetic alone, and nothing of the solver.
    pub fn lower_bound(&self, polynomial: &Polynomial, set: &[Polynomial]) -> Result<f64, Flaw> {
        self.eigenvalue_bound(&[vec![polynomial.clone()]], set)
    }

    /// The same for the eigenvalues of a matrix's symmetric part. With two rows or more it is never
    /// above 0, which proves the matrix positive semidefinite.
    pub fn eigenvalue_bound(
        &self,
        rows: &[Vec<Polynomial>],
        set: &[Polynomial],
    ) -> Result<f64, Flaw> {
        let matrix: Vec<_> = rows.iter().map(|row| row.iter().map(enclose).collect()).collect();
        least(&matrix, |&c| c, &Vec::from_iter(set.iter().map(enclose)), self)
    }
}
