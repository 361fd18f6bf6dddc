//! The changes of sign that leave a programme as it is.
//!
//! Each inequality's variables, and the unknowns, may change sign. If that maps solutions to
//! solutions, their mean is one too. In it the unknowns that change sign are 0, and no square mixes
//! monomials that change differently, so every Gram matrix falls into blocks.

use std::collections::BTreeMap;

use super::Affine;
use super::affine::nominal;
use super::identity::Identity;
use crate::poly::Monomial;

/// A bit for each variable of each identity, set where the power is odd. Variables past the last
/// bit never change sign.
type Parity = u128;

pub(super) struct Symmetry {
    bits: Vec<BTreeMap<usize, Parity>>,
    /// A basis, in echelon form, of the parities that no symmetry changes.
    invariant: Vec<Parity>,
    /// The parity of the first monomial that each unknown multiplies.
    of_unknown: Vec<Option<Parity>>,
}

impl Symmetry {
    pub fn new(
        identities: &[Identity],
        equations: &[Affine],
        objective: &Affine,
        unknowns: usize,
    ) -> Self {
        let mut unused = (0..Parity::BITS).map(|place| 1 << place);
        let bits = identities.iter().map(|i| i.variables().into_iter().zip(&mut unused).collect());
        let mut symmetry =
            Self { bits: bits.collect(), invariant: Vec::new(), of_unknown: vec![None; unknowns] };
        for (index, identity) in identities.iter().enumerate() {
            for (monomial, _) in identity.set.iter().flat_map(|g| g.terms()) {
                symmetry.keep(symmetry.parity(index, monomial));
            }
            for (monomial, coefficient) in identity.form.terms() {
                symmetry.tie(coefficient, symmetry.parity(index, monomial));
            }
        }
        for equation in equations {
            let known = equation.terms.iter().find_map(|term| symmetry.of_unknown[term.0]);
            symmetry.tie(equation, known.unwrap_or(0));
        }
        symmetry.tie(objective, 0);
        symmetry
    }

    /// Monomials of one identity may share a square only if their classes are equal.
    pub fn class(&self, identity: usize, monomial: &Monomial) -> Parity {
        self.reduced(self.parity(identity, monomial))
    }

    /// Whether an unknown can be taken to be 0.
    pub fn cancels(&self, unknown: usize) -> bool {
        self.of_unknown[unknown].is_some_and(|parity| self.reduced(parity) != 0)
    }

    fn parity(&self, identity: usize, monomial: &Monomial) -> Parity {
        let odd = monomial.variables().filter(|&k| monomial.exponent(k) % 2 == 1);
        odd.filter_map(|k| self.bits[identity].get(&k)).sum()
    }

    /// Makes every term of a coefficient change sign as this parity does.
    fn tie(&mut self, coefficient: &Affine, parity: Parity) {
        if nominal(coefficient.constant) != 0.0 {
            self.keep(parity);
        }
        for &(unknown, _) in coefficient.terms.iter().filter(|term| nominal(term.1) != 0.0) {
            let first = *self.of_unknown[unknown].get_or_insert(parity);
            self.keep(first ^ parity);
        }
    }

    fn keep(&mut self, parity: Parity) {
        let new = self.reduced(parity);
        if new != 0 {
            self.invariant.push(new);
        }
    }

    fn reduced(&self, parity: Parity) -> Parity {
        self.invariant.iter().fold(parity, |left, &known| left.min(left ^ known))
    }
}
