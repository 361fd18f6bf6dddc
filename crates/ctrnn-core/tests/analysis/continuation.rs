use std::f64::consts::TAU;

use std::time::Duration;

use ctrnn_core::analysis::BifurcationKind::{Corner, Crossing, Fold, Hopf};
use ctrnn_core::analysis::{Diagram, OneNeuron, Parameter, Stability, Sweep};
use ctrnn_core::{Activation, Network, RandomNetworks};

use crate::{ACTIVATIONS, analysis, assert_near, equilibria_of, one_neuron, oscillator};

fn diagram(network: &Network, parameter: Parameter, low: f64, high: f64) -> Diagram {
    let diagram = analysis(network).continuation(parameter, low..=high).unwrap();
    assert!(diagram.finished, "{parameter} of {network:?}");
    diagram
}

#[test]
fn the_folds_of_one_neuron_have_their_known_values() {
    for (weight, drives) in
        [(5.0, [-2.655610339, -2.344389661]), (8.0, [-5.065679951, -2.934320049])]
    {
        let closed = OneNeuron::logistic(0.0).unwrap().folds(weight).unwrap();
        let found = diagram(&one_neuron(weight, 0.0), Parameter::Drive(0), -10.0, 10.0);
        assert_eq!((found.branches.len(), found.bifurcations.len()), (1, 2));
        for ((closed, found), drive) in closed.iter().zip(&found.bifurcations).zip(drives) {
            assert_near(closed.drive, drive, 1e-9);
            assert_near(found.value, closed.drive, 1e-12);
            assert_near(found.state[0], closed.state, 1e-9);
        }
        let mut stabilities: Vec<_> =
            found.branches[0].points.iter().map(|point| point.stability).collect();
        stabilities.retain(|&stability| stability != Stability::Undecided);
        stabilities.dedup();
        assert_eq!(stabilities, [Stability::Stable, Stability::Unstable, Stability::Stable]);
    }
    let cusp = OneNeuron::logistic(-1.5).unwrap().cusp();
    assert_eq!((cusp.drive, cusp.weight, cusp.state), (-0.5, 4.0, 1.5));
    assert!(OneNeuron::logistic(0.0).unwrap().folds(3.99).is_none());
}

#[test]
fn closed_forms_hold_for_every_activation_and_near_the_cusp() {
    for activation in ACTIVATIONS {
        for (gain, excess) in [(0.7, 2.0), (-2.0, 1.001), (1.0, 1e4)] {
            let neuron = Network::builder([[0.0]]).gain([gain]).bias([0.3]).activation(activation);
            let closed = OneNeuron::of(&neuron.clone().build().unwrap(), 0).unwrap();
            let weight = excess * closed.cusp().weight;
            let (folds, reach) = (closed.folds(weight).unwrap(), 3.0 * weight.abs() + 3.0);
            let found = diagram(
                &neuron.weights([[weight]]).build().unwrap(),
                Parameter::Drive(0),
                -reach,
                reach,
            );
            assert_eq!(
                found.bifurcations.len(),
                2,
                "{activation}, {gain}: {:?}",
                found.bifurcations
            );
            for (found, fold) in found.bifurcations.iter().zip(folds) {
                assert_eq!(found.kind, Fold);
                assert_near(found.value, fold.drive, 1e-7 * reach);
            }
        }
    }
}

#[test]
fn a_bias_can_carry_a_steep_neuron_a_long_way() {
    let network = Network::builder([[1e4]]).gain([30.0]).build().unwrap();
    let found = diagram(&network, Parameter::Bias(0), -2e4, 2e4);
    // With no drive, a bias acts as a drive would on y + bias.
    let folds = OneNeuron::of(&network, 0).unwrap().folds(1e4).unwrap();
    assert!(found.bifurcations.len() == 2 && found.branches[0].points.len() < 2000);
    for (found, fold) in found.bifurcations.iter().zip(folds) {
        assert_near(found.value, fold.drive, 1e-8);
        assert_near(found.state[0], fold.state - fold.drive, 1e-7);
    }
}

