//! A finite control with stacks of bits.

use ctrnn_core::Place;

use crate::Error;
use crate::error::{check_index, check_limit};

/// The most pairs of a state and a reading of the stacks.
const MAX_RULES: u64 = 1_000_000;

/// What a step does to one stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Nothing.
    Keep,
    /// Puts a bit on top.
    Push(bool),
    /// Takes the top away, if there is one.
    Pop,
}

/// A machine that reads the top of each stack, acts on each, and changes state. It starts in state
/// 0 and halts in the last.
///
/// ```
/// use dma::stack::{Action, Machine};
///
/// let eraser = Machine::new(2, 1, |_state, tops| (usize::from(tops[0].is_none()), vec![Action::Pop]))?;
/// assert_eq!(eraser.compile()?.start::<f64>(&[[true, false]])?.finish(100)?, 3);
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    states: usize,
    stacks: usize,
    /// State after state, and then by the reading as a number in base 3: stack 0 is its last digit,
    /// and empty, 0 and 1 are the digits in order.
    pub(super) rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Rule {
    pub state: usize,
    pub tops: Vec<Option<bool>>,
    pub next: usize,
    pub actions: Vec<Action>,
}

/// Where a machine is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Configuration {
    /// The state.
    pub state: usize,
    /// The bits of each stack, the top first.
    pub stacks: Vec<Vec<bool>>,
}

impl Machine {
    /// `rule` gives the next state and an action for each stack. It is asked once for each state
    /// but the last and each reading of the tops, where an empty stack reads as `None`.
    pub fn new(
        states: usize,
        stacks: usize,
        mut rule: impl FnMut(usize, &[Option<bool>]) -> (usize, Vec<Action>),
    ) -> Result<Self, Error> {
        Place::Field("the number of states").check_positive(states as f64)?;
        let readings = 3f64.powi(stacks.min(600) as i32);
        check_limit("rules", states as f64 * readings, MAX_RULES)?;
        let mut rules = Vec::new();
        for state in 0..states - 1 {
            for reading in 0..readings as usize {
                let top = |stack| [None, Some(false), Some(true)][reading / 3usize.pow(stack) % 3];
                let tops: Vec<_> = (0..stacks as u32).map(top).collect();
                let (next, actions) = rule(state, &tops);
                check_index("the machine", "state", next, states)?;
                check_count("a rule", "actions", actions.len(), stacks)?;
                rules.push(Rule { state, tops, next, actions });
            }
        }
        Ok(Self { states, stacks, rules })
    }

    /// The thesis's example. It moves the n bits of stack 0 onto stack 1, which reverses them, in
    /// 2n + 1 steps.
    pub fn copy() -> Self {
        let rule = |state, tops: &[Option<bool>]| match (state, tops[0]) {
            (0, Some(bit)) => (1, vec![Action::Keep, Action::Push(bit)]),
            (0, None) => (2, vec![Action::Keep; 2]),
            _ => (0, vec![Action::Pop, Action::Keep]),
        };
        Self::new(3, 2, rule).expect("the copy machine is valid")
    }

    /// The number of states, the halting one included.
    pub fn states(&self) -> usize {
        self.states
    }

    /// The number of stacks.
    pub fn stacks(&self) -> usize {
        self.stacks
    }
}

pub(super) fn check_count(
    owner: &'static str,
    unit: &'static str,
    found: usize,
    expected: usize,
) -> Result<(), ctrnn_core::Error> {
    let error = ctrnn_core::Error::Length { place: Place::Field(owner), unit, found, expected };
    if found == expected { Ok(()) } else { Err(error) }
}
