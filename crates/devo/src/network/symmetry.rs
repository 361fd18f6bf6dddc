//! Relabellings that leave a network as it is.

use ctrnn_core::{Error, Network, Parameter, Place};

/// What each neuron and each input becomes in a mirror, or under a rotation.
///
/// ```
/// use devo::network::{Genome, Symmetry};
///
/// // A left and a right neuron, one in the middle, and two eyes.
/// let mirror = Symmetry::new([1, 0, 2], [1, 0]);
/// assert_eq!(Genome::fully_connected(3, 2).symmetry(mirror).build()?.bounds().len(), 12);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Symmetry {
    neurons: Relabelling,
    inputs: Relabelling,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Relabelling {
    images: Vec<usize>,
    /// In order.
    negated: Vec<usize>,
}

impl Symmetry {
    /// Neuron i becomes `neurons[i]`, and input l becomes `inputs[l]`.
    pub fn new(
        neurons: impl IntoIterator<Item = usize>,
        inputs: impl IntoIterator<Item = usize>,
    ) -> Self {
        let plain = |images| Relabelling { images, negated: Vec::new() };
        Self {
            neurons: plain(neurons.into_iter().collect()),
            inputs: plain(inputs.into_iter().collect()),
        }
    }

    /// The states of these neurons also change sign, as that of one that steers does. It needs an
    /// odd activation such as tanh, or the logistic in a [`centred`](super::GenomeBuilder::centred)
    /// genome.
    pub fn negating_neurons(mut self, neurons: impl IntoIterator<Item = usize>) -> Self {
        self.neurons.negate(neurons);
        self
    }

    /// These inputs also change sign.
    pub fn negating_inputs(mut self, inputs: impl IntoIterator<Item = usize>) -> Self {
        self.inputs.negate(inputs);
        self
    }

    pub(super) fn check(&self, network: &Network, is_centred: bool) -> Result<(), Error> {
        let activation = network.activation();
        let is_odd =
            activation.as_sigmoid().is_some() && (is_centred || activation.apply(0.0) == 0.0);
        if !is_odd && !self.neurons.negated.is_empty() {
            return Err(Error::Setting(
                "a symmetry can negate neurons only with tanh, or with a sigmoid in a centred genome",
            ));
        }
        self.neurons.check("the symmetry's neurons", "neuron", network.neurons())?;
        self.inputs.check("the symmetry's inputs", "input", network.inputs())
    }

    /// The parameter that `parameter` becomes, and the sign that it then takes.
    pub(super) fn image(&self, parameter: Parameter) -> (Parameter, f64) {
        let Self { neurons, inputs } = self;
        let (to, sign) = (&neurons.images, |neuron| neurons.sign(neuron));
        match parameter {
            Parameter::Weight(i, j) => (Parameter::Weight(to[i], to[j]), sign(i) * sign(j)),
            Parameter::InputWeight(i, l) => {
                (Parameter::InputWeight(to[i], inputs.images[l]), sign(i) * inputs.sign(l))
            }
            Parameter::Tau(i) => (Parameter::Tau(to[i]), 1.0),
            Parameter::Gain(i) => (Parameter::Gain(to[i]), 1.0),
            Parameter::Bias(i) => (Parameter::Bias(to[i]), sign(i)),
            Parameter::Drive(i) => (Parameter::Drive(to[i]), sign(i)),
            Parameter::State(i) => (Parameter::State(to[i]), sign(i)),
            Parameter::Input(l) => (Parameter::Input(inputs.images[l]), inputs.sign(l)),
            other => (other, 1.0),
        }
    }
}

impl Relabelling {
    fn negate(&mut self, indices: impl IntoIterator<Item = usize>) {
        self.negated.extend(indices);
        self.negated.sort_unstable();
    }

    fn sign(&self, index: usize) -> f64 {
        if self.negated.binary_search(&index).is_ok() { -1.0 } else { 1.0 }
    }

    fn check(&self, name: &'static str, what: &'static str, count: usize) -> Result<(), Error> {
        Place::Field(name).check_length(self.images.len(), count)?;
        if let Some(&index) = self.images.iter().chain(&self.negated).find(|&&index| index >= count)
        {
            return Err(Error::Missing { what, index, count });
        }
        let mut is_taken = vec![false; count];
        self.images.iter().enumerate().try_for_each(|(index, &image)| {
            let is_new = !std::mem::replace(&mut is_taken[image], true);
            Place::Element(name, index).require(image as f64, is_new, "the image of no other")
        })
    }
}
