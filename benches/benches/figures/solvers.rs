//! Semidefinite programmes, polynomials and sums of squares.

use bisim::Question;
use bisim::dynes::{self, Fit};
use bisim::function::{self, PolynomialSystem};
use bisim::poly::{Monomial, Polynomial};
use bisim::sdp::{Problem, Settings, Status, sdpa};
use bisim::sos::{Expression, Program};
use ctrnn_benches::{Result, random};
use ctrnn_core::{Activation, RandomNetworks};

use crate::inputs::{SEED, uniform};
use crate::measure::{Feature, Job, both, finished, job};

pub const FEATURES: &[Feature] = &[
    Feature::new("save SDPA", "rows", [10, 1000], 1.0, |n| {
        let problem = largest_cuts(1, n)?;
        job(move || Ok(sdpa::save("out.dat-s", &problem)?))
    }),
    Feature::new("load SDPA", "rows", [10, 1000], 1.0, |n| {
        largest_cuts(n / 10, 10)?;
        job(|| Ok(sdpa::load("problem.dat-s")?))
    }),
    Feature::new("SDP, one block", "rows", [5, 30], 3.0, |n| solve(largest_cuts(1, n)?)),
    Feature::new("SDP, separate blocks of 10 rows", "blocks", [1, 20], 1.0, |n| {
        solve(largest_cuts(n, 10)?)
    }),
    Feature::new("LP, one constraint on all", "variables", [10, 1000], 1.0, |n| {
        solve(knapsack(n)?)
    }),
    Feature::new("LP, a chain of free variables", "variables", [10, 1000], 1.0, |n| {
        solve(smoothing(n)?)
    }),
    Feature::new("square a polynomial in two variables", "terms", [5, 50], 2.1, |n| {
        square(n, |k| Monomial::from(vec![k as u32 % 20, k as u32 / 20]))
    }),
    Feature::new("square a sum of variables", "terms", [5, 30], 2.1, |n| {
        square(n, Monomial::variable)
    }),
    Feature::new("SOS, the least of a quadratic, proved", "variables", [1, 3], 6.0, |n| {
        let x = Polynomial::variable;
        let term = |k| {
            x(k) * x(k) + uniform(2 * k) * x(k) + 0.5 * uniform(2 * k + 1) * x(k) * x((k + 1) % n)
        };
        least(vec![(0..n).fold(Polynomial::constant(0.0), |sum, k| sum + term(k))])
    }),
    Feature::new("SOS, one bound on many quartics", "conditions", [20, 200], 1.0, |n| {
        let polynomials = quartics(n);
        job(move || {
            let (program, bound) = bounded_below(&polynomials);
            finished(program.maximise(&bound, &Settings::default())?.status == Status::Optimal)
        })
    }),
    Feature::new("SOS, one bound on many quartics, proved", "conditions", [1, 20], 1.0, |n| {
        least(quartics(n))
    }),
    Feature::new("SOS, a matrix inequality of numbers, proved", "rows", [2, 20], 3.0, |n| {
        least_eigenvalue(n, Vec::new(), |k| uniform(k).into())
    }),
    Feature::new("SOS, a matrix inequality on an interval, proved", "rows", [1, 2], 6.0, |n| {
        let x = &Polynomial::variable(0);
        least_eigenvalue(n, vec![x.within(-1.0..=1.0)], |k| uniform(2 * k) * x + uniform(2 * k + 1))
    }),
    Feature::new("a bisimulation function of linear systems", "weights", [1, 2], 6.0, |n| {
        let (a, b, search) = linear_systems(n);
        job(move || Ok(function::find(&a, &b, &search)?))
    }),
    Feature::new("check a bisimulation function", "weights", [1, 2], 2.0, |n| {
        let (a, b, search) = linear_systems(n);
        let found = function::find(&a, &b, &search)?;
        job(move || Ok(function::check(&a, &b, &search, found.proof())?))
    }),
    Feature::new("a polynomial for the sigmoid", "degrees", [1, 1], 1.0, |n| {
        job(move || Ok(Fit::new(Activation::Logistic, n as u32, 30.0)?))
    }),
    Feature::new("the published procedure", "weights", [1, 2], 6.0, |n| {
        let limit = 3.0 / n.isqrt() as f64;
        let networks = RandomNetworks::new(n.isqrt()).weights(-limit..=limit).bias(-1.0..=1.0);
        let (a, b) = (networks.network(SEED)?, networks.network(SEED + 1)?);
        job(move || Ok(dynes::estimate(&a, &b, &Question::new(-1.0..=1.0), &Default::default())?))
    }),
];

