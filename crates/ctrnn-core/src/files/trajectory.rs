//! Samples as CSV.

use std::io::{self, Write};
use std::path::Path;

use serde_json::ser::{CompactFormatter, Formatter};

use super::{FileError, write_atomically};
use crate::{Sample, Scalar, Trajectory};

/// Writes samples as they come, under the header `time,state0,…,output0,…`. Each number has the
/// fewest digits that read back exactly.
///
/// ```
/// use ctrnn_core::{Sample, files::TrajectoryWriter};
///
/// let mut text = Vec::new();
/// TrajectoryWriter::new(&mut text, 1)?.write(Sample { time: 0.0, state: &[0.0], output: &[0.5] })?;
/// assert_eq!(text, b"time,state0,output0\n0.0,0.0,0.5\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct TrajectoryWriter<W> {
    out: W,
    neurons: usize,
    line: Vec<u8>,
}

impl<W: Write> TrajectoryWriter<W> {
    /// Writes the header for this many neurons.
    pub fn new(mut out: W, neurons: usize) -> io::Result<Self> {
        write!(out, "time")?;
        for name in ["state", "output"] {
            (0..neurons).try_for_each(|neuron| write!(out, ",{name}{neuron}"))?;
        }
        writeln!(out)?;
        Ok(Self { out, neurons, line: Vec::new() })
    }

    /// Writes the header for a population, whose rows start with the number of their network.
    /// Smaller networks leave cells empty.
    pub fn for_population(mut out: W, most_neurons: usize) -> io::Result<Self> {
        write!(out, "network,")?;
        Self::new(out, most_neurons)
    }

    /// Writes one row. A sample of more neurons than the header has is an error.
    pub fn write<T: Scalar>(&mut self, sample: Sample<'_, T>) -> io::Result<()> {
        self.line.clear();
        write_number(&mut self.line, sample.time)?;
        for values in [sample.state, sample.output] {
            let empty = self.neurons.checked_sub(values.len()).ok_or_else(|| {
                let (found, known) = (values.len(), self.neurons);
                let message = format!("a sample has {found} neurons, but the header has {known}");
                io::Error::new(io::ErrorKind::InvalidInput, message)
            })?;
            for &value in values {
                self.line.push(b',');
                write_number(&mut self.line, value)?;
            }
            self.line.extend(std::iter::repeat_n(b',', empty));
        }
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }

    /// Writes one row of a population.
    pub fn write_member<T: Scalar>(
        &mut self,
        network: usize,
        sample: Sample<'_, T>,
    ) -> io::Result<()> {
        write!(self.out, "{network},")?;
        self.write(sample)
    }
}

/// JSON's formatter is several times as fast as the standard one, but writes NaN as `null`.
fn write_number<T: Scalar>(line: &mut Vec<u8>, value: T) -> io::Result<()> {
    if !value.is_finite() {
        write!(line, "{value}")
    } else if size_of::<T>() == 4 {
        CompactFormatter.write_f32(line, value.as_f64() as f32)
    } else {
        CompactFormatter.write_f64(line, value.as_f64())
    }
}

impl<T: Scalar> Trajectory<T> {
    /// Writes the samples as CSV, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        write_atomically(path, |out| {
            let mut writer = TrajectoryWriter::new(out, self.states.ncols())?;
            self.replay(|sample| writer.write(sample))
        })
    }
}
