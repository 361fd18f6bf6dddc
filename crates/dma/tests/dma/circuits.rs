use ctrnn_core::{Inputs, Model, Network, Simulation, sigmoid};
use dma::circuits::{self, Switch};
use dma::{Compiler, Composition, Multiplier};
use ndarray::Array2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::assert_refused;

const PAIRS: [[f64; 2]; 4] = [[1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]];

fn answer(model: &impl Model<Scalar = f64>, inputs: &[f64]) -> f64 {
    Simulation::new(40.0).inputs(inputs.to_vec()).run(model).unwrap().output[0]
}

fn roots(slope: impl Fn(f64) -> f64) -> Vec<f64> {
    let bisect = |mut low: f64| {
        let side = slope(low) > 0.0;
        (1..40).map(|k| 0.05 / 2f64.powi(k)).for_each(|step| {
            low += if (slope(low + step) > 0.0) == side { step } else { 0.0 };
        });
        low
    };
    let cells = (-300..300).map(|k| 0.05 * f64::from(k) + 0.001);
    cells.filter(|&y| (slope(y) > 0.0) != (slope(y + 0.05) > 0.0)).map(bisect).collect()
}

#[test]
fn net_one_has_the_equilibria_of_its_program() {
    let interpreter = Compiler::new(0.0..=10.0).compile(&circuits::net_one(0.0).unwrap()).unwrap();
    for (program, weight, folds) in [
        (0.3, 3.0, [0.0, 0.0]),
        (0.5, 5.0, [-2.655_610_339, -2.344_389_661]),
        (0.8, 8.0, [-5.065_679_951, -2.934_320_049]),
    ] {
        let near_folds = folds.into_iter().flat_map(|fold| [fold - 0.002, fold + 0.002]);
        for input in [-6.0, -4.0, -2.5, -1.5, 1.0].into_iter().chain(near_folds) {
            let found = roots(|y| {
                let steady = interpreter.steady_state(&[y], &[input, program]).unwrap().to_vec();
                interpreter.network().derivative(&steady, &[input, program]).unwrap()[0]
            });
            let exact = roots(|y| -y + weight * sigmoid(y) + input);
            let count = if folds[0] < input && input < folds[1] { 3 } else { 1 };
            assert_eq!((found.len(), exact.len()), (count, count), "{weight}, {input}");
            assert!(found.iter().zip(&exact).all(|(found, exact)| (found - exact).abs() < 2e-5));

            // The outer ones attract the whole network.
            for (start, exact) in [(-15.0, exact[0]), (15.0, exact[count - 1])] {
                let run = Simulation::new(2000.0).state([start]).inputs([input, program]);
                assert!(
                    (run.run(&interpreter.reprogrammable()).unwrap().state[0] - exact).abs() < 2e-5
                );
            }
        }
    }
}

#[test]
fn gates_give_their_known_outputs() {
    let near = |found: f64, known: f64| assert!((found - known).abs() < 1e-6, "{found}, {known}");
    near(answer(&circuits::not(), &[0.0]), 0.993_073);
    near(answer(&circuits::not(), &[1.0]), 0.006_927);
    let interpreter = circuits::bool_interpreter().unwrap();
    assert_eq!(interpreter.encode(&circuits::nand()).unwrap(), [0.0, 1.0]);
    assert_eq!(interpreter.encode(&circuits::or()).unwrap(), [1.0, 0.0]);
    let nand = [0.078_322, 0.921_678, 0.926_535, 0.999_428];
    for (k, pair) in PAIRS.iter().enumerate() {
        for (gate, known) in [(circuits::nand(), nand[k]), (circuits::or(), nand[3 - k])] {
            near(answer(&gate, pair), known);
            near(
                answer(&interpreter.programmed(&interpreter.encode(&gate).unwrap()).unwrap(), pair),
                known,
            );
        }
    }
    let program = Simulation::new(40.0).inputs([1.0]).run(&circuits::programmer()).unwrap().output;
    near(program[0], 0.000_917);
    near(program[1], 0.999_083);
}

#[test]
fn bool_on_mul_star_gives_the_thesis_its_table() {
    let compiler = circuits::bool_compiler().multiplier(Multiplier::MUL_STAR).ratio(10.0);
    let interpreter = compiler.compile(&circuits::nand()).unwrap();
    for (program, known) in
        [([0.0, 1.0], [0.260, 0.938, 0.962, 0.999]), ([1.0, 0.0], [0.999, 0.938, 0.961, 0.266])]
    {
        for (pair, known) in PAIRS.iter().zip(known) {
            let found = answer(interpreter.network(), &[*pair, program].concat());
            assert!((found - known).abs() < 1e-3, "{program:?}, {pair:?}: {found}");
        }
    }
}

