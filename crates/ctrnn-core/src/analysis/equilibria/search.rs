//! Branch and bound over boxes of states.

use super::catalogue::Catalogue;
use super::equations::{Band, Equations, middle};
use super::linearise::Inverse;
use crate::analysis::Deadline;
use crate::analysis::field::state_at_level;
use crate::interval::Interval;

/// The most intervals that may wait. A search that goes so deep would never end.
const MOST_WAITING: usize = 1 << 22;
/// A box is not split once its bands are within this many roundings of straight lines.
const FLATNESS: f64 = 32.0;

/// At all times, every equilibrium is in a waiting box or in the catalogue, unless `is_resolved`
/// is false.
pub(super) struct Search<'a> {
    equations: &'a Equations<'a>,
    waiting: Vec<Vec<Interval>>,
    is_resolved: bool,
}

enum Narrowed {
    /// The equations are linear over it, as far as rounding can tell.
    Flat,
    Curved(Vec<Band>),
    Interrupted,
}

impl<'a> Search<'a> {
    pub fn new(equations: &'a Equations<'a>) -> Self {
        let bounds = equations.field.bounds();
        let is_resolved = bounds.iter().all(|bounds| bounds.width().is_finite());
        Self {
            equations,
            waiting: is_resolved.then_some(bounds).into_iter().collect(),
            is_resolved,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.waiting.is_empty()
    }

    /// False if the states overflow, so that no search was possible.
    pub fn is_resolved(&self) -> bool {
        self.is_resolved
    }

    /// Searches until `pause`. A box that has been narrowed by then may take until `deadline`.
    pub fn run(&mut self, catalogue: &mut Catalogue<'_>, pause: Deadline, deadline: Deadline) {
        while self.waiting.len() * self.equations.neurons()
            < MOST_WAITING.max(2 * self.equations.neurons())
            && !catalogue.is_full()
            && let Some(mut states) = self.waiting.pop()
        {
            let cut = match self.narrow(&mut states, pause) {
                None => continue,
                Some(Narrowed::Interrupted) => return self.waiting.push(states),
                Some(Narrowed::Curved(bands)) => self.cut(&states, &bands),
                Some(_) => None,
            };
            if let Some((neuron, cut)) = cut {
                let mut upper = states.clone();
                (states[neuron].hi, upper[neuron].lo) = (cut, cut);
                self.waiting.extend([upper, states]);
                continue;
            }
            match self.equations.isolate(&states, deadline) {
                Some(enclosure) => catalogue.add_proved(enclosure),
                None if !deadline.has_passed() && deadline.affords(40.0, states.len()) => {
                    catalogue.add_doubtful(states)
                }
                None => return self.waiting.push(states),
            }
        }
    }

    /// Shrinks a box for as long as that pays. `None` if it holds no equilibrium.
    fn narrow(&self, states: &mut [Interval], pause: Deadline) -> Option<Narrowed> {
        let equations = self.equations;
        loop {
            if pause.has_passed() {
                return Some(Narrowed::Interrupted);
            }
            let before = states.to_vec();
            equations.propagate(states)?;
            let bands = equations.bands(states, Band::along_chord);
            let noise = equations.noise(states, &bands);
            let is_flat = noise.iter().enumerate().all(|(i, noise)| {
                let bend =
                    equations.row(i).map(|(j, weight)| weight.abs() * bands[j].value.width());
                bend.sum::<f64>() <= FLATNESS * noise
            });
            let shrinkage = |states: &[Interval]| {
                let ratios = states.iter().zip(&before).enumerate().map(|(i, (&now, before))| {
                    let floor = FLATNESS * equations.resolution(i, now);
                    (now.width() + floor) / (before.width() + floor)
                });
                ratios.map(|ratio| 1.0 - ratio).sum::<f64>()
            };
            if (is_flat || shrinkage(states) < 1.0)
                && pause.affords(4.0 * Inverse::COST, states.len())
                && let Some(map) = equations.linearise(states, &bands, Inverse::Dense)
            {
                for (states, image) in states.iter_mut().zip(map.image) {
                    *states = states.intersect(image)?;
                }
            }
            // Written so that NaN, from states near overflow, counts as no progress.
            let has_shrunk = shrinkage(states) > if is_flat { 0.4 } else { 0.8 };
            if !has_shrunk {
                return Some(if is_flat { Narrowed::Flat } else { Narrowed::Curved(bands) });
            }
        }
    }

    /// Where to split: across the neuron whose curvature costs most, between its middle state and
    /// its middle output. That is quicker than either alone.
    fn cut(&self, states: &[Interval], bands: &[Band]) -> Option<(usize, f64)> {
        let equations = self.equations;
        let cost = |j: usize| equations.influence[j] * bands[j].value.width();
        let is_inside = |j: usize, cut: f64| states[j].lo < cut && cut < states[j].hi;
        // Where the output is constant to within rounding, splitting would never end.
        let is_curved = |j: usize| {
            let unit = &equations.units[j];
            let blur = f64::EPSILON * (bands[j].value.magnitude() + unit.offset.abs());
            is_inside(j, middle(states[j])) && bands[j].value.width() > 0.5 * FLATNESS * blur
        };
        let is_resolvable = |j: usize| {
            let reach = states[j].magnitude() + equations.units[j].bias.abs();
            bands[j].value.width()
                > 0.25 * FLATNESS * f64::EPSILON * bands[j].slope.magnitude() * reach
        };
        let candidates =
            (0..states.len()).filter(|&j| cost(j) > 0.0 && is_curved(j) && is_resolvable(j));
        let j = candidates.max_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;

        let unit = &equations.units[j];
        let levels = unit.shape.value(unit.argument(states[j]));
        // Off centre, because symmetric networks have an equilibrium in the very middle.
        let by_output = state_at_level(unit, levels.lo + 0.4921 * levels.width());
        let halfway = 0.5 * (by_output + middle(states[j]));
        let mut cuts = equations.corners(j).chain([halfway]);
        Some((j, cuts.find(|&cut| is_inside(j, cut)).unwrap_or(middle(states[j]))))
    }
}
