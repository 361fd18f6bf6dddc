//! What a phase portrait shows: nullclines, and orbits from all around.

use std::ops::RangeInclusive;

use ndarray::{Array2, Axis};

use super::orbits::Flow;
use super::{Analysis, Field, contours};
use crate::Error;
use crate::interval::Interval;

/// The cells along each side of the grid on which nullclines are traced.
const CELLS: usize = 300;
const ORBITS_A_SIDE: usize = 5;
const SAMPLES_A_LEG: usize = 100;

/// The flow in the plane of two neurons' states.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portrait {
    /// The neurons along the two axes.
    pub neurons: [usize; 2],
    /// A window that holds every attractor.
    pub ranges: [RangeInclusive<f64>; 2],
    /// For each of the two, the curves on which its state stands still. Only a network of two
    /// neurons has them.
    pub nullclines: [Vec<Vec<[f64; 2]>>; 2],
    /// Orbits, projected on the plane.
    pub orbits: Vec<Vec<[f64; 2]>>,
    /// For a network of one neuron, which has no plane: ẏ against y. Both `neurons` are then 0.
    pub rate: Vec<[f64; 2]>,
    /// False if the budget cut the orbits short.
    pub finished: bool,
}

impl Analysis<'_> {
    /// The nullclines and some orbits in the plane of two neurons, for `ctrnn-plot` to draw.
    ///
    /// ```
    /// use ctrnn_core::{Network, analysis::Analysis};
    ///
    /// let network = Network::builder([[0.0, 2.0], [-2.0, 0.0]]).build()?;
    /// let portrait = Analysis::new(&network).phase_portrait([0, 1])?;
    /// let [y0, y1] = portrait.nullclines[0][0][100];
    /// assert!((y0 - 2.0 * ctrnn_core::sigmoid(y1)).abs() < 1e-4);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn phase_portrait(&self, neurons: [usize; 2]) -> Result<Portrait, Error> {
        let (field, deadline) = self.begin()?;
        let neurons = if field.neurons() == 1 && neurons == [0, 1] { [0, 0] } else { neurons };
        neurons.iter().try_for_each(|&neuron| field.network.check_neuron(neuron))?;
        if field.neurons() > 1 && neurons[0] == neurons[1] {
            return Err(Error::Setting("a phase portrait needs two different neurons"));
        }
        let bounds = field.bounds();
        let window = neurons.map(|i| {
            let spare = if bounds[i].width() > 1e-6 * bounds[i].magnitude() {
                0.1 * bounds[i].width()
            } else {
                1.0 + 0.1 * bounds[i].magnitude()
            };
            bounds[i] + Interval::symmetric(spare)
        });
        let at = |axis: usize, share: f64| window[axis].lo + share * window[axis].width();
        let mut portrait = Portrait {
            neurons,
            ranges: window.map(|window| window.lo..=window.hi),
            nullclines: Default::default(),
            orbits: Vec::new(),
            rate: Vec::new(),
            finished: true,
        };
        if field.neurons() == 1 {
            let states = (0..=2 * CELLS).map(|k| at(0, k as f64 / (2 * CELLS) as f64));
            portrait.rate = states
                .filter_map(|y| Some([y, field.imbalance(&[y])?[0] / field.tau[0]]))
                .collect();
            return Ok(portrait);
        }
        if field.neurons() == 2 {
            let place = |cell: [f64; 2]| [0, 1].map(|axis| at(axis, cell[axis] / CELLS as f64));
            portrait.nullclines = neurons.map(|neuron| {
                let rates = Array2::from_shape_fn((CELLS + 1, CELLS + 1), |(across, up)| {
                    let point = place([across as f64, up as f64]);
                    field
                        .imbalance(&neurons.map(|i| point[i]))
                        .map_or(f64::NAN, |rate| rate[neuron])
                });
                contours(&rates)
                    .into_iter()
                    .map(|line| line.into_iter().map(place).collect())
                    .collect()
            });
        }

        let (flow, mut random) = (Flow::new(&field, deadline), self.random());
        let shares = (0..ORBITS_A_SIDE).map(|k| (k as f64 + 0.37) / ORBITS_A_SIDE as f64);
        let edge = shares.flat_map(|s| [[s, 0.0], [1.0, s], [1.0 - s, 1.0], [0.0, 1.0 - s]]);
        let starts = edge.map(|shares| {
            let mut start = field.random_state(&mut random);
            (0..2).for_each(|axis| start[neurons[axis]] = at(axis, shares[axis]));
            start
        });
        let time = self.time.unwrap_or(60.0 * field.slowest());
        let orbits = self
            .start
            .clone()
            .into_iter()
            .chain(starts)
            .map(|start| orbit(&field, &flow, start, time, neurons));
        portrait.orbits = orbits.filter(|orbit| !orbit.is_empty()).collect();
        portrait.finished = !deadline.has_passed();
        Ok(portrait)
    }
}

/// Samples ever more sparsely at first, since the fastest neurons are done soonest.
fn orbit(
    field: &Field,
    flow: &Flow<'_>,
    mut state: Vec<f64>,
    time: f64,
    neurons: [usize; 2],
) -> Vec<[f64; 2]> {
    let (mut points, mut left, mut leg) = (Vec::new(), time, 3.0 * field.fastest());
    while left > 0.0
        && let Ok(states) = flow.sample(&state, leg.min(left), SAMPLES_A_LEG, 1e-6)
    {
        points.extend(states.axis_iter(Axis(0)).map(|state| neurons.map(|i| state[i])));
        state = states.row(states.nrows() - 1).to_vec();
        (left, leg) = (left - leg, (3.0 * leg).min((10.0 * field.slowest()).max(time / 50.0)));
    }
    points
}
