//! A network in a control loop: no heap, no panic, and a bounded cost.

#[cfg(feature = "std")]
pub(crate) mod dynamic;
mod limits;
mod programmable;
mod rk4;
mod settings;

pub use limits::{DEFAULT_SUBSTEPS, Limits};
pub use programmable::Programmable;
pub use rk4::CARRY_RATIO;
pub use settings::ControllerMethod;

use rk4::{HeldNetwork, Rk4};

use crate::runge_kutta::{Field, Stage, Sweep};
use crate::sigmoid::finite_binary_sigmoid;
use crate::{Activation, FixedNetwork, Scalar};

/// Why a controller did not do as it was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// This input is NaN, outside its range, or so large that the state would overflow. Nothing
    /// changed.
    #[error("input {0} is NaN or out of range")]
    Input(usize),
    /// dt is negative or NaN. Nothing changed.
    #[error("dt is negative or NaN")]
    Time,
    /// dt needs more substeps than the cap. The state has moved on by that many, and no further.
    #[error("dt needs more substeps than the cap")]
    Overrun,
    /// This element of a state to restore is not a usable number. Nothing changed.
    #[error("element {0} of the state is not a usable number")]
    State(usize),
    /// This value of a program is not within [0, 1]. Nothing changed.
    #[error("value {0} of the program is not from 0 to 1")]
    Program(usize),
    /// The network has a number that is not valid, or the substeps would diverge.
    #[error("the network or its substeps are not valid")]
    Unusable,
}

/// A [`FixedNetwork`] and its state, stepped from a control loop.
///
/// Each call divides its dt into at most [`DEFAULT_SUBSTEPS`] equal substeps of the classical
/// Runge–Kutta method. Their length follows from the time constants and from a bound on the
/// Jacobian's eigenvalues, so that every stable equilibrium stays stable. [`euler`](Self::euler)
/// and [`substeps`](Self::substeps) select plain Euler.
///
/// ```
/// use ctrnn_core::{Activation, Controller, Fault, FixedNetwork};
///
/// static NETWORK: FixedNetwork<f32, 1, 1> = FixedNetwork {
///     weights: [[0.0]],
///     input_weights: [[2.0]],
///     tau: [0.1],
///     bias: [0.0],
///     gain: [1.0],
///     drive: [0.0],
///     activation: Activation::Logistic,
/// };
/// const FRESH: Controller<f32, 1, 1> = NETWORK.controller();
///
/// let mut controller = FRESH;
/// let [motor] = *controller.step(&[1.0], 0.02)?;
/// assert!((motor - 0.58965).abs() < 1e-5); // σ(2·(1 − e^(−0.2)))
/// assert_eq!(controller.step(&[f32::NAN], 0.02), Err(Fault::Input(0)));
/// # Ok::<(), Fault>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Controller<'a, T, const N: usize, const L: usize = 0> {
    network: &'a FixedNetwork<T, N, L>,
    state: [T; N],
    /// The rounding error of RK4's last addition to `state`.
    carry: [T; N],
    /// Those of `state`, kept so that a step takes each activation once. No `const` can hold them.
    outputs: [T; N],
    has_outputs: bool,
    /// Whether `outputs` is current, the settings are valid, and the method is plain Euler.
    has_fast_path: bool,
    /// The gain and the offset that turn each state into the logistic function's argument in base two.
    arguments: [[T; 2]; N],
    limits: Limits<T>,
    input_ranges: [[T; 2]; L],
    method: ControllerMethod,
    max_substep: T,
    max_substep_count: u32,
}

/// The equal substeps of one call.
#[derive(Clone, Copy)]
pub(crate) struct Schedule<T> {
    pub count: u32,
    pub substep: T,
    /// Whether they cover less than the call's dt.
    pub is_overrun: bool,
}

