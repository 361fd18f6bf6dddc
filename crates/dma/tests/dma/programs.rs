use ctrnn_core::{Activation, Inputs, Network, Simulation, Weights};
use dma::{Compiler, Multiplier, Slot};
use ndarray::array;

use crate::{ACTIVATIONS, assert_refused, error, varied_network};

fn everything() -> Compiler {
    Compiler::new(-2.0..=3.0).input_ranges([0.0..=1.0, -4.0..=2.0]).drive_range(-1.0..=1.5)
}

#[test]
fn any_part_can_be_substituted() {
    let some = [Slot::Drive(1), Slot::InputWeight(2, 1), Slot::Weight(0, 2), Slot::Weight(2, 2)];
    let waves =
        Inputs::function(2, |t, u| u.copy_from_slice(&[t.sin().powi(2), 3.0 * t.cos() - 1.0]));
    let run = Simulation::new(4.0).state([0.5, -1.0, 0.2]).inputs(waves);
    for activation in ACTIVATIONS {
        let target = varied_network(3, activation, 1);
        for (compiler, length, hidden) in [
            (everything(), 18, 5 + 4 * 15),
            (everything().only(some), 4, 2 + 4 * 3),
            (everything().only([]), 0, 0),
        ] {
            let interpreter = compiler.compile(&target).unwrap();
            assert_eq!(
                (interpreter.program_length(), interpreter.network().neurons()),
                (length, 3 + hidden)
            );
            let error = error(compiler, &target, &run);
            assert!(error < 2e-4, "{activation}, {length}: {error}");
        }
    }
}

#[test]
fn decoding_gives_the_network_back() {
    for seed in 0..20 {
        let target = varied_network(4, Activation::Tanh, seed);
        let compiler = everything().multiplier(Multiplier::Q2).row_inputs(seed % 2 == 0);
        let interpreter = compiler.compile(&target).unwrap();
        let decoded = interpreter.decode(&interpreter.encode(&target).unwrap()).unwrap();
        let gaps = [
            decoded.weights().to_dense() - target.weights().to_dense(),
            decoded.input_weights().to_dense() - target.input_weights().to_dense(),
        ];
        let drives = &decoded.drive() - &target.drive();
        assert!(gaps.iter().flatten().chain(&drives).all(|gap| gap.abs() < 2e-15));
        assert_eq!((decoded.tau(), decoded.bias()), (target.tau(), target.bias()));
    }
    let decimals = Network::new([[0.1, -4.7], [0.0, 3.333]]).unwrap();
    let interpreter = Compiler::new(-7.0..=12.5).compile(&decimals).unwrap();
    assert_eq!(interpreter.decode(&interpreter.encode(&decimals).unwrap()).unwrap(), decimals);
}

#[test]
fn a_few_slots_of_a_huge_network_cost_little() {
    let size = 50_000;
    let ring = Weights::sparse(size, size, (0..size).map(|i| (i, (i + 1) % size, 1.5))).unwrap();
    let target = Network::new(ring).unwrap();
    let compiler =
        Compiler::new(0.0..=2.0).ratio(20.0).only([Slot::Weight(0, 1), Slot::Weight(size - 1, 1)]);
    assert!(error(compiler, &target, &Simulation::new(0.2).every(0.1)) < 1e-3);
}

#[test]
fn what_does_not_fit_is_named() {
    let target = varied_network(2, Activation::Logistic, 0);
    let weights = Compiler::new(-2.0..=3.0);
    for (compiler, expected) in [
        (everything().only([Slot::Weight(0, 2)]), "weights[0][2] is not in the network"),
        (everything().only([Slot::Drive(0); 2]), "drive[0] is listed twice"),
        (weights.clone().only([Slot::InputWeight(0, 0)]), "needs an input range"),
        (weights.clone().only([Slot::Drive(0)]), "needs a drive range"),
        (weights.clone().input_range(1.0..=1.0), "the width of an input range"),
        (weights.clone().input_ranges(vec![0.0..=1.0; 3]), "has 3 ranges, but needs 2"),
        (weights.clone().drive_range(0.0..=f64::INFINITY), "the drive range 0:inf"),
    ] {
        assert_refused(compiler.compile(&target), expected);
    }
    let partial =
        everything().only([Slot::Drive(0), Slot::InputWeight(1, 1)]).compile(&target).unwrap();
    let encode = |changed: ctrnn_core::NetworkBuilder| partial.encode(&changed.build().unwrap());
    assert_refused(
        encode(target.to_builder().drive([2.0, target.drive()[1]])),
        "drive[0] is 2.0, outside",
    );
    assert_refused(encode(target.to_builder().drive([0.0, 0.0])), "drive[1] is 0, but");
    assert_refused(encode(target.to_builder().weights([[0.0; 2]; 2])), "weights[0][0] is 0, but");
    assert_refused(partial.decode(&[0.5, f64::NAN]), "program[1] is NaN");
    assert_refused(partial.schedule(&[(1.0, [0.5; 2])], None), "times[0]");
    assert_refused(partial.schedule(&[(0.0, [0.5; 3])], None), "program has 3");
    assert_refused(partial.schedule(&[(0.0, [0.5; 2])], Some([1.0].into())), "inputs has 1");
}

#[test]
fn a_schedule_runs_one_network_after_another() {
    let first = varied_network(3, Activation::Tanh, 0);
    let weights = varied_network(3, Activation::Tanh, 1).weights().clone();
    let second = first.to_builder().weights(weights).build().unwrap();
    let table = Inputs::table([0.0, 1.0], array![[0.3, -0.2], [-0.5, 0.4]]).unwrap();
    let waves = Inputs::function(2, |t, u| u.copy_from_slice(&[t.sin(), t.cos()]));
    for data in [table, waves] {
        let halfway = Simulation::new(2.0).inputs(data.clone()).run(&first).unwrap().state;
        let shifted = data.clone();
        let later = Inputs::function(2, move |t, u| u.copy_from_slice(&shifted.at(t + 2.0)));
        let exact = Simulation::new(1.0).state(halfway).inputs(later).run(&second).unwrap().state;
        // A new program reaches the multipliers one lag late.
        let [slow, fast] = [500.0, 5000.0].map(|ratio| {
            let interpreter = Compiler::new(-2.0..=3.0).ratio(ratio).compile(&first).unwrap();
            let programs = [(0.0, &first), (2.0, &second)]
                .map(|(time, target)| (time, interpreter.encode(target).unwrap()));
            let run = Simulation::new(3.0)
                .inputs(interpreter.schedule(&programs, Some(data.clone())).unwrap());
            (run.run(&interpreter.reprogrammable()).unwrap().state - &exact).pow2().sum().sqrt()
        });
        assert!(slow < 1e-2 && fast < slow / 8.0, "{slow}, {fast}");
    }
}
