//! No trajectory gets further apart than δ, on random questions of every kind.
//!
//! The trajectories come from an integrator written here, which shares nothing with the library.
//! `BISIM_QUESTIONS=2000` asks more questions than the default, from the seed `BISIM_FIRST`.

use std::collections::BTreeMap;
use std::time::Duration;

use bisim::{Comparison, Method, Observable, Precision, Question, compare};
use ctrnn_core::{Activation, Network, Scalar};
use ndarray::{Array1, s};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::random::{UPSIDE_DOWN, limit_work, matrix, network, ranges};

const STEP: f64 = 0.005;
const USUAL_QUESTIONS: u64 = 60;

fn output(network: &Network, state: &Array1<f64>) -> Array1<f64> {
    ((state + &network.bias()) * network.gain()).mapv(|x| match network.activation() {
        Activation::Logistic => 1.0 / (1.0 + (-x).exp()),
        Activation::Tanh => x.tanh(),
        Activation::SaturatedLinear => x.clamp(0.0, 1.0),
        Activation::Sigmoid { a, b, c } => a / (1.0 + (-c * x).exp()) + b,
    })
}

/// Runs for `time` with constant inputs, by the classical Runge–Kutta method.
fn advance(network: &Network, state: &mut Array1<f64>, inputs: &Array1<f64>, time: f64) {
    let weights = network.weights().to_dense();
    let external = network.input_weights().to_dense().dot(&inputs.slice(s![..network.inputs()]))
        + network.drive();
    let slope =
        |y: &Array1<f64>| (weights.dot(&output(network, y)) + &external - y) / network.tau();
    // Across a corner the method is only of the second order.
    let finer = if network.activation() == Activation::SaturatedLinear { 8.0 } else { 1.0 };
    let steps = (finer * time / STEP).ceil();
    let h = time / steps;
    for _ in 0..steps as usize {
        let k1 = slope(state);
        let k2 = slope(&(&k1 * (h / 2.0) + &*state));
        let k3 = slope(&(&k2 * (h / 2.0) + &*state));
        let k4 = slope(&(&k3 * h + &*state));
        *state += &((k1 + (k2 + k3) * 2.0 + k4) * (h / 6.0));
    }
}

/// Euler steps in `T`, summed in another order than the library's, with the platform's `exp`.
fn step<T: Scalar>(network: &Network, state: &mut Array1<f64>, inputs: &Array1<f64>, h: f64) {
    let of = T::from_f64;
    let exp = |x: T| of(x.as_f64().exp());
    let output = |j: usize| {
        let x = of(network.gain()[j]) * (of(state[j]) + of(network.bias()[j]));
        match network.activation().as_sigmoid() {
            Some([a, b, c]) => of(a) / (of(1.0) + exp(-of(c) * x)) + of(b),
            None => x.max(of(0.0)).min(of(1.0)),
        }
    };
    let next = |i: usize| {
        let internal = network.weights().row(i).map(|(j, weight)| of(weight) * output(j));
        let external = network.input_weights().row(i).map(|(l, v)| of(v) * of(inputs[l]));
        let sum = internal.chain(external).fold(of(0.0), |sum, term| sum + term);
        let pull = sum + of(network.drive()[i]) - of(state[i]);
        (of(state[i]) + of(h) / of(network.tau()[i]) * pull).as_f64()
    };
    *state = (0..state.len()).map(next).collect();
}

#[derive(Clone)]
struct Case {
    networks: [Network; 2],
    question: Question,
    inputs: usize,
}

fn random_network(random: &mut ChaCha8Rng, neurons: usize) -> Network {
    let activation = match random.random_range(0..6) {
        0 => Activation::Tanh,
        1 => Activation::SaturatedLinear,
        2 => UPSIDE_DOWN,
        _ => Activation::Logistic,
    };
    let (inputs, reach) = (random.random_range(0..3), 7.0 / neurons as f64);
    let shapes = [(neurons, reach), (inputs, 1.0), (4, 1.0)];
    network(
        shapes.map(|(columns, most)| matrix([neurons, columns], -most..=most, random)),
        activation,
    )
}

