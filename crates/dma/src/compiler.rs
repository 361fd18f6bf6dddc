//! The settings of a compilation.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ctrnn_core::{Network, Place};
use serde::{Deserialize, Serialize};

use crate::anatomy::Anatomy;
use crate::layout::Span;
use crate::{Error, Interpreter, Multiplier, Slot};

const DEFAULT_RATIO: f64 = 500.0;

/// How to compile: what the program sets, and how exact the interpreter is.
///
/// ```
/// let network = ctrnn_core::Network::new([[5.0]])?;
/// let interpreter = dma::Compiler::new(0.0..=10.0).ratio(50.0).compile(&network)?;
/// assert_eq!((interpreter.network().neurons(), interpreter.network().inputs()), (6, 1));
/// # Ok::<(), dma::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Compiler {
    pub(crate) range: Span,
    pub(crate) ratio: f64,
    pub(crate) multiplier: Multiplier,
    pub(crate) lag_cancellation: Option<bool>,
    pub(crate) precision: Precision,
    pub(crate) input_ranges: Vec<Span>,
    pub(crate) drive_range: Option<Span>,
    pub(crate) only: Option<Vec<Slot>>,
    pub(crate) row_inputs: bool,
}

/// The arithmetic that an interpreter's plain network will be run in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Smaller weights, which amplify rounding less.
    F32,
    /// The most exact.
    #[default]
    F64,
}

impl Compiler {
    /// For interpreters of networks whose weights are within `range`.
    pub fn new(range: RangeInclusive<f64>) -> Self {
        Self {
            range: range.into(),
            ratio: DEFAULT_RATIO,
            multiplier: Multiplier::default(),
            lag_cancellation: None,
            precision: Precision::default(),
            input_ranges: Vec::new(),
            drive_range: None,
            only: None,
            row_inputs: false,
        }
    }

    /// How many times faster the hidden neurons are than the target's fastest; 500 by default.
    /// The error falls with its square, or in proportion without lag cancellation.
    pub fn ratio(self, ratio: f64) -> Self {
        Self { ratio, ..self }
    }

    /// The circuit that stands in for each weight; [`Multiplier::Q4`] by default.
    pub fn multiplier(self, multiplier: Multiplier) -> Self {
        Self { multiplier, ..self }
    }

    /// Whether one more neuron for each signal cancels the multipliers' lag. By default it does,
    /// unless the multiplier has several layers or loops, whose lag it cannot cancel.
    pub fn lag_cancellation(self, is_on: bool) -> Self {
        Self { lag_cancellation: Some(is_on), ..self }
    }

    /// The arithmetic to choose the hidden weights for; `f64` by default.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Makes the input weights programmable too, for inputs that stay within `range`. A run whose
    /// inputs leave it fails.
    pub fn input_range(self, range: RangeInclusive<f64>) -> Self {
        self.input_ranges([range])
    }

    /// Like [`input_range`](Self::input_range), with a range for each input.
    pub fn input_ranges(self, ranges: impl IntoIterator<Item = RangeInclusive<f64>>) -> Self {
        Self { input_ranges: ranges.into_iter().map(Span::from).collect(), ..self }
    }

    /// Makes the drives programmable too, within `range`. That needs no hidden neurons.
    pub fn drive_range(self, range: RangeInclusive<f64>) -> Self {
        Self { drive_range: Some(range.into()), ..self }
    }

    /// Makes only these numbers programmable, in this order. The others stay as the target has them.
    ///
    /// ```
    /// let target = ctrnn_core::Network::new([[4.5, 1.0], [-1.0, 4.5]])?;
    /// let compiler = dma::Compiler::new(-2.0..=2.0).only([dma::Slot::Weight(0, 1)]);
    /// assert_eq!(compiler.compile(&target)?.encode(&target)?, [0.75]);
    /// # Ok::<(), dma::Error>(())
    /// ```
    pub fn only(self, slots: impl IntoIterator<Item = Slot>) -> Self {
        Self { only: Some(slots.into_iter().collect()), ..self }
    }

