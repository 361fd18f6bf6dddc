//! Why there is no bisimulation function.

use crate::{Flaw, sos};

/// Why no bisimulation function, or no estimate, was found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A system's ranges of starts or inputs are wrong.
    #[error("in system {system}, {cause}")]
    Ranges {
        /// `'A'` or `'B'`.
        system: char,
        /// What is wrong with them.
        cause: crate::Error,
    },
    /// A derivative or an output cannot be used.
    #[error("in system {system}, {what} {index} {cause}")]
    Polynomial {
        /// `'A'` or `'B'`.
        system: char,
        /// `"derivative"` or `"output"`.
        what: &'static str,
        /// Its place in the list.
        index: usize,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The systems' outputs cannot be compared.
    #[error(
        "system A has {} and system B has {}, but they need as many, and at least one",
        ctrnn_core::counted(*.0, "output", "outputs"), .1
    )]
    Outputs(usize, usize),
    /// The systems have too many variables for their degree, or for the budget.
    #[error("polynomials of degree {degree} in {variables} states and inputs are too large")]
    TooLarge {
        /// The states and inputs of both systems.
        variables: usize,
        /// The highest degree of a derivative or a squared output.
        degree: u32,
    },
    /// A setting is outside its range.
    #[error("the setting `{name}` must be {requirement}")]
    Setting {
        /// The field.
        name: &'static str,
        /// The values that it accepts.
        requirement: &'static str,
    },
    /// A trial run failed, most often because the states grow without bound.
    #[error("the systems could not be simulated, so their states may be unbounded: {0}")]
    Simulation(#[from] ctrnn_core::Error),
    /// The states could not be shown to stay in a bounded region.
    #[error("no bounded region was shown to hold the states, within the degree and the budget")]
    Unconfined,
    /// No function meets the conditions.
    #[error("no function up to degree {0} was found that meets the conditions")]
    NotFound(u32),
    /// The question about two networks is not valid.
    #[error(transparent)]
    Question(#[from] crate::Error),
    /// The programme was refused.
    #[error(transparent)]
    Program(#[from] sos::Error),
    /// The checker did not accept a proof.
    #[error("the proof is rejected: {0}")]
    Rejected(#[from] Flaw),
}

impl Error {
    pub(crate) fn unless(
        holds: bool,
        name: &'static str,
        requirement: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Setting { name, requirement }) }
    }
}
