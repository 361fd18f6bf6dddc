use ctrnn_core::analysis::{OneNeuron, Stability};
use ctrnn_core::{Activation, Network, NetworkBuilder};

use crate::{assert_near, distance, equilibria_of, one_neuron};

#[test]
fn either_side_of_a_fold_is_told_apart() {
    for weight in [4.1, 5.0, 8.0, 100.0] {
        let folds = OneNeuron::logistic(0.0).unwrap().folds(weight).unwrap();
        for (fold, inwards) in folds.into_iter().zip([1.0, -1.0]) {
            for gap in [1e-4, 1e-8, 1e-11] {
                for (side, count) in [(inwards, 3), (-inwards, 1)] {
                    let found = equilibria_of(&one_neuron(weight, fold.drive + side * gap));
                    assert_eq!(
                        (found.complete, found.equilibria.len()),
                        (true, count),
                        "{weight}, {gap}"
                    );
                }
            }
            let found = equilibria_of(&one_neuron(weight, fold.drive));
            assert!(!found.complete && found.finished && found.equilibria.len() == 2, "{found:?}");
            let merged = found.equilibria.iter().find(|one| !one.proved).unwrap();
            assert_near(merged.state[0], fold.state, 1e-5);
            assert_eq!(merged.stability, Stability::Undecided);
        }
    }
}

#[test]
fn the_cusp_has_exactly_one_equilibrium() {
    let tanh = Network::builder([[1.0]]).activation(Activation::Tanh).build().unwrap();
    for network in [one_neuron(4.0, -2.0), tanh] {
        let found = equilibria_of(&network);
        let [one] = &found.equilibria[..] else { panic!("{found:?}") };
        assert!(found.complete && one.stability == Stability::Undecided, "{found:?}");
        assert!(one.state[0].abs() < 1e-7 && one.radius < 1e-3, "{found:?}");
    }
    // Three equilibria, too close for rounding to part.
    let beyond = equilibria_of(&one_neuron(4.0 + 4e-15, -2.0 - 2e-15));
    assert!(!beyond.complete && beyond.equilibria.len() == 1, "{beyond:?}");
}

#[test]
fn a_degenerate_neuron_among_others_is_listed_once_for_each() {
    let weights = [[2.0, 2.0, 0.0], [2.0, 2.0, 0.0], [0.0, 0.0, 8.0]];
    let found =
        equilibria_of(&Network::builder(weights).drive([-2.0, -2.0, -4.0]).build().unwrap());
    assert!(!found.complete && found.finished && found.equilibria.len() == 3, "{found:?}");
    assert!(found.equilibria.iter().all(|one| one.signature.unwrap().neutral == 1));
}

#[test]
fn a_hopf_point_is_proved_but_undecided() {
    let network = Network::builder([[4.0, 1.0], [-1.0, 4.0]]).bias([-2.5, -1.5]).build().unwrap();
    let found = equilibria_of(&network);
    assert!(found.complete && found.equilibria[0].signature.unwrap().neutral == 2, "{found:?}");
}

fn ramp<const N: usize>(weights: [[f64; N]; N]) -> NetworkBuilder {
    Network::builder(weights).activation(Activation::SaturatedLinear)
}

#[test]
fn lines_of_equilibria_are_never_complete() {
    let plane = ramp([[1.0, 0.0], [0.0, 1.0]]);
    let rivals = ramp([[0.0, -1.0], [-1.0, 0.0]]).drive([1.0, 1.0]);
    for network in [ramp([[1.0]]), ramp([[0.5, 0.5], [0.5, 0.5]]), plane, rivals] {
        let network = network.build().unwrap();
        let found = equilibria_of(&network);
        assert!(!found.complete && found.finished && found.stable().count() == 0, "{found:?}");
        let line = found.equilibria.iter().find(|one| !one.proved && one.radius > 0.4).unwrap();
        let rate = network.derivative(line.state.as_slice().unwrap(), &[]).unwrap();
        assert!(rate.iter().all(|rate| rate.abs() < 1e-13));
    }
    // The least drive tips the line, and leaves only its end.
    for network in [ramp([[1.0]]).drive([1e-9]), ramp([[0.5, 0.5], [0.5, 0.5]]).drive([1e-6, 0.0])]
    {
        let found = equilibria_of(&network.build().unwrap());
        assert!(found.complete && found.equilibria.len() == 1, "{found:?}");
    }
}

