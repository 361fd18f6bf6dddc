//! Describing a genome.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use ctrnn_core::{Error, Network, Parameter, Weights};

use super::genome::Source;
use super::ties::Ties;
use super::{Genome, Symmetry};

/// The most parameters that a genome may vary.
const MAX_PARAMETERS: usize = 1 << 22;

/// A [`Genome`], not yet checked. A later range or value for a parameter replaces an earlier one.
#[derive(Clone, Debug)]
#[must_use]
pub struct GenomeBuilder {
    template: Result<Network, Error>,
    ranges: BTreeMap<Parameter, (f64, f64)>,
    ties: Vec<(Parameter, Parameter, f64)>,
    symmetries: Vec<Symmetry>,
    is_centred: bool,
    has_logarithmic_tau: bool,
}

impl Genome {
    /// A genome in which nothing varies yet.
    pub fn builder(template: Network) -> GenomeBuilder {
        GenomeBuilder::new(Ok(template))
    }

    /// A logistic network with the ranges usual in evolutionary robotics: weights, input weights
    /// and biases within ±16, and time constants from 0.5 to 10.
    pub fn fully_connected(neurons: usize, inputs: usize) -> GenomeBuilder {
        let zeros = |columns| Weights::sparse(neurons, columns, []);
        let template = || Network::builder(zeros(neurons)?).input_weights(zeros(inputs)?).build();
        let builder = GenomeBuilder::new(template()).weights(-16.0..=16.0);
        builder.input_weights(-16.0..=16.0).bias(-16.0..=16.0).tau(0.5..=10.0)
    }
}

impl GenomeBuilder {
    fn new(template: Result<Network, Error>) -> Self {
        Self {
            template,
            ranges: BTreeMap::new(),
            ties: Vec::new(),
            symmetries: Vec::new(),
            is_centred: false,
            has_logarithmic_tau: false,
        }
    }

    /// Varies one parameter. An input is then held at each candidate's own value, which is how
    /// an interpreter's program is evolved; a state is where its runs start.
    pub fn vary(mut self, parameter: Parameter, range: RangeInclusive<f64>) -> Self {
        self.ranges.insert(parameter, range.into_inner());
        self
    }

    /// Varies each of `parameters`.
    pub fn vary_each(
        self,
        parameters: impl IntoIterator<Item = Parameter>,
        range: RangeInclusive<f64>,
    ) -> Self {
        parameters
            .into_iter()
            .fold(self, |builder, parameter| builder.vary(parameter, range.clone()))
    }

    /// Gives a parameter one value, and no gene.
    pub fn fix(self, parameter: Parameter, value: f64) -> Self {
        self.vary(parameter, value..=value)
    }

    /// Varies every weight between neurons.
    pub fn weights(self, range: RangeInclusive<f64>) -> Self {
        self.matrix(Parameter::Weight, Network::neurons, range)
    }

    /// Varies every weight from an input.
    pub fn input_weights(self, range: RangeInclusive<f64>) -> Self {
        self.matrix(Parameter::InputWeight, Network::inputs, range)
    }

    /// Varies every time constant.
    pub fn tau(self, range: RangeInclusive<f64>) -> Self {
        self.matrix(|i, _| Parameter::Tau(i), |_| 1, range)
    }

    /// Varies every bias.
    pub fn bias(self, range: RangeInclusive<f64>) -> Self {
        self.matrix(|i, _| Parameter::Bias(i), |_| 1, range)
    }

    /// Varies every gain.
    pub fn gain(self, range: RangeInclusive<f64>) -> Self {
        self.matrix(|i, _| Parameter::Gain(i), |_| 1, range)
    }

    /// Varies every drive.
    pub fn drive(self, range: RangeInclusive<f64>) -> Self {
        self.matrix(|i, _| Parameter::Drive(i), |_| 1, range)
    }

    /// Makes two parameters equal. Their gene keeps within the range of each that has one.
    pub fn share(mut self, first: Parameter, second: Parameter) -> Self {
        self.ties.push((first, second, 1.0));
        self
    }

    /// Makes one parameter minus the other.
    pub fn mirror(mut self, first: Parameter, second: Parameter) -> Self {
        self.ties.push((first, second, -1.0));
        self
    }

    /// Ties each parameter that is varied or fixed to its image. One that is minus its own image
    /// is 0.
    pub fn symmetry(mut self, symmetry: Symmetry) -> Self {
        self.symmetries.push(symmetry);
        self
    }

    /// Takes φ(0) times a neuron's weights off its drive, so that outputs of φ(0) send nothing.
    /// A logistic neuron can then be [negated](Symmetry::negating_neurons).
    pub fn centred(self) -> Self {
        Self { is_centred: true, ..self }
    }

    /// Makes each gene for a time constant its natural logarithm, for ranges that span decades.
    pub fn logarithmic_tau(self) -> Self {
        Self { has_logarithmic_tau: true, ..self }
    }

    fn matrix(
        mut self,
        entry: fn(usize, usize) -> Parameter,
        columns: fn(&Network) -> usize,
        range: RangeInclusive<f64>,
    ) -> Self {
        let Ok(template) = &self.template else { return self };
        let (rows, columns) = (template.neurons(), columns(template));
        let size = rows as f64 * columns as f64;
        if size > MAX_PARAMETERS as f64 {
            let limit = MAX_PARAMETERS as u64;
            self.template = Err(Error::TooLarge { what: "varied parameters", size, limit });
            return self;
        }
        self.vary_each((0..rows).flat_map(|i| (0..columns).map(move |j| entry(i, j))), range)
    }

    /// Checks the description. An error names the first parameter that is wrong.
    pub fn build(self) -> Result<Genome, Error> {
        let template = self.template?;
        let mut ties = Ties::new(&template, self.ranges)?;
        for &(first, second, sign) in &self.ties {
            ties.add(first, second, sign)?;
        }
        for symmetry in &self.symmetries {
            symmetry.check(&template, self.is_centred)?;
        }
        ties.close_under(&self.symmetries)?;
        let (genes, mut sources) = ties.resolve(self.has_logarithmic_tau)?;

        let middle = if self.is_centred { template.activation().apply(0.0) } else { 0.0 };
        if middle != 0.0 {
            let drives = template.drive().into_iter().enumerate();
            let drives = drives.map(|(i, &drive)| (Parameter::Drive(i), drive));
            let weights = template.weights().entries();
            for (parameter, value) in
                drives.chain(weights.map(|(i, j, w)| (Parameter::Weight(i, j), w)))
            {
                sources.entry(parameter).or_insert(Source::Fixed(value));
            }
        }
        let (parameters, sources): (Vec<_>, Vec<_>) = sources.into_iter().unzip();
        let centre = |(index, parameter): (usize, &Parameter)| match *parameter {
            Parameter::Weight(i, _) if middle != 0.0 => {
                Some((index, parameters.binary_search(&Parameter::Drive(i)).ok()?, middle))
            }
            _ => None,
        };
        let centring = parameters.iter().enumerate().filter_map(centre).collect();
        let (names, bounds) = genes.into_iter().unzip();
        Ok(Genome { template, bounds, names, parameters, sources, centring })
    }
}
