//! The roles of a table's columns, and the caller's way to assign them.

use std::fmt;
use std::str::FromStr;

use super::FileError;
use super::error::quoted;
use super::headings::{parse_role, split_name_and_number};
use super::table::Table;
use crate::Signal;

/// What a column of a CSV file holds. It prints as, and parses from, `time`, `run`, `state0`,
/// `output0`, `input0` or `ignore`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ColumnRole {
    /// The time of each row.
    Time,
    /// A label that changes where another recording starts.
    Run,
    /// A neuron's state or output.
    Signal(Signal),
    /// The input with this index.
    Input(usize),
    /// The column is not read.
    Ignored,
}

impl fmt::Display for ColumnRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time => f.write_str("time"),
            Self::Run => f.write_str("run"),
            Self::Signal(signal) => signal.fmt(f),
            Self::Input(index) => write!(f, "input{index}"),
            Self::Ignored => f.write_str("ignore"),
        }
    }
}

impl FromStr for ColumnRole {
    type Err = FileError;

    fn from_str(text: &str) -> Result<Self, FileError> {
        let roles = [Self::Time, Self::Ignored].into_iter().chain(parse_role(text));
        roles.into_iter().find(|role| role.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
            FileError::syntax(format!(
                "{} is not a role; expected time, run, ignore, or one like state0, output0 or input0",
                quoted(text)
            ))
        })
    }
}

/// The role of the numeric columns that have none from their heading or by assignment. They are
/// numbered from left to right, after the last neuron or input that has a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RemainingColumns {
    /// The states of further neurons.
    States,
    /// The outputs of further neurons.
    Outputs,
    /// Further inputs.
    Inputs,
    /// They are not read.
    Ignored,
}

/// Roles for the columns of a CSV file, which override their headings.
///
/// It parses from a list of `COLUMN=ROLE`, where `*=state`, `*=output`, `*=input` or `*=ignore`
/// sets the [`RemainingColumns`].
///
/// ```
/// use ctrnn_core::files::{ColumnRole, ColumnRoles, RemainingColumns};
///
/// let roles = ColumnRoles::default().assign("light", ColumnRole::Input(0));
/// let roles = roles.assign_remaining(RemainingColumns::States);
/// assert_eq!(roles, "light=input0,*=state".parse()?);
/// # Ok::<(), ctrnn_core::files::FileError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ColumnRoles {
    assignments: Vec<(String, ColumnRole)>,
    pub(super) remaining: Option<RemainingColumns>,
}

impl ColumnRoles {
    /// Gives `role` to the column with the heading `column`, or else with that 1-based number.
    #[must_use]
    pub fn assign(mut self, column: impl Into<String>, role: ColumnRole) -> Self {
        self.assignments.push((column.into(), role));
        self
    }

    /// Sets the role of the columns that have none otherwise.
    #[must_use]
    pub fn assign_remaining(self, remaining: RemainingColumns) -> Self {
        Self { remaining: Some(remaining), ..self }
    }

    pub(super) fn has_inputs(&self) -> bool {
        self.assignments.iter().any(|(_, role)| matches!(role, ColumnRole::Input(_)))
    }

    /// The assigned columns that are given by heading.
    pub(super) fn list_headings(&self) -> Vec<&str> {
        let names = self.assignments.iter().map(|(name, _)| name.as_str());
        names.filter(|name| name.parse::<usize>().is_err()).collect()
    }
}

impl FromStr for ColumnRoles {
    type Err = FileError;

    fn from_str(text: &str) -> Result<Self, FileError> {
        text.split(',').try_fold(Self::default(), |roles, item| {
            let make_error =
                |expected| FileError::syntax(format!("expected {expected}, got {}", quoted(item)));
            let (column, role) = item.rsplit_once('=').ok_or_else(|| make_error("COLUMN=ROLE"))?;
            Ok(match (column.trim(), role.trim()) {
                ("*", "state") => roles.assign_remaining(RemainingColumns::States),
                ("*", "output") => roles.assign_remaining(RemainingColumns::Outputs),
                ("*", "input") => roles.assign_remaining(RemainingColumns::Inputs),
                ("*", "ignore") => roles.assign_remaining(RemainingColumns::Ignored),
                ("*", _) => return Err(make_error("*=state, *=output, *=input or *=ignore")),
                (column, role) => roles.assign(column, role.parse()?),
            })
        })
    }
}

/// A column of a file, with the role that it was read in. It prints as `COLUMN=ROLE`, or as the
/// role alone if that is its heading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Column {
    /// Its 0-based index in the file.
    pub index: usize,
    /// Its heading; empty if it has none.
    pub heading: String,
    /// Its role.
    pub role: ColumnRole,
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, heading, role } = self;
        if heading.is_empty() {
            write!(f, "{}={role}", index + 1)
        } else if *heading == role.to_string() {
            role.fmt(f)
        } else {
            write!(f, "{}={role}", heading.escape_debug())
        }
    }
}

/// A role for each column of a table. `None` marks a numeric column that has none yet.
pub(super) struct RoleMap<'a> {
    pub table: &'a Table,
    pub roles: Vec<Option<ColumnRole>>,
}

