//! Cutting a batch into tiles, and spreading them over threads.

use ndarray::{ArrayView2, Axis, Slice};

use super::{Audience, Batch, Rig};
use crate::simulation::plan::Plan;
use crate::{Error, Place, Scalar, Simulation};

/// The multiply-adds, roughly, that are worth waking a thread for.
const WORK_FOR_A_THREAD: f64 = 4e6;

impl<T: Scalar> Batch<T> {
    /// `attend` is given a tile's tallies, and runs it before an audience.
    pub(super) fn in_sampled_tiles<R: Send>(
        &mut self,
        values: ArrayView2<'_, f64>,
        tallies: &mut [R],
        attend: &(impl Fn(&mut [R], &mut dyn FnMut(Audience<'_, T>)) + Sync),
    ) -> Result<(), Error> {
        self.simulation.sampling.schedule(self.simulation.time)?;
        self.in_tiles(values, tallies, 2.0, &|plan, rig, first, tallies| {
            if let Ok(schedule) = plan.simulation.sampling.schedule(plan.simulation.time) {
                attend(tallies, &mut |audience| rig.run_open(plan, schedule, first, audience));
            }
        })
    }

    /// Loads each tile on some thread, and has `run` do it. `weight` is a guess at the cost of a
    /// step, in steps of an open loop.
    pub(super) fn in_tiles<R: Send>(
        &mut self,
        values: ArrayView2<'_, f64>,
        items: &mut [R],
        weight: f64,
        run: &RunTile<'_, T, R>,
    ) -> Result<(), Error> {
        Place::Field("each row of values").check_length(values.ncols(), self.mould.width())?;
        Place::Field("values").check_rows(values.nrows(), items.len())?;
        let plan = Plan::new(&self.simulation, |_| f64::NAN)?;
        let size = self.choose_tile_size(items.len(), weight);
        (self.members, self.tile_size) = (items.len(), size);
        while self.rigs.len() * size < items.len() {
            self.rigs.push(Rig::new(&plan, self.shape, &self.mould));
        }
        self.threads.for_each(&mut self.rigs, items, size, &|first, rig, items| {
            let rows = Slice::from(first..first + items.len());
            rig.load(&plan, &self.mould, values.slice_axis(Axis(0), rows));
            run(&plan, rig, first, items);
        });
        Ok(())
    }

    /// Tiles of about one size that fit the cache, as many for each thread that is worth waking.
    fn choose_tile_size(&self, members: usize, weight: f64) -> usize {
        let Simulation { time, step, ref method, .. } = self.simulation;
        if !method.can_share_tile() {
            return 1;
        }
        let network = &self.mould.blank.network;
        let largest = self.shape.tile_size(method.stages() + network.inputs());
        let evaluations = step.map_or(100.0, |step| time / step) * method.stages() as f64;
        let work = weight * evaluations * members as f64 * (network.neurons() as f64 + 4.0).powi(2);
        let threads = self.threads.count().min((work / WORK_FOR_A_THREAD) as usize).max(1);
        let tiles = members.div_ceil(largest).next_multiple_of(threads).max(1);
        members.div_ceil(tiles).max(1).next_multiple_of(self.shape.granule())
    }
}

/// Is given a loaded rig, the number of its first member, and its members' items.
type RunTile<'a, T, R> = dyn Fn(&Plan<'_, T>, &mut Rig<T>, usize, &mut [R]) + Sync + 'a;
