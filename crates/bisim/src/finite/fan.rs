//! The suffix partition of a feed-forward neuron or layer.

use std::collections::BTreeMap;

use ctrnn_core::sigmoid;

use super::bands::last_where;
use super::{Bands, Error};

/// The curves t ↦ (t, g(x·σ(t))), one for each amplitude x, where g never falls.
///
/// Each curve leaves g(0) and creeps towards g(x). So the word that a point has still to spell
/// depends only on the bands that its level x·σ(t) and its amplitude lie in.
///
/// ```
/// use bisim::finite::{Bands, Fan};
///
/// let zones = Fan::neuron(&Bands::new([('a', 2.0..=4.0)], 'b')?).zones();
/// assert!(zones.iter().map(|zone| &zone.word).eq(["a", "ab", "b", "ba", "bab"]));
/// # Ok::<(), bisim::finite::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Fan {
    /// The levels that g takes into each band.
    levels: Bands,
}

/// All the points that have one suffix word.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Zone {
    /// The letters still to come, the present one first.
    pub word: String,
    /// Where those points are.
    pub patches: Vec<Patch>,
}

/// The points whose level and amplitude lie between given ends. [`Fan::word`] decides at an end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// The ends of x·σ(t).
    pub level: [f64; 2],
    /// The ends of x.
    pub amplitude: [f64; 2],
}

impl Fan {
    /// A neuron with the weight x: y = x·σ(t).
    pub fn neuron(bands: &Bands) -> Self {
        Self { levels: bands.clone() }
    }

    /// That neuron's output: y = σ(x·σ(t)).
    pub fn output(bands: &Bands) -> Self {
        Self::through(bands, sigmoid)
    }

    /// A hidden layer after that neuron: y = Σ outer·σ(inner·x·σ(t)), from `(inner, outer)` weights.
    /// No product of the two may be negative: a positive sum of them does not make y rise.
    pub fn layer(bands: &Bands, weights: &[(f64, f64)]) -> Result<Self, Error> {
        let rises = |&(inner, outer): &(f64, f64)| {
            let agree = inner.min(outer) >= 0.0 || inner.max(outer) <= 0.0;
            agree && inner.is_finite() && outer.is_finite()
        };
        if let Some(neuron) = weights.iter().position(|pair| !rises(pair)) {
            return Err(Error::NotMonotone(neuron));
        }
        let layer = |s: f64| weights.iter().map(|&(inner, outer)| outer * sigmoid(inner * s)).sum();
        Ok(Self::through(bands, layer))
    }

    fn through(bands: &Bands, g: impl Fn(f64) -> f64) -> Self {
        let (least, most) = (g(f64::MIN), g(f64::MAX));
        let last = |holds: &dyn Fn(f64) -> bool| last_where(f64::MIN, f64::MAX, holds);
        // Unless g is constant, it only approaches its limits.
        let is_met = |[lo, hi]: [f64; 2]| {
            if least < most { least < hi && lo < most } else { (lo..=hi).contains(&least) }
        };
        let pulled_back = |&(letter, [lo, hi]): &(char, [f64; 2])| {
            let from = if lo <= least { f64::NEG_INFINITY } else { last(&|s| g(s) < lo).next_up() };
            let to = if hi >= most { f64::INFINITY } else { last(&|s| g(s) <= hi) };
            (letter, [from.min(to), to])
        };
        let met = bands.bands.iter().filter(|band| is_met(band.1));
        Self { levels: Bands { bands: met.map(pulled_back).collect(), rest: bands.rest } }
    }

    /// The suffix word of the point that the curve of this amplitude reaches at this time.
    pub fn word(&self, amplitude: f64, time: f64) -> String {
        let (now, last) = (self.levels.cell(amplitude * sigmoid(time)), self.last_cell(amplitude));
        // Rounding can put the level on the amplitude, which it never reaches.
        self.spell(if amplitude > 0.0 { now.min(last) } else { now.max(last) }, last)
    }

    /// The suffix partition, in the order of its words. It is a time-abstract bisimulation, which
    /// [`TransitionSystem::of_words`](super::TransitionSystem::of_words) turns into a system.
    pub fn zones(&self) -> Vec<Zone> {
        let edges = [f64::NEG_INFINITY].into_iter().chain(self.edges()).chain([f64::INFINITY]);
        let edges: Vec<_> = edges.collect();
        let origin = self.levels.cell(0.0);
        let still = Patch { level: [0.0; 2], amplitude: [0.0; 2] };
        let mut zones = BTreeMap::from([(self.spell(origin, origin), vec![still])]);
        for [below, above] in [[0.0, f64::INFINITY], [f64::NEG_INFINITY, 0.0]] {
            let ends = |cell: usize| [edges[cell].max(below), edges[cell + 1].min(above)];
            let is_wide = |cell: usize| ends(cell)[0] < ends(cell)[1];
            let is_point = |cell: usize| edges[cell] == edges[cell + 1] && edges[cell] != 0.0;
            for last in (0..edges.len() - 1).filter(|&cell| is_wide(cell)) {
                let passed = origin.min(last)..=origin.max(last);
                for now in passed.filter(|&cell| is_wide(cell) || is_point(cell)) {
                    let patch = Patch { level: ends(now), amplitude: ends(last) };
                    zones.entry(self.spell(now, last)).or_default().push(patch);
                }
            }
        }
        zones.into_iter().map(|(word, patches)| Zone { word, patches }).collect()
    }

    fn edges(&self) -> impl Iterator<Item = f64> {
        self.levels.bands.iter().flat_map(|band| band.1)
    }

    /// The cell in which the curve of this amplitude ends up.
    fn last_cell(&self, amplitude: f64) -> usize {
        match amplitude {
            0.0 => self.levels.cell(0.0),
            0.0.. => self.edges().filter(|&edge| edge < amplitude).count(),
            _ => self.edges().filter(|&edge| edge <= amplitude).count(),
        }
    }

    fn spell(&self, now: usize, last: usize) -> String {
        let cells = (0..=now.abs_diff(last)).map(|k| if now <= last { now + k } else { now - k });
        let mut letters: Vec<_> = cells.map(|cell| self.levels.letter_of(cell)).collect();
        letters.dedup();
        letters.into_iter().collect()
    }
}
