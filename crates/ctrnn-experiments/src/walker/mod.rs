//! Beer's single-legged walker.

mod body;

use std::ops::ControlFlow;

pub use body::Leg;
use ctrnn_core::{Body, LaneBody, Method, Network, Scalar, Simulation};
use ctrnn_plot::{Curve, Panel};
use devo::network::{Fitness, Genome, Trials};
use devo::{Cost, Search};

use crate::{Assessment, Error, Goal, Task};

const NEURONS: usize = 5;
const DURATION: f64 = 220.0;
const STEP: f64 = 0.1;

/// The task of evolving five neurons, with no inputs, that make a [`Leg`] walk.
///
/// The fitness is the mean speed over 2200 Euler steps of 0.1. The ideal gait keeps up 0.627. The
/// search is in `f32`, where a foot may lift a step sooner or later than in the assessment.
///
/// ```
/// use ctrnn_experiments::{Task, Walker, evolve};
///
/// let walker = Walker::default();
/// assert!(evolve(&walker, walker.search().evaluations(5_000))?.assessment.fitness > 0.1);
/// # Ok::<(), ctrnn_experiments::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Walker {
    genome: Genome,
}

impl Default for Walker {
    fn default() -> Self {
        Self { genome: Genome::fully_connected(NEURONS, 0).build().expect("its ranges are valid") }
    }
}

fn simulation() -> Simulation {
    Simulation::new(DURATION).method(Method::Euler).step(STEP)
}

/// The negated fitness.
fn trials<T: Scalar>(genome: &Genome) -> Result<Fitness<'static>, Error> {
    let trials = Trials::new(genome, &simulation()).precision::<T>();
    let start = Leg::start().map(T::from_f64);
    Ok(trials.score_lane_body(Leg, move |_| start, |_, end, _| -end[0].as_f64() / DURATION)?)
}

/// The motors and the state after a step.
type Moment = ([f64; 3], [f64; 6]);

/// A leg that keeps each moment.
struct Traced(Vec<Moment>);

impl Body<0, 3> for Traced {
    type Scalar = f64;

    fn sense(&mut self) -> [f64; 0] {
        []
    }

    fn act(&mut self, motors: [f64; 3], step: f64) -> ControlFlow<()> {
        let mut state = self.0.last().map_or_else(Leg::start, |&(_, state)| state);
        Leg.act(&mut state, motors, step);
        self.0.push((motors, state));
        ControlFlow::Continue(())
    }
}

fn trace(network: &Network) -> Result<Vec<Moment>, Error> {
    Ok(simulation().run_with_body(network, Traced(Vec::new()))?.body.0)
}

impl Task for Walker {
    fn name(&self) -> String {
        "walker".to_owned()
    }

    fn goal(&self) -> Goal {
        Goal::Highest
    }

    fn search(&self) -> Search<'static> {
        Search::new(self.genome.bounds()).evaluations(500_000)
    }

    fn cost(&self) -> Result<Box<dyn Cost + '_>, Error> {
        Ok(Box::new(trials::<f32>(&self.genome)?))
    }

    fn network(&self, genes: &[f64]) -> Result<Network, Error> {
        Ok(self.genome.network(genes)?)
    }

    fn assess(&self, network: &Network) -> Result<Assessment, Error> {
        let gait = trace(network)?;
        let is_down = || gait.iter().map(|(motors, _)| Leg::is_down(motors[0]));
        let strides = is_down().zip(is_down().skip(1)).filter(|&(before, after)| before && !after);
        let stance = is_down().filter(|&is_down| is_down).count() as f64 / gait.len() as f64;
        Ok(Assessment {
            fitness: -trials::<f64>(&Genome::builder(network.clone()).build()?)?.of(&[])?,
            measures: vec![("strides", strides.count() as f64), ("share_in_stance", stance)],
        })
    }

    fn panels(&self, network: &Network) -> Result<Vec<Panel>, Error> {
        let gait = trace(network)?;
        let curve = |name: &str, value: fn(&[f64; 3], &[f64; 6]) -> f64| {
            let points = gait.iter().enumerate();
            Curve::new(
                name,
                points.map(|(index, (motors, state))| {
                    ((index + 1) as f64 * STEP, value(motors, state))
                }),
            )
        };
        let motors = [
            curve("foot down", |motors, _| motors[0]),
            curve("pull back", |motors, _| motors[1]),
            curve("pull forth", |motors, _| motors[2]),
        ];
        let positions = [curve("body", |_, state| state[0]), curve("foot", |_, state| state[4])];
        let motion = [curve("speed", |_, state| state[1]), curve("leg angle", |_, state| state[2])];
        Ok(vec![
            Panel::new("time", "position", positions),
            Panel::new("time", "speed and angle", motion),
            Panel::new("time", "output", motors),
        ])
    }
}
