use std::collections::BTreeSet;

use bisim::finite::{Error, Partition, TransitionSystem};
use ndarray::Array2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn random_system(random: &mut ChaCha8Rng, most: usize) -> TransitionSystem {
    let (states, labels) = (random.random_range(1..=most), random.random_range(1..4));
    let count = random.random_range(0..=4 * states);
    let transition = |_| {
        let [from, label, to] = [states, labels, states].map(|limit| random.random_range(0..limit));
        (from, ["a", "b", "c"][label], to)
    };
    TransitionSystem::new(states, (0..count).map(transition)).unwrap()
}

/// Splits by the set of each state's moves until nothing changes.
fn naive(system: &TransitionSystem, mut partition: Partition) -> Partition {
    loop {
        let mut moves = vec![BTreeSet::new(); system.states()];
        for (from, label, to) in system.transitions() {
            moves[from].insert((label, partition.block_of(to)));
        }
        let finer =
            Partition::by(moves.iter().enumerate().map(|(s, m)| (partition.block_of(s), m)));
        if finer == partition {
            return partition;
        }
        partition = finer;
    }
}

#[test]
fn refinement_agrees_with_the_naive_algorithm() {
    let mut merging = 0;
    for seed in 0..4000 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let system = random_system(random, if seed % 10 == 0 { 150 } else { 12 });
        let colours = random.random_range(1..4);
        let observed = Partition::by((0..system.states()).map(|_| random.random_range(0..colours)));
        assert_eq!(system.refine(&observed).unwrap(), naive(&system, observed), "seed {seed}");
        let coarsest = system.bisimulation();
        assert_eq!(coarsest, naive(&system, Partition::by(vec![0; system.states()])));
        let quotient = system.quotient(&coarsest).unwrap();
        assert!(quotient.is_bisimilar(&system));
        assert_eq!(quotient.bisimulation().count(), quotient.states());
        merging += usize::from((2..system.states()).contains(&coarsest.count()));
    }
    assert!(merging > 1000, "{merging}");
}

#[test]
fn a_long_chain_falls_apart_and_a_ring_collapses() {
    let n = 200_000;
    let chain = TransitionSystem::new(n, (1..n).map(|k| (k - 1, "a", k))).unwrap();
    assert_eq!(chain.bisimulation().count(), n);
    let label = |k: usize| if k.is_multiple_of(1000) { "b" } else { "a" };
    let ring = TransitionSystem::new(n, (0..n).map(|k| (k, label(k), (k + 1) % n))).unwrap();
    assert_eq!(ring.bisimulation().count(), 1000);
}

#[test]
fn distances_are_the_least_bisimulation_function() {
    let mut finite = 0;
    for seed in 0..1500 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let a = random_system(random, 6);
        let b = if seed % 2 == 0 { a.clone() } else { random_system(random, 6) };
        let apart =
            Array2::from_shape_simple_fn((a.states(), b.states()), || random.random::<f64>());
        let mut value = apart.clone();
        loop {
            let worst =
                |own: &TransitionSystem, other: &TransitionSystem, [p, q]: [usize; 2], flip| {
                    let best = |(_, label, to): (usize, &str, usize)| {
                        let answers = other.transitions().filter(|t| t.0 == q && t.1 == label);
                        let values =
                            answers.map(|t| value[if flip { [t.2, to] } else { [to, t.2] }]);
                        values.fold(f64::INFINITY, f64::min)
                    };
                    own.transitions().filter(|t| t.0 == p).map(best).fold(0.0, f64::max)
                };
            let next = Array2::from_shape_fn(apart.dim(), |(p, q)| {
                apart[[p, q]].max(worst(&a, &b, [p, q], false)).max(worst(&b, &a, [q, p], true))
            });
            if std::mem::replace(&mut value, next) == value {
                break;
            }
        }
        let found = a.distances(&b, |p, q| apart[[p, q]]).unwrap();
        assert_eq!((&found.between, found.delta), (&value, value[[0, 0]]), "seed {seed}");
        assert_eq!(found.delta.is_finite(), a.is_bisimilar(&b));
        finite += usize::from(found.delta.is_finite());
    }
    assert!((750..1400).contains(&finite), "{finite}");
}

#[test]
fn every_initial_state_needs_a_partner() {
    let points = |initial: &[usize]| {
        TransitionSystem::new(3, [(0, "", 0); 0]).unwrap().with_initial(initial.to_vec()).unwrap()
    };
    let delta = |a, b| points(a).distances(&points(b), |p, q| p.abs_diff(q) as f64).unwrap().delta;
    assert_eq!(
        [delta(&[0, 2], &[0]), delta(&[0], &[0, 2]), delta(&[0, 2], &[1, 2])],
        [2.0, 2.0, 1.0]
    );
}

#[test]
fn text_stays_text_in_a_drawing() {
    let system = TransitionSystem::new(2, [(0, "\"];\n\\N&lt;", 1), (1, "\"];\n\\N&lt;", 0)]);
    let system = system.unwrap().with_names(["x\\", "y"]).unwrap();
    let expected = r#"digraph {
  rankdir=LR;
  0 [label="x\\", peripheries=2];
  0 -> 0 [label="\"];\n\\N&amp;lt;"];
}
"#;
    assert_eq!(system.quotient(&system.bisimulation()).unwrap().to_dot(), expected);
}

#[test]
fn bad_input_is_named() {
    let error = TransitionSystem::new(2, [(0, "a", 1), (1, "a", 2)]).unwrap_err();
    assert_eq!(error.to_string(), "transition 1 names state 2, but the system has 2 states");
    let empty = |states| TransitionSystem::new(states, [(0, "", 0); 0]);
    assert!(matches!(empty(usize::MAX), Err(Error::TooMany { .. })));
    assert_eq!(empty(0).unwrap().bisimulation().count(), 0);
    let (one, large) = (empty(1).unwrap(), empty(100_000).unwrap());
    assert!(matches!(one.refine(&Partition::by([0, 1])), Err(Error::Length { .. })));
    assert_eq!(one.distances(&one, |_, _| f64::NAN), Err(Error::Distance(0, 0)));
    assert!(matches!(large.distances(&large, |_, _| 0.0), Err(Error::TooMany { .. })));
}