#[test]
fn equilibria_on_corners_are_proved() {
    use Stability::{Stable, Undecided};
    let cases = [
        (ramp([[0.5]]), vec![(vec![0.0], Stable)]),
        (ramp([[-30.0]]), vec![(vec![0.0], Stable)]),
        (ramp([[2.0]]), vec![(vec![0.0], Undecided), (vec![2.0], Stable)]),
        (ramp([[3.0]]).drive([-2.0]), vec![(vec![-2.0], Stable), (vec![1.0], Undecided)]),
        (ramp([[0.0, 3.0], [3.0, 0.0]]), vec![(vec![0.0; 2], Undecided), (vec![3.0; 2], Stable)]),
    ];
    for (network, expected) in cases {
        let found = equilibria_of(&network.build().unwrap());
        assert!(found.complete && found.equilibria.len() == expected.len(), "{found:?}");
        for (one, (state, stability)) in found.equilibria.iter().zip(expected) {
            assert!(distance(&one.state, &state) < 1e-14 && one.stability == stability, "{one:?}");
        }
    }
    // Just past the corner there are two, and just short of it none.
    for (drive, count) in [(-1e-300, 3), (-1e-17, 3), (1e-17, 1), (-1e-12, 3)] {
        let found = equilibria_of(&ramp([[2.0]]).drive([drive]).build().unwrap());
        assert!(!found.complete || found.equilibria.len() == count, "{drive}: {found:?}");
    }
}

/// Small whole numbers put equilibria on corners and lines all the time, and can be solved exactly.
#[test]
fn whole_number_ramps_match_exact_enumeration() {
    let mut proved = 0;
    for code in (0..7_i64.pow(6)).step_by(53) {
        let [a, b, c, d, p, q] = std::array::from_fn(|k| code / 7_i64.pow(k as u32) % 7 - 3);
        let (mut exact, mut is_singular) = (Vec::<[f64; 2]>::new(), false);
        // On each piece an output is slope·y + level, for y within limits.
        let pieces = [(0, 0, -99, 0), (1, 0, 0, 1), (0, 1, 1, 99)];
        for ((s, k, lo0, hi0), (t, l, lo1, hi1)) in
            pieces.into_iter().flat_map(|x| pieces.map(|y| (x, y)))
        {
            let ([m, n, o, r], [u, v]) =
                ([1 - a * s, -b * t, -c * s, 1 - d * t], [a * k + b * l + p, c * k + d * l + q]);
            let determinant = m * r - n * o;
            is_singular |= determinant == 0;
            let y = [u * r - n * v, m * v - o * u].map(|top| top as f64 / determinant as f64);
            if (lo0 as f64..=hi0 as f64).contains(&y[0])
                && (lo1 as f64..=hi1 as f64).contains(&y[1])
                && !exact.contains(&y)
            {
                exact.push(y);
            }
        }
        let weights = [[a, b], [c, d]].map(|row| row.map(|weight| weight as f64));
        let found = equilibria_of(&ramp(weights).drive([p as f64, q as f64]).build().unwrap());
        for y in &exact {
            let mut listed = found.equilibria.iter();
            assert!(
                listed.any(|one| distance(&one.state, y) <= 2.0 * one.radius + 1e-15),
                "{code}: {found:?}"
            );
        }
        assert!(is_singular || found.equilibria.len() == exact.len(), "{code}: {found:?}");
        proved += usize::from(found.complete);
    }
    assert!(proved > 1800, "{proved}");
}
