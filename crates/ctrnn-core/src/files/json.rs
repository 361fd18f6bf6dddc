//! The network file.

use std::io::{self, Write};
use std::path::Path;
use std::{fmt, mem};

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::matrix::Array;
use super::strict::{UniqueKeys, check_format, check_version, parse_object};
use super::{Cause, FileError, NetworkFile, has_extension, write_atomically};
use crate::{Activation, Network, Weights};

/// The version of the network format that is read and written.
const FORMAT: &str = "ctrnn/1";

/// The fields as they are written.
#[derive(Serialize)]
struct Fields<'a> {
    format: &'static str,
    weights: &'a Weights,
    tau: &'a [f64],
    bias: &'a [f64],
    gain: &'a [f64],
    drive: &'a [f64],
    #[serde(skip_serializing_if = "Option::is_none")]
    input_weights: Option<&'a Weights>,
    activation: Activation,
    #[serde(skip_serializing_if = "Option::is_none")]
    interpreter: Option<&'a Value>,
}

impl<'a> Fields<'a> {
    fn new(network: &'a Network, interpreter: Option<&'a Value>) -> Self {
        Self {
            format: FORMAT,
            weights: &network.weights,
            tau: &network.tau,
            bias: &network.bias,
            gain: &network.gain,
            drive: &network.drive,
            input_weights: (network.inputs() > 0).then_some(&network.input_weights),
            activation: network.activation,
            interpreter,
        }
    }
}

/// The fields as they are read.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a network: an object with at least \"weights\"")]
struct ParsedFields {
    format: Option<String>,
    weights: Weights,
    #[serde(default, deserialize_with = "deserialize_present")]
    tau: Option<Array>,
    #[serde(default, deserialize_with = "deserialize_present")]
    bias: Option<Array>,
    #[serde(default, deserialize_with = "deserialize_present")]
    gain: Option<Array>,
    #[serde(default, deserialize_with = "deserialize_present")]
    drive: Option<Array>,
    #[serde(default, deserialize_with = "deserialize_present")]
    input_weights: Option<Array>,
    activation: Option<Activation>,
    interpreter: Option<UniqueKeys>,
}

/// Keeps `null` distinct from an absent field.
fn deserialize_present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Array>, D::Error> {
    Array::deserialize(from).map(Some)
}

impl ParsedFields {
    fn into_file(self) -> Result<NetworkFile, Cause> {
        check_format(self.format.as_deref(), FORMAT)?;
        let neurons = self.weights.rows();
        let make_error = |name: &str, cause: String| Cause::Syntax(format!("{name}: {cause}"));
        // With one neuron a field may be a bare number, and MATLAB and JavaScript write NaN as null.
        let check_null = |name: &str, field: Option<Array>| match field {
            Some(Array::Null) if neurons == 1 => Err(make_error(
                name,
                "null is ambiguous in a network of one neuron: it may be NaN, infinity or the \
                 default; write a number, or omit the field"
                    .to_owned(),
            )),
            field => Ok(field.unwrap_or(Array::Null)),
        };

        let mut builder =
            Network::builder(self.weights).activation(self.activation.unwrap_or_default());
        let network = &mut builder.0;
        for (name, vector, field) in [
            ("tau", &mut network.tau, self.tau),
            ("bias", &mut network.bias, self.bias),
            ("gain", &mut network.gain, self.gain),
            ("drive", &mut network.drive, self.drive),
        ] {
            let values = check_null(name, field)?.into_vector();
            if let Some(values) = values.map_err(|cause| make_error(name, cause))? {
                *vector = values;
            }
        }
        let matrix = check_null("input_weights", self.input_weights)?.into_matrix(neurons);
        if let Some(matrix) = matrix.map_err(|cause| make_error("input_weights", cause))? {
            network.input_weights = matrix;
        }
        let interpreter = self.interpreter.map(|UniqueKeys(value)| value);
        Ok(NetworkFile { interpreter, ..builder.build()?.into() })
    }
}

pub(super) fn parse(text: &str) -> Result<NetworkFile, FileError> {
    match parse_object::<ParsedFields>(text, "the network (a population belongs in a .jsonl file)")
    {
        Ok(fields) => Ok(fields.into_file()?),
        // Running these checks first would parse every valid file three times.
        Err(error) => {
            check_features(text)?;
            check_version(text, FORMAT)?;
            Err(error)
        }
    }
}

