//! One run of active CMA-ES. Steps are measured in widths of each coordinate's range.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::rates::Rates;
use super::shape::{GROUP, Shape};
use super::walls::Walls;
use crate::lanes::{Rows, squared_length, weighted_sums};
use crate::random::Random;
use crate::score::{Score, rank};
use crate::space::Space;

/// Steps this small, relative to the mean, round to the mean itself.
const MIN_RELATIVE_STEP: f64 = f64::EPSILON / 16.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Cma {
    rates: Rates,
    mean: Vec<f64>,
    sigma: f64,
    shape: Shape,
    /// The fading sums of the mean's steps: before the shape is applied, and after.
    normal_path: Rows,
    path: Vec<f64>,
    generation: usize,
    /// The last generation, before the shape is applied and after. Each has a spare row.
    normals: Rows,
    steps: Rows,
    walls: Walls,
    #[serde(skip)]
    order: Vec<usize>,
    #[serde(skip)]
    weights: Vec<f64>,
}

impl Cma {
    /// Coordinate j starts with a standard deviation of `sigma`·`scales[j]` of its range. `haste`
    /// multiplies the covariance's learning rates.
    pub fn new(mean: Vec<f64>, sigma: f64, scales: &[f64], count: usize, haste: f64) -> Self {
        let (size, max_scale) = (mean.len(), scales.iter().copied().fold(0.0, f64::max));
        let relative_scales: Vec<_> = scales.iter().map(|scale| scale / max_scale).collect();
        let rows = Rows::zeros((count + 1).next_multiple_of(GROUP), size);
        Self {
            rates: Rates::new(size, count, haste),
            mean,
            sigma: sigma * max_scale,
            shape: Shape::from_deviations(&relative_scales),
            normal_path: Rows::zeros(1, size),
            path: vec![0.0; size],
            generation: 0,
            normals: rows.clone(),
            steps: rows,
            walls: Walls::new(size),
            order: Vec::new(),
            weights: Vec::new(),
        }
    }

    pub fn fits(&self, size: usize, due: usize) -> bool {
        let count = self.rates.weights.len();
        let rows = Some((count + 1).next_multiple_of(GROUP));
        count > 0
            && (due == 0 || due == count)
            && [self.mean.len(), self.path.len()] == [size; 2]
            && [&self.normals, &self.steps].map(|own| own.checked_len(size)) == [rows; 2]
            && self.normal_path.checked_len(size) == Some(1)
            && self.generation < usize::MAX / 2
            && self.shape.fits(size)
            && self.walls.fits(size, due)
    }

