//! The cost of whole populations of genes.

use std::fmt;

use ctrnn_core::{Error, Parameter, Place, Simulation};
use ndarray::{Array2, ArrayView2, Axis};

use super::Genome;
use super::fingerprint::{describe_genome, describe_simulation, make_entry};
use crate::{Cost, CostError};

/// About the most values of members that are run together. A batch takes many times their memory.
const MOST_VALUES: usize = 1 << 21;

/// Runs a member for each row of values, and writes its cost.
pub(super) type Run<'a> =
    dyn FnMut(ArrayView2<'_, f64>, &mut [f64]) -> Result<(), Error> + Send + 'a;

/// A [`Cost`] that runs networks on SIMD lanes and across threads, made by [`Trials`](super::Trials).
/// It keeps its memory, so with fixed steps it allocates only when a population is its largest yet.
/// A candidate whose run fails costs NaN.
pub struct Fitness<'a> {
    pub(super) genome: Genome,
    pub(super) simulation: Simulation,
    pub(super) condition_parameters: Vec<Parameter>,
    /// A row a trial, with a column for each parameter that differs between them.
    pub(super) conditions: Array2<f64>,
    pub(super) takes_worst: bool,
    pub(super) run: Box<Run<'a>>,
    pub(super) batch: usize,
    /// The names of the scalar type and of the `Trials` method that made it, for the fingerprint.
    pub(super) precision: &'static str,
    pub(super) scoring_method: &'static str,
    /// The values and the cost of each trial of each candidate.
    pub(super) values: Vec<f64>,
    pub(super) costs: Vec<f64>,
}

impl Fitness<'_> {
    /// Writes the cost of each row of genes.
    pub fn score(&mut self, genes: ArrayView2<'_, f64>, costs: &mut [f64]) -> Result<(), Error> {
        Place::Field("each row of genes").check_length(genes.ncols(), self.genome.bounds.len())?;
        Place::Field("costs").check_length(costs.len(), genes.nrows())?;
        // A member that varies little still has a network and a state.
        let width = (self.genome.parameters.len() + self.conditions.ncols()).max(32);
        let fitting = MOST_VALUES / width / self.conditions.nrows();
        let count = (fitting / self.batch).max(1) * self.batch;
        let mut groups = genes.axis_chunks_iter(Axis(0), count).zip(costs.chunks_mut(count));
        groups.try_for_each(|(genes, costs)| self.score_together(genes, costs))
    }

    fn score_together(
        &mut self,
        genes: ArrayView2<'_, f64>,
        costs: &mut [f64],
    ) -> Result<(), Error> {
        let (own, (trials, given)) = (self.genome.parameters.len(), self.conditions.dim());
        let (members, width) = (costs.len() * trials, own + given);
        self.values.resize(members * width, 0.0);
        self.costs.resize(members, 0.0);
        for (genes, rows) in genes.outer_iter().zip(self.values.chunks_mut((trials * width).max(1)))
        {
            self.genome.express(|gene| genes[gene], &mut rows[..own]);
            for (trial, conditions) in self.conditions.outer_iter().enumerate() {
                if trial > 0 {
                    rows.copy_within(..own, trial * width);
                }
                let places = &mut rows[trial * width + own..];
                places.iter_mut().zip(conditions).for_each(|(place, &value)| *place = value);
            }
        }
        let values =
            ArrayView2::from_shape((members, width), &self.values).expect("a row a member");
        (self.run)(values, &mut self.costs)?;
        for (cost, each) in costs.iter_mut().zip(self.costs.chunks_exact(trials)) {
            let mean = each.iter().sum::<f64>() / trials as f64;
            let worst = || each.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            *cost = if self.takes_worst && !mean.is_nan() { worst() } else { mean };
        }
        Ok(())
    }

    /// The cost of one candidate.
    pub fn of(&mut self, genes: &[f64]) -> Result<f64, Error> {
        let mut cost = [0.0];
        self.score(ndarray::aview1(genes).insert_axis(Axis(0)), &mut cost)?;
        Ok(cost[0])
    }
}

impl Cost for Fitness<'_> {
    fn evaluate(&mut self, genes: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        Ok(self.score(genes, costs)?)
    }

    fn batch(&self) -> usize {
        self.batch
    }

    fn fingerprint(&self) -> Vec<(String, String)> {
        let values: Vec<_> = self.conditions.iter().collect();
        let conditions = format!("{:?} = {values:?}", self.condition_parameters);
        let aggregate = if self.takes_worst { "the worst" } else { "the mean" };
        let own_entries = vec![
            make_entry("precision", self.precision.into()),
            make_entry("number of trials", self.conditions.nrows().to_string()),
            make_entry("trials' table of conditions", conditions),
            make_entry("trials' aggregate", aggregate.into()),
            make_entry("trials' scoring function", self.scoring_method.into()),
        ];
        [own_entries, describe_simulation(&self.simulation), describe_genome(&self.genome)].concat()
    }
}

impl fmt::Debug for Fitness<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fitness").field("genome", &self.genome).finish_non_exhaustive()
    }
}
