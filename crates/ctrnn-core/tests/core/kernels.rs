//! Every kernel, on every instruction set here, against the textbook.

use ctrnn_core::{
    Activation, FixedStepper, InstructionSet, Method, Network, RandomNetworks, Scalar, Simulation,
    Stepper, Weights,
};

use crate::textbook::{self, ACTIVATIONS, distance};

const INPUTS: [f64; 2] = [0.3, -0.8];
const STEP: f64 = 0.05;
const STEPS: usize = 5;

fn networks(neurons: usize, activation: Activation, count: usize) -> Vec<Network> {
    let reach = 3.0 / (neurons as f64).sqrt();
    let family = RandomNetworks::new(neurons)
        .weights(-reach..=reach)
        .bias(-1.0..=1.0)
        .gain(-2.0..=2.0)
        .tau(0.3..=3.0);
    let networks =
        family.inputs(2).activation(activation).population(count, neurons as u64).unwrap();
    networks
        .iter()
        .map(|network| network.to_builder().drive(start(neurons)).build().unwrap())
        .collect()
}

fn start(neurons: usize) -> Vec<f64> {
    (0..neurons).map(|i| (i as f64 + 1.0).sin()).collect()
}

fn check<T: Scalar + Into<f64>>(networks: &[Network]) {
    let tolerance = 100.0 * T::epsilon().as_f64();
    let start = start(networks[0].neurons());
    let cast: Vec<Network<T>> = networks.iter().map(|network| network.cast().unwrap()).collect();
    for method in [Method::Euler, Method::Rk4] {
        let truths: Vec<_> = networks
            .iter()
            .map(|network| textbook::steps(network, &method, &start, &INPUTS, STEP, STEPS))
            .collect();
        for set in InstructionSet::available() {
            let case = format!(
                "{} neurons, {}, {method}, {set}, {}",
                start.len(),
                networks[0].activation(),
                T::NAME
            );
            let run = Simulation::new(STEP * STEPS as f64)
                .method(&method)
                .step(STEP)
                .state(start.clone())
                .inputs(INPUTS)
                .instruction_set(set);
            assert!(
                distance(&run.run(&cast[0]).unwrap().state, &truths[0]) < tolerance,
                "alone: {case}"
            );
            // Each count leaves the last tile, and its last vector, differently filled.
            for count in [1, cast.len() / 3, cast.len()] {
                for ((end, truth), network) in run
                    .run_population(&cast[..count])
                    .unwrap()
                    .into_iter()
                    .zip(&truths)
                    .zip(networks)
                {
                    let end = end.unwrap();
                    assert!(distance(&end.state, truth) < tolerance, "among {count}: {case}");
                    assert!(
                        distance(&end.output, &textbook::output(network, truth)) < tolerance,
                        "outputs: {case}"
                    );
                }
            }
        }
    }
}

#[test]
fn dense_networks_of_every_size_match_the_textbook() {
    for neurons in (1..=26).chain([31, 33, 41, 49, 57, 64, 65, 90, 131]) {
        for activation in ACTIVATIONS {
            let networks = networks(
                neurons,
                activation,
                (4000 / (neurons * neurons)).clamp(3, 300) + if neurons < 24 { 30 } else { 0 },
            );
            check::<f64>(&networks);
            check::<f32>(&networks);
        }
    }
}

#[test]
fn sparse_networks_match_the_textbook() {
    for activation in ACTIVATIONS {
        let thin = |network: &Network| {
            let kept = network
                .weights()
                .entries()
                .filter(|&(i, j, _)| i == 70 || (i % 9 != 0 && (i * 31 + j * 17) % 41 == 0));
            network.to_builder().weights(Weights::sparse(203, 203, kept).unwrap()).build().unwrap()
        };
        let networks: Vec<_> = networks(203, activation, 3).iter().map(thin).collect();
        check::<f64>(&networks);
        check::<f32>(&networks);
    }
}

#[test]
fn fixed_size_networks_and_steppers_match_the_textbook() {
    for activation in ACTIVATIONS {
        let network = &networks(11, activation, 1)[0];
        let (fixed, start) = (network.to_fixed::<11, 2>().unwrap(), start(11));
        let state: [f64; 11] = start.clone().try_into().unwrap();
        let (mut euler, mut rk4) = (FixedStepper::euler(state), FixedStepper::rk4(state));
        for _ in 0..STEPS {
            euler.step(&fixed, &INPUTS, STEP).unwrap();
            rk4.step(&fixed, &INPUTS, STEP).unwrap();
        }
        for (method, fixed_state) in [(Method::Euler, euler.state), (Method::Rk4, rk4.state)] {
            let truth = textbook::steps(network, &method, &start, &INPUTS, STEP, STEPS);
            let mut stepper = Stepper::new(network, &method, STEP).unwrap();
            stepper.set_state(&start).unwrap();
            stepper.set_inputs(&INPUTS).unwrap();
            stepper.advance(STEPS as u64).unwrap();
            assert!(
                distance(&fixed_state, &truth) < 1e-14 && distance(stepper.state(), &truth) < 1e-14
            );
        }
        assert!(
            distance(
                &network.derivative(&start, &INPUTS).unwrap(),
                &textbook::slope(network, &start, &INPUTS)
            ) < 1e-14
        );
    }
}

/// One Euler step of length τ copies neuron 0's output into neuron 1, so this sees the kernels' own sigmoid.
#[test]
fn the_kernels_sigmoid_is_within_3_ulp() {
    fn check<T: Scalar>(lowest: f64) {
        // With this gain the kernel's argument, in base two, is the state itself.
        let relay = Network::builder([[0.0, 0.0], [1.0, 0.0]])
            .gain([std::f64::consts::LN_2; 2])
            .build()
            .unwrap()
            .cast::<T>()
            .unwrap();
        let argument = |row: usize| {
            T::from_f64(40.0 + (lowest - 40.0) * (row as f64 / 50_000.0).powi(3)).as_f64()
        };
        let starts = ndarray::Array2::from_shape_fn((50_000, 2), |(row, column)| {
            if column == 0 { argument(row) } else { 0.0 }
        });
        for set in InstructionSet::available() {
            let run = Simulation::new(1.0).method(Method::Euler).step(1.0).instruction_set(set);
            for (row, end) in run
                .run_population_from(&vec![&relay; 50_000], starts.view())
                .unwrap()
                .into_iter()
                .enumerate()
            {
                let exponent = twofloat::consts::LN_2 * argument(row);
                let error = textbook::ulp_from_logistic(end.unwrap().state[1], exponent);
                assert!(error <= 3.0, "{error} ulp at {} with {set} in {}", argument(row), T::NAME);
            }
        }
    }
    check::<f32>(-125.0);
    check::<f64>(-1000.0);
}

#[test]
fn the_jacobian_matches_differences_of_the_textbook() {
    for activation in ACTIVATIONS {
        let (network, state) = (&networks(7, activation, 1)[0], start(7));
        for (j, column) in network.jacobian(&state).unwrap().columns().into_iter().enumerate() {
            let [above, below] = [1e-6, -1e-6].map(|shift| {
                let mut moved = state.clone();
                moved[j] += shift;
                textbook::slope(network, &moved, &INPUTS)
            });
            let difference: Vec<_> =
                above.iter().zip(below).map(|(above, below)| (above - below) / 2e-6).collect();
            assert!(distance(column, &difference) < 1e-8, "{activation}");
        }
    }
}