    /// Halves the hidden neurons of Q2 and Q1. The encoder then sums their terms in the program
    /// alone into one more program value for each neuron. Off by default: the extra values must
    /// match the others, which is a burden on a network that produces the program.
    pub fn row_inputs(self, row_inputs: bool) -> Self {
        Self { row_inputs, ..self }
    }

    /// An interpreter for every network that differs from `target` only in what is programmable.
    /// It does not depend on those numbers of `target`.
    pub fn compile(&self, target: &Network) -> Result<Interpreter, Error> {
        Interpreter::new(Anatomy::new(self, target)?)
    }

    /// Past the default ratio the static errors shrink as the lag's does, until rounding takes over.
    fn refinement(&self) -> f64 {
        (DEFAULT_RATIO / self.ratio).clamp(0.01, 1.0)
    }

    /// Whether the interpreter's read-out weights amplify the rounding of `f32` beyond use, if every
    /// hidden neuron is stepped.
    pub(crate) fn needs_f64(&self) -> bool {
        self.precision == Precision::F64 && self.multiplier.is_closed_form()
    }

    pub(crate) fn tuned_multiplier(&self) -> Multiplier {
        self.multiplier.tuned(self.precision, self.refinement())
    }

    /// κ, by which a relay scales its signal down to where the sigmoid is straight.
    pub(crate) fn relay_gain(&self) -> f64 {
        match self.precision {
            Precision::F32 => 0.03,
            Precision::F64 => 0.004 * self.refinement(),
        }
    }

    pub(crate) fn hidden_tau(&self, target: &Network) -> f64 {
        least_tau(target) / self.ratio
    }

    pub(crate) fn range_of_input(&self, input: usize) -> Option<Span> {
        self.input_ranges.get(input).or(self.input_ranges.first()).copied()
    }

    /// Known before the slots are listed, which may be too many.
    pub(crate) fn slot_count(&self, target: &Network) -> f64 {
        let inputs = if self.input_ranges.is_empty() { 0 } else { target.inputs() };
        let columns = target.neurons() + inputs + usize::from(self.drive_range.is_some());
        let every = target.neurons() as f64 * columns as f64;
        self.only.as_ref().map_or(every, |slots| slots.len() as f64)
    }

    /// The number of signals that are multiplied, and the number of multipliers. Like
    /// [`slot_count`](Self::slot_count), it does not list the slots.
    pub(crate) fn count_columns_and_products(&self, target: &Network) -> (f64, f64) {
        if let Some(slots) = &self.only {
            let sources = slots.iter().filter_map(|slot| slot.source());
            return (BTreeSet::from_iter(sources.clone()).len() as f64, sources.count() as f64);
        }
        let inputs = if self.input_ranges.is_empty() { 0 } else { target.inputs() };
        let column_count = (target.neurons() + inputs) as f64;
        (column_count, column_count * target.neurons() as f64)
    }

    pub(crate) fn check(&self, target: &Network) -> Result<(), Error> {
        self.range.check("range")?;
        self.drive_range.iter().try_for_each(|range| range.check("drive range"))?;
        for range in &self.input_ranges {
            range.check("input range")?;
            Place::Field("the width of an input range").check_positive(range.width())?;
        }
        let (found, inputs) = (self.input_ranges.len(), target.inputs());
        if found > 1 && found != inputs {
            let place = Place::Field("the list of input ranges");
            Err(ctrnn_core::Error::Length { place, unit: "ranges", found, expected: inputs })?;
        }
        Place::Field("ratio").check_positive(self.ratio)?;
        Ok(Place::Field("the least tau over the ratio").check_positive(self.hidden_tau(target))?)
    }
}

pub(crate) fn least_tau(network: &Network) -> f64 {
    network.tau().fold(f64::INFINITY, |least, &tau| least.min(tau))
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "f32" => Ok(Self::F32),
            "f64" => Ok(Self::F64),
            _ => Err(Error::Spelling { text: text.to_owned(), expected: "f32 or f64" }),
        }
    }
}
