//! Beer's `.ns` files: the dense format of his `CTRNN` class, and the sparse dialect of his
//! `NervousSystem` class.

mod dense;
mod sparse;

use super::error::quoted;
use super::{FileError, NetworkFile, numbered_lines};
use crate::error::check_limit;
use crate::{Activation, MAX_NEURONS, Network};

/// The meaning of the numbers that follow the weights in a `.ns` file.
///
/// ```
/// use ctrnn_core::files::{ExtraNumbers, NetworkFile};
///
/// let text = "2\n1 1\n0 0\n1 1\n4 -1\n1 4\n0.1 0.2 0.3 0.4\n";
/// assert!(NetworkFile::from_ns(text).is_err());
/// let file = NetworkFile::from_ns_with(text, ExtraNumbers::Unused)?;
/// assert_eq!(file.extra_numbers, [0.1, 0.2, 0.3, 0.4]);
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExtraNumbers {
    /// As `Unused`, except that exactly N×N numbers with a nonzero off the diagonal give
    /// [`Cause::AmbiguousExtraNumbers`](super::Cause::AmbiguousExtraNumbers).
    #[default]
    Unspecified,
    /// They do not enter the equations, and are returned in [`NetworkFile::extra_numbers`].
    Unused,
    /// N×N numbers are gap junction weights. The model has no gap junctions, so a nonzero off the
    /// diagonal gives [`Cause::Unsupported`](super::Cause::Unsupported).
    GapJunctions,
}

pub(super) fn parse(text: &str, extra_numbers: ExtraNumbers) -> Result<NetworkFile, FileError> {
    let lines: Vec<_> = numbered_lines(text).map(|(number, text)| Line { number, text }).collect();
    let first_line = lines.iter().find(|line| !line.is_blank());
    let first_line = first_line.ok_or_else(|| FileError::syntax("the file is empty"))?;
    let neurons = parse_neuron_count(first_line)?;
    let parse_dense = || dense::parse(&lines, first_line, neurons, extra_numbers);
    let Some(header) = sparse::Header::find(&lines, neurons) else { return parse_dense() };

    // For N = 2, a dense file that starts with the line "N τ₀ τ₁" has the sparse header's shape.
    let dense_file =
        (neurons == 2 && header.is_followed_by_row()).then(parse_dense).and_then(Result::ok);
    match (header.parse_network(), dense_file) {
        (Err(_), Some(file)) => Ok(file),
        (Ok(_), Some(_)) => Err(first_line.make_error(
            "the file is ambiguous: it is valid in the dense format and in the sparse dialect; \
             write N alone on the first line if it is dense, or a count on each neuron's line"
                .to_owned(),
        )),
        (sparse_result, _) => sparse_result,
    }
}

/// A line of the file, with its 1-based number.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn count_words(&self) -> usize {
        self.text.split_whitespace().count()
    }

    fn parse_numbers(&self) -> Result<Vec<f64>, FileError> {
        let parse_word = |word: &str| {
            word.parse().map_err(|_| self.make_error(format!("{} is not a number", quoted(word))))
        };
        self.text.split_whitespace().map(parse_word).collect()
    }

    fn make_error(&self, message: String) -> FileError {
        FileError::syntax(message).on_line(self.number)
    }
}

fn parse_neuron_count(line: &Line<'_>) -> Result<usize, FileError> {
    let word = line.text.split_whitespace().next().unwrap_or_default();
    // A script that formats all numbers alike writes the count as 2.0e+00.
    let is_count = |number: &f64| *number >= 1.0 && number.fract() == 0.0;
    let neurons = word.parse().ok().filter(is_count).ok_or_else(|| {
        line.make_error(format!(
            "the first number, {}, is not a neuron count; a .ns file holds N, then N time constants, \
             N biases, N gains and N×N weights",
            quoted(word)
        ))
    })?;
    check_limit("neurons", neurons, MAX_NEURONS as u64)
        .map_err(|error| FileError::from(error).on_line(line.number))?;
    Ok(neurons as usize)
}

/// The text of a file, or else the part of the network that it cannot hold.
pub(super) fn to_text(network: &Network, extra_numbers: &[f64]) -> Result<String, &'static str> {
    let misfits = [
        ("input_weights", network.inputs() > 0),
        ("a drive", network.drive.iter().any(|&drive| drive != 0.0)),
        ("an activation other than the logistic", network.activation != Activation::Logistic),
    ];
    if let Some((part, _)) = misfits.into_iter().find(|&(_, is_there)| is_there) {
        return Err(part);
    }
    let line = |values: &[f64]| {
        values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(" ") + "\n"
    };
    let weights =
        network.weights.to_dense().columns().into_iter().map(|from| line(&from.to_vec())).collect();
    let mut parts = vec![
        format!("{}\n", network.neurons()),
        line(&network.tau),
        line(&network.bias),
        line(&network.gain),
        weights,
    ];
    parts.extend((!extra_numbers.is_empty()).then(|| line(extra_numbers)));
    Ok(parts.join("\n"))
}
