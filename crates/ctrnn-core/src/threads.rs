//! Spreading independent jobs over threads, where the `threads` feature allows.

#[cfg(feature = "threads")]
use rayon::prelude::*;

use crate::{Error, Place};

/// At most some number of threads, or all of the current pool.
pub(crate) struct Threads {
    #[cfg(feature = "threads")]
    is_alone: bool,
    /// A pool of their own, if they are fewer than the current one has.
    #[cfg(feature = "threads")]
    pool: Option<rayon::ThreadPool>,
}

impl Threads {
    pub fn new(most: Option<usize>) -> Result<Self, Error> {
        Place::Field("threads").require(0.0, most != Some(0), "at least 1")?;
        Ok(Self {
            #[cfg(feature = "threads")]
            is_alone: most == Some(1),
            #[cfg(feature = "threads")]
            pool: most
                .filter(|&most| most > 1 && most < rayon::current_num_threads())
                .map(|most| {
                    let pool = rayon::ThreadPoolBuilder::new().num_threads(most).build();
                    pool.map_err(|_| Error::Threads(most))
                })
                .transpose()?,
        })
    }

    pub fn count(&self) -> usize {
        #[cfg(feature = "threads")]
        if !self.is_alone {
            let pool = self.pool.as_ref();
            return pool.map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads());
        }
        1
    }

    /// `job` on each chunk of `size` items, with the number of its first item and a worker.
    pub fn for_each<W: Send, I: Send>(
        &self,
        workers: &mut [W],
        items: &mut [I],
        size: usize,
        job: &(impl Fn(usize, &mut W, &mut [I]) + Sync),
    ) {
        let one = |(index, (worker, items))| job(index * size, worker, items);
        #[cfg(feature = "threads")]
        if items.len() > size && !self.is_alone {
            let jobs = workers.par_iter_mut().zip(items.par_chunks_mut(size)).enumerate();
            return self.install(|| jobs.with_max_len(1).for_each(one));
        }
        workers.iter_mut().zip(items.chunks_mut(size)).enumerate().for_each(one);
    }

    #[cfg(feature = "threads")]
    fn install<O: Send>(&self, work: impl FnOnce() -> O + Send) -> O {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

/// `job` on each item, on at most `threads` threads, or on all of the current pool.
pub(crate) fn map_in_order<I: Sync, O: Send>(
    items: &[I],
    threads: Option<usize>,
    job: impl Fn(&I) -> O + Sync,
) -> Result<Vec<O>, Error> {
    let needed = if items.len() > 1 { threads } else { Some(threads.unwrap_or(1).min(1)) };
    #[cfg_attr(not(feature = "threads"), allow(unused_variables, reason = "it only checks"))]
    let threads = Threads::new(needed)?;
    #[cfg(feature = "threads")]
    if !threads.is_alone {
        // Short runs of items, so that no thread is left with a long one at the end.
        let jobs = items.par_iter().with_max_len(items.len().div_ceil(1024));
        return Ok(threads.install(|| jobs.map(&job).collect()));
    }
    Ok(items.iter().map(job).collect())
}
