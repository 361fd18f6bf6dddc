//! A quadratic barrier, on the linear equations with errors that hold throughout the region.
//!
//! The variables q are 1, the scaled coordinates, and one for each error. A gap's error lies in a
//! sector, so it vanishes with the difference; the others are only bounded.

use ctrnn_core::interval::Interval;

use super::boxes::Region;
use super::definite::{Form, is_nonnegative};
use super::tube::flow::Flow;
use super::tube::outputs::Affine;
use super::tube::slice::Slice;
use crate::model::Pair;
use crate::proof::Quadratic;
use crate::{Flaw, Observable};

/// The most neurons in both networks together, and the most inputs.
const MAX_DIMENSION: usize = 60;
/// A push that is smaller is not worth a variable, and widens a coefficient instead.
const NEGLIGIBLE: f64 = 1e-11;

const CLAIMS: [&str; 3] =
    ["be above the distance", "start below its level", "fall above its level"];

/// Σ coefficient·qᵢ, as `(i, coefficient)`.
type Row = Vec<(usize, Interval)>;

/// Three forms that must not be negative. Each is `fixed` plus Σ value·term over the `unknowns`.
pub(crate) struct Inequalities {
    pub sizes: [usize; 3],
    pub fixed: [Form; 3],
    pub unknowns: Vec<[Form; 3]>,
    /// The unknowns from this one on are multipliers, which must not be negative.
    pub first_multiplier: usize,
}

/// At least the distance between the observed neurons, while the states stay in the region.
pub(crate) fn distance(pair: &Pair, region: &Region, barrier: &Quadratic) -> Result<f64, Flaw> {
    let Quadratic { unit, rate, ref values } = *barrier;
    let Inequalities { sizes, fixed: mut forms, unknowns, first_multiplier } =
        System::new(pair, region, unit)?.inequalities(rate);
    if !(rate > 0.0
        && values.len() == unknowns.len()
        && values[first_multiplier..].iter().all(|&m| m >= 0.0))
    {
        return Err(Flaw::Malformed("the quadratic barrier"));
    }
    for (terms, &value) in unknowns.iter().zip(values) {
        forms.iter_mut().zip(terms).for_each(|(form, term)| form.extend(scaled(term, value)));
    }
    match (0..3).find(|&k| !is_nonnegative(&forms[k], sizes[k])) {
        Some(k) => Err(Flaw::Indefinite(CLAIMS[k])),
        None => Ok((Interval::point(Interval::point(values[0]).sqrt_up()) * unit).hi),
    }
}

pub(crate) struct System {
    /// The speeds of 1 and of the coordinates, in units of the slowest time constant.
    speeds: Vec<Row>,
    /// What is observed, in the unit of distance.
    observed: Vec<Row>,
    /// 1 and the coordinates at the start, in 1 and variables within ±1.
    start: Vec<Row>,
    start_variables: usize,
    /// Each variable that is known to be no larger than a row.
    limits: Vec<(usize, Row)>,
    variables: usize,
}

