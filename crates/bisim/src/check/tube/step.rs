//! Carrying a slice forwards by one step.

use ctrnn_core::interval::Interval;

use super::distance::distance;
use super::exponential::Exponential;
use super::flow::{Flow, Linear};
use super::sector::sharpen;
use super::slice::Slice;
use super::spread::enclose;
use crate::Observable;
use crate::check::matrix::{Matrix, TINY, rounding, up};

/// How often a box that proves too small is widened, before the step is refused.
const ATTEMPTS: usize = 5;
/// From so many neurons on, a sector bound on the noise is worth a second pass.
const SHARPENED: usize = 6;

/// The end of a tube.
#[derive(Clone)]
pub(crate) struct Front {
    pub slice: Slice,
    /// Since the tube began.
    pub time: Interval,
    /// From [`Slice::radii`].
    pub radii: Vec<f64>,
    /// How fast the last step's sweep left its first box, downwards and upwards. It only guides
    /// the choice of the next box.
    pub outflow: Vec<[f64; 2]>,
    /// The bound on the distance between states at this moment, once it is known.
    distance: Option<f64>,
}

/// A step that holds.
pub(crate) struct Step {
    pub front: Front,
    /// At least the observed distance, all through the step.
    pub distance: f64,
    /// How much of that allows for the path between the step's ends.
    pub between: f64,
    /// The box around the whole step.
    pub sweep: Vec<Interval>,
    pub linear: Linear,
    pub norm: f64,
}

/// What pushes during a step: so much in each direction, plus a point of twice an ellipsoid.
pub(crate) struct Noise {
    pub sizes: Vec<f64>,
    pub ellipsoid: Option<Matrix>,
}

impl Front {
    pub fn new(flow: &Flow, slice: Slice) -> Option<Self> {
        let radii = slice.radii(flow)?;
        Some(Self {
            slice,
            time: Interval::ZERO,
            outflow: vec![[0.0; 2]; radii.len()],
            radii,
            distance: None,
        })
    }

    /// The box around the trajectories, as [`flatten`](super::flow::flatten) lists it.
    pub fn bounds(&self, flow: &Flow) -> Vec<Interval> {
        clipped(flow, self.hull(flow))
    }

    fn hull(&self, flow: &Flow) -> Vec<Interval> {
        let centre = self.slice.centre.iter().map(|&c| Interval::point(c));
        let of_b = centre.clone().zip(centre.clone().skip(flow.states())).map(|(y, e)| y - e);
        centre.chain(of_b).zip(&self.radii).map(|(c, &r)| c + Interval::symmetric(r)).collect()
    }

    /// Linearises within a box, and accepts if the sweep of the linear equations is strictly
    /// inside it: then no trajectory can be the first to reach its edge.
    pub fn step(&self, flow: &Flow, duration: f64) -> Option<Step> {
        let (n, hull) = (flow.dimension(), self.hull(flow));
        let first = clipped(flow, hull.clone());
        let mut outflow = self.outflow.clone();
        for attempt in 0..ATTEMPTS {
            let guess =
                widened(&first, &outflow, duration * (1 + attempt * attempt) as f64, duration);
            let linear =
                flow.linearise(&self.slice.centre, &clipped(flow, guess.clone()), duration)?;
            let pushes = flow.direction_sizes.combine_up(&linear.noise);
            let solved = Exponential::new(&linear, &self.radii[..n], &pushes)?;
            let noise = Noise { sizes: linear.noise.clone(), ellipsoid: None };
            let mut front = Self::new(flow, self.carry(flow, &solved, noise))?;

            let bend = solved.bend.iter().map(|&bend| Interval::symmetric(bend));
            let of_b = bend.clone().zip(bend.clone().skip(flow.states())).map(|(y, e)| y + e);
            let ends = hull.iter().zip(front.hull(flow)).map(|(first, last)| first.hull(last));
            let sweep =
                clipped(flow, ends.zip(bend.chain(of_b)).map(|(x, bend)| x + bend).collect());
            let speeds = |(first, sweep): (&Interval, &Interval)| {
                [first.lo - sweep.lo, sweep.hi - first.hi].map(|way| way.max(0.0) / duration)
            };
            outflow = first.iter().zip(&sweep).map(speeds).collect();
            if !guess
                .iter()
                .zip(&sweep)
                .all(|(guess, sweep)| guess.lo < sweep.lo && sweep.hi < guess.hi)
            {
                continue;
            }

            let slices = [&self.slice, &front.slice];
            if flow.pair.shared() >= SHARPENED
                && let Some(noise) = sharpen(flow, &linear, &solved, slices)
            {
                front = Self::new(flow, self.carry(flow, &solved, noise))?;
            }
            (front.time, front.outflow) = (self.time + duration, outflow);
            let at = |front: &Self| distance(flow, &linear, front, &solved.bend);
            let (before, after) = (self.distance.unwrap_or_else(|| at(self).0), at(&front));
            front.distance = (flow.pair.on == Observable::States).then_some(after.0);
            let distance = (Interval::point(before.max(after.0)) + after.1).hi;
            return Some(Step {
                front,
                distance,
                between: after.1,
                sweep,
                linear,
                norm: solved.norm,
            });
        }
        None
    }

