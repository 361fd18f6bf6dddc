//! Searches across MPI ranks. Run it under `mpirun -n 3`, as `.ci/run` does.

use devo::mpi::traits::{Communicator, CommunicatorCollectives};
use devo::mpi::{Threading, environment};
use devo::{Cost, CostError, De, Each, Lshade, Method, Parallel, Search};
use ndarray::ArrayView2;

fn rugged(x: &[f64]) -> f64 {
    if x[0] > 4.0 { f64::NAN } else { x.iter().map(|x| x * x + (x.fract() - 0.3).abs()).sum() }
}

struct Faulty {
    name: &'static str,
    error: Option<&'static str>,
}

impl Cost for Faulty {
    fn evaluate(&mut self, rows: ArrayView2<f64>, costs: &mut [f64]) -> Result<(), CostError> {
        self.error.map_or_else(|| Each(rugged).evaluate(rows, costs), |error| Err(error.into()))
    }

    fn fingerprint(&self) -> Vec<(String, String)> {
        vec![("model".into(), self.name.into())]
    }
}

fn main() {
    let universe = devo::mpi::initialize().unwrap();
    let world = universe.world();
    let (rank, last) = (world.rank(), world.size() - 1);
    assert!(last > 0, "this test needs several ranks: run it under mpirun");
    assert!(environment::threading_support() >= Threading::Funneled);
    let search = || Search::new([(-5.0, 5.0); 7]).evaluations(1001).seed(3);

    // Immediate updates have fewer candidates than ranks.
    for method in [Method::Hybrid, Lshade::default().into(), De::thesis(2).into()] {
        let mut calls = 0u64;
        let counted = Each(|x: &[f64]| {
            calls += 1;
            rugged(x)
        });
        let shared = search().method(method).run_distributed(&world, counted).unwrap();
        let alone = search().method(method).minimise(rugged).unwrap();
        assert_eq!(shared, (rank == 0).then_some(alone));
        let mut all = vec![0u64; world.size() as usize];
        world.all_gather_into(&calls, &mut all[..]);
        assert_eq!(all.iter().sum::<u64>(), 1001);
        assert!(all.iter().all(|&calls| calls > 0));
    }

    let threaded = search().run_distributed(&world, Parallel(rugged)).unwrap();
    assert_eq!(threaded, (rank == 0).then(|| search().minimise(rugged).unwrap()));

    // Whatever goes wrong, rank 0 says what and every rank returns.
    let fails =
        |search: Search, cost: Faulty, expected: &str| match search.run_distributed(&world, cost) {
            Err(error) => assert!(rank == 0 && error.to_string().contains(expected), "{error}"),
            Ok(outcome) => assert!(rank != 0 && outcome.is_none()),
        };
    for (failing_rank, message) in [(last, "no licence"), (last, ""), (0, "")] {
        let cost = Faulty { name: "a", error: (rank == failing_rank).then_some(message) };
        fails(search(), cost, &format!("rank {failing_rank}: {message}"));
    }
    fails(search().evaluations(0), Faulty { name: "a", error: None }, "evaluations is 0");
    let name = if rank == last { "b" } else { "a" };
    fails(search(), Faulty { name, error: None }, &format!("rank {last}: its cost is"));
    if rank == 0 {
        println!("{} ranks agree with one process", world.size());
    }
}
