//! How exact interpreters are, and the reduced form beside Euler on the whole sparse network.
//!
//! `cargo bench -p ctrnn-benches --bench interpreters -- [accuracy] [speed]`

use ctrnn_benches::{Result, arguments, least_seconds};
use ctrnn_core::ndarray::Array2;
use ctrnn_core::{Method, Network, RandomNetworks, Simulation, Stepper};
use dma::{Compiler, Programmed};

const TIME: f64 = 5.0;

fn main() -> Result {
    let chosen = arguments();
    let wants = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    if wants("accuracy") {
        accuracy()?;
    }
    if wants("speed") {
        println!("\nneurons  weights   Euler's step  error    Euler ms  speed-up: auto  rodas5");
        speed(&family(20, 0.0).network(0)?, 0.0)?;
        speed(&family(20, -10.0).network(0)?, -10.0)?;
    }
    Ok(())
}

fn family(neurons: usize, low: f64) -> RandomNetworks {
    RandomNetworks::new(neurons).weights(low..=10.0).bias(0.0..=0.0).tau(1.0..=1.0)
}

/// Spread over [−1, 1].
fn start(neurons: usize, seed: usize) -> impl Iterator<Item = f64> {
    (0..neurons)
        .map(move |i| 2.0 * (((seed * neurons + i) as f64).powi(2) * 0.754_877_666).fract() - 1.0)
}

fn programmed(compiler: &Compiler, target: &Network) -> Result<Programmed> {
    let interpreter = compiler.compile(target)?;
    Ok(interpreter.programmed(&interpreter.encode(target)?)?)
}

fn largest_distance(one: &Array2<f64>, other: &Array2<f64>) -> f64 {
    (one - other).rows().into_iter().map(|gap| gap.dot(&gap).sqrt()).fold(0.0, f64::max)
}

fn accuracy() -> Result {
    println!("ratio  lag cancellation  median   worst");
    for (ratio, has_relays) in
        [5.0, 50.0, 500.0, 5000.0].into_iter().flat_map(|r| [(r, false), (r, true)])
    {
        let compiler = Compiler::new(0.0..=10.0).ratio(ratio).lag_cancellation(has_relays);
        let mut errors = Vec::new();
        for (seed, target) in family(5, 0.0).population(100, 0)?.iter().enumerate() {
            let run = Simulation::new(TIME).state(start(5, seed)).tolerance(1e-10);
            let interpreted = run.trajectory(&programmed(&compiler, target)?)?;
            errors.push(largest_distance(&interpreted.states, &run.trajectory(target)?.states));
        }
        errors.sort_by(f64::total_cmp);
        println!("{ratio:<6} {has_relays:<17} {:<8.1e} {:.1e}", errors[50], errors[99]);
    }
    Ok(())
}

/// For each of Euler's steps, the reduced form gets the fastest tolerance that is as exact.
fn speed(target: &Network, low: f64) -> Result {
    let reduced = programmed(&Compiler::new(low..=10.0), target)?;
    let whole = reduced.clone().unreduced();
    let run = Simulation::new(TIME).every(0.1).state(start(target.neurons(), 0));
    let exact = run.clone().tolerance(1e-12).trajectory(&whole)?.states;
    // Short runs escape interruptions, which would flatter the reduced form.
    let mut stepper = Stepper::new(whole.network(), Method::Euler, 1e-3)?;
    let step_seconds = least_seconds(200, || stepper.advance(100)) / 100.0;
    for step in [2e-3, 4e-4, 2e-5] {
        let euler = run.clone().method(Method::Euler).step(step);
        let error = largest_distance(&euler.trajectory(&whole)?.states, &exact);
        let is_enough = |run: &Simulation| {
            run.trajectory(&reduced).is_ok_and(|own| largest_distance(&own.states, &exact) <= error)
        };
        let slow = step_seconds * TIME / step;
        let speed_up = |method: Method| {
            let run = run.clone().method(method);
            let runs = (1..7).map(|digits| run.clone().tolerance(0.1_f64.powi(digits)));
            let seconds = |run: Simulation| least_seconds(30, || run.trajectory(&reduced));
            let fast = runs.filter(is_enough).map(seconds).reduce(f64::min);
            fast.map(|fast| slow / fast).ok_or("no tolerance is as exact as Euler")
        };
        println!(
            "{:<8} {:<9} {step:<13.0e} {error:<8.1e} {:<19.1} {:<5.0} {:.0}",
            target.neurons(),
            format!("{low}:10"),
            1e3 * slow,
            speed_up(Method::default())?,
            speed_up(Method::Rodas5)?,
        );
    }
    Ok(())
}
