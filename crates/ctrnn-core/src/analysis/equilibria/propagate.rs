//! Narrowing a box by one equation at a time, at a cost in step with the connections.

use super::equations::{Band, Equations};
use crate::analysis::field::state_at_level;
use crate::interval::{Interval, Unit};

impl Equations<'_> {
    /// Drops states that solve no equation. `None` if none are left.
    pub fn propagate(&self, states: &mut [Interval]) -> Option<()> {
        let mut outputs: Vec<_> =
            self.units.iter().zip(&*states).map(|(unit, &states)| unit.output(states)).collect();
        let mut terms = Vec::new();
        for i in 0..self.neurons() {
            terms.clear();
            terms.extend(self.others(i).map(|(j, weight)| (j, weight, outputs[j] * weight)));
            let received = terms.iter().map(|term| term.2).sum::<Interval>() + self.drive[i];

            // y − w·o(y) = received, where the left side is `level` + `rise`·(y − centre).
            let (unit, weight) = (&self.units[i], self.self_weights[i]);
            let mut own = states[i].intersect(received + outputs[i] * weight)?;
            let mut needed = own - outputs[i] * weight;
            if weight != 0.0 {
                let band = Band::along_chord(unit, own);
                let level = -(band.value * weight) + band.centre;
                let rise = Interval::ONE - band.slope * weight;
                own = own.intersect((received - level) / rise + band.centre)?;
                needed = needed.intersect(level + rise * (own - band.centre))?;
            }
            states[i] = own;
            outputs[i] = outputs[i].intersect(unit.output(own))?;

            // A term cannot be further from its end than the whole sum is from what is needed.
            needed.intersect(received)?;
            let ends = |end: f64, limit: f64| Interval::point(limit) - end;
            let (may_rise, may_fall) =
                (ends(received.lo, needed.hi).hi, ends(received.hi, needed.lo).lo);
            for &(j, weight, term) in &terms {
                if may_rise.min(-may_fall) < 0.9 * term.width() {
                    let lo = (Interval::point(term.hi) + may_fall).lo;
                    let hi = (Interval::point(term.lo) + may_rise).hi;
                    outputs[j] = outputs[j].intersect(Interval::new(lo, hi) / weight)?;
                    states[j] = with_outputs(&self.units[j], states[j], outputs[j]);
                }
            }
        }
        Some(())
    }
}

/// Contains those of `states` whose output lies in `allowed`. The inverse is only a guess: a piece
/// is cut off once its outputs are shown to miss.
fn with_outputs(unit: &Unit, mut states: Interval, allowed: Interval) -> Interval {
    for (output, outwards) in [(allowed.lo, -1e-9), (allowed.hi, 1e-9)] {
        let cut = state_at_level(
            unit,
            (output - unit.offset) / unit.height + outwards * unit.height.signum(),
        );
        if states.lo < cut && cut < states.hi {
            let [below, above] = [Interval::new(states.lo, cut), Interval::new(cut, states.hi)];
            let is_rising = unit.height * unit.gain * unit.steepness > 0.0;
            let (dropped, kept) =
                if is_rising == (outwards < 0.0) { (below, above) } else { (above, below) };
            if unit.output(dropped).intersect(allowed).is_none() {
                states = kept;
            }
        }
    }
    states
}
