//! The robot, a vector of them at a time. Each lives in the frame of its nearest junction, so a
//! step costs the same in any maze.

#![allow(clippy::needless_range_loop, reason = "closures would not be compiled for the vectors")]

use ctrnn_core::{LaneBody, Real};

use super::controller::{SPEED, TURN};
use super::junction::Junction;
use super::{Ending, Maze};

/// The seconds between readings, and the controller's Euler step.
pub const STEP: f64 = 0.1;
/// The robot's radius, in metres.
pub const RADIUS: f64 = 0.1;
/// How far the sonars see from its centre, in metres.
pub const REACH: f64 = 0.8;
/// The sonars' directions, in degrees to the left of straight ahead.
pub const SONARS: [f64; 10] = [130.0, 90.0, 50.0, 30.0, 10.0, -10.0, -30.0, -50.0, -90.0, -130.0];
/// Its top speed, in metres a second.
pub const TOP_SPEED: f64 = 0.5;
/// Its top rate of turning, in radians a second.
pub const TOP_TURN: f64 = 2.0;
/// How far it may go the wrong way.
pub(super) const STRAY: f64 = 0.2;
/// A wider gap to the walls earns no more. The narrowest corridors leave just this.
const SAFE_GAP: f64 = 0.15;

// The places in a robot's state. `LEG` indexes the legs, and the next five describe that leg.
pub(super) const X: usize = 0;
pub(super) const Y: usize = 1;
const DX: usize = 2;
const DY: usize = 3;
pub(super) const LEG: usize = 4;
const STEM: usize = 5;
const APPROACH: usize = 6;
const BAR: usize = 7;
const ONWARD: usize = 8;
const SIGN: usize = 9;
pub(super) const LEAST_GAP: usize = 10;
const TOTAL_SPEED: usize = 11;
const TOTAL_TURN: usize = 12;
const STEPS: usize = 13;
pub(super) const STATE: usize = 14;

/// The mazes that robots drive in, cut into legs: from halfway along a corridor, through a
/// junction, to halfway along the next.
#[derive(Clone, Debug)]
pub(super) struct Course {
    /// `BAR`, `ONWARD` and `SIGN`. Each maze ends with a leg whose sign is 0.
    legs: Vec<[f64; 3]>,
    /// A robot at the start of each maze.
    pub starts: Vec<[f64; STATE]>,
    /// Enough to drive each maze at half speed.
    pub time: f64,
    /// The sine and cosine of each sonar on the left.
    sonars: [(f64, f64); 5],
}

impl Course {
    pub fn new(mazes: &[Maze]) -> Self {
        let (mut legs, mut starts) = (Vec::new(), Vec::new());
        for maze in mazes {
            let (first, mut start) = (maze.corridors[0], [0.0; STATE]);
            let leg = legs.len();
            let onward = maze.corridors[1..].iter().zip(maze.turns());
            legs.extend(onward.map(|(to, turn)| [to.width / 2.0, to.length / 2.0, turn.sign()]));
            legs.push([1.0, 1.0, 0.0]);
            start[BAR..=SIGN].copy_from_slice(&legs[leg]);
            (start[STEM], start[APPROACH]) = (first.width / 2.0, first.length / 2.0);
            (start[X], start[Y]) = (maze.start.0, -start[BAR] - start[APPROACH]);
            (start[DX], start[DY]) = (-maze.start.1).sin_cos();
            (start[LEG], start[LEAST_GAP]) = (leg as f64, REACH);
            starts.push(start);
        }
        let longest = mazes.iter().map(Maze::route_length).fold(0.0, f64::max);
        let time = (2.0 * longest / TOP_SPEED / STEP).ceil() * STEP;
        let sonars = std::array::from_fn(|sonar| SONARS[sonar].to_radians().sin_cos());
        Self { legs, starts, time, sonars }
    }

    /// Moves the robots in `crossed` into the frame of their next junction.
    #[inline(always)]
    fn hand_over<V: Real>(&self, robot: &mut [V; STATE], crossed: V::Mask) {
        let (old, sign) = (*robot, robot[SIGN]);
        let mut new = old;
        new[LEG] = old[LEG] + sign.constant(1.0);
        for part in 0..3 {
            new[BAR + part] =
                new[LEG].map_lanes(|leg| self.legs.get(leg as usize).map_or(0.0, |leg| leg[part]));
        }
        (new[STEM], new[APPROACH]) = (old[BAR], old[ONWARD]);
        let apart = old[STEM] + old[ONWARD] + old[ONWARD] + new[BAR];
        (new[X], new[Y]) = (-sign * old[Y], sign * old[X] - apart);
        (new[DX], new[DY]) = (-sign * old[DY], sign * old[DX]);
        for place in 0..=SIGN {
            robot[place] = V::select(crossed, new[place], old[place]);
        }
    }
}

impl LaneBody<STATE, 10, 2> for Course {
    fn motor_neurons() -> [usize; 2] {
        [SPEED, TURN]
    }

