//! What every reader of JSON shares: errors that name the place, and no key given twice.

use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::error::quoted;
use super::io::without_mark;
use super::{Cause, FileError};

/// Parses a JSON object, whose `format`, if it has one, must be `known`. `T` must accept that
/// field. An error names the line, the column and the field.
///
/// ```
/// use ctrnn_core::files::{UniqueKeys, parse_json};
///
/// let error = parse_json::<UniqueKeys>(r#"{"a": {"b": 1, "b": 2}}"#, "mine/1").unwrap_err();
/// assert!(error.to_string().starts_with("line 1: a: duplicate field \"b\""));
/// ```
pub fn parse_json<'a, T: Deserialize<'a>>(
    text: &'a str,
    known: &'static str,
) -> Result<T, FileError> {
    check_version(text, known)?;
    parse_object(text, "the object")
}

/// A newer format has fields that we do not know, and its version is the real cause.
pub(super) fn check_version(text: &str, known: &'static str) -> Result<(), Cause> {
    #[derive(Deserialize)]
    struct Version {
        format: Option<String>,
    }
    let version = serde_json::from_str::<Version>(without_mark(text)).ok();
    check_format(version.and_then(|version| version.format).as_deref(), known)
}

pub(super) fn check_format(found: Option<&str>, known: &'static str) -> Result<(), Cause> {
    match found.filter(|&found| found != known) {
        Some(found) => Err(Cause::Format { found: found.escape_debug().take(60).collect(), known }),
        None => Ok(()),
    }
}

/// `what` finishes "more follows".
pub(super) fn parse_object<'a, T: Deserialize<'a>>(
    text: &'a str,
    what: &str,
) -> Result<T, FileError> {
    let text = without_mark(text);
    match text.trim_start().chars().next() {
        None => return Err(FileError::syntax("the file is empty")),
        // serde would take a list's elements for the fields, in order.
        Some('[') => return Err(FileError::syntax("expected an object in braces, not a list")),
        Some(_) => {}
    }
    serde_json::from_str(text).map_err(|error| {
        // It is read again, slowly, to name the field at fault.
        let reader = &mut serde_json::Deserializer::from_str(text);
        let path = serde_path_to_error::deserialize::<_, T>(reader).err();
        let message = match path.as_ref().map(|traced| traced.path()) {
            None => format!("more follows {what}"),
            Some(path) if path.iter().all(|part| matches!(part, Segment::Unknown)) => {
                explain(text, &error)
            }
            Some(path) => format!("{:.200}: {}", path.to_string(), explain(text, &error)),
        };
        FileError::syntax(format!("{message}, at column {}", error.column())).on_line(error.line())
    })
}

fn explain(text: &str, error: &serde_json::Error) -> String {
    let (line, column) = (error.line(), error.column());
    let message = error.to_string();
    let message = message.trim_end_matches(&format!(" at line {line} column {column}"));
    let line = text.lines().nth(line.saturating_sub(1));
    match line.and_then(|text| text.get(column.saturating_sub(1)..)) {
        Some(rest) if error.is_syntax() => format!("{message}, found {}", quoted(rest)),
        _ => message.to_owned(),
    }
}

/// Any JSON in which no object has a key twice. A plain [`Value`] would keep the last, where a
/// person, or another program, may go by the first.
#[derive(Clone, Debug, PartialEq)]
pub struct UniqueKeys(pub Value);

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Self)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(UniqueKeys(item)) = list.next_element()? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = map.next_key::<String>()? {
            if fields.contains_key(&key) {
                return Err(de::Error::custom(format!("duplicate field {}", quoted(&key))));
            }
            fields.insert(key, map.next_value::<UniqueKeys>()?.0);
        }
        Ok(Value::Object(fields))
    }
}
