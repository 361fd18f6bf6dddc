//! A robot with ten sonars that turns right and left in turn, from section 3.2 of the thesis.
//!
//! ```
//! use ctrnn_experiments::t_maze::{self, Ending, Maze};
//!
//! let journey = Maze::random(6, 1)?.drive(&t_maze::evolved_controller())?;
//! assert_eq!((journey.ending, journey.junctions), (Ending::Arrived, 6));
//! # Ok::<(), ctrnn_experiments::Error>(())
//! ```

mod controller;
mod journey;
mod junction;
mod maze;
mod robot;
mod training;

pub use controller::{SPEED, SWITCH, TURN, hold_program};
pub use journey::{Ending, Journey};
pub use maze::{Corridor, Maze, Side};
pub use robot::{RADIUS, REACH, SONARS, STEP, TOP_SPEED, TOP_TURN};
pub use training::TMaze;

/// A controller that [`TMaze`] evolved. Its file is `examples/t-maze.json`.
pub fn evolved_controller() -> ctrnn_core::Network {
    let file =
        ctrnn_core::files::NetworkFile::from_json(include_str!("../../examples/t-maze.json"));
    file.expect("a test reads the same file").network
}
