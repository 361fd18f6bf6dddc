//! A layer of multiplier units as a power series in its signal, exact to rounding.

use std::f64::consts::PI;

use crate::multiplier::Unit;

/// The series serves signals up to here. Those from inputs within their range stay below 0.64.
const REACH: f64 = 0.65;
/// Past this degree, the sigmoids themselves are cheaper.
pub(super) const MAX_DEGREE: usize = 24;

pub(super) struct Series<'a> {
    units: &'a [Unit],
    pub degree: usize,
    /// It serves signals whose size is below this.
    pub reach: f64,
}

impl<'a> Series<'a> {
    pub fn new(units: &'a [Unit]) -> Self {
        // |σ| ≤ √2 within 3π/4 of the real axis, so by Cauchy term k is below √2·shrink^k.
        let steepest = units.iter().map(|unit| (unit.gain * unit.signal).abs()).fold(0.0, f64::max);
        let shrink = steepest * REACH / (0.75 * PI);
        let is_enough = |&degree: &usize| shrink.powi(degree as i32 + 1) <= f64::EPSILON / 4.0;
        match (0..=MAX_DEGREE).find(is_enough) {
            Some(degree) => Self { units, degree, reach: REACH },
            None => Self { units, degree: 0, reach: 0.0 },
        }
    }

    /// The coefficients of the summed read-outs at the program value `v`, from the constant on.
    pub fn coefficients(&self, v: f64) -> [f64; MAX_DEGREE + 1] {
        let mut sum = [0.0; MAX_DEGREE + 1];
        for unit in self.units {
            // σ′ = σ − σ² gives each coefficient from those before it.
            let mut taylor = [unit.output(unit.input(0.0, v)); MAX_DEGREE + 1];
            for k in 0..self.degree {
                let square: f64 = (0..=k).map(|i| taylor[i] * taylor[k - i]).sum();
                taylor[k + 1] = unit.gain * unit.signal * (taylor[k] - square) / (k + 1) as f64;
            }
            (0..=self.degree).for_each(|k| sum[k] += unit.read_out * taylor[k]);
        }
        sum
    }

    /// Whether a term can outgrow the rounding of the read-outs.
    pub fn matters(&self, power: usize, coefficient: f64) -> bool {
        let read_out: f64 = self.units.iter().map(|unit| unit.read_out.abs()).sum();
        coefficient.abs() * REACH.powi(power as i32) > read_out * f64::EPSILON / 16.0
    }
}
