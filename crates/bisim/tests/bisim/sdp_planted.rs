//! The SDP solver on random problems built around a known answer. Solutions and certificates are
//! checked here in dense arithmetic that shares nothing with the solver.

use bisim::sdp::{Problem, Settings, Solution, Status, Variable, sdpa};
use faer::{Mat, Side};
use ndarray::{Array1, Array2, Axis};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const CASES: u64 = 150;

/// Dense data over every entry of every block, with x in the cone, z in its dual, and x·z = 0.
struct Planted {
    variables_only: Problem,
    variables: Vec<Variable>,
    free: Vec<Variable>,
    a: Array2<f64>,
    x: Array1<f64>,
    y: Array1<f64>,
    z: Array1<f64>,
    /// A point inside the cone, and inside its dual.
    centre: Array1<f64>,
    /// The units of the variables: a congruence on each block.
    units: Array1<f64>,
}

impl Planted {
    fn new(seed: u64, largest_block: usize, most_rows: usize) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut problem = Problem::new();
        // For each column: the variable, x, z, the centre and the unit.
        let mut columns = Vec::new();
        let unit = |rng: &mut ChaCha8Rng| 10.0_f64.powf(rng.random_range(-3.0..3.0));
        let free: Vec<_> = (0..rng.random_range(0..5)).map(|_| problem.add_free()).collect();
        for &variable in &free {
            columns.push((variable, [rng.random_range(-1.0..1.0), 0.0, 0.0, unit(rng)]));
        }
        for _ in 0..rng.random_range(0..5) {
            let x = f64::from(rng.random_bool(0.5));
            columns.push((problem.add_nonnegative(), [x, 1.0 - x, 1.0, unit(rng)]));
        }
        for _ in 0..rng.random_range(1..4) {
            let n = rng.random_range(1..=largest_block);
            let (block, rank) = (problem.add_psd_block(n), rng.random_range(0..=n));
            let q = Mat::from_fn(n, n, |_, _| rng.random_range(-1.0..1.0)).qr().compute_Q();
            let [x, z] = [q.get(.., ..rank), q.get(.., rank..)].map(|part| part * part.transpose());
            let units: Vec<f64> = (0..n).map(|_| unit(rng)).collect();
            for (i, j) in (0..n * n).map(|k| (k / n, k % n)) {
                let one = f64::from(i == j);
                columns.push((block.entry(i, j), [x[(i, j)], z[(i, j)], one, units[i] * units[j]]));
            }
        }
        let [x, z, centre, units] =
            [0, 1, 2, 3].map(|k| columns.iter().map(|column| column.1[k]).collect());
        let (rows, density) = (rng.random_range(2..=most_rows), rng.random_range(0.05..1.0));
        let a = Array2::from_shape_simple_fn((rows, columns.len()), || {
            if rng.random_bool(density) { rng.random_range(-1.0..1.0) } else { 0.0 }
        });
        let y = Array1::from_shape_simple_fn(rows, || rng.random_range(-1.0..1.0));
        let variables = columns.iter().map(|column| column.0).collect();
        Self { variables_only: problem, variables, free, a, x, y, z, centre, units }
    }

    /// The right sides and the cost that make the planted point optimal.
    fn optimal_data(&self) -> (Array1<f64>, Array1<f64>) {
        (self.a.dot(&self.x), self.a.t().dot(&self.y) + &self.z)
    }

    /// Right sides and a cost for which both sides are strictly feasible.
    fn interior_data(&self) -> (Array1<f64>, Array1<f64>) {
        let inside = &self.centre * self.units.powf(0.1);
        let (b, c) = self.optimal_data();
        (b + self.a.dot(&inside), c + inside)
    }

    /// Takes u·vᵀ from the rows. What cancels must be exactly zero, or it would be a constraint.
    fn subtract(&mut self, u: &Array1<f64>, v: &Array1<f64>) {
        self.a =
            (&self.a - outer(u, v)).mapv(|value| if value.abs() < 1e-14 { 0.0 } else { value });
    }

    fn problem(&self, b: &Array1<f64>, c: &Array1<f64>) -> Problem {
        let mut problem = self.variables_only.clone();
        for (row, &right_side) in self.a.rows().into_iter().zip(b) {
            problem.add_constraint(self.variables.iter().copied().zip(row.to_vec()), right_side);
        }
        problem.minimise(self.variables.iter().copied().zip(c.to_vec()));
        problem
    }

    fn values(&self, solution: &Solution) -> Array1<f64> {
        self.variables.iter().map(|&variable| solution.value(variable)).collect()
    }

    /// How far a vector is outside the cone, or outside the dual cone.
    fn violation(&self, vector: &Array1<f64>, is_dual: bool) -> f64 {
        let read = |wanted: Variable| {
            let own = self.variables.iter().zip(vector).filter(|pair| *pair.0 == wanted);
            Array1::from_iter(own.map(|pair| *pair.1)).mean().unwrap()
        };
        let scalars =
            self.variables_only.scalars().map(|scalar| match self.free.contains(&scalar) {
                true => f64::from(is_dual) * read(scalar).abs(),
                false => -read(scalar),
            });
        let blocks = self.variables_only.psd_blocks().map(|block| {
            let matrix = Mat::from_fn(block.size(), block.size(), |i, j| read(block.entry(i, j)));
            -matrix.self_adjoint_eigenvalues(Side::Lower).unwrap()[0]
        });
        scalars.chain(blocks).fold(0.0, f64::max)
    }
}

