//! The robot once more, in the plainest way: one frame, an angle, and rays cast at every wall.

use std::f64::consts::FRAC_PI_2;

use ctrnn_core::Network;
use ctrnn_experiments::t_maze::{RADIUS, REACH, SONARS, SPEED, STEP, TOP_SPEED, TOP_TURN, TURN};

type Point = (f64, f64);

pub struct PlainRobot {
    pub at: Point,
    heading: f64,
    state: Vec<f64>,
}

fn between(from: Point, to: Point) -> Point {
    (to.0 - from.0, to.1 - from.1)
}

fn cross(a: Point, b: Point) -> f64 {
    a.0 * b.1 - a.1 * b.0
}

impl PlainRobot {
    pub fn new() -> Self {
        Self { at: (0.0, 0.0), heading: FRAC_PI_2, state: vec![0.0; 8] }
    }

    pub fn step(&mut self, controller: &Network, outline: &[Point]) {
        let readings = SONARS.map(|degrees| {
            let (sin, cos) = (self.heading + degrees.to_radians()).sin_cos();
            let hits = outline.windows(2).filter_map(|wall| {
                let (along, to_wall) = (between(wall[0], wall[1]), between(self.at, wall[0]));
                let [range, share] = [along, (cos, sin)]
                    .map(|direction| cross(to_wall, direction) / cross((cos, sin), along));
                (range > 0.0 && (0.0..=1.0).contains(&share)).then_some(range)
            });
            (REACH - hits.fold(REACH, f64::min)) / (REACH - RADIUS)
        });
        let slopes = controller.derivative(&self.state, &readings).unwrap();
        self.state.iter_mut().zip(slopes).for_each(|(y, slope)| *y += STEP * slope);
        let output = controller.output(&self.state).unwrap();
        self.heading += STEP * TOP_TURN * (2.0 * output[TURN] - 1.0);
        self.at.0 += STEP * TOP_SPEED * output[SPEED] * self.heading.cos();
        self.at.1 += STEP * TOP_SPEED * output[SPEED] * self.heading.sin();
    }

    /// Between its rim and the nearest wall.
    pub fn gap(&self, outline: &[Point]) -> f64 {
        let distances = outline.windows(2).map(|wall| {
            let (along, to_robot) = (between(wall[0], wall[1]), between(wall[0], self.at));
            let share =
                (along.0 * to_robot.0 + along.1 * to_robot.1) / along.0.hypot(along.1).powi(2);
            let share = share.clamp(0.0, 1.0);
            (to_robot.0 - share * along.0).hypot(to_robot.1 - share * along.1)
        });
        distances.fold(f64::INFINITY, f64::min) - RADIUS
    }
}
