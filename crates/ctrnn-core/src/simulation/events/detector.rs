//! Finding the sign changes of one event's condition, step by step.
//!
//! A step is bisected wherever the condition is near 0 relative to its curvature, which finds pairs
//! of crossings that are close together. A sign change counts once the condition's magnitude exceeds
//! what the integration error can account for. Where the condition stays near 0, the detector asks
//! for a tighter tolerance, so that an asymptote and a slow crossing are told apart.

use super::root::locate_root;
use super::{Event, StepStates};

/// A controlled step is always bisected to this depth, as it can span several extrema.
const MIN_CONTROLLED_DEPTH: u32 = 2;
/// The maximum number of bisections in one step.
const MAX_BISECTIONS: u32 = 256;
/// The error of a controlled state is taken to be at most this many tolerances.
const ERROR_TOLERANCES: f64 = 10.0;
/// The rounding error of a state is taken to be at most this many epsilons.
const ERROR_EPSILONS: f64 = 32.0;
/// The tolerance is tightened until the condition is this many tolerances from 0, but not below
/// [`MIN_TOLERANCE_EPSILONS`].
const DISTANCE_TOLERANCES: f64 = 1e4;
const MIN_TOLERANCE_EPSILONS: f64 = 512.0;
/// The state is perturbed in at most this many interleaved groups of elements.
const MAX_GROUPS: usize = 251;

/// How accurate a run's states are.
#[derive(Clone, Copy)]
pub(in crate::simulation) struct Accuracy {
    /// `None` for fixed steps, whose states define the trajectory up to rounding.
    pub tolerance: Option<f64>,
    /// The factor on `tolerance` in the current step.
    pub tolerance_scale: f64,
    /// That of the run's precision.
    pub epsilon: f64,
}

impl Accuracy {
    /// The absolute and the relative error of each element.
    fn error_bounds(self) -> (f64, f64) {
        let rounding = ERROR_EPSILONS * self.epsilon;
        self.tolerance.map_or((f64::MIN_POSITIVE, rounding), |tolerance| {
            let error = (ERROR_TOLERANCES * tolerance * self.tolerance_scale).max(2.0 * rounding);
            (error, error)
        })
    }
}

/// A time, and the condition's value then.
type Point = (f64, f64);

pub(in crate::simulation) struct Detector<'a> {
    event: &'a Event,
    /// The last sign of the condition that was beyond its error: −1, 1, or 0 if it has none.
    sign: f64,
    /// The condition at the start and at the end of the last step.
    values: [f64; 2],
    /// The change in the condition that an error of one tolerance causes, and the largest magnitude
    /// that the condition has had since that was measured.
    sensitivity: (f64, f64),
}

impl<'a> Detector<'a> {
    pub fn new(event: &'a Event, initial_state: &[f64]) -> Self {
        let value = (event.condition)(0.0, initial_state);
        let sensitivity = (0.0, f64::INFINITY);
        Self { event, sign: compute_sign(value), values: [f64::NAN, value], sensitivity }
    }

    /// Calls `report` with the time of each of the event's crossings in a step, in order.
    pub fn scan_step(
        &mut self,
        step: &mut StepStates<'_>,
        accuracy: Accuracy,
        report: &mut dyn FnMut(f64),
    ) {
        let [before_start, at_start] = self.values;
        let (start, end) = ((step.start, at_start), (step.end, self.evaluate(step, step.end)));
        self.values = [start.1, end.1];
        // Fixed steps are short, so the previous one gives their curvature.
        let (min_depth, deviation) = match accuracy.tolerance {
            Some(_) => (MIN_CONTROLLED_DEPTH, 0.0),
            None => {
                (u32::from(before_start.is_nan()), (at_start - before_start.midpoint(end.1)).abs())
            }
        };
        let mut scan = Scan {
            detector: self,
            step,
            error_bounds: accuracy.error_bounds(),
            report,
            bisections_left: MAX_BISECTIONS,
            resolution: None,
            bracket: None,
        };
        scan.bisect(start, end, min_depth, [deviation, 0.0]);
    }

    /// The factor, at most 1, on the tolerance of the step after `step`.
    pub fn choose_tolerance_scale(&mut self, step: &mut StepStates<'_>, accuracy: Accuracy) -> f64 {
        let Some(tolerance) = accuracy.tolerance else { return 1.0 };
        let [at_start, at_end] = self.values.map(f64::abs);
        let magnitude = at_start.max(at_end);
        if magnitude < 0.25 * self.sensitivity.1 {
            let error = tolerance.max(ERROR_EPSILONS * f64::EPSILON);
            let change = self.measure_error(step, step.end, (error, error));
            self.sensitivity = (change * tolerance / error, magnitude);
        }
        self.sensitivity.1 = self.sensitivity.1.max(magnitude);
        // A step that merely ends near a transversal crossing leaves the tolerance as it is.
        let distance = DISTANCE_TOLERANCES * self.sensitivity.0;
        let scale = if magnitude < distance { at_end / distance } else { 1.0 };
        scale.max(MIN_TOLERANCE_EPSILONS * accuracy.epsilon / tolerance).min(1.0)
    }

