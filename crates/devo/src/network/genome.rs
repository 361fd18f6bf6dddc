//! From genes to networks, and back.

use ctrnn_core::{Error, Network, Parameter, Place};

/// Which numbers of a network a search varies, within which ranges. A gene is the value of a
/// parameter, or of several that are tied together; every other number is the template's.
///
/// ```
/// use ctrnn_core::Parameter::{Tau, Weight};
/// use devo::network::Genome;
///
/// let genome = Genome::fully_connected(2, 0).fix(Tau(0), 1.0).mirror(Weight(0, 1), Weight(1, 0)).build()?;
/// let network = genome.network(&[4.5, 1.0, 4.5, 2.0, -2.75, -1.75])?;
/// assert_eq!((network.weights().get(1, 0), network.tau()[1]), (-1.0, 2.0));
/// assert_eq!(genome.genes(&network)?[1], 1.0);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Genome {
    pub(super) template: Network,
    pub(super) bounds: Vec<(f64, f64)>,
    /// The parameter that each gene is named after.
    pub(super) names: Vec<Parameter>,
    /// What a batch varies, and how each follows from the genes.
    pub(super) parameters: Vec<Parameter>,
    pub(super) sources: Vec<Source>,
    /// For a centred genome: the value that each weight is in, its neuron's drive, and φ(0).
    pub(super) centring: Vec<(usize, usize, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Source {
    /// A gene, with a sign.
    Gene(usize, f64),
    /// A gene that is the logarithm of the value.
    Logarithm(usize),
    Fixed(f64),
}

impl Genome {
    /// The range of each gene, as [`Search::new`](crate::Search::new) takes them.
    pub fn bounds(&self) -> &[(f64, f64)] {
        &self.bounds
    }

    /// For each gene, the first parameter that it sets. They are in the order of [`Parameter`]:
    /// weights and input weights row after row, time constants, biases, gains, drives, inputs, states.
    pub fn names(&self) -> &[Parameter] {
        &self.names
    }

    /// The network that `genes` stand for. They need not be within their ranges.
    pub fn network(&self, genes: &[f64]) -> Result<Network, Error> {
        self.template.with_parameters(self.values(genes)?)
    }

    /// Each parameter that the genome sets, with its value: also inputs and states, which a
    /// network does not hold.
    pub fn values(&self, genes: &[f64]) -> Result<Vec<(Parameter, f64)>, Error> {
        Place::Field("genes").check_length(genes.len(), self.bounds.len())?;
        let mut values = vec![0.0; self.parameters.len()];
        self.express(|gene| genes[gene], &mut values);
        Ok(self.parameters.iter().copied().zip(values).collect())
    }

    /// The genes of `network`, to start a search from. It is an error if no genes give that network.
    /// Genes for inputs and states are as near 0 as their ranges allow.
    pub fn genes(&self, network: &Network) -> Result<Vec<f64>, Error> {
        let template = &self.template;
        Place::Field("tau").check_length(network.neurons(), template.neurons())?;
        Place::Field("each row of input_weights")
            .check_length(network.inputs(), template.inputs())?;
        let mut values: Vec<_> =
            self.parameters.iter().map(|&parameter| network.parameter(parameter)).collect();
        let own = values.clone();
        for &(weight, drive, middle) in &self.centring {
            values[drive] =
                values[drive].zip(own[weight]).map(|(sum, weight)| sum + middle * weight);
        }
        let mut genes: Vec<_> =
            self.bounds.iter().map(|&(low, high)| 0f64.clamp(low, high)).collect();
        for (&source, &value) in self.sources.iter().zip(&values).rev() {
            match (source, value) {
                (Source::Gene(gene, sign), Some(value)) => genes[gene] = sign * value,
                (Source::Logarithm(gene), Some(value)) => genes[gene] = libm::log(value),
                _ => {}
            }
        }
        // Rounding must not take a gene at the end of its range past it, where no search can start.
        for (gene, &(low, high)) in genes.iter_mut().zip(&self.bounds) {
            if is_alike(*gene, gene.clamp(low, high)) {
                *gene = gene.clamp(low, high);
            }
        }
        check_alike(network, &self.network(&genes)?)?;
        Ok(genes)
    }

    /// Writes a value for each of `parameters`.
    #[inline]
    pub(super) fn express(&self, gene: impl Fn(usize) -> f64, values: &mut [f64]) {
        for (value, source) in values.iter_mut().zip(&self.sources) {
            *value = match *source {
                Source::Gene(index, sign) => sign * gene(index),
                Source::Logarithm(index) => libm::exp(gene(index)),
                Source::Fixed(fixed) => fixed,
            };
        }
        for &(weight, drive, middle) in &self.centring {
            values[drive] -= middle * values[weight];
        }
    }
}

fn is_alike(value: f64, other: f64) -> bool {
    (value - other).abs() <= 1e-12 * (1.0 + value.abs())
}

/// Names the first number in which `given` differs from `nearest` by more than rounding.
fn check_alike(given: &Network, nearest: &Network) -> Result<(), Error> {
    if given.activation() != nearest.activation() {
        return Err(Error::Setting("the network's activation is not the genome's"));
    }
    let entries = [given, nearest].into_iter().flat_map(|network| {
        let weights = network.weights().entries().map(|(i, j, _)| Parameter::Weight(i, j));
        weights
            .chain(network.input_weights().entries().map(|(i, l, _)| Parameter::InputWeight(i, l)))
    });
    let kinds = [Parameter::Tau, Parameter::Bias, Parameter::Gain, Parameter::Drive];
    let vectors = kinds.into_iter().flat_map(|kind| (0..given.neurons()).map(kind));
    entries.chain(vectors).try_for_each(|parameter| {
        let [value, other] =
            [given, nearest].map(|network| network.parameter(parameter).unwrap_or(0.0));
        let requirement = "the value that the genome fixes or ties it to";
        parameter.place().require(value, is_alike(value, other), requirement)
    })
}
