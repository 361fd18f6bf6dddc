//! Costs of whole populations, and the adapters for costs of one candidate.

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::{Stop, StopCondition};

/// Why a cost could not be evaluated. It ends the search; to rank one candidate last, give it NaN.
pub type CostError = Box<dyn std::error::Error + Send + Sync>;

/// The cost of many candidates at once. Any `FnMut(ArrayView2<f64>, &mut [f64])` is one.
///
/// ```
/// use ndarray::ArrayView2;
///
/// let spheres = |candidates: ArrayView2<f64>, costs: &mut [f64]| {
///     for (x, cost) in candidates.outer_iter().zip(costs) {
///         *cost = x.dot(&x);
///     }
/// };
/// let outcome = devo::Search::new([(-1.0, 1.0); 3]).batch(16).run(spheres)?;
/// assert!(outcome.cost < 1e-12);
/// # Ok::<(), devo::Error>(())
/// ```
pub trait Cost {
    /// Writes the cost of each row. A search passes rows that are contiguous and in order, so
    /// `candidates.as_slice()` succeeds.
    fn evaluate(&mut self, candidates: ArrayView2<f64>, costs: &mut [f64])
    -> Result<(), CostError>;

    /// As [`evaluate`](Self::evaluate), but a slow cost may poll `stop_condition` and return its
    /// reason in place of finishing. The search then discards `costs` and stops; if resumed, it
    /// evaluates the same candidates again. The default always finishes.
    fn evaluate_until(
        &mut self,
        candidates: ArrayView2<f64>,
        costs: &mut [f64],
        _stop_condition: &StopCondition,
    ) -> Result<Option<Stop>, CostError> {
        self.evaluate(candidates, costs).map(|()| None)
    }

    /// How many candidates it evaluates best together: see [`Search::batch`](crate::Search::batch).
    /// The run depends on this number, so it should not depend on the machine.
    fn batch(&self) -> usize {
        1
    }

    /// Names and values that tell this cost from others: see
    /// [`Search::fingerprint`](crate::Search::fingerprint).
    fn fingerprint(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

impl<F: FnMut(ArrayView2<f64>, &mut [f64])> Cost for F {
    fn evaluate(&mut self, rows: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        self(rows, costs);
        Ok(())
    }
}

/// A cost of one candidate, called for each in turn.
#[derive(Clone, Debug)]
pub struct Each<F>(pub F);

impl<F: FnMut(&[f64]) -> f64> Cost for Each<F> {
    fn evaluate(&mut self, rows: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        for (x, cost) in flat(&rows)?.chunks_exact(rows.ncols()).zip(costs) {
            *cost = self.0(x);
        }
        Ok(())
    }
}

/// A cost of one candidate, called on the threads of rayon's present pool.
#[derive(Clone, Debug)]
pub struct Parallel<F>(pub F);

impl<F: Fn(&[f64]) -> f64 + Sync> Cost for Parallel<F> {
    fn evaluate(&mut self, rows: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        let candidates = flat(&rows)?.par_chunks_exact(rows.ncols());
        candidates.zip(costs).for_each(|(x, cost)| *cost = self.0(x));
        Ok(())
    }
}

#[inline]
pub(crate) fn flat<'a>(rows: &ArrayView2<'a, f64>) -> Result<&'a [f64], CostError> {
    let values = rows.to_slice().filter(|_| rows.ncols() > 0);
    values.ok_or_else(|| "candidates must be contiguous rows, with at least one column".into())
}
