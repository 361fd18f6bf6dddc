//! Showing a tile's packed numbers as matrices.

use ndarray::{ArrayView2, ArrayViewMut2, Ix2, ShapeBuilder, StrideShape};

use crate::Scalar;
use crate::kernel::Placement;

/// Some consecutive members of a [`Batch`](crate::Batch), at one of the times that are sampled.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Snapshot<'a, T = f64> {
    /// The number of the sample.
    pub index: usize,
    /// Its time.
    pub time: f64,
    /// The number of the first member.
    pub first: usize,
    /// A row a member, a column a neuron. Each column is contiguous.
    pub states: ArrayView2<'a, T>,
    /// The outputs, laid out like the states.
    pub outputs: ArrayView2<'a, T>,
}

/// Who is shown the samples.
pub(super) enum Audience<'a, T> {
    Watches(&'a mut dyn FnMut(Snapshot<'_, T>)),
    /// Also writes what is added to the states.
    Steers(&'a mut dyn FnMut(Snapshot<'_, T>, ArrayViewMut2<'_, T>)),
}

/// A row for each member, stored column after column with the padding.
fn shape(placement: &Placement) -> StrideShape<Ix2> {
    (placement.members, placement.dimension).strides((1, placement.blocks * placement.width()))
}

/// Gives `visit` the start of each run of members in the packed state and in the matrix, and its length.
#[inline(always)]
fn for_each_run(placement: &Placement, mut visit: impl FnMut(usize, usize, usize)) {
    let Placement { blocks, dimension, vectors, lanes, .. } = *placement;
    let width = placement.width();
    for block in 0..blocks {
        for neuron in 0..dimension {
            visit(
                block * vectors * lanes + neuron * width,
                (neuron * blocks + block) * width,
                width,
            );
        }
    }
}

pub(super) fn unpack<'a, T: Scalar>(
    placement: &Placement,
    packed: &[T],
    room: &'a mut Vec<T>,
) -> ArrayView2<'a, T> {
    room.resize(placement.length(), T::zero());
    for_each_run(placement, |from, to, count| {
        room[to..][..count].copy_from_slice(&packed[from..][..count])
    });
    ArrayView2::from_shape(shape(placement), room).expect("it has room")
}

pub(super) fn zeros<'a, T: Scalar>(
    placement: &Placement,
    room: &'a mut Vec<T>,
) -> ArrayViewMut2<'a, T> {
    room.clear();
    room.resize(placement.length(), T::zero());
    ArrayViewMut2::from_shape(shape(placement), room).expect("it has room")
}

pub(super) fn add_packed<T: Scalar>(placement: &Placement, matrix: &[T], packed: &mut [T]) {
    for_each_run(placement, |to, from, count| {
        for (value, &term) in packed[to..][..count].iter_mut().zip(&matrix[from..]) {
            *value = *value + term;
        }
    });
}
