//! A partition of the line that gives each point a letter.

use std::ops::RangeInclusive;

use super::Error;
use super::error::at_most;

const MAX_BANDS: usize = 64;

/// Closed bands of the line, each with a letter, and a letter for all the rest.
///
/// A trajectory spells a word: the letters that it meets, without immediate repeats.
///
/// ```
/// let bands = bisim::finite::Bands::new([('a', 2.0..=4.0)], 'b')?;
/// assert_eq!([1.0, 2.0, 5.0].map(|y| bands.letter(y)), ['b', 'a', 'b']);
/// # Ok::<(), bisim::finite::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Bands {
    pub(super) bands: Vec<(char, [f64; 2])>,
    pub(super) rest: char,
}

impl Bands {
    /// At most 64 bands, from the lowest up, with no point in two of them.
    pub fn new(
        bands: impl IntoIterator<Item = (char, RangeInclusive<f64>)>,
        rest: char,
    ) -> Result<Self, Error> {
        let (mut list, mut reached) = (Vec::new(), f64::NEG_INFINITY);
        for (index, (letter, range)) in bands.into_iter().enumerate() {
            at_most("bands", index + 1, MAX_BANDS)?;
            let (lo, hi) = range.into_inner();
            if !(reached < lo && lo <= hi && hi.is_finite()) {
                return Err(Error::Band(index));
            }
            list.push((letter, [lo, hi]));
            reached = hi;
        }
        Ok(Self { bands: list, rest })
    }

    /// The letter of a point.
    pub fn letter(&self, point: f64) -> char {
        self.letter_of(self.cell(point))
    }

    /// The bands and the gaps around them are cells, counted from below. Bands are the odd ones.
    pub(super) fn cell(&self, point: f64) -> usize {
        let passed =
            |&(_, [lo, hi]): &(char, [f64; 2])| usize::from(point >= lo) + usize::from(point > hi);
        self.bands.iter().map(passed).sum()
    }

    pub(super) fn letter_of(&self, cell: usize) -> char {
        if cell % 2 == 1 { self.bands[cell / 2].0 } else { self.rest }
    }
}

/// The last number from `lo` to `hi` at which `holds`, given that it holds at `lo` and stops once.
pub(super) fn last_where(lo: f64, hi: f64, holds: impl Fn(f64) -> bool) -> f64 {
    // This puts the bits of floats in their order, and undoes itself.
    let ordered = |bits: i64| if bits < 0 { bits ^ i64::MAX } else { bits };
    let number = |rank: i64| f64::from_bits(ordered(rank).cast_unsigned());
    let [mut yes, last] = [lo, hi].map(|x| ordered(x.to_bits().cast_signed()));
    let mut no = last + 1;
    while yes + 1 < no {
        let middle = yes.midpoint(no);
        if holds(number(middle)) { yes = middle } else { no = middle }
    }
    number(yes)
}
