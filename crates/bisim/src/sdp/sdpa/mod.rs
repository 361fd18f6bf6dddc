//! Files in the SDPA sparse format (`.dat-s`).
//!
//! A file states the pair
//!
//! - primal: minimise c·x such that Σ xᵢ·Fᵢ − F₀ is PSD;
//! - dual: maximise ⟨F₀, Y⟩ such that ⟨Fᵢ, Y⟩ = cᵢ and Y is PSD.
//!
//! A [`Problem`] has the form of the second, so what it calls primal the file calls dual.
//! [`solve_file`] answers in the file's terms, which are SDPLIB's.
//!
//! ```
//! use bisim::sdp::{Settings, sdpa};
//!
//! // Minimise x such that [[x, 1], [1, x]] is PSD.
//! let problem = sdpa::parse("1\n1\n2\n1.0\n0 1 1 2 -1\n1 1 1 1 1\n1 1 2 2 1\n")?;
//! assert!((problem.solve(&Settings::default())?.objective - 1.0).abs() < 1e-7);
//! # Ok::<(), sdpa::Error>(())
//! ```

mod extensions;
mod parse;
mod write;

use std::path::Path;

use ctrnn_core::files::{FileError, read_text, write_atomically};

pub use self::parse::parse;
pub use self::write::to_text;
use super::{Problem, Settings, Solution, Status};

/// Why a file could not be read, written or solved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read or written, or its text is not in the format.
    #[error(transparent)]
    File(#[from] FileError),
    /// The solver refuses the problem or the settings.
    #[error(transparent)]
    Refused(#[from] super::Error),
}

/// The result for a file, in SDPLIB's convention.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Answer {
    /// The status, with primal and dual as the file means them.
    pub status: Status,
    /// The optimal value, or the best estimate of it; `None` if the problem is infeasible.
    pub objective: Option<f64>,
    /// The details, with primal and dual as a [`Problem`] means them: its values are the file's Y,
    /// and its multipliers are the file's x.
    pub solution: Solution,
}

impl From<Solution> for Answer {
    fn from(solution: Solution) -> Self {
        let (status, objective) = match solution.status {
            Status::PrimalInfeasible => (Status::DualInfeasible, None),
            Status::DualInfeasible => (Status::PrimalInfeasible, None),
            status => (status, Some(solution.objective)),
        };
        Self { status, objective, solution }
    }
}

/// Reads a file. See [`parse`] for what is accepted.
pub fn load(path: impl AsRef<Path>) -> Result<Problem, FileError> {
    parse(&read_text(&path)?).map_err(|error| error.in_file(path.as_ref()))
}

/// Writes a file, whole or not at all. See [`to_text`] for its layout.
pub fn save(path: impl AsRef<Path>, problem: &Problem) -> Result<(), Error> {
    let text = write::Text::new(problem)?;
    Ok(write_atomically(path, |out| write!(out, "{text}"))?)
}

/// Reads a file and solves it.
///
/// ```no_run
/// use bisim::sdp::{Settings, sdpa};
///
/// let answer = sdpa::solve_file("theta1.dat-s", &Settings::default())?;
/// println!("{} {:?}", answer.status, answer.objective);
/// # Ok::<(), sdpa::Error>(())
/// ```
pub fn solve_file(path: impl AsRef<Path>, settings: &Settings) -> Result<Answer, Error> {
    Ok(load(path)?.solve(settings)?.into())
}
