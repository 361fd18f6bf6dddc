//! A simulation's settings as text, for the fingerprint of a search's checkpoint.

use super::{Inputs, Sampling, Simulation};
use crate::Method;

/// How many times an input function is sampled at.
const INPUT_SAMPLE_COUNT: u32 = 256;

impl Simulation {
    /// The name and value of each setting that changes a [`Batch`](crate::Batch)'s results by more
    /// than rounding. Stored checkpoints hold this text, so it must not change. Unset options are
    /// omitted, which lets new ones be added.
    #[doc(hidden)]
    pub fn list_settings(&self) -> Vec<(&'static str, String)> {
        let Self {
            time,
            state,
            inputs,
            method,
            step,
            tolerance,
            max_step_size,
            sampling,
            // A batch refuses these.
            events: _,
            rest: _,
            noise: _,
            max_steps: _,
            // These change a batch's results by rounding at most.
            first_member: _,
            threads: _,
            instruction_set: _,
        } = self;
        let sampling = match sampling {
            Sampling::Default => None,
            Sampling::Every(interval) => Some(format!("every {interval:?}")),
            Sampling::At(times) => Some(format!("at {times:?}")),
        };
        let settings = [
            ("time", Some(format!("{time:?}"))),
            ("method", Some(format_method(method))),
            ("step", step.map(|step| format!("{step:?}"))),
            ("tolerance", tolerance.map(|tolerance| format!("{tolerance:?}"))),
            ("maximum step size", max_step_size.map(|step| format!("{step:?}"))),
            ("initial state", state.as_ref().map(|state| format!("{state:?}"))),
            ("list of inputs", inputs.as_ref().map(|inputs| format_inputs(inputs, *time))),
            ("sampling", sampling),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

fn format_method(method: &Method) -> String {
    let Method::Tableau(tableau) = method else { return method.name().to_owned() };
    let coefficients = &tableau.coefficients;
    format!(
        "{method} {:?}",
        (&coefficients.weights, &coefficients.errors, coefficients.error_order)
    )
}

fn format_inputs(inputs: &Inputs, duration: f64) -> String {
    if !inputs.is_function() {
        let start_times = [0.0].into_iter().chain(inputs.jumps(duration));
        let rows = start_times.map(|time| format!("{:?} from t = {time:?}", inputs.at(time)));
        return rows.collect::<Vec<_>>().join(", ");
    }
    // The irrational offset avoids the zeros of periodic inputs, and rounding to `f32` hides the
    // last digits, which depend on the platform's math library.
    let samples = (0..INPUT_SAMPLE_COUNT).flat_map(|index| {
        let position = f64::from(index) + std::f64::consts::FRAC_1_SQRT_2;
        inputs.at(duration * position / f64::from(INPUT_SAMPLE_COUNT))
    });
    let samples: Vec<_> = samples.map(|value| value as f32).collect();
    format!("{samples:?} with jumps at {:?}", inputs.jumps(duration).collect::<Vec<_>>())
}
