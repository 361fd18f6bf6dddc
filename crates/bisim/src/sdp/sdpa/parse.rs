//! Reads the SDPA sparse format.

use std::str::FromStr;

use ctrnn_core::files::{Cause, FileError, numbered_lines};

use super::extensions::check_no_extensions;
use crate::sdp::problem::Unknown;
use crate::sdp::{Problem, PsdBlock, Variable};

/// The most diagonal entries, over all blocks, that a file may declare.
const MOST_ORDER: usize = 10_000_000;

/// Parses the text of a file.
///
/// Lines that start with `"`, `*` or `#` are comments. Braces, parentheses and commas separate as
/// spaces do. Words may follow the numbers of a line (`2 = nBLOCK`), and the block sizes and the
/// vector c may run over several lines. An entry may be given in either triangle, or in both
/// with one value; any other repeat is an error. The blocks may have ten million rows in all.
/// An extension section, such as `*INTEGER` or `*RANK1`, is an error.
pub fn parse(text: &str) -> Result<Problem, FileError> {
    check_no_extensions(text)?;
    let mut reader = Reader { lines: &mut numbered_lines(text), line: 0, rest: "" };
    let constraints: usize = reader.number("the number of constraints")?;
    reader.skip_remark();
    let block_count: usize = reader.number("the number of blocks")?;
    reader.skip_remark();

    // Nothing is reserved on the word of the header: it may promise more than the text holds.
    let mut problem = Problem::new();
    let (mut blocks, mut order) = (Vec::new(), 0_usize);
    for _ in 0..block_count {
        let signed: isize = reader.number("a block size")?;
        let size = signed.unsigned_abs();
        order = order.saturating_add(size);
        if size == 0 {
            return Err(reader.error("a block has size 0".into()));
        } else if order > MOST_ORDER {
            return Err(reader.error(format!("the blocks have more than {MOST_ORDER} rows in all")));
        }
        blocks.push(if signed > 0 {
            Block::Psd(problem.add_psd_block(size))
        } else {
            let first = problem.is_free.len();
            problem.is_free.resize(first + size, false);
            Block::Diagonal { first, size }
        });
    }
    reader.skip_remark();
    for _ in 0..constraints {
        problem.right_sides.push(reader.finite("an entry of the vector c")?);
    }
    reader.skip_remark();

    let mut matrices = vec![Vec::new(); constraints + 1];
    while reader.find_word() {
        let (matrix, entry) = reader.entry(constraints, &blocks)?;
        matrices[matrix].push(entry);
    }
    problem.rows = matrices.into_iter().map(without_repeats).collect::<Result<_, _>>()?;
    let objective = problem.rows.remove(0);
    problem.maximise(objective);
    Ok(problem)
}

#[derive(Clone)]
struct Entry {
    variable: Variable,
    coefficient: f64,
    is_below_diagonal: bool,
    line: usize,
}

/// Programs differ on whether a repeat adds or replaces, so only a mirror image is accepted.
fn without_repeats(mut entries: Vec<Entry>) -> Result<Vec<(Variable, f64)>, FileError> {
    entries.sort_by_key(|entry| entry.variable);
    let mirrors = |a: &Entry, b: &Entry| {
        a.is_below_diagonal != b.is_below_diagonal && a.coefficient == b.coefficient
    };
    let to_term = |same: &[Entry]| match same {
        [first, second] if mirrors(first, second) => Ok((first.variable, first.coefficient)),
        [first, .., last] => {
            let cause = format!("this entry was already given on line {}", first.line);
            Err(syntax_error(last.line, cause))
        }
        _ => Ok((same[0].variable, same[0].coefficient)),
    };
    entries.chunk_by(|a, b| a.variable == b.variable).map(to_term).collect()
}

enum Block {
    Psd(PsdBlock),
    Diagonal { first: usize, size: usize },
}

