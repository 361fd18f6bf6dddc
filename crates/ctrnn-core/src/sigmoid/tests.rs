//! Verifies the premises on the coefficients from which `docs/deviations.md` derives the error of
//! each activation. They are established for every argument, not on samples.

use twofloat::TwoFloat;

use crate::Scalar;

/// `sigmoid` rounds the argument before it reduces it, which can leave a fraction just above ½.
const MAX_FRACTION: f64 = 0.501;
const SERIES_LENGTH: usize = 32;
const GRID_INTERVALS: u32 = 20_000;

/// The coefficients of even + `sign`·odd, in ascending powers of the fraction.
fn get_coefficients<T: Scalar>(sign: f64) -> [f64; SERIES_LENGTH] {
    let mut coefficients = [0.0; SERIES_LENGTH];
    for (index, coefficient) in T::EXP.even.iter().rev().enumerate() {
        coefficients[2 * index] = coefficient.as_f64();
    }
    for (index, coefficient) in T::EXP.odd.iter().rev().enumerate() {
        coefficients[2 * index + 1] = sign * coefficient.as_f64();
    }
    coefficients
}

/// An upper bound on |2^r·(E − O)/(E + O) − 1| for |r| ≤ `MAX_FRACTION`, in unit roundoffs.
///
/// The residual (E + O) − 2^r·(E − O) is a power series. It is evaluated on a grid in double-double
/// arithmetic, and a bound on its derivative covers the points between. The series' tail and the
/// arithmetic contribute less than 10⁻²⁸·E(0).
fn bound_approximation_error<T: Scalar>() -> f64 {
    let (numerator, denominator) = (get_coefficients::<T>(1.0), get_coefficients::<T>(-1.0));
    let mut residual = numerator.map(TwoFloat::from);
    let mut taylor_coefficient = TwoFloat::from(1.0);
    for power in 0..SERIES_LENGTH {
        for (sum, &coefficient) in residual[power..].iter_mut().zip(&denominator) {
            *sum -= taylor_coefficient * coefficient;
        }
        taylor_coefficient = taylor_coefficient * twofloat::consts::LN_2 / (power + 1) as f64;
    }
    let bound_derivative =
        |k: usize| k as f64 * residual[k].hi().abs() * MAX_FRACTION.powi(k as i32 - 1);
    let lipschitz_constant: f64 = (1..SERIES_LENGTH).map(bound_derivative).sum();

    let spacing = 2.0 * MAX_FRACTION / f64::from(GRID_INTERVALS);
    let evaluate = |index: u32| {
        let r = f64::from(index) * spacing - MAX_FRACTION;
        residual.iter().rev().fold(TwoFloat::from(0.0), |sum, &c| sum * r + c).hi().abs()
    };
    let max_residual = (0..=GRID_INTERVALS).map(evaluate).fold(0.0, f64::max)
        + lipschitz_constant * spacing
        + 1e-28 * numerator[0];
    let min_numerator = numerator[0] - bound_terms(&numerator, 1, 1);
    max_residual / min_numerator / (T::epsilon().as_f64() / 2.0)
}

/// Σ |coefficient|·`MAX_FRACTION`^power over every `stride`-th power from `first` on.
fn bound_terms(coefficients: &[f64], first: usize, stride: usize) -> f64 {
    let terms = coefficients.iter().enumerate().skip(first).step_by(stride);
    terms.map(|(power, c)| c.abs() * MAX_FRACTION.powi(power as i32)).sum()
}

#[test]
fn rational_approximation_is_within_2_unit_roundoffs() {
    for error in [bound_approximation_error::<f32>(), bound_approximation_error::<f64>()] {
        assert!(error <= 2.0, "{error}");
    }
}

#[test]
fn leading_terms_dominate_both_polynomials() {
    for coefficients in [get_coefficients::<f32>(1.0), get_coefficients::<f64>(1.0)] {
        let even_tail = bound_terms(&coefficients, 2, 2);
        assert!(even_tail <= 0.015 * coefficients[0]);
        assert!(bound_terms(&coefficients, 3, 2) <= 0.015 * coefficients[1] * MAX_FRACTION);
        assert!(bound_terms(&coefficients, 1, 2) <= 0.18 * (coefficients[0] - even_tail));
    }
}

/// In `finite_binary_sigmoid`, an argument too large to round leaves a fraction that is a multiple
/// of ¼ below 2^(digits + 2). The result is exactly 0 or 1 unless E + O or E − O is 0 or infinite.
#[test]
fn unreduced_fractions_give_nonzero_finite_polynomials() {
    fn check<T: Scalar>() {
        let evaluate = |fraction: f64| {
            let parts = super::PowerOfTwo::from_parts(T::zero(), T::from_f64(fraction));
            [parts.even + parts.odd, parts.even - parts.odd].map(Scalar::as_f64)
        };
        // Beyond 1,024 the highest power exceeds the sum of the others.
        for quarters in -4096..=4096 {
            assert!(!evaluate(f64::from(quarters) / 4.0).contains(&0.0), "{quarters}");
        }
        assert!(evaluate(8.0 / T::epsilon().as_f64()).iter().all(|value| value.is_finite()));
    }
    check::<f32>();
    check::<f64>();
}