impl System {
    pub fn new(pair: &Pair, region: &Region, unit: f64) -> Result<Self, Flaw> {
        if (pair.a.len() + pair.b.len()).max(pair.inputs.len()) > MAX_DIMENSION {
            return Err(Flaw::TooMuchWork("a quadratic barrier for so many neurons or inputs"));
        }
        if !(unit.is_normal() && unit > 0.0) {
            return Err(Flaw::Malformed("the quadratic barrier's unit"));
        }
        let mut flow = Flow::new(pair, region, 0);
        flow.about_zero = true;
        let (n, one) = (flow.dimension(), || vec![(0, Interval::ONE)]);
        let is_state = |k: usize| !(flow.states()..flow.states() + pair.shared()).contains(&k);
        let frame = |(k, bound): (usize, &Interval)| {
            if is_state(k) { (bound.centre(), bound.radius().max(unit)) } else { (0.0, unit) }
        };
        let (centre, scales): (Vec<_>, Vec<_>) =
            flow.limits[..n].iter().enumerate().map(frame).unzip();
        let linear = flow.linearise(&centre, &flow.limits, pair.slowest_tau());
        let linear = linear.ok_or(Flaw::Malformed("a quadratic barrier on so large a region"))?;
        let row = |j: usize, form: &Affine| -> Row {
            let terms = flow.terms(j, form).map(|(k, factor)| (1 + k, factor * scales[k]));
            terms.chain([(0, form.value)]).collect()
        };
        let speed = |i: usize| -> Row {
            let terms = (0..n).map(|k| (1 + k, Interval::point(linear.matrix[k][i]) * scales[k]));
            let terms =
                terms.chain([(0, linear.drift[i].into())]).filter(|term| term.1 != Interval::ZERO);
            terms.map(|(k, factor)| (k, factor / scales[i])).collect()
        };
        let mut speeds: Vec<_> = [Row::new()].into_iter().chain((0..n).map(speed)).collect();
        let mut limits: Vec<_> = (0..n).filter(|&k| is_state(k)).map(|k| (1 + k, one())).collect();
        let mut variables = 1 + n;

        // Adds an error of at most size·|limit|, and returns it as a row.
        let mut error = |direction: usize, size: f64, limit: Option<Row>| -> Row {
            let push = |i: usize| Interval::point(flow.directions[direction][i]) * size / scales[i];
            let is_small = limit.is_none() && (0..n).all(|i| push(i).magnitude() < NEGLIGIBLE);
            let term =
                if is_small { (0, Interval::symmetric(1.0)) } else { (variables, Interval::ONE) };
            if !is_small {
                limits.push((variables, limit.unwrap_or_else(one)));
                variables += 1;
            }
            let pushes = (0..n).filter(|&i| push(i) != Interval::ZERO);
            pushes.for_each(|i| speeds[1 + i].push((term.0, term.1 * push(i))));
            vec![(term.0, term.1 * size / linear.duration)]
        };
        (0..flow.gap_direction(0) - 1).for_each(|k| drop(error(k, linear.noise[k], None)));
        let mut gaps = Vec::new();
        for (j, outputs) in linear.outputs.iter().enumerate() {
            let (k, mut gap) = (flow.gap_direction(j), row(j, &outputs.gap));
            let in_step = |size: f64| (Interval::point(size) * linear.duration).hi;
            error(k - 1, linear.noise[k - 1], None);
            gap.extend(error(k + 1, linear.noise[k + 1], None));
            gap.extend(error(
                k,
                outputs.sector.as_ref().map_or(linear.noise[k], |s| in_step(s.rest)),
                None,
            ));
            if let Some(sector) = outputs.sector.as_ref().filter(|sector| sector.slope > 0.0) {
                let limit = row(j, &(sector.shift * (Interval::point(sector.slope) / unit)));
                gap.extend(error(k, in_step(unit), Some(limit)));
            }
            gaps.push(gap);
        }
        let observe = |&j: &usize| match pair.on {
            Observable::States => vec![(1 + flow.states() + j, Interval::ONE)],
            Observable::Outputs => gaps[j].iter().map(|&(k, factor)| (k, factor / unit)).collect(),
        };

        let starts = Slice::of_starts(&flow, &pair.free_starts());
        let (generators, fuzz) = (&starts.spread.generators, starts.fuzz(&flow));
        let start = |k: usize| -> Row {
            let offset = Interval::symmetric(fuzz[k]) + starts.centre[k] - centre[k];
            let terms = (1..).zip(generators.rows().map(|row| Interval::point(row[k])));
            let terms = terms.chain([(0, offset)]).filter(|term| term.1 != Interval::ZERO);
            terms.map(|(i, factor)| (i, factor / scales[k])).collect()
        };
        Ok(Self {
            observed: pair.observed.iter().map(observe).collect(),
            start: [one()].into_iter().chain((0..n).map(start)).collect(),
            start_variables: 1 + generators.height(),
            speeds,
            limits,
            variables,
        })
    }

    /// V − distance² and α·(γ − V) − V̇ where the limits hold, and γ − V at the starts. The unknowns
    /// are γ, the coefficients of V, and the limits' multipliers.
    pub fn inequalities(&self, rate: f64) -> Inequalities {
        let variable = |k: usize| vec![(k, Interval::ONE)];
        let monomial = |k, l| product(&variable(k), &variable(l));
        let minus = |form: Form| scaled(&form, -1.0).collect::<Form>();
        let mut unknowns =
            vec![[Form::new(), monomial(0, 0), scaled(&monomial(0, 0), rate).collect()]];
        for (k, l) in (0..self.speeds.len()).flat_map(|k| (0..=k).map(move |l| (k, l))) {
            let mut growth: Form = scaled(&monomial(k, l), rate).collect();
            growth.extend(product(&self.speeds[k], &variable(l)));
            growth.extend(product(&self.speeds[l], &variable(k)));
            unknowns.push([
                monomial(k, l),
                minus(product(&self.start[k], &self.start[l])),
                minus(growth),
            ]);
        }

        let first_multiplier = unknowns.len();
        let last_observed = self.observed.iter().flatten().map(|term| term.0).max().unwrap_or(0);
        let sizes =
            [self.speeds.len().max(last_observed + 1), self.start_variables, self.variables];
        let of_starts: Vec<_> = (1..self.start_variables).map(|k| (k, variable(0))).collect();
        for (claim, limits) in [&self.limits, &of_starts, &self.limits].into_iter().enumerate() {
            for (k, limit) in limits.iter().filter(|(k, _)| *k < sizes[claim]) {
                let mut terms = <[Form; 3]>::default();
                terms[claim] = [monomial(*k, *k), minus(product(limit, limit))].concat();
                unknowns.push(terms);
            }
        }
        let squares = self.observed.iter().flat_map(|row| product(row, row)).collect();
        Inequalities {
            sizes,
            fixed: [minus(squares), Form::new(), Form::new()],
            unknowns,
            first_multiplier,
        }
    }
}

fn product(left: &Row, right: &Row) -> Form {
    left.iter().flat_map(|&(i, a)| right.iter().map(move |&(j, b)| (i, j, a * b))).collect()
}

fn scaled(form: &Form, factor: f64) -> impl Iterator<Item = (usize, usize, Interval)> {
    form.iter().map(move |&(i, j, coefficient)| (i, j, coefficient * factor))
}
