//! The default controller against exact solutions and against its proofs, in Rust and in C.

use std::time::Duration;

use bisim::{ControllerMethod, Observable, Precision, Question};
use ctrnn_core::files::{Export, NetworkFile, Target};
use ctrnn_core::ndarray::{Array1, Array2, array};
use ctrnn_core::{Activation, DEFAULT_SUBSTEPS, Network, Simulation};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::deployed::{Run, Samples, compile_and_run, run_in_c, run_in_rust};
use crate::folder::Folder;

type Backend = fn(&[Run]) -> Vec<Samples>;

const ACTIVATIONS: [Activation; 4] = [
    Activation::Logistic,
    Activation::Tanh,
    Activation::SaturatedLinear,
    Activation::Sigmoid { a: -1.5, b: 0.25, c: 0.7 },
];
const FOCUS: &str = r#"{"weights": [[3, 16], [-16, 3]], "bias": [-9.5, 6.5]}"#;
const SLOW_LEAK: &str = r#"{"weights": [[0]], "drive": [10], "tau": [60]}"#;
const GAIT: &str = r#"{
  "weights": [
    [11.474252290778532, 7.816345632438841, 10.141698956528261, 7.293907487863463],
    [7.824964037950679, 11.436693190145473, 7.274142203095779, 10.196884206756312],
    [-12.35792681289789, -9.413624526575376, -8.090765518271539, -12.081208389168903],
    [-9.51824258282673, -12.441667863629247, -12.092424621456587, -8.145394388807697]
  ],
  "tau": [0.09014187863543156, 0.09095744466413194, 0.10531213015372401, 0.1060672861165954],
  "bias": [0.37652924644149416, 0.368727030493876, -0.6243582737332972, -0.6311233835508876],
  "gain": [1.1771175695123068, 1.1774557647476946, 1.1455444362759326, 1.1386760073640982],
  "drive": [-17.46194180102824, -17.446728080266993, 19.867148812949132, 20.0]
}"#;
/// Two steep neurons switch 0.013 apart, and the pulse between them sets the third.
const LATCH: &str = r#"{"weights": [[0, 0, 0], [0, 0, 0], [16, -16, 2]], "drive": [16, 16, -0.05],
    "bias": [-4, -4.16, 0], "gain": [50, 50, 1], "activation": "tanh"}"#;

fn check_reference_values(backend: Backend) {
    let run = |json: &str, start: &[f64], dt: f64, segments: Vec<(f64, u64)>| {
        let network = NetworkFile::from_json(json).unwrap().network;
        backend(&[Run { network, start: start.to_vec(), dt, segments }]).remove(0)
    };
    for dt in [0.05, 0.3, 1.0] {
        let end = &run(FOCUS, &[0.0; 2], dt, vec![(0.0, (100.0 / dt) as u64)])[0];
        assert!(end[2..].iter().all(|output| (output - 0.5).abs() < 1e-4), "{dt}: {end:?}");
    }
    let samples = run(GAIT, &[0.2466, -0.1198, 0.2335, -0.36], 0.01, vec![(0.0, 1); 2000]);
    let peak = samples[1000..].iter().map(|sample| sample[0]).fold(0.0, f64::max);
    assert!((peak / 0.371 - 1.0).abs() < 0.01, "{peak}");
    let end = run(SLOW_LEAK, &[0.0], 1e-4, vec![(0.0, 10_000_000)])[0][0];
    assert!((end - 10.0).abs() < 1e-5, "{end}");
    let end = run(LATCH, &[0.0; 3], 0.1, vec![(0.0, 100)])[0][2];
    assert!((end - 1.853).abs() < 1e-3, "{end}");
}

#[test]
fn rust_controller_matches_reference_values() {
    check_reference_values(run_in_rust);
}

#[test]
#[ignore = "needs a C compiler"]
fn c_controller_matches_reference_values() {
    check_reference_values(run_in_c);
}

fn sample_log_uniform(random: &mut ChaCha8Rng, low: f64, high: f64) -> f64 {
    random.random_range(low.ln()..=high.ln()).exp()
}

fn get_max_dt(network: &Network) -> f64 {
    let file = NetworkFile::from(network.clone());
    let max_substep = Export::new(&file, Target::C).precision::<f32>().max_substep().unwrap();
    max_substep * f64::from(DEFAULT_SUBSTEPS)
}

