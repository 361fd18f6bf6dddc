//! The coefficients of the built-in methods.

use crate::{Error, Scalar};

/// An explicit Runge–Kutta method.
#[derive(Clone, Copy, Debug)]
pub struct Tableau<'a, T> {
    pub name: &'static str,
    /// Where in the step each slope is taken.
    pub nodes: &'a [T],
    /// A triangle, row after row. Row s weighs slopes 0 to s into the state at which the next slope
    /// is taken, and the last row gives the end of the step. A node beyond the rows is a slope that
    /// is only kept.
    pub weights: &'a [T],
    /// The method is stable on τ·ẏ = −y for steps below this many τ.
    pub stability: T,
}

impl<'a, T: Scalar> Tableau<'a, T> {
    #[inline(always)]
    pub(crate) fn row(&self, index: usize) -> &'a [T] {
        let first = index * (index + 1) / 2;
        self.weights.get(first..first + index + 1).unwrap_or(&[])
    }

    /// Refuses a step at which the leak of the fastest neuron alone would make the method diverge.
    #[inline]
    pub(crate) fn check_stable(&self, step: T, time_constants: &[T]) -> Result<(), Error> {
        if time_constants.iter().all(|&tau| step < self.stability * tau) {
            return Ok(());
        }
        let lesser = |best: usize, next: usize| {
            if time_constants[next] < time_constants[best] { next } else { best }
        };
        let neuron = (0..time_constants.len()).fold(0, lesser);
        Err(Error::UnstableStep {
            method: self.name,
            step: step.as_f64(),
            limit: (self.stability * time_constants[neuron]).as_f64(),
            factor: self.stability.as_f64(),
            neuron,
        })
    }
}

/// Constants in each precision, so that an f32 microcontroller never converts from f64.
pub struct Tableaus<T: 'static> {
    pub euler: Tableau<'static, T>,
    pub heun: Tableau<'static, T>,
    pub rk4: Tableau<'static, T>,
}

macro_rules! in_precision {
    ($float:ty) => {{
        use $crate::runge_kutta::tableaus::{Tableau, Tableaus};
        Tableaus {
            euler: Tableau { name: "Euler", nodes: &[0.0], weights: &[1.0], stability: 2.0 },
            heun: Tableau {
                name: "Heun",
                nodes: &[0.0, 1.0],
                weights: &[1.0, 0.5, 0.5],
                stability: 2.0,
            },
            rk4: Tableau {
                name: "RK4",
                nodes: &[0.0, 0.5, 0.5, 1.0],
                weights: &[
                    0.5,
                    0.0,
                    0.5,
                    0.0,
                    0.0,
                    1.0,
                    1.0 / 6.0,
                    1.0 / 3.0,
                    1.0 / 3.0,
                    1.0 / 6.0,
                ],
                stability: 2.785_293_563_405_282_f64 as $float,
            },
        }
    }};
}
pub(crate) use in_precision;