    /// Each sonar gives 1 for a wall at the robot's rim, falling to 0 at its reach.
    #[inline(always)]
    fn sense<V: Real>(&self, robot: &[V; STATE]) -> [V; 10] {
        let (at, dx, dy) = ((robot[X], robot[Y]), robot[DX], robot[DY]);
        let walls = Junction { stem: robot[STEM], bar: robot[BAR] };
        let mut readings = [dx; 10];
        for sonar in 0..5 {
            let (sin, cos) = (dx.constant(self.sonars[sonar].0), dx.constant(self.sonars[sonar].1));
            readings[sonar] = walls.range(at, (dx * cos - dy * sin, dy * cos + dx * sin));
            readings[9 - sonar] = walls.range(at, (dx * cos + dy * sin, dy * cos - dx * sin));
        }
        for sonar in 0..10 {
            let nearer = dx.constant(REACH) - readings[sonar];
            readings[sonar] = (nearer * dx.constant(1.0 / (REACH - RADIUS)))
                .within(dx.constant(0.0), dx.constant(1.0));
        }
        readings
    }

    #[inline(always)]
    fn act<V: Real>(&self, robot: &mut [V; STATE], [speed, turn]: [V; 2], step: V) -> V::Mask {
        let (one, turn) = (step.constant(1.0), turn + turn - step.constant(1.0));
        // The tangent of half the angle, by its series, gives a rotation that keeps lengths.
        let half = turn * step * step.constant(TOP_TURN / 2.0);
        let series =
            (half * half).multiply_add(step.constant(2.0 / 15.0), step.constant(1.0 / 3.0));
        let tangent = (half * half * series).multiply_add(half, half);
        let scale = step.constant(2.0) / tangent.multiply_add(tangent, one);
        let (sin, cos, dx, dy) = (scale * tangent, scale - one, robot[DX], robot[DY]);
        (robot[DX], robot[DY]) = (dx * cos - dy * sin, dy * cos + dx * sin);
        let distance = speed * step * step.constant(TOP_SPEED);
        robot[X] = distance.multiply_add(robot[DX], robot[X]);
        robot[Y] = distance.multiply_add(robot[DY], robot[Y]);

        let walls = Junction { stem: robot[STEM], bar: robot[BAR] };
        let gap = walls.clearance((robot[X], robot[Y])) - step.constant(RADIUS);
        robot[LEAST_GAP] = V::select(gap.below(robot[LEAST_GAP]), gap, robot[LEAST_GAP]);
        robot[TOTAL_SPEED] = robot[TOTAL_SPEED] + speed;
        robot[TOTAL_TURN] = robot[TOTAL_TURN] + turn.magnitude();
        robot[STEPS] = robot[STEPS] + one;

        let crossed = (robot[STEM] + robot[ONWARD]).below(robot[SIGN] * robot[X]);
        if V::any(crossed) {
            self.hand_over(robot, crossed);
        }
        let [touched, wrong, back, arrived] = endings(robot);
        touched | wrong | back | arrived
    }
}

#[inline(always)]
fn endings<V: Real>(robot: &[V; STATE]) -> [V::Mask; 4] {
    let stray = robot[X].constant(STRAY);
    [
        robot[LEAST_GAP].below(stray.constant(0.0)),
        (robot[SIGN] * robot[X]).below(-robot[STEM] - stray),
        robot[Y].below(-robot[BAR] - robot[APPROACH] - stray),
        robot[SIGN].magnitude().below(stray.constant(0.5)),
    ]
}

pub(super) fn ending(robot: &[f64; STATE]) -> Ending {
    let kinds = [Ending::TouchedWall, Ending::WrongTurn, Ending::TurnedBack, Ending::Arrived];
    let found = kinds.into_iter().zip(endings(robot)).find(|&(_, holds)| holds);
    found.map_or(Ending::OutOfTime, |(kind, _)| kind)
}

/// The legs driven since `start`, with the part of the last. A wrong turn counts against it.
pub(super) fn progress(start: &[f64; STATE], robot: &[f64; STATE]) -> f64 {
    let up = robot[APPROACH] + robot[BAR];
    let aside = if robot[Y] > -robot[BAR] { robot[SIGN] * robot[X] } else { 0.0 };
    let part = (up + robot[Y].min(0.0) + aside) / (up + robot[STEM] + robot[ONWARD]);
    robot[LEG] - start[LEG] + if robot[SIGN] == 0.0 { 0.0 } else { part.max(0.0) }
}

/// The thesis's fitness, from 0 to 1: far from the walls, fast, and turning little.
pub(super) fn style(robot: &[f64; STATE]) -> f64 {
    let (speed, turn) = (robot[TOTAL_SPEED] / robot[STEPS], robot[TOTAL_TURN] / robot[STEPS]);
    (robot[LEAST_GAP] / SAFE_GAP).clamp(0.0, 1.0) * speed * (1.0 - turn.sqrt())
}
