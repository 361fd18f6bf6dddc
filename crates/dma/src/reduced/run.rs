//! The multipliers from one signal into neighbouring neurons.

use ctrnn_core::Scalar;

use crate::multiplier::Unit;

/// This many neurons' sums stay in registers while the terms go by.
const BLOCK: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run<T> {
    pub first: usize,
    /// Each one's weight and v.
    pub products: Vec<(f64, f64)>,
    terms: usize,
    /// For each block of neurons, the coefficients of u and then of each power of z.
    coefficients: Vec<[T; BLOCK]>,
}

impl<T: Scalar> Run<T> {
    /// `coefficients` gives a product's `terms` coefficients from its weight and v.
    pub fn new<I: Iterator<Item = f64>>(
        first: usize,
        products: Vec<(f64, f64)>,
        terms: usize,
        coefficients: impl Fn(f64, f64) -> I,
    ) -> Self {
        let mut blocks = vec![[T::zero(); BLOCK]; products.len().div_ceil(BLOCK) * terms];
        for (row, &(scale, v)) in products.iter().enumerate() {
            for (block, value) in
                blocks[row / BLOCK * terms..].iter_mut().zip(coefficients(scale, v))
            {
                block[row % BLOCK] = T::from_f64(value);
            }
        }
        Self { first, products, terms, coefficients: blocks }
    }

    pub fn coefficient(&self, row: usize, term: usize) -> T {
        self.coefficients[row / BLOCK * self.terms + term][row % BLOCK]
    }

    /// Adds the first terms, each times its factor, to what the neurons receive.
    pub fn add_terms(&self, factors: &[T], totals: &mut [T]) {
        let sum_of = |block: usize| {
            let mut sums = [T::zero(); BLOCK];
            for (values, &factor) in self.coefficients[block * self.terms..].iter().zip(factors) {
                sums = std::array::from_fn(|lane| sums[lane] + factor * values[lane]);
            }
            sums
        };
        let add = |totals: &mut [T], sums: [T; BLOCK]| {
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total = *total + sum);
        };
        let (whole, rest) = totals[self.first..][..self.products.len()].as_chunks_mut::<BLOCK>();
        whole.iter_mut().enumerate().for_each(|(block, totals)| add(totals, sum_of(block)));
        if !rest.is_empty() {
            add(rest, sum_of(whole.len()));
        }
    }

    /// Adds what the powers of z stand for, from the sigmoids themselves.
    pub fn add_sigmoids(&self, units: &[Unit], z: f64, totals: &mut [T]) {
        for (total, &(scale, v)) in totals[self.first..].iter_mut().zip(&self.products) {
            let change = |unit: &Unit| unit.term(z, v) - unit.term(0.0, v);
            *total = *total + T::from_f64(scale * units.iter().map(change).sum::<f64>());
        }
    }
}
