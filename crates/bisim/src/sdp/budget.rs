//! The time and memory that one solve may use.

use std::time::{Duration, Instant};

use super::{Error, Settings};

/// Matrices of each block's size that are alive at once: iterates, directions, factors, scratch.
const COPIES_OF_A_BLOCK: f64 = 32.0;
/// A scalar also has bookkeeping of its own in the presolve.
const COPIES_OF_A_SCALAR: f64 = 48.0;
/// So has a constraint, in the presolve and in the order of elimination.
const COPIES_OF_A_CONSTRAINT: f64 = 64.0;
/// A coefficient is held as given, as presolved, and in the Schur complement's plan.
const BYTES_OF_A_COEFFICIENT: f64 = 160.0;

pub(super) struct Budget {
    /// The clock is read only under a limit, since WebAssembly in a browser has none.
    clock: Option<(Instant, Duration)>,
    memory_limit: u64,
    dense_bytes: f64,
}

impl Budget {
    pub fn new(settings: &Settings, scalars: usize, blocks: &[usize], constraints: usize) -> Self {
        let square = |n: usize| (n as f64).powi(2);
        let numbers = COPIES_OF_A_CONSTRAINT * constraints as f64
            + COPIES_OF_A_SCALAR * scalars as f64
            + COPIES_OF_A_BLOCK * blocks.iter().map(|&size| square(size)).sum::<f64>();
        Self {
            clock: settings.time_limit.map(|limit| (Instant::now(), limit)),
            memory_limit: settings.memory_limit.min(isize::MAX as u64),
            dense_bytes: 8.0 * numbers,
        }
    }

    /// Refuses the problem if it would not fit with this many non-zero coefficients.
    pub fn admit(&self, coefficients: usize) -> Result<(), Error> {
        self.admit_with_factor(coefficients, 0.0)
    }

    /// The same, once it is known how many entries the Schur complement's factor has.
    pub fn admit_with_factor(&self, coefficients: usize, entries: f64) -> Result<(), Error> {
        let sparse_bytes = BYTES_OF_A_COEFFICIENT * coefficients as f64;
        let needed = (self.dense_bytes + sparse_bytes + 8.0 * entries) as u64;
        if needed > self.memory_limit {
            return Err(Error::TooLarge { needed, limit: self.memory_limit });
        }
        Ok(())
    }

    pub fn is_out_of_time(&self) -> bool {
        self.clock.is_some_and(|(start, limit)| start.elapsed() >= limit)
    }
}