fn square(terms: usize, monomial: fn(usize) -> Monomial) -> Result<Job> {
    job(move || Ok((0..terms).map(|k| (monomial(k), uniform(k))).collect::<Polynomial>().pow(2)))
}

/// The relaxed largest cuts of random graphs.
fn largest_cuts(graphs: usize, nodes: usize) -> Result<Problem> {
    let (mut problem, mut edges) = (Problem::new(), Vec::new());
    for _ in 0..graphs {
        let block = problem.add_psd_block(nodes);
        for node in 0..nodes {
            problem.add_constraint([(block.entry(node, node), 1.0)], 1.0);
            for _ in 0..3 {
                let other = (node + 1 + random(edges.len(), nodes - 1)) % nodes;
                edges.push((block.entry(node, other), 1.0));
            }
        }
    }
    problem.minimise(edges);
    saved(problem)
}

/// The most value for a given weight, from goods that can be divided.
fn knapsack(goods: usize) -> Result<Problem> {
    let mut problem = Problem::new();
    let taken: Vec<_> = (0..goods).map(|_| problem.add_nonnegative()).collect();
    for &good in &taken {
        let left = problem.add_nonnegative();
        problem.add_constraint([(good, 1.0), (left, 1.0)], 1.0);
    }
    let total = |first| (first..).zip(&taken).map(|(k, &good)| (good, 2.0 + uniform(k)));
    problem.add_constraint(total(0), goods as f64);
    problem.maximise(total(goods));
    saved(problem)
}

/// The signal that keeps closest to noise and to its own last value, in sums of absolute values.
fn smoothing(samples: usize) -> Result<Problem> {
    let (mut problem, mut cost) = (Problem::new(), Vec::new());
    let signal: Vec<_> = (0..samples).map(|_| problem.add_free()).collect();
    for (k, pair) in signal.windows(2).enumerate() {
        for (earlier, target) in [(0.0, uniform(k)), (-1.0, 0.0)] {
            let [up, down] = [(); 2].map(|()| problem.add_nonnegative());
            problem.add_constraint(
                [(pair[1], 1.0), (pair[0], earlier), (up, 1.0), (down, -1.0)],
                target,
            );
            cost.extend([(up, 1.0), (down, 1.0)]);
        }
    }
    problem.minimise(cost);
    saved(problem)
}

/// Saves a problem as `problem.dat-s`, for the command.
fn saved(problem: Problem) -> Result<Problem> {
    sdpa::save("problem.dat-s", &problem)?;
    Ok(problem)
}

fn solve(problem: Problem) -> Result<Job> {
    both("sdp problem.dat-s", move || {
        finished(problem.solve(&Settings::default())?.status == Status::Optimal)
    })
}

fn quartics(count: usize) -> Vec<Polynomial> {
    let [x, y] = &Polynomial::variables();
    let quartic = |k| x.pow(4) + y.pow(4) + uniform(2 * k) * x * y + uniform(2 * k + 1) * x;
    (0..count).map(quartic).collect()
}

/// A programme with an unknown that is below all of the polynomials.
fn bounded_below(polynomials: &[Polynomial]) -> (Program, Expression) {
    let mut program = Program::new();
    let bound = program.scalar();
    for polynomial in polynomials {
        program.nonnegative(polynomial - &bound);
    }
    (program, bound)
}

/// Proves a number to be below all of the polynomials.
fn least(polynomials: Vec<Polynomial>) -> Result<Job> {
    job(move || {
        let (program, bound) = bounded_below(&polynomials);
        Ok(program.prove(&program.maximise(&bound, &Settings::default())?)?)
    })
}

/// Proves a number to be below a matrix's eigenvalues on a set.
fn least_eigenvalue(
    size: usize,
    set: Vec<Polynomial>,
    entry: impl Fn(usize) -> Polynomial,
) -> Result<Job> {
    let entries: Vec<_> = (0..size * size).map(entry).collect();
    job(move || {
        let mut program = Program::new();
        let bound = program.scalar();
        let shifted = |i, j| &entries[i * size + j] - f64::from(i == j) * &bound;
        program.semidefinite_on((0..size).map(|i| (0..size).map(move |j| shifted(i, j))), &set);
        Ok(program.prove(&program.maximise(&bound, &Settings::default())?)?)
    })
}

/// Two rings that differ in their rates, and a search for a quadratic function.
fn linear_systems(weights: usize) -> (PolynomialSystem, PolynomialSystem, function::Search) {
    let (x, states) = (Polynomial::variable, weights.isqrt());
    let ring = |rate: f64| {
        PolynomialSystem::new((0..states).map(|k| 0.3 * x((k + 1) % states) - rate * x(k)))
    };
    (ring(1.0), ring(1.1), function::Search { max_degree: 2, ..Default::default() })
}