/// A network with weights within ±16 and an equilibrium, which is returned too, at which the
/// neurons are not saturated. With `is_focus` the equilibrium is a weakly damped focus.
fn sample_network_with_equilibrium(
    random: &mut ChaCha8Rng,
    activation: Activation,
    is_focus: bool,
) -> (Network, Array1<f64>) {
    let neurons = if is_focus { 2 } else { random.random_range(1..=4) };
    let tau = Array1::from_shape_simple_fn(neurons, || sample_log_uniform(random, 0.1, 3.0));
    let range = if activation == Activation::SaturatedLinear { 0.2..0.8 } else { -1.5..1.5 };
    let arguments = Array1::from_shape_simple_fn(neurons, || random.random_range(range.clone()));
    let mut weights =
        Array2::from_shape_simple_fn((neurons, neurons), || random.random_range(-16.0..16.0));
    if is_focus {
        // Both diagonal entries of the Jacobian, and so the eigenvalues' real part, are −decay.
        let decay = sample_log_uniform(random, 0.03, 0.3);
        let [first, second] =
            [0, 1].map(|i| (1.0 - decay * tau[i]) / activation.slope(arguments[i]));
        let [up, down] = [(); 2].map(|()| random.random_range(8.0..16.0));
        weights = array![[first, up], [-down, second]];
    }
    let equilibrium = weights.dot(&arguments.mapv(|x| activation.apply(x)));
    let builder = Network::builder(weights).tau(tau).bias(arguments - &equilibrium);
    (builder.activation(activation).build().unwrap(), equilibrium)
}

/// Runs that start near an equilibrium at which the exact solution settles, with that equilibrium.
fn sample_settling_runs(count: usize) -> (Vec<Run>, Vec<Array1<f64>>) {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let sample_run = |index: usize| loop {
        let (activation, is_focus) = (ACTIVATIONS[index % 4], index.is_multiple_of(3));
        let (network, equilibrium) = sample_network_with_equilibrium(random, activation, is_focus);
        let start = equilibrium.mapv(|y| y + random.random_range(-0.03..0.03)).to_vec();
        let mut state = start.clone();
        // The exact solution is abandoned if it leaves the neighbourhood.
        let mut distances = (1..=60).map(|interval| {
            let simulation = Simulation::new(5.0).state(state.clone());
            state = simulation.run(&network).unwrap().state.to_vec();
            let distance = state.iter().zip(&equilibrium).map(|(a, b)| (a - b).abs());
            (5.0 * f64::from(interval), distance.fold(0.0, f64::max))
        });
        let last = distances.find(|&(_, distance)| !(1e-5..0.5).contains(&distance));
        let Some((time, _)) = last.filter(|&(_, distance)| distance < 1e-5) else { continue };

        let max_dt = get_max_dt(&network);
        let dt = match index % 50 {
            1 => time / 300_000.0,
            remainder if remainder % 5 == 0 => max_dt,
            _ => sample_log_uniform(random, (time / 10_000.0).min(max_dt), max_dt),
        };
        let dt = dt.min(max_dt);
        let segments = vec![(0.0, (time / dt).ceil() as u64), (0.0, 1), (0.0, 7)];
        return (Run { network, start, dt, segments }, equilibrium);
    };
    (0..count).map(sample_run).unzip()
}

fn check_settling(backend: Backend) {
    let (runs, equilibria) = sample_settling_runs(1000);
    for (index, (samples, equilibrium)) in backend(&runs).iter().zip(equilibria).enumerate() {
        for sample in samples {
            let is_settled = equilibrium.iter().zip(sample).all(|(a, b)| (a - b).abs() < 1e-3);
            assert!(is_settled, "run {index}, dt {}: {sample:?}, {equilibrium}", runs[index].dt);
        }
    }
}

#[test]
fn rust_controller_settles_at_stable_equilibria() {
    check_settling(run_in_rust);
}

#[test]
#[ignore = "needs a C compiler"]
fn c_controller_settles_at_stable_equilibria() {
    check_settling(run_in_c);
}

/// A run of two time units with a switching input, and the question that covers it.
fn sample_deployment(seed: u64) -> (Run, Question) {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let neurons = random.random_range(1..=3);
    let mut sample_matrix = |columns: usize, bound: f64| {
        Array2::from_shape_simple_fn((neurons, columns), || random.random_range(-bound..bound))
    };
    let (weights, input_weights) = (sample_matrix(neurons, 2.0), sample_matrix(1, 2.0));
    let parameters = sample_matrix(4, 1.0);
    let network = Network::builder(weights)
        .input_weights(input_weights)
        .tau(parameters.column(0).mapv(f64::exp2))
        .bias(parameters.column(1).to_owned())
        .drive(parameters.column(2).mapv(|drive| 5.0 * drive))
        .activation(ACTIVATIONS[seed as usize % 4])
        .build()
        .unwrap();
    let start = parameters.column(3).mapv(|y| 3.0 * y).to_vec();
    let dt = [1e-4, 2e-3, 0.02, 0.1, 0.4][seed as usize % 5];
    let amplitude = [0.0, 0.1, 1.0][seed as usize % 3];
    let call_count = (0.1_f64 / dt).ceil();
    let sample_segment =
        |_| (if random.random() { amplitude } else { -amplitude }, call_count as u64);
    let segments: Vec<_> = (0..(2.0 / (call_count * dt)) as usize).map(sample_segment).collect();
    let question = Question::per_neuron(start.iter().map(|&y| y..=y))
        .inputs([-amplitude..=amplitude])
        .on(if random.random() { Observable::States } else { Observable::Outputs })
        .horizon(2.001)
        .deployed(dt, Precision::F32)
        .controllers([ControllerMethod::Rk4])
        .method(bisim::Method::Box)
        .tolerance(1e12)
        .budget(Duration::MAX);
    (Run { network, start, dt, segments }, question)
}

