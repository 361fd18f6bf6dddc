//! The quantities of the interval tube, and what each is drawn towards.
//!
//! Each obeys T·v̇ = −v + g, where T is its neuron's time constant or the hidden one. Some follow
//! from the others; they are kept because intervals lose different things in each.

use ctrnn_core::interval::Interval;

use super::reduced::{Reduced, differences, weigh};
use crate::Observable;

/// The quantities of one neuron.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quantities {
    /// The target's state y, the interpreter's x, e = x − y, and η = e + offset.
    pub slow: [Interval; 4],
    /// The filtered output z, the lag a = z − φ(x), and the relay's lead p.
    pub fast: [Interval; 3],
}

impl Quantities {
    pub fn all(&self) -> impl Iterator<Item = Interval> {
        self.slow.into_iter().chain(self.fast)
    }
}

/// What holds while the quantities lie within some bounds.
#[derive(Clone)]
pub(super) struct Pull {
    /// Contains each g.
    pub towards: Vec<Quantities>,
    /// At least the distance between the observed neurons.
    pub distance: f64,
    /// About the largest rate at which differences can grow.
    pub loop_rate: f64,
}

/// The reduced equations, for one set of starts.
pub(super) struct Flow<'a> {
    pub reduced: &'a Reduced,
    /// Each neuron's transient at time 0; empty from a steady start.
    pub transients: Vec<Interval>,
    /// For each input: contains ζ, ζ − s, and the signal w with −θ·ẇ = ζ − s.
    inputs: Vec<[Interval; 3]>,
    /// θ/τ.
    pub ratios: Vec<Interval>,
}

/// Above 1/e: an input's lead p is within this share of its range's width.
const LEAD: f64 = 0.3679;

impl<'a> Flow<'a> {
    /// The equations, and the quantities at time 0. `starts` is laid out as [`Reduced::starts`].
    pub fn new(reduced: &'a Reduced, starts: &[Interval]) -> (Self, Vec<Quantities>) {
        let (pair, count) = (&reduced.pair, reduced.rows.len());
        let (of_a, rest) = starts.split_at(count);
        let (of_b, sums) = if pair.independent { rest.split_at(count) } else { (of_a, rest) };
        let outputs = pair.a.iter().zip(of_b).map(|(neuron, &x)| neuron.unit.output(x));
        let sources: Vec<_> = outputs.chain(pair.inputs.iter().copied()).collect();
        // A transient makes up for wherever z starts, and one point keeps that independent of x.
        let is_steady = sums.is_empty();
        let hold = |&s: &Interval| if is_steady { s } else { s.centre().clamp(s.lo, s.hi).into() };
        let held: Vec<_> = sources.iter().map(hold).collect();
        let input = |&u: &Interval| match differences(u) * LEAD {
            lead if reduced.has_relays => [u + lead, differences(u) + lead, lead],
            _ => [u, differences(u), u - u.centre()],
        };
        let rows = sums.iter().zip(&reduced.rows);
        let flow = Self {
            reduced,
            transients: rows.map(|(&sum, row)| sum - weigh(&row.lagged, &held)).collect(),
            inputs: pair.inputs.iter().map(input).collect(),
            ratios: pair.a.iter().map(|a| Interval::point(reduced.hidden_tau) / a.tau).collect(),
        };
        let start = |i: usize| {
            let e = if pair.independent { of_b[i] - of_a[i] } else { Interval::ZERO };
            let lag = if is_steady { Interval::ZERO } else { held[i] - sources[i] };
            let fast = [held[i], lag, Interval::ZERO];
            Quantities { slow: [of_a[i], of_b[i], e, Interval::ENTIRE], fast }
        };
        let mut quantities: Vec<_> = (0..count).map(start).collect();
        flow.tighten(&mut quantities);
        (flow, quantities)
    }

    /// Contains w for each source. For an output that is p, which is 0 without relays.
    pub fn leads(&self, bounds: &[Quantities]) -> Vec<Interval> {
        let leads = bounds.iter().map(|quantities| quantities.fast[2]);
        leads.chain(self.inputs.iter().map(|input| input[2])).collect()
    }

