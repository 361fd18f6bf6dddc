//! What solving a sum-of-squares programme gives.

use super::solve::Goal;
use super::{Axis, Certificate, Condition, Expression, Multipliers, Squares};
use crate::poly::{Monomial, Polynomial};
use crate::sdp::{self, PsdBlock, Status};
use ctrnn_core::interval::Interval;

/// The solver's answer. It holds to the solver's tolerance, so it is evidence and not yet a proof:
/// [`Program::prove`](super::Program::prove) makes it one.
#[derive(Clone, Debug)]
pub struct Solution {
    /// What can be said about the programme. `PrimalInfeasible` means that the conditions cannot
    /// be met at these degrees, and `DualInfeasible` that the objective has no bound.
    pub status: Status,
    /// The value of the objective.
    pub objective: f64,
    /// The semidefinite programme's solution, with its residuals and the reason for stopping.
    pub sdp: sdp::Solution,
    pub(super) values: Vec<Interval>,
    pub(super) shown: Vec<Shown>,
    pub(super) goal: Goal,
}

/// Where an inequality's sums of squares are in the semidefinite programme.
#[derive(Clone, Debug)]
pub(super) struct Shown {
    pub axes: Vec<Axis>,
    pub divisors: Vec<f64>,
    /// The blocks of s₀, s₁, ….
    pub grams: Vec<Vec<Gram>>,
}

/// An unknown sum of squares mᵀ·Q·m.
#[derive(Clone, Debug)]
pub(super) struct Gram {
    pub basis: Vec<Monomial>,
    pub block: PsdBlock,
}

impl Solution {
    /// An expression with the unknowns filled in.
    pub fn value(&self, expression: &Expression) -> Polynomial {
        expression.map(|coefficient| coefficient.enclosure(&self.values).centre())
    }

    /// The value of an expression that has no variables, such as a
    /// [`scalar`](super::Program::scalar); of any other, its constant term.
    pub fn number(&self, expression: &Expression) -> f64 {
        self.value(expression).coefficient(&Monomial::ONE)
    }

    /// The sums of squares that show a condition, in the coordinates in which they were found.
    pub fn certificate(&self, condition: &Condition) -> Certificate {
        let Some(shown) = self.shown.get(condition.0) else { return Certificate::default() };
        let squares = |(grams, divisor): (&Vec<Gram>, &f64)| {
            let block =
                |g: &Gram| Squares::from_gram(&g.basis, &(self.sdp.matrix(g.block) / *divisor));
            Squares::joined(grams.iter().map(block).collect())
        };
        let mut sums =
            shown.grams.iter().zip([&1.0].into_iter().chain(&shown.divisors)).map(squares);
        let alone = sums.next().unwrap_or_default();
        Certificate {
            axes: shown.axes.clone(),
            multipliers: Multipliers { alone, of_set: sums.collect() },
        }
    }

    /// The sums of squares that show a condition, in the variables as they were stated.
    pub fn multipliers(&self, condition: &Condition) -> Multipliers {
        let Certificate { axes, multipliers } = self.certificate(condition);
        if axes.iter().all(|&axis| axis == Axis::IDENTITY) {
            return multipliers;
        }
        let coordinates: Vec<_> = axes.iter().enumerate().map(|(k, a)| a.coordinate(k)).collect();
        let restore = |squares: &Squares| squares.substitute(&coordinates);
        Multipliers {
            alone: restore(&multipliers.alone),
            of_set: multipliers.of_set.iter().map(restore).collect(),
        }
    }

    /// The sizes of a condition's Gram blocks after the bases were cut, those of s₀ first.
    pub fn gram_sizes(&self, condition: &Condition) -> Vec<usize> {
        self.grams(condition.0).map(|gram| gram.basis.len()).collect()
    }

    pub(super) fn grams(&self, inequality: usize) -> impl Iterator<Item = &Gram> {
        self.shown.get(inequality).into_iter().flat_map(|shown| shown.grams.iter().flatten())
    }
}
