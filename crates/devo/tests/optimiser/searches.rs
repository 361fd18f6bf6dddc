//! Budgets, batches, constraints, noise and stopping.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use devo::{De, Each, Error, Lshade, Method, Mutation, Refined, Search, Stop, StopCondition};
use ndarray::{Array2, array};
use rand::{RngExt, SeedableRng};

use crate::{methods, refusal, rugged, sphere};

#[test]
fn any_small_search_keeps_to_its_budget_and_box_and_reports_its_best() {
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
    for seed in 0..600 {
        let (size, budget) = (random.random_range(1..20), random.random_range(1..30u64).pow(2));
        let mut range = |_| {
            let low = random.random_range(-9.0..9.0);
            (low, low + [0.0, 1e-15, 1e-3, 1.0, 1e9][random.random_range(0..5)])
        };
        let bounds: Vec<(f64, f64)> = (0..size).map(&mut range).collect();
        let start = Array2::from_shape_fn((random.random_range(0..25), size), |(_, j)| bounds[j].1);
        let search = Search::new(&bounds).method(methods()[seed % 5]).start(start.view());
        let search = search.evaluations(budget).seed(seed as u64).batch(random.random_range(1..9));
        let noisy = seed % 3 == 0;
        let (mut calls, mut least) = (0, f64::INFINITY);
        let cost = |x: &[f64]| {
            assert!(x.iter().zip(&bounds).all(|(x, (low, high))| low <= x && x <= high));
            (calls, least) = (calls + 1, least.min(rugged(x)));
            rugged(x)
        };
        let outcome = if noisy { search.noisy() } else { search }.minimise(cost).unwrap();
        assert_eq!(outcome.evaluations, calls);
        assert!(calls == budget || (calls < budget && outcome.stop == Stop::Collapsed));
        assert!((rugged(&outcome.best) / outcome.cost - 1.0).abs() < 1e-12);
        assert!(noisy || (outcome.cost == least && outcome.history.last().unwrap().1 == least));
    }
}

#[test]
fn batches_are_multiples_of_the_preferred_size() {
    for method in [Method::Hybrid, Lshade::default().into(), De::default().into()] {
        let search = Search::new([(-5.0, 5.0); 7]).method(method).evaluations(16 * 1500).batch(16);
        let mut sizes = Vec::new();
        let search = search.observer(|progress| sizes.push(progress.costs.len() as u64));
        let outcome = search.minimise(rugged).unwrap();
        assert_eq!(sizes.iter().sum::<u64>(), outcome.evaluations);
        assert!(sizes.iter().all(|size| size % 16 == 0), "{method:?}");
    }
}

#[test]
fn nothing_is_allocated_for_each_candidate() {
    for method in methods() {
        let search = Search::new([(-5.0, 5.0); 7]).method(method).evaluations(20_000).batch(64);
        let mut evaluations = 0;
        let heap = allocation_counter::measure(|| {
            evaluations = search.minimise(rugged).unwrap().evaluations
        });
        assert!(heap.count_total < evaluations / 10, "{method:?}: {}", heap.count_total);
    }
}

#[test]
fn starting_members_are_evaluated_first_and_never_lost() {
    let needle = |x: &[f64]| sphere(&[x[0] - 4.0, x[1] + 4.0]).min(1e-4);
    for method in methods() {
        let start = array![[0.0, 1.0], [4.001, -4.001]];
        let search = Search::new([(-5.0, 5.0); 2]).method(method).start(start.view());
        assert_eq!(search.optimiser().unwrap().ask().unwrap().slice(ndarray::s![..2, ..]), start);
        assert!(search.minimise(needle).unwrap().cost <= needle(&[4.001, -4.001]));
    }
}

