//! `ctrnn reproduce`

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ctrnn_experiments::papers::{Experiment, Report, Size};
use serde_json::json;

use crate::console::{Console, progress};
use crate::failure::{Failure, Result};
use crate::outputs::Files;

/// Recompute the results of the thesis and the paper, and check them against reference values
#[derive(clap::Args)]
#[command(after_help = "Examples:
  ctrnn reproduce --plots figures
  ctrnn reproduce time-scale --full")]
pub struct Reproduce {
    /// The experiments [default: all]
    #[arg(value_name = "NAME", ignore_case = true, value_parser = experiment())]
    experiments: Vec<Experiment>,
    /// Draw as many random networks as were published, which is slow
    #[arg(long)]
    full: bool,
    /// Draw the figures into this folder, which is made if need be
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

fn experiment() -> impl TypedValueParser<Value = Experiment> {
    let names = Experiment::ALL.iter().map(|one| PossibleValue::new(one.name).help(one.title));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Experiment>())
}

impl Reproduce {
    pub fn run(self, console: &mut Console) -> Result {
        if let Some(folder) = &self.plots {
            std::fs::create_dir_all(folder)
                .map_err(|error| Failure::at(folder.display(), error))?;
            Files::default().writes_any(&folder.join("figure.svg"))?;
        }
        let chosen = if self.experiments.is_empty() { Experiment::ALL } else { &self.experiments };
        let bar = progress(chosen.len() as u64);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        let mut reports = Vec::new();
        for experiment in bar.wrap_iter(chosen.iter()) {
            bar.set_message(experiment.name);
            let report = self.report(experiment)?;
            if !console.json {
                let printed = bar.suspend(|| {
                    console.print(&report, |out| writeln!(out, "{report}"))?;
                    console.flush()
                });
                // The exit code speaks for every experiment, whether or not anybody reads on.
                if !matches!(printed, Err(Failure::ClosedPipe)) {
                    printed?;
                }
            }
            reports.push(report);
        }
        drop(bar);

        let checks = reports.iter().flat_map(|one| &one.rows).filter(|row| row.check.is_some());
        let (checks, wrong) =
            (checks.count(), reports.iter().flat_map(Report::disagreements).count());
        let failure_count = reports.iter().flat_map(Report::failures).count();
        let contradiction_count = reports.iter().flat_map(Report::contradictions).count();
        let result = json!({
            "checks": checks,
            "disagreements": wrong,
            "failures": failure_count,
            "contradictions": contradiction_count,
            "experiments": reports,
        });
        let printed = console.print(&result, |out| {
            writeln!(out, "{} of {checks} figures agree with their references", checks - wrong)?;
            writeln!(out, "disagreements: {wrong}, of which known: {}", wrong - failure_count)?;
            writeln!(out, "published figures that ours contradict: {contradiction_count}")
        });
        verdict(&reports).and(printed)
    }

    fn report(&self, experiment: &Experiment) -> Result<Report> {
        let report = experiment.run(if self.full { Size::Full } else { Size::Quick });
        let report =
            report.map_err(|error| Failure::No(format!("{}: {error}", experiment.name)))?;
        if let Some(folder) = &self.plots {
            for (name, figure) in &report.plots {
                figure.save(folder.join(format!("{name}.svg")))?;
            }
        }
        Ok(report)
    }
}

fn verdict(reports: &[Report]) -> Result {
    let failed = reports.iter().filter(|report| report.failures().next().is_some());
    match failed.map(|report| report.name).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => Ok(()),
        names => Err(Failure::No(format!("figures disagree with their references in {names}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_disagreement_makes_the_answer_no() {
        let run = |name: &str| name.parse::<Experiment>().unwrap().run(Size::Quick).unwrap();
        let mut reports = [run("polynomial"), run("zones")];
        assert!(verdict(&reports).is_ok());
        reports[1].rows[0].check.as_mut().unwrap().agrees = false;
        assert!(matches!(verdict(&reports), Err(Failure::No(why)) if why.ends_with("in zones")));
    }
}
