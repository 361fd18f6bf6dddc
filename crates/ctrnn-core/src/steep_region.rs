//! The interval of a state variable over which an activation switches.

use crate::{Activation, Scalar};

/// The width of a sigmoid's steep region, in units of the logistic function's argument. The stages
/// of a step this long sample the sigmoid where its slope is over half of the maximum.
const SIGMOID_WIDTH: f64 = 12.0;

/// An interval of one state variable over which the equations change steeply. An error estimate
/// cannot detect a change that falls between a step's stages, so error control accepts a step
/// across `centre` only if it moves the variable by at most `width`.
///
/// ```
/// use ctrnn_core::{Activation, SteepRegion};
///
/// let region = SteepRegion::of_neuron(Activation::SaturatedLinear, 4.0, -1.0);
/// assert_eq!(region, Some(SteepRegion { centre: 1.125, width: 0.25, has_corners: true }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SteepRegion {
    /// The value of the variable in the middle of the interval.
    pub centre: f64,
    /// The length of the interval.
    pub width: f64,
    /// Whether the equations are not differentiable at its ends. The default method then uses a
    /// lower order, and every method a tighter tolerance.
    pub has_corners: bool,
}

impl SteepRegion {
    /// The region of the state y of a neuron with the output φ(`gain`·(y + `bias`)). `None` if the
    /// output is constant.
    pub fn of_neuron<T: Scalar>(activation: Activation<T>, gain: T, bias: T) -> Option<Self> {
        let (gain, threshold) = (gain.as_f64(), -bias.as_f64());
        let (centre, width, has_corners) = match activation.as_sigmoid() {
            Some([_, _, steepness]) => {
                (threshold, SIGMOID_WIDTH / (gain * steepness.as_f64()).abs(), false)
            }
            None => (threshold + 0.5 / gain, gain.abs().recip(), true),
        };
        width.is_finite().then_some(Self { centre, width, has_corners })
    }
}
