//! Where each member's numbers lie in a padded state.

use super::InstructionSet;

/// A state is a row of blocks, each a run of vectors. A block holds either one member, or a member
/// in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub(crate) instruction_set: InstructionSet,
    pub(crate) members: usize,
    /// The length of each member's own state.
    pub(crate) dimension: usize,
    pub(crate) blocks: usize,
    pub(crate) vectors: usize,
    /// A power of two.
    pub(crate) lanes: usize,
    pub(crate) is_across: bool,
}

impl Placement {
    pub(crate) fn alone<T>(dimension: usize, instruction_set: InstructionSet) -> Self {
        let lanes = instruction_set.lanes::<T>();
        Self {
            instruction_set,
            members: 1,
            dimension,
            blocks: 1,
            vectors: dimension.div_ceil(lanes).max(1),
            lanes,
            is_across: false,
        }
    }

    pub(crate) fn length(&self) -> usize {
        self.blocks * self.vectors * self.lanes
    }

    /// The members in a block.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        if self.is_across { self.lanes } else { 1 }
    }

    /// The vector and the lane of one of a member's numbers.
    #[inline]
    pub(crate) fn locate(&self, member: usize, index: usize) -> (usize, usize) {
        let split = |count: usize| (count >> self.lanes.trailing_zeros(), count & (self.lanes - 1));
        if self.is_across {
            let (block, lane) = split(member);
            (block * self.vectors + index, lane)
        } else {
            let (vector, lane) = split(index);
            (member * self.vectors + vector, lane)
        }
    }

    /// Where a member's numbers lie, in order.
    #[inline]
    pub(crate) fn positions(&self, member: usize) -> impl Iterator<Item = usize> + use<> {
        let (vector, lane) = self.locate(member, 0);
        let (first, stride) = (vector * self.lanes + lane, self.width());
        (0..self.dimension).map(move |index| first + index * stride)
    }
}