    /// Half of the noise enters before the map, and half after.
    fn carry(&self, flow: &Flow, solved: &Exponential, noise: Noise) -> Slice {
        let Slice { centre, mut spread, pinned, pending } = self.slice.clone();
        let half: Vec<_> = noise.sizes.iter().map(|size| 0.5 * size).collect();
        let mut entering = Matrix::zeros(0, centre.len());
        for (k, direction) in flow.directions.rows().enumerate() {
            let size = (Interval::point(pending[k]) + half[k]).hi;
            if size > 0.0 {
                entering.push(direction.iter().map(|x| x * size));
            }
        }
        let kept = flow.generators;
        if kept == 0 {
            spread.absorb(entering.rows(), flow.states());
        } else {
            entering.rows().for_each(|row| spread.generators.push(row.iter().copied()));
            if spread.generators.height() > pinned + kept {
                spread.reduce(pinned, kept - kept / 4, flow.states());
            }
        }
        let add = |to: &mut Matrix| {
            noise.ellipsoid.iter().for_each(|ellipsoid| *to = enclose(&[to, ellipsoid], []));
        };
        add(&mut spread.ellipsoids[1]);
        // Rounding in the map grows with the set that is mapped, which reduction has enlarged.
        let lost = solved.map.abs().combine_up(&spread.radii());
        spread = spread.mapped(&solved.map);
        add(&mut spread.ellipsoids[1]);

        let mut slice = Slice { centre, spread, pinned, pending: half };
        let error = |i: usize| up(solved.error[i] + rounding(lost.len()) * lost[i], 0);
        slice.shift((0..lost.len()).map(|i| Interval::symmetric(error(i)) + solved.travel[i]));
        slice
    }
}

/// The part of a box in which trajectories can be.
fn clipped(flow: &Flow, mut bounds: Vec<Interval>) -> Vec<Interval> {
    bounds.iter_mut().zip(&flow.limits).for_each(|(bound, &limit)| *bound = bound.refine(limit));
    bounds
}

/// A guess at a box that holds the step: on at the same speed, with a margin for `leeway`.
fn widened(bounds: &[Interval], outflow: &[[f64; 2]], leeway: f64, duration: f64) -> Vec<Interval> {
    let widen = |(bound, [down, up]): (&Interval, &[f64; 2])| {
        let margin = 0.15 * leeway * (down + up)
            + 0.004 * bound.width()
            + 1e-14 * bound.magnitude()
            + 1e10 * TINY;
        Interval::new(bound.lo - duration * down - margin, bound.hi + duration * up + margin)
    };
    bounds.iter().zip(outflow).map(widen).collect()
}
