//! Scalars that need no cone: halves of a split free variable, and those that no row uses.

use std::collections::HashMap;

use super::NEGLIGIBLE;
use crate::sdp::layout::Layout;
use crate::sdp::model::{Model, Point};
use crate::sdp::vector::{sparse_get, sparse_max_abs};

/// Non-negative scalars that occur only as a difference. Left split, both grow without bound.
pub(super) struct SplitPairs(Vec<(usize, usize)>);

impl SplitPairs {
    /// Frees the first of each pair, and takes the second out of the rows and the cost.
    pub fn merge(model: &mut Model) -> Self {
        let mut unmatched: HashMap<Vec<(usize, u64)>, Vec<usize>> = HashMap::new();
        let mut pairs = Vec::new();
        let mut is_dropped = vec![false; model.layout.scalars];
        for (scalar, mut column) in model.scalar_columns().into_iter().enumerate() {
            if model.is_free[scalar] || column.is_empty() {
                continue;
            }
            column.extend(sparse_get(&model.cost, scalar).map(|cost| (usize::MAX, cost)));
            let key = |sign: f64| -> Vec<_> {
                column.iter().map(|&(row, value)| (row, (sign * value).to_bits())).collect()
            };
            match unmatched.get_mut(&key(-1.0)).and_then(Vec::pop) {
                Some(partner) => {
                    pairs.push((partner, scalar));
                    model.is_free[partner] = true;
                    is_dropped[scalar] = true;
                }
                None => unmatched.entry(key(1.0)).or_default().push(scalar),
            }
        }
        for row in model.rows.iter_mut().chain([&mut model.cost]) {
            row.retain(|entry| is_dropped.get(entry.0) != Some(&true));
        }
        Self(pairs)
    }

    pub fn restore(&self, point: &mut Point) {
        for &(plus, minus) in &self.0 {
            let difference = point.x[plus];
            point.x[plus] = difference.max(0.0);
            point.x[minus] = (-difference).max(0.0);
        }
    }
}

/// The cost of each scalar that no row uses.
fn unused_costs(model: &Model) -> Vec<Option<f64>> {
    let columns = model.scalar_columns().into_iter().enumerate();
    let cost = |scalar| sparse_get(&model.cost, scalar).unwrap_or(0.0);
    columns.map(|(scalar, column)| column.is_empty().then(|| cost(scalar))).collect()
}

/// A direction in which scalars that no row uses lower the cost.
pub(super) fn unbounded_ray(model: &Model) -> Option<Point> {
    let least = NEGLIGIBLE * sparse_max_abs(&model.cost);
    let mut ray = None;
    for (scalar, cost) in unused_costs(model).into_iter().enumerate() {
        let Some(cost) = cost else { continue };
        if cost < -least || (cost > least && model.is_free[scalar]) {
            ray.get_or_insert_with(|| Point::zeros(model)).x[scalar] = -cost;
        }
    }
    ray
}

/// The removal of the scalars that no row uses, which are left at zero.
pub(super) struct Compaction {
    /// The dual slack of each scalar that was removed.
    removed: Vec<Option<f64>>,
}

impl Compaction {
    pub fn run(model: &mut Model) -> Self {
        let mut removed = unused_costs(model);
        let mut renamed = Vec::with_capacity(removed.len());
        let mut kept = 0;
        for (slack, &is_free) in removed.iter_mut().zip(&model.is_free) {
            renamed.push(slack.is_none().then_some(kept));
            kept += usize::from(slack.is_none());
            *slack = slack.map(|cost| if is_free { 0.0 } else { cost.max(0.0) });
        }
        let shift = removed.len() - kept;
        for row in model.rows.iter_mut().chain([&mut model.cost]) {
            row.retain_mut(|(index, _)| {
                let new = renamed.get(*index).copied().unwrap_or_else(|| Some(*index - shift));
                new.map(|new| *index = new).is_some()
            });
        }
        model.layout = Layout::new(kept, model.layout.blocks.iter().map(|block| block.size));
        let remains = model.is_free.iter().zip(&removed).filter(|pair| pair.1.is_none());
        model.is_free = remains.map(|pair| *pair.0).collect();
        Self { removed }
    }

    pub fn restore(&self, weight_of_cost: f64, point: &mut Point) {
        for (flat, weight) in [(&mut point.x, 0.0), (&mut point.z, weight_of_cost)] {
            let mut kept = std::mem::take(flat).into_iter();
            let slacks = self.removed.iter();
            flat.extend(
                slacks.filter_map(|slack| slack.map(|s| weight * s).or_else(|| kept.next())),
            );
            flat.extend(kept);
        }
    }
}
