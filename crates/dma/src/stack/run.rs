//! Running a stack machine's network, exactly.

use super::machine::check_count;
use super::number::{decode, encode};
use super::{Compiled, Configuration, Number};
use crate::Error;

/// A [`Compiled`] machine on its way. Only the network computes; the run adds a count of each
/// stack's depth, to stop before a code would be rounded.
#[derive(Clone, Debug)]
pub struct Run<'a, N> {
    compiled: &'a Compiled,
    /// For each neuron, those that hear it and how strongly.
    listeners: Vec<Vec<(usize, N)>>,
    drive: Vec<N>,
    outputs: Vec<N>,
    depths: Vec<usize>,
    steps: u64,
}

impl Compiled {
    /// Starts in state 0 with these stacks, each with its top first.
    pub fn start<N: Number>(&self, stacks: &[impl AsRef<[bool]>]) -> Result<Run<'_, N>, Error> {
        check_count("the start", "stacks", stacks.len(), self.stacks.len())?;
        let network = self.network();
        let exact = |weight: f64| N::quarters((4.0 * weight) as i8);
        let flag = |is_set: bool| N::quarters(if is_set { 4 } else { 0 });
        let mut outputs: Vec<_> = (0..network.neurons()).map(|neuron| flag(neuron == 0)).collect();
        for (index, (neurons, stack)) in self.stacks.iter().zip(stacks).enumerate() {
            let stack = stack.as_ref();
            outputs[neurons.code] = encode(stack).ok_or(too_deep::<N>(index, stack.len(), 0))?;
            outputs[neurons.top] = flag(stack.first() == Some(&true));
            outputs[neurons.filled] = flag(!stack.is_empty());
        }
        let mut listeners = vec![Vec::new(); network.neurons()];
        for (into, from, weight) in network.weights().entries() {
            listeners[from].push((into, exact(weight)));
        }
        Ok(Run {
            compiled: self,
            listeners,
            drive: network.drive().into_iter().copied().map(exact).collect(),
            outputs,
            depths: stacks.iter().map(|stack| stack.as_ref().len()).collect(),
            steps: 0,
        })
    }
}

impl<N: Number> Run<'_, N> {
    /// Takes one step of the machine, unless it has halted. After an error the run is as it was.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.is_halted() {
            return Ok(());
        }
        let (acted, zero) = (self.tick(&self.tick(&self.outputs)), N::quarters(0));
        let mut depths = self.depths.clone();
        for (index, (stack, depth)) in self.compiled.stacks.iter().zip(&mut depths).enumerate() {
            if acted[stack.pushed] > zero {
                *depth += 1;
            } else if acted[stack.kept] == zero {
                *depth = depth.saturating_sub(1);
            }
            if *depth > N::MAX_DEPTH {
                return Err(too_deep::<N>(index, *depth, self.steps + 1));
            }
        }
        (self.outputs, self.depths) = (self.tick(&acted), depths);
        self.steps += 1;
        Ok(())
    }

    /// Steps until the machine halts, and returns how many steps it has taken in all. It is an
    /// error if that needs more than `max_steps` from here.
    pub fn finish(&mut self, max_steps: u64) -> Result<u64, Error> {
        let last = self.steps.saturating_add(max_steps);
        while !self.is_halted() {
            if self.steps == last {
                return Err(Error::NotHalted(self.steps));
            }
            self.step()?;
        }
        Ok(self.steps)
    }

    /// Whether the machine is in its last state.
    pub fn is_halted(&self) -> bool {
        self.outputs[self.compiled.states - 1] > N::quarters(0)
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The output of every neuron.
    pub fn outputs(&self) -> &[N] {
        &self.outputs
    }

    /// The [code](encode) of each stack.
    pub fn codes(&self) -> &[N] {
        &self.outputs[self.compiled.states..][..self.compiled.stacks.len()]
    }

    /// The state and the stacks, read from the neurons.
    pub fn configuration(&self) -> Configuration {
        Configuration {
            state: self.outputs.iter().take_while(|&output| *output == N::quarters(0)).count(),
            stacks: self.codes().iter().cloned().map(decode).collect(),
        }
    }

    fn tick(&self, outputs: &[N]) -> Vec<N> {
        let (zero, one) = (N::quarters(0), N::quarters(4));
        let mut sums = self.drive.clone();
        let active = outputs.iter().zip(&self.listeners).filter(|&(output, _)| *output != zero);
        for (output, listeners) in active {
            for (into, weight) in listeners {
                sums[*into] = sums[*into].clone() + weight.clone() * output.clone();
            }
        }
        for sum in &mut sums {
            if *sum < zero {
                *sum = zero.clone();
            } else if *sum > one {
                *sum = one.clone();
            }
        }
        sums
    }
}

fn too_deep<N: Number>(stack: usize, depth: usize, steps: u64) -> Error {
    Error::StackTooDeep { stack, depth, steps, number: N::NAME, limit: N::MAX_DEPTH }
}
