//! The file of an interpreter or a composition: a plain network, and an `interpreter` field that
//! says how it was compiled, or which ranges its inputs have.

use std::path::Path;

use ctrnn_core::Network;
use ctrnn_core::files::{Cause, FileError, NetworkFile};
use serde::{Deserialize, Serialize};

use crate::anatomy::Anatomy;
use crate::input_limits::InputLimit;
use crate::{CheckedNetwork, Compiler, Interpreter};

const FORMAT: &str = "dma/1";
const COMPOSITION_FORMAT: &str = "dma-composition/1";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Field {
    format: String,
    settings: Compiler,
    /// With 0 for what is programmable.
    target: Network,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CompositionField {
    format: String,
    input_limits: Vec<InputLimit>,
    #[serde(default)]
    needs_f64: bool,
}

impl Interpreter {
    /// Writes a network file that any reader can simulate, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let mut file = NetworkFile::from(self.network().clone());
        file.interpreter = Some(self.serialize_field());
        file.save(path)
    }

    /// The `interpreter` field of its file.
    pub(crate) fn serialize_field(&self) -> serde_json::Value {
        serde_json::json!(Field {
            format: FORMAT.to_owned(),
            settings: self.anatomy.settings.clone(),
            target: self.anatomy.target().clone(),
        })
    }

    /// Reads a file that [`save`](Self::save) wrote. One whose weights were edited is refused.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("interpreter.json");
    /// let interpreter = dma::Compiler::new(0.0..=10.0).compile(&ctrnn_core::Network::new([[5.0]])?)?;
    /// interpreter.save(&path)?;
    /// assert_eq!(dma::Interpreter::load(&path)?, interpreter);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_file(&NetworkFile::load(&path)?).map_err(|error| error.in_file(path.as_ref()))
    }

    /// Whether a file claims to hold an interpreter, and not a composition or a bare network.
    pub fn is_in_file(file: &NetworkFile) -> bool {
        file.interpreter.as_ref().is_some_and(|field| field["format"] != COMPOSITION_FORMAT)
    }

    /// The interpreter in a file that is already read.
    pub fn from_file(file: &NetworkFile) -> Result<Self, FileError> {
        let rebuilt = read_anatomy(file)?.map(Self::new).transpose().map_err(field_error)?;
        rebuilt.filter(|rebuilt| *rebuilt.network() == file.network).ok_or_else(|| {
            syntax_error("the network is not the one that its \"interpreter\" field describes: compile it again")
        })
    }
}

impl CheckedNetwork {
    /// Writes a network file with the ranges of its inputs, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let mut file = NetworkFile::from(self.network.clone());
        if !self.input_limits.is_empty() || self.needs_f64 {
            file.interpreter = Some(serde_json::json!(CompositionField {
                format: COMPOSITION_FORMAT.to_owned(),
                input_limits: self.input_limits.clone(),
                needs_f64: self.needs_f64,
            }));
        }
        file.save(path)
    }

    /// The network in a file, with the ranges that its `interpreter` field gives, if it has one.
    /// An interpreter whose weights were edited keeps its ranges, and one that was resized has none.
    pub fn from_file(file: NetworkFile) -> Result<Self, FileError> {
        let input_count = file.network.inputs();
        let (input_limits, needs_f64) = match &file.interpreter {
            None => (Vec::new(), false),
            // Another program's field, which this crate does not interpret.
            Some(field) if !field["format"].is_string() => (Vec::new(), false),
            Some(_) if Interpreter::is_in_file(&file) => {
                let anatomy = read_anatomy(&file)?;
                anatomy
                    .map(|it| (it.input_limits(input_count), it.settings.needs_f64()))
                    .unwrap_or_default()
            }
            Some(field) => {
                let field = CompositionField::deserialize(field).map_err(field_error)?;
                (field.input_limits, field.needs_f64)
            }
        };
        for (index, InputLimit { terms, .. }) in input_limits.iter().enumerate() {
            if terms.is_empty() || terms.iter().any(|&(input, _)| input >= input_count) {
                return Err(field_error(format!(
                    "input_limits[{index}].terms must name at least one input, each below {input_count}"
                )));
            }
        }
        Ok(Self { network: file.network, input_limits, needs_f64 })
    }
}

/// What the file's field describes; `None` if the size shows that its network is another one.
fn read_anatomy(file: &NetworkFile) -> Result<Option<Anatomy>, FileError> {
    let field = file.interpreter.as_ref().filter(|_| Interpreter::is_in_file(file));
    let field = field
        .ok_or_else(|| syntax_error("this network is not an interpreter: compile it first"))?;
    if let Some(found) = field["format"].as_str().filter(|&found| found != FORMAT) {
        return Err(Cause::Format { found: found.to_owned(), known: FORMAT }.into());
    }
    let Field { settings, target, .. } = Field::deserialize(field).map_err(field_error)?;
    if settings.slot_count(&target) + target.inputs() as f64 > file.network.inputs() as f64 {
        return Ok(None);
    }
    let anatomy = Anatomy::new(&settings, &target).map_err(field_error)?;
    Ok((anatomy.neurons() == file.network.neurons() as f64).then_some(anatomy))
}

fn syntax_error(message: impl ToString) -> FileError {
    Cause::Syntax(message.to_string()).into()
}

fn field_error(cause: impl std::fmt::Display) -> FileError {
    syntax_error(format!("interpreter: {cause}"))
}
