//! A proved bound, above a distance that really occurs.

use crate::curve::Thinned;
use crate::{Curve, Figure, Panel};

/// The witness's `(time, distance)` points, beneath the proved `envelope`, each of whose bounds
/// holds from its time until the next.
///
/// ```
/// let figure = ctrnn_plot::distance([(0.0, 0.0), (1.0, 0.9), (2.0, 0.7)], &[(0.0, 1.0), (1.5, 0.8)]);
/// assert!(figure.to_svg()?.contains("witness"));
/// # Ok::<(), ctrnn_plot::Error>(())
/// ```
pub fn distance(witness: impl IntoIterator<Item = (f64, f64)>, envelope: &[(f64, f64)]) -> Figure {
    let (mut reached, mut proved) = (Thinned::new(), Thinned::new());
    witness.into_iter().for_each(|point| reached.push(point));
    let witness = reached.into_curve("witness".to_owned());
    let end = witness
        .points
        .last()
        .into_iter()
        .chain(envelope.last())
        .map(|point| point.0)
        .fold(0.0, f64::max);
    let ends = envelope.iter().skip(1).map(|step| step.0).chain([end]);
    for (&(from, bound), to) in envelope.iter().zip(ends) {
        proved.push((from, bound));
        proved.push((to, bound));
    }
    let delta = envelope.iter().map(|step| step.1).fold(0.0, f64::max);
    let delta = Curve::new("δ", [(0.0, delta), (end, delta)]).dashed();
    Figure::new([Panel::new(
        "time",
        "distance",
        [witness, proved.into_curve("proved".to_owned()), delta],
    )])
}
