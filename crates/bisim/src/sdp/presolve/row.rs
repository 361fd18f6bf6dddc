//! A sparse row from which multiples of others are subtracted.

use std::collections::BTreeMap;

use crate::sdp::vector::{Sparse, sparse_get};

/// A difference this small beside its operands is rounding error, and stands for zero.
const CANCELLATION: f64 = 1e-13;
/// A row this many times as long as one that is subtracted from it is not worth copying.
const LOPSIDED: usize = 100;

pub(super) enum Row {
    /// Written anew by each subtraction.
    List(Sparse),
    /// Changed in place, as a row that links many variables must be.
    Map(BTreeMap<usize, f64>),
}

impl Row {
    pub fn len(&self) -> usize {
        match self {
            Self::List(list) => list.len(),
            Self::Map(map) => map.len(),
        }
    }

    pub fn get(&self, index: usize) -> Option<f64> {
        match self {
            Self::List(list) => sparse_get(list, index),
            Self::Map(map) => map.get(&index).copied(),
        }
    }

    /// Leaves it empty.
    pub fn take(&mut self) -> Sparse {
        match std::mem::replace(self, Self::List(Sparse::new())) {
            Self::List(list) => list,
            Self::Map(map) => map.into_iter().collect(),
        }
    }

    /// Subtracts a multiple of `other`, and reports each index that had no entry before.
    pub fn subtract(
        &mut self,
        multiple: f64,
        other: &[(usize, f64)],
        mut filled: impl FnMut(usize),
    ) {
        let mut changed = |index: usize, own: Option<f64>, value: f64| {
            if own.is_none() {
                filled(index);
            }
            Some(difference(own.unwrap_or(0.0), multiple * value)).filter(|&new| new != 0.0)
        };
        if matches!(self, Self::List(list) if list.len() > LOPSIDED * other.len()) {
            *self = Self::Map(self.take().into_iter().collect());
        }
        match self {
            Self::List(list) => {
                let merged = Sparse::with_capacity(list.len() + other.len());
                let mut old = std::mem::replace(list, merged).into_iter().peekable();
                for &(index, value) in other {
                    while let Some(entry) = old.next_if(|entry| entry.0 < index) {
                        list.push(entry);
                    }
                    let own = old.next_if(|entry| entry.0 == index).map(|entry| entry.1);
                    list.extend(changed(index, own, value).map(|new| (index, new)));
                }
                list.extend(old);
            }
            Self::Map(map) => {
                for &(index, value) in other {
                    match changed(index, map.get(&index).copied(), value) {
                        Some(new) => map.insert(index, new),
                        None => map.remove(&index),
                    };
                }
            }
        }
    }
}

pub(super) fn difference(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= CANCELLATION * a.abs() { 0.0 } else { a - b }
}
