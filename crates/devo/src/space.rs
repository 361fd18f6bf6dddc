//! The coordinates that are free to move, and where they may go.

use crate::Sampling;
use crate::lanes::Rows;
use crate::random::Random;

/// No coordinate is ever larger, so sums and squares of coordinates stay finite.
pub(crate) const FARTHEST: f64 = 1e150;

/// The methods see only the free coordinates, so a fixed one costs nothing and stays exact.
#[derive(Clone, Debug)]
pub(crate) struct Space {
    /// Where each free coordinate is first sampled.
    pub ranges: Vec<(f64, f64)>,
    pub widths: Vec<f64>,
    /// The limits that it never crosses, each as one row.
    pub low: Rows,
    pub high: Rows,
    /// Its place in a whole candidate.
    places: Vec<usize>,
    /// A whole candidate, with the fixed coordinates in place.
    template: Vec<f64>,
}

impl Space {
    pub fn new(ranges: &[(f64, f64)], limits: &[(f64, f64)]) -> Self {
        let places: Vec<_> = (0..ranges.len()).filter(|&j| ranges[j].0 < ranges[j].1).collect();
        let (mut low, mut high) = (Rows::zeros(1, places.len()), Rows::zeros(1, places.len()));
        for (free, &j) in places.iter().enumerate() {
            (low.row_mut(0)[free], high.row_mut(0)[free]) = limits[j];
        }
        Self {
            ranges: places.iter().map(|&j| ranges[j]).collect(),
            widths: places.iter().map(|&j| ranges[j].1 - ranges[j].0).collect(),
            low,
            high,
            template: ranges.iter().map(|range| range.0).collect(),
            places,
        }
    }

    /// The number of free coordinates.
    #[inline]
    pub fn size(&self) -> usize {
        self.places.len()
    }

    /// The number of all coordinates.
    #[inline]
    pub fn whole_size(&self) -> usize {
        self.template.len()
    }

    /// Whether `free` is whole rows, each within the limits.
    pub fn holds(&self, free: &[f64]) -> bool {
        let limits = self.low.row(0).iter().zip(self.high.row(0)).cycle();
        free.len().is_multiple_of(self.size())
            && free.iter().zip(limits).all(|(x, (low, high))| (low..=high).contains(&x))
    }

    /// The free coordinates of whole candidates.
    pub fn reduce(&self, whole: &[f64]) -> Vec<f64> {
        let rows = whole.chunks_exact(self.whole_size());
        rows.flat_map(|row| self.places.iter().map(|&j| row[j])).collect()
    }

    /// Makes `count` whole candidates from their free coordinates.
    pub fn expand(&self, free: &[f64], count: usize, whole: &mut Vec<f64>) {
        whole.clear();
        for row in 0..count {
            let start = whole.len();
            whole.extend_from_slice(&self.template);
            for (&j, &value) in self.places.iter().zip(&free[row * self.size()..]) {
                whole[start + j] = value;
            }
        }
    }

    /// Draws rows within the ranges.
    pub fn sample(&self, sampling: Sampling, random: &mut Random, rows: &mut [f64]) {
        let size = self.size();
        let count = rows.len() / size;
        let mut strata: Vec<_> = (0..count).collect();
        for (j, &(low, high)) in self.ranges.iter().enumerate() {
            for row in 0..count {
                let mut share = random.uniform();
                if sampling == Sampling::LatinHypercube {
                    strata.swap(row, row + random.below(count - row));
                    share = (strata[row] as f64 + share) / count as f64;
                }
                rows[row * size + j] = (low + share * (high - low)).min(high);
            }
        }
    }
}
