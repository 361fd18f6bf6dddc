use ctrnn_core::analysis::{Analysis, Signature, Stability};
use std::time::Duration;

use ctrnn_core::ndarray::{Array1, Array2};
use ctrnn_core::{Activation, Network, RandomNetworks, Weights};

use crate::{ACTIVATIONS, analysis, assert_near, distance, equilibria_of, oscillator};

#[test]
fn the_oscillator_has_one_unstable_focus() {
    let found = equilibria_of(&oscillator());
    let [focus] = &found.equilibria[..] else { panic!("{found:?}") };
    assert!(found.complete && focus.proved && focus.radius < 1e-12);
    assert_eq!((focus.state.to_vec(), focus.stability), (vec![2.75, 1.75], Stability::Unstable));
    for (value, im) in focus.eigenvalues.iter().zip([0.25, -0.25]) {
        assert!(distance(&[value.re, value.im], &[0.125, im]) < 1e-14);
    }
}

#[test]
fn two_neurons_have_nine_equilibria() {
    let network = Network::builder([[6.5, 1.0], [1.0, 6.5]]).bias([-3.75; 2]).build().unwrap();
    let found = equilibria_of(&network);
    let kind = |unstable| Signature { stable: 2 - unstable, unstable, neutral: 0 };
    assert!(found.complete);
    assert_eq!(found.signature(), [(kind(0), 4), (kind(1), 4), (kind(2), 1)]);
    for (state, unstable) in [
        ([0.21184392, 0.21184392], 0),
        ([1.54729132, 5.95270868], 0),
        ([1.12936941, 4.54322655], 1),
        ([3.75, 3.75], 2),
    ] {
        let one = found.equilibria.iter().find(|one| distance(&one.state, &state) < 1e-8).unwrap();
        assert_eq!(one.signature, Some(kind(unstable)));
    }
}

#[test]
fn five_self_excited_neurons_have_243_equilibria() {
    let weight = |(i, j)| if i == j { 12.0 } else { 0.4 * ((3 * i + 7 * j) as f64).sin() };
    let network = Network::new(Array2::from_shape_fn((5, 5), weight)).unwrap();
    let found = equilibria_of(&network.centre_crossing().unwrap());
    let counts: Vec<_> = found.signature().iter().map(|&(_, count)| count).collect();
    // Each neuron is at one of two stable levels, or at the unstable one between them.
    assert!(found.complete);
    assert_eq!(counts, [32, 80, 80, 40, 10, 1]);
}

/// Newton's method with Gaussian elimination, sharing nothing with the search.
fn newton(network: &Network, inputs: &[f64], mut state: Array1<f64>) -> Option<Array1<f64>> {
    for _ in 0..40 {
        let mut right = network.derivative(state.as_slice()?, inputs).ok()?;
        if right.iter().all(|rate| rate.abs() < 1e-12) {
            return Some(state);
        }
        let mut matrix = network.jacobian(state.as_slice()?).ok()?;
        for k in 0..right.len() {
            for i in (0..right.len()).filter(|&i| i != k) {
                let (factor, pivot) = (matrix[[i, k]] / matrix[[k, k]], matrix.row(k).to_owned());
                matrix.row_mut(i).scaled_add(-factor, &pivot);
                right[i] -= factor * right[k];
            }
        }
        state -= &(right / matrix.diag());
    }
    None
}

#[test]
fn random_networks_are_complete_and_newton_finds_nothing_more() {
    let mut several = 0;
    for seed in 0..400_u64 {
        let (neurons, activation) = (1 + seed as usize / 4 % 5, ACTIVATIONS[seed as usize % 4]);
        let random = RandomNetworks::new(neurons).inputs(2).gain(-1.0..=3.0).activation(activation);
        let network = random.centre_crossing().network(seed).unwrap();
        let inputs = [0.03, -0.05];
        let found = analysis(&network).inputs(inputs).equilibria().unwrap();
        assert!(found.complete, "seed {seed}");
        several += usize::from(found.equilibria.len() > 3);

        // Poincaré–Hopf: the flow points inwards, so the indices add up to 1.
        let index = |&(kind, count): &(Signature, usize)| {
            count as i64 * (1 - 2 * (kind.unstable as i64 % 2))
        };
        assert_eq!(found.signature().iter().map(index).sum::<i64>(), 1, "seed {seed}");
        for one in &found.equilibria {
            let rate = network.derivative(one.state.as_slice().unwrap(), &inputs).unwrap();
            assert!(rate.iter().all(|rate| rate.abs() < 1e-9), "seed {seed}: {rate}");
        }
        for start in 0..100 {
            let offset = |i: usize| 3.0 * ((start * (7 + 4 * i) + i) as f64).sin().powi(3);
            let state = Array1::from_shape_fn(neurons, |i| {
                offset(i) / network.gain()[i] - network.bias()[i]
            });
            if let Some(root) = newton(&network, &inputs, state) {
                assert!(
                    found.equilibria.iter().any(|one| distance(&one.state, &root) < 1e-7),
                    "seed {seed}"
                );
            }
        }
    }
    assert!(several > 20, "{several}");
}

