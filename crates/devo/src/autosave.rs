//! When a search writes its checkpoint.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::settings::Settings;
use crate::state::State;
use crate::{Error, SaveError, checkpoint};

const MIN_DEFAULT_INTERVAL: Duration = Duration::from_secs(1);
/// The default interval is at least this multiple of the last write's duration.
const INTERVAL_PER_WRITE_TIME: u32 = 50;

#[derive(Clone, Debug)]
pub(crate) struct Autosave {
    pub path: PathBuf,
    /// `None` selects the default.
    interval: Option<Duration>,
    /// When the last write ended, and the interval until the next.
    schedule: Option<(Instant, Duration)>,
    /// The evaluation count of the last state written.
    saved_evaluations: Option<u64>,
    /// Why the last write failed, if it did.
    pub error: Option<SaveError>,
}

impl Autosave {
    pub fn new(path: PathBuf, interval: Option<Duration>) -> Self {
        Self { path, interval, schedule: None, saved_evaluations: None, error: None }
    }

    pub fn is_due(&self) -> bool {
        self.schedule.is_none_or(|(last_write, interval)| last_write.elapsed() >= interval)
    }

    /// Writes `state` unless it is already saved. A failure is also kept in `self.error`.
    pub fn save(&mut self, settings: &Settings, state: &State) -> Result<(), Error> {
        if self.saved_evaluations == Some(state.evaluations) {
            return Ok(());
        }
        let start = Instant::now();
        let result = checkpoint::save(&self.path, &settings.describe(), state);
        let default_interval = MIN_DEFAULT_INTERVAL.max(INTERVAL_PER_WRITE_TIME * start.elapsed());
        self.schedule = Some((Instant::now(), self.interval.unwrap_or(default_interval)));
        self.saved_evaluations = result.is_ok().then_some(state.evaluations);
        self.error = result.as_ref().err().map(|cause| SaveError {
            path: self.path.clone(),
            kind: cause.kind(),
            cause: cause.to_string(),
        });
        result.map_err(|cause| Error::Io { path: self.path.clone(), cause })
    }
}
