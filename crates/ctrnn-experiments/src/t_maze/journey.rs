//! One robot's drive through one maze.

use std::ops::ControlFlow;

use ctrnn_core::{Body, LaneBody, Method, Network, Simulation};
use ctrnn_plot::{Curve, Marker, Panel};

use super::Maze;
use super::controller::{SPEED, SWITCH, TURN};
use super::robot::{self, Course, LEAST_GAP, LEG, STATE, STEP, X, Y};
use crate::Error;

/// Why a [`Journey`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The robot passed every junction the right way, and touched no wall.
    Arrived,
    /// It touched a wall.
    TouchedWall,
    /// It entered a dead end.
    WrongTurn,
    /// It went back the way that it came.
    TurnedBack,
    /// It had the time to arrive at half its top speed.
    OutOfTime,
}

/// What [`Maze::drive`] saw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Journey {
    /// Why it ended.
    pub ending: Ending,
    /// How many junctions the robot left behind.
    pub junctions: usize,
    /// The narrowest gap between its rim and a wall, in metres.
    pub least_gap: f64,
    /// Its centre at the start, and after each step.
    pub path: Vec<(f64, f64)>,
    /// The outputs of [`SPEED`], [`TURN`] and [`SWITCH`] in each step.
    pub outputs: Vec<[f64; 3]>,
}

struct Recorder<'a> {
    course: &'a Course,
    /// The robot at the start, and after each step.
    robots: Vec<[f64; STATE]>,
    outputs: Vec<[f64; 3]>,
}

impl Recorder<'_> {
    fn robot(&self) -> [f64; STATE] {
        self.robots[self.outputs.len()]
    }
}

impl Body<10, 3> for Recorder<'_> {
    type Scalar = f64;

    fn motor_neurons() -> [usize; 3] {
        [SPEED, TURN, SWITCH]
    }

    fn sense(&mut self) -> [f64; 10] {
        self.course.sense(&self.robot())
    }

    fn act(&mut self, outputs: [f64; 3], step: f64) -> ControlFlow<()> {
        let mut robot = self.robot();
        let has_ended = self.course.act(&mut robot, [outputs[0], outputs[1]], step);
        self.robots.push(robot);
        self.outputs.push(outputs);
        if has_ended { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Course {
    pub(super) fn simulation(&self) -> Simulation {
        Simulation::new(self.time).method(Method::Euler).step(STEP)
    }
}

impl Maze {
    /// Lets `controller` drive the robot, from rest. It needs 10 inputs and at least 8 neurons.
    pub fn drive(&self, controller: &Network) -> Result<Journey, Error> {
        let course = Course::new(std::slice::from_ref(self));
        let recorder = Recorder { course: &course, robots: course.starts.clone(), outputs: vec![] };
        let recorder = course.simulation().run_with_body(controller, recorder)?.body;
        let (last, frames) = (recorder.robot(), self.frames().collect::<Vec<_>>());
        // The step that arrives leaves the last junction's frame.
        let path = recorder
            .robots
            .iter()
            .filter_map(|robot| Some(frames.get(robot[LEG] as usize)?.place((robot[X], robot[Y]))));
        Ok(Journey {
            ending: robot::ending(&last),
            junctions: last[LEG] as usize,
            least_gap: last[LEAST_GAP],
            path: path.collect(),
            outputs: recorder.outputs,
        })
    }

    /// A plan with the journey's path, coloured by the program that ran, and the outputs over time.
    pub fn panels(&self, journey: &Journey) -> Vec<Panel> {
        let steps: Vec<_> = journey.path.windows(2).zip(&journey.outputs).collect();
        let is_left = |outputs: &[f64; 3]| outputs[2] > 0.5;
        let stretches = steps.chunk_by(|a, b| is_left(a.1) == is_left(b.1)).map(|stretch| {
            let points = stretch.iter().flat_map(|(step, _)| step.iter().copied());
            let programs = [("program: right", 0), ("program: left", 1)];
            let (name, colour) = programs[usize::from(is_left(stretch[0].1))];
            Curve::new(name, points).colour(colour)
        });
        let plan = [
            Curve::new("walls", self.outline()).colour(9),
            Curve::scatter("start", journey.path.first().copied(), Marker::Disc).colour(2),
        ];
        let outputs = ["speed", "turn", "switch"].into_iter().enumerate().map(|(index, name)| {
            let steps = (1..).zip(&journey.outputs);
            let points = steps.map(|(step, outputs)| (f64::from(step) * STEP, outputs[index]));
            Curve::new(name, points).colour([2, 4, 1][index])
        });
        vec![
            Panel::new("x (m)", "y (m)", plan.into_iter().chain(stretches)).to_scale(),
            Panel::new("time (s)", "output", outputs),
        ]
    }
}
