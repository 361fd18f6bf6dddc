//! Batches against the same networks built one by one.

use ctrnn_core::Parameter::{Bias, Drive, Gain, Input, InputWeight, State, Tau, Weight};
use ctrnn_core::ndarray::{Array2, array};
use ctrnn_core::{
    Batch, Inputs, InstructionSet, Method, Network, Parameter, RandomNetworks, Simulation, Weights,
};

use crate::closed_loops::Cart;
use crate::textbook::{self, ACTIVATIONS, distance};

const VARIED: [Parameter; 7] =
    [Weight(0, 1), Weight(1, 1), InputWeight(1, 0), Tau(0), Bias(1), Gain(0), Drive(1)];

fn rows(count: usize, width: usize) -> Array2<f64> {
    Array2::from_shape_fn((count, width), |(row, column)| {
        1.2 + ((7 * row + count + column) as f64).sin()
    })
}

fn template(neurons: usize, inputs: usize) -> Network {
    let family = RandomNetworks::new(neurons).weights(-1.0..=1.0).bias(-1.0..=1.0);
    family.inputs(inputs).network(1).unwrap()
}

fn members(template: &Network, parameters: &[Parameter], values: &Array2<f64>) -> Vec<Network> {
    let member = |row: Vec<f64>| template.with_parameters(parameters.iter().copied().zip(row));
    values.outer_iter().map(|row| member(row.to_vec()).unwrap()).collect()
}

#[test]
fn a_batch_gives_a_populations_results_whatever_it_ran_before() {
    let pulse = Inputs::table([0.0, 0.33], array![[1.0], [-0.5]]).unwrap();
    let fixed = [Method::Euler, Method::Rk4, Method::ExponentialEuler, Method::Rodas5];
    let mut runs = fixed.map(|method| Simulation::new(1.02).method(method).step(0.05)).to_vec();
    runs.push(Simulation::new(1.0));
    for set in InstructionSet::available() {
        for (index, run) in runs.iter().enumerate() {
            for neurons in [2, 11, 25] {
                let activation = ACTIVATIONS[(index + neurons) % 3 / 2];
                let template =
                    template(neurons, 1).to_builder().activation(activation).build().unwrap();
                let run = run.clone().inputs(pulse.clone()).instruction_set(set);
                let mut batch = Batch::new(&run, &template, &VARIED).unwrap();
                for count in [5, 70, 0, 33] {
                    let values = rows(count, VARIED.len());
                    batch.run(values.view()).unwrap();
                    let truths = run.run_population(&members(&template, &VARIED, &values)).unwrap();
                    for (member, truth) in truths.into_iter().map(Result::unwrap).enumerate() {
                        let end = batch.end(member).unwrap();
                        assert_eq!(
                            (end.state, end.output),
                            (&truth.state.to_vec()[..], &truth.output.to_vec()[..])
                        );
                    }
                    assert!(batch.end(count).is_err());
                }
            }
        }
    }
}

#[test]
fn members_hold_inputs_and_starts_of_their_own_in_a_sparse_network_too() {
    let ring = Weights::sparse(100, 100, (0..100).map(|i| (i, (i + 1) % 100, 2.0))).unwrap();
    let ring =
        Network::builder(ring).input_weights(Array2::from_elem((100, 3), 0.5)).build().unwrap();
    let varied = [Input(1), State(2), InputWeight(0, 1), InputWeight(0, 2), Weight(1, 0)];
    for template in [template(3, 3), ring] {
        let run = Simulation::new(1.0).step(0.1).inputs([0.3, -0.7]);
        let (mut batch, mut values) = (Batch::new(&run, &template, &varied).unwrap(), rows(4, 5));
        for _ in 0..2 {
            batch.run(values.view()).unwrap();
            for (member, network) in members(&template, &varied, &values).iter().enumerate() {
                let mut start = vec![0.0; network.neurons()];
                start[2] = values[[member, 1]];
                let inputs = [0.3, values[[member, 0]], -0.7];
                let truth = textbook::steps(network, &Method::Rk4, &start, &inputs, 0.1, 10);
                assert!(distance(batch.end(member).unwrap().state, &truth) < 1e-13);
            }
            values.column_mut(4).fill(0.0);
        }
    }
}

