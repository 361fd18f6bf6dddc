//! Running networks: alone, in populations and in closed loops.

use std::ops::ControlFlow;

use ctrnn_benches::Result;
use ctrnn_core::files::{TrajectoryWriter, load_inputs, write_atomically};
use ctrnn_core::{
    Body, Event, LaneBody, Method, Network, RandomNetworks, Real, Simulation, Stepper,
};

use crate::inputs::{SEED, dense, driven, mild, oscillator, population, saved, sparse};
use crate::measure::{Feature, Job, both, job};

const EULER: &str = "--method euler --step 0.1";

pub const FEATURES: &[Feature] = &[
    Feature::new("Euler, by length", "steps", [100, 100_000], 1.0, |n| {
        run(dense(5)?, n / 10, EULER, euler)
    }),
    Feature::new("1000 Euler steps", "weights", [25, 10_000], 1.0, |n| {
        run(dense(n.isqrt())?, 100, EULER, euler)
    }),
    Feature::new("1000 Euler steps, sparse", "weights", [1000, 20_000], 1.0, |n| {
        run(sparse(n)?, 100, EULER, euler)
    }),
    Feature::new("Euler with noise", "steps", [100, 10_000], 1.0, |n| {
        run(dense(5)?, n / 10, &format!("{EULER} --noise 0.1"), |run| euler(run).noise(0.1, 0))
    }),
    Feature::new("a `Stepper`, a call for each step", "steps", [100, 10_000], 1.0, |n| {
        let mut stepper = Stepper::new(&dense(5)?, Method::Rk4, 0.1)?;
        job(move || Ok((0..n).try_for_each(|_| stepper.advance(1))?))
    }),
    Feature::new("error control, by length", "time units", [10, 10_000], 1.0, |n| {
        run(oscillator()?, n, "", |run| run)
    }),
    Feature::new("error control", "weights", [25, 10_000], 1.0, |n| {
        run(mild(n.isqrt())?, 100, "", |run| run)
    }),
    Feature::new("error control, sparse", "weights", [1000, 20_000], 1.0, |n| {
        run(sparse(n)?, 100, "", |run| run)
    }),
    Feature::new("error control, stiff", "weights", [25, 1000], 1.5, |n| {
        let network = mild(n.isqrt())?;
        let tau = (0..network.neurons()).map(|neuron| [1.0, 1e-6][neuron % 2]);
        run(saved(network.to_builder().tau(tau).build()?)?, 100, "", |run| run)
    }),
    Feature::new("a table of inputs", "rows", [100, 10_000], 1.0, |n| {
        let (network, inputs) = (driven(n)?, load_inputs("inputs.csv")?);
        run(network, n / 10, "--inputs inputs.csv", |run| run.inputs(inputs))
    }),
    Feature::new("a condition to stop at", "time units", [10, 10_000], 1.0, |n| {
        run(oscillator()?, n, "--until 0=9", |run| run.until(|_, state| state[0] - 9.0))
    }),
    Feature::new("recorded events", "time units", [10, 10_000], 1.0, |n| {
        let network = oscillator()?;
        let run =
            Simulation::new(n as f64).event(Event::new(|_, state| state[0] - 2.75).keep_going());
        job(move || Ok(run.run(&network)?))
    }),
    Feature::new("a trajectory", "samples", [100, 10_000], 1.0, |n| {
        let (network, run) = (dense(5)?, Simulation::new(100.0).every(100.0 / n as f64));
        job(move || Ok(run.trajectory(&network)?))
    }),
    Feature::new("dense output, read at each unit", "time units", [10, 10_000], 1.0, |n| {
        let network = oscillator()?;
        job(move || {
            let solution = Simulation::new(n as f64).solve(&network)?;
            Ok((0..n).try_for_each(|time| solution.at(time as f64).map(drop))?)
        })
    }),
    Feature::new("work and precision of one method", "weights", [4, 250], 1.0, |n| {
        let network = mild(n.isqrt())?;
        both("bench network.json --time 20 --method dopri5", move || {
            Ok(Simulation::new(20.0).work_precision(&network, &[Method::Dopri5])?)
        })
    }),
    Feature::new("a population, 1000 Euler steps", "members", [10, 1000], 1.0, |n| {
        run_population(n, EULER, euler)
    }),
    Feature::new("a population, error control", "members", [10, 1000], 1.0, |n| {
        run_population(n, "", |run| run)
    }),
    Feature::new("a population, with noise", "members", [10, 1000], 1.0, |n| {
        run_population(n, &format!("{EULER} --noise 0.1"), |run| euler(run).noise(0.1, 0))
    }),
    Feature::new("a population, until rest", "members", [10, 100], 1.0, |n| {
        run_population(n, "--until-rest", |run| run.until_rest(1e-9))
    }),
    Feature::new(
        "a population, ten samples each as CSV",
        "members",
        [10, 1000],
        1.0,
        sample_population,
    ),
    Feature::new("closed loop", "steps", [100, 100_000], 1.0, |n| {
        let (network, run) = (controllers(1)?.remove(0), euler(Simulation::new(n as f64 / 10.0)));
        job(move || Ok(run.run_with_body(&network, Cart(1.0))?))
    }),
    Feature::new("closed loops of 1000 steps, `Body`", "members", [10, 1000], 1.0, |n| {
        let (networks, run) = (controllers(n)?, euler(Simulation::new(100.0)));
        job(move || Ok(run.run_population_with_bodies(&networks, |_| Cart(1.0))?))
    }),
    Feature::new("closed loops of 1000 steps, `LaneBody`", "members", [10, 1000], 1.0, |n| {
        let (networks, run) = (controllers(n)?, euler(Simulation::new(100.0)));
        job(move || Ok(run.run_population_with_lane_body(&networks, &Carts, |_| [1.0])?))
    }),
];