/// Rejects the fields of `ctrnn/2` by the name of their feature.
fn check_features(text: &str) -> Result<(), Cause> {
    #[derive(Deserialize)]
    struct Features {
        format: Option<String>,
        gap_weights: Option<IgnoredAny>,
        form: Option<IgnoredAny>,
        readout: Option<IgnoredAny>,
    }
    let Ok(features) = parse_object::<Features>(text, "") else { return Ok(()) };
    let names: Vec<_> = [
        features.gap_weights.map(|_| "gap junctions (`gap_weights`)"),
        features.form.map(|_| "a choice of equation (`form`)"),
        features.readout.map(|_| "a read-out (`readout`)"),
    ]
    .into_iter()
    .flatten()
    .collect();
    if names.is_empty() {
        return Ok(());
    }
    let version_error = check_format(features.format.as_deref(), FORMAT).err();
    let suffix = version_error.map_or_else(String::new, |cause| format!("; {cause}"));
    Err(Cause::Unsupported(names.join(" or ") + &suffix))
}

pub(super) fn write(
    path: &Path,
    network: &Network,
    interpreter: Option<&Value>,
) -> Result<(), FileError> {
    write_atomically(path, |out| {
        write_to(out, &Fields::new(network, interpreter), has_extension(path, "jsonl"))
    })
}

pub(super) fn to_text(network: &Network, interpreter: Option<&Value>) -> io::Result<String> {
    let mut text = Vec::new();
    write_to(&mut text, &Fields::new(network, interpreter), false)?;
    String::from_utf8(text).map_err(io::Error::other)
}

fn write_to(out: &mut dyn Write, fields: &Fields<'_>, on_one_line: bool) -> io::Result<()> {
    if on_one_line {
        serde_json::to_writer(&mut *out, fields)?;
    } else {
        fields.serialize(&mut serde_json::Serializer::with_formatter(
            &mut *out,
            RowPerLine::default(),
        ))?;
    }
    writeln!(out)
}

/// Puts each field, and each row of a matrix, on a line of its own.
#[derive(Default)]
struct RowPerLine {
    objects: usize,
    arrays: usize,
    just_closed_row: bool,
}

impl serde_json::ser::Formatter for RowPerLine {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.objects += 1;
        out.write_all(b"{")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.objects -= 1;
        out.write_all(if self.objects == 0 { b"\n}" } else { b"}" })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b"," })?;
        out.write_all(if self.objects == 1 { b"\n  " } else { b"" })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays += 1;
        out.write_all(if self.arrays == 2 { b"\n    [" } else { b"[" })
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.arrays -= 1;
        let closes_matrix =
            mem::replace(&mut self.just_closed_row, self.arrays == 1) && self.arrays == 0;
        out.write_all(if closes_matrix { b"\n  ]" } else { b"]" })
    }
}

impl Serialize for Network {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Fields::new(self, None).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(ParsedFields::deserialize(deserializer)?.into_file().map_err(de::Error::custom)?.network)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sigmoid {
    a: f64,
    b: f64,
    c: f64,
}

impl Serialize for Activation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Sigmoid { a, b, c } => Sigmoid { a, b, c }.serialize(serializer),
            named => serializer.collect_str(&named),
        }
    }
}

impl<'de> Deserialize<'de> for Activation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NameOrSigmoid)
    }
}

struct NameOrSigmoid;

impl<'de> Visitor<'de> for NameOrSigmoid {
    type Value = Activation;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#""logistic", "tanh", "saturated-linear" or {"a": …, "b": …, "c": …}"#)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Activation, E> {
        let named = [Activation::Logistic, Activation::Tanh, Activation::SaturatedLinear];
        let found =
            named.into_iter().find(|activation| activation.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| E::invalid_value(de::Unexpected::Str(name), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Activation, A::Error> {
        let Sigmoid { a, b, c } = Sigmoid::deserialize(MapAccessDeserializer::new(map))?;
        Ok(Activation::Sigmoid { a, b, c })
    }
}
