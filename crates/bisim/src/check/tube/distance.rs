//! The largest observed distance within a slice.

use ctrnn_core::interval::Interval;

use super::flow::{Flow, Linear};
use super::step::Front;
use crate::Observable;
use crate::check::matrix::{Matrix, norm_up, rounding, up};

/// A bound at one end of a step, and what to add to the larger end's for the whole step.
pub(super) fn distance(flow: &Flow, linear: &Linear, front: &Front, bend: &[f64]) -> (f64, f64) {
    let (observed, n, origin) = (&flow.pair.observed, flow.dimension(), &linear.centre);
    let (slice, fuzz) = (&front.slice, front.slice.fuzz(flow));
    let mut view = Matrix::zeros(n, observed.len());
    let (mut middle, mut blur, mut between) = (Vec::new(), Vec::new(), Vec::new());
    for (column, &j) in observed.iter().enumerate() {
        let (mut value, terms, mut error): (_, Vec<_>, _) = match flow.pair.on {
            Observable::States => {
                let k = flow.states() + j;
                (Interval::point(origin[k]), vec![(k, Interval::ONE)], Interval::ZERO)
            }
            Observable::Outputs => {
                let outputs = &linear.outputs[j];
                let error = Interval::point(outputs.errors[1]) + outputs.errors[2];
                (outputs.gap.value, flow.terms(j, &outputs.gap).collect(), error)
            }
        };
        for (k, factor) in terms {
            view[k][column] = factor.centre();
            let mapping = Interval::point(front.radii[k]) * rounding(n) + fuzz[k];
            let offset = Interval::point(slice.centre[k]) - origin[k];
            value += factor * (offset + Interval::symmetric(mapping.hi))
                + (factor - factor.centre()) * Interval::symmetric(front.radii[k]);
            error += Interval::point(factor.magnitude()) * bend[k];
        }
        middle.push(value.centre());
        blur.push(value.radius());
        between.push(error.hi);
    }

    // ‖c + x‖² = ‖c‖² + 2·c·x + ‖x‖², where x is a point of `seen` plus one of the box `blur`.
    let seen = slice.spread.mapped(&view);
    let along = seen.mapped(&Matrix::from_fn(middle.len(), 1, |i, _| middle[i])).radii()[0];
    let rest = middle
        .iter()
        .zip(seen.radii())
        .zip(&blur)
        .map(|((c, radius), blur)| c.abs() * (blur + rounding(middle.len()) * radius));
    let (centre, size) = (norm_up(&middle), seen.size() + norm_up(&blur));
    let square = centre * centre + 2.0 * (along + rest.sum::<f64>()) + size * size;
    (Interval::point(up(square.sqrt(), middle.len())).hi, norm_up(&between))
}
