//! The one Runge–Kutta loop. It steps heap networks, fixed-size networks, SIMD batches and users'
//! systems, and works on slices that its caller owns.

#![allow(clippy::needless_range_loop, reason = "constant bounds keep arrays in registers")]

mod rounding;
pub(crate) mod tableaus;

use num_traits::Zero;

use core::ops::Range;
use core::slice::ChunksExact;

pub(crate) use rounding::{compensate_sum, needs_compensation};
pub(crate) use tableaus::Tableau;

use crate::{Real, Scalar, System};

/// A right-hand side that hands its slopes to a [`Stage`] while they are still in registers.
pub(crate) trait Field<V: Real> {
    /// Evaluates the slope at `state`, and passes each part of it to [`Stage::absorb`] once.
    /// Absorbing overwrites that part of the state.
    fn evaluate(&mut self, time: V::Scalar, state: &mut [V::Lanes], stage: &mut Stage<'_, V>);
}

/// A run of equal steps, with the buffers that it works in.
pub struct Sweep<'a, T> {
    pub(crate) tableau: Tableau<'a, T>,
    pub(crate) time: T,
    pub(crate) step: T,
    pub(crate) count: u64,
    /// The stages to run. `start`, `slopes` and `state` hold the results of those before.
    pub(crate) stages: Range<usize>,
    /// A step for each element of the state, in place of `step`.
    pub(crate) steps: Option<&'a [T]>,
    pub(crate) state: &'a mut [T],
    /// The state at the start of the step.
    pub(crate) start: &'a mut [T],
    /// Room for a slope a stage, one after another.
    pub(crate) slopes: &'a mut [T],
}

