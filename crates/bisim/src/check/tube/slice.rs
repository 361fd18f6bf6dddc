//! A set that holds some trajectories at one moment.

use ctrnn_core::interval::Interval;

use super::flow::{Flow, HUGE};
use super::spread::Spread;
use crate::check::matrix::{Matrix, up};

/// The points `centre` + `spread` + Σ w·direction, where each |w| is at most its `pending`.
#[derive(Clone)]
pub(crate) struct Slice {
    pub centre: Vec<f64>,
    pub spread: Spread,
    /// So many of the first generators come from the starts, and keep their places.
    pub pinned: usize,
    /// Noise waits here for a step, to be merged with the next step's in the same direction.
    pub pending: Vec<f64>,
}

impl Slice {
    /// A generator for each of these starts, which are listed as the pair's free ones are.
    pub fn of_starts(flow: &Flow, starts: &[Interval]) -> Self {
        let (pair, states) = (flow.pair, flow.states());
        let is_apart = |i: usize| i < pair.shared() && !pair.starts_equal(i);
        let of_a = (0..states).map(|i| [Some((i, 1.0)), is_apart(i).then_some((states + i, 1.0))]);
        let free_b = (0..pair.b.len()).filter(|&i| !pair.starts_equal(i));
        Self::spanned(flow, starts, of_a.chain(free_b.map(|i| [Some((states + i, -1.0)), None])))
    }

    /// A box of coordinates.
    pub fn of_box(flow: &Flow, bounds: &[Interval]) -> Self {
        Self::spanned(flow, bounds, (0..flow.dimension()).map(|i| [Some((i, 1.0)), None]))
    }

    /// Each range is added to its one or two coordinates, with a sign.
    fn spanned(
        flow: &Flow,
        ranges: &[Interval],
        places: impl Iterator<Item = [Option<(usize, f64)>; 2]>,
    ) -> Self {
        let n = flow.dimension();
        let (mut centre, mut generators) =
            (vec![Interval::ZERO; n], Matrix::zeros(ranges.len(), n));
        for (k, (range, places)) in ranges.iter().zip(places).enumerate() {
            for (i, sign) in places.into_iter().flatten() {
                centre[i] += Interval::point(sign * range.centre());
                generators[k][i] = sign * range.radius();
            }
        }
        let (pinned, pending) = (generators.height(), vec![0.0; flow.directions.height()]);
        let mut slice =
            Self { centre: vec![0.0; n], spread: Spread::new(generators), pinned, pending };
        slice.shift(centre);
        slice
    }

    /// Moves the centre by about this much, and widens the set by what that misses.
    pub fn shift(&mut self, by: impl IntoIterator<Item = Interval>) {
        for ((centre, pending), by) in self.centre.iter_mut().zip(&mut self.pending).zip(by) {
            let moved = by + *centre;
            (*centre, *pending) = (moved.centre(), up(*pending + moved.radius(), 0));
        }
    }

    /// At least the size of the pending noise in each coordinate.
    pub fn fuzz(&self, flow: &Flow) -> Vec<f64> {
        flow.direction_sizes.combine_up(&self.pending)
    }

    /// At least the distance from the centre of each quantity of [`flatten`](super::flow::flatten), unless too large.
    pub fn radii(&self, flow: &Flow) -> Option<Vec<f64>> {
        let (mut radii, fuzz) = (self.spread.radii(), self.fuzz(flow));
        radii.iter_mut().zip(&fuzz).for_each(|(radius, fuzz)| *radius = up(*radius + fuzz, 0));
        let of_b = |(i, j)| up(self.spread.radius_between(i, j) + fuzz[i] + fuzz[j], 0);
        radii.extend((0..flow.pair.shared()).zip(flow.states()..).map(of_b));
        radii.iter().chain(&self.centre).all(|x| x.abs() < HUGE).then_some(radii)
    }
}
