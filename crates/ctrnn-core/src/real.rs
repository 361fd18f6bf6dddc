//! The number types that equations are written over: a scalar, or a vector of lanes.

use core::fmt::{Debug, Display, LowerExp};
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use num_traits::float::FloatCore;

use crate::Activation;
use crate::controller::Limits;
use crate::runge_kutta::tableaus;
use crate::sigmoid::ExpConstants;

/// A floating-point number, or a SIMD vector of them. Code written over `Real` serves one network
/// and a whole population alike.
///
/// ```
/// use ctrnn_core::Real;
///
/// fn decay<V: Real>(y: V) -> V {
///     y * y.constant(-0.5)
/// }
/// assert_eq!(decay(3.0_f32), -1.5);
/// ```
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The type of one lane.
    type Scalar: Scalar;

    /// The lanes as they lie in memory.
    type Lanes: Copy + AsRef<[Self::Scalar]> + AsMut<[Self::Scalar]> + 'static;

    /// A truth value for each lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// `value` in every lane. `self` only proves that the processor has this kind of vector.
    fn splat(self, value: Self::Scalar) -> Self;

    /// [`splat`](Self::splat) for a literal.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.splat(Self::Scalar::from_f64(value))
    }

    /// The value with these lanes.
    fn load(self, lanes: &Self::Lanes) -> Self;

    /// The lanes of this value.
    fn lanes(self) -> Self::Lanes;

    /// `numbers` cut into lanes, without any that are left over.
    fn chunks(numbers: &[Self::Scalar]) -> &[Self::Lanes];

    /// Like [`chunks`](Self::chunks), for writing.
    fn chunks_mut(numbers: &mut [Self::Scalar]) -> &mut [Self::Lanes];

    /// `self * factor + addend`, rounded once where the instruction set does that at no cost.
    fn multiply_add(self, factor: Self, addend: Self) -> Self;

    /// Each lane held within `[low, high]`. NaN stays NaN.
    fn within(self, low: Self, high: Self) -> Self;

    /// The absolute value of each lane.
    fn magnitude(self) -> Self;

    /// The square root of each lane.
    fn square_root(self) -> Self;

    /// The sine and the cosine of each lane, within 2 epsilons for angles up to 5,000 in `f32` and
    /// 10⁷ in `f64`. Beyond that they err like the rounding of the angle.
    ///
    /// ```
    /// let (sine, cosine) = ctrnn_core::Real::sine_cosine(2.0_f64);
    /// assert!((ctrnn_core::Real::arctangent(sine, cosine) - 2.0).abs() < 1e-15);
    /// ```
    #[inline(always)]
    fn sine_cosine(self) -> (Self, Self) {
        crate::trigonometry::sine_cosine(self)
    }

    /// The angle of the point (`x`, `self`) from −π to π, like `atan2`, within 4 epsilons. It is 0
    /// at the origin.
    #[inline(always)]
    fn arctangent(self, x: Self) -> Self {
        crate::trigonometry::arctangent(self, x)
    }

    /// The lanes that are less than those of `other`.
    fn below(self, other: Self) -> Self::Mask;

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// Whether `mask` holds in any lane.
    fn any(mask: Self::Mask) -> bool;

    /// A scalar function of each lane in turn, for what has no vector form.
    #[inline(always)]
    fn map_lanes(self, mut function: impl FnMut(f64) -> f64) -> Self {
        let mut lanes = self.lanes();
        lanes
            .as_mut()
            .iter_mut()
            .for_each(|lane| *lane = Self::Scalar::from_f64(function(lane.as_f64())));
        self.load(&lanes)
    }

    /// The lowest bits of each lane moved into its exponent field.
    #[doc(hidden)]
    fn low_bits_as_exponent(self) -> Self;
}

