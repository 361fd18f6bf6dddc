//! Wiring networks and interpreters into one plain network.

use std::collections::BTreeMap;
use std::ops::Range;

use ctrnn_core::{MAX_NEURONS, Network, Place};
use ndarray::Array1;

use crate::error::{check_index, check_limit};
use crate::input_limits::InputLimit;
use crate::port::Origin;
use crate::wiring::{Affine, Conjugacy, MAX_CONNECTIONS, Source, Wiring};
use crate::{CheckedNetwork, Component, Error, Part, Port, Signal};

/// Networks and interpreters whose outputs feed each other's data or program inputs. Loops are fine.
///
/// The whole has the parts' neurons, in the order they were added. Its inputs are the shared ones
/// that [`Signal::input`] names, then each port that has no wire, in the parts' order. It has the
/// first part's activation: other sigmoids are converted, keeping their states and what their wires
/// carry.
///
/// ```
/// use dma::{Composition, circuits};
///
/// let mut whole = Composition::new();
/// let gate = whole.add(circuits::bool_interpreter()?);
/// let programmer = whole.add(circuits::programmer());
/// whole.connect_program(programmer, gate);
/// assert_eq!(whole.open_ports()?, [gate.input(0), gate.input(1), programmer.input(0)]);
///
/// let nand = ctrnn_core::Simulation::new(20.0).inputs([1.0, 1.0, 1.0]).run(&whole.build()?)?;
/// assert!(nand.output[0] < 0.1);
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Composition {
    parts: Vec<Component>,
    wires: Vec<(Signal, Port)>,
    /// Each source and its interpreter, whose wires are not known until both have been added.
    programs: Vec<(Part, Part)>,
}

/// What reaches each input of each part, as signals of the whole and a constant.
struct Feeds {
    by_input: BTreeMap<(usize, usize), (Vec<Affine>, f64)>,
    open: Vec<Port>,
    inputs: usize,
}

impl Composition {
    /// With no parts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a network or an interpreter.
    pub fn add(&mut self, part: impl Into<Component>) -> Part {
        self.parts.push(part.into());
        Part(self.parts.len() - 1)
    }

    /// Feeds a signal to a port. Signals into one port add up. [`build`](Self::build) checks them.
    pub fn connect(&mut self, signal: Signal, port: Port) -> &mut Self {
        self.wires.push((signal, port));
        self
    }

    /// Makes the first outputs of `source`, with their range mapped onto [0, 1], the program of
    /// `interpreter`.
    pub fn connect_program(&mut self, source: Part, interpreter: Part) -> &mut Self {
        self.programs.push((source, interpreter));
        self
    }

    /// Where a part's neurons are in the whole, its hidden ones last.
    pub fn neurons(&self, part: Part) -> Range<usize> {
        let sizes = self.parts.iter().map(|part| part.network().neurons());
        sizes.clone().take(part.0).sum()..sizes.take(part.0.saturating_add(1)).sum()
    }

    /// The ports without a wire, which are the last inputs of the whole.
    pub fn open_ports(&self) -> Result<Vec<Port>, Error> {
        Ok(self.feeds(&self.placements()?)?.open)
    }

    /// Checks the parts' neurons and weights against the limits on size, which
    /// [`build`](Self::build) does first too. It builds nothing.
    pub fn check_size(&self) -> Result<(), Error> {
        check_limit("neurons", self.sum_over_parts(Network::neurons), MAX_NEURONS as u64)?;
        check_limit("connections", self.count_internal_connections(), MAX_CONNECTIONS)
    }

    /// The whole, as one network. Wires that can take an interpreter out of its ranges are refused.
    /// [`build_checked`](Self::build_checked) also keeps the ranges of the inputs of the whole.
    pub fn build(&self) -> Result<Network, Error> {
        Ok(self.build_checked()?.network)
    }

    /// The whole, with the ranges that its interpreters need its inputs to stay within.
    pub fn build_checked(&self) -> Result<CheckedNetwork, Error> {
        let placements = self.placements()?;
        let feeds = self.feeds(&placements)?;
        let mut connection_count = self.count_internal_connections();
        for (index, part) in self.parts.iter().enumerate() {
            let entries = part.network().input_weights().entries();
            let counts = entries.map(|(_, input, _)| feeds.by_input[&(index, input)].0.len());
            connection_count += counts.sum::<usize>() as f64;
        }
        check_limit("connections", connection_count, MAX_CONNECTIONS)?;
        let input_limits = self.propagate_input_limits(&feeds)?;

        let mut wiring = Wiring::default();
        for (part, &(_, conjugacy)) in self.parts.iter().zip(&placements) {
            wiring.add_network(part.network(), conjugacy);
        }
        for (index, (part, &(first, _))) in self.parts.iter().zip(&placements).enumerate() {
            for (into, input, weight) in part.network().input_weights().entries() {
                let (signals, constant) = &feeds.by_input[&(index, input)];
                signals.iter().for_each(|&signal| wiring.connect(first + into, weight, signal));
                wiring.drive[first + into] += weight * constant;
            }
        }
        let network = wiring.build(feeds.inputs, self.parts[0].network().activation())?;
        let needs_f64 = self.parts.iter().any(Component::needs_f64);
        Ok(CheckedNetwork { network, input_limits, needs_f64 })
    }