impl<T: Scalar> Schedule<T> {
    #[inline(always)]
    pub fn new(dt: T, max_substep: T, max_count: u32) -> Result<Self, Fault> {
        if dt.is_nan() || dt < T::zero() {
            return Err(Fault::Time);
        }
        // `ceil` would link a kilobyte of software remainders.
        let ratio = dt / max_substep;
        let needed = ratio
            .to_u32()
            .and_then(|whole| whole.checked_add(u32::from(T::from(whole) < Some(ratio))))
            .filter(|&needed| needed <= max_count);
        Ok(Self {
            count: needed.unwrap_or(max_count),
            substep: needed.and_then(T::from).map_or(max_substep, |count| dt / count),
            is_overrun: needed.is_none(),
        })
    }
}

impl<T: Scalar, const N: usize, const L: usize> Controller<'_, T, N, L> {
    /// Moves on by `dt` with `inputs` held, and returns the outputs.
    #[inline(always)]
    pub fn step(&mut self, inputs: &[T; L], dt: T) -> Result<&[T; N], Fault> {
        let is_rejected = |(&input, &[low, high]): (&T, &[T; 2])| {
            !(self.is_usable(input) && low <= input && input <= high)
        };
        if let Some(input) = inputs.iter().zip(&self.input_ranges).position(is_rejected) {
            return Err(if self.is_valid() { Fault::Input(input) } else { Fault::Unusable });
        }
        if !(self.has_fast_path && dt > T::zero() && dt <= self.max_substep) {
            return self.take_substeps(inputs, dt);
        }
        self.take_euler_substep(inputs, dt);
        Ok(&self.outputs)
    }

    /// Every call but a single Euler substep, whose instructions `#[cold]` keeps contiguous.
    #[cold]
    fn take_substeps(&mut self, inputs: &[T; L], dt: T) -> Result<&[T; N], Fault> {
        if !self.is_valid() {
            return Err(Fault::Unusable);
        }
        let schedule = Schedule::new(dt, self.max_substep, self.max_substep_count)?;
        self.outputs();
        self.has_fast_path = self.method == ControllerMethod::Euler;
        match self.method {
            ControllerMethod::Rk4 => self.take_rk4_substeps(inputs, dt, schedule),
            ControllerMethod::Euler => {
                (0..schedule.count).for_each(|_| self.take_euler_substep(inputs, schedule.substep));
            }
        }
        if schedule.is_overrun { Err(Fault::Overrun) } else { Ok(&self.outputs) }
    }

    #[inline(never)]
    fn take_rk4_substeps(&mut self, inputs: &[T; L], dt: T, schedule: Schedule<T>) {
        let Self { network, state, carry, outputs, arguments, .. } = self;
        let (stage, mean_slope) = (&mut [T::zero(); N], &mut [T::zero(); N]);
        let mut rk4 = Rk4 { tau: &network.tau, state, carry, outputs, stage, mean_slope };
        rk4.advance(&HeldArrays { network, arguments, inputs }, dt, schedule);
    }

    #[inline(never)]
    fn take_euler_substep(&mut self, inputs: &[T; L], step: T) {
        let mut state = self.state;
        let mut sweep = Sweep {
            tableau: T::TABLEAUS.euler,
            time: T::zero(),
            step,
            count: 1,
            stages: 0..1,
            steps: None,
            state: &mut state,
            start: &mut [T::zero(); N],
            slopes: &mut [T::zero(); N],
        };
        sweep.run(&mut KnownOutputs { network: self.network, outputs: &self.outputs, inputs });
        self.state = state;
        if self.network.activation == Activation::Logistic {
            write_logistic_outputs(&self.arguments, &state, &mut self.outputs);
        } else {
            self.update_outputs();
        }
    }

    /// A call with one argument leaves the registers of `take_euler_substep` free.
    #[inline(never)]
    fn update_outputs(&mut self) {
        write_outputs(self.network, &self.arguments, &self.state, &mut self.outputs);
    }

    /// Whether the network is valid, and the substeps cannot diverge on the leak.
    fn is_valid(&self) -> bool {
        self.max_substep > T::zero()
            && self.max_substep < self.limits.unstable_substep
            && self.max_substep_count > 0
    }

    fn is_usable(&self, value: T) -> bool {
        value.abs() <= self.limits.max_input
    }

    /// The outputs at the present state.
    pub fn outputs(&mut self) -> &[T; N] {
        if !core::mem::replace(&mut self.has_outputs, true) {
            self.update_outputs();
        }
        &self.outputs
    }

    /// The present state, to save. Where dt is below τ/128, RK4 also carries a rounding error from
    /// call to call; copy the controller to save that too.
    pub fn state(&self) -> [T; N] {
        self.state
    }

    /// Goes back to a saved state, or on to any other.
    pub fn restore(&mut self, state: [T; N]) -> Result<(), Fault> {
        if let Some(element) = state.iter().position(|value| !self.is_usable(*value)) {
            return Err(Fault::State(element));
        }
        self.set_state(state);
        Ok(())
    }

    /// Goes back to a state of 0.
    pub fn reset(&mut self) {
        self.set_state([T::zero(); N]);
    }

    fn set_state(&mut self, state: [T; N]) {
        (self.state, self.carry) = (state, [T::zero(); N]);
        (self.has_outputs, self.has_fast_path) = (false, false);
    }

    /// The integration method.
    pub fn method(&self) -> ControllerMethod {
        self.method
    }

    /// The longest substep, or 0 if the controller is unusable. A dt of up to this takes only one.
    pub fn longest_substep(&self) -> T {
        if self.is_valid() { self.max_substep } else { T::zero() }
    }

    /// The most substeps in one call.
    pub fn most_substeps(&self) -> u32 {
        self.max_substep_count
    }
}

