//! w-substitution: each weight becomes a multiplier and a program input.
//!
//! Take a signal x = centre + span·u, and a weight w = middle + width·v with v = program − ½. Then
//!
//! ```text
//! w·x = middle·x + width·centre·v + width·span·u·v
//! ```
//!
//! and only u·v needs hidden neurons. They share the target's activation, and play logistic ones.

use ctrnn_core::{Activation, Network};

use crate::Error;
use crate::anatomy::{Anatomy, Column, Owner};
use crate::multiplier::Unit;
use crate::row_inputs::RowInputs;
use crate::wiring::{Affine, Conjugacy, Source, Wiring};

pub(crate) fn substitute(anatomy: &Anatomy) -> Result<Network, Error> {
    let (target, layout) = (anatomy.target(), &anatomy.layout);
    let activation = target.activation();
    let mut growing = Growing {
        wiring: Wiring::default(),
        logistic: Conjugacy::new(Activation::Logistic, activation)?,
        tau: anatomy.hidden_tau(),
    };
    growing.wiring.add_network(target, Conjugacy::new(activation, activation)?);
    for (into, input, weight) in target.input_weights().entries() {
        growing.wiring.connect(into, weight, Affine::of(Source::Input(input)));
    }
    let program = |index| Affine::of(Source::Input(target.inputs() + index)).scaled(1.0, -0.5);

    let feed = |column| growing.feed(column, anatomy.relay_gain);
    let feeds: Vec<_> = anatomy.columns.iter().map(feed).collect();
    let (shared, own) = (anatomy.units(Owner::Column), anatomy.units(Owner::Product));
    let first_shared: Vec<_> = feeds.iter().map(|feed| growing.add_units(&shared, feed)).collect();

    let (circuit, rows) = (&anatomy.circuit, RowInputs::new(anatomy));
    let constant = circuit.constant + rows.constant();
    for product in &anatomy.products {
        let (column, v) = (anatomy.columns[product.column], program(product.slot));
        let (into, scale, range) = (product.into, product.scale, anatomy.settings.range);
        let first = growing.add_units(&own, &feeds[product.column]);
        let Growing { wiring, logistic, .. } = &mut growing;
        for (neuron, unit) in (first..).zip(&own) {
            wiring.connect(neuron, unit.program, v);
        }
        for &(to, from, weight) in &circuit.links {
            wiring.connect(first + to, weight, logistic.output(first + from));
        }
        for (neuron, unit) in
            (first..).zip(&own).chain((first_shared[product.column]..).zip(&shared))
        {
            wiring.connect(into, scale * unit.read_out, logistic.output(neuron));
        }
        wiring.drive[into] += scale * constant;
        wiring.connect(into, range.middle(), Affine::of(column.source));
        wiring.connect(into, scale * circuit.direct, column.centred());
        wiring.connect(into, range.width() * column.centre + scale * circuit.direct, v);
    }

    let mut wiring = growing.wiring;
    for (index, &slot) in
        layout.slots.iter().enumerate().filter(|(_, slot)| slot.source().is_none())
    {
        let range = layout.range(slot);
        wiring.connect(slot.neuron(), 1.0, program(index).scaled(range.width(), range.middle()));
    }
    for (into, &weight) in rows.weights.iter().enumerate() {
        wiring.connect(into, weight, program(layout.slots.len() + into));
    }
    wiring.build(target.inputs() + layout.slots.len() + rows.weights.len(), activation)
}

struct Growing {
    wiring: Wiring,
    logistic: Conjugacy,
    tau: f64,
}

impl Growing {
    /// The terms that a column's multipliers get for u. With a relay they are twice u less a
    /// lagging u, which leads by as much as the multipliers will lag.
    fn feed(&mut self, column: &Column, relay_gain: Option<f64>) -> Vec<Affine> {
        let u = column.centred();
        let Some(gain) = relay_gain else { return vec![u] };
        let relay = self.wiring.add_neuron(self.tau, 0.0, self.logistic.gain(1.0), 0.0);
        self.wiring.connect(relay, gain, u);
        vec![u.scaled(2.0, 0.0), self.logistic.output(relay).scaled(-4.0 / gain, 2.0 / gain)]
    }

    /// Returns the first of the new neurons.
    fn add_units(&mut self, units: &[Unit], feed: &[Affine]) -> usize {
        let first = self.wiring.neurons();
        for unit in units {
            let gain = self.logistic.gain(unit.gain);
            let neuron = self.wiring.add_neuron(self.tau * unit.tau, unit.bias, gain, unit.drive);
            feed.iter().for_each(|&term| self.wiring.connect(neuron, unit.signal, term));
        }
        first
    }
}
