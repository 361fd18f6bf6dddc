//! The processor's vectors as a [`Real`].

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::{
    Bytes, ExtractToken, Select, Simd, SimdBase, SimdFloat, SimdFloatElement, SimdMask,
};

use crate::{Real, Scalar};

/// `LANES` repeats the width that `S` and `T` imply, because an array's length must be a parameter.
#[derive(Clone, Copy)]
pub(super) struct Vector<S: Simd, T: SimdFloatElement, const LANES: usize>(T::Native<S>);

/// A vector whose instruction set can be switched on for a piece of code.
pub trait Wide: Real {
    const LANES: usize;

    /// Runs `work` in a function of its own that has the instructions. Whatever it calls must be
    /// `#[inline(always)]`, or that is compiled without them and runs some 25 times slower.
    fn vectorise(self, work: impl FnOnce());

    fn gather(self, lane: impl FnMut(usize) -> Self::Scalar) -> Self;

    /// The inverse of [`Real::chunks`].
    fn flatten(vectors: &[Self::Lanes]) -> &[Self::Scalar];

    /// The sum of the lanes.
    fn total(self) -> Self::Scalar;
}

impl<S: Simd, T: Scalar + SimdFloatElement, const LANES: usize> Vector<S, T, LANES> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self(SimdBase::splat(simd, T::zero()))
    }
}

impl<S: Simd, T: Scalar + SimdFloatElement, const LANES: usize> Wide for Vector<S, T, LANES> {
    const LANES: usize = LANES;

    #[inline(always)]
    fn vectorise(self, work: impl FnOnce()) {
        self.0.token().vectorize(work);
    }

    #[inline(always)]
    fn flatten(vectors: &[[T; LANES]]) -> &[T] {
        vectors.as_flattened()
    }

    #[inline(always)]
    fn total(self) -> T {
        self.0.reduce_sum()
    }

    #[inline(always)]
    fn gather(self, lane: impl FnMut(usize) -> T) -> Self {
        Self(SimdBase::from_fn(self.0.token(), lane))
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd, T: SimdFloatElement, const LANES: usize> $operator for Vector<S, T, LANES> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, T: SimdFloatElement, const LANES: usize> Neg for Vector<S, T, LANES> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd, T: Scalar + SimdFloatElement, const LANES: usize> Real for Vector<S, T, LANES> {
    type Scalar = T;
    type Lanes = [T; LANES];
    type Mask = <T::Native<S> as SimdBase<S>>::Mask;

    #[inline(always)]
    fn square_root(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self::Mask {
        self.0.simd_lt(other.0)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(<Self::Mask as Select<T::Native<S>>>::select(mask, yes.0, no.0))
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
    }

    #[inline(always)]
    fn splat(self, value: T) -> Self {
        Self(SimdBase::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn load(self, lanes: &[T; LANES]) -> Self {
        Self(SimdBase::from_slice(self.0.token(), lanes))
    }

    #[inline(always)]
    fn lanes(self) -> [T; LANES] {
        let mut lanes = [T::zero(); LANES];
        self.0.store_slice(&mut lanes);
        lanes
    }

    #[inline(always)]
    fn chunks(numbers: &[T]) -> &[[T; LANES]] {
        numbers.as_chunks().0
    }

    #[inline(always)]
    fn chunks_mut(numbers: &mut [T]) -> &mut [[T; LANES]] {
        numbers.as_chunks_mut().0
    }

    #[inline(always)]
    fn multiply_add(self, factor: Self, addend: Self) -> Self {
        Self(self.0.mul_add(factor.0, addend.0))
    }

    #[inline(always)]
    fn within(self, low: Self, high: Self) -> Self {
        Self(self.0.clamp(low.0, high.0))
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        let mantissa_bits =
            if size_of::<T>() == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } - 1;
        Self((self.0.bitcast::<<T::Native<S> as SimdFloat<S>>::Bits>() << mantissa_bits).bitcast())
    }
}
