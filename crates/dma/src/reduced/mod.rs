//! An interpreter with one program, in at most two more states for each signal.
//!
//! A layer's units are all the same filter, so from a steady start each is an affine function of
//! one filtered signal z for its column. A multiplier is then a fixed function of z, whose power
//! series turns all the sigmoids of a column into a few multiply-adds for each weight.

mod jacobian;
mod run;
mod series;

use ctrnn_core::{Activation, Model, Network, Scalar, SteepRegion, System, Weights};
use run::Run;
use series::{MAX_DEGREE, Series};

use crate::anatomy::{Anatomy, Product};
use crate::multiplier::Unit;
use crate::wiring::Source;

/// The state is the target's, then for each column z and, with a relay, its state over κ.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reduced<T: Scalar> {
    /// With only its fixed weights.
    target: Network<T>,
    drive: Vec<T>,
    /// The fixed weights, a row for each neuron that they come from; no rows if there are none.
    outgoing: Weights<T>,
    columns: Vec<Column<T>>,
    /// The powers of z that matter, rising.
    powers: Vec<usize>,
    reach: T,
    units: Vec<Unit>,
    relay_gain: Option<T>,
    tau: Vec<T>,
    rates: Vec<T>,
    /// That of the programmed target, as the hidden states have their own time constant.
    pub rate_bound: f64,
}

#[derive(Clone, Debug, PartialEq)]
struct Column<T> {
    source: Source,
    centre: T,
    per_span: T,
    runs: Vec<Run<T>>,
}

impl<T: Scalar> Reduced<T> {
    /// The circuit is a layer, and `decoded` is the network of `program`.
    pub fn new(
        anatomy: &Anatomy,
        program: &[f64],
        decoded: &Network,
    ) -> Result<Self, ctrnn_core::Error> {
        let (circuit, range) = (&anatomy.circuit, anatomy.settings.range);
        let series = Series::new(&circuit.units);
        let v = |product: &Product| program[product.slot] - 0.5;
        let mut drive = decoded.drive().to_vec();
        let mut largest = vec![0.0_f64; series.degree + 1];
        let mut members = vec![Vec::new(); anatomy.columns.len()];
        for product in &anatomy.products {
            let (v, centre) = (v(product), anatomy.columns[product.column].centre);
            let terms = series.coefficients(v);
            largest.iter_mut().zip(terms).for_each(|(most, term)| *most = most.max(term.abs()));
            drive[product.into] += (range.middle() + range.width() * v) * centre
                + product.scale * (terms[0] + circuit.constant + circuit.direct * v);
            members[product.column].push(product);
        }
        let powers: Vec<_> =
            (1..largest.len()).filter(|&k| series.matters(k, largest[k])).collect();

        let run = |products: &[&Product], span: f64| {
            let weights = products.iter().map(|product| (product.scale, v(product))).collect();
            Run::new(products[0].into, weights, 1 + powers.len(), |scale, v| {
                let (terms, direct) =
                    (series.coefficients(v), range.middle() * span + scale * circuit.direct);
                [direct].into_iter().chain(powers.iter().map(move |&k| scale * terms[k]))
            })
        };
        let columns = anatomy.columns.iter().zip(&mut members).map(|(column, products)| {
            products.sort_by_key(|product| product.into);
            let neighbours = products.chunk_by(|one, next| one.into + 1 == next.into);
            Column {
                source: column.source,
                centre: T::from_f64(column.centre),
                per_span: T::from_f64(column.span.recip()),
                runs: neighbours.map(|products| run(products, column.span)).collect(),
            }
        });

        let target = anatomy.target().cast::<T>()?;
        let (fixed, neurons) = (target.weights(), target.neurons());
        let sources = if fixed.connections() > 0 { neurons } else { 0 };
        let outgoing =
            Weights::sparse(sources, neurons, fixed.entries().map(|(i, j, w)| (j, i, w)))?;
        let hidden = anatomy.columns.len() * (1 + usize::from(anatomy.relay_gain.is_some()));
        let mut tau = target.tau().to_vec();
        tau.resize(tau.len() + hidden, T::from_f64(anatomy.hidden_tau()));
        Ok(Self {
            columns: columns.collect(),
            outgoing,
            target,
            drive: drive.into_iter().map(T::from_f64).collect(),
            powers,
            reach: T::from_f64(series.reach),
            units: circuit.units.clone(),
            relay_gain: anatomy.relay_gain.map(T::from_f64),
            rates: tau.iter().map(|tau| tau.recip()).collect(),
            tau,
            rate_bound: decoded.rate_bound(),
        })
    }