#[test]
fn a_time_constant_moves_a_hopf_point() {
    // The Jacobian is [[1/2, 1], [−1/τ, −1/τ]]: its trace vanishes at τ = 2, with determinant 1/4.
    let network = Network::new([[6.0, 4.0], [-4.0, 0.0]]).unwrap().centre_crossing().unwrap();
    let found = diagram(&network, Parameter::Tau(1), 0.01, 50.0);
    let [hopf] = &found.bifurcations[..] else { panic!("{:?}", found.bifurcations) };
    let Hopf { period } = hopf.kind else { panic!("{hopf:?}") };
    assert_near(hopf.value, 2.0, 1e-10);
    assert_near(period, 2.0 * TAU, 1e-9);
}

#[test]
fn a_pitchfork_is_one_crossing_of_two_branches() {
    let network = Network::builder([[1.0]]).activation(Activation::Tanh).build().unwrap();
    for parameter in [Parameter::Weight(0, 0), Parameter::Gain(0)] {
        let found = diagram(&network, parameter, 0.0, 2.0);
        let [crossing] = &found.bifurcations[..] else { panic!("{:?}", found.bifurcations) };
        assert_eq!((crossing.kind, found.branches.len()), (Crossing, 2));
        assert_near(crossing.value, 1.0, 1e-8);
    }
}

#[test]
fn saturated_linear_branches_turn_and_change_at_corners() {
    let network = Network::builder([[3.0, -3.0], [3.0, 0.0]]).drive([0.0, -1.0]);
    let network = network.activation(Activation::SaturatedLinear).build().unwrap();
    let found = diagram(&network, Parameter::Drive(0), -3.0, 3.0);
    // Each neuron meets each of its corners once, at drives that can be worked out by hand.
    let expected = [(Fold, -2.0 / 3.0), (Fold, 0.0), (Fold, 1.0), (Fold, 5.0 / 3.0)];
    assert_eq!((found.branches.len(), found.bifurcations.len()), (1, 4));
    for (found, (kind, drive)) in found.bifurcations.iter().zip(expected) {
        assert_eq!(found.kind, kind);
        assert_near(found.value, drive, 1e-7);
    }

    // Neuron 0 inhibits itself through two others: the loop oscillates until one leaves its slope.
    let ring = Network::builder([[0.0, 0.0, -3.0], [3.0, 0.0, 0.0], [0.0, 3.0, 0.0]]);
    let ring = ring.drive([0.0, -1.0, -1.0]).activation(Activation::SaturatedLinear);
    let found = diagram(&ring.build().unwrap(), Parameter::Drive(0), -1.0, 5.0);
    let [first, last] = &found.bifurcations[..] else { panic!("{:?}", found.bifurcations) };
    assert_eq!((first.kind, last.kind), (Corner, Corner));
    assert_near(first.value, 4.0 / 9.0, 1e-7);
    assert_near(last.value, 32.0 / 9.0, 1e-7);
}

#[test]
fn branches_cross_each_value_as_often_as_there_are_equilibria() {
    use Parameter::{Bias, Drive, Gain, Input, InputWeight, Weight};
    for seed in 0..72 {
        let activation = ACTIVATIONS[seed % 4];
        let random =
            RandomNetworks::new(2 + seed / 24).inputs(1).weights(-8.0..=8.0).activation(activation);
        let network = random.centre_crossing().network(seed as u64).unwrap();
        let parameter =
            [Weight(0, 1), Bias(1), Gain(0), Drive(0), Input(0), InputWeight(1, 0)][seed / 4 % 6];
        let analysis = analysis(&network).inputs([0.1]);
        let found = analysis.continuation(parameter, -9.0..=9.0).unwrap();
        assert!(found.finished, "seed {seed}");
        for point in
            analysis.stability_surface([Sweep::new(parameter, -8.9..=8.7, 23)]).unwrap().points
        {
            let steps = found.branches.iter().flat_map(|branch| branch.points.windows(2));
            let crossings = steps.filter(|pair| {
                (pair[0].value < point.values[0]) != (pair[1].value < point.values[0])
            });
            assert_eq!(
                crossings.count(),
                point.found.equilibria.len(),
                "seed {seed} at {:?}",
                point.values
            );
        }
    }
}

