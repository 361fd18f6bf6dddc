//! Networks and steps that need neither a heap nor an operating system.

use crate::error::{check_bounded, check_neurons, check_vector};
use crate::runge_kutta::{Sweep, SystemField, Tableau, compensate_sum, needs_compensation};
use crate::{Activation, Error, Place, Scalar, SteepRegion, System};

/// A network of `N` neurons and `L` inputs, held in arrays. It can be a `const`.
///
/// ```
/// use ctrnn_core::{Activation, FixedNetwork, FixedStepper};
///
/// const OSCILLATOR: FixedNetwork<f32, 2> = FixedNetwork {
///     weights: [[4.5, 1.0], [-1.0, 4.5]],
///     input_weights: [[], []],
///     tau: [1.0; 2],
///     bias: [-2.75, -1.75],
///     gain: [1.0; 2],
///     drive: [0.0; 2],
///     activation: Activation::Logistic,
/// };
///
/// OSCILLATOR.check()?;
/// let mut stepper = FixedStepper::rk4([0.0; 2]);
/// stepper.step(&OSCILLATOR, &[], 0.01)?;
/// assert!(OSCILLATOR.output(&stepper.state)[0] > 0.06);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedNetwork<T, const N: usize, const L: usize = 0> {
    /// Row i holds the weights into neuron i.
    pub weights: [[T; N]; N],
    /// Row i holds the weights from the inputs into neuron i.
    pub input_weights: [[T; L]; N],
    /// The time constants.
    pub tau: [T; N],
    /// What is added to each state before the activation.
    pub bias: [T; N],
    /// What multiplies each state, with its bias, before the activation.
    pub gain: [T; N],
    /// A constant input to each neuron.
    pub drive: [T; N],
    /// The function φ.
    pub activation: Activation<T>,
}

impl<T: Scalar, const N: usize, const L: usize> FixedNetwork<T, N, L> {
    /// Checks that every number is finite, and every time constant above 0.
    pub fn check(&self) -> Result<(), Error> {
        check_neurons(N, [&self.tau, &self.bias, &self.gain, &self.drive])?;
        for row in 0..N {
            for (name, weights) in
                [("weights", &self.weights[row][..]), ("input_weights", &self.input_weights[row])]
            {
                for (column, &weight) in weights.iter().enumerate() {
                    Place::Entry(name, row, column).check_finite(weight)?;
                }
            }
        }
        self.activation.check()
    }

    #[inline(always)]
    pub(crate) fn slope(&self, neuron: usize, state: T, outputs: &[T], inputs: &[T]) -> T {
        let add_product = |sum, (&weight, &value): (&T, &T)| weight.multiply_add(value, sum);
        let driven = self.input_weights[neuron]
            .iter()
            .zip(inputs)
            .fold(self.drive[neuron] - state, add_product);
        self.weights[neuron].iter().zip(outputs).fold(driven, add_product) / self.tau[neuron]
    }

    /// The neurons' outputs at `state`.
    #[inline(always)]
    pub fn output(&self, state: &[T; N]) -> [T; N] {
        let mut output = *state;
        self.write_output(state, &mut output);
        output
    }
}

impl<T: Scalar, const N: usize, const L: usize> System for FixedNetwork<T, N, L> {
    type Scalar = T;

    fn dimension(&self) -> usize {
        N
    }

    fn inputs(&self) -> usize {
        L
    }

    #[inline]
    fn derivative(&self, _time: T, state: &[T], inputs: &[T], slope: &mut [T]) {
        let mut output = [T::zero(); N];
        self.write_output(state, &mut output);
        for (neuron, (slope, &state)) in slope.iter_mut().zip(state).take(N).enumerate() {
            *slope = self.slope(neuron, state, &output, inputs);
        }
    }

    #[inline]
    fn write_output(&self, state: &[T], output: &mut [T]) {
        self.activation.write_outputs(state, &self.bias, &self.gain, output);
    }

    fn time_constants(&self) -> &[T] {
        &self.tau
    }

