//! Minimises Rastrigin's function across the ranks of an MPI job. Run it again to resume.
//! An argument sets the number of evaluations.

use std::f64::consts::TAU;
use std::time::Instant;

use devo::{Each, Search};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let universe = devo::mpi::initialize().ok_or("MPI has already been started")?;
    let rastrigin = |x: &[f64]| x.iter().map(|x| x * x + 10.0 * (1.0 - (TAU * x).cos())).sum();
    let evaluations = std::env::args().nth(1).map_or(Ok(200_000), |text| text.parse())?;
    let search = Search::new([(-4.0, 6.0); 20]).evaluations(evaluations).batch(64);
    let (search, began) = (search.checkpoint("rastrigin.checkpoint"), Instant::now());
    if let Some(outcome) = search.run_distributed(&universe.world(), Each(rastrigin))? {
        println!("{:e} after {:.1?}: {}", outcome.cost, began.elapsed(), outcome.stop);
    }
    Ok(())
}
