//! The construction of a controller and its settings, all in `const fn`.

use super::{Controller, DEFAULT_SUBSTEPS, Limits};
use crate::{FixedNetwork, Scalar};

/// The integration method of a [`Controller`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum ControllerMethod {
    /// The classical fourth-order Runge–Kutta method, with compensated summation of the state.
    #[default]
    Rk4,
    /// Plain Euler: the cheapest substep, and the dynamics of a network evolved with Euler steps.
    Euler,
}

impl core::str::FromStr for ControllerMethod {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "rk4" => Ok(Self::Rk4),
            "euler" => Ok(Self::Euler),
            _ => Err(crate::Error::Setting("the controller method must be rk4 or euler")),
        }
    }
}

macro_rules! constructor {
    ($float:ty) => {
        impl<const N: usize, const L: usize> FixedNetwork<$float, N, L> {
            /// A controller for this network, at a state of 0, with the default RK4 substeps.
            pub const fn controller(&self) -> Controller<'_, $float, N, L> {
                let limits = Limits::<$float>::new(
                    self.weights.as_flattened(),
                    self.input_weights.as_flattened(),
                    [&self.tau, &self.bias, &self.gain, &self.drive],
                    self.activation,
                    [[0.0; N]; 2].as_flattened_mut(),
                );
                let (mut arguments, mut neuron) = ([[0.0; 2]; N], 0);
                while neuron < N {
                    let gain = self.gain[neuron] * -core::f64::consts::LOG2_E as $float;
                    arguments[neuron] = [gain, gain * self.bias[neuron]];
                    neuron += 1;
                }
                Controller {
                    network: self,
                    state: [0.0; N],
                    carry: [0.0; N],
                    outputs: [0.0; N],
                    has_outputs: false,
                    has_fast_path: false,
                    arguments,
                    limits,
                    input_ranges: [[<$float>::MIN, <$float>::MAX]; L],
                    method: ControllerMethod::Rk4,
                    max_substep: limits.rk4_substep,
                    max_substep_count: DEFAULT_SUBSTEPS,
                }
            }
        }
    };
}

constructor!(f32);
constructor!(f64);

impl<T: Scalar, const N: usize, const L: usize> Controller<'_, T, N, L> {
    /// Selects plain Euler with its default substeps: at most a twentieth of the least time
    /// constant, and less under strong weights. It can destabilise a weakly damped oscillation.
    #[must_use]
    pub const fn euler(self) -> Self {
        self.substeps(self.limits.euler_substep, self.max_substep_count)
    }

    /// Selects plain Euler with substeps of at most `longest`, and at most `most` of them in a
    /// call. A network that was evolved with Euler steps behaves as it did then if `longest` and
    /// dt are that step.
    ///
    /// A substep of twice the least time constant or more makes every step a
    /// [`Fault::Unusable`](super::Fault::Unusable).
    #[must_use]
    pub const fn substeps(self, longest: T, most: u32) -> Self {
        Self { method: ControllerMethod::Euler, ..self.rk4_substeps(longest, most) }
    }

    /// Like [`substeps`](Self::substeps), but selects RK4.
    #[must_use]
    pub const fn rk4_substeps(self, max_substep: T, max_substep_count: u32) -> Self {
        let method = ControllerMethod::Rk4;
        Self { method, max_substep, max_substep_count, has_fast_path: false, ..self }
    }

    /// Makes an input outside its closed range `[low, high]` a
    /// [`Fault::Input`](super::Fault::Input). An exported interpreter has the ranges that it was
    /// compiled for.
    #[must_use]
    pub const fn input_ranges(self, input_ranges: [[T; 2]; L]) -> Self {
        Self { input_ranges, ..self }
    }
}
