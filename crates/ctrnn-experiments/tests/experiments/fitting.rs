//! Fitting what a simulation has saved.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ctrnn_core::{Network, Recording, Simulation};
use ctrnn_experiments::{Fitting, Task, evolve, evolve_with};
use devo::Stop;

#[test]
fn a_fit_repeats_the_run_and_plots_it() {
    let truth = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).gain([1.2, 1.0]);
    let run = Simulation::new(50.0).every(0.25).state([1.0, -1.0]);
    let recorded = run.trajectory(&truth.build().unwrap()).unwrap();
    let task = Fitting::new(vec![Recording::of(&recorded).unwrap()], None).unwrap();
    let evolved = evolve(&task, task.search().evaluations(2_000)).unwrap();
    let errors = run.trajectory(&evolved.network).unwrap().states - recorded.states;
    assert!(evolved.assessment.fitness < 1e-5 && errors.iter().all(|error| error.abs() < 1e-4));
    assert!(evolved.figure(&task).unwrap().to_svg().unwrap().contains("data and fit"));
}

#[test]
fn the_searchs_stop_flag_and_time_limit_apply_to_the_descents() {
    let truth = Network::builder([[4.5, 1.0], [-1.0, 4.5]]).bias([-2.75, -1.75]).build().unwrap();
    let recorded = Simulation::new(50.0).every(0.25).trajectory(&truth).unwrap();
    let task = Fitting::new(vec![Recording::of(&recorded).unwrap()], None).unwrap();
    // The search spends its budget in one batch, before it polls either condition.
    let search = || task.search().evaluations(8);
    for (search, expected) in [
        (search().stop_flag(Arc::new(AtomicBool::new(true))), Stop::Interrupted),
        (search().time_limit(Duration::ZERO), Stop::TimeLimit),
    ] {
        let mut received = None;
        let evolved =
            evolve_with(&task, search, |network| received = Some(network.clone())).unwrap();
        assert_eq!((evolved.stop, received.as_ref()), (expected, Some(&evolved.network)));
        assert!(evolved.assessment.fitness > 0.1);
        assert_eq!(evolved.assessment, task.assess(&evolved.network).unwrap());
    }
}