    /// Contains (θ/τ)·lagged·w.
    fn offsets(&self, bounds: &[Quantities]) -> Vec<Interval> {
        let leads = self.leads(bounds);
        let rows = self.reduced.rows.iter().zip(&self.ratios);
        rows.map(|(row, &ratio)| weigh(&row.lagged, &leads) * ratio).collect()
    }

    /// Narrows each slow quantity by what the others say of it, and returns the offsets.
    pub fn tighten(&self, bounds: &mut [Quantities]) -> Vec<Interval> {
        let offsets = self.offsets(bounds);
        for (quantities, &offset) in bounds.iter_mut().zip(&offsets) {
            let [y, x, e, eta] = quantities.slow;
            let e = e.refine(eta - offset).refine(x - y);
            quantities.slow = [y, x.refine(y + e), e, eta.refine(e + offset)];
        }
        offsets
    }

    /// What holds at these times, while the quantities lie within `bounds`.
    pub fn pull(&self, bounds: &[Quantities], times: Interval) -> Pull {
        let Reduced { pair, rows, hidden_tau, has_relays, .. } = self.reduced;
        let mut bounds = bounds.to_vec();
        let offsets = self.tighten(&mut bounds);

        // Each has a place for every source. `unshifted` is the part of ζ − s not in the offset.
        let mut columns = [(); 7].map(|()| Vec::with_capacity(rows.len() + self.inputs.len()));
        let mut push = |values: [Interval; 7]| {
            columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
        };
        for (neuron, Quantities { slow: [y, x, e, _], fast: [z, a, p] }) in
            pair.a.iter().zip(&mut bounds)
        {
            let (of_a, of_b) = (neuron.unit.output(*y), neuron.unit.output(*x));
            let slope = neuron.unit.slope(x.hull(*y));
            *a = a.refine(*z - of_b);
            let (held, gap) = (z.refine(of_b + *a) + *p, (slope * *e).refine(of_b - of_a));
            let unshifted = if *has_relays { Interval::ZERO } else { *a };
            push([of_a, of_b, gap, held, *a + *p, unshifted, slope.hull(-slope)]);
        }
        for (&u, &[held, lag, _]) in pair.inputs.iter().zip(&self.inputs) {
            push([u, u, Interval::ZERO, held, lag, Interval::ZERO, Interval::ZERO]);
        }
        let [of_a, of_b, gaps, held, lags, unshifted, slopes] = &columns;

        let fading = (!self.transients.is_empty()).then(|| (-times / *hidden_tau).exp());
        let towards = |i: usize| {
            let (neuron, row, [_, x, ..]) = (&pair.a[i], &rows[i], bounds[i].slow);
            let error = fading.map_or(row.error, |fading| row.error + self.transients[i] * fading);
            let (lag, gap) = (weigh(&row.lagged, lags), weigh(&row.whole, gaps) + error);
            let to_y = weigh(&row.whole, of_a) + neuron.drive;
            let to_x = (weigh(&row.whole, of_b) + lag)
                .refine(weigh(&row.direct, of_b) + weigh(&row.lagged, held))
                + (neuron.drive + error);
            let to_e = (gap + lag).refine(to_x - to_y);
            let to_eta = gap + offsets[i] + weigh(&row.lagged, unshifted);
            let to_a = neuron.unit.slope(x) * (x - to_x) * self.ratios[i];
            let to_p = if *has_relays { -bounds[i].fast[1] } else { Interval::ZERO };
            Quantities { slow: [to_y, to_x, to_e, to_eta], fast: [of_b[i], to_a, to_p] }
        };
        let rate = |i: usize| weigh(&rows[i].whole, slopes).hi / pair.a[i].tau;
        Pull {
            towards: (0..rows.len()).map(towards).collect(),
            distance: Interval::norm_up(pair.observed.iter().map(|&i| match pair.on {
                Observable::States => bounds[i].slow[2],
                Observable::Outputs => gaps[i],
            })),
            loop_rate: (0..rows.len()).map(rate).fold(0.0, f64::max),
        }
    }
}
