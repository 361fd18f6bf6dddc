//! A machine's file: rules with wildcards, of which the first that fits applies.

use std::collections::HashSet;
use std::path::Path;

use ctrnn_core::files::{Cause, FileError, parse_json, read_text};
use serde::Deserialize;

use super::{Action, Machine};

const FORMAT: &str = "stack-machine/1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(rename = "format")]
    _format: Option<String>,
    states: usize,
    stacks: usize,
    rules: Vec<Pattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pattern {
    state: usize,
    read: String,
    next: usize,
    act: Vec<Word>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Word {
    Keep,
    Push0,
    Push1,
    Pop,
}

impl Machine {
    /// Reads a file that [`from_json`](Self::from_json) can parse.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_json(&read_text(&path)?).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Parses a machine. A rule reads a symbol for each stack: `0` or `1` on top, `_` for empty, or
    /// `*` for anything. The first rule that fits applies, and where none does the machine halts.
    ///
    /// ```
    /// let eraser = dma::stack::Machine::from_json(r#"{"states": 2, "stacks": 1, "rules": [
    ///     {"state": 0, "read": "_", "next": 1, "act": ["keep"]},
    ///     {"state": 0, "read": "*", "next": 0, "act": ["pop"]}]}"#)?;
    /// assert_eq!(eraser.compile()?.start::<f64>(&[[true, false]])?.finish(100)?, 3);
    /// # Ok::<(), dma::Error>(())
    /// ```
    pub fn from_json(text: &str) -> Result<Self, FileError> {
        let fault = |message: String| FileError::from(Cause::Syntax(message));
        let Fields { states, stacks, rules, .. } = parse_json(text, FORMAT)?;
        for (index, pattern) in rules.iter().enumerate() {
            let fault = |cause| fault(format!("rules[{index}]: {cause}"));
            pattern.check(states, stacks).map_err(fault)?;
        }
        let mut machine =
            Self::new(states, stacks, |_, _| (states - 1, vec![Action::Keep; stacks]))
                .map_err(|error| fault(error.to_string()))?;
        let (mut seen, mut is_set) = (HashSet::new(), vec![false; machine.rules.len()]);
        for pattern in rules.iter().filter(|pattern| seen.insert((pattern.state, &pattern.read))) {
            for place in pattern.places() {
                if !std::mem::replace(&mut is_set[place], true) {
                    let rule = &mut machine.rules[place];
                    (rule.next, rule.actions) = (pattern.next, pattern.actions());
                }
            }
        }
        Ok(machine)
    }
}

impl Pattern {
    fn check(&self, states: usize, stacks: usize) -> Result<(), String> {
        let last = states.saturating_sub(1);
        Err(if self.state >= last {
            format!("state is {}, but must be below {last}, where the machine halts", self.state)
        } else if self.next > last {
            format!("next is {}, but the last state is {last}", self.next)
        } else if self.read.len() != stacks || self.read.contains(|symbol| !"01_*".contains(symbol))
        {
            format!("read needs one of 0, 1, _ and * for each stack, {stacks} in all")
        } else if self.act.len() != stacks {
            format!("act needs an action for each stack, {stacks} in all")
        } else {
            return Ok(());
        })
    }

    /// The places among a machine's rules of all that it fits.
    fn places(&self) -> Vec<usize> {
        self.read.chars().rev().fold(vec![self.state], |places, symbol| {
            let digits = "_01".find(symbol).map_or(0..3, |digit| digit..digit + 1);
            places
                .iter()
                .flat_map(|place| digits.clone().map(move |digit| 3 * place + digit))
                .collect()
        })
    }

    fn actions(&self) -> Vec<Action> {
        let action = |word: &Word| match word {
            Word::Keep => Action::Keep,
            Word::Push0 => Action::Push(false),
            Word::Push1 => Action::Push(true),
            Word::Pop => Action::Pop,
        };
        self.act.iter().map(action).collect()
    }
}
