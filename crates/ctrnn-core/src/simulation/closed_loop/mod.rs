//! Networks against bodies: in each step the body senses, the network steps and the body acts.

mod lane_bodies;
mod scalar_bodies;
mod turns;

use std::borrow::Borrow;

pub(super) use lane_bodies::LaneBodies;
pub(super) use scalar_bodies::ScalarBodies;
pub(super) use turns::{Bodies, Loop};

use super::plan::Plan;
use super::population::{admit_all, in_tiles, pack_starts};
use super::{Outcome, Simulation};
use crate::integrate::{Dynamics, Scratch, Tile};
use crate::kernel::{Aligned, Placement, Shape};
use crate::{Body, Error, LaneBody, Network, Place, Scalar};

/// How a network and its body ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Episode<B, T = f64> {
    /// The body; for a [`LaneBody`], its state.
    pub body: B,
    /// The network. Its `stop` is [`Stop::Body`](crate::Stop::Body) if the body ended the episode.
    pub end: Outcome<T>,
}

/// An episode, or an error, for each network of a population.
pub type Episodes<B, T = f64> = Vec<Result<Episode<B, T>, Error>>;

/// Runs a tile against the bodies that it is given.
type Run<'a, T> = dyn FnMut(&mut dyn Bodies<T>) + 'a;

impl Simulation {
    /// Runs a network in a closed loop with `body`, which supplies its inputs. It needs a
    /// [`step`](Self::step). The result is bit for bit the one that it gets in a population.
    pub fn run_with_body<T: Scalar, B: Body<S, M, Scalar = T>, const S: usize, const M: usize>(
        &self,
        network: &Network<T>,
        body: B,
    ) -> Result<Episode<B, T>, Error> {
        let shape = Shape::of_member(network, self.method.can_share_tile(), self.instruction_set);
        let bodies = |_: &[usize], _: &Placement, run: &mut Run<'_, T>| {
            let mut bodies = vec![body];
            run(&mut ScalarBodies(&mut bodies));
            bodies
        };
        run_tile(&self.closed_plan()?, shape, &[(0, network)], (S, &B::motor_neurons()), bodies)
            .remove(0)
    }

    /// Runs each network with a body of its own, which `new_body` makes from its index, on SIMD
    /// lanes and across threads.
    pub fn run_population_with_bodies<
        T: Scalar,
        B: Body<S, M, Scalar = T> + Send,
        const S: usize,
        const M: usize,
    >(
        &self,
        networks: &[impl Borrow<Network<T>>],
        new_body: impl Fn(usize) -> B + Sync,
    ) -> Result<Episodes<B, T>, Error> {
        self.run_closed(networks, (S, &B::motor_neurons()), |indices, _, run| {
            let mut bodies: Vec<_> = indices.iter().map(|&index| new_body(index)).collect();
            run(&mut ScalarBodies(&mut bodies));
            bodies
        })
    }

    /// The same with the bodies on SIMD lanes too. `start` gives each one's state from its index.
    pub fn run_population_with_lane_body<
        T: Scalar,
        B: LaneBody<N, S, M> + Sync,
        const N: usize,
        const S: usize,
        const M: usize,
    >(
        &self,
        networks: &[impl Borrow<Network<T>>],
        body: &B,
        start: impl Fn(usize) -> [T; N] + Sync,
    ) -> Result<Episodes<[T; N], T>, Error> {
        self.run_closed(networks, (S, &B::motor_neurons()), |indices, placement, run| {
            let mut states: Vec<_> = indices.iter().map(|&index| start(index)).collect();
            run(&mut LaneBodies::new(body, placement, &mut states, &mut Aligned::default()));
            states
        })
    }

    fn run_closed<T: Scalar, B: Send>(
        &self,
        networks: &[impl Borrow<Network<T>>],
        ports: (usize, &[usize]),
        bodies: impl Fn(&[usize], &Placement, &mut Run<'_, T>) -> Vec<B> + Sync,
    ) -> Result<Episodes<B, T>, Error> {
        let plan = self.closed_plan()?;
        let networks: Vec<_> = networks.iter().map(Borrow::borrow).collect();
        in_tiles(
            &plan,
            &networks,
            ports.0,
            |_| plan.method.can_share_tile(),
            |shape, members| run_tile(&plan, shape, members, ports, &bodies),
        )
    }

    pub(super) fn closed_plan<T: Scalar>(&self) -> Result<Plan<'_, T>, Error> {
        if self.step.is_none() {
            return Err(Error::Setting("a closed loop needs a step"));
        }
        if self.inputs.is_some() || self.noise.is_some() || self.may_end_early() {
            return Err(Error::Setting(
                "in a closed loop the body supplies the inputs and any noise, and ends the run",
            ));
        }
        Plan::new(self, |_| f64::NAN)
    }
}

/// Checks that a network has an input for each sensor, and a neuron for each motor.
pub(super) fn check_ports<T: Scalar>(
    network: &Network<T>,
    (sensors, motors): (usize, &[usize]),
) -> Result<(), Error> {
    Place::Field("each row of input_weights").check_length(network.inputs(), sensors)?;
    motors.iter().enumerate().try_for_each(|(motor, &neuron)| {
        Place::Element("motor_neurons", motor).require(
            neuron as f64,
            neuron < network.neurons(),
            "a neuron of the network",
        )
    })
}

/// `bodies` makes a body for each index, runs them and returns them.
fn run_tile<T: Scalar, B>(
    plan: &Plan<'_, T>,
    shape: Shape<T>,
    members: &[(usize, &Network<T>)],
    ports: (usize, &[usize]),
    bodies: impl FnOnce(&[usize], &Placement, &mut Run<'_, T>) -> Vec<B>,
) -> Episodes<B, T> {
    let admit = |_, network: &Network<T>| {
        check_ports(network, ports)?;
        plan.admit(network, plan.simulation.state.as_deref())
    };
    admit_all(members, admit, |indices, networks, starts| {
        let mut tile = Tile::new(shape, networks);
        let placement = tile.placement();
        let (mut state, mut engine) = (pack_starts(&placement, starts), plan.method.engine(&tile));
        let mut closed = Loop::default();
        closed.reset(&placement, |_| true);
        let bodies = bodies(indices, &placement, &mut |bodies| {
            closed.run(
                plan,
                &mut tile,
                &mut *engine,
                &mut state,
                &mut Scratch::default(),
                (bodies, ports.1),
            );
        });
        let episode = |(member, body)| {
            let (time, effort, stop) = closed.end(plan, member);
            Ok(Episode { body, end: tile.outcome(member, &state, time, effort, stop)? })
        };
        bodies.into_iter().enumerate().map(episode).collect()
    })
}