fn outer(u: &Array1<f64>, v: &Array1<f64>) -> Array2<f64> {
    &u.view().insert_axis(Axis(1)) * v
}

fn multipliers(problem: &Problem, solution: &Solution) -> Array1<f64> {
    problem.constraints().map(|constraint| solution.dual(constraint)).collect()
}

fn largest(vector: Array1<f64>) -> f64 {
    vector.fold(0.0, |most, value| value.abs().max(most))
}

/// Solves each seed's problem. Many have no interior, so a few may end short of the tolerance.
fn assert_optima(case: impl Fn(Planted) -> (Problem, f64)) {
    let mut optimal = 0;
    for seed in 0..CASES {
        let (problem, optimum) = case(Planted::new(seed, 8, 30));
        let solution = problem.solve(&Settings::default()).unwrap();
        let error = (solution.objective - optimum).abs() / (1.0 + optimum.abs());
        let allowed = match solution.status {
            Status::Optimal => 1e-6,
            Status::Inaccurate => 1e-4,
            status => panic!("seed {seed} is {status}"),
        };
        assert!(error < allowed, "seed {seed} is {} and off by {error:e}", solution.status);
        optimal += u64::from(solution.status == Status::Optimal);
    }
    assert!(optimal >= CASES * 95 / 100, "only {optimal} are optimal");
}

#[test]
fn planted_optima_are_found() {
    assert_optima(|planted| {
        let (b, c) = planted.optimal_data();
        (planted.problem(&b, &c), c.dot(&planted.x))
    });
}

#[test]
fn units_do_not_change_the_optimum() {
    assert_optima(|mut planted| {
        let (b, c) = planted.optimal_data();
        let row_units = planted.y.mapv(|y| 1e6_f64.powf(y));
        planted.a *= &outer(&row_units, &planted.units);
        (planted.problem(&(b * row_units), &(&c * &planted.units)), c.dot(&planted.x))
    });
}

#[test]
fn dependent_rows_and_a_trip_through_a_file_do_not_change_the_optimum() {
    assert_optima(|mut planted| {
        let (_, c) = planted.optimal_data();
        let combination = planted.a.t().dot(&planted.y);
        planted.a.push_row(combination.view()).unwrap();
        let text = sdpa::to_text(&planted.problem(&planted.a.dot(&planted.x), &c)).unwrap();
        (sdpa::parse(&text).unwrap(), -c.dot(&planted.x))
    });
}

#[test]
fn solutions_meet_the_optimality_conditions() {
    for seed in 0..CASES {
        let planted = Planted::new(seed, 8, 30);
        let (b, c) = planted.interior_data();
        let problem = planted.problem(&b, &c);
        let solution = problem.solve(&Settings::default()).unwrap();
        assert_eq!(solution.status, Status::Optimal, "seed {seed}");
        let (x, y) = (planted.values(&solution), multipliers(&problem, &solution));
        assert!(largest(planted.a.dot(&x) - &b) < 1e-7, "seed {seed}");
        assert!(planted.violation(&x, false) < 1e-12, "seed {seed}");
        assert!(planted.violation(&(&c - planted.a.t().dot(&y)), true) < 1e-7, "seed {seed}");
        assert!((c.dot(&x) - b.dot(&y)).abs() < 1e-7 * (1.0 + c.dot(&x).abs()), "seed {seed}");
    }
}

