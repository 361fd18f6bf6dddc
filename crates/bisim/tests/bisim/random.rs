//! The parts of random networks and questions.

use std::ops::RangeInclusive;
use std::time::Duration;

use bisim::Question;
use ctrnn_core::{Activation, Network};
use ndarray::Array2;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

/// Its height and its steepness are negative.
pub const UPSIDE_DOWN: Activation = Activation::Sigmoid { a: -1.5, b: 0.4, c: -0.7 };

pub fn matrix(
    shape: [usize; 2],
    range: RangeInclusive<f64>,
    random: &mut ChaCha8Rng,
) -> Array2<f64> {
    Array2::from_shape_simple_fn(shape, || random.random_range(range.clone()))
}

/// The four columns of `rest`, within ±1, give the time constants, gains, biases and drives.
pub fn network(
    [weights, input_weights, rest]: [Array2<f64>; 3],
    activation: Activation,
) -> Network {
    Network::builder(weights)
        .input_weights(input_weights)
        .tau(rest.column(0).mapv(f64::exp2))
        .gain(rest.column(1).mapv(|x| x + 0.7))
        .bias(rest.column(2).to_owned())
        .drive(rest.column(3).to_owned())
        .activation(activation)
        .build()
        .unwrap()
}

/// Points, narrow ranges and wide ones.
pub fn ranges(count: usize, random: &mut ChaCha8Rng) -> Vec<RangeInclusive<f64>> {
    let range = |_| {
        let lo = random.random_range(-1.5..0.5);
        lo..=lo + [0.0, 0.2, 2.0][random.random_range(0..3)]
    };
    (0..count).map(range).collect()
}

/// Limits the search by work and not by time, so that every machine tests the same proof.
pub fn limit_work(question: Question) -> Question {
    question.budget(Duration::MAX).work_limit(Duration::from_millis(100))
}
