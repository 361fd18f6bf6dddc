//! The accuracy that an interpreter was compiled for holds for input signals that it never saw.

use ctrnn_core::{Inputs, Network, Simulation};
use dma::{Accuracy, Compiler};
use ndarray::{Array2, array};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{ACTIVATIONS, error, varied_network};

#[test]
fn the_ratio_for_an_input_step_matches_its_closed_form() {
    // A step of 20 through a weight of 2 gives an error of 40·t·e^(−t·ratio), at most 40/(e·ratio).
    let target = Network::builder([[0.0]]).input_weights([[2.0]]).build().unwrap();
    let compiler = Compiler::new(-5.0..=5.0).input_range(-10.0..=10.0);
    let step = Inputs::table([0.0, 1.0], array![[-10.0], [10.0]]).unwrap();
    for (accuracy, distance) in
        [(Accuracy::new(1e-6), 1e-6), (Accuracy::new(1e-3).inputs(step), 1e-3)]
    {
        let fit = compiler.fit(&target, accuracy).unwrap();
        let peak = 40.0 / (std::f64::consts::E * fit.interpreter.ratio());
        assert!((distance / 4.0..=distance / 2.0).contains(&peak), "{peak}");
        assert!((fit.error / peak - 1.0).abs() < 0.05, "{} for {peak}", fit.error);
    }
}

#[test]
fn the_accuracy_holds_for_random_input_steps() {
    for seed in 0..3 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let target = varied_network(3, ACTIVATIONS[seed as usize % 3], seed);
        let input_weights = Array2::from_shape_simple_fn((3, 4), || random.random_range(-2.0..3.0));
        let target = target.to_builder().input_weights(input_weights).build().unwrap();
        let (accuracy, has_relays) = if seed < 2 { (1e-5, true) } else { (1e-3, false) };
        let compiler = Compiler::new(-2.0..=3.0).lag_cancellation(has_relays);
        let compiler = compiler.input_range(-1.0..=0.5);
        let ratio = compiler.fit(&target, accuracy).unwrap().interpreter.ratio();
        let hidden_tau = target.tau().fold(f64::INFINITY, |min, &tau| min.min(tau)) / ratio;

        // Each corner is followed by the opposite one, at once or after a random time.
        let (mut step_times, mut sample_times, mut time) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..32 {
            step_times.push(time);
            let hold = if random.random_ratio(1, 4) { 2.0 * hidden_tau } else { random.random() };
            let delays = (1..12).map(|k| f64::from(k) * hidden_tau / 3.0).chain([hold / 2.0]);
            sample_times.extend(delays.map(|delay| time + delay));
            time += hold;
        }
        sample_times.sort_by(f64::total_cmp);
        sample_times.dedup();
        let values = Array2::from_shape_fn((32, 4), |(row, input)| {
            if (((row / 2) >> input) + row).is_multiple_of(2) { -1.0 } else { 0.5 }
        });
        let inputs = Inputs::table(step_times, values).unwrap();
        let simulation = Simulation::new(time + 1.0).inputs(inputs).at(sample_times);
        let worst = error(compiler.ratio(ratio), &target, &simulation.tolerance(1e-10));
        assert!((accuracy / 8.0..accuracy).contains(&worst), "seed {seed}: {worst}");
    }
}
