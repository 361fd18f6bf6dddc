//! Sparse Gaussian elimination of chosen unknowns.

use std::mem::take;

use super::row::{Row, difference};
use crate::sdp::Error;
use crate::sdp::budget::Budget;
use crate::sdp::vector::{Sparse, sparse_max_abs};

/// A row or column that has shrunk this much was a combination of those already eliminated.
const DEPENDENT: f64 = 1e-12;

/// An equation that was solved for an unknown.
pub(super) struct Pivot {
    pub unknown: usize,
    pub coefficient: f64,
    pub row: usize,
    pub entries: Sparse,
    pub right_side: f64,
    /// The multiple of this row that was subtracted from each other row.
    pub multiples: Sparse,
}

/// Leaves the `unknowns`, given in order, in no row, and the pivot rows empty; or as many as there
/// is time for. A pivot may be `threshold` times the best on offer, if its row is sparser.
pub(super) fn eliminate(
    rows: &mut [Sparse],
    right_sides: &mut [f64],
    unknowns: &[usize],
    threshold: f64,
    budget: &Budget,
) -> Result<Vec<Pivot>, Error> {
    let Some(&last) = unknowns.last() else { return Ok(Vec::new()) };
    let place_of = |index| if index > last { None } else { unknowns.binary_search(&index).ok() };
    // For each unknown, the rows that have had it, and its largest coefficient at the start.
    let (mut readers, mut sizes) = (vec![Vec::new(); unknowns.len()], vec![0.0; unknowns.len()]);
    for (i, row) in rows.iter().enumerate() {
        for (place, value) in row.iter().filter_map(|entry| Some((place_of(entry.0)?, entry.1))) {
            readers[place].push(i);
            sizes[place] = value.abs().max(sizes[place]);
        }
    }
    let mut order = Vec::from_iter(0..unknowns.len());
    order.sort_by_key(|&place| readers[place].len());
    let row_sizes: Vec<f64> = rows.iter().map(|row| sparse_max_abs(row)).collect();
    let mut held: usize = rows.iter().map(Vec::len).sum();
    let mut working: Vec<Row> = rows.iter_mut().map(|row| Row::List(take(row))).collect();

    let mut pivots = Vec::new();
    for place in order.into_iter().take_while(|_| !budget.is_out_of_time()) {
        let (unknown, mut suspects) = (unknowns[place], take(&mut readers[place]));
        suspects.sort_unstable();
        suspects.dedup();
        let column: Sparse =
            suspects.into_iter().filter_map(|i| Some((i, working[i].get(unknown)?))).collect();
        if sparse_max_abs(&column) <= DEPENDENT * sizes[place] {
            column
                .iter()
                .for_each(|&(i, value)| working[i].subtract(value, &[(unknown, 1.0)], drop));
            continue;
        }
        let strength = |&(row, value): &(usize, f64)| value.abs() / row_sizes[row];
        let best = column.iter().map(strength).fold(0.0, f64::max);
        let stable = column.iter().filter(|entry| strength(entry) >= threshold * best);
        let Some(&(row, coefficient)) = stable.min_by_key(|entry| working[entry.0].len()) else {
            continue;
        };
        let (entries, right_side) = (working[row].take(), take(&mut right_sides[row]));
        budget.admit(held + column.len() * entries.len())?;
        let others = column.into_iter().filter(|entry| entry.0 != row);
        let multiples: Sparse = others.map(|(other, value)| (other, value / coefficient)).collect();
        for &(other, multiple) in &multiples {
            let before = working[other].len();
            working[other].subtract(multiple, &entries, |index| {
                place_of(index).into_iter().for_each(|place| readers[place].push(other));
            });
            held = held + working[other].len() - before;
            right_sides[other] = difference(right_sides[other], multiple * right_side);
        }
        pivots.push(Pivot { unknown, coefficient, row, entries, right_side, multiples });
    }
    for ((row, worked), size) in rows.iter_mut().zip(working).zip(row_sizes) {
        *row = unless_noise(worked, size);
    }
    Ok(pivots)
}

/// Nothing, if a row that had this size has shrunk to rounding error. Left in place, that would be
/// scaled up into a constraint.
pub(super) fn unless_noise(mut row: Row, size: f64) -> Sparse {
    Some(row.take()).filter(|row| sparse_max_abs(row) > DEPENDENT * size).unwrap_or_default()
}
