//! Writes the SDPA sparse format.

use std::fmt;

use super::Error;
use crate::sdp::problem::Unknown;
use crate::sdp::vector::consolidate;
use crate::sdp::{Problem, Variable};

/// The text of a file that holds the problem, with every number exact.
///
/// The PSD blocks come first, then one diagonal block of the non-negative scalars, then one in
/// which each free scalar is a difference of two. The format always maximises, so the optimum of
/// a minimisation changes its sign.
///
/// ```
/// use bisim::sdp::{Problem, sdpa};
///
/// let mut problem = Problem::new();
/// let x = problem.add_psd_block(2);
/// problem.add_constraint([(x.entry(0, 0), 1.0), (x.entry(1, 1), 1.0)], 1.0);
/// problem.maximise([(x.entry(0, 1), 1.0)]);
/// assert_eq!(sdpa::to_text(&problem)?, "1\n1\n2\n1.0\n0 1 1 2 0.5\n1 1 1 1 1.0\n1 1 2 2 1.0\n");
/// # Ok::<(), sdpa::Error>(())
/// ```
pub fn to_text(problem: &Problem) -> Result<String, Error> {
    Ok(Text::new(problem)?.to_string())
}

/// A problem with its variables numbered as in a file, from 1.
pub(super) struct Text<'a> {
    problem: &'a Problem,
    /// Negative for a diagonal block.
    sizes: Vec<i128>,
    psd_blocks: Vec<usize>,
    /// The block and row of each scalar, or of its positive half.
    scalars: Vec<(usize, usize)>,
    free_count: usize,
}

impl<'a> Text<'a> {
    pub fn new(problem: &'a Problem) -> Result<Self, Error> {
        problem.validate()?;
        let mut sizes = Vec::new();
        let mut number = |size: i128| {
            sizes.extend((size != 0).then_some(size));
            sizes.len()
        };
        let psd_blocks = problem.block_sizes.iter().map(|&size| number(size as i128)).collect();
        let free_count = problem.is_free.iter().filter(|&&is_free| is_free).count();
        let rows = [problem.is_free.len() - free_count, 2 * free_count];
        let mut latest = rows.map(|rows| (number(-(rows as i128)), 0));
        let place = |&is_free: &bool| {
            let place = &mut latest[usize::from(is_free)];
            place.1 += 1;
            *place
        };
        let scalars = problem.is_free.iter().map(place).collect();
        Ok(Self { problem, sizes, psd_blocks, scalars, free_count })
    }

    /// The block, row and column of each entry of the upper triangle, with its value.
    fn entries(&self, terms: &[(Variable, f64)], sign: f64) -> Vec<([usize; 3], f64)> {
        let mut entries = Vec::new();
        for &(variable, coefficient) in terms {
            let value = sign * coefficient;
            match variable.0 {
                Unknown::Entry { block, column, row } => {
                    let value = if row == column { value } else { 0.5 * value };
                    entries.push(([self.psd_blocks[block], column + 1, row + 1], value));
                }
                Unknown::Scalar(index) => {
                    let (block, row) = self.scalars[index];
                    entries.push(([block, row, row], value));
                    if self.problem.is_free[index] {
                        let row = row + self.free_count;
                        entries.push(([block, row, row], -value));
                    }
                }
            }
        }
        consolidate(entries)
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let problem = self.problem;
        if self.free_count > 0 {
            writeln!(f, "*free {}", self.free_count)?;
        }
        writeln!(f, "{}\n{}", problem.rows.len(), self.sizes.len())?;
        writeln!(f, "{}\n{}", spaced(&self.sizes), spaced(&problem.right_sides))?;
        let rows = problem.rows.iter().map(|terms| (terms, 1.0));
        let matrices = [(&problem.objective, -problem.sense())].into_iter().chain(rows);
        for (matrix, (terms, sign)) in matrices.enumerate() {
            for ([block, row, column], value) in self.entries(terms, sign) {
                writeln!(f, "{matrix} {block} {row} {column} {value:?}")?;
            }
        }
        Ok(())
    }
}

fn spaced(numbers: &[impl fmt::Debug]) -> String {
    numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(" ")
}