#[test]
fn constraints_hold_at_the_known_optimum() {
    // Problem g06 of the CEC 2006 set, whose feasible part is 0.007% of the box.
    for method in [Method::Hybrid, Lshade::default().into()] {
        let outcome = Search::new([(13.0, 100.0), (0.0, 100.0)])
            .method(method)
            .constraint(|x| 100.0 - sphere(&[x[0] - 5.0, x[1] - 5.0]))
            .constraint(|x| sphere(&[x[0] - 6.0, x[1] - 5.0]) - 82.81)
            .minimise(|x| (x[0] - 10.0).powi(3) + (x[1] - 20.0).powi(3))
            .unwrap();
        assert!(
            outcome.violation == 0.0 && (outcome.cost + 6_961.813_875_58).abs() < 1e-4,
            "{}",
            outcome.cost
        );
    }
    let search = || Search::new([(-1.0, 1.0)]).target(9.0);
    assert!(
        search().constraint(|x| (x[0] - 0.9).sqrt() - 1.0).minimise(sphere).unwrap().best[0] >= 0.9
    );
}

#[test]
fn a_search_with_no_feasible_candidate_is_an_error_that_holds_the_least_violation() {
    for (method, is_noisy) in methods().into_iter().zip([false, true].into_iter().cycle()) {
        let search = Search::new([(-1.0, 1.0)]).method(method).constraint(|x| 3.0 - x[0]);
        let search = if is_noisy { search.noisy() } else { search.target(9.0) };
        let Err(Error::Infeasible { outcome }) = search.minimise(sphere) else {
            panic!("{method:?} did not report that it is infeasible");
        };
        assert!((outcome.violation - 2.0).abs() < 1e-6 && outcome.stop != Stop::Target);
    }
    let mut optimiser = Search::new([(1.0, 1.0)]).optimiser().unwrap();
    optimiser.ask().unwrap();
    optimiser.tell_constrained(&[0.0], &[0.5]).unwrap();
    assert!(optimiser.outcome().unwrap_err().to_string().contains("violation is 0.5"));
    let undefined = Search::new([(0.0, 1.0)]).constraint(|_| f64::NAN).minimise(sphere);
    assert!(matches!(undefined, Err(Error::NoFiniteCost { .. })));
}

#[test]
fn refinement_is_subject_to_the_constraints_and_the_time_limit() {
    let search = || Search::new([(-1.0, 1.0)]).evaluations(50).constraint(|x| 0.5 - x[0]);
    for (candidate, is_feasible) in [(0.75, true), (0.0, false)] {
        let refine = |_: &[f64], _: &StopCondition| Refined { best: vec![candidate], stop: None };
        let (outcome, refined) = search().run_and_refine(&mut Each(sphere), refine).unwrap();
        assert_eq!(refined.best, if is_feasible { vec![candidate] } else { outcome.best });
    }
    // The budget ends with the first batch, so only the refinement meets the time limit.
    let expired = || Search::new([(-1.0, 1.0)]).time_limit(Duration::ZERO);
    let refine = |best: &[f64], condition: &StopCondition| Refined {
        best: best.to_vec(),
        stop: condition.check(),
    };
    let (outcome, refined) =
        expired().evaluations(1).run_and_refine(&mut Each(sphere), refine).unwrap();
    assert_eq!((outcome.stop, refined.stop), (Stop::Budget, Some(Stop::TimeLimit)));
    let (_, skipped) = expired().run_and_refine(&mut Each(sphere), |_, _| unreachable!()).unwrap();
    assert_eq!(skipped.stop, Some(Stop::TimeLimit));
}

#[test]
fn a_noisy_search_comes_near_the_optimum_and_reports_an_honest_cost() {
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(2);
    for method in methods() {
        let mut error = 0.0;
        for (seed, noisy) in (0..8).zip([false, true].into_iter().cycle()) {
            let search =
                Search::new([(-5.0, 5.0); 4]).method(method).evaluations(20_000).seed(seed);
            let search = if noisy { search.noisy() } else { search };
            let outcome = search.minimise(|x| sphere(x) + random.random_range(-2.0..2.0)).unwrap();
            let bias = outcome.cost - sphere(&outcome.best);
            assert!(if noisy { bias.abs() < 0.25 } else { bias < -1.5 }, "{method:?}: {bias}");
            error += if noisy { sphere(&outcome.best) / 4.0 } else { 0.0 };
        }
        assert!(error < 0.15, "{method:?}: {error}");
    }
}

