//! Proves random networks against their interpreters, and prints the means.
//!
//!     cargo run -p bisim --example interpreters -- [PART OF A NAME] [NETWORKS] [SECONDS]

use std::error::Error;
use std::time::{Duration, Instant};

use bisim::{Comparison, MultiplierStart, Question};
use ctrnn_core::Network;
use dma::Compiler;
use ndarray::{Array1, Array2};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// As in Donnarumma's thesis.
fn excitatory(neurons: usize, random: &mut ChaCha8Rng) -> Outcome<(Network, Compiler)> {
    let weights = Array2::from_shape_simple_fn([neurons; 2], || random.random_range(0.0..10.0));
    Ok((Network::new(weights)?, Compiler::new(0.0..=10.0)))
}

/// Mixed signs, with a spectral norm of 3.2: a loop gain of 0.8.
fn contracting(neurons: usize, random: &mut ChaCha8Rng) -> Outcome<(Network, Compiler)> {
    let weights = Array2::from_shape_simple_fn([neurons; 2], || random.random_range(-1.0..1.0));
    let length = |vector: &Array1<f64>| vector.dot(vector).sqrt();
    let mut widest = Array1::ones(neurons);
    for _ in 0..500 {
        widest = weights.t().dot(&weights.dot(&widest));
        widest /= length(&widest);
    }
    let weights = &weights * (3.2 / length(&weights.dot(&widest)));
    let drive = Array1::from_shape_simple_fn(neurons, || random.random_range(-1.0..1.0));
    Ok((Network::builder(weights).drive(drive).build()?, Compiler::new(-3.2..=3.2)))
}

fn prove(kind: &str, target: &Network, compiler: &Compiler, ask: &Question) -> Outcome<Comparison> {
    let start = match kind {
        "first-order" => MultiplierStart::Steady,
        "unsteady" => MultiplierStart::Within(-1.0..=1.0),
        _ => return Ok(bisim::compare_interpreter(target, &compiler.compile(target)?, ask)?),
    };
    Ok(bisim::compare_first_order(target, &compiler.first_order(target)?, &start, ask)?)
}

fn main() -> Outcome<()> {
    let mut arguments = std::env::args().skip(1);
    let wanted = arguments.next().unwrap_or_default();
    let count: u32 = arguments.next().map_or(Ok(10), |count| count.parse())?;
    let seconds = arguments.next().map_or(Ok(1.0), |seconds| seconds.parse())?;
    let question = Question::new(-1.0..=1.0).budget(Duration::try_from_secs_f64(seconds)?);

    let mut cases = Vec::new();
    for kind in ["default", "first-order", "unsteady"] {
        for neurons in [1, 2, 5] {
            cases.extend([5.0, 50.0, 500.0].map(|ratio| (kind, neurons, ratio)));
        }
    }
    cases.extend([5, 10, 20, 50].map(|neurons| ("contracting", neurons, 500.0)));
    for (kind, neurons, ratio) in cases {
        let name = format!("{kind} N={neurons} r={ratio}.");
        if !name.contains(&wanted) {
            continue;
        }
        let draw = if kind == "contracting" { contracting } else { excitatory };
        let (mut delta, mut witness, begun) = (0.0, 0.0, Instant::now());
        for seed in 0..count {
            let (target, compiler) = draw(neurons, &mut ChaCha8Rng::seed_from_u64(seed.into()))?;
            let found = prove(kind, &target, &compiler.ratio(ratio), &question)?;
            delta += found.delta / f64::from(count);
            witness += found.witness.distance / f64::from(count);
        }
        let (ratio, seconds) = (delta / witness, begun.elapsed().as_secs_f64() / f64::from(count));
        println!(
            "{name:26} δ {delta:.2e}  witness {witness:.2e}  ratio {ratio:.2}  {seconds:.2} s"
        );
    }
    Ok(())
}
