//! The deviation, set against each real step of each stepper.

use ctrnn_core::interval::Interval;
use ctrnn_core::{Activation, FixedNetwork, Method, Network, Scalar, Stepper, System};
use ndarray::Array2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::Pair;
use crate::{ControllerMethod, Observable, Precision, Question};

/// The states and computed outputs after each step, the start included.
type Run = Vec<[[f64; 2]; 2]>;
const STEPS: usize = 60;
const INPUT: f64 = 0.7;

fn random_network(random: &mut ChaCha8Rng) -> Network {
    let general = Activation::Sigmoid { a: -1.3, b: 0.4, c: -0.7 };
    let activation = [Activation::Logistic, Activation::Tanh, Activation::SaturatedLinear, general]
        [random.random_range(0..4)];
    let mut matrix = |columns, reach: f64| {
        Array2::from_shape_simple_fn((2, columns), || random.random_range(-reach..reach))
    };
    let (weights, input_weights, rest) = (matrix(2, 4.0), matrix(1, 2.0), matrix(4, 1.0));
    Network::builder(weights)
        .input_weights(input_weights)
        .tau(rest.column(0).mapv(f64::exp2))
        .gain(rest.column(1).mapv(|x| x + 0.7))
        .bias(rest.column(2).mapv(|x| 3.0 * x))
        .drive(rest.column(3).to_owned())
        .activation(activation)
        .build()
        .unwrap()
}

/// Without `keeps_carry` the state is set before each step, which discards any carry of
/// compensated summation.
fn simulated<T: Scalar>(network: &Network, start: [f64; 2], step: f64, keeps_carry: bool) -> Run {
    let mut stepper = Stepper::new(&network.cast::<T>().unwrap(), Method::Euler, step).unwrap();
    stepper.set_state(&start.map(T::from_f64)).unwrap();
    stepper.set_inputs(&[T::from_f64(INPUT)]).unwrap();
    let sample = |_| {
        let state = [0, 1].map(|i| stepper.state()[i].as_f64());
        let output = [0, 1].map(|i| stepper.output()[i].as_f64());
        if !keeps_carry {
            stepper.set_state(&state.map(T::from_f64)).unwrap();
        }
        stepper.advance(1).unwrap();
        [state, output]
    };
    (0..STEPS).map(sample).collect()
}

/// The substeps of a controller that is called with this step, and their length.
fn controlled(network: &Network, start: [f64; 2], step: f64) -> (Run, f64) {
    let fixed: FixedNetwork<f32, 2, 1> = network.cast().unwrap().to_fixed().unwrap();
    let mut controller = fixed.controller().euler();
    controller.restore(start.map(|y| y as f32)).unwrap();
    let count = (step as f32 / controller.longest_substep()).ceil();
    let sample = |_| {
        let sample = [controller.state(), *controller.outputs()].map(|x| x.map(f64::from));
        controller.step(&[INPUT as f32], step as f32 / count).unwrap();
        sample
    };
    ((0..STEPS).map(sample).collect(), step / f64::from(count))
}

/// The point z at the fraction `share` of a step, the defect there, and its enclosure.
fn measure_defect(
    pair: &Pair,
    shift: [f64; 2],
    ends: &[[[f64; 2]; 2]],
    (step, share): (f64, f64),
) -> ([Interval; 2], [Interval; 2], Vec<Interval>) {
    let deviation = pair.deviation.as_ref().unwrap();
    let moved = [0, 1].map(|i| Interval::point(ends[1][0][i]) - ends[0][0][i]);
    let z = [0, 1].map(|i| moved[i] * share + ends[0][0][i] + shift[i]);
    let outputs = super::Neuron::outputs(&pair.b, &z);
    let totals = deviation.mismatch.nominal(&pair.b, &outputs, &pair.inputs);
    let defects = [0, 1].map(|i| moved[i] * pair.b[i].tau / step - (totals[i] - z[i]));
    (z, defects, deviation.within(&pair.b, &z, &pair.inputs))
}

/// Compensated summation moves rounding errors between steps, so for each observed step the proof
/// takes another curve. The sum of the defects up to that step must be within their enclosures.
fn assert_sums_covered(pair: &Pair, start: [f64; 2], run: &Run, step: f64) {
    let (shift, mut gaps) = ([0, 1].map(|i| start[i] - run[0][0][i]), [Interval::ZERO; 2]);
    for ends in run.windows(2) {
        let (_, defects, allowed) = measure_defect(pair, shift, ends, (step, 0.5));
        for i in 0..2 {
            gaps[i] += allowed[i] - defects[i];
            assert!(gaps[i].contains(Interval::ZERO), "{gaps:?}");
        }
    }
}

/// Returns the width of the last step's enclosures.
fn assert_covered(pair: &Pair, start: [f64; 2], run: &Run, step: f64) -> f64 {
    let deviation = pair.deviation.as_ref().unwrap();
    let (errors, mut width) = (deviation.observed_errors(Observable::Outputs), 0.0);
    for (ends, share) in run.windows(2).flat_map(|ends| [0.0, 0.5, 1.0].map(|share| (ends, share)))
    {
        let shift = [0, 1].map(|i| start[i] - run[0][0][i]);
        let (z, defects, allowed) = measure_defect(pair, shift, ends, (step, share));
        let outputs = super::Neuron::outputs(&pair.b, &z);
        for (i, added) in defects.into_iter().enumerate() {
            let for_all_time = pair.b[i].drive - deviation.nominal.drive()[i];
            assert!(allowed[i].intersect(added).is_some(), "{added:?} against {allowed:?}");
            assert!(for_all_time.intersect(added).is_some() && deviation.states[i].contains(z[i]));
            assert!(share > 0.0 || (outputs[i].centre() - ends[0][1][i]).abs() <= errors[i]);
        }
        width = allowed[0].width().max(allowed[1].width());
    }
    width
}

