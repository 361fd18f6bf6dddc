//! A symmetric set about the origin: a zonotope plus two ellipsoids. Vectors are rows.

use crate::check::matrix::{Matrix, TINY, norm_up, rounding, up};

/// The sums of one point from each part.
#[derive(Clone, Debug)]
pub(crate) struct Spread {
    /// Each row, times any factor in [−1, 1].
    pub generators: Matrix,
    /// Each symmetric Q stands for the points x with (ℓ·x)² ≤ ℓQℓᵀ for all ℓ. The second is for
    /// what moves only the differences, which can be many orders smaller than the states.
    pub ellipsoids: [Matrix; 2],
}

impl Spread {
    pub fn new(generators: Matrix) -> Self {
        let nothing = Matrix::zeros(generators.width(), generators.width());
        Self { generators, ellipsoids: [nothing.clone(), nothing] }
    }

    /// At least the size of each coordinate.
    pub fn radii(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.generators.width()];
        for row in self.generators.rows() {
            sums.iter_mut().zip(row).for_each(|(sum, x)| *sum += x.abs());
        }
        for ellipsoid in &self.ellipsoids {
            sums.iter_mut().zip(ellipsoid.diagonal()).for_each(|(sum, x)| *sum += x.sqrt());
        }
        sums.into_iter().map(|sum| up(sum, self.generators.height())).collect()
    }

    /// At least the size of coordinate i minus coordinate j.
    pub fn radius_between(&self, i: usize, j: usize) -> f64 {
        let of_ellipsoid = |q: &Matrix| {
            let sides = q[i][i] + q[j][j];
            (sides - 2.0 * q[i][j] + rounding(0) * sides).sqrt()
        };
        let parts = self.generators.rows().map(|row| (row[i] - row[j]).abs());
        up(parts.chain(self.ellipsoids.iter().map(of_ellipsoid)).sum(), self.generators.height())
    }

    /// Holds each point times `map`, but for an error of `rounding(n)`·radii·|map|.
    pub fn mapped(&self, map: &Matrix) -> Self {
        let sizes = map.abs();
        let ellipsoids = self.ellipsoids.each_ref().map(|ellipsoid| {
            let radii: Vec<_> = ellipsoid.diagonal().map(f64::sqrt).collect();
            let image = map.transpose_times(&ellipsoid.times(map));
            padded(image, &sizes.combine_up(&radii), 2 * radii.len())
        });
        Self { generators: self.generators.times(map), ellipsoids }
    }

    /// Adds these generators to the ellipsoids, by whether they move the first `states` coordinates.
    pub fn absorb<'a>(&mut self, generators: impl Iterator<Item = &'a [f64]>, states: usize) {
        let groups: (Vec<_>, _) =
            generators.partition(|row| row[..states].iter().any(|&x| x != 0.0));
        for (ellipsoid, rows) in self.ellipsoids.iter_mut().zip([groups.0, groups.1]) {
            if !rows.is_empty() {
                *ellipsoid = enclose(&[ellipsoid], rows);
            }
        }
    }

    /// Absorbs all generators but the first `pinned` and the `kept` longest others.
    pub fn reduce(&mut self, pinned: usize, kept: usize, states: usize) {
        let scales: Vec<_> = self.radii().into_iter().map(f64::recip).collect();
        let length = |row: &[f64]| row.iter().zip(&scales).map(|(x, s)| (x * s) * (x * s)).sum();
        let width = self.generators.width();
        let all = std::mem::replace(&mut self.generators, Matrix::zeros(0, width));
        let mut rows: Vec<(f64, _)> = all.rows().map(|row| (length(row), row)).collect();
        rows[pinned..].sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut rows = rows.into_iter().map(|(_, row)| row);
        rows.by_ref().take(pinned + kept).for_each(|row| self.generators.push(row.iter().copied()));
        self.absorb(rows, states);
    }

    /// One ellipsoid that holds it all.
    fn enclosure(&self) -> Matrix {
        enclose(&self.ellipsoids.each_ref(), self.generators.rows())
    }

    /// At least the Euclidean norm of every point.
    pub fn size(&self) -> f64 {
        let corner = norm_up(&self.radii());
        if self.generators.width() == 1 {
            return corner;
        }
        corner.min(up(self.enclosure().spectral_radius().sqrt(), 0))
    }
}

/// An ellipsoid around the sum of ellipsoids and generators. By Cauchy and Schwarz,
/// (Σ a)² ≤ (Σ λ)·(Σ a²/λ) for any positive λ; the parts' sizes give the least trace.
pub(crate) fn enclose<'a>(
    ellipsoids: &[&Matrix],
    generators: impl IntoIterator<Item = &'a [f64]>,
) -> Matrix {
    let mut rows = Matrix::zeros(0, ellipsoids[0].width());
    let mut total = 0.0;
    for row in generators {
        let size = norm_up(row);
        let scale = size.sqrt().recip();
        rows.push(row.iter().map(|x| x * scale));
        total += size;
    }
    let mut sum = rows.transpose_times(&rows);
    for ellipsoid in ellipsoids {
        let size = ellipsoid.diagonal().sum::<f64>().sqrt() + TINY;
        sum.add_scaled(size.recip(), ellipsoid);
        total += size;
    }
    let terms = rows.height() + 8;
    definite(sum.scaled(up(total, terms)), terms)
}

/// Pads a computed sum of so many positive semidefinite terms.
pub(crate) fn definite(sum: Matrix, terms: usize) -> Matrix {
    let radii: Vec<_> = sum.diagonal().map(f64::sqrt).collect();
    padded(sum, &radii, terms)
}

/// Covers the rounding of a matrix whose entry (i, j) is a sum of so many terms, with sizes that add
/// up to at most vᵢ·vⱼ. Errors of γ·vᵢ·vⱼ change ℓQℓᵀ by at most γ·n·Σ ℓᵢ²·vᵢ².
fn padded(matrix: Matrix, v: &[f64], terms: usize) -> Matrix {
    let share = rounding(terms) * v.len() as f64;
    matrix.symmetrised().plus_diagonal(v.iter().map(|v| share * v * v + TINY * TINY))
}