    fn evaluate(&self, step: &mut StepStates<'_>, time: f64) -> f64 {
        (self.event.condition)(time, step.get_state(time))
    }

    /// How much the condition at `time` can change if each element y of the state changes by
    /// `absolute` + `relative`·|y|, to first order.
    fn measure_error(
        &self,
        step: &mut StepStates<'_>,
        time: f64,
        (absolute, relative): (f64, f64),
    ) -> f64 {
        let state = step.get_state(time);
        let (value, mut perturbed) = ((self.event.condition)(time, state), state.to_vec());
        let mut measure_change = |group: usize, direction: f64| {
            let indices = (group..state.len()).step_by(MAX_GROUPS);
            for index in indices.clone() {
                perturbed[index] += direction * (absolute + relative * state[index].abs());
            }
            let change = ((self.event.condition)(time, &perturbed) - value).abs();
            indices.for_each(|index| perturbed[index] = state[index]);
            // A state outside the condition's domain gives NaN, which counts as no change.
            change.max(0.0)
        };
        (0..state.len().min(MAX_GROUPS))
            .map(|group| measure_change(group, 1.0).max(measure_change(group, -1.0)))
            .sum()
    }
}

/// The search of one step for one event.
struct Scan<'a, 'b, 'c> {
    detector: &'a mut Detector<'b>,
    step: &'a mut StepStates<'c>,
    error_bounds: (f64, f64),
    report: &'a mut dyn FnMut(f64),
    bisections_left: u32,
    /// The condition's error, once it is needed. A smaller deviation is not worth a bisection.
    resolution: Option<f64>,
    /// The last interval of this step in which the condition left its sign.
    bracket: Option<(Point, Point)>,
}

impl Scan<'_, '_, '_> {
    /// `deviations` are the distances from the chord at the midpoints of the interval's parent and
    /// grandparent. A smooth condition deviates a quarter as much on each half, a corner half as much.
    fn bisect(&mut self, start: Point, end: Point, min_depth: u32, deviations: [f64; 2]) {
        let (time, deviation) = (start.0.midpoint(end.0), deviations[0].max(deviations[1] / 4.0));
        let may_hide_crossings = min_depth > 0
            || (start.1.abs().min(end.1.abs()) < 4.0 * deviation
                && self.bisections_left > 0
                && deviation > self.get_resolution());
        if !(may_hide_crossings && start.0 < time && time < end.0) {
            return self.visit_interval(start, end);
        }
        self.bisections_left = self.bisections_left.saturating_sub(1);
        let middle = (time, self.detector.evaluate(self.step, time));
        let deviations = [(middle.1 - start.1.midpoint(end.1)).abs(), deviations[0]];
        self.bisect(start, middle, min_depth.saturating_sub(1), deviations);
        self.bisect(middle, end, min_depth.saturating_sub(1), deviations);
    }

    fn get_resolution(&mut self) -> f64 {
        let Self { detector, step, error_bounds, resolution, .. } = self;
        *resolution.get_or_insert_with(|| detector.measure_error(step, step.end, *error_bounds))
    }

    fn visit_interval(&mut self, start: Point, end: Point) {
        let Self { detector, step, .. } = self;
        let (sign, end_sign) = (detector.sign, compute_sign(end.1));
        if end_sign == sign {
            return;
        }
        if compute_sign(start.1) == sign {
            self.bracket = Some((start, end));
        }
        if end.1.abs() < detector.measure_error(step, end.0, self.error_bounds) {
            return;
        }
        let Event { rises, falls, .. } = *detector.event;
        if !end.1.is_nan() && ((rises && sign < 0.0) || (falls && sign > 0.0)) {
            // Without a bracket, the condition was within its error of 0 when the step started.
            (self.report)(self.bracket.map_or(step.start, |(near, far)| {
                locate_root(near, far, |time| detector.evaluate(step, time))
            }));
        }
        (detector.sign, self.bracket) = (end_sign, None);
    }
}

/// −1 or 1, and 0 for 0 and NaN.
fn compute_sign(value: f64) -> f64 {
    f64::from(i8::from(value > 0.0) - i8::from(value < 0.0))
}