impl<'a> RoleMap<'a> {
    /// Takes roles from `assigned`, then from the headings, and identifies the time. Columns with
    /// no number and no role are ignored, as are row labels.
    pub fn new(
        table: &'a Table,
        assigned: &ColumnRoles,
        parse_heading: fn(&str) -> Option<ColumnRole>,
    ) -> Result<Self, FileError> {
        let is_numeric = table.find_numeric_columns();
        let mut roles = vec![None; is_numeric.len()];
        for (name, role) in &assigned.assignments {
            let column = find_column(table, name, roles.len())?;
            if roles[column].replace(*role).is_some() {
                let column = table.describe_column(column);
                return Err(FileError::syntax(format!("{column} is assigned two roles")));
            }
        }
        for (column, role) in roles.iter_mut().enumerate().filter(|(_, role)| role.is_none()) {
            let heading = table.heading(column);
            *role = parse_heading(heading);
            // `state` or `input file` may head text, but `state0` may not.
            let is_numbered = role.is_some() && split_name_and_number(heading).1.is_some();
            if !is_numeric[column] && !is_numbered && *role != Some(ColumnRole::Run) {
                *role = Some(ColumnRole::Ignored);
            }
        }
        let mut map = Self { table, roles };
        map.assign_time()?;
        Ok(map)
    }

    /// The columns whose role is `role`, from left to right.
    pub fn find_columns(&self, role: Option<ColumnRole>) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == role).collect()
    }

    pub fn assign_remaining(&mut self, remaining: RemainingColumns) {
        let get_index = |role: &ColumnRole| match (*role, remaining) {
            (ColumnRole::Input(index), RemainingColumns::Inputs) => Some(index),
            (ColumnRole::Signal(signal), RemainingColumns::States | RemainingColumns::Outputs) => {
                Some(signal.neuron())
            }
            _ => None,
        };
        let last_index = self.roles.iter().flatten().filter_map(get_index).max();
        for (offset, column) in self.find_columns(None).into_iter().enumerate() {
            let index = last_index.map_or(offset, |last| last.saturating_add(offset + 1));
            self.roles[column] = Some(match remaining {
                RemainingColumns::States => ColumnRole::Signal(Signal::State(index)),
                RemainingColumns::Outputs => ColumnRole::Signal(Signal::Output(index)),
                RemainingColumns::Inputs => ColumnRole::Input(index),
                RemainingColumns::Ignored => ColumnRole::Ignored,
            });
        }
    }

    /// The columns of the inputs, in input order. Their indices must be consecutive from 0.
    pub fn find_input_columns(&self) -> Result<Vec<usize>, FileError> {
        let get_input = |(column, role): (usize, &Option<ColumnRole>)| match *role {
            Some(ColumnRole::Input(index)) => Some((index, column)),
            _ => None,
        };
        let mut inputs: Vec<_> = self.roles.iter().enumerate().filter_map(get_input).collect();
        inputs.sort_unstable();
        match inputs.iter().enumerate().find(|(expected, (index, _))| index != expected) {
            Some((expected, &(_, column))) => Err(self.make_numbering_error(column, expected)),
            None => Ok(inputs.into_iter().map(|(_, column)| column).collect()),
        }
    }

    pub fn make_numbering_error(&self, column: usize, input: usize) -> FileError {
        FileError::syntax(format!(
            "column {} is headed {}, but would be input {input}; give the inputs the roles input0, \
             input1, …, each once",
            column + 1,
            quoted(self.table.heading(column))
        ))
    }

    /// The columns that have a role, without those that are ignored and empty.
    pub fn into_columns(self) -> Vec<Column> {
        let Self { table, roles } = self;
        let make_column = |(index, role): (usize, Option<ColumnRole>)| {
            let is_filled = table.rows().any(|row| row.get(index).is_some_and(|x| !x.is_empty()));
            let role = role.filter(|&role| is_filled || role != ColumnRole::Ignored)?;
            Some(Column { index, heading: table.heading(index).to_owned(), role })
        };
        roles.into_iter().enumerate().filter_map(make_column).collect()
    }
}

/// Finds the column with the heading `name`, or else with that 1-based number.
fn find_column(table: &Table, name: &str, column_count: usize) -> Result<usize, FileError> {
    let find_all = |is_match: fn(&str, &str) -> bool| -> Vec<_> {
        (0..column_count).filter(|&column| is_match(table.heading(column), name)).collect()
    };
    let mut columns = find_all(|heading, name| heading == name);
    if columns.is_empty() {
        columns = find_all(str::eq_ignore_ascii_case);
    }
    let name_in_quotes = quoted(name);
    match (&columns[..], name.parse::<usize>()) {
        (&[column], _) => Ok(column),
        ([], Ok(number)) if (1..=column_count).contains(&number) => Ok(number - 1),
        ([], _) => Err(FileError::syntax(format!(
            "{name_in_quotes} is neither a heading nor a column number from 1 to {column_count}"
        ))),
        _ => Err(FileError::syntax(format!(
            "several columns are headed {name_in_quotes}; give the column's number"
        ))),
    }
}
