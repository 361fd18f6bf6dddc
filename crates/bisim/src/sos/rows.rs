//! The linear equations that match coefficients, and what they force to be zero.

use super::Affine;
use super::affine::nominal;

/// constant + Σ factor·unknown = Σ factor·(entry of a Gram matrix).
#[derive(Default)]
pub(super) struct Row {
    pub constant: f64,
    pub unknowns: Vec<(usize, f64)>,
    pub entries: Vec<Entry>,
}

/// An entry of a Gram matrix, by the numbers of its two monomials among all the candidates.
pub(super) struct Entry {
    pub pair: [usize; 2],
    pub factor: f64,
}

impl From<&Affine> for Row {
    fn from(affine: &Affine) -> Self {
        let terms = affine.terms.iter().map(|&(unknown, factor)| (unknown, nominal(factor)));
        let unknowns = terms.filter(|term| term.1 != 0.0).collect();
        Self { constant: nominal(affine.constant), unknowns, entries: Vec::new() }
    }
}

/// Which unknowns and candidate monomials are still in the programme.
pub(super) struct Survivors {
    pub unknowns: Vec<bool>,
    pub monomials: Vec<bool>,
}

/// The signs that a quantity can have, other than 0.
#[derive(Clone, Copy, PartialEq)]
struct Signs {
    positive: bool,
    negative: bool,
}

impl Signs {
    const ANY: Self = Self { positive: true, negative: true };
    const ZERO: Self = Self { positive: false, negative: false };
    const NONNEGATIVE: Self = Self { positive: true, negative: false };

    fn multiply(self, factor: f64) -> Self {
        match factor {
            0.0 => Self::ZERO,
            ..0.0 => Self { positive: self.negative, negative: self.positive },
            _ => self,
        }
    }
}

impl Survivors {
    /// Removes the unknowns and the monomials whose squares are forced to be 0, until there are
    /// none. A vertex of a basis's hull is no product of two other monomials, so what remains of a
    /// lone sum of squares lies within half the Newton polytope.
    pub fn prune(&mut self, rows: &mut [Row]) {
        let mut unknown_signs = vec![Signs::ANY; self.unknowns.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for row in rows.iter_mut() {
                row.unknowns.retain(|term| self.unknowns[term.0]);
                row.entries.retain(|entry| entry.pair.iter().all(|&m| self.monomials[m]));
                has_changed |= self.propagate_signs(row, &mut unknown_signs);
            }
        }
    }

    /// The terms of a row sum to 0, so one can be positive only if another can be negative, and
    /// conversely. A diagonal entry of a Gram matrix is never negative. `unknown_signs` carries
    /// what follows to the other rows. Returns whether anything new followed.
    fn propagate_signs(&mut self, row: &Row, unknown_signs: &mut [Signs]) -> bool {
        let is_diagonal = |entry: &Entry| entry.pair[0] == entry.pair[1];
        if !row.entries.iter().all(is_diagonal) {
            return false;
        }
        let of_unknowns = row.unknowns.iter().map(|&(k, factor)| unknown_signs[k].multiply(factor));
        let of_entries = row.entries.iter().map(|entry| Signs::NONNEGATIVE.multiply(-entry.factor));
        let constant = Signs::NONNEGATIVE.multiply(row.constant);
        let terms: Vec<_> = of_unknowns.chain(of_entries).chain([constant]).collect();
        let positive_count = terms.iter().filter(|term| term.positive).count();
        let negative_count = terms.iter().filter(|term| term.negative).count();
        let restrict = |term: Signs| Signs {
            positive: term.positive && negative_count > usize::from(term.negative),
            negative: term.negative && positive_count > usize::from(term.positive),
        };
        // The programme is infeasible, which the solver reports with a certificate.
        if restrict(constant) != constant {
            return false;
        }

        let mut has_changed = false;
        for (&(k, factor), &term) in row.unknowns.iter().zip(&terms) {
            has_changed |= restrict(term) != term;
            unknown_signs[k] = restrict(term).multiply(factor);
            self.unknowns[k] = unknown_signs[k] != Signs::ZERO;
        }
        for (entry, &term) in row.entries.iter().zip(&terms[row.unknowns.len()..]) {
            if restrict(term) != term {
                (self.monomials[entry.pair[0]], has_changed) = (false, true);
            }
        }
        has_changed
    }
}
