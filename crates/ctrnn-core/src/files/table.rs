//! Columns of numbers over time, as people and spreadsheets save CSV.

use std::ops::Range;

use ndarray::Array2;

use super::cells::{Cells, Row, Rows, may_group_thousands, number};
use super::error::quoted;
use super::header::{find_header, make_width_error};
use super::{ColumnRoles, FileError};
use crate::{Error, Place};

pub(super) struct Table {
    /// The headings; empty if there is no header.
    pub header: Vec<String>,
    delimiter: u8,
    /// Titles and the header, and from `first` on the data, of which there is at least one row.
    all: Rows,
    first: usize,
}

impl Table {
    /// `contents` names what a row has values for, in the error for a file with no data.
    pub fn split(text: &str, roles: &ColumnRoles, contents: &str) -> Result<Self, FileError> {
        let cells = Cells::split(text)?;
        let Some((header, first)) = find_header(&cells, &roles.list_headings())? else {
            return Err(FileError::syntax(format!(
                "no row holds numbers; each needs a time, then a value for {contents}"
            )));
        };
        let table = Self { header, delimiter: cells.delimiter, all: cells.rows, first };
        table.check_width()?;
        Ok(table)
    }

    /// Decimal commas between commas, or row names with no heading, would shift the columns.
    fn check_width(&self) -> Result<(), FileError> {
        let width = self.header.len();
        let is_too_wide = |row: &Row<'_>| {
            row.len() > width && row.cells().skip(width).any(|cell| number(cell).is_some())
        };
        match self.rows().find(|row| width > 0 && is_too_wide(row)) {
            Some(row) => Err(make_width_error(row, width)),
            None => Ok(()),
        }
    }

    /// For each column, whether any cell is a number.
    pub fn find_numeric_columns(&self) -> Vec<bool> {
        let mut is_numeric = vec![false; self.header.len()];
        for row in self.rows() {
            is_numeric.resize(is_numeric.len().max(row.len()), false);
            for (column, found) in is_numeric[..row.len()].iter_mut().enumerate() {
                *found = *found || row.get(column).and_then(number).is_some();
            }
        }
        is_numeric
    }

    /// See [`Rows::is_increasing`].
    pub fn is_increasing(&self, column: usize, run_columns: &[usize]) -> bool {
        self.all.is_increasing(self.first, column, run_columns)
    }

    /// Whether `column` holds the consecutive integers from 0 or from 1.
    pub fn is_row_counter(&self, column: usize) -> bool {
        let counts_from = |start: u32| {
            self.parse_integers(column).zip(start..).all(|(found, k)| found == Some(k.into()))
        };
        counts_from(0) || counts_from(1)
    }

    pub fn has_only_integers(&self, column: usize) -> bool {
        self.parse_integers(column).all(|value| value.is_some())
    }

    fn parse_integers(&self, column: usize) -> impl Iterator<Item = Option<i64>> {
        self.rows().map(move |row| row.get(column)?.parse().ok())
    }

    /// The ranges of rows over which the labels in `run_columns` do not change.
    pub fn split_runs(&self, run_columns: &[usize]) -> Result<Vec<Range<usize>>, FileError> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (index, row) in self.rows().enumerate() {
            let is_missing = |&&column: &&usize| row.get(column).is_none_or(is_gap);
            if let Some(column) = run_columns.iter().find(is_missing) {
                let message = format!("column {} has no label for the run", column + 1);
                return Err(FileError::syntax(message).on_line(row.line));
            }
            match runs.last_mut() {
                Some(run)
                    if row.has_same_values(self.all.get(self.first + run.start), run_columns) =>
                {
                    run.end += 1;
                }
                _ => runs.push(index..index + 1),
            }
        }
        Ok(runs)
    }

    /// `column 2 ("left")`, for messages.
    pub fn describe_column(&self, column: usize) -> String {
        match self.heading(column) {
            "" => format!("column {}", column + 1),
            heading => format!("column {} ({})", column + 1, quoted(heading)),
        }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.all.since(self.first)
    }

    /// Returns the mark, `,` or `.`, that may separate thousands instead of decimals, with the reason.
    fn detect_ambiguous_mark(&self) -> Option<(char, &'static str)> {
        let find_numbers = |mark: char| {
            let cells = self.rows().flat_map(Row::cells);
            cells.filter(move |cell| cell.contains(mark) && number(cell).is_some())
        };
        let always_groups = |mark| find_numbers(mark).all(|cell| may_group_thousands(cell, mark));
        let may_group = "it may mark thousands; remove it if so, or else append a 0";
        if find_numbers('.').next().is_none() {
            always_groups(',').then_some((',', may_group))
        } else if matches!(self.delimiter, b';' | b'\t') && always_groups('.') {
            // Spreadsheets use these delimiters in locales that group thousands with points.
            Some(('.', may_group))
        } else {
            Some((',', "other cells have decimal points"))
        }
    }

    pub fn heading(&self, column: usize) -> &str {
        self.header.get(column).map_or("", String::as_str)
    }

    /// The numbers in `columns`. Those that `may_have_gaps`, by their place in that list, get NaN
    /// for a gap.
    pub fn numbers(
        &self,
        columns: &[usize],
        may_have_gaps: impl Fn(usize) -> bool,
    ) -> Result<Array2<f64>, FileError> {
        let ambiguous_mark = self.detect_ambiguous_mark();
        let mut numbers = Vec::new();
        for row in self.rows() {
            for (at, &column) in columns.iter().enumerate() {
                let text = row.get(column).unwrap_or("");
                let fault = match (number(text), ambiguous_mark) {
                    (Some(_), Some((mark, reason))) if text.contains(mark) => {
                        let name = if mark == ',' { "comma" } else { "point" };
                        format!("holds {}, whose {name} is ambiguous: {reason}", quoted(text))
                    }
                    (Some(number), _) if number.is_finite() => {
                        numbers.push(number);
                        continue;
                    }
                    // A row that is cut short is more likely damaged than left blank.
                    _ if may_have_gaps(at) && row.get(column).is_some_and(is_gap) => {
                        numbers.push(f64::NAN);
                        continue;
                    }
                    _ if text.is_empty() => "is empty".to_owned(),
                    _ => format!("holds {}, which is not a finite number", quoted(text)),
                };
                return Err(
                    FileError::syntax(format!("column {} {fault}", column + 1)).on_line(row.line)
                );
            }
        }
        Ok(Array2::from_shape_vec((self.rows().len(), columns.len()), numbers)
            .expect("a number a cell"))
    }

    /// Gives its line to an error about a time, counted from row `first`.
    pub fn locate(&self, error: Error, first: usize) -> FileError {
        let line = |row: usize| self.all.since(self.first + row).next().map(|row| row.line);
        match error {
            Error::Value { place: Place::Element(_, row), value, requirement } => {
                let place = Place::Field("the time");
                FileError {
                    line: line(first + row),
                    ..Error::Value { place, value, requirement }.into()
                }
            }
            other => FileError { line: line(first).filter(|_| first > 0), ..other.into() },
        }
    }
}

fn is_gap(cell: &str) -> bool {
    ["", "nan", "na", "n/a", "#n/a"].iter().any(|gap| cell.eq_ignore_ascii_case(gap))
}
