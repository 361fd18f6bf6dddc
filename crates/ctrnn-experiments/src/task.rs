//! The shape that all tasks share.

use ctrnn_core::Network;
use ctrnn_plot::Panel;
use devo::{Cost, Refined, Search, StopCondition};

use crate::Error;

/// Something to evolve a network for.
pub trait Task {
    /// What a checkpoint knows it by. Tasks that score differently must differ in it.
    fn name(&self) -> String;

    /// Whether a high or a low fitness is good.
    fn goal(&self) -> Goal;

    /// The genes' ranges, with a method and a budget that suit the task.
    fn search(&self) -> Search<'static>;

    /// What the search minimises: the fitness, negated if the goal is the highest. It may be worked
    /// out in `f32`.
    fn cost(&self) -> Result<Box<dyn Cost + '_>, Error>;

    /// Improves on the best genes of a search that was not interrupted. Most tasks cannot.
    fn refine(&self, genes: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(genes.to_vec())
    }

    /// As [`refine`](Self::refine), but returns the best so far once `stop_condition` is met. This
    /// is what [`evolve`](crate::evolve) calls. The default does not poll the condition.
    fn refine_until(
        &self,
        genes: &[f64],
        _stop_condition: &StopCondition,
    ) -> Result<Refined, Error> {
        Ok(Refined { best: self.refine(genes)?, stop: None })
    }

    /// Returns [`Error::Infeasible`] if `genes` violate a requirement that the cost only penalises.
    fn check_feasibility(&self, _genes: &[f64]) -> Result<(), Error> {
        Ok(())
    }

    /// The network that `genes` stand for.
    fn network(&self, genes: &[f64]) -> Result<Network, Error>;

    /// The fitness of any network of the task's shape, in `f64`, and whatever else tells how good
    /// it is.
    fn assess(&self, network: &Network) -> Result<Assessment, Error>;

    /// Plots of what `network` does.
    fn panels(&self, network: &Network) -> Result<Vec<Panel>, Error>;

    /// As [`assess`](Self::assess), for the network of `genes`. A task overrides it if the genes hold
    /// more than the network, such as a fit's initial states.
    fn assess_genes(&self, genes: &[f64]) -> Result<Assessment, Error> {
        self.assess(&self.network(genes)?)
    }

    /// As [`panels`](Self::panels), for the network of `genes`.
    fn plot_genes(&self, genes: &[f64]) -> Result<Vec<Panel>, Error> {
        self.panels(&self.network(genes)?)
    }
}

/// The direction in which a fitness gets better.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// It is a reward, such as a speed.
    Highest,
    /// It is an error, with 0 the best.
    Lowest,
}

/// How good a network is at a [`Task`].
#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// What evolution works on.
    pub fitness: f64,
    /// Other figures, with names in `snake_case`.
    pub measures: Vec<(&'static str, f64)>,
}

impl Goal {
    /// The fitness that a search's cost stands for, or the other way round.
    pub fn orient(self, value: f64) -> f64 {
        if self == Self::Highest { -value } else { value }
    }
}
