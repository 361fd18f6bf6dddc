//! Paige and Tarjan's refinement, with labels.
//!
//! Within a block, all states or none have a transition with a given label into a given group of
//! blocks. Each round takes a block out of its group, at most half of it, and restores that from
//! the transitions into that block alone. So each transition is looked at log n times at most.

use std::ops::Range;

use super::Partition;
use super::blocks::Blocks;
use super::system::Transition;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Incoming {
    from: u32,
    label: u32,
    /// It counts the transitions from this state, with this label, into the target's group.
    counter: u32,
}

struct Refinement {
    blocks: Blocks,
    /// In the order of their targets.
    incoming: Vec<Incoming>,
    first_incoming: Vec<u32>,
    counts: Vec<u32>,
    unused_counters: Vec<u32>,
    /// For each label, the transitions into the splitter; and the labels that have any.
    by_label: Vec<Vec<u32>>,
    labels: Vec<u32>,
    /// For the label in hand: each state's counter for the splitter, and the states that have
    /// one, with their counters for the rest of its former group.
    new_counters: Vec<u32>,
    sources: Vec<(u32, u32)>,
}

pub(super) fn coarsest(transitions: &[Transition], labels: usize, given: &Partition) -> Partition {
    let states = given.block_of.len();
    if states == 0 {
        return given.clone();
    }
    let mut first_incoming = vec![0; states + 1];
    transitions.iter().for_each(|t| first_incoming[t.to as usize] += 1);
    (0..states).for_each(|state| first_incoming[state + 1] += first_incoming[state]);
    let mut incoming = vec![Incoming::default(); transitions.len()];
    for &Transition { from, label, to } in transitions {
        first_incoming[to as usize] -= 1;
        incoming[first_incoming[to as usize] as usize] = Incoming { from, label, counter: NONE };
    }
    let mut refinement = Refinement {
        blocks: Blocks::new(given),
        incoming,
        first_incoming,
        counts: Vec::new(),
        unused_counters: Vec::new(),
        by_label: vec![Vec::new(); labels],
        labels: Vec::new(),
        new_counters: vec![NONE; states],
        sources: Vec::new(),
    };
    refinement.split_by(0..states);
    while let Some(splitter) = refinement.blocks.detach() {
        refinement.split_by(splitter);
    }
    refinement.blocks.into_partition()
}

impl Refinement {
    fn split_by(&mut self, splitter: Range<usize>) {
        for &state in self.blocks.states(splitter) {
            let first = &self.first_incoming[state as usize..];
            for index in first[0]..first[1] {
                let Incoming { from, label, .. } = self.incoming[index as usize];
                if !self.blocks.is_alone(from) {
                    let list = &mut self.by_label[label as usize];
                    if list.is_empty() {
                        self.labels.push(label);
                    }
                    list.push(index);
                }
            }
        }
        while let Some(label) = self.labels.pop() {
            self.count(label as usize);
            self.split_three_ways();
        }
    }

    /// Moves this label's transitions into the splitter onto counters of their own.
    fn count(&mut self, label: usize) {
        for index in self.by_label[label].drain(..) {
            let Incoming { from, counter, .. } = &mut self.incoming[index as usize];
            let new = &mut self.new_counters[*from as usize];
            if *new == NONE {
                *new = self.unused_counters.pop().unwrap_or_else(|| {
                    self.counts.push(0);
                    self.counts.len() as u32 - 1
                });
                self.sources.push((*from, *counter));
            }
            if *counter != NONE {
                self.counts[*counter as usize] -= 1;
            }
            *counter = *new;
            self.counts[*new as usize] += 1;
        }
    }

    /// Parts the states that reach only the splitter, those that also reach the rest of its former
    /// group, and those that do not reach it.
    fn split_three_ways(&mut self) {
        self.sources.iter().for_each(|&(state, _)| self.blocks.mark(state));
        self.blocks.split();
        for (state, old) in self.sources.drain(..) {
            self.new_counters[state as usize] = NONE;
            if old != NONE && self.counts[old as usize] == 0 {
                self.unused_counters.push(old);
                self.blocks.mark(state);
            }
        }
        self.blocks.split();
    }
}
