//! Two polynomial systems as one, in scaled coordinates and with every rounding enclosed.

use ctrnn_core::interval::Interval;

use super::chart::{Enclosed, enclose};
use super::nonnegative::is_invertible;
use crate::Flaw;
use crate::function::{Coordinate, Error, Inputs, PolynomialSystem, Starts};
use crate::model::ranges;
use crate::poly::{Monomial, Polynomial};

/// These bound the work of changing coordinates.
pub(crate) const MAX_VARIABLES: usize = 40;
pub(crate) const MAX_DEGREE: u32 = 24;
const MAX_MONOMIALS: f64 = 200_000.0;

pub(crate) fn admit(variables: usize, degree: u32) -> Result<(), Error> {
    let is_small = variables <= MAX_VARIABLES
        && degree <= MAX_DEGREE
        && Monomial::count(variables, degree) <= MAX_MONOMIALS;
    if is_small { Ok(()) } else { Err(Error::TooLarge { variables, degree }) }
}

/// Two validated systems, and how their starts and inputs go together.
pub(crate) struct Couple<'a> {
    systems: [&'a PolynomialSystem; 2],
    /// For each family of starts, the states of A and B in variables of the cube.
    starts: Vec<(Vec<Enclosed>, usize)>,
    /// Each system's inputs, in variables of the cube that follow the states.
    inputs: [Vec<Enclosed>; 2],
    variables: usize,
}

/// ż = flow(z, w), where the inputs w are the variables after z and lie in [−1, 1].
pub(crate) struct Joint {
    pub flow: Vec<Enclosed>,
    /// How many z and w there are.
    pub variables: usize,
    pub squared_distance: Enclosed,
    /// Families of starts: z as a function on a cube, and that cube's dimension.
    pub starts: Vec<(Vec<Enclosed>, usize)>,
}

impl<'a> Couple<'a> {
    pub fn new(
        systems: [&'a PolynomialSystem; 2],
        starts: Starts,
        inputs: Inputs,
    ) -> Result<Self, Error> {
        let [a, b] = systems;
        if a.output.len() != b.output.len() || a.output.is_empty() {
            return Err(Error::Outputs(a.output.len(), b.output.len()));
        }
        let ([start_a, input_a], [start_b, input_b]) = (validate(a, 'A')?, validate(b, 'B')?);
        let (na, nb) = (a.flow.len(), b.flow.len());
        let first_of_b = na + nb + if inputs == Inputs::Matched { 0 } else { input_a.len() };
        let variables = (na + nb + input_a.len()).max(first_of_b + input_b.len());
        let degrees = systems.iter().flat_map(|system| {
            let outputs = system.output.iter().map(|h| h.degree().saturating_mul(2));
            system.flow.iter().map(Polynomial::degree).chain(outputs)
        });
        admit(variables, degrees.max().unwrap_or(0))?;

        let family = |first_of_b: usize, dimension| {
            let both = [sweep(&start_a, 0, dimension), sweep(&start_b, first_of_b, dimension)];
            (both.concat(), dimension)
        };
        let starts = match starts {
            Starts::Independent => vec![family(na, na + nb)],
            Starts::Answered if na != nb => vec![family(0, na), family(0, nb)],
            Starts::Matched | Starts::Answered => vec![family(0, na.max(nb))],
        };
        let inputs = [sweep(&input_a, na + nb, variables), sweep(&input_b, first_of_b, variables)];
        Ok(Self { systems, starts, inputs, variables })
    }

    /// How many states each system has.
    pub fn sizes(&self) -> [usize; 2] {
        self.systems.map(|system| system.flow.len())
    }

    pub fn joint(&self, coordinates: &[Coordinate]) -> Result<Joint, Flaw> {
        let [na, nb] = self.sizes();
        let is_valid = |(k, c): (usize, &Coordinate)| {
            is_invertible(&c.axis) && (!c.is_difference || (na..2 * na).contains(&k))
        };
        if coordinates.len() != na + nb || !coordinates.iter().enumerate().all(is_valid) {
            return Err(Flaw::Malformed("the list of coordinates"));
        }
        let quantities: Vec<_> =
            coordinates.iter().enumerate().map(|(k, c)| enclose(&c.axis.value(k))).collect();
        // Taking differences twice gives the states back.
        let differences = |of: &[Enclosed]| -> Vec<Enclosed> {
            let one = |k: usize| {
                if coordinates[k].is_difference { &of[k - na] - &of[k] } else { of[k].clone() }
            };
            (0..na + nb).map(one).collect()
        };
        let states = differences(&quantities);
        let arguments = [0..na, na..na + nb].map(|own| states[own].to_vec());
        let apply = |side: usize, polynomials: &[Polynomial]| -> Vec<Enclosed> {
            let values = [&arguments[side][..], &self.inputs[side]].concat();
            polynomials.iter().map(|p| enclose(p).substitute(&values)).collect()
        };
        let [a, b] = self.systems;
        let rates = differences(&[apply(0, &a.flow), apply(1, &b.flow)].concat());
        let scaled = |p: &Enclosed, c: &Coordinate| p.map(|&x| x / c.axis.radius);
        let start = |(states, dimension): &(Vec<Enclosed>, usize)| {
            let each = differences(states).into_iter().zip(coordinates);
            (each.map(|(x, c)| scaled(&(x - c.axis.centre), c)).collect(), *dimension)
        };
        let outputs = apply(0, &a.output).into_iter().zip(apply(1, &b.output));
        Ok(Joint {
            flow: rates.iter().zip(coordinates).map(|(rate, c)| scaled(rate, c)).collect(),
            variables: self.variables,
            squared_distance: outputs.map(|(a, b)| (a - b).pow(2)).sum(),
            starts: self.starts.iter().map(start).collect(),
        })
    }
}

/// Polynomials that run through exactly these ranges as the variables from `first` on run through
/// [−1, 1]. Those whose variable would be `end` or later stay in the middle.
fn sweep(ranges: &[Interval], first: usize, end: usize) -> Vec<Enclosed> {
    let one = |(variable, range): (usize, &Interval)| {
        let (lo, hi) = (Interval::point(range.lo), Interval::point(range.hi));
        let radius = if variable < end { (hi - lo) * 0.5 } else { Interval::ZERO };
        let terms = [(Monomial::ONE, (lo + hi) * 0.5), (Monomial::variable(variable), radius)];
        Enclosed::from_iter(terms)
    };
    (first..).zip(ranges).map(one).collect()
}

/// The ranges of its starts and of its inputs.
fn validate(given: &PolynomialSystem, system: char) -> Result<[Vec<Interval>; 2], Error> {
    let (states, inputs) = (given.flow.len(), given.inputs.len());
    let lists = [
        ("derivative", &given.flow, states + inputs, "has a variable that is no state or input"),
        ("output", &given.output, states, "has a variable that is no state"),
    ];
    for (what, polynomials, variables, cause) in lists {
        for (index, p) in polynomials.iter().enumerate() {
            if p.support().last().is_some_and(|&last| last >= variables) {
                return Err(Error::Polynomial { system, what, index, cause });
            }
            if p.terms().any(|term| !term.1.is_finite()) {
                let cause = "has a coefficient that is not finite";
                return Err(Error::Polynomial { system, what, index, cause });
            }
        }
    }
    let placed = |cause| Error::Ranges { system, cause };
    Ok([
        ranges("start", &given.start, states).map_err(placed)?,
        ranges("input", &given.inputs, inputs).map_err(placed)?,
    ])
}
