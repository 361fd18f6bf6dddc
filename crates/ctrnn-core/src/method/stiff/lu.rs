//! Gaussian elimination with scaled partial pivoting, for small systems.

pub(super) struct Lu {
    /// The Jacobian, row after row, and then the factors.
    pub matrix: Vec<f64>,
    /// What each row was multiplied by, and which row each was swapped with.
    scales: Vec<f64>,
    swaps: Vec<usize>,
    /// The maximum norm of shift·J.
    pub shifted_norm: f64,
}

impl Lu {
    pub fn new(size: usize) -> Self {
        let (matrix, scales) = (vec![0.0; size * size], vec![1.0; size]);
        Self { matrix, scales, swaps: vec![0; size], shifted_norm: 0.0 }
    }

    /// Factors I − shift·J.
    pub fn factor(&mut self, shift: f64) {
        let size = self.swaps.len();
        self.shifted_norm = 0.0;
        for (index, row) in self.matrix.chunks_exact_mut(size.max(1)).enumerate() {
            let row_sum = shift * row.iter().map(|entry| entry.abs()).sum::<f64>();
            self.shifted_norm = self.shifted_norm.max(row_sum);
            // Rows of fast neurons are millions of times the others, and would win every pivot.
            let scale = (1.0 + row_sum).recip();
            row.iter_mut().for_each(|entry| *entry *= -shift * scale);
            row[index] += scale;
            self.scales[index] = scale;
        }
        for column in 0..size {
            let magnitude = |row: usize| self.matrix[row * size + column].abs();
            let best = (column + 1..size).fold(column, |best, row| {
                if magnitude(row) > magnitude(best) { row } else { best }
            });
            self.swaps[column] = best;
            let (pivot_row, below) = self.matrix[column * size..].split_at_mut(size);
            if best > column {
                pivot_row.swap_with_slice(&mut below[(best - column - 1) * size..][..size]);
            }
            pivot_row[column] = pivot_row[column].recip();
            for row in below.chunks_exact_mut(size) {
                row[column] *= pivot_row[column];
                let multiple = row[column];
                if multiple != 0.0 {
                    subtract(&mut row[column + 1..], multiple, &pivot_row[column + 1..]);
                }
            }
        }
    }

    pub fn solve(&self, vector: &mut [f64]) {
        let size = vector.len();
        vector.iter_mut().zip(&self.scales).for_each(|(value, scale)| *value *= scale);
        self.swaps.iter().enumerate().for_each(|(row, &other)| vector.swap(row, other));
        let rows = || self.matrix.chunks_exact(size.max(1)).enumerate();
        for (index, row) in rows() {
            vector[index] -= dot(&row[..index], &vector[..index]);
        }
        for (index, row) in rows().rev() {
            vector[index] =
                (vector[index] - dot(&row[index + 1..], &vector[index + 1..])) * row[index];
        }
    }
}

pub(super) fn subtract(from: &mut [f64], multiple: f64, terms: &[f64]) {
    from.iter_mut().zip(terms).for_each(|(value, term)| *value -= multiple * term);
}

/// In four sums, so that it vectorises.
pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let add = |sums: [f64; 4], (left, right): (&[f64; 4], &[f64; 4])| {
        std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane])
    };
    let [a, b, c, d] = left.iter().zip(right).fold([0.0; 4], add);
    left_rest
        .iter()
        .zip(right_rest)
        .fold((a + c) + (b + d), |sum, (left, right)| sum + left * right)
}