#[test]
fn every_real_step_is_within_the_deviation() {
    for seed in 0..200 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let network = random_network(random);
        let start = [(); 2].map(|()| random.random_range(-3.0..3.0));
        let step = [1e-5, 1e-3, 0.04, 0.3, 0.9][random.random_range(0..5)];
        let pair = |precision| {
            let question = Question::new(-3.0..=3.0).inputs([INPUT..=INPUT]);
            let question =
                question.deployed(step, precision).controllers([ControllerMethod::Euler]);
            Pair::new(&network, &network, &question).unwrap()
        };
        let (single, double) = (pair(Precision::F32), pair(Precision::F64));
        assert_covered(&single, start, &simulated::<f32>(&network, start, step, false), step);
        assert_sums_covered(&single, start, &simulated::<f32>(&network, start, step, true), step);
        assert_covered(&double, start, &simulated::<f64>(&network, start, step, true), step);
        let (run, substep) = controlled(&network, start, step);
        assert_covered(&single, start, &run, substep);
    }
}

#[test]
fn at_rest_only_rounding_is_left() {
    let network = Network::builder([[-1.0, 0.5], [0.5, -1.0]]).input_weights([[1.0], [0.0]]);
    let network = network.build().unwrap();
    let question = Question::new(-1.0..=1.0).inputs([INPUT..=INPUT]).deployed(0.4, Precision::F64);
    let question = question.controllers([ControllerMethod::Euler]);
    let pair = Pair::new(&network, &network, &question).unwrap();
    let width =
        assert_covered(&pair, [1.0; 2], &simulated::<f64>(&network, [1.0; 2], 0.4, true), 0.4);
    assert!(width < 1e-12, "{width}");
}

/// Checks the defect of the quadratic curve through each real substep of the default controller,
/// whose weights are anywhere within the weight error. Returns the largest share of its bound.
fn assert_rk4_defect_is_enclosed(seed: u64) -> f64 {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let nominal = random_network(random);
    let weight_error = [0.0, 0.0, 0.05][random.random_range(0..3)];
    let mut perturb = |weight: f64| weight + weight_error * random.random_range(-1.0..1.0);
    let weights = nominal.weights().to_dense().mapv(&mut perturb);
    let network = nominal.to_builder().weights(weights).build().unwrap();
    let fixed: FixedNetwork<f64, 2, 1> = network.to_fixed().unwrap();
    let mut controller = fixed.controller();
    controller.restore([(); 2].map(|()| random.random_range(-3.0..3.0))).unwrap();
    let h = controller.longest_substep() * [1.0, 0.3, 0.02][random.random_range(0..3)];
    let question = Question::new(-3.0..=3.0).inputs([INPUT..=INPUT]).weight_error(weight_error);
    let question = question.deployed(h, Precision::F64).controllers([ControllerMethod::Rk4]);
    let pair = Pair::new(&nominal, &nominal, &question).unwrap();
    let deviation = pair.deviation.as_ref().unwrap();

    let compute_slope = |network: &Network, state: [f64; 2]| {
        let mut slope = [0.0; 2];
        network.to_fixed::<2, 1>().unwrap().derivative(0.0, &state, &[INPUT], &mut slope);
        slope
    };
    let mut max_share = 0.0_f64;
    for _ in 0..STEPS {
        let y = controller.state();
        let first = compute_slope(&network, y);
        let last = [0.5, 0.5, 1.0].into_iter().fold(first, |slope, node| {
            compute_slope(&network, [0, 1].map(|i| y[i] + node * h * slope[i]))
        });
        controller.step(&[INPUT], h).unwrap();
        let mean = [0, 1].map(|i| (controller.state()[i] - y[i]) / h);
        let change = [0, 1].map(|i| last[i] - first[i]);
        for theta in [0.0, 0.3, 0.5, 1.0] {
            let z = [0, 1].map(|i| y[i] + h * theta * (mean[i] + (theta - 1.0) / 2.0 * change[i]));
            let allowed = deviation.within(&pair.b, &z.map(Interval::point), &pair.inputs);
            let exact = compute_slope(&nominal, z);
            for i in 0..2 {
                let defect = (mean[i] + (theta - 0.5) * change[i] - exact[i]) * pair.b[i].tau;
                let for_all_time = pair.b[i].drive - nominal.drive()[i];
                assert!(allowed[i].contains(defect.into()), "seed {seed}: {defect}, {allowed:?}");
                assert!(for_all_time.contains(defect.into()), "seed {seed}: {defect}");
                assert!(deviation.states[i].contains(z[i].into()), "seed {seed}");
                max_share = max_share.max(defect.abs() / allowed[i].magnitude());
            }
        }
    }
    if weight_error == 0.0 { max_share } else { 0.0 }
}

#[test]
fn every_rk4_substep_is_within_the_deviation() {
    let max_share = (0..200).map(assert_rk4_defect_is_enclosed).fold(0.0, f64::max);
    // On a pure leak the defect reaches an eighth of the bound.
    assert!(max_share > 0.1, "{max_share}");
}
