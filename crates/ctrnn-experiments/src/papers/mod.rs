//! The tables and experiments of Donnarumma's thesis, and of the paper by Donnarumma, Murano and
//! Prevete, recomputed.
//!
//! ```
//! use ctrnn_experiments::papers::{Experiment, Size};
//!
//! let report = "gates".parse::<Experiment>()?.run(Size::Quick)?;
//! println!("{report}");
//! assert_eq!(report.disagreements().count(), 0);
//! # Ok::<(), ctrnn_experiments::papers::Error>(())
//! ```

mod copy_machine;
mod cusp;
mod error;
mod folds;
mod gates;
mod interpreters;
mod linear;
mod mul_star;
mod net_one;
mod one_neuron;
mod perturbed;
mod polynomial;
mod report;
mod row;
mod sampling;
mod t_maze;
mod time_scale;
mod zones;

use std::str::FromStr;

pub use error::Error;
pub use report::Report;
pub use row::{Check, Row, Value};

type Result<T = ()> = std::result::Result<T, Error>;

/// How many networks an experiment on random ones draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Few enough to take seconds. The report's notes say how many.
    Quick,
    /// As many as were published.
    Full,
}

impl Size {
    fn pick(self, quick: usize, full: usize) -> usize {
        if self == Self::Full { full } else { quick }
    }
}

/// A group of published results. It parses from its name.
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// What the command knows it by.
    pub name: &'static str,
    /// What it covers.
    pub title: &'static str,
    fill: fn(&mut Report, Size) -> Result,
}

impl Experiment {
    /// The thesis's in its order, and then the paper's.
    pub const ALL: &[Self] = &[
        Self::new("t-maze", "The T-maze: thesis 3.2 and Table 3.1", t_maze::fill),
        Self::new("folds", "The folds and the cusp of one neuron: thesis 5.1.2", folds::fill),
        Self::new("linear", "The linear example: thesis Tables 5.1 and 5.2", linear::fill),
        Self::new(
            "polynomial",
            "The polynomial sigmoid: thesis Tables 6.1 and 6.2, paper Table 1",
            polynomial::fill,
        ),
        Self::new("cusp", "Cusp point learning: thesis Tables 6.3 and 6.4", cusp::fill),
        Self::new("mul-star", "The evolved multiplier: thesis Table 6.5", mul_star::fill),
        Self::new("net-one", "NetOne's stability surfaces: thesis 6.2", net_one::fill),
        Self::new("gates", "Gates, Bool and the Programmer: thesis 6.3 and 6.4", gates::fill),
        Self::new("time-scale", "The time-scale study: thesis 6.7", time_scale::fill),
        Self::new(
            "interpreters",
            "Networks against their interpreters: thesis Tables 6.7, 6.9 and 6.10",
            interpreters::fill,
        ),
        Self::new("copy-machine", "The copy machine: thesis appendix B", copy_machine::fill),
        Self::new("zones", "Suffix partitions: thesis appendix C", zones::fill),
        Self::new("one-neuron", "Pairs of single neurons: paper Tables 2 to 6", one_neuron::fill),
        Self::new("perturbed", "Networks with a perturbed drive: paper Table 7", perturbed::fill),
    ];

    const fn new(
        name: &'static str,
        title: &'static str,
        fill: fn(&mut Report, Size) -> Result,
    ) -> Self {
        Self { name, title, fill }
    }

    /// Recomputes it, on rayon's current pool. Everything is seeded and nothing watches the clock,
    /// so the result depends neither on the threads nor on the machine's speed.
    pub fn run(&self, size: Size) -> Result<Report> {
        let mut report = Report::new(self);
        (self.fill)(&mut report, size)?;
        Ok(report)
    }
}

impl FromStr for Experiment {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|known| known.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| Error::Unknown(name.to_owned()))
    }
}
