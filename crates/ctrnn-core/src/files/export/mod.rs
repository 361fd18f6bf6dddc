//! Networks for other programs: Rust and C source, Beer's `.ns`, and JSON.

mod c;
mod interpreter;
mod rust;

use std::fmt::Write;
use std::path::Path;

pub use interpreter::InterpreterLimits;

use super::{Cause, FileError, NetworkFile, beer, json, write_atomically};
use crate::controller::dynamic::MAX_WEIGHTS;
use crate::controller::{Limits, Schedule};
use crate::error::check_limit;
use crate::{ControllerMethod, DEFAULT_SUBSTEPS, Error, Network, Place, Scalar};

/// What a network can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// Our own format.
    Json,
    /// Beer's format. It has no inputs, no drive and only the logistic function.
    Ns,
    /// A module that needs only this crate, with its default features off.
    Rust,
    /// One C99 file that needs no maths library, and links from C++.
    C,
}

/// A network on its way out. What the target cannot hold is refused by name.
///
/// ```
/// use ctrnn_core::Network;
/// use ctrnn_core::files::{Export, NetworkFile, Target};
///
/// let file = NetworkFile::from(Network::builder([[5.0]]).drive([1.0]).build()?);
/// assert!(Export::new(&file, Target::C).name("leg").to_text()?.contains("int leg_step("));
/// assert!(Export::new(&file, Target::Ns).to_text().unwrap_err().to_string().contains("drive"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Export<'a> {
    file: &'a NetworkFile,
    target: Target,
    name: &'a str,
    is_single: bool,
    method: Option<ControllerMethod>,
    period: Option<f64>,
}

/// What source code states about its controller, beside the network.
struct ControllerSpec<'a, T> {
    method: ControllerMethod,
    limits: Limits<T>,
    /// The maximum RK4 substep: that of `limits`, or a longer one for an interpreter.
    rk4_substep: T,
    /// `[low, high]` for each input of an interpreter; empty for a plain network.
    input_ranges: Vec<[T; 2]>,
    interpreter: Option<&'a serde_json::Value>,
}

impl<T: Scalar> ControllerSpec<'_, T> {
    fn get_max_substep(&self) -> T {
        match self.method {
            ControllerMethod::Rk4 => self.rk4_substep,
            ControllerMethod::Euler => self.limits.euler_substep,
        }
    }
}

impl<'a> Export<'a> {
    /// In f64, under the name `ctrnn`.
    pub fn new(file: &'a NetworkFile, target: Target) -> Self {
        Self { file, target, name: "ctrnn", is_single: false, method: None, period: None }
    }

    /// What the names in a C file start with.
    pub fn name(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// Rounds every number to `f32` or `f64`, which source code then computes in.
    pub fn precision<T: Scalar>(self) -> Self {
        Self { is_single: size_of::<T>() == 4, ..self }
    }

    /// The integration method of the controller in source code; RK4 by default.
    pub fn controller(self, method: ControllerMethod) -> Self {
        Self { method: Some(method), ..self }
    }

    /// Refuses source code whose controller would overrun when it is called with dt = `period`.
    pub fn period(self, period: f64) -> Self {
        Self { period: Some(period), ..self }
    }

    /// The maximum substep of the controller in source code. A call accepts a dt of up to
    /// [`DEFAULT_SUBSTEPS`] times this.
    pub fn max_substep(&self) -> Result<f64, FileError> {
        Ok(if self.is_single {
            self.specify_controller(&self.file.network.cast::<f32>()?)?.get_max_substep().into()
        } else {
            self.specify_controller(&self.file.network)?.get_max_substep()
        })
    }

    /// The text of the file.
    pub fn to_text(&self) -> Result<String, FileError> {
        if self.is_single {
            self.text_of(&self.file.network.cast::<f32>()?)
        } else {
            self.text_of(&self.file.network)
        }
    }

    /// Writes the file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let text = self.to_text()?;
        write_atomically(path, |out| out.write_all(text.as_bytes()))
    }

    fn text_of<T: Scalar>(&self, network: &Network<T>) -> Result<String, FileError> {
        let refuse = |part| Err(Cause::Inexpressible { target: self.target, part }.into());
        let interpreter = self.file.interpreter.as_ref();
        let is_source = matches!(self.target, Target::Rust | Target::C);
        if !is_source && (self.method.is_some() || self.period.is_some()) {
            return refuse("a controller's method or period");
        }
        if self.target == Target::Ns {
            let columns = network.neurons() + network.inputs();
            check_limit("weights", network.neurons() as f64 * columns as f64, MAX_WEIGHTS)?;
        }
        match self.target {
            Target::Json if self.is_single && interpreter.is_some() => {
                refuse("an interpreter whose weights are rounded")
            }
            Target::Json => Ok(json::to_text(&network.cast()?, interpreter)?),
            Target::Ns if interpreter.is_some() => refuse("the interpreter field"),
            Target::Ns => {
                beer::to_text(&network.cast()?, &self.file.extra_numbers).map_or_else(refuse, Ok)
            }
            Target::Rust => Ok(rust::module(network, &self.specify_controller(network)?)),
            Target::C => c::file(network, &self.specify_controller(network)?, self.name),
        }
    }

    fn specify_controller<T: Scalar>(
        &self,
        network: &Network<T>,
    ) -> Result<ControllerSpec<'a, T>, FileError> {
        let limits = Limits::from_network(network)?;
        let mut spec = ControllerSpec {
            method: self.method.unwrap_or_default(),
            limits,
            rk4_substep: limits.rk4_substep,
            input_ranges: Vec::new(),
            interpreter: self.file.interpreter.as_ref(),
        };
        if let Some(field) = spec.interpreter {
            let interpreter = InterpreterLimits::<T>::new(field, &self.file.network)?;
            spec.rk4_substep = spec.rk4_substep.max(interpreter.rk4_substep);
            spec.input_ranges = interpreter.input_ranges;
        }
        if let Some(period) = self.period {
            Place::Field("period").check_positive(period)?;
            let (max_substep, max_count) = (spec.get_max_substep(), DEFAULT_SUBSTEPS);
            let schedule = Schedule::new(T::from_f64(period), max_substep, max_count);
            if schedule.is_ok_and(|schedule| schedule.is_overrun) {
                Err(Error::Period { period, max_substep: max_substep.as_f64(), max_count })?;
            }
        }
        Ok(spec)
    }
}

/// `values` between `open` and `close`, with every digit.
fn list<T: Scalar>(
    values: impl IntoIterator<Item = T>,
    [open, suffix, close]: [&str; 3],
) -> String {
    let mut text = open.to_owned();
    for (index, value) in values.into_iter().enumerate() {
        let _ = write!(text, "{}{value:?}{suffix}", if index == 0 { "" } else { ", " });
    }
    text + close
}

/// An interpreter's layout for a line comment: JSON in ASCII, with nothing that could end the
/// comment or join it to the next line.
fn comment(interpreter: &serde_json::Value) -> String {
    let is_plain = |c: char| c == ' ' || c.is_ascii_graphic() && !"\\*?".contains(c);
    interpreter.to_string().replace(|c| !is_plain(c), "_")
}