/// A copy in which each kind of parameter is either kept exactly or changed a little.
fn random_neighbour(random: &mut ChaCha8Rng, a: &Network) -> Network {
    let size = [0.2, 0.02, 1e-4][random.random_range(0..3)];
    let mut factor = || if random.random() { 1.0 } else { 1.0 + random.random_range(-size..size) };
    let activation = match a.activation().as_sigmoid() {
        Some([a, b, c]) if factor() != 1.0 => {
            Activation::Sigmoid { a: a * factor(), b: b * factor(), c: c * factor() }
        }
        _ => a.activation(),
    };
    a.to_builder()
        .weights(a.weights().to_dense().mapv(|weight| weight * factor()))
        .input_weights(a.input_weights().to_dense() * factor())
        .tau(&a.tau() * factor())
        .gain(&a.gain() * factor())
        .bias(&a.bias() * factor())
        .drive(&a.drive() * factor())
        .activation(activation)
        .build()
        .unwrap()
}

impl Case {
    fn random(random: &mut ChaCha8Rng) -> Self {
        let neurons = [1, 1, 1, 2, 2, 3, 7][random.random_range(0..7)];
        let a = random_network(random, neurons);
        let b = match random.random_range(0..8) {
            0 => random_network(random, neurons),
            1 => random_network(random, neurons % 2 + 1),
            _ => random_neighbour(random, &a),
        };
        let (most, inputs) = (neurons.max(b.neurons()), a.inputs().max(b.inputs()));
        let mut question = Question::per_neuron(ranges(most, random));
        let input_ranges = ranges(inputs, random);
        question.inputs = if random.random() { input_ranges } else { vec![0.0..=0.0; inputs] };
        question.independent = random.random_ratio(1, 4);
        question.on =
            if random.random_ratio(1, 3) { Observable::Outputs } else { Observable::States };
        question.observe = random.random_ratio(1, 3).then(|| vec![neurons.min(b.neurons()) - 1]);
        question.horizon = random.random_ratio(1, 3).then(|| random.random_range(0.1..4.0));
        // The smallest pairs have no limit, so that barriers of high degree are tested too.
        question = if most == 1 { question.budget(Duration::MAX) } else { limit_work(question) };
        question.tolerance = 0.03;
        Self { networks: [a, b], question, inputs }
    }

    /// The same, where the B that runs departs from its equations in one way or several.
    fn deviating(random: &mut ChaCha8Rng) -> Self {
        let mut case = Self::random(random);
        if random.random() {
            case.networks[1] = case.networks[0].clone();
            case.question.start.truncate(case.networks[0].neurons());
            case.inputs = case.networks[0].inputs();
            case.question.inputs.truncate(case.inputs);
        }
        let kinds = [1, 2, 4, 4, 3, 5, 6, 7][random.random_range(0..8)];
        let mut among = |values: [f64; 3]| values[random.random_range(0..3)];
        if kinds & 1 > 0 {
            case.question.weight_error = among([0.2, 0.01, 1e-4]);
        }
        if kinds & 2 > 0 {
            let errors = (0..case.networks[1].inputs()).map(|_| among([0.3, 0.01, 0.0]));
            case.question.input_error = errors.collect();
        }
        if kinds & 4 > 0 {
            let step = among([0.3, 0.02, 0.002]);
            let precision = if random.random() { Precision::F32 } else { Precision::F64 };
            case.question = case.question.deployed(step, precision);
        }
        case.question = limit_work(case.question);
        case
    }

    /// The case with B's weights at a random corner of what the question allows.
    fn at_a_corner(&self, random: &mut ChaCha8Rng) -> Self {
        let (b, error) = (&self.networks[1], self.question.weight_error);
        let mut moved = |weight: f64| weight + if random.random() { error } else { -error };
        let builder = b.to_builder().weights(b.weights().to_dense().mapv(&mut moved));
        self.with_b(
            builder.input_weights(b.input_weights().to_dense().mapv(moved)).build().unwrap(),
        )
    }

