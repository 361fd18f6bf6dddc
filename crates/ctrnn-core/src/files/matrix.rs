//! Vectors and matrices in JSON. A matrix is a list of rows, or for large sparse ones a list of
//! entries. MATLAB's `jsonencode` drops dimensions of size 1, so a reader restores them.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Weights;

/// Up to this many rows and columns, a matrix is always written in full, so that any reader understands it.
const ALWAYS_DENSE: usize = 1000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sparse<Entries> {
    rows: usize,
    columns: usize,
    entries: Entries,
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (rows, columns) = (self.rows(), self.columns());
        if rows.max(columns) > ALWAYS_DENSE && self.connections() < rows.saturating_mul(columns) / 4
        {
            let entries: Vec<_> =
                self.stored_entries().filter(|(.., weight)| weight.to_bits() != 0).collect();
            return Sparse { rows, columns, entries }.serialize(serializer);
        }
        serializer.collect_seq((0..rows).map(|row| {
            let mut full = vec![0.0; columns];
            self.stored(row).for_each(|(column, weight)| full[column] = weight);
            full
        }))
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Array::deserialize(deserializer)? {
            Array::Matrix(matrix) => Ok(matrix),
            Array::Flat(values) if values.len() <= 1 => {
                Ok(Self::dense(values.len(), values.len(), values))
            }
            Array::Flat(values) => Err(de::Error::custom(format!(
                "expected a list of rows, but found a flat list of {} numbers, which may be in row \
                 or column order",
                values.len()
            ))),
            Array::Null => Err(de::Error::invalid_type(de::Unexpected::Unit, &ArrayVisitor)),
        }
    }
}

/// A vector or a matrix as the file spells it, before the neuron count determines its shape.
pub(super) enum Array {
    Null,
    /// A list of numbers, or one number.
    Flat(Vec<f64>),
    Matrix(Weights),
}

impl Array {
    /// The vector of a list, a number, a single row or a single column; `None` for `null`.
    pub fn into_vector(self) -> Result<Option<Vec<f64>>, String> {
        match self {
            Self::Null => Ok(None),
            Self::Flat(values) => Ok(Some(values)),
            Self::Matrix(matrix) if matrix.rows() == 1 || matrix.columns() == 1 => {
                Ok(Some(matrix.to_dense().into_iter().collect()))
            }
            Self::Matrix(matrix) => Err(format!(
                "expected a list of numbers, but found a {}×{} matrix",
                matrix.rows(),
                matrix.columns()
            )),
        }
    }

    /// The matrix, where a flat list is the only row or the only column of `rows` rows; `None` for
    /// `null` or an empty list.
    pub fn into_matrix(self, rows: usize) -> Result<Option<Weights>, String> {
        match self {
            Self::Null => Ok(None),
            Self::Matrix(matrix) => Ok((matrix.rows() > 0).then_some(matrix)),
            Self::Flat(values) => match values.len() {
                0 => Ok(None),
                length if rows == 1 || length == rows => {
                    Ok(Some(Weights::dense(rows, length / rows, values)))
                }
                length => Err(format!(
                    "a flat list is one column and must have length {rows}, but has length \
                     {length}; write a list of rows"
                )),
            },
        }
    }
}

impl<'de> Deserialize<'de> for Array {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ArrayVisitor)
    }
}

/// Implements the integer methods of a `Visitor` by its `visit_f64`.
macro_rules! visit_integers_as_f64 {
    () => {
        fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
            self.visit_f64(value as f64)
        }

        fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
            self.visit_f64(value as f64)
        }
    };
}

struct ArrayVisitor;

impl<'de> Visitor<'de> for ArrayVisitor {
    type Value = Array;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of numbers, or of rows of numbers")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Array, E> {
        Ok(Array::Null)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Array, E> {
        Ok(Array::Flat(vec![value]))
    }

    visit_integers_as_f64!();

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Array, A::Error> {
        let mut values = Vec::new();
        let Some(first) = list.next_element_seed(ElementVisitor(&mut values))? else {
            return Ok(Array::Flat(values));
        };
        let mut rows = 1;
        while let Some(element) = list.next_element_seed(ElementVisitor(&mut values))? {
            if element != first {
                return Err(de::Error::custom(format!("row {rows} {element}, but row 0 {first}")));
            }
            rows += 1;
        }
        Ok(match first {
            Element::Number => Array::Flat(values),
            Element::Row { length } => Array::Matrix(Weights::dense(rows, length, values)),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Array, A::Error> {
        let Sparse { rows, columns, entries } =
            Sparse::deserialize(MapAccessDeserializer::new(map))?;
        let entries = convert_entries(entries).map_err(de::Error::custom)?;
        Weights::sparse(rows, columns, entries).map(Array::Matrix).map_err(de::Error::custom)
    }
}

/// Converts the `entries` of a sparse matrix. A single entry may be a flat list.
fn convert_entries(entries: Array) -> Result<Vec<(usize, usize, f64)>, String> {
    let values = match entries {
        Array::Flat(values) if matches!(values.len(), 0 | 3) => values,
        Array::Matrix(matrix)
            if matrix.columns() == 3 && matrix.values.len() == 3 * matrix.rows() =>
        {
            matrix.values
        }
        _ => return Err("`entries` must be a list of [row, column, weight]".to_owned()),
    };
    let convert_index = |index: f64| {
        let is_index = index >= 0.0 && index.fract() == 0.0;
        let make_error = || format!("an index in `entries` must be an integer ≥ 0, but is {index}");
        is_index.then_some(index as usize).ok_or_else(make_error)
    };
    let convert_entry = |&[row, column, weight]: &[f64; 3]| {
        Ok((convert_index(row)?, convert_index(column)?, weight))
    };
    values.as_chunks().0.iter().map(convert_entry).collect()
}

/// The kind of an element of the outer list.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Number,
    Row { length: usize },
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number => f.write_str("is a number"),
            Self::Row { length } => write!(f, "has length {length}"),
        }
    }
}

/// Appends the numbers of one element to a buffer.
struct ElementVisitor<'a>(&'a mut Vec<f64>);

impl<'de> DeserializeSeed<'de> for ElementVisitor<'_> {
    type Value = Element;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Element, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ElementVisitor<'_> {
    type Value = Element;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, or a row of numbers")
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Element, E> {
        self.0.push(value);
        Ok(Element::Number)
    }

    visit_integers_as_f64!();

    fn visit_seq<A: SeqAccess<'de>>(self, mut row: A) -> Result<Element, A::Error> {
        let start = self.0.len();
        while let Some(value) = row.next_element()? {
            self.0.push(value);
        }
        Ok(Element::Row { length: self.0.len() - start })
    }
}
