//! The lag as the derivative of something small.
//!
//! ζ − s = −θ·ẇ, where w is p with relays and z without. So x + o, with o = (θ/τ)·(lagged·w +
//! transient), obeys equations without any lag, even if an input jumps.

use ctrnn_core::interval::Interval;

use super::reduced::{Reduced, Row, differences, weigh};
use super::tube::Tube;
use crate::check::contraction::{MAX_NEURONS, scaled_norm};
use crate::model::{Neuron, Pair};
use crate::{Error, Flaw, Observable, Question};

/// Bounds that hold up to the horizon, from every start.
pub(crate) struct Shift<'a> {
    reduced: &'a Reduced,
    /// For each neuron, contains y and x.
    states: Vec<[Interval; 2]>,
    /// For each source, contains w less some constant.
    leads: Vec<Interval>,
    /// For each neuron, θ/τ, and what contains the transient.
    ratios: Vec<Interval>,
    transients: Vec<Interval>,
}

impl<'a> Shift<'a> {
    pub fn new(reduced: &'a Reduced) -> Result<Self, Error> {
        let tube = Tube::new(reduced, &reduced.starts());
        let sweep = tube.rest().map_err(|_| Error::Overflow)?;
        let mut leads = tube.flow.leads(&sweep);
        if !reduced.has_relays {
            for (lead, quantities) in leads.iter_mut().zip(&sweep) {
                *lead = quantities.fast[0] - quantities.fast[0].centre();
            }
        }
        let transient = |i| tube.flow.transients.get(i).map_or(Interval::ZERO, |&k: &Interval| k);
        Ok(Self {
            reduced,
            states: sweep.iter().map(|quantities| [0, 1].map(|k| quantities.slow[k])).collect(),
            leads,
            transients: (0..sweep.len()).map(|i| transient(i).hull(Interval::ZERO)).collect(),
            ratios: tube.flow.ratios,
        })
    }

    /// The target against x̃ = x + o − o(0), which is the target with small unknown drives. The
    /// pair's margin covers the way back from x̃ to x.
    pub fn pair(&self, question: &Question) -> Result<Pair, Error> {
        let Reduced { pair, rows, has_relays, .. } = self.reduced;
        // p starts at 0, and z anywhere.
        let change = |&w: &Interval| if *has_relays { w } else { differences(w) };
        let changes: Vec<_> = self.leads.iter().map(change).collect();
        let offset = |i: usize| weigh(&rows[i].lagged, &changes) - self.transients[i];
        let offsets: Vec<_> = (0..rows.len()).map(|i| offset(i) * self.ratios[i]).collect();
        let gap = |i: usize| {
            let x = self.states[i][1];
            pair.a[i].unit.slope(x.hull(x + offsets[i])) * -offsets[i]
        };
        let mut gaps: Vec<_> = (0..rows.len()).map(gap).collect();
        gaps.resize(changes.len(), Interval::ZERO);

        let disturbed = |(i, neuron): (usize, &Neuron)| {
            let push = rows[i].error + offsets[i] + weigh(&rows[i].whole, &gaps);
            Neuron { drive: neuron.drive + push, ..neuron.clone() }
        };
        let b = pair.b.iter().enumerate().map(disturbed).collect();
        let margin = Interval::norm_up(pair.observed.iter().map(|&i| match pair.on {
            Observable::States => offsets[i],
            Observable::Outputs => gaps[i],
        }));
        Ok(Pair { margin, ..Pair::from_neurons(pair.a.clone(), b, pair.inputs.len(), question)? })
    }

    /// At least the distance, if the target contracts: ‖W·S‖ ≤ μ < 1 for its chord slopes S.
    ///
    /// η = e + o obeys τ·η̇ = −η + o + W·S·e + d, so the derivative of Σ τ·η² is at most
    /// ‖o‖² + 2·‖d‖·‖η‖ − (1 − μ²)·‖η‖².
    pub fn contraction(&self) -> Result<f64, Flaw> {
        let Reduced { pair, rows, .. } = self.reduced;
        if rows.len() > MAX_NEURONS {
            return Err(Flaw::TooMuchWork("a contraction of so many neurons"));
        }
        let steepest =
            |(a, [y, x]): (&Neuron, &[Interval; 2])| a.unit.slope(y.hull(*x)).magnitude();
        let slopes: Vec<_> = pair.a.iter().zip(&self.states).map(steepest).collect();
        let gain = scaled_norm(rows.iter().map(|row| &row.whole[..]), &slopes);
        if gain >= 1.0 {
            return Err(Flaw::NotContracting(gain));
        }
        let offset = Interval::ONE * self.largest_offset();
        let error = Interval::ONE * Interval::norm_up(rows.iter().map(|row| row.error));
        let room = Interval::ONE - Interval::point(gain) * gain;
        let settled = (error + (error * error + room * offset * offset).sqrt_up()) / room;
        let at_start =
            offset + Interval::norm_up((0..rows.len()).map(|i| pair.start_difference(i)));
        let taus = pair.a.iter().map(|a| Interval::point(a.tau)).reduce(Interval::hull);
        let spread = taus.map_or(1.0, |taus| (taus / taus.lo).sqrt_up());
        let radius = Interval::ONE * settled.hi.max(at_start.hi) * spread + offset;
        Ok(match pair.on {
            Observable::States => radius.hi,
            Observable::Outputs => {
                (radius * pair.observed.iter().map(|&i| slopes[i]).fold(0.0, f64::max)).hi
            }
        })
    }

    /// At least ‖o‖: row by row, or with the outputs' part bounded by the norm of their weights.
    fn largest_offset(&self) -> f64 {
        let (rows, count) = (&self.reduced.rows, self.reduced.rows.len());
        let row_by_row = |leads: &[Interval]| {
            let offset = |i: usize| weigh(&rows[i].lagged, leads) + self.transients[i];
            Interval::norm_up((0..count).map(|i| offset(i) * self.ratios[i]))
        };
        let (of_outputs, of_inputs) = self.leads.split_at(count);
        let lagged = rows.iter().map(|row| Row::as_slice(&row.lagged));
        let ratio = self.ratios.iter().map(|ratio| ratio.hi).fold(0.0, f64::max);
        let by_norm = Interval::ONE
            * scaled_norm(lagged, &vec![1.0; count])
            * ratio
            * Interval::norm_up(of_outputs.iter().copied())
            + row_by_row(&[&vec![Interval::ZERO; count], of_inputs].concat());
        by_norm.hi.min(row_by_row(&self.leads))
    }
}
