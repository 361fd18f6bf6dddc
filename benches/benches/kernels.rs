//! The stepping kernels, for criterion to compare with its last run.
//!
//! `cargo bench -p ctrnn-benches --bench kernels`

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use ctrnn_core::{Method, RandomNetworks, Simulation};

fn kernels(criterion: &mut Criterion) {
    let controlled = Simulation::new(20.0).threads(1);
    let euler = controlled.clone().method(Method::Euler).step(0.01);
    for neurons in [5, 50] {
        let networks = RandomNetworks::new(neurons).centre_crossing().population(64, 0).unwrap();
        for (method, run) in [("Euler", &euler), ("error control", &controlled)] {
            criterion.bench_function(&format!("{method}, one of {neurons} neurons"), |bencher| {
                bencher.iter(|| run.run(&networks[0]).unwrap())
            });
            criterion.bench_function(&format!("{method}, 64 of {neurons} neurons"), |bencher| {
                bencher.iter(|| run.run_population(&networks).unwrap())
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(600));
    targets = kernels
}
criterion_main!(benches);