struct Reader<'a, 'b> {
    lines: &'b mut dyn Iterator<Item = (usize, &'a str)>,
    line: usize,
    /// What is left of the current line.
    rest: &'a str,
}

fn syntax_error(line: usize, cause: String) -> FileError {
    let mut error = FileError::from(Cause::Syntax(cause));
    error.line = Some(line);
    error
}

fn is_separator(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b',' | b'{' | b'}' | b'(' | b')')
}

impl Reader<'_, '_> {
    fn error(&self, cause: String) -> FileError {
        syntax_error(self.line.max(1), cause)
    }

    fn skip_separators(&mut self) {
        self.rest = &self.rest[self.rest.bytes().take_while(|&byte| is_separator(byte)).count()..];
    }

    /// Moves to the next word, on this line or a later one, if there is one.
    fn find_word(&mut self) -> bool {
        loop {
            self.skip_separators();
            if !self.rest.is_empty() && !self.rest.starts_with(['"', '*', '#']) {
                return true;
            }
            let Some(line) = self.lines.next() else { return false };
            (self.line, self.rest) = line;
        }
    }

    /// Drops the rest of the line, unless it goes on with a number.
    fn skip_remark(&mut self) {
        self.skip_separators();
        if !self.rest.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
            self.rest = "";
        }
    }

    fn number<T: FromStr>(&mut self, what: &str) -> Result<T, FileError> {
        if !self.find_word() {
            return Err(self.error(format!("expected {what}, but the text ends")));
        }
        let length =
            self.rest.bytes().take_while(|&byte| !is_separator(byte) && byte != b'=').count();
        let word;
        (word, self.rest) = self.rest.split_at(length.max(1));
        // Fortran writes the exponent of a double with a D.
        let parsed = word.parse().or_else(|_| word.replace(['D', 'd'], "e").parse());
        parsed.map_err(|_| self.error(format!("expected {what}, but found `{word:.40}`")))
    }

    fn finite(&mut self, what: &str) -> Result<f64, FileError> {
        match self.number::<f64>(what)? {
            value if value.is_finite() => Ok(value),
            value => Err(self.error(format!("{what} is {value}, which is not a finite number"))),
        }
    }

    fn index(&mut self, what: &str, least: usize, most: usize) -> Result<usize, FileError> {
        match self.number(what)? {
            index if (least..=most).contains(&index) => Ok(index),
            index => {
                Err(self
                    .error(format!("expected {what} from {least} to {most}, but found {index}")))
            }
        }
    }

    /// Reads `matrix block row column value`, and returns the matrix's number and the entry.
    fn entry(&mut self, constraints: usize, blocks: &[Block]) -> Result<(usize, Entry), FileError> {
        let line = self.line;
        let matrix = self.index("a matrix number", 0, constraints)?;
        let block = &blocks[self.index("a block number", 1, blocks.len())? - 1];
        let (Block::Psd(PsdBlock { size, .. }) | Block::Diagonal { size, .. }) = *block;
        let row = self.index("a row", 1, size)? - 1;
        let column = self.index("a column", 1, size)? - 1;
        let value = self.finite("the value of an entry")?;
        if self.line != line {
            return Err(syntax_error(line, "an entry needs five numbers on one line".into()));
        }
        if matches!(self.rest.as_bytes(), [b',', b'0'..=b'9', ..]) {
            return Err(self.error("a value needs a decimal point, since commas separate".into()));
        }
        self.skip_remark();
        let (variable, coefficient) = match *block {
            Block::Psd(block) => {
                (block.entry(row, column), if row == column { value } else { 2.0 * value })
            }
            Block::Diagonal { first, .. } if row == column => {
                (Variable(Unknown::Scalar(first + row)), value)
            }
            Block::Diagonal { .. } => {
                return Err(self.error("a diagonal block has an entry off its diagonal".into()));
            }
        };
        Ok((matrix, Entry { variable, coefficient, is_below_diagonal: row > column, line }))
    }
}
