//! Boxes that together cover the start set.

use ctrnn_core::interval::Interval;

use crate::Flaw;
use crate::proof::Part;

pub(crate) const MAX_PARTS: usize = 1 << 17;
/// The most halves that may wait for their parts.
const MAX_OPEN: usize = 256;

/// The lower and the upper half of a box of starts.
pub(crate) fn halves(starts: &[Interval], along: usize) -> [Vec<Interval>; 2] {
    let Interval { lo, hi } = starts[along];
    let middle = starts[along].centre().clamp(lo, hi);
    [Interval::new(lo, middle), Interval::new(middle, hi)].map(|half| {
        let mut starts = starts.to_vec();
        starts[along] = half;
        starts
    })
}

/// The box of each part that is followed as a whole, if the parts leave nothing out.
pub(crate) fn cover<T>(
    starts: Vec<Interval>,
    parts: &[Part<T>],
) -> Result<Vec<(Vec<Interval>, &T)>, Flaw> {
    let malformed = Flaw::Malformed("the list of parts");
    let (mut open, mut boxes) = (vec![starts], Vec::new());
    for part in parts.iter().take(MAX_PARTS) {
        let starts = open.pop().ok_or(malformed.clone())?;
        match part {
            Part::Halves(along) if *along >= starts.len() || open.len() >= MAX_OPEN => {
                return Err(malformed);
            }
            Part::Halves(along) => open.extend(halves(&starts, *along).into_iter().rev()),
            Part::Whole(how) => boxes.push((starts, how)),
        }
    }
    if open.is_empty() && parts.len() <= MAX_PARTS { Ok(boxes) } else { Err(malformed) }
}
