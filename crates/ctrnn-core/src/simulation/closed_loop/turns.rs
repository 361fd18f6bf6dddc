//! A tile and its bodies, taking turns.

use std::borrow::Borrow;

use crate::integrate::{Compensation, Dynamics, Effort, Equations, Grid, Scratch, Tile};
use crate::kernel::{Aligned, Exchange, Job, Placement};
use crate::method::Engine;
use crate::runge_kutta::Sweep;
use crate::simulation::plan::Plan;
use crate::{Network, Scalar, Stop};

/// The bodies of one tile.
pub(crate) trait Bodies<T> {
    /// Has the bodies that are still going act, and then sense.
    fn take_turn(&mut self, turn: &mut Turn<'_, T>);
}

pub(crate) struct Turn<'a, T> {
    pub placement: &'a Placement,
    /// The outputs to act on and the step, but not before the first step.
    pub action: Option<(&'a [T], T)>,
    /// For each block and sensor, a reading for each of the block's members, but not after the
    /// last step.
    pub readings: Option<&'a mut [T]>,
    pub roster: &'a mut Roster<T>,
}

#[derive(Debug, Default)]
pub(crate) struct Roster<T> {
    /// 1 for each member that is still going; 0 for the others, and for padding.
    pub going: Aligned<T>,
    /// The members whose episode has ended in this turn.
    ending: Vec<usize>,
}

impl<T: Scalar> Roster<T> {
    pub fn end(&mut self, member: usize) {
        self.going[member] = T::zero();
        self.ending.push(member);
    }
}

/// What a closed loop keeps track of, in memory that serves one tile after another.
#[derive(Debug, Default)]
pub(crate) struct Loop<T> {
    roster: Roster<T>,
    going: usize,
    steps: u64,
    /// The work of one step, which is the same for each.
    work: Effort,
    /// For each member whose body has ended its episode, the steps until then and its state then.
    ends: Vec<Option<u64>>,
    last_state: Aligned<T>,
    compensation: Compensation<T>,
}

impl<T: Scalar> Loop<T> {
    pub fn reset(&mut self, placement: &Placement, takes_part: impl Fn(usize) -> bool) {
        let Roster { going, ending } = &mut self.roster;
        going.reset(placement.blocks * placement.width());
        ending.reserve(placement.members);
        (self.going, self.steps) = (0, 0);
        for member in (0..placement.members).filter(|&member| takes_part(member)) {
            going[member] = T::one();
            self.going += 1;
        }
        self.ends.clear();
        self.ends.resize(placement.members, None);
        self.last_state.reset(placement.length());
    }

    /// Leaves each member in `state` as it was at its own end.
    pub fn run<N: Borrow<Network<T>>>(
        &mut self,
        plan: &Plan<'_, T>,
        tile: &mut Tile<T, N>,
        engine: &mut dyn Engine<T>,
        state: &mut [T],
        scratch: &mut Scratch<T>,
        (bodies, motors): (&mut dyn Bodies<T>, &[usize]),
    ) {
        let (grid, placement) = (grid(plan), tile.placement());
        tile.pack.open_ports(&tile.members);
        if grid.count > 0 {
            let (readings, roster) = (Some(tile.pack.readings()), &mut self.roster);
            bodies.take_turn(&mut Turn { placement: &placement, action: None, readings, roster });
        }
        let mut compensation = std::mem::take(&mut self.compensation);
        compensation.reset(tile, grid.interval);
        let stays_in_kernel =
            placement.is_across && plan.method.is_one_sweep() && !compensation.is_active();
        while self.steps < grid.count && self.going > 0 {
            let (time, size) = (self.steps as f64 * grid.interval, grid.step_from(self.steps));
            let mut take = |dynamics: &mut dyn Dynamics<T>| {
                let mut equations = Equations::new(dynamics, None, scratch);
                compensation.take_steps(engine, &mut equations, state, (time, size), 1);
                equations.effort
            };
            let (step, count) = (T::from_f64(size), grid.count);
            let mut turns = Turns { closed: self, bodies, placement: &placement, step, count };
            tile.pack.apply_readings(&tile.members);
            self.work = if stays_in_kernel {
                take(&mut Repeating { tile, motors, exchange: &mut turns })
            } else {
                let work = take(tile);
                tile.pack.exchange(state, &mut turns);
                work
            };
        }
        self.compensation = compensation;
        for member in (0..placement.members).filter(|&member| self.ends[member].is_some()) {
            placement.positions(member).for_each(|at| state[at] = self.last_state[at]);
        }
    }

    /// When a member ended, after how much work, and why.
    pub fn end(&self, plan: &Plan<'_, T>, member: usize) -> (f64, Effort, Stop) {
        let (steps, stop) =
            self.ends[member].map_or((self.steps, Stop::Time), |steps| (steps, Stop::Body));
        let (evaluations, jacobians) = (self.work.evaluations * steps, self.work.jacobians * steps);
        (grid(plan).time(steps), Effort { steps, rejected: 0, evaluations, jacobians }, stop)
    }
}

fn grid<T>(plan: &Plan<'_, T>) -> Grid {
    Grid::new(0.0, plan.simulation.time, plan.simulation.step.expect("a closed loop has a step"))
}

/// The turns between steps of one size.
struct Turns<'a, T> {
    closed: &'a mut Loop<T>,
    bodies: &'a mut dyn Bodies<T>,
    placement: &'a Placement,
    step: T,
    /// The steps of the whole run.
    count: u64,
}

impl<T: Scalar> Exchange<T> for Turns<'_, T> {
    fn exchange(&mut self, state: &[T], outputs: &[T], readings: &mut [T]) -> bool {
        let Loop { roster, going, steps, ends, last_state, .. } = self.closed;
        *steps += 1;
        self.bodies.take_turn(&mut Turn {
            placement: self.placement,
            action: Some((outputs, self.step)),
            readings: (*steps < self.count).then_some(readings),
            roster,
        });
        while let Some(member) = roster.ending.pop() {
            self.placement.positions(member).for_each(|at| last_state[at] = state[at]);
            ends[member] = Some(*steps);
            *going -= 1;
        }
        // The last step may be shorter.
        *going > 0 && *steps + 1 < self.count
    }
}

/// A tile whose one sweep becomes many, with the bodies' turns between them. Leaving the kernel
/// after each step would cost as much as a step of small networks.
struct Repeating<'a, T: Scalar, N> {
    tile: &'a mut Tile<T, N>,
    motors: &'a [usize],
    exchange: &'a mut dyn Exchange<T>,
}

impl<T: Scalar, N: Borrow<Network<T>>> Dynamics<T> for Repeating<'_, T, N> {
    fn placement(&self) -> Placement {
        self.tile.placement()
    }

    fn set_inputs(&mut self, inputs: &[T]) {
        self.tile.set_inputs(inputs);
    }

    fn sweep(&mut self, sweep: &mut Sweep<'_, T>) {
        let pack = &mut self.tile.pack;
        T::run_kernel(
            pack.shape.instruction_set,
            Job::Loop(pack, sweep, self.motors, self.exchange),
        );
    }

    fn time_constants(&self, member: usize) -> &[T] {
        self.tile.time_constants(member)
    }
}
