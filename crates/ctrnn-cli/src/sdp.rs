//! `ctrnn sdp`

use std::path::PathBuf;
use std::time::Duration;

use bisim::sdp::{Residuals, Settings, Status, sdpa};
use ctrnn_core::counted;
use serde_json::json;

use crate::arguments::seconds;
use crate::console::{Console, spinner};
use crate::failure::{Failure, Result};

/// Solve a semidefinite programme in the SDPA sparse format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ctrnn sdp problem.dat-s --json")]
pub struct Sdp {
    /// The problem (.dat-s)
    problem: PathBuf,
    /// The largest residual of an optimal solution [default: 1e-8]
    #[arg(long, visible_alias = "tolerance", value_name = "E", allow_hyphen_values = true)]
    tol: Option<f64>,
    /// The most iterations [default: 150]
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    iterations: Option<usize>,
    /// Start no iteration after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_hyphen_values = true)]
    budget: Option<Duration>,
}

impl Sdp {
    pub fn run(self, console: &mut Console) -> Result {
        let mut settings = Settings::default();
        settings.tolerance = self.tol.unwrap_or(settings.tolerance);
        settings.iteration_limit = self.iterations.unwrap_or(settings.iteration_limit);
        settings.time_limit = self.budget;
        let spinner = spinner("solving");
        let answer = sdpa::solve_file(&self.problem, &settings).map_err(|error| match error {
            sdpa::Error::File(error) => error.into(),
            other => Failure::at(self.problem.display(), other),
        })?;
        drop(spinner);

        let (status, solution) = (answer.status, &answer.solution);
        // The file's primal problem is the solver's dual.
        let Residuals { primal: dual, dual: primal, gap, .. } = solution.residuals;
        let result = json!({
            "status": status.to_string(),
            "objective": answer.objective,
            "iterations": solution.iterations,
            "residuals": { "primal": primal, "dual": dual, "gap": gap },
        });
        console.print(&result, |out| {
            let iterations = counted(solution.iterations, "iteration", "iterations");
            writeln!(out, "status       {status}, after {iterations}")?;
            answer.objective.map_or(Ok(()), |objective| {
                writeln!(out, "objective    {objective:.9e}")?;
                writeln!(out, "residuals    primal {primal:.1e}, dual {dual:.1e}, gap {gap:.1e}")
            })
        })?;
        if status == Status::Failed {
            Err(Failure::No(format!(
                "{}: the solver failed: {}",
                self.problem.display(),
                solution.stop
            )))
        } else {
            Ok(())
        }
    }
}
