//! An interpreter in a control loop with no heap.

use ctrnn_core::{Activation, Fault, Network, Programmable, Simulation};
use dma::{Compiler, Precision};

#[test]
fn it_takes_a_new_program_between_two_steps() {
    let fixed_parts =
        Network::builder([[0.0; 2]; 2]).bias([-2.75, -1.75]).input_weights([[1.0], [0.0]]);
    let targets = [[[4.5, 1.0], [-1.0, 4.5]], [[-2.0, 0.0], [5.0, 1.0]]]
        .map(|weights| fixed_parts.clone().weights(weights).build().unwrap());
    let interpreter =
        Compiler::new(-5.0..=5.0).precision(Precision::F32).compile(&targets[0]).unwrap();
    let network = interpreter.network().cast::<f32>().unwrap().to_fixed::<20, 5>().unwrap();

    let mut running = Programmable::new(network.controller(), [0.5; 4]);
    let inputs = [vec![0.7], interpreter.encode(&targets[0]).unwrap()].concat();
    let steady = interpreter.steady_state(&[0.0; 2], &inputs).unwrap();
    running.controller.restore(std::array::from_fn(|neuron| steady[neuron] as f32)).unwrap();
    let mut truth = vec![0.0; 2];
    for target in targets.iter().cycle().take(3) {
        let program = interpreter.encode(target).unwrap();
        running.load(&std::array::from_fn(|index| program[index] as f32)).unwrap();
        assert_eq!(running.load(&[0.5, f32::NAN, 0.5, 0.5]), Err(Fault::Program(1)));
        (0..600).for_each(|_| assert!(running.step(&[0.7], 0.005).is_ok()));
        let end = Simulation::new(3.0).state(truth).inputs([0.7]).run(target).unwrap();
        let outputs = running.controller.outputs();
        assert!(
            (0..2).all(|neuron| (f64::from(outputs[neuron]) - end.output[neuron]).abs() < 5e-3),
            "{outputs:?}, {end:?}"
        );
        truth = end.state.to_vec();
    }
}

#[test]
fn fast_tanh_interpreter_tracks_its_target_without_overrun() {
    let target = Network::builder([
        [-0.13131, -3.6969, -3.0012, -2.28475],
        [2.0377, -2.19882, 0.47, -0.91799],
        [4.0, -0.19569, 0.73618, 3.89703],
        [3.57374, 0.8684, -0.844, -2.0536],
    ])
    .input_weights([
        [0.65673, -0.68738],
        [-2.51568, -1.7469],
        [-3.95147, -1.15516],
        [-3.8396, 0.19568],
    ])
    .tau([0.59434, 0.34444, 0.02, 0.02142])
    .activation(Activation::Tanh)
    .build()
    .unwrap();
    let compiler = Compiler::new(-4.0..=4.0).input_range(-1.0..=1.0).precision(Precision::F32);
    let interpreter = compiler.ratio(3.0).compile(&target).unwrap();
    let network = interpreter.network().cast::<f32>().unwrap().to_fixed::<106, 26>().unwrap();
    let configured = interpreter.configure_controller(network.controller()).unwrap();
    assert!(0.01 / configured.longest_substep() <= 8.0, "{}", configured.longest_substep());

    let program = interpreter.encode(&target).unwrap();
    let inputs = [vec![0.3, -0.2], program.clone()].concat();
    let exact = Simulation::new(0.3).inputs(inputs).run(interpreter.network()).unwrap().output;
    let program: [f32; 24] = std::array::from_fn(|index| program[index] as f32);
    for controller in [network.controller(), configured] {
        let mut running = Programmable::new(controller, program);
        (0..30).for_each(|_| assert!(running.step(&[0.3, -0.2], 0.01).is_ok()));
        let outputs = running.controller.outputs();
        assert!((0..4).all(|i| (f64::from(outputs[i]) - exact[i]).abs() < 0.01), "{exact}");
    }

    let mut running = Programmable::new(configured, program);
    assert!(running.step(&[-1.0, 1.0], 0.01).is_ok());
    let state = running.controller.state();
    assert_eq!(running.step(&[0.0, -100.0], 0.01), Err(Fault::Input(1)));
    assert_eq!(running.controller.state(), state);
}
