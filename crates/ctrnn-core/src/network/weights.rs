//! A matrix of weights, dense or sparse.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2};

use crate::error::check_limit;
use crate::{Error, MAX_NEURONS, Place, Scalar};

/// A matrix of weights, whose row i holds those into neuron i. It comes from an ndarray matrix,
/// from rows, or from a list of entries. Equality ignores how it is stored.
///
/// ```
/// use ctrnn_core::{Weights, ndarray::array};
///
/// let sparse = Weights::sparse(2, 2, [(0, 1, 3.0)])?;
/// assert_eq!(sparse, Weights::from(array![[0.0, 3.0], [0.0, 0.0]]));
/// assert_eq!(sparse.get(0, 1), 3.0);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Weights<T = f64> {
    rows: usize,
    columns: usize,
    /// Row after row.
    pub(crate) values: Vec<T>,
    sparsity: Option<Sparsity>,
}

/// Compressed sparse rows.
#[derive(Clone, Debug)]
struct Sparsity {
    row_starts: Vec<usize>,
    columns: Vec<u32>,
}

impl<T: Scalar> Weights<T> {
    /// A matrix that is 0 apart from the `(row, column, weight)` entries, given in any order.
    pub fn sparse(
        rows: usize,
        columns: usize,
        entries: impl IntoIterator<Item = (usize, usize, T)>,
    ) -> Result<Self, Error> {
        check_limit("rows", rows as f64, MAX_NEURONS as u64)?;
        check_limit("columns", columns as f64, MAX_NEURONS as u64)?;
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|&(row, column, _)| (row, column));

