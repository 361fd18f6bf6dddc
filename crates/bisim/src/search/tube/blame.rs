//! What made a tube wide, and which of its starts seem worst: the guides to the next attempt.

use ctrnn_core::interval::Interval;

use super::pace::Exposure;
use crate::check::tube::flow::Flow;
use crate::check::tube::step::Step;
use crate::witness::Lead;

/// The shares of the linearised ranges that are due to the steps' length, and to each start.
#[derive(Clone)]
pub(super) struct Blame {
    pace: f64,
    starts: Vec<f64>,
    /// For each start, whether its upper end takes the differences further from 0.
    upwards: Vec<bool>,
    /// Of the last step.
    time: f64,
    bend: f64,
}

impl Blame {
    pub fn new(starts: usize) -> Self {
        Self {
            pace: 0.0,
            starts: vec![0.0; starts],
            upwards: vec![false; starts],
            time: 0.0,
            bend: 0.0,
        }
    }

    pub fn add(&mut self, flow: &Flow, step: &Step, exposures: &[Exposure]) {
        let slice = &step.front.slice;
        let rows = || slice.spread.generators.rows();
        for exposure in exposures {
            let width = exposure.radius + 0.5 * exposure.travel;
            // The cap keeps a tube's last, lost steps from deciding.
            let weight = step.linear.duration * (exposure.scale * width).min(0.5).powi(2) / width;
            self.pace +=
                weight * (0.5 * exposure.travel + 0.3 * step.norm.powi(2) * exposure.radius);
            for (blame, row) in self.starts.iter_mut().zip(rows()) {
                let [state, difference] = exposure.coordinates.map(|k| k.map_or(0.0, |k| row[k]));
                *blame += weight * (state - difference).abs();
            }
        }
        for (upwards, row) in self.upwards.iter_mut().zip(rows()) {
            let differences = flow.pair.observed.iter().map(|j| flow.states() + j);
            *upwards = differences.map(|k| row[k] * slice.centre[k]).sum::<f64>() > 0.0;
        }
        (self.time, self.bend) = (step.front.time.lo, step.between);
    }

    /// The start that is most to blame, unless the steps are more so, or add much of the `excess`
    /// over the witness directly.
    pub fn widest(&self, excess: f64) -> Option<usize> {
        let most = self.starts.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
        most.filter(|(_, blame)| {
            **blame > self.pace && (excess <= 0.0 || self.bend < 0.25 * excess)
        })
        .map(|(start, _)| start)
    }

    pub fn lead(&self, starts: &[Interval]) -> Option<Lead> {
        let end = |(range, &upwards): (&Interval, _)| if upwards { range.hi } else { range.lo };
        let starts = starts.iter().zip(&self.upwards).map(end).collect();
        (self.time > 0.0).then_some(Lead { starts, time: self.time })
    }
}