    /// A state of the whole, with the interpreters' hidden neurons where they would settle. `state`
    /// holds all other neurons, part after part, and `inputs` are those of the whole.
    pub fn steady_state(&self, state: &[f64], inputs: &[f64]) -> Result<Array1<f64>, Error> {
        let (network, placements) = (self.build()?, self.placements()?);
        let feeds = self.feeds(&placements)?;
        Place::Field("state")
            .check_length(state.len(), self.parts.iter().map(Component::shown).sum())?;
        Place::Field("inputs").check_length(inputs.len(), feeds.inputs)?;
        let (mut whole, mut rest) = (Vec::new(), state.iter().copied());
        for part in &self.parts {
            let shown = rest.by_ref().take(part.shown());
            whole.extend(shown.chain(std::iter::repeat(0.0)).take(part.network().neurons()));
        }
        let outputs = network.output(&whole)?.to_vec();
        for (index, (part, &(first, _))) in self.parts.iter().zip(&placements).enumerate() {
            let Component::Interpreter(interpreter) = part else { continue };
            let fed = |input| {
                let (signals, constant) = &feeds.by_input[&(index, input)];
                constant + signals.iter().map(|signal| signal.value(&outputs, inputs)).sum::<f64>()
            };
            let fed: Vec<_> = (0..part.network().inputs()).map(fed).collect();
            let steady = interpreter.steady_state(&whole[first..][..part.shown()], &fed)?;
            whole[first..].iter_mut().zip(steady).for_each(|(state, steady)| *state = steady);
        }
        Ok(whole.into())
    }

    /// Each part's first neuron, and how the activation of the whole plays its own.
    fn placements(&self) -> Result<Vec<(usize, Conjugacy)>, Error> {
        let leader = self.parts.first().ok_or(Error::Setting("a composition needs a part"))?;
        self.check_size()?;
        let mut next = 0;
        let place = |part: &Component| {
            let (first, network) = (next, part.network());
            next += network.neurons();
            Ok((first, Conjugacy::new(network.activation(), leader.network().activation())?))
        };
        self.parts.iter().map(place).collect()
    }

    fn sum_over_parts(&self, count: impl Fn(&Network) -> usize) -> f64 {
        self.parts.iter().map(|part| count(part.network()) as f64).sum()
    }

    fn count_internal_connections(&self) -> f64 {
        self.sum_over_parts(|network| network.weights().connections())
    }

    /// The parts' limits, as limits on the inputs of the whole.
    fn propagate_input_limits(&self, feeds: &Feeds) -> Result<Vec<InputLimit>, Error> {
        let activation = self.parts[0].network().activation();
        let [height, offset, _] = activation.as_sigmoid().unwrap_or([1.0, 0.0, 1.0]);
        let mut limits = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            for limit in part.input_limits() {
                let port = part.port_of(Part(index), limit.terms[0].0);
                let get_feed = |input| {
                    let (signals, constant) = &feeds.by_input[&(index, input)];
                    (&signals[..], *constant)
                };
                limits.extend(limit.substitute(get_feed, [offset, offset + height], port)?);
            }
        }
        Ok(limits)
    }

    fn part(&self, part: Part) -> Result<&Component, Error> {
        check_index("the composition", "part", part.0, self.parts.len())?;
        Ok(&self.parts[part.0])
    }

    /// The wires that were laid one by one, and then those of whole programs.
    fn all_wires(&self) -> Result<Vec<(Signal, Port)>, Error> {
        let mut wires = self.wires.clone();
        for &(source, interpreter) in &self.programs {
            let shape = self.part(source)?.network().activation().as_sigmoid();
            let [a, b, _] = shape.unwrap_or([1.0, 0.0, 1.0]);
            let signal =
                |index| source.output(index).scaled(1.0 / a.abs(), -b.min(a + b) / a.abs());
            // A part that takes no program still gets a wire, for the error to name.
            let length = self.part(interpreter)?.program_length().max(1);
            wires.extend((0..length).map(|index| (signal(index), interpreter.program(index))));
        }
        Ok(wires)
    }

    fn feeds(&self, placements: &[(usize, Conjugacy)]) -> Result<Feeds, Error> {
        let mut feeds = Feeds { by_input: BTreeMap::new(), open: Vec::new(), inputs: 0 };
        for (wire, (Signal { origin, gain, offset }, port)) in
            self.all_wires()?.into_iter().enumerate()
        {
            Place::Element("the gain of wires", wire).check_finite(gain)?;
            Place::Element("the offset of wires", wire).check_finite(offset)?;
            let input = self.part(port.part)?.input_of(port)?;
            let (signals, constant) = feeds.by_input.entry((port.part.0, input)).or_default();
            *constant += offset;
            match origin {
                Origin::Constant => {}
                Origin::Input(shared) => {
                    check_limit("inputs", shared as f64 + 1.0, MAX_NEURONS as u64)?;
                    feeds.inputs = feeds.inputs.max(shared + 1);
                    signals.push(Affine::of(Source::Input(shared)).scaled(gain, 0.0));
                }
                Origin::Output(part, neuron) => {
                    check_index(part, "output", neuron, self.part(part)?.shown())?;
                    let (first, conjugacy) = placements[part.0];
                    signals.push(conjugacy.output(first + neuron).scaled(gain, 0.0));
                }
            }
        }
        let open_count = self.sum_over_parts(Network::inputs) - feeds.by_input.len() as f64;
        check_limit("inputs", feeds.inputs as f64 + open_count, MAX_NEURONS as u64)?;
        for (index, part) in self.parts.iter().enumerate() {
            for input in 0..part.network().inputs() {
                feeds.by_input.entry((index, input)).or_insert_with(|| {
                    feeds.open.push(part.port_of(Part(index), input));
                    feeds.inputs += 1;
                    (vec![Affine::of(Source::Input(feeds.inputs - 1))], 0.0)
                });
            }
        }
        Ok(feeds)
    }
}