#[inline(always)]
fn write_logistic_outputs<T: Scalar, const N: usize>(
    arguments: &[[T; 2]; N],
    state: &[T; N],
    outputs: &mut [T; N],
) {
    for ((output, state), [gain, offset]) in outputs.iter_mut().zip(state).zip(arguments) {
        *output = finite_binary_sigmoid(state.multiply_add(*gain, *offset));
    }
}

#[inline(never)]
fn write_outputs<T: Scalar, const N: usize, const L: usize>(
    network: &FixedNetwork<T, N, L>,
    arguments: &[[T; 2]; N],
    state: &[T; N],
    outputs: &mut [T; N],
) {
    match network.activation {
        Activation::Logistic => write_logistic_outputs(arguments, state, outputs),
        _ => *outputs = network.output(state),
    }
}

struct HeldArrays<'a, T, const N: usize, const L: usize> {
    network: &'a FixedNetwork<T, N, L>,
    arguments: &'a [[T; 2]; N],
    inputs: &'a [T; L],
}

impl<T: Scalar, const N: usize, const L: usize> HeldNetwork<T> for HeldArrays<'_, T, N, L> {
    #[inline(always)]
    fn compute_slope(&self, neuron: usize, state: T, outputs: &[T]) -> T {
        self.network.slope(neuron, state, outputs, self.inputs)
    }

    #[inline(always)]
    fn write_outputs(&self, state: &[T], outputs: &mut [T]) {
        if let (Some(state), Some(outputs)) = (state.first_chunk(), outputs.first_chunk_mut()) {
            write_outputs(self.network, self.arguments, state, outputs);
        }
    }
}

struct KnownOutputs<'a, T, const N: usize, const L: usize> {
    network: &'a FixedNetwork<T, N, L>,
    outputs: &'a [T; N],
    inputs: &'a [T; L],
}

impl<T: Scalar, const N: usize, const L: usize> Field<T> for KnownOutputs<'_, T, N, L> {
    #[inline(always)]
    fn evaluate(&mut self, _time: T, state: &mut [[T; 1]], stage: &mut Stage<'_, T>) {
        for neuron in 0..N {
            let slope = self.network.slope(neuron, state[neuron][0], self.outputs, self.inputs);
            stage.absorb(neuron, [slope], state);
        }
    }
}
