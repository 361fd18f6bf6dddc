//! Recorded trajectories, from CSV.

use std::ops::Range;
use std::path::Path;

use ndarray::{Array2, ArrayView2, Axis};

use super::columns::RoleMap;
use super::headings::parse_role;
use super::table::Table;
use super::{Cause, Column, ColumnRole, ColumnRoles, FileError, read_text};
use crate::{Error, Inputs, Recording, Signal};

/// Reads a CSV file of recorded runs. See [`parse_recordings`].
pub fn load_recordings(path: impl AsRef<Path>) -> Result<Vec<Recording>, FileError> {
    Ok(RecordingsFile::load(path, &ColumnRoles::default())?.recordings)
}

/// Parses CSV that is laid out as for [`parse_inputs`](super::parse_inputs), such as a saved
/// trajectory. Beside the time, a column's heading says what it holds:
///
/// | heading | column |
/// |---|---|
/// | `state0`, `output2`, … | that neuron's state or output. An empty cell, `NaN` or `NA` is a gap |
/// | `input0`, … | an input, held until the next row |
/// | `network`, `recording`, `trial` or `run` | a label that changes where another recording starts |
/// | any other, or none | [`Cause::MissingRoles`] if it holds numbers. [`RecordingsFile`] takes its role from the caller |
///
/// ```
/// use ctrnn_core::{Signal, files::parse_recordings};
///
/// let recordings = parse_recordings("time,input0,output1\n0,1,0.5\n0.3,1,0.6\n1,0,0.8\n")?;
/// assert_eq!(recordings[0].signals(), [Signal::Output(1)]);
/// assert_eq!(recordings[0].inputs().at(0.5), [1.0]);
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
pub fn parse_recordings(text: &str) -> Result<Vec<Recording>, FileError> {
    Ok(RecordingsFile::parse(text, &ColumnRoles::default())?.recordings)
}

/// The recordings in a CSV file, with the role of each column.
///
/// ```
/// use ctrnn_core::{Signal, files::RecordingsFile};
///
/// let text = "time,angle,force\n0,0.1,0.5\n1,0.2,0.6\n";
/// let file = RecordingsFile::parse(text, &"angle=input0,force=output0".parse()?)?;
/// assert_eq!(file.recordings[0].signals(), [Signal::Output(0)]);
/// assert_eq!(file.columns[1].to_string(), "angle=input0");
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecordingsFile {
    /// The recordings, in order.
    pub recordings: Vec<Recording>,
    /// The columns, from left to right.
    pub columns: Vec<Column>,
}

impl RecordingsFile {
    /// Like [`load_recordings`], with `roles` overriding the headings.
    pub fn load(path: impl AsRef<Path>, roles: &ColumnRoles) -> Result<Self, FileError> {
        Self::parse(&read_text(&path)?, roles).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Like [`parse_recordings`], with `roles` overriding the headings.
    pub fn parse(text: &str, roles: &ColumnRoles) -> Result<Self, FileError> {
        let table = Table::split(text, roles, "each neuron that was recorded")?;
        let mut map = RoleMap::new(&table, roles, parse_role)?;
        if let Some(remaining) = roles.remaining {
            map.assign_remaining(remaining);
        }
        check_all_assigned(&map)?;

        // The columns of `numbers` are the time, the inputs and then the signals.
        let mut columns =
            [map.find_columns(Some(ColumnRole::Time)), map.find_input_columns()?].concat();
        let inputs: Vec<_> = (1..columns.len()).collect();
        let mut signals = Vec::new();
        for (column, role) in map.roles.iter().enumerate() {
            if let Some(ColumnRole::Signal(signal)) = *role {
                signals.push((columns.len(), signal));
                columns.push(column);
            }
        }
        let numbers = table.numbers(&columns, |index| index > inputs.len())?;
        let build_recording = |rows: Range<usize>| {
            recording(numbers.slice_axis(Axis(0), rows.clone().into()), &signals, &inputs)
                .map_err(|error| table.locate(error, rows.start))
        };
        let runs = table.split_runs(&map.find_columns(Some(ColumnRole::Run)))?;
        let recordings = runs.into_iter().map(build_recording).collect::<Result<_, _>>()?;
        Ok(Self { recordings, columns: map.into_columns() })
    }
}

fn check_all_assigned(map: &RoleMap<'_>) -> Result<(), Cause> {
    const MAX_LISTED: usize = 8;
    let unassigned = map.find_columns(None);
    let listed = unassigned.iter().take(MAX_LISTED);
    let mut names: Vec<_> = listed.map(|&column| map.table.describe_column(column)).collect();
    if unassigned.len() > MAX_LISTED {
        names.push(format!("and {} more", unassigned.len() - MAX_LISTED));
    }
    if names.is_empty() { Ok(()) } else { Err(Cause::MissingRoles(names.join(", "))) }
}

/// One run's rows, with the time in column 0. Signals that it never shows are left out.
fn recording(
    rows: ArrayView2<'_, f64>,
    signals: &[(usize, Signal)],
    inputs: &[usize],
) -> Result<Recording, Error> {
    let is_seen = |&(at, _): &(usize, Signal)| rows.column(at).iter().any(|value| !value.is_nan());
    let (seen, signals): (Vec<_>, Vec<_>) = signals.iter().copied().filter(is_seen).unzip();
    let values = Array2::from_shape_fn((rows.nrows(), seen.len()), |(row, k)| rows[[row, seen[k]]]);
    let recording = Recording::new(rows.column(0).to_vec(), signals, values)?;

    // Each run looks through the table, so it keeps only the rows that change an input.
    let changes: Vec<_> = stretches(rows, inputs).into_iter().map(|held| held.start).collect();
    let levels = Array2::from_shape_fn((changes.len(), inputs.len()), |(k, l)| {
        rows[[changes[k], inputs[l]]]
    });
    // The first row's inputs also hold before it.
    let time = |&row: &usize| if row == 0 { rows[[0, 0]].min(0.0) } else { rows[[row, 0]] };
    Ok(recording.with_inputs(Inputs::table(changes.iter().map(time), levels)?))
}

/// The stretches of rows over which none of `columns` changes.
fn stretches(rows: ArrayView2<'_, f64>, columns: &[usize]) -> Vec<Range<usize>> {
    let changes = |&row: &usize| columns.iter().any(|&at| rows[[row, at]] != rows[[row - 1, at]]);
    let ends = (1..rows.nrows()).filter(changes).chain([rows.nrows()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}
