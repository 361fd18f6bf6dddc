//! Running many networks at once: tiles of like networks, spread over threads.

use std::borrow::Borrow;

use ndarray::ArrayView2;

use super::plan::{Members, Plan};
use super::run::Audience;
use super::samples::Schedule;
use super::{Outcome, Simulation, Stop};
use crate::error::check_bounded;
use crate::integrate::{Dynamics, Effort, Equations, Scratch, Tile};
use crate::kernel::{Aligned, Placement, Shape};
use crate::threads::map_in_order;
use crate::{Error, Network, Place, Scalar};

/// A member of a population, with its start if it has one.
type Member<'a, T> = (&'a Network<T>, Option<&'a [f64]>);

impl Simulation {
    /// Runs every network to the end, on SIMD lanes and across threads. The networks may differ in
    /// anything, size included. Each one's result depends neither on the others nor on the number
    /// of threads. Under error control each lane has steps of its own.
    ///
    /// The outer error is for the settings, and the inner ones for single networks.
    ///
    /// ```
    /// use ctrnn_core::{Method, RandomNetworks, Simulation};
    ///
    /// let population = RandomNetworks::new(5).population(1000, 0)?;
    /// let ends = Simulation::new(10.0).method(Method::Euler).step(0.01).run_population(&population)?;
    /// assert!(ends.iter().all(Result::is_ok));
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn run_population<T: Scalar>(
        &self,
        networks: &[impl Borrow<Network<T>>],
    ) -> Result<Vec<Result<Outcome<T>, Error>>, Error> {
        let members: Vec<_> =
            networks.iter().map(|network| (network.borrow(), self.state.as_deref())).collect();
        self.run_members(&members)
    }

    /// Like [`run_population`](Self::run_population), with a row of `starts` for each network.
    ///
    /// ```
    /// use ctrnn_core::{Network, Simulation, ndarray::array};
    ///
    /// let bistable = Network::builder([[8.0]]).bias([-4.0]).build()?;
    /// let ends = Simulation::new(20.0).run_population_from(&[&bistable; 2], array![[3.0], [5.0]].view())?;
    /// assert!(ends[0].clone()?.state[0] < 1.0 && ends[1].clone()?.state[0] > 7.0);
    /// # Ok::<(), ctrnn_core::Error>(())
    /// ```
    pub fn run_population_from<T: Scalar>(
        &self,
        networks: &[impl Borrow<Network<T>>],
        starts: ArrayView2<'_, f64>,
    ) -> Result<Vec<Result<Outcome<T>, Error>>, Error> {
        Place::Field("starts").check_rows(starts.nrows(), networks.len())?;
        let (flat, width): (Vec<_>, _) = (starts.iter().copied().collect(), starts.ncols());
        let start = |row: usize| Some(&flat[row * width..][..width]);
        let members: Vec<_> = networks
            .iter()
            .enumerate()
            .map(|(row, network)| (network.borrow(), start(row)))
            .collect();
        self.run_members(&members)
    }

