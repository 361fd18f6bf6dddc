//! Genomes and their fitness.

mod checkpoints;
mod fitness;
mod fitting;
mod genomes;
