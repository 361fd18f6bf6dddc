//! Populations that are run again and again, from rows of parameters.

mod member;
mod rig;
mod snapshot;
mod tiling;

use std::fmt;

use member::Mould;
use ndarray::{ArrayView2, ArrayViewMut2};
use rig::Rig;
use snapshot::Audience;
pub use snapshot::Snapshot;

use super::closed_loop::{LaneBodies, ScalarBodies, check_ports};
use super::plan::Plan;
use super::samples::Schedule;
use crate::error::check_vector;
use crate::integrate::Dynamics;
use crate::kernel::Shape;
use crate::network::cast;
use crate::threads::Threads;
use crate::{
    Body, Error, Inputs, InstructionSet, LaneBody, Network, Parameter, Place, Sample, Scalar,
    Simulation,
};

/// Variants of one network, run again and again on SIMD lanes and across threads: the inner loop
/// of a search. Each member is the template with a row of values for the varied parameters.
///
/// With fixed steps of an explicit method, a run allocates nothing once the batch has grown to its
/// size. A member's result depends neither on the others nor on the number of threads.
///
/// ```
/// use ctrnn_core::{Batch, Network, Parameter, Simulation, ndarray::array};
///
/// let run = Simulation::new(20.0).step(0.1);
/// let mut batch = Batch::new(&run, &Network::new([[0.0_f64]])?, &[Parameter::Drive(0)])?;
/// batch.run(array![[1.0], [2.0], [3.0]].view())?;
/// assert!((batch.end(2)?.state[0] - 3.0).abs() < 1e-6);
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
pub struct Batch<T: Scalar = f64> {
    simulation: Simulation,
    mould: Mould<T>,
    shape: Shape<T>,
    threads: Threads,
    rigs: Vec<Rig<T>>,
    /// The members of the last run, and how many of them each rig had.
    members: usize,
    tile_size: usize,
}

impl<T: Scalar> Batch<T> {
    /// A batch in which `parameters` vary. An input among them is held at each member's own value;
    /// the simulation, or the body, supplies the other inputs in order. The simulation may have
    /// no noise, events, rest or step limit.
    pub fn new(
        simulation: &Simulation,
        template: &Network<T>,
        parameters: &[Parameter],
    ) -> Result<Self, Error> {
        if simulation.may_end_early() || simulation.noise.is_some() {
            return Err(Error::Setting("a batch takes no noise, events, rest or step limit"));
        }
        let inputs = simulation.inputs.as_ref();
        if simulation.step.is_none()
            && (!simulation.method.has_error_control() || inputs.is_some_and(Inputs::is_function))
        {
            return Err(Error::Setting(
                "a batch needs a step, unless it has error control and no function for its inputs",
            ));
        }
        Plan::<T>::new(simulation, |_| f64::NAN)?;
        let mut mould = Mould::new(template, parameters)?;
        let network = &mould.blank.network;
        if let Some(inputs) = inputs {
            Place::Field("inputs").check_length(inputs.count(), network.inputs())?;
        }
        if let Some(start) = &simulation.state {
            mould.blank.state = cast(start);
            check_vector("state", &mould.blank.state, network.neurons())?;
        }
        let shape = Shape::of_member(
            network,
            simulation.method.can_share_tile(),
            simulation.instruction_set,
        );
        Ok(Self {
            shape,
            threads: Threads::new(simulation.threads)?,
            simulation: simulation.clone(),
            mould,
            rigs: Vec::new(),
            members: 0,
            tile_size: 1,
        })
    }

    /// Runs a member for each row of `values` to the end, in an open loop.
    pub fn run(&mut self, values: ArrayView2<'_, f64>) -> Result<(), Error> {
        self.in_tiles(values, &mut vec![(); values.nrows()], 1.0, &|plan, rig, first, _| {
            rig.run_open(plan, Schedule::List(&[]), first, Audience::Watches(&mut |_| {}));
        })
    }

