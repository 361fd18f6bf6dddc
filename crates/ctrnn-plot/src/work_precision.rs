//! What methods cost for the accuracy that they give.

use ctrnn_core::{Measurement, WorkPrecision};

use crate::{Curve, Figure, Marker, Panel};

/// Each method's time, and beneath it its evaluations, against its error. Lower left is better.
///
/// ```
/// use ctrnn_core::{Method, Network, Simulation};
///
/// let table = Simulation::new(1.0).work_precision(&Network::new([[5.0]])?, &[Method::Rk4, Method::Dop853])?;
/// assert!(ctrnn_plot::work_precision(&table).to_svg()?.contains("dop853"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn work_precision(table: &WorkPrecision) -> Figure {
    let panel = |label, cost: fn(&Measurement) -> f64| {
        let curve = |runs: &[Measurement]| {
            // A run that is off by more than 1 has blown up, and would squash the others.
            let shown = runs.iter().filter(|run| run.error < 1.0 && cost(run) > 0.0);
            Curve::new(
                &runs[0].method,
                shown.map(|run| (run.error.max(table.uncertainty), cost(run))),
            )
            .marked(Marker::Dot)
        };
        Panel::new(
            "error at the end",
            label,
            table.measurements.chunk_by(|a, b| a.method == b.method).map(curve),
        )
        .logarithmic()
    };
    Figure::new([
        panel("seconds", |run| run.seconds),
        panel("evaluations", |run| run.effort.evaluations as f64),
    ])
}
