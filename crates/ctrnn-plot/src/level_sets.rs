//! Level sets of a function of two variables, such as a bisimulation function.

use std::ops::RangeInclusive;

use ctrnn_core::analysis::contours;
use ctrnn_core::ndarray::Array2;

use crate::{Curve, Figure, Panel};

const CELLS: usize = 200;

/// The curves on which `function` takes each of `levels`, over a rectangle. Each axis is a label and
/// a range. Nothing is drawn where the function is not finite.
///
/// ```
/// let axes = [("x", -2.0..=2.0), ("y", -2.0..=2.0)];
/// let figure = ctrnn_plot::level_sets(axes, &[0.5, 1.5], |x, y| x.hypot(y));
/// assert!(figure.to_svg()?.contains("level 1.5"));
/// # Ok::<(), ctrnn_plot::Error>(())
/// ```
pub fn level_sets(
    axes: [(&str, RangeInclusive<f64>); 2],
    levels: &[f64],
    function: impl Fn(f64, f64) -> f64,
) -> Figure {
    let place = |cell: [f64; 2]| {
        let along = |axis: usize| {
            let (range, share) = (&axes[axis].1, cell[axis] / CELLS as f64);
            range.start() * (1.0 - share) + range.end() * share
        };
        (along(0), along(1))
    };
    let values = Array2::from_shape_fn((CELLS + 1, CELLS + 1), |(i, j)| {
        let (x, y) = place([i as f64, j as f64]);
        function(x, y)
    });
    // The axes fit the curves, so two unseen corners make them span the rectangle.
    let corners = Curve::new("", [place([0.0; 2]), place([CELLS as f64; 2])]);
    let mut curves = vec![Curve { has_line: false, ..corners }];
    for (colour, &level) in levels.iter().enumerate() {
        let name = format!("level {}", crate::surface::rounded(level));
        for line in contours(&(&values - level)) {
            curves.push(Curve::new(&name, line.into_iter().map(place)).colour(colour));
        }
    }
    Figure::new([Panel::new(axes[0].0, axes[1].0, curves).tall()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_sets_of_a_radius_are_circles() {
        let radius = |x: f64, y: f64| if x > 2.5 { f64::INFINITY } else { x.hypot(y) };
        let figure = level_sets([("x", -2.0..=3.0), ("y", -1.9..=1.7)], &[1.03, 9.0], radius);
        let [_, circle] = &figure.panels[0].curves[..] else { panic!("one curve is expected") };
        assert!(circle.points.iter().all(|&(x, y)| (x.hypot(y) - 1.03).abs() < 1e-3));
        let length: f64 =
            circle.points.windows(2).map(|p| radius(p[0].0 - p[1].0, p[0].1 - p[1].1)).sum();
        assert!((length / std::f64::consts::TAU - 1.03).abs() < 1e-2, "{length}");
    }

    #[test]
    fn a_range_that_is_not_finite_is_an_error() {
        let figure = level_sets([("x", 0.0..=f64::NAN), ("y", 0.0..=1.0)], &[0.5], |x, y| x + y);
        assert!(figure.to_svg().is_err());
    }
}
