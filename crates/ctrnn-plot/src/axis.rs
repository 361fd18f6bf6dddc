//! The extent of an axis, and its numbers.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use crate::Error;

/// An axis. A logarithmic one runs over the logarithms, to base 10, of the values.
#[derive(Clone)]
pub(crate) struct Axis {
    range: Range<f64>,
    is_logarithmic: bool,
}

impl Axis {
    /// An axis that holds `values`, with `margin` of its width to spare at each end.
    pub fn fit(
        label: &str,
        values: impl Iterator<Item = f64>,
        margin: f64,
        is_logarithmic: bool,
    ) -> Result<Self, Error> {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for value in values {
            if value.is_nan() || value.abs() > 1e300 || is_logarithmic && value <= 0.0 {
                return Err(Error::Value { axis: label.to_owned(), value });
            }
            (low, high) = (low.min(value), high.max(value));
        }
        let range = if low > high {
            0.0..1.0
        } else if is_logarithmic {
            // Half a decade always holds a tick.
            let (low, high) = (low.log10(), high.log10());
            let spare = (0.03 * (high - low)).max(0.25 - 0.5 * (high - low));
            low - spare..high + spare
        } else {
            extent(low, high, margin)
        };
        Ok(Self { range, is_logarithmic })
    }

    pub fn width(&self) -> f64 {
        self.range.end - self.range.start
    }

    /// Adds the same at each end, if it is narrower than `width`.
    pub fn widen_to(&mut self, width: f64) {
        let spare = (width - self.width()).max(0.0) / 2.0;
        self.range = self.range.start - spare..self.range.end + spare;
    }

    /// Where a value lies along the axis.
    pub fn position(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.log10() } else { value }
    }

    /// The number at a tick.
    pub fn label(&self, position: f64) -> String {
        if !self.is_logarithmic {
            return tick(position, &self.range);
        }
        let text = format!("{:.0e}", 10f64.powf(position));
        let is_plain = self.range.start > -4.0 && self.range.end < 5.0;
        text.parse::<f64>().ok().filter(|_| is_plain).map_or(text, |value| value.to_string())
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(position, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let (Range { start, end }, most) = (self.range(), hint.max_num_points());
        if !self.is_logarithmic || most == 0 {
            return RangedCoordf64::from(start..end).key_points(hint);
        }
        let stride = ((end - start) / most as f64).ceil() as i32;
        let digits: &[f64] =
            if 3.0 * (end - start) < most as f64 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        (start.floor() as i32..=end as i32)
            .filter(|decade| decade % stride.max(1) == 0)
            .flat_map(|decade| digits.iter().map(move |digit| f64::from(decade) + digit.log10()))
            .filter(|position| (start..=end).contains(position))
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

fn extent(low: f64, high: f64, margin: f64) -> Range<f64> {
    let size = low.abs().max(high.abs());
    let spare = match high - low {
        _ if size < 1e-290 => 1.0,
        // Ticks on a narrower axis would need more digits than fit.
        width if width < 1e-5 * size => 0.05 * size,
        width => margin * width,
    };
    low - spare..high + spare
}

/// A tick's number, with the digits that tell it from its neighbours and no more.
fn tick(value: f64, axis: &Range<f64>) -> String {
    let width = axis.end - axis.start;
    let rounded: f64 = format!("{value:.7e}").parse().unwrap_or(value);
    if value.abs() < 1e-9 * width {
        "0".to_owned()
    } else if (1e-3..1e6).contains(&axis.start.abs().max(axis.end.abs())) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
