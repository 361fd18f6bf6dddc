//! δ-bisimilarity: for each pair of states, the least δ at which it holds.
//!
//! Pairs leave the relation from the furthest to the nearest. With each go those that have a move
//! which only it could still answer.

use std::cmp::Reverse;

use ndarray::Array2;

use super::error::at_most;
use super::system::Transition;
use super::{Error, TransitionSystem};

const MAX_CELLS: usize = 100_000_000;

/// How far two finite systems are from being bisimilar.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distances {
    /// The least δ at which each initial state of either system is δ-bisimilar to one of the
    /// other. It is infinite if the labels alone tell the systems apart.
    pub delta: f64,
    /// The same for each pair of states, a row for each of the first system. This is the least
    /// bisimulation function: the pairs at most δ form the largest δ-bisimulation.
    pub between: Array2<f64>,
}

/// One system's moves, and how many answers the other system has left for them.
struct Challenges {
    /// In the order of their targets and labels. A run with both equal is one challenge.
    moves: Vec<Transition>,
    /// Where each challenge's moves start, and where each target's challenges start.
    first_move: Vec<usize>,
    first_challenge: Vec<usize>,
    /// For each challenge, and each state of the other system.
    answers: Array2<u32>,
}

impl Challenges {
    fn new(mut moves: Vec<Transition>, states: usize, others: &[Transition], width: usize) -> Self {
        moves.sort_unstable_by_key(|t| (t.to, t.label));
        let key = |index: usize| (moves[index].to, moves[index].label);
        let mut first_move: Vec<_> =
            (0..moves.len()).filter(|&index| index == 0 || key(index - 1) != key(index)).collect();
        let before = |state| first_move.partition_point(|&m| (moves[m].to as usize) < state);
        let first_challenge = (0..=states).map(before).collect();
        let mut by_label = others.to_vec();
        by_label.sort_unstable_by_key(|t| t.label);
        let mut answers = Array2::zeros((first_move.len(), width));
        for (challenge, &first) in first_move.iter().enumerate() {
            let label = moves[first].label;
            let alike = by_label[by_label.partition_point(|t| t.label < label)..].iter();
            for answer in alike.take_while(|t| t.label == label) {
                answers[[challenge, answer.from as usize]] += 1;
            }
        }
        first_move.push(moves.len());
        Self { moves, first_move, first_challenge, answers }
    }

    fn sources(&self, challenge: usize) -> impl Iterator<Item = usize> {
        let moves = &self.moves[self.first_move[challenge]..self.first_move[challenge + 1]];
        moves.iter().map(|t| t.from as usize)
    }

    /// The label and the number of each challenge that ends in a state.
    fn ending_in(&self, state: usize) -> impl Iterator<Item = (u32, usize)> {
        let challenges = self.first_challenge[state]..self.first_challenge[state + 1];
        challenges.map(|challenge| (self.moves[self.first_move[challenge]].label, challenge))
    }
}

/// The relation as it shrinks. A pair that is still in it has the distance NaN.
struct Relation {
    between: Array2<f64>,
    leaving: Vec<[usize; 2]>,
}

impl Relation {
    /// Removes the pairs in which the state `other` cannot answer this challenge of `side`.
    fn lose(&mut self, side: usize, sources: impl Iterator<Item = usize>, other: usize, at: f64) {
        sources
            .for_each(|own| self.remove(if side == 0 { [own, other] } else { [other, own] }, at));
    }

    fn remove(&mut self, pair: [usize; 2], at: f64) {
        if self.between[pair].is_nan() {
            self.between[pair] = at;
            self.leaving.push(pair);
        }
    }

    fn settle(&mut self, sides: &mut [Challenges; 2], at: f64) {
        let mut alike = Vec::new();
        while let Some([p, q]) = self.leaving.pop() {
            let mut theirs = sides[1].ending_in(q).peekable();
            for (label, mine) in sides[0].ending_in(p) {
                while theirs.next_if(|their| their.0 < label).is_some() {}
                alike.extend(theirs.next_if(|their| their.0 == label).map(|their| [mine, their.1]));
            }
            drop(theirs);
            for (challenges, side) in alike.drain(..).flat_map(|both| [(both, 0), (both, 1)]) {
                let [first, second] = &mut *sides;
                let (own, other) = if side == 0 { (first, second) } else { (second, first) };
                for state in other.sources(challenges[1 - side]) {
                    own.answers[[challenges[side], state]] -= 1;
                    if own.answers[[challenges[side], state]] == 0 {
                        self.lose(side, own.sources(challenges[side]), state, at);
                    }
                }
            }
        }
    }
}

impl TransitionSystem {
    /// The least δ at which two systems are δ-bisimilar: related states are observed at most δ
    /// apart, and each move of one is answered by one with the same label that keeps them related.
    ///
    /// `distance` gives the distance between what is observed of a state here and of one in
    /// `other`. Time and memory grow with each system's size times the other's states, which may
    /// be 100 million in all.
    ///
    /// ```
    /// let ring = bisim::finite::TransitionSystem::new(2, [(0, "go", 1), (1, "go", 0)])?;
    /// let (mine, theirs) = ([0.0_f64, 1.0], [0.0, 1.25]);
    /// assert_eq!(ring.distances(&ring, |p, q| (mine[p] - theirs[q]).abs())?.delta, 0.25);
    /// # Ok::<(), bisim::finite::Error>(())
    /// ```
    pub fn distances(
        &self,
        other: &Self,
        distance: impl Fn(usize, usize) -> f64,
    ) -> Result<Distances, Error> {
        let (rows, columns) = (self.states, other.states);
        let cells = ((self.transitions.len() + rows).saturating_mul(columns))
            .saturating_add((other.transitions.len() + columns).saturating_mul(rows));
        at_most("pairs of a state with a state or a transition", cells, MAX_CELLS)?;

        let theirs: Vec<_> = self.translate(other).0.collect();
        let mut sides = [
            Challenges::new(self.transitions.clone(), rows, &theirs, columns),
            Challenges::new(theirs, columns, &self.transitions, rows),
        ];
        let between = Array2::from_elem((rows, columns), f64::NAN);
        let mut relation = Relation { between, leaving: Vec::new() };
        for (side, own) in sides.iter().enumerate() {
            for ((challenge, state), _) in own.answers.indexed_iter().filter(|cell| *cell.1 == 0) {
                relation.lose(side, own.sources(challenge), state, f64::INFINITY);
            }
        }
        relation.settle(&mut sides, f64::INFINITY);

        let mut pairs = Vec::new();
        for ((p, q), settled) in relation.between.indexed_iter() {
            let apart = Some(distance(p, q)).filter(|&apart| apart >= 0.0);
            let apart = apart.ok_or(Error::Distance(p, q))?;
            pairs.extend(settled.is_nan().then_some((apart, p as u32, q as u32)));
        }
        // The bits of floats that are not negative are in their order, once −0 is 0.
        pairs.sort_unstable_by_key(|pair| Reverse(pair.0.abs().to_bits()));
        for (apart, p, q) in pairs {
            relation.remove([p as usize, q as usize], apart);
            relation.settle(&mut sides, apart);
        }

        let between = relation.between;
        let initial = [&self.initial, &other.initial];
        let worst = |side: usize| {
            let apart = |p, q| between[if side == 0 { [p, q] } else { [q, p] }];
            let nearest =
                |&p| initial[1 - side].iter().map(|&q| apart(p, q)).fold(f64::INFINITY, f64::min);
            initial[side].iter().map(nearest).fold(0.0, f64::max)
        };
        Ok(Distances { delta: worst(0).max(worst(1)), between })
    }
}
