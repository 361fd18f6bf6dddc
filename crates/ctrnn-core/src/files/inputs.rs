//! A table of inputs, from CSV.

use std::collections::HashMap;
use std::path::Path;

use ndarray::Axis;

use super::columns::RoleMap;
use super::headings::{parse_numbered_role, split_name_and_number};
use super::table::Table;
use super::{Column, ColumnRole, ColumnRoles, FileError, read_text};
use crate::Inputs;

/// Reads a CSV file with a time column and a column an input. See [`parse_inputs`].
pub fn load_inputs(path: impl AsRef<Path>) -> Result<Inputs, FileError> {
    Ok(InputsFile::load(path, &ColumnRoles::default())?.inputs)
}

/// Parses CSV with a time column and a column an input. Time is the column headed like `time`, `t`
/// or `timestamp`. Otherwise it is the first, which under a header must be the only one that rises.
/// Titles, a header, `#` comments, empty rows, row numbers before the time and columns with no
/// number are skipped.
///
/// Commas, semicolons, tabs or spaces separate the cells; except between commas, numbers may have
/// decimal commas. Inputs that are all headed like `input0` are taken in the order of their numbers,
/// and others from left to right. [`InputsFile`] takes the roles from the caller.
///
/// ```
/// let inputs = ctrnn_core::files::parse_inputs("time;light\n0;0,5\n2;1\n")?;
/// assert_eq!((inputs.at(1.9), inputs.at(2.0)), (vec![0.5], vec![1.0]));
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
pub fn parse_inputs(text: &str) -> Result<Inputs, FileError> {
    Ok(InputsFile::parse(text, &ColumnRoles::default())?.inputs)
}

/// The inputs in a CSV file, with the role of each column.
///
/// ```
/// use ctrnn_core::files::InputsFile;
///
/// let file = InputsFile::parse("time,right,left\n0,1,2\n", &"left=input0,right=input1".parse()?)?;
/// assert_eq!(file.inputs.at(0.0), [2.0, 1.0]);
/// assert_eq!(file.columns[1].to_string(), "right=input1");
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputsFile {
    /// The inputs.
    pub inputs: Inputs,
    /// The columns, from left to right.
    pub columns: Vec<Column>,
}

impl InputsFile {
    /// Like [`load_inputs`], with `roles` overriding the headings.
    pub fn load(path: impl AsRef<Path>, roles: &ColumnRoles) -> Result<Self, FileError> {
        Self::parse(&read_text(&path)?, roles).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Like [`parse_inputs`], with `roles` overriding the headings.
    pub fn parse(text: &str, roles: &ColumnRoles) -> Result<Self, FileError> {
        let table = Table::split(text, roles, "each input")?;
        let mut map = RoleMap::new(&table, roles, |heading| {
            parse_numbered_role(heading).filter(|role| matches!(role, ColumnRole::Input(_)))
        })?;
        // Headings may count from 1, but assigned roles are exact.
        let may_count_from_one = !roles.has_inputs();
        match roles.remaining {
            Some(remaining) => map.assign_remaining(remaining),
            None => assign_by_position(&mut map, may_count_from_one)?,
        }
        let is_invalid = |role| matches!(role, Some(ColumnRole::Signal(_) | ColumnRole::Run));
        if let Some(column) = map.roles.iter().copied().position(is_invalid) {
            return Err(FileError::syntax(format!(
                "{} must have the role time, ignore or one like input0 in a table of inputs",
                table.describe_column(column)
            )));
        }
        if may_count_from_one {
            renumber_from_zero(&mut map);
        }

        let columns =
            [map.find_columns(Some(ColumnRole::Time)), map.find_input_columns()?].concat();
        let numbers = table.numbers(&columns, |_| false)?;
        let values = numbers.slice_axis(Axis(1), (1..).into()).to_owned();
        let inputs = Inputs::table(numbers.column(0).to_vec(), values)
            .map_err(|error| table.locate(error, 0))?;
        Ok(Self { inputs, columns: map.into_columns() })
    }
}

/// Numbers the inputs from left to right if any has no role. Numbered ones must agree.
fn assign_by_position(map: &mut RoleMap<'_>, may_count_from_one: bool) -> Result<(), FileError> {
    if !map.roles.contains(&None) {
        return Ok(());
    }
    check_heading_order(map)?;
    let is_input = |&column: &usize| matches!(map.roles[column], None | Some(ColumnRole::Input(_)));
    let columns: Vec<_> = (0..map.roles.len()).filter(is_input).collect();
    let find_mismatch = |first_index: usize| {
        (first_index..).zip(&columns).find(|&(index, &column)| {
            map.roles[column].is_some_and(|role| role != ColumnRole::Input(index))
        })
    };
    if let Some((index, &column)) = find_mismatch(0)
        && (!may_count_from_one || find_mismatch(1).is_some())
    {
        return Err(map.make_numbering_error(column, index));
    }
    for (index, column) in columns.into_iter().enumerate() {
        map.roles[column] = Some(ColumnRole::Input(index));
    }
    Ok(())
}

/// Rejects headings like `u1,u0`, whose numbers contradict their positions.
fn check_heading_order(map: &RoleMap<'_>) -> Result<(), FileError> {
    let mut previous_by_name = HashMap::new();
    for column in map.find_columns(None) {
        if let (name, Some(number)) = split_name_and_number(map.table.heading(column))
            && let Some((previous_number, previous)) =
                previous_by_name.insert(name, (number, column))
            && previous_number > number
        {
            return Err(FileError::syntax(format!(
                "the order of the inputs is ambiguous: {} is before {}; head the inputs input0, \
                 input1, …",
                map.table.describe_column(previous),
                map.table.describe_column(column)
            )));
        }
    }
    Ok(())
}

/// Shifts the indices of inputs that are numbered from 1.
fn renumber_from_zero(map: &mut RoleMap<'_>) {
    if !map.roles.contains(&Some(ColumnRole::Input(0))) {
        for role in &mut map.roles {
            if let Some(ColumnRole::Input(index)) = role {
                *index -= 1;
            }
        }
    }
}
