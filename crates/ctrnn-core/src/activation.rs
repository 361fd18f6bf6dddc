//! The function φ that turns a neuron's state into its output.

use core::f64::consts::LOG2_E;
use core::fmt;

use crate::sigmoid::{binary_sigmoid, binary_tanh, sigmoid};
use crate::{Error, Place, Real, Scalar};

/// The function φ that turns a neuron's state into its output, φ(gain·(state + bias)).
///
/// ```
/// use ctrnn_core::Activation;
///
/// assert_eq!(Activation::SaturatedLinear.apply(1.5), 1.0);
/// assert_eq!(Activation::Sigmoid { a: 2.0, b: -1.0, c: 2.0 }.apply(0.0), 0.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activation<T = f64> {
    /// 1/(1 + e^(−x))
    #[default]
    Logistic,
    /// tanh(x)
    Tanh,
    /// x held within [0, 1]
    SaturatedLinear,
    /// a/(1 + e^(−cx)) + b
    Sigmoid {
        /// The height.
        a: T,
        /// The offset.
        b: T,
        /// The steepness.
        c: T,
    },
}

impl<T: Scalar> Activation<T> {
    /// φ(x).
    #[inline(always)]
    pub fn apply<V: Real<Scalar = T>>(self, x: V) -> V {
        match self {
            Self::Logistic => sigmoid(x),
            _ => self.apply_scaled(x * x.splat(self.argument_scale())),
        }
    }

    /// φ′(x). At the corners of the saturated-linear function it is 0.
    pub fn slope(self, x: T) -> T {
        match self.as_sigmoid() {
            Some([a, _, c]) => {
                let tail = sigmoid(-(c * x).abs());
                a * c * tail * (T::one() - tail)
            }
            None if x > T::zero() && x < T::one() => T::one(),
            None => T::zero(),
        }
    }

    /// `[a, b, c]` such that φ(x) = a·σ(cx) + b, for every activation but the saturated-linear.
    ///
    /// ```
    /// assert_eq!(ctrnn_core::Activation::Tanh.as_sigmoid(), Some([2.0, -1.0, 2.0]));
    /// ```
    pub fn as_sigmoid(self) -> Option<[T; 3]> {
        let (zero, one) = (T::zero(), T::one());
        match self {
            Self::Logistic => Some([one, zero, one]),
            Self::Tanh => Some([one + one, -one, one + one]),
            Self::SaturatedLinear => None,
            Self::Sigmoid { a, b, c } => Some([a, b, c]),
        }
    }

    #[inline(always)]
    pub(crate) fn write_outputs(self, state: &[T], bias: &[T], gain: &[T], output: &mut [T]) {
        for (((output, &state), &bias), &gain) in output.iter_mut().zip(state).zip(bias).zip(gain) {
            *output = self.apply(gain * (state + bias));
        }
    }

    /// The factor that kernels fold into the gains, to spare φ its change of base.
    #[inline(always)]
    pub(crate) fn argument_scale(self) -> T {
        self.as_sigmoid().map_or(T::one(), |[_, _, c]| c * T::from_f64(-LOG2_E))
    }

    /// φ(x), given x times [`argument_scale`](Self::argument_scale).
    #[inline(always)]
    pub(crate) fn apply_scaled<V: Real<Scalar = T>>(self, z: V) -> V {
        match self {
            Self::Logistic => binary_sigmoid(z),
            Self::Tanh => binary_tanh(z),
            Self::SaturatedLinear => z.within(z.constant(0.0), z.constant(1.0)),
            Self::Sigmoid { a, b, .. } => binary_sigmoid(z).multiply_add(z.splat(a), z.splat(b)),
        }
    }

    /// The same function with its parameters rounded to another precision.
    pub fn cast<U: Scalar>(self) -> Activation<U> {
        match self {
            Self::Logistic => Activation::Logistic,
            Self::Tanh => Activation::Tanh,
            Self::SaturatedLinear => Activation::SaturatedLinear,
            Self::Sigmoid { a, b, c } => {
                let [a, b, c] = [a, b, c].map(|value| U::from_f64(value.as_f64()));
                Activation::Sigmoid { a, b, c }
            }
        }
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        let Self::Sigmoid { a, b, c } = self else { return Ok(()) };
        [("activation.a", a), ("activation.b", b), ("activation.c", c)]
            .into_iter()
            .try_for_each(|(name, value)| Place::Field(name).check_finite(value))
    }
}

impl<T: Scalar> fmt::Display for Activation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Logistic => f.write_str("logistic"),
            Self::Tanh => f.write_str("tanh"),
            Self::SaturatedLinear => f.write_str("saturated-linear"),
            Self::Sigmoid { a, b, c } => write!(f, "sigmoid (a = {a}, b = {b}, c = {c})"),
        }
    }
}
