//! A stack as one number.

use std::ops::{Add, Mul};

/// An exact fraction of any size.
pub type Rational = dashu_ratio::RBig;

/// What a stack machine's network computes in: `f32`, `f64` or [`Rational`].
pub trait Number: Clone + PartialOrd + Add<Output = Self> + Mul<Output = Self> {
    /// Its name, for messages.
    const NAME: &'static str;
    /// The most symbols whose code it holds exactly. Each takes two bits.
    const MAX_DEPTH: usize;

    /// `count`/4. Every weight of the network is one of these.
    fn quarters(count: i8) -> Self;
}

macro_rules! float {
    ($float:ty) => {
        impl Number for $float {
            const NAME: &'static str = stringify!($float);
            const MAX_DEPTH: usize = Self::MANTISSA_DIGITS as usize / 2;

            fn quarters(count: i8) -> Self {
                Self::from(count) / 4.0
            }
        }
    };
}

float!(f32);
float!(f64);

impl Number for Rational {
    const NAME: &'static str = "a rational";
    const MAX_DEPTH: usize = usize::MAX;

    fn quarters(count: i8) -> Self {
        Self::from_parts(count.into(), 4u8.into())
    }
}

/// The code of a stack, top first: the fraction in base 4 with a 1 for each 0 and a 3 for each 1.
/// There is none if the stack is too deep for the number type.
///
/// ```
/// assert_eq!(dma::stack::encode(&[true, false, false, true]), Some(215.0 / 256.0));
/// assert_eq!(dma::stack::encode::<f64>(&[true; 27]), None);
/// ```
pub fn encode<N: Number>(stack: &[bool]) -> Option<N> {
    let push = |code: N, &bit: &bool| code * N::quarters(1) + N::quarters(if bit { 3 } else { 1 });
    (stack.len() <= N::MAX_DEPTH).then(|| stack.iter().rev().fold(N::quarters(0), push))
}

pub(super) fn decode<N: Number>(mut code: N) -> Vec<bool> {
    let mut stack = Vec::new();
    while code > N::quarters(0) {
        let bit = code >= N::quarters(3);
        code = code * N::quarters(16) + N::quarters(if bit { -12 } else { -4 });
        stack.push(bit);
    }
    stack
}