#[test]
fn primal_infeasibility_comes_with_a_certificate() {
    for seed in 0..CASES {
        let mut planted = Planted::new(seed, 8, 30);
        let (y, size) = (planted.y.clone(), planted.y.dot(&planted.y));
        planted.subtract(&(&y / size), &(planted.a.t().dot(&y) + &planted.centre));
        let (b, c) = planted.interior_data();
        let b = &b + &y * ((0.1 - b.dot(&y)) / size);
        let problem = planted.problem(&b, &c);
        let solution = problem.solve(&Settings::default()).unwrap();
        assert_eq!(solution.status, Status::PrimalInfeasible, "seed {seed}");
        let ray = multipliers(&problem, &solution);
        assert!((b.dot(&ray) - 1.0).abs() < 1e-9, "seed {seed}");
        assert!(planted.violation(&-planted.a.t().dot(&ray), true) < 1e-6, "seed {seed}");
    }
}

#[test]
fn dual_infeasibility_comes_with_a_ray() {
    for seed in 0..CASES {
        let mut planted = Planted::new(seed, 8, 30);
        let ray = &planted.x + &planted.centre;
        let along = &ray / ray.dot(&ray);
        planted.subtract(&planted.a.dot(&ray), &along);
        let (b, c) = planted.interior_data();
        let c = &c - along * (0.1 + c.dot(&ray));
        let solution = planted.problem(&b, &c).solve(&Settings::default()).unwrap();
        assert_eq!(solution.status, Status::DualInfeasible, "seed {seed}");
        let ray = planted.values(&solution);
        assert!((c.dot(&ray) + 1.0).abs() < 1e-9, "seed {seed}");
        assert!(largest(planted.a.dot(&ray)) < 1e-6, "seed {seed}");
        assert!(planted.violation(&ray, false) < 1e-9, "seed {seed}");
    }
}

#[test]
fn threads_change_no_bit_of_a_large_problem() {
    let is_large = |planted: &Planted| planted.a.nrows() > 120 && planted.a.ncols() > 3000;
    let planted = (0..).map(|seed| Planted::new(seed, 60, 160)).find(is_large).unwrap();
    let (b, c) = planted.optimal_data();
    let problem = planted.problem(&b, &c);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let [alone, shared] = [false, true].map(|parallel| {
        pool.install(|| problem.solve(&Settings { parallel, ..Settings::default() }).unwrap())
    });
    approx::assert_relative_eq!(alone.objective, c.dot(&planted.x), max_relative = 1e-6);
    assert_eq!(planted.values(&alone), planted.values(&shared));
}

/// Many small problems, tied to their neighbours or to any other, have a sparse Schur complement.
#[test]
fn many_loosely_tied_blocks_reach_their_planted_optimum() {
    for seed in 0..12 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (mut problem, count) = (Problem::new(), 60);
        // Each variable with its planted value and its cost, which starts as its planted slack.
        let mut parts: Vec<Vec<(Variable, f64, f64)>> = Vec::new();
        for _ in 0..count {
            let (n, rank) = (rng.random_range(4..7), rng.random_range(2..4));
            let block = problem.add_psd_block(n);
            let q = Mat::from_fn(n, n, |_, _| rng.random_range(-1.0..1.0)).qr().compute_Q();
            let [x, z] = [q.get(.., ..rank), q.get(.., rank..)].map(|part| part * part.transpose());
            let entry = |(i, j)| (block.entry(i, j), x[(i, j)], z[(i, j)]);
            let entries = (0..n * n).map(|k| entry((k / n, k % n)));
            parts.push(entries.chain([(problem.add_nonnegative(), 1.0, 0.0)]).collect());
        }
        parts.push(vec![(problem.add_free(), 0.5, 0.0)]);
        for (own, row) in (0..7 * count).map(|row| (row % count, row / count)) {
            let other = [(own + 1) % count, rng.random_range(0..count), count][seed as usize % 3];
            let (y, mut terms, mut right_side) = (rng.random_range(-1.0..1.0), Vec::new(), 0.0);
            for part in [own].into_iter().chain((row == 0).then_some(other)) {
                for (variable, value, cost) in &mut parts[part] {
                    let coefficient: f64 = rng.random_range(-1.0..1.0);
                    terms.push((*variable, coefficient));
                    right_side += coefficient * *value;
                    *cost += coefficient * y;
                }
            }
            problem.add_constraint(terms, right_side);
        }
        problem.minimise(parts.iter().flatten().map(|&(variable, _, cost)| (variable, cost)));
        let optimum: f64 = parts.iter().flatten().map(|(_, value, cost)| value * cost).sum();

        let solution = problem.solve(&Settings::default()).unwrap();
        assert_eq!(solution.status, Status::Optimal, "seed {seed}");
        assert!(solution.iterations <= 25, "seed {seed} took {}", solution.iterations);
        let error = (solution.objective - optimum).abs() / (1.0 + optimum.abs());
        assert!(error < 1e-6, "seed {seed} is off by {error:e}");
    }
}