fn check_proofs(backend: Backend) {
    let (runs, questions): (Vec<_>, Vec<_>) = (0..40).map(sample_deployment).unzip();
    let mut useful_count = 0;
    for (seed, (samples, (run, question))) in
        backend(&runs).iter().zip(runs.iter().zip(&questions)).enumerate()
    {
        let delta = bisim::compare(&run.network, &run.network, question).unwrap().delta;
        useful_count += usize::from(delta < 0.02);
        let mut state = run.start.clone();
        for (sample, &(input, call_count)) in samples.iter().zip(&run.segments) {
            let simulation = Simulation::new(call_count as f64 * run.dt).tolerance(1e-12);
            let exact = simulation.state(state).inputs([input]).run(&run.network).unwrap();
            let (states, outputs) = sample.split_at(run.start.len());
            let difference = match question.on {
                Observable::States => &exact.state - &Array1::from(states.to_vec()),
                Observable::Outputs => &exact.output - &Array1::from(outputs.to_vec()),
            };
            let distance = difference.dot(&difference).sqrt();
            assert!(distance <= delta, "seed {seed}: {distance} exceeds {delta}");
            state = exact.state.to_vec();
        }
    }
    // Two steps in five are at most 0.002, where a second-order bound must be small.
    assert!(useful_count >= 12, "{useful_count}");
}

#[test]
fn rust_controller_stays_within_delta() {
    check_proofs(run_in_rust);
}

#[test]
#[ignore = "needs a C compiler"]
fn c_controller_stays_within_delta() {
    check_proofs(run_in_c);
}

/// ISO C modes contract no product and sum, so the two compute the same numbers.
#[test]
#[ignore = "needs a C compiler"]
fn c_and_rust_controllers_agree_bit_for_bit() {
    let runs: Vec<_> = (0..40).map(|seed| sample_deployment(seed).0).collect();
    assert_eq!(run_in_c(&runs), run_in_rust(&runs));
}

/// At this step, plain Euler in f32 stalls far outside a δ that was proved for f64.
#[test]
fn default_comparison_covers_the_default_export() {
    let json = r#"{"weights": [[1, -2], [2, -1]], "drive": [10, 3]}"#;
    let network = NetworkFile::from_json(json).unwrap().network;
    let exact = Simulation::new(12.0).tolerance(1e-12).run(&network).unwrap().state;
    let run = Run { network, start: vec![0.0; 2], dt: 1e-4, segments: vec![(0.0, 120_000)] };
    let end = &run_in_rust(&[run])[0][0];
    let distance = (end[0] - exact[0]).hypot(end[1] - exact[1]);

    let directory = Folder::new();
    directory.write("b.json", json);
    let [default, rk4] = ["", "--controller rk4"].map(|flag| {
        let flags = "--start 0:0 --step 1e-4 --horizon 12 --method box --tolerance 1e12";
        let found = directory.json(&format!("compare b.json {flags} {flag}"));
        assert!(found["claim"].to_string().contains("in f32 by the default controller"), "{found}");
        found["delta"].as_f64().unwrap()
    });
    assert!(distance <= rk4 && rk4 < default / 10.0, "{distance}, {rk4}, {default}");
}

/// C code sets an initial state by overwriting the struct's member, which keeps the last carry.
#[test]
#[ignore = "needs a C compiler"]
fn delta_covers_the_carry_of_an_overwritten_c_state() {
    let start = f64::from(1.001_f32) + 0.499 * f64::from(f32::EPSILON);
    let directory = Folder::new();
    directory.write("leak.json", r#"{"weights": [[0]], "drive": [0.9]}"#);
    directory.output("export leak.json --to c -o leak.c");
    let source = r#"#include <stdio.h>
        #include "leak.c"
        int main(void) {
            float outputs[1];
            for (int prior_calls = 0; prior_calls < 1000; prior_calls++) {
                ctrnn_state network = {{5}, {0}};
                for (int k = 0; k < prior_calls; k++) ctrnn_step(&network, 0, 1e-4f, outputs);
                network.state[0] = 1.001f;
                for (int k = 0; k < 10; k++) {
                    if (ctrnn_step(&network, 0, 1e-4f, outputs)) return 1;
                    printf("%.17g ", network.state[0]);
                }
            }
        }"#;
    directory.write("main.c", source);
    let printed = compile_and_run(&directory, "cc -std=c99 main.c");
    let errors = printed.split_whitespace().zip((1..=10).cycle()).map(|(state, call)| {
        let exact = 0.9 + (start - 0.9) * (-1e-4 * f64::from(call)).exp();
        (state.parse::<f64>().unwrap() - exact).abs()
    });
    let distance = errors.fold(0.0, f64::max);
    let flags = format!("--start {start}:{start} --step 1e-4 --horizon 1e-3 --controller rk4");
    let delta = directory.json(&format!("compare leak.json {flags}"))["delta"].as_f64().unwrap();
    assert!(3e-7 < distance && distance <= delta && delta < 1e-6, "{distance}, {delta}");
}
