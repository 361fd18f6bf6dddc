//! Accuracy and limits of a solve.

use std::time::Duration;

use super::Error;

/// Accuracy and limits. [`Problem::solve`](super::Problem::solve) validates them.
///
/// ```
/// use std::time::Duration;
/// use bisim::sdp::Settings;
///
/// let time_limit = Some(Duration::from_secs(2));
/// assert!(Settings { tolerance: 1e-6, time_limit, ..Settings::default() }.validate().is_ok());
/// assert!(Settings { tolerance: 0.0, ..Settings::default() }.validate().is_err());
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// The largest [residual](super::Residuals) of an optimal solution, from 1e-14 to 1e-2.
    /// The default is 1e-8.
    pub tolerance: f64,
    /// The most interior-point iterations, at least 1. The default is 150.
    pub iteration_limit: usize,
    /// The wall time after which no further iteration starts. The default is none.
    pub time_limit: Option<Duration>,
    /// A problem estimated to need more bytes than this is refused. The default is 8 GiB.
    pub memory_limit: u64,
    /// Whether large Schur complements are built on the current `rayon` pool. The result is the
    /// same to the last bit either way. The default is `true`.
    pub parallel: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tolerance: 1e-8,
            iteration_limit: 150,
            time_limit: None,
            memory_limit: 8 << 30,
            parallel: true,
        }
    }
}

impl Settings {
    /// Checks that every field is in its range.
    pub fn validate(&self) -> Result<(), Error> {
        let (name, requirement) = if !(1e-14..=1e-2).contains(&self.tolerance) {
            ("tolerance", "between 1e-14 and 1e-2")
        } else if self.iteration_limit == 0 {
            ("iteration_limit", "at least 1")
        } else {
            return Ok(());
        };
        Err(Error::Setting { name, requirement })
    }
}