#[test]
fn samples_are_those_of_each_network_alone() {
    let times = [0.0, 0.013, 0.5, 0.5, 0.77, 1.0];
    let pulse = Inputs::table([0.0, 0.5, 0.6], array![[1.0], [-2.0], [0.0]]).unwrap();
    for (run, tolerance) in [(Simulation::new(1.0).step(0.1), 1e-13), (Simulation::new(1.0), 1e-6)]
    {
        for neurons in [3, 25] {
            let (run, template) =
                (run.clone().at(times).inputs(pulse.clone()), template(neurons, 1));
            let (values, mut seen) = (rows(21, VARIED.len()), vec![Vec::new(); 21]);
            let mut batch = Batch::new(&run, &template, &VARIED).unwrap();
            let observed = batch.run_sampled(values.view(), &mut seen, |snapshot, seen| {
                assert_eq!(snapshot.time, times[snapshot.index]);
                for (member, seen) in seen.iter_mut().enumerate() {
                    seen.extend([snapshot.states[[member, 1]], snapshot.outputs[[member, 2]]]);
                }
            });
            observed.unwrap();
            for (network, seen) in members(&template, &VARIED, &values).iter().zip(&seen) {
                let truth = run.trajectory(network).unwrap();
                let truth: Vec<_> =
                    (0..6).flat_map(|k| [truth.states[[k, 1]], truth.outputs[[k, 2]]]).collect();
                assert!(distance(seen, &truth) < tolerance);
            }
        }
    }
}

#[test]
fn closed_loops_match_a_populations_on_any_number_of_threads() {
    for (neurons, threads) in [(3, 1), (3, 2), (9, 2), (25, 2)] {
        let (run, template) =
            (Simulation::new(3.02).step(0.05).threads(threads), template(neurons, 2));
        let mut batch = Batch::new(&run, &template, &VARIED).unwrap();
        for count in [300, 41] {
            let values = rows(count, VARIED.len());
            let networks = members(&template, &VARIED, &values);
            let start = |index: usize| [0.29 * (index as f64).sin(), 0.0];
            let truths =
                run.run_population_with_bodies(&networks, |index| Cart(start(index))).unwrap();
            let mut states: Vec<_> = (0..count).map(start).collect();
            let mut carts: Vec<_> = states.iter().copied().map(Cart).collect();
            batch.run_with_bodies(values.view(), &mut carts).unwrap();
            batch.run_with_lane_body(values.view(), &Cart([0.0; 2]), &mut states).unwrap();
            for (member, truth) in truths.into_iter().map(Result::unwrap).enumerate() {
                let end = batch.end(member).unwrap();
                assert_eq!((carts[member], Cart(states[member])), (truth.body, truth.body));
                assert_eq!((end.time, end.state), (truth.end.time, &truth.end.state.to_vec()[..]));
            }
        }
    }
}

#[test]
fn a_bad_member_fails_alone_and_bad_settings_are_refused() {
    let (run, template) = (Simulation::new(1.0).method(Method::Euler).step(0.1), template(2, 0));
    let mut batch = Batch::new(&run, &template, &[Tau(1), Bias(0)]).unwrap();
    let values = array![[1.0, 0.0], [-1.0, 0.0], [1.0, f64::NAN], [0.01, 0.0], [1.0, 0.0]];
    batch.run(values.view()).unwrap();
    let message = |member| batch.end(member).unwrap_err().to_string();
    assert!(message(1).contains("tau[1]") && message(2).contains("bias[0]"));
    assert!(message(3).contains("diverges"));
    let good = batch.end(0).unwrap().state.to_vec();
    batch.run(Array2::from_shape_fn((5, 2), |(_, column)| values[[0, column]]).view()).unwrap();
    assert!((0..5).all(|member| batch.end(member).unwrap().state == good));

    assert!(batch.run(rows(2, 3).view()).is_err());
    assert!(batch.run_with_bodies(rows(1, 2).view(), &mut [Cart([0.0; 2])]).is_err());
    assert!(Batch::new(&run, &template, &[Tau(2)]).is_err());
    assert!(Batch::new(&run.clone().noise(0.1, 0), &template, &[]).is_err());
    assert!(Batch::new(&Simulation::new(1.0).method(Method::Euler), &template, &[]).is_err());
}

#[test]
fn a_push_moves_the_state_at_its_sample() {
    for (neurons, run) in [(3, Simulation::new(1.0).step(0.01)), (25, Simulation::new(1.0))] {
        let leaky = Network::new(Array2::<f64>::zeros((neurons, neurons))).unwrap();
        let mut batch = Batch::new(&run.at([0.255]), &leaky, &[]).unwrap();
        let steered = batch.run_steered(rows(19, 0).view(), &mut [(); 19], |now, _, mut pushes| {
            (0..pushes.nrows()).for_each(|row| pushes[[row, 2]] = (now.first + row) as f64);
        });
        steered.unwrap();
        for member in 0..19 {
            let truth = [0.0, 0.0, member as f64 * (-0.745_f64).exp()];
            assert!(distance(&batch.end(member).unwrap().state[..3], &truth) < 1e-6);
        }
    }
}
