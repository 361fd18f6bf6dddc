//! The sparse dialect: a header, a line a neuron of incoming chemical synapses, and a line a neuron
//! of gap junctions.
//!
//! A row is `count from weight from weight …`. The class's own writer omits the counts, so a
//! neuron with no synapses has an empty row, which looks like the blank line between two sections.

use std::collections::HashSet;

use super::Line;
use crate::files::{Cause, FileError, NetworkFile};
use crate::{Network, Weights};

/// `(into, from, weight)`, with 0-based indices.
type Connection = (usize, usize, f64);

/// The first four non-blank lines: three integers, then time constants, biases and gains.
pub(super) struct Header<'a> {
    neurons: usize,
    /// The maximum numbers of chemical synapses and of gap junctions into one neuron.
    max_connections: [usize; 2],
    vectors: [Line<'a>; 3],
    /// All lines of the file.
    lines: &'a [Line<'a>],
}

/// The indices of the sections among the lines after the header.
#[derive(Clone, Copy)]
struct Layout {
    /// OpenWorm's `NSdump.dat` has a line of N states before the synapses.
    state_line: Option<usize>,
    synapse_start: usize,
    gap_start: usize,
}

#[derive(PartialEq)]
struct Body {
    states: Vec<f64>,
    synapses: Vec<Connection>,
    gap_junctions: Vec<Connection>,
}