    fn with_b(&self, b: Network) -> Self {
        Self { networks: [self.networks[0].clone(), b], ..self.clone() }
    }

    fn distance(&self, states: &[Array1<f64>; 2]) -> f64 {
        let [a, b] = [0, 1].map(|k| match self.question.on {
            Observable::States => states[k].clone(),
            Observable::Outputs => output(&self.networks[k], &states[k]),
        });
        let all = (0..a.len().min(b.len())).collect();
        let observed = self.question.observe.clone().unwrap_or(all);
        observed.into_iter().map(|i| (a[i] - b[i]).powi(2)).sum::<f64>().sqrt()
    }

    fn advance(&self, states: &mut [Array1<f64>; 2], inputs: &[Array1<f64>; 2], time: f64) {
        let ([a, b], [of_a, of_b]) = (&self.networks, states);
        advance(a, of_a, &inputs[0], time);
        let Some(bisim::Deployment { step: h, precision }) = self.question.deployment else {
            return advance(b, of_b, &inputs[1], time);
        };
        assert!((time / h - (time / h).round()).abs() < 1e-6, "{time} is no whole number of steps");
        let step = if precision == Precision::F32 { step::<f32> } else { step::<f64> };
        (0..(time / h).round() as usize).for_each(|_| step(b, of_b, &inputs[1], h));
    }

    fn no_inputs(&self) -> [Array1<f64>; 2] {
        [(); 2].map(|()| Array1::zeros(self.inputs))
    }

    /// `(time, distance)` along one run, from mostly extreme starts and inputs.
    fn random_run(&self, random: &mut ChaCha8Rng) -> Vec<(f64, f64)> {
        let mut pick = |ranges: &[std::ops::RangeInclusive<f64>]| -> Array1<f64> {
            let share = |random: &mut ChaCha8Rng| random.random_range(-1.0..2.0f64).clamp(0.0, 1.0);
            ranges.iter().map(|r| r.start() + (r.end() - r.start()) * share(random)).collect()
        };
        let first = pick(&self.question.start);
        let second =
            if self.question.independent { pick(&self.question.start) } else { first.clone() };
        let [a, b] = &self.networks;
        let mut states =
            [first.slice_move(s![..a.neurons()]), second.slice_move(s![..b.neurons()])];
        let (mut curve, mut inputs) = (vec![(0.0, self.distance(&states))], self.no_inputs());
        let end = self.question.horizon.unwrap_or(6.0);
        let in_steps = |h: f64| (end / 120.0 / h).ceil() * h;
        let every =
            self.question.deployment.map_or(end / 120.0, |deployed| in_steps(deployed.step));
        let errors: Vec<_> =
            self.question.input_error.iter().map(|&error| -error..=error).collect();
        for sample in 0..(end / every + 1e-9) as usize {
            if sample % 20 == 0 {
                if !self.question.inputs.is_empty() {
                    inputs[0] = pick(&self.question.inputs);
                }
                inputs[1] = inputs[0].clone();
                inputs[1].iter_mut().zip(pick(&errors)).for_each(|(u, error)| *u += error);
            }
            self.advance(&mut states, &inputs, every);
            curve.push(((sample + 1) as f64 * every, self.distance(&states)));
        }
        curve
    }

