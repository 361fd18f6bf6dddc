//! The SIMD right-hand sides. A [`Pack`] lays out one network, or a tile of them, in one of three
//! ways: a network a lane, dense rows across the lanes, or sparse rows across the lanes.

#![allow(clippy::needless_range_loop, reason = "constant bounds keep arrays in registers")]

mod aligned;
mod dense;
mod instruction_set;
mod interleaved;
mod lanes;
mod pack;
mod placement;
mod ports;
mod slope_sum;
mod sparse;
mod steep_check;
mod two_pass;
mod vector;

pub(crate) use aligned::Aligned;
use fearless_simd::{Simd, SimdBase, SimdFloatElement};
pub use instruction_set::InstructionSet;
pub use pack::Pack;
pub(crate) use pack::{Layout, Shape};
pub use placement::Placement;
pub use ports::Exchange;
pub use slope_sum::{Carry, ErrorCaps, Measure, SlopeSum};
pub use steep_check::SteepCheck;
use vector::Vector;
pub use vector::Wide;

use crate::runge_kutta::Sweep;
use crate::{Activation, Real, Scalar};

/// Work that runs on vector instructions.
pub enum Job<'a, 'b, T> {
    Sweep(&'a mut Pack<T>, &'a mut Sweep<'b, T>),
    /// Lanes only: repeats the sweep, with an exchange after each, until one returns false. That
    /// sees the outputs of these motor neurons, but perhaps not those of the others.
    Loop(&'a mut Pack<T>, &'a mut Sweep<'b, T>, &'a [usize], &'a mut dyn Exchange<T>),
    /// Fills in the pack's outputs at a state.
    Outputs(&'a mut Pack<T>, &'a [T]),
    /// Adds the sum to the numbers.
    Add(&'a SlopeSum<'a, T>, &'a mut [T]),
    Measure(&'a SlopeSum<'a, T>, &'a mut Measure<'a, T>),
    /// The sum is the offset of the step's control point.
    CheckSteep(&'a SlopeSum<'a, T>, &'a mut SteepCheck<'a, T>),
    /// The sum is the step's increment.
    Compensate(&'a SlopeSum<'a, T>, &'a mut Carry<'a, T>),
}

/// The kernels are most of the crate's machine code, and are compiled with their caller's module.
/// With a module for each precision, a release build compiles the two halves at the same time.
macro_rules! compiled_apart {
    ($($module:ident $float:ty),*) => {$(
        pub(crate) mod $module {
            #[inline(never)]
            pub fn run(instruction_set: super::InstructionSet, job: super::Job<'_, '_, $float>) {
                super::dispatch(instruction_set, job);
            }
        }
    )*};
}

compiled_apart!(single f32, double f64);

/// Work that can be done with any kind of vector.
pub trait VectorWork<T> {
    fn run<V: Wide<Scalar = T>>(self, zero: V);
}

#[inline(always)]
pub(crate) fn dispatch<T: Scalar + SimdFloatElement>(
    instruction_set: InstructionSet,
    work: impl VectorWork<T>,
) {
    let InstructionSet { level, bytes, .. } = instruction_set;
    // Matched by hand to leave out SSE4.2, which adds nothing that the kernels use.
    #[cfg(target_arch = "x86_64")]
    match (bytes, level.as_avx512(), level.as_avx2(), level.as_sse2()) {
        (64, Some(simd), ..) => run(simd, work),
        (32, _, Some(simd), _) => run(simd, work),
        (.., Some(simd)) => run(simd, work),
        _ => unreachable!("every x86-64 processor has SSE2"),
    }
    #[cfg(not(target_arch = "x86_64"))]
    {
        debug_assert_eq!(bytes, 16);
        #[cfg(target_arch = "x86")]
        let level = level.as_sse2().map_or(level, fearless_simd::Level::Sse2);
        fearless_simd::dispatch!(level, simd => run(simd, work));
    }
}

#[inline(always)]
fn run<S: Simd, T: Scalar + SimdFloatElement>(simd: S, work: impl VectorWork<T>) {
    if const { T::Native::<S>::LEN == 2 } {
        work.run(Vector::<S, T, 2>::zero(simd));
    } else if const { T::Native::<S>::LEN == 4 } {
        work.run(Vector::<S, T, 4>::zero(simd));
    } else if const { T::Native::<S>::LEN == 8 } {
        work.run(Vector::<S, T, 8>::zero(simd));
    } else {
        work.run(Vector::<S, T, 16>::zero(simd));
    }
}

impl<T: Scalar> VectorWork<T> for Job<'_, '_, T> {
    #[inline(always)]
    fn run<V: Wide<Scalar = T>>(self, zero: V) {
        match self {
            Job::Outputs(pack, state) => fill_outputs(zero, pack, state),
            Job::Sweep(pack, sweep) => match pack.shape.layout {
                Layout::Lanes
                    if pack.shape.activation == Activation::Logistic
                        && !pack.sensors.is_connected =>
                {
                    lanes::run(zero, pack, sweep)
                }
                Layout::Lanes => two_pass::run(zero, pack, sweep, None),
                Layout::Dense => dense::run(zero, pack, sweep),
                Layout::Sparse => sparse::run(zero, pack, sweep),
            },
            Job::Loop(pack, sweep, motors, exchange) => {
                let Shape { activation, neurons, .. } = pack.shape;
                if const { interleaved::is_built(size_of::<V>()) }
                    && activation == Activation::Logistic
                    && neurons <= interleaved::MAX_NEURONS
                {
                    fill_outputs(zero, pack, sweep.state);
                    interleaved::run(zero, pack, sweep, exchange, motors);
                } else {
                    two_pass::run(zero, pack, sweep, Some(exchange));
                }
            }
            Job::Add(sum, numbers) => zero.vectorise(
                #[inline(always)]
                || sum.add_to(zero, numbers),
            ),
            Job::Measure(sum, measure) => zero.vectorise(
                #[inline(always)]
                || sum.measure(zero, measure),
            ),
            Job::CheckSteep(sum, check) => zero.vectorise(
                #[inline(always)]
                || check.find_overshoots(zero, sum),
            ),
            Job::Compensate(sum, carry) => zero.vectorise(
                #[inline(always)]
                || sum.compensate(zero, carry),
            ),
        }
    }
}

#[inline(always)]
fn fill_outputs<V: Wide>(any: V, pack: &mut Pack<V::Scalar>, state: &[V::Scalar]) {
    any.vectorise(
        #[inline(always)]
        || {
            let (parameters, outputs) =
                (parameters::<V>(&pack.parameters), V::chunks_mut(&mut pack.outputs));
            write_outputs(any, pack.shape.activation, V::chunks(state), parameters, outputs);
        },
    );
}

/// The bias, gain, drive and rate of one vector of the state.
type Parameters<V> = [<V as Real>::Lanes; PARAMETERS];

const BIAS: usize = 0;
const GAIN: usize = 1;
const DRIVE: usize = 2;
/// 1/τ, which is folded into the drive and the weights too.
const RATE: usize = 3;
const PARAMETERS: usize = 4;

#[inline(always)]
fn parameters<V: Real>(numbers: &[V::Scalar]) -> &[Parameters<V>] {
    V::chunks(numbers).as_chunks().0
}

/// The outputs of one vector of the state.
#[inline(always)]
fn output<V: Real>(activation: Activation<V::Scalar>, state: V, parameters: &Parameters<V>) -> V {
    activation.apply_scaled((state + state.load(&parameters[BIAS])) * state.load(&parameters[GAIN]))
}

#[inline(always)]
fn write_outputs<V: Real>(
    any: V,
    activation: Activation<V::Scalar>,
    state: &[V::Lanes],
    parameters: &[Parameters<V>],
    outputs: &mut [V::Lanes],
) {
    let all = outputs.iter_mut().zip(state).zip(parameters);
    // The usual activation gets a loop of its own, with no branch in it.
    if activation == Activation::Logistic {
        for ((place, state), parameters) in all {
            *place = output(Activation::Logistic, any.load(state), parameters).lanes();
        }
    } else {
        for ((place, state), parameters) in all {
            *place = output(activation, any.load(state), parameters).lanes();
        }
    }
}

/// (drive − y)/τ for `ROWS` vectors from `first` on: their slopes, but for the weights.
#[inline(always)]
fn leak<V: Real, const ROWS: usize>(
    any: V,
    state: &[V::Lanes],
    parameters: &[Parameters<V>],
    first: usize,
) -> [V; ROWS] {
    let (state, parameters) = (&state[first..first + ROWS], &parameters[first..first + ROWS]);
    let mut leak = [any; ROWS];
    for row in 0..ROWS {
        leak[row] = (-any.load(&state[row]))
            .multiply_add(any.load(&parameters[row][RATE]), any.load(&parameters[row][DRIVE]));
    }
    leak
}