    /// Sets the hidden states to where they would settle.
    pub fn settle(&self, state: &mut [T], inputs: &[T]) {
        let (shown, hidden) = state.split_at_mut(self.target.neurons());
        let (filtered, relays) = hidden.split_at_mut(self.columns.len());
        for (index, column) in self.columns.iter().enumerate() {
            let u = self.signal(column, shown, inputs);
            filtered[index] = self.relay_gain.map_or(u, |gain| {
                relays[index] = u;
                lead(u, u, gain)
            });
        }
    }

    fn output(&self, neuron: usize, state: &[T]) -> T {
        let target = &self.target;
        target.activation().apply(target.gain()[neuron] * (state[neuron] + target.bias()[neuron]))
    }

    fn signal(&self, column: &Column<T>, state: &[T], inputs: &[T]) -> T {
        let value = match column.source {
            Source::Neuron(from) => self.output(from, state),
            Source::Input(input) => inputs[input],
        };
        (value - column.centre) * column.per_span
    }

    /// Adds what the multipliers give, for each column's signal u and filtered signal z.
    fn add_products(&self, signals: &[T], filtered: &[T], totals: &mut [T]) {
        let mut factors = [T::zero(); MAX_DEGREE + 1];
        for ((column, &u), &z) in self.columns.iter().zip(signals).zip(filtered) {
            let is_in_reach = z.abs() < self.reach;
            let powers = if is_in_reach { &self.powers[..] } else { &[] };
            factors[0] = u;
            let (mut power, mut reached) = (T::one(), 0);
            for (factor, &next) in factors[1..].iter_mut().zip(powers) {
                (reached..next).for_each(|_| power = power * z);
                (*factor, reached) = (power, next);
            }
            for run in &column.runs {
                run.add_terms(&factors[..=powers.len()], totals);
                if !is_in_reach {
                    run.add_sigmoids(&self.units, z.as_f64(), totals);
                }
            }
        }
    }
}

/// What the multipliers are fed for u, while the relay is at κ·`relayed`.
fn lead<T: Scalar>(u: T, relayed: T, gain: T) -> T {
    let half = gain / (T::one() + T::one());
    u + u - Activation::Tanh.apply(half * relayed) / half
}

impl<T: Scalar> System for Reduced<T> {
    type Scalar = T;

    fn dimension(&self) -> usize {
        self.tau.len()
    }

    fn inputs(&self) -> usize {
        self.target.inputs()
    }

    fn time_constants(&self) -> &[T] {
        &self.tau
    }

    fn is_autonomous(&self) -> bool {
        true
    }

    fn steep_region(&self, index: usize) -> Option<SteepRegion> {
        self.target.steep_region(index)
    }

    fn write_jacobian(&self, _time: T, state: &[T], _inputs: &[T], jacobian: &mut [f64]) -> bool {
        self.jacobian(state, jacobian);
        true
    }

    fn derivative(&self, _time: T, state: &[T], inputs: &[T], slope: &mut [T]) {
        let (neurons, columns) = (self.target.neurons(), self.columns.len());
        let (totals, hidden) = slope.split_at_mut(neurons);
        totals.copy_from_slice(&self.drive);
        for from in 0..self.outgoing.rows() {
            let output = self.output(from, state);
            for (into, weight) in self.outgoing.row(from) {
                totals[into] = totals[into] + weight * output;
            }
        }
        if !inputs.is_empty() {
            for (into, input, weight) in self.target.input_weights().entries() {
                totals[into] = totals[into] + weight * inputs[input];
            }
        }
        let (fed, relays) = hidden.split_at_mut(columns);
        for (u, column) in fed.iter_mut().zip(&self.columns) {
            *u = self.signal(column, state, inputs);
        }
        self.add_products(fed, &state[neurons..], totals);
        if let Some(gain) = self.relay_gain {
            relays.copy_from_slice(fed);
            let relayed = fed.iter_mut().zip(&state[neurons + columns..]);
            relayed.for_each(|(u, &relayed)| *u = lead(*u, relayed, gain));
        }
        for ((slope, &y), &rate) in slope.iter_mut().zip(state).zip(&self.rates) {
            *slope = (*slope - y) * rate;
        }
    }
}
