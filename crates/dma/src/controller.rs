//! An interpreter as a controller, without a detour through exported source code.

use ctrnn_core::files::{FileError, InterpreterLimits};
use ctrnn_core::{Controller, Place, Scalar};

use crate::Interpreter;

impl Interpreter {
    /// Gives a controller of [`network`](Self::network) the settings that an export has: it faults
    /// on an input outside the range that was compiled for, and takes the longest RK4 substeps that
    /// resolve every program. Like an export, it refuses `f32` unless it was compiled for `f32`.
    ///
    /// ```
    /// use ctrnn_core::{Fault, Network, Programmable};
    ///
    /// let target = Network::builder([[1.0]]).input_weights([[2.0]]).build()?;
    /// let interpreter = dma::Compiler::new(-2.0..=2.0).input_range(0.0..=1.0).compile(&target)?;
    /// let network = interpreter.network().to_fixed::<11, 3>()?;
    /// let controller = interpreter.configure_controller(network.controller())?;
    /// let mut running = Programmable::new(controller, [0.75, 1.0]);
    /// assert_eq!(running.step(&[-100.0], 0.01), Err(Fault::Input(0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn configure_controller<'a, T: Scalar, const N: usize, const L: usize>(
        &self,
        controller: Controller<'a, T, N, L>,
    ) -> Result<Controller<'a, T, N, L>, FileError> {
        Place::Field("the controller's state").check_length(N, self.network().neurons())?;
        Place::Field("the controller's inputs").check_length(L, self.network().inputs())?;
        let limits = InterpreterLimits::<T>::new(&self.serialize_field(), self.network())?;
        let max_substep = limits.rk4_substep.max(controller.longest_substep());
        Ok(controller
            .rk4_substeps(max_substep, controller.most_substeps())
            .input_ranges(std::array::from_fn(|input| limits.input_ranges[input])))
    }
}
