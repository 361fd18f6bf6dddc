//! A partition that is split in place, with its blocks gathered in groups.
//!
//! The states are kept in one order, in which each block and each group is a run.

use std::ops::Range;

use super::Partition;

#[derive(Clone, Copy, Default)]
struct Place {
    block: u32,
    position: u32,
}

/// The states from `start` to `marked` are marked.
#[derive(Clone, Copy)]
struct Block {
    start: u32,
    marked: u32,
    end: u32,
    group: u32,
}

struct Group {
    run: Range<u32>,
    is_waiting: bool,
}

pub(super) struct Blocks {
    order: Vec<u32>,
    places: Vec<Place>,
    /// A bit for each state that is a block by itself. It stays in the cache when little else does.
    alone: Vec<u64>,
    blocks: Vec<Block>,
    groups: Vec<Group>,
    /// The blocks with a marked state.
    touched: Vec<u32>,
    /// The groups that may have several blocks.
    waiting: Vec<u32>,
}

impl Blocks {
    /// All in one group. There must be a state.
    pub fn new(partition: &Partition) -> Self {
        let states = partition.block_of.len();
        let mut blocks = vec![Block { start: 0, marked: 0, end: 0, group: 0 }; partition.count()];
        partition.block_of.iter().for_each(|&block| blocks[block].end += 1);
        let mut start = 0;
        for block in &mut blocks {
            let size = block.end;
            *block = Block { start, marked: start, end: start, group: 0 };
            start += size;
        }
        let (mut order, mut places) = (vec![0; states], vec![Place::default(); states]);
        for (state, &block) in partition.block_of.iter().enumerate() {
            let position = blocks[block].end;
            order[position as usize] = state as u32;
            places[state] = Place { block: block as u32, position };
            blocks[block].end += 1;
        }
        let groups = vec![Group { run: 0..start, is_waiting: true }];
        let alone = vec![0; states.div_ceil(64)];
        Self { order, places, alone, blocks, groups, touched: Vec::new(), waiting: vec![0] }
    }

    /// If so, nothing can split it from another state any more.
    pub fn is_alone(&self, state: u32) -> bool {
        self.alone[state as usize / 64] >> (state % 64) & 1 == 1
    }

    /// Marks a state that is not marked yet.
    pub fn mark(&mut self, state: u32) {
        let Place { block: number, position } = self.places[state as usize];
        let block = &mut self.blocks[number as usize];
        if block.marked == block.start {
            self.touched.push(number);
        }
        let other = self.order[block.marked as usize];
        self.order.swap(position as usize, block.marked as usize);
        self.places[other as usize].position = position;
        self.places[state as usize].position = block.marked;
        block.marked += 1;
    }

    /// Parts the marked states from the others of their blocks, in time that grows only with them.
    pub fn split(&mut self) {
        while let Some(number) = self.touched.pop() {
            let block = &mut self.blocks[number as usize];
            let Block { start, marked, end, group } = *block;
            if marked == end {
                block.marked = start;
                continue;
            }
            block.start = marked;
            for &state in &self.order[start as usize..marked as usize] {
                self.places[state as usize].block = self.blocks.len() as u32;
            }
            self.blocks.push(Block { start, marked: start, end: marked, group });
            for run in [start..marked, marked..end].into_iter().filter(|run| run.len() == 1) {
                let state = self.order[run.start as usize];
                self.alone[state as usize / 64] |= 1 << (state % 64);
            }
            if !std::mem::replace(&mut self.groups[group as usize].is_waiting, true) {
                self.waiting.push(group);
            }
        }
    }

    /// Moves a block that is at most half of its group into a new group, and returns its run.
    pub fn detach(&mut self) -> Option<Range<usize>> {
        loop {
            let next = self.groups.len() as u32;
            let group = &mut self.groups[*self.waiting.last()? as usize];
            let [first, last] = [group.run.start, group.run.end - 1]
                .map(|position| self.places[self.order[position as usize] as usize].block as usize);
            if first == last {
                group.is_waiting = false;
                self.waiting.pop();
                continue;
            }
            let run = |block: usize| self.blocks[block].start..self.blocks[block].end;
            let (block, run, rest) = if run(first).len() <= run(last).len() {
                (first, run(first), run(first).end..group.run.end)
            } else {
                (last, run(last), group.run.start..run(last).start)
            };
            group.run = rest;
            self.blocks[block].group = next;
            self.groups.push(Group { run: run.clone(), is_waiting: false });
            return Some(run.start as usize..run.end as usize);
        }
    }

    pub fn states(&self, run: Range<usize>) -> &[u32] {
        &self.order[run]
    }

    pub fn into_partition(self) -> Partition {
        Partition::renumbered(self.places.iter().map(|p| p.block as usize), self.blocks.len())
    }
}
