use bisim::chain::{self, Link};
use bisim::{Observable, Precision, Question};
use ctrnn_core::{Network, Simulation};
use ndarray::{Array2, s};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::random::limit_work;

fn question() -> Question {
    limit_work(Question::new(0.0..=0.0).tolerance(0.2))
}

/// Two sensors a little apart, into the same amplifier.
pub fn amplified() -> [Link; 2] {
    let sensor = |drive| Network::builder([[0.0]]).drive([drive]).build().unwrap();
    let amplifier = Network::builder([[0.0]]).input_weights([[20.0]]).build().unwrap();
    [
        Link::new(sensor(0.0), sensor(0.1), question()),
        Link::new(amplifier.clone(), amplifier, question()),
    ]
}

#[test]
fn the_sum_of_the_parts_bounds_is_not_a_bound() {
    let found = chain::compare(&amplified()).unwrap();
    let truth = 20.0 * (1.0 / (1.0 + (-0.1_f64).exp()) - 0.5);
    let sum: f64 = found.links.iter().map(|link| link.own).sum();
    assert!(sum < 0.1 * truth, "{sum}");
    assert!((truth..1.3 * truth).contains(&found.delta), "{found:?}");
    assert!((20.0..25.0).contains(&found.links[1].gain.unwrap()));
    assert_eq!(chain::check(&amplified(), &found.proofs).unwrap(), found.delta);
}

/// The chain as one network. Each part has two neurons, and its last input is the external one.
fn joined(parts: &[&Network], fed: &[usize]) -> Network {
    let size = 2 * parts.len();
    let (mut weights, mut external) = (Array2::zeros((size, size)), Array2::zeros((size, 1)));
    for (k, part) in parts.iter().enumerate() {
        let (own, inputs) = (2 * k..2 * k + 2, part.input_weights().to_dense());
        weights.slice_mut(s![own.clone(), own.clone()]).assign(&part.weights().to_dense());
        external.slice_mut(s![own.clone(), 0]).assign(&inputs.column(part.inputs() - 1));
        for (input, source) in fed.iter().enumerate().filter(|_| k > 0) {
            weights.slice_mut(s![own.clone(), 2 * k - 2 + source]).assign(&inputs.column(input));
        }
    }
    Network::builder(weights).input_weights(external).build().unwrap()
}

#[test]
fn no_run_of_the_joined_networks_exceeds_delta() {
    for seed in 0..8 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let fed = [&[1][..], &[1, 0]][seed as usize % 2];
        let on = [Observable::States, Observable::Outputs][seed as usize / 2 % 2];
        let mut matrix = |columns, reach: f64| {
            Array2::from_shape_simple_fn((2, columns), || random.random_range(-reach..reach))
        };
        let link = |k: usize| {
            let (weights, inputs) = (matrix(2, 1.5), matrix(1 + k.min(1) * fed.len(), 6.0));
            let part =
                |weights| Network::builder(weights).input_weights(inputs.clone()).build().unwrap();
            let mut question = question().observe(fed.to_vec()).inputs([-0.2..=0.3]).on(on);
            question.start = vec![-1.0..=1.0];
            question.work_limit = Some(std::time::Duration::from_millis(10));
            let change = matrix(2, [0.1, 1e-3, 1e-3][k]);
            Link::new(part(weights.clone()), part(weights + change), question)
        };
        let links: Vec<_> = (0..3).map(link).collect();
        let found = chain::compare(&links).unwrap();
        let a = joined(&links.iter().map(|link| &link.a).collect::<Vec<_>>(), fed);
        let b = joined(&links.iter().map(|link| &link.b).collect::<Vec<_>>(), fed);
        for run in 0..40 {
            let start: Vec<f64> =
                (0..6).map(|_| if random.random() { 1.0 } else { -1.0 }).collect();
            let simulation = Simulation::new(0.5 * f64::from(run + 1)).state(start);
            let simulation = simulation.inputs([if random.random() { -0.2 } else { 0.3 }]);
            let [a, b] = [&a, &b].map(|network| simulation.run(network).unwrap());
            for (k, link) in found.links.iter().enumerate() {
                let is_of_states = k == 2 && on == Observable::States;
                let gap = if is_of_states { &a.state - &b.state } else { &a.output - &b.output };
                let distance = fed.iter().map(|i| gap[2 * k + i].powi(2)).sum::<f64>().sqrt();
                assert!(distance <= link.delta + 1e-7, "seed {seed}: {distance} > {link:?}");
            }
        }
    }
}

#[test]
fn a_bad_link_is_named() {
    let refusal = |change: fn(&mut [Link; 2])| {
        let mut links = amplified();
        change(&mut links);
        chain::compare(&links).unwrap_err().to_string()
    };
    assert!(
        refusal(|links| links[1] = links[0].clone()).starts_with("link 1: it has fewer inputs")
    );
    assert!(
        refusal(|links| links[0].question.horizon = Some(1.0)).starts_with("link 0: its horizon")
    );
    let stepped = refusal(|links| links[1].question = question().deployed(0.1, Precision::F32));
    assert!(stepped.contains("cannot be stepped") && chain::compare(&[]).is_err());
}
