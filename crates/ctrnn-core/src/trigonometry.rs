//! Sine, cosine and arctangent with no branch and no call into a maths library, so that they
//! vectorise. Each reduces its argument until a Taylor series is short.

use core::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use num_traits::float::FloatCore;

use crate::{Real, Scalar};

/// What the nearest `f64` leaves out of π/2.
const FRAC_PI_2_REST: f64 = 6.123_233_995_736_766e-17;

/// π/2 in three parts, of which the first two have at most `bits` bits, so that their multiples
/// are exact.
const fn quarter_turn(bits: u32) -> [f64; 3] {
    const fn leading(value: f64, bits: u32) -> f64 {
        f64::from_bits(value.to_bits() & (u64::MAX << (f64::MANTISSA_DIGITS - bits)))
    }
    let first = leading(FRAC_PI_2, bits);
    let second = leading(FRAC_PI_2 - first, bits);
    [first, second, FRAC_PI_2 - first - second + FRAC_PI_2_REST]
}

/// (−1)ᵏ/(2k + `first`)!
const fn factorial_series(first: usize) -> [f64; 9] {
    let (mut terms, mut k) = ([1.0; 9], 1);
    while k < terms.len() {
        terms[k] = -terms[k - 1] / ((2 * k + first - 1) * (2 * k + first)) as f64;
        k += 1;
    }
    terms
}

const SINE: [f64; 9] = factorial_series(1);
const COSINE: [f64; 9] = factorial_series(0);
/// (−1)ᵏ/(2k + 1)
const ARCTANGENT: [f64; 20] = {
    let (mut terms, mut k) = ([0.0; 20], 0);
    while k < terms.len() {
        terms[k] = if k % 2 == 0 { 1.0 } else { -1.0 } / (2 * k + 1) as f64;
        k += 1;
    }
    terms
};

/// The series in `square`; `f32` needs only its first `single` terms.
#[inline(always)]
fn series<V: Real>(terms: &[f64], single: usize, square: V) -> V {
    let count = if is_single::<V>() { single } else { terms.len() };
    let mut sum = square.constant(terms[count - 1]);
    for &term in terms[..count - 1].iter().rev() {
        sum = sum.multiply_add(square, square.constant(term));
    }
    sum
}

#[inline(always)]
fn is_single<V: Real>() -> bool {
    size_of::<V::Scalar>() == 4
}

/// The integer nearest to `x` times `factor`.
#[inline(always)]
fn nearest<V: Real>(x: V, factor: f64) -> V {
    let rounder = x.constant(1.5 / V::Scalar::epsilon().as_f64());
    x.multiply_add(x.constant(factor), rounder) - rounder
}

#[inline(always)]
pub(crate) fn sine_cosine<V: Real>(angle: V) -> (V, V) {
    let quarters = nearest(angle, FRAC_2_PI);
    let mut rest = angle;
    for part in
        if is_single::<V>() { const { quarter_turn(12) } } else { const { quarter_turn(30) } }
    {
        rest = quarters.multiply_add(angle.constant(-part), rest);
    }
    // An angle too large to reduce still gives a point on the circle.
    let rest = rest.within(angle.constant(-0.8), angle.constant(0.8));
    let (sine, cosine) = (rest * series(&SINE, 5, rest * rest), series(&COSINE, 6, rest * rest));

    // From −2 to 2.
    let quadrant = nearest(quarters, 0.25).multiply_add(angle.constant(-4.0), quarters);
    let is_opposite = angle.constant(1.5).below(quadrant.magnitude());
    let (is_ahead, is_behind) =
        (angle.constant(0.5).below(quadrant), quadrant.below(angle.constant(-0.5)));
    let is_across = (is_ahead | is_behind) & !is_opposite;
    let (sine, cosine) = (V::select(is_across, cosine, sine), V::select(is_across, sine, cosine));
    (
        V::select(is_behind | is_opposite, -sine, sine),
        V::select(is_ahead | is_opposite, -cosine, cosine),
    )
}

#[inline(always)]
pub(crate) fn arctangent<V: Real>(y: V, x: V) -> V {
    let (zero, rise, run) = (x.constant(0.0), y.magnitude(), x.magnitude());
    let is_steep = run.below(rise);
    let (less, more) = (V::select(is_steep, run, rise), V::select(is_steep, rise, run));
    // Past π/8 the angle is measured from the diagonal.
    let is_diagonal = (more * x.constant(SQRT_2 - 1.0)).below(less);
    let above = V::select(is_diagonal, less - more, less);
    let below = V::select(is_diagonal, less + more, more);
    let tangent =
        above / below.within(x.splat(FloatCore::min_positive_value()), x.constant(f64::INFINITY));
    let base = V::select(is_diagonal, x.constant(FRAC_PI_4), zero);
    let angle = tangent.multiply_add(series(&ARCTANGENT, 9, tangent * tangent), base);
    let angle = V::select(is_steep, x.constant(FRAC_PI_2) - angle, angle);
    let angle = V::select(x.below(zero), x.constant(PI) - angle, angle);
    V::select(y.below(zero), -angle, angle)
}