#[test]
fn each_stopping_rule_gives_its_reason() {
    let search = || Search::new([(-5.0, 5.0); 3]).evaluations(u64::MAX);
    let stop = |search: Search| search.minimise(|x| 1.0 + sphere(x)).unwrap().stop;
    assert_eq!(stop(search().evaluations(5)), Stop::Budget);
    assert_eq!(stop(search().target(1.001)), Stop::Target);
    assert_eq!(stop(search().patience(500)), Stop::Stalled);
    let endless =
        search().noisy().patience(500).stop_when(|progress| progress.evaluations > 99_999);
    assert_eq!(stop(endless), Stop::Stalled);
    assert_eq!(stop(search().time_limit(Duration::from_millis(1))), Stop::TimeLimit);
    assert_eq!(stop(search().method(De { tolerance: 1e-6, ..De::default() })), Stop::Collapsed);
    assert_eq!(stop(search().stop_when(|progress| progress.evaluations > 99)), Stop::Interrupted);
    assert_eq!(search().minimise(|_| f64::NEG_INFINITY).unwrap().stop, Stop::Target);
}

#[test]
fn the_stop_flag_keeps_the_best_so_far() {
    let (flag, mut costs) = (Arc::new(AtomicBool::new(false)), Vec::new());
    let cost = |x: &[f64]| {
        costs.push(sphere(x));
        flag.store(costs.len() >= 100, Ordering::Relaxed);
        sphere(x)
    };
    let outcome = Search::new([(-5.0, 5.0); 3]).stop_flag(flag.clone()).minimise(cost).unwrap();
    assert!(outcome.stop == Stop::Interrupted && costs.len() < 130);
    assert_eq!(outcome.cost, costs.into_iter().fold(f64::INFINITY, f64::min));
}

#[test]
fn asking_twice_repeats_and_telling_wrongly_is_harmless() {
    let mut optimiser = Search::new([(0.0, 1.0); 2]).optimiser().unwrap();
    assert!(matches!(optimiser.tell(&[]), Err(Error::Told { .. })));
    let first = optimiser.ask().unwrap().to_owned();
    assert!(matches!(optimiser.tell(&[1.0]), Err(Error::Told { told: 1, .. })));
    assert_eq!(optimiser.ask().unwrap(), first);
    assert!(Search::new([(0.0, 1.0)]).constraint(|x| x[0]).optimiser().is_err());
}

#[test]
fn bad_settings_are_refused_by_name() {
    let search = || Search::new([(0.0, 1.0); 2]);
    let de = De::default();
    for (search, expected) in [
        (search().evaluations(0), "evaluations is 0"),
        (search().batch(0), "batch is 0"),
        (search().batch(usize::MAX), "the batch is"),
        (search().target(f64::NAN), "target is NaN"),
        (search().target(0.0).noisy(), "lucky"),
        (search().method(De { weight: f64::NAN, ..de }), "F is NaN"),
        (search().method(De { crossover_rate: 1.5, ..de }), "CR is 1.5"),
        (search().method(De { mutation: Mutation::Rand(0), ..de }), "differences is 0"),
        (search().method(De { mutation: Mutation::CurrentToPbest(0.0), ..de }), "p is 0"),
        (search().method(De { population: Some(5), ..De::thesis(2) }), "at least 6"),
        (search().method(De { population: Some(usize::MAX), ..de }), "at most"),
    ] {
        let message = refusal(search);
        assert!(message.contains(expected), "{message}");
    }
}
