//! A division of states into blocks.

use std::collections::HashMap;
use std::hash::Hash;

/// A division of the states 0, 1, … into blocks. Blocks are numbered in the order of their least
/// states, so two partitions are equal if they divide alike.
///
/// ```
/// let partition = bisim::finite::Partition::by(["red", "green", "red"]);
/// assert_eq!((partition.count(), partition.block_of(2)), (2, Some(0)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    pub(super) block_of: Vec<usize>,
    count: usize,
}

impl Partition {
    /// From what is observed of each state in turn: equal observations share a block.
    pub fn by(observations: impl IntoIterator<Item = impl Hash + Eq>) -> Self {
        let mut numbers = HashMap::new();
        let number = |observation| {
            let next = numbers.len();
            *numbers.entry(observation).or_insert(next)
        };
        Self { block_of: observations.into_iter().map(number).collect(), count: numbers.len() }
    }

    /// The same for observations that are numbers below `limit`, with no hashing.
    pub(super) fn renumbered(blocks: impl Iterator<Item = usize>, limit: usize) -> Self {
        let (mut numbers, mut count) = (vec![None; limit], 0);
        let number = |block: usize| {
            let number = *numbers[block].get_or_insert(count);
            count = count.max(number + 1);
            number
        };
        Self { block_of: blocks.map(number).collect(), count }
    }

    /// The number of blocks.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The block of a state, if there is such a state.
    pub fn block_of(&self, state: usize) -> Option<usize> {
        self.block_of.get(state).copied()
    }

    /// The states of each block, in order.
    pub fn blocks(&self) -> Vec<Vec<usize>> {
        let mut blocks = vec![Vec::new(); self.count];
        self.block_of.iter().enumerate().for_each(|(state, &block)| blocks[block].push(state));
        blocks
    }
}
