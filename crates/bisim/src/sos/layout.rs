//! From a sum-of-squares programme to a semidefinite one.

use std::collections::BTreeMap;

use super::affine::nominal;
use super::identity::Identity;
use super::rows::{Entry, Row, Survivors};
use super::scaling::{self, power_of_two};
use super::solution::{Gram, Shown};
use super::solve::Goal;
use super::symmetry::Symmetry;
use super::{Affine, Error, Program, Solution};
use crate::poly::{Monomial, Polynomial};
use crate::sdp::Problem;

/// Monomials that share a Gram block, each with its number among all the candidates.
type Block = Vec<(usize, Monomial)>;

pub(super) struct Layout {
    identities: Vec<Identity>,
    /// For each identity and each of its sums of squares.
    blocks: Vec<Vec<Vec<Block>>>,
    rows: Vec<Row>,
    survivors: Survivors,
    /// What the solver's variable is multiplied by to give each unknown.
    units: Vec<f64>,
}

impl Layout {
    pub fn new(program: &Program, objective: &Affine) -> Result<Self, Error> {
        let scaled = program.inequalities.iter().zip(scaling::axes(&program.inequalities));
        let identities: Vec<_> =
            scaled.map(|(one, axes)| Identity::new(one, axes)).collect::<Result<_, _>>()?;
        let unknowns = program.unknowns.len();
        let symmetry = Symmetry::new(&identities, &program.equations, objective, unknowns);

        let (mut blocks, mut rows, mut count) = (Vec::new(), Vec::new(), 0);
        for (index, identity) in identities.iter().enumerate() {
            let split = |basis: &Vec<Monomial>| {
                let mut classes: BTreeMap<_, Block> = BTreeMap::new();
                for monomial in basis {
                    let class = classes.entry(symmetry.class(index, monomial)).or_default();
                    class.push((count, monomial.clone()));
                    count += 1;
                }
                classes.into_values().collect()
            };
            let sums: Vec<_> = identity.bases.iter().map(split).collect();
            rows.extend(match_coefficients(identity, &sums));
            blocks.push(sums);
        }
        rows.extend(program.equations.iter().map(Row::from));

        let unknowns = (0..unknowns).map(|unknown| !symmetry.cancels(unknown)).collect();
        let mut survivors = Survivors { unknowns, monomials: vec![true; count] };
        survivors.prune(&mut rows);
        for sum in blocks.iter_mut().flatten() {
            sum.iter_mut().for_each(|block| block.retain(|m| survivors.monomials[m.0]));
            sum.retain(|block| !block.is_empty());
        }
        Ok(Self { units: units(program, &identities), identities, blocks, rows, survivors })
    }

    /// Solves it with each inequality tightened by its margin, if it has one: times 1 where that is
    /// enough to absorb roundings, and otherwise times the square of each monomial of s₀.
    pub fn solve(&self, goal: &Goal, margins: &[f64]) -> Result<Solution, Error> {
        let mut problem = Problem::new();
        let free: Vec<_> =
            self.survivors.unknowns.iter().map(|lives| lives.then(|| problem.add_free())).collect();
        let mut places = vec![None; self.survivors.monomials.len()];
        let mut reserved = vec![0.0; places.len()];
        let mut shown = Vec::new();
        for (index, (identity, sums)) in self.identities.iter().zip(&self.blocks).enumerate() {
            let mut gram = |monomials: &Block| {
                let block = problem.add_psd_block(monomials.len());
                monomials.iter().enumerate().for_each(|(i, m)| places[m.0] = Some((block, i)));
                Gram { basis: monomials.iter().map(|m| m.1.clone()).collect(), block }
            };
            let grams = sums.iter().map(|sum| sum.iter().map(&mut gram).collect()).collect();
            let (axes, divisors) = (identity.axes.clone(), identity.divisors.clone());
            shown.push(Shown { axes, divisors, grams });

            let alone = || sums[0].iter().flatten();
            let constant = alone().find(|m| identity.is_bounded && m.1 == Monomial::ONE);
            for m in alone().filter(|m| constant.is_none_or(|constant| constant.0 == m.0)) {
                reserved[m.0] = margins.get(index).copied().unwrap_or(0.0);
            }
        }

        let unknown = |&(k, factor): &(usize, f64)| Some((free[k]?, factor * self.units[k]));
        let entry = |&Entry { pair: [m, n], factor }: &Entry| {
            let ((block, i), (_, j)) = (places[m]?, places[n]?);
            Some((block.entry(i, j), -factor))
        };
        for row in &self.rows {
            let terms: Vec<_> = (row.unknowns.iter().filter_map(unknown))
                .chain(row.entries.iter().filter_map(entry))
                .collect();
            let diagonal = row.entries.iter().filter(|entry| entry.pair[0] == entry.pair[1]);
            let margin: f64 = diagonal.map(|entry| reserved[entry.pair[0]]).sum();
            if !terms.is_empty() || row.constant != 0.0 {
                problem.add_constraint(terms, margin - row.constant);
            }
        }
        let cost = Row::from(&goal.objective.merged()).unknowns;
        problem.minimise(cost.iter().filter_map(unknown).map(|(v, c)| (v, goal.sense * c)));

        let sdp = problem.solve(&goal.settings)?;
        let value = |(variable, unit): (&Option<_>, &f64)| {
            variable.map_or(0.0, |variable| sdp.value(variable) * unit).into()
        };
        Ok(Solution {
            status: sdp.status,
            objective: goal.sense * sdp.objective + nominal(goal.objective.constant),
            values: free.iter().zip(&self.units).map(value).collect(),
            goal: goal.clone(),
            shown,
            sdp,
        })
    }
}

/// A row for each monomial of an identity.
fn match_coefficients(
    identity: &Identity,
    sums: &[Vec<Block>],
) -> impl Iterator<Item = Row> + use<> {
    let mut rows: BTreeMap<_, Row> =
        identity.form.terms().map(|(monomial, c)| (monomial.clone(), c.into())).collect();
    let one = Polynomial::constant(1.0);
    for (sum, g) in sums.iter().zip([&one].into_iter().chain(&identity.set)) {
        for block in sum {
            for (i, j) in (0..block.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let (product, pair) = (block[i].1.times(&block[j].1), [block[i].0, block[j].0]);
                for (monomial, &c) in g.terms() {
                    let entry = Entry { pair, factor: if i == j { c } else { 2.0 * c } };
                    rows.entry(product.times(monomial)).or_default().entries.push(entry);
                }
            }
        }
    }
    rows.into_values()
}

/// A coefficient is as small as its monomial is large, in the first inequality with its variables.
fn units(program: &Program, identities: &[Identity]) -> Vec<f64> {
    let mut exponents = BTreeMap::new();
    for (inequality, identity) in program.inequalities.iter().zip(identities) {
        for k in inequality.variables() {
            let axis = identity.axes[k];
            exponents.entry(k).or_insert(axis.radius.max(axis.centre.abs()).log2());
        }
    }
    let unit = |m: &Monomial| {
        let part = |k| Some(f64::from(m.exponent(k)) * exponents.get(&k)?);
        power_of_two(-m.variables().filter_map(part).sum::<f64>(), 0.0)
    };
    program.unknowns.iter().map(unit).collect()
}
