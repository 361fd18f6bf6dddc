//! The logistic function and tanh, each with one division and no call into a maths library, so that
//! they vectorise and give the same bits with and without `std`.
//!
//! Proofs about deployed controllers rely on the error bounds that `docs/deviations.md` derives
//! from this code. `files/export/sigmoid.c.in` performs the same operations.

use core::f64::consts::{LN_2, LOG2_E};

use crate::{Real, Scalar};

/// What [`PowerOfTwo`] needs to know about one precision.
#[doc(hidden)]
pub struct ExpConstants<T: 'static> {
    /// The least power of two that is infinite.
    pub(crate) overflow: f64,
    /// Adding this rounds to an integer, and leaves it in the lowest bits as a biased exponent.
    pub(crate) rounder: T,
    /// ln 2 in two parts; the first has few enough bits that its multiples are exact.
    ln_2: (T, T),
    /// Minimax coefficients in r², highest first, for 2^r on |r| ≤ ½.
    pub(crate) even: &'static [T],
    /// It starts with 1, which spares a multiplication.
    pub(crate) odd: &'static [T],
    /// A power of two that brings `even` near 1, so that nothing overflows before it has to.
    shrink: T,
}

impl ExpConstants<f32> {
    pub(crate) const SINGLE: Self = Self {
        overflow: 128.0,
        rounder: 12_582_912.0 + 127.0,
        ln_2: (0.693_359_4, -2.121_944_4e-4),
        even: &[-0.000_920_445_25, 0.115_523_95, 2.885_39],
        odd: &[1.0],
        shrink: 0.5,
    };
}

impl ExpConstants<f64> {
    pub(crate) const DOUBLE: Self = Self {
        overflow: 1024.0,
        rounder: 6_755_399_441_055_744.0 + 1023.0,
        ln_2: (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10),
        even: &[43.302_570_553_937_606, 10_097.483_873_791_805, 189_154.960_463_074_04],
        odd: &[1.0, 874.801_868_926_170_6, 65_556.113_766_953_84],
        shrink: 1.0 / 131_072.0,
    };
}

/// Beside 1, a power of two this small vanishes in either precision.
pub(crate) const NEGLIGIBLE: f64 = -64.0;

/// 2^(n + r) = scale · (even + odd) / (even − odd)
struct PowerOfTwo<V> {
    scale: V,
    even: V,
    odd: V,
}

impl<V: Real> PowerOfTwo<V> {
    #[inline(always)]
    fn new(exponent: V, highest: f64) -> Self {
        let exponent = exponent.within(exponent.constant(NEGLIGIBLE), exponent.constant(highest));
        let rounder = exponent.splat(V::Scalar::EXP.rounder);
        let rounded = exponent + rounder;
        Self::from_parts(rounded, exponent - (rounded - rounder))
    }

    #[inline(always)]
    fn from_parts(rounded: V, fraction: V) -> Self {
        let square = fraction * fraction;
        Self {
            scale: rounded.low_bits_as_exponent(),
            even: horner(V::Scalar::EXP.even, square),
            odd: horner(V::Scalar::EXP.odd, square) * fraction,
        }
    }

    #[inline(always)]
    fn plus_one_inverted(self) -> V {
        let below = self.even - self.odd;
        below / self.scale.multiply_add(self.even + self.odd, below)
    }
}

#[inline(always)]
fn horner<V: Real>(coefficients: &[V::Scalar], x: V) -> V {
    let mut sum = x.splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.multiply_add(x, x.splat(coefficient));
    }
    sum
}

/// The logistic function 1/(1 + e^(−x)), within 3 ulp. Results too small to be normal numbers may
/// become 0, and NaN stays NaN.
///
/// ```
/// assert_eq!(ctrnn_core::sigmoid(0.0), 0.5);
/// assert_eq!(ctrnn_core::sigmoid(-1e6_f32), 0.0);
/// ```
#[inline(always)]
pub fn sigmoid<V: Real>(x: V) -> V {
    let constants = V::Scalar::EXP;
    let x = x.within(x.constant(-LN_2 * constants.overflow), x.constant(-LN_2 * NEGLIGIBLE));
    let (rounder, to_base_two) = (x.splat(constants.rounder), x.constant(-LOG2_E));
    // Changing base before taking out the integer would cost |x| ulp in the lower tail.
    let rounded = x.multiply_add(to_base_two, rounder);
    let integer = rounded - rounder;
    let rest = integer.multiply_add(x.splat(constants.ln_2.0), x);
    let rest = integer.multiply_add(x.splat(constants.ln_2.1), rest);
    let PowerOfTwo { scale, even, odd } = PowerOfTwo::from_parts(rounded, rest * to_base_two);
    let shrink = x.splat(constants.shrink);
    PowerOfTwo { scale, even: even * shrink, odd: odd * shrink }.plus_one_inverted()
}

/// 1/(1 + 2^z), which is σ(x) at z = −x·log₂e. Results below 2e-303 become 0.
#[inline(always)]
pub(crate) fn binary_sigmoid<V: Real>(z: V) -> V {
    PowerOfTwo::new(z, V::Scalar::EXP.overflow).plus_one_inverted()
}

/// [`binary_sigmoid`] for a finite z. It saturates the exponent and not z, which on a
/// microcontroller takes two instructions in place of eight. The fraction of a z too large to
/// round is then nonsense, but finite, and a scale of 0 or infinity hides it.
#[inline(always)]
pub(crate) fn finite_binary_sigmoid<T: Scalar>(z: T) -> T {
    let rounded = z + T::EXP.rounder;
    let power = PowerOfTwo::from_parts(rounded, z - (rounded - T::EXP.rounder));
    PowerOfTwo { scale: rounded.saturated_exponent(), ..power }.plus_one_inverted()
}

/// (1 − 2^z)/(1 + 2^z), which is tanh(x) at z = −2x·log₂e. It keeps its digits near 0.
#[inline(always)]
pub(crate) fn binary_tanh<V: Real>(z: V) -> V {
    let PowerOfTwo { scale, even, odd } = PowerOfTwo::new(z, -NEGLIGIBLE);
    let (less, more) = (z.constant(1.0) - scale, z.constant(1.0) + scale);
    even.multiply_add(less, -odd * more) / even.multiply_add(more, -odd * less)
}

#[cfg(test)]
mod tests;
