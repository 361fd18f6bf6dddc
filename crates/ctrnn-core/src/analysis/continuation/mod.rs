//! Branches of equilibria as one parameter changes, and their bifurcations.

mod locate;
mod trace;
mod varied;

use std::fmt;
use std::ops::RangeInclusive;

use ndarray::Array1;
use trace::{Section, Tracer};
use varied::Varied;

use super::affordable::MAX_DENSE;
use super::path::Path;
use super::{Analysis, Parameter, Signature, Stability, equilibria};
use crate::error::check_limit;
use crate::{Error, Place};

/// Where in the range all the equilibria are sought, to start branches from. The inner places are
/// irregular, because bifurcations favour round numbers.
const SECTIONS: [f64; 11] =
    [0.0, 1.0, 0.5137, 0.2071, 0.7919, 0.0983, 0.3089, 0.4051, 0.6067, 0.7013, 0.9029];

/// The equilibria over a range of one parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagram {
    /// What was varied.
    pub parameter: Parameter,
    /// The curves of equilibria.
    pub branches: Vec<Branch>,
    /// By rising value of the parameter.
    pub bifurcations: Vec<Bifurcation>,
    /// Whether every search for starting points ended, and every branch was followed until it
    /// closed or left the range. A closed branch narrower than a ninth of the range can still be
    /// missed.
    pub finished: bool,
}

/// One curve of equilibria.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Branch {
    /// In order along the curve. A closed curve ends where it starts.
    pub points: Vec<BranchPoint>,
}

/// An equilibrium on a [`Branch`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BranchPoint {
    /// The value of the parameter.
    pub value: f64,
    /// The state.
    pub state: Array1<f64>,
    /// How many eigenvalues lie on each side of the imaginary axis.
    pub signature: Signature,
    /// Whether nearby orbits return to it.
    pub stability: Stability,
}

/// Where a branch turns, meets another, or changes its signature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bifurcation {
    /// What happens.
    pub kind: BifurcationKind,
    /// The value of the parameter.
    pub value: f64,
    /// The state.
    pub state: Array1<f64>,
}

/// What happens at a [`Bifurcation`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BifurcationKind {
    /// Two equilibria meet and vanish: a saddle-node.
    Fold,
    /// A pair of eigenvalues crosses the imaginary axis, and a cycle is born.
    Hopf {
        /// The period of the newborn cycle.
        period: f64,
    },
    /// Branches cross, as in a pitchfork.
    Crossing,
    /// A saturated-linear neuron passes a corner, and the signature jumps.
    Corner,
}

impl fmt::Display for BifurcationKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fold => "fold",
            Self::Hopf { .. } => "hopf",
            Self::Crossing => "crossing",
            Self::Corner => "corner",
        })
    }
}

impl Analysis<'_> {
    /// Follows the equilibria over a range of one parameter, through their folds.
    ///
    /// ```
    /// use ctrnn_core::{Network, analysis::{Analysis, BifurcationKind, Parameter}};
    ///
    /// let diagram = Analysis::new(&Network::new([[5.0]])?).continuation(Parameter::Drive(0), -5.0..=0.0)?;
    /// assert_eq!(diagram.bifurcations[0].kind, BifurcationKind::Fold);
    /// assert!((diagram.bifurcations[0].value + 2.655610339).abs() < 1e-9);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn continuation(
        &self,
        parameter: Parameter,
        range: RangeInclusive<f64>,
    ) -> Result<Diagram, Error> {
        let (field, deadline) = self.begin()?;
        let (low, high) = range.into_inner();
        parameter.check(&field, low, high)?;
        Place::Field("the width of the range").check_positive(high - low)?;
        check_limit("neurons in a continuation", field.neurons() as f64, MAX_DENSE as u64)?;
        let varied = Varied::new(field, parameter, low, high);

        let (searching, mut random) = (deadline.share(0.5), self.random());
        let mut has_all_starts = true;
        let sections = SECTIONS.iter().enumerate().map(|(index, &share)| {
            let value = if share == 1.0 { high } else { low + share * (high - low) };
            let time = searching.share(2.0 / (SECTIONS.len() - index + 1) as f64);
            let found = equilibria::find(&varied.at(value), time, &mut random);
            has_all_starts &= found.finished;
            Section::new(value, found)
        });
        let sections = sections.collect();
        let path = Path { family: &varied, deadline, bend: 0.15 };
        let mut diagram = Tracer::new(&varied, path, sections).trace_all();
        diagram.finished &= has_all_starts;
        for point in diagram.branches.iter_mut().flat_map(|branch| &mut branch.points) {
            varied.restore(&mut point.state, point.value);
        }
        for bifurcation in &mut diagram.bifurcations {
            varied.restore(&mut bifurcation.state, bifurcation.value);
        }
        Ok(diagram)
    }
}
