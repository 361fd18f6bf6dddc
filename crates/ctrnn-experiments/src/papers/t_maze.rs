//! Section 3.2 of the thesis.

use ctrnn_core::{Network, Weights};
use ctrnn_plot::Figure;

use super::sampling::each;
use super::{Report, Result, Size};
use crate::t_maze::{Corridor, Ending, Maze, SWITCH, Side, evolved_controller, hold_program};
use crate::{TMaze, Task, evolve};

const MAZES: usize = 20;
const JUNCTIONS: usize = 6;

pub fn fill(report: &mut Report, size: Size) -> Result {
    report.note(format!("{MAZES} mazes of {JUNCTIONS} junctions, none of them trained on."));
    let mazes = each(&Vec::from_iter(0..MAZES as u64), |&seed| Ok(Maze::random(JUNCTIONS, seed)?))?;
    let solved = |controller| -> Result<usize> {
        let endings = each(&mazes, |maze| Ok(maze.drive(controller)?.ending))?;
        Ok(endings.into_iter().filter(|&ending| ending == Ending::Arrived).count())
    };
    let shipped = evolved_controller();
    report.row("neurons, with the switch", shipped.neurons()).as_published(8);
    first_layer(report, &shipped);
    let solved_count = solved(&shipped)?;
    report
        .row("mazes that the shipped controller solves", solved_count)
        .disputed("all", solved_count == MAZES)
        .is(MAZES);
    for (side, name) in [(Side::Right, "right"), (Side::Left, "left")] {
        let hook = Maze::new([Corridor { length: 4.0, width: 0.7 }; 3], [side; 2])?;
        let passed = hook.drive(&hold_program(&shipped, side)?)?.junctions;
        report.row(format!("turns to the {name}, of 2, with that program held"), passed).is(2);
    }
    if size == Size::Full {
        let task = TMaze::default();
        let evolved = evolve(&task, task.search())?.network;
        let label = "mazes that a newly evolved controller solves";
        let solved_count = solved(&evolved)?;
        report.row(label, solved_count).disputed("all", solved_count == MAZES).is(MAZES);
    } else {
        report.note("The full size also evolves a new controller.");
    }
    let figure = Figure::new(mazes[0].panels(&mazes[0].drive(&shipped)?));
    report.plot("thesis-3.2-3.3", "The robot's path, and its outputs", figure);
    Ok(())
}

/// Table 3.1. Our mirror symmetry makes a few of the weights 0.
fn first_layer(report: &mut Report, controller: &Network) {
    let within = |weights: &Weights, columns: usize| {
        weights.entries().filter(|&(i, j, w)| i < SWITCH && j < columns && w != 0.0).count()
    };
    let (weights, inputs) = (controller.weights(), controller.inputs());
    report.row("Table 3.1: weights in the first layer", within(weights, SWITCH)).published(49);
    report.row("  input weights", within(controller.input_weights(), inputs)).published(50);
    report.row("  data inputs", inputs).as_published(10);
    let programmed = (0..SWITCH).filter(|&neuron| weights.get(neuron, SWITCH) != 0.0);
    report.row("  neurons that take the program", programmed.count()).as_published(2);
}
