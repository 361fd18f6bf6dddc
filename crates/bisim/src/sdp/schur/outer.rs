//! Writes a sparse symmetric matrix as a short sum of outer products u·vᵀ.

use std::ops::Range;

use crate::sdp::layout::Entry;
use crate::sdp::vector::Sparse;

/// The ranges of u and of v in a shared store of sparse vectors.
pub(super) type Product = [Range<usize>; 2];

pub(super) struct Decomposer {
    pub store: Sparse,
    /// The entries in each row of the matrix at hand; zero between matrices.
    degrees: Vec<usize>,
}

impl Decomposer {
    pub fn new(size: usize) -> Self {
        Self { store: Sparse::new(), degrees: vec![0; size] }
    }

    /// The entries are in order of column, then row.
    pub fn decompose(&mut self, entries: &[Entry]) -> Vec<Product> {
        let mut support = 0;
        for (row, _, _) in mirrored(entries) {
            support += usize::from(self.degrees[row] == 0);
            self.degrees[row] += 1;
        }
        let products =
            self.as_rank_one(entries, support).unwrap_or_else(|| self.by_rows(entries, support));
        mirrored(entries).for_each(|(row, _, _)| self.degrees[row] = 0);
        products
    }

    /// One product, if the matrix is a multiple of its first column times its transpose.
    fn as_rank_one(&mut self, entries: &[Entry], support: usize) -> Option<Vec<Product>> {
        if entries.len() != support * (support + 1) / 2 {
            return None;
        }
        let first = &entries[..support];
        let corner = first.first()?.2;
        let expected =
            (0..support).flat_map(|q| first[q..].iter().map(move |p| p.2 * (first[q].2 / corner)));
        let is_close = |(entry, product): (&Entry, f64)| {
            (entry.2 - product).abs() <= 4.0 * f64::EPSILON * entry.2.abs()
        };
        entries.iter().zip(expected).all(is_close).then(|| {
            vec![[1.0, corner].map(|divisor| self.keep(first.iter().map(|e| (e.0, e.2 / divisor))))]
        })
    }

    /// Σ eᵣ·(row r)ᵀ over all rows; or, when a few rows and their columns cover every entry (as in
    /// a Lyapunov inequality), Σ eᵣ·wᵣᵀ + wᵣ·eᵣᵀ over those few.
    fn by_rows(&mut self, entries: &[Entry], support: usize) -> Vec<Product> {
        let to_busier_row = |&(p, q, value): &Entry| match self.degrees[p] > self.degrees[q] {
            _ if p == q => (p, q, 0.5 * value),
            true => (p, q, value),
            false => (q, p, value),
        };
        let mut owned: Vec<Entry> = entries.iter().map(to_busier_row).collect();
        owned.sort_by_key(|entry| entry.0);
        let has_small_cover = 2 * owned.chunk_by(|a, b| a.0 == b.0).count() < support;
        if !has_small_cover {
            owned = mirrored(entries).collect();
            owned.sort_by_key(|entry| entry.0);
        }
        let mut products = Vec::new();
        for row in owned.chunk_by(|a, b| a.0 == b.0) {
            let unit = self.keep([(row[0].0, 1.0)]);
            let vector = self.keep(row.iter().map(|entry| (entry.1, entry.2)));
            if has_small_cover {
                products.push([vector.clone(), unit.clone()]);
            }
            products.push([unit, vector]);
        }
        products
    }

    fn keep(&mut self, vector: impl IntoIterator<Item = (usize, f64)>) -> Range<usize> {
        let start = self.store.len();
        self.store.extend(vector);
        start..self.store.len()
    }
}

/// The entries of both triangles.
fn mirrored(entries: &[Entry]) -> impl Iterator<Item = Entry> {
    entries.iter().flat_map(|&(p, q, value)| {
        [(p, q, value), (q, p, value)].into_iter().take(1 + usize::from(p != q))
    })
}
