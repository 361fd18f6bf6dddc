//! What a solve returns.

use std::fmt;

use ndarray::Array2;

use super::layout::Addresses;
use super::model::Point;
use super::{Constraint, PsdBlock, Variable};

/// What the solver can say about a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// Every residual is within the tolerance, both as the problem was stated and after scaling.
    Optimal,
    /// Not optimal, but the same holds for the square root of the tolerance.
    Inaccurate,
    /// No point meets the constraints. The [duals](Solution::dual) are a checked certificate.
    PrimalInfeasible,
    /// The objective improves without end along a ray, so the problem is unbounded if it is
    /// feasible. The [values](Solution::value) are that ray, checked.
    DualInfeasible,
    /// None of the above could be established. The solution holds the best iterate.
    Failed,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Optimal => "optimal",
            Self::Inaccurate => "inaccurate",
            Self::PrimalInfeasible => "primal-infeasible",
            Self::DualInfeasible => "dual-infeasible",
            Self::Failed => "failed",
        })
    }
}

/// Why the solver stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stop {
    /// The tolerance was met.
    Converged,
    /// A certificate of infeasibility was found.
    Certificate,
    /// The iteration limit was reached.
    IterationLimit,
    /// The time limit was reached.
    TimeLimit,
    /// The iterates stopped improving.
    Stalled,
    /// Rounding or overflow left no usable step.
    NumericalBreakdown,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Converged => "the tolerance was met",
            Self::Certificate => "a certificate of infeasibility was found",
            Self::IterationLimit => "the iteration limit was reached",
            Self::TimeLimit => "the time limit was reached",
            Self::Stalled => "the iterates stopped improving",
            Self::NumericalBreakdown => "rounding or overflow left no usable step",
        })
    }
}

/// How far a solution is from optimal, recomputed from the problem as it was stated.
///
/// The problem is to minimise c·x with A·x = b; y are the multipliers and z the dual slacks.
/// For a certificate of infeasibility, its own violation is given and the other fields are 0.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Residuals {
    /// The largest error in an equation of A·x = b, over 1 + ‖b‖∞ + that equation's largest term.
    pub primal: f64,
    /// The largest error in an equation of Aᵀy + z = c, over 1 + ‖c‖∞ + its largest term.
    pub dual: f64,
    /// |c·x − b·y| / (1 + |c·x| + |b·y|).
    pub gap: f64,
}

impl Residuals {
    /// The largest of the three; infinite if one is NaN.
    pub fn worst(&self) -> f64 {
        super::vector::max_abs(&[self.primal, self.dual, self.gap])
    }
}

/// The best iterate of a solve, or a certificate of infeasibility, with its status.
///
/// Asked about a variable, block or constraint that the problem does not have, it answers NaN.
#[derive(Debug, Clone)]
pub struct Solution {
    /// What can be said about the problem.
    pub status: Status,
    /// Why the solver stopped.
    pub stop: Stop,
    /// The objective at the values returned. For a minimisation it is +∞ when the problem is
    /// primal infeasible and −∞ when it is dual infeasible; for a maximisation, the reverse.
    pub objective: f64,
    /// Σ right side · multiplier, the dual's estimate of the optimum. Infinite when `objective` is.
    pub dual_objective: f64,
    /// The distance from optimality.
    pub residuals: Residuals,
    /// The number of interior-point iterations.
    pub iterations: usize,
    pub(super) addresses: Addresses,
    pub(super) point: Point,
}

impl Solution {
    /// The value of a variable.
    pub fn value(&self, variable: Variable) -> f64 {
        self.addresses.of(variable).map_or(f64::NAN, |index| self.point.x[index])
    }

    /// The value of a PSD block: exactly symmetric, and positive semidefinite up to rounding.
    pub fn matrix(&self, block: PsdBlock) -> Array2<f64> {
        tabulate(block, |entry| self.value(entry))
    }

    /// The multiplier of a constraint: the rate at which the optimum grows with its right side.
    ///
    /// When the problem is primal infeasible, the multipliers y have b·y = 1 and −Aᵀy in the
    /// dual cone, whether it minimises or maximises.
    ///
    /// A constraint that forces diagonal entries to be zero has no finite best multiplier in
    /// general. It gets one that makes the slack definite: huge, and infinite if that overflows.
    pub fn dual(&self, constraint: Constraint) -> f64 {
        self.point.y.get(constraint.0).copied().unwrap_or(f64::NAN)
    }

    /// The dual slack of a variable: its entry of c − Aᵀy, or of Aᵀy − c for a maximisation.
    pub fn slack(&self, variable: Variable) -> f64 {
        self.addresses.of(variable).map_or(f64::NAN, |index| self.point.z[index])
    }

    /// The dual slack of a PSD block, itself positive semidefinite up to rounding.
    pub fn slack_matrix(&self, block: PsdBlock) -> Array2<f64> {
        tabulate(block, |entry| self.slack(entry))
    }
}

fn tabulate(block: PsdBlock, read: impl Fn(Variable) -> f64) -> Array2<f64> {
    Array2::from_shape_fn((block.size, block.size), |(row, column)| read(block.entry(row, column)))
}
