//! Moments at which a function of the state changes sign.

mod detector;
mod root;
mod step_states;

use std::fmt;
use std::sync::Arc;

pub(super) use detector::{Accuracy, Detector};
pub(super) use step_states::{StepCache, StepStates};

type Condition = dyn Fn(f64, &[f64]) -> f64 + Send + Sync;

/// A change of sign in a function of the time and the state. It is located within its step, to the
/// accuracy of the method. A function that starts at 0 has not changed sign by leaving it, and nor
/// has one that passes 0 by no more than the integration error.
///
/// ```
/// use ctrnn_core::{Event, Network, Simulation};
///
/// let oscillator = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build()?;
/// let upswing = Event::new(|_, y| y[0] - 2.75).rising().keep_going();
/// let crossings = Simulation::new(300.0).event(upswing).run(&oscillator)?.crossings;
/// assert!((crossings[8].time - crossings[7].time - 28.9999).abs() < 1e-4);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Event {
    condition: Arc<Condition>,
    rises: bool,
    falls: bool,
    pub(super) ends_run: bool,
}

impl Event {
    /// An event in either direction, which ends the run.
    pub fn new(condition: impl Fn(f64, &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self { condition: Arc::new(condition), rises: true, falls: true, ends_run: true }
    }

    /// Only from below 0.
    pub fn rising(self) -> Self {
        Self { rises: true, falls: false, ..self }
    }

    /// Only from above 0.
    pub fn falling(self) -> Self {
        Self { rises: false, falls: true, ..self }
    }

    /// Records each crossing in the outcome, and lets the run go on.
    pub fn keep_going(self) -> Self {
        Self { ends_run: false, ..self }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rises, falls, ends_run, .. } = self;
        f.debug_struct("Event")
            .field("rises", rises)
            .field("falls", falls)
            .field("ends_run", ends_run)
            .finish()
    }
}