    /// The same, showing `observe` each of the simulation's samples in turn, with the `tallies` of
    /// the members in it. Under error control a step ends at each sample.
    ///
    /// ```
    /// use ctrnn_core::{Batch, Network, Parameter, Simulation, ndarray::array};
    ///
    /// let run = Simulation::new(1.0).step(0.1).every(0.5);
    /// let mut batch = Batch::new(&run, &Network::new([[0.0_f64]])?, &[Parameter::State(0)])?;
    /// let mut peaks = [0.0; 2];
    /// batch.run_sampled(array![[1.0], [2.0]].view(), &mut peaks, |snapshot, peaks| {
    ///     peaks.iter_mut().zip(snapshot.states.column(0)).for_each(|(peak, y)| *peak = y.max(*peak));
    /// })?;
    /// assert_eq!(peaks, [1.0, 2.0]);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn run_sampled<R: Send>(
        &mut self,
        values: ArrayView2<'_, f64>,
        tallies: &mut [R],
        observe: impl Fn(Snapshot<'_, T>, &mut [R]) + Sync,
    ) -> Result<(), Error> {
        self.in_sampled_tiles(values, tallies, &|tallies, run| {
            run(Audience::Watches(&mut |snapshot| observe(snapshot, tallies)));
        })
    }

    /// The same, and `steer` also gets a matrix of zeros like the states. What it writes there is
    /// added to them, so a step ends at each sample.
    pub fn run_steered<R: Send>(
        &mut self,
        values: ArrayView2<'_, f64>,
        tallies: &mut [R],
        steer: impl Fn(Snapshot<'_, T>, &mut [R], ArrayViewMut2<'_, T>) + Sync,
    ) -> Result<(), Error> {
        self.in_sampled_tiles(values, tallies, &|tallies, run| {
            run(Audience::Steers(&mut |snapshot, pushes| steer(snapshot, tallies, pushes)));
        })
    }

    /// Runs each member in a closed loop with its own body, which is left as its episode ended.
    pub fn run_with_bodies<B: Body<S, M, Scalar = T> + Send, const S: usize, const M: usize>(
        &mut self,
        values: ArrayView2<'_, f64>,
        bodies: &mut [B],
    ) -> Result<(), Error> {
        self.simulation.closed_plan::<T>()?;
        check_ports(&self.mould.blank.network, (S, &B::motor_neurons()))?;
        self.in_tiles(values, bodies, 16.0, &|plan, rig, _, bodies| {
            rig.run_closed(plan, &mut ScalarBodies(bodies), &B::motor_neurons());
        })
    }

    /// The same with the bodies on SIMD lanes too. Each of `states` goes from its start to its end.
    pub fn run_with_lane_body<
        B: LaneBody<N, S, M> + Sync,
        const N: usize,
        const S: usize,
        const M: usize,
    >(
        &mut self,
        values: ArrayView2<'_, f64>,
        body: &B,
        states: &mut [[T; N]],
    ) -> Result<(), Error> {
        self.simulation.closed_plan::<T>()?;
        check_ports(&self.mould.blank.network, (S, &B::motor_neurons()))?;
        self.in_tiles(values, states, 2.0, &|plan, rig, _, states| {
            let (mut packed, placement) =
                (std::mem::take(&mut rig.packed_bodies), rig.tile.placement());
            rig.run_closed(
                plan,
                &mut LaneBodies::new(body, &placement, states, &mut packed),
                &B::motor_neurons(),
            );
            rig.packed_bodies = packed;
        })
    }

    /// How a member of the last run ended. It fails, and harms no other, if one of its values is
    /// invalid, if the step is too long for it, or if its state does not stay finite.
    pub fn end(&self, member: usize) -> Result<Sample<'_, T>, Error> {
        Place::Field("the member").require(
            member as f64,
            member < self.members,
            "in the last run",
        )?;
        let member = &self.rigs[member / self.tile_size].tile.members[member % self.tile_size];
        Ok(Sample { time: member.end.clone()?, state: &member.state, output: &member.output })
    }

    /// The vector instructions that it runs on, which its results depend on.
    pub fn instruction_set(&self) -> InstructionSet {
        self.shape.instruction_set
    }
}

impl<T: Scalar> fmt::Debug for Batch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch").field("simulation", &self.simulation).finish_non_exhaustive()
    }
}
