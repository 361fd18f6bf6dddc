//! Labelled transition systems.

use std::collections::{BTreeSet, HashMap};

use super::error::at_most;
use super::{Error, Partition, refine};

const MAX_SIZE: usize = 200_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Transition {
    pub from: u32,
    pub label: u32,
    pub to: u32,
}

/// States 0, 1, …, and labelled transitions between them. It may be nondeterministic.
///
/// ```
/// use bisim::finite::TransitionSystem;
///
/// let late = TransitionSystem::new(3, [(0, "pay", 1), (1, "tea", 2), (1, "milk", 2)])?;
/// let early = [(0, "pay", 1), (0, "pay", 2), (1, "tea", 3), (2, "milk", 3)];
/// assert!(!late.is_bisimilar(&TransitionSystem::new(4, early)?));
/// # Ok::<(), bisim::finite::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TransitionSystem {
    pub(super) states: usize,
    pub(super) transitions: Vec<Transition>,
    pub(super) labels: Vec<String>,
    pub(super) initial: Vec<usize>,
    /// One for each state, or none.
    pub(super) names: Vec<String>,
}

impl TransitionSystem {
    /// From `(from, label, to)`, with at most 200 million states and as many transitions. State 0
    /// is the initial one.
    pub fn new(
        states: usize,
        transitions: impl IntoIterator<Item = (usize, impl AsRef<str>, usize)>,
    ) -> Result<Self, Error> {
        at_most("states", states, MAX_SIZE)?;
        let (mut numbers, mut labels, mut list) = (HashMap::new(), Vec::new(), Vec::new());
        for (index, (from, label, to)) in transitions.into_iter().enumerate() {
            at_most("transitions", index + 1, MAX_SIZE)?;
            check_state("transition", index, from.max(to), states)?;
            let label = numbers.get(label.as_ref()).copied().unwrap_or_else(|| {
                numbers.insert(label.as_ref().to_owned(), labels.len() as u32);
                labels.push(label.as_ref().to_owned());
                labels.len() as u32 - 1
            });
            list.push(Transition { from: from as u32, label, to: to as u32 });
        }
        let initial = (0..states.min(1)).collect();
        Ok(Self { states, transitions: list, labels, initial, names: Vec::new() })
    }

    /// The abstraction that suffix words make: a state for each word and each of its suffixes,
    /// named by it, and a transition that drops the first letter. The given words are initial.
    pub fn of_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let words: Vec<_> = words.into_iter().collect();
        let given = || words.iter().map(AsRef::as_ref).filter(|word| !word.is_empty());
        let letters = given().map(|word| word.len().saturating_pow(2) / 2);
        at_most("letters in all suffixes", letters.fold(0, usize::saturating_add), MAX_SIZE)?;
        let suffixes = given().flat_map(|word| word.char_indices().map(|(at, _)| &word[at..]));
        let all = Vec::from_iter(suffixes.collect::<BTreeSet<_>>());
        let state = |word: &str| all.binary_search(&word).ok();
        let onwards = all.iter().enumerate().filter_map(|(from, word)| {
            Some((from, "", state(&word[word.chars().next()?.len_utf8()..])?))
        });
        Self::new(all.len(), onwards)?.with_initial(given().filter_map(state))?.with_names(&all)
    }

    /// Sets the initial states.
    pub fn with_initial(self, initial: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        let check = |(index, state)| check_state("initial state", index, state, self.states);
        let initial: Result<BTreeSet<_>, _> = initial.into_iter().enumerate().map(check).collect();
        Ok(Self { initial: initial?.into_iter().collect(), ..self })
    }

    /// Names each state, for [`to_dot`](Self::to_dot).
    pub fn with_names(self, names: impl IntoIterator<Item = impl ToString>) -> Result<Self, Error> {
        let names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
        self.check_length("list of names", names.len())?;
        Ok(Self { names, ..self })
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The initial states, in order.
    pub fn initial(&self) -> &[usize] {
        &self.initial
    }

    /// Each `(from, label, to)`.
    pub fn transitions(&self) -> impl ExactSizeIterator<Item = (usize, &str, usize)> {
        let label = |t: &Transition| self.labels[t.label as usize].as_str();
        self.transitions.iter().map(move |t| (t.from as usize, label(t), t.to as usize))
    }

    /// The coarsest bisimulation, in O(m log n) time for m transitions and n states.
    pub fn bisimulation(&self) -> Partition {
        let whole = Partition::renumbered(std::iter::repeat_n(0, self.states), 1);
        refine::coarsest(&self.transitions, self.labels.len(), &whole)
    }

    /// The coarsest bisimulation that keeps apart what `observed` keeps apart.
    pub fn refine(&self, observed: &Partition) -> Result<Partition, Error> {
        self.check_length("partition", observed.block_of.len())?;
        Ok(refine::coarsest(&self.transitions, self.labels.len(), observed))
    }

    /// The system whose states are the blocks, each named as its least state is. It is bisimilar
    /// to this one if the partition is a bisimulation.
    pub fn quotient(&self, partition: &Partition) -> Result<Self, Error> {
        self.check_length("partition", partition.block_of.len())?;
        let block = |state: u32| partition.block_of[state as usize] as u32;
        let merged = |t: &Transition| Transition { from: block(t.from), to: block(t.to), ..*t };
        let mut transitions: Vec<_> = self.transitions.iter().map(merged).collect();
        transitions.sort_unstable();
        transitions.dedup();
        let mut names = Vec::new();
        for (name, &block) in self.names.iter().zip(&partition.block_of) {
            names.extend((block == names.len()).then(|| name.clone()));
        }
        let (states, labels) = (partition.count(), self.labels.clone());
        Self { states, transitions, labels, initial: Vec::new(), names }
            .with_initial(self.initial.iter().map(|&state| partition.block_of[state]))
    }

    /// Whether each initial state of either system is bisimilar to one of the other.
    pub fn is_bisimilar(&self, other: &Self) -> bool {
        let (theirs, labels) = self.translate(other);
        let offset = self.states as u32;
        let moved = |t: Transition| Transition { from: t.from + offset, to: t.to + offset, ..t };
        let both: Vec<_> = self.transitions.iter().copied().chain(theirs.map(moved)).collect();
        let whole = Partition::renumbered(std::iter::repeat_n(0, self.states + other.states), 1);
        let partition = refine::coarsest(&both, labels, &whole);
        let blocks = |system: &Self, offset: usize| -> BTreeSet<_> {
            system.initial.iter().map(|state| partition.block_of[offset + state]).collect()
        };
        blocks(self, 0) == blocks(other, self.states)
    }

    /// The other's transitions, with their labels numbered as here, and a bound on those numbers.
    pub(super) fn translate(&self, other: &Self) -> (impl Iterator<Item = Transition>, usize) {
        let numbers = Partition::by(self.labels.iter().chain(&other.labels));
        let (count, first) = (numbers.count(), self.labels.len());
        let label = move |t: &Transition| numbers.block_of[first + t.label as usize] as u32;
        (other.transitions.iter().map(move |t| Transition { label: label(t), ..*t }), count)
    }

    fn check_length(&self, what: &'static str, found: usize) -> Result<(), Error> {
        let states = self.states;
        if found == states { Ok(()) } else { Err(Error::Length { what, found, states }) }
    }
}

fn check_state(
    what: &'static str,
    index: usize,
    state: usize,
    states: usize,
) -> Result<usize, Error> {
    if state < states { Ok(state) } else { Err(Error::NoSuchState { what, index, state, states }) }
}
