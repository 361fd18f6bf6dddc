//! A tile of a batch, with all the memory that running it takes.

use ndarray::ArrayView2;

use super::member::{Member, Mould};
use super::snapshot::{Audience, Snapshot, add_packed, unpack, zeros};
use crate::Scalar;
use crate::error::check_bounded;
use crate::integrate::{Dynamics, Equations, FixedStep, Integrator, Scratch, Tile};
use crate::kernel::{Aligned, Shape};
use crate::simulation::closed_loop::{Bodies, Loop};
use crate::simulation::plan::{Members, Plan, Stepping};
use crate::simulation::samples::Schedule;

pub(super) struct Rig<T: Scalar> {
    pub tile: Tile<T, Member<T>>,
    /// Members that a larger population had.
    spare: Vec<Member<T>>,
    stepper: FixedStep<T>,
    /// The length of the state that the stepper's engine was made for.
    room: usize,
    scratch: Scratch<T>,
    closed: Loop<T>,
    /// For the states of lane bodies.
    pub packed_bodies: Aligned<T>,
    /// The states, the outputs and the pushes of a sample.
    shown: [Vec<T>; 3],
}

impl<T: Scalar> Rig<T> {
    pub fn new(plan: &Plan<'_, T>, shape: Shape<T>, mould: &Mould<T>) -> Self {
        let tile = Tile::new(shape, vec![mould.blank.clone()]);
        let step = plan.simulation.step.unwrap_or(f64::NAN);
        Self {
            stepper: FixedStep::new(
                &tile,
                plan.method.engine(&tile),
                step,
                None,
                Aligned::default(),
            ),
            room: tile.placement().length(),
            tile,
            spare: Vec::new(),
            scratch: Scratch::default(),
            closed: Loop::default(),
            packed_bodies: Aligned::default(),
            shown: Default::default(),
        }
    }

    /// Packs a member for each row, at its start.
    pub fn load(&mut self, plan: &Plan<'_, T>, mould: &Mould<T>, values: ArrayView2<'_, f64>) {
        let Tile { pack, members } = &mut self.tile;
        self.spare.extend(members.drain(values.nrows().min(members.len())..));
        members.resize_with(values.nrows(), || {
            self.spare.pop().unwrap_or_else(|| mould.blank.clone())
        });
        for (member, row) in members.iter_mut().zip(values.rows()) {
            if member.end.is_err() {
                member.network.tau.copy_from_slice(&mould.blank.network.tau);
            }
            let admission =
                mould.fill(member, row).and_then(|()| plan.check_pace(&member.network, false));
            member.end = admission.map(|()| plan.simulation.time);
            if member.end.is_err() {
                // Too fast a network would hold up the other lanes under error control.
                member.network.tau.fill(T::max_value());
            }
        }
        pack.refill(members);

        let placement = self.tile.placement();
        if placement.length() > self.room || !plan.method.is_one_sweep() {
            (self.stepper.engine, self.room) = (plan.method.engine(&self.tile), placement.length());
        }
        self.stepper.reset(&self.tile);
        for (index, member) in self.tile.members.iter().enumerate() {
            for (position, &value) in placement.positions(index).zip(&member.state) {
                self.stepper.state[position] = value;
            }
        }
    }

    /// `first` is the number of the tile's first member in the batch.
    pub fn run_open(
        &mut self,
        plan: &Plan<'_, T>,
        schedule: Schedule<'_>,
        first: usize,
        mut audience: Audience<'_, T>,
    ) {
        let Self { tile, stepper, scratch, shown, .. } = self;
        let placement = tile.placement();
        let mut equations = Equations::new(tile, plan.simulation.inputs.as_ref(), scratch);
        let mut controlled;
        let integrator: &mut dyn Integrator<T> = match plan.stepping {
            Stepping::Fixed { .. } => stepper,
            Stepping::Controlled { .. } => {
                controlled = plan.integrator(&equations, stepper.state.clone(), Members::Tile(&[]));
                &mut *controlled
            }
        };
        let steers = matches!(audience, Audience::Steers(_));
        let run = plan.follow(
            &mut equations,
            integrator,
            schedule,
            steers,
            &mut |index, time, integrator, equations| {
                let ([states, outputs, pushes], state) =
                    (&mut *shown, integrator.state_at(equations, time));
                let states = unpack(&placement, state, states);
                let outputs = unpack(&placement, equations.dynamics.outputs_at(state), outputs);
                let snapshot = Snapshot { index: index as usize, time, first, states, outputs };
                match &mut audience {
                    Audience::Watches(observe) => observe(snapshot),
                    Audience::Steers(steer) => {
                        steer(snapshot, zeros(&placement, pushes));
                        add_packed(&placement, pushes, integrator.state_mut());
                    }
                }
            },
        );
        let state = integrator.state_at(&mut equations, plan.simulation.time);
        finish(tile, state);
        for (index, member) in tile.members.iter_mut().enumerate() {
            if let (Ok(_), Err(error)) = (&member.end, run.clone().and(integrator.effort(index))) {
                member.end = Err(error);
            }
        }
    }

    pub fn run_closed(&mut self, plan: &Plan<'_, T>, bodies: &mut dyn Bodies<T>, motors: &[usize]) {
        let Self { tile, stepper: FixedStep { engine, state, .. }, scratch, closed, .. } = self;
        closed.reset(&tile.placement(), |member| tile.members[member].end.is_ok());
        closed.run(plan, tile, &mut **engine, state, scratch, (bodies, motors));
        for (index, member) in tile.members.iter_mut().enumerate() {
            member.end.iter_mut().for_each(|time| *time = closed.end(plan, index).0);
        }
        finish(tile, state);
    }
}

/// Gives each member its last state and outputs.
fn finish<T: Scalar>(tile: &mut Tile<T, Member<T>>, packed: &[T]) {
    let placement = tile.placement();
    for (index, member) in tile.members.iter_mut().enumerate() {
        let Member { network, state, output, end, .. } = member;
        let Ok(time) = *end else { continue };
        state.iter_mut().zip(placement.positions(index)).for_each(|(to, at)| *to = packed[at]);
        network.write_output(state, output);
        *end = check_bounded(state, time).map(|()| time);
    }
}
