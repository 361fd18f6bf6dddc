//! The bound that a polynomial barrier supports.
//!
//! Each identity is multiplied out in intervals, and what is left over is charged to δ. So the
//! solver's accuracy decides how good δ is, and has no say in whether it is true.

use ctrnn_core::interval::Interval;

use super::boxes::Region;
use super::chart::{Enclosed, enclose};
use super::enclosure::range_on_cube;
use super::system::System;
use crate::Flaw;
use crate::model::Pair;
use crate::poly::{Monomial, Polynomial};
use crate::proof::Barrier;
use crate::sos::{Multipliers, Squares};

/// With the cube's dimension, these bound the checker's work on a proof from elsewhere.
const MAX_DEGREE: u32 = 24;
const MAX_MONOMIALS: f64 = 20_000.0;
const MAX_BASIS: usize = 1000;
/// Products of two terms, which take memory too; and products of two numbers, in the squares.
const MAX_TERM_PRODUCTS: f64 = 1e7;
const MAX_PRODUCTS: f64 = 5e9;

/// At least the distance between the observed neurons, while the networks stay in the region.
pub(crate) fn distance(pair: &Pair, region: &Region, barrier: &Barrier) -> Result<f64, Flaw> {
    let Barrier { frame, function, rate, .. } = barrier;
    let system = System::new(pair, region, frame)?;
    let dimension = system.flow.len();
    let is_small = function.terms().all(|(monomial, _)| fits(monomial, dimension))
        && Monomial::count(dimension, function.degree()) <= MAX_MONOMIALS;
    if !(is_small && rate.is_finite() && *rate > 0.0) {
        return Err(Flaw::Malformed("the barrier's function or rate"));
    }
    if barrier.allowances.len() != system.disturbances.len() {
        return Err(Flaw::Malformed("the list of allowances"));
    }
    admit(barrier, &system)?;
    let in_region = |p: Enclosed, why| lower_bound(p, &system.set, why, dimension);
    let v = enclose(function);

    // The disturbances change V by at most this much.
    let mut disturbed = Enclosed::default();
    for (disturbance, allowance) in system.disturbances.iter().zip(&barrier.allowances) {
        let (bound, change) =
            (enclose(&allowance.bound), v.derivative_along(&disturbance.direction));
        let above = in_region(&bound - &change, &allowance.above)?;
        let below = in_region(&bound + &change, &allowance.below)?;
        disturbed += (bound - above.min(below)) * disturbance.size;
    }

    // V̇ ≤ α·(level − V), so V never exceeds the higher of that level and its start.
    let excess = &v * *rate + v.derivative_along(&system.flow) + disturbed;
    let level = -Interval::point(in_region(-excess, &barrier.decrease)?) / *rate;
    let (start, start_set) = (v.substitute(&system.start), &system.start_set);
    let at_start = -lower_bound(-start, start_set, &barrier.at_start, start_set.len())?;
    let margin = in_region(&v - &system.squared_distance, &barrier.above_distance)?;
    let squared = Interval::point(level.hi.max(at_start)) - margin;
    let shown = (Interval::point(squared.sqrt_up()) * frame.unit + system.distance_error).hi;

    match frame.assumed {
        Some(assumed) if shown >= assumed => Err(Flaw::Undischarged { assumed, shown }),
        _ => Ok(shown),
    }
}

fn admit(barrier: &Barrier, system: &System) -> Result<(), Flaw> {
    let Barrier { function, allowances, .. } = barrier;
    let dimension = system.flow.len();
    let of_flow: usize = system.flow.iter().map(|speed| speed.terms().count()).sum();
    let factors = (of_flow + allowances.len() * dimension) as f64
        + Monomial::count(dimension, function.degree());
    let all = [&barrier.above_distance, &barrier.at_start, &barrier.decrease].into_iter();
    let all =
        all.chain(allowances.iter().flat_map(|allowance| [&allowance.above, &allowance.below]));
    let squares = all.flat_map(|each| each.of_set.iter().chain([&each.alone]));
    // Sorting a term into its place costs as much as a hundred products.
    let products = |s: &Squares| (s.basis.len() as f64).powi(2) * (s.roots.len() + 100) as f64;
    let is_small = function.terms().count() as f64 * factors <= MAX_TERM_PRODUCTS
        && squares.map(products).sum::<f64>() <= MAX_PRODUCTS;
    if is_small { Ok(()) } else { Err(Flaw::TooMuchWork("the barrier")) }
}

/// At most the least value of `p` at the points of the cube that lie in the set.
pub(super) fn lower_bound(
    p: Enclosed,
    set: &[Enclosed],
    multipliers: &Multipliers,
    dimension: usize,
) -> Result<f64, Flaw> {
    let residual = residual(p, set, multipliers, dimension)?;
    if residual.support().last().is_some_and(|&variable| variable >= dimension) {
        return Err(Flaw::Malformed("a polynomial's list of variables"));
    }
    Ok(range_on_cube(&residual).lo)
}

/// p − s₀ − Σ sᵢ·gᵢ, which is at most p on the set.
pub(super) fn residual(
    p: Enclosed,
    set: &[Enclosed],
    multipliers: &Multipliers,
    dimension: usize,
) -> Result<Enclosed, Flaw> {
    if multipliers.of_set.len() != set.len() {
        return Err(Flaw::Malformed("a list of multipliers"));
    }
    let mut residual = p - expand(&multipliers.alone, dimension)?;
    for (squares, g) in multipliers.of_set.iter().zip(set) {
        residual -= expand(squares, dimension)? * g;
    }
    Ok(residual)
}

fn fits(monomial: &Monomial, dimension: usize) -> bool {
    monomial.degree() <= MAX_DEGREE && monomial.variables().all(|k| k < dimension)
}

fn expand(Squares { basis, roots }: &Squares, dimension: usize) -> Result<Enclosed, Flaw> {
    let is_small = basis.len() <= MAX_BASIS && basis.iter().all(|m| fits(m, dimension));
    if !is_small || roots.iter().any(|root| root.len() != basis.len()) {
        return Err(Flaw::Malformed("a sum of squares"));
    }
    let term = |(i, j): (usize, usize)| {
        let gram: Interval = roots.iter().map(|root| Interval::point(root[i]) * root[j]).sum();
        (basis[i].times(&basis[j]), if i == j { gram } else { gram + gram })
    };
    Ok(Polynomial::from_iter((0..basis.len()).flat_map(|i| (0..=i).map(move |j| (i, j))).map(term)))
}