    pub fn ask(&mut self, space: &Space, random: &mut Random, batch: &mut Vec<f64>) -> usize {
        let count = self.rates.weights.len();
        for k in 0..count {
            random.fill_normal(self.normals.row_mut(k));
        }
        batch.resize(count * space.size(), 0.0);
        dispatch!(Level::new(), simd => self.place(simd, space, batch));
        count
    }

    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, space: &Space, batch: &mut [f64]) {
        self.shape.colour(simd, &self.normals, &mut self.steps);
        for (k, point) in batch.chunks_exact_mut(space.size()).enumerate() {
            let terms = self.mean.iter().zip(self.steps.row(k)).zip(&space.widths);
            for (x, ((mean, step), width)) in point.iter_mut().zip(terms) {
                *x = mean + self.sigma * step * width;
            }
        }
        self.walls.confine(
            space,
            &self.mean,
            |j| self.sigma * self.shape.variance(j).sqrt(),
            batch,
        );
    }

    /// The row of the last generation that ranked in the middle.
    pub fn median(&self) -> usize {
        self.order[self.order.len() / 2]
    }

    /// Returns whether the run can go no further.
    pub fn tell(&mut self, space: &Space, scores: &[Score]) -> bool {
        self.generation += 1;
        rank(scores, scores.len(), &mut self.order);
        self.walls.penalise(&mut self.order);
        let sound = dispatch!(Level::new(), simd => self.adapt(simd, space));
        let has_diverged = (0..space.size()).any(|j| self.get_deviation(j) > 1e30);
        !sound || has_diverged || self.has_steps_below(space, MIN_RELATIVE_STEP, f64::MIN_POSITIVE)
    }

    /// Whether the steps are at rounding level, or some 20 orders of magnitude below the ranges.
    pub fn is_at_fine_scale(&self, space: &Space) -> bool {
        self.has_steps_below(space, f64::EPSILON, 1e-4)
    }

    /// The standard deviation of coordinate `j`, as a fraction of its range.
    #[inline]
    fn get_deviation(&self, j: usize) -> f64 {
        self.sigma * self.shape.variance(j).sqrt()
    }

    /// Whether every step is below `tolerance`·(|mean| + `offset`·width).
    fn has_steps_below(&self, space: &Space, tolerance: f64, offset: f64) -> bool {
        self.mean.iter().zip(&space.widths).enumerate().all(|(j, (mean, width))| {
            self.get_deviation(j) < tolerance * (mean.abs() / width + offset)
        })
    }

    #[inline(always)]
    fn adapt<S: Simd>(&mut self, simd: S, space: &Space) -> bool {
        let Self { rates, weights, order, normals, steps, .. } = self;
        let (count, n) = (order.len(), space.size() as f64);
        weights.resize(count + 1, 0.0);
        for (&k, weight) in order.iter().zip(&rates.weights) {
            weights[k] = weight.max(0.0);
        }
        for rows in [&mut *normals, &mut *steps] {
            for block in 0..rows.blocks(0).len() {
                let weights = weights[..count].iter().map(|&weight| [weight]);
                let [sum] = weighted_sums(simd, weights, rows.column(block));
                sum.store_array(&mut rows.blocks_mut(count)[block]);
            }
        }
        for ((mean, step), width) in self.mean.iter_mut().zip(steps.row(count)).zip(&space.widths) {
            *mean += self.sigma * step * width;
        }

        fade(self.normal_path.row_mut(0), rates.sigma, rates.mass, normals.row(count));
        let length = squared_length(self.normal_path.blocks(0)).sqrt();
        let expected = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        self.sigma *= libm::exp((rates.sigma / rates.damping * (length / expected - 1.0)).min(1.0));
        // While σ is far too small, the path would stretch the shape in its place.
        let filled = 1.0 - libm::exp(-2.0 * rates.sigma * self.generation as f64);
        let steady = length < (1.4 + 2.0 / (n + 1.0)) * expected * filled.sqrt();
        fade(&mut self.path, rates.path, if steady { rates.mass } else { 0.0 }, steps.row(count));

        let lost = if steady { 0.0 } else { rates.path * (2.0 - rates.path) };
        let total: f64 = rates.weights.iter().sum();
        let kept = 1.0 - rates.rank_one * (1.0 - lost) - rates.rank_many * total;
        for (&k, &weight) in order.iter().zip(&rates.weights) {
            // A bad step counts at a standard length, which keeps the covariance positive.
            let scale = if weight < 0.0 { n / squared_length(normals.blocks(k)) } else { 1.0 };
            weights[k] = rates.rank_many * weight * scale;
        }
        weights[count] = rates.rank_one;
        steps.row_mut(count).copy_from_slice(&self.path);
        self.shape.learn(simd, kept, weights, steps);
        !self.generation.is_multiple_of(rates.factor_life) || self.shape.refactor(simd)
    }
}

/// Adds a step to a fading sum, scaled so that random steps keep the sum standard normal.
#[inline(always)]
fn fade(path: &mut [f64], rate: f64, mass: f64, step: &[f64]) {
    let gain = (rate * (2.0 - rate) * mass).sqrt();
    for (path, step) in path.iter_mut().zip(step) {
        *path = (1.0 - rate) * *path + gain * step;
    }
}
