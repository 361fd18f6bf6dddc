//! What a network is fed during a run.

use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2};

use crate::error::check_vector;
use crate::{Error, Place};

/// Inputs that are constant, held constant between the rows of a table, or a function of time. No
/// step crosses a jump.
///
/// ```
/// use ctrnn_core::{Inputs, Network, Simulation, ndarray::array};
///
/// let leaky = Network::builder([[0.0]]).input_weights([[1.0]]).build()?;
/// let pulse = Inputs::table([0.0, 1.0], array![[1.0], [0.0]])?;
/// let end = Simulation::new(2.0).inputs(pulse).run(&leaky)?;
/// assert!((end.state[0] - (1.0 - (-1f64).exp()) * (-1f64).exp()).abs() < 1e-8);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    count: usize,
    /// Where the rows start, or where the function jumps.
    times: Vec<f64>,
    source: Source,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    /// Row after row.
    Table(Vec<f64>),
    Function(Function),
}

type Signal = dyn Fn(f64, &mut [f64]) + Send + Sync;

#[derive(Clone)]
struct Function(Arc<Signal>);

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Inputs {
    /// The same values at all times.
    pub fn constant(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<_> = values.into_iter().collect();
        Self { times: vec![0.0], count: values.len(), source: Source::Table(values) }
    }

    /// Row k of `values` holds from `times[k]` until the next time. The times must rise, and the
    /// first must not be after 0.
    pub fn table(times: impl IntoIterator<Item = f64>, values: Array2<f64>) -> Result<Self, Error> {
        let times: Vec<_> = times.into_iter().collect();
        check_vector("times", &times, values.nrows().max(1))?;
        Place::Field("times").check_length(times.len(), values.nrows())?;
        Place::Element("times", 0).require(
            times[0],
            times[0] <= 0.0,
            "0 or less, to give the inputs at the start",
        )?;
        for (row, pair) in times.windows(2).enumerate() {
            Place::Element("times", row + 1).require(
                pair[1],
                pair[1] > pair[0],
                "later than the time before it",
            )?;
        }
        for ((row, column), &value) in values.indexed_iter() {
            Place::Entry("inputs", row, column).check_finite(value)?;
        }
        Ok(Self {
            times,
            count: values.ncols(),
            source: Source::Table(values.iter().copied().collect()),
        })
    }

    /// `count` inputs that `signal` writes for any time. It must be smooth, but for the jumps
    /// given to [`with_jumps`](Self::with_jumps).
    ///
    /// ```
    /// use ctrnn_core::{Inputs, Network, Simulation};
    ///
    /// let leaky = Network::builder([[0.0_f64]]).input_weights([[1.0]]).build()?;
    /// let ramp = Inputs::function(1, |time, inputs| inputs[0] = time + 1.0);
    /// assert!((Simulation::new(3.0).inputs(ramp).run(&leaky)?.state[0] - 3.0).abs() < 1e-8);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn function(
        count: usize,
        signal: impl Fn(f64, &mut [f64]) + Send + Sync + 'static,
    ) -> Self {
        Self { count, times: Vec::new(), source: Source::Function(Function(Arc::new(signal))) }
    }

    /// Names the times at which a function jumps or has a corner. A table knows its own.
    #[must_use]
    pub fn with_jumps(mut self, times: impl IntoIterator<Item = f64>) -> Self {
        if self.is_function() {
            self.times.extend(times.into_iter().filter(|time| time.is_finite()));
            self.times.sort_by(f64::total_cmp);
            self.times.dedup();
        }
        self
    }

    /// The same inputs on a clock that starts at `origin`.
    ///
    /// ```
    /// let pulse = ctrnn_core::Inputs::table([0.0, 5.0], ctrnn_core::ndarray::array![[0.0], [1.0]])?;
    /// assert_eq!(pulse.since(4.0).at(1.0), [1.0]);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    #[must_use]
    pub fn since(&self, origin: f64) -> Self {
        let source = match self.source.clone() {
            Source::Function(Function(signal)) => {
                Source::Function(Function(Arc::new(move |time, values| {
                    signal(time + origin, values)
                })))
            }
            table => table,
        };
        Self {
            count: self.count,
            times: self.times.iter().map(|time| time - origin).collect(),
            source,
        }
    }

    /// The number of inputs.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The values at `time`.
    pub fn at(&self, time: f64) -> Vec<f64> {
        let mut values = vec![0.0; self.count];
        self.write(time, &mut values);
        values
    }

    pub(crate) fn write(&self, time: f64, values: &mut [f64]) {
        match &self.source {
            Source::Function(Function(signal)) => signal(time, values),
            Source::Table(table) => {
                let row = self.times.partition_point(|&start| start <= time).saturating_sub(1);
                values.copy_from_slice(&table[row * self.count..][..self.count]);
            }
        }
    }

    /// Whether the inputs change between their jumps.
    pub fn is_function(&self) -> bool {
        matches!(self.source, Source::Function(_))
    }

    /// The times after 0 and before `end` at which the inputs jump.
    pub fn jumps(&self, end: f64) -> impl Iterator<Item = f64> {
        let changes = (0..self.times.len()).filter(|&row| match &self.source {
            Source::Function(_) => true,
            Source::Table(table) => {
                row > 0
                    && table[row * self.count..][..self.count]
                        != table[(row - 1) * self.count..][..self.count]
            }
        });
        changes
            .map(|row| self.times[row])
            .skip_while(|&time| time <= 0.0)
            .take_while(move |&time| time < end)
    }
}

impl<const N: usize> From<[f64; N]> for Inputs {
    fn from(values: [f64; N]) -> Self {
        Self::constant(values)
    }
}

impl From<Vec<f64>> for Inputs {
    fn from(values: Vec<f64>) -> Self {
        Self::constant(values)
    }
}

impl From<Array1<f64>> for Inputs {
    fn from(values: Array1<f64>) -> Self {
        Self::constant(values)
    }
}
