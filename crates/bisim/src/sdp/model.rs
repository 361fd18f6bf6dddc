//! The problem in the solver's form: minimise c·x subject to A·x = b, with x in the cones.

use super::layout::{Addresses, Layout};
use super::vector::{Sparse, add_scaled, consolidate, scale, sparse_dot};
use super::{Problem, Variable};

/// Rows and cost hold coefficients of the lower triangle, so an off-diagonal one is twice the
/// entry of the symmetric matrix that it stands for.
#[derive(Debug, Clone)]
pub(super) struct Model {
    pub layout: Layout,
    /// For each scalar, whether it is free rather than non-negative.
    pub is_free: Vec<bool>,
    pub rows: Vec<Sparse>,
    pub right_sides: Vec<f64>,
    pub cost: Sparse,
}

/// Primal values, multipliers and dual slacks; or a direction in them.
#[derive(Debug, Clone)]
pub(super) struct Point {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub z: Vec<f64>,
}

/// What a [`Point`] is offered as.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Optimum,
    /// b·y > 0 and Aᵀy + z = 0.
    PrimalInfeasible,
    /// c·x < 0 and A·x = 0.
    DualInfeasible,
}

impl Claim {
    /// The same claim about the dual problem.
    pub fn dual(self) -> Self {
        match self {
            Self::Optimum => Self::Optimum,
            Self::PrimalInfeasible => Self::DualInfeasible,
            Self::DualInfeasible => Self::PrimalInfeasible,
        }
    }

    /// The weight of b and c in the equations that the point meets: a ray ignores them.
    pub fn weight_of_constants(self) -> f64 {
        if self == Self::Optimum { 1.0 } else { 0.0 }
    }
}

impl Point {
    pub fn zeros(model: &Model) -> Self {
        Self { x: model.layout.zeros(), y: vec![0.0; model.rows.len()], z: model.layout.zeros() }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.x.copy_from_slice(&other.x);
        self.y.copy_from_slice(&other.y);
        self.z.copy_from_slice(&other.z);
    }

    pub fn scale(&mut self, primal: f64, dual: f64) {
        scale(&mut self.x, primal);
        scale(&mut self.y, dual);
        scale(&mut self.z, dual);
    }

    pub fn advance(&mut self, length: f64, direction: &Self) {
        add_scaled(&mut self.x, length, &direction.x);
        add_scaled(&mut self.y, length, &direction.y);
        add_scaled(&mut self.z, length, &direction.z);
    }
}

impl Model {
    /// Translates a problem that has been validated.
    pub fn new(problem: &Problem) -> (Self, Addresses) {
        let (addresses, layout) = Addresses::assign(problem);
        let flatten = |terms: &[(Variable, f64)], sign: f64| {
            let flat = terms.iter().filter_map(|term| Some((addresses.of(term.0)?, sign * term.1)));
            consolidate(flat.collect())
        };
        let mut is_free = problem.is_free.clone();
        is_free.resize(layout.scalars, false);
        let model = Self {
            layout,
            is_free,
            rows: problem.rows.iter().map(|terms| flatten(terms, 1.0)).collect(),
            right_sides: problem.right_sides.clone(),
            cost: flatten(&problem.objective, problem.sense()),
        };
        (model, addresses)
    }

    /// The model with only these rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            layout: self.layout.clone(),
            is_free: self.is_free.clone(),
            rows: rows.iter().map(|&row| self.rows[row].clone()).collect(),
            right_sides: rows.iter().map(|&row| self.right_sides[row]).collect(),
            cost: self.cost.clone(),
        }
    }

    /// For each scalar, its rows and its coefficients in them.
    pub fn scalar_columns(&self) -> Vec<Sparse> {
        let mut columns = vec![Sparse::new(); self.layout.scalars];
        for (row, entries) in self.rows.iter().enumerate() {
            for &(index, value) in entries.iter().take_while(|e| e.0 < self.layout.scalars) {
                columns[index].push((row, value));
            }
        }
        columns
    }

    /// The rows that read each [cone](Layout::cone_of).
    pub fn cliques(&self) -> Vec<Vec<usize>> {
        let mut cliques = vec![Vec::new(); self.layout.scalars + self.layout.blocks.len()];
        for (row, entries) in self.rows.iter().enumerate() {
            for &(index, _) in entries {
                let clique = &mut cliques[self.layout.cone_of(index)];
                clique.extend((clique.last() != Some(&row)).then_some(row));
            }
        }
        cliques
    }

    /// How many rows read each flat index.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.layout.len];
        self.rows.iter().flatten().for_each(|entry| uses[entry.0] += 1);
        uses
    }

    /// Whether a flat index is that of a free scalar.
    pub fn is_free_at(&self, index: usize) -> bool {
        self.is_free.get(index) == Some(&true)
    }

    /// How many coefficients the rows have.
    pub fn coefficients(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }

    /// A·x for a symmetric x.
    pub fn apply(&self, x: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|row| sparse_dot(row, x)).collect()
    }

    /// weight·b − A·x.
    pub fn primal_residual(&self, weight: f64, x: &[f64]) -> Vec<f64> {
        let rows = self.rows.iter().zip(&self.right_sides);
        rows.map(|(row, right_side)| weight * right_side - sparse_dot(row, x)).collect()
    }

    /// Writes weight·c − Aᵀy, as symmetric matrices.
    pub fn slack(&self, weight: f64, y: &[f64], slack: &mut [f64]) {
        slack.fill(0.0);
        let rows = self.rows.iter().zip(y.iter().map(|multiplier| -multiplier));
        for (row, factor) in rows.chain([(&self.cost, weight)]).filter(|pair| pair.1 != 0.0) {
            for &(index, value) in row {
                slack[index] += factor * value;
            }
        }
        self.layout.symmetrise(slack);
    }

    /// Writes weight·c − Aᵀy − z.
    pub fn dual_residual(&self, weight: f64, point: &Point, residual: &mut [f64]) {
        self.slack(weight, &point.y, residual);
        add_scaled(residual, -1.0, &point.z);
    }
}
