//! Keeps CMA-ES within the limits. A point beyond them is evaluated at the nearest point within, and
//! then moved down the order. Counting the penalty in ranks needs no knowledge of the cost's unit.

use serde::{Deserialize, Serialize};

use crate::lanes::{Rows, squared_length};
use crate::space::Space;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Walls {
    /// The standard deviations by which each coordinate may cross a limit for free. They grow while the
    /// mean stays outside, so a coordinate whose best value is the limit stops disturbing the others.
    slack: Vec<f64>,
    /// One over each coordinate's standard deviation.
    scales: Vec<f64>,
    beyond: Rows,
    /// How far each point of the generation was beyond the slack, squared.
    excesses: Vec<f64>,
}

impl Walls {
    pub fn new(size: usize) -> Self {
        let (slack, scales) = (vec![0.0; size], vec![0.0; size]);
        Self { slack, scales, beyond: Rows::zeros(1, size), excesses: Vec::new() }
    }

    pub fn fits(&self, size: usize, due: usize) -> bool {
        [self.slack.len(), self.scales.len()] == [size; 2]
            && self.beyond.checked_len(size) == Some(1)
            && (due == 0 || due == self.excesses.len())
    }

    /// Brings a generation within the limits. `deviation` is each coordinate's, as a share of its range.
    #[inline(always)]
    pub fn confine(
        &mut self,
        space: &Space,
        mean: &[f64],
        deviation: impl Fn(usize) -> f64,
        points: &mut [f64],
    ) {
        let size = space.size();
        let (low, high) = (&space.low.row(0)[..size], &space.high.row(0)[..size]);
        let (slack, scales) = (&mut self.slack[..size], &mut self.scales[..size]);
        for j in 0..size {
            let outside = mean[j] < low[j] || mean[j] > high[j];
            slack[j] = if outside {
                (slack[j] + 0.01).min(4.0)
            } else {
                (0.95 * slack[j] - 1e-4).max(0.0)
            };
            scales[j] = 1.0 / (deviation(j) * space.widths[j]).max(1e-300);
        }
        self.excesses.clear();
        for point in points.chunks_exact_mut(size) {
            let beyond = &mut self.beyond.row_mut(0)[..size];
            for j in 0..size {
                let within = point[j].max(low[j]).min(high[j]);
                beyond[j] = ((point[j] - within).abs() * scales[j] - slack[j]).max(0.0);
                point[j] = within;
            }
            self.excesses.push(squared_length(self.beyond.blocks(0)));
        }
    }

    /// Adds the penalties to the order of the generation's costs.
    pub fn penalise(&mut self, order: &mut [usize]) {
        if self.excesses.iter().any(|&excess| excess > 0.0) {
            let price = 0.7 * order.len() as f64 / self.slack.len() as f64;
            for (rank, &k) in order.iter().enumerate() {
                self.excesses[k] = rank as f64 + price * self.excesses[k];
            }
            order.sort_by(|&a, &b| self.excesses[a].total_cmp(&self.excesses[b]));
        }
    }
}
