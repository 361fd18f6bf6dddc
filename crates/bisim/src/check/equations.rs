//! An exact solution of linear equations, near an approximate one.

use std::collections::BTreeMap;

use crate::poly::Times;
use crate::sos::Affine;
use ctrnn_core::interval::Interval;

const UNSOLVED: usize = usize::MAX;

/// Intervals that contain a point at which every equation is exactly 0, if one can be shown.
///
/// Gaussian elimination solves each equation for one unknown. The others keep their values, and so
/// do those that are 0, since an inequality may rely on that.
pub(crate) fn enclose_solution(equations: &[Affine], near: &[Interval]) -> Option<Vec<Interval>> {
    // Each unknown that was solved for, as a function of later ones.
    let mut solved: Vec<(usize, Affine)> = Vec::new();
    let mut ranks = vec![UNSOLVED; near.len()];
    for equation in equations {
        let mut row = equation.merged();
        row.terms.retain(|term| near[term.0] != Interval::ZERO);
        let mut row = eliminate(row, &solved, &ranks);
        if row.terms.is_empty() && row.constant == Interval::ZERO {
            continue;
        }
        let size = |&place: &usize| row.terms[place].1.magnitude();
        let place = (0..row.terms.len()).max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let (unknown, pivot) = row.terms.remove(place);
        if pivot.contains(Interval::ZERO) {
            return None;
        }
        ranks[unknown] = solved.len();
        solved.push((unknown, -row.over(pivot)));
    }
    let mut values = near.to_vec();
    for (unknown, value) in solved.iter().rev() {
        values[*unknown] = value.enclosure(&values);
    }
    Some(values)
}

/// The row in unsolved unknowns alone, each once. `ranks` has each unknown's place in `solved`.
fn eliminate(row: Affine, solved: &[(usize, Affine)], ranks: &[usize]) -> Affine {
    let keyed = |(unknown, factor): (usize, Interval)| ((ranks[unknown], unknown), factor);
    let mut terms: BTreeMap<_, _> = row.terms.into_iter().map(keyed).collect();
    let mut constant = row.constant;
    // The earliest first, since a substitution brings in only later ones.
    while let Some(first) = terms.first_entry().filter(|first| first.key().0 != UNSOLVED) {
        let ((rank, _), factor) = first.remove_entry();
        let value = solved[rank].1.times(&factor);
        constant += value.constant;
        for (key, factor) in value.terms.into_iter().map(keyed) {
            *terms.entry(key).or_insert(Interval::ZERO) += factor;
        }
    }
    let terms = terms.into_iter().map(|((_, unknown), factor)| (unknown, factor));
    Affine { constant, terms: terms.filter(|term| term.1 != Interval::ZERO).collect() }
}