    fn is_autonomous(&self) -> bool {
        true
    }

    fn steep_region(&self, index: usize) -> Option<SteepRegion> {
        SteepRegion::of_neuron(self.activation, *self.gain.get(index)?, self.bias[index])
    }
}

/// Steps a [`FixedNetwork`], or any [`System`] of `N` variables, with no heap.
///
/// ```
/// let stepper = ctrnn_core::FixedStepper::euler([0.5_f32, -0.5]);
/// assert_eq!((stepper.time, stepper.state), (0.0, [0.5, -0.5]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FixedStepper<T: 'static, const N: usize, const STAGES: usize> {
    /// The present state.
    pub state: [T; N],
    /// The sum of the steps taken.
    pub time: T,
    tableau: Tableau<'static, T>,
    /// What has been rounded off `state` and `time`.
    state_residuals: [T; N],
    time_residual: T,
}

impl<T: Scalar, const N: usize> FixedStepper<T, N, 1> {
    /// Euler's method, from `state` at time 0.
    pub fn euler(state: [T; N]) -> Self {
        Self::with_tableau(state, T::TABLEAUS.euler)
    }
}

impl<T: Scalar, const N: usize> FixedStepper<T, N, 2> {
    /// Heun's second-order method, from `state` at time 0.
    pub fn heun(state: [T; N]) -> Self {
        Self::with_tableau(state, T::TABLEAUS.heun)
    }
}

impl<T: Scalar, const N: usize> FixedStepper<T, N, 4> {
    /// The classical fourth-order Runge–Kutta method, from `state` at time 0.
    pub fn rk4(state: [T; N]) -> Self {
        Self::with_tableau(state, T::TABLEAUS.rk4)
    }
}

impl<T: Scalar, const N: usize, const STAGES: usize> FixedStepper<T, N, STAGES> {
    fn with_tableau(state: [T; N], tableau: Tableau<'static, T>) -> Self {
        let zero = T::zero();
        Self { state, time: zero, tableau, state_residuals: [zero; N], time_residual: zero }
    }

    /// Takes one step. After an error, the state and the time are as they were.
    #[inline]
    pub fn step(
        &mut self,
        system: &impl System<Scalar = T>,
        inputs: &[T],
        step: T,
    ) -> Result<(), Error> {
        Place::Field("state").check_length(N, system.dimension())?;
        check_vector("inputs", inputs, system.inputs())?;
        Place::Field("step").check_positive(step)?;
        self.tableau.check_stable(step, system.time_constants())?;

        let mut state = self.state;
        let mut slopes = [[T::zero(); N]; STAGES];
        let mut sweep = Sweep {
            tableau: self.tableau,
            time: self.time,
            step,
            count: 1,
            stages: 0..STAGES,
            steps: None,
            state: &mut state,
            start: &mut [T::zero(); N],
            slopes: slopes.as_flattened_mut(),
        };
        let mut last_slope = [T::zero(); N];
        sweep.run(&mut SystemField { system, inputs, slope: &mut last_slope });
        check_bounded(&state, (self.time + step).as_f64())?;
        // A residual above an ulp is left from before the caller overwrote the public field.
        let compensate = |start: T, increment, rounded, residual: T| {
            let is_current = residual.abs() <= T::epsilon() * start.abs();
            compensate_sum(start, increment, rounded, if is_current { residual } else { T::zero() })
        };
        if needs_compensation(system.time_constants(), step) {
            slopes[STAGES - 1] = last_slope;
            for (index, residual) in self.state_residuals.iter_mut().enumerate() {
                let terms = self.tableau.row(STAGES - 1).iter().zip(&slopes);
                let mean_slope = terms.fold(T::zero(), |sum, (&b, slope)| sum + b * slope[index]);
                (state[index], *residual) =
                    compensate(self.state[index], step * mean_slope, state[index], *residual);
            }
        }
        self.state = state;
        (self.time, self.time_residual) =
            compensate(self.time, step, self.time + step, self.time_residual);
        Ok(())
    }
}
