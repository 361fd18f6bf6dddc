//! Running a task's search.

use ctrnn_core::{Network, Place};
use ctrnn_plot::{Curve, Figure, Panel};
use devo::{Refined, SaveError, Search, Stop};

use crate::{Assessment, Error, Goal, Task};

/// More points of a history than this would not show.
const MOST_POINTS: usize = 2000;

/// The best network of a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evolved {
    /// The network.
    pub network: Network,
    /// The genes that encode it.
    pub genes: Vec<f64>,
    /// How good that very network is, in `f64`.
    pub assessment: Assessment,
    /// How many candidates were scored, counting those before a checkpoint.
    pub evaluations: u64,
    /// Why the search ended, or why the refinement after it was stopped early.
    pub stop: Stop,
    /// The evaluations so far and the best score, at each improvement.
    pub history: Vec<(u64, f64)>,
    /// Why the last checkpoint write failed, if it did.
    pub checkpoint_error: Option<SaveError>,
}

/// Evolves a network. `search` is the task's own [`search`](Task::search), with any seed, budget,
/// checkpoint or observer added. It runs on rayon's current pool, whose size does not change the
/// result. The search's time limit and stop flags also apply to the task's refinement. A checkpoint
/// of another task is refused, and a search that finds no feasible candidate is an error.
pub fn evolve(task: &dyn Task, search: Search<'_>) -> Result<Evolved, Error> {
    evolve_with(task, search, |_| {})
}

/// As [`evolve`], and passes the best network to `on_network` before assessing it, so that a slow
/// or failed assessment cannot lose it.
pub fn evolve_with(
    task: &dyn Task,
    search: Search<'_>,
    on_network: impl FnOnce(&Network),
) -> Result<Evolved, Error> {
    let (search, mut refine_error) = (search.fingerprint("task", task.name()), None);
    let (outcome, refined) =
        search.run_and_refine(&mut *task.cost()?, |genes, stop_condition| {
            task.refine_until(genes, stop_condition).unwrap_or_else(|error| {
                refine_error = Some(error);
                Refined { best: genes.to_vec(), stop: None }
            })
        })?;
    task.check_feasibility(&refined.best)?;
    let network = task.network(&refined.best)?;
    on_network(&network);
    refine_error.map_or(Ok(()), Err)?;
    let assessment = task.assess_genes(&refined.best)?;
    Place::Field("the best network's fitness").check_finite(assessment.fitness)?;
    let history = outcome.history.iter().map(|&(count, cost)| (count, task.goal().orient(cost)));
    Ok(Evolved {
        assessment,
        network,
        genes: refined.best,
        evaluations: outcome.evaluations,
        stop: refined.stop.unwrap_or(outcome.stop),
        history: history.collect(),
        checkpoint_error: outcome.checkpoint_error,
    })
}

impl Evolved {
    /// The best fitness over the search, above the task's own plots of the network.
    pub fn figure(&self, task: &dyn Task) -> Result<Figure, Error> {
        let is_error = task.goal() == Goal::Lowest;
        let last = self.history.last().map(|&(_, best)| (self.evaluations, best));
        let thinned = self.history.iter().copied().step_by(1 + self.history.len() / MOST_POINTS);
        let (mut points, mut before) = (Vec::new(), None);
        for (count, best) in thinned.chain(last) {
            if best.abs() < 1e300 && (best > 0.0 || !is_error) {
                let levels = before.replace(best).into_iter().chain([best]);
                points.extend(levels.map(|level| (count as f64, level)));
            }
        }
        let fitness = Panel::new("evaluations", "fitness", [Curve::new("best", points)]);
        let fitness = if is_error { fitness.logarithmic_y() } else { fitness };
        Ok(Figure::new([fitness].into_iter().chain(task.plot_genes(&self.genes)?)))
    }
}
