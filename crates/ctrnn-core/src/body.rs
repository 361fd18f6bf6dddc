//! What a network senses and moves.

use core::ops::ControlFlow;

use crate::{Real, Scalar};

/// A robot and its world, in ordinary scalar code. The same body runs against one network, a SIMD
/// population or a [`Controller`](crate::Controller).
///
/// In each step the body senses, the network steps with those inputs, and the body acts on the
/// network's new outputs.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use ctrnn_core::{Body, Network, Simulation};
///
/// /// A cart that must reach the origin.
/// struct Cart {
///     position: f64,
/// }
///
/// impl Body<1, 1> for Cart {
///     type Scalar = f64;
///
///     fn sense(&mut self) -> [f64; 1] {
///         [self.position]
///     }
///
///     fn act(&mut self, [motor]: [f64; 1], step: f64) -> ControlFlow<()> {
///         self.position += step * (motor - 0.5);
///         if self.position.abs() < 0.01 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
///     }
/// }
///
/// let network = Network::builder([[0.0]]).input_weights([[-4.0]]).build()?;
/// let episode = Simulation::new(100.0).step(0.01).run_with_body(&network, Cart { position: 1.0 })?;
/// assert!(episode.body.position < 0.01 && episode.end.time < 10.0);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
pub trait Body<const SENSORS: usize, const MOTORS: usize> {
    /// The network's precision.
    type Scalar: Scalar;

    /// The neurons whose outputs it acts on; by default the first ones.
    fn motor_neurons() -> [usize; MOTORS] {
        core::array::from_fn(|motor| motor)
    }

    /// The network's inputs for the coming step.
    fn sense(&mut self) -> [Self::Scalar; SENSORS];

    /// Moves on by `step`. `Break` ends the episode.
    fn act(&mut self, motors: [Self::Scalar; MOTORS], step: Self::Scalar) -> ControlFlow<()>;
}

/// A body written over the lane type, so that a whole vector of them moves at once. Its state is
/// `STATE` numbers. Mark both methods `#[inline(always)]`: otherwise they are compiled without the
/// vector instructions, and run many times slower.
///
/// ```
/// use ctrnn_core::{LaneBody, RandomNetworks, Real, Simulation};
///
/// struct Cart;
///
/// impl LaneBody<1, 1, 1> for Cart {
///     #[inline(always)]
///     fn sense<V: Real>(&self, &[position]: &[V; 1]) -> [V; 1] {
///         [position]
///     }
///
///     #[inline(always)]
///     fn act<V: Real>(&self, [position]: &mut [V; 1], [motor]: [V; 1], step: V) -> V::Mask {
///         *position = *position + step * (motor - motor.constant(0.5));
///         position.magnitude().below(step.constant(0.01))
///     }
/// }
///
/// let networks = RandomNetworks::new(3).inputs(1).population(100, 0)?;
/// let episodes = Simulation::new(10.0).step(0.01).run_population_with_lane_body(&networks, &Cart, |_| [1.0])?;
/// assert!(episodes.iter().flatten().any(|episode| episode.end.time < 10.0));
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
pub trait LaneBody<const STATE: usize, const SENSORS: usize, const MOTORS: usize> {
    /// The neurons whose outputs it acts on; by default the first ones.
    fn motor_neurons() -> [usize; MOTORS] {
        core::array::from_fn(|motor| motor)
    }

    /// The networks' inputs for the coming step.
    fn sense<V: Real>(&self, state: &[V; STATE]) -> [V; SENSORS];

    /// Moves `state` on by `step`, and returns the lanes whose episode ends.
    fn act<V: Real>(&self, state: &mut [V; STATE], motors: [V; MOTORS], step: V) -> V::Mask;
}
