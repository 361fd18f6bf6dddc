//! What was seen of a run.

use std::fmt;

use ndarray::{Array2, ArrayView2, Axis};

use crate::error::check_vector;
use crate::{Error, Inputs, MAX_NEURONS, Place, Trajectory};

/// What a column of a [`Recording`] holds. It prints as the column's heading in a CSV file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Signal {
    /// A neuron's state.
    State(usize),
    /// A neuron's output.
    Output(usize),
}

impl Signal {
    /// The neuron that it is of.
    pub fn neuron(self) -> usize {
        let (Self::State(neuron) | Self::Output(neuron)) = self;
        neuron
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(neuron) => write!(f, "state{neuron}"),
            Self::Output(neuron) => write!(f, "output{neuron}"),
        }
    }
}

/// Some of a network's states and outputs at some times, with the inputs that it had: the data that
/// a network is fitted to.
///
/// ```
/// use ctrnn_core::{Recording, Signal, ndarray::array};
///
/// let recording = Recording::new([0.0, 0.4, 1.0], [Signal::Output(1)], array![[0.5], [0.6], [0.9]])?;
/// assert_eq!(recording.with_inputs([1.0]).neurons(), 2);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    times: Vec<f64>,
    signals: Vec<Signal>,
    values: Array2<f64>,
    inputs: Inputs,
}

impl Recording {
    /// `values` has a row for each time and a column for each signal, with NaN where nothing was
    /// seen. There must be two times or more, and they must rise; they need not be evenly spaced,
    /// nor start at 0.
    pub fn new(
        times: impl IntoIterator<Item = f64>,
        signals: impl IntoIterator<Item = Signal>,
        values: Array2<f64>,
    ) -> Result<Self, Error> {
        let (times, signals): (Vec<_>, Vec<_>) =
            (times.into_iter().collect(), signals.into_iter().collect());
        check_vector("times", &times, values.nrows())?;
        Place::Field("signals").check_length(signals.len(), values.ncols())?;
        if times.len() < 2 || values.iter().all(|value| value.is_nan()) {
            return Err(Error::Setting(
                "a recording needs two times or more, and a state or an output",
            ));
        }
        for (row, pair) in times.windows(2).enumerate() {
            let is_later = pair[1] > pair[0] && (pair[1] - times[0]).is_finite();
            Place::Element("times", row + 1).require(
                pair[1],
                is_later,
                "later than the time before it",
            )?;
        }
        let mut sorted = signals.clone();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Error::Setting("a recording has two columns for one signal"));
        }
        let last = signals.iter().map(|signal| signal.neuron()).max().unwrap_or(0);
        crate::error::check_limit("neurons", last as f64 + 1.0, MAX_NEURONS as u64)?;
        for ((row, column), &value) in values.indexed_iter().filter(|(_, value)| !value.is_nan()) {
            Place::Entry("values", row, column).check_finite(value)?;
        }
        Ok(Self { times, signals, values, inputs: Inputs::constant([]) })
    }

    /// Every state and output of a trajectory.
    pub fn of(trajectory: &Trajectory) -> Result<Self, Error> {
        let Trajectory { times, states, outputs, .. } = trajectory;
        let neurons = || 0..states.ncols();
        let values = ndarray::concatenate(Axis(1), &[states.view(), outputs.view()])
            .map_err(|_| Error::Setting("a trajectory's states and outputs differ in length"))?;
        Self::new(
            times.to_vec(),
            neurons().map(Signal::State).chain(neurons().map(Signal::Output)),
            values,
        )
    }

    /// The same with these inputs, on the clock of its times. By default there are none.
    #[must_use]
    pub fn with_inputs(self, inputs: impl Into<Inputs>) -> Self {
        Self { inputs: inputs.into(), ..self }
    }

    /// The same with just the signals for which `keep` holds.
    pub fn select(&self, keep: impl Fn(Signal) -> bool) -> Result<Self, Error> {
        let columns: Vec<_> =
            (0..self.signals.len()).filter(|&column| keep(self.signals[column])).collect();
        let signals = columns.iter().map(|&column| self.signals[column]);
        let kept = Self::new(self.times.clone(), signals, self.values.select(Axis(1), &columns))?;
        Ok(kept.with_inputs(self.inputs.clone()))
    }

    /// The time of each row.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// What each column holds.
    pub fn signals(&self) -> &[Signal] {
        &self.signals
    }

    /// A row a time, a column a signal.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.values.view()
    }

    /// The inputs.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// The fewest neurons that have all its signals.
    pub fn neurons(&self) -> usize {
        self.signals.iter().map(|signal| signal.neuron() + 1).max().unwrap_or(0)
    }
}