#[test]
fn the_programmer_switches_bool_under_steps_and_smooth_inputs() {
    let mut whole = Composition::new();
    let gate = whole.add(circuits::bool_interpreter().unwrap());
    let programmer = whole.add(circuits::programmer());
    let network = whole.connect_program(programmer, gate).build().unwrap();
    // Each of the eight settings follows each other one.
    let order: Vec<usize> = (0..64).flat_map(|pair| [pair / 8, pair % 8]).collect();
    let bits = Array2::from_shape_fn((128, 3), |(row, bit)| (order[row] >> bit & 1) as f64);
    let steps = Inputs::table((0..128).map(|row| 30.0 * f64::from(row)), bits.clone()).unwrap();
    let smooth = Inputs::function(3, move |time, inputs| {
        let row = ((time / 30.0) as usize).min(127);
        let phase = ((time - 30.0 * row as f64) / 15.0).min(1.0) * std::f64::consts::PI;
        for (bit, input) in inputs.iter_mut().enumerate() {
            let (from, to) = (bits[[row.saturating_sub(1), bit]], bits[[row, bit]]);
            *input = from + (to - from) * (1.0 - phase.cos()) / 2.0;
        }
    });
    let smooth = smooth.with_jumps((1..256).map(|half| 15.0 * f64::from(half)));
    for inputs in [steps, smooth] {
        let run = Simulation::new(30.0 * 128.0).every(30.0).tolerance(1e-6).inputs(inputs);
        let outputs = run.trajectory(&network).unwrap().outputs;
        for (row, setting) in order.iter().enumerate() {
            let truth = if setting & 4 == 0 { setting & 3 != 0 } else { setting & 3 != 3 };
            assert!((outputs[[row + 1, 0]] - f64::from(truth)).abs() < 0.1, "row {row}");
        }
    }
}

#[test]
fn a_memory_holds_the_program_that_was_last_cued() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for count in [1, 2, 7] {
        let programs: Vec<_> =
            (0..count).map(|k| [random.random(), random.random(), f64::from(k % 2 == 0)]).collect();
        let memory = circuits::memory(&programs, 0.5).unwrap();
        let (mut state, mut held) = (vec![0.0; memory.neurons()], 0);
        for turn in 0..30 {
            let (cued, is_weak) = (random.random_range(0..count), turn % 4 == 0);
            let mut cues = Array2::zeros((2, count));
            cues[[0, cued]] = if is_weak { 0.39 * f64::from(turn > 0) } else { 1.0 };
            let run = Simulation::new(12.5).inputs(Inputs::table([0.0, 1.5], cues).unwrap());
            let end = run.state(state).run(&memory).unwrap();
            held = if is_weak { held } else { cued };
            assert!(
                end.output
                    .iter()
                    .zip(programs[held])
                    .all(|(found, stored)| (found - stored).abs() < 1e-6)
            );
            state = end.state.to_vec();
        }
    }
    assert_refused(circuits::memory(&[vec![0.5], vec![]], 1.0), "program has 0");
    assert_refused(circuits::memory(&[[0.5]; 0], 1.0), "at least one");
}

#[test]
fn a_neuron_that_reprograms_itself_oscillates_with_the_period_of_its_programs() {
    let neuron = |weight| Network::builder([[weight]]).bias([0.5]).build().unwrap();
    let interpreter = Compiler::new(-8.0..=8.0).compile(&neuron(0.0)).unwrap();
    let programs = [2.0, -2.5].map(|weight| interpreter.encode(&neuron(weight)).unwrap());
    let switches = [Switch::above(0, 0.85, 1), Switch::below(0, 0.45, 0)];
    let whole = circuits::self_programming(&interpreter, &programs, &switches).unwrap();
    let run = Simulation::new(30.0)
        .every(0.01)
        .tolerance(1e-6)
        .trajectory(&whole.build().unwrap())
        .unwrap();
    let rises: Vec<_> =
        (1..3000).filter(|&k| run.states[[k - 1, 0]] < 0.0 && run.states[[k, 0]] >= 0.0).collect();
    let period = 0.01 * (rises[rises.len() - 1] - rises[0]) as f64 / (rises.len() - 1) as f64;

    // With instant switches it would be the time from one level to the other and back.
    let [low, high] = [0.45_f64, 0.85].map(|level| (level / (1.0 - level)).ln() - 0.5);
    let pace =
        |y: f64| [2.0, -2.5].map(|w| (w * sigmoid(y + 0.5) - y).abs().recip()).iter().sum::<f64>();
    let ideal =
        (0..1000).map(|k| pace(low + (high - low) * (f64::from(k) + 0.5) / 1e3)).sum::<f64>()
            * (high - low)
            / 1e3;
    assert!(rises.len() > 5 && (1.0..1.1).contains(&(period / ideal)), "{period}, {ideal}");

    let refused = circuits::self_programming(&interpreter, &programs, &[Switch::above(0, 0.5, 2)]);
    assert_refused(refused, "the memory has no program 2");
}
