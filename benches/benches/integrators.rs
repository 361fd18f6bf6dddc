//! Milliseconds to a given final error, beside `ode_solvers` and `diffsol` in the same run.
//!
//! `cargo bench -p ctrnn-benches --features peers --bench integrators`

use ctrnn_benches::{Result, least_seconds, reference};
use ctrnn_core::files::read_text;
use ctrnn_core::{Method, Network, Simulation};
use diffsol::{
    FaerLU, FaerMat, NalgebraLU, NalgebraMat, OdeBuilder, OdeSolverConfig, OdeSolverMethod,
    OdeSolverStopReason, Vector,
};
use ode_solvers::{DVector, Dop853, Dopri5, OutputType, SVector};

const ERRORS: [f64; 2] = [1e-6, 1e-9];

#[derive(serde::Deserialize)]
struct Problem {
    network: Network,
    start: Vec<f64>,
    time: f64,
    final_state: Vec<f64>,
}

/// The equations as a careful user of the peers would write them, with the size known to the compiler.
#[derive(Clone, Copy)]
struct Plain<const N: usize> {
    columns: [[f64; N]; N],
    bias: [f64; N],
    drive: [f64; N],
    rate: [f64; N],
}

impl<const N: usize> Plain<N> {
    fn new(network: &Network) -> Result<Self> {
        let fixed = network.to_fixed::<N, 0>()?;
        let columns = std::array::from_fn(|j| fixed.weights.map(|row| row[j]));
        Ok(Self { columns, bias: fixed.bias, drive: fixed.drive, rate: fixed.tau.map(f64::recip) })
    }

    fn outputs(&self, state: &[f64]) -> [f64; N] {
        std::array::from_fn(|j| 1.0 / (1.0 + (-state[j] - self.bias[j]).exp()))
    }

    fn combine(&self, mut sums: [f64; N], outputs: [f64; N], slope: &mut [f64]) {
        for (column, output) in self.columns.iter().zip(outputs) {
            sums.iter_mut().zip(column).for_each(|(sum, weight)| *sum += weight * output);
        }
        (0..N).for_each(|i| slope[i] = sums[i] * self.rate[i]);
    }

    fn slope(&self, state: &[f64], slope: &mut [f64]) {
        self.combine(std::array::from_fn(|i| self.drive[i] - state[i]), self.outputs(state), slope);
    }

    fn jacobian_times(&self, state: &[f64], vector: &[f64], product: &mut [f64]) {
        let outputs = self.outputs(state);
        self.combine(
            std::array::from_fn(|i| -vector[i]),
            std::array::from_fn(|j| outputs[j] * (1.0 - outputs[j]) * vector[j]),
            product,
        );
    }
}

impl<const N: usize> ode_solvers::System<f64, SVector<f64, N>> for Plain<N> {
    fn system(&self, _: f64, state: &SVector<f64, N>, slope: &mut SVector<f64, N>) {
        self.slope(state.as_slice(), slope.as_mut_slice());
    }
}

impl<const N: usize> ode_solvers::System<f64, DVector<f64>> for Plain<N> {
    fn system(&self, _: f64, state: &DVector<f64>, slope: &mut DVector<f64>) {
        self.slope(state.as_slice(), slope.as_mut_slice());
    }
}

/// Given a tolerance, gives the final state.
type Solver<'a> = Box<dyn Fn(f64) -> Result<Vec<f64>> + 'a>;

