//! Running interpreters: with networks as their programs, or as whole networks.

use std::path::{Path, PathBuf};

use ctrnn_core::files::NetworkFile;
use ctrnn_core::{Scalar, Simulation};
use dma::{CheckedNetwork, Interpreter};
use serde::Serialize;

use super::Simulate;
use crate::arguments::number;
use crate::console::Console;
use crate::encode::encode;
use crate::failure::{Failure, Result, in_file};

/// `T:NET`
pub fn switch(text: &str) -> std::result::Result<(f64, PathBuf), String> {
    let (time, path) = text.split_once(':').ok_or("a switch is written T:NET")?;
    Ok((number(time)?, path.into()))
}

impl Simulate {
    /// Runs every neuron of an interpreter or a composition, with its inputs checked.
    pub(super) fn run_checked<T: Scalar + Serialize>(
        &self,
        console: &mut Console,
        simulation: &Simulation,
        file: NetworkFile,
    ) -> Result {
        let path = &self.network;
        let checked = CheckedNetwork::from_file(file).map_err(|error| error.in_file(path))?;
        self.run_one(console, simulation, &checked.cast::<T>().map_err(in_file(path))?)
    }

    pub(super) fn run_program<T: Scalar + Serialize>(
        &self,
        console: &mut Console,
        mut simulation: Simulation,
        target: &Path,
    ) -> Result {
        let interpreter = Interpreter::load(&self.network)?;
        let first = encode(&interpreter, target)?;
        let programmed = if self.switch.is_empty() {
            interpreter.programmed(&first).map_err(in_file(target))?
        } else {
            let mut programs = vec![(0.0, first)];
            for (time, path) in &self.switch {
                programs.push((*time, encode(&interpreter, path)?));
            }
            let schedule = interpreter.schedule(&programs, self.start.inputs()?);
            simulation =
                simulation.inputs(schedule.map_err(|error| Failure::at("--switch", error))?);
            interpreter.reprogrammable()
        };
        // Noise sets the hidden neurons apart, so no few states can stand for them.
        let programmed = if self.noise.is_some() { programmed.unreduced() } else { programmed };
        if !programmed.is_reduced() {
            // Every hidden neuron is stepped, so each must suit the precision.
            interpreter.checked_network().cast::<T>().map_err(in_file(&self.network))?;
        }
        self.run_one(console, &simulation, &programmed.cast::<T>().map_err(in_file(&self.network))?)
    }
}
