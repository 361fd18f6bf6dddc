//! Stability surfaces.

use std::collections::{BTreeMap, BTreeSet};

use ctrnn_core::analysis::{Surface, SurfacePoint};

use crate::curve::{BLUE, GREY};
use crate::portrait::state_of;
use crate::{Curve, Figure, Marker, Panel};

/// More slices would hide each other.
const MOST_SLICES: usize = 5;

/// One neuron's state at each equilibrium, against the first parameter. With a second parameter,
/// that is drawn for a few of its values, above a map of how many equilibria are stable.
///
/// ```
/// use ctrnn_core::{Network, analysis::{Analysis, Parameter, Sweep}};
///
/// let sweep = Sweep::new(Parameter::Drive(0), -8.0..=0.0, 41);
/// let surface = Analysis::new(&Network::new([[8.0]])?).stability_surface([sweep])?;
/// assert!(ctrnn_plot::stability_surface(&surface, 0).to_svg()?.contains("not stable"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn stability_surface(surface: &Surface, neuron: usize) -> Figure {
    let label = |axis: usize| {
        surface.sweeps.get(axis).map_or_else(String::new, |sweep| sweep.parameter.to_string())
    };
    let value = |point: &SurfacePoint, axis: usize| point.values.get(axis).copied().unwrap_or(0.0);
    let states = |slice: &[SurfacePoint], is_stable: bool| -> Vec<(f64, f64)> {
        let all = slice
            .iter()
            .flat_map(|point| point.found.equilibria.iter().map(move |one| (point, one)));
        all.filter(|(_, one)| one.is_stable() == is_stable)
            .filter_map(|(point, one)| Some((value(point, 0), *one.state.get(neuron)?)))
            .collect()
    };

    let slices: Vec<_> = surface
        .points
        .chunks(surface.sweeps.first().map_or(1, |sweep| sweep.points.max(1)))
        .collect();
    let chosen: BTreeSet<_> =
        (0..MOST_SLICES).map(|k| k * slices.len().saturating_sub(1) / (MOST_SLICES - 1)).collect();
    let (mut curves, mut others) = (Vec::new(), Vec::new());
    for (colour, slice) in (BLUE..).zip(chosen.into_iter().filter_map(|index| slices.get(index))) {
        let name = match surface.sweeps.len() {
            0 | 1 => "stable".to_owned(),
            _ => format!("{} = {}", label(1), rounded(value(&slice[0], 1))),
        };
        curves.push(Curve::scatter(name, states(slice, true), Marker::Dot).colour(colour));
        others.extend(states(slice, false));
    }
    if !others.is_empty() {
        curves.push(Curve::scatter("not stable", others, Marker::Cross).colour(GREY));
    }
    let mut panels = vec![Panel::new(label(0), state_of(neuron), curves)];

    if surface.sweeps.len() > 1 {
        let mut by_count: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for point in &surface.points {
            by_count
                .entry((!point.found.finished, point.found.stable().count()))
                .or_default()
                .push((value(point, 0), value(point, 1)));
        }
        let regions = by_count.into_iter().map(|((is_cut_short, count), points)| {
            let or_more = if is_cut_short { " or more" } else { "" };
            Curve::scatter(format!("{count}{or_more} stable"), points, Marker::Square)
        });
        panels.push(Panel::new(label(0), label(1), regions));
    }
    Figure::new(panels)
}

pub(crate) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
