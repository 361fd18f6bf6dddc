//! The tasks, checked by means other than their own fitness.

mod cusp;
mod fitting;
mod multiplier;
mod plain_robot;
mod programs;
mod t_maze;
mod walker;
