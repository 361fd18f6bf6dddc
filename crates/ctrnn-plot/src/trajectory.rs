//! States and outputs over time.

use std::convert::Infallible;

use ctrnn_core::{Sample, Scalar, Trajectory};

use crate::curve::Thinned;
use crate::{Figure, Panel};

/// More lines than this would only blacken the page.
const MOST_CURVES: usize = 100;

/// The states, and beneath them the outputs, of a trajectory's first 100 neurons.
pub fn trajectory<T: Scalar>(trajectory: &Trajectory<T>) -> Figure {
    let mut recorder = Recorder::new();
    let Ok(()) = trajectory.replay(|sample| {
        recorder.record(sample);
        Ok::<_, Infallible>(())
    });
    recorder.into_figure()
}

/// Builds the plot of [`trajectory`] from a stream of samples, in bounded memory.
///
/// ```
/// use std::ops::ControlFlow::Continue;
///
/// let mut recorder = ctrnn_plot::Recorder::new();
/// let network = ctrnn_core::Network::new([[5.0]])?;
/// ctrnn_core::Simulation::new(10.0).every(1e-4).stream(&network, |sample| Continue(recorder.record(sample)))?;
/// assert!(recorder.into_figure().to_svg()?.len() < 200_000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    /// Each curve's network and neuron, with its states and outputs.
    curves: Vec<((usize, usize), [Thinned; 2])>,
    /// The network that is being recorded, and its first curve.
    network: usize,
    first: usize,
    has_left_out: bool,
}

impl Recorder {
    /// An empty plot.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the next sample.
    pub fn record<T: Scalar>(&mut self, sample: Sample<'_, T>) {
        let room = MOST_CURVES - self.first;
        self.has_left_out |= sample.state.len() > room;
        for (neuron, (state, output)) in
            sample.state.iter().zip(sample.output).take(room).enumerate()
        {
            if self.first + neuron == self.curves.len() {
                self.curves.push(((self.network, neuron), [Thinned::new(), Thinned::new()]));
            }
            let [states, outputs] = &mut self.curves[self.first + neuron].1;
            states.push((sample.time, state.as_f64()));
            outputs.push((sample.time, output.as_f64()));
        }
    }

    /// Later samples are another network's, and get curves of their own.
    pub fn next_network(&mut self) {
        (self.network, self.first) = (self.network + 1, self.curves.len());
    }

    /// Whether it has had to leave out a curve, so that later networks would not show.
    pub fn is_full(&self) -> bool {
        self.has_left_out
    }

    /// The plot.
    pub fn into_figure(self) -> Figure {
        let is_population = self.curves.iter().any(|((network, _), _)| *network > 0);
        let curves = |((network, neuron), curves): (_, [Thinned; 2])| {
            let name = if is_population {
                format!("net {network}, neuron {neuron}")
            } else {
                format!("neuron {neuron}")
            };
            curves.map(|curve| curve.into_curve(name.clone())).into()
        };
        let (states, outputs): (Vec<_>, Vec<_>) =
            self.curves.into_iter().map::<(_, _), _>(curves).unzip();
        let which =
            if self.has_left_out { format!(" (first {MOST_CURVES})") } else { String::new() };
        Figure::new([
            Panel::new("time", format!("state{which}"), states),
            Panel::new("time", format!("output{which}"), outputs),
        ])
    }
}
