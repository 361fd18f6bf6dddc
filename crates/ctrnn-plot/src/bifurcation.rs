//! Bifurcation diagrams.

use ctrnn_core::analysis::{BifurcationKind, BranchPoint, Diagram, Stability};

use crate::curve::{BLUE, GREEN, INDIGO, ORANGE, PURPLE, RED};
use crate::portrait::state_of;
use crate::{Curve, Figure, Marker, Panel};

/// The state of each of `neurons` against the parameter: solid where it is stable, else dashed.
///
/// ```
/// use ctrnn_core::{Network, analysis::{Analysis, Parameter}};
///
/// let diagram = Analysis::new(&Network::new([[8.0]])?).continuation(Parameter::Drive(0), -8.0..=0.0)?;
/// assert!(ctrnn_plot::bifurcation_diagram(&diagram, &[0]).to_svg()?.contains("fold"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn bifurcation_diagram(diagram: &Diagram, neurons: &[usize]) -> Figure {
    Figure::new(neurons.iter().map(|&neuron| {
        let mut curves = Vec::new();
        for branch in &diagram.branches {
            let steps: Vec<_> = branch.points.windows(2).collect();
            for run in steps.chunk_by(|a, b| is_stable(a) == is_stable(b)) {
                let points = run[0].iter().take(1).chain(run.iter().map(|step| &step[1]));
                let points =
                    points.filter_map(|point| Some((point.value, *point.state.get(neuron)?)));
                curves.push(if is_stable(run[0]) {
                    Curve::new("stable", points).colour(BLUE)
                } else {
                    Curve::new("unstable", points).colour(RED).dashed()
                });
            }
        }
        for bifurcation in &diagram.bifurcations {
            let (marker, colour) = match bifurcation.kind {
                BifurcationKind::Fold => (Marker::Disc, INDIGO),
                BifurcationKind::Hopf { .. } => (Marker::Triangle, GREEN),
                BifurcationKind::Crossing => (Marker::Square, ORANGE),
                _ => (Marker::Cross, PURPLE),
            };
            let point = bifurcation.state.get(neuron).map(|&state| (bifurcation.value, state));
            curves.push(Curve::scatter(bifurcation.kind.to_string(), point, marker).colour(colour));
        }
        Panel::new(diagram.parameter.to_string(), state_of(neuron), curves)
    }))
}

/// A step that starts or ends at a bifurcation is of the kind of its other end.
fn is_stable(step: &[BranchPoint]) -> bool {
    let has = |stability| step.iter().any(|point| point.stability == stability);
    has(Stability::Stable) && !has(Stability::Unstable)
}