#[test]
fn a_closed_branch_is_found_and_followed_once() {
    // The input drives neuron 0 one way directly and the other way through neuron 1, so that a
    // second stable state exists only in the middle of the range.
    let network = Network::builder([[8.0, -9.0, 9.0], [0.0; 3], [0.0; 3]])
        .input_weights([[0.0], [1.0], [1.0]])
        .bias([0.0, -2.0, 2.0])
        .drive([-11.0, 0.0, 0.0]);
    let found = diagram(&network.build().unwrap(), Parameter::Input(0), -8.0, 8.0);
    let [first, second] = &found.bifurcations[..] else { panic!("{:?}", found.bifurcations) };
    assert_eq!((first.kind, second.kind, found.branches.len()), (Fold, Fold, 2));
    assert_near(first.value, -second.value, 1e-10);
    let ring = &found.branches[1].points;
    assert_near(ring[0].state[0], ring[ring.len() - 1].state[0], 1e-9);
}

#[test]
fn a_stability_surface_is_bistable_exactly_within_the_cusp() {
    let sweeps = [
        Sweep::new(Parameter::Drive(0), -8.0..=0.0, 33),
        Sweep::new(Parameter::Weight(0, 0), 0.0..=10.0, 21),
    ];
    let surface = analysis(&one_neuron(0.0, 0.0)).stability_surface(sweeps).unwrap();
    assert!(surface.complete && surface.points.len() == 33 * 21);
    for point in &surface.points {
        let folds = OneNeuron::logistic(0.0).unwrap().folds(point.values[1]);
        let is_within = folds
            .is_some_and(|[low, high]| low.drive < point.values[0] && point.values[0] < high.drive);
        assert_eq!(point.found.equilibria.len(), if is_within { 3 } else { 1 });
    }
    assert_eq!(surface.points[33 * 16 + 16].found, equilibria_of(&one_neuron(8.0, -4.0)));
}

#[test]
fn bad_parameters_are_named() {
    let network = oscillator();
    let refusal = |parameter, range| {
        analysis(&network).continuation(parameter, range).unwrap_err().to_string()
    };
    assert!(refusal(Parameter::Weight(0, 2), 0.0..=1.0).starts_with("there is no neuron 2"));
    assert!(refusal(Parameter::Input(0), 0.0..=1.0).starts_with("there is no input 0"));
    assert!(refusal(Parameter::Tau(0), 0.0..=1.0).starts_with("tau[0] is 0.0"));
    assert!(refusal(Parameter::Bias(0), 1.0..=1.0).contains("width of the range"));
    assert!("weights[0]".parse::<Parameter>().is_err());
    let huge = [Parameter::Bias(0), Parameter::Bias(1)]
        .map(|bias| Sweep::new(bias, 0.0..=1.0, usize::MAX));
    assert!(analysis(&network).stability_surface(huge).unwrap_err().to_string().contains("limit"));
    assert!(
        !analysis(&network)
            .budget(Duration::ZERO)
            .continuation(Parameter::Bias(0), 0.0..=1.0)
            .unwrap()
            .finished
    );
}

#[test]
fn a_grid_too_fine_for_its_budget_finishes_the_points_that_it_has() {
    let network = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build().unwrap();
    let sweeps = [0, 1].map(|neuron| Sweep::new(Parameter::Drive(neuron), -5.0..=5.0, 1000));
    let hurried = analysis(&network).budget(Duration::from_millis(300));
    let surface = hurried.stability_surface(sweeps).unwrap();
    // On a busy machine a few may still lose their time to other work.
    let unfinished = surface.points.iter().filter(|point| !point.found.finished).count();
    assert!(!surface.finished && unfinished <= 50, "{unfinished} of {}", surface.points.len());
}
