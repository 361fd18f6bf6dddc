//! The plan of a maze.

use ctrnn_core::Place;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::robot::{RADIUS, REACH, STRAY};
use crate::Error;

/// From within such a corridor the sonars reach only the nearer junction.
const SHORTEST: f64 = 2.0 * (REACH + STRAY);
const LONGEST: f64 = 1000.0;

/// A way to turn, and the program that turns that way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Anticlockwise.
    Left,
    /// Clockwise.
    Right,
}

impl Side {
    /// Right, left, right and so on.
    pub fn alternating() -> impl Iterator<Item = Self> {
        [Self::Right, Self::Left].into_iter().cycle()
    }

    pub(super) fn sign(self) -> f64 {
        if self == Self::Right { 1.0 } else { -1.0 }
    }
}

/// A straight part of a [`Maze`], in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corridor {
    /// From one junction's mouth to the next one's: from 2 to 1000.
    pub length: f64,
    /// More than the robot's 0.2, and at most 2.
    pub width: f64,
}

/// Corridors that each end in a T. One arm is the next corridor. The other is a dead end, too deep
/// for the sonars to tell the two apart. The robot starts halfway along the first corridor, at the
/// origin and facing up the y axis, and has arrived halfway along the last.
///
/// ```
/// use ctrnn_experiments::t_maze::{Corridor, Maze, Side};
///
/// let maze = Maze::new([Corridor { length: 3.0, width: 0.6 }; 3], Side::alternating())?;
/// assert_eq!(maze.turns(), [Side::Right, Side::Left]);
/// # Ok::<(), ctrnn_experiments::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Maze {
    pub(super) corridors: Vec<Corridor>,
    pub(super) turns: Vec<Side>,
    /// How far right of the middle the robot starts, and its angle to the left.
    pub(super) start: (f64, f64),
}

impl Maze {
    /// `turns` gives the way from each corridor into the next, and may go on beyond the last.
    /// Corridors that cross do so on different floors.
    pub fn new(
        corridors: impl IntoIterator<Item = Corridor>,
        turns: impl IntoIterator<Item = Side>,
    ) -> Result<Self, Error> {
        let corridors: Vec<_> = corridors.into_iter().collect();
        Place::Field("corridors").check_length(corridors.len(), corridors.len().max(2))?;
        for (index, &Corridor { length, width }) in corridors.iter().enumerate() {
            let (is_long, is_wide) =
                ((SHORTEST..=LONGEST).contains(&length), 2.0 * RADIUS < width && width <= 2.0);
            Place::Element("length", index).require(length, is_long, "from 2 to 1000")?;
            Place::Element("width", index).require(width, is_wide, "above 0.2 and at most 2")?;
        }
        let turns: Vec<_> = turns.into_iter().take(corridors.len() - 1).collect();
        Place::Field("turns").check_length(turns.len(), corridors.len() - 1)?;
        Ok(Self { corridors, turns, start: (0.0, 0.0) })
    }

    /// An alternating maze. Each corridor is 2 to 5 m long and 0.5 to 0.9 m wide, and the robot
    /// starts up to 0.1 m and 0.2 rad off its line.
    pub fn random(junctions: usize, seed: u64) -> Result<Self, Error> {
        let is_usable = (1..=10_000).contains(&junctions);
        Place::Field("junctions").require(junctions as f64, is_usable, "from 1 to 10000")?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let start = (random.random_range(-0.1..=0.1), random.random_range(-0.2..=0.2));
        let corridors = (0..=junctions).map(|_| Corridor {
            length: random.random_range(SHORTEST..=5.0),
            width: random.random_range(0.5..=0.9),
        });
        Ok(Self { start, ..Self::new(corridors, Side::alternating())? })
    }

    /// The way on at each junction.
    pub fn turns(&self) -> &[Side] {
        &self.turns
    }

    /// The walls, as one closed line.
    pub fn outline(&self) -> Vec<(f64, f64)> {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (index, frame) in self.frames().enumerate() {
            let (from, into) = (self.corridors[index], self.corridors[index + 1]);
            let (stem, bar, sign) = (from.width / 2.0, into.width / 2.0, self.turns[index].sign());
            let at = |(x, y): (f64, f64)| frame.place((sign * x, y));
            let (inner, outer) =
                if sign > 0.0 { (&mut right, &mut left) } else { (&mut left, &mut right) };
            if index == 0 {
                inner.push(at((stem, -bar - from.length)));
                outer.push(at((-stem, -bar - from.length)));
            }
            let dead_end = -stem - SHORTEST / 2.0;
            inner.push(at((stem, -bar)));
            outer.extend([(-stem, -bar), (dead_end, -bar), (dead_end, bar)].map(at));
            if index + 1 == self.turns.len() {
                inner.push(at((stem + into.length, -bar)));
                outer.push(at((stem + into.length, bar)));
            }
        }
        let first = left[0];
        left.into_iter().chain(right.into_iter().rev()).chain([first]).collect()
    }

    /// The distance along the middle of the corridors.
    pub(super) fn route_length(&self) -> f64 {
        let half = |corridor: &Corridor| (corridor.length + corridor.width) / 2.0;
        self.corridors.windows(2).map(|pair| half(&pair[0]) + half(&pair[1])).sum()
    }

    /// Where each junction lies.
    pub(super) fn frames(&self) -> impl Iterator<Item = Frame> {
        let behind = (0.0, -self.corridors[0].length / 2.0);
        let mut frame = Frame { origin: behind, up: (0.0, 1.0) };
        self.corridors.windows(2).zip(&self.turns).map(move |(pair, turn)| {
            let origin = frame.place((0.0, pair[0].length + pair[1].width / 2.0));
            let (here, sign) = (Frame { origin, ..frame }, turn.sign());
            frame.origin = here.place((sign * pair[0].width / 2.0, 0.0));
            frame.up = (sign * here.up.1, -sign * here.up.0);
            here
        })
    }
}

/// A junction's own axes, within the maze's.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    origin: (f64, f64),
    up: (f64, f64),
}

impl Frame {
    pub fn place(self, (x, y): (f64, f64)) -> (f64, f64) {
        let Self { origin, up } = self;
        (origin.0 + x * up.1 + y * up.0, origin.1 - x * up.0 + y * up.1)
    }
}
