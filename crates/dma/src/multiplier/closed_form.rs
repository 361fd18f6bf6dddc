//! Multipliers that take u·v from the sigmoid's curvature. `docs/compile.md` derives their bounds.

use super::{Circuit, Unit};
use crate::Precision;

/// −ln(5 + 2√6), where σ's fourth derivative vanishes and its second is 1/(6√6).
const EVEN_BIAS: f64 = -2.292_431_669_561_177_7;
/// −ln(2 + √3), where σ's third derivative vanishes and its second is 1/(6√3).
const ODD_BIAS: f64 = -1.316_957_896_924_816_6;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClosedForm {
    Q4,
    Q2,
    Q1,
}

impl ClosedForm {
    pub fn lambda(self, precision: Precision, refinement: f64) -> f64 {
        match (self, precision) {
            (Self::Q1, Precision::F32) => 0.1,
            (Self::Q1, Precision::F64) => 0.002,
            (Self::Q2, Precision::F32) => 0.25,
            (Self::Q4, Precision::F32) => 0.2,
            (_, Precision::F64) => refinement.sqrt() / 10.0,
        }
    }

    pub fn circuit(self, lambda: f64) -> Circuit {
        // Each is the sign of u, of v, and of the read-out.
        let (signs, bias, scale): (&[[i8; 3]], _, _) = match self {
            Self::Q4 => {
                (&[[1, 1, 1], [1, -1, -1], [-1, -1, 1], [-1, 1, -1]], EVEN_BIAS, 1.5 * 6f64.sqrt())
            }
            Self::Q2 => (
                &[[1, 1, 1], [-1, -1, 1], [1, 0, -1], [-1, 0, -1], [0, 1, -1], [0, -1, -1]],
                EVEN_BIAS,
                3.0 * 6f64.sqrt(),
            ),
            Self::Q1 => (&[[1, 1, 1], [1, 0, -1], [0, 1, -1]], ODD_BIAS, 6.0 * 3f64.sqrt()),
        };
        let unit = |[signal, program, read_out]: [f64; 3]| Unit {
            signal: signal * lambda,
            program: program * lambda,
            drive: 0.0,
            bias,
            gain: 1.0,
            tau: 1.0,
            read_out: read_out * scale / (lambda * lambda),
        };
        let units: Vec<_> = signs.iter().map(|signs| unit(signs.map(f64::from))).collect();
        let constant = -units.iter().map(|unit| unit.term(0.0, 0.0)).sum::<f64>();
        Circuit { units, links: Vec::new(), constant, direct: 0.0 }
    }

    /// For |u| ≤ `reach` and |v| ≤ ½.
    pub fn error_bound(self, lambda: f64, reach: f64) -> f64 {
        // The integral of |λ·(u + v)|ⁿ over the rectangle; for Q4, its mean with |λ·(u − v)|ⁿ.
        // The binomial terms are summed, since the powers that they come from nearly cancel.
        let moment = |n: i32| {
            let (mut binomial, mut corners) = (1.0, 0.0);
            for k in 1..=n + 1 {
                binomial = binomial * f64::from(n + 3 - k) / f64::from(k);
                if self != Self::Q4 || k % 2 == 1 {
                    corners += binomial * reach.powi(k) * 0.5_f64.powi(n + 2 - k);
                }
            }
            lambda.powi(n) * corners / f64::from((n + 1) * (n + 2))
        };
        let truncation = match self {
            Self::Q1 => moment(2) / 2.0 + 0.4331 * moment(3),
            _ => moment(4) / 16.0 + 0.0554 * moment(6),
        };
        let read_out: f64 = self.circuit(lambda).units.iter().map(|unit| unit.read_out.abs()).sum();
        let rounding = 4.0 * f64::EPSILON * (read_out + 1.0) * (1.0 + reach);
        let bound = (truncation + rounding) * (1.0 + 1e-9);
        if bound.is_nan() { f64::INFINITY } else { bound }
    }
}