impl<T: Scalar> Sweep<'_, T> {
    #[inline(always)]
    pub(crate) fn run<V: Real<Scalar = T>>(&mut self, field: &mut impl Field<V>) {
        let Self { tableau, step, time: first_time, count, .. } = *self;
        let stages = self.stages.clone();
        let state = V::chunks_mut(self.state);
        let length = state.len();
        let (start, slopes) =
            (&mut V::chunks_mut(self.start)[..length], V::chunks_mut(self.slopes));
        let steps = self.steps.map(|steps| &V::chunks(steps)[..length]);
        if length == 0 {
            return;
        }
        for taken in 0..count {
            let time =
                if taken == 0 { first_time } else { first_time + T::from_f64(taken as f64) * step };
            for index in stages.clone() {
                let (weight, earlier_weights) = tableau
                    .row(index)
                    .split_last()
                    .map_or((T::zero(), &[][..]), |(&last, rest)| (last, rest));
                let unused = earlier_weights.iter().take_while(|weight| weight.is_zero()).count();
                let (earlier, later) = slopes.split_at_mut(index * length);
                let mut stage = Stage {
                    kind: match (tableau.row(index).is_empty(), unused == index && steps.is_none())
                    {
                        (true, _) => Kind::Observe,
                        (false, true) if tableau.nodes.len() == 1 => Kind::Whole,
                        (false, true) => Kind::OwnSlope,
                        (false, false) => Kind::General,
                    },
                    is_first: index == 0,
                    keeps_slope: index + 1 < tableau.nodes.len(),
                    step,
                    steps,
                    weight,
                    scaled_weight: weight * step,
                    earlier_weights: &earlier_weights[unused..],
                    earlier_slopes: earlier[unused * length..].chunks_exact(length),
                    start,
                    slope: &mut later[..length],
                };
                field.evaluate(time + tableau.nodes[index] * step, state, &mut stage);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// The only stage of its method, which needs no scratch space.
    Whole,
    /// The next state depends on no earlier slope.
    OwnSlope,
    General,
    /// Keeps the slope, and leaves the state alone.
    Observe,
}

/// Turns the slope of one stage into the state for the next.
pub(crate) struct Stage<'a, V: Real> {
    kind: Kind,
    is_first: bool,
    keeps_slope: bool,
    step: V::Scalar,
    steps: Option<&'a [V::Lanes]>,
    /// This stage's own weight, and that times the step.
    weight: V::Scalar,
    scaled_weight: V::Scalar,
    earlier_weights: &'a [V::Scalar],
    earlier_slopes: ChunksExact<'a, V::Lanes>,
    start: &'a mut [V::Lanes],
    slope: &'a mut [V::Lanes],
}

impl<V: Real> Stage<'_, V> {
    /// Whether it ends the step.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn is_last(&self) -> bool {
        !self.keeps_slope
    }

    /// Whether it is a whole step.
    #[cfg(feature = "std")]
    #[inline(always)]
    pub(crate) fn is_only(&self) -> bool {
        self.is_first && self.is_last()
    }

    /// Takes the slopes of `ROWS` vectors of the state, from vector number `first` on.
    #[inline(always)]
    pub(crate) fn absorb<const ROWS: usize>(
        &mut self,
        first: usize,
        slopes: [V; ROWS],
        state: &mut [V::Lanes],
    ) {
        self.absorb_rows(first, slopes, &mut state[first..first + ROWS]);
    }

    /// The same, given just those vectors of the state.
    #[inline(always)]
    pub(crate) fn absorb_rows<const ROWS: usize>(
        &mut self,
        first: usize,
        slopes: [V; ROWS],
        state: &mut [V::Lanes],
    ) {
        let (any, rows) = (slopes[0], first..first + ROWS);
        let weight = any.splat(self.scaled_weight);
        if self.kind == Kind::Whole {
            for row in 0..ROWS {
                state[row] = slopes[row].multiply_add(weight, any.load(&state[row])).lanes();
            }
            return;
        }
        if self.keeps_slope || self.kind == Kind::Observe {
            let kept = &mut self.slope[rows.clone()];
            for row in 0..ROWS {
                kept[row] = slopes[row].lanes();
            }
        }
        let start = &mut self.start[rows.clone()];
        if self.is_first && self.kind == Kind::OwnSlope {
            for row in 0..ROWS {
                let old = any.load(&state[row]);
                start[row] = old.lanes();
                state[row] = slopes[row].multiply_add(weight, old).lanes();
            }
        } else if self.kind == Kind::OwnSlope {
            for row in 0..ROWS {
                state[row] = slopes[row].multiply_add(weight, any.load(&start[row])).lanes();
            }
        } else if self.kind == Kind::General {
            for row in 0..if self.is_first { ROWS } else { 0 } {
                start[row] = any.load(&state[row]).lanes();
            }
            self.absorb_general(rows, slopes, state);
        }
    }

    /// The change is summed apart from the state, so that its terms are not each rounded into it.
    #[inline(always)]
    fn absorb_general<const ROWS: usize>(
        &self,
        rows: Range<usize>,
        slopes: [V; ROWS],
        state: &mut [V::Lanes],
    ) {
        let (any, start) = (slopes[0], &self.start[rows.clone()]);
        // Few rows wait on the newest slope, so it comes last. Many rows need its registers.
        let newest_last = ROWS < 6 && self.steps.is_none();
        let mut change = slopes;
        for row in 0..ROWS {
            change[row] =
                if newest_last { any.constant(0.0) } else { slopes[row] * any.splat(self.weight) };
        }
        for (&weight, earlier) in self.earlier_weights.iter().zip(self.earlier_slopes.clone()) {
            if ROWS >= 6 || !weight.is_zero() {
                add_multiple(&mut change, &earlier[rows.clone()], any.splat(weight));
            }
        }
        if let Some(steps) = self.steps {
            let steps = &steps[rows];
            for row in 0..ROWS {
                state[row] =
                    change[row].multiply_add(any.load(&steps[row]), any.load(&start[row])).lanes();
            }
            return;
        }
        for row in 0..ROWS {
            let sum = change[row].multiply_add(any.splat(self.step), any.load(&start[row]));
            state[row] = if newest_last {
                slopes[row].multiply_add(any.splat(self.scaled_weight), sum)
            } else {
                sum
            }
            .lanes();
        }
    }
}

/// Adds `factor` times `terms` to `sums`.
#[inline(always)]
pub(crate) fn add_multiple<V: Real, const ROWS: usize>(
    sums: &mut [V; ROWS],
    terms: &[V::Lanes],
    factor: V,
) {
    for row in 0..ROWS {
        sums[row] = factor.load(&terms[row]).multiply_add(factor, sums[row]);
    }
}

/// A [`System`] with its inputs held, and room for one slope.
pub(crate) struct SystemField<'a, S: System> {
    pub system: &'a S,
    pub inputs: &'a [S::Scalar],
    pub slope: &'a mut [S::Scalar],
}

impl<T: Scalar, S: System<Scalar = T>> Field<T> for SystemField<'_, S> {
    #[inline(always)]
    fn evaluate(&mut self, time: T, state: &mut [[T; 1]], stage: &mut Stage<'_, T>) {
        const BLOCK: usize = 8;
        let dimension = self.system.dimension();
        self.system.derivative(
            time,
            &state.as_flattened()[..dimension],
            self.inputs,
            &mut self.slope[..dimension],
        );
        let (blocks, rest) = self.slope.as_chunks::<BLOCK>();
        for (index, &block) in blocks.iter().enumerate() {
            stage.absorb(index * BLOCK, block, state);
        }
        for (index, &slope) in rest.iter().enumerate() {
            stage.absorb(blocks.len() * BLOCK + index, [slope], state);
        }
    }
}
