//! An order of elimination that keeps the zeros of the Schur complement.
//!
//! Two rows have an entry there only if they share a block or a scalar, so the matrix is a sum of
//! dense cliques. Eliminating a row merges its cliques into one dense *front*, and leaves the
//! front's other rows as a new clique. The row with the fewest neighbours goes first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use crate::sdp::Error;

/// What it costs, in arithmetic operations, to keep a front apart: for each entry, and once.
const COST_OF_AN_ENTRY: f64 = 100.0;
const COST_OF_A_FRONT: f64 = 50_000.0;

/// A dense part of the matrix.
#[derive(Default)]
pub(super) struct Front {
    /// The rows that are eliminated here.
    pub pivots: Vec<usize>,
    /// The rows that are passed on.
    pub rest: Vec<usize>,
    /// The cliques that are assembled here, in order.
    pub cliques: Vec<usize>,
    /// The earlier fronts that pass their remainders to this one.
    pub children: Vec<usize>,
}

impl Front {
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.pivots.iter().chain(&self.rest).copied()
    }

    pub fn size(&self) -> usize {
        self.pivots.len() + self.rest.len()
    }

    fn entries(&self) -> f64 {
        (self.size() as f64).powi(2)
    }

    /// What it would cost with so many more pivots.
    fn cost(&self, more: usize) -> f64 {
        let (pivots, rest) = ((self.pivots.len() + more) as f64, self.rest.len() as f64);
        let size = pivots + rest;
        (size.powi(3) - rest.powi(3)) / 3.0 + COST_OF_AN_ENTRY * size * size + COST_OF_A_FRONT
    }
}

/// The fronts, in the order of elimination. `admit` is told how many entries they have so far.
pub(super) fn split(
    size: usize,
    cliques: Vec<Vec<usize>>,
    admit: impl Fn(f64) -> Result<(), Error>,
) -> Result<Vec<Front>, Error> {
    let given = cliques.len();
    let mut graph = Graph::new(size, cliques);
    let mut queue: BinaryHeap<_> =
        (0..size).map(|row| Reverse((graph.most_neighbours(row), row))).collect();
    let (mut fronts, mut entries) = (Vec::<Front>::new(), 0.0);
    while let Some(Reverse((expected, row))) = queue.pop() {
        let (pivots, rest) = graph.front_of(row);
        if pivots.is_empty() {
            continue;
        } else if rest.len() > expected + expected / 8 {
            queue.push(Reverse((rest.len(), row)));
            continue;
        }
        let mut cliques = graph.eliminate(row, &rest);
        let remainders = cliques.split_off(cliques.partition_point(|&clique| clique < given));
        let mut front = Front { pivots, rest, cliques, children: Vec::new() };
        for index in remainders.into_iter().rev().map(|clique| clique - given) {
            let child = &mut fronts[index];
            if front.cost(child.pivots.len()) < front.cost(0) + child.cost(0) {
                entries -= child.entries();
                let child = take(child);
                front.pivots.extend(child.pivots);
                front.cliques.extend(child.cliques);
                front.children.extend(child.children);
            } else {
                front.children.push(index);
            }
        }
        entries += front.entries();
        admit(entries)?;
        fronts.push(front);
    }
    Ok(without_absorbed(fronts))
}

fn without_absorbed(fronts: Vec<Front>) -> Vec<Front> {
    let (mut kept, mut numbers) = (Vec::new(), Vec::new());
    for mut front in fronts {
        numbers.push(kept.len());
        if !front.pivots.is_empty() {
            front.pivots.sort_unstable();
            front.cliques.sort_unstable();
            front.children.iter_mut().for_each(|child| *child = numbers[*child]);
            kept.push(front);
        }
    }
    kept
}

/// What is left of the matrix.
struct Graph {
    /// The given cliques, then each front's remainder. One that was merged is empty.
    cliques: Vec<Vec<usize>>,
    /// For each row, its cliques in order, among some that were merged.
    cliques_of: Vec<Vec<usize>>,
    /// For each row, how many cliques it is still in.
    counts: Vec<usize>,
    /// Zeros between calls.
    hits: Vec<usize>,
}

impl Graph {
    fn new(size: usize, cliques: Vec<Vec<usize>>) -> Self {
        let mut cliques_of = vec![Vec::new(); size];
        for (clique, rows) in cliques.iter().enumerate() {
            rows.iter().for_each(|&row| cliques_of[row].push(clique));
        }
        let counts = cliques_of.iter().map(Vec::len).collect();
        Self { cliques, cliques_of, counts, hits: vec![0; size] }
    }

    /// Before any elimination.
    fn most_neighbours(&self, row: usize) -> usize {
        self.cliques_of[row].iter().map(|&clique| self.cliques[clique].len() - 1).sum()
    }

    /// The rows of this row's cliques: those that are in no others, and the rest.
    fn front_of(&mut self, row: usize) -> (Vec<usize>, Vec<usize>) {
        let mut rows = Vec::new();
        for &other in self.cliques_of[row].iter().flat_map(|&clique| &self.cliques[clique]) {
            rows.extend((self.hits[other] == 0).then_some(other));
            self.hits[other] += 1;
        }
        rows.into_iter().partition(|&other| take(&mut self.hits[other]) == self.counts[other])
    }

    /// Replaces this row's cliques, which it returns, by one of the `rest`.
    fn eliminate(&mut self, row: usize, rest: &[usize]) -> Vec<usize> {
        let mut merged = take(&mut self.cliques_of[row]);
        merged.retain(|&clique| !self.cliques[clique].is_empty());
        for &clique in &merged {
            take(&mut self.cliques[clique]).into_iter().for_each(|other| self.counts[other] -= 1);
        }
        for &other in rest {
            let own = &mut self.cliques_of[other];
            // Sweeping each time would be quadratic for a row that links many blocks.
            if own.len() > 2 * self.counts[other] {
                own.retain(|&clique| !self.cliques[clique].is_empty());
            }
            own.push(self.cliques.len());
            self.counts[other] += 1;
        }
        self.cliques.push(rest.to_vec());
        merged
    }
}
