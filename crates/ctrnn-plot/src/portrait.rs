//! Phase portraits.

use ctrnn_core::analysis::{Cycle, Equilibria, Equilibrium, Portrait, Stability};

use crate::curve::{BLUE, GREEN, GREY, INDIGO, ORANGE, PURPLE, RED};
use crate::{Curve, Figure, Marker, Panel};

/// Nullclines and orbits, with the equilibria and any cycles of the same network. For one neuron,
/// it is ẏ against y.
///
/// ```
/// use ctrnn_core::{Network, analysis::Analysis};
///
/// let network = Network::builder([[6.5, 1.0], [1.0, 6.5]]).bias([-3.75, -3.75]).build()?;
/// let analysis = Analysis::new(&network);
/// let figure = ctrnn_plot::phase_portrait(&analysis.phase_portrait([0, 1])?, &analysis.equilibria()?, &[]);
/// assert!(figure.to_svg()?.contains("saddle"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn phase_portrait(portrait: &Portrait, found: &Equilibria, cycles: &[Cycle]) -> Figure {
    let [across, up] = portrait.neurons;
    let line = |name: &str, points: &[[f64; 2]]| {
        Curve::new(name, points.iter().map(|&point| point.into()))
    };
    let mut curves: Vec<_> =
        portrait.orbits.iter().map(|orbit| line("orbit", orbit).colour(GREY).directed()).collect();
    for ((lines, neuron), colour) in
        portrait.nullclines.iter().zip(portrait.neurons).zip([BLUE, ORANGE])
    {
        curves.extend(
            lines.iter().map(|points| line(&format!("nullcline {neuron}"), points).colour(colour)),
        );
    }
    for cycle in cycles {
        let points = cycle
            .states
            .rows()
            .into_iter()
            .filter_map(|state| Some((*state.get(across)?, *state.get(up)?)));
        curves.push(Curve::new("limit cycle", points).colour(GREEN));
    }
    if across == up {
        let [range, _] = &portrait.ranges;
        curves.push(Curve::new("", [(*range.start(), 0.0), (*range.end(), 0.0)]).colour(GREY));
        curves.push(line("", &portrait.rate).colour(BLUE));
    }
    curves.extend(markers(&found.equilibria, |one| {
        Some((*one.state.get(across)?, if across == up { 0.0 } else { *one.state.get(up)? }))
    }));
    let panel = if across == up {
        Panel::new(state_of(across), "rate of change", curves)
    } else {
        Panel::new(state_of(across), state_of(up), curves).tall()
    };
    Figure::new([panel])
}

pub(crate) fn state_of(neuron: usize) -> String {
    format!("state of neuron {neuron}")
}

/// A scatter for each kind of equilibrium that occurs.
fn markers(
    equilibria: &[Equilibrium],
    place: impl Fn(&Equilibrium) -> Option<(f64, f64)>,
) -> Vec<Curve> {
    let kind = |one: &Equilibrium| match one.stability {
        Stability::Stable => "sink",
        Stability::Undecided => "undecided",
        Stability::Unstable if one.signature.is_some_and(|kind| kind.stable > 0) => "saddle",
        Stability::Unstable => "source",
    };
    let styles = [
        ("sink", Marker::Disc, INDIGO),
        ("saddle", Marker::Cross, RED),
        ("source", Marker::Ring, RED),
        ("undecided", Marker::Square, PURPLE),
    ];
    let scatters = styles.into_iter().map(|(name, marker, colour)| {
        let points = equilibria.iter().filter(|one| kind(one) == name).filter_map(&place);
        Curve::scatter(name, points, marker).colour(colour)
    });
    scatters.filter(|scatter| !scatter.points.is_empty()).collect()
}
