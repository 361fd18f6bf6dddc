//! `ctrnn simulate POP.jsonl`

use std::io;

use ctrnn_core::files::Population;
use ctrnn_core::{Error, Network, Outcome, Scalar, Simulation};
use serde::Serialize;
use serde_json::json;

use super::samples::{Columns, Samples};
use super::{End, Simulate};
use crate::console::{Console, progress, short_list};
use crate::failure::{Failure, Result};

/// Enough networks at a time to keep every lane of every thread busy.
const LEAST_CHUNK_A_THREAD: usize = 1024;
/// The most numbers, of samples that wait to be written, that are held at once.
const KEPT_NUMBERS: u64 = 1 << 21;

type Ends<T> = Vec<std::result::Result<Outcome<T>, Error>>;

impl Simulate {
    pub(super) fn run_population<T: Scalar + Serialize>(
        &self,
        console: &mut Console,
        simulation: &Simulation,
    ) -> Result {
        let Population { networks, lines, .. } = Population::load(&self.network)?;
        let place = |index: usize| format!("{}, line {}", self.network.display(), lines[index]);
        let cast = |(index, network): (usize, Network)| {
            network
                .cast::<T>()
                .map_err(|error| Failure::at(format!("{}, in {}", place(index), T::NAME), error))
        };
        let networks: Vec<_> = networks.into_iter().enumerate().map(cast).collect::<Result<_>>()?;
        let smallest =
            networks.iter().map(Network::neurons).enumerate().min_by_key(|&(_, size)| size);
        smallest.map_or(Ok(()), |(index, size)| self.check_until(place(index), size))?;
        let refused = |error| Failure::of_run(self.network.display(), &error);
        let first_failure = |ends: &Ends<T>| {
            let mut numbered = ends.iter().enumerate();
            let failed = numbered.find_map(|(index, end)| Some((index, end.as_ref().err()?)));
            failed.map_or(Ok(()), |(index, error)| Err(self.start.failure(place(index), error)))
        };

        let neurons = networks.iter().map(Network::neurons).max().unwrap_or(0);
        let columns = Columns { neurons, networks: Some(networks.len()) };
        let samples_each = simulation.sample_count().map_err(refused)?;
        let at_once = KEPT_NUMBERS / samples_each.max(1) / (2 * neurons as u64 + 1);
        let mut ends = self.with_samples(console, columns, |samples| {
            let ends = sample(samples, simulation, &networks, at_once as usize)?.map_err(refused);
            Ok(ends.and_then(|ends| first_failure(&ends).map(|()| ends)))
        })?;
        if self.prints_samples(console) {
            return Ok(());
        }
        run_the_rest(&mut ends, simulation, &networks).map_err(refused)?;
        print(console, &ends)?;
        first_failure(&ends)
    }
}

/// Runs the first networks, until their samples are no longer wanted or one has failed.
fn sample<T: Scalar>(
    samples: &mut Samples<'_>,
    simulation: &Simulation,
    networks: &[Network<T>],
    at_once: usize,
) -> io::Result<std::result::Result<Ends<T>, Error>> {
    let mut ends = Vec::new();
    for chunk in networks.chunks(at_once.max(1)) {
        if !samples.are_wanted() || ends.last().is_some_and(std::result::Result::is_err) {
            break;
        }
        let simulation = simulation.clone().first_member(ends.len());
        if at_once == 0 {
            ends.push(samples.follow(&simulation, &chunk[0])?);
            continue;
        }
        let runs = match simulation.trajectories(chunk) {
            Ok(runs) => runs,
            Err(error) => return Ok(Err(error)),
        };
        for run in runs {
            match run {
                Ok(trajectory) => ends.push(Ok(samples.replay(trajectory)?)),
                Err(error) => {
                    ends.push(Err(error));
                    break;
                }
            }
        }
    }
    Ok(Ok(ends))
}

fn run_the_rest<T: Scalar>(
    ends: &mut Ends<T>,
    simulation: &Simulation,
    networks: &[Network<T>],
) -> std::result::Result<(), Error> {
    let bar = progress(networks.len() as u64);
    let chunk = if bar.is_hidden() {
        networks.len()
    } else {
        (networks.len() / 100).max(LEAST_CHUNK_A_THREAD * rayon::current_num_threads())
    };
    for chunk in networks[ends.len()..].chunks(chunk) {
        bar.set_position(ends.len() as u64);
        ends.extend(simulation.clone().first_member(ends.len()).run_population(chunk)?);
    }
    Ok(())
}

/// A network that fails keeps its line, so that the others stay in step with the file.
fn print<T: Scalar + Serialize>(console: &mut Console, ends: &Ends<T>) -> Result {
    ends.iter().enumerate().try_for_each(|(index, end)| match end {
        Ok(end) => console.print(&End::of(end), |out| {
            let [state, output] = [&end.state, &end.output]
                .map(|values| short_list(&values.mapv(T::as_f64).to_vec()));
            writeln!(out, "network {index}: state {state}  output {output}")
        }),
        Err(error) => console.print(&json!({ "error": error.to_string() }), |out| {
            writeln!(out, "network {index}: {error}")
        }),
    })
}
