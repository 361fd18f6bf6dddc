//! A polynomial as text, for people and for serde.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Monomial, Polynomial};

impl fmt::Display for Polynomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.terms.is_empty() {
            return f.write_str("0");
        }
        for (k, (monomial, &coefficient)) in self.terms().enumerate() {
            let signs = if k == 0 { ["", "-"] } else { [" + ", " - "] };
            f.write_str(signs[usize::from(coefficient < 0.0)])?;
            if monomial.degree() == 0 || coefficient.abs() != 1.0 {
                fmt::Display::fmt(&coefficient.abs(), f)?;
                f.write_str(if monomial.degree() == 0 { "" } else { "*" })?;
            }
            if monomial.degree() > 0 {
                write!(f, "{monomial}")?;
            }
        }
        Ok(())
    }
}

/// Written as a list of pairs, exponents and coefficient.
impl Serialize for Polynomial {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.terms)
    }
}

impl<'de> Deserialize<'de> for Polynomial {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<(Monomial, f64)>::deserialize(deserializer).map(Self::from_iter)
    }
}
