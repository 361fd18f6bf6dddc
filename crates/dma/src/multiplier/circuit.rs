//! The one form that every multiplier's neurons are put in.

use ctrnn_core::{Network, Simulation, Weights, sigmoid};

use crate::Error;

/// A circuit with loops is run for this many time constants at a time, until it rests.
const SETTLING_TIME: f64 = 30.0;
const SETTLING_ROUNDS: usize = 20;

/// Logistic neurons whose inputs u and v are the two factors less ½. Once they have settled,
/// u·v ≈ Σ `read_out`·output + `constant` + `direct`·(u + v).
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Circuit {
    pub units: Vec<Unit>,
    /// The weights between the units.
    pub links: Vec<(usize, usize, f64)>,
    pub constant: f64,
    pub direct: f64,
}

/// One neuron of a [`Circuit`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    /// The weight of u.
    pub signal: f64,
    /// The weight of v.
    pub program: f64,
    pub drive: f64,
    pub bias: f64,
    pub gain: f64,
    /// As a share of the slowest unit's.
    pub tau: f64,
    pub read_out: f64,
}

impl Unit {
    /// The state that it settles at, if it hears no other unit.
    pub fn input(&self, u: f64, v: f64) -> f64 {
        self.drive + self.signal * u + self.program * v
    }

    pub fn output(&self, state: f64) -> f64 {
        sigmoid(self.gain * (state + self.bias))
    }

    /// Its part of the product, if it hears no other unit.
    pub fn term(&self, u: f64, v: f64) -> f64 {
        self.read_out * self.output(self.input(u, v))
    }
}

impl Circuit {
    /// Whether every unit is the same first-order filter of u and v. Only then can one relay cancel
    /// the lag, and one state stand for a column's units.
    pub fn is_layer(&self) -> bool {
        self.links.is_empty() && self.units.iter().all(|unit| unit.tau == 1.0)
    }

    /// The estimate of u·v while the units are at `state`.
    pub fn read(&self, state: &[f64], u: f64, v: f64) -> f64 {
        let terms = self.units.iter().zip(state).map(|(unit, &y)| unit.read_out * unit.output(y));
        terms.sum::<f64>() + self.constant + self.direct * (u + v)
    }

    /// Where the units come to rest, from `start` or else from 0.
    pub fn settle(&self, u: f64, v: f64, start: Option<&[f64]>) -> Result<Vec<f64>, Error> {
        if self.links.is_empty() {
            return Ok(self.units.iter().map(|unit| unit.input(u, v)).collect());
        }
        let (units, size) = (self.units.iter(), self.units.len());
        let network = Network::builder(Weights::sparse(size, size, self.links.iter().copied())?)
            .tau(units.clone().map(|unit| unit.tau))
            .bias(units.clone().map(|unit| unit.bias))
            .gain(units.clone().map(|unit| unit.gain))
            .drive(units.map(|unit| unit.input(u, v)))
            .build()?;
        let mut state = start.map_or_else(|| vec![0.0; size], <[f64]>::to_vec);
        for _ in 0..SETTLING_ROUNDS {
            let run = Simulation::new(SETTLING_TIME).tolerance(1e-10).state(state.iter().copied());
            let end = run.run(&network)?.state.to_vec();
            let gaps = network.derivative(&end, &[])? * network.tau();
            if gaps.iter().zip(&end).all(|(gap, y)| gap.abs() <= 1e-8 * (1.0 + y.abs())) {
                return Ok(end);
            }
            state = end;
        }
        Err(Error::Restless { signal: u + 0.5, program: v + 0.5 })
    }
}
