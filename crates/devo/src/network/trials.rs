//! How candidates are run, and what is scored.

use std::marker::PhantomData;

use ctrnn_core::{
    Batch, Body, Error, LaneBody, Parameter, Place, Sample, Scalar, Simulation, Snapshot,
};
use ndarray::{Array2, ArrayView2};

use super::{Fitness, Genome};

/// Four of the widest vectors of any processor, since one alone would wait on its own results. A
/// search must not depend on the processor that it runs on.
const BATCH_BYTES: usize = 4 * 64;

/// The runs that each candidate gets. Its cost is the mean of theirs, and they lie side by side on
/// the SIMD lanes. Each `score_…` method ends the description, and its functions are told the
/// number of the trial.
///
/// ```
/// use ctrnn_core::{Parameter, Simulation, ndarray::array};
/// use devo::network::{Genome, Trials};
///
/// // A neuron that inverts its input.
/// let genome = Genome::fully_connected(1, 1).build()?;
/// let cost = Trials::new(&genome, &Simulation::new(20.0).step(0.1))
///     .conditions([Parameter::Input(0)], array![[0.0], [1.0]])
///     .worst()
///     .precision::<f32>()
///     .score_ends(|trial, end| f64::from(end.output[0] - [1.0, 0.0][trial]).abs())?;
/// assert!(devo::Search::new(genome.bounds()).evaluations(2_000).run(cost)?.cost < 0.01);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Trials<T = f64> {
    genome: Genome,
    simulation: Simulation,
    parameters: Vec<Parameter>,
    conditions: Array2<f64>,
    takes_worst: bool,
    precision: PhantomData<T>,
}

impl Trials {
    /// One run of `simulation` for each candidate, in `f64`.
    pub fn new(genome: &Genome, simulation: &Simulation) -> Self {
        Self {
            genome: genome.clone(),
            simulation: simulation.clone(),
            parameters: Vec::new(),
            conditions: Array2::zeros((1, 0)),
            takes_worst: false,
            precision: PhantomData,
        }
    }
}

impl<T: Scalar> Trials<T> {
    /// The same in `f32`, which is twice as fast, or in `f64`.
    pub fn precision<U: Scalar>(self) -> Trials<U> {
        let Self { genome, simulation, parameters, conditions, takes_worst, .. } = self;
        Trials { genome, simulation, parameters, conditions, takes_worst, precision: PhantomData }
    }

    /// This many trials, which differ only in their bodies. It replaces any conditions.
    pub fn count(self, trials: usize) -> Self {
        self.conditions([], Array2::zeros((trials.min(isize::MAX as usize), 0)))
    }

    /// A trial for each row of `values`, which has a column for each of `parameters`: usually inputs
    /// to hold and states to start from. They overrule the genome.
    pub fn conditions(
        self,
        parameters: impl IntoIterator<Item = Parameter>,
        values: Array2<f64>,
    ) -> Self {
        Self { parameters: parameters.into_iter().collect(), conditions: values, ..self }
    }

    /// Makes a candidate's cost the highest of its trials', and not their mean.
    pub fn worst(self) -> Self {
        Self { takes_worst: true, ..self }
    }