fn peers<'a, const N: usize>(problem: &'a Problem) -> Result<Vec<(String, Solver<'a>)>> {
    let plain = Plain::<N>::new(&problem.network)?;
    let time = problem.time;
    // The crate's own defaults, but with no limit on the steps and no giving up on stiffness.
    macro_rules! ode_solvers {
        ($vector:ty, $method:ident, $beta:expr, $least:expr, $most:expr) => {
            Box::new(move |tolerance| {
                let start = <$vector>::from_column_slice(&problem.start);
                let mut solver = $method::from_param(
                    plain,
                    0.0,
                    time,
                    time,
                    start,
                    tolerance,
                    tolerance,
                    0.9,
                    $beta,
                    $least,
                    $most,
                    time,
                    0.0,
                    u32::MAX,
                    u32::MAX,
                    OutputType::Sparse,
                );
                solver.integrate()?;
                Ok(solver.y_out().last().ok_or("no output")?.as_slice().to_vec())
            })
        };
    }
    macro_rules! diffsol {
        ($matrix:ident, $($method:tt)*) => {
            Box::new(move |tolerance| {
                let equations = OdeBuilder::<$matrix<f64>>::new()
                    .rtol(tolerance)
                    .atol([tolerance])
                    .rhs_implicit(|state, _, _, slope| plain.slope(state, slope), |state, _, _, vector, product| plain.jacobian_times(state, vector, product))
                    .init(|_, _, state| state.copy_from_slice(&problem.start), N)
                    .build()?;
                let mut solver = equations.$($method)*()?;
                *solver.config_mut().as_base_mut().maximum_number_timesteps = usize::MAX;
                solver.set_stop_time(time)?;
                while !matches!(solver.step()?, OdeSolverStopReason::TstopReached) {}
                Ok(solver.state().y.clone_as_vec())
            })
        };
    }
    let solvers: [(&str, Solver<'a>); 6] = [
        ("ode_solvers Dop853", ode_solvers!(DVector<f64>, Dop853, 0.0, 0.333, 6.0)),
        ("ode_solvers Dop853, fixed size", ode_solvers!(SVector<f64, N>, Dop853, 0.0, 0.333, 6.0)),
        ("ode_solvers Dopri5, fixed size", ode_solvers!(SVector<f64, N>, Dopri5, 0.04, 0.2, 10.0)),
        ("diffsol Tsit45", diffsol!(NalgebraMat, tsit45)),
        ("diffsol BDF, nalgebra", diffsol!(NalgebraMat, bdf::<NalgebraLU<f64>>)),
        ("diffsol BDF, faer", diffsol!(FaerMat, bdf::<FaerLU<f64>>)),
    ];
    Ok(solvers.map(|(name, solver)| (name.to_owned(), solver)).into())
}

fn ours<'a>(problem: &'a Problem, method: &'a Method) -> (String, Solver<'a>) {
    let run = move |tolerance| {
        Simulation::new(problem.time)
            .state(problem.start.clone())
            .method(method)
            .tolerance(tolerance)
    };
    (
        format!("ctrnn {method}"),
        Box::new(move |tolerance| Ok(run(tolerance).run(&problem.network)?.state.to_vec())),
    )
}

/// For each of `ERRORS`, the loosest tolerance that meets it, with the next two tighter ones doing
/// so too: a lone lucky run does not count.
fn tolerances(problem: &Problem, solver: &Solver<'_>) -> [Option<f64>; 2] {
    let error = |end: Vec<f64>| {
        end.iter().zip(&problem.final_state).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    };
    let mut runs = Vec::new();
    let first_meeting = |runs: &[(f64, f64)], goal| {
        runs.windows(3).find(|runs| runs.iter().all(|run| run.1 <= goal)).map(|runs| runs[0].0)
    };
    for tolerance in (12..=56).map(|quarters| 10f64.powf(-f64::from(quarters) / 4.0)) {
        runs.push((tolerance, solver(tolerance).map_or(f64::INFINITY, error)));
        if first_meeting(&runs, ERRORS[1]).is_some() {
            break;
        }
    }
    ERRORS.map(|goal| first_meeting(&runs, goal))
}

fn table<const N: usize>(name: &str) -> Result {
    let problem: Problem =
        serde_json::from_str(&read_text(reference(&format!("data/ode-{name}.json"))?)?)?;
    let mut solvers = peers::<N>(&problem)?;
    let peer_count = solvers.len();
    solvers.extend(
        Method::ALL
            .iter()
            .filter(|method| method.has_error_control())
            .map(|method| ours(&problem, method)),
    );
    let settings: Vec<_> = solvers.iter().map(|(_, solver)| tolerances(&problem, solver)).collect();

    // The solvers take turns, so that a noisy spell hits them all.
    let mut times = vec![[f64::INFINITY; 2]; solvers.len()];
    for _ in 0..5 {
        for (((_, solver), settings), times) in solvers.iter().zip(&settings).zip(&mut times) {
            for (time, tolerance) in times.iter_mut().zip(settings) {
                let runs = if *time < 5.0 { 20 } else { 1 };
                *time = tolerance.map_or(*time, |tolerance| {
                    time.min(1e3 * least_seconds(runs, || solver(tolerance).is_ok()))
                });
            }
        }
    }
    println!("\nThe {name} problem, ms\n| solver | error 1e-6 | error 1e-9 |\n|---|---|---|");
    for ((name, _), [loose, tight]) in solvers.iter().zip(&times) {
        println!("| {name} | {loose:.3} | {tight:.3} |");
    }
    let ratio = |column: usize| {
        times[..peer_count].iter().map(|row| row[column]).fold(f64::INFINITY, f64::min)
            / times[peer_count][column]
    };
    println!("| fastest peer over our default | {:.2} | {:.2} |", ratio(0), ratio(1));
    Ok(())
}

fn main() -> Result {
    table::<10>("oscillating")?;
    table::<30>("stiff")
}
