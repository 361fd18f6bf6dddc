//! The network of a stack machine: three layers in a ring, one of which is active at a time.
//!
//! | layer | neurons | for each stack |
//! |---|---|---|
//! | read | one for each state | its code g, its top, whether it has one |
//! | match | one for each rule, and one for having halted | g, and g popped |
//! | act | one for each state | g kept, pushed or popped: 0 unless the rule chose that |

use ctrnn_core::{Activation, Network};

use super::{Action, Machine};
use crate::Error;
use crate::wiring::{Affine, Source, Wiring};

/// A [`Machine`] as a saturated-linear network. [`start`](Self::start) runs it.
#[derive(Clone, Debug, PartialEq)]
pub struct Compiled {
    network: Network,
    pub(super) states: usize,
    pub(super) stacks: Vec<StackNeurons>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct StackNeurons {
    pub code: usize,
    pub top: usize,
    pub filled: usize,
    pub kept: usize,
    pub pushed: usize,
    pub popped: usize,
    carried: usize,
    shortened: usize,
}

impl Machine {
    /// The network, which has 2s + (s − 1)·3ᵖ + 8p + 1 neurons for s states and p stacks.
    pub fn compile(&self) -> Result<Compiled, Error> {
        let (states, count) = (self.states(), self.stacks());
        let mut wiring = Wiring::default();
        let mut block = |size: usize| {
            let first = wiring.neurons();
            (0..size).for_each(|_| _ = wiring.add_neuron(1.0, 0.0, 1.0, 0.0));
            first
        };
        block(states);
        let [code, top, filled] = [count; 3].map(&mut block);
        // A sum takes these before any code, so that its whole part is gone before it could round.
        let (matched, halted) = (block(self.rules.len()), block(1));
        let [carried, shortened, kept, pushed, popped] = [count; 5].map(&mut block);
        let next = block(states);
        let neurons_of = |h| StackNeurons {
            code: code + h,
            top: top + h,
            filled: filled + h,
            kept: kept + h,
            pushed: pushed + h,
            popped: popped + h,
            carried: carried + h,
            shortened: shortened + h,
        };
        let stacks: Vec<_> = (0..count).map(neurons_of).collect();

        let mut add = |into: usize, weight: f64, from: usize, offset: f64| {
            wiring.connect(into, 1.0, Affine::of(Source::Neuron(from)).scaled(weight, offset));
        };
        (0..states).for_each(|state| add(state, 1.0, next + state, 0.0));
        add(halted, 1.0, states - 1, 0.0);
        add(next + states - 1, 1.0, halted, 0.0);
        for stack in &stacks {
            for (result, offset) in [(stack.kept, -2.0), (stack.pushed, 0.0), (stack.popped, 0.0)] {
                add(stack.code, 1.0, result, 0.0);
                add(stack.top, 4.0, result, offset);
                add(stack.filled, 4.0, result, 0.0);
            }
            add(stack.carried, 1.0, stack.code, 0.0);
            add(stack.shortened, 4.0, stack.code, -1.0);
            add(stack.shortened, -2.0, stack.top, 0.0);
            // Each of these is held at 0 by its offset, unless a rule lifts it.
            add(stack.kept, 1.0, stack.carried, -1.0);
            add(stack.pushed, 0.25, stack.carried, -1.0);
            add(stack.popped, 1.0, stack.shortened, -1.0);
            add(stack.kept, 1.0, halted, 0.0);
        }
        for (neuron, rule) in (matched..).zip(&self.rules) {
            add(neuron, 1.0, rule.state, 0.0);
            add(next + rule.next, 1.0, neuron, 0.0);
            for ((stack, top), action) in stacks.iter().zip(&rule.tops).zip(&rule.actions) {
                // Each reading adds 0 if it is the rule's, and −1 if not.
                match top {
                    None => add(neuron, -1.0, stack.filled, 0.0),
                    Some(true) => add(neuron, 1.0, stack.top, -1.0),
                    Some(false) => {
                        add(neuron, 1.0, stack.filled, -1.0);
                        add(neuron, -1.0, stack.top, 0.0);
                    }
                }
                match *action {
                    Action::Keep => add(stack.kept, 1.0, neuron, 0.0),
                    Action::Push(bit) => {
                        add(stack.pushed, if bit { 1.75 } else { 1.25 }, neuron, 0.0)
                    }
                    Action::Pop => add(stack.popped, 1.0, neuron, 0.0),
                }
            }
        }
        Ok(Compiled { network: wiring.build(0, Activation::SaturatedLinear)?, states, stacks })
    }
}

impl Compiled {
    /// Updates of the network for each step of the machine.
    pub const TICKS: usize = 3;

    /// The network, in discrete time: one Euler step of 1 is a tick. Between steps of the machine
    /// its first outputs mark the state, and the next are the stacks' codes.
    pub fn network(&self) -> &Network {
        &self.network
    }
}
