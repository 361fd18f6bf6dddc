//! Checks that trajectories stay within boxes, and bounds the distance there.

use ctrnn_core::interval::Interval;

use super::field::{Differences, Field, States};
use crate::model::Pair;
use crate::proof::{Boxes, Stage};
use crate::{Flaw, Observable};

const MAX_CELLS: usize = 1024;
/// Those of all shared neurons are held at once, at 48 bytes each.
const MAX_CELLS_IN_ALL: usize = 1 << 20;
/// In products of intervals: about a minute of checking.
const MAX_WORK: f64 = 2e9;

/// Bounds on both networks' states, and on the differences of the shared neurons.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub a: Vec<Interval>,
    pub b: Vec<Interval>,
    pub difference: Vec<Interval>,
}

impl Region {
    fn read(pair: &Pair, stage: &Stage) -> Result<Self, Flaw> {
        let read = |bounds: &[[f64; 2]], count: usize| {
            let bounds: Vec<_> = bounds.iter().map(|&[lo, hi]| Interval::new(lo, hi)).collect();
            let valid = bounds.len() == count && bounds.iter().all(|bound| bound.is_finite());
            if valid { Ok(bounds) } else { Err(Flaw::Malformed("a box")) }
        };
        Ok(Self {
            a: read(&stage.a, pair.a.len())?,
            b: read(&stage.b, pair.b.len())?,
            difference: read(&stage.difference, pair.shared())?,
        })
    }

    /// A box, and a coordinate of it, that may be left within `duration` of being in `from`, or else
    /// of the start.
    pub fn leak(
        &self,
        pair: &Pair,
        from: Option<&Self>,
        duration: f64,
        cells: usize,
    ) -> Option<(&'static str, usize)> {
        let leak = |what, field: &dyn Field, part: fn(&Self) -> &Vec<Interval>| {
            let from = from.map_or_else(|| field.start(), |from| part(from).clone());
            first_leak(field, &from, part(self), duration).map(|neuron| (what, neuron))
        };
        let differences = Differences::new(pair, &self.a, &self.b, cells);
        leak("network A", &States::new(&pair.a, &pair.inputs), |region| &region.a)
            .or_else(|| leak("network B", &States::new(&pair.b, &pair.inputs), |region| &region.b))
            .or_else(|| leak("the difference", &differences, |region| &region.difference))
    }

    /// At least the distance between the observed neurons anywhere in this region.
    pub fn distance(&self, pair: &Pair, cells: usize) -> f64 {
        let field = Differences::new(pair, &self.a, &self.b, cells);
        Interval::norm_up(pair.observed.iter().map(|&i| match pair.on {
            Observable::States => self.difference[i],
            Observable::Outputs => field.output_gap(i, self.difference[i]),
        }))
    }
}

/// The region that holds every trajectory up to the horizon, if the boxes prove one.
pub(crate) fn confine(pair: &Pair, boxes: &Boxes) -> Result<Region, Flaw> {
    if !(1..=MAX_CELLS).contains(&boxes.cells) {
        return Err(Flaw::Malformed("the number of cells"));
    }
    let a_cell = 100 * pair.shared() + pair.size().min(pair.shared().saturating_pow(2));
    let a_stage = pair.size() as f64 + boxes.cells as f64 * a_cell as f64;
    // A single cell takes less room than its neuron does.
    let is_too_fine = boxes.cells > (MAX_CELLS_IN_ALL / pair.shared().max(1)).max(1);
    if is_too_fine || boxes.stages.len() as f64 * a_stage > MAX_WORK {
        return Err(Flaw::TooMuchWork("the boxes"));
    }
    let mut reached: Option<Region> = None;
    let mut time = 0.0;
    for (index, stage) in boxes.stages.iter().enumerate() {
        let until = stage.until.unwrap_or(f64::INFINITY);
        if until.is_nan() || until < time {
            return Err(Flaw::Malformed("the order of the stages"));
        }
        let duration = (Interval::point(until) - time).hi;
        let to = Region::read(pair, stage)?;
        if let Some((what, neuron)) = to.leak(pair, reached.as_ref(), duration, boxes.cells) {
            return Err(Flaw::Leak { stage: index, what, neuron });
        }
        (reached, time) = (Some(to), until);
    }
    reached.filter(|_| time >= pair.horizon).ok_or(Flaw::EndsEarly(time))
}

/// A coordinate that may get from within `from` to outside `to` within `duration`.
pub(crate) fn first_leak(
    field: &dyn Field,
    from: &[Interval],
    to: &[Interval],
    duration: f64,
) -> Option<usize> {
    let inflow = field.inflow(to);
    (0..to.len()).find(|&i| {
        let holds = |side: Side| {
            let face = Face { field, i, side, from: from[i], inflow: inflow[i], duration };
            face.holds(side.end(to[i]))
        };
        !(holds(Side::Lower) && holds(Side::Upper))
    })
}

#[derive(Clone, Copy)]
pub(crate) enum Side {
    Lower,
    Upper,
}

impl Side {
    /// Mirrors the lower side, so that outwards is always upwards.
    fn orient(self, x: Interval) -> Interval {
        match self {
            Self::Lower => -x,
            Self::Upper => x,
        }
    }

    /// How far outwards an interval reaches.
    pub fn end(self, x: Interval) -> f64 {
        self.orient(x).hi
    }
}

/// One side of one coordinate, during one stage.
pub(crate) struct Face<'a> {
    pub field: &'a dyn Field,
    pub i: usize,
    pub side: Side,
    /// Where the coordinate is when the stage begins.
    pub from: Interval,
    pub inflow: Interval,
    pub duration: f64,
}

impl Face<'_> {
    /// Whether the coordinate cannot pass `end`, which is measured outwards: because that is
    /// beyond its limit, or the flow there points inwards, or there is no time to get there.
    pub fn holds(&self, end: f64) -> bool {
        end >= self.side.end(self.from)
            && (end >= self.limit()
                || self.outward_pull(end, end) <= 0.0
                || (self.duration.is_finite() && self.overrun(end) <= 0.0))
    }

    /// If this is not positive, the stage is too short to pass `end`: τ times how far the
    /// coordinate can travel, less τ times the way there.
    pub fn overrun(&self, end: f64) -> f64 {
        let begin = self.side.end(self.from);
        let travel = Interval::ONE * self.outward_pull(begin, end).max(0.0) * self.duration;
        travel.hi - ((Interval::point(end) - begin) * self.field.tau(self.i)).lo
    }

    pub fn limit(&self) -> f64 {
        self.side.end(self.field.limits()[self.i])
    }

    /// At least τ times the outward speed, anywhere from `inner` to `outer`.
    pub fn outward_pull(&self, inner: f64, outer: f64) -> f64 {
        let own = self.field.own(self.i, self.side.orient(Interval::new(inner, outer)));
        own.map_or(f64::NEG_INFINITY, |own| self.side.end(own + self.inflow))
    }
}
