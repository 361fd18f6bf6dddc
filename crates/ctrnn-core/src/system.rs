//! Differential equations of the user's own.

use crate::{Scalar, SteepRegion};

/// Equations ẏ = f(t, y, u) that the integrators can solve.
///
/// ```
/// use ctrnn_core::{Simulation, System};
///
/// struct Spring;
///
/// impl System for Spring {
///     type Scalar = f64;
///
///     fn dimension(&self) -> usize {
///         2
///     }
///
///     fn derivative(&self, _time: f64, state: &[f64], _inputs: &[f64], slope: &mut [f64]) {
///         slope.copy_from_slice(&[state[1], -state[0]]);
///     }
/// }
///
/// let end = Simulation::new(1.0).state([1.0, 0.0]).run(&Spring)?;
/// assert!((end.state[0] - 1f64.cos()).abs() < 1e-7);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
pub trait System {
    /// `f32` or `f64`.
    type Scalar: Scalar;

    /// The length of the state.
    fn dimension(&self) -> usize;

    /// How many inputs it takes.
    fn inputs(&self) -> usize {
        0
    }

    /// Writes ẏ into `slope`.
    fn derivative(
        &self,
        time: Self::Scalar,
        state: &[Self::Scalar],
        inputs: &[Self::Scalar],
        slope: &mut [Self::Scalar],
    );

    /// Writes the Jacobian ∂ẏ/∂y, row after row, and returns true. By default it returns false, and
    /// the stiff method takes differences of [`derivative`](Self::derivative) instead.
    fn write_jacobian(
        &self,
        _time: Self::Scalar,
        _state: &[Self::Scalar],
        _inputs: &[Self::Scalar],
        _jacobian: &mut [f64],
    ) -> bool {
        false
    }

    /// Writes an output for each element of the state: by default the state itself.
    fn write_output(&self, state: &[Self::Scalar], output: &mut [Self::Scalar]) {
        output.copy_from_slice(state);
    }

    /// A time constant at which each element of the state leaks away, where the equations have one.
    /// Each must be above 0. Fixed steps that would diverge on one are refused.
    fn time_constants(&self) -> &[Self::Scalar] {
        &[]
    }

    /// Whether [`derivative`](Self::derivative) ignores its `time`; false by default. Error control
    /// [limits the steps](crate::Simulation::max_step_size) of a system that depends on the time.
    fn is_autonomous(&self) -> bool {
        false
    }

    /// The values of element `index` of the state over which the equations change steeply, if
    /// there are any. Error control then takes no step that skips them.
    fn steep_region(&self, _index: usize) -> Option<SteepRegion> {
        None
    }
}
