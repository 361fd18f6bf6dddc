//! Takes the few unknowns that many rows share out of nearly all of them.
//!
//! Rows that read one scalar or block are dense among themselves in the Schur complement, and
//! eliminating it with one row would only pass that on to the row's other blocks. So the rows play a
//! tournament. In each small group, the pivots win, and go on unchanged to a group of winners. The
//! others lose the shared unknowns, and read the winners' blocks instead. That makes a tree.

use std::cmp::Reverse;

use super::gauss;
use crate::sdp::Error;
use crate::sdp::budget::Budget;
use crate::sdp::model::{Model, Point};
use crate::sdp::vector::{Sparse, sparse_dot};

/// The fewest rows in a group.
const GROUP: usize = 16;

pub(super) struct Thinning(Vec<Round>);

/// The elimination within one group.
struct Round {
    rows: Vec<usize>,
    /// Each winner's place among the rows, and its multiples that were subtracted from the others.
    winners: Vec<(usize, Sparse)>,
}

impl Thinning {
    pub fn run(model: &mut Model, budget: &Budget) -> Result<Self, Error> {
        let cliques = model.cliques();
        let is_shared = shared_cones(model, &cliques);
        if !is_shared.contains(&true) {
            return Ok(Self(Vec::new()));
        }
        // Rows of one block are tied already, so they play each other first.
        let cones = |row: usize| model.rows[row].iter().map(|entry| model.layout.cone_of(entry.0));
        let mut rows = Vec::from_iter(0..model.rows.len());
        rows.retain(|&row| cones(row).any(|cone| is_shared[cone]));
        rows.sort_by_cached_key(|&row| {
            cones(row).filter(|&cone| !is_shared[cone]).max_by_key(|&cone| cliques[cone].len())
        });
        let coefficients = model.coefficients();
        let mut tournament =
            Tournament { model, is_shared, budget, coefficients, rounds: Vec::new() };
        tournament.winners(&rows)?;
        Ok(Self(tournament.rounds))
    }

    pub fn restore(&self, point: &mut Point) {
        for Round { rows, winners } in self.0.iter().rev() {
            let mut y: Vec<f64> = rows.iter().map(|&row| point.y[row]).collect();
            for (place, multiples) in winners.iter().rev() {
                y[*place] = -sparse_dot(multiples, &y);
                point.y[rows[*place]] += y[*place];
            }
        }
    }
}

/// Chooses as many of the most read cones as pays: they must have far more rows than unknowns, and
/// tie far more rows than any cone that stays.
fn shared_cones(model: &Model, cliques: &[Vec<usize>]) -> Vec<bool> {
    let unknowns = |cone: usize| {
        let block = cone.checked_sub(model.layout.scalars).map(|block| model.layout.blocks[block]);
        block.map_or(1, |block| block.size * (block.size + 1) / 2)
    };
    let readers = |&cone: &usize| cliques[cone].len();
    let (mut candidates, others): (Vec<_>, Vec<_>) =
        (0..cliques.len()).partition(|cone| readers(cone) > (2 * GROUP).max(4 * unknowns(*cone)));
    candidates.sort_by_key(|cone| Reverse(readers(cone)));
    let largest_other = others.iter().map(readers).max().unwrap_or(0);

    let (mut is_tied, mut tied, mut shared, mut chosen) = (vec![false; model.rows.len()], 0, 0, 0);
    for (index, &cone) in candidates.iter().enumerate() {
        tied += cliques[cone]
            .iter()
            .filter(|&&row| !std::mem::replace(&mut is_tied[row], true))
            .count();
        shared += unknowns(cone);
        let largest_left = candidates.get(index + 1).map_or(0, readers).max(largest_other);
        if tied >= 8 * shared && tied >= 4 * largest_left {
            chosen = index + 1;
        }
    }
    let mut is_shared = vec![false; cliques.len()];
    candidates[..chosen].iter().for_each(|&cone| is_shared[cone] = true);
    is_shared
}

struct Tournament<'a> {
    model: &'a mut Model,
    is_shared: Vec<bool>,
    budget: &'a Budget,
    coefficients: usize,
    rounds: Vec<Round>,
}

impl Tournament<'_> {
    /// Those of the rows that still have shared unknowns after they have played.
    fn winners(&mut self, rows: &[usize]) -> Result<Vec<usize>, Error> {
        if rows.len() < GROUP {
            return Ok(rows.to_vec());
        }
        let (left, right) = rows.split_at(rows.len() / 2);
        let rows = [self.winners(left)?, self.winners(right)?].concat();
        let indices = rows.iter().flat_map(|&row| &self.model.rows[row]).map(|entry| entry.0);
        let mut unknowns: Vec<usize> =
            indices.filter(|&index| self.is_shared[self.model.layout.cone_of(index)]).collect();
        unknowns.sort_unstable();
        unknowns.dedup();
        // At least half of a group must lose.
        if rows.len() < GROUP.max(2 * unknowns.len()) {
            Ok(rows)
        } else {
            self.play(rows, &unknowns)
        }
    }

    fn play(&mut self, rows: Vec<usize>, unknowns: &[usize]) -> Result<Vec<usize>, Error> {
        let model = &mut *self.model;
        let (mut copies, mut right_sides): (Vec<_>, Vec<_>) =
            rows.iter().map(|&row| (model.rows[row].clone(), model.right_sides[row])).unzip();
        // Growth would compound from round to round, so only the best pivots will do.
        let pivots = gauss::eliminate(&mut copies, &mut right_sides, unknowns, 1.0, self.budget)?;
        let mut has_won = vec![false; rows.len()];
        pivots.iter().for_each(|pivot| has_won[pivot.row] = true);
        let mut next = Vec::new();
        for (place, (&row, copy)) in rows.iter().zip(copies).enumerate() {
            if has_won[place] {
                next.push(row);
            } else {
                self.coefficients = self.coefficients + copy.len() - model.rows[row].len();
                (model.rows[row], model.right_sides[row]) = (copy, right_sides[place]);
            }
        }
        self.budget.admit(self.coefficients)?;
        let winners = pivots.into_iter().map(|pivot| (pivot.row, pivot.multiples)).collect();
        self.rounds.push(Round { rows, winners });
        Ok(next)
    }
}
