//! Marching squares.

use std::collections::BTreeMap;

use ndarray::Array2;

/// The curves on which a grid of values is 0, in units of cells.
#[doc(hidden)]
pub fn contours(values: &Array2<f64>) -> Vec<Vec<[f64; 2]>> {
    type Edge = [[usize; 2]; 2];
    let mut links: BTreeMap<Edge, Vec<Edge>> = BTreeMap::new();
    let [rows, columns] = [values.nrows(), values.ncols()].map(|points| points.saturating_sub(1));
    for (i, j) in (0..rows).flat_map(|i| (0..columns).map(move |j| (i, j))) {
        let [a, b, c, d] = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]];
        let is_crossed = |&[from, to]: &Edge| {
            (values[from] > 0.0) != (values[to] > 0.0) && (values[from] - values[to]).is_finite()
        };
        let crossed: Vec<_> =
            [[a, b], [b, c], [d, c], [a, d]].into_iter().filter(is_crossed).collect();
        for pair in crossed.chunks_exact(2) {
            links.entry(pair[0]).or_default().push(pair[1]);
            links.entry(pair[1]).or_default().push(pair[0]);
        }
    }
    let crossing = |[from, to]: Edge| {
        let share = values[from] / (values[from] - values[to]);
        [0, 1].map(|axis| from[axis] as f64 + share * (to[axis] - from[axis]) as f64)
    };
    let mut lines = Vec::new();
    // Open curves are walked from an end; what is left then is closed.
    let mut starts: Vec<_> = links.iter().map(|(&edge, next)| (next.len(), edge)).collect();
    starts.sort_unstable();
    for (_, first) in starts {
        if !links.contains_key(&first) {
            continue;
        }
        let (mut line, mut here, mut previous) = (vec![crossing(first)], first, first);
        while let Some(next) =
            links.remove(&here).and_then(|next| next.into_iter().find(|&edge| edge != previous))
        {
            line.push(crossing(next));
            (previous, here) = (here, next);
        }
        lines.push(line);
    }
    lines
}
