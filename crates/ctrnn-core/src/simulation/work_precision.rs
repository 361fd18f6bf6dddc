//! What each method costs for the accuracy that it gives.

use std::fmt;
use std::time::{Duration, Instant};

use super::plan::extremes;
use super::{Outcome, Simulation, Stop};
use crate::{Effort, Error, Method, Model, Scalar};

const TRUTH_TOLERANCE: f64 = 1e-14;
/// A method is given up on once a run would take longer than this.
const LONGEST_RUN: f64 = 0.25;
/// Quick runs are repeated for this long and at least three times, and the least time counts.
const REPEAT_FOR: Duration = Duration::from_millis(4);

/// One run of one method.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The method's name.
    pub method: String,
    /// Its tolerance, if it has error control.
    pub tolerance: Option<f64>,
    /// Its step, if not.
    pub step: Option<f64>,
    /// The largest difference from the true final state.
    pub error: f64,
    /// The least time that the run took.
    pub seconds: f64,
    /// Its steps and evaluations.
    pub effort: Effort,
}

/// A work-precision table. It prints as one.
///
/// ```
/// use ctrnn_core::{ButcherTableau, Method, Network, Simulation};
///
/// let midpoint = ButcherTableau::new("midpoint", &[&[0.5], &[0.0, 1.0]])?;
/// let network = Network::new([[4.5, 1.0], [-1.0, 4.5]])?;
/// let table = Simulation::new(1.0).work_precision(&network, &[midpoint.into(), Method::Dop853])?;
/// println!("{table}");
/// assert!(table.seconds_for("dop853", 1e-9).is_some());
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorkPrecision {
    /// Method after method, each from loose to tight.
    pub measurements: Vec<Measurement>,
    /// How far the reference state itself may be off. Smaller errors mean nothing.
    pub uncertainty: f64,
}

impl WorkPrecision {
    /// The least time in which `method` ended within `error`.
    pub fn seconds_for(&self, method: &str, error: f64) -> Option<f64> {
        let good =
            self.measurements.iter().filter(|run| run.method == method && run.error <= error);
        good.map(|run| run.seconds).min_by(f64::total_cmp)
    }
}

impl Simulation {
    /// Times each of `methods` on this run, at tolerances from 1e-3 down or at ever shorter steps,
    /// against a reference at tolerance 1e-14. A method's series ends at the accuracy of the
    /// reference, or when a run would pass a quarter of a second. Add [`Method::ALL`] to your own
    /// methods to compare them with ours.
    pub fn work_precision<M: Model>(
        &self,
        model: &M,
        methods: &[Method],
    ) -> Result<WorkPrecision, Error> {
        if self.noise.is_some() || self.may_end_early() {
            return Err(Error::Setting(
                "methods are compared on runs of a fixed time, without noise",
            ));
        }
        let plain = Self { method: Method::Auto, step: None, tolerance: None, ..self.clone() };
        let truth = plain.clone().tolerance(TRUTH_TOLERANCE).run(model)?;
        let floor = 4.0 * <M::Scalar as num_traits::float::FloatCore>::epsilon().as_f64();
        let uncertainty = distance(
            &plain.clone().tolerance(10.0 * TRUTH_TOLERANCE.max(floor)).run(model)?,
            &truth,
        )
        .max(floor);

        let mut measurements = Vec::new();
        for method in methods {
            for level in 0..40 {
                let tolerance = method.has_error_control().then(|| 10f64.powi(3 + level).recip());
                let step = tolerance
                    .is_none()
                    .then(|| extremes(model.leak_times()).1.min(self.time) / 2f64.powi(level));
                if tolerance
                    .is_some_and(|tolerance: f64| tolerance < floor.max(10.0 * TRUTH_TOLERANCE))
                {
                    break;
                }
                let (end, seconds) = match time(
                    &Self { method: method.clone(), step, tolerance, ..plain.clone() },
                    model,
                ) {
                    Ok(Some(timed)) => timed,
                    Err(
                        Error::UnstableStep { .. }
                        | Error::Diverged { .. }
                        | Error::StepUnderflow { .. },
                    ) => continue,
                    Ok(None) | Err(_) => break,
                };
                let error = distance(&end, &truth);
                measurements.push(Measurement {
                    method: method.name().to_owned(),
                    tolerance,
                    step,
                    error,
                    seconds,
                    effort: end.effort,
                });
                if error <= uncertainty || 2.0 * seconds > LONGEST_RUN {
                    break;
                }
            }
        }
        Ok(WorkPrecision { measurements, uncertainty })
    }
}

type Timed<T> = (Outcome<T>, f64);

/// A run and its least time, unless it takes too long.
fn time<M: Model>(simulation: &Simulation, model: &M) -> Result<Option<Timed<M::Scalar>>, Error> {
    let began = Instant::now();
    let (mut steps, mut least, mut runs) = (1000, f64::INFINITY, 0);
    loop {
        let limited = simulation.clone().max_steps(steps);
        let start = Instant::now();
        let end = limited.run(model)?;
        let seconds = start.elapsed().as_secs_f64();
        if end.stop == Stop::Time {
            (least, runs) = (least.min(seconds), runs + 1);
            if began.elapsed() > REPEAT_FOR && (runs >= 3 || least > LONGEST_RUN / 4.0) {
                return Ok(Some((end, least)));
            }
        } else if seconds > LONGEST_RUN {
            return Ok(None);
        } else {
            steps = (steps as f64 * (1.5 * LONGEST_RUN / seconds).min(1e4)) as u64;
        }
    }
}

fn distance<T: Scalar>(ours: &Outcome<T>, truth: &Outcome<T>) -> f64 {
    ours.state
        .iter()
        .zip(&truth.state)
        .map(|(&ours, &truth)| (ours - truth).abs().as_f64())
        .fold(0.0, f64::max)
}

impl fmt::Display for WorkPrecision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:<18} {:>14} {:>9} {:>12} {:>10} {:>12}",
            "method", "setting", "error", "milliseconds", "steps", "evaluations"
        )?;
        for run in &self.measurements {
            let setting = run.tolerance.map_or_else(
                || format!("step {:.1e}", run.step.unwrap_or(0.0)),
                |tolerance| format!("tol {tolerance:e}"),
            );
            let Effort { steps, evaluations, .. } = run.effort;
            writeln!(
                f,
                "{:<18} {setting:>14} {:>9.1e} {:>12.4} {steps:>10} {evaluations:>12}",
                run.method,
                run.error,
                run.seconds * 1e3
            )?;
        }
        write!(f, "errors below {:.0e} are within the reference's own", self.uncertainty)
    }
}
