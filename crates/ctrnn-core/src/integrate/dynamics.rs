//! What the integrators step: packed networks or a user's system, behind one interface.

use std::borrow::Borrow;

use crate::kernel::{Job, Pack, Placement, Shape};
use crate::runge_kutta::{Sweep, SystemField};
use crate::{InstructionSet, Network, Scalar, SteepRegion, System};

/// A [`Model`](crate::Model)'s equations, ready to be stepped. Only this crate makes and uses them.
pub trait Dynamics<T: Scalar> {
    #[doc(hidden)]
    fn placement(&self) -> Placement;
    #[doc(hidden)]
    fn set_inputs(&mut self, inputs: &[T]);
    #[doc(hidden)]
    fn sweep(&mut self, sweep: &mut Sweep<'_, T>);
    #[doc(hidden)]
    fn time_constants(&self, member: usize) -> &[T];
    /// The network that a member is, if it is one.
    #[doc(hidden)]
    fn network(&self, _member: usize) -> Option<&Network<T>> {
        None
    }
    /// See [`System::is_autonomous`].
    #[doc(hidden)]
    fn is_autonomous(&self) -> bool {
        true
    }
    /// See [`System::steep_region`].
    #[doc(hidden)]
    fn steep_region(&self, member: usize, index: usize) -> Option<SteepRegion> {
        self.network(member)?.steep_region(index)
    }
    /// The outputs of packed networks at a state, laid out like it.
    #[doc(hidden)]
    fn outputs_at(&mut self, _state: &[T]) -> &[T] {
        &[]
    }
    /// See [`System::write_jacobian`].
    #[doc(hidden)]
    fn system_jacobian(&self, _time: T, _state: &[T], _jacobian: &mut [f64]) -> bool {
        false
    }
}

/// Networks that are stepped together.
#[derive(Debug)]
pub(crate) struct Tile<T: Scalar, N> {
    pub pack: Pack<T>,
    pub members: Vec<N>,
}

impl<T: Scalar, N: Borrow<Network<T>>> Tile<T, N> {
    pub fn new(shape: Shape<T>, members: Vec<N>) -> Self {
        Self { pack: Pack::new(shape, &members), members }
    }
}

impl<T: Scalar, N: Borrow<Network<T>>> Dynamics<T> for Tile<T, N> {
    fn placement(&self) -> Placement {
        self.pack.placement
    }

    fn set_inputs(&mut self, inputs: &[T]) {
        for (member, network) in self.members.iter().enumerate() {
            self.pack.set_inputs(member, network.borrow(), inputs);
        }
    }

    fn sweep(&mut self, sweep: &mut Sweep<'_, T>) {
        T::run_kernel(self.pack.shape.instruction_set, Job::Sweep(&mut self.pack, sweep));
    }

    fn time_constants(&self, member: usize) -> &[T] {
        &self.members[member].borrow().tau
    }

    fn network(&self, member: usize) -> Option<&Network<T>> {
        Some(self.members[member].borrow())
    }

    fn outputs_at(&mut self, state: &[T]) -> &[T] {
        self.pack.outputs_at(state)
    }
}

pub(super) struct HeldSystem<'a, S: System> {
    system: &'a S,
    placement: Placement,
    inputs: Vec<S::Scalar>,
    slope: Vec<S::Scalar>,
}

impl<'a, S: System> HeldSystem<'a, S> {
    pub fn new(system: &'a S, instruction_set: InstructionSet) -> Self {
        let placement = Placement::alone::<S::Scalar>(system.dimension(), instruction_set);
        let zeros = |length| vec![S::Scalar::default(); length];
        Self { system, placement, inputs: zeros(system.inputs()), slope: zeros(placement.length()) }
    }
}

impl<S: System> Dynamics<S::Scalar> for HeldSystem<'_, S> {
    fn placement(&self) -> Placement {
        self.placement
    }

    fn set_inputs(&mut self, inputs: &[S::Scalar]) {
        self.inputs.copy_from_slice(inputs);
    }

    fn sweep(&mut self, sweep: &mut Sweep<'_, S::Scalar>) {
        // The padding stays 0, so there is no need to step it.
        let slope = &mut self.slope[..self.placement.dimension];
        sweep.run(&mut SystemField { system: self.system, inputs: &self.inputs, slope });
    }

    fn time_constants(&self, _member: usize) -> &[S::Scalar] {
        self.system.time_constants()
    }

    fn is_autonomous(&self) -> bool {
        self.system.is_autonomous()
    }

    fn steep_region(&self, _member: usize, index: usize) -> Option<SteepRegion> {
        self.system.steep_region(index)
    }

    fn system_jacobian(&self, time: S::Scalar, state: &[S::Scalar], jacobian: &mut [f64]) -> bool {
        self.system.write_jacobian(time, &state[..self.placement.dimension], &self.inputs, jacobian)
    }
}