        let mut row_starts = vec![0; rows + 1];
        let mut previous = None;
        for &(row, column, _) in &entries {
            if row >= rows || column >= columns {
                return Err(Error::SparseEntry { row, column, fault: "lies outside the matrix" });
            }
            if previous.replace((row, column)) == Some((row, column)) {
                return Err(Error::SparseEntry { row, column, fault: "is given twice" });
            }
            row_starts[row + 1] += 1;
        }
        for row in 0..rows {
            row_starts[row + 1] += row_starts[row];
        }
        let (indices, values) =
            entries.into_iter().map(|(_, column, value)| (column as u32, value)).unzip();
        Ok(Self {
            rows,
            columns,
            values,
            sparsity: Some(Sparsity { row_starts, columns: indices }),
        })
    }

    /// `values` holds `rows` × `columns` numbers, row after row.
    pub(crate) fn dense(rows: usize, columns: usize, values: Vec<T>) -> Self {
        Self { rows, columns, values, sparsity: None }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The weight from `column` into `row`; 0 outside the matrix.
    pub fn get(&self, row: usize, column: usize) -> T {
        self.position(row, column).map_or(T::zero(), |position| self.values[position])
    }

    /// The `(column, weight)` pairs of one row that are not zero, from left to right.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, T)> {
        self.stored(row).filter(|(_, weight)| !weight.is_zero())
    }

    /// The `(row, column, weight)` entries that are not zero, row after row.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
        self.stored_entries().filter(|(.., weight)| !weight.is_zero())
    }

    /// How many weights are not zero.
    pub fn connections(&self) -> usize {
        self.values.iter().filter(|weight| !weight.is_zero()).count()
    }

    /// Every weight, zeros included. It takes memory for them all, however sparse the matrix is.
    pub fn to_dense(&self) -> Array2<T> {
        let mut dense = Array2::zeros((self.rows, self.columns));
        for row in 0..self.rows {
            self.stored(row).for_each(|(column, weight)| dense[[row, column]] = weight);
        }
        dense
    }

    /// Like [`row`](Self::row), with the zeros that are stored: one may be −0.
    pub(crate) fn stored(&self, row: usize) -> impl Iterator<Item = (usize, T)> {
        let (values, indices) = self.stored_row(row);
        values
            .iter()
            .enumerate()
            .map(move |(at, &value)| (indices.map_or(at, |indices| indices[at] as usize), value))
    }

    /// Where among the values an entry is stored, if it is.
    pub(crate) fn position(&self, row: usize, column: usize) -> Option<usize> {
        match &self.sparsity {
            _ if row >= self.rows || column >= self.columns => None,
            None => Some(row * self.columns + column),
            Some(Sparsity { row_starts, columns }) => {
                let own = &columns[row_starts[row]..row_starts[row + 1]];
                Some(row_starts[row] + own.binary_search(&(column as u32)).ok()?)
            }
        }
    }

    /// Stores these entries, even if they are 0. Of two for one place, the later counts.
    pub(crate) fn replace(&mut self, entries: &[(usize, usize, T)]) -> Result<(), Error> {
        let mut new = BTreeMap::new();
        for &(row, column, weight) in entries {
            match self.position(row, column) {
                Some(position) => self.values[position] = weight,
                None => drop(new.insert((row, column), weight)),
            }
        }
        if !new.is_empty() {
            let new = new.into_iter().map(|((row, column), weight)| (row, column, weight));
            *self = Self::sparse(self.rows, self.columns, self.stored_entries().chain(new))?;
        }
        Ok(())
    }

    /// The matrix of just these columns, which rise.
    pub(crate) fn select_columns(&self, columns: &[usize]) -> Result<Self, Error> {
        let kept = self.stored_entries().filter_map(|(row, column, weight)| {
            Some((row, columns.binary_search(&column).ok()?, weight))
        });
        Self::sparse(self.rows, columns.len(), kept)
    }

    pub(crate) fn stored_entries(&self) -> impl Iterator<Item = (usize, usize, T)> {
        (0..self.rows)
            .flat_map(|row| self.stored(row).map(move |(column, weight)| (row, column, weight)))
    }

    fn stored_row(&self, row: usize) -> (&[T], Option<&[u32]>) {
        match &self.sparsity {
            _ if row >= self.rows => (&[], None),
            None => (&self.values[row * self.columns..][..self.columns], None),
            Some(Sparsity { row_starts, columns }) => {
                let range = row_starts[row]..row_starts[row + 1];
                (&self.values[range.clone()], Some(&columns[range]))
            }
        }
    }

    pub(crate) fn check_finite(&self, name: &'static str) -> Result<(), Error> {
        if self.values.iter().all(|weight| weight.is_finite()) {
            return Ok(());
        }
        self.entries().try_for_each(|(row, column, weight)| {
            Place::Entry(name, row, column).check_finite(weight)
        })
    }

    /// Replaces each stored weight by `change(row, column, weight)`.
    pub(crate) fn map(&self, change: impl Fn(usize, usize, T) -> T) -> Self {
        let values = self
            .stored_entries()
            .map(|(row, column, weight)| change(row, column, weight))
            .collect();
        Self { values, sparsity: self.sparsity.clone(), ..*self }
    }

    pub(crate) fn cast<U: Scalar>(&self) -> Weights<U> {
        let values = super::cast(&self.values);
        Weights { rows: self.rows, columns: self.columns, values, sparsity: self.sparsity.clone() }
    }
}

impl<T: Scalar> PartialEq for Weights<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.rows, self.columns) == (other.rows, other.columns)
            && self.entries().eq(other.entries())
    }
}

impl<T: Scalar> From<ArrayView2<'_, T>> for Weights<T> {
    fn from(matrix: ArrayView2<'_, T>) -> Self {
        Self::dense(matrix.nrows(), matrix.ncols(), matrix.iter().copied().collect())
    }
}

impl<T: Scalar> From<&Array2<T>> for Weights<T> {
    fn from(matrix: &Array2<T>) -> Self {
        matrix.view().into()
    }
}

impl<T: Scalar> From<Array2<T>> for Weights<T> {
    fn from(matrix: Array2<T>) -> Self {
        matrix.view().into()
    }
}

impl<T: Scalar, const ROWS: usize, const COLUMNS: usize> From<[[T; COLUMNS]; ROWS]> for Weights<T> {
    fn from(rows: [[T; COLUMNS]; ROWS]) -> Self {
        Self::dense(ROWS, COLUMNS, rows.as_flattened().to_vec())
    }
}
