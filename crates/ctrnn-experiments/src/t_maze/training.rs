//! Evolving the controller.

use ctrnn_core::Parameter::{Drive, State, Weight};
use ctrnn_core::ndarray::Array2;
use ctrnn_core::{Network, Scalar};
use ctrnn_plot::Panel;
use devo::network::{Fitness, Genome, Trials};
use devo::{Cost, Lshade, Search};

use super::controller::genome;
use super::robot::{Course, progress, style};
use super::{Ending, Maze, SWITCH, Side, TURN};
use crate::{Assessment, Error, Goal, Task};

const MAZES: usize = 32;
/// In the first half the switch is held and every turn is to the right. Without them the first layer
/// could keep a memory of its own, and ignore the program.
const HELD: usize = MAZES / 2;
/// There the program comes at half its strength, so that at full strength it decides with a margin.
const FAINT_RIGHT: f64 = 0.25;
const JUNCTIONS: usize = 3;
/// Far from the seeds that people try.
const FIRST_TRAINING_SEED: u64 = 1 << 63;
const UNSEEN_MAZES: u64 = 20;
const UNSEEN_JUNCTIONS: usize = 6;

/// The task of evolving the first layer, with the switch wired by hand.
///
/// The fitness, from 0 to 1, is the mean over 32 mazes of p·(1 + F)/2. p is the share of the route
/// that was driven before a wall or a wrong turn. F is the thesis's product, which rewards distance
/// from the walls, speed and little turning.
#[derive(Clone, Debug)]
pub struct TMaze {
    genome: Genome,
    course: Course,
}

impl Default for TMaze {
    fn default() -> Self {
        let mazes: Vec<_> = (0..MAZES).map(training_maze).collect();
        Self { genome: genome().expect("its ranges and ties agree"), course: Course::new(&mazes) }
    }
}

/// Irregular sizes bring the robot to each corner at another point of its step.
fn training_maze(index: usize) -> Maze {
    let mut maze =
        Maze::random(JUNCTIONS, FIRST_TRAINING_SEED + index as u64).expect("it is small");
    // From 0.42 to 1.06 m, since a controller is at its worst near the edge of what it has met.
    for corridor in &mut maze.corridors {
        corridor.width = 0.42 + 1.6 * (corridor.width - 0.5);
    }
    if index < HELD {
        maze.turns.fill(Side::Right);
    }
    maze
}

impl TMaze {
    /// The negated fitness of candidates that have the switch of `example`.
    fn trials<T: Scalar>(&self, genome: &Genome, example: &Network) -> Result<Fitness<'_>, Error> {
        let wiring = [Weight(SWITCH, SWITCH), Weight(SWITCH, TURN), Drive(SWITCH), State(SWITCH)];
        let free = wiring.map(|parameter| example.parameter(parameter).unwrap_or(0.0));
        let rest = (FAINT_RIGHT / (1.0 - FAINT_RIGHT)).ln() - example.bias()[SWITCH];
        let held = [0.0, 0.0, rest, rest];
        let values = (0..MAZES).map(|maze| if maze < HELD { held } else { free });
        let trials = Trials::new(genome, &self.course.simulation())
            .conditions(wiring, Array2::from(values.collect::<Vec<_>>()))
            .precision::<T>();
        let starts = &self.course.starts;
        let start = |maze: usize| starts[maze].map(T::from_f64);
        Ok(trials.score_lane_body(self.course.clone(), start, |maze, robot, _| {
            let robot = robot.map(T::as_f64);
            -progress(&starts[maze], &robot) / JUNCTIONS as f64 * (1.0 + style(&robot)) / 2.0
        })?)
    }
}

impl Task for TMaze {
    fn name(&self) -> String {
        "t-maze".to_owned()
    }

    fn goal(&self) -> Goal {
        Goal::Highest
    }

    fn search(&self) -> Search<'static> {
        let method = Lshade { population: Some(100), ..Lshade::default() };
        Search::new(self.genome.bounds()).method(method).evaluations(30_000)
    }

    fn cost(&self) -> Result<Box<dyn Cost + '_>, Error> {
        let any = self.network(&vec![0.5; self.genome.bounds().len()])?;
        Ok(Box::new(self.trials::<f32>(&self.genome, &any)?))
    }

    fn network(&self, genes: &[f64]) -> Result<Network, Error> {
        Ok(self.genome.network(genes)?)
    }

    fn assess(&self, network: &Network) -> Result<Assessment, Error> {
        let mut solved = 0.0;
        for seed in 0..UNSEEN_MAZES {
            let journey = Maze::random(UNSEEN_JUNCTIONS, seed)?.drive(network)?;
            solved += f64::from(journey.ending == Ending::Arrived);
        }
        let alone = Genome::builder(network.clone()).build()?;
        Ok(Assessment {
            fitness: -self.trials::<f64>(&alone, network)?.of(&[])?,
            measures: vec![("unseen_mazes", UNSEEN_MAZES as f64), ("unseen_mazes_solved", solved)],
        })
    }

    fn panels(&self, network: &Network) -> Result<Vec<Panel>, Error> {
        let maze = Maze::random(UNSEEN_JUNCTIONS, 0)?;
        Ok(maze.panels(&maze.drive(network)?))
    }
}
