//! Lyapunov exponents, by Benettin's method of repeated orthonormalisation.

use ndarray::{Array1, Array2, Axis};
use rand::RngExt;

use super::Flow;
use crate::analysis::{Analysis, linear};
use crate::error::check_limit;
use crate::{Error, Place};

const TOLERANCE: f64 = 1e-8;
/// The natural logarithm of the most that a perturbation may grow or shrink between
/// orthonormalisations. Beyond it, the error of integration would show.
const MOST_STRETCH: f64 = 7.0;
/// The run is averaged in this many parts, whose scatter gives the errors.
const PARTS: usize = 20;
/// A part is recorded in this many segments, so that a run which is cut short can be divided anew.
const SEGMENTS_PER_PART: usize = 32;
const MAX_NUMBERS: u64 = 1 << 20;

/// The mean rates at which nearby orbits part. A positive one means chaos; on a cycle the largest
/// is 0; at a sink they are the real parts of its eigenvalues.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lyapunov {
    /// Per unit of time, the largest first. Empty if the budget allowed no measurement.
    pub exponents: Array1<f64>,
    /// The standard error of each, from the scatter between parts of the run.
    pub errors: Array1<f64>,
    /// The time that they are averaged over.
    pub time: f64,
    /// False if the budget cut the run short.
    pub finished: bool,
}

impl Analysis<'_> {
    /// The `count` largest Lyapunov exponents of one orbit, or all that there are. A transient of
    /// a tenth of the [`time`](Self::time) comes first.
    ///
    /// ```
    /// use ctrnn_core::{Network, analysis::Analysis};
    ///
    /// let leaky = Network::builder([[0.0]]).tau([4.0]).build()?;
    /// assert!((Analysis::new(&leaky).lyapunov_exponents(1)?.exponents[0] + 0.25).abs() < 1e-5);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn lyapunov_exponents(&self, count: usize) -> Result<Lyapunov, Error> {
        let (field, deadline) = self.begin()?;
        Place::Field("count").require(count as f64, count > 0, "at least 1")?;
        let (count, neurons) = (count.min(field.neurons()), field.neurons());
        check_limit("numbers in perturbations", (count - 1) as f64 * neurons as f64, MAX_NUMBERS)?;
        let time = self.time.unwrap_or(10_000.0 * field.slowest());
        let mut random = self.random();
        let mut run = Run {
            flow: Flow::new(&field, deadline.share(0.25)),
            state: self.start.clone().unwrap_or_else(|| field.random_state(&mut random)),
            frame: Array2::from_shape_fn((count, neurons), |_| random.random_range(-1.0..1.0)),
            interval: 0.1 * field.fastest(),
        };
        if !deadline.affords(16.0, count) {
            return Ok(summarise(&[], false));
        }
        linear::orthonormalise(&mut run.frame);
        let mut finished = run.stretch(0.1 * time)?.1;

        run.flow.deadline = deadline;
        let (mut segments, segment_count) = (Vec::new(), PARTS * SEGMENTS_PER_PART);
        for _ in 0..segment_count {
            let (segment, is_whole) = run.stretch(time / segment_count as f64)?;
            segments.extend(segment);
            finished &= is_whole;
        }
        let parts: Vec<_> = segments
            .chunks(segments.len().div_ceil(PARTS).max(1))
            .filter_map(|chunk| chunk.iter().cloned().reduce(|a, b| (a.0 + b.0, a.1 + b.1)))
            .collect();
        Ok(summarise(&parts, finished))
    }
}

/// A length of time, and the logarithm of each perturbation's growth over it.
type Part = (f64, Array1<f64>);

struct Run<'a> {
    flow: Flow<'a>,
    state: Vec<f64>,
    frame: Array2<f64>,
    interval: f64,
}

impl Run<'_> {
    /// Runs for `time`, or until the deadline, and tells whether it was the former.
    fn stretch(&mut self, time: f64) -> Result<(Option<Part>, bool), Error> {
        let (mut left, mut covered, mut growth) = (time, 0.0, Array1::zeros(self.frame.nrows()));
        while left > 0.0 && !self.flow.deadline.has_passed() {
            let (interval, mut frame) = (self.interval.min(left), self.frame.clone());
            let state = match self.flow.carry(&self.state, &mut frame, interval, TOLERANCE) {
                Err(_) if self.flow.deadline.has_passed() => break,
                result => result?,
            };
            let logarithms = linear::orthonormalise(&mut frame).map(|lengths| lengths.ln());
            let stretch = logarithms.as_ref().map_or(f64::INFINITY, linear::largest);
            if interval == self.interval || stretch > MOST_STRETCH {
                self.interval = interval * (0.5 * MOST_STRETCH / stretch).clamp(0.1, 2.0);
            }
            if let Some(logarithms) = logarithms.filter(|_| stretch <= MOST_STRETCH) {
                (self.state, self.frame) = (state, frame);
                (left, covered) = (left - interval, covered + interval);
                growth += &logarithms;
            }
        }
        Ok(((covered > 0.0).then_some((covered, growth)), left <= 0.0))
    }
}

fn summarise(parts: &[Part], finished: bool) -> Lyapunov {
    let time = parts.iter().fold(0.0, |sum, part| sum + part.0);
    let zeros = || Array1::<f64>::zeros(parts.first().map_or(0, |part| part.1.len()));
    let means = parts.iter().fold(zeros(), |sum, part| sum + &part.1) / time;
    let scatter = parts.iter().fold(zeros(), |sum, (length, growth)| {
        sum + (growth / *length - &means).powi(2) * (*length / time)
    });
    let errors = match parts.len() {
        0 | 1 => zeros() + f64::INFINITY,
        several => (scatter / (several - 1) as f64).sqrt(),
    };
    let mut order: Vec<_> = (0..means.len()).collect();
    order.sort_by(|&a, &b| means[b].total_cmp(&means[a]));
    let [exponents, errors] = [means, errors].map(|values| values.select(Axis(0), &order));
    Lyapunov { exponents, errors, time, finished }
}
