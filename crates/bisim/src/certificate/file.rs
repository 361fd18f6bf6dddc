//! The certificate's file. It may come from anyone, so its size is measured before it is built.

use std::io;
use std::path::Path;

use ctrnn_core::files::{
    Cause, FileError, UniqueKeys, parse_json, read_text_up_to, write_atomically,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Certificate, PairClaim};

const FORMAT: &str = "ctrnn-certificate/1";
const MAX_BYTES: u64 = 256 << 20;
/// Each takes some 32 bytes once it is read. A list counts as 4 values, and an object as 20.
const MAX_VALUES: u64 = 16_000_000;
/// Of all sparse matrices together. They take memory, but no room in the file.
const MAX_ROWS_AND_COLUMNS: u64 = 2_000_000;

#[derive(Serialize)]
struct Versioned<'a, T> {
    format: &'static str,
    #[serde(flatten)]
    claim: &'a T,
}

impl Certificate {
    /// The text of its file. One that would be too large to read back is refused.
    pub fn to_json(&self) -> Result<String, FileError> {
        let text = match self {
            Self::Pair(claim) => serde_json::to_string(&Versioned { format: FORMAT, claim }),
            Self::Chain(claim) => serde_json::to_string(&Versioned { format: FORMAT, claim }),
        };
        let text = text.map_err(io::Error::from)? + "\n";
        Self::from_json(&text).map(|_| text)
    }

    /// Parses the text of a file. Nothing is [checked](Self::check) yet.
    pub fn from_json(text: &str) -> Result<Self, FileError> {
        at_most("bytes", text.len() as u64, MAX_BYTES)?;
        let weight = |byte| match byte {
            b',' => 1,
            b'[' => 4,
            b'{' => 20,
            _ => 0,
        };
        at_most("values", text.bytes().map(weight).sum(), MAX_VALUES)?;
        let UniqueKeys(mut value) = parse_json(text, FORMAT)?;
        at_most("rows and columns", rows_and_columns(&value), MAX_ROWS_AND_COLUMNS)?;
        let format = value.as_object_mut().and_then(|fields| fields.remove("format"));
        if format.is_none_or(|format| format != FORMAT) {
            return Err(syntax(format!("a certificate must have \"format\": \"{FORMAT}\"")));
        }
        if value.get("links").is_some() {
            return typed(value).map(Self::Chain);
        }
        let claim: Box<PairClaim> = typed(value)?;
        claim.checked_program().map_err(syntax)?;
        Ok(Self::Pair(claim))
    }

    /// Writes its file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let text = self.to_json().map_err(|error| error.in_file(path.as_ref()))?;
        write_atomically(path, |out| out.write_all(text.as_bytes()))
    }

    /// Reads a file. Nothing is [checked](Self::check) yet.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::from_json(&read_text_up_to(&path, MAX_BYTES)?)
            .map_err(|error| error.in_file(path.as_ref()))
    }
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, FileError> {
    serde_path_to_error::deserialize(value).map_err(syntax)
}

/// The parser has limited the depth.
fn rows_and_columns(value: &Value) -> u64 {
    let of_field = |(name, value): (&String, &Value)| match value.as_u64() {
        Some(count) if name == "rows" || name == "columns" => count,
        _ => rows_and_columns(value),
    };
    match value {
        Value::Object(fields) => fields.iter().map(of_field).fold(0, u64::saturating_add),
        Value::Array(items) => items.iter().map(rows_and_columns).fold(0, u64::saturating_add),
        _ => 0,
    }
}

fn at_most(what: &str, count: u64, limit: u64) -> Result<(), FileError> {
    let refusal =
        || syntax(format!("the certificate has {count} {what}, but the limit is {limit}"));
    if count <= limit { Ok(()) } else { Err(refusal()) }
}

fn syntax(message: impl ToString) -> FileError {
    Cause::Syntax(message.to_string()).into()
}