/// `f32` or `f64`.
pub trait Scalar:
    Real<Scalar = Self, Lanes = [Self; 1], Mask = bool>
    + FloatCore
    + Default
    + Debug
    + Display
    + LowerExp
    + Send
    + Sync
    + 'static
{
    /// `"f32"` or `"f64"`.
    const NAME: &'static str;
    #[doc(hidden)]
    const EXP: ExpConstants<Self>;
    #[doc(hidden)]
    const TABLEAUS: tableaus::Tableaus<Self>;

    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;

    /// The same value as an `f64`.
    fn as_f64(self) -> f64;

    #[doc(hidden)]
    #[cfg(feature = "std")]
    fn with_vectors(
        instruction_set: crate::InstructionSet,
        work: impl crate::kernel::VectorWork<Self>,
    );

    /// Like `low_bits_as_exponent`, with 0 and infinity beyond the exponent's range.
    #[doc(hidden)]
    fn saturated_exponent(self) -> Self;

    #[doc(hidden)]
    fn limits(
        weights: &[Self],
        input_weights: &[Self],
        vectors: [&[Self]; 4],
        activation: Activation<Self>,
        scratch: &mut [Self],
    ) -> Limits<Self>;

    /// Not generic, so that the SIMD kernels are compiled here and not again in every dependent.
    #[doc(hidden)]
    #[cfg(feature = "std")]
    fn run_kernel(instruction_set: crate::InstructionSet, job: crate::kernel::Job<'_, '_, Self>);
}

macro_rules! scalar {
    ($float:ty, $exp:expr, $kernels:ident) => {
        impl Real for $float {
            type Scalar = Self;
            type Lanes = [Self; 1];
            type Mask = bool;

            #[inline(always)]
            fn square_root(self) -> Self {
                libm::Libm::<Self>::sqrt(self)
            }

            #[inline(always)]
            fn below(self, other: Self) -> bool {
                self < other
            }

            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }

            #[inline(always)]
            fn any(mask: bool) -> bool {
                mask
            }

            #[inline(always)]
            fn load(self, lanes: &[Self; 1]) -> Self {
                lanes[0]
            }

            #[inline(always)]
            fn lanes(self) -> [Self; 1] {
                [self]
            }

            #[inline(always)]
            fn chunks(numbers: &[Self]) -> &[[Self; 1]] {
                numbers.as_chunks().0
            }

            #[inline(always)]
            fn chunks_mut(numbers: &mut [Self]) -> &mut [[Self; 1]] {
                numbers.as_chunks_mut().0
            }

            #[inline(always)]
            fn splat(self, value: Self) -> Self {
                value
            }

            #[inline(always)]
            fn multiply_add(self, factor: Self, addend: Self) -> Self {
                self * factor + addend
            }

            #[inline(always)]
            fn within(self, low: Self, high: Self) -> Self {
                let raised = if self < low { low } else { self };
                if raised > high { high } else { raised }
            }

            #[inline(always)]
            fn magnitude(self) -> Self {
                FloatCore::abs(self)
            }

            #[inline(always)]
            fn low_bits_as_exponent(self) -> Self {
                Self::from_bits(self.to_bits() << (Self::MANTISSA_DIGITS - 1))
            }
        }

        impl Scalar for $float {
            const NAME: &'static str = stringify!($float);
            const EXP: ExpConstants<Self> = $exp;
            const TABLEAUS: tableaus::Tableaus<Self> = tableaus::in_precision!($float);

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn as_f64(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn saturated_exponent(self) -> Self {
                let origin = (3_u64 << (Self::MANTISSA_DIGITS - 2)) as Self;
                let exponent =
                    self.to_bits().cast_signed().saturating_sub(origin.to_bits().cast_signed());
                Self::from_bits(exponent.clamp(0, (2 * Self::MAX_EXP - 1).into()).cast_unsigned())
                    .low_bits_as_exponent()
            }

            fn limits(
                weights: &[Self],
                input_weights: &[Self],
                vectors: [&[Self]; 4],
                activation: Activation<Self>,
                scratch: &mut [Self],
            ) -> Limits<Self> {
                Limits::<Self>::new(weights, input_weights, vectors, activation, scratch)
            }

            #[cfg(feature = "std")]
            #[inline(always)]
            fn with_vectors(
                set: crate::InstructionSet,
                work: impl crate::kernel::VectorWork<Self>,
            ) {
                crate::kernel::dispatch(set, work);
            }

            #[cfg(feature = "std")]
            #[inline(always)]
            fn run_kernel(
                instruction_set: crate::InstructionSet,
                job: crate::kernel::Job<'_, '_, Self>,
            ) {
                crate::kernel::$kernels::run(instruction_set, job);
            }
        }
    };
}

scalar!(f32, ExpConstants::SINGLE, single);
scalar!(f64, ExpConstants::DOUBLE, double);
