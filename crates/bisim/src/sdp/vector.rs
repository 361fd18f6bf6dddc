//! Arithmetic on dense and sparse vectors.

use faer::ColRef;

/// Pairs of an index and a non-zero value, in order of index.
pub(super) type Sparse = Vec<(usize, f64)>;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    ColRef::from_slice(a).transpose() * ColRef::from_slice(b)
}

pub(super) fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// Infinite if an entry is NaN, so that no test of smallness passes.
pub(super) fn max_abs(a: &[f64]) -> f64 {
    a.iter()
        .fold(0.0, |most, value| if value.is_nan() { f64::INFINITY } else { value.abs().max(most) })
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut [f64], factor: f64, addend: &[f64]) {
    for (sum, addend) in sum.iter_mut().zip(addend) {
        *sum += factor * addend;
    }
}

pub(super) fn scale(a: &mut [f64], factor: f64) {
    a.iter_mut().for_each(|value| *value *= factor);
}

pub(super) fn sparse_dot(a: &[(usize, f64)], b: &[f64]) -> f64 {
    a.iter().map(|&(index, value)| value * b[index]).sum()
}

pub(super) fn sparse_max_abs(a: &[(usize, f64)]) -> f64 {
    a.iter().fold(0.0, |most, entry| entry.1.abs().max(most))
}

pub(super) fn sparse_get(a: &[(usize, f64)], index: usize) -> Option<f64> {
    a.binary_search_by_key(&index, |entry| entry.0).ok().map(|position| a[position].1)
}

/// Sorts the entries, adds up those with one index, and drops zeros.
pub(super) fn consolidate<K: Ord + Copy>(mut entries: Vec<(K, f64)>) -> Vec<(K, f64)> {
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by(|later, kept| {
        let is_repeat = later.0 == kept.0;
        if is_repeat {
            kept.1 += later.1;
        }
        is_repeat
    });
    entries.retain(|entry| entry.1 != 0.0);
    entries
}
