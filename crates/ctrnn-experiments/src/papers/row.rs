//! One figure: as published, as recomputed, and as it must be.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

const DIGITS: usize = 7;

/// One line of a [`Report`](super::Report).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// What the figure is.
    pub label: String,
    /// The labels of the rows that this one is a detail of, the outermost first.
    pub under: Vec<String>,
    /// The figure with the digits that were printed, if it was.
    pub published: Option<String>,
    /// The figure as recomputed.
    pub ours: Value,
    /// Whether ours contradicts the published figure.
    pub contradicts_published: bool,
    /// What ours is held to. Where the published figure is wrong, this is the corrected one.
    #[serde(flatten)]
    pub check: Option<Check>,
}

/// A recomputed figure. A number prints with seven significant digits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// NaN if there is none, which fails every check.
    Number(f64),
    /// A word, a fraction or a list.
    Text(String),
}

/// A reference value, and the verdict on ours.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// A text to equal, a number that ours must round to, or a range.
    pub reference: String,
    /// Whether ours does.
    pub agrees: bool,
    /// Whether ours is known not to, for a reason that the report's notes give.
    pub known_disagreement: bool,
}

impl Row {
    /// Ours, with at least the digits of its reference.
    pub(super) fn shown(&self) -> String {
        let reference = self.check.as_ref().map_or("", |check| &check.reference);
        let digits = reference.trim_start_matches(['-', '0', '.']).chars().filter(|&c| c != '.');
        self.ours.with_digits(digits.take_while(char::is_ascii_digit).count().max(DIGITS))
    }

    pub(super) fn published(&mut self, printed: impl ToString) -> &mut Self {
        self.published = Some(printed.to_string());
        self
    }

    /// A published figure that is known to be wrong. `is_consistent` tells whether ours bears it out.
    pub(super) fn disputed(&mut self, printed: impl ToString, is_consistent: bool) -> &mut Self {
        self.contradicts_published = !is_consistent;
        self.published(printed)
    }

    /// Like [`disputed`](Self::disputed), for a figure that ours should equal or round to.
    pub(super) fn published_exactly(&mut self, printed: impl ToString) -> &mut Self {
        let printed = printed.to_string();
        let is_consistent = self.matches(&printed);
        self.disputed(printed, is_consistent)
    }

    /// Marks a failed check as known. It is still reported as a disagreement.
    pub(super) fn mark_known_disagreement(&mut self) {
        self.check.iter_mut().for_each(|check| check.known_disagreement = !check.agrees);
    }

    fn matches(&self, printed: &str) -> bool {
        match &self.ours {
            Value::Text(text) => text == printed,
            Value::Number(number) => rounds_to(*number, printed),
        }
    }

    /// Ours must equal a text, or round to a number's last digit.
    pub(super) fn is(&mut self, reference: impl ToString) {
        let reference = reference.to_string();
        let agrees = self.matches(&reference);
        self.check = Some(Check { reference, agrees, known_disagreement: false });
    }

    /// The published figure is right, and so the reference too.
    pub(super) fn as_published(&mut self, printed: impl ToString) {
        self.published_exactly(printed.to_string()).is(printed);
    }

    pub(super) fn near(&mut self, centre: f64, tolerance: f64) {
        let reference = format!("{} ± {}", Value::from(centre), Value::from(tolerance));
        self.hold(reference, |ours| (ours - centre).abs() <= tolerance);
    }

    pub(super) fn within(&mut self, range: RangeInclusive<f64>) {
        let reference = format!("{} to {}", Value::from(*range.start()), Value::from(*range.end()));
        self.hold(reference, |ours| range.contains(&ours));
    }

    pub(super) fn below(&mut self, limit: f64) {
        self.hold(format!("< {}", Value::from(limit)), |ours| ours < limit);
    }

    pub(super) fn above(&mut self, limit: f64) {
        self.hold(format!("> {}", Value::from(limit)), |ours| ours > limit);
    }

    fn hold(&mut self, reference: String, holds: impl Fn(f64) -> bool) {
        let agrees = matches!(self.ours, Value::Number(ours) if holds(ours));
        self.check = Some(Check { reference, agrees, known_disagreement: false });
    }
}

/// The value of a printed number, or NaN.
pub(super) fn number(printed: &str) -> f64 {
    printed.parse().unwrap_or(f64::NAN)
}

fn rounds_to(value: f64, printed: &str) -> bool {
    let (digits, exponent) = printed.split_once('e').unwrap_or((printed, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let unit = 10f64.powf(number(exponent) - decimals as f64);
    (value - number(printed)).abs() <= unit / 2.0
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl Value {
    fn with_digits(&self, digits: usize) -> String {
        let rounded = match self {
            Self::Text(text) => return text.clone(),
            Self::Number(value) => number(&format!("{value:.*e}", digits - 1)),
        };
        let is_plain = rounded == 0.0 || rounded.abs() >= 1e-3;
        if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.with_digits(DIGITS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_check_passes_and_fails() {
        type Hold = fn(&mut Row);
        let agrees = |ours: Value, hold: Hold| {
            let mut row = Row {
                label: String::new(),
                under: Vec::new(),
                published: None,
                ours,
                contradicts_published: false,
                check: None,
            };
            hold(&mut row);
            row.check.unwrap().agrees
        };
        let cases: [(Hold, f64, f64); 7] = [
            (|row| row.is("0.260"), 0.2604, 0.2606),
            (|row| row.as_published("-3.7452e-05"), -3.74524e-5, -3.74526e-5),
            (|row| row.is(3), 3.0, 2.0),
            (|row| row.near(-2.0, 1e-6), -2.0, -2.00001),
            (|row| row.within(1.0..=1.01), 1.0, 0.999),
            (|row| row.below(1.0), 0.9, 1.0),
            (|row| row.above(1.0), 1.1, 1.0),
        ];
        for (hold, right, wrong) in cases {
            assert!(agrees(right.into(), hold), "{right}");
            assert!(!agrees(wrong.into(), hold) && !agrees(f64::NAN.into(), hold), "{wrong}");
        }
        assert!(agrees("ab".to_owned().into(), |row| row.is("ab")));
        assert!(!agrees("ba".to_owned().into(), |row| row.is("ab")));
    }
}
