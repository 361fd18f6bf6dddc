//! Products of powers of variables.

use std::cmp::{Ordering, Reverse};
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// A product of powers of the variables, which count from 0. Monomials sort by degree first.
///
/// ```
/// use bisim::poly::Monomial;
///
/// let m = Monomial::from(vec![2, 0, 1]);
/// assert_eq!((m.degree(), m.to_string()), (3, "x0^2*x2".into()));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
pub struct Monomial {
    /// Kept, since every comparison starts with it.
    degree: u32,
    /// The variables that occur, in order, each with its power.
    factors: Vec<(usize, u32)>,
}

impl Monomial {
    /// The empty product.
    pub const ONE: Self = Self { degree: 0, factors: Vec::new() };

    /// The variable with this index, to the first power.
    pub fn variable(index: usize) -> Self {
        Self { degree: 1, factors: vec![(index, 1)] }
    }

    /// Every monomial in the given variables up to a total degree, in order.
    pub fn up_to(variables: &[usize], degree: u32) -> Vec<Self> {
        let mut all = vec![Self::ONE];
        let mut newest = 0;
        for _ in 0..degree {
            let raise = |m: &Self| -> Vec<_> {
                variables.iter().map(|&k| m.times(&Self::variable(k))).collect()
            };
            let mut next: Vec<_> = all[newest..].iter().flat_map(raise).collect();
            next.sort();
            next.dedup();
            if next.is_empty() {
                break;
            }
            newest = all.len();
            all.extend(next);
        }
        all
    }

    /// How many monomials [`up_to`](Self::up_to) would give; a float, as it can be astronomical.
    pub fn count(variables: usize, degree: u32) -> f64 {
        let (few, many) = (variables.min(degree as usize), variables.max(degree as usize) as f64);
        // Each factor is at least 2, so any further ones would find it infinite.
        (1..=few.min(1024)).fold(1.0, |count, k| count * (many + k as f64) / k as f64)
    }

    /// The power of each variable, up to the last one that occurs.
    pub fn exponents(&self) -> Vec<u32> {
        let count = self.factors.last().map_or(0, |&(last, _)| last + 1);
        (0..count).map(|variable| self.exponent(variable)).collect()
    }

    /// The power of one variable.
    pub fn exponent(&self, variable: usize) -> u32 {
        self.place_of(variable).map_or(0, |place| self.factors[place].1)
    }

    /// The indices of the variables that occur, in order.
    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.factors.iter().map(|&(variable, _)| variable)
    }

    /// The sum of the powers.
    pub fn degree(&self) -> u32 {
        self.degree
    }

    /// The product of two monomials. A power or a degree past `u32::MAX` stays at that.
    pub fn times(&self, other: &Self) -> Self {
        let factors = Vec::with_capacity(self.factors.len() + other.factors.len());
        let mut product = Self { degree: 0, factors };
        self.times_into(other, &mut product);
        product
    }

    /// The same, in the memory of another monomial.
    pub(super) fn times_into(&self, other: &Self, Self { degree, factors }: &mut Self) {
        factors.clear();
        let mut own = self.factors.iter().copied().peekable();
        for &(variable, power) in &other.factors {
            while let Some(factor) = own.next_if(|factor| factor.0 < variable) {
                factors.push(factor);
            }
            let more = own.next_if(|factor| factor.0 == variable).map_or(0, |factor| factor.1);
            factors.push((variable, power.saturating_add(more)));
        }
        factors.extend(own);
        *degree = self.degree.saturating_add(other.degree);
    }

    /// The value at a point. Variables beyond the point's length are 0.
    pub fn evaluate(&self, point: &[f64]) -> f64 {
        let raised =
            |&(k, power): &(usize, u32)| match (point.get(k).copied().unwrap_or(0.0), power) {
                (value, 1) => value,
                (value, 2) => value * value,
                (value, _) => value.powf(power.into()),
            };
        self.factors.iter().map(raised).product()
    }

    /// This monomial divided by a variable, if that occurs in it.
    pub(super) fn lowered(&self, variable: usize) -> Option<Self> {
        let (place, mut factors) = (self.place_of(variable)?, self.factors.clone());
        factors[place].1 -= 1;
        Some(Self::of(factors))
    }

    /// This monomial without the first `count` variables.
    pub(super) fn without_first(&self, count: usize) -> Self {
        Self::of(self.factors.iter().copied().filter(|&(variable, _)| variable >= count))
    }

    fn of(factors: impl IntoIterator<Item = (usize, u32)>) -> Self {
        let factors: Vec<_> = factors.into_iter().filter(|&(_, power)| power > 0).collect();
        let degree = factors.iter().fold(0_u32, |sum, &(_, power)| sum.saturating_add(power));
        Self { degree, factors }
    }

    fn place_of(&self, variable: usize) -> Option<usize> {
        self.factors.binary_search_by_key(&variable, |factor| factor.0).ok()
    }
}

impl From<Vec<u32>> for Monomial {
    fn from(exponents: Vec<u32>) -> Self {
        Self::of(exponents.into_iter().enumerate())
    }
}

impl From<Monomial> for Vec<u32> {
    fn from(monomial: Monomial) -> Self {
        monomial.exponents()
    }
}

impl Hash for Monomial {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // One word for the hasher, which would cost more than the product if it took each number.
        let mix = |sum: u64, &(variable, power): &(usize, u32)| {
            let factor = (variable as u64) << 32 | u64::from(power);
            (sum.rotate_left(29) ^ factor).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        state.write_u64(self.factors.iter().fold(0, mix));
    }
}

impl Ord for Monomial {
    fn cmp(&self, other: &Self) -> Ordering {
        // Within a degree, higher powers of earlier variables come first.
        let key = |&(variable, power): &(usize, u32)| (Reverse(variable), power);
        let by_powers = || other.factors.iter().map(key).cmp(self.factors.iter().map(key));
        self.degree.cmp(&other.degree).then_with(by_powers)
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Monomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let factors = self.factors.iter().map(|&(k, power)| match power {
            1 => format!("x{k}"),
            _ => format!("x{k}^{power}"),
        });
        let text = factors.collect::<Vec<_>>().join("*");
        f.write_str(if text.is_empty() { "1" } else { &text })
    }
}