pub fn euler(run: Simulation) -> Simulation {
    run.method(Method::Euler).step(0.1)
}

/// `flags` and `set` say the same to the command and to the library.
fn run(
    network: Network,
    time: usize,
    flags: &str,
    set: impl FnOnce(Simulation) -> Simulation,
) -> Result<Job> {
    let run = set(Simulation::new(time as f64));
    both(format!("simulate network.json --time {time} {flags}"), move || Ok(run.run(&network)?))
}

fn run_population(members: usize, flags: &str, set: fn(Simulation) -> Simulation) -> Result<Job> {
    let (networks, run) = (population(members)?, set(Simulation::new(100.0)));
    both(format!("simulate population.jsonl --time 100 {flags}"), move || {
        Ok(run.run_population(&networks)?.into_iter().try_for_each(|end| end.map(drop))?)
    })
}

fn sample_population(members: usize) -> Result<Job> {
    let (networks, run) = (population(members)?, euler(Simulation::new(90.0)).every(10.0));
    both(format!("simulate population.jsonl --time 90 {EULER} --every 10 -o out.csv"), move || {
        Ok(write_atomically("out.csv", |out| {
            let mut writer = TrajectoryWriter::for_population(out, 5)?;
            let runs = run.trajectories(&networks).map_err(std::io::Error::other)?;
            for (member, run) in runs.into_iter().enumerate() {
                let run = run.map_err(std::io::Error::other)?;
                run.replay(|sample| writer.write_member(member, sample))?;
            }
            Ok(())
        })?)
    })
}

fn controllers(members: usize) -> Result<Vec<Network>> {
    Ok(RandomNetworks::new(5).inputs(1).centre_crossing().population(members, SEED)?)
}

/// A position that the motor moves, and that never ends its episode.
struct Cart(f64);

impl Body<1, 1> for Cart {
    type Scalar = f64;

    fn sense(&mut self) -> [f64; 1] {
        [self.0]
    }

    fn act(&mut self, [motor]: [f64; 1], step: f64) -> ControlFlow<()> {
        self.0 += step * (motor - self.0);
        ControlFlow::Continue(())
    }
}

/// The same, a vector at a time.
pub struct Carts;

impl LaneBody<1, 1, 1> for Carts {
    #[inline(always)]
    fn sense<V: Real>(&self, position: &[V; 1]) -> [V; 1] {
        *position
    }

    #[inline(always)]
    fn act<V: Real>(&self, [position]: &mut [V; 1], [motor]: [V; 1], step: V) -> V::Mask {
        *position = *position + step * (motor - *position);
        step.below(step)
    }
}
