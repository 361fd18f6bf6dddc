//! What an interpreter is made of, and where each part lies in its network.
//!
//! The neurons are the target's, then a relay for each column, then the units that each column's
//! multipliers share, then each multiplier's own units.

use std::collections::BTreeMap;

use ctrnn_core::{MAX_NEURONS, Network};

use crate::error::check_limit;
use crate::layout::Layout;
use crate::multiplier::{Circuit, Unit};
use crate::wiring::{Affine, MAX_CONNECTIONS, Source, sigmoid_shape};
use crate::{Compiler, Error};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Anatomy {
    pub settings: Compiler,
    pub layout: Layout,
    pub circuit: Circuit,
    /// κ, if the lag is cancelled.
    pub relay_gain: Option<f64>,
    pub columns: Vec<Column>,
    pub products: Vec<Product>,
}

/// An output or an input that is multiplied: `centre` + `span`·u, with u in [−½, ½].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Column {
    pub source: Source,
    pub centre: f64,
    pub span: f64,
}

/// One multiplier, whose u·v reaches neuron `into` with the weight `scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Product {
    /// Its place in the program.
    pub slot: usize,
    pub into: usize,
    pub column: usize,
    pub scale: f64,
}

/// Who has a copy of a unit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Product,
    Column,
    /// Nobody: the encoder computes it.
    RowInput,
}

impl Column {
    pub fn centred(&self) -> Affine {
        Affine::of(self.source).scaled(1.0 / self.span, -self.centre / self.span)
    }
}

impl Anatomy {
    pub fn new(settings: &Compiler, target: &Network) -> Result<Self, Error> {
        settings.check(target)?;
        let settings = Compiler { multiplier: settings.tuned_multiplier(), ..settings.clone() };
        let circuit = settings.multiplier.circuit()?.ok_or(Error::NotANetwork)?;
        let has_relays = settings.lag_cancellation.unwrap_or(circuit.is_layer());
        if has_relays && !circuit.is_layer() {
            return Err(Error::Setting(
                "lag cancellation needs a multiplier of one layer, with equal time constants",
            ));
        }
        if settings.row_inputs && !settings.multiplier.takes_row_inputs() {
            return Err(Error::Setting("only q2 and q1 can have row inputs"));
        }

        let [a, b, _] = sigmoid_shape(target.activation())?;
        let settings = settings.lag_cancellation(has_relays);
        check_size(&settings, &circuit, target)?;

        let layout = Layout::new(&settings, target)?;
        let column = |source| match source {
            Source::Input(input) => settings.range_of_input(input).map(|range| Column {
                source,
                centre: range.middle(),
                span: range.width(),
            }),
            Source::Neuron(_) => Some(Column { source, centre: a / 2.0 + b, span: a }),
        };
        let (mut columns, mut products, mut known) = (Vec::new(), Vec::new(), BTreeMap::new());
        for (index, &slot) in layout.slots.iter().enumerate() {
            let Some(signal) = slot.source().and_then(column) else { continue };
            let column = *known.entry(signal.source).or_insert_with(|| {
                columns.push(signal);
                columns.len() - 1
            });
            let scale = layout.range(slot).width() * signal.span;
            products.push(Product { slot: index, into: slot.neuron(), column, scale });
        }

        let relay_gain = has_relays.then(|| settings.relay_gain());
        Ok(Self { settings, layout, circuit, relay_gain, columns, products })
    }

    pub fn target(&self) -> &Network {
        &self.layout.fixed
    }

    pub fn hidden_tau(&self) -> f64 {
        self.settings.hidden_tau(self.target())
    }

    /// The units of the circuit that `owner` has.
    pub fn units(&self, owner: Owner) -> Vec<Unit> {
        select_units(&self.settings, &self.circuit, owner)
    }

    /// The size of the network.
    pub fn neurons(&self) -> f64 {
        count_neurons(&self.settings, &self.circuit, self.target())
    }
}

fn select_units(settings: &Compiler, circuit: &Circuit, owner: Owner) -> Vec<Unit> {
    let is_layer = circuit.is_layer();
    let owner_of = |unit: &Unit| match unit {
        Unit { program: 0.0, .. } if is_layer => Owner::Column,
        Unit { signal: 0.0, .. } if settings.row_inputs => Owner::RowInput,
        _ => Owner::Product,
    };
    circuit.units.iter().copied().filter(|unit| owner_of(unit) == owner).collect()
}

/// `settings.lag_cancellation` must be resolved.
fn count_neurons(settings: &Compiler, circuit: &Circuit, target: &Network) -> f64 {
    let (column_count, product_count) = settings.count_columns_and_products(target);
    let count_units = |owner| select_units(settings, circuit, owner).len() as f64;
    let relays_per_column = f64::from(settings.lag_cancellation == Some(true));
    target.neurons() as f64
        + column_count * (relays_per_column + count_units(Owner::Column))
        + product_count * count_units(Owner::Product)
}

/// Checks every limit on the interpreter's size, without allocating anything of that size.
fn check_size(settings: &Compiler, circuit: &Circuit, target: &Network) -> Result<(), Error> {
    let neuron_count = count_neurons(settings, circuit, target);
    check_limit("neurons in the interpreter", neuron_count, MAX_NEURONS as u64)?;
    let row_input_count = if settings.row_inputs { target.neurons() } else { 0 };
    let input_count = settings.slot_count(target) + (target.inputs() + row_input_count) as f64;
    check_limit("inputs of the interpreter", input_count, MAX_NEURONS as u64)?;
    let (_, product_count) = settings.count_columns_and_products(target);
    let connection_count = product_count * (3 * circuit.units.len() + circuit.links.len()) as f64;
    check_limit("connections in the interpreter", connection_count, MAX_CONNECTIONS)
}
