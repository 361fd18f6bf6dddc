//! Lesions. Neurons keep their numbers, so results before and after can be compared.

use std::collections::BTreeSet;

use crate::{Error, Network, Place, Scalar};

impl<T: Scalar> Network<T> {
    /// The network in which these neurons send nothing. They still receive.
    ///
    /// ```
    /// let lesioned = ctrnn_core::Network::new([[1.0, 2.0], [3.0, 4.0]])?.silence([1])?;
    /// assert_eq!(lesioned, ctrnn_core::Network::new([[1.0, 0.0], [3.0, 0.0]])?);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn silence(&self, neurons: impl IntoIterator<Item = usize>) -> Result<Self, Error> {
        self.hold_outputs(neurons.into_iter().map(|neuron| (neuron, T::zero())))
    }

    /// The network in which each `(neuron, output)` sends that constant, whatever its state.
    ///
    /// ```
    /// let held = ctrnn_core::Network::new([[1.0, 2.0], [3.0, 4.0]])?.hold_outputs([(1, 0.5)])?;
    /// assert_eq!(held.drive().to_vec(), [1.0, 2.0]);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn hold_outputs(
        &self,
        outputs: impl IntoIterator<Item = (usize, T)>,
    ) -> Result<Self, Error> {
        let mut held = vec![None; self.neurons()];
        for (neuron, output) in outputs {
            self.check_neuron(neuron)?;
            Place::Element("output", neuron).check_finite(output)?;
            held[neuron] = Some(output);
        }
        let drive = (0..self.neurons()).map(|i| {
            let sent = self.weights.row(i).filter_map(|(j, weight)| Some(weight * held[j]?));
            sent.fold(self.drive[i], |sum, term| sum + term)
        });
        let weights = self.weights.map(|_, j, weight| held[j].map_or(weight, |_| T::zero()));
        self.to_builder().weights(weights).drive(drive).build()
    }

    /// The network without these connections, each `(into, from)` like the weights.
    ///
    /// ```
    /// let lesioned = ctrnn_core::Network::new([[1.0, 2.0], [3.0, 4.0]])?.cut([(0, 1)])?;
    /// assert_eq!(lesioned, ctrnn_core::Network::new([[1.0, 0.0], [3.0, 4.0]])?);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn cut(
        &self,
        connections: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self, Error> {
        let cut: BTreeSet<_> = connections.into_iter().collect();
        cut.iter().try_for_each(|&(into, from)| self.check_neuron(into.max(from)))?;
        let weights =
            self.weights.map(|i, j, weight| if cut.contains(&(i, j)) { T::zero() } else { weight });
        self.to_builder().weights(weights).build()
    }

    pub(crate) fn check_neuron(&self, index: usize) -> Result<(), Error> {
        let count = self.neurons();
        if index < count { Ok(()) } else { Err(Error::Missing { what: "neuron", index, count }) }
    }
}
