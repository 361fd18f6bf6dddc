//! Sums of squares as plain data.

use std::collections::BTreeSet;

use faer::{Mat, Side};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::poly::{Monomial, Polynomial};

/// A sum of squared polynomials. Whatever its numbers are, it is nowhere negative.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Squares {
    /// The monomials that the squared polynomials are made of.
    pub basis: Vec<Monomial>,
    /// The coefficients of each squared polynomial, in the order of the basis.
    pub roots: Vec<Vec<f64>>,
}

impl Squares {
    /// The squares nearest to mᵀ·gram·m: eigenvalues that rounding left negative are dropped.
    pub(super) fn from_gram(basis: &[Monomial], gram: &Array2<f64>) -> Self {
        let size = basis.len();
        let mut roots = Vec::new();
        if gram.iter().all(|entry| entry.is_finite())
            && let Ok(eigen) =
                Mat::from_fn(size, size, |i, j| gram[[i, j]]).self_adjoint_eigen(Side::Lower)
        {
            for k in (0..size).filter(|&k| eigen.S()[k] > 0.0) {
                roots.push(eigen.U().col(k).iter().map(|u| u * eigen.S()[k].sqrt()).collect());
            }
        }
        Self { basis: basis.to_vec(), roots }
    }

    /// The sum of several, whose bases have nothing in common.
    pub(super) fn joined(parts: Vec<Self>) -> Self {
        let size = parts.iter().map(|part| part.basis.len()).sum();
        let mut all = Self::default();
        for Self { basis, roots } in parts {
            for root in roots {
                let mut padded = [vec![0.0; all.basis.len()], root].concat();
                padded.resize(size, 0.0);
                all.roots.push(padded);
            }
            all.basis.extend(basis);
        }
        all
    }

    pub(super) fn substitute(&self, values: &[Polynomial]) -> Self {
        let roots: Vec<_> = self.squared().map(|root| root.substitute(values)).collect();
        let basis: BTreeSet<_> =
            roots.iter().flat_map(|p| p.terms().map(|t| t.0.clone())).collect();
        let roots =
            roots.iter().map(|p| basis.iter().map(|m| p.coefficient(m)).collect()).collect();
        Self { basis: basis.into_iter().collect(), roots }
    }

    /// The polynomials that are squared.
    pub fn squared(&self) -> impl Iterator<Item = Polynomial> {
        self.roots.iter().map(|root| self.basis.iter().cloned().zip(root.iter().copied()).collect())
    }

    /// The sum, multiplied out in floating point.
    pub fn polynomial(&self) -> Polynomial {
        self.squared().map(|root| root.pow(2)).sum()
    }
}

/// Why a polynomial is not negative where g₁ ≥ 0, g₂ ≥ 0, …: it equals s₀ + s₁·g₁ + s₂·g₂ + ….
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Multipliers {
    /// s₀.
    pub alone: Squares,
    /// s₁, s₂, …, in the order of the set's polynomials.
    pub of_set: Vec<Squares>,
}
