//! Locates a table's header and its first data row among titles, comments and rows of units.

use std::collections::HashSet;

use super::FileError;
use super::cells::{Cells, Row, Rows, number};
use super::headings::{is_definite_time, parse_numbered_role, parse_time_heading};

/// The number of plain rows, and of comments, above the data that are searched for the header.
const MAX_CANDIDATES: usize = 64;
/// Words that distinguish a sentence from headings between spaces.
const SENTENCE_WORDS: [&str; 14] = [
    "the", "of", "is", "are", "and", "for", "with", "this", "by", "over", "vs", "versus", "series",
    "column",
];

/// Returns the headings, empty if there is no header, and the index of the first data row.
/// Returns `None` if no row holds numbers. `assigned` are headings that the caller expects.
pub(super) fn find_header(
    cells: &Cells<'_>,
    assigned: &[&str],
) -> Result<Option<(Vec<String>, usize)>, FileError> {
    let Cells { delimiter, rows, comments } = cells;
    let Some(first_index) = find_first_data_row(rows) else { return Ok(None) };
    let first_row = rows.get(first_index);
    let comments = &comments[..comments.partition_point(|&(line, _)| line < first_row.line)];
    let comments =
        Rows::each_alone(&comments[comments.len().saturating_sub(MAX_CANDIDATES)..], *delimiter);
    let titles = (first_index.saturating_sub(MAX_CANDIDATES)..first_index).map(|i| rows.get(i));

    let context = Context { delimiter: *delimiter, first_row, assigned };
    let best = (comments.since(0).map(|row| (row, true)))
        .chain(titles.map(|row| (row, false)))
        .filter_map(|(row, is_comment)| context.make_candidate(row, is_comment))
        .max_by_key(Candidate::compute_priority);
    if let Some(candidate) = best
        && context.is_header(&candidate, rows, first_index)?
    {
        return Ok(Some((candidate.headings, first_index)));
    }
    Ok(Some(if is_default_pandas_header(rows, first_index)? {
        (first_row.cells().map(str::to_owned).collect(), first_index + 1)
    } else {
        (Vec::new(), first_index)
    }))
}

/// A row above the data that may be the header.
struct Candidate {
    headings: Vec<String>,
    line: usize,
    is_comment: bool,
    /// Whether it has as many headings as the data has columns.
    fits: bool,
    /// Whether a heading is numbered like `input0`, or is one that the caller expects.
    has_role: bool,
    time_column: Option<usize>,
    has_time_hint: bool,
}

impl Candidate {
    fn compute_evidence(&self) -> u8 {
        2 * u8::from(self.has_role)
            + 2 * u8::from(self.time_column.is_some())
            + u8::from(self.has_time_hint)
    }

    fn compute_priority(&self) -> impl Ord + use<> {
        let evidence = self.compute_evidence();
        // A row of units or of group names usually repeats a cell.
        let distinct_count = self.headings.iter().collect::<HashSet<_>>().len();
        let fitting_evidence = if self.fits { evidence } else { 0 };
        (fitting_evidence, evidence >= 2, self.fits, !self.is_comment, distinct_count, self.line)
    }
}

struct Context<'a> {
    delimiter: u8,
    first_row: Row<'a>,
    assigned: &'a [&'a str],
}

impl Context<'_> {
    fn make_candidate(&self, row: Row<'_>, is_comment: bool) -> Option<Candidate> {
        if row.count_numbers() > 0 && row.count_numbers() == row.filled().count() {
            return None;
        }
        let mut candidate = self.describe_headings(row.cells().collect(), row.line, is_comment);
        if !candidate.fits {
            // `numpy.savetxt` writes its header verbatim, whatever separates the numbers.
            let words = row.cells().flat_map(|cell| cell.split([',', ';', '|', '\t', ' ']));
            let words = words.filter(|word| !word.is_empty()).collect();
            let split = self.describe_headings(words, row.line, is_comment);
            if split.fits && split.compute_evidence() > 0 {
                candidate = split;
            }
        }
        // A comment that does not fit is usually a sentence.
        let is_plausible =
            candidate.fits || candidate.headings.len() > 1 && (!is_comment || candidate.has_role);
        is_plausible.then_some(candidate)
    }

    fn describe_headings(&self, mut cells: Vec<&str>, line: usize, is_comment: bool) -> Candidate {
        let max_width = self.first_row.len();
        if cells.len() > max_width {
            // Between spaces, the unit in `time (s)` and a prefix like `columns:` are extra cells.
            cells.retain(|cell| !cell.starts_with(['(', '[']));
            if cells.first().is_some_and(|cell| *cell == "%" || cell.ends_with(':')) {
                cells.remove(0);
            }
        }
        if let Some(first) = cells.first_mut() {
            *first = first.trim_start_matches(['#', '%', ' ']);
        }
        while cells.len() > max_width && cells.last() == Some(&"") {
            cells.pop();
        }
        let is_numeric = |&column: &usize| self.first_row.get(column).and_then(number).is_some();
        let min_width = (0..max_width).rfind(is_numeric).map_or(0, |column| column + 1);
        let has_role = cells
            .iter()
            .any(|&cell| parse_numbered_role(cell).is_some() || self.assigned.contains(&cell));
        let is_sentence = !has_role
            && cells.iter().any(|cell| SENTENCE_WORDS.contains(&&*cell.to_ascii_lowercase()))
            && (is_comment || self.delimiter == b' ');
        let has_time_hint = cells.iter().any(|cell| parse_time_heading(cell).is_some());
        // A spreadsheet pads a title with empty cells to the width of the data.
        let is_padded_title =
            !has_role && !has_time_hint && cells.iter().skip(1).all(|cell| cell.is_empty());
        Candidate {
            line,
            is_comment,
            fits: (min_width..=max_width).contains(&cells.len())
                && !is_sentence
                && !is_padded_title,
            has_role,
            time_column: cells.iter().position(|cell| is_definite_time(cell)),
            has_time_hint,
            headings: cells.into_iter().map(str::to_owned).collect(),
        }
    }

    /// Distinguishes a header from a title. Fails if the headings may be shifted against the data.
    fn is_header(
        &self,
        candidate: &Candidate,
        rows: &Rows,
        first_index: usize,
    ) -> Result<bool, FileError> {
        let (width, data_width) = (candidate.headings.len(), self.first_row.len());
        if candidate.fits {
            return Ok(true);
        }
        if self.delimiter != b' ' && candidate.compute_evidence() > 0 {
            return Ok(true);
        }
        // Between spaces, a title is indistinguishable from a header with spaces in its headings.
        let needs_alignment =
            candidate.has_role || candidate.time_column.is_some_and(|column| column > 0);
        let is_label = |cell: &str| cell.parse::<usize>().is_ok() || number(cell).is_none();
        let may_have_row_names = width + 1 == data_width
            && rows.since(first_index).all(|row| row.get(0).is_some_and(is_label))
            && (candidate.has_time_hint
                || (1..data_width).any(|column| rows.is_increasing(first_index, column, &[])));
        if needs_alignment && width != data_width || may_have_row_names {
            return Err(make_width_error(self.first_row, width));
        }
        Ok(needs_alignment && !candidate.is_comment)
    }
}