    /// An open loop, scored by where it ends.
    pub fn score_ends<'a>(
        self,
        mut cost: impl FnMut(usize, Sample<'_, T>) -> f64 + Send + 'a,
    ) -> Result<Fitness<'a>, Error> {
        self.finish("score_ends", move |batch, trials, values, costs| {
            batch.run(values)?;
            score_each(batch, costs, |member, end| cost(member % trials, end));
            Ok(())
        })
    }

    /// An open loop, scored as it goes. At each of the simulation's samples `add` is shown some
    /// members, and adds to their costs. Member m is trial m modulo the number of trials.
    pub fn score_samples<'a>(
        self,
        add: impl Fn(Snapshot<'_, T>, &mut [f64]) + Send + Sync + 'a,
    ) -> Result<Fitness<'a>, Error> {
        self.finish("score_samples", move |batch, _, values, costs| {
            costs.fill(0.0);
            batch.run_sampled(values, costs, &add)?;
            for (member, cost) in costs.iter_mut().enumerate() {
                *cost = batch.end(member).map_or(f64::NAN, |_| *cost);
            }
            Ok(())
        })
    }

    /// A closed loop with the body that `new_body` makes for the trial, scored by how the body and
    /// the network end.
    pub fn score_bodies<
        'a,
        B: Body<S, M, Scalar = T> + Send + 'a,
        const S: usize,
        const M: usize,
    >(
        self,
        mut new_body: impl FnMut(usize) -> B + Send + 'a,
        mut cost: impl FnMut(usize, &B, Sample<'_, T>) -> f64 + Send + 'a,
    ) -> Result<Fitness<'a>, Error> {
        let mut bodies = Vec::new();
        self.finish("score_bodies", move |batch, trials, values, costs| {
            bodies.clear();
            bodies.extend((0..costs.len()).map(|member| new_body(member % trials)));
            batch.run_with_bodies(values, &mut bodies)?;
            score_each(batch, costs, |member, end| cost(member % trials, &bodies[member], end));
            Ok(())
        })
    }

    /// The same with the bodies on SIMD lanes too. `start` gives the body's state for the trial.
    pub fn score_lane_body<'a, B, const N: usize, const S: usize, const M: usize>(
        self,
        body: B,
        mut start: impl FnMut(usize) -> [T; N] + Send + 'a,
        mut cost: impl FnMut(usize, &[T; N], Sample<'_, T>) -> f64 + Send + 'a,
    ) -> Result<Fitness<'a>, Error>
    where
        B: LaneBody<N, S, M> + Send + Sync + 'a,
    {
        let mut states = Vec::new();
        self.finish("score_lane_body", move |batch, trials, values, costs| {
            states.clear();
            states.extend((0..costs.len()).map(|member| start(member % trials)));
            batch.run_with_lane_body(values, &body, &mut states)?;
            score_each(batch, costs, |member, end| cost(member % trials, &states[member], end));
            Ok(())
        })
    }

    /// `run` is also given the batch and the number of trials.
    fn finish<'a>(
        self,
        scoring_method: &'static str,
        mut run: impl FnMut(&mut Batch<T>, usize, ArrayView2<'_, f64>, &mut [f64]) -> Result<(), Error>
        + Send
        + 'a,
    ) -> Result<Fitness<'a>, Error> {
        let Self { genome, simulation, parameters, conditions, takes_worst, .. } = self;
        let trials = conditions.nrows();
        let is_usable = (1..=1_000_000).contains(&trials);
        Place::Field("trials").require(trials as f64, is_usable, "from 1 to a million")?;
        Place::Field("each row of conditions")
            .check_length(conditions.ncols(), parameters.len())?;
        for ((_, column), &value) in conditions.indexed_iter() {
            parameters[column].check_value(&genome.template, value)?;
        }
        let varied = [&genome.parameters[..], &parameters].concat();
        let mut batch = Batch::new(&simulation, &genome.template.cast()?, &varied)?;
        // With no members this only checks the settings, and that the body fits.
        run(&mut batch, trials, Array2::zeros((0, varied.len())).view(), &mut [])?;
        Ok(Fitness {
            genome,
            simulation,
            condition_parameters: parameters,
            conditions,
            takes_worst,
            run: Box::new(move |values, costs| run(&mut batch, trials, values, costs)),
            batch: (BATCH_BYTES / size_of::<T>() / trials).max(1),
            precision: T::NAME,
            scoring_method,
            values: Vec::new(),
            costs: Vec::new(),
        })
    }
}

fn score_each<T: Scalar>(
    batch: &Batch<T>,
    costs: &mut [f64],
    mut cost: impl FnMut(usize, Sample<'_, T>) -> f64,
) {
    for (member, place) in costs.iter_mut().enumerate() {
        *place = batch.end(member).map_or(f64::NAN, |end| cost(member, end));
    }
}
