//! From the text of a CSV file to rows of cells, whatever separates them.

use std::cmp::Reverse;
use std::ops::Range;

use csv::StringRecord;

use super::{FileError, numbered_lines};

/// The earlier wins a tie.
const DELIMITERS: [u8; 5] = [b';', b'\t', b'|', b',', b' '];
/// This many lines choose the delimiter: the last, since titles stand above the numbers.
const SAMPLE: usize = 32;
const PIECE: usize = 2048;
/// They begin like comments.
const SPREADSHEET_ERRORS: [&str; 7] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];

/// The cells of many rows, trimmed. A record for each row would cost more than parsing it.
#[derive(Default)]
pub(super) struct Rows {
    cells: StringRecord,
    /// Each row's line, and its place among the cells.
    spans: Vec<(usize, Range<usize>)>,
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub line: usize,
    all: &'a StringRecord,
    span: &'a Range<usize>,
}

pub(super) struct Cells<'a> {
    pub delimiter: u8,
    /// Those that are neither empty nor comments.
    pub rows: Rows,
    /// The line number and the text of each comment, without its `#`.
    pub comments: Vec<(usize, &'a str)>,
}

impl<'a> Cells<'a> {
    pub fn split(text: &'a str) -> Result<Self, FileError> {
        let is_filled =
            |text: &str| text.contains(|c: char| !c.is_whitespace() && !",;|".contains(c));
        let (mut lines, mut comments) = (Vec::new(), Vec::new());
        for (line, text) in numbered_lines(text).filter(|(_, text)| is_filled(text)) {
            let text = text.trim_matches(' ');
            if !text.starts_with('#') || SPREADSHEET_ERRORS.iter().any(|e| text.starts_with(e)) {
                lines.push((line, text));
            } else {
                comments.push((line, text.trim_start_matches(['#', ' '])));
            }
        }
        let sample = &lines[lines.len().saturating_sub(SAMPLE)..];
        let delimiter = DELIMITERS.into_iter().min_by_key(|&byte| score_delimiter(sample, byte));
        let delimiter = delimiter.unwrap_or(b',');
        let mut rows =
            Rows { cells: StringRecord::with_capacity(text.len(), 0), spans: Vec::new() };
        // In pieces that stay in the cache, unless a quoted cell could span two of them.
        let piece = if text.contains('"') { usize::MAX } else { PIECE };
        lines.chunks(piece).try_for_each(|lines| rows.append(lines, delimiter))?;
        Ok(Self { delimiter, rows, comments })
    }
}

/// The correct delimiter has the lowest score: the most rows with two numbers, then the most with
/// any number, then the fewest other cells.
fn score_delimiter(lines: &[(usize, &str)], delimiter: u8) -> impl Ord + use<> {
    let rows = Rows::each_alone(lines, delimiter);
    let count_rows =
        |min_numbers| rows.since(0).filter(|row| row.count_numbers() >= min_numbers).count();
    let text_cells: usize =
        rows.since(0).map(|row| row.filled().count() - row.count_numbers()).sum();
    (Reverse(count_rows(2)), Reverse(count_rows(1)), text_cells)
}

impl Rows {
    /// Leaves out a line with a stray quote, which then spoils no other.
    pub fn each_alone(lines: &[(usize, &str)], delimiter: u8) -> Self {
        let mut rows = Self::default();
        // A reader is slow to set up, so lines with no quote share one.
        for run in lines.chunk_by(|(_, one), (_, next)| !one.contains('"') && !next.contains('"')) {
            let before = rows.spans.len();
            if rows.append(run, delimiter).is_err() {
                rows.spans.truncate(before);
            }
        }
        rows
    }

    fn append(&mut self, lines: &[(usize, &str)], delimiter: u8) -> Result<(), FileError> {
        // The reader lets an open quote run to the end. Then it takes this last row with it.
        let joined: String =
            lines.iter().flat_map(|(_, text)| [*text, "\n"]).chain(["end"]).collect();
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(joined.as_bytes());
        let (mut record, mut line) = (StringRecord::new(), 0);
        while reader.read_record(&mut record).map_err(std::io::Error::from)? {
            let index = record.position().map_or(0, |position| position.line() as usize - 1);
            let Some(&(start, _)) = lines.get(index) else { return Ok(()) };
            line = start;
            let (first, cells) = (self.cells.len(), record.iter().map(str::trim));
            if cells.clone().any(|cell| !cell.is_empty()) {
                self.cells.extend(cells.filter(|cell| delimiter != b' ' || !cell.is_empty()));
                self.spans.push((line, first..self.cells.len()));
            }
        }
        Err(FileError::syntax("a quotation mark is not closed").on_line(line))
    }

    /// The rows from number `first` on.
    pub fn since(&self, first: usize) -> impl ExactSizeIterator<Item = Row<'_>> {
        (first..self.spans.len()).map(|index| self.get(index))
    }

    pub fn get(&self, index: usize) -> Row<'_> {
        let (line, span) = &self.spans[index];
        Row { line: *line, all: &self.cells, span }
    }

    /// Whether `column` could be the time from row `first` on: it increases strictly while the
    /// `run_columns` are constant. A single row must be at time 0 or earlier.
    pub fn is_increasing(&self, first: usize, column: usize, run_columns: &[usize]) -> bool {
        let get_value = |row: Row<'_>| row.get(column).and_then(number);
        if first + 1 == self.spans.len() {
            return get_value(self.get(first)).is_some_and(|time| time <= 0.0);
        }
        self.since(first).zip(self.since(first + 1)).all(|(row, next)| {
            get_value(row).zip(get_value(next)).is_some_and(|(value, next_value)| {
                next_value > value || !row.has_same_values(next, run_columns)
            })
        })
    }
}

impl<'a> Row<'a> {
    pub fn len(self) -> usize {
        self.span.len()
    }

    pub fn get(self, column: usize) -> Option<&'a str> {
        (column < self.len()).then(|| &self.all[self.span.start + column])
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> {
        self.span.clone().map(move |at| &self.all[at])
    }

    pub fn filled(self) -> impl Iterator<Item = &'a str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// Whether both rows have equal text, or equal numbers, in each of `columns`.
    pub fn has_same_values(self, other: Row<'_>, columns: &[usize]) -> bool {
        columns.iter().all(|&column| {
            let [left, right] =
                [self.get(column), other.get(column)].map(Option::unwrap_or_default);
            left == right || number(left).is_some_and(|value| number(right) == Some(value))
        })
    }

    pub fn count_numbers(self) -> usize {
        self.cells().filter_map(number).count()
    }
}

pub(super) fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| {
        // A comma at either end stands beside an empty cell.
        let is_whole = !cell.starts_with(',') && !cell.ends_with(',');
        (is_whole && cell.contains([',', '−'])).then_some(())?;
        cell.replace(',', ".").replace('−', "-").parse().ok()
    })
}

/// Whether `cell` is written like 1,200, with `mark` for the comma.
pub(super) fn may_group_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '−', '+']).split_once(mark).is_some_and(|(left, right)| {
        let are_digits = left.bytes().chain(right.bytes()).all(|byte| byte.is_ascii_digit());
        are_digits && (1..=3).contains(&left.len()) && !left.starts_with('0') && right.len() == 3
    })
}
