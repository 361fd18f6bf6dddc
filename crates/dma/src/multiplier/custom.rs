//! Any network as a multiplier.

use ctrnn_core::{Network, Place};
use serde::{Deserialize, Serialize};

use super::{Circuit, Unit};
use crate::Error;
use crate::wiring::sigmoid_shape;

/// The product of the two inputs is `offset` plus the first outputs weighted by `read_out`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Custom {
    pub network: Network,
    pub read_out: Vec<f64>,
    pub offset: f64,
}

impl Custom {
    pub fn mul_star() -> Self {
        Self { network: crate::circuits::mul_star(), read_out: vec![1.0], offset: 0.0 }
    }

    pub fn circuit(&self) -> Result<Circuit, Error> {
        let network = &self.network;
        if network.inputs() != 2 {
            return Err(Error::MultiplierInputs(network.inputs()));
        }
        let given = self.read_out.len();
        Place::Field("read_out").check_length(given, given.clamp(1, network.neurons()))?;
        for (index, &weight) in self.read_out.iter().enumerate() {
            Place::Element("read_out", index).check_finite(weight)?;
        }
        Place::Field("offset").check_finite(self.offset)?;

        let [a, b, c] = sigmoid_shape(network.activation())?;
        let slowest = network.tau().fold(0.0, |most: f64, &tau| most.max(tau));
        let unit = |k: usize| {
            let [signal, program] = [0, 1].map(|input| network.input_weights().get(k, input));
            let heard: f64 = network.weights().row(k).map(|(_, weight)| weight).sum();
            Unit {
                signal,
                program,
                drive: network.drive()[k] + (signal + program) / 2.0 + b * heard,
                bias: network.bias()[k],
                gain: c * network.gain()[k],
                tau: network.tau()[k] / slowest,
                read_out: a * self.read_out.get(k).unwrap_or(&0.0),
            }
        };
        // (u + ½)(v + ½) is read out, and u·v is that less (u + v)/2 + ¼.
        Ok(Circuit {
            units: (0..network.neurons()).map(unit).collect(),
            links: network.weights().entries().map(|(k, l, weight)| (k, l, a * weight)).collect(),
            constant: self.offset + b * self.read_out.iter().sum::<f64>() - 0.25,
            direct: -0.5,
        })
    }
}