impl<'a> Header<'a> {
    /// Returns the header if the file starts with its shape.
    pub fn find(lines: &'a [Line<'a>], neurons: usize) -> Option<Self> {
        let mut filled = lines.iter().copied().filter(|line| !line.is_blank());
        let [_, chemical, electrical] = filled.next()?.parse_numbers().ok()?[..] else {
            return None;
        };
        // The class takes -1 for no limit.
        let parse_limit = |limit: f64| match limit {
            -1.0 => Some(neurons),
            _ => (limit >= 0.0 && limit.fract() == 0.0).then_some(limit as usize),
        };
        let max_connections = [parse_limit(chemical)?, parse_limit(electrical)?];
        let vectors = [filled.next()?, filled.next()?, filled.next()?];
        let has_shape = vectors.iter().all(|line| line.count_words() == neurons);
        has_shape.then_some(Self { neurons, max_connections, vectors, lines })
    }

    /// Whether a non-blank line directly follows the header, as the rows of a dense matrix do.
    pub fn is_followed_by_row(&self) -> bool {
        // A 1-based line number is the index of the next line.
        self.lines.get(self.vectors[2].number).is_some_and(|line| !line.is_blank())
    }

    pub fn parse_network(&self) -> Result<NetworkFile, FileError> {
        let Body { states, synapses, gap_junctions } = self.parse_body()?;
        if let Some((into, from, _)) = gap_junctions.first() {
            let (into, from) = (into + 1, from + 1);
            let feature = format!("gap junctions (between the file's neurons {into} and {from})");
            return Err(Cause::Unsupported(feature).into());
        }
        let [tau, bias, gain] = self.vectors.map(|line| line.parse_numbers());
        let weights = Weights::sparse(self.neurons, self.neurons, synapses)?;
        let network = Network::builder(weights).tau(tau?).bias(bias?).gain(gain?).build()?;
        Ok(NetworkFile { extra_numbers: states, ..network.into() })
    }

    /// Assigns the lines after the header to neurons. All valid assignments must agree.
    fn parse_body(&self) -> Result<Body, FileError> {
        let select_lines = |keep: fn(&Line<'_>) -> bool| -> Vec<_> {
            self.lines.iter().copied().filter(keep).collect()
        };
        // If no row is empty, blank lines carry no information.
        let filled = select_lines(|line| !line.is_blank());
        let filled = &filled[4..];
        let mut errors = Vec::new();
        if filled.len() >= 2 * self.neurons {
            match self.parse_with_separator(filled, 0) {
                Ok(body) => return Ok(body),
                Err(error) => errors.push(error),
            }
        }

        // A line of spaces among empty lines is either an empty row or a stray line.
        let without_spaces = select_lines(|line| line.text.is_empty() || !line.is_blank());
        let has_both_kinds = without_spaces.len() < self.lines.len()
            && without_spaces.iter().any(|line| line.text.is_empty());
        let mut results = self.parse_by_position(self.lines);
        if has_both_kinds {
            results.extend(self.parse_by_position(&without_spaces));
        }
        let collect_error = |result: Result<_, _>| result.map_err(|error| errors.push(error)).ok();
        let bodies: Vec<_> = results.into_iter().filter_map(collect_error).collect();
        let mut bodies = bodies.into_iter();
        match (bodies.next(), errors.into_iter().next()) {
            (Some(body), _) if bodies.all(|other| other == body) => Ok(body),
            (None, Some(error)) => self.parse_synapses_alone(filled).ok_or(error),
            _ => Err(FileError::syntax(
                "the blank lines are ambiguous: they may be neurons with no synapses, or \
                 separators; start each neuron's line with its count, 0 if it has none",
            )),
        }
    }

    /// Parses `lines` once for each number of blank lines that separates two lines of the header.
    fn parse_by_position(&self, lines: &[Line<'_>]) -> Vec<Result<Body, FileError>> {
        let indices: Vec<_> =
            (0..lines.len()).filter(|&index| !lines[index].is_blank()).take(4).collect();
        let mut separators: Vec<_> = indices.windows(2).map(|pair| pair[1] - pair[0] - 1).collect();
        separators.dedup();
        let body = &lines[indices[3] + 1..];
        separators.into_iter().map(|count| self.parse_with_separator(body, count)).collect()
    }

    /// Accepts N consecutive non-empty rows, however many blank lines precede them.
    fn parse_synapses_alone(&self, filled: &[Line<'_>]) -> Option<Body> {
        let are_consecutive = filled.windows(2).all(|pair| pair[1].number == pair[0].number + 1);
        let is_section = are_consecutive && filled.len() == self.neurons;
        is_section.then(|| self.parse_with_separator(filled, 0).ok())?
    }

    /// Parses the lines after the header, with `separator` blank lines before each section.
    fn parse_with_separator(&self, body: &[Line<'_>], separator: usize) -> Result<Body, FileError> {
        let make_layout = |state_line: Option<usize>| {
            let synapse_start = state_line.map_or(0, |index| index + 1) + separator;
            Layout {
                state_line,
                synapse_start,
                gap_start: synapse_start + self.neurons + separator,
            }
        };
        let with_states = make_layout(Some(separator));
        let may_have_states = body.len() >= with_states.gap_start + self.neurons
            && body[separator].count_words() == self.neurons;
        match self.parse_layout(body, make_layout(None)) {
            Err(error) if may_have_states => {
                self.parse_layout(body, with_states).map_err(|other| {
                    // Reports the layout that fits more of the file.
                    if other.line > error.line { other } else { error }
                })
            }
            result => result,
        }
    }

    fn parse_layout(&self, body: &[Line<'_>], layout: Layout) -> Result<Body, FileError> {
        let Layout { state_line, synapse_start, gap_start } = layout;
        let sections = [synapse_start, gap_start].map(|start| start..start + self.neurons);
        let (mut states, mut connections) = (Vec::new(), [Vec::new(), Vec::new()]);
        let mut has_counts = false;
        for (index, line) in body.iter().enumerate().filter(|(_, line)| !line.is_blank()) {
            if state_line == Some(index) {
                states = line.parse_numbers()?;
            } else if let Some(section) = sections.iter().position(|rows| rows.contains(&index)) {
                let into = index - sections[section].start;
                connections[section].extend(self.parse_row(line, into, section)?);
                has_counts |= line.count_words() % 2 == 1;
            } else {
                return Err(line.make_error(format!(
                    "expected a blank line or the end of the file: the sparse dialect has {} lines \
                     of synapses, then as many of gap junctions",
                    self.neurons
                )));
            }
        }

        // Editors strip trailing blank lines, so a gap junction section of empty rows may be absent.
        let last_section = usize::from(has_counts && self.max_connections[1] > 0);
        if body.len() < sections[last_section].end {
            return Err(FileError::syntax(format!(
                "the file ends early: the sparse dialect has {} lines of synapses, then as many of \
                 gap junctions; write 0 for a neuron that has none",
                self.neurons
            )));
        }
        let [synapses, mut gap_junctions] = connections;
        gap_junctions.retain(|&(.., weight)| weight != 0.0);
        let pairs: HashSet<_> = gap_junctions.iter().map(|&(into, from, _)| (into, from)).collect();
        let is_unpaired =
            |&&(into, from, _): &&Connection| into == from || !pairs.contains(&(from, into));
        if let Some((into, ..)) = gap_junctions.iter().find(is_unpaired) {
            return Err(body[gap_start + into].make_error(
                "this line is in the section of gap junctions, but no other neuron lists the same \
                 junction"
                    .to_owned(),
            ));
        }
        Ok(Body { states, synapses, gap_junctions })
    }

    /// Parses the connections into one neuron. `section` is 0 for synapses and 1 for gap junctions.
    fn parse_row(
        &self,
        line: &Line<'_>,
        into: usize,
        section: usize,
    ) -> Result<Vec<Connection>, FileError> {
        let numbers = line.parse_numbers()?;
        let (count, pairs) = numbers.split_at(numbers.len() % 2);
        let (pair_count, max_count) = (pairs.len() / 2, self.max_connections[section]);
        if let Some(count) = count.first().filter(|&&count| count != pair_count as f64) {
            return Err(line.make_error(format!(
                "the count is {count}, but the number of `from weight` pairs is {pair_count}"
            )));
        }
        if pair_count > max_count {
            let kind = ["synapses", "gap junctions"][section];
            return Err(line.make_error(format!(
                "the first line allows {max_count} {kind} a neuron, but this one has {pair_count}"
            )));
        }
        let mut sources = HashSet::new();
        let parse_pair = |&[from, weight]: &[f64; 2]| {
            if from.fract() != 0.0 || !(1.0..=self.neurons as f64).contains(&from) {
                let neurons = self.neurons;
                Err(line.make_error(format!("`from` must be 1 to {neurons}, but is {from}")))
            } else if !sources.insert(from as usize) {
                Err(line.make_error(format!("`from` is {from} twice")))
            } else {
                Ok((into, from as usize - 1, weight))
            }
        };
        pairs.as_chunks().0.iter().map(parse_pair).collect()
    }
}
