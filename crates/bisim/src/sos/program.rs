//! Stating a sum-of-squares programme.

use std::collections::BTreeSet;

use super::{Affine, Error, Expression};
use crate::poly::{Monomial, Polynomial};

/// The most monomials in an unknown polynomial.
const MAX_MONOMIALS: usize = 50_000;
/// The most rows in one Gram matrix.
pub(super) const MAX_GRAM_SIZE: usize = 1000;
/// A certificate has an axis for each variable up to the last, whether it occurs or not.
pub(super) const MAX_VARIABLES: usize = 100_000;

/// Unknown polynomials, conditions on them, and a linear objective.
///
/// A *set* is a list of polynomials, and stands for the points where none of them is negative.
/// Building never fails: [`minimise`](Self::minimise) and its kin report bad input. An unknown
/// polynomial may have 50,000 monomials, and a Gram matrix 1,000 rows. The variables of an
/// inequality must have indices below 100,000.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// For each unknown, the monomial whose coefficient it is.
    pub(super) unknowns: Vec<Monomial>,
    pub(super) inequalities: Vec<Inequality>,
    /// Each of these is zero.
    pub(super) equations: Vec<Affine>,
    /// The first request that was past a limit.
    pub(super) refusal: Option<Error>,
}

/// An inequality of a [`Program`], by which to ask a solution for the
/// [certificate](super::Solution::certificate) that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub(super) usize);

/// A matrix that is positive semidefinite on a set. A polynomial is a matrix with one entry.
#[derive(Clone, Debug)]
pub(super) struct Inequality {
    pub matrix: Vec<Vec<Expression>>,
    pub set: Vec<Polynomial>,
    pub degree: u32,
}

impl Inequality {
    pub fn entries(&self) -> impl Iterator<Item = &Expression> {
        self.matrix.iter().flatten()
    }

    pub fn variables(&self) -> BTreeSet<usize> {
        let of_set = self.set.iter().flat_map(Polynomial::support);
        of_set.chain(self.entries().flat_map(Expression::support)).collect()
    }
}

impl Program {
    /// A programme with no unknowns and no conditions.
    pub fn new() -> Self {
        Self::default()
    }

    /// An unknown number.
    pub fn scalar(&mut self) -> Expression {
        self.combination([Monomial::ONE])
    }

    /// An unknown polynomial in these variables, up to this degree.
    pub fn polynomial(&mut self, variables: &[usize], degree: u32) -> Expression {
        let variables = Vec::from_iter(BTreeSet::from_iter(variables.iter().copied()));
        // Counts first, so that a request past the limit allocates nothing.
        if Monomial::count(variables.len(), degree) > MAX_MONOMIALS as f64 {
            self.refusal.get_or_insert(Error::TooLarge { variables: variables.len(), degree });
            return Expression::default();
        }
        self.combination(Monomial::up_to(&variables, degree))
    }

    /// An unknown polynomial with these monomials and no others.
    pub fn combination(&mut self, monomials: impl IntoIterator<Item = Monomial>) -> Expression {
        let term = |monomial: Monomial| {
            self.unknowns.push(monomial.clone());
            (monomial, Affine::unknown(self.unknowns.len() - 1))
        };
        monomials.into_iter().map(term).collect()
    }

    /// An unknown symmetric matrix of numbers, as a list of rows.
    pub fn symmetric_matrix(&mut self, size: usize) -> Vec<Vec<Expression>> {
        if size > MAX_GRAM_SIZE {
            self.refusal.get_or_insert(Error::MatrixTooLarge { size });
            return Vec::new();
        }
        let lower: Vec<Vec<_>> =
            (0..size).map(|i| (0..=i).map(|_| self.scalar()).collect()).collect();
        (0..size).map(|i| (0..size).map(|j| lower[i.max(j)][i.min(j)].clone()).collect()).collect()
    }

    /// An unknown polynomial that is not negative on a set, of this degree rounded up to even.
    pub fn nonnegative_polynomial(
        &mut self,
        variables: &[usize],
        degree: u32,
        set: &[Polynomial],
    ) -> (Expression, Condition) {
        let degree = degree.saturating_add(degree % 2);
        let polynomial = self.polynomial(variables, degree);
        let condition = self.require(vec![vec![polynomial.clone()]], set, degree);
        (polynomial, condition)
    }

    /// Requires a polynomial to be zero everywhere.
    pub fn zero(&mut self, expression: impl Into<Expression>) {
        self.equations.extend(expression.into().terms().map(|(_, c)| c.merged()));
    }

    /// Requires a polynomial to be a sum of squares, and so nowhere negative.
    pub fn nonnegative(&mut self, expression: impl Into<Expression>) -> Condition {
        self.nonnegative_on(expression, &[])
    }

    /// Requires a polynomial not to be negative on a set, with multipliers up to its own degree
    /// or the set's.
    pub fn nonnegative_on(
        &mut self,
        expression: impl Into<Expression>,
        set: &[Polynomial],
    ) -> Condition {
        self.nonnegative_with_degree(expression, set, 0)
    }

    /// Like [`nonnegative_on`](Self::nonnegative_on), with terms of at least this degree. A
    /// higher degree costs more, and can show more.
    pub fn nonnegative_with_degree(
        &mut self,
        expression: impl Into<Expression>,
        set: &[Polynomial],
        degree: u32,
    ) -> Condition {
        self.semidefinite_with_degree([[expression]], set, degree)
    }

    /// Requires a square matrix, given by its rows, to be positive semidefinite everywhere. Only
    /// its symmetric part counts.
    ///
    /// ```
    /// # use bisim::{poly::Polynomial, sdp::Settings, sos::Program};
    /// let (x, mut program) = (&Polynomial::variable(0), Program::new());
    /// let t = program.scalar();
    /// program.semidefinite([[t.clone(), x.into()], [x.into(), (4.0 * x * x + 1.0).into()]]);
    /// assert!((program.minimise(&t, &Settings::default())?.objective - 0.25).abs() < 1e-6);
    /// # Ok::<(), bisim::sos::Error>(())
    /// ```
    pub fn semidefinite(
        &mut self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Expression>>>,
    ) -> Condition {
        self.semidefinite_on(rows, &[])
    }

    /// Requires a square matrix to be positive semidefinite on a set.
    pub fn semidefinite_on(
        &mut self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Expression>>>,
        set: &[Polynomial],
    ) -> Condition {
        self.semidefinite_with_degree(rows, set, 0)
    }

    /// Like [`semidefinite_on`](Self::semidefinite_on), with terms of at least this degree.
    pub fn semidefinite_with_degree(
        &mut self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Expression>>>,
        set: &[Polynomial],
        degree: u32,
    ) -> Condition {
        let matrix: Vec<Vec<Expression>> =
            rows.into_iter().map(|row| row.into_iter().map(Into::into).collect()).collect();
        let of_entries = matrix.iter().flatten().map(Expression::degree);
        let degree = of_entries.chain(set.iter().map(Polynomial::degree)).fold(degree, u32::max);
        self.require(matrix, set, degree)
    }

    fn require(
        &mut self,
        rows: Vec<Vec<Expression>>,
        set: &[Polynomial],
        degree: u32,
    ) -> Condition {
        self.inequalities.push(Inequality { matrix: rows, set: set.to_vec(), degree });
        Condition(self.inequalities.len() - 1)
    }
}
