//! One inequality in scaled coordinates, as the identity form = s₀ + s₁·g₁ + s₂·g₂ + ….

use std::collections::BTreeSet;

use super::program::{Inequality, MAX_GRAM_SIZE};
use super::scaling::power_of_two;
use super::{Affine, Axis, Error, Expression, newton};
use crate::check::chart::enclose;
use crate::check::extent::extent;
use crate::check::nonnegative::quadratic_form;
use crate::poly::{Monomial, Polynomial};

pub(super) struct Identity {
    pub axes: Vec<Axis>,
    /// The polynomial; or yᵀ·M·y for a matrix, with y the variables after the axes.
    pub form: Expression,
    pub set: Vec<Polynomial>,
    /// What each of the set's polynomials was divided by.
    pub divisors: Vec<f64>,
    /// The candidate monomials of s₀, s₁, ….
    pub bases: Vec<Vec<Monomial>>,
    /// Whether it is a polynomial on a set that is seen to be bounded.
    pub is_bounded: bool,
}

impl Identity {
    pub fn new(inequality: &Inequality, axes: Vec<Axis>) -> Result<Self, Error> {
        let size = inequality.matrix.len();
        if size > MAX_GRAM_SIZE {
            return Err(Error::MatrixTooLarge { size });
        }
        let variables = Vec::from_iter(inequality.variables());
        let half = inequality.degree.div_ceil(2);
        let too_large = || Error::TooLarge { variables: variables.len(), degree: half };
        let is_too_many = Monomial::count(variables.len(), half) > MAX_GRAM_SIZE as f64;
        if is_too_many && !inequality.set.is_empty() {
            return Err(too_large());
        }

        let values: Vec<_> = axes.iter().enumerate().map(|(k, axis)| axis.value(k)).collect();
        let is_identity = axes.iter().all(|&axis| axis == Axis::IDENTITY);
        let scaled = |entry: &Expression| match is_identity {
            true => entry.map(Affine::merged),
            false => entry.substitute(&values).map(Affine::merged),
        };
        let matrix: Vec<Vec<_>> =
            inequality.matrix.iter().map(|row| row.iter().map(scaled).collect()).collect();
        let normalised = |g: &Polynomial| {
            let g = g.substitute(&values);
            let largest = g.terms().map(|term| term.1.abs()).fold(f64::MIN_POSITIVE, f64::max);
            let divisor = power_of_two(largest.log2(), 6.0);
            (g / divisor, divisor)
        };
        let (set, divisors): (Vec<_>, _) = inequality.set.iter().map(normalised).unzip();

        let mut bases = vec![Vec::new(); 1 + set.len()];
        for (i, row) in matrix.iter().enumerate() {
            let y = if size == 1 { Monomial::ONE } else { Monomial::variable(axes.len() + i) };
            let degrees = [0].into_iter().chain(set.iter().map(Polynomial::degree));
            for (basis, taken) in bases.iter_mut().zip(degrees) {
                let monomials = match half.checked_sub(taken.div_ceil(2)) {
                    _ if set.is_empty() => {
                        let support: Vec<_> = row[i].terms().map(|term| term.0).collect();
                        newton::candidates(&support).ok_or_else(too_large)?
                    }
                    Some(degree) => Monomial::up_to(&variables, degree),
                    None => Vec::new(),
                };
                basis.extend(monomials.iter().map(|m| m.times(&y)));
                if basis.len() > MAX_GRAM_SIZE {
                    return Err(too_large());
                }
            }
        }
        let ranges = extent(&Vec::from_iter(inequality.set.iter().map(enclose)), axes.len());
        let is_bounded = size == 1 && variables.iter().all(|&k| ranges[k].is_finite());
        let form = quadratic_form(&matrix, axes.len()).map(Affine::merged);
        Ok(Self { axes, form, set, divisors, bases, is_bounded })
    }

    pub fn variables(&self) -> BTreeSet<usize> {
        self.set.iter().flat_map(Polynomial::support).chain(self.form.support()).collect()
    }
}
