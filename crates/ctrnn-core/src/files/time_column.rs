//! Identifies the column of a table that holds the time.

use super::columns::RoleMap;
use super::headings::{TimeHeading, is_definite_time, is_index, parse_time_heading};
use super::{Cause, ColumnRole, FileError};

/// Data with fewer rows than this may hold 0, 1, … by chance.
const MIN_COUNTER_ROWS: usize = 3;

impl RoleMap<'_> {
    /// Assigns [`ColumnRole::Time`] to exactly one column, and ignores the row labels.
    pub fn assign_time(&mut self) -> Result<(), FileError> {
        let time = match self.find_columns(Some(ColumnRole::Time))[..] {
            [] => self.find_headed_time()?.map_or_else(|| self.infer_time(), Ok)?,
            [time] => time,
            [first, second, ..] => return Err(make_duplicate_error(first, second, "assigned")),
        };
        self.roles[time] = Some(ColumnRole::Time);
        for column in self.find_columns(None) {
            let is_unnamed_counter =
                || self.has_index_heading(column) && self.is_long_counter(column);
            if column < time && self.is_row_label(column) || is_unnamed_counter() {
                self.roles[column] = Some(ColumnRole::Ignored);
            }
        }
        Ok(())
    }

    fn find_headed_time(&self) -> Result<Option<usize>, FileError> {
        let rank_column = |column| Some((parse_time_heading(self.table.heading(column))?, column));
        let mut ranked: Vec<_> =
            self.find_columns(None).into_iter().filter_map(rank_column).collect();
        let has_hint = ranked.iter().any(|&(kind, _)| kind == TimeHeading::Hint);
        ranked.retain(|&(kind, _)| kind != TimeHeading::Hint);
        ranked.sort_unstable();
        match ranked[..] {
            [(kind, first), (next_kind, second), ..] if kind == next_kind => {
                Err(make_duplicate_error(first, second, "headed as"))
            }
            [(_, column), ..] => Ok(Some(column)),
            [] if has_hint => Ok(None),
            // A time column with no number, such as clock times, gives its error when it is read.
            [] => {
                let is_numeric = self.table.find_numeric_columns();
                Ok((0..self.roles.len()).find(|&column| {
                    !is_numeric[column] && is_definite_time(self.table.heading(column))
                }))
            }
        }
    }

    /// Without a definite heading, the time is the first column unless another may be it as well.
    fn infer_time(&self) -> Result<usize, FileError> {
        let table = self.table;
        let is_data = |&column: &usize| {
            !matches!(self.roles[column], Some(ColumnRole::Run | ColumnRole::Ignored))
        };
        let first = (0..self.roles.len()).find(is_data);
        let first = first.filter(|&column| self.roles[column].is_none());
        if let (Some(first), true) = (first, table.header.is_empty()) {
            return Ok(first);
        }

        let run_columns = self.find_columns(Some(ColumnRole::Run));
        let mut rising = self.find_columns(None);
        rising.retain(|&column| table.is_increasing(column, &run_columns));
        let has_hint = |column: usize| parse_time_heading(table.heading(column)).is_some();
        if let Some(&hinted) = rising.iter().find(|&&column| has_hint(column)) {
            let is_label = |column: usize| column < hinted && self.is_row_label(column);
            let is_leftmost = (0..hinted).filter(is_data).all(is_label);
            if is_leftmost || rising.iter().all(|&column| column == hinted || is_label(column)) {
                return Ok(hinted);
            }
        }

        let make_error = |reason: String| Err(Cause::UnknownTimeColumn(reason).into());
        let Some(first) = first else {
            return make_error("the first column has another role".to_owned());
        };
        let is_unnamed = is_index(table.heading(first));
        if is_unnamed && table.is_row_counter(first) {
            let number = first + 1;
            return make_error(format!("column {number} may be the time, or only number the rows"));
        }
        // A data frame's index of fractions is not a list of row numbers.
        let is_time = has_hint(first) || is_unnamed && !table.has_only_integers(first);
        match rising.iter().find(|&&column| column != first) {
            Some(&other) if !is_time => {
                let is_ambiguous = rising.contains(&first);
                let (first, other) = (table.describe_column(first), table.describe_column(other));
                make_error(if is_ambiguous {
                    format!("it is ambiguous: {first} and {other} both rise")
                } else {
                    format!("{first} does not rise, but {other} does")
                })
            }
            _ => Ok(first),
        }
    }

    fn is_row_label(&self, column: usize) -> bool {
        self.roles[column].is_none()
            && (self.has_index_heading(column) || self.is_long_counter(column))
    }

    fn has_index_heading(&self, column: usize) -> bool {
        !self.table.header.is_empty() && is_index(self.table.heading(column))
    }

    fn is_long_counter(&self, column: usize) -> bool {
        self.table.rows().len() >= MIN_COUNTER_ROWS && self.table.is_row_counter(column)
    }
}

fn make_duplicate_error(first: usize, second: usize, verb: &str) -> FileError {
    FileError::syntax(format!("columns {} and {} are both {verb} the time", first + 1, second + 1))
}