pub(super) fn make_width_error(row: Row<'_>, header_width: usize) -> FileError {
    let remedy = if row.len() > header_width {
        "head every column, row names included, and put no decimal commas between commas"
    } else {
        "put no spaces in a heading, or separate the cells with commas"
    };
    let message =
        format!("the row has {} cells, but the header has {header_width}; {remedy}", row.len());
    FileError::syntax(message).on_line(row.line)
}

fn find_first_data_row(rows: &Rows) -> Option<usize> {
    let is_known = |cell| parse_time_heading(cell).is_some() || parse_numbered_role(cell).is_some();
    let (mut first_index, mut is_below_header) = (None, false);
    for (index, row) in rows.since(0).enumerate() {
        let number_count = row.count_numbers();
        let starts_with_number = row.filled().next().and_then(number).is_some();
        let is_header = if number_count == 0 {
            row.cells().any(is_known)
        } else {
            row.cells().any(is_definite_time)
                && (!starts_with_number || !is_below_header && has_default_labels(row))
        };
        // A title may hold a number, but below the header any number makes a data row.
        let is_data = !is_header && (starts_with_number || is_below_header && number_count > 0);
        if is_data {
            first_index.get_or_insert(index);
        } else if row.filled().count() > 1 && (is_header || !is_below_header && number_count == 0) {
            // The rows above had at most one number each, so they were titles.
            first_index = None;
        }
        is_below_header |= is_header && first_index.is_none();
        if first_index.is_some() && number_count > 1 {
            break;
        }
    }
    let mut first_index =
        first_index.or_else(|| rows.since(0).position(|row| row.count_numbers() > 1))?;
    while !is_below_header && first_index > 0 && is_data_with_text(rows, first_index - 1) {
        first_index -= 1;
    }
    Some(first_index)
}

/// Whether a row that starts with text is data like the next row, and so must not be skipped.
fn is_data_with_text(rows: &Rows, index: usize) -> bool {
    let has_width = |row: Row<'_>| row.filled().count() == rows.get(index + 1).filled().count();
    let is_header = |row: Row<'_>| has_width(row) && row.count_numbers() == 0;
    let is_below_header = index > 0 && is_header(rows.get(index - 1));
    let row = rows.get(index);
    has_width(row) && row.count_numbers() >= if is_below_header { 1 } else { 2 }
}

/// Whether the numeric cells are `0`, `1`, …, which pandas writes for unnamed columns.
fn has_default_labels(row: Row<'_>) -> bool {
    let labels = row.cells().filter(|cell| number(cell).is_some());
    labels.enumerate().all(|(index, label)| label == index.to_string())
}

/// Whether the first numeric row is the header `0,1,…`, and not data with those values.
fn is_default_pandas_header(rows: &Rows, index: usize) -> Result<bool, FileError> {
    let (row, Some(next_row)) = (rows.get(index), rows.since(index + 1).next()) else {
        return Ok(false);
    };
    let label_count = row.count_numbers();
    if !has_default_labels(row) || label_count != row.filled().count() {
        return Ok(false);
    }
    let has_index_column = row.get(0) == Some("") && next_row.get(0) != Some("");
    // As data, the row would be at time 0, and the next time would have to be positive.
    let is_invalid_as_data = next_row.filled().next().and_then(number).is_some_and(|t| t <= 0.0);
    if has_index_column || label_count > 1 && is_invalid_as_data {
        return Ok(true);
    }
    let mut later_cells = rows.since(index + 1).flat_map(Row::filled);
    if label_count > 1 && later_cells.all(|cell| cell.parse::<i64>().is_err()) {
        let message = "the row 0, 1, … is ambiguous: it may be the header that pandas writes for \
                       unnamed columns, or data; add a header that names the time, or replace it \
                       by one";
        return Err(FileError::syntax(message).on_line(row.line));
    }
    Ok(false)
}
