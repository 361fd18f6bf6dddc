//! Trials are traced back to the members that made them, and compared with the definitions.

use devo::{Crossover, De, Mutation, Optimiser, Search, Update};
use ndarray::{Array2, ArrayView1};

use crate::sphere;

const MEMBERS: usize = 6;
const WEIGHT: f64 = 0.6;

/// An unbounded optimiser after its first population, in which member `k` costs `k`.
fn begun(de: De, size: usize) -> (Optimiser, Array2<f64>) {
    let de = De { population: Some(MEMBERS), weight: WEIGHT, accept_ties: false, ..de };
    let search = Search::new(vec![(-1.0, 1.0); size]).unbounded().method(de);
    let mut optimiser = search.optimiser().unwrap();
    let members = optimiser.ask().unwrap().to_owned();
    optimiser.tell(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
    (optimiser, members)
}

/// The next trials with the members that they challenge. All of them lose.
fn trials(optimiser: &mut Optimiser, count: usize) -> Vec<(usize, Vec<f64>)> {
    let mut trials = Vec::new();
    while trials.len() < count {
        let batch = optimiser.ask().unwrap().to_owned();
        trials.extend(batch.outer_iter().map(|trial| trial.to_vec()));
        optimiser.tell(&vec![99.0; batch.nrows()]).unwrap();
    }
    (0..MEMBERS).cycle().zip(trials).collect()
}

/// Whether some `count` donors, all different and none of them `taken`, satisfy `fits`.
fn donors_exist(taken: &[usize], count: usize, fits: &dyn Fn(&[usize]) -> bool) -> bool {
    if count == 0 {
        return fits(taken);
    }
    let mut free = (0..MEMBERS).filter(|k| !taken.contains(k));
    free.any(|k| donors_exist(&[taken, &[k]].concat(), count - 1, fits))
}

fn changed(trial: &[f64], member: ArrayView1<f64>) -> Vec<usize> {
    (0..trial.len()).filter(|&j| trial[j] != member[j]).collect()
}

#[test]
fn each_mutation_follows_its_formula_with_distinct_donors_even_at_a_rate_of_zero() {
    use Mutation::{Best, CurrentToPbest, Rand};
    for mutation in [Rand(1), Rand(2), Best(1), Best(2), CurrentToPbest(0.3)] {
        for (update, crossover, crossover_rate) in [
            (Update::Immediate, Crossover::Binomial, 0.0),
            (Update::Generational, Crossover::Exponential, 0.0),
            (Update::Generational, Crossover::Binomial, 1.0),
            (Update::Immediate, Crossover::Exponential, 1.0),
        ] {
            let de = De { mutation, update, crossover, crossover_rate, ..De::default() };
            let (mut optimiser, x) = begun(de, 11);
            for (i, trial) in trials(&mut optimiser, 60) {
                let taken = changed(&trial, x.row(i));
                assert_eq!(taken.len(), if crossover_rate == 0.0 { 1 } else { 11 });
                let is = |base: usize, pairs: &[usize]| {
                    taken.iter().all(|&j| {
                        let sum: f64 = pairs.chunks(2).map(|p| x[[p[0], j]] - x[[p[1], j]]).sum();
                        (x[[base, j]] + WEIGHT * sum - trial[j]).abs() < 1e-14
                    })
                };
                let found = match mutation {
                    Rand(v) => donors_exist(&[i], 2 * v + 1, &|d| is(d[1], &d[2..])),
                    Best(v) if update == Update::Immediate => {
                        donors_exist(&[i, 0], 2 * v, &|d| is(0, &d[2..]))
                    }
                    Best(v) => donors_exist(&[i], 2 * v, &|d| is(0, &d[1..])),
                    CurrentToPbest(_) => {
                        (0..2).any(|p| donors_exist(&[i], 2, &|d| is(i, &[p, i, d[1], d[2]])))
                    }
                    _ => unreachable!("the test has no other mutation"),
                };
                assert!(found, "{de:?}");
            }
        }
    }
}

#[test]
fn crossover_takes_each_coordinate_as_often_as_theory_says() {
    let (size, rate, count) = (19, 0.7_f64, 12_000);
    for (crossover, expected) in [
        (Crossover::Binomial, 1.0 + rate * 18.0),
        (Crossover::Exponential, (1.0 - rate.powi(19)) / (1.0 - rate)),
    ] {
        let (mut optimiser, x) =
            begun(De { crossover, crossover_rate: rate, ..De::default() }, size);
        let mut shares = vec![0.0; size];
        for (i, trial) in trials(&mut optimiser, count) {
            let taken = changed(&trial, x.row(i));
            taken.iter().for_each(|&j| shares[j] += 1.0 / count as f64);
            let ends = taken.iter().filter(|&j| !taken.contains(&((j + 1) % size))).count();
            assert!(crossover == Crossover::Binomial || ends <= 1, "{taken:?}");
        }
        assert!(shares.iter().all(|share| (share - expected / 19.0).abs() < 0.015), "{shares:?}");
    }
}

#[test]
fn an_immediate_update_makes_a_new_best_the_next_base() {
    let (mut optimiser, mut x) = begun(De { crossover_rate: 1.0, ..De::thesis(1) }, 3);
    trials(&mut optimiser, 2);
    x.row_mut(2).assign(&optimiser.ask().unwrap().row(0));
    optimiser.tell(&[-1.0]).unwrap();
    let trial = optimiser.ask().unwrap();
    let mutant = |d: &[usize]| &x.row(2) + WEIGHT * (&x.row(d[2]) - &x.row(d[3]));
    assert!(donors_exist(&[3, 2], 2, &|d| mutant(d) == trial.row(0)));
}

#[test]
fn immediate_trials_that_share_a_batch_still_see_every_earlier_replacement() {
    let de = De { update: Update::Immediate, crossover_rate: 1.0, ..De::default() };
    let (mut optimiser, mut x) = begun(de, 3);
    let (mut told, mut batches) = (0, 0);
    while told < 60 {
        let mut costs = Vec::new();
        for trial in optimiser.ask().unwrap().outer_iter() {
            let mutant = |d: &[usize]| &x.row(d[1]) + WEIGHT * (&x.row(d[2]) - &x.row(d[3]));
            assert!(donors_exist(&[told % MEMBERS], 3, &|d| mutant(d) == trial));
            x.row_mut(told % MEMBERS).assign(&trial);
            told += 1;
            costs.push(-(told as f64));
        }
        optimiser.tell(&costs).unwrap();
        batches += 1;
    }
    assert!(batches < told);
}

#[test]
fn ties_replace_a_member_only_if_accepted() {
    for accept_ties in [false, true] {
        let de =
            De { population: Some(MEMBERS), crossover_rate: 0.0, accept_ties, ..De::default() };
        let mut optimiser = Search::new([(-1.0, 1.0); 40]).method(de).optimiser().unwrap();
        let first = optimiser.ask().unwrap().to_owned();
        let (i, last) = trials(&mut optimiser, 120).pop().unwrap();
        assert_eq!(changed(&last, first.row(i)).len() > 1, accept_ties);
    }
}

#[test]
fn the_two_orders_of_the_thesis_both_converge() {
    for update in [Update::Immediate, Update::Generational] {
        let search = Search::new([(-100.0, 100.0); 10]).method(De { update, ..De::thesis(2) });
        assert!(search.unbounded().evaluations(30_000).minimise(sphere).unwrap().cost < 1e-20);
    }
}

#[test]
fn lshade_shrinks_in_a_line_from_18_a_coordinate_to_4() {
    let mut sizes = Vec::new();
    let search = Search::new([(-5.0, 5.0); 5]).method(devo::Lshade::default()).evaluations(10_000);
    let search =
        search.observer(|progress| sizes.push((progress.evaluations, progress.costs.len())));
    assert!(search.minimise(sphere).unwrap().cost < 1e-12);
    assert!(sizes.len() > 10_000 / 90);
    for pair in sizes[1..sizes.len() - 1].windows(2) {
        assert_eq!(pair[1].1 as f64, (90.0 - 86.0 * pair[0].0 as f64 / 1e4).round());
    }
}
