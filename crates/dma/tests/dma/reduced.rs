use ctrnn_core::{Inputs, Simulation};
use dma::{Compiler, Multiplier, Slot};
use ndarray::array;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{ACTIVATIONS, error, largest_distance, thesis_networks, varied_network};

#[test]
fn the_reduced_form_agrees_with_the_whole_network() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    // The last row is far outside the input range, where no series serves.
    let inputs =
        Inputs::table([0.0, 0.5, 1.5], array![[0.0, 1.0], [1.0, -1.0], [6.0, -9.0]]).unwrap();
    let run =
        Simulation::new(2.0).state([0.5, -1.0, 0.2]).inputs(inputs).tolerance(1e-11).every(0.01);
    for case in 0..54 {
        let target = varied_network(3, ACTIVATIONS[case % 3], case as u64);
        let multiplier = [Multiplier::Q4, Multiplier::Q2, Multiplier::Q1][case / 3 % 3].clone();
        let slots = (0..3).flat_map(|i| {
            [Slot::Weight(i, 0), Slot::Weight(i, 2), Slot::InputWeight(i, 1), Slot::Drive(i)]
        });
        let mut compiler = Compiler::new(-2.0..=3.0)
            .ratio(random.random_range(3.0..30.0))
            .row_inputs(multiplier != Multiplier::Q4 && random.random())
            .multiplier(multiplier.lambda([0.1, 0.6, 2.0][case / 9 % 3]))
            .lag_cancellation(case < 27)
            .input_range(-1.0..=1.0)
            .drive_range(-1.0..=2.0);
        if random.random() {
            compiler = compiler.only(slots.rev().filter(|_| random.random_bool(0.7)));
        }
        let interpreter = compiler.compile(&target).unwrap();
        let program: Vec<f64> =
            (0..interpreter.program_length()).map(|_| random.random()).collect();
        let reduced = interpreter.programmed(&program).unwrap().without_input_limits();
        assert!(reduced.is_reduced());
        let whole = run.trajectory(&reduced.clone().unreduced()).unwrap();
        let distance = largest_distance(&run.trajectory(&reduced).unwrap(), &whole);
        assert!(distance < 2e-8, "{compiler:?}: {distance}");
    }
}

#[test]
fn with_the_same_steps_only_rounding_differs() {
    let target = thesis_networks(19).weights(0.0..=1.0).network(0).unwrap();
    let interpreter = Compiler::new(0.0..=10.0).compile(&target).unwrap();
    let reduced = interpreter.programmed(&interpreter.encode(&target).unwrap()).unwrap();
    let run = Simulation::new(2.0).step(0.002);
    let whole = run.trajectory(&reduced.clone().unreduced()).unwrap();
    assert!(largest_distance(&run.trajectory(&reduced).unwrap(), &whole) < 1e-9);
    let single = run.trajectory(&reduced.cast::<f32>().unwrap()).unwrap();
    assert!(largest_distance(&single, &whole) < 1e-4);
}

#[test]
fn fifty_neurons_end_where_their_target_does() {
    let target = thesis_networks(50).network(0).unwrap();
    let error = error(Compiler::new(0.0..=10.0), &target, &Simulation::new(20.0).every(20.0));
    assert!(error < 1e-3, "{error}");
}