    /// Asserts that the question allows the witness, and returns the distance that it reaches.
    fn replay(&self, Comparison { witness, .. }: &Comparison) -> f64 {
        let question = &self.question;
        for start in [&witness.start_a, &witness.start_b] {
            assert!(start.iter().zip(&question.start).all(|(y, range)| range.contains(y)));
        }
        assert!(
            question.independent
                || witness.start_a.iter().zip(&witness.start_b).all(|(a, b)| a == b)
        );
        assert!(witness.time <= question.horizon.unwrap_or(f64::INFINITY));

        let mut states = [witness.start_a.clone().into(), witness.start_b.clone().into()];
        let b = witness.network_b.as_ref().unwrap_or(&self.networks[1]);
        for weights in [Network::weights, Network::input_weights] {
            let change = weights(b).to_dense() - weights(&self.networks[1]).to_dense();
            assert!(change.iter().all(|change| change.abs() <= question.weight_error));
        }
        let case = self.with_b(b.clone());
        let Some(signal) = &witness.inputs else {
            case.advance(&mut states, &self.no_inputs(), witness.time);
            return self.distance(&states);
        };
        for (k, row) in signal.values.rows().into_iter().enumerate() {
            assert!(row.iter().zip(&question.inputs).all(|(u, range)| range.contains(u)));
            let end = signal.times.get(k + 1).map_or(witness.time, |&end| witness.time.min(end));
            let of_b = witness.inputs_b.as_ref().unwrap_or(signal).values.row(k);
            let error = |l: usize| question.input_error.get(l).copied().unwrap_or(0.0);
            assert!(of_b.iter().enumerate().all(|(l, u)| (u - row[l]).abs() <= error(l)));
            case.advance(
                &mut states,
                &[row.to_owned(), of_b.to_owned()],
                (end - signal.times[k]).max(0.0),
            );
        }
        self.distance(&states)
    }
}

/// Returns how many proofs each method gave.
fn ask(questions: u64, case: fn(&mut ChaCha8Rng) -> Case) -> BTreeMap<String, usize> {
    let mut by_method = BTreeMap::new();
    let first = std::env::var("BISIM_FIRST").map_or(0, |seed| seed.parse().unwrap());
    for seed in first..first + questions {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut case = case(random);
        if seed >= USUAL_QUESTIONS {
            // Now and then a barrier with no limit takes minutes.
            case.question = limit_work(case.question);
        }
        let methods = [Method::Sos, Method::Lmi, Method::Ellipsoid];
        case.question.method = methods.get(seed as usize % 6).copied();
        let [a, b] = &case.networks;
        let found =
            compare(a, b, &case.question).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(bisim::check(a, b, &case.question, &found.proof).unwrap(), found.delta);
        *by_method.entry(found.method.to_string()).or_default() += 1;

        // The steps above are exact to rounding on smooth activations, but not across a corner.
        let has_corner = [a, b].iter().any(|n| n.activation() == Activation::SaturatedLinear);
        let error = if has_corner { 1e-4 } else { 1e-7 };
        let mut reached: Vec<_> =
            (0..4).flat_map(|_| case.at_a_corner(random).random_run(random)).collect();
        if found.witness.time < 100.0 {
            let replayed = case.replay(&found);
            let claimed = found.witness.distance;
            // Steps in f32 round differently here.
            let is_single = case.question.deployment.is_some_and(|d| d.precision == Precision::F32);
            let rounding = if is_single { 1e-4 } else { 0.0 };
            assert!(
                (replayed - claimed).abs() <= error + rounding + 1e-3 * claimed,
                "seed {seed}: {replayed} for {claimed}"
            );
            reached.push((found.witness.time, replayed));
        }
        for (time, distance) in reached {
            let bound = found.envelope.iter().rfind(|step| step.0 <= time).unwrap().1;
            assert!(
                distance <= bound + error && bound <= found.delta,
                "seed {seed}: {distance} > {bound} at {time}"
            );
        }
    }
    by_method
}

fn questions() -> u64 {
    std::env::var("BISIM_QUESTIONS").map_or(USUAL_QUESTIONS, |count| count.parse().unwrap())
}

#[test]
fn no_deviating_trajectory_exceeds_delta() {
    let by_method = ask(questions(), Case::deviating);
    println!("{by_method:?}");
    for method in ["box", "ellipsoid", "lmi", "zonotope"] {
        assert!(by_method.contains_key(method), "{method} was not tested");
    }
}

#[test]
fn no_trajectory_exceeds_delta() {
    let by_method = ask(questions(), Case::random);
    println!("{by_method:?}");
    assert_eq!(by_method.len(), 5, "a method was not tested");
}