    fn run_members<T: Scalar>(
        &self,
        members: &[Member<'_, T>],
    ) -> Result<Vec<Result<Outcome<T>, Error>>, Error> {
        // Checks the settings that concern no one network.
        let plan = Plan::<T>::new(self, |_| self.time.max(1.0))?;
        let networks: Vec<_> = members.iter().map(|&(network, _)| network).collect();
        in_tiles(
            &plan,
            &networks,
            0,
            |network| plan.suits_tile(network),
            |shape, tile| match *tile {
                [(index, network)] if !plan.suits_tile(network) => {
                    vec![self.run_alone(network, members[index].1, index, Audience::None)]
                }
                _ => {
                    let admit =
                        |index: usize, network: &Network<T>| plan.admit(network, members[index].1);
                    admit_all(tile, admit, |numbers, networks, starts| {
                        run_tile(
                            &plan,
                            Tile::new(shape, networks),
                            numbers,
                            starts,
                            Schedule::List(&[]),
                            &mut |_, _| {},
                        )
                    })
                }
            },
        )
    }
}

/// Sorts networks into tiles, has `run` do each on some thread, and puts the results back in order.
/// A network that cannot share a tile gets one of its own.
pub(super) fn in_tiles<T: Scalar, R: Send>(
    plan: &Plan<'_, T>,
    networks: &[&Network<T>],
    inputs: usize,
    can_share: impl Fn(&Network<T>) -> bool,
    run: impl Fn(Shape<T>, &[(usize, &Network<T>)]) -> Vec<R> + Sync,
) -> Result<Vec<R>, Error> {
    let set = plan.simulation.instruction_set;
    let shape = |network| {
        let shares = can_share(network);
        (shares, Shape::of_member(network, shares, set))
    };
    let shapes: Vec<_> = networks.iter().map(|network| shape(network)).collect();
    let kinds: Vec<_> = shapes.iter().map(|(shares, shape)| shares.then(|| shape.key())).collect();
    let mut order: Vec<_> = networks.iter().copied().enumerate().collect();
    order.sort_by(|a, b| kinds[a.0].cmp(&kinds[b.0]));
    let tile_size = |index: usize| {
        if shapes[index].0 { shapes[index].1.tile_size(plan.method.stages() + inputs) } else { 1 }
    };
    let tiles: Vec<_> = order
        .chunk_by(|a, b| kinds[a.0] == kinds[b.0])
        .flat_map(|like| like.chunks(tile_size(like[0].0)))
        .collect();

    let results =
        map_in_order(&tiles, plan.simulation.threads, |tile| run(shapes[tile[0].0].1, tile))?;
    let mut placed: Vec<_> = networks.iter().map(|_| None).collect();
    order
        .iter()
        .zip(results.into_iter().flatten())
        .for_each(|(&(index, _), result)| placed[index] = Some(result));
    Ok(placed.into_iter().flatten().collect())
}

/// Gives `run` the indices, networks and starts of the members that `admit` accepts, and puts the
/// others' errors among its results.
pub(super) fn admit_all<'a, T: Scalar, R>(
    members: &[(usize, &'a Network<T>)],
    admit: impl Fn(usize, &Network<T>) -> Result<Vec<T>, Error>,
    run: impl FnOnce(&[usize], Vec<&'a Network<T>>, &[Vec<T>]) -> Vec<Result<R, Error>>,
) -> Vec<Result<R, Error>> {
    let (mut indices, mut networks, mut starts) = (Vec::new(), Vec::new(), Vec::new());
    let enter = |&(index, network): &(usize, &'a Network<T>)| {
        starts.push(admit(index, network)?);
        indices.push(index);
        networks.push(network);
        Ok(())
    };
    let admissions: Vec<Result<(), Error>> = members.iter().map(enter).collect();
    let mut results =
        if networks.is_empty() { Vec::new() } else { run(&indices, networks, &starts) }.into_iter();
    admissions
        .into_iter()
        .filter_map(|admission| {
            admission.map_or_else(|error| Some(Err(error)), |()| results.next())
        })
        .collect()
}

pub(super) fn pack_starts<T: Scalar>(placement: &Placement, starts: &[Vec<T>]) -> Aligned<T> {
    let mut packed = Aligned::zeros(placement.length());
    for (member, start) in starts.iter().enumerate() {
        placement
            .positions(member)
            .zip(start)
            .for_each(|(position, &value)| packed[position] = value);
    }
    packed
}

/// `receive` is given the time and the packed state of each sample.
pub(super) fn run_tile<T: Scalar>(
    plan: &Plan<'_, T>,
    mut tile: Tile<T, &Network<T>>,
    numbers: &[usize],
    starts: &[Vec<T>],
    schedule: Schedule<'_>,
    receive: &mut dyn FnMut(f64, &[T]),
) -> Vec<Result<Outcome<T>, Error>> {
    let packed = pack_starts(&tile.placement(), starts);
    let mut scratch = Scratch::default();
    let mut equations = Equations::new(&mut tile, plan.simulation.inputs.as_ref(), &mut scratch);
    let mut integrator = plan.integrator(&equations, packed, Members::Tile(numbers));
    let run = plan.follow(
        &mut equations,
        &mut *integrator,
        schedule,
        false,
        &mut |_, time, integrator, equations| receive(time, integrator.state_at(equations, time)),
    );
    let time = plan.simulation.time;
    let packed = integrator.state_at(&mut equations, time).to_vec();
    let finish = |member| {
        run.clone().and_then(|()| {
            tile.outcome(member, &packed, time, integrator.effort(member)?, Stop::Time)
        })
    };
    (0..starts.len()).map(finish).collect()
}

impl<T: Scalar> Tile<T, &Network<T>> {
    /// How one member stands in `packed`.
    pub(super) fn outcome(
        &self,
        member: usize,
        packed: &[T],
        time: f64,
        effort: Effort,
        stop: Stop,
    ) -> Result<Outcome<T>, Error> {
        let state: Vec<_> =
            self.placement().positions(member).map(|position| packed[position]).collect();
        check_bounded(&state, time)?;
        Ok(Outcome {
            time,
            output: self.members[member].output(&state)?,
            state: state.into(),
            effort,
            stop,
            crossings: Vec::new(),
        })
    }
}
