//! The problem as the user states it.

use std::fmt;

use super::{Error, Place, Settings, Solution};

/// One scalar unknown: a free or non-negative variable, or an entry of a PSD block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(pub(super) Unknown);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Unknown {
    Scalar(usize),
    /// In the lower triangle: `row >= column`.
    Entry {
        block: usize,
        column: usize,
        row: usize,
    },
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Unknown::Scalar(index) => write!(f, "scalar {index}"),
            Unknown::Entry { block, column, row } => {
                write!(f, "entry ({row}, {column}) of block {block}")
            }
        }
    }
}

/// A symmetric matrix of unknowns that must be positive semidefinite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PsdBlock {
    pub(super) index: usize,
    pub(super) size: usize,
}

impl PsdBlock {
    /// The number of rows.
    pub fn size(self) -> usize {
        self.size
    }

    /// The entry at (`row`, `column`), counted from 0.
    ///
    /// `entry(i, j)` and `entry(j, i)` are one variable, and a term counts it once: the inner
    /// product with a symmetric matrix A has the coefficient 2·Aᵢⱼ on it, or Aᵢⱼ given twice.
    pub fn entry(self, row: usize, column: usize) -> Variable {
        let (row, column) = (row.max(column), row.min(column));
        Variable(Unknown::Entry { block: self.index, column, row })
    }
}

/// An equality of a [`Problem`], by which to ask for its [multiplier](Solution::dual).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Constraint(pub(super) usize);

/// A semidefinite programme: a linear objective, linear equalities, and variables in cones.
///
/// Building never fails; [`solve`](Self::solve) reports bad input. Terms on one variable add up.
/// Without an objective, any feasible point is optimal.
///
/// ```
/// use bisim::sdp::{Problem, Settings};
///
/// // The least trace of a PSD matrix whose off-diagonal entry is at least 3.
/// let mut problem = Problem::new();
/// let x = problem.add_psd_block(2);
/// let surplus = problem.add_nonnegative();
/// let bound = problem.add_constraint([(x.entry(0, 1), 1.0), (surplus, -1.0)], 3.0);
/// problem.minimise([(x.entry(0, 0), 1.0), (x.entry(1, 1), 1.0)]);
///
/// let solution = problem.solve(&Settings::default())?;
/// assert!((solution.objective - 6.0).abs() < 1e-6);
/// assert!((solution.matrix(x)[[1, 1]] - 3.0).abs() < 1e-6);
/// assert!((solution.dual(bound) - 2.0).abs() < 1e-6);
/// # Ok::<(), bisim::sdp::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Problem {
    /// For each scalar, whether it is free rather than non-negative.
    pub(super) is_free: Vec<bool>,
    pub(super) block_sizes: Vec<usize>,
    pub(super) rows: Vec<Vec<(Variable, f64)>>,
    pub(super) right_sides: Vec<f64>,
    pub(super) objective: Vec<(Variable, f64)>,
    pub(super) maximises: bool,
}

impl Problem {
    /// A problem with no variables and no constraints.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `size` × `size` positive semidefinite matrix.
    pub fn add_psd_block(&mut self, size: usize) -> PsdBlock {
        self.block_sizes.push(size);
        PsdBlock { index: self.block_sizes.len() - 1, size }
    }

    /// Adds a scalar that may take any value.
    pub fn add_free(&mut self) -> Variable {
        self.add_scalar(true)
    }

    /// Adds a scalar that is at least 0. A diagonal block is several of these.
    pub fn add_nonnegative(&mut self) -> Variable {
        self.add_scalar(false)
    }

    fn add_scalar(&mut self, is_free: bool) -> Variable {
        self.is_free.push(is_free);
        Variable(Unknown::Scalar(self.is_free.len() - 1))
    }

    /// Requires Σ coefficient · variable = `right_side`.
    pub fn add_constraint(
        &mut self,
        terms: impl IntoIterator<Item = (Variable, f64)>,
        right_side: f64,
    ) -> Constraint {
        self.rows.push(terms.into_iter().collect());
        self.right_sides.push(right_side);
        Constraint(self.rows.len() - 1)
    }

    /// Makes the objective the least Σ coefficient · variable, in place of any earlier one.
    pub fn minimise(&mut self, terms: impl IntoIterator<Item = (Variable, f64)>) {
        self.objective = terms.into_iter().collect();
        self.maximises = false;
    }

    /// Makes the objective the greatest Σ coefficient · variable, in place of any earlier one.
    pub fn maximise(&mut self, terms: impl IntoIterator<Item = (Variable, f64)>) {
        self.minimise(terms);
        self.maximises = true;
    }

    /// The constraints, in the order of adding.
    pub fn constraints(&self) -> impl ExactSizeIterator<Item = Constraint> + use<> {
        (0..self.rows.len()).map(Constraint)
    }

    /// The PSD blocks, in the order of adding.
    pub fn psd_blocks(&self) -> impl ExactSizeIterator<Item = PsdBlock> {
        self.block_sizes.iter().enumerate().map(|(index, &size)| PsdBlock { index, size })
    }

    /// The free and non-negative scalars, in the order of adding.
    pub fn scalars(&self) -> impl ExactSizeIterator<Item = Variable> + use<> {
        (0..self.is_free.len()).map(|index| Variable(Unknown::Scalar(index)))
    }

    /// Solves the problem. Only bad input is an `Err`: look at [`Solution::status`].
    pub fn solve(&self, settings: &Settings) -> Result<Solution, Error> {
        settings.validate()?;
        self.validate()?;
        super::solve::solve(self, settings)
    }

    /// 1 or −1: the factor that turns the objective into one to minimise.
    pub(super) fn sense(&self) -> f64 {
        if self.maximises { -1.0 } else { 1.0 }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let constraints = self.rows.iter().zip(&self.right_sides).enumerate();
        constraints
            .map(|(index, (terms, &right_side))| (Place::Constraint(index), terms, right_side))
            .chain([(Place::Objective, &self.objective, 0.0)])
            .try_for_each(|(place, terms, right_side)| {
                if let Some(&(variable, _)) = terms.iter().find(|term| !self.has(term.0)) {
                    return Err(Error::UnknownVariable { place, variable });
                }
                let mut numbers = terms.iter().map(|term| term.1).chain([right_side]);
                match numbers.find(|value| !value.is_finite()) {
                    Some(value) => Err(Error::NotFinite { place, value }),
                    None => Ok(()),
                }
            })
    }

    fn has(&self, variable: Variable) -> bool {
        match variable.0 {
            Unknown::Scalar(index) => index < self.is_free.len(),
            Unknown::Entry { block, row, .. } => {
                self.block_sizes.get(block).is_some_and(|&size| row < size)
            }
        }
    }
}
