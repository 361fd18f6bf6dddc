//! Drives the evolved controller through a maze that it has never seen, and draws its path.
//!
//! `cargo run --release --example t_maze -- [SEED] [CONTROLLER.json]`

use ctrnn_core::Network;
use ctrnn_experiments::t_maze::{Maze, STEP, evolved_controller};
use ctrnn_plot::Figure;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let seed = arguments.next().map_or(Ok(0), |seed| seed.parse())?;
    let controller = arguments.next().map_or_else(|| Ok(evolved_controller()), Network::load)?;

    let maze = Maze::random(6, seed)?;
    let journey = maze.drive(&controller)?;
    let seconds = journey.outputs.len() as f64 * STEP;
    println!("{:?} after {} junctions and {seconds:.1} s", journey.ending, journey.junctions);
    println!("never nearer a wall than {:.3} m", journey.least_gap);

    let path = std::env::temp_dir().join("t-maze.svg");
    Figure::new(maze.panels(&journey)).save(&path)?;
    println!("wrote {}", path.display());
    Ok(())
}