#[test]
fn huge_weights_and_gains_are_resolved() {
    let multiplier = Network::builder([
        [-2.719, -4.132, -11.713],
        [-22.93e4, 11.49e4, 28.68e4],
        [1.119, -1.820, -1.994],
    ])
    .input_weights([[8.186, 1.796], [-6.711e4, 9.887e4], [2.988, -3.691]])
    .build()
    .unwrap();
    let found = analysis(&multiplier).inputs([0.3, 0.8]).equilibria().unwrap();
    let products: Vec<_> = found.stable().map(|one| one.output[0]).collect();
    assert!(found.complete && products.len() == 2, "{found:?}");
    assert_near(products[0], 0.23605213, 1e-8);
    assert_near(products[1], 0.605, 1e-3);

    for activation in [Activation::Logistic, Activation::SaturatedLinear] {
        for size in [1e3, 1e6, 1e9, 1e12] {
            let pair = Network::builder([[1.0, 0.1], [-0.1, 1.0]])
                .bias([-0.55, -0.45])
                .activation(activation);
            let steep = pair.clone().gain([size; 2]).build().unwrap();
            let strong = pair
                .weights([[size, 0.1 * size], [-0.1 * size, size]])
                .bias([-0.55 * size, -0.45 * size]);
            for network in [steep, strong.build().unwrap()] {
                let found = equilibria_of(&network);
                let counts = (found.complete, found.equilibria.len(), found.stable().count());
                assert_eq!(counts, (true, 9, 4), "{activation}, {size}");
            }
        }
    }
}

#[test]
fn weights_beyond_resolution_are_never_wrongly_complete() {
    for size in [1e15, 1e18, 1e100, 1e300, f64::MAX] {
        let network = Network::builder([[size]]).bias([-0.5 * size]).build().unwrap();
        let found = Analysis::new(&network).budget(Duration::from_secs(2)).equilibria().unwrap();
        assert!(!found.complete || found.equilibria.len() == 3, "{size}: {found:?}");
        assert!(found.stable().count() >= 1 || size == f64::MAX, "{size}: {found:?}");
    }
    let overflowing = Network::new([[f64::MAX; 2]; 2]).unwrap();
    assert!(
        !Analysis::new(&overflowing)
            .budget(Duration::from_millis(100))
            .equilibria()
            .unwrap()
            .complete
    );
}

#[test]
fn time_constants_far_apart_keep_their_eigenvalues() {
    let network = Network::builder([[0.0, 1e12], [0.0, 0.0]]).tau([1e-7, 1.0]).build().unwrap();
    let found = equilibria_of(&network);
    assert!(found.complete && found.equilibria[0].is_stable());
    assert_near(found.equilibria[0].eigenvalues[0].re, -1.0, 1e-12);
    assert_near(found.equilibria[0].eigenvalues[1].re, -1e7, 1e-5);
}

#[test]
fn large_weak_networks_are_complete() {
    // The rows add up to about 10, but the spectral norm is near 2.3.
    let dense = RandomNetworks::new(100).weights(-0.2..=0.2).bias(-1.0..=1.0).network(1).unwrap();
    let ring = (0..5000).flat_map(|i| [(i, (i + 1) % 5000, 2.0), (i, (i + 77) % 5000, -1.5)]);
    let sparse = Network::new(Weights::sparse(5000, 5000, ring).unwrap()).unwrap();
    for (network, eigenvalues) in [(dense, 100), (sparse, 0)] {
        let found = equilibria_of(&network);
        let [one] = &found.equilibria[..] else { panic!() };
        assert!(found.complete && one.is_stable() && one.eigenvalues.len() == eigenvalues);
    }
}

#[test]
fn a_spent_budget_gives_what_was_found() {
    let network = Network::builder(Array2::eye(40) * 10.0).bias([-5.0; 40]).build().unwrap();
    let found = Analysis::new(&network).budget(Duration::from_millis(500)).equilibria().unwrap();
    assert!(!found.complete && !found.finished && found.equilibria.len() > 1);
    for one in &found.equilibria {
        assert!(one.state.iter().all(|y| (10.0 * ctrnn_core::sigmoid(y - 5.0) - y).abs() < 1e-10));
    }
    assert!(!Analysis::new(&network).budget(Duration::ZERO).equilibria().unwrap().complete);
}

#[test]
fn bad_settings_are_named() {
    let network = oscillator();
    let refusal = |analysis: Analysis<'_>| analysis.equilibria().unwrap_err().to_string();
    assert_eq!(refusal(analysis(&network).inputs([1.0])), "inputs has 1 number, but needs 0");
    assert!(refusal(analysis(&network).start([0.0, f64::NAN])).starts_with("state[1] is NaN"));
}
