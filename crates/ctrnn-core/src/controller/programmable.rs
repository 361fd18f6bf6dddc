//! A controller whose last inputs are a program.

use super::{Controller, Fault};
use crate::Scalar;

/// An interpreter in a control loop. Of its `L` inputs the first `DATA` come with each step, and the
/// `PROGRAM` after them are held until another program is loaded.
///
/// ```
/// use ctrnn_core::{Network, Programmable};
///
/// let network = Network::builder([[0.0_f32]]).input_weights([[1.0, -4.0]]).build()?.to_fixed::<1, 2>()?;
/// let mut controller = Programmable::new(network.controller(), [0.0]);
/// let before = controller.step(&[1.0], 1.0)?[0];
/// controller.load(&[1.0])?;
/// assert!(controller.step(&[1.0], 1.0)?[0] < before);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Programmable<'a, T, const N: usize, const L: usize, const PROGRAM: usize> {
    /// The whole interpreter, for its state and outputs.
    pub controller: Controller<'a, T, N, L>,
    program: [T; PROGRAM],
}

impl<'a, T: Scalar, const N: usize, const L: usize, const PROGRAM: usize>
    Programmable<'a, T, N, L, PROGRAM>
{
    /// `controller`, running `program`.
    pub const fn new(controller: Controller<'a, T, N, L>, program: [T; PROGRAM]) -> Self {
        Self { controller, program }
    }

    /// Takes another program between two steps. The state carries on.
    pub fn load(&mut self, program: &[T; PROGRAM]) -> Result<(), Fault> {
        if let Some(index) =
            program.iter().position(|value| !(T::zero()..=T::one()).contains(value))
        {
            return Err(Fault::Program(index));
        }
        self.program = *program;
        Ok(())
    }

    /// Like [`Controller::step`], with only the data inputs.
    pub fn step<const DATA: usize>(&mut self, data: &[T; DATA], dt: T) -> Result<&[T; N], Fault> {
        const { assert!(DATA + PROGRAM == L, "the data and the program must fill the inputs") };
        let inputs = core::array::from_fn(|input| {
            if input < DATA { data[input] } else { self.program[input - DATA] }
        });
        self.controller.step(&inputs, dt)
    }
}
