//! Proving that a small box holds one equilibrium at most, and that one is in or beside it.

use super::equations::{Band, Equations, middle};
use super::linearise::Inverse;
use crate::analysis::Deadline;
use crate::interval::Interval;

/// Each neuron at a corner doubles the cases.
const MOST_CORNERS: usize = 16;

impl Equations<'_> {
    /// A box that holds exactly one equilibrium, and `states` holds no other.
    pub fn isolate(&self, states: &[Interval], deadline: Deadline) -> Option<Vec<Interval>> {
        let widen = |(i, &states)| Interval::symmetric(2.0 * self.resolution(i, states)) + states;
        let widened: Vec<_> = states.iter().enumerate().map(widen).collect();
        self.inflate(&widened, Inverse::Diagonal, deadline)
            .or_else(|| self.inflate(&widened, Inverse::Dense, deadline))
            .or_else(|| self.isolate_corner(&widened, deadline))
    }

    /// Grows the box until a contraction maps it into itself; Banach's theorem does the rest.
    fn inflate(
        &self,
        states: &[Interval],
        inverse: Inverse,
        deadline: Deadline,
    ) -> Option<Vec<Interval>> {
        let mut region = states.to_vec();
        for _ in 0..12 {
            let has_time = match inverse {
                Inverse::Dense => deadline.affords(Inverse::COST, self.neurons()),
                Inverse::Diagonal => deadline.allows(self.neurons()),
            };
            has_time.then_some(())?;
            let map = self.linearise(&region, &self.bands(&region, Band::of_slopes), inverse)?;
            if !map.image.iter().all(|image| image.is_finite()) {
                return None;
            }
            if map.contracts()
                && region.iter().zip(&map.image).all(|(region, &image)| region.contains(image))
            {
                return Some(map.image);
            }
            for ((region, &states), image) in region.iter_mut().zip(states).zip(map.image) {
                let needed = states.hull(image);
                *region = needed + Interval::symmetric(0.25 * needed.width());
            }
        }
        None
    }

    /// At a corner no one linearisation serves. But if the equations hold exactly at a point, and
    /// the linear piece on every side of it is invertible, no other equilibrium is near.
    fn isolate_corner(&self, states: &[Interval], deadline: Deadline) -> Option<Vec<Interval>> {
        let bent: Vec<_> =
            (0..self.neurons()).filter(|&i| self.is_at_corner(i, states[i])).collect();
        (1..=MOST_CORNERS).contains(&bent.len()).then_some(())?;
        let point = self.exact_equilibrium(states)?;
        let region: Vec<_> =
            states.iter().zip(&point).map(|(states, &at)| states.hull(at)).collect();
        for &i in &bent {
            let (at, reach) = (self.units[i].argument(point[i]), self.units[i].argument(region[i]));
            ((at == Interval::ZERO || at == Interval::ONE) && reach.width() < 0.5).then_some(())?;
        }

        let mut bands = self.bands(&region, Band::of_slopes);
        let cube = vec![Interval::symmetric(1.0); self.neurons()];
        bands.iter_mut().for_each(|band| band.centre = 0.0);
        for sides in 0..1_usize << bent.len() {
            (!deadline.has_passed() && deadline.affords(Inverse::COST, self.neurons()))
                .then_some(())?;
            for (bit, &i) in bent.iter().enumerate() {
                bands[i].slope = Interval::point(self.units[i].gain) * (sides >> bit & 1) as f64;
            }
            self.linearise(&cube, &bands, Inverse::Dense)?.contracts().then_some(())?;
        }
        Some(point)
    }

    /// A point near `states` at which the equations hold with no rounding at all.
    fn exact_equilibrium(&self, states: &[Interval]) -> Option<Vec<Interval>> {
        let guess = |i: usize| {
            let corner = self.corners(i).find(|&corner| states[i].contains(corner.into()));
            Interval::point(corner.unwrap_or_else(|| simplest(states[i])))
        };
        let mut point: Vec<_> = (0..self.neurons()).map(guess).collect();
        for _ in 0..3 {
            let outputs: Vec<_> =
                self.units.iter().zip(&point).map(|(unit, &at)| unit.output(at)).collect();
            let next: Vec<_> =
                (0..self.neurons()).map(|i| self.received(i, |j| outputs[j])).collect();
            if next == point {
                return Some(point);
            }
            point = next.into_iter().map(|next| middle(next).into()).collect();
        }
        None
    }
}

/// The member with the fewest binary digits.
pub(super) fn simplest(interval: Interval) -> f64 {
    if interval.contains(Interval::ZERO) {
        return 0.0;
    }
    let (near, far) = (interval.lo.abs().min(interval.hi.abs()), interval.magnitude());
    let truncated = (0..=52).rev().map(|bits| f64::from_bits(far.to_bits() >> bits << bits));
    truncated.into_iter().find(|&value| value >= near).unwrap_or(far).copysign(interval.lo)
}
