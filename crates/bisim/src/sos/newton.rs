//! The monomials that can occur in the squares that add up to a polynomial.
//!
//! They lie in half its Newton polytope. Here that is bounded along a few directions, without ever
//! listing all the monomials of its degree; the pruning of the rows removes the rest of the outside.

use std::collections::BTreeSet;

use super::program::MAX_GRAM_SIZE;
use crate::poly::Monomial;

/// The most partial monomials that are looked at.
const MAX_STEPS: usize = 2_000_000;
/// Only so many variables have their powers compared with every other's.
const MAX_PAIRED: usize = 12;

/// The candidates for a polynomial with these monomials, in order; or none if they are too many.
pub(super) fn candidates(support: &[&Monomial]) -> Option<Vec<Monomial>> {
    if support.is_empty() {
        return Some(Vec::new());
    }
    let variables: BTreeSet<_> = support.iter().flat_map(|m| m.variables()).collect();
    let variables = Vec::from_iter(variables);
    // The range of a linear function of the exponents over half the polytope.
    let half_range = |along: &dyn Fn(&Monomial) -> i64| {
        let values = || support.iter().map(|m| along(m));
        (values().min().unwrap_or(0) + 1).div_euclid(2)..=values().max().unwrap_or(0).div_euclid(2)
    };
    let power = |m: &Monomial, k| i64::from(m.exponent(k));
    let degrees = half_range(&|m| m.degree().into());

    let (mut partial, mut steps) = (vec![Vec::<i64>::new()], 0);
    for (done, &k) in variables.iter().enumerate() {
        let powers = half_range(&|m| power(m, k));
        let earlier = variables[..done].iter().take(MAX_PAIRED);
        let gaps: Vec<_> = earlier.map(|&j| half_range(&|m| power(m, k) - power(m, j))).collect();
        let mut longer = Vec::new();
        for start in &partial {
            let room = degrees.end() - start.iter().sum::<i64>();
            for next in *powers.start()..=room.min(*powers.end()) {
                steps += 1;
                if steps > MAX_STEPS || longer.len() > 50 * MAX_GRAM_SIZE {
                    return None;
                }
                if gaps.iter().zip(start).all(|(gap, other)| gap.contains(&(next - other))) {
                    longer.push([start, &[next][..]].concat());
                }
            }
        }
        partial = longer;
    }
    let monomial = |powers: &Vec<i64>| {
        let mut exponents = vec![0; variables.last().map_or(0, |last| last + 1)];
        variables.iter().zip(powers).for_each(|(&k, &power)| exponents[k] = power as u32);
        Monomial::from(exponents)
    };
    partial.retain(|powers| degrees.contains(&powers.iter().sum()));
    let mut all: Vec<_> = partial.iter().map(monomial).collect();
    all.sort();
    (all.len() <= MAX_GRAM_SIZE).then_some(all)
}
