//! An explicit Runge–Kutta method of the user's own.

use super::explicit::Coefficients;
use crate::error::check_vector;
use crate::{Error, Place};

/// The tableau of an explicit Runge–Kutta method. It runs on the same SIMD kernels as ours.
///
/// ```
/// use ctrnn_core::{ButcherTableau, Network, Simulation};
///
/// let rows: &[&[f64]] = &[&[0.5], &[0.0, 0.75], &[2.0 / 9.0, 1.0 / 3.0, 4.0 / 9.0]];
/// let bogacki_shampine = ButcherTableau::new("bs3", rows)?.embedded(&[7.0 / 24.0, 0.25, 1.0 / 3.0, 0.125], 2)?;
/// let end = Simulation::new(1.0).method(bogacki_shampine).state([1.0]).run(&Network::new([[0.0]])?)?;
/// assert!((end.state[0] - (-1f64).exp()).abs() < 1e-7);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ButcherTableau {
    pub(super) name: String,
    pub(crate) coefficients: Coefficients,
}

impl ButcherTableau {
    /// `rows` are those of the matrix a beneath its first, with 1, 2, 3… entries, and then the
    /// weights b. The nodes c are the rows' sums.
    pub fn new(name: impl Into<String>, rows: &[&[f64]]) -> Result<Self, Error> {
        for (index, row) in rows.iter().enumerate() {
            Place::Element("rows", index).check_length(row.len(), index + 1)?;
            row.iter().enumerate().try_for_each(|(column, &weight)| {
                Place::Entry("rows", index, column).check_finite(weight)
            })?;
        }
        let mut nodes = vec![0.0];
        nodes.extend(rows.iter().map(|row| row.iter().sum::<f64>()));
        check_sum("the sum of the last row", nodes.pop().unwrap_or(0.0))?;
        let coefficients = Coefficients {
            nodes,
            weights: rows.concat(),
            errors: Vec::new(),
            error_order: 0,
            dense: None,
        };
        Ok(Self { name: name.into(), coefficients })
    }

    /// Adds error control: `weights` give a second result, and `order` is the lower of the two
    /// results' orders. One more weight than stages is for the slope at the end of the step.
    pub fn embedded(mut self, weights: &[f64], order: u32) -> Result<Self, Error> {
        let stages = self.coefficients.nodes.len();
        check_vector("the embedded weights", weights, weights.len().clamp(stages, stages + 1))?;
        check_sum("the sum of the embedded weights", weights.iter().sum())?;
        Place::Field("order").require(
            f64::from(order),
            (1..=30).contains(&order),
            "from 1 to 30",
        )?;
        let own = &self.coefficients.weights[self.coefficients.weights.len() - stages..];
        let error = |stage| own.get(stage).unwrap_or(&0.0) - weights.get(stage).unwrap_or(&0.0);
        self.coefficients.errors = vec![(0..=stages).map(error).collect()];
        self.coefficients.error_order = order + 1;
        Ok(self)
    }
}

fn check_sum(name: &'static str, sum: f64) -> Result<(), Error> {
    Place::Field(name).require(
        sum,
        (sum - 1.0).abs() < 1e-9,
        "1, or the method converges to something else",
    )
}
