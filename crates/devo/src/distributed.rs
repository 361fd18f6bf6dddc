//! Evaluation across the ranks of an MPI job. Rank 0 runs the search, and all ranks share each batch.

use mpi::Count;
use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use ndarray::ArrayView2;

use crate::cost::flat;
use crate::{Cost, CostError, Error, Outcome, Search};

impl Search<'_> {
    /// As [`run`](Self::run), with the same result, but each batch is shared among the ranks of `world`.
    ///
    /// Every rank calls this with the same cost. Rank 0 alone holds the search, so only its settings,
    /// constraints, observers and checkpoint count. It gets the outcome or the error, and the other
    /// ranks get `None`. Ranks whose [`Cost::fingerprint`] differs are refused. A panic aborts the job.
    /// Call it on the thread that called [`initialize`](crate::mpi::initialize).
    ///
    /// ```no_run
    /// use devo::{Each, Search};
    ///
    /// let universe = devo::mpi::initialize().expect("MPI starts once");
    /// let cost = Each(|x: &[f64]| x.iter().map(|x| x * x).sum());
    /// let search = Search::new([(-5.0, 5.0); 10]).batch(64);
    /// if let Some(outcome) = search.run_distributed(&universe.world(), cost)? {
    ///     println!("{}", outcome.cost);
    /// }
    /// # Ok::<(), devo::Error>(())
    /// ```
    pub fn run_distributed(
        self,
        world: &SimpleCommunicator,
        mut cost: impl Cost,
    ) -> Result<Option<Outcome>, Error> {
        // A communicator of its own cannot meet the caller's messages.
        let mut team = Team { world: world.duplicate(), cost: &mut cost };
        let agreed = team.agree();
        if team.world.rank() != 0 {
            while team.serve() {}
            return Ok(None);
        }
        let outcome = agreed.and_then(|()| self.run_with(&mut team));
        team.announce([0; 3]);
        outcome.map(Some)
    }
}

struct Team<'a> {
    world: SimpleCommunicator,
    cost: &'a mut dyn Cost,
}

/// A batch's rows and columns, and the rows that stay together. No rows means that the search is over.
type Layout = [usize; 3];

impl Team<'_> {
    fn announce(&self, layout: Layout) -> Layout {
        let mut layout = layout.map(|number| number as u64);
        self.world.process_at_rank(0).broadcast_into(&mut layout[..]);
        layout.map(|number| number as usize)
    }

    /// One rank's text, on every rank.
    fn text_of(&self, rank: usize, own: &str) -> String {
        let (speaker, mut length) = (self.world.process_at_rank(rank as Count), own.len() as u64);
        speaker.broadcast_into(&mut length);
        // An empty `Vec<u8>` has the address 1, which is Open MPI's `MPI_IN_PLACE`.
        if length == 0 {
            return String::new();
        }
        let mut bytes = own.as_bytes().to_vec();
        bytes.resize(length as usize, 0);
        speaker.broadcast_into(&mut bytes[..]);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The complaint of the first rank that has one, on every rank.
    fn first_complaint(&self, own: Option<String>) -> Result<(), CostError> {
        let mut complains = vec![false; self.world.size() as usize];
        self.world.all_gather_into(&own.is_some(), &mut complains[..]);
        let Some(rank) = complains.iter().position(|&complains| complains) else { return Ok(()) };
        Err(format!("rank {rank}: {}", self.text_of(rank, &own.unwrap_or_default())).into())
    }

    fn agree(&self) -> Result<(), Error> {
        let own = format!("{:?}", self.cost.fingerprint());
        let first = self.text_of(0, &own);
        let complaint =
            (own != first).then(|| format!("its cost is {own}, but rank 0's is {first}"));
        self.first_complaint(complaint).map_err(Error::Cost)
    }

    /// Takes part in one batch, unless the search is over.
    fn serve(&mut self) -> bool {
        let layout = self.announce([0; 3]);
        if layout[0] > 0 {
            // Rank 0 reports a failure, and then ends the search.
            self.share(layout, None).ok();
        }
        layout[0] > 0
    }

    /// Scatters the candidates, evaluates this rank's, and gathers the costs. Rank 0 has `whole`.
    fn share(
        &mut self,
        layout: Layout,
        whole: Option<(&[f64], &mut [f64])>,
    ) -> Result<(), CostError> {
        let [rows, columns, together] = layout;
        let (ranks, rank) = (self.world.size() as usize, self.world.rank() as usize);
        let first_row = |rank: usize| (rows.div_ceil(together) * rank / ranks * together).min(rows);
        let rows_of = |rank: usize| first_row(rank + 1) - first_row(rank);
        // A population's size is limited, so these fit MPI's counts.
        let partition = |width: usize| -> (Vec<_>, Vec<_>) {
            let part =
                |rank| ((rows_of(rank) * width) as Count, (first_row(rank) * width) as Count);
            (0..ranks).map(part).unzip()
        };
        let root = self.world.process_at_rank(0);

        let mut candidates = vec![0.0; rows_of(rank) * columns];
        if let Some((all, _)) = &whole {
            let (counts, starts) = partition(columns);
            root.scatter_varcount_into_root(
                &Partition::new(*all, counts, starts),
                &mut candidates[..],
            );
        } else {
            root.scatter_varcount_into(&mut candidates[..]);
        }
        let mut costs = vec![f64::NAN; rows_of(rank)];
        let mut evaluate = || match costs.len() {
            0 => Ok(()),
            count => self
                .cost
                .evaluate(ArrayView2::from_shape((count, columns), &candidates)?, &mut costs),
        };
        let complaint = evaluate().err().map(|error| error.to_string());
        if let Some((_, all)) = whole {
            let (counts, starts) = partition(1);
            root.gather_varcount_into_root(&costs[..], &mut PartitionMut::new(all, counts, starts));
        } else {
            root.gather_varcount_into(&costs[..]);
        }
        self.first_complaint(complaint)
    }
}

impl Cost for Team<'_> {
    fn evaluate(&mut self, rows: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        let candidates = flat(&rows)?;
        let layout = self.announce([rows.nrows(), rows.ncols(), self.cost.batch().max(1)]);
        self.share(layout, Some((candidates, costs)))
    }

    fn batch(&self) -> usize {
        self.cost.batch()
    }

    fn fingerprint(&self) -> Vec<(String, String)> {
        self.cost.fingerprint()
    }
}

impl Drop for Team<'_> {
    /// The other ranks would wait for ever for one that has panicked.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.world.abort(101);
        }
    }
}
